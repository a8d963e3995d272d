"""Exact estimation bias for a count.

Each outcome has a plausible region, and both of its ends rise with the outcome. So the ends cut the
parameter space into pieces, on each of which one run of outcomes is in favor.
"""

from collections.abc import Callable

import numpy as np

from rbhelpers.distributions.base import Distribution
from rbhelpers.numerics.arrays import (
    Array,
    Indices,
    Interval,
    Values,
    sort_within,
    subdivide,
    to_array,
    to_column,
)
from rbhelpers.numerics.blas import use_one_blas_thread
from rbhelpers.sampling.counts import bound_count, compute_log_gains, list_counts
from rbhelpers.sampling.favorable_runs import FavorableRuns, Run, find_most_favorable
from rbhelpers.sampling.joint import Conjugate, Joint
from rbhelpers.updates.hypotheses import Point, RealSpace

MAX_OBSERVATIONS = 10**6
BIAS_TOLERANCE = 2e-7
_NEGLIGIBLE = 2e-8
_GAUSS_PAIR = 0.5 + to_array([-0.5, 0.5]) / np.sqrt(3)
_SPAN = to_array([-30, 30])
_TAIL_NODES, _TAIL_WEIGHTS = np.polynomial.legendre.leggauss(8)


def find_prior_range(prior: Distribution) -> Interval:
    """The support, with any infinite end brought in to where the prior has 2e-8 left."""
    low, high = prior.support
    return (
        low if np.isfinite(low) else float(prior.ppf(_NEGLIGIBLE)),
        high if np.isfinite(high) else float(prior.isf(_NEGLIGIBLE)),
    )


def make_bias_edges(prior: Distribution, delta: float, bounds: Interval) -> Array:
    """Panel edges, including where false values begin to exist on each side."""
    ends = np.ravel(prior.components)
    return sort_within(
        np.concatenate([bounds, ends - delta, ends + delta, prior.landmarks]), *bounds
    )


def _find_enumerated_limit(joint: Joint, high: float) -> float:
    """The θ up to which counts are enumerated, where the prior's tail would need too many.

    At count K the biases jump by about 1/√K, so the error of integrating them beyond it is
    proportional to tail/√K.
    """
    if np.isfinite(joint.model.outcomes[1]) or bound_count(joint, high) <= 2000:
        return high
    for count in (2000, 8000, 30_000, 10**5)[: 4 if joint.is_smooth else 2]:
        limit = float(joint.model.estimate(count))
        if joint.prior.sf(limit) ** 2 <= 5e-6 * count:
            break
    return min(limit, high)


@use_one_blas_thread()
def compute_count_estimation_bias(
    joint: Joint, space: RealSpace, delta: float
) -> tuple[float, float, float]:
    """The mean and maximum bias against, and the mean bias in favor."""
    model, prior, (low, high) = joint.model, joint.prior, find_prior_range(joint.prior)
    limit, (first, last) = _find_enumerated_limit(joint, high), model.outcomes
    if limit <= low:
        return _integrate_tail(joint, space, delta, low)
    if np.isinf(last):
        last = bound_count(joint, limit) + 6 * float(np.ceil(model.spread(limit)))
    counts = list_counts(first, last, "estimation bias", joint.max_outcome_count)
    gains = compute_log_gains(joint, counts)
    lows, highs = (np.maximum.accumulate(ends) for ends in model.likelihood_interval(counts, gains))
    against = None
    if isinstance(joint, Conjugate) and limit == high:  # Σ m(k)·(1 - posterior content of Pl(k))
        missed = 1 - joint.compute_posterior_mass(counts, lows, highs)
        against = float(np.exp(model.log_peak(counts) - gains) @ missed)

    # A region that reaches an end of the space includes it. Other ends have RB = 1, and are open.
    best = model.estimate(counts)
    lows = np.where(best == model.space[0], -np.inf, lows)
    highs = np.where(best == model.space[1], np.inf, highs)

    def find_runs(theta: Array, tolerance: float) -> Run:
        slack = tolerance * abs(theta)
        start = np.searchsorted(highs, theta + slack, side="right")
        return Run(first + start, first + np.searchsorted(lows, theta - slack) - 1)

    # On a piece the bias against is greatest at an end, and at the end itself the run is least.
    ends = np.concatenate([lows, highs, [low, limit], np.ravel(prior.components)])
    ends = sort_within(ends[space.contains(ends)], low, limit)
    max_against = 1 - float(np.min(model.chance(*find_runs(ends, joint.tolerance), ends)))

    edges = np.union1d(make_bias_edges(prior, delta, (low, limit)), ends)
    runs = find_runs((edges[:-1] + edges[1:]) / 2, 0)
    if against is None:
        against = _integrate_panels(
            prior,
            lambda x, i: 1 - model.chance(runs.first[i, None], runs.last[i, None], x),
            edges[:-1],
            edges[1:],
        )
    in_favor = _integrate_bias_in_favor(joint, delta, edges[:-1], edges[1:], runs)
    if limit == high:
        return against, max_against, in_favor
    tail_against, tail_max, tail_in_favor = _integrate_tail(joint, space, delta, limit)
    return against + tail_against, max(max_against, tail_max), in_favor + tail_in_favor


def _integrate_tail(
    joint: Joint, space: RealSpace, delta: float, limit: float
) -> tuple[float, float, float]:
    """The same three figures over θ > limit, by Gauss's rule in the prior's tail probability."""
    model, tail = joint.model, float(joint.prior.sf(limit))
    edges = subdivide(tail * np.append(4.0 ** -np.arange(7), 0), 1 + int(3 * tail))
    widths = -np.diff(edges)[:, None] / 2
    nodes = joint.prior.isf((edges[1:, None] + widths * (1 + _TAIL_NODES)).ravel())
    # Each node is spread evenly over the period of the jumps, one count, so that they cancel.
    phase_count = min(1 + int(300 * tail), 64)
    phases = (np.arange(phase_count) + 0.5) / phase_count - 0.5
    values = model.estimate(np.minimum(to_column(model.center(nodes)), 1e11) + phases)
    hypothesis = Point(np.clip(values, *joint.prior.support).ravel())
    weights = np.repeat(widths * _TAIL_WEIGHTS, phase_count) / phase_count
    span = to_array([[limit], [np.max(hypothesis.value)]])
    joint = joint.interpolate(joint.model.outcomes_near(span, _SPAN))
    runs = FavorableRuns(joint, hypothesis)
    against = 1 - runs.compute_true_probability()
    in_favor, _ = runs.maximize_false_probability(space.find_alternatives(hypothesis, delta))
    return float(weights @ against), float(against.max()), float(weights @ in_favor)


def _integrate_bias_in_favor(
    joint: Joint, delta: float, lows: Array, highs: Array, run: Run
) -> float:
    """Integrate the bias in favor over panels, each with its own run.

    The run's greatest probability under false values below θ rises with θ, and that under false
    values above θ falls. So each panel splits, where the two cross, into a part for each.
    """
    (minimum, maximum), best = joint.prior.support, find_most_favorable(joint, run)
    middles, sides, components = (lows + highs) / 2, to_array([-1, 1]), joint.prior.components
    exists = np.column_stack([middles - delta >= minimum, middles + delta <= maximum])

    def maximize_side(theta: Array, panels: Indices, side: Values) -> Array:
        first, last = run.first[panels, None], run.last[panels, None]
        target = side * np.maximum(side * best[panels, None], side * theta + delta)
        greatest = to_array(0)
        for start, stop in components:
            probability = joint.model._approximate_chance(
                first, last, np.minimum(np.maximum(target, start), stop)
            )
            if len(components) > 1:
                reach = np.where(side > 0, stop, -start)
                probability = probability * (side * middles[panels, None] + delta <= reach)
            greatest = np.maximum(greatest, probability)
        return greatest

    def maximize_sides(theta: Array, panels: Indices) -> Array:
        return maximize_side(theta[:, None], panels, sides) * exists[panels]

    # Each side is at its greatest at one end of the panel; at large n most are nil even there.
    greatest = maximize_side(np.column_stack([highs, lows]), np.arange(len(lows)), sides) * exists
    matters = greatest > _NEGLIGIBLE
    cuts = np.where(matters[:, 0], lows, highs)
    (both,) = np.nonzero(matters.all(axis=1))
    ends = np.column_stack([lows, highs])[both]
    at_ends = np.stack([maximize_side(ends, both, sides), greatest[both]], axis=-1)
    at_ends[:, 1] = at_ends[:, 1, ::-1].copy()
    cuts[both] = _find_crossings(lambda x, rows: maximize_sides(x, both[rows]), ends, at_ends)

    starts, stops = np.column_stack([cuts, lows]), np.column_stack([highs, cuts])
    panels, side = np.nonzero(matters & (starts < stops))
    return _integrate_panels(
        joint.prior,
        lambda theta, parts: maximize_side(theta, panels[parts], sides[side[parts], None]),
        starts[panels, side],
        stops[panels, side],
    )


def _integrate_panels(
    prior: Distribution, f: Callable[[Array, Indices], Array], lows: Array, highs: Array
) -> float:
    """The prior expectation of f(θ, panel) over the panels between neighboring counts' regions."""
    widths, total, adaptive = highs - lows, 0.0, np.arange(len(lows))
    if len(lows) > 2000:  # each is then so narrow that two Gauss nodes do, away from the ends
        clearance = np.minimum(lows - prior.support[0], prior.support[1] - highs)
        is_narrow = (widths < clearance / 100) & (widths < prior.scale / 100)
        (narrow,), (adaptive,) = np.nonzero(is_narrow), np.nonzero(~is_narrow)
        nodes = lows[narrow, None] + widths[narrow, None] * _GAUSS_PAIR
        total = float(widths[narrow] @ (prior.pdf(nodes) * f(nodes, narrow)).mean(axis=1))
    terms = prior.panel_expectations(
        lambda theta, parts: f(theta, adaptive[parts]),
        lows[adaptive],
        highs[adaptive],
        order=8 if len(lows) < 100 else 4,
        tolerance=BIAS_TOLERANCE,
    )
    return total + float(terms.sum())


def _find_crossings(both: Callable[[Array, Indices], Array], ends: Array, at_ends: Array) -> Array:
    """Where a rising probability overtakes a falling one in each panel, by false position on their
    logs.

    ``at_ends[panel, which probability, which end]`` holds their values. Near the crossing the two
    differ by so little that taking the wrong one costs nothing.
    """

    def compute_lead(probabilities: Array) -> Array:
        return np.log(probabilities[:, 0] + 1e-12) - np.log(probabilities[:, 1] + 1e-12)

    leads = compute_lead(at_ends)
    crossings = np.where(leads[:, 0] >= 0, ends[:, 0], ends[:, 1])
    (rows,) = np.nonzero((leads[:, 0] < 0) & (leads[:, 1] > 0))
    for attempt in range(100):
        if not len(rows):
            break
        share = leads[rows, 0] / (leads[rows, 0] - leads[rows, 1]) if attempt < 3 else 0.5
        crossings[rows] = ends[rows, 0] + share * (ends[rows, 1] - ends[rows, 0])
        probabilities = both(crossings[rows], rows)
        found = compute_lead(probabilities)
        moved = (found > 0).astype(np.intp)
        ends[rows, moved], leads[rows, moved] = crossings[rows], found
        # The loss is at most the gap between the two times the share of the panel misjudged.
        misjudged = abs(found) / (leads[rows, 1] - leads[rows, 0] + 1e-300)
        rows = rows[abs(probabilities[:, 0] - probabilities[:, 1]) * misjudged > _NEGLIGIBLE]
    return to_array(crossings)
