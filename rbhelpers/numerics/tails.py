"""Beta and gamma densities and tails in logs, right where SciPy's underflow or lose digits.

The beta functions take both x and y = 1 - x, since a caller often knows the smaller one better.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from rbhelpers.numerics.arrays import Array, Values, to_array
from rbhelpers.numerics.logs import log, log_complement
from rbhelpers.numerics.stirling import (
    binomial_deviance,
    log_binomial_peak,
    log_poisson_peak,
    poisson_deviance,
)

_UNDERFLOW = 1e-200
_MAX_TERMS = 5000
_MANY_TAILS = 100


def _evaluate_continued_fraction(
    first: Array, term: Callable[[int], tuple[Values, Values]]
) -> Array:
    """first + a₁/(b₁ + a₂/(b₂ + …)) by Lentz's method, where term(j) gives (aⱼ, bⱼ)."""
    value, upper, lower = first, first, np.zeros_like(first)
    for j in range(1, _MAX_TERMS):
        numerator, denominator = term(j)
        lower = 1 / (denominator + numerator * lower)
        upper = denominator + numerator / upper
        value = value * (upper * lower)
        if j > 2 and np.all(abs(upper * lower - 1) < 1e-14):
            break
    return value


def log_beta_constant(a: Values, b: Values) -> Array:
    """The largest value of log[ xᵃ(1 - x)ᵇ / B(a, b) ]."""
    return log_binomial_peak(a, b) + np.log(a * (b / (a + b)))


def log_gamma_constant(shape: Values) -> Array:
    """The largest value of log[ xᵃ e⁻ˣ / Γ(a) ]."""
    return log_poisson_peak(shape) + np.log(shape)


def _compute_beta_fraction(a: Array, b: Array, x: Array, excess: Array) -> Array:
    """The even part of the fraction in DLMF 8.17.22, with excess = a - (a + b)x > 0.

    Iₓ(a, b) is xᵃ(1 - x)ᵇ / B(a, b) divided by this.
    """

    def term(j: int) -> tuple[Array, Array]:
        odd = a + 2 * j - 1
        numerator = (a + (j - 1)) * (a + b + (j - 1)) * j * (b - j) * (x / odd) ** 2
        return numerator, j + j * (b - j) * x / odd + (a + j) * (excess + 1 + j * (2 - x)) / (
            odd + 2
        )

    return _evaluate_continued_fraction(a * (excess + 1) / (a + 1), term)


def _avoid_integers(a: Values) -> ArrayLike:
    # For whole shapes SciPy sums powers of a rounded 1 - x, which costs 1e-7 at b = 10⁹.
    return np.nextafter(a, np.inf)


def beta_cdf(a: Values, b: Values, x: Values) -> Array:
    """Iₓ(a, b), to absolute precision: the fast choice where tails need no relative digits."""
    return special.betainc(_avoid_integers(a), b, x)


def beta_tail(a: Values, b: Values, x: Values, y: Values) -> Array:
    """Iₓ(a, b), to relative precision until it underflows."""
    if np.ndim(x) == 0:
        if x <= 0.5:
            return beta_cdf(a, b, x)
        return special.betaincc(_avoid_integers(b), a, y)
    tail = beta_cdf(a, b, x)
    if np.count_nonzero(y < 1e-3):  # x has lost digits that y has kept
        a, b, y = np.broadcast_arrays(a, b, y)
        far = y < 1e-3
        tail[far] = special.betaincc(_avoid_integers(b[far]), a[far], y[far])
    return tail


def log_beta_tail(a: Values, b: Values, x: Values, y: Values) -> Array:
    """log Iₓ(a, b), right where the tail underflows."""
    tail = beta_tail(a, b, x, y)
    log_tail = np.asarray(log(tail))
    lost = (tail < _UNDERFLOW) & (x > 0)
    if np.any(lost):
        a, b, x, y = (to_array(v)[lost] for v in np.broadcast_arrays(a, b, x, y))
        log_kernel = log_beta_constant(a, b) - binomial_deviance(a, b, x, y)
        log_tail[lost] = log_kernel - np.log(_compute_beta_fraction(a, b, x, a * y - b * x))
    return log_tail


def _reconcile_tails(log_lower: Values, log_upper: Values) -> tuple[Array, Array]:
    """Both log tails, the larger recomputed from the smaller, which has the digits."""
    from_smaller = log_complement(np.minimum(log_lower, log_upper))
    lower_is_smaller = log_lower < log_upper
    return (
        np.where(lower_is_smaller, log_lower, from_smaller),
        np.where(lower_is_smaller, from_smaller, log_upper),
    )


def log_beta_tails(a: Values, b: Values, x: Values, y: Values) -> tuple[Array, Array]:
    """log P(X ≤ x) and log P(X > x) for X ~ beta(a, b)."""
    if np.broadcast(a, b, x).size < _MANY_TAILS:
        return _reconcile_tails(log_beta_tail(a, b, x, y), log_beta_tail(b, a, y, x))
    # The tail beyond the mean is nearly always small enough to give the other its digits.
    is_upper = x * b > y * a
    a, b, x, y = np.where(
        is_upper, np.broadcast_arrays(b, a, y, x), np.broadcast_arrays(a, b, x, y)
    )
    near = log_beta_tail(a, b, x, y)
    far = log_complement(near)
    if (redo := near > -0.3).any():
        far[redo] = log_beta_tail(b[redo], a[redo], y[redo], x[redo])
        near[redo] = log_complement(far[redo])
    return np.where(is_upper, far, near), np.where(is_upper, near, far)


def _compute_lower_gamma_fraction(a: Array, x: Array) -> Array:
    """P(a, x) is xᵃe⁻ˣ/Γ(a) divided by this; the limit of the beta fraction as b grows."""
    return _evaluate_continued_fraction(a - x, lambda j: (j * x, (a - x) + j))


def _compute_upper_gamma_fraction(a: Array, x: Array) -> Array:
    """Q(a, x) is xᵃe⁻ˣ/Γ(a) divided by this (Legendre's fraction)."""
    return _evaluate_continued_fraction(x - a + 1, lambda j: (j * (a - j), (x - a) + 2 * j + 1))


def log_gamma_tails(shape: Values, x: Values) -> tuple[Array, Array]:
    """log P(X ≤ x) and log P(X > x) for X ~ gamma(shape) with scale 1."""
    shape, x = np.broadcast_arrays(to_array(shape), to_array(x))
    lower, upper = np.asarray(special.gammainc(shape, x)), np.asarray(special.gammaincc(shape, x))
    # For large shapes SciPy's series stops too soon beyond 4.5 standard deviations.
    remote = (shape > 1e4) & (abs(x - shape) > 4 * np.sqrt(shape))
    log_tails = []
    for tail, fraction in (
        (lower, _compute_lower_gamma_fraction),
        (upper, _compute_upper_gamma_fraction),
    ):
        log_tail = np.asarray(log(tail))
        redo = ((tail < _UNDERFLOW) | (remote & (tail < 0.5))) & (x > 0) & (x < np.inf)
        if redo.any():
            a, at = shape[redo], x[redo]
            log_kernel = log_gamma_constant(a) - poisson_deviance(a, at)
            log_tail[redo] = log_kernel - np.log(fraction(a, at))
        log_tails.append(log_tail)
    return _reconcile_tails(*log_tails)


def approximate_beta_cdf(a: Values, b: Values, x: Values, min_shape: float = 400) -> Array:
    """Iₓ(a, b) to within 1e-7, and far faster than `beta_cdf` where both shapes are large.

    There it is the normal approximation of Peizer and Pratt, which rescales the root deviance.
    Its error falls as ``min_shape`` to the power -3/2.
    """
    if np.size(x) < 400 or np.max(a + b) < 2 * min_shape:
        return beta_cdf(a, b, x)
    a, b, x = to_array(a), to_array(b), to_array(x)
    s, t, y = b - 0.5, a - 0.5, 1 - x
    n = s + t
    excess = s - n * y
    with np.errstate(all="ignore"):
        deviance = s * np.log1p(excess / (n * y)) + t * np.log1p(-excess / (n * x))
        slope = np.sqrt(deviance / (excess * excess) * (2 / (1 + 1 / (6 * n))))
        shift = excess + (1 / 6 - y / 3) + 0.02 * (x / b - y / a + (x - 0.5) / (a + b))
        values = np.asarray(special.ndtr(shift * slope))
    is_exact = (np.minimum(a, b) < min_shape) | (abs(excess) < 0.01) | (x * y == 0)
    values[is_exact] = beta_cdf(*(each[is_exact] for each in np.broadcast_arrays(a, b, x)))
    return values
