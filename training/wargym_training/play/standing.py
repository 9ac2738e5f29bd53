"""The score of a game that is still going on."""

from wargym.core.game import SET_UP
from wargym.core.view import View
from wargym.rules.missions.endings import EndRule, GameLength
from wargym.rules.missions.goals import Prospects, holder_of_goal
from wargym.rules.missions.vocabulary.board import markers_of


def holders(view: View) -> dict[str, int]:
    """The team that has each of a mission's markers, if any does, by the marker's name."""
    game = view.sample(0)
    markers = markers_of(game)
    if view.phase == SET_UP or not markers:
        return {}
    goals = [goal for team in range(2) for goal in Prospects(game, team).goals if goal.marker >= 0]
    held = [(markers[goal.marker].name, holder_of_goal(game, goal)) for goal in goals]
    return {name: team for name, team in held if team >= 0}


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
