"""The cells of a discretized parameter."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from rbhelpers.numerics.arrays import Array, Interval, Values, to_array
from rbhelpers.validation import validate_positive

MAX_CELL_COUNT = 100_000
_MAX_RESOLVED_INDEX = 1e9


@dataclass(frozen=True)
class Cells:
    """Equal cells numbered by the integers, cell 0 centered on ``center``, cut off at the
    support."""

    center: float
    width: float
    support: Interval

    @classmethod
    def create(cls, cell_width: Any, support: Interval, center: float | None = None) -> "Cells":
        """Cells around a center; by default they start at the support's low end, or center on 0."""
        width = validate_positive("cell_width", cell_width)
        if center is None:
            center = support[0] + width / 2 if np.isfinite(support[0]) else 0.0
        if width < 1e-12 * abs(center):
            raise ValueError(
                f"cell_width must be at least 1e-12 of the value {center:g}, not {width:g}"
            )
        return cls(center, width, support)

    def position(self, x: Values) -> Array:
        """Where x lies: its integer part is the cell's number."""
        with np.errstate(over="ignore"):
            return (to_array(x) - self.center) / self.width + 0.5

    def round_values(self, values: Array) -> list[float]:
        """Edges or midpoints without the rounding in center + k·width: 0.3 - 3·0.1 is 0."""
        sizes = np.maximum(abs(values), max(abs(self.center), self.width))
        decimals = 13 - np.floor(np.log10(sizes)).astype(int)
        return [round(x, k) + 0.0 for x, k in zip(values.tolist(), decimals.tolist(), strict=True)]

    @property
    def span(self) -> tuple[Array, Array]:
        """The first and last cell numbers. A sliver left by rounding is not a cell."""
        first = np.floor(self.position(self.support[0]) + 1e-9)
        return first, np.maximum(np.ceil(self.position(self.support[1]) - 1e-9) - 1, first)

    def index(self, x: Values) -> Array:
        """The number of the cell that holds x."""
        return np.clip(np.floor(self.position(x)), *self.span)

    def bounds(self, index: Values) -> tuple[Array, Array]:
        """The ends of a cell."""
        first, last = self.span
        low = np.where(index <= first, self.support[0], self.center + (index - 0.5) * self.width)
        return low, np.where(
            index >= last, self.support[1], self.center + (index + 0.5) * self.width
        )

    def resolve_bounds(self, index: Values) -> tuple[Array, Array]:
        """`bounds`, but a cell so far out that floats can hardly tell its ends apart is a point."""
        low, high = self.bounds(index)
        return low, np.where(np.abs(index) > _MAX_RESOLVED_INDEX, low, high)

    def list_indices(self, low: float, high: float, max_count: int = MAX_CELL_COUNT) -> Array:
        """The numbers of the cells from the one that holds low to the one that holds high."""
        first, last = self.index(low), self.index(high)
        if last - first >= max_count:
            raise ValueError(
                f"cell_width must give at most {max_count:,} cells between {low:g} and {high:g},"
                " but "
                f"{self.width:g} gives {last - first + 1:,.12g}"
            )
        return to_array(np.arange(float(first), float(last) + 1))
