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
from wargym_training.learn.genes import clauses, plain_terms, under
from wargym_training.learn.samples import Sample, Samples, fact_names

SPARSITY: Final = 0.004
ITERATIONS: Final = 60
COPYING_SPARSITY: Final = 0.002
CLAUSE_ROUNDS: Final = 3
CLAUSES_PER_ROUND: Final = 10
CLAUSE_EVIDENCE: Final = 3.5  # standard errors


def _errors(sample: Sample, design: Floats, weights: Floats) -> tuple[float, Floats]:
    """The mean surprise of the choices, and each option's chance less whether it was chosen."""
    # einsum, because a threaded matrix library may add in another order on another machine.
    scores = np.einsum("ot,t->o", design, weights)
    scores -= sample.each_option(np.maximum.reduceat(scores, sample.starts))
    odds = np.exp(scores)
    totals = np.add.reduceat(odds, sample.starts)
    picked = sample.starts + sample.chosen
    errors = odds / sample.each_option(totals)
    errors[picked] -= 1.0
    return float((np.log(totals) - scores[picked]).mean()), errors


def choice_loss(sample: Sample, design: Floats, weights: Floats) -> tuple[float, Floats]:
    """The mean surprise of the choices under a softmax over scores, and its gradient."""
    loss, errors = _errors(sample, design, weights)
    return loss, np.einsum("ot,o->t", design, errors) / len(sample.sizes)


def fit(
    sample: Sample, design: Floats, sparsity: float = SPARSITY, start: Floats | None = None
) -> tuple[float, Floats]:
    """The loss and the weights. An L1 penalty leaves at zero those that do little."""
    from scipy.optimize import minimize

    count = design.shape[1]

    def penalised(halves: Floats) -> tuple[float, Floats]:
        loss, gradient = choice_loss(sample, design, halves[:count] - halves[count:])
        return loss + sparsity * halves.sum(), np.r_[gradient, -gradient] + sparsity

    found = minimize(
        penalised,
        np.zeros(2 * count) if start is None else np.r_[start, -start].clip(0.0),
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
        sample = self.sample
        terms = plain = plain_terms(rules, self.kind, sample)
        if not plain:
            return ()
        design = plain_design = unit_design(rules, sample, plain)
        amounts = fit(sample, design, COPYING_SPARSITY)[1]
        tests = clauses(rules, sample, (0.1, 0.25, 0.5))
        holds = np.array([sample.holds(fact_names(rules), when) for when in tests], np.float64)
        for _ in range(CLAUSE_ROUNDS if tests else 0):
            errors = _errors(sample, design, amounts)[1]
            slopes = np.add.reduceat(plain_design * errors[:, None], sample.starts)
            wanted = [under(plain[term], tests[test]) for test, term in _most_missed(holds, slopes)]
            added = [term for term in wanted if term not in terms]
            if not added:
                break
            terms = [terms[index] for index in np.flatnonzero(amounts)] + added
            design = unit_design(rules, sample, terms)
            known = np.r_[amounts[amounts != 0], np.zeros(len(added))]
            amounts = fit(sample, design, COPYING_SPARSITY, known)[1]
        return scaled(terms, amounts)


def _most_missed(holds: Floats, slopes: Floats) -> list[tuple[int, int]]:
    """The clauses under which a term most wants another weight: at most one for each term."""
    totals = np.einsum("cd,dt->ct", holds, slopes) - np.outer(holds.mean(1), slopes.sum(0))
    shares = holds.mean(1)[:, None]
    inside = np.einsum("cd,dt->ct", holds, slopes**2)
    noise = (1.0 - shares) ** 2 * inside + shares**2 * ((slopes**2).sum(0) - inside)
    evidence = np.abs(totals) / np.sqrt(noise + 0.1)
    best, tests = evidence.max(0), evidence.argmax(0)
    ranked = np.argsort(-best, kind="stable")[:CLAUSES_PER_ROUND]
    return [(tests[term], term) for term in ranked if best[term] > CLAUSE_EVIDENCE]


def imitate(arena: Arena, samples: Samples) -> Terms:
    jobs = [ImitationJob(arena.rules.recipe, kind, sample) for kind, sample in samples.items()]
    return tuple(term for terms in arena.workers.run(jobs) for term in terms)
