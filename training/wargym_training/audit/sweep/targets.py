"""What `compare` and `balance` measure: how a side does, or whoever goes first."""

from collections.abc import Sequence
from typing import Final

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from wargym.core.errors import UserError
from wargym.core.ruleset import Ruleset
from wargym.data.armies.pool import place_in_pool
from wargym_agents.specs import AgentSpec
from wargym_training.arena.arena import game_seeds
from wargym_training.arena.results import Floats
from wargym_training.arena.stats import Bounds, Estimate, Interval, estimate
from wargym_training.audit.findings import Performance
from wargym_training.audit.games.evaluation import Evaluation, across_runs
from wargym_training.audit.games.experiments import Condition, Criterion, Experiment, profile_of
from wargym_training.audit.games.measurements import performance_of
from wargym_training.audit.games.metrics import main_metric, metric_bounds
from wargym_training.audit.games.series import Agents, play_paired
from wargym_training.audit.games.simulator import Simulator
from wargym_training.audit.sweep.first_turn import (
    first_players_results,
    first_turn_experiment,
    first_turn_setting,
    order_varies,
)
from wargym_training.audit.sweep.forces import Menu, are_interchangeable
from wargym_training.learn.best_response import REFERENCE_BOT

FIRST: Final = "first"  # in place of a side
PROBE_GAMES: Final = 40


def is_first_player(rules: Ruleset, side: str) -> bool:
    return side == FIRST and FIRST not in rules.sides


def check_side(rules: Ruleset, side: str) -> None:
    if not is_first_player(rules, side):
        rules.team_of(side)  # which refuses a side that is not there
    elif not rules.scenario.scores_are_results:
        raise UserError(f"The scores of {rules.name} are points, so the first turn wins nothing.")


def check_order(sim: Simulator, rules: Ruleset, side: str) -> None:
    """Before any training: the first turn can be measured only if either team may have it."""
    if is_first_player(rules, side) and not first_turn_setting(rules):
        bots = {"all": AgentSpec.parse(REFERENCE_BOT)}
        if not order_varies(play_paired(sim, rules, [bots], rules.sides[0], 0, PROBE_GAMES)):
            raise UserError(f"In {rules.name} the same side always goes first, so name that side.")


def whose(rules: Ruleset, side: str) -> str:
    return "the first player's" if is_first_player(rules, side) else f"the {side} side's"


class Target:
    """The games of some trained players, with one profile for each training run."""

    def __init__(self, rules: Ruleset, side: str, runs: Sequence[Agents], seed: int) -> None:
        metric, measure = main_metric(rules)
        profiles = [profile_of(run) for run in runs]
        self.is_first, self.runs = is_first_player(rules, side), len(runs)
        if self.is_first:
            experiment = first_turn_experiment(rules, profiles, {})
        else:
            criteria = [Criterion(measure, metric, 0.0)]
            conditions = [Condition("the best play found", profiles)]
            experiment = Experiment(side=side, conditions=conditions, criteria=criteria)
        self.evaluation = Evaluation(rules, experiment, seed)

    @property
    def values(self) -> Floats:
        """One for each seed."""
        evaluation = self.evaluation
        criterion = evaluation.experiment.criteria[0]
        values = evaluation.values(criterion.metric)
        if criterion.baseline is not None:
            values = values - evaluation.values(criterion.metric, criterion.baseline)
        return 0.5 + values / 2 if self.is_first else values

    def bounds(self, paired: bool = False) -> Bounds:
        rules = self.evaluation.rules
        return metric_bounds(rules, main_metric(rules)[0], paired)

    @property
    def value(self) -> Estimate:
        pooled = estimate(self.values, self.runs, self.bounds())
        return across_runs(pooled) if self.runs > 1 else pooled

    def interval(self, found: Estimate, paired: bool = False) -> Interval:
        """Student's interval over a few runs can reach past what a win rate may be."""
        (low, high), (least, most) = found.interval, self.bounds(paired) or found.interval
        return max(low, least), min(high, most)

    def showing(self, name: str) -> Performance:
        played = [series for runs in self.evaluation.series for series in runs if len(series)]
        if self.is_first and order_varies(played):
            return replace(first_players_results(self.evaluation.rules, played)[0], name=name)
        return performance_of(name, played)

    def by_army(self, field: Sequence[Menu]) -> dict[str, Floats]:
        """For each army of a field, its own win rate in the games that drew it, and else NaN.

        A game against itself says nothing of an army, and is left out.
        """
        evaluation, as_one = self.evaluation, are_interchangeable(field)
        rules, seeds = evaluation.rules, game_seeds(evaluation.experiment.seed, evaluation.games)
        if not rules.scenario.scores_are_results:
            return {}
        shares = np.mean(
            [evaluation.values("share", at) for at in range(len(evaluation.series))], 0
        )
        team = rules.team_of(evaluation.experiment.side)
        drawn: list[NDArray[np.int64]] = [
            np.array([place_in_pool(menu.setting, seed, len(menu.forces)) for seed in seeds])
            for menu in field
        ]
        counts = drawn[0] != drawn[1] if as_one else np.ones(len(seeds), dtype=bool)
        found: dict[str, Floats] = {}
        for menu, places in zip(field, drawn, strict=True):
            own = shares if menu.team == team else 1.0 - shares
            for place, force in enumerate(menu.forces):
                name = force.name if as_one else f"{force.name} ({menu.setting})"
                found[name] = np.where(counts & (places == place), own, found.get(name, np.nan))
        return {name: values for name, values in found.items() if not np.isnan(values).all()}
