"""The `SamplingModel` of a one-parameter exponential family, under any prior."""

import copy
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any, Self

import numpy as np
from scipy import special

from rbhelpers.distributions.adapter import as_distribution, as_prior
from rbhelpers.distributions.base import Distribution
from rbhelpers.distributions.highest_sets import find_highest_set
from rbhelpers.formatting import format_location
from rbhelpers.numerics import logs
from rbhelpers.numerics.arrays import (
    Array,
    Values,
    sort_within,
    subdivide,
    to_array,
    to_column,
)
from rbhelpers.numerics.piecewise_monotone import PiecewiseMonotone, complement
from rbhelpers.numerics.quadrature import log_integrals
from rbhelpers.sampling.count_estimation import (
    BIAS_TOLERANCE,
    MAX_OBSERVATIONS,
    compute_count_estimation_bias,
    find_prior_range,
    make_bias_edges,
)
from rbhelpers.sampling.counts import (
    bound_prior_count,
    compute_log_gains,
    list_counts,
    sum_given_value,
    sum_over_predictive,
)
from rbhelpers.sampling.enumerated import compare_enumerated_rates
from rbhelpers.sampling.favorable_runs import FavorableRuns, find_point_runs
from rbhelpers.sampling.joint import Conjugate, InterpolatedJoint, Joint
from rbhelpers.sampling.model import Model
from rbhelpers.sampling.normal_scores import measure_nonnegative_sets
from rbhelpers.sampling.pairing import pair
from rbhelpers.sampling.predictive import CountPredictive, get_predictive
from rbhelpers.sampling.protocol import (
    BiasQuadrature,
    Rows,
    SamplingModel,
    Simulation,
    StatisticFunction,
    list_prefix_sizes,
)
from rbhelpers.updates.continuous import ContinuousUpdate
from rbhelpers.updates.hypotheses import Hypothesis, RealSpace
from rbhelpers.updates.posterior_table import PosteriorTable
from rbhelpers.validation import format_argument

_MAX_LISTED_COUNT = 5000


def _evaluate_flat(f: StatisticFunction, statistics: Array) -> Array:
    return f(statistics.ravel()).reshape(statistics.shape)


@dataclass(frozen=True, eq=False)
class OneParameterModel(SamplingModel):
    """Without nuisance parameters RB is the likelihood over a constant, and nothing is
    simulated."""

    model: Model
    prior: Distribution
    joint: Joint = field(init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "joint", pair(self.model, self.prior))

    @classmethod
    def create(cls, model: Any, prior: Any) -> Self:
        """Validate a user's model and prior."""
        if not isinstance(model, Model):
            raise TypeError(
                f"model must be an instance of a subclass of rb.Model, not {format_argument(model)}"
            )
        model = model.resized(model.valid_size(model._size_name, model.n))
        model.resized(model.n or 1).require_rising()
        return cls(model, as_prior(prior, model.space))

    @cached_property
    def n(self) -> Any:
        return self.model.n

    @cached_property
    def space(self) -> RealSpace:
        return RealSpace(self.model.parameter, self.prior, self.model.space)

    def _resize_model(self, name: str, n: Any) -> Model:
        return self.model.resized(self.model.valid_size(name, n))

    def with_size(self, n: Any) -> Self:
        return replace(self, model=self._resize_model(self.model._size_name, n))

    def with_prior(self, prior: Any, name: str = "prior") -> Self:
        return replace(self, prior=as_prior(prior, self.model.space, name))

    def stack_sizes(self, sizes: Array) -> Self:
        return replace(self, model=self.model.resized(sizes[:, None]))

    def compute_outcome_steps(self, hypothesis: Hypothesis) -> Values:
        low, high = np.clip(to_array(hypothesis.bounds), *find_prior_range(self.prior))
        spreads = np.maximum(self.model.spread(low), self.model.spread(high))
        return self.model.discrete / np.maximum(spreads.ravel(), 1)

    @property
    def is_closed_form(self) -> bool:
        return isinstance(self.with_size(1).joint, Conjugate)

    def get_max_size(self, *, for_estimation: bool) -> int:
        if for_estimation and self.model.discrete:
            return self.with_size(100).joint.max_outcome_count
        return MAX_OBSERVATIONS

    @property
    def size_name(self) -> str:
        return self.model._size_name

    def describe(self) -> tuple[str, Rows]:
        name = re.sub("(?<=[a-z])(?=[A-Z])", " ", type(self.model).__name__.removesuffix("Model"))
        known = [(key, value) for key, value in vars(self.model).items() if key != "n"]
        size = (self.model._size_name, f"{self.n:,.10g}")
        title = f"{name.capitalize()} study of {self.model.parameter}"
        return title, [size, *known, ("prior", repr(self.prior))]

    def describe_statistic(self, statistic: float) -> str:
        model = self.model
        if not self.n:
            return "none"
        spread = float(model.spread(model.estimate(statistic)))
        value = f"{statistic:,.0f}" if model.discrete else format_location(statistic, spread)
        return f"{model.statistic} {value}, {self.size_name} = {self.n:,.10g}"

    def summarize(self, sample: Array) -> float:
        return self.model.valid_statistic(self.model.summarize(sample)) if self.n else 0

    def split_sample(self, sample: Array) -> Iterator[tuple[float, Array]]:
        share = self.n / max(len(sample), 1)
        return ((size * share, sample[:size]) for size in list_prefix_sizes(len(sample), 1))

    @property
    def has_sample_check(self) -> bool:
        return self.model.can_check(to_array([]))

    def check_sample(self, sample: Array) -> dict[str, float]:
        return self.model.check(sample) if len(sample) else {}

    def export_statistic(self, statistic: float) -> float:
        return int(statistic) if self.joint.model.discrete else float(statistic)

    def update(self, statistic: float) -> ContinuousUpdate:
        joint, model, t = self.joint, self.joint.model, float(statistic)
        gain, posterior, support = float(joint.log_gain(t)), joint.posterior(t), self.prior.support
        log_likelihood = partial(self._compute_relative_log_likelihood, t)
        if model.n == 0:
            curve = PiecewiseMonotone(log_likelihood, support, self.prior.scale, (0.0, 0.0))
        else:
            below, best, above = model.values_near(t, to_array([-1, 0, 1])).tolist()
            if not isinstance(joint, Conjugate):  # refuses an estimate that is not the maximum
                model.drop(model.values_near(t, to_array([-0.01, 0.01])), t)
            curve = PiecewiseMonotone(
                log_likelihood,
                tuple(sorted({*support, min(max(best, support[0]), support[1])})),
                (above - below) / 2 if 0 < above - below < np.inf else posterior.scale,
                # The likelihood may rise for ever, as it does for a log odds when no trial fails.
                (0.0 if best == -np.inf else -np.inf, 0.0 if best == np.inf else -np.inf),
            )
        log_ratio = partial(joint.log_ratio, t=t, log_gain=gain)
        log_strength = partial(joint.compute_exact_log_strength, t=t)
        return ContinuousUpdate(
            self.space, posterior, log_ratio, curve, gain, joint.tolerance, log_strength
        )

    def _compute_relative_log_likelihood(self, t: float, theta: Values) -> Array:
        return -self.joint.model.drop(theta, t)

    def find_posterior(self, statistic: float) -> Distribution:
        return self.joint.posterior(float(statistic))

    def tabulate_posteriors(self, statistics: Array) -> PosteriorTable | None:
        is_conjugate = isinstance(self.joint, Conjugate)
        return None if is_conjugate else self.joint.tabulate_posteriors(statistics)

    def find_relative_belief_estimates(self, statistics: Array) -> Array:
        if not self.n:
            return np.full(len(statistics), self.prior.median())
        best = to_column(self.model.estimate(statistics))
        candidates = np.clip(best, *to_array(self.prior.components).T)
        drops = self.model.drop(candidates, statistics[:, None])
        return to_array(candidates[np.arange(len(best)), np.argmin(drops, axis=1)])

    def predict(self, m: Any, statistic: float | None = None) -> tuple[str, Any]:
        beliefs = self.prior if statistic is None else self.joint.posterior(float(statistic))
        return self.model.statistic, get_predictive(pair(self._resize_model("m", m), beliefs))

    def find_favorable_outcomes(
        self, hypothesis: Hypothesis, simulation: Simulation
    ) -> FavorableRuns:
        return FavorableRuns(self.joint, hypothesis)

    def simulate_log_ratios(
        self, hypothesis: Hypothesis, truth: float, draws: int, rng: np.random.Generator
    ) -> Array:
        joint, value = self.joint, hypothesis.bounds[0]
        statistics = joint.model.draw(np.full(draws, truth), rng)
        if joint.model.discrete:
            counts, inverse = np.unique(statistics, return_inverse=True)
            return joint.log_ratio(value, counts)[inverse]
        if isinstance(joint, Conjugate | InterpolatedJoint):
            return joint.log_ratio(value, statistics)
        # An integral for every draw would take hours; the sign of log RB is all that is counted.
        run, _ = find_point_runs(joint, to_column(value))
        return to_array(np.minimum(statistics - run.first, run.last - statistics)).ravel()

    def compute_exact_estimation_bias(self, delta: float) -> tuple[float, float, float] | None:
        if (
            self.model.discrete
            and np.isfinite(self.model.outcomes[1])
            and self.n > MAX_OBSERVATIONS
        ):
            raise ValueError(
                f"n must be at most {MAX_OBSERVATIONS:,} for estimation bias, not {self.n:,}"
            )
        if not (self.model.discrete and self.n):
            return None
        return compute_count_estimation_bias(self.joint, self.space, delta)

    def has_smooth_biases(self, term_count: float) -> bool:
        if not (self.model.discrete and np.isinf(term_count)):
            return not self.model.discrete
        # The jumps average out once each tenth of the prior spans a whole count.
        counts = self.model.center(self.prior.ppf(np.linspace(0.05, 0.95, 19)))
        return bool(np.min(counts[2:] - counts[:-2]) >= 1)

    def make_bias_quadrature(self, delta: float) -> BiasQuadrature:
        edges = make_bias_edges(self.prior, delta, find_prior_range(self.prior))
        is_smooth = not self.model.discrete and len(self.prior.landscape.knots) == 3
        is_smooth = is_smooth and self.prior.components == [(-np.inf, np.inf)]
        return BiasQuadrature(edges, BIAS_TOLERANCE, is_smooth_in_cells=is_smooth)

    def coarsen(self) -> Self:
        """The same with log m(t) interpolated, which loses nothing that a bias could show."""
        if isinstance(self.joint, Conjugate):
            return self
        reach = to_array([-30, -6, 0, 6, 30])
        outcomes = self.model.outcomes_near(to_column(find_prior_range(self.prior)), reach)
        outcomes = np.minimum(outcomes, 1e11) if self.model.discrete else outcomes
        model = copy.copy(self)
        object.__setattr__(model, "joint", self.joint.interpolate(outcomes))
        return model

    def _get_plateau_tolerance(self) -> float:
        """Log densities this close are tied. No closed-form predictive density has a plateau."""
        return 0.0 if isinstance(self.joint, Conjugate) else 10 * self.joint.tolerance

    def compute_log_conflict_probability(self, statistic: float) -> float:
        law = get_predictive(self.joint)
        if isinstance(law, CountPredictive):
            return law.compute_log_conflict_probability(statistic)
        level = float(law.logpdf(statistic)) + self._get_plateau_tolerance()
        return law.log_content(law.landscape.find_sublevel_set(level))

    def compare_conflict_rates(self, other: Self, level: float) -> tuple[float, float]:
        joints = [(m if self.model.discrete else m.coarsen()).joint for m in (self, other)]
        base_law, other_law = map(get_predictive, joints)
        if isinstance(base_law, CountPredictive) or isinstance(other_law, CountPredictive):
            low, high = self.joint.model.outcomes
            if np.isinf(high):  # beyond the counts that are listed, both priors conflict
                high = max(bound_prior_count(joint, 1e-9) for joint in joints)
                if high > _MAX_LISTED_COUNT:
                    near = (bound_prior_count(joint, level / 4) for joint in joints)
                    high = max(_MAX_LISTED_COUNT, *near)
            limit = 10 * min(joint.max_outcome_count for joint in joints)
            counts = list_counts(low, high, "weak informativity", min(limit, MAX_OBSERVATIONS))
            log_base, log_other = (
                joint.model.log_peak(counts) - compute_log_gains(joint, counts) for joint in joints
            )
            return compare_enumerated_rates(
                log_base, log_other, level, max(j.tolerance for j in joints)
            )
        cutoff = self._find_attainable_level(base_law, level)
        if cutoff > 1 - 1e-9:
            return 1.0, 1.0
        accepted = find_highest_set(other_law.landscape, other_law, 1 - cutoff)
        return cutoff, base_law.content(complement(accepted, other_law.support))

    def _find_attainable_level(self, law: Distribution, level: float) -> float:
        """The level, unless it falls on a plateau, all of which has one conflict probability."""
        tolerance = self._get_plateau_tolerance()
        if not tolerance or np.all(
            abs(np.diff(law.logpdf(subdivide(law.landmarks, 2)))) > tolerance
        ):
            return level
        accepted = find_highest_set(law.landscape, law, 1 - level)
        edge = np.max(law.logpdf(sort_within(to_array(accepted), *law.support)))
        cutoff = 1 - law.content(law.landscape.find_superlevel_set(edge + 2 * tolerance))
        return level if cutoff < level + 1e-6 else cutoff

    def compute_expectation(
        self, f: StatisticFunction, theta: float | None = None, *, is_smooth: bool = True
    ) -> float:
        joint = self.joint
        if joint.model.discrete and theta is None:
            return sum_over_predictive(joint, f, is_smooth=is_smooth)
        if joint.model.discrete:
            return sum_given_value(joint, f, theta or 0.0)
        law = get_predictive(joint) if theta is None else as_distribution(joint.model.law(theta))
        assert isinstance(law, Distribution)
        (log_mean,) = log_integrals(
            lambda t, _: law._logpdf(t) + logs.log(_evaluate_flat(f, t)),
            np.union1d(law.landmarks[::2], law.landmarks[-1])[None],
            tolerance=1e-7,
        )
        return float(np.exp(log_mean))

    def compute_probability(self, margin: StatisticFunction, theta: float) -> float:
        if self.joint.model.discrete:
            return sum_given_value(self.joint, lambda t: to_array(margin(t) >= 0), theta)
        law = as_distribution(self.model.law(theta))
        return float(
            measure_nonnegative_sets(lambda z, _: margin(to_array(law.ppf(special.ndtr(z)))), 1)[0]
        )
