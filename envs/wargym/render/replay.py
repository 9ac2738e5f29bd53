"""A finished game on file. It holds its own events and positions, so it opens without the rules."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any, Final

import msgspec
from msgspec import Struct

from wargym.core.errors import UserError
from wargym.core.events import PUBLIC, Event
from wargym.core.game import Game
from wargym.core.terrain import MAX_TABLE
from wargym.data.files import read_document, to_json, write_atomically
from wargym.render.scene import Figure, Scene, Scenery, scenery_of, team_names

REPLAY_FORMAT: Final = "wargym-replay"
REPLAY_VERSION: Final = 1
Inches = Annotated[float, msgspec.Meta(ge=-1000, le=1000)]


class Entry(Struct, omit_defaults=True):
    """An event, with what changed on the table since the one before. See `Event`."""

    turn: int
    phase: str
    team: int
    text: str
    rule: str = ""
    actor: str = ""
    seat: str = ""
    dice: list[int] = []
    also: list[str] = []
    known_to: int = PUBLIC
    models: list[tuple[int, int, Inches, Inches, Inches, int, str]] = []
    removed: list[int] = []
    scenery: Scenery | None = None
    counters: dict[str, int] = {}


class Ending(Struct):
    finished: bool
    winners: list[str]
    scores: dict[str, float]
    reason: str


class Replay(Struct, kw_only=True):
    format: str = REPLAY_FORMAT
    version: int = REPLAY_VERSION
    scenario: str
    seed: int
    settings: dict[str, Any]
    house_rules: list[dict[str, str]]  # each one's name and hash, never its code
    agents: dict[str, str]
    teams: tuple[str, str]
    choices: list[int]
    outcome: Ending | None
    units: list[tuple[str, int]]  # name and team, by id
    cast: dict[int, tuple[str, float, int]]  # profile, radius and wounds, by model id
    events: list[Entry]

    def scenes(self) -> Iterator[tuple[Entry, Scene]]:
        """The table after each event."""
        figures: dict[int, Figure] = {}
        counters: dict[str, int] = {}
        scenery = Scenery(48.0, 48.0, [], [])
        for entry in self.events:
            scenery = entry.scenery or scenery
            counters = counters | entry.counters
            for id, unit_id, *place in entry.models:
                figures[id] = Figure(id, *self.units[unit_id], *self.cast[id], *place)  # type: ignore[arg-type]
            for id in entry.removed:
                figures.pop(id, None)
            caption = f"Turn {entry.turn}, {entry.phase}"
            yield entry, Scene(caption, list(self.teams), scenery, list(figures.values()), counters)

    def save(self, path: Path) -> None:
        write_atomically(path, to_json(self, indent=0))


def _entry(event: Event) -> Entry:
    fields = {name: getattr(event, name) for name in Entry.__struct_fields__ if name != "scenery"}
    return Entry(**fields, scenery=None if event.table is None else scenery_of(event.table))


def replay_of(game: Game, agents: Mapping[str, str]) -> Replay:
    """The replay of a game that was made with `record=True`."""
    recorder, outcome, rules = game.recorder, game.outcome, game.rules
    if recorder is None:
        raise UserError("Only a game made with record=True can be saved as a replay.")
    first, second = team_names(rules)
    return Replay(
        scenario=rules.name,
        seed=game.seed,
        settings=dict(rules.settings),
        house_rules=rules.recipe.house_fingerprints(),
        agents=dict(agents),
        teams=(first, second),
        choices=list(recorder.choices),
        outcome=outcome
        and Ending(outcome.finished, outcome.winners, outcome.scores, outcome.reason),
        units=[(unit.name, unit.team) for unit in game.units],
        cast=dict(recorder.cast),
        events=[_entry(event) for event in recorder.events],
    )


def _is_sound(replay: Replay, entry: Entry) -> bool:
    sizes = (entry.scenery.width, entry.scenery.depth) if entry.scenery else ()
    return (
        entry.team in (0, 1)
        and all(1 <= size <= MAX_TABLE for size in sizes)
        and all(
            id in replay.cast and 0 <= unit < len(replay.units) for id, unit, *_ in entry.models
        )
    )


def load_replay(path: Path) -> Replay:
    replay = read_document(path, REPLAY_FORMAT, REPLAY_VERSION, Replay)
    teams_exist = all(team in (0, 1) for _, team in replay.units)
    if not (teams_exist and all(_is_sound(replay, entry) for entry in replay.events)):
        raise UserError(f"{path} is damaged: an event names a model, team or table that cannot be.")
    return replay
