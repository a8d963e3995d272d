"""A normal estimate of ψ with variance σ²/information, and an independent residual sum of squares.

The mean of a normal sample, and any contrast in a linear model, reduce to this. A statistic's first
two entries are the estimate and the residual standard deviation, on n - 1 degrees of freedom.
"""

import math
from abc import abstractmethod
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np
from scipy import special

from rbhelpers.distributions.base import Distribution
from rbhelpers.distributions.normal_inverse_gamma import NormalInverseGamma
from rbhelpers.distributions.student import BetaPrime, StudentT
from rbhelpers.numerics import logs
from rbhelpers.numerics.arrays import Array, Indices, Interval, Values, to_array
from rbhelpers.numerics.piecewise_monotone import PiecewiseMonotone
from rbhelpers.numerics.quadrature import SPREADS, log_integrals, make_edges
from rbhelpers.numerics.stirling import poisson_deviance
from rbhelpers.sampling.gaussian_boundary import FavorableBoundary
from rbhelpers.sampling.integrated_outcomes import (
    IntegratedOutcomes,
    PointProbability,
    get_bounds,
    validate_prior_probability,
)
from rbhelpers.sampling.normal_scores import SCORE_WEIGHTS, SCORES, measure_nonnegative_sets
from rbhelpers.sampling.nuisance import NuisanceModel
from rbhelpers.sampling.protocol import (
    BiasQuadrature,
    Simulation,
    StatisticFunction,
)
from rbhelpers.updates.continuous import ContinuousUpdate
from rbhelpers.updates.hypotheses import (
    Hypothesis,
    RealSpace,
)
from rbhelpers.updates.posterior_table import PosteriorTable

_PRIOR_TAILS = to_array([0.5, 0.2, 0.05, 1e-2, 1e-3, 1e-5, 1e-7])
_MAX_DISTANCE = 1e70


class Moments(NamedTuple):
    """The estimate ``mean``, with variance σ²/information, and the residual ``sd`` of n values."""

    n: int
    mean: Values
    sd: Values
    information: float

    @property
    def squares(self) -> Array:
        """The residual sum of squares."""
        return (self.n - 1) * to_array(self.sd) ** 2


def _find_turning_points(prior: StudentT, posterior: StudentT) -> list[float]:
    """Where a ratio of two t densities is level: the real roots of a cubic, so it may have two
    peaks."""
    # In the posterior's units, the slopes of the log densities are -pz/(1 + z²) and
    # -q(z - c)/(w² + (z - c)²).
    unit = posterior.spread * np.sqrt(posterior.df)
    c, w = (prior.center - posterior.center) / unit, prior.spread * np.sqrt(prior.df) / unit
    p, q = posterior.df + 1, prior.df + 1
    cubic = np.array([p - q, (q - 2 * p) * c, p * (w**2 + c**2) - q, q * c])
    roots = np.roots(cubic)
    z = roots[roots.imag == 0].real
    for _ in range(2):  # eigenvalues lose the digits of a root much smaller than the others
        slope = np.polyval(np.polyder(cubic), z)
        z = z - np.polyval(cubic, z) / np.where(slope == 0, np.inf, slope)
    return sorted(set((posterior.center + unit * z).tolist()))


def _compute_log_density_ratio(prior: StudentT, posterior: StudentT, psi: Values) -> Array:
    return posterior._logpdf(psi) - prior._logpdf(psi)


def compute_log_null_likelihood(
    null_prior: Distribution, power: int, data: Moments, mu: float
) -> float:
    """The log of the mean likelihood at μ, up to a constant, when 1/σ² = X^power and X has the
    given distribution."""
    shape, rate = data.n / 2, (data.squares + data.information * (data.mean - mu) ** 2) / 2
    if rate == 0:
        raise ValueError(
            f"null_prior cannot be used when every observation equals the hypothesis, {mu:g}: the"
            " likelihood has no bound as σ shrinks"
        )

    def log_integrand(x: Array, _: object) -> Array:
        mean = np.exp(np.clip(power * logs.log(x) + np.log(rate), -690, 690))
        return null_prior.log_integrand(x) - poisson_deviance(shape, mean)

    likely = (shape / rate * np.exp(SPREADS / np.sqrt(shape))) ** (1 / power)
    marks = np.append(null_prior.landmarks, likely)
    return float(log_integrals(log_integrand, make_edges(marks, *null_prior.support))[0])


class GaussianModel(NuisanceModel):
    """Inference about ψ under a normal-inverse-gamma prior on ψ and σ."""

    parameter: str
    # Whether the probability of evidence in favor has a single peak as the true ψ varies.
    _is_unimodal = False
    # A loss can grow almost as fast as the prior's tail in σ falls, so these reach further out.
    _residual_scores = np.arange(-7, 12.1, 0.5)

    @property
    @abstractmethod
    def mean_prior(self) -> NormalInverseGamma:
        """The prior of ψ and σ."""

    @property
    @abstractmethod
    def count(self) -> int:
        """The number of observations."""

    @property
    @abstractmethod
    def information(self) -> float:
        """σ² over the variance of the estimate of ψ."""

    @cached_property
    def space(self) -> RealSpace:
        return RealSpace(self.parameter, self.mean_prior.marginal, (-np.inf, np.inf))

    def reduce_to_prediction(self, m: Any) -> "GaussianModel":
        """The same data, with the statistic of m future observations as ψ. Given σ it is normal
        before and after the data, and the gain in its precision is the information."""
        prior, (name, before) = self.mean_prior, self.predict(m)
        after = self.predict(m, self.get_neutral_statistic())[1]
        variance = before.spread**2 * prior.alpha0 / prior.beta0
        information = 2 * prior.beta0 / (after.spread**2 * after.df) - 1 / variance
        if not information * variance > 1e-12:
            raise ValueError(f"m must give a future {name} that depends on the coefficients")
        future_prior = replace(prior, mu0=before.center, tau0=np.sqrt(variance))
        return _PredictionModel(  # type: ignore[abstract]
            self.count, future_prior, information, f"future {name}"
        )

    def get_neutral_statistic(self) -> Any:
        """Data that equal their prior mean, and so leave the rate β₀ as it was."""
        return self.mean_prior.mu0, 0.0

    def get_moments(self, statistics: Any) -> Moments:
        """One statistic, or an array of them, as moments."""
        mean, sd = np.moveaxis(to_array(statistics), -1, 0)[:2]
        return Moments(self.count, mean, sd, self.information)

    def _get_posteriors(self, statistics: Any) -> StudentT:
        center, tau, alpha, beta = self.mean_prior.updated_parameters(self.get_moments(statistics))
        return StudentT(2 * alpha, center, tau * np.sqrt(beta / alpha))

    def update(self, statistic: Any) -> ContinuousUpdate:
        prior = self.mean_prior.marginal
        posterior = self.mean_prior.updated(self.get_moments(statistic)).marginal
        log_ratio = partial(_compute_log_density_ratio, prior, posterior)
        knots = (-np.inf, *_find_turning_points(prior, posterior), np.inf)
        curve = PiecewiseMonotone(log_ratio, knots, posterior.scale)
        return ContinuousUpdate(self.space, posterior, log_ratio, curve)

    def _compute_point_log_ratios(self, psi: Values, statistics: Array) -> Array:
        return _compute_log_density_ratio(
            self.mean_prior.marginal, self._get_posteriors(statistics), psi
        )

    def _list_posterior_landmarks(self, statistics: Array) -> Array:
        """For each statistic, a row of points that span its posterior and the peak of its RB."""
        laws = self._get_posteriors(statistics[:, None])
        return np.hstack([laws.center + laws.spread * SPREADS, statistics[:, :1]])

    def tabulate_posteriors(self, statistics: Array) -> PosteriorTable:
        prior, marks = self.space.prior, self._list_posterior_landmarks(statistics)
        rows = np.zeros((len(statistics), 1))
        steps = self._prior_center + prior.scale * to_array([-30, -5, -1.5, 0, 1.5, 5, 30])
        edges = make_edges(np.hstack([marks, steps + rows]), *(end + rows for end in prior.support))
        return PosteriorTable.integrate(
            prior._logpdf,
            lambda psi, i: self._compute_point_log_ratios(psi, statistics[i, None]),
            edges,
        )

    def draw_statistics(self, psi: Array, rng: np.random.Generator) -> Array:
        size, df, psi = len(psi), self.count - 1, self._clip_mean(psi)
        errors = rng.standard_normal(size) / np.sqrt(self.information)
        precision = self.mean_prior.precision_given(psi)
        sigma = np.sqrt(precision.rate / rng.gamma(precision.shape, size=size))
        return np.column_stack(
            [psi + sigma * errors, sigma * np.sqrt(rng.chisquare(df, size) / df)]
        )

    def compute_log_ratios(self, hypothesis: Interval, statistics: Array) -> Array:
        return self._compute_point_log_ratios(hypothesis[0], statistics)

    def _map_scores(self, psi: float | None, residual_scores: Array, mean_scores: Array) -> Array:
        """The statistics at given normal scores: of the residual sum of squares, a scaled F, and
        of the estimate given that, a t. They are given ψ, or else under the prior predictive."""
        prior, df, variance = self.mean_prior, self.count - 1, 1 / self.information
        precision = prior.precision if psi is None else prior.precision_given(psi)
        if psi is None:
            psi, variance = prior.mu0, variance + prior.tau0**2
        scores, inverse = np.unique(residual_scores, return_inverse=True)
        law, tails = BetaPrime(df / 2, precision.shape), special.ndtr(-abs(scores))
        odds = np.minimum(np.where(scores < 0, law.ppf(tails), law.isf(tails)), 1e80)[inverse]
        total_df = 2 * precision.shape + df
        steps = -np.sign(mean_scores) * special.stdtrit(total_df, special.ndtr(-abs(mean_scores)))
        spread = np.sqrt(variance * 2 * precision.rate * (1 + odds) / total_df)
        return np.column_stack([psi + spread * steps, np.sqrt(2 * precision.rate * odds / df)])

    def compute_expectation(
        self, f: StatisticFunction, theta: float | None = None, *, is_smooth: bool = True
    ) -> float:
        scores = self._residual_scores
        residual, mean = (each.ravel() for each in np.meshgrid(scores, SCORES))
        weights = np.exp(-(scores**2) / 2)
        values = f(self._map_scores(theta, residual, mean)).reshape(len(SCORES), -1)
        terms = SCORE_WEIGHTS @ values * weights / weights.sum()
        diverges = terms[[0, -1]] > np.maximum(terms[[1, -2]] / 2, 1e-9 * terms.sum())
        return math.inf if diverges.any() else float(terms.sum())

    def compute_probability(self, margin: StatisticFunction, theta: float | None) -> float:
        def evaluate(scores: Array, lines: Indices) -> Array:
            return margin(self._map_scores(theta, SCORES[lines], scores))

        return float(SCORE_WEIGHTS @ measure_nonnegative_sets(evaluate, len(SCORES)))

    def make_bias_quadrature(self, delta: float) -> BiasQuadrature:
        prior = self.space.prior
        edges = to_array(prior.isf(_PRIOR_TAILS))
        if not edges[-1] - edges[0] < 1e60 * prior.scale:
            raise ValueError(
                f"the prior {prior} has too heavy a tail for estimation bias: more than 1e-7 of it"
                " lies 1e60 times its scale away"
            )
        edges = np.append(prior.ppf(_PRIOR_TAILS[:0:-1]), edges)
        return BiasQuadrature(edges, 1e-6, is_smooth_in_cells=True)

    @property
    def center_of_symmetry(self) -> float | None:
        return self._prior_center

    @property
    def has_costly_integral(self) -> bool:
        return True

    def has_smooth_biases(self, term_count: float) -> bool:
        return True

    @property
    def _prior_center(self) -> float:
        return float(self.mean_prior.mu0)

    def _make_probability(self, bounds: Array) -> PointProbability:
        """The probability of evidence in favor of the hypotheses with these rows of ends."""
        boundary = FavorableBoundary(self.mean_prior, self.count, self.information, bounds)
        return boundary.compute_probabilities

    def find_favorable_outcomes(
        self, hypothesis: Hypothesis, simulation: Simulation
    ) -> IntegratedOutcomes:
        prior, bounds = self.space.prior, get_bounds(hypothesis)
        validate_prior_probability(prior, hypothesis)
        is_far = np.isfinite(bounds) & (
            abs(bounds - self._prior_center) > _MAX_DISTANCE * prior.scale
        )
        if is_far.any():
            raise ValueError(
                "hypothesis must lie within 1e70 prior scales of the prior's peak for bias, not at"
                f" {bounds[is_far][0]:g}"
            )
        probability = self._make_probability(bounds)
        return IntegratedOutcomes(
            probability, hypothesis, prior, self._prior_center, self._is_unimodal
        )

    def _clip_mean(self, mu: Values) -> Array:
        """Values cut off far beyond any hypothesis, before their squares overflow."""
        reach = 1e10 * _MAX_DISTANCE * self.space.prior.scale
        return to_array(np.clip(mu, self.mean_prior.mu0 - reach, self.mean_prior.mu0 + reach))


@dataclass(frozen=True, eq=False)
class _PredictionModel(GaussianModel):
    """What the biases need to know of a future statistic."""

    n: int
    prior: NormalInverseGamma
    gain: float
    parameter: str

    @property
    def mean_prior(self) -> NormalInverseGamma:
        return self.prior

    @property
    def count(self) -> int:
        return self.n

    @property
    def information(self) -> float:
        return self.gain
