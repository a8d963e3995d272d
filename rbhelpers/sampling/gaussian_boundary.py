"""The probability of evidence in favor of a point or an interval, for a `GaussianModel`'s mean.

A posterior is t, with a center m and a width s. At each s, those that favor a hypothesis have m in
one interval, so the favorable outcomes lie inside one curve, whatever the true mean. Let F be the
distribution function of the estimate given the true mean, and G that of the residual sum of squares
given both. By Green's theorem, the probability inside the curve is ∮ G dF.

The origin is μ₀, and the unit is τ₀√(2β₀), the prior's width. The gain g is the part of s² that the
data add. The curve is g = top/cosh²θ for θ ≥ 0, which is smooth where its two sides meet.
"""

from collections.abc import Callable
from functools import cache, cached_property, lru_cache, partial
from typing import NamedTuple

import numpy as np
from numpy.polynomial import chebyshev, legendre
from scipy import special

from rbhelpers.distributions.normal_inverse_gamma import NormalInverseGamma
from rbhelpers.distributions.student import BetaPrime, StudentT
from rbhelpers.numerics import logs
from rbhelpers.numerics.arrays import Array, Indices, Mask, Values, to_array, to_column
from rbhelpers.numerics.blas import use_one_blas_thread
from rbhelpers.numerics.interpolation import NODES, TO_COEFFICIENTS, fit_spline
from rbhelpers.numerics.quadrature import ORDER, halve
from rbhelpers.numerics.roots import find_roots

_MAX_DEPTH = 40
_NARROW_RULE = special.roots_sh_legendre(3)


def _compute_stieltjes_weights() -> Array:
    """The matrix M for which g·M·f is ∫ g df, given both at the Chebyshev nodes."""
    (nodes, weights), series = legendre.leggauss(ORDER), TO_COEFFICIENTS.T
    values, slopes = (chebyshev.chebval(nodes, c) for c in (series, chebyshev.chebder(series)))
    return to_array(values * weights @ slopes.T)


_STIELTJES_WEIGHTS = _compute_stieltjes_weights()


def _estimate_errors(values: Array) -> Array:
    return to_array(abs(values @ TO_COEFFICIENTS[:, -2:]).sum(axis=1))


@cache
def _list_gain_quantiles(count: int, alpha0: float) -> Array:
    law = BetaPrime(count / 2, alpha0 + 0.5)
    return np.append(law.ppf([1e-12, 1e-3]), law.isf([0.1, 1e-6]))


def _compute_t_cdf(df: Values, x: Array) -> Array:
    """Of Student's t, divided by √df."""
    return special.stdtr(df, x * np.sqrt(df))


class _Cdfs(NamedTuple):
    """F and G, and the distribution function of a posterior with center 0 and width 1."""

    of_error: Callable[[Array], Array]
    of_odds: Callable[[Array], Array]
    of_posterior: Callable[[Array], Array]


@lru_cache(8)
def _make_cdfs(count: int, alpha0: float, is_interpolated: bool) -> _Cdfs:
    """Splines are several times faster, and precise enough for the terms of a mean."""
    a, b, error_df, df = (count - 1) / 2, alpha0 + 1, 2 * alpha0 + 1, 2 * alpha0 + count

    def compute_odds_cdf(odds: Array) -> Array:
        if a < b:  # the smaller share keeps its digits
            return special.betainc(a, b, odds / (1 + odds))
        return 1 - special.betainc(b, a, 1 / (1 + odds))

    exact = _Cdfs(partial(_compute_t_cdf, error_df), compute_odds_cdf, partial(_compute_t_cdf, df))
    if not is_interpolated:
        return exact
    spread = np.sqrt(1 / a + 1 / b)
    of_log_odds = fit_spline(lambda x: exact.of_odds(np.exp(x)), np.log(a / b), spread, 4.5)
    log_cdf = fit_spline(lambda x: np.log(exact.of_posterior(x) + 1e-300), 0, df**-0.5, 26)
    return _Cdfs(
        fit_spline(exact.of_error, 0, error_df**-0.5, 26),
        lambda odds: of_log_odds(np.log(odds + 1e-300)),
        lambda x: np.exp(log_cdf(x)),
    )


def _compute_log_masses(
    law: StudentT, cdf: Callable[[Array], Array], starts: Array, lengths: Array
) -> Array:
    """The log probabilities of intervals whose midpoints are not below the center, 0."""
    near, far = cdf(-starts), cdf(-starts - lengths)
    log_masses = to_array(logs.log(np.maximum(near - far, 0)))
    if (is_narrow := near - far < near / 100).any():  # subtraction would lose digits
        nodes, weights = _NARROW_RULE
        log_densities = law._logpdf(to_column(starts[is_narrow]) + lengths[is_narrow, None] * nodes)
        means = np.exp(log_densities - log_densities[:, 1:2]) @ weights
        log_masses[is_narrow] = log_densities[:, 1] + np.log(means * lengths[is_narrow])
    return log_masses


class FavorableBoundary:
    """The curves of an array of points, or of intervals, with their ends in the rows of
    ``bounds``."""

    def __init__(
        self, prior: NormalInverseGamma, count: int, information: float, bounds: Array
    ) -> None:
        self._weight = information * prior.tau0**2
        self._cdfs = _make_cdfs(count, prior.alpha0, len(bounds) > 1)
        self._origin, self._unit = prior.mu0, prior.tau0 * np.sqrt(2 * prior.beta0)
        self._ends = (bounds - self._origin) / self._unit
        self._lengths = (bounds[:, 1] - bounds[:, 0]) / self._unit
        self._is_point = not self._lengths.any()
        before, self._law = (
            StudentT(df, 0.0, df**-0.5) for df in (2 * prior.alpha0, 2 * prior.alpha0 + count)
        )
        starts = np.maximum(self._ends[:, 0], -self._ends[:, 1])
        if self._is_point:
            self._log_priors = before._logpdf(starts)
            log_tops = self._law._logpdf(0.0) - self._log_priors
        else:
            self._log_priors = _compute_log_masses(
                before, partial(_compute_t_cdf, before.df), starts, self._lengths
            )
            masses = np.exp(np.maximum(self._log_priors, -14))
            shares = special.betaincinv(0.5, self._law.df / 2, masses)
            # A small posterior probability is proportional to the interval's length.
            log_tops = np.log(self._lengths * masses / 2) - self._log_priors
            log_tops -= special.logit(shares) / 2
        finite_ends = np.where(np.isfinite(self._ends), self._ends, 0)
        self._reaches = 1e15 * np.hypot(1, abs(finite_ends).max(axis=1))
        quantiles = _list_gain_quantiles(count, prior.alpha0) / (1 + self._weight)
        tops = np.exp(2 * np.minimum(log_tops, np.log(1e15 * self._reaches)))
        self._tops = np.maximum(tops - 1 / (1 + self._weight), quantiles[0])
        squares = finite_ends[..., None] ** 2
        gains = (1 + squares) * quantiles + squares / (self._weight + 2 + 1 / self._weight)
        gains[..., 0] = quantiles[0]
        edges = np.arccosh(np.sqrt(np.maximum(self._tops[:, None, None] / gains, 1)))
        edges = np.sort(np.pad(edges, ((0, 0), (0, 0), (1, 0))))
        self._edges = edges * np.isfinite(self._ends)[..., None]
        self._panel_cache: dict[tuple[int, int, float, float], Array] = {}

    def _find_overhangs(self, rows: Indices, widths: Array) -> Array:
        """How far beyond a hypothesis m lies when RB = 1, as a multiple of s."""
        law, lengths, log_priors = self._law, self._lengths[rows] / widths, self._log_priors[rows]
        if np.isinf(self._lengths).all():
            return to_array(-law.spread * special.stdtrit(law.df, np.exp(log_priors)))
        log_levels = log_priors + (np.log(widths) if self._is_point else -np.log(lengths))
        falls = np.maximum(law._logpdf(0.0) - log_levels, 0)
        distances = np.sqrt(np.expm1(2 * falls / (law.df + 1)))
        if self._is_point:
            return to_array(distances)
        # The interval holds a point at which the density is its mean, and less than a whole tail.
        one_sided = -law.spread * special.stdtrit(law.df, np.exp(self._log_priors))[rows]
        return find_roots(
            lambda x, i: (
                _compute_log_masses(law, self._cdfs.of_posterior, x, lengths[i]) - log_priors[i]
            ),
            np.maximum(distances - lengths, -lengths / 2),
            np.minimum(distances, one_sided),
        )

    def _trace(self, rows: Indices, sides: Indices, angles: Array) -> tuple[Array, Array]:
        """The estimate, and the residual sum of squares over 2β₀, at a row of θ for each curve."""
        gains, weight = self._tops[rows, None] / np.cosh(angles) ** 2, self._weight
        widths = np.sqrt(gains + 1 / (1 + weight))
        overhangs = self._find_overhangs(rows.repeat(angles.shape[1]), widths.ravel())
        steps = (2 * sides[:, None] - 1) * widths * overhangs.reshape(angles.shape)
        centers = self._ends[rows, sides, None] + steps
        return centers * (1 + 1 / weight), (1 + weight) * (gains - centers**2 / weight)

    def _trace_panels(self, rows: Indices, sides: Indices, angles: Array) -> Array:
        """`_trace` for panels. An interval's needs roots, so each panel is traced only once."""
        if self._is_point:
            return to_array(self._trace(rows, sides, angles))
        keys = list(zip(rows.tolist(), sides.tolist(), *angles[:, [0, -1]].T.tolist(), strict=True))
        if new := [i for i, key in enumerate(keys) if key not in self._panel_cache]:
            traces = np.stack(self._trace(rows[new], sides[new], angles[new]), axis=1)
            self._panel_cache.update(zip([keys[i] for i in new], traces, strict=True))
        return to_array([self._panel_cache[key] for key in keys]).swapaxes(0, 1)

    def _may_skip_data(self, rows: Indices, angles: Array, estimates: Array) -> Mask:
        """Whether a panel could dip into the possible data, or cross them, between two nodes.
        Those have a cosine m/√(weight·g) from -1 to 1, which is a narrow band if data are few."""
        scales = np.sqrt(self._weight / self._tops[rows, None]) / (1 + self._weight)
        cosines = estimates * scales * np.cosh(angles)
        sizes, steps = abs(cosines), abs(np.diff(cosines))
        crosses = (np.diff(np.sign(cosines)) != 0) & (steps > 0.3)
        reaches = np.maximum(steps[:, :-1], steps[:, 1:])
        dips = (np.diff(np.sign(np.diff(sizes))) > 0) & (np.diff(np.sign(np.diff(cosines))) != 0)
        dips &= (sizes[:, 1:-1] - reaches < 1) & (reaches > 0.02)
        return np.asarray(crosses.any(axis=1) | dips.any(axis=1))

    def _standardize(self, estimates: Array, squares: Array, truths: Array) -> tuple[Array, Array]:
        """The error of the estimate and the sum of squares, on the scale of σ given the truth."""
        errors, rates = (estimates - truths) * np.sqrt(self._weight), 1 + truths**2
        return errors / np.sqrt(rates), np.clip(squares, 0, 1e300) / rates

    def _compute_cdfs(self, errors: Array, odds: Array) -> tuple[Array, Array]:
        return self._cdfs.of_error(errors), self._cdfs.of_odds(odds)

    @cached_property
    def _top_estimates(self) -> Array:
        curves, sides = np.indices(self._ends.shape).reshape(2, -1)
        return self._trace(curves, sides, np.zeros((len(sides), 1)))[0].reshape(-1, 2)

    def _integrate_top(self, rows: Indices, truths: Array) -> Array:
        """The line that closes a curve which is cut off, or has only one side."""
        ends = self._top_estimates[rows].T
        nearest, weight = np.clip(truths, *ends), self._weight
        squares = (1 + weight) * self._tops[rows] - nearest**2 * (weight / (1 + weight))
        errors, squares = self._standardize(np.vstack([ends, nearest]), squares, truths)
        f, g = self._compute_cdfs(errors[:2], squares / (1 + errors[2] ** 2))
        return to_array((f[1] - f[0]) * g)

    def _integrate_panels(
        self, errors: Array, squares: Array, tolerance: float
    ) -> tuple[Array, Array]:
        """∫ G dF along each row of nodes, and its estimated error."""
        # Bounds show where F or G is constant, which spares the other nodes. G may peak between
        # two nodes, where the error passes through 0.
        corners = to_array([errors.min(axis=1), errors.max(axis=1), *errors[:, [0, -1]].T])
        odds = squares / (1 + errors**2)
        greatest = squares.max(axis=1) / (1 + np.clip(0, corners[0], corners[1]) ** 2)
        f, g = self._compute_cdfs(corners, to_array([odds.min(axis=1), greatest]))
        terms, uncertainties = g[0] * (f[3] - f[2]), np.zeros(len(errors))
        widths, heights = f[1] - f[0], g[1] - g[0]
        varies = widths * heights > tolerance / 8
        f, g = self._compute_cdfs(errors[varies], odds[varies])
        terms[varies] = np.einsum("ij,ij->i", g @ _STIELTJES_WEIGHTS, f)
        uncertainties[varies] = _estimate_errors(f) * heights[varies]
        uncertainties[varies] += _estimate_errors(g) * widths[varies]
        return terms, uncertainties

    @use_one_blas_thread()
    @np.errstate(over="ignore")
    def compute_probabilities(self, rows: Indices, truths: Array, tolerance: float) -> Array:
        """P(RB > 1) for each row's hypothesis, given each true mean."""
        reaches = self._reaches[rows]  # beyond these, the probability is at its limit
        truths = np.clip((truths - self._origin) / self._unit, -reaches, reaches)
        totals = self._integrate_top(rows, truths)
        # True means share their hypothesis's panels, so each root is found once.
        distinct, rows = np.unique(rows, return_inverse=True)
        edges = self._edges[distinct]
        is_open = np.diff(edges) > 0
        curves, sides, _ = np.nonzero(is_open)
        curves, lows, highs = distinct[curves], edges[..., :-1][is_open], edges[..., 1:][is_open]
        pairs = np.nonzero(is_open[rows])[0]
        panels = (np.cumsum(is_open).reshape(is_open.shape) - 1)[rows][is_open[rows]]
        for depth in range(_MAX_DEPTH, -1, -1):
            if not len(pairs):
                break
            angles = lows[:, None] + (highs - lows)[:, None] * ((NODES + 1) / 2)
            estimates, squares = self._trace_panels(curves, sides, angles)
            arguments = self._standardize(estimates[panels], squares[panels], truths[pairs, None])
            terms, errors = self._integrate_panels(*arguments, tolerance)
            split = (
                (errors > tolerance) | self._may_skip_data(curves, angles, estimates)[panels]
            ) & (depth > 0)
            totals += np.bincount(pairs, terms * ~split * (2 * sides[panels] - 1), len(totals))
            parents, children = np.unique(panels[split], return_inverse=True)
            pairs, panels = np.tile(pairs[split], 2), np.append(children, children + len(parents))
            lows, highs, parents = halve(lows[parents], highs[parents], parents)
            curves, sides = curves[parents], sides[parents]
        return totals
