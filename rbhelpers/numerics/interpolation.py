"""Interpolation, for a smooth function that is costly and needed often."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.polynomial import chebyshev
from scipy.interpolate import CubicSpline

from rbhelpers.numerics.arrays import Array, to_array
from rbhelpers.numerics.quadrature import ORDER, clenshaw_curtis, halve, make_panel_nodes

NODES = 2 * clenshaw_curtis(ORDER)[0] - 1
# Rows of values at the nodes, times this, give rows of Chebyshev coefficients.
TO_COEFFICIENTS = np.linalg.inv(chebyshev.chebvander(NODES, ORDER)).T
_MAX_PANEL_COUNT = 400


def evaluate_series(coefficients: Array, positions: Array) -> Array:
    """Each row's Chebyshev series at its own position in [-1, 1]."""
    return to_array(chebyshev.chebval(positions, coefficients.T, tensor=False))


def fit_spline(
    f: Callable[[Array], Array], center: float, width: float, reach: float
) -> Callable[[Array], Array]:
    """To about 1e-9, a function that changes over ``width`` near its center and ever more slowly
    further out. It is taken to be constant beyond sinh(reach) widths."""
    knots = np.arange(-reach, reach, 0.01)
    spline = CubicSpline(knots, f(center + width * np.sinh(knots)))
    return lambda x: spline(np.arcsinh((x - center) / width).clip(-reach, knots[-1]))


@dataclass(frozen=True, eq=False)
class Interpolant:
    """A polynomial on each panel between sorted ``edges``."""

    edges: Array
    coefficients: Array

    @classmethod
    def fit(cls, f: Callable[[Array], Array], edges: Array, tolerance: float) -> Self | None:
        """Halve panels until each series converges; None if f is not finite, or not smooth."""
        lows, highs = edges[:-1], edges[1:]
        kept: list[Array] = []
        while len(lows):
            values = f(make_panel_nodes(lows, highs))
            if len(lows) > _MAX_PANEL_COUNT or len(kept) > 60 or not np.isfinite(values).all():
                return None
            series = values @ TO_COEFFICIENTS
            is_done = abs(series[:, -2:]).sum(axis=1) <= tolerance * (1 + abs(values).min(axis=1))
            kept.append(np.column_stack([lows, series])[is_done])
            lows, highs, _ = halve(lows[~is_done], highs[~is_done], np.flatnonzero(~is_done))
        panels = np.vstack(kept)
        panels = panels[np.argsort(panels[:, 0])]
        return cls(np.append(panels[:, 0], edges[-1]), panels[:, 1:])

    def evaluate(self, x: Array) -> Array:
        """The values at an array of points within the edges."""
        shape, x = x.shape, x.ravel()
        panels = np.clip(np.searchsorted(self.edges, x) - 1, 0, len(self.coefficients) - 1)
        lows, highs = self.edges[panels], self.edges[panels + 1]
        coefficients = self.coefficients.T.take(panels, axis=1).T
        return evaluate_series(coefficients, 2 * (x - lows) / (highs - lows) - 1).reshape(shape)
