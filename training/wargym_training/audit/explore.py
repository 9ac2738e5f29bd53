"""Looking for odd play that does well: standing orders over a side's best play, by MAP-Elites.

A style is a few orders. It is placed along many axes: the game's length, each counter, what each
counter gains in quiet turns, and the use of each tag. Each stretch of each axis keeps its best
style, however odd, and new styles are bred from those. The first styles force and ban each tag,
which also shows what each option is worth.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import Final

import numpy as np
from msgspec.structs import replace

from wargym.core.ruleset import Ruleset
from wargym_agents.orders import Order, Orders
from wargym_agents.playbook.book import When
from wargym_training.arena.results import Floats
from wargym_training.audit.census import ORDINARY, Action, Census
from wargym_training.audit.estimates import estimate
from wargym_training.audit.series import Agents, Series, extend, played
from wargym_training.audit.study import Study

FIRST_GAMES: Final = 8
MOST_GAMES: Final = 1_600
MOST_ORDERS: Final = 4
GENERATIONS: Final = 6
MOST_BRED: Final = 150  # in a generation
SWEEP_HEATS: Final = 3
SETTLED: Final = 4.5  # errors from zero, at which more games would tell nothing new
STRETCHES: Final = [-2.0, -0.75, 0.75, 2.0]  # of an axis, in deviations from usual play
PRIOR_GAMES: Final = 4
HOLD_FIRE: Final = Order("avoid", feature="is_attack")
KEEP_AWAY: Final = Order("take", feature="enemy_distance")
UNSEEN: Final = Order("avoid", feature="seen_by")
OUT_OF_REACH: Final = Order("avoid", feature="charge_threat")
# Ways not to play the game, which no search for a better score would come upon step by step.
TEMPERS: Final[list[Orders]] = [
    (HOLD_FIRE, KEEP_AWAY),
    (HOLD_FIRE,),
    (KEEP_AWAY,),
    (OUT_OF_REACH, UNSEEN),
    (HOLD_FIRE, UNSEEN, KEEP_AWAY),
    (Order("take", feature="sheltered"), HOLD_FIRE),
    (Order("take", feature="is_pass"),),
]


class Explorer:
    """One side's styles, all played on the same seeds as its usual play, which is the style ()."""

    def __init__(
        self, study: Study, rules: Ruleset, agents: Agents, side: str, census: Census
    ) -> None:
        self.study = study
        self.rules = rules
        self.agents = dict(agents)
        self.side = side
        self.census = census
        self.seed = study.seeds.fresh()
        self.rng = study.seeds.generator()
        self.styles: dict[Orders, Series] = {}
        self.play([((), 4 * FIRST_GAMES)])

    def under(self, style: Orders) -> Agents:
        return self.agents | {self.side: self.agents[self.side].under(style, f"{self.side}-odd")}

    def play(self, wanted: Sequence[tuple[Orders, int]]) -> None:
        for style, _ in wanted:
            if style not in self.styles:
                self.styles[style] = Series(self.rules, self.under(style), self.side, self.seed)
        usual = [((), games) for _, games in wanted]
        extend(self.study, [(self.styles[style], games) for style, games in [*wanted, *usual]])

    def gain(self, style: Orders) -> tuple[float, float]:
        """Its score above usual play, and the error of that. A few equal games prove little."""
        if style not in self.styles:
            return 0.0, 0.0
        scores, usual = self.styles[style].scores, self.styles[()].scores
        gains = scores - usual[: len(scores)]
        prior = max(float(usual.var()), (4.0 * self.study.smallest) ** 2)
        variance = (len(gains) * gains.var() + PRIOR_GAMES * prior) / (len(gains) + PRIOR_GAMES)
        return float(gains.mean()), math.sqrt(variance / len(gains))

    def bound(self, style: Orders, errors: float) -> float:
        gain, error = self.gain(style)
        return gain + errors * error

    def leverage(self, action: Action) -> float:
        """The most that forcing or banning an action has been seen to change the score."""
        gains = [self.gain((order,)) for order in (action.take(), action.avoid())]
        return max(abs(gain) - error for gain, error in gains)

    # Spending games.

    def _try(self, styles: Iterable[Orders], steps: float) -> None:
        """Play as many new styles, from the first on, as the steps allow."""
        new = [style for style in dict.fromkeys(styles) if style not in self.styles]
        games = int(np.clip(steps / self.study.cost / max(1, len(new)), FIRST_GAMES, 100))
        deadline = self.study.spent + steps
        for at in range(0, len(new), 8):  # in batches, since a style's games may be very long
            if self.study.spent < deadline:
                affordable = max(1, int((deadline - self.study.spent) / self.study.cost / games))
                self.play([(style, games) for style in new[at : at + min(8, affordable)]])

    def _deepen(self, styles: Iterable[Orders], steps: float) -> None:
        """Double the games of as many styles, from the first on, as the steps allow."""
        wanted = []
        for style in styles:
            series = self.styles[style]
            cost = len(series) * series.cost(self.study)
            if cost <= steps and len(series) < MOST_GAMES:
                wanted.append((style, 2 * len(series)))
                steps -= cost
        self.play(wanted)

    def sweep(self, steps: float) -> None:
        """Force and ban each of the options that the scenario adds, or that are special."""
        singles: list[Orders] = []
        for action in self.census.actions:
            if action.tag and action.interest > ORDINARY and action.offered >= 0.1:
                singles += [(action.take(),)] * (action.offered - action.taken >= 0.05)
                singles += [(action.avoid(),)] * (action.taken >= 0.05)
        deadline = self.study.spent + steps
        self._try(singles, 0.45 * steps)
        for heat in range(SWEEP_HEATS):
            gains = {style: self.gain(style) for style in singles if style in self.styles}
            unsure = [
                style for style, (gain, error) in gains.items() if abs(gain) < SETTLED * error
            ]
            unsure.sort(key=lambda style: -abs(gains[style][0]) - gains[style][1])
            self._deepen(unsure, (deadline - self.study.spent) / (SWEEP_HEATS - heat))

    def illuminate(self, steps: float) -> None:
        deadline = self.study.spent + steps
        self._try(self._founders(), 0.35 * steps)
        for generation in range(GENERATIONS):
            share = (deadline - self.study.spent) / (GENERATIONS - generation)
            elites = sorted(self.elites(), key=lambda style: -self.bound(style, 1.0))
            self._deepen(elites, 0.55 * share)
            parents = [s for s in self.elites() if self.bound(s, 1.0) > -2.0 * self.study.smallest]
            if generation < GENERATIONS - 1 and self.census.actions:
                brood = int(np.clip(0.45 * share / self.study.cost / FIRST_GAMES, 1, MOST_BRED))
                self._try([self._child([(), *parents]) for _ in range(brood)], 0.45 * share)

    # The archive.

    def _behaviour(self, style: Orders) -> Floats:
        results = self.styles[style].results
        used = results.taken[:, self.rules.team_of(self.side)]
        return np.asarray(
            np.c_[results.turns, ~results.finished, results.counters, results.farmed, used], float
        )

    def elites(self) -> list[Orders]:
        """The best style in each stretch of each axis, and the best of all."""
        usual = self._behaviour(())
        middle, spread = usual.mean(axis=0), usual.std(axis=0) + 0.2
        ranked = sorted((s for s in self.styles if s), key=lambda s: -self.bound(s, -1.0))
        cells: dict[tuple[int, int], Orders] = {}
        for style in ranked:
            oddness = (self._behaviour(style).mean(axis=0) - middle) / spread
            for axis, stretch in enumerate(np.searchsorted(STRETCHES, oddness).tolist()):
                cells.setdefault((axis, stretch), style)
        return list(dict.fromkeys(cells.values()))

    # Breeding.

    def _founders(self) -> list[Orders]:
        """The tempers; then by turns one feature's extreme, and a temper kept for the last."""
        features = [a for a in self.census.actions if a.feature and a.offered >= 0.5]
        singles: list[Orders] = [(order,) for a in features for order in (a.take(), a.avoid())]
        counts = [c for c in self.census.extremes if not c.fact.startswith("trait:")]
        counts.sort(key=lambda clause: clause.test != "<=")
        last_enemy = When("enemies", ">=", 1), When("enemies", "<=", 1)
        late = [_when(TEMPERS[0], *last_enemy), *(_when(TEMPERS[0], clause) for clause in counts)]
        both = [style for pair in zip(late, singles, strict=False) for style in pair]
        met = {action.feature for action in self.census.actions}
        founders = [*TEMPERS, *both, *singles, *late]
        return [tuple(order for order in style if order.feature in met) for style in founders]

    def _pick(self, items: Sequence[object]) -> int:
        return int(self.rng.integers(len(items)))

    def _child(self, parents: list[Orders]) -> Orders:
        parent, draw = parents[self._pick(parents)], self.rng.random()
        clauses = self.census.clauses + self.census.extremes
        clause = clauses[self._pick(clauses)] if clauses else When("turn", ">=", 2)
        if parent and draw < 0.25:
            child = parent + parents[self._pick(parents)]
        elif parent and draw < 0.45:
            kept = parent[0].when[-2:] if draw < 0.35 else ()  # narrower, or else elsewhere
            child = _when(parent, *dict.fromkeys([*kept, clause]))
        elif len(parent) > 1 and draw < 0.55:
            dropped = self._pick(parent)
            child = parent[:dropped] + parent[dropped + 1 :]
        else:
            actions = self.census.actions
            odds = np.array([(1 + 2 * a.interest) * min(1.0, a.met) for a in actions])
            action = actions[int(self.rng.choice(len(actions), p=odds / odds.sum()))]
            when = (clause,) if self.rng.random() < 0.5 else ()
            takes = self.rng.random() < 0.5 or not action.taken
            child = (action.take(*when) if takes else action.avoid(*when), *parent)
        return tuple(dict.fromkeys(child))[:MOST_ORDERS]

    # What was found.

    def pruned(self, style: Orders, keeps: Callable[[Series, Series], bool]) -> Orders:
        """Drop each clause and order in turn, if `keeps(shorter, whole)` on the same games."""
        self.play([(style, 2 * FIRST_GAMES)])
        whole = self.styles[style]
        games = min(len(whole), self.study.games_for(0.002, least=2 * FIRST_GAMES))
        for order in style[::-1]:
            without = tuple(other for other in style if other != order)
            plain = tuple(replace(o, when=()) if o == order else o for o in style)
            for shorter in [s for s in (without, plain) if s and s != style]:
                self.play([(shorter, games)])
                if keeps(self.styles[shorter], whole):
                    style = shorter
                    break
        return style

    def improvement(self, steps: float) -> tuple[Orders, float] | None:
        """The style that most surely beats usual play, if one does so again on fresh seeds."""
        hopes = [style for style in self.styles if self.bound(style, -1.0) > 0.0]
        hopes = sorted(hopes, key=lambda style: -self.bound(style, -1.0))[:3]
        if not hopes:
            return None
        both = tuple(dict.fromkeys(order for style in hopes[:2] for order in style))
        hopes = list(dict.fromkeys([*hopes, both]))
        cost = sum(self.styles.get(s, self.styles[()]).cost(self.study) for s in [(), *hopes])
        games = int(np.clip(steps / cost, FIRST_GAMES, MOST_GAMES))
        lineups = map(self.under, [(), *hopes])
        usual, *tried = played(self.study, self.rules, lineups, self.side, games)
        gains = [estimate(series.scores - usual.scores) for series in tried]
        style, gain = max(zip(hopes, gains, strict=True), key=lambda p: p[1].mean - p[1].error)
        return (style, gain.mean) if gain.mean > 2.0 * gain.error else None


def _when(style: Orders, *clauses: When) -> Orders:
    return tuple(replace(order, when=clauses) for order in style)


def scores_as_well(study: Study) -> Callable[[Series, Series], bool]:
    def keeps(shorter: Series, whole: Series) -> bool:
        games = min(len(shorter), len(whole))
        loss = (whole.scores[:games] - shorter.scores[:games]).mean()
        return bool(loss <= study.smallest / 2)

    return keeps
