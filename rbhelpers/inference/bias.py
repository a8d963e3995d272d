"""Bias: the prior probability that the evidence will mislead about a hypothesis."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rbhelpers.numerics.arrays import (
    Array,
    to_array,
)
from rbhelpers.numerics.progress import track_progress
from rbhelpers.record import Record
from rbhelpers.sampling.protocol import SamplingModel, Simulation
from rbhelpers.updates.hypotheses import Event, Hypothesis, Point


class BiasErrors(NamedTuple):
    """Monte Carlo standard errors of simulated biases."""

    against: float
    in_favor: float


@dataclass(frozen=True, repr=False)
class HypothesisBias(Record):
    """How likely the study is to mislead about one hypothesis, judged before the data.

    Attributes
    ----------
    hypothesis : str
    delta : float
        The distance that matters.
    against : float
        The probability of RB ≤ 1 when the hypothesis is true.
    in_favor : float
        The greatest probability of RB ≥ 1 when the truth is at least ``delta`` away; 0 if no value
        is that far.
    standard_error : (against, in_favor) or None
        None where the biases are exact.
    """

    hypothesis: str
    delta: float | None
    against: float
    in_favor: float
    standard_error: BiasErrors | None = None


class Biases(NamedTuple):
    """The biases of an array of hypotheses, and how many draws estimate them; None if exact."""

    against: Array
    in_favor: Array
    draw_count: int | None = None
    variances: Array | None = None  # if not binomial

    def compute_variances(self) -> Array:
        """The Monte Carlo variances, with a row for each of the two biases."""
        if self.variances is not None:
            return self.variances
        both = to_array([self.against, self.in_favor])
        return both * (1 - both) / (self.draw_count or np.inf)

    def to_record(self, label: str, delta: float | None) -> HypothesisBias:
        """The biases of the first hypothesis."""
        errors = BiasErrors(*np.sqrt(self.compute_variances()[:, 0]).tolist())
        against, in_favor = float(self.against[0]), float(self.in_favor[0])
        return HypothesisBias(label, delta, against, in_favor, errors if self.draw_count else None)


def compute_biases(
    model: SamplingModel,
    hypothesis: Hypothesis,
    delta: float | None,
    simulation: Simulation,
    *,
    against_only: bool = False,
) -> Biases:
    r"""The bias against and the bias in favor of a hypothesis. See :doc:`/notebooks/04-bias`.

    .. math:: M(RB(\psi_0 \mid X) \le 1 \mid \psi_0), \qquad
              \sup_{d(\psi, \psi_0) \ge \delta} M(RB(\psi_0 \mid X) \ge 1 \mid \psi)

    Parameters
    ----------
    model : SamplingModel
    hypothesis : Point, Cell or Event
        It may hold an array of hypotheses.
    delta : float or None
    simulation : Simulation
    against_only : bool
        Skip the supremum, and give 0 for it.

    Returns
    -------
    Biases
    """
    if model.space.is_certain(hypothesis):  # RB is 1 whatever is seen, and no value is false
        return Biases(np.ones(1), np.zeros(1))
    outcomes = model.find_favorable_outcomes(hypothesis, simulation)
    against = (1 - outcomes.compute_true_probability()).clip(0, 1)
    in_favor = np.zeros(len(against))
    if not against_only:
        alternatives = model.space.find_alternatives(hypothesis, delta)
        in_favor = outcomes.maximize_false_probability(alternatives)[0].clip(0, 1)
    return Biases(against, in_favor, outcomes.draw_count, outcomes.variances)


def simulate_biases(
    model: SamplingModel,
    hypotheses: Point | Event,
    delta: float | None,
    draws: int,
    rng: np.random.Generator,
) -> Biases:
    """The same as the lecture finds them: draw data, and count the misleading ones.

    See :doc:`/notebooks/04-bias`.

    Parameters
    ----------
    model : SamplingModel
    hypotheses : Point or Event
        An array of points, or a mask with one label in each row.
    delta : float or None
    draws : int
        How many data sets to draw under each hypothesis, and again under the false value that
        favors it most. That value is found exactly, since the largest of several simulated shares
        would be too large.
    rng : numpy.random.Generator

    Returns
    -------
    Biases
    """
    outcomes = model.find_favorable_outcomes(hypotheses, Simulation())
    alternatives = model.space.find_alternatives(hypotheses, delta)
    probabilities, false_values = outcomes.maximize_false_probability(alternatives)
    each: list[tuple[Hypothesis, float]] = (
        [(Point(value), value) for value in np.ravel(hypotheses.value).tolist()]
        if isinstance(hypotheses, Point)
        else [(Event(mask), mask.argmax()) for mask in np.atleast_2d(hypotheses.members)]
    )
    shares = np.empty((2, len(each)))
    for row, (hypothesis, true_value) in enumerate(track_progress(each, "Hypotheses")):
        shares[0, row] = np.mean(model.simulate_log_ratios(hypothesis, true_value, draws, rng) <= 0)
        log_ratios = model.simulate_log_ratios(hypothesis, false_values[row], draws, rng)
        shares[1, row] = np.mean(log_ratios >= 0) * (probabilities[row] > 0)
    return Biases(shares[0], shares[1], draws)
