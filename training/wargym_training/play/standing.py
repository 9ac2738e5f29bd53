"""The score of a game that is still going on."""

from typing import Final

from msgspec import Struct

from wargym.core.game import SET_UP, Game
from wargym.core.units import CARRIED, IN_RESERVE, Unit
from wargym.core.view import View
from wargym.render.guides.guide import guide_of
from wargym.rules.missions.endings import EndRule, GameLength, Scoring, turns_left
from wargym.rules.missions.goals import Prospects, holder_of_goal
from wargym.rules.missions.vocabulary.board import IN_PLAY, NO_TEAM, Marker, markers_of
from wargym.rules.missions.vocabulary.filters import is_scoring
from wargym.rules.units.characters import host_of

CONTESTED: Final = 2  # in place of a team


class Listed(Struct):
    """A unit that is still in the game. `where` is empty if it stands on the table by itself."""

    team: int
    name: str
    size: int
    where: str
    is_aboard: bool
    scores: bool
    notes: list[str]


def _scoring(game: Game) -> Scoring | None:
    """The last, as a scenario's own follows the base game's."""
    return next((rule for rule in game.rules.active[::-1] if isinstance(rule, Scoring)), None)


def _is_near(game: Game, marker: Marker, team: int) -> bool:
    models = [model for unit in game.force(team) if not unit.falling_back for model in unit.models]
    return any(marker.shape.distance(m.x, m.y) - m.radius <= marker.reach for m in models)


def holders(view: View) -> dict[str, int]:
    """By each marker's name, the team that has it, or else CONTESTED or NO_TEAM."""
    if view.phase == SET_UP or not any(zone.is_objective for zone in view.table.zones):
        return {}
    game, found = view.sample(0), {}
    if markers := markers_of(game):
        goals = [g for team in range(2) for g in Prospects(game, team).goals if g.marker >= 0]
        for goal in goals:
            marker, holder = markers[goal.marker], holder_of_goal(game, goal)
            if holder != NO_TEAM:
                found[marker.name] = holder
            elif marker.fate == IN_PLAY:
                is_contested = all(_is_near(game, marker, team) for team in range(2))
                found.setdefault(marker.name, CONTESTED if is_contested else NO_TEAM)
    elif scoring := _scoring(game):
        for zone in (zone for zone in game.table.zones if zone.is_objective):
            is_contested = all(scoring.units_at(game, zone.shape, team) for team in range(2))
            name = guide_of(game.rules).word_for(zone.name)
            found[name] = CONTESTED if is_contested else scoring.holder(game, zone.shape)
    return found


def progress(view: View) -> list[str]:
    return guide_of(view.rules).progress(view.sample(0))


def last_turns(view: View) -> tuple[int, int] | None:
    """The first and the last turn after which the game may yet end, if a clock ends it."""
    if not any(isinstance(rule, GameLength) for rule in view.rules.active):
        return None
    least, _, most = turns_left(view.sample(0))
    return view.turn + least - 1, view.turn + most - 1


def roster(view: View) -> dict[int, Listed]:
    """By id. It is read from a sample, and so tells nothing that the seat may not know."""
    game, guide = view.sample(0), guide_of(view.rules)
    scoring = _scoring(game)

    def listed(unit: Unit) -> Listed:
        host, carrier = host_of(game, unit), game.unit(unit.carrier)
        is_aboard = host.id < 0 and unit.status == CARRIED and carrier.on_table
        where = ""
        if view.unit(unit.id).id < 0:
            where = "not seen yet"
        elif host.id >= 0:
            where = f"with {host.name}"
        elif carrier.id >= 0:
            where = f"aboard {carrier.name}"
        elif unit.status == IN_RESERVE and view.phase != SET_UP:
            where = "in reserve"
        scores = is_scoring(unit) if markers_of(game) else scoring and scoring.scores(game, unit)
        notes = guide.notes(game, unit)
        return Listed(unit.team, unit.name, len(unit.models), where, is_aboard, bool(scores), notes)

    return {unit.id: listed(unit) for unit in game.units if not (unit.gone or unit.has("blip"))}


def result_if_ended(view: View) -> str:
    """What the scenario's own endings make of the position; empty if no clock ends its games.

    They are run on a sample, so the answer rests on nothing that the seat may not know.
    """
    if view.phase == SET_UP or not any(isinstance(r, GameLength) for r in view.rules.active):
        return ""
    game = view.sample(0)
    is_guess = any(marker.is_hidden for marker in markers_of(game))
    game.stack, game.decision = [], None
    for rule in game.rules.active:
        if isinstance(rule, EndRule) and not game.over:
            rule.battle_ended(game)
    game.advance()
    outcome = game.outcome
    if outcome is None:
        return ""
    text = outcome.reason
    if outcome.points and not any(letter.isdigit() for letter in text):
        text += " Points: " + ", ".join(f"{seat} {n:g}" for seat, n in outcome.points.items()) + "."
    return text + " Hidden worths are guessed." * is_guess
