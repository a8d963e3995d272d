"""The two families that appear when an unknown variance is averaged out."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special

from rbhelpers.distributions.families import Beta, Family
from rbhelpers.formatting import format_location, format_number
from rbhelpers.numerics import logs, tails
from rbhelpers.numerics.arrays import Array, Values, to_array
from rbhelpers.numerics.stirling import LOG_TWO_PI, binomial_deviance, stirling_error


def log_half_step(a: Values) -> Array:
    """log[ Γ(a + ½)/(Γ(a) √a) ], which tends to 0 as a grows."""
    return a * np.log1p(0.5 / a) - 0.5 + (stirling_error(a + 0.5) - stirling_error(a))


def log1p_square(z: Values) -> Array:
    """log(1 + z²), even where z² overflows."""
    if isinstance(z, float) and abs(z) < 1e150:  # a root finder's single points
        return to_array(np.log1p(z * z))[()]
    return np.logaddexp(0, 2 * logs.log(np.abs(to_array(z))))


@dataclass(frozen=True, repr=False)
class StudentT(Family):
    """The distribution of ``center + spread·T``, where T is Student's t with ``df`` degrees of
    freedom."""

    df: Values
    center: Values
    spread: Values
    support = (-np.inf, np.inf)

    def __repr__(self) -> str:
        center = format_location(self.center, self.spread)
        return (
            f"t(df {format_number(self.df)}, center {center}, scale {format_number(self.spread)})"
        )

    @property
    def scale(self) -> float:
        return float(self.spread)

    @cached_property
    def _log_peak(self) -> Array:
        return log_half_step(self.df / 2) - LOG_TWO_PI / 2 - np.log(self.spread)

    @cached_property
    def _unit(self) -> Array:
        return to_array(self.spread * np.sqrt(self.df))[()]

    @np.errstate(over="ignore")
    def _reduce(self, x: Values) -> Array:
        return (x - self.center) / self._unit

    def fall(self, x: Values) -> Array:
        """How far the log density lies below its peak."""
        return (self.df + 1) / 2 * log1p_square(self._reduce(x))

    def _logpdf(self, x: Values) -> Array:
        return self._log_peak - self.fall(x)

    def _log_tails(self, x: Values) -> tuple[Array, Array]:
        z = self._reduce(x)
        log_square = 2 * logs.log(np.abs(to_array(z)))
        both, _ = tails.log_beta_tails(
            self.df / 2, 0.5, special.expit(-log_square), special.expit(log_square)
        )
        near = both - np.log(2)
        far = logs.log_complement(near)
        return np.where(z < 0, near, far), np.where(z < 0, far, near)

    def _quantile(self, tail: Values, upper: bool) -> Array:
        return self._polish(self.unchecked_quantile(tail, upper), tail, upper)

    def unchecked_quantile(self, tail: Values, upper: bool) -> Array:
        step = self.spread * special.stdtrit(self.df, tail)
        return self.center - step if upper else self.center + step

    def _find_turning_points(self) -> list[float]:
        return [float(self.center)]

    def mean(self) -> float:
        if self.df <= 1:
            raise ValueError(f"{self} has no mean: its tails are too heavy")
        return float(self.center)

    def var(self) -> float:
        if self.df <= 2:
            raise ValueError(f"{self} has no variance: its tails are too heavy")
        return float(self.spread**2 * self.df / (self.df - 2))

    def _draw(self, size: int, rng: np.random.Generator) -> Array:
        return to_array(self.center + self.spread * rng.standard_t(self.df, size))


@dataclass(frozen=True, repr=False)
class BetaPrime(Family):
    """The distribution of ``unit``·X/(1 - X), for X ~ beta(``alpha``, ``beta``): a scaled F."""

    alpha: Values
    beta: Values
    unit: Values = 1.0
    support = (0.0, np.inf)

    def __repr__(self) -> str:
        factor = "" if self.unit == 1 else f"{format_number(self.unit)} × "
        return f"{factor}beta prime({format_number(self.alpha)}, {format_number(self.beta)})"

    @property
    def args(self) -> tuple[float, ...]:
        return float(self.alpha), float(self.beta), 0.0, float(self.unit)

    @property
    def scale(self) -> float:
        # The width of the peak: for a small beta, quantiles and moments are infinite.
        center = self.unit * self.alpha / (self.beta + 1)
        return float(center * np.sqrt(1 / self.alpha + 1 / (self.beta + 1)))

    @cached_property
    def _log_constant(self) -> Array:
        return tails.log_beta_constant(self.alpha, self.beta)

    def _to_proportions(self, x: Values) -> tuple[Array, Array]:
        log_odds = logs.log(x) - np.log(self.unit)
        return special.expit(log_odds), special.expit(-log_odds)

    def _logpdf(self, x: Values) -> Array:
        inside = np.clip(x, 1e-300, 1e300)
        fall = binomial_deviance(self.alpha, self.beta, *self._to_proportions(inside)) + np.log(
            inside
        )
        at_zero = Beta(self.alpha, self.beta).logpdf(0) if np.any(x == 0) else 0
        return np.where(x == 0, at_zero - np.log(self.unit), self._log_constant - fall)

    def _log_tails(self, x: Values) -> tuple[Array, Array]:
        return tails.log_beta_tails(self.alpha, self.beta, *self._to_proportions(x))

    def _tail(self, x: Values, upper: bool) -> Array:
        share, rest = self._to_proportions(x)
        if upper:
            return tails.beta_tail(self.beta, self.alpha, rest, share)
        return tails.beta_tail(self.alpha, self.beta, share, rest)

    def _quantile(self, tail: Values, upper: bool) -> Array:
        share = Beta(self.alpha, self.beta)._quantile(tail, upper)
        with np.errstate(divide="ignore", over="ignore"):
            return self.unit * share / Beta(self.beta, self.alpha)._quantile(tail, not upper)

    def _find_turning_points(self) -> list[float]:
        return [float(self.unit * (self.alpha - 1) / (self.beta + 1))] if self.alpha > 1 else []

    def mean(self) -> float:
        if self.beta <= 1:
            raise ValueError(f"{self} has no mean: its tail is too heavy")
        return float(self.unit * self.alpha / (self.beta - 1))

    def var(self) -> float:
        if self.beta <= 2:
            raise ValueError(f"{self} has no variance: its tail is too heavy")
        excess = (self.alpha + self.beta - 1) / (self.alpha * (self.beta - 2))
        return float(self.mean() ** 2 * excess)
