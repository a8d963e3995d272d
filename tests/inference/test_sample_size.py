"""The bracketed search for a sample size, against trying every size."""

import numpy as np
import pytest
from scipy import stats

import rbhelpers as rb


def find_by_enumeration(biases, targets):
    fails = (np.array(biases) > targets).any(axis=1)
    first = None if fails.all() else int(np.argmin(fails)) + 1
    return first, None if fails[-1] else int(np.flatnonzero(fails).max(initial=-1)) + 2


@pytest.mark.parametrize(
    ("study", "delta"),
    [
        (rb.Binomial(1, stats.beta(2.5, 4)), 0.25),
        (rb.Binomial(1, stats.beta(0.5, 0.5)), 0.2),
        (rb.Binomial(1, stats.beta(300, 300)), 0.2),  # so narrow that the means keep their jumps
        (rb.Poisson(1, stats.gamma(3, scale=0.1)), 0.3),
        (rb.LocationNormal(1, 2, stats.norm(1, 0.7)), 1.5),
    ],
)
def test_estimation_search_agrees_with_enumeration(study, delta):
    records = [study.with_size(n).estimation_bias(delta) for n in range(1, 61)]
    biases = np.array([(each.against, each.in_favor) for each in records])
    rng = np.random.default_rng(5)
    for _ in range(6):
        targets = biases[rng.integers(60, size=2), [0, 1]] * rng.uniform(0.99, 1.01)
        against, in_favor = np.clip(targets, 1e-4, 0.99).tolist()
        size = study.sample_size(delta=delta, against=against, in_favor=in_favor, max_n=60)
        assert (size.first, size.stable) == find_by_enumeration(biases, (against, in_favor))


@pytest.mark.parametrize("in_favor", [0.05, 0.5, 0.7])
@pytest.mark.parametrize("value", [0, 2.5])
def test_smooth_search_agrees_with_enumeration(value, in_favor):
    """Far from the prior's center, the bias in favor first rises with n."""
    classic = rb.LocationNormal(1, 1, stats.norm(0, 0.5))  # conjugate, so every size is tried
    adapted = rb.LocationNormal(1, 1, stats.make_distribution(stats.norm)() * 0.5)
    expected, actual = (
        study.sample_size(value, delta=0.4, against=0.2, in_favor=in_favor)
        for study in (classic, adapted)
    )
    assert (actual.first, actual.stable) == (expected.first, expected.stable)


@pytest.mark.parametrize("cell_width", [None, 0.4])
@pytest.mark.parametrize("shift", [-2e-6, 2e-6])
def test_search_resolves_a_target_beside_the_bias(cell_width, shift):
    """The search's faster means are too rough to tell on which side such a target lies."""
    study = rb.TwoMeans(5, rb.NormalInverseGamma(0, 1, 3, 2))
    target = study.estimation_bias(1.6, cell_width).in_favor + shift
    size = study.sample_size(
        delta=1.6, against=None, in_favor=target, cell_width=cell_width, max_n=9
    )
    assert size.stable == (5 if shift > 0 else 6)


@pytest.mark.parametrize(
    ("interest", "value", "width"), [("difference", 0.3, 0.125), ("odds_ratio", 1.0, 0.4)]
)
def test_screened_cells_attain_the_supremum(interest, value, width):
    study = rb.TwoProportions(8, (stats.beta(12, 3), stats.beta(2, 9)), interest)
    actual = study.hypothesis_bias(value, 2 * width, width).in_favor
    model = study._sampling
    cell = model.space.parse(value, width)
    probability = model.make_exact_probabilities(tuple(map(float, cell.bounds)))[0]
    first, last = cell.grid.span
    indices = np.arange(first, min(last, 400) + 1)
    false_cells = indices[abs(indices - cell.index) >= 2]
    assert actual == pytest.approx(
        probability(*cell.grid.bounds(false_cells), True).max(), abs=1e-5
    )


@pytest.mark.parametrize(
    ("n", "prior", "interest"), [(4, (0, 0.2, 1.3, 1), "mean"), (3, (1, 0.27, 4, 1), "effect_size")]
)
def test_search_allows_for_the_error_at_small_sizes(n, prior, interest):
    """Here a rule with a dozen values is about 0.003 too low, and would pass a size that fails."""
    study = rb.Normal(n, rb.NormalInverseGamma(*prior), interest=interest)
    target = study.estimation_bias(3).in_favor - 1e-4
    assert study.sample_size(delta=3, against=None, in_favor=target, max_n=6).stable == n + 1


@pytest.mark.parametrize(("a", "b", "value", "target"), [(8, 11, 0.4, 0.08), (9, 11, 0.41, 0.06)])
def test_search_finds_a_spike_that_its_neighbors_hide(a, b, value, target):
    """The last failure is one size, at which one end of the run has moved and not the other."""
    classic = rb.Binomial(1, stats.beta(a, b))  # conjugate, so every size is tried
    adapted = rb.Binomial(1, stats.make_distribution(stats.beta)(a=a, b=b))
    expected, actual = (
        study.sample_size(value, delta=0.2, against=target, in_favor=None)
        for study in (classic, adapted)
    )
    assert (actual.first, actual.stable) == (expected.first, expected.stable)


@pytest.mark.parametrize(
    ("study", "delta", "cell_width", "max_n"),
    [
        (rb.Binomial(1, stats.beta(2.5, 4)), 0.25, 0.02, 60),
        (rb.Binomial(1, stats.beta(9, 0.9)), 0.2, 0.016, 40),  # a few cells hold most of the prior
        (rb.Poisson(1, stats.gamma(3, scale=0.1)), 0.3, 0.03, 60),
        (rb.LocationNormal(1, 2, stats.norm(0, 0.7)), 1.5, 0.05, 40),
        (rb.TwoProportions(1, stats.beta(6, 5)), 0.45, 0.065, 14),
    ],
)
def test_estimation_search_on_cells_agrees_with_enumeration(study, delta, cell_width, max_n):
    records = [study.with_size(n).estimation_bias(delta, cell_width) for n in range(1, max_n + 1)]
    biases = np.array([(each.against, each.in_favor) for each in records])
    rng = np.random.default_rng(5)
    for _ in range(4):
        targets = biases[rng.integers(max_n, size=2), [0, 1]] + rng.choice([-1e-6, 1e-6])
        against, in_favor = np.clip(targets, 1e-4, 0.99).tolist()
        size = study.sample_size(
            delta=delta, against=against, in_favor=in_favor, cell_width=cell_width, max_n=max_n
        )
        assert (size.first, size.stable) == find_by_enumeration(biases, (against, in_favor))
