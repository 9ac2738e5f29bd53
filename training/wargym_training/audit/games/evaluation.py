"""An experiment as it is played, and successive halving over several of them."""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import Final

import numpy as np
from msgspec.structs import replace

from wargym.core.ruleset import Ruleset
from wargym_training.arena.results import Floats
from wargym_training.arena.stats import Estimate, estimate, standard_error
from wargym_training.audit.games.experiments import Criterion, Experiment
from wargym_training.audit.games.metrics import METRICS, Metric, metric_bounds
from wargym_training.audit.games.series import Series, extend
from wargym_training.audit.games.simulator import Simulator
from wargym_training.audit.games.traces import TraceOptions

MIN_GAMES: Final = 8
MAX_HALVING_GAMES: Final = 2_000
REDUCTION_FACTOR: Final = 3  # one in this many goes on to the next round


def across_runs(pooled: Estimate) -> Estimate:
    """Student's t over the training runs' means: more games cannot make up for few runs."""
    if len(pooled.runs) < 2:
        return replace(pooled, error=max(1.0, pooled.error), freedom=1.0)
    error = max(pooled.error, standard_error(np.array(pooled.runs)))
    return replace(pooled, error=error, freedom=len(pooled.runs) - 1.0)


class Evaluation:
    """An experiment under some rules, with its games so far. Its conditions share their seeds."""

    def __init__(self, rules: Ruleset, experiment: Experiment, seed: int) -> None:
        metrics = {criterion.metric for criterion in experiment.criteria}
        without = (experiment.subject,) if "changed" in metrics else ()
        options = TraceOptions(rematches="foretold" in metrics, without=without)
        side = experiment.side
        self.rules = rules
        self.games = 0  # in each condition
        self._experiment = replace(experiment, seed=seed)
        self.series: list[list[Series]] = []  # by condition, then by training run
        for condition in experiment.conditions:
            own = condition.rules(rules)
            runs = len(condition.profiles)
            parts = [slice(run, condition.max_games, runs) for run in range(runs)]
            # Another scenario may have other names for its sides.
            theirs = own.sides if condition.scenario else rules.sides
            names = dict(zip(rules.sides, theirs, strict=False))
            lineups = [
                {names.get(s, s): agent for s, agent in condition.agents(side, run).items()}
                for run in range(runs)
            ]
            self.series.append(
                [
                    Series(own, agents, names.get(side, side), seed, options, part)
                    for agents, part in zip(lineups, parts, strict=True)
                ]
            )

    @property
    def experiment(self) -> Experiment:
        """With the seed and the number of games that give these figures again."""
        return replace(self._experiment, games=max(1, self.games))

    def cost(self, sim: Simulator) -> float:
        """Engine steps for one more game in every condition."""
        pairs = zip(self._experiment.conditions, self.series, strict=True)
        return sum(runs[0].cost(sim) for c, runs in pairs if c.max_games > self.games) or 1.0

    def values(self, metric: Metric, condition: int = 0) -> Floats:
        runs = self.series[condition]
        values = np.zeros(sum(len(series) for series in runs))
        for run, series in enumerate(runs):
            if len(series):
                values[run :: len(runs)] = METRICS[metric](series, self._experiment.subject)
        return values

    def estimate(self, metric: Metric, condition: int = 0, baseline: int | None = None) -> Estimate:
        values, runs = self.values(metric, condition), len(self.series[condition])
        if baseline is not None:
            others = self.values(metric, baseline)
            count = min(len(values), len(others))
            values, runs = values[:count] - others[:count], max(runs, len(self.series[baseline]))
        return estimate(values, runs, metric_bounds(self.rules, metric, baseline is not None))

    def mean(self, metric: Metric, condition: int = 0) -> float:
        return self.estimate(metric, condition).mean

    def result(self, criterion: Criterion) -> Estimate:
        pooled = self.estimate(criterion.metric, criterion.condition, criterion.baseline)
        return across_runs(pooled) if criterion.per_run else pooled

    @property
    def effect(self) -> Estimate:
        return self.result(self._experiment.criteria[0])

    def margin(self, errors: float = 0.0) -> float:
        """The least by which a mean clears its threshold, relative to that threshold.

        It is not negative if every effect is large enough. `errors` standard errors are first
        added to each mean.
        """
        results = [(self.result(c), c.threshold) for c in self._experiment.criteria]
        return min(
            (result.mean + errors * result.error - threshold) / max(abs(threshold), 0.1)
            for result, threshold in results
        )

    @property
    def p_value(self) -> float:
        """An intersection-union test: every criterion must be met, so the worst p-value counts."""
        criteria = self._experiment.criteria
        return max(self.result(c).p_above(c.null) for c in criteria if c.null is not None)

    def describe(self, condition: int = 0) -> str:
        """How the side fares in a condition, as in "wins 62% and draws 10%"."""
        if not self.rules.scenario.scores_are_results:
            return f"scores {self.mean('score', condition):.2f}"
        drawn = self.mean("drawn", condition)
        draws = f" and draws {drawn:.0%}" if drawn >= 0.05 else ""
        return f"wins {self.mean('wins', condition):.0%}{draws}"


def evaluate(sim: Simulator, wanted: Iterable[tuple[Evaluation, int]]) -> None:
    """Bring each evaluation up to a number of games in every condition."""
    batch = []
    for evaluation, games in wanted:
        evaluation.games = max(evaluation.games, games)
        batch += [(series, evaluation.games) for runs in evaluation.series for series in runs]
    extend(sim, batch)


def successive_halving(
    sim: Simulator,
    candidates: Sequence[Evaluation],
    objective: Callable[[Evaluation], float],
    steps: float,
    min_games: int = MIN_GAMES,
    max_games: int = MAX_HALVING_GAMES,
) -> list[Evaluation]:
    """Spend most games on the most promising. Returns those that were played, the best first.

    If the budget cannot give them all a first round, the last are left out.
    """
    rounds = 2 + int(math.log(max(1, len(candidates)), REDUCTION_FACTOR) / 1.5)
    costs = np.cumsum([max(0, min_games - one.games) * one.cost(sim) for one in candidates])
    affordable = max(1, int((costs <= steps / 2).sum()))
    running = [one for at, one in enumerate(candidates) if at < affordable or one.games]
    eliminated: list[Evaluation] = []
    deadline = sim.steps + steps
    for done in range(rounds if running else 0):
        cost = sum(candidate.cost(sim) for candidate in running)
        more = int((deadline - sim.steps) / (rounds - done) / cost)
        most = max_games // 2 ** (rounds - 1 - done)
        games = max(min_games, min(most, running[0].games + more))
        evaluate(sim, [(candidate, games) for candidate in running])
        running.sort(key=objective, reverse=True)
        survivors = max(3, math.ceil(len(running) / REDUCTION_FACTOR))
        running, eliminated = running[:survivors], running[survivors:] + eliminated
    return running + eliminated
