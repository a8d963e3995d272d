"""Rules that turn each outcome into an estimate or a region, applied to many outcomes at once."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from rbhelpers.inference.decisions import Loss, find_bayes_estimate
from rbhelpers.numerics.arrays import (
    Array,
    Intervals,
    to_array,
)
from rbhelpers.numerics.progress import track_progress
from rbhelpers.numerics.ties import TIE_TOLERANCE
from rbhelpers.sampling.protocol import SamplingModel
from rbhelpers.updates.hypotheses import FiniteSpace
from rbhelpers.updates.posterior_table import PosteriorTable, Regions
from rbhelpers.updates.protocol import CREDIBLE_KINDS, BeliefUpdate
from rbhelpers.validation import (
    format_argument,
    validate_array,
    validate_choice,
    validate_probability,
    validate_real,
)

_BAYES_LOSSES = {
    "posterior_mean": "squared",
    "posterior_median": "absolute",
    "posterior_mode": "zero_one",
}
_BLOCK_SIZE = 500
type RuleLike = str | Callable[[Any], Any]


def _map_blocks(f: Callable[[Array], Iterable[Any]], statistics: Array) -> list[Any]:
    starts = track_progress(range(0, len(statistics), _BLOCK_SIZE), "Blocks of outcomes")
    return [item for start in starts for item in f(statistics[start : start + _BLOCK_SIZE])]


def _map_cached(
    f: Callable[[Array], Iterable[Any]], cache: dict[bytes, Any], statistics: Array
) -> list[Any]:
    """Neighboring true values share most of their outcomes."""
    keys = [each.tobytes() for each in statistics]
    new = [index for index, key in enumerate(keys) if key not in cache]
    cache.update(zip((keys[i] for i in new), _map_blocks(f, statistics[new]), strict=True))
    return [cache[key] for key in keys]


@dataclass(frozen=True)
class Estimator:
    """A named estimator or a user's function of the statistic, and the loss that judges it."""

    model: SamplingModel
    rule: RuleLike
    loss: Loss
    _cache: dict[bytes, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not callable(self.rule):
            validate_choice("estimator", self.rule, ("bayes", "relative_belief", *_BAYES_LOSSES))

    def find_estimates(self, statistics: Array) -> list[Any]:
        """The estimate for each outcome."""
        return _map_cached(self._estimate_block, self._cache, statistics)

    def _estimate_block(self, statistics: Array, table: PosteriorTable | None = None) -> Any:
        model, rule = self.model, self.rule
        if callable(rule):
            estimates = [rule(model.export_statistic(each)) for each in statistics]
            if isinstance(model.space, FiniteSpace):
                return estimates
            return [validate_real("the value of estimator", each) for each in estimates]
        if rule == "relative_belief":
            return model.find_relative_belief_estimates(statistics)
        loss = self.loss if rule == "bayes" else Loss(_BAYES_LOSSES[rule])
        if not (callable(loss.rule) or loss.epsilon):
            table = table or model.tabulate_posteriors(statistics)
            if table and loss.rule == "zero_one":
                return table.find_maximizers("hpd")
            if table:
                return (
                    table.compute_means() if loss.rule == "squared" else table.find_quantiles(0.5)
                )
        return [
            find_bayes_estimate(posterior, loss) for posterior in self._list_posteriors(statistics)
        ]

    def _list_posteriors(self, statistics: Array) -> Iterator[Any]:
        outcomes = track_progress(list(statistics), "Outcomes")
        return map(self.model.find_posterior, outcomes)

    def compute_posterior_losses(self, statistics: Array) -> Array:
        """The posterior expected loss of each outcome's estimate."""
        return to_array(_map_blocks(self._compute_block_losses, statistics))

    def _compute_block_losses(self, statistics: Array) -> Any:
        loss = self.loss
        is_named = loss.rule in ("squared", "absolute") or loss.epsilon
        table = self.model.tabulate_posteriors(statistics) if is_named else None
        if table is None and self.rule == "bayes":  # each posterior then serves twice
            posteriors = self._list_posteriors(statistics)
            return [loss.compute_expectation(find_bayes_estimate(p, loss), p) for p in posteriors]
        estimates = self._estimate_block(statistics, table)
        if table is None:
            return map(loss.compute_expectation, estimates, self._list_posteriors(statistics))
        estimates = to_array(estimates)
        if loss.epsilon:
            low, high = (table.compute_cdf(estimates + side * loss.epsilon) for side in (-1, 1))
            return np.maximum(1 - high + low, 0)
        if loss.rule == "squared":
            return table.compute_squared_errors(estimates)
        return table.compute_absolute_errors(estimates)


@dataclass(frozen=True)
class RegionRule:
    """A kind of region at a level, or a user's function from the statistic to a region."""

    model: SamplingModel
    level: float
    kind: RuleLike
    _cache: dict[bytes, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        validate_probability("level", self.level)
        if not callable(self.kind):
            validate_choice("kind", self.kind, (*CREDIBLE_KINDS, "plausible"))

    def _tabulate(self, statistics: Array) -> Regions | None:
        table = None if callable(self.kind) else self.model.tabulate_posteriors(statistics)
        return table.find_regions(self.level, str(self.kind)) if table else None

    def _find_set(self, statistic: Any, update: BeliefUpdate[Any] | None = None) -> Any:
        if callable(self.kind):
            return self._parse_region(self.kind(self.model.export_statistic(statistic)))
        update = update or self.model.update(statistic)
        if self.kind == "plausible":
            return update.find_superlevel_set(0.0)
        return update.find_credible_set(self.level, self.kind)

    def _parse_region(self, region: Any) -> Any:
        if isinstance(space := self.model.space, FiniteSpace):
            return space.prior.select(region, "the value of kind")
        if hasattr(region, "intervals"):
            return list(region.intervals)
        ends = validate_array("the value of kind", region)
        if np.shape(ends) != (2,) or ends[0] > ends[1]:
            raise ValueError(
                f"kind must return a (low, high) pair or a region, not {format_argument(region)}"
            )
        return [(float(ends[0]), float(ends[1]))]

    def _find_block_sets(self, statistics: Array) -> list[Any]:
        if (regions := self._tabulate(statistics)) is None:
            return [self._find_set(each) for each in statistics]
        sets: list[Intervals] = [[] for _ in statistics]
        for row, low, high in zip(*(column.tolist() for column in regions[:3]), strict=True):
            sets[row].append((low, high))
        return sets

    def compute_depths(self, theta: Any, statistics: Array) -> Array:
        """How far inside each outcome's region a value lies; negative outside."""
        sets, space = _map_cached(self._find_block_sets, self._cache, statistics), self.model.space
        if isinstance(space, FiniteSpace):
            return to_array(sets)[:, space.prior.position(theta)] - 0.5
        # The plausible region is open where RB = 1, so that rounding cannot count a tie as covered.
        is_inner = theta not in np.ravel(space.prior.components)
        is_open = self.kind == "plausible" and is_inner
        slack = is_open * 10 * TIE_TOLERANCE * abs(theta)

        # An end that is θ itself, as an end of the support may be for many outcomes, is no measure.
        def measure(below: float, above: float) -> float:
            if is_inner and not callable(self.kind):
                return float(min(below, above) - slack)
            return min(below or above, above or below)

        return to_array(
            [
                max((measure(theta - low, high - theta) for low, high in each), default=-np.inf)
                for each in sets
            ]
        )

    def compute_contents(self, statistics: Array, *, of_prior: bool) -> Array:
        """The prior or posterior probability of each outcome's region."""

        def compute_block(block: Array) -> Iterable[float]:
            if regions := self._tabulate(block):
                return np.maximum(
                    regions.prior_contents if of_prior else regions.posterior_contents, 0
                )
            updates = [self.model.update(each) for each in block]
            return [
                (update.space.prior if of_prior else update.posterior).content(
                    self._find_set(each, update)
                )
                for each, update in zip(block, updates, strict=True)
            ]

        return to_array(_map_blocks(compute_block, statistics))
