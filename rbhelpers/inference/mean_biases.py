"""The prior means of the biases, as precisely as a search for a sample size needs them."""

from collections.abc import Mapping

import numpy as np

from rbhelpers.inference.estimation_bias import compute_estimation_bias, compute_rule_biases
from rbhelpers.inference.prior_rules import PriorRule, make_rule
from rbhelpers.numerics.arrays import Array, Indices, to_array
from rbhelpers.numerics.partial_sums import compare_means, is_decided, select_first_terms
from rbhelpers.sampling.protocol import SamplingModel, Simulation
from rbhelpers.updates.cells import Cells
from rbhelpers.updates.hypotheses import RealSpace

BIAS_NAMES = ("against", "in_favor")
_PROXY_COUNT, _MAX_PROXY_TERMS = 1000, 50


class MeanBiases:
    """The biases for estimation at one size after another. A few values of ψ stand in for the
    whole prior wherever their error cannot decide whether the targets are met.

    See :doc:`/notebooks/04-bias`.

    Parameters
    ----------
    model, delta, cells, targets
        As in `find_sample_size`.
    """

    def __init__(
        self,
        model: SamplingModel,
        delta: float | None,
        cells: Cells | None,
        targets: Mapping[str, float],
    ) -> None:
        self._model, self._delta, self._cells = model, delta, cells
        self._limits = to_array([targets.get(name, np.inf) for name in BIAS_NAMES])
        self._against_only = "in_favor" not in targets
        self._simulation = Simulation(model.default_draws // 4)
        self._rule: PriorRule | None = None
        self._computed: dict[int, Indices] = {}  # for each size, the terms that it needed
        if isinstance(model.space, RealSpace) and delta and (cells or model.has_costly_integral):
            quadrature = model.make_bias_quadrature(delta)
            count = model.max_hypothesis_count if cells else _PROXY_COUNT
            self._rule = make_rule(model.space, cells, quadrature, count, self._simulation.seed)

    @property
    def term_count(self) -> float:
        """How many equal terms would average out the jumps as much as these means do."""
        return float(1 / np.sum(self._rule.weights**2)) if self._rule and self._cells else np.inf

    def _apply_rule(self, rule: PriorRule, n: int) -> tuple[Array, Array]:
        """The means, and bounds on their distances from those of the whole rule."""
        model, (points, weights) = self._model.with_size(n).coarsen(), rule[:2]

        def compute_terms(indices: Indices) -> Array:
            arguments = (points[indices], self._delta, self._cells, self._simulation)
            found = compute_rule_biases(model, *arguments, against_only=self._against_only)
            return to_array(found[:2])

        if model.size_resolution:  # a refit's error would spoil the bounds
            return compute_terms(np.arange(len(points))) @ weights, np.zeros(2)
        near = [used for size, used in self._computed.items() if abs(size - n) <= 2 + n / 30]
        first = min(near, key=len, default=select_first_terms(weights))
        # One cell's bias is erratic until well after the mean over all has become smooth.
        is_erratic = not model.with_size(max(n // 5, model.min_size)).has_smooth_biases(np.inf)
        max_count = len(points) if self._cells else _MAX_PROXY_TERMS
        means, errors, self._computed[n] = compare_means(
            compute_terms,
            weights,
            self._limits,
            first,
            max_count,
            is_erratic=is_erratic,
        )
        return means, errors

    def compute(self, n: int) -> Array:
        """The mean bias against and the mean bias in favor, at size n."""
        if self._rule:
            means, errors = self._apply_rule(self._rule, n)
            # Without cells, the rule is a sample that stands in for an integral.
            if self._cells or is_decided(means, errors + 2 / _PROXY_COUNT, self._limits):
                return means
        model, delta = self._model.with_size(n), self._delta
        if delta and (found := model.compute_mean_biases(delta, against_only=self._against_only)):
            return to_array(found)
        count = model.max_hypothesis_count
        record = compute_estimation_bias(model, delta, None, count, self._simulation)
        return to_array([record.against, record.in_favor])
