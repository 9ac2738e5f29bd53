"""Fitting terms to the choices that another agent made."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Final

import numpy as np

from wargym.api.loading import Recipe, build_ruleset
from wargym.core.ruleset import Ruleset
from wargym_agents.playbook.book import Term, Terms
from wargym_training.arena.arena import Arena
from wargym_training.arena.results import Floats
from wargym_training.learn.genes import plain_terms, trait_terms
from wargym_training.learn.samples import Sample, Samples

SPARSITY: Final = 0.004
ITERATIONS: Final = 60


def choice_loss(sample: Sample, design: Floats, weights: Floats) -> tuple[float, Floats]:
    """The mean surprise of the choices under a softmax over scores, and its gradient."""
    # einsum, because a threaded matrix library may add in another order on another machine.
    scores = np.einsum("ot,t->o", design, weights)
    scores -= sample.each_option(np.maximum.reduceat(scores, sample.starts))
    odds = np.exp(scores)
    totals = np.add.reduceat(odds, sample.starts)
    picked = sample.starts + sample.chosen
    errors = odds / sample.each_option(totals)
    errors[picked] -= 1.0
    gradient = np.einsum("ot,o->t", design, errors) / len(picked)
    return float((np.log(totals) - scores[picked]).mean()), gradient


def fit(sample: Sample, design: Floats, sparsity: float = SPARSITY) -> tuple[float, Floats]:
    """The loss and the weights. An L1 penalty leaves at zero those that do little."""
    from scipy.optimize import minimize

    count = design.shape[1]

    def penalised(halves: Floats) -> tuple[float, Floats]:
        loss, gradient = choice_loss(sample, design, halves[:count] - halves[count:])
        return loss + sparsity * halves.sum(), np.r_[gradient, -gradient] + sparsity

    found = minimize(
        penalised,
        np.zeros(2 * count),
        jac=True,
        method="L-BFGS-B",
        bounds=[(0.0, None)] * (2 * count),
        options={"maxiter": ITERATIONS},
    )
    return float(found.fun), np.round(found.x[:count] - found.x[count:], 3)


def scaled(terms: Sequence[Term], amounts: Floats) -> Terms:
    """Terms at these multiples of their own weights, without those at zero."""
    weights = [
        float(f"{term.weight * amount:.3g}") for term, amount in zip(terms, amounts, strict=True)
    ]
    return tuple(term.weighing(w) for term, w in zip(terms, weights, strict=True) if w)


def unit_design(rules: Ruleset, sample: Sample, terms: Sequence[Term]) -> Floats:
    return np.asarray(sample.design(rules, terms) * np.array([term.weight for term in terms]))


@dataclass(frozen=True)
class ImitationJob:
    recipe: Recipe
    kind: str
    sample: Sample

    def run(self) -> Terms:
        rules = build_ruleset(self.recipe)
        plain = plain_terms(rules, self.kind, self.sample)
        terms = plain + trait_terms(rules, self.sample, plain)
        if not terms:
            return ()
        return scaled(terms, fit(self.sample, unit_design(rules, self.sample, terms))[1])


def imitate(arena: Arena, samples: Samples) -> Terms:
    jobs = [ImitationJob(arena.rules.recipe, kind, sample) for kind, sample in samples.items()]
    return tuple(term for terms in arena.workers.run(jobs) for term in terms)
