"""Deciding on which side of its limit a weighted mean lies, from some of its terms."""

import numpy as np
import pytest
from scipy import special

from rbhelpers.numerics.partial_sums import compare_means, select_first_terms

POSITIONS = np.linspace(-5, 5, 501)
WEIGHTS = special.softmax(-(POSITIONS**2) / 2)
TERMS = {
    "step": special.expit(6 * (POSITIONS - 0.7)),
    "symmetric valley": 0.1 + 0.15 * abs(POSITIONS),
    "sawtooth": 0.2 + 0.05 * (POSITIONS * 7.3 % 1),
}


def compare_with_limit(terms, limit):
    first = select_first_terms(WEIGHTS)
    return compare_means(
        lambda i: terms[None, i], WEIGHTS, np.array([limit]), first, len(terms), is_erratic=False
    )


@pytest.mark.parametrize("name", TERMS)
@pytest.mark.parametrize("offset", [-0.1, -1e-3, -1e-6, 1e-6, 1e-3, 0.1])
def test_mean_lies_on_the_same_side_as_the_whole_sum(name, offset):
    expected = TERMS[name] @ WEIGHTS
    (mean,), (error,), _ = compare_with_limit(TERMS[name], expected + offset)
    assert np.sign(expected + offset - mean) == np.sign(offset)
    assert abs(mean - expected) <= error + 1e-14


@pytest.mark.parametrize("name", TERMS)
def test_distant_limit_needs_few_terms(name):
    _, _, indices = compare_with_limit(TERMS[name], 0.8)
    assert len(indices) <= 8
