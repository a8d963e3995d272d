"""Adaptive quadrature for many integrals at once, in logs.

SciPy's ``quad`` takes one integral and one point at a time, and its integrand underflows. The
rules here are closed (they use a panel's ends), so a needle beside an edge is seen from both sides.
"""

from collections.abc import Callable
from functools import cache

import numpy as np

from rbhelpers.numerics.arrays import (
    Array,
    Function,
    Indices,
    Values,
    to_array,
)
from rbhelpers.numerics.logs import log, log_sum

LogIntegrand = Callable[[Array, Indices], Array]
ORDER = 16
# Starting edges around a peak, in units of its width.
SPREADS = to_array([-40, -16, -9, -6, -4, -2, -1, 0, 1, 2, 4, 6, 9, 16, 40])
QUADRATURE_TOLERANCE = 1e-10
_ROWS_AT_ONCE = 256
_PANELS_PER_ROW = 2000
_DIRECT_TERMS = 256


@cache
def clenshaw_curtis(order: int) -> tuple[Array, Array]:
    """Nodes on [0, 1], and two columns of weights: the rule, and the one on every other node."""

    def weights(size: int) -> Array:
        degrees = np.arange(size + 1)
        moments = np.zeros(size + 1)
        moments[::2] = 1 / (1 - degrees[::2] ** 2.0)
        return to_array(np.linalg.solve(np.cos(np.outer(degrees, degrees) * np.pi / size), moments))

    both = np.zeros((order + 1, 2))
    both[:, 0], both[::2, 1] = weights(order), weights(order // 2)
    return (1 - np.cos(np.arange(order + 1) * np.pi / order)) / 2, both


def make_panel_nodes(lows: Array, highs: Array, order: int = ORDER) -> Array:
    """The rule's nodes in each panel. The outer two sit just inside, on this side of any jump."""
    nodes = lows[:, None] + (highs - lows)[:, None] * clenshaw_curtis(order)[0]
    nudge = (highs - lows) * 1e-13
    np.maximum(nodes, np.nextafter(lows + nudge, highs)[:, None], out=nodes)
    return np.minimum(nodes, np.nextafter(highs - nudge, lows)[:, None], out=nodes)


def log_panel_integrals(log_values: Array, widths: Array) -> tuple[Array, Array]:
    """The log integral over each panel, and the log of its estimated error."""
    largest = np.clip(log_values.max(axis=1), -1e308, 1e308)
    weights = clenshaw_curtis(log_values.shape[1] - 1)[1]
    fine, coarse = (np.exp(log_values - largest[:, None]) @ weights).T
    log_scale = largest + log(widths)
    return log(fine) + log_scale, log(abs(fine - coarse)) + log_scale


def refine(
    log_f: LogIntegrand, edges: Array, tolerance: float = QUADRATURE_TOLERANCE, order: int = ORDER
) -> tuple[Array, Array, Indices, Array]:
    """Halve panels until each row's integral settles: their lows, highs, rows and log integrals."""
    rows, columns = np.nonzero(edges[:, 1:] > edges[:, :-1])
    lows, highs = edges[rows, columns], edges[rows, columns + 1]
    settled = np.full(len(edges), -np.inf)
    kept = [(lows[:0], highs[:0], rows[:0], lows[:0])]
    while len(rows):
        integrals, errors = log_panel_integrals(
            log_f(make_panel_nodes(lows, highs, order), rows), highs - lows
        )
        totals = settled.copy()
        np.logaddexp.at(totals, rows, integrals)
        # A log integrand of size L carries noise of L·eps, which no refinement removes.
        allowed = tolerance + 1e-15 * np.minimum(abs(totals[rows]), 1e15)
        split = errors > totals[rows] + np.log(allowed)
        # Nor does it remove the noise from rounding the nodes, which grows as panels narrow.
        rounding = np.spacing(np.maximum(abs(lows), abs(highs))) / (highs - lows)
        split &= (rounding < 1 / 256) & (errors > integrals + np.log(rounding))
        split &= np.bincount(rows)[rows] < _PANELS_PER_ROW
        kept.append((lows[~split], highs[~split], rows[~split], integrals[~split]))
        np.logaddexp.at(settled, rows[~split], integrals[~split])
        lows, highs, rows = halve(lows[split], highs[split], rows[split])
    all_lows, all_highs, all_rows, all_integrals = map(np.concatenate, zip(*kept, strict=True))
    return all_lows, all_highs, all_rows, all_integrals


def halve(lows: Array, highs: Array, labels: Indices) -> tuple[Array, Array, Indices]:
    """Cut each panel in two; both halves keep its label."""
    middles = lows + (highs - lows) / 2
    return np.concatenate([lows, middles]), np.concatenate([middles, highs]), np.tile(labels, 2)


def log_integrals(
    log_f: LogIntegrand, edges: Array, tolerance: float = QUADRATURE_TOLERANCE, order: int = ORDER
) -> Array:
    """log ∫ f from the first to the last of each row of sorted, finite edges.

    ``log_f(x, rows)`` gets a panel's nodes in each row of x, and the integral that each belongs to.
    """
    totals = np.full(len(edges), -np.inf)
    for start in range(0, len(edges), _ROWS_AT_ONCE):

        def evaluate_block(x: Array, rows: Indices, start: int = start) -> Array:
            return log_f(x, rows + start)

        _, _, rows, integrals = refine(
            evaluate_block, edges[start : start + _ROWS_AT_ONCE], tolerance, order
        )
        np.logaddexp.at(totals, rows + start, integrals)
    return totals


def make_edges(landmarks: Array, lows: Values, highs: Values) -> Array:
    """Rows of edges that run from each low to each high through the finite landmarks between.

    Towards an infinite limit the edges spread out geometrically, far enough for Cauchy tails.
    """
    lows, highs = to_array(lows).reshape(-1, 1), to_array(highs).reshape(-1, 1)
    first = np.minimum(landmarks.min(axis=-1, keepdims=True), highs)
    last = np.maximum(landmarks.max(axis=-1, keepdims=True), lows)
    reach = (last - first) * 16.0 ** np.arange(10)
    parts = [np.broadcast_to(landmarks, (len(lows), landmarks.shape[-1]))]
    parts.append(np.where(np.isfinite(lows), lows, first - reach) if np.isinf(lows).any() else lows)
    parts.append(
        np.where(np.isfinite(highs), highs, last + reach) if np.isinf(highs).any() else highs
    )
    return to_array(np.sort(np.clip(np.hstack(parts), lows, highs), axis=1))


def log_smooth_sum(
    log_f: Function,
    first: float,
    last: float,
    landmarks: Array,
    tolerance: float = QUADRATURE_TOLERANCE,
) -> float:
    """log Σ f(j) over the integers from first to last, for f smooth between its ends.

    The terms near each end are added one by one, and the rest by the midpoint form of the
    Euler–Maclaurin formula. A term that changes too fast for that is negligible so far from the
    end.
    """
    if last - first < 8 * _DIRECT_TERMS:
        return float(log_sum(log_f(np.arange(first, last + 1))))
    steps = np.arange(_DIRECT_TERMS + 1)
    terms = log_f(np.array([first + steps, last - steps]))
    low, high = first + _DIRECT_TERMS - 0.5, last - _DIRECT_TERMS + 0.5
    reach = _DIRECT_TERMS * 3.0 ** np.arange(np.log((last - first) / _DIRECT_TERMS) / np.log(3))
    edges = make_edges(np.concatenate([low + reach, high - reach, landmarks]), low, high)
    (middle,) = log_integrals(lambda x, _: log_f(x), edges, tolerance)
    scale = max(middle, terms.max())
    if not np.isfinite(scale):
        return float(scale)
    terms = np.exp(terms - scale)
    slopes = (terms[:, -1] - terms[:, -2]).sum() / 24
    return float(scale + np.log(terms[:, :-1].sum() + np.exp(middle - scale) + slopes))
