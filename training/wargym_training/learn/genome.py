"""The ways in which evolution can change a playbook, each sized by the choices that it turns."""

from dataclasses import dataclass
from typing import Final

import numpy as np

from wargym.core.ruleset import Ruleset
from wargym_agents.playbook.book import Term, Terms
from wargym_agents.playbook.player import REGARD
from wargym_training.arena.results import Floats
from wargym_training.learn.genes import clauses, plain_terms, under
from wargym_training.learn.samples import Sample, Samples

# What a clause most often turns: whether to act at all, and where to go.
SWITCHED: Final = ["is_pass", "enemy_distance", "objective_distance"]
DECISIONS_PER_CLAUSE: Final = 0.015  # a kind gets one more clause for this share of decisions
LEAST_CLAUSES: Final = 4
MOST_CLAUSES: Final = 16
TURNED: Final = 0.35  # of the choices that a term could turn, the share that one unit of it does
# A start that takes advice is good already, and a dozen changes of the usual size would ruin it.
ADVISED_TURNED: Final = 0.08
SHARED_SIZE: Final = 0.8


@dataclass(frozen=True)
class Genome:
    """A playbook is `terms` at the weights `start + amounts @ genes`."""

    terms: Terms  # each at a weight of 1
    start: Floats
    genes: Floats  # by gene, then by term
    reach: Floats  # by gene: the share of all the side's choices that one unit of it turns


def genome(rules: Ruleset, samples: Samples, start: Terms, rng: np.random.Generator) -> Genome:
    """A gene for each term, and one for each feature or tag across all the kinds that have it."""
    weights: dict[Term, float] = {}
    for term in start:
        weights[term.weighing(1.0)] = weights.get(term.weighing(1.0), 0.0) + term.weight
    total = sum(sample.seen for sample in samples.values())
    singles: dict[Term, tuple[float, float]] = {}  # its unit and its reach
    for kind, sample in samples.items():
        share = sample.seen / total
        own = [term for term in weights if term.kind == kind]
        terms = list(dict.fromkeys(own + _candidates(rules, kind, sample, share, rng)))
        design = sample.design(rules, terms)
        scores = np.einsum("ot,t->o", design, np.array([weights.get(t, 0.0) for t in terms]))
        is_advised = any(term.feature == REGARD for term in own)
        units = _units(sample, design, scores, ADVISED_TURNED if is_advised else TURNED)
        for term, (unit, turned) in zip(terms, units, strict=True):
            if turned:
                singles[term] = unit, turned * share
    families: dict[tuple[object, ...], list[Term]] = {}
    for term in singles:
        families.setdefault((term.feature, term.tag, term.when), []).append(term)
    groups = [[term] for term in singles] + [kin for kin in families.values() if len(kin) > 1]
    places = {term: place for place, term in enumerate(dict.fromkeys([*weights, *singles]))}
    genes = np.zeros((len(groups), len(places)))
    for number, group in enumerate(groups):
        for term in group:
            genes[number, places[term]] = singles[term][0] * (SHARED_SIZE if group[1:] else 1.0)
    reach = np.array([sum(singles[term][1] for term in group) for group in groups])
    return Genome(tuple(places), np.array([weights.get(t, 0.0) for t in places]), genes, reach)


def _candidates(
    rules: Ruleset, kind: str, sample: Sample, share: float, rng: np.random.Generator
) -> list[Term]:
    """The plain terms, and a draw of clauses."""
    plain = [term.weighing(1.0) for term in plain_terms(rules, kind, sample)]
    few_tags = len(np.unique(sample.tags)) <= 3
    switched = [
        t for t in plain if t.feature in SWITCHED or len(plain) <= 4 or (t.tag and few_tags)
    ]
    possible = [under(term, when) for when in clauses(rules, sample) for term in switched]
    count = min(MOST_CLAUSES, LEAST_CLAUSES + int(share / DECISIONS_PER_CLAUSE))
    return plain + [possible[index] for index in rng.permutation(len(possible))[:count]]


def _units(
    sample: Sample, design: Floats, scores: Floats, share: float
) -> list[tuple[float, float]]:
    """For each column, the change of weight that turns `share`, and what share of all that is."""
    behind = sample.each_option(np.maximum.reduceat(scores, sample.starts)) - scores
    best = sample.best(scores)
    spread = float(scores.std()) or 1.0
    units = []
    for column in design.T:
        gain = column - sample.each_option(column[best])
        needed = behind / np.maximum(np.abs(gain), 1e-9)
        ways = [np.where(sign * gain > 1e-4, needed, np.inf) for sign in (1.0, -1.0)]
        turning = np.minimum.reduceat(np.minimum(*ways), sample.starts)
        turning = turning[np.isfinite(turning)]
        if not len(turning):
            units.append((0.0, 0.0))
            continue
        # Ties turn at any weight, so a unit is never a trifle beside the scores.
        least = 0.1 * spread / float(np.abs(gain).max())
        unit = max(least, 1.05 * float(np.quantile(turning, share)))
        units.append((unit, float((turning <= unit).sum()) / len(sample.sizes)))
    return units
