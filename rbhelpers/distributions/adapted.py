"""SciPy distributions that have no closed form here: any family, and mixtures of them."""

import warnings
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from rbhelpers.distributions.base import Distribution
from rbhelpers.numerics import logs
from rbhelpers.numerics.arrays import (
    EPSILON,
    Array,
    Interval,
    Values,
    sort_within,
    subdivide,
    to_array,
)
from rbhelpers.numerics.piecewise_monotone import complement
from rbhelpers.numerics.roots import bisect_floats

_NEW_STYLE_NAMES = {"sf": "ccdf", "ppf": "icdf", "isf": "iccdf"}


def _round_endpoint(end: float, loc: float) -> float:
    """An end of a support, without the rounding in loc + scale·a: -5e-17 stands for 0."""
    size = max(abs(end), abs(loc))
    if not 0 < size < np.inf:
        return end
    tidy = round(end, 11 - int(np.log10(size))) + 0.0
    return tidy if abs(tidy - end) <= 4 * EPSILON * size else end


class Adapted(Distribution):
    """A continuous SciPy distribution, classic or new-style.

    ``loc`` is its location parameter, and ``jumps`` lists any jumps of its density.
    """

    def __init__(self, source: Any, label: str, loc: float = 0.0, jumps: ArrayLike = ()) -> None:
        self._source, self._label, self._jumps = source, label, to_array(jumps)
        self._ends = low, high = to_array(source.support()).tolist()
        self.support = (_round_endpoint(low, loc), _round_endpoint(high, loc))

    def __repr__(self) -> str:
        return self._label

    @property
    def args(self) -> tuple[float, ...]:
        """The positional arguments of a classic SciPy distribution."""
        return tuple(self._source.args)

    @cached_property
    def components(self) -> list[Interval]:
        # The landmarks include every jump that is known, and bisection finds the others.
        edges = subdivide(self.landmarks, 8)
        middles = (edges[:-1] + edges[1:]) / 2
        is_positive = self._logpdf(middles) > -np.inf
        (changes,) = np.nonzero(is_positive[:-1] != is_positive[1:])
        if not len(changes):
            return [self.support]
        inside, outside = changes + is_positive[changes + 1], changes + is_positive[changes]
        last_positive = bisect_floats(
            lambda x: self._logpdf(x) > -np.inf, middles[inside], middles[outside]
        )
        known = edges[changes + 1]
        ends = np.where(np.isclose(last_positive, known, rtol=1e-12, atol=0), known, last_positive)
        # A density that has fallen to e⁻⁶⁰⁰ beside a zero has underflowed; it has no gap there.
        is_real = self._logpdf(last_positive) > -600
        bounds = [self.support[0], *(_round_endpoint(end, 0) for end in ends), self.support[1]]
        is_real = np.concatenate([[True], is_real, [True]])
        first_gap = int(is_positive[0])
        gaps = [
            (float(bounds[i]), float(bounds[i + 1]))
            for i in range(first_gap, len(bounds) - 1, 2)
            if is_real[i] and is_real[i + 1]
        ]
        return complement(gaps, self.support)

    def _call(self, method: str, *arguments: Values) -> Array:
        if not hasattr(self._source, "dist"):
            method = _NEW_STYLE_NAMES.get(method, method)
        # SciPy warns of overflow on the way to correct zeros in the far tails.
        with np.errstate(all="ignore"), warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return to_array(getattr(self._source, method)(*arguments))

    def _logpdf(self, x: Values) -> Array:
        # New-style distributions are open at their ends; the limit from inside is what is meant.
        inside = np.clip(x, *np.nextafter(self._ends, self._ends[::-1]))
        log_density = self._call("logpdf", np.where(inside == 5e-324, 1e-300, inside))
        for end, _, _ in self.slivers:
            log_density = np.where(x == end, np.inf, log_density)
        return np.where(np.isnan(log_density), -np.inf, log_density)

    def _is_singular(self, end: float) -> bool:
        if np.isinf(end):
            return False
        nearer, farther = self._call(
            "logpdf", end + self._get_sliver_width(end) * to_array([0.5, 1])
        )
        return bool(nearer > farther + 1e-4)

    def log_integrand(self, x: Array) -> Array:
        # A single point of infinite density inside the support holds no probability.
        log_density = super().log_integrand(x)
        return np.where(log_density == np.inf, -np.inf, log_density)

    def _tail(self, x: Values, upper: bool) -> Array:
        for end, exact in zip(self.support, self._ends, strict=True):
            x = x if end == exact else np.where(x == end, exact, x)
        return self._call("sf" if upper else "cdf", x)

    def _log_tails(self, x: Values) -> tuple[Array, Array]:
        # Cells share their edges, and some families take a millisecond for each point.
        (x, inverse), log_tails = np.unique(to_array(x), return_inverse=True), []
        for upper, end in enumerate(self.support):
            log_tail = np.asarray(logs.log(np.maximum(self._tail(x, bool(upper)), 0)))
            # Some families find a small tail as 1 - cdf, and all underflow before the density does.
            doubtful = (
                (log_tail < -12) & (x != end) & all(end != sliver[0] for sliver in self.slivers)
            )
            if doubtful.any():
                ends = np.full(doubtful.sum(), end)
                log_tail[doubtful] = self._integrate(
                    doubtful, *((x[doubtful], ends) if upper else (ends, x[doubtful]))
                )
                log_tail[doubtful] = self._correct_endpoint_tails(
                    log_tail[doubtful], x[doubtful], bool(upper)
                )
            log_tails.append(log_tail[inverse])
        return log_tails[0], log_tails[1]

    def _quantile(self, tail: Values, upper: bool) -> Array:
        return self._clip(self._call("isf" if upper else "ppf", tail))

    def _estimate_quantiles(self) -> Array:
        return sort_within(np.append(super()._estimate_quantiles(), self._jumps), *self.support)

    def mean(self) -> float:
        mean = float(self._call("mean"))
        if not np.isfinite(mean):
            raise ValueError(f"{self} has no mean: its tails are too heavy")
        return mean


class Mixed(Adapted):
    """A ``stats.Mixture``, whose parts each have their own ends and their own scale."""

    def __init__(self, source: Any, label: str, parts: Sequence[Distribution]) -> None:
        super().__init__(source, label)
        self._parts = parts

    def _estimate_quantiles(self) -> Array:
        # A light, narrow part would fall between the quantiles of the whole.
        return np.concatenate([part.landmarks for part in self._parts])

    def log_integrand(self, x: Array) -> Array:
        total = np.full(np.shape(x), -np.inf)
        for weight, part in zip(self._source.weights, self._parts, strict=True):
            inside = part._clip(x)
            term = np.where(inside == x, part.log_integrand(inside), -np.inf)
            total = np.logaddexp(total, logs.log(weight) + term)
        return total
