"""The audit's first half: the strongest play that can be found for each side."""

from dataclasses import dataclass, replace
from typing import Final, NamedTuple

from wargym.core.ruleset import Ruleset
from wargym_agents.orders import Orders
from wargym_agents.plan.wording import plan_recipe
from wargym_agents.specs import AgentSpec
from wargym_training.arena.stats import Estimate
from wargym_training.audit.budget import (
    EXPLOITABILITY_SHARE,
    FINAL_GAMES_SHARE,
    HUNT_SHARE,
    PAYOFFS_SHARE,
    RESTRICTED_PLAY_SHARE,
    SPOT_CHECK_SHARE,
    adaptation_share,
    budget_warnings,
)
from wargym_training.audit.config import AuditConfig
from wargym_training.audit.detectors.claim import Claim
from wargym_training.audit.detectors.evasion import WIDE_MARGIN, evasion_claim
from wargym_training.audit.games.simulator import Simulator
from wargym_training.audit.games.stages import Stages
from wargym_training.audit.hunt.stage import Hunt, hunt_plans
from wargym_training.audit.output import OutputFolder
from wargym_training.audit.search.action_stats import OWN, collect_actions
from wargym_training.audit.search.baselines import play_players
from wargym_training.audit.search.context import AuditContext
from wargym_training.audit.search.players import (
    adapt_players,
    least_effect,
    settle_players,
    share_strategies,
    starting_players,
)
from wargym_training.audit.search.populations import VALIDATED, Populations, Strategy
from wargym_training.audit.search.restricted_play import RestrictedPlay
from wargym_training.audit.search.retraining import Retrainer, evaluator_for
from wargym_training.audit.search.transfer import opponent_of
from wargym_training.learn.evaluator import SeedStream

MIN_RESTRICTED_GAMES: Final = 30  # for a side, or else no option is forced or banned
CLUELESS: Final = 0.9  # of games, that nobody wins
DECISIVE: Final = 5.0  # times the smallest effect
UNTRAINED: Final = (
    "Play that takes practice at these very rules: this budget has too few games to train a player."
)


@dataclass(frozen=True)
class StrongPlay:
    context: AuditContext  # with the final players
    populations: Populations
    restricted: dict[str, RestrictedPlay]  # by side; none if the budget is too small
    exploitability: dict[str, Estimate]  # by side: the gain of the best reply to its player
    claims: list[Claim]  # of the plans that were found on the way
    warnings: list[str]
    not_searched: list[str]


class _Restrictions(NamedTuple):
    """All but the claims are by side."""

    play: dict[str, RestrictedPlay]
    decisive: dict[str, Orders]
    evasions: dict[str, list[Strategy]]  # the best, if it pays; it joins only after the hunt
    claims: list[Claim]  # of those evasions


def find_strong_play(
    sim: Simulator, rules: Ruleset, config: AuditConfig, stages: Stages, folder: OutputFolder
) -> StrongPlay:
    retrainer = Retrainer(sim, config.learner, config.agents, config.evolves)
    budget, table_steps = config.search_steps, config.search_steps * PAYOFFS_SHARE

    # The players that ship and the user's, and then those players adapted to these rules.
    populations = starting_players(sim, rules, retrainer, stages, table_steps / 2)
    ordinary = populations.agents if _can_win(populations) else {}
    share = config.preset.adaptation_share
    learning = budget * adaptation_share(share, sim.games_for(budget), retrainer.least_games(rules))
    adapt_players(populations, retrainer, stages, learning, table_steps)
    hunting = budget * (HUNT_SHARE - share * bool(retrainer.trained))
    general, min_effect = populations.agents, least_effect(populations)

    def between(agents: dict[str, AgentSpec], share: float) -> AuditContext:
        seed = stages.begin("Playing the best play").next_seed()
        games = play_players(sim, rules, agents, seed, budget * share)
        found = (agents, games, min_effect, general)
        is_trusted = not budget_warnings(config.steps, float(games.results.steps.mean()))
        return AuditContext(
            sim, rules, config, stages, folder, retrainer, *found, is_trusted=is_trusted
        )

    restricted, decisive, evasions, claims = _try_orders(populations, stages, budget, min_effect)

    # The first hunt is against ordinary play, since players who had half learned an exploit would
    # hide it. But no plan should get the credit for one option that decides the game by itself.
    players = {side: agent.under(decisive[side]) for side, agent in ordinary.items()}
    players = players or populations.agents
    not_searched: list[str] = []
    doubtful: dict[str, list[Strategy]] = {}
    for _ in range(config.preset.hunts):
        hunt = hunt_plans(between(players, 2 * SPOT_CHECK_SHARE), hunting / config.preset.hunts)
        claims, not_searched = [*hunt.claims, *claims], not_searched or hunt.not_searched
        plans = {s: _plan_strategies(rules, hunt, s, hunt.agents)[:1] for s in rules.sides}
        doubtful = {s: _plan_strategies(rules, hunt, s, hunt.doubtful) for s in rules.sides}
        populations.admit({s: plans[s] + evasions.pop(s, []) for s in plans}, table_steps)
        players = populations.agents
    populations.admit(evasions, table_steps)  # if there was no hunt

    # Each side answers what the other has found, until no answer clearly gains.
    share_strategies(populations, retrainer, stages, table_steps)
    steps, iterations = budget * EXPLOITABILITY_SHARE, config.preset.psro_iterations
    gains = settle_players(populations, retrainer, stages, steps, table_steps, iterations, doubtful)
    exploitability = {side: gains[opponent_of(rules, side) or side] for side in rules.sides}
    context = replace(
        between(populations.agents, FINAL_GAMES_SHARE),
        exploitability={side: max(0.0, gain.mean) for side, gain in exploitability.items()},
    )
    if not retrainer.trained:
        not_searched = [*not_searched, UNTRAINED]
    warnings = budget_warnings(config.steps, float(context.games.results.steps.mean()))
    return StrongPlay(
        context, populations, restricted, exploitability, claims, warnings, not_searched
    )


def _can_win(populations: Populations) -> bool:
    """Against players who cannot, merely to play the game would pass for a plan."""
    rules = populations.rules
    games = populations.games_of(rules.sides[0], populations.favourite(rules.sides[0]))
    undecided = float((games.drawn | ~games.finished).mean())
    return undecided < CLUELESS or not rules.scenario.scores_are_results


def _plan_strategies(
    rules: Ruleset, hunt: Hunt, side: str, found: dict[str, list[AgentSpec]]
) -> list[Strategy]:
    subject = [name for claim in hunt.claims if claim.side == side for name in claim.subject]
    return [
        Strategy(agent, "a plan", plan_recipe(rules, agent.parts()[0].plan), subject, VALIDATED)
        for agent in found.get(side, [])
    ]


def _try_orders(
    populations: Populations, stages: Stages, budget: float, min_effect: float
) -> _Restrictions:
    """Orders about options join the populations if they pay.

    If one is decisive, all is played once more, since an option's worth was measured in a game
    that nobody would now play.
    """
    sim, rules = populations.sim, populations.rules
    steps = budget * RESTRICTED_PLAY_SHARE / len(rules.sides)
    restricted: dict[str, RestrictedPlay] = {}
    evasions: dict[str, tuple[Orders, float]] = {}
    decisive: dict[str, Orders] = dict.fromkeys(rules.sides, ())
    for share in (steps, steps / 2) if sim.games_for(steps) >= MIN_RESTRICTED_GAMES else ():
        evasions = {}
        for side in rules.sides:
            seeds = stages.begin(f"Forcing and banning the {side} side's options")
            own = restricted[side] = _restrict(populations, side, seeds, share, min_effect)
            for orders, gain in own.improvements(seeds, share / 3).items():
                if orders[0].tag:
                    populations.admit({side: [own.strategy(orders)]}, budget * PAYOFFS_SHARE / 2)
                    decisive[side] += orders * (gain >= DECISIVE * min_effect)
                else:
                    evasions[side] = orders, gain
        if not any(decisive.values()):
            break
    strategies = {side: [restricted[side].strategy(best)] for side, (best, _) in evasions.items()}
    claims = [
        evasion_claim(restricted[side], orders)
        for side, (orders, gain) in evasions.items()
        if gain >= WIDE_MARGIN * min_effect
    ]
    return _Restrictions(restricted, decisive, strategies, claims)


def _restrict(
    populations: Populations, side: str, seeds: SeedStream, steps: float, min_effect: float
) -> RestrictedPlay:
    sim, rules, agents = populations.sim, populations.rules, populations.agents
    evaluator = evaluator_for(sim, rules, agents, side)
    actions = collect_actions(evaluator, agents[side], seeds, 0.03 * steps)
    for action in actions:  # one of the base game's that has been found to pay matters as much
        if action.tag in populations.favourite(side).subject:
            action.priority = max(action.priority, OWN)
    restricted = RestrictedPlay(sim, rules, agents, side, actions, seeds.next_seed(), min_effect)
    restricted.sweep(steps)
    return restricted
