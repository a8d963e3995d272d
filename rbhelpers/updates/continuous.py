"""The change in beliefs about a real quantity that has a density."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from rbhelpers.distributions.base import Distribution
from rbhelpers.distributions.families import Family
from rbhelpers.distributions.finite import Probabilities
from rbhelpers.distributions.highest_sets import find_highest_set
from rbhelpers.distributions.transformed import Bijection, Transformed
from rbhelpers.numerics.arrays import (
    Function,
    Interval,
    Intervals,
    subdivide,
    to_array,
)
from rbhelpers.numerics.endpoint_asymptotics import EndpointExpansion
from rbhelpers.numerics.piecewise_monotone import PiecewiseMonotone, complement
from rbhelpers.numerics.ties import get_tie_tolerance
from rbhelpers.updates.cells import MAX_CELL_COUNT, Cells
from rbhelpers.updates.finite import FiniteUpdate
from rbhelpers.updates.hypotheses import Cell, FiniteSpace, Point, RealSpace

# The prior probability left to the outermost cells is the first of these that needs few enough.
_PRIOR_TAILS = (1e-9, 1e-4, 1e-2, 0.5)
_PREFERRED_CELL_COUNT = 5000


@dataclass(frozen=True, eq=False)
class ContinuousUpdate:
    """The `BeliefUpdate` whose sets are unions of intervals.

    ``curve`` is log RB minus ``log_offset``, since near its peak a small fall has more digits than
    log RB itself. ``compute_exact_log_strength`` returns None where there is no closed form.
    """

    space: RealSpace
    posterior: Distribution
    log_ratio: Function
    curve: PiecewiseMonotone
    log_offset: float = 0.0
    tolerance: float = get_tie_tolerance(is_closed_form=False)
    compute_exact_log_strength: Callable[[float], float | None] | None = None

    @property
    def is_constant(self) -> bool:
        return self.curve.is_constant

    @property
    def argmax(self) -> float:
        if self.space.contains(self.curve.argmax):
            return self.curve.argmax
        ends = np.ravel(self.space.prior.components)
        candidates = np.union1d(ends, [x for x in self.curve.knots if self.space.contains(x)])
        return float(candidates[np.argmax(self.curve._evaluate_with_limits(candidates.tolist()))])

    def find_max_log_ratio(self, members: Intervals) -> float:
        return self.curve.find_maximum(self.space.restrict(members)) + self.log_offset

    def find_superlevel_set(self, log_level: float, cells: Cells | None = None) -> Intervals:
        return self._find_level_set(log_level, cells, side=1)

    def find_sublevel_set(self, log_level: float, cells: Cells | None = None) -> Intervals:
        return self._find_level_set(log_level, cells, side=-1)

    def _find_level_set(self, log_level: float, cells: Cells | None, side: int) -> Intervals:
        if self.is_constant:
            return []
        find = self.curve.find_superlevel_set if side > 0 else self.curve.find_sublevel_set
        intervals = self.space.restrict(find(log_level - self.log_offset))
        if cells is None:
            return intervals
        # A cell's RB is the prior mean of RB over it, so only the cells in which the curve crosses
        # the level need a calculation, however many cells there are.
        runs: list[list[float]] = []
        for interval in intervals:
            first, last = (float(cells.index(end)) for end in interval)
            first += not self._is_cell_beyond(Cell(cells, first), log_level, side)
            last -= not self._is_cell_beyond(Cell(cells, last), log_level, side)
            if first <= last and runs and first <= runs[-1][1] + 1:
                runs[-1][1] = last
            elif first <= last:
                runs.append([first, last])
        return [
            (float(cells.bounds(first)[0]), float(cells.bounds(last)[1])) for first, last in runs
        ]

    def _is_cell_beyond(self, cell: Cell, log_level: float, side: int) -> bool:
        if np.isinf(cell.index):
            return True
        log_prior = self.space.prior.log_content(cell.members)
        if log_prior == -np.inf or not self.space.overlaps(*cell.bounds):
            return False
        excess = self.posterior.log_content(cell.members) - log_prior - log_level
        return side * excess > 10 * self.tolerance * (1 + abs(log_level) + abs(log_prior))

    def find_credible_set(self, level: float, kind: str) -> Intervals:
        posterior = self.posterior
        if kind == "relative_belief" and self.is_constant:
            return self.space.restrict([posterior.support])
        if kind == "equal_tail" or (kind == "hpd" and posterior.landscape.is_constant):
            return [posterior.interval(level)]
        score = posterior.landscape if kind == "hpd" else self.curve
        return self.space.restrict(find_highest_set(score, posterior, level))

    def compute_log_strength(self, hypothesis: Point | Cell, log_ratio: float) -> float:
        if isinstance(hypothesis, Point):
            return self._compute_point_log_strength(float(hypothesis.value))
        better = self.find_superlevel_set(log_ratio, hypothesis.grid)
        return self.posterior.log_content(complement(better, self.posterior.support))

    def _compute_point_log_strength(self, value: float) -> float:
        exact = self.compute_exact_log_strength(value) if self.compute_exact_log_strength else None
        if exact is not None:
            return exact
        level = float(self.curve.evaluate(value))
        intervals, log_masses = self.curve.find_sublevel_set(level), []
        for end, inward in zip(self.posterior.support, (1, -1), strict=True):
            log_mass = self._compute_log_endpoint_mass(end, inward, level)
            if log_mass is not None:
                intervals = [interval for interval in intervals if end not in interval]
                log_masses.append(log_mass)
        return float(np.logaddexp.reduce([self.posterior.log_content(intervals), *log_masses]))

    def _compute_log_endpoint_mass(self, end: float, inward: int, level: float) -> float | None:
        """The log posterior probability of the values beside an end where the curve is below a
        level, if they are too near it for floats to measure."""
        if not (np.isfinite(end) and np.isfinite(level)):
            return None
        edge = EndpointExpansion.find_edge(end, inward, 0.0)
        if (self.posterior.support[inward > 0] - edge) * inward <= 0:
            return None
        if not self.curve.evaluate(edge) > level:
            return None
        curve = EndpointExpansion.fit(self.curve.evaluate, end, edge)
        if curve is None or curve.power < max(1e-3, -curve.slope):
            return None
        density = EndpointExpansion.fit(self.posterior.logpdf, end, edge)
        return None if density is None else float(density.log_integral(curve.log_share_at(level)))

    def transform(
        self, function: Function, inverse: Function | None, name: str
    ) -> "ContinuousUpdate":
        """The same update, in terms of a smooth one-to-one function of the parameter."""
        both = (self.space.prior, self.posterior)
        quantiles = [d.ppf(to_array([1e-6, 0.01, 0.2, 0.5, 0.8, 0.99, 1 - 1e-6])) for d in both]
        grid = subdivide(np.unique(quantiles), 16)
        bijection = Bijection(function, inverse, self.posterior.support, grid)
        prior, posterior = (Transformed(d, bijection, name) for d in both)
        return ContinuousUpdate(
            RealSpace(name, prior, prior.support),
            posterior,
            partial(bijection.evaluate_at_preimage, self.log_ratio),
            bijection.transform_level_sets(self.curve, posterior.scale),
            self.log_offset,
            self.tolerance,
            partial(self._compute_preimage_log_strength, bijection, name, posterior.scale),
        )

    def _compute_preimage_log_strength(
        self, bijection: Bijection, name: str, scale: float, y: float
    ) -> float:
        x = float(bijection.inverse(y))
        if not abs(bijection(x) - y) <= 1e-6 * max(abs(y), np.nan_to_num(scale)):
            raise ValueError(
                f"hypothesis must be less extreme than {name} = {y:g}: the value of "
                f"{self.space.parameter} that it stands for rounds to {x:g}"
            )
        return self._compute_point_log_strength(float(self.space.parse_point(x).value))

    def _find_cell_range(self, cells: Cells) -> Interval:
        """The range to cover with cells: the posterior, the plausible region and, as far as the
        number of cells allows, the prior."""
        prior, posterior, (low, high) = self.space.prior, self.posterior, self.posterior.support
        if high - low < cells.width * _PREFERRED_CELL_COUNT:
            return low, high
        ends = [x for x in (low, high, *posterior.interval(1 - 2e-9)) if np.isfinite(x)]
        outer = [x for x in self.curve.knots[1:-1] if not min(ends) < x < max(ends)]
        if np.any(self.log_ratio(to_array([min(ends), max(ends), *outer])) > 0):
            ends += [x for x in np.ravel(self.find_superlevel_set(0.0)) if np.isfinite(x)]
        if max(ends) - min(ends) > cells.width * MAX_CELL_COUNT / 2:  # a heavy-tailed posterior
            ends = [x for x in (low, high, *posterior.interval(1 - 2e-4)) if np.isfinite(x)]
        quantile = prior.unchecked_quantile if isinstance(prior, Family) else prior._quantile
        for tail in _PRIOR_TAILS:
            wider = [*ends, float(quantile(tail, False)), float(quantile(tail, True))]
            if max(wider) - min(wider) < cells.width * _PREFERRED_CELL_COUNT:
                ends = wider
                break
        return min(ends), max(ends)

    def discretize(self, cells: Cells) -> FiniteUpdate:
        """The update of which cell holds the parameter; the outermost cells take in the tails."""
        prior, posterior, (low, high) = self.space.prior, self.posterior, self.posterior.support
        lows, highs = map(to_array, cells.bounds(cells.list_indices(*self._find_cell_range(cells))))
        middles = np.array(cells.round_values((lows + highs) / 2))
        lows[0], highs[-1] = low, high
        log_prior, log_posterior = (to_array(d.log_mass(lows, highs)) for d in (prior, posterior))
        possible = (log_prior > -np.inf) & self.space.overlaps(lows, highs)
        labels = tuple(middles[possible].tolist())
        return FiniteUpdate(
            FiniteSpace(self.space.parameter, Probabilities("Prior", labels, log_prior[possible])),
            Probabilities("Posterior", labels, log_posterior[possible]),
            self.tolerance,
        )
