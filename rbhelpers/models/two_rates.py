"""Events in two groups with known exposures, with interest in the ratio ψ = λ₁/λ₂ of their rates.

Under gamma priors ψ is a scaled beta prime, before and after the data. Given ψ, λ₂ is gamma, so
one count is negative binomial, and so is the other given that one.
"""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, Self

import numpy as np
from scipy import special, stats

from rbhelpers.distributions.adapter import as_distribution
from rbhelpers.distributions.beta_contrast import ContrastDistribution
from rbhelpers.distributions.contrasts import RiskRatio
from rbhelpers.distributions.families import Gamma
from rbhelpers.distributions.student import BetaPrime
from rbhelpers.models.poisson import Poisson
from rbhelpers.models.two_groups import GROUP_NAMES, TwoGroupModel, TwoGroupStudy
from rbhelpers.numerics import logs, tails
from rbhelpers.numerics.arrays import Array, Indices, Interval, Values, to_array
from rbhelpers.numerics.peak_runs import find_favorable_runs
from rbhelpers.numerics.piecewise_monotone import PiecewiseMonotone
from rbhelpers.numerics.progress import track_progress
from rbhelpers.numerics.ties import TIE_TOLERANCE
from rbhelpers.sampling.contrast_posteriors import tabulate_ratios
from rbhelpers.sampling.pair_tables import integrate_runs, list_smoothed_rows
from rbhelpers.sampling.protocol import Rows
from rbhelpers.updates.continuous import ContinuousUpdate
from rbhelpers.updates.hypotheses import RealSpace
from rbhelpers.updates.posterior_table import PosteriorTable
from rbhelpers.validation import (
    reject_observations,
    validate_integer,
    validate_pair,
    validate_positive,
)

_MAX_COUNT, _MAX_RULE_COUNT = 1e12, 200_000
_TIE = 10 * TIE_TOLERANCE


class GammaRatio(BetaPrime, ContrastDistribution):
    """The shapes are the gammas', and the unit is the second's rate over the first's."""

    contrast = RiskRatio()  # for its range and its log scale

    @property
    def probes(self) -> Array:
        # Where the prior is narrow, the counts' laws still change far beyond its landmarks.
        values = np.append(self.landmarks, self.unit * 4.0 ** np.arange(-5, 6))
        return np.union1d(np.clip(values, *self.contrast.limits), self.contrast.limits)

    def compute_log_size(self, low: Values, high: Values) -> Array:
        """The log probability of intervals, or the log density of log ψ at points: precise enough
        for the sign of log RB."""
        if np.any(low < high):
            low, high, _ = np.broadcast_arrays(low, high, self.alpha)
            return self.log_mass(low, high)
        log_odds = logs.log(np.clip(low, 1e-100, 1e100)) - np.log(self.unit)
        a, b = self.alpha, self.beta
        log_kernel = a * special.log_expit(log_odds) + b * special.log_expit(-log_odds)
        return to_array(
            log_kernel - special.gammaln(a) - special.gammaln(b) + special.gammaln(a + b)
        )

    def list_spaced_values(self, count: int) -> Array:
        values = self._quantile((np.arange(count) + 0.5) / count, upper=False)
        return np.unique(np.clip(values, *self.contrast.limits))


@dataclass(frozen=True)
class EventCount:
    """The `CountLaw` of one group."""

    study: Poisson

    def compute_log_predictive(self, counts: Array) -> Array:
        return to_array(self.study.prior_predictive.logpdf(counts))

    @cached_property
    def n(self) -> int:
        return find_max_count(self.study.prior.shape, self.study.n / self.study.prior.rate)

    def list_counts(self, limit: int, *, log_floor: float = 0) -> tuple[Array, Array]:
        last = self.n
        while log_floor and self.compute_log_predictive(to_array(last)) > log_floor - 30:
            last += last // 3 + 1
        return _list_counts(last, limit, self.study.prior.shape)


def find_max_count(shape: float, odds: float) -> int:
    """The negative binomial count beyond which the probability is below 1e-11."""
    if not odds * (shape + 10 * np.sqrt(shape) + 25) < _MAX_COUNT:
        raise ValueError(
            f"exposure and prior must predict fewer than {_MAX_COUNT:g} events, but the prior's"
            f" scale times the exposure is {odds:.3g}"
        )
    return int(stats.nbinom.isf(1e-11, shape, 1 / (1 + odds))) + 2


def _list_counts(last: int, limit: int, shape: float) -> tuple[Array, Array]:
    """Every count up to about ``limit``, then geometric steps; and their trapezoid weights."""
    # A negative binomial's standard deviation is at least its mean over √shape.
    step = min(max(5 / limit, 1e-4), 0.5 / np.sqrt(shape))
    start = min(last, limit if last <= limit or limit > 1000 else int(1 / step))
    spaced = start * np.exp(np.arange(0, np.log(last / start) + step, step))
    counts = np.union1d(np.arange(start + 1.0), spaced.round())
    return counts, to_array(np.gradient(counts))


@dataclass(frozen=True, eq=False)
class RateTables:
    """`PairTables` whose ``rows``, with weights ``widths``, are counts of the group ``axis``."""

    model: "TwoRatesModel"
    axis: int
    rows: Array
    widths: Array

    @property
    def prior(self) -> GammaRatio:
        return self.model.marginal

    def with_rows(self, rows: Array, widths: Array) -> Self:
        return replace(self, rows=rows, widths=widths)

    def find_runs(self, hypotheses: Array) -> Array:
        bounds = np.repeat(hypotheses, len(self.rows), axis=0)
        own, is_point = np.tile(self.rows, len(hypotheses)), bounds[0, 0] == bounds[0, 1]
        log_priors = self.prior.compute_log_size(*hypotheses.T).repeat(len(self.rows))

        def compute_margins(counts: Array, active: Indices) -> Array:
            pair = (counts, own[active])[:: 2 * self.axis - 1]
            posteriors = self.model.get_posterior(*pair)
            return posteriors.compute_log_size(*bounds[active].T) - log_priors[active]

        # RB peaks near the count whose posterior is centered on the hypothesis.
        centers = np.sqrt(np.clip(bounds, 1e-100, 1e100).prod(axis=1))
        ratios = (centers / self.model.get_posterior(0, 0).unit) ** (2 * self.axis - 1)
        shapes = own + self.model.prior[self.axis].shape
        peaks = np.minimum(ratios * shapes, 10 * _MAX_COUNT)
        spreads = np.sqrt(peaks * (1 + peaks / shapes)) + 1
        peaks -= self.model.prior[1 - self.axis].shape
        is_smooth = np.tile(list_smoothed_rows(self.widths, is_point), len(hypotheses))
        tolerance = self.model.get_tolerance(is_point)
        ends = find_favorable_runs(
            compute_margins, peaks, spreads, 10 * _MAX_COUNT, tolerance, is_smooth
        )
        return np.moveaxis(ends.reshape(2, 2, len(hypotheses), -1), 2, 0)

    def compute_probabilities(self, runs: Array, truths: Array) -> Array:
        # Errors of 1e-5 are small beside a sparse subset's; otherwise they stay below 2e-9.
        is_sparse = len(self.rows) < min(1000, self.rows[-1])
        order, reach, large_shape = (4, 2.9, 20) if is_sparse else (8, 4.4, 5000)
        if truths[0, 0] < truths[0, 1]:
            return integrate_runs(self, runs, truths[0], 10 / np.sqrt(self.rows[-1]), order)
        shapes = self.model.total_shape + self.rows
        log_ways = np.log(self.widths / shapes) - special.betaln(shapes[0], self.rows + 1)
        runs = np.broadcast_to(runs, (len(truths), *runs.shape[1:]))
        sums, pairs = np.zeros(runs.shape[:2]), np.argwhere(runs[:, :, 1].any(axis=2))
        length = 1 + 20_000 // len(shapes)
        for start in track_progress(range(0, len(pairs), length), "Values"):
            truth, stack = pairs[start : start + length].T
            row_odds, odds = self.model.compute_odds(truths[truth, :1])[[self.axis, 1 - self.axis]]
            weights = special.softmax(log_ways - self.rows * np.log1p(1 / row_odds), axis=1)
            ends, odds = runs[truth, stack].swapaxes(0, 1), odds / (1 + row_odds)  # given the row
            # On this scale the standard deviation is ½, and only near ends need a beta function.
            gaps = (np.arcsinh(np.sqrt(ends / shapes)) - np.arcsinh(np.sqrt(odds))) * np.sqrt(
                shapes
            )
            below = to_array(gaps > 0)
            is_near = (ends > 0) & (abs(gaps + 0.4) < reach) & (weights > 1e-10 / len(shapes))
            a, b, x = (np.broadcast_to(each, ends.shape)[is_near] for each in (shapes, ends, odds))
            near, is_tiny = tails.approximate_beta_cdf(a, b, 1 / (1 + x), large_shape), x < 1e-5
            near[is_tiny] = 1 - tails.beta_cdf(b[is_tiny], a[is_tiny], (x / (1 + x))[is_tiny])
            below[is_near] = near
            sums[truth, stack] = ((below[1] - below[0]) * weights).sum(axis=1)
        return sums


@dataclass(frozen=True, eq=False)
class TwoRatesModel(TwoGroupModel):
    """Each group's sample is of counts over equal shares of its exposure."""

    size_name = "exposure"
    search_tolerance = 1e-8

    @cached_property
    def groups(self) -> tuple[Poisson, Poisson]:
        return Poisson(self.n[0], self.prior[0]), Poisson(self.n[1], self.prior[1])

    @cached_property
    def count_laws(self) -> tuple[EventCount, EventCount]:
        return EventCount(self.groups[0]), EventCount(self.groups[1])

    @cached_property
    def marginal(self) -> GammaRatio:
        first, second = self.prior
        return GammaRatio(first.shape, second.shape, second.rate / first.rate)

    @cached_property
    def space(self) -> RealSpace:
        return RealSpace("λ₁/λ₂", self.marginal, (0.0, np.inf))

    @property
    def total_shape(self) -> float:
        """The shape of the prior of λ₂ given ψ."""
        return float(self.prior[0].shape + self.prior[1].shape)

    def with_size(self, n: Any) -> Self:
        first, second = (validate_positive("exposure", t) for t in validate_pair("exposure", n))
        return replace(self, n=(first, second))

    def with_prior(self, prior: Any, name: str = "prior") -> Self:
        laws = tuple(as_distribution(each, name) for each in validate_pair(name, prior))
        for law in laws:
            if not isinstance(law, Gamma):
                raise TypeError(
                    f"{name} must be a pair of gamma distributions, such as stats.gamma(2,"
                    f" scale=0.1), not {law}; for another prior, use rb.from_draws"
                )
        return replace(self, prior=laws)

    def widen_prior(self, factor: float) -> list[Gamma]:
        """Each keeps its mode. Keeping the mean would concentrate it near 0."""
        shapes = (min(each.shape, 1 + (each.shape - 1) / factor**2) for each in self.prior)
        return [Gamma(a, each.rate / factor**2) for a, each in zip(shapes, self.prior, strict=True)]

    def describe(self) -> tuple[str, Rows]:
        groups = zip(GROUP_NAMES, self.n, self.prior, strict=True)
        return "Study of the ratio of two rates", [
            (f"{name} group", f"exposure {t:,.10g}, prior {prior}") for name, t, prior in groups
        ]

    def describe_statistic(self, statistic: tuple[int, int]) -> str:
        pairs = zip(statistic, self.n, strict=True)
        return " against ".join(f"{count:,} in exposure {t:,.10g}" for count, t in pairs)

    def validate_count(self, group: int, count: Any) -> int:
        return validate_integer(f"counts[{group}]", count, 0, 10**9)

    def validate_samples(self, samples: tuple[Array, Array]) -> None:
        for name, values in zip(GROUP_NAMES, samples, strict=True):
            if not len(values):
                raise ValueError(f"{name} must have at least one count, not 0")
            is_invalid = (values < 0) | (values % 1 != 0)
            reject_observations(values, is_invalid, "whole numbers, 0 or more", name)

    def get_posterior(self, first: Values, second: Values) -> GammaRatio:
        """For two counts, or arrays of them."""
        unit = (self.prior[1].rate + self.n[1]) / (self.prior[0].rate + self.n[0])
        return GammaRatio(self.marginal.alpha + first, self.marginal.beta + second, unit)

    def _compute_log_ratio(self, first: Values, second: Values, psi: Values) -> Array:
        inside = np.clip(psi, 1e-200, 1e200)  # RB has reached its limit there
        log_ratio = self.get_posterior(first, second)._logpdf(inside) - self.marginal._logpdf(
            inside
        )
        log_ratio = np.where(abs(log_ratio) <= _TIE, 0, log_ratio)
        return np.where((psi == 0) & (first > 0), -np.inf, log_ratio)

    def update(self, statistic: Any) -> ContinuousUpdate:
        first, second = map(float, statistic)
        prior, posterior = self.marginal, self.get_posterior(first, second)
        evaluate = partial(self._compute_log_ratio, first, second)
        # With x = ψ/posterior.unit, RB's derivative has the sign of first·shift + slope·x -
        # second·x², so RB turns once at most.
        shift = np.float64(prior.unit / posterior.unit)
        slope = first - second * shift + self.total_shape * (1 - shift)
        root = np.sqrt(slope**2 + 4 * first * second * shift)
        with np.errstate(divide="ignore", invalid="ignore"):
            x = (slope + root) / (2 * second) if slope > 0 else 2 * first * shift / (root - slope)
        knots = sorted({0.0, float(np.nan_to_num(x * posterior.unit, posinf=np.inf)), np.inf})
        limits = (-np.inf, -np.inf if second else float(evaluate(np.inf)))
        curve = PiecewiseMonotone(evaluate, tuple(knots), posterior.scale, limits)
        return ContinuousUpdate(self.space, posterior, evaluate, curve)

    def get_tolerance(self, is_point: bool) -> float:
        """The margin within which RB is tied with 1."""
        return _TIE * (1 + self.total_shape / 10) if is_point else 100 * _TIE

    def compute_log_ratios(self, hypothesis: Interval, statistics: Array) -> Array:
        margins = self.get_posterior(*statistics.T).compute_log_size(*hypothesis)
        margins -= self.marginal.compute_log_size(*hypothesis)
        return margins * (abs(margins) > self.get_tolerance(hypothesis[0] == hypothesis[1]))

    def compute_odds(self, psi: Values) -> Array:
        """Given ψ, the mean of each count over ``total_shape``."""
        psi = np.clip(psi, 1e-100, 1e100)
        rate = self.prior[0].rate * psi + self.prior[1].rate
        return to_array([self.n[0] * psi / rate, self.n[1] / rate])

    def draw_statistics(self, psi: Array, rng: np.random.Generator) -> Array:
        return to_array(
            rng.poisson(rng.gamma(self.total_shape, size=len(psi)) * self.compute_odds(psi)).T
        )

    def make_tables(self, row_limit: int, focus: Interval | None = None) -> RateTables:
        # Rows of the smaller count are fewer, and leave the finer lattice to the runs.
        center = np.clip(
            self.marginal.alpha / self.marginal.beta * self.marginal.unit,
            *(focus or self.marginal.support),
        )
        axis = int(np.argmin(self.compute_odds(center)))
        lasts = [
            find_max_count(self.total_shape, t / each.rate)
            for t, each in zip(self.n, self.prior, strict=True)
        ]
        return RateTables(self, axis, *_list_counts(lasts[axis], row_limit, self.total_shape))

    def get_row_limit(self, hypothesis: Interval) -> int:
        is_point = hypothesis[0] == hypothesis[1]
        if self.is_coarse:
            return 4000 if is_point else 350
        return 600_000 if is_point else 10_000

    def has_smooth_biases(self, term_count: float) -> bool:
        return min(law.n for law in self.count_laws) > max(4000 / term_count, 30)

    def tabulate_outcomes(self, psi: float) -> tuple[Array, Array]:
        odds, shape = self.compute_odds(psi), self.total_shape
        lasts = [find_max_count(shape, each) for each in odds]
        if lasts[0] > _MAX_RULE_COUNT:
            raise ValueError(
                f"exposure and prior must allow at most {_MAX_RULE_COUNT:,} events in the first"
                f" group for risk and coverage, not {lasts[0]:,}"
            )
        rows, widths = _list_counts(lasts[1], 101, shape)
        weights = widths * stats.nbinom.pmf(rows, shape, 1 / (1 + odds[1]))
        columns, sizes = np.arange(lasts[0] + 1.0), shape + rows[:, None]
        steps = np.log((sizes + columns[:-1]) / columns[1:] * (odds[0] / (1 + odds.sum())))
        table = special.softmax(np.pad(steps.cumsum(axis=1), ((0, 0), (1, 0))), axis=1)
        return rows, table * (weights / weights.sum())[:, None]

    def tabulate_posteriors(self, statistics: Array) -> PosteriorTable:
        return tabulate_ratios(self.marginal, self.get_posterior(*statistics.T[..., None]))


@dataclass(frozen=True, init=False, repr=False, eq=False)
class TwoRates(TwoGroupStudy):
    """Events at rates λ₁ and λ₂ over known exposures, with interest in the rate ratio λ₁/λ₂.

    ``delta`` is a distance between ratios. ``sample_size`` searches whole amounts of exposure, the
    same in each group. The model check is of each group's dispersion. With no events in the second
    group, the estimate can be infinite. A sample is of counts over equal shares of its group's
    exposure.

    Parameters
    ----------
    exposure : (float, float) or float
    prior : pair of gamma distributions, or one for both
        Independent priors on λ₁ and λ₂, such as :func:`elicit_gamma` gives.

    Notes
    -----
    Nothing is simulated, but large sums take a subset of their terms:

    - A point's biases are exact to 1e-8. Those of an interval or a cell are too, while the prior
      allows at most 10,000 events in the smaller group; beyond that the error is about 2e-5.
    - The biases for estimation, and bias curves of over 100 values, are within about 1e-3.
    - A coverage is within about 2e-3, and a risk within 0.5%.

    Examples
    --------
    >>> study = rb.TwoRates(exposure=(100, 150), prior=stats.gamma(2, scale=0.1))
    >>> round(study.observe(counts=(12, 20)).assess(1).ratio, 4)
    3.0104
    """

    _sampling: TwoRatesModel

    def __init__(self, exposure: Any, prior: Any) -> None:
        super().__init__(TwoRatesModel(exposure, prior).with_size(exposure).with_prior(prior))

    @property
    def exposure(self) -> tuple[float, float]:
        """The amount of data in each group; ``n`` is the same."""
        return self._sampling.n
