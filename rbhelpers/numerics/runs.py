"""Searches for runs: stretches of integers, or of the line, on which a condition holds.

Each search handles many problems at once, one to a row. With few rows it tries many points a
round, because a NumPy call costs the same for one point as for a hundred.
"""

from collections.abc import Callable

import numpy as np
from scipy.optimize import elementwise

from rbhelpers.numerics.arrays import (
    Array,
    Function,
    Indices,
    Interval,
    Mask,
    Values,
    to_array,
)

Condition = Callable[[Array], Mask]
_REAL_PRECISION = 1e-11
_FEW_PROBES = 8


def _list_fractions(rows: int, budget: int, least: int) -> Array:
    count = max(budget // max(rows, 1), least)
    return to_array(np.arange(1, count + 1) / (count + 1))


def find_last_true(
    predicate: Condition, inside: Array, outside: Array, *, integer: bool, budget: int = 256
) -> Array:
    """The last point from inside towards outside at which the condition predicate, for each row.

    It must hold at inside, and change once at most. ``outside`` itself is taken to fail.
    """
    rows, fractions = np.arange(len(inside)), _list_fractions(len(inside), budget, 1)
    gap = abs(outside - inside)
    enough = 1 if integer else gap * _REAL_PRECISION
    while np.any(abs(outside - inside) > np.maximum(enough, 4 * np.spacing(abs(inside)))):
        offsets = (outside - inside)[:, None] * fractions
        probes = inside[:, None] + (np.trunc(offsets) if integer else offsets)
        passed = predicate(probes) | (probes == inside[:, None])
        count = np.logical_and.accumulate(passed, axis=1).sum(axis=1)
        points = np.column_stack([inside, probes, outside])
        inside, outside = points[rows, count], points[rows, count + 1]
    return inside


def _find_roots(f: Function, inside: Array, outside: Array) -> Array:
    """Where a costly f falls to 0 in each bracket, by interpolation; inside, if it never does."""

    def evaluate(shares: Array, indices: Indices) -> Array:
        points = inside.copy()
        points.flat[indices] += shares * (outside - inside).flat[indices]
        return np.clip(f(points).flat[indices], -1e100, 1e100)

    indices = np.arange(inside.size).reshape(inside.shape)
    found = elementwise.find_root(
        evaluate, (0.0, 1.0), args=(indices,), tolerances={"xatol": _REAL_PRECISION}
    )
    return to_array(inside + np.where(found.success, found.x, 0) * (outside - inside))


def find_nonnegative_run(
    f: Function, probes: Array, *, integer: bool, budget: int = 256
) -> tuple[Array, Array]:
    """The first and last points with f ≥ 0, for a function with one peak in each row.

    ``probes`` holds sorted points to try first; its ends bound the search. Where f is negative
    throughout, the run comes back empty, with first > last.
    """
    rows, fractions = np.arange(len(probes)), _list_fractions(len(probes), budget, 3)
    values = f(probes)
    best, value = probes[rows, values.argmax(axis=1)], values.max(axis=1)
    near = probes
    for _ in range(80):
        below = np.where(near < best[:, None], near, near[:, :1]).max(axis=1)
        above = np.where(near > best[:, None], near, near[:, -1:]).min(axis=1)
        if np.all((value >= 0) | (np.maximum(best - below, above - best) <= integer)):
            break
        inner = below[:, None] + (above - below)[:, None] * fractions
        inner = np.round(inner) if integer else inner
        trials = f(inner)
        near = np.column_stack([below, best, inner, above])
        best = np.where(trials.max(axis=1) > value, inner[rows, trials.argmax(axis=1)], best)
        value = np.maximum(value, trials.max(axis=1))

    def bracket_end(side: int) -> tuple[Array, Array]:
        distances = side * (probes - best[:, None])
        inside = np.where((values >= 0) & (distances > 0), distances, 0).max(axis=1)
        outside = np.where(distances > inside[:, None], distances, np.inf).min(axis=1)
        outside = np.where(np.isfinite(outside), outside, inside)
        return best + side * inside, best + side * outside

    inside, outside = np.stack([bracket_end(-1), bracket_end(+1)], axis=-1)
    if integer or len(fractions) > _FEW_PROBES:
        ends = find_last_true(
            lambda t: (f(t.reshape(len(rows), -1)) >= 0).reshape(t.shape),
            inside.ravel(),
            outside.ravel(),
            integer=integer,
            budget=2 * budget,
        )
    else:
        ends = _find_roots(f, inside, outside)
    first, last = ends.reshape(-1, 2).T
    return np.where(value >= 0, first, best + 1), np.where(value >= 0, last, best)


def find_integer_runs(predicate: Condition, knots: Values, budget: int = 256) -> list[Interval]:
    """Every run of integers where a condition holds that changes at most once between knots."""
    knots = np.unique(to_array(knots))
    passed = predicate(knots)
    (changes,) = np.nonzero(passed[:-1] != passed[1:])
    inside = np.where(passed[changes], knots[changes], knots[changes + 1])
    outside = np.where(passed[changes], knots[changes + 1], knots[changes])
    found = find_last_true(predicate, inside, outside, integer=True, budget=budget)
    ends = [*knots[:1][passed[:1]].tolist(), *found.tolist(), *knots[-1:][passed[-1:]].tolist()]
    return list(zip(ends[::2], ends[1::2], strict=True))
