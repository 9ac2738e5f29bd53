"""Each side's population of strategies, their payoff table, and its Nash mixtures."""

import itertools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Final

import numpy as np

from wargym.core.ruleset import Ruleset
from wargym_agents.specs import AgentSpec
from wargym_training.arena.results import Floats, Results
from wargym_training.arena.stats import estimate, nash
from wargym_training.audit.findings import Payoffs
from wargym_training.audit.games.series import Series, extend
from wargym_training.audit.games.simulator import Simulator

FIRST_GAMES: Final = (4, 50)  # for a new cell: the least and the most
MAX_CELL_GAMES: Final = 2_000
REFINEMENTS: Final = 3
CLOSE_ERRORS: Final = 2.0
PRIOR_GAMES: Final = 50  # what a strategy's `prior` is worth, in each cell
VALIDATED: Final = 0.3  # the prior of a strategy that has already gained on fresh seeds


@dataclass(eq=False)
class Strategy:
    agent: AgentSpec
    origin: str  # in words, such as "a plan that the search found"
    recipe: str = ""  # what a person would do to play so; nothing for ordinary play
    subject: Sequence[str] = ()  # the tags, counters and rules that the recipe uses
    # The score that it is expected to gain over `pretrained`, as a share of a win. A table of few
    # games is noisy, and would otherwise often pick the weaker of two players.
    prior: float = 0.0


class Populations:
    """For two opposed sides, or for one against enemies that the rules play."""

    def __init__(self, sim: Simulator, rules: Ruleset, seed: int) -> None:
        self.sim = sim
        self.rules = rules
        self.seed = seed
        self.strategies: dict[str, list[Strategy]] = {side: [] for side in rules.sides}
        self.weights: dict[str, Floats] = {}
        self.cells: dict[tuple[Strategy, ...], Series] = {}  # all are on the same seeds

    @property
    def agents(self) -> dict[str, AgentSpec]:
        """Each side's Nash mixture: the best play found."""
        return {side: self._mixture(side) for side in self.rules.sides}

    def _mixture(self, side: str) -> AgentSpec:
        pairs = zip(self.weights[side].tolist(), self.strategies[side], strict=True)
        members = [(weight, strategy.agent) for weight, strategy in pairs if weight > 0]
        return AgentSpec.mixing(f"{side}-mixture", members) if members[1:] else members[0][1]

    def favourite(self, side: str) -> Strategy:
        """The one that the side plays most."""
        return self.strategies[side][int(np.argmax(self.weights[side]))]

    def games_of(self, side: str, strategy: Strategy) -> Results:
        """Against the other side's favourite."""
        cell = tuple(strategy if s == side else self.favourite(s) for s in self.rules.sides)
        return self.cells[cell].results

    def admit(self, joining: Mapping[str, Sequence[Strategy]], steps: float) -> None:
        """Add strategies, play their payoffs, and solve the table again."""
        if not any(joining.values()):
            return
        self._retire()
        for side, strategies in joining.items():
            self.strategies[side] += strategies
        deadline, sides = self.sim.steps + steps, self.rules.sides
        new = []
        for cell in itertools.product(*self.strategies.values()):
            if cell not in self.cells:
                agents = {side: own.agent for side, own in zip(sides, cell, strict=True)}
                self.cells[cell] = Series(self.rules, agents, sides[0], self.seed)
                new.append(self.cells[cell])
        games = int(np.clip(self.sim.games_for(steps / 2 / len(new)), *FIRST_GAMES))
        extend(self.sim, [(series, games) for series in new])
        self._solve()
        for done in range(REFINEMENTS):
            unsure = self._unsure_cells()
            cost = sum(series.cost(self.sim) for series in unsure)
            more = int((deadline - self.sim.steps) / (REFINEMENTS - done) / max(1.0, cost))
            if not unsure or more < 1:
                break
            extend(self.sim, [(s, min(MAX_CELL_GAMES, len(s) + more, 3 * len(s))) for s in unsure])
            self._solve()

    def _retire(self) -> None:
        """Keep the table small: only what is played stays, and each side's best ordinary play."""
        if not self.weights:
            return
        payoffs, (rows, columns) = self._expected(), self._mixtures()
        values = [payoffs @ columns, -rows @ payoffs]
        for (side, own), value in zip(list(self.strategies.items()), values, strict=False):
            ordinary = [at for at, strategy in enumerate(own) if not strategy.recipe]
            best = max(ordinary, key=value.__getitem__, default=None)
            weights = self.weights[side]
            self.strategies[side] = [s for at, s in enumerate(own) if weights[at] or at == best]

    def _table(self, value: Callable[[Series], float]) -> Floats:
        """By the first side's strategy, and (if there is one) the other side's."""
        cells = itertools.product(*self.strategies.values())
        rows = len(self.strategies[self.rules.sides[0]])
        return np.array([value(self.cells[cell]) for cell in cells]).reshape(rows, -1)

    @property
    def payoffs(self) -> Floats:
        """The first side's mean score."""
        return self._table(lambda series: series.scores.mean())

    @property
    def unit(self) -> float:
        """What a win is worth, or its like where scores are points."""
        return max(1.0, float(np.abs(self.payoffs).max()))

    def _expected(self) -> Floats:
        """The payoffs, leaning towards the strategies' priors where the games are few."""
        priors = [[strategy.prior for strategy in own] for own in self.strategies.values()]
        lead = np.subtract.outer(*[*priors, [0.0]][:2]) * self.unit
        return np.asarray(self.payoffs + lead * np.minimum(2.0, PRIOR_GAMES / self._table(len)))

    def _mixtures(self) -> list[Floats]:
        """The weights of the rows and of the columns."""
        return [*self.weights.values(), np.ones(1)][:2]

    def _solve(self) -> None:
        self.weights = dict(zip(self.rules.sides, nash(self._expected()), strict=False))
        # Games are budgeted by the length of those that the sides now play most.
        usual = tuple(map(self.favourite, self.rules.sides))
        self.sim.set_typical_length(self.cells[usual].results)

    def _unsure_cells(self) -> list[Series]:
        """Those that could still change a mixture: each near-best reply to the other's mixture."""
        payoffs, (rows, columns) = self._expected(), self._mixtures()
        errors = self._table(lambda series: estimate(series.scores).error)
        unsure = np.zeros(payoffs.shape, dtype=bool)
        for table, spread, marks, against in [
            (payoffs, errors, unsure, columns),
            (-payoffs.T, errors.T, unsure.T, rows),
        ]:
            values, error = table @ against, np.sqrt(spread**2 @ against**2)
            best = int(values.argmax())
            near = values[best] - values <= CLOSE_ERRORS * np.hypot(error, error[best])
            if near.sum() > 1:
                marks |= np.outer(near, against > 0)
        cells = itertools.product(*self.strategies.values())
        return [self.cells[cell] for cell in itertools.compress(cells, unsure.flat)]

    def document(self) -> Payoffs:
        return Payoffs(
            list(self.strategies),
            [[strategy.agent.name for strategy in own] for own in self.strategies.values()],
            [weights.tolist() for weights in self.weights.values()],
            self.payoffs.tolist(),
            int(self._table(len).min()),
        )
