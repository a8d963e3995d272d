"""The biases of many values or cells of a contrast of two groups of counts, all at once."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from rbhelpers.distributions.beta_contrast import ContrastDistribution
from rbhelpers.numerics.arrays import Array, Indices, Mask, subdivide, to_array
from rbhelpers.numerics.progress import track_progress
from rbhelpers.sampling.pair_tables import PairTables, to_bounds
from rbhelpers.updates.hypotheses import Alternatives, Cell, Point, RealSpace

_CLIMB_TOLERANCE = 1e-6
_OUTWARD = to_array([-1, 1])  # for the false cells below a hypothesis, and those above


class SharedOutcomes:
    """`FavorableOutcomes` whose supremum is over the nearest false values and a common grid."""

    draw_count = variances = None

    def __init__(self, tables: PairTables, values: Array) -> None:
        self._tables, self._values = tables, values
        self._runs = tables.find_runs(to_bounds(values))

    def compute_true_probability(self) -> Array:
        """P(RB > 1) when each hypothesis is true."""
        return self._tables.compute_probabilities(self._runs[:, :1], to_bounds(self._values))[:, 0]

    def maximize_false_probability(self, alternatives: Alternatives) -> tuple[Array, Array]:
        """The greatest P(RB ≥ 1) for each hypothesis, and the false value that attains it."""
        values, candidates = _scan_false_values(self._tables, self._runs[:, 1], alternatives)
        return values.max(axis=1), candidates[np.arange(len(values)), values.argmax(axis=1)]


def _scan_false_values(
    tables: PairTables, runs: Array, alternatives: Alternatives
) -> tuple[Array, Array]:
    """A row for each hypothesis: the probabilities of its runs, and the false values that give
    them. The first two are the nearest; a probability that was not needed is 0."""
    lows, highs, exists, _ = alternatives
    nearest, near = np.column_stack([highs[:, 0], lows[:, 1]]), np.zeros(exists.shape)
    if exists.any():
        stacks = runs[np.nonzero(exists)[0], None]
        near[exists] = tables.compute_probabilities(stacks, to_bounds(nearest[exists]))[:, 0]
    grid = np.union1d(tables.prior.probes, tables.prior.list_spaced_values(40))
    is_false = exists[..., None] & (lows[..., None] <= grid) & (grid <= highs[..., None])

    def evaluate(is_needed: Mask) -> Array:
        columns = np.flatnonzero(is_needed.any(axis=0))
        found: Array = np.zeros(is_needed.shape)
        if len(columns):
            is_used = is_needed.any(axis=1)
            stacks = runs[is_used] * is_needed[is_used].T[columns, :, None, None]
            found[np.flatnonzero(is_used)[:, None], columns] = tables.compute_probabilities(
                stacks, to_bounds(grid[columns])
            ).T
        return found

    # Screen the first, the last and every sixth value of the grid on each side. The rest
    # matter only to a hypothesis whose probability rises beyond its nearest false values.
    padded = np.pad(is_false, ((0, 0), (0, 0), (1, 1)))
    is_screened = ~(padded[..., :-2] & padded[..., 2:]) | (np.arange(len(grid)) % 6 == 0)
    far = evaluate((is_false & is_screened).any(axis=1))
    is_rising = ((far[:, None] * is_false).max(axis=2) > near + 1e-9).any(axis=1)
    far += evaluate((is_false & ~is_screened).any(axis=1) & is_rising[:, None])
    return np.hstack([near, far]), np.hstack([nearest, np.broadcast_to(grid, far.shape)])


class SharedCellOutcomes:
    """The same for cells. Points show which false cells may be worse than the nearest."""

    draw_count = variances = None

    def __init__(self, tables: PairTables, hypothesis: Cell) -> None:
        self._tables, self._grid = tables, hypothesis.grid
        self._indices = to_array(hypothesis.index)
        self._runs = tables.find_runs(np.column_stack(hypothesis.bounds))

    def _average(self, rows: Indices, cells: Array, *, count_ties: bool = True) -> Array:
        """The probability of each row's runs, given that ψ lies in each cell."""
        values = np.empty(len(rows))
        for index in track_progress(np.unique(cells).tolist(), "Cells"):
            truth = to_array([self._grid.resolve_bounds(index)])
            runs = self._runs[None, rows[cells == index], int(count_ties)]
            values[cells == index] = self._tables.compute_probabilities(runs, truth)[0]
        return values

    def compute_true_probability(self) -> Array:
        """P(RB > 1) when each hypothesis is true."""
        return self._average(np.arange(len(self._indices)), self._indices, count_ties=False)

    def maximize_false_probability(self, alternatives: Alternatives) -> tuple[Array, Array]:
        """The greatest P(RB ≥ 1) for each hypothesis, and the false cell that attains it."""
        grid, (lows, highs, exists, _) = self._grid, alternatives
        greatest, best = np.zeros(len(lows)), self._indices.copy()

        def try_cells(rows: Indices, cells: Array) -> Array:
            values = self._average(rows, cells)
            np.maximum.at(greatest, rows, values)
            is_best = values == greatest[rows]
            best[rows[is_best]] = cells[is_best]
            return values

        nearest = np.column_stack([highs[:, 0], lows[:, 1]])
        try_cells(np.nonzero(exists)[0], nearest[exists])
        # The other false cells, as ranges of points.
        starts, stops = (
            grid.bounds(lows + _OUTWARD.clip(min=0))[0],
            grid.bounds(highs + _OUTWARD.clip(max=0))[1],
        )
        beyond = Alternatives(starts, stops, exists & (lows < highs), 0)
        values, points = _scan_false_values(self._tables, self._runs[:, 1], beyond)
        cells = grid.index(np.clip(points, -1e200, 1e200))
        cells[:, :2] = nearest + _OUTWARD
        rows, columns = np.nonzero(values > greatest[:, None] + _CLIMB_TOLERANCE)
        pairs = np.unique(np.column_stack([rows, cells[rows, columns]]), axis=0)
        try_cells(pairs[:, 0].astype(np.intp), pairs[:, 1])

        # Climb from the best cell, in steps that start at half the distance to another one tried.
        rows = np.unique(rows)
        distances = abs(cells[rows] - best[rows, None])
        steps = np.ceil(np.where(distances > 0, distances, np.inf).min(axis=1, initial=1e9) / 2)
        while len(rows):
            sides, before = (best[rows] > self._indices[rows]).astype(np.intp), greatest[rows]
            trials = np.clip(
                best[rows] + np.outer(_OUTWARD, steps), lows[rows, sides], highs[rows, sides]
            )
            changes = try_cells(np.tile(rows, 2), trials.ravel()).reshape(2, -1) - before
            steps = np.where(changes.max(axis=0) > _CLIMB_TOLERANCE, 2 * steps, steps // 2)
            is_active = (steps >= 1) & (abs(changes).max(axis=0) > _CLIMB_TOLERANCE)
            rows, steps = rows[is_active], steps[is_active]
        return greatest, best


@lru_cache(4)  # a search over sample sizes keeps its prior
def _list_midpoints(
    prior: ContrastDistribution, delta: float, is_small: bool
) -> tuple[Array, Array]:
    """Values of ψ, and the prior probabilities of the cells around them."""
    contrast = prior.contrast
    # The biases are steepest in the tails, so the outer cells are split.
    spaced = prior.list_spaced_values(120 if is_small else 48)
    tails = prior.probes[1:-1]
    edges = np.union1d(spaced, tails[(tails < spaced[0]) | (tails > spaced[-1])])
    if contrast.null_value == 0:  # where false values begin to exist
        edges = np.union1d(edges, np.clip([delta - 1, 1 - delta], *edges[[0, -1]]))
    edges = np.union1d(edges, np.clip([contrast.null_value, delta], *edges[[0, -1]]))
    values = contrast.from_linear_scale(subdivide(contrast.to_linear_scale(edges), 2)[1::2])
    weights = np.diff(np.concatenate([[0], prior.cdf(edges[1:-1]), [1]]))
    return values, weights


class EstimationBiases(NamedTuple):
    """The biases for estimation. Those of a small study jump more, so it takes more values."""

    tables: PairTables
    space: RealSpace
    is_small: bool

    def compute_all(self, delta: float) -> tuple[float, float, float]:
        """The mean and maximum bias against and the mean bias in favor."""
        means, values, against = self.compute_means(delta, against_only=False)
        return float(means[0]), self._maximize_against(values, against), float(means[1])

    def compute_means(self, delta: float, *, against_only: bool) -> tuple[Array, Array, Array]:
        """Both prior means by the midpoint rule; the midpoints; and the bias against each."""
        tables, space, is_small = self
        values, weights = _list_midpoints(tables.prior, delta, is_small)
        outcomes = SharedOutcomes(tables, values)
        against = 1 - outcomes.compute_true_probability()
        alternatives, in_favor = (
            space.find_alternatives(Point(values), delta),
            np.zeros(len(values)),
        )
        if not against_only:
            in_favor, _ = outcomes.maximize_false_probability(alternatives)
        return to_array([against, in_favor]) @ weights, values, against

    def _maximize_against(self, points: Array, values: Array) -> float:
        """The bias jumps where an outcome changes sides, so bisect gaps that may hide a peak."""
        new = np.setdiff1d(self.tables.prior.probes[1:-1], points)
        for round_index in range(10):
            found = 1 - SharedOutcomes(self.tables, new).compute_true_probability()
            order = np.argsort(np.append(points, new))
            points, values = np.append(points, new)[order], np.append(values, found)[order]
            steps = abs(np.diff(values))
            bounds = np.maximum(values[:-1], values[1:]) + steps * 0.5 ** (1 + round_index)
            gaps = np.argsort(bounds)[-12 if self.is_small else -4 :]
            new = (points[gaps] + points[gaps + 1]) / 2
        return float(values.max())
