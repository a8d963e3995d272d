"""Quadrature over the pairs (θ₁, θ₂) that a value, or an interval, of their contrast allows."""

from collections.abc import Callable
from functools import lru_cache, partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy import ndimage, special

from rbhelpers.distributions.beta_contrast import BetaContrast
from rbhelpers.distributions.contrasts import LOG_ZERO, Contrast, Proportion, Span
from rbhelpers.numerics import logs, tails
from rbhelpers.numerics.arrays import Array, Indices, Interval, Values, to_array

_STEP = 0.95
_SURVEY = 2 * np.sinh(np.linspace(-1, 1, 41) * 2.6)
_TAIL_SURVEY = 13.4 * 2.0 ** np.arange(1, 17)


def _compute_tails(a: Array, b: Array, theta: Proportion, min_shape: float) -> tuple[Array, Array]:
    """The probabilities below and above θ under beta(a, b), each to relative precision."""
    p, q = theta.plain
    is_upper = p * b > q * a
    a, b, x = np.where(is_upper, np.broadcast_arrays(b, a, q), np.broadcast_arrays(a, b, p))
    near = tails.approximate_beta_cdf(a, b, x, min_shape)
    return np.where(is_upper, 1 - near, near), np.where(is_upper, near, 1 - near)


def _compute_log_densities(a: Array, b: Array, theta: Proportion, offsets: Values) -> Array:
    if a.ndim != 2:
        return to_array(theta.log_power(a - 1, b - 1) - special.betaln(a, b) + offsets)
    # For a column of shapes, one matrix product is several times faster than broadcasting.
    factors = np.concatenate(np.broadcast_arrays(*theta, offsets, 1.0), axis=1)
    return to_array(np.hstack([a - 1, b - 1, np.ones_like(a), -special.betaln(a, b)]) @ factors)


class Nodes(NamedTuple):
    """Increasing values of θ₂ along the last axis, each with the θ₁ that a point allows or the
    range that an interval does. The first axis runs over the sets, and the second has length 1.

    ``log_weights`` omit the prior, and are scaled by ``log_prior``, the log prior density or
    probability of each set; ``log_masses`` are the conditional prior probabilities."""

    second: Proportion
    low: Proportion
    high: Proportion
    log_weights: Array
    log_masses: Array
    log_prior: Array
    is_point: bool

    def take(self, indices: Indices) -> "Nodes":
        """The nodes at indices into the flattened arrays."""
        second, low = self.second.pick(indices), self.low.pick(indices)
        high = low if self.is_point else self.high.pick(indices)
        log_weights, log_masses = self.log_weights.take(indices), self.log_masses.take(indices)
        return Nodes(second, low, high, log_weights, log_masses, self.log_prior, self.is_point)

    def compute_log_first(self, a: Array, b: Array, min_shape: float = np.inf) -> Array:
        """The log density of θ₁, or the log probability of its range, under beta(a, b).
        ``min_shape`` is as in `approximate_beta_cdf`."""
        if self.is_point:
            return _compute_log_densities(a, b, self.low, 0)
        return to_array(logs.log(self._compute_first_masses(a, b, min_shape)))

    def _compute_first_masses(self, a: Array, b: Array, min_shape: float = np.inf) -> Array:
        (below, from_low), (to_high, above) = (
            _compute_tails(a, b, end, min_shape) for end in self[1:3]
        )
        return np.maximum(np.where(to_high < 0.5, to_high - below, from_low - above), 0)

    def tabulate_first_masses(self, a: Array, b: Array) -> Array:
        """The probability of each range of θ₁, for a column of shapes with every count in turn.

        One more success moves density·θ/a across θ (DLMF 8.17.18). So the probabilities are running
        sums, which keep their digits if they run from each end towards the peak.
        """
        gains, losses = (
            np.exp(np.maximum(_compute_log_densities(a + 1, b, end, 0)[0, :-1], -700))
            for end in self[1:3]
        )
        steps = (gains - losses) / (a[0] + b[0])
        first, last = self._compute_first_masses(a[[0, -1]], b[[0, -1]])[0]
        rising = np.vstack([first, steps]).cumsum(axis=0)
        falling = np.vstack([last, -steps[::-1]]).cumsum(axis=0)[::-1]
        has_risen = np.arange(len(a))[:, None] > rising.argmax(axis=0)
        return np.where(has_risen, falling, rising)[None]

    def compute_log_second(self, a: Array, b: Array) -> Array:
        """The log density of θ₂ under beta(a, b), with the weights."""
        return _compute_log_densities(a, b, self.second, self.log_weights)


# From positions z on the real line to θ₂, the least and the greatest θ₁, and log weights.
type _Path = Callable[[Array], tuple[Proportion, Proportion, Proportion, Array]]


def compute_angle(theta: Proportion) -> Array:
    """arcsin √θ, on which scale a proportion from n trials has standard deviation 1/(2√n)."""
    return to_array(np.arctan2(np.exp(theta.log_p / 2), np.exp(theta.log_q / 2)))


def _follow_curves(
    contrast: Contrast, psi: Array, z: Array
) -> tuple[Proportion, Proportion, Proportion, Array]:
    first, second, log_speed = contrast.curve(psi, z)
    return second, first, first, log_speed + contrast.log_slope(psi, first, second)


def _list_bands(contrast: Contrast, bounds: Interval) -> list[_Path]:
    """Pieces of the range of θ₂ on which an interval's integrand is smooth."""

    def find_first(psi: float, second: Proportion) -> Proportion:
        if psi not in contrast.support:
            return contrast.partner(psi, second)
        p = np.full_like(second.log_p, psi == contrast.support[1])
        return Proportion.of(p, 1 - p)

    def follow_band(piece: Span, z: Array) -> tuple[Proportion, Proportion, Proportion, Array]:
        share = Proportion.from_logit(z)
        second = piece.at(share)
        low, high = (find_first(end, second) for end in bounds)
        return second, low, high, piece.log_speed(share)

    spans = [contrast.spans(psi)[1] for psi in np.clip(bounds, *contrast.limits)]
    cuts = sorted({end for span in spans for end in (span.below, span.below + span.length)})
    return [partial(follow_band, Span(a, b - a, max(1 - b, 0))) for a, b in pairwise(cuts)]


def _evaluate_path(path: _Path, centers: Array, sizes: Interval, reach: float) -> Array:
    """The fields of the nodes, stacked, for a trapezoid rule that resolves every posterior.

    The nodes are ``_STEP`` standard deviations of the narrowest posterior apart. Further from the
    centers than any posterior's peak they spread out geometrically, to a distance ``reach``.
    """
    plateau = np.log(max(sizes)) + 1
    tail = np.append(_TAIL_SURVEY[plateau + reach > _TAIL_SURVEY], max(plateau + reach, 14))
    survey = (centers[..., None] + np.concatenate([-tail, _SURVEY, tail])).reshape(len(centers), -1)
    survey.sort(axis=1)
    second, low, high = (abs(np.diff(compute_angle(theta))) for theta in path(survey)[:3])
    squares = 4 * (sizes[0] * np.maximum(low, high) ** 2 + sizes[1] * second**2)
    distances = abs((survey[:, 1:] + survey[:, :-1])[..., None] / 2 - centers[:, None]).min(axis=2)
    squares += (2.2 * np.diff(survey) / np.maximum((distances - plateau) / 1.5 + 1, 1)) ** 2
    lengths = np.pad(np.sqrt(squares).cumsum(axis=1), ((0, 0), (1, 0)))
    marks = _STEP * np.arange(-8, lengths.max() / _STEP + 9)
    positions = to_array([np.interp(marks, *row) for row in zip(lengths, survey, strict=True)])
    # Smoothing makes z analytic in the index, so that the rule converges exponentially.
    z, speeds = (
        ndimage.gaussian_filter1d(positions, 1.8, order=order, mode="nearest", radius=13)
        for order in (0, 1)
    )
    *thetas, log_weights = path(z)
    log_weights = log_weights + np.log(np.maximum(speeds, 1e-300))
    return np.stack([*(row for theta in thetas for row in theta), log_weights])[:, :, None]


def make_nodes(prior: BetaContrast, bounds: Array, sizes: Interval, depth: float) -> Nodes:
    """Nodes for rows of (low, high) that are all points, or one interval. Those of conditional
    probability below e^-depth are dropped, as far as rows of equal length allow."""
    first, second = prior.first.args, prior.second.args
    totals = to_array([sizes[0] + sum(first), sizes[1] + sum(second)])
    # Rounding the sizes up lets a search over sample sizes reuse the nodes.
    rounded = tuple((2 ** (np.ceil(2 * np.log2(np.maximum(totals, 32))) / 2)).tolist())
    make = _make_cached_nodes if max(totals) < 1e4 else _make_cached_nodes.__wrapped__
    nodes = make(prior.contrast, first, second, bounds.tobytes(), rounded)
    is_kept = nodes.log_masses > -depth - np.log(max(totals)) / 4
    starts, length = is_kept.argmax(axis=2), is_kept.shape[2]
    width = int((length - is_kept[..., ::-1].argmax(axis=2) - starts).max())
    starts = np.minimum(starts, length - width) + length * np.arange(len(starts))[:, None]
    return nodes.take(starts[..., None] + np.arange(width))


@lru_cache(300)
def _make_cached_nodes(
    contrast: Contrast, first: Interval, second: Interval, key: bytes, sizes: Interval
) -> Nodes:
    bounds = np.frombuffer(key).reshape(-1, 2)
    ends, is_point = np.clip(bounds, *contrast.limits), bool(bounds[0, 0] == bounds[0, 1])
    paths: list[_Path] = [partial(_follow_curves, contrast, ends[:, :1])]
    if not is_point:
        paths = _list_bands(contrast, (bounds[0, 0], bounds[0, 1]))
    offsets = contrast.find_offsets(ends[:, :1] if is_point else bounds, is_point)
    centers = np.hstack([np.zeros((len(bounds), 1)), *[offsets, -offsets] * bool(offsets.any())])
    # The integrand falls at least as fast as exp(-power·|z|).
    power = min(*first, *second, first[0] + second[0] - 1, first[1] + second[1] - 1, 1 + is_point)
    parts = [_evaluate_path(path, centers, sizes, 24 / max(power, 3e-5)) for path in paths]
    rows = np.concatenate(parts or [np.full((7, 1, 1, 1), LOG_ZERO)], axis=3)
    thetas = Proportion(*rows[0:2]), Proportion(*rows[2:4]), Proportion(*rows[4:6])
    nodes = Nodes(*thetas, rows[6], rows[6], np.zeros(0), is_point)
    log_masses = nodes.compute_log_first(*to_array(first))
    log_masses += nodes.compute_log_second(*to_array(second))
    log_prior = logs.log_sum(log_masses[:, 0], axis=1)
    shifts = np.maximum(log_prior, -1e300)[:, None, None]
    return Nodes(*thetas, rows[6] - shifts, log_masses - shifts, log_prior, is_point)
