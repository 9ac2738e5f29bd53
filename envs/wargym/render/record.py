"""The data of a replay. It holds its own events and positions, so it opens without the rules."""

from collections.abc import Iterator
from typing import Annotated, Any, Final

import msgspec
from msgspec import Struct

from wargym.core.events import PUBLIC, Choice
from wargym.render.areas import Area
from wargym.render.briefing import Briefing
from wargym.render.options import ScoredOption
from wargym.render.scene import Figure, Inches, Scene, Scenery, Size
from wargym.render.statlines import Statline

REPLAY_FORMAT: Final = "wargym-replay"
REPLAY_VERSION: Final = 1
Team = Annotated[int, msgspec.Meta(ge=0, le=1)]
Trace = tuple[str, Inches, Inches, Inches, Inches, Size]


class ReplayEvent(Struct, omit_defaults=True):
    """An event, with what changed on the table since the one before. See `Event`.

    A seat's choice has a `tag`, and its `offers` if the agent scored them, with the one `chosen`.
    Its `forecast` is the score that a critic expected for each seat just before it.
    """

    turn: int
    phase: str
    team: Team
    text: str
    rule: str = ""
    actor: str = ""
    unit: int = -1
    seat: str = ""
    tag: str = ""
    offers: list[ScoredOption] = []
    chosen: int = 0
    forecast: dict[str, float] = {}
    dice: list[int] = []
    sides: dict[int, int] = {}
    rerolled: list[int] = []
    also: list[str] = []
    known_to: int = PUBLIC
    models: list[tuple[int, int, Inches, Inches, Inches, int, str]] = []
    removed: list[int] = []
    slain: list[int] = []
    profiles: dict[int, int] = {}  # by model id: a place in the replay's `statlines`
    traces: list[Trace] = []
    scenery: Scenery | None = None
    counters: dict[str, int] = {}


class ReplayOutcome(Struct):
    finished: bool
    winners: list[str]
    scores: dict[str, float]
    reason: str


class CounterInfo(Struct, omit_defaults=True):
    """What a counter counts, and the only side that may know it. See `Counter`."""

    text: str
    seen_by: str = ""
    is_flag: bool = False
    bits: tuple[str, ...] = ()


class GameRecord(Struct, kw_only=True):
    """All that a replay file holds."""

    format: str = REPLAY_FORMAT
    version: int = REPLAY_VERSION
    wargym_version: str = "0.1.0"  # which did not record it
    scenario: str
    mission: dict[str, Any] | None = None  # the content of its file, if it was played from one
    title: str = ""
    seed: int | None  # None in what one seat saw
    settings: dict[str, Any]
    house_rules: list[dict[str, str]]  # each one's name and hash, never its code
    agents: dict[str, str]
    teams: tuple[str, str]
    seats: dict[str, Team] = {}
    choices: list[Choice]
    outcome: ReplayOutcome | None
    units: list[tuple[str, Team]]  # name and team, by id
    commanders: list[str] = []  # each unit's seat, or "", by id
    cast: dict[int, tuple[str, Size, int]]  # profile, radius and wounds, by model id
    statlines: list[Statline] = []
    rules: dict[str, tuple[str, str]] = {}  # the origin and text of those that events name
    counters: dict[str, CounterInfo] = {}
    briefing: Briefing | None = None
    reaches: dict[str, Size] = {}  # within which each marker is held, by its zone's name
    deployment: list[list[Area]] = []  # each team's zones
    events: list[ReplayEvent]

    def scenes(self) -> Iterator[tuple[ReplayEvent, Scene]]:
        """The table after each event."""
        figures: dict[int, Figure] = {}
        counters: dict[str, int] = {}
        lines: dict[int, Statline] = {}
        scenery = Scenery(48.0, 48.0, [], [])
        for event in self.events:
            scenery = event.scenery or scenery
            counters = counters | event.counters
            lines.update({id: self.statlines[line] for id, line in event.profiles.items()})
            for id, unit_id, x, y, z, wounds, state in event.models:
                about = (*self.units[unit_id], *self.cast[id])
                figure = figures[id] = Figure(id, *about, x, y, z, wounds, state)
                if id in lines:
                    figure.full_wounds = lines[id].wounds
                    figure.is_monstrous = "monstrous" in lines[id].traits
            for id in event.removed:
                figures.pop(id, None)
            caption = f"Turn {event.turn}, {event.phase}"
            yield event, Scene(caption, list(self.teams), scenery, list(figures.values()), counters)
