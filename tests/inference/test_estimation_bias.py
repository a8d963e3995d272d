"""Estimation bias at large n, against brute force from the definitions with SciPy alone.

RBHELPERS_LARGE_N sets the size; the default suits CI, and the package's limit is 1,000,000.
"""

import os

import numpy as np
import pytest
from scipy import integrate, optimize, special, stats

import rbhelpers as rb

N = int(os.environ.get("RBHELPERS_LARGE_N", "3000"))


def bisect(holds, inside, outside, steps):
    for _ in range(steps):
        middle = (inside + outside) / 2
        passed = holds(middle)
        inside, outside = np.where(passed, middle, inside), np.where(passed, outside, middle)
    return inside


def brute_force(law, prior, predictive, counts, estimates, top, delta):
    """Between the ends of the plausible regions the counts in favor stay the same, so each figure
    is a sum over those pieces. Here δ is large enough for θ ± δ to be the worst false values."""
    log_m = predictive.logpmf(counts)
    lows, highs = (
        bisect(lambda theta: law(theta).logpmf(counts) > log_m, estimates, end, 48)
        for end in (0, top)
    )
    edges = np.unique(np.concatenate([lows, highs, [0, delta, top - delta, top]]))
    starts, widths = edges[:-1], np.diff(edges)
    first = np.searchsorted(highs, starts + widths / 2)
    last = np.searchsorted(lows, starts + widths / 2) - 1

    def chance(theta):
        possible = (theta >= 0) & (theta <= top)
        given = law(np.clip(theta, 0, top))
        return possible * (given.cdf(last) - given.cdf(first - 1))

    against = in_favor = 0
    # The worse side changes within some pieces, and that kink needs many nodes in a wide one.
    nodes, weights = np.polynomial.legendre.leggauss(max(round(1200 / N**0.5), 3))
    for node, weight in zip(nodes, weights, strict=True):
        theta = starts + widths * (node + 1) / 2
        masses = prior.pdf(theta) * widths * weight / 2
        against += masses @ (1 - chance(theta))
        in_favor += masses @ np.maximum(chance(theta - delta), chance(theta + delta))
    misses = 1 - np.minimum(chance(starts), chance(starts + widths))
    return against, misses[(starts < prior.isf(2e-8)) | (top == 1)].max(), in_favor


def figures(found):
    return found.against, found.max_against, found.in_favor


@pytest.mark.parametrize(("a", "b"), [(1, 1), (30, 8)])
def test_binomial(a, b):
    prior, counts, delta = stats.beta(a, b), np.arange(N + 1), 1.5 / np.sqrt(N)
    exact = brute_force(
        lambda p: stats.binom(N, p), prior, stats.betabinom(N, a, b), counts, counts / N, 1, delta
    )
    assert figures(rb.Binomial(N, prior).estimation_bias(delta)) == pytest.approx(exact, abs=1e-6)


def test_poisson():
    exposure, prior, counts = N / 5, stats.gamma(20, scale=1 / 20), np.arange(N + 1)
    predictive, delta = stats.nbinom(20, 20 / (20 + exposure)), 3 / np.sqrt(exposure)
    exact = brute_force(
        lambda rate: stats.poisson(exposure * rate),
        *(prior, predictive, counts, counts / exposure, 6, delta),
    )
    found = rb.Poisson(exposure, prior).estimation_bias(delta)
    assert figures(found) == pytest.approx(exact, abs=1e-6)


@pytest.mark.parametrize("tau", [0.002, 1])
def test_location_normal(tau):
    error, delta = 1e-3, 3e-3

    def biases(z):
        """For μ = z·τ. The mean is measured from μ, in standard errors."""

        def log_ratio(x):
            spread = np.hypot(tau, error)
            return np.log(spread / error) - x**2 / 2 + ((z * tau + x * error) / spread) ** 2 / 2

        first, last = (optimize.brentq(log_ratio, 0, side) for side in (-100, 100))
        truths = np.array([0, -delta / error, delta / error])
        chances = stats.norm.cdf(last - truths) - stats.norm.cdf(first - truths)
        return np.array([1 - chances[0], chances[1:].max()])

    means, _ = integrate.quad_vec(lambda z: 2 * stats.norm.pdf(z) * biases(z), 0, 7, epsabs=1e-8)
    found = rb.LocationNormal(10**6, 1, stats.norm(0, tau)).estimation_bias(delta)
    assert figures(found) == pytest.approx((means[0], biases(0)[0], means[1]), abs=1e-6)


@pytest.mark.parametrize("is_conjugate", [True, False])
def test_large_counts_match_a_sum_over_every_count(is_conjugate):
    """Half of this prior lies beyond 8,000 counts, and the package integrates its tail."""
    exposure, shape, scale = 1000, 2, 5
    prior = stats.gamma(shape, scale=scale)
    counts = np.arange(1.0, 200_000)
    log_marginals = stats.nbinom.logpmf(counts, shape, 1 / (1 + exposure * scale))
    posterior = stats.gamma(shape + counts, scale=1 / (exposure + 1 / scale))
    # The likelihood equals the marginal where u - log u is this, for u = exposure·λ/count.
    levels = 1 + (stats.poisson.logpmf(counts, counts) - log_marginals) / counts
    low, high = (-special.lambertw(-np.exp(-levels), k).real * counts / exposure for k in (0, -1))
    expected = np.exp(log_marginals) @ (posterior.cdf(low) + posterior.sf(high))

    given = prior if is_conjugate else stats.make_distribution(stats.gamma)(a=shape) * scale
    assert rb.Poisson(exposure, given).estimation_bias(0.2).against == pytest.approx(
        expected, abs=1e-6
    )


@pytest.mark.parametrize("prior", [stats.halfcauchy(), stats.uniform(200, 50)])
def test_counts_too_many_to_list_match_the_simulation(prior):
    study = rb.Poisson(1000, prior)
    delta = 0.1 * prior.median() ** 0.5
    exact, simulated = study.estimation_bias(delta), study.simulate_estimation_bias(delta, 60, 4000)
    assert abs(exact.against - simulated.against) < 4 * simulated.standard_error.against
    assert abs(exact.in_favor - simulated.in_favor) < 4 * simulated.standard_error.in_favor


def test_many_cells_match_a_sum_over_every_cell():
    prior, width = stats.norm(0.3, 1), 0.03
    study = rb.LocationNormal(40, 1, prior)
    cells = study.observe(mean=0).discretized(width).prior
    centers = [center for center in cells if abs(center - 0.3) < 5.5]
    weights = np.diff(prior.cdf(np.append(centers, centers[-1] + width) - width / 2))
    biases = [study.hypothesis_bias(center, 0.3, width) for center in centers]
    expected = weights @ np.array([(each.against, each.in_favor) for each in biases])

    actual = study.estimation_bias(0.3, width)
    assert len(centers) > 300
    assert (actual.against, actual.in_favor) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize(
    ("study", "delta", "cell_width"),
    [
        (rb.TwoProportions((6, 9), (stats.beta(12, 3), stats.beta(2, 9))), 0.25, 0.125),
        (rb.TwoProportions(3, stats.beta(20, 20)), 0.1, 0.05),  # the worst false cells are far
        (rb.TwoRates((3, 5), stats.gamma(150, scale=0.01)), 0.2, 0.1),
        (rb.Normal(8, rb.NormalInverseGamma(0.37, 0.5, 40, 40)), 0.6, 0.3),  # off the grid's center
    ],
)
def test_many_cells_at_once_agree_with_each_cell_alone(study, delta, cell_width):
    prior = study._sampling.space.prior
    offset = cell_width / 2 if np.isfinite(prior.support[0]) else 0
    centers = offset + cell_width * np.arange(-40, 41)
    masses = prior.cdf(centers + cell_width / 2) - prior.cdf(centers - cell_width / 2)
    records = [study.hypothesis_bias(x, delta, cell_width) for x in centers[masses > 1e-8]]
    expected = masses[masses > 1e-8] @ [(each.against, each.in_favor) for each in records]
    actual = study.estimation_bias(delta, cell_width)
    assert actual.standard_error is None
    assert (actual.against, actual.in_favor) == pytest.approx(expected, abs=2e-6)
