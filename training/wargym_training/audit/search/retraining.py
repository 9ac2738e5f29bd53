"""Letting a side adapt to a restriction, a change of rules or an opponent."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Final

import numpy as np

from wargym.core.errors import UserError
from wargym.core.ruleset import Ruleset
from wargym_agents.orders import Orders
from wargym_agents.pretrained import shipped_for
from wargym_agents.specs import AgentSpec
from wargym_training.arena.results import Results
from wargym_training.arena.stats import Estimate, estimate
from wargym_training.audit.games.series import Agents
from wargym_training.audit.games.simulator import Simulator
from wargym_training.audit.search.transfer import opponent_of, transfer_policy
from wargym_training.learn.adaptation.adapt import adapt
from wargym_training.learn.best_response import REFERENCE_BOT, WarmStart, best_response, warm_start
from wargym_training.learn.evaluator import Evaluator, SeedStream
from wargym_training.learn.external import Learner

PRETRAINED: Final = "pretrained"
TRAINING_SEEDS: Final = 3
SELECTION_SHARE: Final = 0.35  # of the steps, for deciding whether the new policy is the better one
# Fewer games than these teach nothing, and are better spent on choosing among ready players.
MIN_TRAINING_GAMES: Final = 100
NETWORK_GAMES: Final = 4_000  # for a network that has met all the options before
RACE_ROUNDS: Final = 3
MAX_ROUND_GAMES: Final = 400
CLEAR_ERRORS: Final = 2.0
MIN_CHOOSING_GAMES: Final = 20  # or luck would often put a weaker agent in the saved one's place
Shifts = list[tuple[str, float, float]]  # the tags whose use changed most: before, and after


def shipped_players() -> list[AgentSpec]:
    """The strongest first."""
    return [AgentSpec.parse(PRETRAINED), AgentSpec.parse(REFERENCE_BOT)]


def evaluator_for(
    sim: Simulator, rules: Ruleset, agents: Agents, side: str, orders: Orders = ()
) -> Evaluator:
    """A side, bound by some orders, against its opponent among `agents`."""
    opponent = opponent_of(rules, side)
    agent = agents[opponent] if opponent else AgentSpec.parse("passive")
    return Evaluator(sim.arena(rules), side, agent, orders=orders)


@dataclass(frozen=True)
class Adaptation:
    agent: AgentSpec
    score_before: float  # on the games that chose between the old agent and the new
    score_after: float
    games: int
    shifts: Shifts


@dataclass(frozen=True)
class Challenger:
    agent: AgentSpec
    gain: Estimate  # over the saved agent, on the games that chose it
    score_before: float
    shifts: Shifts

    @property
    def is_better(self) -> bool:
        return self.gain.mean > 1.5 * self.gain.error


@dataclass(frozen=True)
class Retrainer:
    """Trains best responses, and keeps whichever agent does best."""

    sim: Simulator
    learner: Learner | None = None  # the user's, in place of the built-in one
    given: Mapping[str, Sequence[AgentSpec]] = field(default_factory=dict)  # the user's players
    evolves: bool = False  # it trains playbooks by an evolution strategy, and not networks
    trained: dict[str, AgentSpec] = field(default_factory=dict)  # by side: where training starts

    def least_games(self, rules: Ruleset) -> int:
        """For training to be worth its games."""
        if self.learner or self.evolves:
            return 0 if self.learner else MIN_TRAINING_GAMES
        known = shipped_for(rules).names
        options = {*rules.kinds, *(tag.name for tag in rules.tags)}
        return NETWORK_GAMES if options <= {*known.kinds, *known.tags} else MIN_TRAINING_GAMES

    def can_train(self, rules: Ruleset, steps: float) -> bool:
        """Whether `adapt` trains anything in so many steps, or only chooses."""
        return self.sim.games_for(steps * (1 - SELECTION_SHARE)) >= self.least_games(rules)

    def train(self, evaluator: Evaluator, seeds: SeedStream, steps: float) -> list[AgentSpec]:
        """A best response; or none, if the steps are too few to learn from."""
        name = f"{evaluator.side}-adapted"
        if self.learner:
            found = self.learner.respond(evaluator, WarmStart({}, []), [], steps, seeds)
            return [evaluator.agent(found.terms, name)]
        if evaluator.games_for(steps) < self.least_games(evaluator.rules):
            return []
        if self.evolves:
            warm = warm_start(evaluator, steps, seeds, advised=True)
            return [evaluator.agent(best_response(evaluator, warm, [], steps, seeds).terms, name)]
        start = self.trained.get(evaluator.side) or AgentSpec.parse(PRETRAINED)
        return [AgentSpec(name, adapt(evaluator, start, steps, seeds))]

    def borrow(self, rules: Ruleset, agent: AgentSpec, source: str, target: str) -> list[AgentSpec]:
        """The agent on the other side; or none, if it cannot play there."""
        barred = [
            own for own in self.given.get(source, []) if own not in self.given.get(target, [])
        ]
        borrowed = transfer_policy(rules, agent, source, target)
        with suppress(UserError):
            borrowed.check(rules, target)
            if not any(part.spec in barred for part in agent.parts()):
                return [borrowed]
        return []

    def alternatives(self, evaluator: Evaluator) -> list[AgentSpec]:
        """What a side can turn to with no training: ready players, and its opponent's policy."""
        rules, side = evaluator.rules, evaluator.side
        opponent = opponent_of(rules, side)
        borrowed = self.borrow(rules, evaluator.opponent, opponent, side) if opponent else []
        return [*shipped_players(), *self.given.get(side, []), *borrowed]

    def adapt(
        self,
        evaluator: Evaluator,
        saved: AgentSpec,
        seeds: SeedStream,
        steps: float,
        hints: Sequence[AgentSpec] = (),
    ) -> Adaptation:
        """The saved agent, unless a best response, an alternative or a hint does better."""
        games_before, deadline = self.sim.games, self.sim.steps + steps
        agents = self.train(evaluator, seeds, steps * (1 - SELECTION_SHARE))
        agents += [*self.alternatives(evaluator), *hints]
        left = max(steps * SELECTION_SHARE, deadline - self.sim.steps)
        best = race(evaluator, saved, agents, seeds, left)
        before, games = best.score_before, self.sim.games - games_before
        if best.is_better:
            return Adaptation(best.agent, before, before + best.gain.mean, games, best.shifts)
        return Adaptation(saved, before, before, games, [])

    def retrain(
        self, rules: Ruleset, agents: Agents, seeds: SeedStream, steps: float, run: int
    ) -> Agents:
        """Every side adapts in turn. Which goes last changes from one run to the next."""
        retrained, share = dict(agents), steps / len(rules.sides)
        for side in rules.sides[:: -1 if run % 2 else 1]:
            evaluator = evaluator_for(self.sim, rules, retrained, side)
            retrained[side] = self.adapt(evaluator, retrained[side], seeds, share).agent
        return retrained


def race(
    evaluator: Evaluator,
    saved: AgentSpec,
    others: Sequence[AgentSpec],
    seeds: SeedStream,
    steps: float,
) -> Challenger:
    """The other agent that most surely beats the saved one. Clear losers drop out early."""
    distinct = [saved]
    for agent in others:
        if all(agent.parts() != known.parts() for known in distinct):
            distinct.append(agent)
    agents = distinct if distinct[1:] else [saved, saved]
    played: list[list[Results]] = [[] for _ in agents]
    gains: dict[int, Estimate] = {}
    running, deadline = list(range(1, len(agents))), evaluator.arena.steps + steps
    for done in range(RACE_ROUNDS + 1):
        if done < RACE_ROUNDS:
            share = (deadline - evaluator.arena.steps) / (RACE_ROUNDS - done) / (len(running) + 1)
            games = min(MAX_ROUND_GAMES, evaluator.games_for(share, least=0 if done else 4))
        else:  # whatever the budget, a leader must have played enough to be believed
            running, lead = running[:1], gains[running[0]]
            games = (MIN_CHOOSING_GAMES - lead.games) * (lead.mean > 0)
        if games <= 0:
            continue
        lineups = [agents[at] for at in [0, *running]]
        batch = evaluator.play(lineups, seeds.next_game_seeds(games))
        for at, results in zip([0, *running], batch, strict=True):
            played[at].append(results)
        usual = Results.joined(played[0]).score(evaluator.seats)
        for at in running:
            gains[at] = estimate(Results.joined(played[at]).score(evaluator.seats) - usual)
        running.sort(key=lambda at: gains[at].error - gains[at].mean)
        best, lead = running[0], gains[running[0]]
        bar = max(0.0, lead.mean - lead.error)
        running = [at for at in running if gains[at].mean + CLEAR_ERRORS * gains[at].error > bar]
        is_clear = lead.mean > 2 * CLEAR_ERRORS * lead.error and lead.games >= MIN_CHOOSING_GAMES
        if not running or (running == [best] and is_clear):
            break
    old, new = Results.joined(played[0]), Results.joined(played[best])
    before = float(old.score(evaluator.seats).mean())
    return Challenger(
        agents[best], gains[best], before, tag_shifts(evaluator.rules, evaluator.side, old, new)
    )


def tag_shifts(rules: Ruleset, side: str, old: Results, new: Results) -> Shifts:
    team = rules.team_of(side)
    before, after = (results.taken[:, team].mean(axis=0) for results in (old, new))
    change = np.abs(after - before) / np.sqrt(1.0 + after + before)
    tags = [(tag.name, number) for number, tag in enumerate(rules.tags) if number]
    most = sorted(tags, key=lambda tag: -change[tag[1]])[:2]
    return [(name, float(before[n]), float(after[n])) for name, n in most if change[n] > 0.3]
