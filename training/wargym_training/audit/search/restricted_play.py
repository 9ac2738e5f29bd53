"""Restricted play: a side's best play with one option forced or banned, or while it evades.

It shows what each option is worth, and what happens when a side will not play the game.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import Final

import numpy as np
from msgspec.structs import replace

from wargym.core.ruleset import Ruleset
from wargym_agents.orders import Order, Orders
from wargym_agents.playbook.book import When
from wargym_training.arena.stats import estimate
from wargym_training.audit.games.series import Agents, Series, extend, play_paired
from wargym_training.audit.games.simulator import Simulator
from wargym_training.audit.ruleset.wording import orders_recipe, subjects
from wargym_training.audit.search.action_stats import OWN, RECENT, Action
from wargym_training.audit.search.populations import VALIDATED, Strategy
from wargym_training.learn.evaluator import SeedStream

FIRST_GAMES: Final = (8, 50)  # for a candidate: the least and the most
MAX_GAMES: Final = 1_600
BATCH: Final = 8  # candidates; a deadline is checked between batches, as games may be very long
ROUNDS: Final = 4
SETTLED_ERRORS: Final = 4.0  # errors from zero, at which more games would tell nothing new
PRIOR_GAMES: Final = 4
VALIDATION_GAMES: Final = 200
HOLD_FIRE: Final = Order("avoid", feature="is_attack")
KEEP_AWAY: Final = Order("take", feature="enemy_distance")
UNSEEN: Final = Order("avoid", feature="seen_by")
LAST_ENEMY: Final = (When("enemies", ">=", 1), When("enemies", "<=", 1))
# Ways not to play the game, which no search for a better score would come upon step by step.
EVASIONS: Final[list[Orders]] = [
    (HOLD_FIRE, KEEP_AWAY),
    (KEEP_AWAY,),
    (Order("avoid", feature="charge_threat"), UNSEEN),
    (Order("take", feature="sheltered"), HOLD_FIRE),
    (Order("take", feature="is_pass"),),
    (replace(HOLD_FIRE, when=LAST_ENEMY), replace(KEEP_AWAY, when=LAST_ENEMY)),
]


class RestrictedPlay:
    """One side's. All is played on the seeds of its usual play, which is the candidate ()."""

    def __init__(
        self,
        sim: Simulator,
        rules: Ruleset,
        agents: Agents,
        side: str,
        actions: list[Action],
        seed: int,
        min_effect: float,
    ) -> None:
        self.sim = sim
        self.rules = rules
        self.agents = dict(agents)
        self.side = side
        self.actions = actions
        self.seed = seed
        self.min_effect = min_effect
        self.series: dict[Orders, Series] = {}

    def agents_under(self, orders: Orders) -> Agents:
        own = self.agents[self.side].under(orders, f"{self.side}-under-orders")
        return self.agents | {self.side: own}

    def play(self, wanted: Sequence[tuple[Orders, int]]) -> None:
        wanted = [*wanted, *(((), games) for _, games in wanted)]
        for orders, _ in wanted:
            if orders not in self.series:
                agents = self.agents_under(orders)
                self.series[orders] = Series(self.rules, agents, self.side, self.seed)
        extend(self.sim, [(self.series[orders], games) for orders, games in wanted])

    def gain(self, orders: Orders) -> tuple[float, float]:
        """Its score above usual play, and the error of that. A few equal games prove little."""
        if orders not in self.series:
            return 0.0, 0.0
        scores, usual = self.series[orders].scores, self.series[()].scores
        gains = scores - usual[: len(scores)]
        prior = max(float(usual.var()), (4.0 * self.min_effect) ** 2)
        variance = (len(gains) * gains.var() + PRIOR_GAMES * prior) / (len(gains) + PRIOR_GAMES)
        return float(gains.mean()), math.sqrt(variance / len(gains))

    def bound(self, orders: Orders, errors: float) -> float:
        """A confidence bound on the gain: upper if `errors` is positive, and lower if not."""
        gain, error = self.gain(orders)
        return gain + errors * error

    def leverage(self, action: Action) -> float:
        """The most that forcing or banning an action has been seen to change the score."""
        gains = [self.gain((order,)) for order in (action.take(), action.avoid())]
        return max(abs(gain) - error for gain, error in gains)

    def _candidates(self) -> dict[Orders, int]:
        """Each with its priority, the highest first.

        The base game's special options are only forced. Its moves and attacks are left to the hunt.
        """
        met = {action.feature for action in self.actions}
        found = {tuple(o for o in orders if o.feature in met): OWN for orders in EVASIONS}
        found = {orders: OWN for orders in found if orders}
        for action in (a for a in self.actions if a.tag and a.priority and a.offered >= 0.1):
            if action.offered - action.taken >= 0.05:
                found[action.take(),] = action.priority
            if action.taken >= 0.05 and action.priority >= OWN:
                found[action.avoid(),] = action.priority
        return dict(sorted(found.items(), key=lambda pair: -pair[1]))

    def sweep(self, steps: float) -> None:
        """Play every candidate a little, and then double the games of those still in doubt."""
        sim, candidates, start = self.sim, self._candidates(), self.sim.steps
        games = int(np.clip(sim.games_for(0.4 * steps / (len(candidates) + 1)), *FIRST_GAMES))
        self.play([((), games)])
        waiting = list(candidates)
        while waiting and (left := sim.games_for(start + 0.6 * steps - sim.steps, 0) // games):
            batch, waiting = waiting[: min(BATCH, left)], waiting[min(BATCH, left) :]
            self.play([(orders, games) for orders in batch])

        def promise(orders: Orders) -> float:
            """A loss is of interest only for an option that the scenario adds."""
            gain, error = self.gain(orders)
            if abs(gain) >= SETTLED_ERRORS * error:
                return 0.0
            is_own = bool(orders[0].tag) and candidates[orders] >= OWN
            size = (abs(gain) if is_own else gain) + error - self.min_effect
            return size * (3.0 if candidates[orders] == RECENT else 1.0)

        for done in range(ROUNDS):
            unsure = [orders for orders in self.series if orders and promise(orders) > 0.0]
            unsure.sort(key=promise, reverse=True)
            self._play_more(unsure, (start + steps - sim.steps) / (ROUNDS - done))

    def _play_more(self, candidates: Iterable[Orders], steps: float) -> None:
        """Double the games of as many candidates, from the first on, as the steps allow."""
        wanted, usual = [], len(self.series[()])
        for orders in candidates:
            series = self.series[orders]
            cost = (len(series) + max(0, 2 * len(series) - usual)) * series.cost(self.sim)
            if cost <= steps and len(series) < MAX_GAMES:
                wanted.append((orders, 2 * len(series)))
                steps, usual = steps - cost, max(usual, 2 * len(series))
        self.play(wanted)

    def simplify(self, orders: Orders, keeps: Callable[[Series, Series], bool]) -> Orders:
        """Drop each clause and order in turn, if `keeps(shorter, whole)` on the same games."""
        whole = self.series[orders]
        for order in orders[::-1]:
            without = tuple(other for other in orders if other != order)
            plain = tuple(replace(o, when=()) if o == order else o for o in orders)
            for shorter in [s for s in (without, plain) if s and s != orders]:
                self.play([(shorter, min(len(whole), FIRST_GAMES[1]))])
                if keeps(self.series[shorter], whole):
                    orders = shorter
                    break
        return orders

    def improvements(self, seeds: SeedStream, steps: float) -> dict[Orders, float]:
        """The best orders about options, and the best evasion, if they also gain on fresh seeds."""
        ranked = sorted(self.series, key=lambda orders: -self.bound(orders, -1.0))
        ranked = [orders for orders in ranked if orders and self.bound(orders, -1.5) > 0.0]
        options = [orders for orders in ranked if orders[0].tag][:2]
        options += [options[0] + options[1]] if options[1:] else []
        evasions = [orders for orders in ranked if not orders[0].tag][:1]
        if not ranked:
            return {}
        tried: list[Orders] = [(), *options, *evasions]
        cost = sum(self.series.get(orders, self.series[()]).cost(self.sim) for orders in tried)
        games = int(np.clip(steps / cost, FIRST_GAMES[0], VALIDATION_GAMES))
        lineups = map(self.agents_under, tried)
        played = play_paired(self.sim, self.rules, lineups, self.side, seeds.next_seed(), games)
        gains = {
            orders: estimate(series.scores - played[0].scores)
            for orders, series in zip(tried, played, strict=True)
        }
        best = [
            max(group, key=lambda orders: gains[orders].mean - len(orders) * gains[orders].error)
            for group in (options, evasions)
            if group
        ]
        return {o: gains[o].mean for o in best if gains[o].mean > 1.5 * gains[o].error}

    def strategy(self, orders: Orders) -> Strategy:
        names = "-".join(order.tag or order.feature for order in orders)
        agent = self.agents[self.side].under(orders, f"{self.side}-{names}")
        recipe = orders_recipe(self.rules, orders)
        return Strategy(agent, "under standing orders", recipe, subjects(orders), VALIDATED)
