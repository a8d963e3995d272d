"""What the calculations made before the data need to know of a model and a prior."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, Protocol, Self, runtime_checkable

import numpy as np

from rbhelpers.numerics.arrays import Array, Values
from rbhelpers.updates.hypotheses import Hypothesis, Space
from rbhelpers.updates.posterior_table import PosteriorTable
from rbhelpers.updates.protocol import BeliefUpdate

# From an array of statistics, one along each index of its first axis, to a number for each.
type StatisticFunction = Callable[[Array], Array]
type Rows = list[tuple[str, object]]

_MAX_PREFIX_COUNT = 200


class Simulation(NamedTuple):
    """How to simulate, where that is needed."""

    draws: int = 20_000
    seed: int = 0


class BiasQuadrature(NamedTuple):
    """Panels on which the biases are smooth in ψ; any center of symmetry is their middle edge.
    ``is_smooth_in_cells`` says that the biases of cells are smooth there too."""

    edges: Array
    tolerance: float
    is_smooth_in_cells: bool = False


class FavorableOutcomes(Protocol):
    """The outcomes that are evidence in favor of a hypothesis, or of each in an array."""

    @property
    def draw_count(self) -> int | None:
        """How many draws estimate each probability; None if the probabilities are exact."""

    @property
    def variances(self) -> Array | None:
        """The Monte Carlo variances of the two biases, if they are more than binomial."""

    def compute_true_probability(self) -> Array:
        """P(RB > 1) when the hypothesis is true."""

    def maximize_false_probability(self, alternatives: Any) -> tuple[Array, Array]:
        """The supremum of P(RB ≥ 1) over the alternatives, or 0; and the value that attains it."""


@runtime_checkable
class SamplingModel(Protocol):
    """A model, a prior and an amount of data. ψ is the parameter of interest.

    "Given ψ", any other parameters are drawn from their conditional prior. The methods that have a
    body here are optional. ``n`` is the amount of data, and ``prior`` is on all the parameters.
    """

    n: Any
    prior: Any

    @property
    def space(self) -> Space:
        """The values of ψ, with their prior."""

    def with_size(self, n: Any) -> Self:
        """The same with another amount of data, which is validated."""

    def with_prior(self, prior: Any, name: str = "prior") -> Self:
        """The same with another prior, which is validated as the argument ``name``."""

    def describe(self) -> tuple[str, Rows]:
        """A title, and labeled settings."""

    def describe_statistic(self, statistic: Any) -> str:
        """The observed statistic in a few words."""

    def summarize(self, sample: Any) -> Any:
        """The sufficient statistic of a validated sample."""

    def check_sample(self, sample: Any) -> dict[str, float]:
        """Named tail probabilities, each from the law of the sample given its statistic."""

    def update(self, statistic: Any) -> BeliefUpdate[Any]:
        """The change in beliefs about ψ."""

    def predict(self, m: Any, statistic: Any = None) -> tuple[str, Any]:
        """The name and the predictive distribution of a statistic of m observations: after the
        given statistic, or else before any data."""

    def find_favorable_outcomes(
        self, hypothesis: Hypothesis, simulation: Simulation
    ) -> FavorableOutcomes:
        """The outcomes that favor a hypothesis."""

    def simulate_log_ratios(
        self, hypothesis: Hypothesis, truth: float, draws: int, rng: np.random.Generator
    ) -> Array:
        """log RB of one hypothesis, or any number of that sign, for data drawn given ψ = truth."""

    def compute_log_conflict_probability(self, statistic: Any) -> float:
        """log M(m(T) ≤ m(t)), where m is the prior predictive density."""

    def compare_conflict_rates(self, other: Self, level: float) -> tuple[float, float]:
        """The probabilities, under this prior, that this prior and another are found in conflict.

        The first is the least attainable value from ``level`` up, and is the cutoff for both.
        """

    def compute_expectation(
        self, f: StatisticFunction, theta: Any = None, *, is_smooth: bool = True
    ) -> float:
        """E f(T) for f ≥ 0, given ψ = theta or else under the prior predictive. Unless
        ``is_smooth``, f is evaluated only at values that T can take."""

    def compute_probability(self, margin: StatisticFunction, theta: Any) -> float:
        """P(margin(T) ≥ 0) given ψ = theta."""

    def export_statistic(self, statistic: Any) -> Any:
        """A statistic as a user's estimator or region function receives it."""
        return statistic

    def split_sample(self, sample: Any) -> Iterator[tuple[Any, Any]]:
        """The amount of data and the sample as they stood at up to 200 evenly spaced times."""
        return ((size, sample[:size]) for size in list_prefix_sizes(len(sample), self.min_size))

    def widen_prior(self, factor: float) -> Any:
        """A prior of the same family, about ``factor`` times as wide."""
        return self.prior.widened(factor)

    def find_posterior(self, statistic: Any) -> Any:
        """The posterior of ψ alone, where that costs less than the whole update."""
        return self.update(statistic).posterior

    def tabulate_posteriors(self, statistics: Array) -> PosteriorTable | None:
        """The posteriors of many statistics, where that is faster than an update for each."""
        return None

    def find_relative_belief_estimates(self, statistics: Array) -> Any:
        """The value of greatest RB for each statistic; any value, where all tie."""
        if table := self.tabulate_posteriors(statistics):
            return table.find_maximizers("relative_belief")
        return [self.update(each).argmax for each in statistics]

    def compute_exact_estimation_bias(self, delta: float) -> tuple[float, float, float] | None:
        """The mean and maximum bias against and the mean bias in favor, by a special route."""
        return None

    def compute_mean_biases(self, delta: float, *, against_only: bool) -> list[float] | None:
        """The two means of that route alone, where they cost much less than the maximum."""
        return None

    def coarsen(self) -> Self:
        """The model for a calculation that needs the biases of many hypotheses or sizes."""
        return self

    def has_smooth_biases(self, term_count: float) -> bool:
        """Whether the mean biases of so many hypotheses vary smoothly with the amount of data from
        here on, to within their accuracy. Those of counts, or of a simulation, jump."""
        return False

    def make_bias_quadrature(self, delta: float) -> BiasQuadrature | None:
        """How to integrate the biases over the prior, if they are smooth."""
        return None

    def stack_sizes(self, sizes: Array) -> Self | None:
        """A model whose biases are computed for many amounts of data at once, if there is one."""
        return None

    def compute_outcome_steps(self, hypothesis: Hypothesis) -> Values:
        """For stacked sizes, the distance between outcomes in standard deviations under the
        hypothesis; 0 if the statistic is continuous."""
        return 0

    @property
    def center_of_symmetry(self) -> float | None:
        """A value of ψ about which the prior and the biases are symmetric, if one is known."""
        return None

    @property
    def size_name(self) -> str:
        """The name of the amount of data."""
        return "n"

    @property
    def min_size(self) -> int:
        """The least amount of data that a search for a sample size tries."""
        return 1

    def get_max_size(self, *, for_estimation: bool) -> int:
        """The greatest amount of data that a search for a sample size tries."""
        return 10**6

    @property
    def default_draws(self) -> int:
        """How many data sets a search for a sample size simulates for each bias, if it must."""
        return 20_000

    @property
    def size_resolution(self) -> float:
        """The relative difference in size below which that search does not bisect."""
        return 0

    @property
    def is_closed_form(self) -> bool:
        """Whether a point's biases are so cheap that a search can try every sample size."""
        return False

    @property
    def max_hypothesis_count(self) -> int:
        """By default, how many values or cells an estimation bias visits."""
        return 2000

    @property
    def has_costly_integral(self) -> bool:
        """Whether an estimation bias costs far more than the biases of a few dozen values."""
        return False

    @property
    def breakpoints(self) -> tuple[float, ...]:
        """Values of ψ at which the conditional prior changes abruptly."""
        return ()

    @property
    def has_sample_check(self) -> bool:
        """Whether :meth:`check_sample` exists."""
        return True


def list_prefix_sizes(length: int, minimum: int, count: int = _MAX_PREFIX_COUNT) -> list[int]:
    """Every size from minimum to length, or ``count`` of them evenly spaced."""
    sizes = np.unique(np.linspace(minimum, length, count).round())
    return [int(size) for size in sizes if minimum <= size <= length]
