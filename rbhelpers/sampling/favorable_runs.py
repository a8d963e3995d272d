"""The outcomes of a one-parameter model that favor a hypothesis.

log RB is concave in the statistic, so they form one run. The functions here take a column of
hypotheses, or a model with a column of sample sizes, and return a row for each.
"""

from typing import NamedTuple

import numpy as np

from rbhelpers.numerics.arrays import (
    Array,
    Function,
    Values,
    to_array,
    to_column,
)
from rbhelpers.numerics.runs import find_nonnegative_run
from rbhelpers.numerics.ties import compute_log_ratio
from rbhelpers.sampling.joint import Conjugate, Joint
from rbhelpers.updates.hypotheses import Alternatives, Cell, Hypothesis, Point

_MAX_EXPECTED_COUNT = 1e12
_REACH = to_array([1, 2, 3, 4, 6, 30, 1e3, 1e6])
_PROBES = np.concatenate([-_REACH[::-1], [0], _REACH])
_NEAR_COLUMNS = np.flatnonzero(np.isin(abs(_PROBES), [0, 2, 3, 4, 30]))


class Run(NamedTuple):
    """The outcomes from first to last; none if first > last."""

    first: Array
    last: Array


def _broadcast(joint: Joint, values: Values) -> Array:
    return to_column(values) + np.zeros_like(joint.model.n)


def _search_runs(joint: Joint, log_ratio: Function, near: Array) -> tuple[Run, Run]:
    """The outcomes with RB ≥ 1 and those with RB > 1, searched for around their law under
    ``near``."""
    model = joint.model
    if model.discrete and np.any(expected := model.center(near) > _MAX_EXPECTED_COUNT):
        raise ValueError(
            f"the expected {model.statistic} must be at most {_MAX_EXPECTED_COUNT:g} for a bias,"
            " but"
            f" under {model.parameter} = {near[expected][0]:g} it is more"
        )
    probes = model.outcomes_near(near, _PROBES)
    low, high = model.outcomes
    if not (model.discrete and isinstance(joint, Conjugate)):  # the far probes are the costly ones
        checks = probes[:, _NEAR_COLUMNS[[0, 4, 8]]]
        is_bracketed = (log_ratio(checks) > 0) == [False, True, False]
        is_bracketed[:, ::2] |= np.hstack([checks[:, :1] <= low, checks[:, 2:] >= high])
        if is_bracketed.all():
            probes = probes[:, _NEAR_COLUMNS]
    if model.discrete and probes.shape[1] == len(_PROBES):
        probes[:, :1], probes[:, -1:] = low, np.where(np.isfinite(high), high, probes[:, -1:])
    budget = 128 if model.discrete or isinstance(joint, Conjugate) else 8
    first, last = (
        end[:, None]
        for end in find_nonnegative_run(log_ratio, probes, integer=model.discrete, budget=budget)
    )
    tied = (
        log_ratio(np.clip(np.hstack([first, last]), low, high)) == 0
        if model.discrete
        else np.zeros((1, 2))
    )
    # A run that reaches the farthest probe goes on to the end.
    first, last = (
        np.where(first <= probes[:, :1], low, first),
        np.where(last >= probes[:, -1:], high, last),
    )
    return Run(first, last), Run(first + tied[:, :1], last - tied[:, 1:])


def find_point_runs(joint: Joint, theta: Array) -> tuple[Run, Run]:
    """The outcomes that are not evidence against each value, and those that are evidence in
    favor."""
    exact = joint.find_exact_favorable_run(theta)
    if exact is not None:
        return Run(*exact), Run(*exact)
    return _search_runs(joint, lambda t: joint.log_ratio(theta, t), theta)


def find_interval_runs(joint: Joint, lows: Array, highs: Array) -> tuple[Run, Run]:
    """The same for intervals."""
    log_prior, marks = joint.prior.log_mass(lows, highs), joint.prior.landmarks
    middle = marks[len(marks) // 2]
    starts = np.where(np.isfinite(lows), lows, to_array(np.minimum(highs, middle)))
    stops = np.where(np.isfinite(highs), highs, to_array(np.maximum(lows, middle)))
    near = (starts + stops) / 2
    return _search_runs(
        joint,
        lambda t: compute_log_ratio(
            joint.log_posterior_mass(t, lows, highs), log_prior, joint.tolerance
        ),
        near,
    )


def find_most_favorable(joint: Joint, run: Run) -> Array:
    """The θ under which the run is most probable; its probability falls away on both sides."""
    model, (low, high) = joint.model, joint.model.outcomes
    best = to_array(np.where(run.first <= low, -np.inf, np.inf))
    inner = (run.first > low) & (run.last < high) & (run.first <= run.last)
    if inner.any():
        model = model.resized(to_array(model.n)[inner]) if np.ndim(model.n) else model
        best[inner] = model.best_case(run.first[inner], run.last[inner])
    start, stop = joint.prior.support
    return np.minimum(np.maximum(best, max(start, -1e99)), min(stop, 1e99))


def _average_probability(joint: Joint, run: Run, lows: Array, highs: Array) -> Array:
    """The probability of the run when θ is drawn from the prior restricted to an interval."""
    log_prior = joint.prior.log_mass(lows, highs)
    if joint.prior.slivers:  # quadrature spreads a sliver evenly, and the interval may end in one
        log_prior = joint.log_joint_mass(*joint.model.outcomes, lows, highs)
    log_probability = joint.log_joint_mass(*run, lows, highs) - np.maximum(log_prior, -1e300)
    return to_array(np.exp(np.minimum(log_probability, 0)))


class FavorableRuns:
    """The exact `FavorableOutcomes` of a one-parameter model."""

    draw_count = variances = None

    def __init__(self, joint: Joint, hypothesis: Hypothesis) -> None:
        self._joint, self._hypothesis = joint, hypothesis
        self._lows, self._highs = (_broadcast(joint, end) for end in hypothesis.bounds)
        self._not_against, self._in_favor = (
            find_point_runs(joint, self._lows)
            if isinstance(hypothesis, Point)
            else find_interval_runs(joint, self._lows, self._highs)
        )

    def compute_true_probability(self) -> Array:
        if isinstance(self._hypothesis, Point):
            return to_array(self._joint.model.chance(*self._in_favor, self._lows))[:, 0]
        return _average_probability(self._joint, self._in_favor, self._lows, self._highs)[:, 0]

    def maximize_false_probability(self, alternatives: Alternatives) -> tuple[Array, Array]:
        joint, run, (lows, highs, exists, _) = self._joint, self._not_against, alternatives
        best = find_most_favorable(joint, run)
        if isinstance(self._hypothesis, Cell):
            grid = self._hypothesis.grid
            reach = 1e6 * max(np.ptp(joint.prior.landmarks), grid.width)
            best = grid.index(np.clip(best, self._lows - reach, self._highs + reach))
            below, nearest, above = (np.clip(best + step, lows, highs) for step in (-1, 0, 1))
            candidates = np.hstack([below, nearest, above])
            is_new = np.hstack([below < nearest, np.ones_like(nearest, bool), nearest < above])
            exists = np.tile(exists, 3) & is_new
            candidates = np.where(exists, candidates, to_column(self._hypothesis.index))
            starts, stops = grid.bounds(candidates)
            probabilities = _average_probability(
                joint, run, starts, np.where(exists, stops, starts)
            )
        else:
            nearest = to_array(np.minimum(np.maximum(best, lows), highs))
            candidates = np.where(exists, nearest, best)
            probabilities = joint.model.chance(*run, candidates)
        scores = np.where(exists, probabilities, -1)
        chosen = scores.argmax(axis=1) + np.arange(0, scores.size, scores.shape[1])
        return np.maximum(scores.take(chosen), 0), candidates.take(chosen)
