"""Playing the audited game, its other rulings, its pairings of forces and both orders of play."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Final

from msgspec.structs import replace

from wargym.core.ruleset import Ruleset
from wargym.render.scene import team_names
from wargym.rules.missions.muster import army_notes
from wargym_training.arena.stats import Estimate
from wargym_training.audit.detectors.claim import Claim
from wargym_training.audit.detectors.lopsided import FAIR_MARGIN
from wargym_training.audit.findings import (
    HOLDS,
    REVERSES,
    VANISHES,
    Margins,
    MatchupTable,
    Performance,
    Scope,
)
from wargym_training.audit.games.evaluation import Evaluation, evaluate
from wargym_training.audit.games.experiments import Condition, Criterion, Experiment, profile_of
from wargym_training.audit.games.series import Series
from wargym_training.audit.ruleset.changes import Change
from wargym_training.audit.search.context import AuditContext
from wargym_training.audit.sweep.blowouts import blowout_claims, margins_of
from wargym_training.audit.sweep.first_turn import (
    DECISIVE_SWING,
    first_players_results,
    first_turn_claims,
    first_turn_experiment,
    first_turn_setting,
    order_varies,
)
from wargym_training.audit.sweep.forces import Menu, are_interchangeable, over_field, read_field
from wargym_training.audit.sweep.matchups import Table, document_of, play_table
from wargym_training.audit.sweep.mismatches import matchup_claims
from wargym_training.audit.sweep.racing import Trial, Verdict, race, scope_of
from wargym_training.audit.sweep.variations import AS_AUDITED, other_rulings

# Each is a share of the steps that are left when its turn comes.
AUDITED_SHARE: Final = 0.12
RULINGS_SHARE: Final = 0.55
RULINGS_ALONE_SHARE: Final = 0.85  # where there is no choice of forces
TABLE_SHARE: Final = 0.75
LEAST_GAMES: Final = 16  # of the audited game, for a survey to be made at all
MAX_GAMES: Final = 1_000  # of the audited game, and of each order of play
FIRST_LOOK: Final = 100  # at the first turn; the games double while it is in doubt
FAVOURED: Final = 0.15  # the mean score of a favourite
UNEVEN: Final = 2 * FAIR_MARGIN


@dataclass
class Survey:
    """The first fields are for the audit's document, and the last for scoping its findings."""

    claims: list[Claim] = field(default_factory=list)
    matchups: MatchupTable | None = None
    rulings: list[Scope] = field(default_factory=list)
    first_turn: list[Performance] = field(default_factory=list)
    margins: Margins | None = None
    warnings: list[str] = field(default_factory=list)
    not_searched: list[str] = field(default_factory=list)
    army_notes: list[str] = field(default_factory=list)  # of the armies that the user named
    menus: list[Menu] = field(default_factory=list)
    audited: Series | None = None
    table: Table | None = None
    trials: list[Trial] = field(default_factory=list)  # of the rulings

    @property
    def explains_imbalance(self) -> bool:
        """Whether the game is uneven as audited, but fair over all the pairings.

        Where each side has a menu of its own, their mean is partly an accident of what the menus
        list. Then it is enough that most of the edge goes.
        """
        overall = self.matchups and self.matchups.overall
        if not (overall and self.audited):
            return False
        edge = abs(float(self.audited.scores.mean()))
        fair = UNEVEN if are_interchangeable(self.menus) else max(UNEVEN, edge / 2)
        return edge >= UNEVEN and abs(overall.score) < fair


def survey(context: AuditContext, steps: float) -> Survey:
    """With the players as they were before any plan, which may suit only the audited game."""
    sim, rules, deadline = context.sim, context.rules, context.sim.steps + steps
    found = Survey(menus=read_field(rules, context.config.armies))
    if context.config.armies:
        found.army_notes = army_notes(over_field(rules, found.menus))
    games = min(MAX_GAMES, sim.games_for(steps * AUDITED_SHARE, at_least=0))
    if games < LEAST_GAMES:
        found.not_searched.append("Other forces and rulings, the first turn, and the margins.")
        return found

    seeds = context.stages.begin("Sweeping the rulings")
    usual = Condition("usual play", [profile_of(context.general)])
    criteria = [Criterion("mean score", "score", 0.0)]
    experiment = Experiment(side=rules.sides[0], conditions=[usual], criteria=criteria)
    audited = Evaluation(rules, experiment, seeds.next_seed())
    evaluate(sim, [(audited, games)])
    series = found.audited = audited.series[0][0]
    found.margins = margins_of(series)
    found.claims += blowout_claims(series, usual)

    rulings, verdict = other_rulings(rules), _favourite(context, audited.effect)
    share = (deadline - sim.steps) * (RULINGS_SHARE if found.menus else RULINGS_ALONE_SHARE)
    found.trials = race(sim, audited, rulings, verdict, seeds.next_seed(), share)
    found.rulings = _ruling_scopes(audited, found.trials)
    if skipped := len(rulings) - len(found.trials):
        found.not_searched.append(f"{skipped} of the {len(rulings)} other readings of the rulings.")

    seeds = context.stages.begin("Sweeping the forces")
    has_order = rules.scenario.scores_are_results and bool(
        first_turn_setting(rules) or order_varies([series])
    )
    share = (deadline - sim.steps) * (TABLE_SHARE if has_order else 1.0)
    found.table = play_table(sim, rules, found.menus, context.general, seeds, share)
    if found.table:
        found.matchups = document_of(found.table)
        found.claims += matchup_claims(found.table, context.general)
    elif any(len(menu.forces) > 1 for menu in found.menus):
        found.not_searched.append("The pairings of other forces.")

    if has_order:
        _add_first_turn(context, found, series, deadline - sim.steps)
    return found


def _favourite(context: AuditContext, audited: Estimate) -> Verdict:
    """That the same side is favoured. If none is, that the mean score stays near where it was."""
    mean, (low, high), unit = audited.mean, audited.interval, context.min_effect
    if context.rules.scenario.scores_are_results and abs(mean) >= FAVOURED and low * high > 0:
        if mean > 0:
            return Verdict.at_least(FAVOURED, 0.0, audited, is_signed=True)
        below = (-math.inf, min(-FAVOURED, high))
        return Verdict((-math.inf, -FAVOURED), below, (-math.inf, 0.0), (0.0, math.inf))
    tested = (min(low, mean - unit), max(high, mean + unit))
    return Verdict((mean - 3 * unit, mean + 3 * unit), tested, (mean - 5 * unit, mean + 5 * unit))


def _ruling_scopes(audited: Evaluation, trials: Sequence[Trial]) -> list[Scope]:
    """The audited rulings, and then the others, with those that matter first."""
    ranked = sorted(trials, key=lambda t: (t.word != REVERSES, t.word != VANISHES))
    scopes = []
    for trial in [Trial(AS_AUDITED, audited, HOLDS), *ranked] if trials else []:
        score = trial.evaluation.effect
        scope = scope_of(trial.variation, score, trial.word)
        scopes.append(replace(scope, favours=_favoured(audited.rules, score)))
    return scopes


def _favoured(rules: Ruleset, score: Estimate) -> str:
    (low, high), team = score.interval, rules.team_of(rules.sides[0])
    if not rules.scenario.scores_are_results or abs(score.mean) < FAVOURED or low * high <= 0:
        return ""
    return team_names(rules)[team if score.mean > 0 else 1 - team]


def _equal_forces(found: Survey, audited: Series) -> tuple[Change, str]:
    """A mirror match if the sides can have one, or else an even pairing. Then that in words."""
    if are_interchangeable(found.menus):
        one, other = found.menus
        if one.audited == other.audited or one.audited in other.forces:
            mirror = {other.setting: one.audited.value} if one.audited != other.audited else {}
            return mirror, f"With {one.audited.name} on both sides"
    if found.table and abs(audited.scores.mean()) > UNEVEN:
        evenest = min(found.table.cells, key=lambda cell: abs(cell.share - 0.5) + cell.draws)
        return evenest.variation.settings, f"With {evenest.variation.text}, the evenest pairing"
    return {}, "With the audited forces"


def _straddles(found: Estimate, size: float) -> bool:
    low, high = found.interval
    return low < -size < high or low < size < high


def _add_first_turn(context: AuditContext, found: Survey, audited: Series, steps: float) -> None:
    sim, rules = context.sim, context.rules
    forces, between = _equal_forces(found, audited)
    experiment = first_turn_experiment(rules, [profile_of(context.general)], forces)
    pilot = Evaluation(
        rules, experiment, context.stages.begin("Swapping who goes first").next_seed()
    )
    games = min(MAX_GAMES, int(steps / pilot.cost(sim)))
    if games < LEAST_GAMES:
        found.not_searched.append("Whether the first turn decides the game.")
        return
    evaluate(sim, [(pilot, min(games, FIRST_LOOK))])
    while pilot.games < games and _straddles(pilot.effect, DECISIVE_SWING):
        evaluate(sim, [(pilot, min(games, 2 * pilot.games))])
    played = [runs[0] for runs in pilot.series]
    if order_varies(played):
        found.first_turn = first_players_results(rules, played)
        least = max(context.exploitability.values(), default=0.0)
        found.claims += first_turn_claims(pilot, forces, between, least)
