"""Racing changes against one finding by successive halving, with the players frozen."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Final

from msgspec.structs import replace

from wargym.api.loading import changed_settings
from wargym.core.errors import UserError
from wargym_training.audit.confirm.tested import TestedClaim
from wargym_training.audit.games.evaluation import Evaluation, evaluate, successive_halving
from wargym_training.audit.games.experiments import Condition, agents_of, profile_of
from wargym_training.audit.games.series import Agents, play_paired
from wargym_training.audit.patch.change import Change
from wargym_training.audit.patch.flaws import Symptom, new_flaws, symptoms
from wargym_training.audit.patch.setting_changes import nearby_changes
from wargym_training.audit.ruleset.provenance import own_rules, owners
from wargym_training.audit.search.context import AuditContext

RACE_GAMES: Final = (10, 120)  # for a change; with fewer, luck picks those that go on
FINALISTS: Final = 3
BEFORE: Final = 0.05  # of a patch's steps, for ordinary play under the unchanged rules
MAX_GAMES_BEFORE: Final = 1_000
REFINING: Final = 0.3  # of the race's steps
SAFE_MARGIN: Final = 0.5  # past this, only smallness counts
SIZE_PENALTY: Final = 0.12  # for doubling a number, as a share of the finding
INDIRECT: Final = 0.4  # the penalty for a change to another rule than the one that is abused
ABUSES: Final = ("plan", "farm", "dominant", "timing", "trap")  # kinds that are about a rule
FAVOURITISM: Final = ("lopsided", "matchup", "first-turn")  # kinds that a change can reverse
ONE_SIDED: Final = 0.25  # from an even chance
MOST_OF_THE_WAY: Final = 1 / 3  # of the finding's margin is left


def _ordinary_condition(conditions: list[Condition], players: Agents) -> int | None:
    """Beside a recipe, even free play may face an opponent who has copied that recipe."""
    has_recipe = any(condition.fixed for condition in conditions)
    free = [
        number
        for number, c in enumerate(conditions)
        if not (c.orders or c.fixed or c.settings or c.scenario)
        and (not has_recipe or all(profile == profile_of(players) for profile in c.profiles))
    ]
    return free[-1] if free else None


class Race:
    """The changes that are tried against one finding, with the finding's own experiment.

    `original` is the test that confirmed it. Condition number `ordinary` is free play on every
    side, in which a new flaw would show.
    """

    def __init__(self, context: AuditContext, tested: TestedClaim, seed: int, steps: float) -> None:
        self.context = context
        self.original = tested.evaluation
        self.recipe = tested.claim.recipe
        self.changes: dict[Evaluation, Change] = {}
        self._has_favourite = tested.claim.kind in FAVOURITISM
        own = {rule.id for rule in own_rules(context.rules)}
        self._abused = own.intersection(tested.claim.subject if tested.claim.kind in ABUSES else ())
        self._is_of_forces = tested.claim.kind == "matchup"
        experiment = self.original.experiment.minimal()
        # A matchup's last figure is its gap. To help one side in every pairing would not close it.
        criteria = experiment.criteria[-1:] if self._has_favourite else experiment.criteria
        conditions, players = list(experiment.conditions), context.general or context.agents
        if (ordinary := _ordinary_condition(conditions, players)) is not None:
            self.games_before = self.original.series[ordinary]
        else:
            ordinary, side = len(conditions), experiment.side
            conditions.append(Condition("ordinary play", [profile_of(players)]))
            games = min(MAX_GAMES_BEFORE, context.sim.games_for(steps * BEFORE))
            self.games_before = play_paired(
                context.sim, context.rules, [players], side, seed, games
            )
        self.ordinary = ordinary
        self.experiment = replace(experiment, conditions=conditions, criteria=criteria, seed=seed)
        self._before = symptoms(self.games_before, context)

    def flaws(self, evaluation: Evaluation, errors: float) -> dict[str, float]:
        after = symptoms(evaluation.series[self.ordinary], self.context)
        if self._has_favourite and evaluation.effect.mean < 0.0:
            limit = self.experiment.criteria[0].threshold
            after["the advantage only changes hands"] = Symptom(evaluation.effect, limit)
        return new_flaws(self._before, after | self._pairings(evaluation), errors)

    def _pairings(self, evaluation: Evaluation) -> dict[str, Symptom]:
        """A matchup's gap also closes if one pairing is evened and the other stays hopeless."""
        conditions = self.experiment.conditions[:2] if self._is_of_forces else []
        shares = {c.name: evaluation.estimate("share", at) for at, c in enumerate(conditions)}
        return {f"{name} is one-sided": Symptom(s, ONE_SIDED, 0.5) for name, s in shares.items()}

    def objective(self, evaluation: Evaluation) -> float:
        left = max(-SAFE_MARGIN, evaluation.margin()) / max(1.0, self.original.margin())
        if self._has_favourite:  # the nearer to even the better
            left = (
                abs(evaluation.effect.mean) / self.original.result(self.experiment.criteria[0]).mean
            )
        harm = sum(self.flaws(evaluation, 1.0).values())
        change = self.changes[evaluation]
        return -left - harm - SIZE_PENALTY * change.size - INDIRECT * self._is_indirect(change)

    def _is_indirect(self, change: Change) -> bool:
        """Such as a shorter game, which leaves the rule that was abused as it is."""
        rules = self.context.rules
        ids = {id for name in change.settings for id in owners(rules, name)}
        is_undoing = not changed_settings(rules).keys().isdisjoint(change.settings)
        return bool(self._abused and ids) and not is_undoing and ids.isdisjoint(self._abused)

    def is_promising(self, evaluation: Evaluation) -> bool:
        """The finding is gone, or so nearly that players who adapt may do the rest."""
        is_gone = evaluation.margin() < MOST_OF_THE_WAY * self.original.margin()
        return is_gone and not self.flaws(evaluation, 1.5)

    def describe(self, evaluation: Evaluation) -> str:
        if flaws := self.flaws(evaluation, 1.5):
            return f"with it, {next(iter(flaws))}"
        if evaluation.margin(-1.0) >= 0.0:
            return "the flaw stays"
        return "looks promising" if evaluation.margin(1.0) < 0.0 else "too close to tell"

    def finalists(self, changes: list[Change], steps: float) -> list[Evaluation]:
        """Single changes are tried first, and the best are then tuned or combined."""
        leaders = self._unlike(self._best_of(changes, steps * (1 - REFINING), []))
        best = [self.changes[leader] for leader in leaders]
        finer = [near for change in best for near in nearby_changes(self.context.rules, change)]
        if leaders and leaders[0].margin() >= 0.0:
            finer[:0] = [best[0] + other for other in best[1:] if best[0].goes_with(other)]
        ranked = self._best_of(finer, steps * REFINING, leaders)
        return self._unlike(filter(self.is_promising, ranked))

    def _unlike(self, ranked: Iterable[Evaluation]) -> list[Evaluation]:
        """The best few that change different things, as two forms of one idea fail alike."""
        kept: list[Evaluation] = []
        for one in ranked:
            if all(self.changes[one].goes_with(self.changes[other]) for other in kept):
                kept.append(one)
        return kept[:FINALISTS]

    def _best_of(
        self, changes: Iterable[Change], steps: float, known: list[Evaluation]
    ) -> list[Evaluation]:
        sim = self.context.sim
        deadline = sim.steps + steps
        running: list[Evaluation] = []
        own = sum(not condition.scenario for condition in self.experiment.conditions)
        each = RACE_GAMES[0] * own * sim.steps_per_game
        for change in changes:
            if (len(running) + 1) * each > steps / 2 and (running or known):
                break
            running += filter(None, [self._entry(change)])
        running += known  # last, since a round starts from the games that the first has had
        while True:
            try:
                left = deadline - sim.steps
                return successive_halving(sim, running, self.objective, left, *RACE_GAMES)
            except Exception:  # a user's rules may break under a change that they did not foresee
                if not (broken := [each for each in running if self._breaks(each)]):
                    raise
                running = [each for each in running if each not in broken]

    def _breaks(self, evaluation: Evaluation) -> bool:
        try:
            evaluate(self.context.sim, [(evaluation, evaluation.games)])
        except Exception:
            del self.changes[evaluation]
            return True
        return False

    def _entry(self, change: Change) -> Evaluation | None:
        """None if it has been tried, or does not go with the other rules or with the players."""
        old, experiment = self.context.rules, self.experiment
        if not experiment.conditions[0].settings.keys().isdisjoint(change.settings):
            return None  # the experiment sets that itself
        with suppress(UserError):
            rules = change.apply(old)
            tried = [evaluation.rules.recipe for evaluation in self.changes]
            if rules.seat_names == old.seat_names and rules.recipe not in tried:
                evaluation = Evaluation(rules, experiment, experiment.seed)
                for at, condition in enumerate(experiment.conditions):
                    if condition.scenario:  # no change touches another mission's games
                        evaluation.series[at] = next(iter(self.changes), evaluation).series[at]
                    for side, agent in agents_of(condition.profiles[0]).items():
                        agent.check(evaluation.series[at][0].rules, side)
                self.changes[evaluation] = change
                return evaluation
        return None
