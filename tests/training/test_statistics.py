"""Intervals, tests and the Nash program, against textbook values and scipy.stats."""

import numpy as np
import pytest
from scipy import stats

from wargym_training.arena.stats import holm, mean_interval, nash, p_above, rate_interval

VALUES = np.array([1.0, -1, 1, 1, 0, 1, 1, -1, 1, 1, 1, 0])


def test_the_mean_has_students_interval_and_p_value():
    expected = stats.ttest_1samp(VALUES, 0.1)
    assert mean_interval(VALUES) == pytest.approx(tuple(expected.confidence_interval()))
    assert p_above(VALUES, 0.1) == pytest.approx(expected.pvalue)
    assert p_above(-VALUES, 0.1) == 1.0


def test_identical_results_still_leave_doubt():
    low, high = mean_interval(np.ones(30))
    assert low < 1.0 < high
    assert p_above(np.ones(2), 0.0) > 0.05


@pytest.mark.parametrize("wins", [0, 7, 20])
def test_a_rate_has_wilsons_interval(wins):
    expected = stats.binomtest(wins, 20).proportion_ci(method="wilson")
    assert rate_interval(wins, 20) == pytest.approx(tuple(expected))


def test_holm_scales_by_rank_and_keeps_the_order():
    assert holm([0.04, 0.01, 0.03, 0.6]) == pytest.approx([0.09, 0.04, 0.09, 0.6])


def test_nash_mixes_a_cycle_and_drops_a_dominated_row():
    cycle = np.array([[0.0, -1, 1], [1, 0, -1], [-1, 1, 0], [-1, -1, -1]])
    rows, columns = nash(cycle)
    assert rows == pytest.approx([1 / 3, 1 / 3, 1 / 3, 0], abs=0.002)
    assert columns == pytest.approx([1 / 3] * 3, abs=0.002)
