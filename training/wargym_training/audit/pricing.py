"""How many engine steps a named budget buys under some rules.

A step costs several times more in one game than in another. The price is worked out from a few
games and never from a clock, so that a seed gives one result on any machine.
"""

from typing import Final

from wargym.core.game import Game
from wargym.core.ruleset import Ruleset
from wargym.core.running.starting import start_game
from wargym.core.view import Policy, View
from wargym.rules.missions.parts.referee import Referee
from wargym_agents.specs import AgentSpec
from wargym_training.arena.arena import play_game
from wargym_training.arena.budgets import budget_steps
from wargym_training.audit.budget import preset_for
from wargym_training.learn.best_response import REFERENCE_BOT

GAMES: Final = 6
# Microseconds a step, roughly fitted to the shipped players' games on one core.
EACH_STEP: Final = 12.0
EACH_MODEL: Final = 1.2  # on the table
EACH_FIRING: Final = 5.0  # of a rule, in that step
MISSION: Final = 60.0  # the players weigh a mission's goals
LEAST_GAME: Final = 10_000.0  # for a whole game, however short


class _ModelCounter(Policy):
    def __init__(self, game: Game) -> None:
        self.game = game
        self.bot = AgentSpec.parse(REFERENCE_BOT).build(0)
        self.models = 0

    def reseed(self, seed: int) -> None:
        self.bot.reseed(seed)

    def act(self, view: View) -> int:
        self.models += sum(len(unit.models) for team in (0, 1) for unit in self.game.force(team))
        return self.bot.act(view)


def audit_steps(rules: Ruleset, budget: str) -> int:
    """A number is taken as it is. A name buys fewer than its usual steps where they are dear."""
    most = budget_steps(budget)
    if budget.isdecimal():
        return most
    steps, cost = 0, 0.0
    for seed in range(GAMES):
        game = start_game(rules, seed)
        counter = _ModelCounter(game)
        result, firings = play_game(game, [counter] * len(rules.seats))
        steps += result.steps
        cost += EACH_MODEL * counter.models + EACH_FIRING * int(firings.sum())
    cost += steps * (EACH_STEP + MISSION * (rules.find(Referee) is not None))
    price = max(cost, GAMES * LEAST_GAME) / max(1, steps)
    return min(most, int(float(f"{preset_for(most).seconds / price * 1e6:.2g}")))
