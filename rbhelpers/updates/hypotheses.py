"""Hypotheses, parsed once from what users write, and the parameter spaces that they lie in."""

from dataclasses import dataclass, replace
from functools import reduce
from typing import Any, ClassVar, NamedTuple

import numpy as np

from rbhelpers.distributions.base import Distribution
from rbhelpers.distributions.finite import Probabilities
from rbhelpers.formatting import format_intervals, format_label, format_labels, format_number
from rbhelpers.numerics.arrays import (
    EPSILON,
    Array,
    Interval,
    Intervals,
    Mask,
    Values,
    to_array,
    to_column,
)
from rbhelpers.numerics.piecewise_monotone import complement, intersect
from rbhelpers.updates.cells import Cells
from rbhelpers.validation import (
    format_argument,
    validate_in_range,
    validate_measurement,
    validate_positive,
    validate_real,
)


@dataclass(frozen=True)
class Point:
    """One value of a real parameter; or, for biases, an array of separate hypotheses."""

    value: Values
    label: str = ""

    @property
    def bounds(self) -> tuple[Values, Values]:
        """A point is an interval of no length."""
        return self.value, self.value


@dataclass(frozen=True)
class Cell:
    """One cell of a grid; or, for biases, an array of separate hypotheses."""

    grid: Cells
    index: Values
    label: str = ""

    @property
    def bounds(self) -> tuple[Array, Array]:
        """The cell's ends."""
        return self.grid.bounds(self.index)

    @property
    def members(self) -> Intervals:
        """The cell as a set."""
        low, high = to_array(self.bounds).ravel().tolist()
        return [(low, high)]


@dataclass(frozen=True)
class Event:
    """A set of values: a union of intervals, or a mask over the labels of a finite space."""

    members: Any
    label: str = ""

    @property
    def bounds(self) -> Interval:
        """The ends of a set that is one interval."""
        if len(self.members) > 1:
            raise ValueError(
                f"hypothesis must be a point or one interval for bias, not {self.label}"
            )
        low, high = self.members[0]
        return low, high


type Hypothesis = Point | Cell | Event


class Alternatives(NamedTuple):
    """Ranges of meaningfully false values, or of cell indices; one row for each hypothesis."""

    lows: Array
    highs: Array
    exists: Mask
    distance: float  # δ, in the units of lows and highs


def is_point(hypothesis: Any) -> bool:
    """Whether a user's hypothesis is a single value, not a (low, high) pair or a region."""
    return not (isinstance(hypothesis, tuple | list) or hasattr(hypothesis, "intervals"))


def parse_intervals(hypothesis: Any, bounds: Interval, support: Interval) -> Intervals:
    """A pair or a region within ``bounds``, cut down to ``support``. An end may be infinite."""
    pairs = hypothesis.intervals if hasattr(hypothesis, "intervals") else [hypothesis]
    argument, intervals = format_argument(hypothesis if len(pairs) != 1 else pairs[0]), []
    for pair in pairs:
        if not isinstance(pair, tuple | list) or len(pair) != 2:
            raise TypeError(f"hypothesis must be a (low, high) pair or a region, not {argument}")
        name = "each end of hypothesis"
        low, high = (validate_real(name, end, "a number", finite=False) for end in pair)
        if not low < high:
            raise ValueError(f"hypothesis must be (low, high) with low < high, not {argument}")
        validate_in_range("hypothesis", [end for end in (low, high) if np.isfinite(end)], bounds)
        intervals.append((low, high))
    return intersect(intervals, [support])


@dataclass(frozen=True)
class RealSpace:
    """The values of a real parameter that a prior allows.

    ``bounds`` is the model's parameter space, which may be wider than the prior's support.
    ``is_marginal`` says that RB is a ratio of marginal densities, and so is undefined where the
    prior's is infinite.
    """

    parameter: str
    prior: Distribution
    bounds: Interval
    is_marginal: bool = False
    default_loss: ClassVar[str] = "squared"

    def parse(self, hypothesis: Any, cell_width: float | None = None) -> Hypothesis:
        """A number as a point, or as the cell centered on it; a pair or a region as an event."""
        if not is_point(hypothesis):
            if cell_width is not None:
                raise ValueError(
                    "cell_width applies only to a point hypothesis; leave out"
                    f" cell_width={cell_width}"
                )
            return self.parse_event(hypothesis)
        if cell_width is None:
            return self.parse_point(hypothesis)
        cell = Cell(self.create_cells(cell_width, hypothesis, "hypothesis"), 0.0)
        return replace(cell, label=self.parse_event(cell.members[0]).label)

    def parse_point(self, hypothesis: Any) -> Point:
        """A value at which the relative belief ratio is defined."""
        value = self._validate_value("hypothesis", hypothesis)
        label = f"{self.parameter} = {format_number(value, 10)}"
        if not self.contains(value):
            raise ValueError(
                f"hypothesis must be a value that the prior allows, but {label} lies outside"
                f" {format_intervals(self.prior.components)}"
            )
        if self.is_marginal and self.prior.logpdf(value) == np.inf:
            raise ValueError(
                f"the prior density is infinite at {label}, so a ratio of densities says nothing"
                " there. Give cell_width, the width of the range of values that count as the same,"
                " to assess or hypothesis_bias; or use an interval as the hypothesis"
            )
        return Point(value, label)

    def parse_event(self, hypothesis: Any) -> Event:
        """A pair or a region with positive prior probability."""
        intervals = parse_intervals(hypothesis, self.bounds, self.prior.support)
        if not self.restrict(intervals):
            given = format_intervals(getattr(hypothesis, "intervals", [hypothesis]))
            raise ValueError(
                f"hypothesis must have positive prior probability, but {given} has none: the prior"
                f" covers {format_intervals(self.prior.components)}"
            )
        return Event(intervals, f"{self.parameter} in {format_intervals(intervals)}")

    def parse_each(self, name: str, values: Any) -> Point:
        """An array of values, as separate hypotheses."""
        return Point(validate_in_range(name, values, self.prior.support).ravel())

    def list_true_values(self, theta: Any) -> tuple[list[Any], tuple[int, ...]]:
        """One value or an array, as a list and a shape. The prior need not allow them."""
        values = validate_in_range("theta", theta, self.bounds)
        return values.ravel().tolist(), values.shape

    def _validate_value(self, name: str, value: Any) -> float:
        number = validate_real(name, value, "a number, a (low, high) pair or a region")
        return float(
            validate_in_range(name, validate_measurement(name, number), self.prior.support)
        )

    def create_cells(self, cell_width: Any, center: Any = None, name: str = "center") -> Cells:
        """A grid on the prior's support, with one cell centered on ``center`` if that is given."""
        center = None if center is None else self._validate_value(name, center)
        return Cells.create(cell_width, self.prior.support, center)

    def validate_delta(self, delta: float | None) -> float:
        """The distance that matters, which a real parameter needs."""
        if delta is None:
            raise TypeError(
                f"delta must be given: the smallest difference in {self.parameter} that matters"
            )
        return validate_positive("delta", delta)

    def contains(self, values: Values) -> Mask:
        """Whether each value lies where the prior has positive density, or on the edge of that."""
        x = to_array(values)
        inside = [(x >= low) & (x <= high) for low, high in self.prior.components]
        return reduce(np.logical_or, inside)

    def overlaps(self, lows: Array, highs: Array) -> Mask:
        """Whether each cell holds more of the support than rounding could give it."""
        slack = 64 * EPSILON * np.minimum(np.minimum(abs(lows), abs(highs)), 1e300)
        inside = [
            (highs > low + slack) & (lows < high - slack) for low, high in self.prior.components
        ]
        return np.asarray(np.logical_or.reduce(inside))

    def restrict(self, intervals: Intervals) -> Intervals:
        """The intervals without the gaps in the prior's support."""
        components = self.prior.components
        return intervals if components == [self.prior.support] else intersect(intervals, components)

    def complement(self, members: Intervals) -> Intervals:
        """The rest of the prior's support."""
        return self.restrict(complement(members, self.prior.support))

    def is_certain(self, hypothesis: Hypothesis) -> bool:
        """Whether a hypothesis has prior probability 1."""
        if isinstance(hypothesis, Point) or np.size(getattr(hypothesis, "index", 0)) > 1:
            return False
        return not self.complement(hypothesis.members)

    def find_alternatives(self, hypothesis: Hypothesis, delta: float | None) -> Alternatives:
        """The values at least δ below or above each hypothesis, in each component of the support.

        For cells they are cell indices, and the distance runs between centers.
        """
        delta, components = self.validate_delta(delta), self.prior.components
        if isinstance(hypothesis, Cell):
            grid, index = hypothesis.grid, to_column(hypothesis.index)
            delta = max(float(np.ceil(delta / grid.width - 1e-9)), 1.0)
            below, above = index - delta, index + delta
            starts, stops = to_array([replace(grid, support=part).span for part in components]).T
            first, last = starts, stops
        else:
            low, high = map(to_column, hypothesis.bounds)
            below, above = low - delta, high + delta
            starts, stops = ends = to_array(components).T
            # 0.9 + 0.1 reaches 1 whatever rounding says.
            slack = 4 * EPSILON * (delta + np.minimum(abs(ends), 1e300))
            first, last = starts - slack[0], stops + slack[1]
        exists = [(below >= first) & (below > -np.inf), (above <= last) & (above < np.inf)]
        below, above = (np.minimum(np.maximum(x, starts), stops) for x in (below, above))
        zeros = np.zeros(below.shape)
        lows, highs = ([starts + zeros, above], [below, stops + zeros])
        return Alternatives(
            np.concatenate(lows, 1), np.concatenate(highs, 1), np.concatenate(exists, 1), delta
        )


@dataclass(frozen=True)
class FiniteSpace:
    """Finitely many named values. Every hypothesis about them is an event."""

    parameter: str | None
    prior: Probabilities
    default_loss: ClassVar[str] = "zero_one"

    def parse(self, hypothesis: Any, cell_width: float | None = None) -> Event:
        """A name, several names or a region, as an event."""
        self.create_cells(cell_width)
        return self.parse_event(hypothesis)

    def parse_event(self, hypothesis: Any) -> Event:
        """The same; there are no points to tell from events."""
        mask = self.prior.select(hypothesis)
        labels = self.prior.chosen(mask)
        if not labels:
            raise ValueError("hypothesis must have positive prior probability, but it is empty")
        relation, text = (
            ("=", format_label(labels[0])) if len(labels) == 1 else ("in", format_labels(labels))
        )
        return Event(mask, f"{self.parameter} {relation} {text}" if self.parameter else text)

    def parse_point(self, hypothesis: Any) -> Event:
        """One name."""
        return self.parse_event(self.list_true_values(hypothesis, "hypothesis")[0][:1])

    def parse_each(self, name: str, values: Any) -> Event:
        """A list of names, as separate hypotheses."""
        labels, _ = self.list_true_values(values, name)
        return Event(np.array([self.prior.select([label]) for label in labels]))

    def list_true_values(
        self, theta: Any, name: str = "theta"
    ) -> tuple[list[Any], tuple[int, ...]]:
        """One name or a list of names, as a list and a shape."""
        is_list = isinstance(theta, list | np.ndarray)
        labels = list(theta) if is_list else [theta]
        self.prior.select(labels, name)
        return labels, (len(labels),) * is_list

    def create_cells(self, cell_width: Any, center: Any = None) -> Any:
        """Named values cannot be discretized further."""
        if cell_width is not None:
            raise ValueError(
                f"cell_width applies only to a real parameter; leave out cell_width={cell_width}"
            )

    def validate_delta(self, delta: float | None) -> float | None:
        """Without a distance, every other value is meaningfully false."""
        return None if delta is None else validate_positive("delta", delta)

    def complement(self, members: Mask) -> Mask:
        """The other values."""
        return ~members

    def is_certain(self, hypothesis: Hypothesis) -> bool:
        """Whether a hypothesis has prior probability 1."""
        return isinstance(hypothesis, Event) and bool(hypothesis.members.all())

    def find_alternatives(self, hypothesis: Hypothesis, delta: float | None) -> Mask:
        """For each row of the event's mask, the values outside it and at least δ from it."""
        assert isinstance(hypothesis, Event)
        masks = np.atleast_2d(hypothesis.members)
        if delta is None:
            return np.asarray(~masks)
        values = self.prior.numbers("delta")
        distances = [abs(values[:, None] - values[mask]).min(axis=1) for mask in masks]
        return to_array(distances) >= delta * (1 - 1e-12)


type Space = RealSpace | FiniteSpace
