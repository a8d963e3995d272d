"""What the biases need to know of two groups of counts: the runs that favor a hypothesis."""

from functools import cache
from typing import Protocol, Self

import numpy as np

from rbhelpers.distributions.beta_contrast import ContrastDistribution
from rbhelpers.numerics import logs
from rbhelpers.numerics.arrays import Array, Mask, sort_within

_get_gauss_rule = cache(np.polynomial.legendre.leggauss)


class PairTables(Protocol):
    """Pairs of counts, with a row for some or all values of one count. In each row the other
    counts that favor a hypothesis form one run.

    Hypotheses and true values are rows of (low, high): all points, or all intervals. Of true
    intervals there is one at a time.
    """

    @property
    def prior(self) -> ContrastDistribution: ...

    @property
    def rows(self) -> Array: ...

    def with_rows(self, rows: Array, widths: Array) -> Self:
        """The same for other rows, each of which stands for so many."""

    def find_runs(self, hypotheses: Array) -> Array:
        """An array with axes: hypothesis; RB > 1 or RB ≥ 1; first or one past the last; row."""

    def compute_probabilities(self, runs: Array, truths: Array) -> Array:
        """The probability of each of a stack of runs (columns) given each truth (rows). The first
        axis of ``runs`` has a stack for each truth, or one for all."""


def to_bounds(values: Array) -> Array:
    """Points as rows of (low, high)."""
    return np.column_stack([values, values])


def compute_run_probabilities(
    tables: PairTables, runs: Array, lows: Array, highs: Array, count_ties: bool
) -> Array:
    """The probability of one hypothesis's runs under each of some points or intervals."""
    truths, chosen = np.column_stack([lows, highs]), runs[:, [int(count_ties)]]
    batches = [truths] if np.array_equal(lows, highs) else list(truths[:, None])
    return np.vstack([tables.compute_probabilities(chosen, each) for each in batches])[:, 0]


def list_smoothed_rows(widths: Array, is_point: bool) -> Mask:
    """A row that stands for many averages their rounding, so that biases are smooth in n. But an
    interval's runs can end on a straight line, along which every row rounds the same way."""
    return (widths > 2) & is_point


def integrate_runs(
    tables: PairTables, runs: Array, truth: Array, spread: float, order: int
) -> Array:
    """The mean over an interval of its points' probabilities. Those change fastest at its ends,
    over no less than ``spread`` on the linear scale."""
    prior, (nodes, weights) = tables.prior, _get_gauss_rule(order)
    contrast = prior.contrast
    low, high = edges = contrast.to_linear_scale(np.clip(truth, *contrast.limits))
    marks = contrast.to_linear_scale(prior.probes)
    if high - low > spread:
        checks = contrast.from_linear_scale(np.linspace(low, high, 3))
        if tables.compute_probabilities(runs, to_bounds(checks)).max() < 1e-12:
            return np.zeros((1, runs.shape[1]))
        steps = 4.0 ** np.arange(-0.5, 8) * spread
        edges = np.concatenate([low + steps, high - steps, edges])
    edges = sort_within(np.append(edges, marks), low, high)
    halves = np.diff(edges)[:, None] / 2
    values = contrast.from_linear_scale((edges[:-1, None] + halves * (1 + nodes)).ravel())
    log_weights = np.log(halves * weights).ravel() + prior.log_integrand(values)
    log_weights += np.log(values) if contrast.null_value else 0
    weights = np.exp(log_weights - logs.log_sum(log_weights))
    is_kept = weights > 1e-10
    return weights[None, is_kept] @ tables.compute_probabilities(runs, to_bounds(values[is_kept]))
