"""A normal sample with interest in σ or in μ/σ. The checks and predictions are those for μ."""

from abc import abstractmethod
from collections.abc import Callable
from functools import cached_property, partial
from typing import Any

import numpy as np
from scipy import special

from rbhelpers.distributions.normal_functions import EffectSizeLaw, InverseRootGamma
from rbhelpers.numerics.arrays import Array, Indices, Values, subdivide, to_array
from rbhelpers.numerics.piecewise_monotone import PiecewiseMonotone
from rbhelpers.numerics.quadrature import SPREADS, log_integrals, make_edges
from rbhelpers.numerics.roots import find_roots
from rbhelpers.numerics.stirling import poisson_deviance
from rbhelpers.sampling.gaussian import GaussianModel
from rbhelpers.sampling.integrated_outcomes import PointProbability
from rbhelpers.sampling.protocol import BiasQuadrature
from rbhelpers.sampling.slope_predictive import SlopePredictive, find_quantiles
from rbhelpers.updates.continuous import ContinuousUpdate
from rbhelpers.updates.hypotheses import RealSpace
from rbhelpers.updates.posterior_table import PosteriorTable

# In prior scales. Further out, a log RB of μ/σ is a difference of terms too large to keep digits.
_MAX_EFFECT_DISTANCE = 3e4
_COARSE_STEPS = to_array([-7, -2.5, 2.5, 7])


class _FunctionModel(GaussianModel):
    """The posterior of ψ depends on the data through one number, the reduced statistic. The values
    of it that favor a point or an interval form one range."""

    @abstractmethod
    def _reduce(self, statistics: Any) -> Array:
        """The reduced statistics."""

    @abstractmethod
    def _compute_log_densities(self, psi: Values, reduced: Array) -> Array:
        """The log posterior densities of ψ."""

    @abstractmethod
    def _list_landmarks(self, reduced: Array) -> Array:
        """For a column of reduced statistics, rows of points that span their posteriors."""

    def _compute_point_log_ratios(self, psi: Values, statistics: Array) -> Array:
        log_densities = self._compute_log_densities(psi, self._reduce(statistics))
        return log_densities - np.maximum(self.space.prior._logpdf(psi), -1e308)

    def _list_posterior_landmarks(self, statistics: Array) -> Array:
        return self._list_landmarks(self._reduce(statistics)[:, None])

    def tabulate_posteriors(self, statistics: Array) -> PosteriorTable:
        # The nodes of a risk or a coverage share a few reduced statistics, up to rounding.
        mantissas, exponents = np.frexp(self._reduce(statistics))
        _, firsts, inverse = np.unique(np.ldexp(mantissas.round(13), exponents), True, True)
        return super().tabulate_posteriors(statistics[firsts]).take(inverse)

    def _find_favorable_ranges(
        self, bounds: Array, grid: Array, to_reduced: Callable[[Array], Array]
    ) -> Array:
        """The two ends for each hypothesis. Its row of the grid has a point between them."""
        prior, (lows, highs) = self.space.prior, bounds.T
        is_point = np.array_equal(lows, highs)
        log_priors = prior._logpdf(lows) if is_point else prior.log_mass(lows, highs)

        def compute_log_ratios(x: Array, rows: Indices) -> Array:
            reduced = to_reduced(x)[:, None]
            if is_point:
                return self._compute_log_densities(lows[rows], reduced[:, 0]) - log_priors[rows]
            edges = make_edges(self._list_landmarks(reduced), lows[rows], highs[rows])
            log_masses = log_integrals(
                lambda psi, i: self._compute_log_densities(psi, reduced[i]), edges, 1e-8
            )
            return to_array(log_masses - log_priors[rows])

        grid, rows = np.sort(grid), np.arange(len(grid))
        is_favorable = compute_log_ratios(grid.ravel(), rows.repeat(grid.shape[1])) > 0
        is_favorable, last = is_favorable.reshape(grid.shape), grid.shape[1] - 1
        insides = np.array([is_favorable.argmax(1), last - is_favorable[:, ::-1].argmax(1)])
        outsides = np.clip(insides + np.array([[-1], [1]]), 0, last)
        ends = find_roots(
            lambda x, i: compute_log_ratios(x, i % len(rows)),
            grid[rows, insides].ravel(),
            grid[rows, outsides].ravel(),
        )
        return np.where(is_favorable.any(axis=1), ends.reshape(2, -1), grid[:, 0]).T

    def make_bias_quadrature(self, delta: float) -> BiasQuadrature:
        quadrature, low = super().make_bias_quadrature(delta), self.space.prior.support[0]
        # The alternatives below a value begin where it is δ from the end of the support.
        start = np.clip(low + delta, *quadrature.edges[[0, -1]])
        return quadrature._replace(edges=np.union1d(quadrature.edges, start))

    @property
    def center_of_symmetry(self) -> float | None:
        return 0.0 if self.space.prior.support[0] < 0 == self.mean_prior.mu0 else None

    def _draw_given(
        self, mu: Values, spread: float, sigma: Array, rng: np.random.Generator
    ) -> Array:
        """Statistics whose mean is N(mu, spread²σ²)."""
        size, df = len(sigma), self.count - 1
        means = mu + sigma * spread * rng.standard_normal(size)
        return np.column_stack([means, sigma * np.sqrt(rng.chisquare(df, size) / df)])


def _compute_sd_log_ratio(n: int, estimate: float, log_peak: float, sigma: Values) -> Array:
    scaled = n / 2 * (estimate / np.clip(sigma, 1e-100 * estimate, 1e100 * estimate)) ** 2
    return np.where(sigma == 0, -np.inf, log_peak - poisson_deviance(n / 2, scaled))


class SdModel(_FunctionModel):
    """Given σ, with μ averaged out, the data reduce to twice the gain in the rate β: σ²χ²(n)."""

    parameter = "σ"

    @cached_property
    def space(self) -> RealSpace:
        prior = InverseRootGamma(self.mean_prior.alpha0, self.mean_prior.beta0)
        return RealSpace(self.parameter, prior, (0.0, np.inf))

    @property
    def _mean_spread(self) -> float:
        return float(np.sqrt(self.mean_prior.tau0**2 + 1 / self.information))

    @property
    def _prior_center(self) -> float:
        return self.space.prior.mode()

    def _reduce(self, statistics: Any) -> Array:
        data = self.get_moments(statistics)
        return (data.squares + ((data.mean - self.mean_prior.mu0) / self._mean_spread) ** 2) / 2

    def _get_posterior(self, gains: Values) -> InverseRootGamma:
        prior = self.mean_prior
        return InverseRootGamma(prior.alpha0 + self.count / 2, prior.beta0 + gains)

    def _compute_log_densities(self, psi: Values, reduced: Array) -> Array:
        return self._get_posterior(reduced)._logpdf(psi)

    def _list_landmarks(self, reduced: Array) -> Array:
        law = self._get_posterior(reduced)
        bulk = np.sqrt(law.rate / law.shape) * np.exp(SPREADS / (2 * np.sqrt(law.shape)))
        return np.hstack([bulk, np.sqrt(2 * reduced / self.count)])

    def update(self, statistic: Any) -> ContinuousUpdate:
        if not (gain := float(self._reduce(statistic))):
            raise ValueError(
                "interest='sd' needs observations that are not all equal to mu0: the likelihood has"
                " no bound as σ shrinks"
            )
        posterior, estimate = self._get_posterior(gain), float(np.sqrt(2 * gain / self.count))
        # The two densities are compared where the posterior is, so that neither is far out.
        mode = posterior.mode()
        log_peak = self._compute_point_log_ratios(mode, statistic)
        log_peak = log_peak - _compute_sd_log_ratio(self.count, estimate, 0.0, mode)
        log_ratio = partial(_compute_sd_log_ratio, self.count, estimate, float(log_peak))
        curve = PiecewiseMonotone(log_ratio, (0.0, estimate, np.inf), estimate / self.count**0.5)
        return ContinuousUpdate(self.space, posterior, log_ratio, curve)

    def draw_statistics(self, psi: Array, rng: np.random.Generator) -> Array:
        sigma = np.clip(psi, 1e-100, 1e100)
        return self._draw_given(self.mean_prior.mu0, self._mean_spread, sigma, rng)

    def _make_probability(self, bounds: Array) -> PointProbability:
        prior, half = self.mean_prior, self.count / 2
        if not bounds[:, 1].all():
            raise ValueError("hypothesis must be greater than 0 for the bias of σ, not 0")
        # The grid holds log gains that are likely given each end, or under the prior predictive.
        log_variances = 2 * np.log(
            np.where((bounds > 0) & (bounds < np.inf), bounds, self._prior_center)
        )
        centers = np.hstack([log_variances, log_variances.mean(axis=1, keepdims=True)])
        likely = (centers[..., None] + to_array([-7, -2, 0, 2, 7]) / half**0.5).reshape(
            len(bounds), -1
        )
        predicted = 2 * np.log(self._prior_center) + SPREADS * np.hypot(
            half**-0.5, (1 + prior.alpha0) ** -0.5
        )
        grid = np.hstack([likely, predicted + 0 * likely[:, :1]]) + np.log(half)
        grid = np.column_stack([grid, grid.min(axis=1) - 50, grid.max(axis=1) + 50])
        grid = np.clip(grid, -700, 700)
        ranges = self._find_favorable_ranges(bounds, grid, np.exp)
        ranges = np.where(
            ranges == grid[:, -2:-1], -np.inf, np.where(ranges == grid[:, -1:], np.inf, ranges)
        )

        def compute_probabilities(rows: Indices, truths: Array, _: float) -> Array:
            log_ends = ranges[rows].T - 2 * np.log(np.maximum(truths, 1e-300))
            below = special.gammainc(half, np.exp(np.minimum(log_ends, 700)))
            return to_array(below[1] - below[0])

        return compute_probabilities

    def _map_scores(self, psi: float | None, residual_scores: Array, mean_scores: Array) -> Array:
        if psi is None:
            return super()._map_scores(psi, residual_scores, mean_scores)
        # The gain varies along each line and the direction across them, so that a set which
        # depends only on the gain cuts every line alike.
        df, tails = self.count - 1, special.ndtr(-abs(mean_scores))
        lower, upper = (
            f(self.count / 2, tails) for f in (special.gammaincinv, special.gammainccinv)
        )
        t = -np.sign(residual_scores) * special.stdtrit(df, special.ndtr(-abs(residual_scores)))
        sds = psi * np.sqrt(2 * np.where(mean_scores < 0, lower, upper) / (df + t**2))
        return np.column_stack([self.mean_prior.mu0 + self._mean_spread * t * sds, sds])


def _subtract_log_densities(prior: EffectSizeLaw, posterior: EffectSizeLaw, psi: Values) -> Array:
    return posterior.compute_log_density(psi) - prior.compute_log_density(psi)


class EffectSizeModel(_FunctionModel):
    """ψ = μ/σ. The reduced statistic is the posterior's slope."""

    parameter = "μ/σ"
    _is_unimodal = True
    _residual_scores = np.arange(-6.5, 6.6, 0.5)

    @cached_property
    def _law(self) -> EffectSizeLaw:
        prior = self.mean_prior
        if prior.alpha0 < 0.1:
            raise ValueError(
                f"alpha0 must be at least 0.1 for interest='effect_size', not {prior.alpha0:g}"
            )
        return EffectSizeLaw(prior.alpha0, prior.mu0 / np.sqrt(prior.beta0), prior.tau0)

    @cached_property
    def space(self) -> RealSpace:
        return RealSpace(self.parameter, self._law.to_distribution(), (-np.inf, np.inf))

    @property
    def _prior_center(self) -> float:
        return float(self._law.center)

    def _reduce(self, statistics: Any) -> Array:
        center, _, _, beta = self.mean_prior.updated_parameters(self.get_moments(statistics))
        return center / np.sqrt(beta)

    @property
    def _weight(self) -> float:
        """The data's precision over the prior's."""
        return float(self.information * self._law.tau**2)

    def _get_posterior(self, slopes: Values) -> EffectSizeLaw:
        prior = self._law
        return EffectSizeLaw(
            prior.shape + self.count / 2, slopes, prior.tau / (1 + self._weight) ** 0.5
        )

    def _compute_log_densities(self, psi: Values, reduced: Array) -> Array:
        return self._get_posterior(reduced).compute_log_density(psi)

    def _list_landmarks(self, reduced: Array) -> Array:
        return self._get_posterior(reduced).landmarks

    @cached_property
    def _predictive(self) -> SlopePredictive:
        spread = self._law.tau * (2 * self._weight / (1 + self._weight)) ** 0.5
        return SlopePredictive(self._law.shape, float(self._law.slope), spread, self.count)

    def update(self, statistic: Any) -> ContinuousUpdate:
        if not statistic[1]:
            raise ValueError("interest='effect_size' needs a sample whose sd is greater than 0")
        law = self._get_posterior(self._reduce(statistic))
        posterior, log_ratio = (
            law.to_distribution(),
            partial(_subtract_log_densities, self._law, law),
        )
        # Under a confident prior, the peak of RB lies far beyond both distributions.
        steps = posterior.scale * 2.0 ** np.arange(-2, 24)
        marks = np.union1d(posterior.median() + np.append(-steps, steps), self._law.landmarks)
        curve = PiecewiseMonotone.scan(
            log_ratio, subdivide(marks, 4), posterior.support, posterior.scale
        )
        return ContinuousUpdate(self.space, posterior, log_ratio, curve)

    def draw_statistics(self, psi: Array, rng: np.random.Generator) -> Array:
        psi = np.clip(psi, -1e30, 1e30)
        roots = self._law.find_conditional_quantiles(psi[0], rng.random(len(psi)))
        sigma = np.sqrt(self.mean_prior.beta0) / np.maximum(roots, 1e-50)
        return self._draw_given(psi * sigma, self.information**-0.5, sigma, rng)

    def _compute_log_joint_densities(self, psi: Values, angles: Array) -> Array:
        """Of ψ and the angle that gives the slope."""
        law = self._predictive
        log_posteriors = self._compute_log_densities(psi, law.to_slopes(angles))
        return law.compute_log_density(angles) + log_posteriors

    def _validate_distance(self, name: str, values: Values) -> None:
        scale = self.space.prior.scale
        distances = np.nan_to_num(abs(to_array(values) - self._prior_center), posinf=0) / scale
        if scale < 1e-3 or distances.max() > 1000:
            raise ValueError(
                f"{name} must lie within 1,000 prior scales of the prior's peak, and that scale"
                f" must be at least 0.001, for an effect size; they are {distances.max():.4g} and"
                f" {scale:.3g}"
            )

    def _make_probability(self, bounds: Array) -> PointProbability:
        self._validate_distance("hypothesis", bounds)
        law, center, prior = self._predictive, self._prior_center, self.space.prior
        posterior = self._get_posterior(0.0)
        ends = np.nan_to_num(bounds, posinf=center, neginf=center)[..., None] / posterior.shape**0.5
        spreads = np.hypot(posterior.tau, ends / 2) / posterior.shape**0.5
        likely = law.to_angles(ends + spreads * to_array([-5, 0, 5])).reshape(len(bounds), -1)
        grid = np.hstack([likely, law.list_landmarks(SPREADS[4:-4]) + 0 * likely[:, :1]])
        ranges = self._find_favorable_ranges(bounds, grid, law.to_slopes)
        edges = make_edges(law.list_landmarks(_COARSE_STEPS), *ranges.T)

        def compute_probabilities(rows: Indices, truths: Array, tolerance: float) -> Array:
            # As the truth moves away, the angle tends to that end of its support.
            sides = (truths > center).astype(np.intp)
            probabilities = to_array(ranges[rows, sides] == np.take(law.support, sides))
            near = np.flatnonzero(abs(truths - center) < _MAX_EFFECT_DISTANCE * prior.scale)
            log_joints = log_integrals(
                lambda angles, i: self._compute_log_joint_densities(truths[near[i], None], angles),
                edges[rows[near]],
                max(tolerance, 1e-14 * posterior.shape),  # the densities' rounding error
            )
            probabilities[near] = np.exp(log_joints - prior._logpdf(truths[near]))
            return probabilities

        return compute_probabilities

    def _map_scores(self, psi: float | None, residual_scores: Array, mean_scores: Array) -> Array:
        # The angle varies along each line. It is sufficient, so given it the rest is free of ψ.
        law, prior = self._predictive, self.mean_prior
        log_kernel = law.compute_log_density
        if psi is not None:
            self._validate_distance("theta", psi)
            log_kernel = partial(self._compute_log_joint_densities, psi)
        scores, inverse = np.unique(mean_scores, return_inverse=True)
        edges = np.tile(np.sort(law.list_landmarks(_COARSE_STEPS)), (len(scores), 1))
        angles = find_quantiles(lambda x, _: log_kernel(x), edges, special.ndtr(scores))[inverse]
        roots, rests = law.find_chord_quantiles(angles, special.ndtr(residual_scores))
        roots /= np.sqrt(prior.beta0)
        means = prior.mu0 + (law.to_slopes(angles) / roots - prior.mu0) * (1 + 1 / self._weight)
        return np.column_stack([means, np.sqrt(2 * rests / (self.count - 1)) / roots])
