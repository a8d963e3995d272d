"""Bias for estimation: the biases of every hypothesis, averaged and maximized."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from rbhelpers.distributions.base import Distribution
from rbhelpers.distributions.finite import Probabilities
from rbhelpers.inference.bias import BiasErrors, Biases, compute_biases, simulate_biases
from rbhelpers.inference.prior_rules import draw_stratified, make_rule, to_hypotheses
from rbhelpers.numerics.arrays import Array, Indices, to_array
from rbhelpers.numerics.roots import refine_maximum
from rbhelpers.record import Record
from rbhelpers.sampling.protocol import BiasQuadrature, SamplingModel, Simulation
from rbhelpers.updates.cells import Cells
from rbhelpers.updates.hypotheses import Event, FiniteSpace, Point, RealSpace

_SEARCH_TAILS = to_array([1e-2, 1e-3, 1e-5, 1e-7])
_SEARCH_ROUNDS, _GAPS_PER_ROUND = 4, 20


@dataclass(frozen=True, repr=False)
class EstimationBias(Record):
    """How likely the plausible region is to mislead, judged before the data.

    Attributes
    ----------
    delta : float
        The distance that matters.
    against : float
        The prior probability that the plausible region misses the true value.
    max_against : float
        The supremum, over true values, of the probability that it misses.
    in_favor : float
        The prior mean, over values, of the bias in favor of each.
    standard_error : (against, in_favor) or None
        None where the biases are exact.
    max_against_error : float or None
        Where the biases are simulated, the standard error of ``max_against``. That is then the bias
        of the worst value tried, so it is a lower bound, and ``confidence`` an upper one.
    """

    delta: float | None
    against: float
    max_against: float
    in_favor: float
    standard_error: BiasErrors | None = None
    max_against_error: float | None = None

    @property
    def confidence(self) -> float:
        """1 - max_against: the plausible region's coverage is at least this for every true
        value."""
        return 1 - self.max_against

    @property
    def bayes_confidence(self) -> float:
        """1 - against: its coverage averaged over the prior."""
        return 1 - self.against


def compute_estimation_bias(
    model: SamplingModel,
    delta: float | None,
    cells: Cells | None,
    max_count: int,
    simulation: Simulation,
) -> EstimationBias:
    r"""The prior means of both biases, and the supremum of the bias against.

    See :doc:`/notebooks/04-bias`.

    .. math:: E_\Pi\, M(\psi \notin Pl(X) \mid \psi), \qquad
              \sup_\psi M(\psi \notin Pl(X) \mid \psi), \qquad
              E_\Pi \sup_{d(\psi', \psi) \ge \delta} M(\psi \notin Im(X) \mid \psi')

    Parameters
    ----------
    model : SamplingModel
    delta : float or None
    cells : Cells or None
    max_count : int
        Where there is neither an integral nor so short a sum, the means are over this many values
        drawn from the prior, and have a standard error.
    simulation : Simulation

    Returns
    -------
    EstimationBias
    """
    space = model.space
    if isinstance(space, FiniteSpace):
        hypotheses = Event(np.eye(len(space.prior), dtype=bool))
        biases = compute_biases(model, hypotheses, delta, simulation)
        return _average(delta, biases, np.exp(space.prior.logs))
    delta = space.validate_delta(delta)
    if cells is None and (exact := model.compute_exact_estimation_bias(delta)):
        return EstimationBias(delta, *np.clip(exact, 0, 1).tolist())
    model = model.coarsen()
    quadrature = model.make_bias_quadrature(delta)
    if cells is None and quadrature:
        return _integrate(model, space, delta, quadrature)
    rule = make_rule(space, cells, quadrature, max_count, simulation.seed)
    biases = compute_rule_biases(model, rule.points, delta, cells, simulation)
    record = _average(delta, biases, rule.weights, rule.sampled)
    if biases.draw_count:
        return _simulate_worst(record, model, cells, rule.points, biases, simulation)
    if rule.is_complete:
        return record
    evaluate = partial(_compute_against, model, cells, simulation)
    if rule.sampled is None:
        maximum, _ = refine_maximum(evaluate, rule.points, biases.against, 1e-8, integer=True)
    else:
        maximum = _maximize_against(model, cells, rule.points, biases, simulation)
    return replace(record, max_against=maximum)


def compute_rule_biases(
    model: SamplingModel,
    points: Array,
    delta: float | None,
    cells: Cells | None,
    simulation: Simulation,
    *,
    against_only: bool = False,
) -> Biases:
    """The biases of each value or cell in a rule for a prior mean. See :doc:`/notebooks/04-bias`.

    Parameters
    ----------
    model : SamplingModel
    points : array
        Values of ψ, or indices of ``cells``.
    delta, cells, simulation, against_only
        As in `compute_estimation_bias` and `compute_biases`.

    Returns
    -------
    Biases
    """
    inverse: Indices | slice = slice(None)
    if (center := model.center_of_symmetry) is not None:
        center = float(cells.position(center) - 0.5) if cells else center
        points, inverse = np.unique(center + abs(points - center), return_inverse=True)
    hypotheses = to_hypotheses(points, cells)
    found = compute_biases(model, hypotheses, delta, simulation, against_only=against_only)
    return found._replace(against=found.against[inverse], in_favor=found.in_favor[inverse])


def simulate_estimation_bias(
    model: SamplingModel, delta: float | None, value_count: int, simulation: Simulation
) -> EstimationBias:
    """The same by the lecture's simulation. See :doc:`/notebooks/04-bias`.

    Parameters
    ----------
    model : SamplingModel
    delta : float or None
    value_count : int
        How many values of a real parameter to draw from the prior.
    simulation : Simulation

    Returns
    -------
    EstimationBias
    """
    model = model.coarsen()
    prior, rng = model.space.prior, np.random.default_rng(simulation.seed)
    if isinstance(prior, Probabilities):
        hypotheses = Event(np.eye(len(prior), dtype=bool))
        biases = simulate_biases(model, hypotheses, delta, simulation.draws, rng)
        return _average(delta, biases, np.exp(prior.logs))
    values = draw_stratified(prior, value_count, rng)
    biases = simulate_biases(model, Point(values), delta, simulation.draws, rng)
    # Each value has draws of its own, so the pairs' differences include their error.
    weights, order = np.full(len(values), 1 / len(values)), np.arange(len(values))
    return _average(delta, biases._replace(draw_count=None), weights, order)


def _compute_against(
    model: SamplingModel, cells: Cells | None, simulation: Simulation, points: Array
) -> Array:
    hypothesis = to_hypotheses(points, cells)
    return compute_biases(model, hypothesis, None, simulation, against_only=True).against


def _average(
    delta: float | None, biases: Biases, weights: Array, sampled: Indices | None = None
) -> EstimationBias:
    """Weighted means. ``sampled`` indexes stratified pairs, whose differences give an error."""
    both = to_array(biases[:2])
    variances = biases.compute_variances() @ weights**2
    if sampled is not None:
        differences = both[:, sampled[::2]] - both[:, sampled[1::2]]
        variances += (differences**2).sum(axis=1) / len(sampled) ** 2
    is_exact = sampled is None and biases.draw_count is None
    errors = None if is_exact else BiasErrors(*np.sqrt(variances).tolist())
    against, in_favor = np.minimum(both @ weights, 1).tolist()
    return EstimationBias(delta, against, float(biases.against.max()), in_favor, errors)


def _integrate(
    model: SamplingModel, space: RealSpace, delta: float, quadrature: BiasQuadrature
) -> EstimationBias:
    prior, (edges, tolerance, _) = space.prior, quadrature
    symmetry = 1 if model.center_of_symmetry is None else 2
    edges = edges if symmetry == 1 else edges[len(edges) // 2 :]
    cache: dict[float, tuple[float, float]] = {}  # the three figures share most of their nodes

    def evaluate(which: int, values: Array, _: object = None) -> Array:
        if new := [x for x in np.unique(values).tolist() if x not in cache]:
            found = compute_biases(model, Point(to_array(new)), delta, Simulation())
            pairs = zip(found.against, found.in_favor, strict=True)
            cache.update(zip(new, pairs, strict=True))
        return to_array([cache[x][which] for x in values.ravel().tolist()]).reshape(values.shape)

    def average(which: int) -> float:
        f = partial(evaluate, which)
        terms = prior.panel_expectations(f, edges[:-1], edges[1:], order=8, tolerance=tolerance)
        tails = to_array([prior.cdf(edges[0]) * (symmetry == 1), prior.sf(edges[-1])])
        return min(symmetry * float(terms.sum() + tails @ f(edges[[0, -1]])), 1.0)

    def objective(values: Array) -> Array:
        return evaluate(0, values) * space.contains(values)

    against, in_favor = average(0), average(1)
    grid = to_array(sorted(cache))
    maximum, _ = refine_maximum(objective, grid, objective(grid), tolerance / 100, integer=False)
    return EstimationBias(delta, against, maximum, in_favor)


def _simulate_worst(
    record: EstimationBias,
    model: SamplingModel,
    cells: Cells | None,
    points: Array,
    biases: Biases,
    simulation: Simulation,
) -> EstimationBias:
    """Measure the worst point afresh, since the largest of several simulated shares is too
    large."""
    worst = to_hypotheses(points[[biases.against.argmax()]], cells)
    simulation = simulation._replace(draws=4 * simulation.draws)
    found = compute_biases(model, worst, None, simulation, against_only=True)
    error = float(found.compute_variances()[0, 0] ** 0.5)
    return replace(record, max_against=float(found.against[0]), max_against_error=error)


def _maximize_against(
    model: SamplingModel, cells: Cells | None, points: Array, biases: Biases, simulation: Simulation
) -> float:
    """The greatest bias against, searched for from the points already visited."""
    evaluate = partial(_compute_against, model, cells, simulation)
    prior, values = model.space.prior, biases.against
    assert isinstance(prior, Distribution)
    new = np.concatenate([prior.ppf(_SEARCH_TAILS), prior.isf(_SEARCH_TAILS), model.breakpoints])
    new = new if cells is None else to_array(cells.index(np.clip(new, -1e200, 1e200)))
    # For counts the bias jumps, so try the gaps beside the greatest values before closing in.
    for _ in range(_SEARCH_ROUNDS + 1):
        if len(new := np.setdiff1d(new, points)):
            order = np.argsort(np.append(points, new))
            points, values = np.append(points, new)[order], np.append(values, evaluate(new))[order]
        gaps = np.argsort(np.maximum(values[:-1], values[1:]))[-_GAPS_PER_ROUND:]
        new = (points[gaps] + points[gaps + 1]) / 2
        new = new if cells is None else np.round(new)
    return refine_maximum(evaluate, points, values, 2e-6, integer=cells is not None)[0]
