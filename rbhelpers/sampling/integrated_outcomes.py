"""`FavorableOutcomes` from a probability of evidence in favor that is smooth in the true ψ.

Every step works on all the hypotheses at once, since an estimation bias needs a hundred of them.
"""

import math
from collections.abc import Callable

import numpy as np
from scipy.optimize import elementwise

from rbhelpers.distributions.base import Distribution
from rbhelpers.numerics.arrays import Array, Indices, to_array
from rbhelpers.numerics.progress import track_progress
from rbhelpers.numerics.quadrature import ORDER, log_integrals
from rbhelpers.updates.hypotheses import Alternatives, Cell, Hypothesis

# From hypotheses' rows, a true ψ for each, and a tolerance, to P(RB > 1). Ties have probability 0.
type PointProbability = Callable[[Indices, Array, float], Array]

_SCREENING_TOLERANCE = 1e-2
NEAR_STEPS = to_array([0, 1e-3, 0.5, 2])  # in units of δ, beyond the nearest alternative
_PROBE_STEPS = np.append([0.5, 1, 2, 3], [5, 25, 125, 625, 1e4, 1e6, 1e9])
_EDGE_STEPS = np.append([1.5, 4], 10 * 5.0 ** np.arange(130))
_MIN_LOG_PRIOR = -500
_BLOCK_SIZE = 4000


def get_bounds(hypothesis: Hypothesis) -> Array:
    """The two ends of each hypothesis, in rows."""
    lows, highs = (to_array(end).ravel() for end in hypothesis.bounds)
    if isinstance(hypothesis, Cell):  # far out, rounding could leave a cell with no length
        highs = np.maximum(highs, lows + 1e-14 * abs(lows))
    return np.column_stack([lows, highs])


def validate_prior_probability(prior: Distribution, hypothesis: Hypothesis) -> None:
    """Refuse a user's interval whose probability, or its complement's, has too few digits."""
    low, high = get_bounds(hypothesis)[0]
    if low < high and hypothesis.label:
        log_prior = prior.log_content([(low, high)])
        if not _MIN_LOG_PRIOR < log_prior < -1e-5:
            raise ValueError(
                "hypothesis must have prior probability 1, or between 1e-217 and 0.99999, for bias;"
                f" {hypothesis.label} has {math.exp(log_prior):.16g}"
            )


class IntegratedOutcomes:
    """Averages that probability over the prior within a hypothesis, and maximizes it outside.
    ``center`` is near the prior's peak."""

    draw_count = variances = None

    def __init__(
        self,
        probability: PointProbability,
        hypothesis: Hypothesis,
        prior: Distribution,
        center: float,
        is_unimodal: bool,
    ) -> None:
        self._is_unimodal = is_unimodal
        self._compute_block, self._prior, self._center = probability, prior, center
        self._grid = hypothesis.grid if isinstance(hypothesis, Cell) else None
        self._bounds = get_bounds(hypothesis)
        # For each panel of a quadrature. Many hypotheses are terms of a mean, or points of a curve.
        is_term = len(self._bounds) > 1
        self._tolerance, self._order = (1e-7, 8) if is_term else (1e-9, ORDER)

    def _compute_probabilities(self, rows: Indices, truths: Array, tolerance: float) -> Array:
        values = np.empty(len(rows))
        for start in track_progress(range(0, len(rows), _BLOCK_SIZE), "Blocks of true values"):
            block = slice(start, start + _BLOCK_SIZE)
            values[block] = self._compute_block(rows[block], truths[block], tolerance)
        return values

    def _list_steps(self, steps: Array) -> Array:
        return self._center + self._prior.scale * np.concatenate([-steps[::-1], [0], steps])

    def _average(self, rows: Indices, lows: Array, highs: Array) -> Array:
        """The probability for each row's hypothesis, given that ψ lies in an interval."""
        prior, means = self._prior, np.empty(len(rows))
        # Floats can hardly tell apart the ends of a cell that lies very far out.
        is_point = highs <= lows + 1e-13 * np.minimum(abs(lows), abs(highs))
        if is_point.any():
            means[is_point] = self._compute_probabilities(
                rows[is_point], lows[is_point], self._tolerance
            )
        if is_point.all():
            return means
        rows, lows, highs = rows[~is_point], lows[~is_point], highs[~is_point]
        nearer = np.minimum(abs(lows - self._center), abs(highs - self._center))
        reaches = 1e20 * np.maximum(nearer, prior.scale)
        starts = np.maximum(lows, self._center - reaches)
        stops = np.minimum(highs, self._center + reaches)
        edges = np.clip(self._list_steps(_EDGE_STEPS), starts[:, None], stops[:, None])
        edges = np.column_stack([starts, edges, stops])
        log_masses = log_integrals(lambda x, _: prior._logpdf(x), edges)

        def compute_log_terms(x: Array, i: Indices) -> Array:
            # Adding 1 to the probability makes the relative tolerance an absolute one.
            terms = prior._logpdf(x) - log_masses[i, None]
            matters = terms + np.log(np.ptp(x, axis=1, keepdims=True)) > -25
            owners = np.broadcast_to(rows[i, None], x.shape)[matters]
            terms[matters] += np.log1p(
                self._compute_probabilities(owners, x[matters], self._tolerance)
            )
            return terms

        inner = np.expm1(
            log_integrals(compute_log_terms, edges, 100 * self._tolerance, self._order)
        )
        for ends, limits, log_tail in ((starts, lows, prior.logcdf), (stops, highs, prior.logsf)):
            if len(cut := np.flatnonzero(np.isinf(limits))):  # a heavy tail goes on beyond
                outer = self._compute_probabilities(rows[cut], ends[cut], self._tolerance)
                log_totals = np.logaddexp(log_masses[cut], log_tail(ends[cut]))
                inner[cut] = outer + (inner[cut] - outer) * np.exp(log_masses[cut] - log_totals)
        means[~is_point] = inner
        return means

    def compute_true_probability(self) -> Array:
        return self._average(np.arange(len(self._bounds)), *self._bounds.T)

    def _refine_peaks(self, rows: Indices, brackets: Array) -> tuple[Array, Array]:
        """The peak within each column of three true values, and the ψ that gives it."""
        found = elementwise.find_minimum(
            lambda x, i: -self._compute_probabilities(i, x, self._tolerance),
            tuple(brackets),
            args=(rows,),
            tolerances={"fatol": 100 * self._tolerance, "xrtol": 1e-14},
        )
        # A last parabolic step squares the error, and spares a dozen golden sections.
        (x1, x2, x3), (f1, f2, f3) = found.bracket, found.f_bracket
        left, right = (x2 - x1) * (f3 - f2), (x3 - x2) * (f1 - f2)
        shares = right / np.where(left + right == 0, np.inf, left + right)
        vertices = np.where(found.success, (x1 + x2 + shares * (x3 - x1)) / 2, brackets[1])
        values = self._compute_probabilities(rows, vertices, self._tolerance)
        is_worse = values < -found.f_x
        return np.where(is_worse, -found.f_x, values), np.where(is_worse, found.x, vertices)

    def _maximize_beyond(
        self, rows: Indices, nearest: Array, limits: Array, steps: Array
    ) -> tuple[Array, Array]:
        """The greatest probability from each nearest value to its limit, and the ψ that gives it.
        A side that is far below the other side of its hypothesis gets a rough value."""
        if self._is_unimodal:  # where the probability starts by falling, the search is over
            pairs = np.append(nearest, nearest + steps * NEAR_STEPS[1])
            first, second = self._compute_probabilities(
                np.tile(rows, 2), pairs, self._tolerance
            ).reshape(2, -1)
            limits = np.where(second <= first * (1 - self._tolerance), nearest, limits)
        # Under a confident prior, the worst false value can lie far beyond the prior's own range.
        probes = np.tile(self._list_steps(_PROBE_STEPS), (len(rows), 1))
        signs, starts = np.sign(steps)[:, None], nearest[:, None]
        grid = signs * np.hstack([starts + steps[:, None] * NEAR_STEPS, probes])
        grid = signs * np.sort(np.clip(grid, signs * starts, signs * limits[:, None]))
        # Two points that only rounding separates would wall in the search.
        is_new = np.pad(
            abs(np.diff(grid)) > 1e-14 * abs(grid[:, 1:]), ((0, 0), (1, 0)), constant_values=True
        )
        sides, grid = np.nonzero(is_new)[0], grid[is_new]
        values = self._compute_probabilities(rows[sides], grid, _SCREENING_TOLERANCE / 4)
        greatest = np.zeros(len(self._bounds))
        np.maximum.at(greatest, rows[sides], values)
        is_close = values > greatest[rows[sides]] - 2 * _SCREENING_TOLERANCE
        values[is_close] = self._compute_probabilities(
            rows[sides][is_close], grid[is_close], self._tolerance
        )
        values[values > 1 - self._tolerance] = 1  # further out there is only rounding error to find
        firsts = np.flatnonzero(np.diff(sides, prepend=-1))
        best = np.lexsort((-values.round(11), sides))[firsts]
        is_inner = (best > firsts) & (best < np.append(firsts[1:], len(sides)) - 1) & is_close[best]
        is_inner &= values[best] < 1
        if len(inner := best[is_inner]):
            brackets = np.sort(grid[inner + np.arange(-1, 2)[:, None]], axis=0)
            peaks, arguments = self._refine_peaks(rows[is_inner], brackets)
            is_better = peaks > values[inner]
            values[inner[is_better]], grid[inner[is_better]] = (
                peaks[is_better],
                arguments[is_better],
            )
        return values[best], grid[best]

    def maximize_false_probability(self, alternatives: Alternatives) -> tuple[Array, Array]:
        greatest, best = np.zeros(len(self._bounds)), self._bounds[:, 0].copy()
        rows, sides = np.nonzero(alternatives.exists)
        if not len(rows):
            return greatest, best
        ends = to_array([alternatives.lows, alternatives.highs])
        nearest, limits = ends[1 - sides, rows, sides], ends[sides, rows, sides]
        signs, grid = 2 * sides - 1, self._grid
        if grid is None:
            values, points = self._maximize_beyond(
                rows, nearest, limits, signs * alternatives.distance
            )
        else:
            # The best cell is the nearest, or is beside the best center.
            starts, stops = (grid.center + grid.width * each for each in (nearest, limits))
            _, peaks = self._maximize_beyond(
                rows, starts, stops, signs * alternatives.distance * grid.width
            )
            indices = np.round((peaks - grid.center) / grid.width - nearest)[:, None]
            indices = nearest[:, None] + np.where(indices == 0, 0, 1) * (indices + np.arange(-1, 2))
            indices = np.clip(indices, *ends[:, rows, sides, None])
            pairs = np.unique(np.column_stack([rows.repeat(3), indices.ravel()]), axis=0)
            rows, points = pairs[:, 0].astype(np.intp), pairs[:, 1]
            values = self._average(rows, *map(to_array, grid.bounds(points)))
        order = np.argsort(values)  # the last assignment to a row stands
        greatest[rows[order]], best[rows[order]] = values[order], points[order]
        return greatest, best
