"""Two independent proportions under beta priors, with interest in a contrast of them."""

from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any, Self

import numpy as np

from rbhelpers.distributions.adapter import as_distribution, as_prior
from rbhelpers.distributions.base import Distribution
from rbhelpers.distributions.beta_contrast import BetaContrast
from rbhelpers.distributions.contrasts import CONTRASTS
from rbhelpers.distributions.families import Beta
from rbhelpers.inference.bayes_factors import BayesFactor, compute_log_spike_odds
from rbhelpers.models.binomial import Binomial
from rbhelpers.models.two_groups import GROUP_NAMES, TwoGroupModel, TwoGroupStudy
from rbhelpers.numerics.arrays import Array, Interval, to_array
from rbhelpers.sampling.contrast_posteriors import ContrastPosteriors
from rbhelpers.sampling.protocol import Rows
from rbhelpers.sampling.two_proportions import CountTables, Group
from rbhelpers.studies.result import ContinuousResult
from rbhelpers.updates.continuous import ContinuousUpdate
from rbhelpers.updates.hypotheses import RealSpace
from rbhelpers.updates.posterior_table import PosteriorTable
from rbhelpers.updates.two_proportions import (
    Pair,
    compute_log_null_bayes_factor,
    get_conditional_prior,
    get_second_range,
    update_contrast,
)
from rbhelpers.validation import (
    reject_observations,
    validate_choice,
    validate_integer,
    validate_pair,
)

_MAX_SIZE, _MAX_SEARCH_SIZE, _MAX_RULE_SIZE = 10**9, 10**8, 20_000
_MAX_EXACT_SIZE = 10**5
_SHAPE_LIMITS = (0.05, 1e6)
# Studies that differ only in size share the prior's cached quantiles.
_create_marginal = lru_cache(8)(BetaContrast)


def _validate_beta(name: str, prior: Any) -> Beta:
    law = as_distribution(prior, name)
    if not isinstance(law, Beta):
        raise TypeError(
            f"{name} must be a pair of beta distributions, such as stats.beta(1, 1), not {law};"
            " for another prior, use rb.from_draws"
        )
    if not _SHAPE_LIMITS[0] <= min(law.args) <= max(law.args) <= _SHAPE_LIMITS[1]:
        raise ValueError(f"{name} must have shapes from 0.05 to 1e6 for two proportions, not {law}")
    return law


@dataclass(frozen=True, eq=False)
class TwoProportionsModel(TwoGroupModel):
    """Each group's sample is of 0s and 1s."""

    interest: str

    @cached_property
    def marginal(self) -> BetaContrast:
        return _create_marginal(CONTRASTS[self.interest], *self.prior)

    @cached_property
    def space(self) -> RealSpace:
        return RealSpace(self.marginal.contrast.name, self.marginal, self.marginal.support, True)

    @cached_property
    def groups(self) -> tuple[Binomial, Binomial]:
        return Binomial(self.n[0], self.prior[0]), Binomial(self.n[1], self.prior[1])

    @cached_property
    def count_laws(self) -> tuple[Group, Group]:
        return Group(self.prior[0], self.n[0]), Group(self.prior[1], self.n[1])

    def make_tables(self, row_limit: int, focus: Interval | None = None) -> CountTables:
        return CountTables.create(self.marginal, self.count_laws, row_limit, focus)

    @cached_property
    def _tables(self) -> CountTables:
        return self.make_tables(128)

    @cached_property
    def _posteriors(self) -> ContrastPosteriors:
        return ContrastPosteriors(self._tables)

    def with_size(self, n: Any) -> Self:
        first, second = (
            validate_integer("n", each, 1, _MAX_SIZE) for each in validate_pair("n", n)
        )
        return replace(self, n=(first, second))

    def with_prior(self, prior: Any, name: str = "prior") -> Self:
        first, second = (_validate_beta(name, each) for each in validate_pair(name, prior))
        return replace(self, prior=(first, second))

    def widen_prior(self, factor: float) -> list[Beta]:
        return [each.widened(factor) for each in self.prior]

    def get_max_size(self, *, for_estimation: bool) -> int:
        return _MAX_SEARCH_SIZE

    def describe(self) -> tuple[str, Rows]:
        groups = zip(("first group", "second group"), self.n, self.prior, strict=True)
        rows: Rows = [(name, f"n = {n:,}, prior {prior}") for name, n, prior in groups]
        return f"Study of the {self.space.parameter} of two proportions", rows

    def describe_statistic(self, statistic: Pair) -> str:
        return " against ".join(f"{k:,} of {n:,}" for k, n in zip(statistic, self.n, strict=True))

    def validate_count(self, group: int, count: Any) -> int:
        return validate_integer(f"counts[{group}]", count, 0, self.n[group])

    def validate_samples(self, samples: tuple[Array, Array]) -> None:
        for name, values, n in zip(GROUP_NAMES, samples, self.n, strict=True):
            if len(values) != n:
                raise ValueError(
                    f"{name} must have n = {n:,} observations, not {len(values):,}; for these"
                    f" samples use study.with_size({tuple(map(len, samples))})"
                )
            is_invalid = (values != 0) & (values != 1)
            reject_observations(values, is_invalid, "0 and 1, or False and True", name)

    def update(self, statistic: Any) -> ContinuousUpdate:
        return update_contrast(self.space, self.marginal, self.n, self.export_statistic(statistic))

    def get_row_limit(self, hypothesis: Interval) -> int:
        exact_size, row_count = (5000, 800) if hypothesis[0] == hypothesis[1] else (1200, 400)
        if not self.is_coarse:  # a smaller first group leaves an interval's table room for rows
            table_size = int(np.clip(1200**2 // self.n[0], 1200, 20_000))
            exact_size = _MAX_EXACT_SIZE if hypothesis[0] == hypothesis[1] else table_size
        return self.n[1] + 1 if self.n[1] <= exact_size else row_count

    def has_smooth_biases(self, term_count: float) -> bool:
        return min(self.n) > max(5000 / term_count, 10)  # the jumps are then about 1e-3

    @lru_cache(1)  # noqa: B019 (a simulation needs one hypothesis twice in succession)
    def _find_runs(self, hypothesis: Interval) -> Array:
        return self.make_tables(self.n[1] + 1).find_runs(to_array([hypothesis]))[0]

    def compute_log_ratios(self, hypothesis: Interval, statistics: Array) -> Array:
        """Only the signs."""
        if self.n[1] <= 5000:
            runs, indices = self._find_runs(hypothesis), statistics[:, 1].astype(np.intp)
        else:
            rows, indices = np.unique(statistics[:, 1], return_inverse=True)
            tables = CountTables(self.marginal, self.count_laws, rows, np.ones(len(rows)))
            runs = tables.find_runs(to_array([hypothesis]))[0]
        is_past = runs.take(indices, axis=2) <= statistics[:, 0]
        return to_array((is_past[:, 0] & ~is_past[:, 1]).sum(axis=0) - 1)

    def draw_statistics(self, psi: Array, rng: np.random.Generator) -> Array:
        assert psi.min() == psi.max()  # every bias is a sum, so only points are simulated
        return self._tables.draw_counts(float(psi[0]), len(psi), rng)

    def _validate_size_for_rules(self) -> None:
        if max(self.n) > _MAX_RULE_SIZE:
            raise ValueError(
                f"n must be at most {_MAX_RULE_SIZE:,} in each group for risk and coverage, not"
                f" {max(self.n):,}"
            )

    def tabulate_outcomes(self, psi: float) -> tuple[Array, Array]:
        self._validate_size_for_rules()
        tables = self.make_tables(101, (psi, psi))
        return tables.rows, tables.tabulate(psi)

    def tabulate_posteriors(self, statistics: Array) -> PosteriorTable | None:
        self._validate_size_for_rules()
        return self._posteriors.tabulate(statistics)

    @property
    def breakpoints(self) -> tuple[float, ...]:
        return (self.marginal.contrast.null_value,)


@dataclass(frozen=True, repr=False, eq=False)
class TwoProportionsResult(ContinuousResult):
    """What ``TwoProportions.observe`` returns. Its ``prior`` and ``posterior`` are those of the
    quantity of interest. A point at which that prior density is infinite, such as a difference of
    0 under Jeffreys priors, needs ``cell_width``."""

    @property
    def counts(self) -> Pair:
        """The successes in each group."""
        return self.statistic[0], self.statistic[1]

    @property
    def samples(self) -> Any:
        """The two samples, or (None, None)."""
        return self.sample or (None, None)

    @cached_property
    def groups(self) -> tuple[ContinuousResult, ContinuousResult]:
        """Each group's own result. After a conflict, their checks show which prior is at fault."""
        parts = zip(self.study.groups, self.counts, self.samples, strict=True)
        first, second = (study._create_result(count, sample) for study, count, sample in parts)
        return first, second

    def bayes_factor(
        self, hypothesis: Any, prior_probability: float | None = None, *, null_prior: Any = None
    ) -> BayesFactor:
        """The Bayes factor for a hypothesis against its negation.

        A spike on a point needs its own prior for θ₂, which at no effect is the common proportion.
        By default that is the conditional prior given the point, and the Bayes factor equals the
        relative belief ratio. ``null_prior`` replaces it.

        Returns
        -------
        BayesFactor
        """
        if null_prior is None:
            return super().bayes_factor(hypothesis, prior_probability)
        point, marginal = self._parse_spike(hypothesis), self.study._sampling.marginal
        value = float(point.value)
        own = as_prior(null_prior, get_second_range(marginal.contrast, value), "null_prior")
        log_factor = compute_log_null_bayes_factor(marginal, self.study.n, self.counts, value, own)
        return BayesFactor(point.label, log_factor, compute_log_spike_odds(prior_probability))


@dataclass(frozen=True, init=False, repr=False, eq=False)
class TwoProportions(TwoGroupStudy[TwoProportionsResult]):
    """Successes in two independent groups of trials, with interest in how θ₁ compares with θ₂.

    "No effect" is a difference of 0 or a ratio of 1. Each ``interest`` gives it a different
    conditional prior, and so a different relative belief ratio: choose before seeing the data.
    A sample is of 0s and 1s. The model check is of the number of runs in each group.

    Parameters
    ----------
    n : (int, int), or one int for both groups
        From 1 to 10⁹ each; for risk and coverage, at most 20,000.
    prior : a pair of beta distributions, or one for both groups
        Independent, with shapes from 0.05 to 10⁶.
    interest : {"difference", "risk_ratio", "odds_ratio"}
        The first group minus, or over, the second.

    Notes
    -----
    Nothing is simulated, but large sums take a subset of their terms:

    - A point's biases are exact to 1e-5 up to 10⁵ trials a group (5,000 in a search for a sample
      size), and those of an interval or a cell up to 1,200. Beyond that the error is about 3e-4,
      and up to 2e-3 for very unequal groups or a prior shape below 1.
    - The biases for estimation, and bias curves of over 100 values, are within about 1e-3; 5e-3
      for very unequal groups or a prior shape below 1.
    - Risk and coverage sum every outcome up to about 60 trials a group. Beyond that a coverage is
      within about 2e-3, and a risk within 0.5%. A ratio's risk is infinite if any outcome's is.
    - ``sample_size`` searches up to 10⁸.

    Examples
    --------
    >>> study = rb.TwoProportions(n=(20, 20), prior=(stats.beta(1, 1), stats.beta(1, 1)))
    >>> round(study.observe(counts=(2, 5)).assess(0).ratio, 4)
    1.6995
    """

    _sampling: TwoProportionsModel
    _result_type = TwoProportionsResult

    def __init__(self, n: Any, prior: Any, interest: str = "difference") -> None:
        model = TwoProportionsModel(n, prior, validate_choice("interest", interest, CONTRASTS))
        super().__init__(model.with_size(n).with_prior(prior))

    @property
    def interest(self) -> str:
        """The name of the contrast."""
        return self._sampling.interest

    def conditional_prior(self, value: float) -> Distribution:
        """The prior of θ₂ given that the quantity of interest has this value. At no effect, θ₂ is
        the common proportion."""
        point = self._sampling.space.parse_point(value)
        return get_conditional_prior(self._sampling.marginal, float(point.value))
