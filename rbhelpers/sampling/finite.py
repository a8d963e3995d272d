"""Finitely many hypotheses and outcomes, and n independent draws: every data set is listed."""

import math
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import combinations

import numpy as np
from scipy import special

from rbhelpers.numerics import logs
from rbhelpers.numerics.arrays import (
    Array,
    Indices,
    Mask,
    to_array,
)
from rbhelpers.numerics.ties import (
    TIE_TOLERANCE,
    compute_log_ratio,
)

_MAX_ENTRIES = 10**6


@dataclass(frozen=True, eq=False)
class FiniteTable:
    """``table[i, j]`` is the probability of outcome j under value i of the full parameter.

    ``groups[i]`` is the hypothesis of interest to which value i belongs, and ``weights[i]`` its
    prior probability. A data set of ``size`` outcomes is summarized by how often each occurred.
    """

    table: Array
    weights: Array
    groups: Indices
    size: int

    @property
    def log_prior(self) -> Array:
        """The log prior probability of each hypothesis."""
        return to_array(np.log(np.bincount(self.groups, self.weights)))

    def log_joint_of_values(self, counts: Array) -> Array:
        """log P(value, counts), with a row for each value and a column for each row of counts."""
        log_orders = special.gammaln(counts.sum(axis=1) + 1) - special.gammaln(counts + 1).sum(
            axis=1
        )
        return to_array(self.log_kernel(counts) + log_orders)

    def log_kernel(self, counts: Array) -> Array:
        """The same for one ordering of the data."""
        possible = (self.table == 0) @ counts.T == 0
        log_likelihoods = np.log(np.where(self.table > 0, self.table, 1)) @ counts.T
        return to_array(
            np.log(self.weights)[:, None] + np.where(possible, log_likelihoods, -np.inf)
        )

    def marginalize(self, log_of_values: Array) -> Array:
        """Sum out the nuisance parameter."""
        totals = np.full((self.groups.max() + 1, log_of_values.shape[1]), -np.inf)
        np.logaddexp.at(totals, self.groups, log_of_values)
        return totals

    def count_entries(self, n: int) -> int:
        """The size of the table of every data set of size n."""
        values, outcomes = self.table.shape
        return math.comb(n + outcomes - 1, outcomes - 1) * int(max(values, outcomes))

    @property
    def can_list_data_sets(self) -> bool:
        """Whether there are few enough data sets to visit each."""
        return self.count_entries(self.size) <= max(_MAX_ENTRIES, self.count_entries(1))

    @cached_property
    def data_sets(self) -> Array:
        """The counts of every data set that some hypothesis can produce."""
        outcomes = self.table.shape[1]
        if not self.can_list_data_sets:
            raise ValueError(
                f"n must leave at most {_MAX_ENTRIES:,} pairs of a hypothesis and a data set for"
                f" this calculation, which visits each, but n = {self.size:,} with {outcomes}"
                " outcomes"
                " leaves more"
            )
        # Stars and bars: the gaps between dividers are the counts.
        dividers = to_array(list(combinations(range(self.size + outcomes - 1), outcomes - 1)))
        counts = np.diff(dividers, axis=1, prepend=-1, append=self.size + outcomes - 1)[::-1] - 1
        return to_array(counts[self.log_kernel(counts).max(axis=0) > -np.inf])

    @cached_property
    def log_joint(self) -> Array:
        """log P(hypothesis, data set)."""
        return self.marginalize(self.log_joint_of_values(self.data_sets))

    @cached_property
    def sufficient_classes(self) -> Indices:
        """Data sets with proportional likelihoods share a value of the minimal sufficient
        statistic."""
        kernel = self.log_kernel(self.data_sets) - np.log(self.weights)[:, None]
        shapes = np.maximum(kernel - kernel.max(axis=0), -1e12)
        classes = np.zeros(shapes.shape[1], dtype=np.intp)
        for row in shapes:
            order = np.lexsort((row, classes))
            starts = (np.diff(classes[order]) != 0) | (
                np.diff(row[order]) > 1e-11 * (1 + abs(row[order][1:]))
            )
            classes[order] = np.append(0, np.cumsum(starts))
        return classes

    @cached_property
    def log_predictive(self) -> Array:
        """log m of each data set."""
        return to_array(logs.log_sum(self.log_joint, axis=0))

    @cached_property
    def log_class_predictive(self) -> Array:
        """log m of each value of the minimal sufficient statistic."""
        totals = np.full(self.sufficient_classes.max() + 1, -np.inf)
        np.logaddexp.at(totals, self.sufficient_classes, self.log_predictive)
        return totals

    @cached_property
    def likelihoods(self) -> Array:
        """P(data set | hypothesis)."""
        return to_array(np.exp(self.log_joint - self.log_prior[:, None]))

    @property
    def tolerance(self) -> float:
        """Rounding grows with the number of factors in the likelihood."""
        return TIE_TOLERANCE * (1 + self.size / 20)

    def find_data_set(self, counts: Array) -> int:
        """The index of a data set."""
        return int((self.data_sets == counts).all(axis=1).argmax())

    def compute_log_ratios(self, mask: Mask) -> tuple[Array, Array]:
        """For each data set, log RB of an event, and its probability given the event."""
        log_joint, log_prior = (
            logs.log_sum(self.log_joint[mask], axis=0),
            logs.log_sum(self.log_prior[mask]),
        )
        log_ratios = compute_log_ratio(log_joint - self.log_predictive, log_prior, self.tolerance)
        return log_ratios * (not mask.all()), to_array(np.exp(log_joint - log_prior))


@dataclass(frozen=True, eq=False)
class PredictionTable(FiniteTable):
    """The table whose hypotheses are the data sets of ``future``."""

    future: FiniteTable

    @cached_property
    def log_prior(self) -> Array:
        return self.future.log_predictive

    @cached_property
    def log_joint(self) -> Array:
        past, future = (each.log_joint_of_values(each.data_sets) for each in (self, self.future))
        if past.size * future.shape[1] > 50 * _MAX_ENTRIES:
            raise ValueError(
                f"n and m must leave at most {50 * _MAX_ENTRIES:,} triples of a hypothesis, a data"
                f" set and a future one, not {past.size * future.shape[1]:,}"
            )
        terms = map(np.add.outer, future - np.log(self.weights)[:, None], past)
        return to_array(reduce(np.logaddexp, terms))


class FavorableDataSets:
    """The exact `FavorableOutcomes` of a finite model, for each row of an event's mask."""

    draw_count = variances = None

    def __init__(self, table: FiniteTable, masks: Mask) -> None:
        self._table = table
        found = to_array([table.compute_log_ratios(mask) for mask in np.atleast_2d(masks)])
        self._log_ratios, self._likelihoods = found[:, 0], found[:, 1]

    def compute_true_probability(self) -> Array:
        return to_array(1 - (self._likelihoods * (self._log_ratios <= 0)).sum(axis=1))

    def maximize_false_probability(self, alternatives: Mask) -> tuple[Array, Array]:
        probabilities = ((self._log_ratios >= 0) @ self._table.likelihoods.T) * alternatives
        return probabilities.max(axis=1), to_array(probabilities.argmax(axis=1))
