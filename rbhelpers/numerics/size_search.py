"""A search for the sizes at which some costly, jagged functions are all at most 1."""

import itertools
from collections.abc import Callable

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.interpolate import PchipInterpolator

from rbhelpers.numerics.arrays import Array, Indices, Mask, Values, to_array
from rbhelpers.numerics.progress import track_progress

_MIN_SEARCHED = 100
_BLOCK_SIZE = 2000
_INTERPOLATED_ROUNDS = 8
_SMOOTH_GRID, _JAGGED_GRID = (np.round(ratio ** np.arange(60)) for ratio in (3.0, 1.5))


def search_sizes(
    compute_excess: Callable[[Array], Array],
    is_smooth: Callable[[float], bool],
    estimate_jumps: Callable[[Array], Values],
    end: int | None,
    limit: int,
    enumerated: int,
    resolution: float,
) -> tuple[Array, Array, int]:
    """``compute_excess`` gives bias/target, with a row for each target and a column for each size.
    ``estimate_jumps`` gives, where it is known, how far the log of each may jump near each size.

    Every size up to ``enumerated`` is tried. Beyond that, the search brackets the answers on a
    coarse grid, and then splits every gap that may hide one. It returns the sizes tried, their
    excess and the end of the search.
    """
    stop = end or min(_MIN_SEARCHED, limit)
    sizes = to_array(np.arange(1, min(stop, enumerated, _BLOCK_SIZE) + 1))
    excess, split_count = compute_excess(sizes), 0
    coarse = _SMOOTH_GRID if enumerated == 1 and is_smooth(limit) else _JAGGED_GRID
    for _ in track_progress(itertools.count(), "Sample size search"):
        fails = (excess > 1 + 1e-10).any(axis=0)
        last_failure = int(sizes[fails].max(initial=0))
        if end is None:
            stop = min(max(stop, 2 * last_failure), limit)
        new = np.arange(sizes[-1] + 1, min(stop, enumerated, sizes[-1] + _BLOCK_SIZE) + 1)
        is_bracketing = stop > enumerated and not len(new)
        if is_bracketing and not len(new := np.setdiff1d(coarse[coarse <= stop], sizes)[:4]):
            smooth = np.diff(sizes) > 1
            smooth[smooth] = [is_smooth(size) for size in sizes[:-1][smooth].tolist()]
            jumps = estimate_jumps(sizes[:-1])
            classes = _classify_gaps(sizes, excess, smooth, jumps, is_simulated=resolution > 0)
            gaps = _find_uncertain_gaps(sizes, fails, *classes, resolution)
            new = np.floor((sizes[gaps] + sizes[gaps + 1]) / 2)
            split_count += len(gaps) > 0
            if split_count <= _INTERPOLATED_ROUNDS:  # after that, bisection bounds the cost
                crosses = (smooth & (fails[:-1] != fails[1:]))[gaps]
                new[crosses] = [_interpolate_crossing(sizes, excess, gap) for gap in gaps[crosses]]
            if not len(new):
                beyond = coarse[coarse > stop][0] if fails[-1] and end is None else stop
                new = np.setdiff1d(to_array([min(beyond, limit)]), sizes)
        if len(new):
            sizes, excess = np.append(sizes, new), np.append(excess, compute_excess(new), axis=1)
            if is_bracketing:
                sizes, excess = np.sort(sizes), excess[:, np.argsort(sizes)]
        elif (
            end is None
            and stop < limit
            and (
                _is_rising(sizes, excess)
                or (resolution and bound_stable_size(sizes, excess, 1)[1] is None)
            )
        ):
            stop = min(2 * stop, limit)
        else:
            break
    return sizes, excess, stop


def _is_rising(sizes: Array, excess: Array) -> bool:
    """Whether some bias peaks higher in the last half, or quarter, of the sizes than just
    before."""
    quarter, half, most, end = sizes.searchsorted(
        sizes[-1] * to_array([0.25, 0.5, 0.75, 1]), "right"
    )
    second, third, last = (
        excess[:, start:stop].max(axis=1, initial=0)
        for start, stop in ((quarter, half), (half, most), (most, end))
    )
    later, earlier = to_array([np.maximum(third, last), last]), to_array([second, third])
    return bool(np.any((later > earlier + 1e-5) & (earlier > 0)))


def _classify_gaps(
    sizes: Array, excess: Array, is_smooth: Mask, jumps: Values, *, is_simulated: bool
) -> tuple[Mask, Mask]:
    """The gaps between sizes in which every size fails, and those in which every size passes.

    In the others a bias comes nearer to its target than ``jumps``, or than twice the jumps seen
    nearby. A smooth bias has none, so it can cross its target unseen only beside a turning point.
    """
    if len(sizes) < 3:
        return np.zeros(len(sizes) - 1, bool), np.zeros(len(sizes) - 1, bool)
    x, y = np.log(sizes), np.log(np.clip(excess, 0.1, 10))
    shares = (x[1:-1] - x[:-2]) / (x[2:] - x[:-2])
    residuals = abs(y[:, 1:-1] - y[:, :-2] - shares * (y[:, 2:] - y[:, :-2]))
    # A residual across a much wider span than the gap's is curvature, unless it is simulated.
    spans = sliding_window_view(np.pad(x[2:] - x[:-2], 3, mode="edge"), 6)
    reaches = 2 * np.maximum(np.diff(x), 2 / np.sqrt(sizes[:-1]))
    nearby = sliding_window_view(np.pad(residuals, ((0, 0), (3, 3))), 6, 1)
    margins = 2 * (nearby * np.clip(reaches[:, None] / spans, is_simulated, 1)).max(axis=2)
    slopes = np.diff(y)
    turns = np.pad(slopes[:, :-1] * slopes[:, 1:] < 0, ((0, 0), (1, 1)))
    margins = np.maximum(margins * (~is_smooth | turns[:, :-1] | turns[:, 1:]), jumps)
    all_fail = (np.minimum(y[:, :-1], y[:, 1:]) > margins).any(axis=0)
    return all_fail, (np.maximum(y[:, :-1], y[:, 1:]) <= -margins).all(axis=0)


def bound_stable_size(sizes: Array, excess: Array, step: int) -> tuple[int, int | None]:
    """From just above the last gap that fails throughout, to the end of the last that may fail."""
    all_fail, all_pass = _classify_gaps(
        sizes, excess, np.zeros(len(sizes) - 1, bool), 0, is_simulated=True
    )
    low = int(sizes[1:][all_fail].max(initial=0)) + step
    high = int(sizes[1:][~all_pass].max(initial=step))
    return low, high if high < sizes[-1] else None


def _find_uncertain_gaps(
    sizes: Array, fails: Mask, all_fail: Mask, all_pass: Mask, resolution: float
) -> Indices:
    """The gaps between sizes that may hide the first success or the last failure."""
    before_first = np.logical_and.accumulate(fails)[:-1]
    after_last = np.logical_and.accumulate(~fails[::-1])[::-1][1:]
    is_wide = np.diff(sizes) > np.maximum(resolution * sizes[1:], 1)
    return np.flatnonzero(((before_first & ~all_fail) | (after_last & ~all_pass)) & is_wide)


def _interpolate_crossing(sizes: Array, excess: Array, gap: int) -> float:
    """The size inside a gap at which the worst bias is predicted to be nearest to its target."""
    curves = PchipInterpolator(np.log(sizes), np.log(np.maximum(excess, 1e-12)), axis=1)
    inside = np.unique(np.geomspace(sizes[gap] + 1, sizes[gap + 1] - 1, 4000).round())
    return float(inside[abs(curves(np.log(inside)).max(axis=0)).argmin()])
