"""Making a replay from a game, saving it and loading it."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from wargym.core.errors import UserError
from wargym.core.events import Event
from wargym.core.game import Game
from wargym.core.view import Policy
from wargym.data.files import read_document, to_json, write_atomically
from wargym.render.areas import deployment_areas
from wargym.render.briefing import briefing_of
from wargym.render.forecasts import ValueFunction, forecasts
from wargym.render.guides.guide import Guide, guide_of, with_inches
from wargym.render.options import score_choices
from wargym.render.page import notebook_frame
from wargym.render.record import (
    REPLAY_FORMAT,
    REPLAY_VERSION,
    CounterInfo,
    GameRecord,
    ReplayEvent,
    ReplayOutcome,
)
from wargym.render.scene import scenery_of, team_names
from wargym.render.statlines import Statline, statline_of
from wargym.rules.missions.endings import HOLDING_RANGE, Scoring
from wargym.rules.missions.vocabulary.board import markers_of
from wargym.version import __version__


class Replay(GameRecord):
    """A recorded game. In a notebook it shows as the viewer."""

    def save(self, path: str | Path) -> None:
        write_atomically(Path(path), to_json(self, indent=0))

    def __repr__(self) -> str:
        return f"<Replay of {self.scenario}, seed {self.seed}: {len(self.events)} events>"

    def _repr_html_(self) -> str:
        return notebook_frame(self)


def _replay_event(event: Event, statlines: dict[Statline, int], guide: Guide) -> ReplayEvent:
    lines = {id: statline_of(profile) for id, profile in event.profiles.items()}
    return ReplayEvent(
        event.turn,
        event.phase,
        event.team,
        guide.word_for(event.text),
        rule=event.rule,
        actor=event.actor,
        unit=event.unit_id,
        seat=event.seat,
        dice=event.dice,
        sides=event.sides,
        rerolled=event.rerolled,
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
        scenery=None if event.table is None else scenery_of(event.table, guide),
        counters=event.counters,
    )


def _reaches(game: Game, guide: Guide) -> dict[str, float]:
    if markers := markers_of(game):
        return {marker.name: float(marker.reach) for marker in markers}
    if game.rules.find(Scoring) is None:
        return {}
    names = [guide.word_for(zone.name) for zone in game.table.zones if zone.is_objective]
    return dict.fromkeys(names, HOLDING_RANGE.of(game))


def replay_of(
    game: Game,
    agents: Mapping[str, str] | None = None,
    policies: Sequence[Policy | None] = (),
    value: ValueFunction | None = None,
) -> Replay:
    """The replay of a game that was made with `record=True`.

    `agents` names who played each seat. Given the `policies` that did, by seat, it also keeps
    each choice's tag, and how the options were scored by any policy with `scores(view)`. Given a
    critic's `value(view)`, it keeps who was winning.
    """
    recorder, outcome, rules = game.recorder, game.outcome, game.rules
    if recorder is None:
        raise UserError("Only a game made with record=True can be saved as a replay.")
    statlines: dict[Statline, int] = {}
    guide = guide_of(rules)
    events = [_replay_event(event, statlines, guide) for event in recorder.events]
    picks = [event for event in events if event.seat]
    if value is not None:
        for event, forecast in zip(picks, forecasts(game, recorder.choices, value), strict=True):
            event.forecast = forecast
    if policies:
        scored = score_choices(game, recorder.choices, policies)
        for event, choice, (tag, offers) in zip(picks, recorder.choices, scored, strict=True):
            event.tag, event.offers = tag, offers
            event.chosen = choice if offers and isinstance(choice, int) else 0
    named = {id for event in events for id in [event.rule, *event.also]}
    first, second = team_names(rules)
    return Replay(
        wargym_version=__version__,
        scenario=rules.name,
        mission=rules.recipe.mission(),
        title=rules.scenario.title,
        seed=game.seed,
        settings=dict(rules.settings),
        house_rules=rules.recipe.house_fingerprints(),
        agents=dict(agents or {}),
        teams=(first, second),
        seats={seat.name: seat.team for seat in rules.seats},
        choices=list(recorder.choices),
        outcome=outcome
        and ReplayOutcome(outcome.finished, outcome.winners, outcome.scores, outcome.reason),
        units=[(unit.name, unit.team) for unit in game.units],
        commanders=[rules.seat_names[u.seat] if u.seat >= 0 else "" for u in game.units],
        cast=dict(recorder.cast),
        statlines=list(statlines),
        rules={
            id: (rules.origin_of(rule), with_inches(f"{rule.text} {rule.ruling}".strip()))
            for id, rule in rules.by_id.items()
            if id in named
        },
        counters={
            c.name: CounterInfo(guide.word_for(c.text), c.seen_by, c.scale == 1.0, c.bits)
            for c in rules.counters
        },
        briefing=briefing_of(rules),
        reaches=_reaches(game, guide),
        deployment=deployment_areas(game),
        events=events,
    )


def _is_sound(replay: Replay, event: ReplayEvent) -> bool:
    units = range(len(replay.units))
    return (
        all(id in replay.cast and unit in units for id, unit, *_ in event.models)
        and all(0 <= line < len(replay.statlines) for line in event.profiles.values())
        and (event.unit < 0 or event.unit in units)
        and 0 <= event.chosen < max(1, len(event.offers))
    )


def load_replay(path: str | Path) -> Replay:
    replay = read_document(Path(path), REPLAY_FORMAT, REPLAY_VERSION, Replay)
    if not all(_is_sound(replay, event) for event in replay.events):
        raise UserError(f"{path} is damaged: an event names a model or option that cannot be.")
    return replay
