"""What two proportions and two rates share: independent counts, and a contrast of the groups."""

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from numbers import Real
from typing import Any, Self

import numpy as np

from rbhelpers.distributions.beta_contrast import ContrastDistribution
from rbhelpers.inference.bias import HypothesisBias
from rbhelpers.inference.prediction import PredictivePair
from rbhelpers.inference.prediction_bias import compute_pair_prediction_bias
from rbhelpers.numerics.arrays import Array, Interval, to_array
from rbhelpers.sampling import contrast_bias, count_pairs
from rbhelpers.sampling.nuisance import FavorProbability, NuisanceModel
from rbhelpers.sampling.pair_tables import PairTables, compute_run_probabilities
from rbhelpers.sampling.protocol import FavorableOutcomes, Simulation, StatisticFunction
from rbhelpers.studies.result import ContinuousResult
from rbhelpers.studies.study import NuisanceStudy, Study
from rbhelpers.updates.hypotheses import Cell, Hypothesis, Point, RealSpace
from rbhelpers.validation import format_argument, validate_pair, validate_sample

GROUP_NAMES = ("first", "second")
_ROUGH_ROW_COUNT = 128


@dataclass(frozen=True, eq=False)
class TwoGroupModel(NuisanceModel):
    """``n``, ``prior``, a statistic and a sample are pairs, with one element for each group."""

    n: Any
    prior: Any
    is_coarse: bool = field(default=False, kw_only=True)

    @property
    @abstractmethod
    def marginal(self) -> ContrastDistribution:
        """The prior of the contrast."""

    @property
    @abstractmethod
    def groups(self) -> tuple[Study, Study]:
        """Each group as a study of its own parameter."""

    @property
    @abstractmethod
    def count_laws(self) -> count_pairs.Groups:
        """The prior predictive distribution of each count."""

    @abstractmethod
    def make_tables(self, row_limit: int, focus: Interval | None = None) -> PairTables:
        """Tables with every row, or about ``row_limit``, densest where ``focus`` needs them."""

    @abstractmethod
    def get_row_limit(self, hypothesis: Interval) -> int:
        """The ``row_limit`` for the biases of one hypothesis."""

    @abstractmethod
    def tabulate_outcomes(self, psi: float) -> tuple[Array, Array]:
        """About 100 values of k₂; and, given ψ, a row for each with a weight for every k₁."""

    @abstractmethod
    def validate_count(self, group: int, count: Any) -> int:
        """One of the observed counts."""

    @abstractmethod
    def validate_samples(self, samples: tuple[Array, Array]) -> None:
        """Refuse samples of numbers that the model cannot produce."""

    @cached_property
    def _shared_tables(self) -> PairTables:
        """For sums over many hypotheses, each of which needs fewer rows."""
        return self.make_tables(_ROUGH_ROW_COUNT)

    @cached_property
    def _cell_tables(self) -> PairTables:
        """For the same over cells, which keep every row in a somewhat larger study."""
        is_small = min(law.n for law in self.count_laws) < 2 * _ROUGH_ROW_COUNT
        return self.make_tables(2 * _ROUGH_ROW_COUNT) if is_small else self._shared_tables

    def coarsen(self) -> Self:
        return replace(self, is_coarse=True)

    def export_statistic(self, statistic: Any) -> tuple[int, int]:
        return int(statistic[0]), int(statistic[1])

    def summarize(self, sample: tuple[Array, Array]) -> tuple[int, int]:
        return self.validate_count(0, sample[0].sum()), self.validate_count(1, sample[1].sum())

    def split_sample(self, sample: tuple[Array, Array]) -> Iterator[tuple[Any, Any]]:
        step_count = min(max(map(len, sample)), 50)
        for step in range(1, step_count + 1):
            parts = tuple(each[: -(-len(each) * step // step_count)] for each in sample)
            groups = zip(self.n, parts, sample, strict=True)
            yield [n * len(part) / len(each) for n, part, each in groups], parts

    def check_sample(self, sample: tuple[Array, Array]) -> dict[str, float]:
        return {
            f"{part}, {name} group": value
            for name, group, values in zip(GROUP_NAMES, self.groups, sample, strict=True)
            for part, value in group._sampling.check_sample(values).items()
        }

    def predict(self, m: Any, statistic: Any = None) -> tuple[str, PredictivePair]:
        parts = zip(self.groups, validate_pair("m", m), statistic or (None, None), strict=True)
        return "counts", PredictivePair(*(group._predict(size, k) for group, size, k in parts))

    def compute_log_conflict_probability(self, statistic: Any) -> float:
        return count_pairs.compute_log_conflict_probability(self.count_laws, statistic)

    def compare_conflict_rates(self, other: Self, level: float) -> tuple[float, float]:
        limit = 1001 if self.is_coarse else 50_001
        return count_pairs.compare_conflict_rates(self.count_laws, other.count_laws, level, limit)

    def make_exact_probabilities(self, hypothesis: Interval) -> list[FavorProbability]:
        tables = self.make_tables(self.get_row_limit(hypothesis), hypothesis)
        runs = tables.find_runs(to_array([hypothesis]))
        functions: list[FavorProbability] = [partial(compute_run_probabilities, tables, runs)]
        if len(tables.rows) > 2.5 * _ROUGH_ROW_COUNT:
            kept = tables.rows.searchsorted(self.make_tables(_ROUGH_ROW_COUNT, hypothesis).rows)
            kept = np.unique(np.minimum(kept, len(tables.rows) - 1))
            rough = tables.with_rows(tables.rows[kept], np.gradient(tables.rows[kept]))
            functions.append(partial(compute_run_probabilities, rough, runs[..., kept]))
        return functions

    def find_favorable_outcomes(
        self, hypothesis: Hypothesis, simulation: Simulation
    ) -> FavorableOutcomes:
        if isinstance(hypothesis, Point) and np.size(hypothesis.value) > 100:
            return contrast_bias.SharedOutcomes(self._shared_tables, to_array(hypothesis.value))
        if isinstance(hypothesis, Cell) and np.ndim(hypothesis.index):
            return contrast_bias.SharedCellOutcomes(self._cell_tables, hypothesis)
        return super().find_favorable_outcomes(hypothesis, simulation)

    def _create_estimation_biases(self) -> contrast_bias.EstimationBiases:
        assert isinstance(self.space, RealSpace)
        is_small = max(law.n for law in self.count_laws) <= 100
        return contrast_bias.EstimationBiases(self._shared_tables, self.space, is_small)

    def compute_exact_estimation_bias(self, delta: float) -> tuple[float, float, float]:
        return self._create_estimation_biases().compute_all(delta)

    def compute_mean_biases(self, delta: float, *, against_only: bool) -> list[float]:
        biases = self._create_estimation_biases()
        return biases.compute_means(delta, against_only=against_only)[0].tolist()

    def compute_expectation(
        self, f: StatisticFunction, theta: float | None = None, *, is_smooth: bool = True
    ) -> float:
        if theta is None:
            return count_pairs.compute_prior_mean(self.count_laws, f)
        return count_pairs.compute_mean(self.count_laws, *self.tabulate_outcomes(theta), f)

    def compute_probability(self, margin: StatisticFunction, theta: float) -> float:
        return count_pairs.compute_probability(*self.tabulate_outcomes(theta), margin)

    @property
    def probes(self) -> Array:
        return self.marginal.probes


@dataclass(frozen=True, init=False, repr=False, eq=False)
class TwoGroupStudy[R: ContinuousResult = ContinuousResult](NuisanceStudy[R]):
    """A study of two independent counts."""

    _sampling: TwoGroupModel

    @property
    def groups(self) -> tuple[Study, Study]:
        """Each group as a study of its own parameter."""
        return self._sampling.groups

    def observe(self, first: Any = None, second: Any = None, *, counts: Any = None) -> R:
        """Take in each group's sample, or their totals as ``counts=(k1, k2)``."""
        given = {"a first sample": first, "a second sample": second, "counts=": counts}
        names, model = [name for name, value in given.items() if value is not None], self._sampling
        if names == ["counts="]:
            pair = validate_pair("counts", counts, broadcast=False)
            return self._create_result(tuple(map(model.validate_count, (0, 1), pair)), None)
        if names != ["a first sample", "a second sample"]:
            raise TypeError(
                "observe takes either two samples or counts=(k1, k2), but got"
                f" {' and '.join(names) or 'nothing'}"
            )
        if isinstance(first, Real) or isinstance(second, Real):
            raise TypeError(
                "first and second must be samples; for counts write"
                f" observe(counts=({format_argument(first)}, {format_argument(second)}))"
            )
        samples = validate_sample(first, None, "first"), validate_sample(second, None, "second")
        model.validate_samples(samples)
        return self._create_result(model.summarize(samples), samples)

    def _predict(self, m: Any, statistic: Any) -> PredictivePair:
        return self._sampling.predict(m, statistic)[1]

    def prediction_bias(self, value: Any, delta: float | None = None, m: Any = 1) -> HypothesisBias:
        """:meth:`Study.prediction_bias` for ``value``, a pair of future counts. Another pair is
        meaningfully false if either of its counts differs by at least ``delta``."""
        models = [group._sampling for group in self.groups]
        return compute_pair_prediction_bias(models, value, delta, m)
