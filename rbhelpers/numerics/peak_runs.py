"""The run of counts on which a log ratio with one peak is positive, for many ratios at once."""

from collections.abc import Callable

import numpy as np

from rbhelpers.numerics.arrays import Array, Indices, Mask, to_array

_SECANT_STEPS = 7
_SIDES = to_array([[-1], [1]])


def find_favorable_runs(
    log_ratio: Callable[[Array, Indices], Array],
    peaks: Array,
    spreads: Array,
    last: float,
    tolerance: float,
    is_smooth: Mask,
) -> Array:
    """An array with axes: ties excluded or included; first count or one past the last; function.

    Parameters
    ----------
    log_ratio : callable
        ``log_ratio(counts, indices)`` evaluates the indexed functions, each at its own count.
    peaks, spreads : array
        Guesses at each peak, and at the distance over which the function falls by ½.
    last : float
        The greatest count.
    tolerance : float
        A value this near to 0 is a tie.
    is_smooth : array of bool
        Where to interpolate an end between two counts, if it is far from 0 and ``last``.
    """

    def f(counts: Array, indices: Indices) -> Array:
        return log_ratio(counts, indices) + tolerance

    peaks = np.clip(peaks.round(), 0, last)
    heights, steps = f(peaks, np.arange(len(peaks))), np.ceil(spreads)
    while len(active := np.flatnonzero((heights <= 0) & (heights > -600) & (steps >= 1))):
        trials = np.clip(peaks[active] + _SIDES * steps[active], 0, last)
        values = f(trials.ravel(), np.tile(active, 2)).reshape(2, -1)
        has_moved, higher = values.max(axis=0) > heights[active] + 1e-9, values.argmax(axis=0)
        peaks[active[has_moved]] = np.choose(higher, trials)[has_moved]
        heights[active[has_moved]] = values.max(axis=0)[has_moved]
        steps[active] = np.where(has_moved, 2 * steps[active], steps[active] // 2)

    # Both ends are searched for together: from here on, each function has two entries.
    sides, owners = _SIDES.repeat(len(peaks)), np.tile(np.arange(len(peaks)), 2)
    peaks, heights = peaks[owners], heights[owners]
    inside, outside = peaks.copy(), np.where(heights > 0, np.where(sides < 0, -1, last + 1), peaks)
    above, below = heights.copy(), np.full(len(peaks), -np.inf)
    # √(height - f) is nearly linear in the count, so the secant method needs about four steps.
    counts, depths = peaks.copy(), np.zeros(len(peaks))
    slopes, step_count = sides * np.sqrt(2) * spreads[owners], 0
    while len(active := np.flatnonzero(abs(inside - outside) > 1)):
        near, far, top, side = inside[active], outside[active], heights[active], sides[active]
        trials = counts[active] + slopes[active] * (np.sqrt(top) - depths[active])
        if (step_count := step_count + 1) > _SECANT_STEPS and step_count % 3:
            trials = near + side * np.minimum(abs(far - near) / 2, 4 * abs(near - peaks[active]))
        trials = np.clip(trials.round(), np.minimum(near, far) + 1, np.maximum(near, far) - 1)
        values = f(trials, owners[active])
        new_depths = np.sqrt(np.maximum(top - values, 0))
        rises = new_depths - depths[active]
        secants = (trials - counts[active]) / np.where(rises == 0, np.inf, rises)
        slopes[active] = np.where(side * secants > 0, secants, 2 * slopes[active])
        counts[active], depths[active], is_in = trials, new_depths, values > 0
        inside[active[is_in]], above[active[is_in]] = trials[is_in], values[is_in]
        outside[active[~is_in]], below[active[~is_in]] = trials[~is_in], values[~is_in]
    is_spread = is_smooth[owners] & (inside * (last - inside) > 100 * last) & (above > 0)
    shares = np.where(is_spread, above / np.maximum(above - below, 1e-300), 0.5)
    ends = inside + sides * shares + 0.5
    runs = to_array([ends - sides * ((above <= 2 * tolerance) & ~is_spread), ends]).reshape(
        2, 2, -1
    )
    return runs * ((runs[:, :1] < runs[:, 1:]) & (heights.reshape(2, -1) > 0))
