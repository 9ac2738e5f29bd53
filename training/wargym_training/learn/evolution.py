"""Evolving a playbook.

Each generation plays pairs of games on one seed. The two games nudge the same few genes in
opposite directions, and a gene moves only when the evidence that it has gathered stands out
from the dice. Genes that earn nothing are pulled back to zero, which keeps playbooks small.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Final

import msgspec
import numpy as np

from wargym.core.ruleset import Ruleset
from wargym_agents.playbook.book import Term, Terms
from wargym_agents.playbook.player import ANY_OTHER
from wargym_training.arena.results import Floats
from wargym_training.learn.contest import Contest, Seeds
from wargym_training.learn.genes import Gene, genome
from wargym_training.learn.imitation import scaled, unit_design
from wargym_training.learn.samples import Samples

GENERATIONS: Final = 24
NUDGED: Final = 14  # genes in each pair of games, on average
NUDGE_SIZES: Final = [0.4, 0.8, 1.6]
MEMORY: Final = 0.7  # of the evidence, from one generation to the next
DOUBT: Final = 1.2  # evidence below this moves nothing
STEP: Final = 0.2
SHRINK: Final = 0.004
CHECK_SHARE: Final = 0.14  # of the budget, for choosing among the checkpoints
CHECKPOINTS: Final = 3
MAX_PAIRS: Final = 20_000


@dataclass(frozen=True)
class Evolved:
    terms: Terms
    curve: list[tuple[int, float]]  # games so far, and the mean objective of the nudged playbooks


def in_units(rules: Ruleset, samples: Samples, genes: list[Gene], terms: Terms) -> Floats:
    """A playbook as multiples of genes, with each kind's scores brought to a spread of 1."""
    weights: dict[Term, float] = {term.weighing(0.0): term.weight for term in terms}
    amounts = np.array([weights.get(g.term.weighing(0.0), 0.0) / g.term.weight for g in genes])
    for kind, sample in samples.items():
        own = [
            index for index, gene in enumerate(genes) if gene.term.kind == kind and amounts[index]
        ]
        if own:
            design = unit_design(rules, sample, [genes[index].term for index in own])
            amounts[own] /= max(0.05, float((design * amounts[own]).sum(axis=1).std()))
    return amounts


def spelt_out(terms: Terms, kinds: Iterable[str]) -> Terms:
    """The same playbook, with its terms for any other decision copied to each kind with none."""
    own = {term.kind for term in terms}
    fallback = [term for term in terms if term.kind == ANY_OTHER]
    return terms + tuple(
        msgspec.structs.replace(t, kind=k) for k in kinds if k not in own for t in fallback
    )


def evolve(contest: Contest, samples: Samples, start: Terms, steps: float, seeds: Seeds) -> Evolved:
    """The best playbook found in some engine steps. It is `start` unless one did better."""
    arena, rng = contest.arena, seeds.generator()
    expanded = spelt_out(start, samples)
    genes = genome(contest.rules, samples, expanded, rng)
    if not genes:
        return Evolved(start, [])
    unmet = tuple(term for term in start if term.kind not in samples)
    terms = tuple(gene.term for gene in genes)
    amounts = in_units(contest.rules, samples, genes, expanded)
    # A kind that is seldom met can still decide the game, so its genes are not starved.
    attention = np.array([gene.share**0.3 for gene in genes])
    evidence = np.zeros(len(genes))
    checkpoints, curve, played = [start], [], 0
    deadline = arena.steps + steps * (1.0 - CHECK_SHARE)
    cost = arena.steps_per_game
    for generation in range(GENERATIONS):
        allowance = (deadline - arena.steps) / (GENERATIONS - generation)
        pairs = int(np.clip(allowance / max(1.0, cost) / 2, 2, MAX_PAIRS))
        keen = attention * (1.0 + np.minimum(np.abs(evidence), 3.0))
        nudged = rng.random((pairs, len(genes))) < np.minimum(0.5, NUDGED * keen / keen.sum())
        signs = nudged * rng.choice([-1.0, 1.0], nudged.shape)
        nudges = signs * rng.choice(NUDGE_SIZES, nudged.shape)
        weights = np.stack([amounts + nudges, amounts - nudges], axis=1).reshape(2 * pairs, -1)
        weights = np.c_[weights, np.ones((2 * pairs, len(unmet)))]
        results = contest.trials(
            terms + unmet, weights, [s for s in seeds.games(pairs) for _ in "+-"]
        )
        values = contest.objective(results, contest.seats)
        cost = float(results.steps.mean())
        played += len(results)
        curve.append((played, float(values.mean())))

        gains = (values[::2] - values[1::2])[:, None] * nudges
        evidence = MEMORY * evidence + gains.sum(axis=0) / np.sqrt((gains**2).sum(axis=0) + 1e-9)
        amounts += STEP * _shrunk(evidence, DOUBT)
        amounts = _shrunk(amounts, SHRINK)
        if (generation + 1) % (GENERATIONS // CHECKPOINTS) == 0:
            checkpoints.append(scaled(terms, amounts) + unmet)
    games = max(4, int(steps * CHECK_SHARE / len(checkpoints) / max(1.0, cost)))
    return Evolved(contest.best(checkpoints, seeds.games(games)), curve)


def _shrunk(values: Floats, by: float) -> Floats:
    return np.asarray(np.sign(values) * np.maximum(0.0, np.abs(values) - by))
