"""The `SamplingModel` of a model in which ψ is not the whole parameter.

A subclass gives its update, a sampler and log RB for arrays of statistics. Simulation then supplies
the biases, unless the subclass has an exact route. Here a hypothesis or a true value is an
interval, and a point is an interval of no length.
"""

from abc import abstractmethod
from collections.abc import Callable
from functools import partial

import numpy as np

from rbhelpers.numerics.arrays import (
    EPSILON,
    Array,
    Interval,
    sort_within,
    to_array,
)
from rbhelpers.numerics.progress import track_progress
from rbhelpers.numerics.roots import refine_maximum
from rbhelpers.sampling.integrated_outcomes import NEAR_STEPS, validate_prior_probability
from rbhelpers.sampling.protocol import (
    FavorableOutcomes,
    SamplingModel,
    Simulation,
)
from rbhelpers.updates.hypotheses import (
    Alternatives,
    Cell,
    Hypothesis,
    RealSpace,
)

# From the ends of some true values, and whether RB = 1 counts, to P(RB > 1) under each.
type FavorProbability = Callable[[Array, Array, bool], Array]

_SCREENING_SHARE = 0.8


class NuisanceModel(SamplingModel):
    """A model with nuisance parameters, a prior and an amount of data."""

    search_tolerance = 2e-6  # of a supremum over the false values

    @property
    @abstractmethod
    def space(self) -> RealSpace: ...

    @abstractmethod
    def draw_statistics(self, psi: Array, rng: np.random.Generator) -> Array:
        """One statistic for each value of ψ, with the rest from their conditional prior."""

    @abstractmethod
    def compute_log_ratios(self, hypothesis: Interval, statistics: Array) -> Array:
        """log RB of a hypothesis, for each of an array of statistics."""

    def make_exact_probabilities(self, hypothesis: Interval) -> list[FavorProbability]:
        """The probability of evidence in favor of a hypothesis, if it needs no simulation; then,
        if that is costly, an approximation that locates the worst false value."""
        return []

    def make_simulated_probability(
        self, hypothesis: Interval, simulation: Simulation
    ) -> FavorProbability:
        """Every true value gets the same random numbers, so that their shares compare smoothly."""
        prior = self.space.prior

        def estimate(low: float, high: float, count_ties: bool) -> float:
            rng = np.random.default_rng(simulation.seed)
            uniforms, psi = rng.random(simulation.draws), np.full(simulation.draws, low)
            upper = bool(low > prior.median())  # the smaller tail keeps its digits
            inner, outer = np.sort(prior._tail(to_array([low, high]), upper))
            if inner < outer:
                psi = np.clip(prior._quantile(outer - uniforms * (outer - inner), upper), low, high)
            log_ratios = self.compute_log_ratios(hypothesis, self.draw_statistics(psi, rng))
            return float(np.mean(log_ratios >= 0 if count_ties else log_ratios > 0))

        return lambda lows, highs, count_ties: to_array(
            [estimate(low, high, count_ties) for low, high in zip(lows, highs, strict=True)]
        )

    @property
    def probes(self) -> Array:
        """Values of ψ, all over its range, at which a search for a supremum starts."""
        return self.space.prior.landmarks

    @property
    def max_hypothesis_count(self) -> int:
        return 60

    def simulate_log_ratios(
        self, hypothesis: Hypothesis, truth: float, draws: int, rng: np.random.Generator
    ) -> Array:
        low, high = map(float, hypothesis.bounds)
        return self.compute_log_ratios(
            (low, high), self.draw_statistics(np.full(draws, truth), rng)
        )

    def find_favorable_outcomes(
        self, hypothesis: Hypothesis, simulation: Simulation
    ) -> FavorableOutcomes:
        return _SearchedOutcomes(self, hypothesis, simulation)


class _SearchedOutcomes:
    """`FavorableOutcomes` whose supremum over the alternatives is found by a grid search."""

    draw_count: int | None = None
    variances = None

    def __init__(
        self, model: NuisanceModel, hypothesis: Hypothesis, simulation: Simulation
    ) -> None:
        validate_prior_probability(model.space.prior, hypothesis)
        self._model, self._grid = model, hypothesis.grid if isinstance(hypothesis, Cell) else None
        self._bounds = np.column_stack([np.ravel(end) for end in hypothesis.bounds])
        self._functions: list[tuple[FavorProbability, FavorProbability]] = []
        for row, (low, high) in enumerate(track_progress(self._bounds.tolist(), "Hypotheses")):
            if functions := model.make_exact_probabilities((low, high)):
                final, search = functions[0], functions[-1]
            else:
                # The largest of several simulated shares is too large, so other draws select it.
                self.draw_count, seed = simulation.draws, simulation.seed + row
                final, search = (
                    model.make_simulated_probability((low, high), Simulation(self.draw_count, each))
                    for each in (seed, seed + 2**60)
                )
            self._functions.append((final, search))

    def compute_true_probability(self) -> Array:
        pairs = zip(self._functions, self._bounds, strict=True)
        return to_array([final(ends[:1], ends[1:], False)[0] for (final, _), ends in pairs])

    def _evaluate(self, probability: FavorProbability, candidates: Array) -> Array:
        if self._grid is None:
            return probability(candidates, candidates, True)
        return probability(*self._grid.resolve_bounds(candidates), True)

    def _screen_cells(
        self, probability: FavorProbability, grids: list[Array], ends: Array
    ) -> Array:
        """`_evaluate` for the cells of ``grids``, sparing those far less favorable than ``ends``.

        A cell's probability is a mean of its points', which are much cheaper. The greatest of those
        at its edges and its midpoint approximates an upper bound.
        """
        assert self._grid is not None
        cells = np.concatenate(grids)
        is_end, edges = np.isin(cells, ends), to_array(self._grid.bounds(cells))
        edges = np.clip(edges, *self._model.probes[[0, -1]])
        points, inverse = np.unique(
            [*edges[:, ~is_end], edges[:, ~is_end].mean(axis=0)], return_inverse=True
        )
        values = np.zeros(len(cells))
        if len(points):
            values[~is_end] = probability(points, points, True)[inverse].max(axis=0)
        values[is_end] = self._evaluate(probability, cells[is_end])
        if (is_close := ~is_end & (values >= values[is_end].max() * _SCREENING_SHARE)).any():
            values[is_close] = self._evaluate(probability, cells[is_close])
        return values

    def _list_candidates(self, low: float, high: float, side: int, distance: float) -> Array:
        """A grid on a range of alternatives, fine at the end nearest to the hypothesis."""
        near, probes = (high, low)[side > 0] + side * distance * NEAR_STEPS, self._model.probes
        if self._grid is not None:
            near = np.append(np.round(near), near[0] + side)
            probes = to_array(self._grid.index(np.clip(probes, -1e200, 1e200)))
        grid = sort_within(np.append(np.clip(near, low, high), probes), low, high)
        # Two points that only rounding separates would wall in the search.
        return grid[np.append(True, np.diff(grid) > 8 * EPSILON * abs(grid[1:]))]

    def _maximize_row(self, row: int, alternatives: Alternatives) -> tuple[float, float]:
        final, search = self._functions[row]
        lows, highs, exists = (each[row] for each in alternatives[:3])
        if not exists.any():
            return 0.0, float(self._bounds[row, 0])
        grids = [
            self._list_candidates(lows[i], highs[i], 2 * i - 1, alternatives.distance)
            for i in np.flatnonzero(exists).tolist()
        ]
        evaluate, is_cell = partial(self._evaluate, search), self._grid is not None
        if is_cell and len(self._bounds) == 1:
            values = self._screen_cells(search, grids, to_array([highs[0], lows[1]]))
        else:
            values = evaluate(np.concatenate(grids))
        found = [
            refine_maximum(evaluate, grid, part, self._model.search_tolerance, integer=is_cell)
            for grid, part in zip(grids, np.split(values, [len(grids[0])]), strict=False)
            if part.max() >= values.max() / 2
        ]
        if search is final:
            return max(found)
        # An approximation can misorder two sides that nearly tie.
        finalists = to_array([best for value, best in found if value >= max(found)[0] - 0.005])
        values = self._evaluate(final, finalists)
        return float(values.max()), float(finalists[values.argmax()])

    def maximize_false_probability(self, alternatives: Alternatives) -> tuple[Array, Array]:
        rows = track_progress(range(len(self._bounds)), "Hypotheses")
        greatest, best = to_array([self._maximize_row(row, alternatives) for row in rows]).T
        return greatest, best
