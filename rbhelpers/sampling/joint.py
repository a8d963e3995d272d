"""A model together with a prior. Quadrature serves any prior; conjugate pairs subclass this."""

from dataclasses import dataclass
from functools import cached_property, partial
from typing import ClassVar, cast

import numpy as np

from rbhelpers.distributions.base import Distribution
from rbhelpers.distributions.numerical import Numerical
from rbhelpers.numerics.arrays import (
    EPSILON,
    Array,
    Indices,
    Mask,
    Values,
    sort_within,
    subdivide,
    to_array,
)
from rbhelpers.numerics.interpolation import Interpolant
from rbhelpers.numerics.piecewise_monotone import PiecewiseMonotone
from rbhelpers.numerics.quadrature import SPREADS, log_integrals, make_edges
from rbhelpers.numerics.ties import get_tie_tolerance
from rbhelpers.sampling.model import Model
from rbhelpers.updates.posterior_table import PosteriorTable

_MAX_ENUMERATED_COUNT = 600
_END_COUNT = 100
_WINDOW, _NEGLIGIBLE_DROP = to_array([-16, 16]), 36


@dataclass(frozen=True)
class Joint:
    """The joint distribution of the parameter θ and the sufficient statistic T.

    Methods that take t broadcast over arrays, except :meth:`posterior`.
    """

    model: Model
    prior: Distribution

    # Two logs that differ by less than this are tied.
    tolerance: ClassVar[float] = get_tie_tolerance(is_closed_form=False)

    @property
    def max_outcome_count(self) -> int:
        """How many outcomes a calculation may visit one by one."""
        return 10**6 if isinstance(self, Conjugate) or self.is_smooth else 10**4

    def log_gain(self, t: Values) -> Array:
        """log[ max f(t | θ) / m(t) ]: the log relative belief ratio at the likelihood's peak."""
        if not self.model.discrete or np.ndim(self.model.n):
            return self._integrate_gains(to_array(t))
        counts, inverse = np.unique(t, return_inverse=True)
        if new := [count for count in counts.tolist() if count not in self._gain_cache]:
            gains = self._integrate_gains(to_array(new))
            self._gain_cache.update(zip(new, gains.tolist(), strict=True))
        return to_array(to_array([self._gain_cache[count] for count in counts.tolist()])[inverse])

    def _integrate_gains(self, t: Array) -> Array:
        """Most of the prior's range adds nothing, unless the data conflict with it. Beyond a window
        the integral is at most the likelihood at the window's end."""
        support = self.prior.support
        with np.errstate(invalid="ignore"):
            ends = [np.clip(self.model.values_near(t, side), *support) for side in _WINDOW]
            drops = [
                np.where(x == end, np.inf, self.model.drop(x, t))
                for x, end in zip(ends, support, strict=True)
            ]
        log_areas = self._log_area(t, *ends)
        if (is_open := ~(log_areas > _NEGLIGIBLE_DROP - np.minimum(*drops))).any():
            t, sizes = (each[is_open] for each in np.broadcast_arrays(t, self.model.n))
            model = self.model.resized(sizes) if np.ndim(self.model.n) else self.model
            log_areas[is_open] = Joint(model, self.prior)._log_area(t, *support)
        return to_array(self.prior.log_total - log_areas)

    @cached_property
    def _gain_cache(self) -> dict[float, float]:
        """Searches and simulations visit the same counts many times."""
        return {}

    def interpolate(self, outcomes: Array) -> "Joint":
        """The same distribution, with :meth:`log_gain` interpolated across these values of T."""
        low, high = outcomes.min(), outcomes.max()
        if self.model.discrete:  # near an end of its range, the function is too sharply curved
            first, last = self.model.outcomes
            low, high = max(low, first + _END_COUNT), min(high, last - _END_COUNT)
            if high - low < 2 * _END_COUNT or not self.is_smooth:
                return self
            outcomes = low + np.geomspace(_END_COUNT, high - low, 8)[:-1]
        edges = np.concatenate([[low, high], np.ravel(outcomes), self.outcome_landmarks[::4]])
        edges = sort_within(edges, low, high)
        gains = Interpolant.fit(self.log_gain, edges, 10 * self.tolerance)
        return self if gains is None else InterpolatedJoint(self.model, self.prior, gains)

    @cached_property
    def is_smooth(self) -> bool:
        """Whether the likelihood is defined between the values of T, as the built-in ones are."""
        median = float(self.prior.median())
        halfway = np.floor(self.model.center(median)) + 0.5
        return not self.model.discrete or bool(
            np.isfinite(self.model.log_likelihood(median, halfway))
        )

    def _log_area(self, t: Values, low: Values, high: Values) -> Array:
        """log ∫ π(θ) f(t | θ)/max f over [low, high]."""
        shape = np.broadcast(t, low, high, self.model.n).shape
        t, low, high, n = (
            np.broadcast_to(v, shape).reshape(-1, 1) for v in (to_array(t), low, high, self.model.n)
        )

        def log_integrand(theta: Array, rows: Indices) -> Array:
            return self.prior.log_integrand(theta) - self.model.resized(n[rows]).drop(
                theta, t[rows]
            )

        landmarks = self._merge_landmarks(self.model.resized(n).values_near(t, SPREADS))
        return log_integrals(log_integrand, make_edges(landmarks, low, high)).reshape(shape)

    def _merge_landmarks(self, of_likelihood: Array) -> Array:
        of_prior = self.prior.landmarks
        of_likelihood = np.where(np.isfinite(of_likelihood), of_likelihood, of_prior[0])
        return np.hstack(
            [of_likelihood, np.broadcast_to(of_prior, (len(of_likelihood), len(of_prior)))]
        )

    def log_ratio(self, theta: Values, t: Values, log_gain: Values | None = None) -> Array:
        """log RB(θ | t), exactly 0 where only rounding would separate it from 0."""
        gain = self.log_gain(t) if log_gain is None else log_gain
        log_ratio = gain - self.model.drop(theta, t)
        return np.where(
            abs(log_ratio) <= 10 * self.tolerance * np.minimum(gain, 1) + 16 * EPSILON * gain,
            0.0,
            log_ratio,
        )

    def posterior(self, t: float) -> Distribution:
        """The distribution of θ given T = t."""
        model, prior = self.model, self.prior
        posterior = Numerical(
            partial(self._log_kernel, t),
            prior.support,
            self._merge_landmarks(model.values_near(to_array([[t]]), SPREADS))[0],
            partial(self._log_integrand, t),
        )
        best = float(np.clip(model.estimate(t), *prior.support))
        if (
            np.isfinite(best)
            and prior.logpdf(best) == -np.inf
            and prior.logpdf(posterior.median()) < -600
        ):
            raise ValueError(
                f"the density of the prior {prior} underflows to 0 near the data's estimate,"
                f" {best:g}, so the posterior cannot be computed; the prior conflicts badly with"
                " the data"
            )
        return posterior

    def _log_kernel(self, t: float, theta: Values) -> Array:
        with np.errstate(invalid="ignore"):  # an infinite density times a zero likelihood
            log_kernel = self.prior.logpdf(theta) - self.model.drop(theta, t)
        return np.where(np.isnan(log_kernel), -np.inf, log_kernel)

    def _log_integrand(self, t: float, theta: Array) -> Array:
        return self.prior.log_integrand(theta) - self.model.drop(theta, t)

    def tabulate_posteriors(self, statistics: Array) -> PosteriorTable:
        """The posteriors of many values of T."""
        t = statistics[:, None]
        landmarks = self._merge_landmarks(self.model.values_near(t, SPREADS))
        edges = make_edges(landmarks, *(np.full(len(t), end) for end in self.prior.support))
        return PosteriorTable.integrate(
            self.prior.log_integrand, lambda theta, rows: -self.model.drop(theta, t[rows]), edges
        )

    def log_posterior_mass(self, t: Values, low: Values, high: Values) -> Array:
        """log Π(low ≤ θ ≤ high | t)."""
        low, high = (np.clip(end, *self.prior.support) for end in (low, high))
        return self._log_area(t, low, high) + self.log_gain(t) - self.prior.log_total

    def compute_posterior_mass(self, t: Values, low: Values, high: Values) -> Array:
        """Π(low ≤ θ ≤ high | t), to absolute precision."""
        return np.exp(self.log_posterior_mass(t, low, high))

    def log_predictive(self, t: Values) -> Array:
        """log m(t), the prior predictive probability or density."""
        return self.model.log_peak(t) - self.log_gain(t)

    def log_joint_mass(self, first: Values, last: Values, low: Values, high: Values) -> Array:
        """log P(first ≤ T ≤ last and low ≤ θ ≤ high)."""
        shape = np.broadcast(first, last, low, high, self.model.n).shape
        first, last, low, high, n = (
            np.broadcast_to(to_array(v), shape).reshape(-1, 1)
            for v in (first, last, low, high, self.model.n)
        )

        def log_integrand(theta: Array, rows: Indices) -> Array:
            log_chance = self.model.resized(n[rows]).log_chance(first[rows], last[rows], theta)
            return self.prior.log_integrand(theta) + log_chance

        model = self.model.resized(n)
        typical = model.center(self.prior.median())
        near_ends = [
            model.values_near(np.where(np.isfinite(t), t, typical), SPREADS) for t in (first, last)
        ]
        edges = make_edges(self._merge_landmarks(np.hstack(near_ends)), low, high)
        return np.minimum(log_integrals(log_integrand, edges), 0).reshape(shape)

    def log_predictive_mass(self, first: float, last: float) -> float:
        """log M(first ≤ T ≤ last)."""
        return float(self.log_joint_mass(first, last, *self.prior.support))

    def is_no_more_probable(self, t: Values, observed: float) -> Mask:
        """Whether m(t) ≤ m(observed), ties included."""
        return np.asarray(
            self.log_predictive(t) <= self.log_predictive(observed) + 10 * self.tolerance
        )

    @cached_property
    def outcome_landmarks(self) -> Array:
        """Values of T that come near every feature of the prior predictive."""
        marks = self.prior.landmarks
        bulk = np.minimum(self.prior.cdf(marks), self.prior.sf(marks)) > 1e-10
        # At an end of the support the statistic may run off to infinity, as a waiting time does.
        sizes = abs(self.model.center(marks))
        marks = marks[
            bulk
            | (
                np.isin(marks, self.prior.support)
                & (sizes < 1e6 * (sizes[bulk].max(initial=0) + 1))
            )
        ]
        ends = self.model.outcomes_near(marks[[0, len(marks) // 2, -1], None], SPREADS[2:-2])
        return np.unique(np.append(self.model.outcomes_near(marks, to_array(0)), ends))

    @cached_property
    def predictive_knots(self) -> Array:
        """Values of T, from its least to its greatest, between which m(t) is monotone."""
        low, high = self.model.outcomes
        if self.model.discrete and high - low <= _MAX_ENUMERATED_COUNT:
            return to_array(np.arange(low, high + 1))
        snap = np.round if self.model.discrete else to_array
        grid = np.unique(snap(subdivide(self.outcome_landmarks, 4)))
        knots = to_array(
            PiecewiseMonotone.scan(
                lambda t: self.log_predictive(snap(t)), grid, (low, high), 1.0, self.tolerance
            ).knots
        )
        if self.model.discrete:
            knots = np.append(np.round(knots)[:, None] + np.arange(-3, 4), grid)
        return np.unique(np.clip(knots, low, high))

    # A conjugate pair may know these in closed form; None leaves them to the general methods.

    def get_exact_predictive(self) -> Distribution | None:
        """The prior predictive distribution of a continuous T."""
        return None

    def find_exact_favorable_run(self, theta: Values) -> tuple[Array, Array] | None:
        """The least and greatest t with RB(θ | t) ≥ 1."""
        return None

    def compute_exact_log_strength(self, theta: float, t: float) -> float | None:
        """The log of the strength of the evidence about θ."""
        return None


@dataclass(frozen=True)
class InterpolatedJoint(Joint):
    """One quadrature, shared by the thousands of outcomes that an estimation bias visits."""

    gains: Interpolant

    def log_gain(self, t: Values) -> Array:
        t = to_array(t)
        gains, is_inside = (
            np.empty(t.shape),
            (t >= self.gains.edges[0]) & (t <= self.gains.edges[-1]),
        )
        gains[is_inside] = self.gains.evaluate(t[is_inside])
        if not is_inside.all():
            gains[~is_inside] = super().log_gain(t[~is_inside])
        return gains


@dataclass(frozen=True)
class Conjugate(Joint):
    """A joint distribution whose posteriors have a closed form, for whole arrays of t at once."""

    tolerance = get_tie_tolerance(is_closed_form=True)

    def log_posterior_mass(self, t: Values, low: Values, high: Values) -> Array:
        t, low, high, _ = np.broadcast_arrays(t, low, high, self.model.n)
        return self.posterior(cast(float, t)).log_mass(low, high)

    def interpolate(self, outcomes: Array) -> Joint:
        return self
