"""The terms that a playbook could have, read off the decisions that a side really meets."""

from dataclasses import dataclass
from typing import Final

import msgspec
import numpy as np

from wargym.core.declarations import PASS
from wargym.core.ruleset import Ruleset
from wargym.observe.layout import feature_names
from wargym_agents.greedy import GREED
from wargym_agents.playbook.book import Term, Terms, When
from wargym_agents.playbook.player import ANY_OTHER
from wargym_training.learn.samples import Sample, Samples, fact_names

# Directions and indices mean nothing that a player could follow from game to game.
UNWEIGHED: Final = {"tag_number", "target_slot", "dx", "dy"}
# What a clause most often turns: whether to act at all, and where to go.
SWITCHED: Final = ["is_pass", "enemy_distance", "objective_distance"]
LEAST_SPREAD: Final = 0.01
CLAUSES_PER_KIND: Final = 8


@dataclass(frozen=True)
class Gene:
    """`term.weight` is one unit of it: enough to move options' scores by about 1."""

    term: Term
    share: float  # of the side's decisions that are of its kind


def plain_terms(rules: Ruleset, kind: str, sample: Sample) -> list[Term]:
    """Each feature and tag that tells this kind's options apart."""
    features = [
        Term(kind, 1.0, feature=name) for name in feature_names(rules) if name not in UNWEIGHED
    ]
    offered = [rules.tags[number] for number in np.unique(sample.tags)]
    terms = features + [Term(kind, 1.0, tag=tag.name) for tag in offered if tag.name != PASS.name]
    design = sample.design(rules, terms)
    spread = design.std(axis=0)
    kept: list[int] = []
    # Tags come first, so that of two terms that always agree the one with plainer words stays.
    for index in sorted(range(len(terms)), key=lambda i: not terms[i].tag):
        if spread[index] >= LEAST_SPREAD:
            design[:, index] /= spread[index]
            if all(abs((design[:, index] * design[:, other]).mean()) < 0.995 for other in kept):
                kept.append(index)
    return [terms[index].weighing(1.0 / max(spread[index], 0.05)) for index in kept]


def clauses(rules: Ruleset, sample: Sample) -> list[When]:
    """For each fact that varies, a test for its low values and one for its high ones."""
    found = []
    for name, values in zip(fact_names(rules), sample.facts.T, strict=True):
        low, high = (float(round(value)) for value in np.quantile(values, [0.2, 0.8]))
        if name.startswith("trait:"):
            low, high = -1.0, 1.0
        for when, holds in [
            (When(name, "<=", low), values <= low),
            (When(name, ">=", high), values >= high),
        ]:
            if 0.02 <= holds.mean() <= 0.7:
                found.append(when)
    return found


def under(term: Term, when: When) -> Term:
    return msgspec.structs.replace(term, when=when)


def trait_terms(rules: Ruleset, sample: Sample, plain: list[Term]) -> list[Term]:
    """Every plain term again, for units with each trait."""
    traits = [when for when in clauses(rules, sample) if when.fact.startswith("trait:")]
    return [under(term, when) for when in traits for term in plain]


def genome(rules: Ruleset, samples: Samples, start: Terms, rng: np.random.Generator) -> list[Gene]:
    """The plain terms, those already in `start`, and a draw of clauses."""
    total = sum(sample.seen for sample in samples.values())
    genes: dict[Term, Gene] = {}
    for kind, sample in samples.items():
        plain = plain_terms(rules, kind, sample)
        switched = [term for term in plain if term.feature in SWITCHED or len(plain) <= 4]
        switched += [term for term in plain if term.tag and len(np.unique(sample.tags)) <= 3]
        possible = [under(term, when) for term in switched for when in clauses(rules, sample)]
        drawn = [possible[i] for i in rng.permutation(len(possible))[:CLAUSES_PER_KIND]]
        of_traits = trait_terms(rules, sample, switched)
        units = {(term.feature, term.tag): term.weight for term in plain}
        own = [t.weighing(units.get((t.feature, t.tag), 2.0)) for t in start if t.kind == kind]
        for term in plain + of_traits + drawn + own:
            genes.setdefault(term.weighing(0.0), Gene(term, sample.seen / total))
    return list(genes.values())


def obvious_play(rules: Ruleset, kind: str = ANY_OTHER) -> Terms:
    """The weights of the bot `greedy`, as terms."""
    names = feature_names(rules)
    return tuple(Term(kind, weight, feature=names[column]) for column, weight in GREED.items())
