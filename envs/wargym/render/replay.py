"""A game on file. It holds its own events and positions, so it opens without the rules."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Final

import msgspec
from msgspec import Struct

from wargym.core.errors import UserError
from wargym.core.events import PUBLIC, Event
from wargym.core.game import Game
from wargym.core.view import Policy
from wargym.data.files import read_document, to_json, write_atomically
from wargym.render.offers import Offer, choices_again
from wargym.render.scene import Figure, Inches, Scene, Scenery, Size, scenery_of, team_names
from wargym.render.statlines import Statline, statline_of

REPLAY_FORMAT: Final = "wargym-replay"
REPLAY_VERSION: Final = 1
Team = Annotated[int, msgspec.Meta(ge=0, le=1)]
Trace = tuple[str, Inches, Inches, Inches, Inches, Size]


class Entry(Struct, omit_defaults=True):
    """An event, with what changed on the table since the one before. See `Event`.

    A seat's choice has a `tag`, and its `offers` if the agent scored them, with the one `chosen`.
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
    offers: list[Offer] = []
    chosen: int = 0
    dice: list[int] = []
    also: list[str] = []
    known_to: int = PUBLIC
    models: list[tuple[int, int, Inches, Inches, Inches, int, str]] = []
    removed: list[int] = []
    slain: list[int] = []
    profiles: dict[int, int] = {}  # by model id: a place in the replay's `statlines`
    traces: list[Trace] = []
    scenery: Scenery | None = None
    counters: dict[str, int] = {}


class Ending(Struct):
    finished: bool
    winners: list[str]
    scores: dict[str, float]
    reason: str


class Tally(Struct):
    """What a counter counts, and the only side that may know it, if there is one."""

    text: str
    seen_by: str = ""


class Replay(Struct, kw_only=True):
    """In a notebook it shows as the viewer."""

    format: str = REPLAY_FORMAT
    version: int = REPLAY_VERSION
    scenario: str
    title: str = ""
    seed: int | None  # None in what one seat saw
    settings: dict[str, Any]
    house_rules: list[dict[str, str]]  # each one's name and hash, never its code
    agents: dict[str, str]
    teams: tuple[str, str]
    seats: dict[str, Team] = {}
    choices: list[int]
    outcome: Ending | None
    units: list[tuple[str, Team]]  # name and team, by id
    cast: dict[int, tuple[str, Size, int]]  # profile, radius and wounds, by model id
    statlines: list[Statline] = []
    rules: dict[str, tuple[str, str]] = {}  # the origin and text of those that events name
    counters: dict[str, Tally] = {}
    events: list[Entry]

    def scenes(self) -> Iterator[tuple[Entry, Scene]]:
        """The table after each event."""
        figures: dict[int, Figure] = {}
        counters: dict[str, int] = {}
        lines: dict[int, Statline] = {}
        scenery = Scenery(48.0, 48.0, [], [])
        for entry in self.events:
            scenery = entry.scenery or scenery
            counters = counters | entry.counters
            lines.update({id: self.statlines[line] for id, line in entry.profiles.items()})
            for id, unit_id, x, y, z, wounds, state in entry.models:
                about = (*self.units[unit_id], *self.cast[id])
                figure = figures[id] = Figure(id, *about, x, y, z, wounds, state)
                if id in lines:
                    figure.full_wounds = lines[id].wounds
                    figure.is_monstrous = "monstrous" in lines[id].traits
            for id in entry.removed:
                figures.pop(id, None)
            caption = f"Turn {entry.turn}, {entry.phase}"
            yield entry, Scene(caption, list(self.teams), scenery, list(figures.values()), counters)

    def save(self, path: str | Path) -> None:
        write_atomically(Path(path), to_json(self, indent=0))

    def __repr__(self) -> str:
        return f"<Replay of {self.scenario}, seed {self.seed}: {len(self.events)} events>"

    def _repr_html_(self) -> str:
        from wargym.render.page import notebook_frame

        return notebook_frame(self)


def _entry(event: Event, statlines: dict[Statline, int]) -> Entry:
    lines = {id: statline_of(profile) for id, profile in event.profiles.items()}
    return Entry(
        event.turn,
        event.phase,
        event.team,
        event.text,
        rule=event.rule,
        actor=event.actor,
        unit=event.unit_id,
        seat=event.seat,
        dice=event.dice,
        also=event.also,
        known_to=event.known_to,
        models=event.models,
        removed=event.removed,
        slain=event.slain,
        profiles={id: statlines.setdefault(line, len(statlines)) for id, line in lines.items()},
        traces=[
            (sort, round(x, 2), round(y, 2), round(to_x, 2), round(to_y, 2), round(radius, 2))
            for sort, x, y, to_x, to_y, radius in event.traces
        ],
        scenery=None if event.table is None else scenery_of(event.table),
        counters=event.counters,
    )


def replay_of(
    game: Game, agents: Mapping[str, str] | None = None, policies: Sequence[Policy | None] = ()
) -> Replay:
    """The replay of a game that was made with `record=True`.

    `agents` names who played each seat. Given the `policies` that did, by seat, it also keeps
    each choice's tag, and how the options were scored by any policy with `scores(view)`.
    """
    recorder, outcome, rules = game.recorder, game.outcome, game.rules
    if recorder is None:
        raise UserError("Only a game made with record=True can be saved as a replay.")
    statlines: dict[Statline, int] = {}
    events = [_entry(event, statlines) for event in recorder.events]
    if policies:
        picks = [entry for entry in events if entry.seat]
        scored = choices_again(game, recorder.choices, policies)
        for entry, choice, (tag, offers) in zip(picks, recorder.choices, scored, strict=True):
            entry.tag, entry.offers, entry.chosen = tag, offers, choice if offers else 0
    named = {id for entry in events for id in [entry.rule, *entry.also]}
    first, second = team_names(rules)
    return Replay(
        scenario=rules.name,
        title=type(rules.scenario).title,
        seed=game.seed,
        settings=dict(rules.settings),
        house_rules=rules.recipe.house_fingerprints(),
        agents=dict(agents or {}),
        teams=(first, second),
        seats={seat.name: seat.team for seat in rules.seats},
        choices=list(recorder.choices),
        outcome=outcome
        and Ending(outcome.finished, outcome.winners, outcome.scores, outcome.reason),
        units=[(unit.name, unit.team) for unit in game.units],
        cast=dict(recorder.cast),
        statlines=list(statlines),
        rules={
            id: (rules.origin_of(rule), f"{rule.text} {rule.ruling}".strip())
            for id, rule in rules.by_id.items()
            if id in named
        },
        counters={c.name: Tally(c.text, c.seen_by) for c in rules.counters},
        events=events,
    )


def _is_sound(replay: Replay, entry: Entry) -> bool:
    units = range(len(replay.units))
    return (
        all(id in replay.cast and unit in units for id, unit, *_ in entry.models)
        and all(0 <= line < len(replay.statlines) for line in entry.profiles.values())
        and (entry.unit < 0 or entry.unit in units)
        and 0 <= entry.chosen < max(1, len(entry.offers))
    )


def load_replay(path: str | Path) -> Replay:
    replay = read_document(Path(path), REPLAY_FORMAT, REPLAY_VERSION, Replay)
    if not all(_is_sound(replay, entry) for entry in replay.events):
        raise UserError(f"{path} is damaged: an event names a model or option that cannot be.")
    return replay
