"""The amount of data at which the biases meet their targets."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy import special

from rbhelpers.inference.bias import compute_biases
from rbhelpers.inference.mean_biases import BIAS_NAMES, MeanBiases
from rbhelpers.numerics.arrays import Array, Values, to_array, to_column
from rbhelpers.numerics.progress import track_progress
from rbhelpers.numerics.size_search import bound_stable_size, search_sizes
from rbhelpers.record import Record
from rbhelpers.sampling.protocol import SamplingModel, Simulation
from rbhelpers.updates.cells import Cells
from rbhelpers.updates.hypotheses import Hypothesis, Point

_MAX_ENUMERATED_FOR_INTERVALS = 2000
_JUMP_SHARE = 0.75  # of a whole outcome; at 0.5, one random search in 1,600 still missed a spike
_MAX_SPIKE_SPAN = 2000  # keeps the sizes tried for that reason to a few thousand


@dataclass(frozen=True, repr=False)
class SampleSize(Record):
    """Where the bias targets are met. Bias is not monotone in n, so there are two answers.

    Attributes
    ----------
    purpose : str
    first : int or None
        The least n that meets both targets; None if no n searched does.
    stable : int or None
        The least n from which every n searched meets them; None if the last one fails.
    searched_to : int
        The greatest n searched.
    step : int
        Only multiples of this were searched.
    stable_bounds : (int, int or None) or None
        For a :class:`CustomStudy`, whose ``stable`` is an estimate: its range, allowing for the
        error of simulation and for jumps at the sizes not tried. The upper end is the safe choice;
        it is None if it lies beyond ``searched_to``.
    """

    purpose: str
    first: int | None
    stable: int | None
    searched_to: int
    step: int = 1
    stable_bounds: tuple[int, int | None] | None = None


def find_sample_size(
    model: SamplingModel,
    hypothesis: Hypothesis | None,
    delta: float | None,
    cells: Cells | None,
    targets: Mapping[str, float],
    step: int,
    max_n: int | None,
) -> tuple[int | None, int | None, int, tuple[int, int | None] | None]:
    """Search for the sizes at which every bias is at most its target.

    See :doc:`/notebooks/04-bias`.

    Parameters
    ----------
    model : SamplingModel
    hypothesis : Point, Cell, Event or None
        None aims at the biases for estimation, on ``cells`` if there are any.
    delta : float or None
    targets : mapping
        From "against" or "in_favor" to the largest acceptable bias.
    step, max_n : int
        As in :meth:`Study.sample_size`.

    Returns
    -------
    first, stable, searched_to, stable_bounds
        As in :class:`SampleSize`.
    """
    means = None if hypothesis else MeanBiases(model, delta, cells, targets)
    simulation, against_only = Simulation(model.default_draws), "in_favor" not in targets
    rows, limits = [BIAS_NAMES.index(name) for name in targets], to_column([*targets.values()])

    def compute_hypothesis_biases(model: SamplingModel) -> Array:
        assert hypothesis
        found = compute_biases(model, hypothesis, delta, simulation, against_only=against_only)
        biases = to_array(found[:2])
        # Where RB is too near 1 for a refit to decide, a small estimate must not pass.
        return biases if found.variances is None else biases + np.sqrt(found.variances)

    def compute(n: int) -> Array:
        if n < model.min_size:
            return to_array([10 * targets.get(name, 1) for name in BIAS_NAMES])
        if means:
            return means.compute(n)
        return compute_hypothesis_biases(model.with_size(n).coarsen()).ravel()

    def compute_excess(multiples: Array) -> Array:
        if hypothesis and (stacked := model.stack_sizes(multiples * step)):
            biases = compute_hypothesis_biases(stacked) + np.zeros_like(multiples)
        else:
            sizes = track_progress((multiples * step).tolist(), "Sample sizes")
            biases = np.column_stack([compute(n) for n in sizes])
        return to_array(biases[rows] / limits)

    @cache
    def is_smooth(multiple: float) -> bool:
        resized = model.with_size(max(multiple * step, model.min_size))
        return resized.has_smooth_biases(means.term_count if means else 1)

    def estimate_jumps(multiples: Array) -> Values:
        # When the two ends of a run move almost together, a bias spikes at a single size, and its
        # neighbors give no sign of that. One outcome changes the log of a normal tail by this much.
        if not (hypothesis and (stacked := model.stack_sizes(multiples * step))):
            return 0
        hazards = 0.5 - special.ndtri(limits / 2)
        jumps = _JUMP_SHARE * hazards * stacked.compute_outcome_steps(hypothesis)
        return to_array(np.minimum(jumps, np.minimum(_MAX_SPIKE_SPAN / multiples, 2)))

    limit = model.get_max_size(for_estimation=hypothesis is None) // step
    enumerated = 1
    if hypothesis and model.is_closed_form:
        enumerated = limit if isinstance(hypothesis, Point) else _MAX_ENUMERATED_FOR_INTERVALS
    end = max_n and max_n // step
    sizes, excess, stop = search_sizes(
        compute_excess, is_smooth, estimate_jumps, end, limit, enumerated, model.size_resolution
    )
    fails, sizes = (excess > 1 + 1e-10).any(axis=0), sizes * step
    first = None if fails.all() else int(sizes[~fails][0])
    last_failure = int(sizes[fails].max(initial=0))
    if fails[-1] or not model.size_resolution:
        return first, None if fails[-1] else last_failure + step, stop * step, None
    # The sizes just above the last failure were not tried.
    stable = int(sizes[sizes > last_failure][0])
    return first, stable, stop * step, bound_stable_size(sizes, excess, step)
