"""The audit's intervals, against simulated games whose true mean is known."""

import numpy as np
import pytest
from scipy import stats

from wargym_training.audit.estimates import estimate


def test_with_one_training_seed_it_is_students_test():
    values = np.random.default_rng(0).normal(0.2, 1.0, 50)
    found, reference = estimate(np.r_[values, np.nan]), stats.ttest_1samp(values, -0.1)
    assert found.games == 50
    assert found.p_above(-0.1) == pytest.approx(reference.pvalue)
    assert found.interval == pytest.approx(tuple(reference.confidence_interval()))


@pytest.mark.parametrize("spread", [0.0, 0.1, 0.5])
def test_the_interval_covers_the_truth_when_training_seeds_disagree(spread):
    rng = np.random.default_rng(1)
    covered = naive = 0
    for _ in range(500):
        values = rng.normal(0.0, 1.0, 600) + np.tile(rng.normal(0.0, spread, 3), 200)
        covered += np.prod(estimate(values, 3).interval) < 0
        naive += np.prod(estimate(values).interval) < 0
    assert covered / 500 > 0.88
    assert spread == 0.0 or naive < covered
