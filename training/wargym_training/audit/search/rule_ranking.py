"""Which rules matter most: how far the result moves when each is left out (an ablation study)."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Final

import numpy as np

from wargym.core.rule import Rule
from wargym_training.arena.arena import in_chunks, lineup_of, seats_of
from wargym_training.arena.stats import Estimate, estimate
from wargym_training.audit.findings import RuleImpact
from wargym_training.audit.games.ablation import Ablated, AblationJob
from wargym_training.audit.games.metrics import metric_bounds
from wargym_training.audit.ruleset.provenance import own_rules, recent_rules
from wargym_training.audit.search.context import AuditContext

SHOWN: Final = 4
ROUNDS: Final = 3
GAMES: Final = (6, 400)  # for each rule in a round: the least and the most
FINAL_SHARE: Final = 0.35  # of the steps, for measuring the top few on fresh seeds
OFTEN: Final = 0.2  # firings a game, for a rule to be tried
LONGEST: Final = 4  # times the longest usual game; past that the game is taken to be broken
UNDECIDED: Final = 0.9  # of games; without such a rule nobody wins, so it is how the game is won


@dataclass
class _Trial:
    rule: Rule
    changes: list[float]  # in the side's score, game by game

    @property
    def promise(self) -> float:
        found = estimate(np.array(self.changes))
        return abs(found.mean) + found.error / 2


def rank_rules(context: AuditContext, steps: float) -> list[RuleImpact]:
    """The scenario's own rules that matter most, by successive halving. Nobody retrains."""
    sim, rules, side = context.sim, context.rules, context.rules.sides[0]
    seeds, recent = context.stages.begin("Ranking the rules"), recent_rules(rules)
    rates = context.games.results.fired / len(context.games)
    tried = [r for r in own_rules(rules) if not r.standing and rates[r.slot] >= OFTEN]
    tried.sort(key=lambda rule: (rule.id not in recent, -rates[rule.slot]))
    affordable = sim.games_for(steps * (1 - FINAL_SHARE) / 2, 0) // GAMES[0] - 1
    running = [_Trial(rule, []) for rule in tried[: max(0, affordable)]]
    deadline = sim.steps + steps * (1 - FINAL_SHARE)
    for done in range(ROUNDS):
        games = sim.games_for((deadline - sim.steps) / (ROUNDS - done) / (len(running) + 1), 0)
        if len(running) <= SHOWN or (done and games < GAMES[0]):
            break
        running = _play(context, running, seeds.next_game_seeds(int(np.clip(games, *GAMES))))
        running.sort(key=lambda trial: -trial.promise)
        running = running[: max(SHOWN, math.ceil(len(running) / 3))]

    finalists = [_Trial(trial.rule, []) for trial in running[:SHOWN]]
    left = deadline + steps * FINAL_SHARE - sim.steps
    games = int(np.clip(sim.games_for(left / (len(finalists) + 1)), *GAMES))
    bounds = metric_bounds(rules, "score", paired=True)
    changes: Mapping[Rule, Estimate] = {
        trial.rule: estimate(np.array(trial.changes), bounds=bounds)
        for trial in _play(context, finalists, seeds.next_game_seeds(games))
    }
    return [
        RuleImpact(rule.id, rule.text, side, change.mean, change.interval, change.games)
        for rule, change in sorted(changes.items(), key=lambda pair: -abs(pair[1].mean))
        if change.interval[0] > 0.0 or change.interval[1] < 0.0
    ]


def _play(context: AuditContext, trials: list[_Trial], seeds: list[int]) -> list[_Trial]:
    """Add paired games to each trial. Returns those without whose rule it is still a game."""
    if not trials:
        return []
    rules, lineup = context.rules, lineup_of(context.rules, context.agents)
    seats, chunks = seats_of(rules, rules.sides[0]), list(in_chunks(seeds, [lineup]))
    limit = LONGEST * int(context.games.results.steps.max())
    ids = ["", *(trial.rule.id for trial in trials)]
    jobs = [AblationJob(rules.recipe, id, lineup, chunk, limit) for id in ids for chunk in chunks]
    parts = context.sim.arena(rules).run(jobs)
    usual, *others = (parts[at : at + len(chunks)] for at in range(0, len(parts), len(chunks)))
    kept = []
    for trial, own in zip(trials, others, strict=True):
        if not any(isinstance(part, Ablated) and part.is_broken for part in own):
            without, whole = Ablated.joined(own), Ablated.joined(usual)
            if (without.drawn | ~without.finished).mean() < UNDECIDED:
                trial.changes += (without.score(seats) - whole.score(seats)).tolist()
                kept.append(trial)
    return kept
