"""Strong players for every side, by policy-space response oracles (PSRO).

Unlike the usual PSRO, the populations start with the strongest players that ship, each response
carries on from the last one's training, and each side may borrow its opponent's policy.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Final

from wargym.core.ruleset import Ruleset
from wargym_agents.plan.wording import tag_words
from wargym_agents.specs import AgentSpec
from wargym_training.arena.arena import seats_of
from wargym_training.arena.stats import Estimate, estimate
from wargym_training.audit.games.metrics import metric_bounds
from wargym_training.audit.games.series import Series, extend, play_paired
from wargym_training.audit.games.simulator import Simulator
from wargym_training.audit.games.stages import Stages
from wargym_training.audit.ruleset.wording import AS_USUAL
from wargym_training.audit.search.populations import VALIDATED, Populations, Strategy
from wargym_training.audit.search.retraining import (
    CLEAR_ERRORS,
    NETWORK_GAMES,
    PRETRAINED,
    Challenger,
    Retrainer,
    Shifts,
    evaluator_for,
    race,
    shipped_players,
    tag_shifts,
)
from wargym_training.audit.search.transfer import opponent_of
from wargym_training.learn.adaptation.adapt import adapt_all
from wargym_training.learn.evaluator import SeedStream
from wargym_training.learn.league import require_opposed_sides

MIN_EFFECT: Final = 0.1  # in score, where a win is +1 and a loss -1
SHIPPED: Final = "a player that ships"
USERS: Final = "your own player"
TRAINED: Final = "trained on these rules"
UNPROVEN: Final = -0.1  # the prior of a player that must show itself better than `pretrained`
FIRST_GAMES: Final = 4
MAX_GAMES: Final = 2_000
# Shares of one side's steps in a round. What is left measures the response.
TRAINING_SHARE, SELECTION_SHARE = 0.5, 0.2


def starting_players(
    sim: Simulator, rules: Ruleset, retrainer: Retrainer, stages: Stages, steps: float
) -> Populations:
    """The players that ship, and the user's."""
    require_opposed_sides(rules)
    seeds = stages.begin("Trying the players")
    pretrained, scripted = shipped_players()
    strategies = {
        side: [
            Strategy(pretrained, SHIPPED),
            Strategy(scripted, SHIPPED, prior=-0.4),
            *(Strategy(agent, USERS, prior=UNPROVEN) for agent in retrainer.given.get(side, [])),
        ]
        for side in rules.sides
    }
    strongest = dict.fromkeys(rules.sides, pretrained)
    [first] = play_paired(sim, rules, [strongest], rules.sides[0], seeds.next_seed(), FIRST_GAMES)
    sim.set_typical_length(first.results)
    populations = Populations(sim, rules, seeds.next_seed())
    populations.admit(strategies, steps)
    return populations


def least_effect(populations: Populations) -> float:
    """The least difference in score that matters."""
    return MIN_EFFECT * populations.unit


def _habits(rules: Ruleset, shifts: Shifts) -> tuple[str, list[str]]:
    """A trained player's recipe and its tags: what it does far more or less often than it did."""
    marked = [(tag, old, new) for tag, old, new in shifts if abs(new - old) >= max(1.0, old / 2)]
    steps = [
        f'Choose "{tag_words(rules, tag)}" about {new:.0f} times a game, not {old:.0f}.'
        for tag, old, new in marked
    ]
    return "\n".join([*steps, AS_USUAL]) if steps else "", [tag for tag, _, _ in marked]


def _strategy(rules: Ruleset, found: Challenger, name: str, known: Sequence[Strategy]) -> Strategy:
    for strategy in known:
        if strategy.agent is found.agent:
            return strategy
    agent = replace(found.agent, name=name)
    return Strategy(agent, "the best reply found", *_habits(rules, found.shifts), VALIDATED)


def _describe(populations: Populations, side: str, trained: Strategy) -> None:
    """Give it a recipe if it does far better than every untrained player: it has found a trick."""
    rules, seats = populations.rules, seats_of(populations.rules, side)
    others = [populations.games_of(side, s) for s in populations.strategies[side] if s != trained]
    old = max(others, key=lambda results: float(results.score(seats).mean()))
    new = populations.games_of(side, trained)
    games = min(len(old), len(new))
    gain = estimate(new.score(seats)[:games] - old.score(seats)[:games])
    if gain.mean >= max(2 * least_effect(populations), CLEAR_ERRORS * gain.error):
        trained.recipe, trained.subject = _habits(rules, tag_shifts(rules, side, old, new))


def _respond(
    populations: Populations,
    retrainer: Retrainer,
    side: str,
    rivals: Sequence[AgentSpec],
    seeds: SeedStream,
    steps: float,
) -> Challenger:
    """The best reply that can be found to the other side's mixture, in most of the steps."""
    agents = populations.agents
    evaluator = evaluator_for(populations.sim, populations.rules, agents, side)
    trained = retrainer.train(evaluator, seeds, steps * TRAINING_SHARE)
    for agent in trained:
        retrainer.trained[side] = agent
    others = [*trained, *rivals, *retrainer.alternatives(evaluator)]
    share = SELECTION_SHARE if trained else SELECTION_SHARE + TRAINING_SHARE / 2
    return race(evaluator, agents[side], others, seeds, steps * share)


def adapt_players(
    populations: Populations, retrainer: Retrainer, stages: Stages, steps: float, table_steps: float
) -> None:
    """One network learns every side at once, and joins each population.

    In a mirror match neither side then has the better training. Other learners take the sides in
    turn.
    """
    sim, rules, trained = populations.sim, populations.rules, retrainer.trained
    seeds, games = stages.begin("Adapting the players to these rules"), sim.games_for(steps)
    if retrainer.learner or retrainer.evolves:
        for side in rules.sides:
            evaluator = evaluator_for(sim, rules, populations.agents, side)
            for agent in retrainer.train(evaluator, seeds, steps / len(rules.sides)):
                trained[side] = agent
    elif games >= retrainer.least_games(rules):
        network = adapt_all(sim.arena(rules), AgentSpec.parse(PRETRAINED), steps, seeds)
        trained.update(dict.fromkeys(rules.sides, AgentSpec("adapted", network)))
    prior = 0.1 if games >= NETWORK_GAMES else UNPROVEN
    joining = {side: [Strategy(agent, TRAINED, prior=prior)] for side, agent in trained.items()}
    populations.admit(joining, table_steps)
    for side, [strategy] in joining.items():
        _describe(populations, side, strategy)


def share_strategies(
    populations: Populations, retrainer: Retrainer, stages: Stages, steps: float
) -> None:
    """Each side tries its opponent's mixture, and takes it up if it does better.

    Otherwise the side whose search went better would seem to be favoured by the rules.
    """
    rules, agents, joining = populations.rules, populations.agents, {}
    seeds = stages.begin("Letting each side try the other's play")
    for side in rules.sides:
        opponent = opponent_of(rules, side)
        borrowed = retrainer.borrow(rules, agents[opponent], opponent, side) if opponent else []
        if opponent and borrowed and borrowed[0].parts() != agents[side].parts():
            evaluator = evaluator_for(populations.sim, rules, agents, side)
            found = race(evaluator, agents[side], borrowed, seeds, steps / 4)
            if found.is_better:
                name = f"{side}-borrowed-{len(populations.strategies[side])}"
                agent = replace(found.agent, name=name)
                joining[side] = [
                    replace(populations.favourite(opponent), agent=agent, prior=VALIDATED)
                ]
    populations.admit(joining, steps / 2)


def settle_players(
    populations: Populations,
    retrainer: Retrainer,
    stages: Stages,
    steps: float,
    table_steps: float,
    iterations: int,
    rivals: Mapping[str, Sequence[Strategy]],
) -> dict[str, Estimate]:
    """Add best responses until none clearly gains, or the iterations run out.

    `rivals` are what earlier searches found, that might gain but has not been shown to.

    Returns what each side's last response gains over its mixture, on fresh games. That is the
    approximate exploitability of the other side's mixture.
    """
    sim, rules, min_effect = populations.sim, populations.rules, least_effect(populations)
    bounds, gains = metric_bounds(rules, "score", paired=True), {}
    for number in range(1, iterations + 1):
        # The first round is often the only one, so it has as much as all the others.
        share = steps * (1.0 if number == 1 else 0.5 / (iterations - 1)) / len(rules.sides)
        deadline = sim.steps + share * len(rules.sides)
        agents, found, pairs = populations.agents, {}, {}
        for side in rules.sides:
            seeds = stages.begin(f"Looking for better play for the {side} side")
            others = [rival.agent for rival in rivals.get(side, [])]
            found[side] = _respond(populations, retrainer, side, others, seeds, share)
            seed = seeds.next_seed()
            lineups = [agents | {side: found[side].agent}, agents]
            pairs[side] = [Series(rules, lineup, side, seed) for lineup in lineups]
        left = max(deadline - sim.steps, share * SELECTION_SHARE * len(pairs))
        games = min(MAX_GAMES, sim.games_for(left / len(pairs) / 2))
        extend(sim, [(series, games) for pair in pairs.values() for series in pair])
        gains = {s: estimate(a.scores - b.scores, bounds=bounds) for s, (a, b) in pairs.items()}
        joining = {
            side: [_strategy(rules, found[side], f"{side}-{number}", rivals.get(side, []))]
            for side, gain in gains.items()
            if gain.mean > max(min_effect, CLEAR_ERRORS * gain.error)
        }
        if not joining or number == iterations:
            break
        populations.admit(joining, table_steps)
    return gains


def train_players(
    sim: Simulator, rules: Ruleset, retrainer: Retrainer, stages: Stages, steps: float
) -> dict[str, AgentSpec]:
    """One whole training run, with no hunt for plans."""
    populations = starting_players(sim, rules, retrainer, stages, 0.1 * steps)
    adapt_players(populations, retrainer, stages, 0.6 * steps, 0.2 * steps)
    share_strategies(populations, retrainer, stages, 0.1 * steps)
    return populations.agents
