"""A study: a model, a prior and an amount of data, all fixed before the data are seen."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Self, cast

import numpy as np

from rbhelpers.formatting import format_number
from rbhelpers.inference import performance
from rbhelpers.inference.bias import HypothesisBias, compute_biases, simulate_biases
from rbhelpers.inference.decisions import Loss, LossLike
from rbhelpers.inference.estimation_bias import (
    EstimationBias,
    compute_estimation_bias,
    simulate_estimation_bias,
)
from rbhelpers.inference.informativity import WeakInformativity, compute_weak_informativity
from rbhelpers.inference.prediction import create_predictive
from rbhelpers.inference.prediction_bias import compute_prediction_bias
from rbhelpers.inference.rules import Estimator, RegionRule, RuleLike
from rbhelpers.inference.sample_size import SampleSize, find_sample_size
from rbhelpers.numerics.arrays import Values, unwrap_scalar
from rbhelpers.record import Record
from rbhelpers.sampling.model import Model
from rbhelpers.sampling.one_parameter import OneParameterModel
from rbhelpers.sampling.protocol import SamplingModel, Simulation
from rbhelpers.studies.hierarchy import PriorHierarchy, build_hierarchy
from rbhelpers.studies.result import ContinuousResult, Result
from rbhelpers.validation import (
    validate_integer,
    validate_probability,
    validate_sample,
    validate_seed,
)

_MAX_TOTAL_DRAWS = 10**8


def _create_simulation(
    draws: Any, seed: Any, minimum: int = 100, maximum: int = 10**6
) -> Simulation:
    return Simulation(validate_integer("draws", draws, minimum, maximum), validate_seed(seed))


@dataclass(frozen=True, init=False, repr=False, eq=False)
class Study[R: Result = ContinuousResult](Record):
    """What is settled before the data. Every study class has these methods.

    Use this class itself with a one-parameter :class:`Model` of your own. The prior may then be
    any proper continuous SciPy distribution; its support is the set of values considered.

    Where the model has nuisance parameters, data "when ψ is true" have them drawn from their
    conditional prior given ψ. A slow calculation shows its progress on stderr.
    """

    _sampling: SamplingModel
    _result_type: ClassVar[type[Result]] = ContinuousResult

    def __init__(self, model: Model | SamplingModel, prior: Any = None) -> None:
        is_complete = not isinstance(model, Model) and isinstance(model, SamplingModel)
        sampling = model if is_complete else OneParameterModel.create(model, prior)
        object.__setattr__(self, "_sampling", sampling)

    def _replace(self, sampling: SamplingModel) -> Self:
        study = object.__new__(type(self))
        Study.__init__(study, sampling)
        return study

    @property
    def model(self) -> Model:
        """The one-parameter model."""
        if not isinstance(self._sampling, OneParameterModel):
            raise AttributeError(f"{type(self).__name__} is not a study of an rb.Model")
        return self._sampling.model

    @property
    def prior(self) -> Any:
        """The prior, on all the parameters."""
        return self._sampling.prior

    @property
    def n(self) -> Any:
        """The amount of data."""
        return self._sampling.n

    @property
    def parameter(self) -> Any:
        """The name of the parameter of interest; None for named hypotheses."""
        return self._sampling.space.parameter

    def with_prior(self, prior: Any) -> Self:
        """The same study with another prior."""
        return self._replace(self._sampling.with_prior(prior))

    def with_size(self, n: Any) -> Self:
        """The same study with another amount of data."""
        return self._replace(self._sampling.with_size(n))

    def observe(self, *args: Any, **kwargs: Any) -> R:
        """Take in the data: the sample, or its statistic by name (``count=8``, ``mean=0.26``).

        Parameters
        ----------
        sample : list, array or pandas Series
            Of numbers or booleans.

        Returns
        -------
        ContinuousResult
        """
        model, name = self.model, self.model.statistic
        args += (kwargs.pop("sample"),) if "sample" in kwargs else ()
        samples = [each for each in args if each is not None]
        if len(samples) + len(kwargs) != 1 or set(kwargs) - {name}:
            given = " and ".join(["a sample"] * len(samples) + [f"{key}=" for key in kwargs])
            raise TypeError(
                f"observe takes either a sample or {name}=, but got {given or 'neither'}"
            )
        if not samples:
            if not self.n:
                return self._create_result(
                    validate_integer(f"{name}, with no data,", kwargs[name], 0, 0), None
                )
            return self._create_result(model.valid_statistic(kwargs[name]), None)
        sample = validate_sample(samples[0], model.sample_length())
        if self.n and not len(sample):
            raise ValueError("sample must have at least one observation, not 0")
        return self._create_result(self._sampling.summarize(sample), sample)

    def _create_result(self, statistic: Any, sample: Any) -> R:
        return cast(R, self._result_type(self._sampling.update(statistic), self, statistic, sample))

    def _predict(self, m: Any, statistic: Any) -> Any:
        return create_predictive(self._sampling, m, statistic)

    @property
    def prior_predictive(self) -> Any:
        """The distribution m of the statistic before the data: the model averaged over the prior.
        Its type is that of :meth:`Result.predictive`."""
        return self._predict(self.n, None)

    def hypothesis_bias(
        self,
        hypothesis: Any,
        delta: float | None = None,
        cell_width: float | None = None,
        *,
        draws: int = 20_000,
        seed: int = 0,
    ) -> HypothesisBias:
        r"""How likely the evidence about a hypothesis is to mislead. See :doc:`/notebooks/04-bias`.

        The bias against is :math:`M(RB(\psi_0 \mid X) \le 1 \mid \psi_0)`. The bias in favor is
        the supremum of :math:`M(RB(\psi_0 \mid X) \ge 1 \mid \psi)` over all
        :math:`|\psi - \psi_0| \ge \delta`.

        Parameters
        ----------
        hypothesis : float, (low, high) or names
            For an event, the bias against averages over the prior on it, and ``delta`` is measured
            from its ends.
        delta : float
            The distance that matters. Among named hypotheses it may be left out, and every other
            one is then meaningfully false.
        cell_width : float, optional
            Discretize, with one cell centered on the hypothesis. Each cell is then a value: data
            come from the prior within it, and ``delta`` is measured between centers.
        draws, seed : int
            For a model that simulates.

        Returns
        -------
        HypothesisBias
            Exact to 1e-6, unless it has a ``standard_error`` or the study's class states otherwise.

        Examples
        --------
        >>> bias = rb.Binomial(n=50, prior=stats.beta(1, 1)).hypothesis_bias(0.5, delta=0.2)
        >>> round(bias.against, 4), round(bias.in_favor, 4)
        (0.0649, 0.1406)
        """
        space = self._sampling.space
        delta, parsed = space.validate_delta(delta), space.parse(hypothesis, cell_width)
        biases = compute_biases(self._sampling, parsed, delta, _create_simulation(draws, seed))
        return biases.to_record(parsed.label, delta)

    def prediction_bias(self, value: Any, delta: float | None = None, m: Any = 1) -> HypothesisBias:
        """How likely the evidence about a future value is to mislead.

        These are the biases of :meth:`hypothesis_bias`, with a future statistic as ψ. The data are
        drawn from their prior predictive distribution given that statistic.

        Parameters
        ----------
        value : float
            A value of the future statistic: a count, or a mean.
        delta : float
            The distance that matters, on the scale of that statistic.
        m
            As in :meth:`Result.predictive`.

        Returns
        -------
        HypothesisBias

        Examples
        --------
        >>> study = rb.LocationNormal(n=10**6, sigma=1, prior=stats.norm(0, 1))
        >>> round(study.prediction_bias(0, delta=1).against, 3)
        0.239
        """
        return compute_prediction_bias(self._sampling, value, delta, m)

    def _compute_bias_curve(self, values: Any, delta: float | None, *, in_favor: bool) -> Values:
        space = self._sampling.space
        hypotheses, (_, shape) = space.parse_each("values", values), space.list_true_values(values)
        biases = compute_biases(
            self._sampling, hypotheses, delta, Simulation(), against_only=not in_favor
        )
        curve = biases.in_favor if in_favor else biases.against
        return unwrap_scalar(np.resize(curve, shape))

    def bias_against(self, values: Any) -> Values:
        """The bias against each of an array of values: 1 - the plausible region's coverage."""
        return self._compute_bias_curve(values, None, in_favor=False)

    def bias_in_favor(self, values: Any, delta: float | None = None) -> Values:
        """The bias in favor of each of an array of values."""
        delta = self._sampling.space.validate_delta(delta)
        return self._compute_bias_curve(values, delta, in_favor=True)

    def estimation_bias(
        self,
        delta: float | None = None,
        cell_width: float | None = None,
        *,
        values: int | None = None,
        draws: int = 5000,
        seed: int = 0,
    ) -> EstimationBias:
        """How likely the plausible region is to miss the truth, or to hold a value ``delta`` from
        it. See :doc:`/notebooks/04-bias`.

        Parameters
        ----------
        delta, cell_width, draws, seed
            As in :meth:`hypothesis_bias`.
        values : int, optional
            Where the prior mean is neither an integral nor a sum over this many cells, it is taken
            over this many seeded values: 2,000 by default, or 60 with nuisance parameters.

        Returns
        -------
        EstimationBias
            Exact to 1e-6, unless it has a ``standard_error`` or the study's class states otherwise.
            On an unbounded side, the maximum is taken as far as the prior has 1e-7 left.
        """
        model, space = self._sampling, self._sampling.space
        delta = space.validate_delta(delta)
        cells = None if cell_width is None else space.create_cells(cell_width)
        count = (
            model.max_hypothesis_count
            if values is None
            else validate_integer("values", values, 4, 10**4)
        )
        return compute_estimation_bias(model, delta, cells, count, _create_simulation(draws, seed))

    def simulate_hypothesis_bias(
        self, hypothesis: Any, delta: float | None = None, draws: int = 10_000, seed: int = 0
    ) -> HypothesisBias:
        """:meth:`hypothesis_bias` for one value by simulation, with standard errors.

        Data are drawn under the hypothesis, and under the false value that favors it most.
        """
        space = self._sampling.space
        delta, parsed = space.validate_delta(delta), space.parse_point(hypothesis)
        draws, seed = _create_simulation(draws, seed, 1, _MAX_TOTAL_DRAWS // 10)
        biases = simulate_biases(self._sampling, parsed, delta, draws, np.random.default_rng(seed))
        return biases.to_record(parsed.label, delta)

    def simulate_estimation_bias(
        self, delta: float | None = None, values: int = 200, draws: int = 10_000, seed: int = 0
    ) -> EstimationBias:
        """:meth:`estimation_bias` by the lecture's simulation, with standard errors.

        It takes ``values`` values spread over the prior, and ``draws`` data sets for each. Its
        ``max_against`` is the largest share seen, as in the lecture: that can miss the peak between
        two values, or overshoot it by chance.
        """
        values = validate_integer("values", values, 2, 10**5)
        simulation = _create_simulation(draws, seed, 1, _MAX_TOTAL_DRAWS // max(values, 10))
        delta = self._sampling.space.validate_delta(delta)
        return simulate_estimation_bias(self._sampling, delta, values, simulation)

    def sample_size(
        self,
        hypothesis: Any = None,
        *,
        delta: float | None = None,
        against: float | None = 0.05,
        in_favor: float | None = 0.05,
        cell_width: float | None = None,
        max_n: int | None = None,
        step: int = 1,
    ) -> SampleSize:
        """The n at which both biases meet their targets; for two groups, the n of each. The
        study's own n plays no part. See :doc:`/notebooks/04-bias`.

        Under a conjugate prior with no nuisance parameter, every n is tried for a point, and the
        first 2,000 for an interval or a cell. Otherwise the search skips stretches in which the
        biases are far from their targets. Where they are simulated or approximate, the answer
        shares their error, and jumps between sizes that are smaller than it may be ignored.

        Parameters
        ----------
        hypothesis : optional
            Leave it out to aim at the biases for estimation.
        delta, cell_width : float
            As in :meth:`hypothesis_bias`.
        against, in_favor : float or None
            The largest acceptable biases; None for no target.
        max_n : int, optional
            Search up to this. By default the search goes to twice the last n that fails, and on
            while a bias is rising.
        step : int
            Search only the multiples of this.

        Returns
        -------
        SampleSize

        Examples
        --------
        >>> size = rb.Binomial(n=1, prior=stats.beta(1, 1)).sample_size(0.5, delta=0.2)
        >>> size.first, size.stable
        (79, 97)
        """
        space = self._sampling.space
        delta = space.validate_delta(delta)
        parsed = None if hypothesis is None else space.parse(hypothesis, cell_width)
        cells = (
            space.create_cells(cell_width) if parsed is None and cell_width is not None else None
        )
        given = {"against": against, "in_favor": in_favor}
        targets = {
            name: validate_probability(name, t) for name, t in given.items() if t is not None
        }
        if not targets:
            raise ValueError("against and in_favor must not both be None: give a target for one")
        limit = self._sampling.get_max_size(for_estimation=parsed is None)
        step = validate_integer("step", step, 1, limit)
        end = None if max_n is None else validate_integer("max_n", max_n, step, limit)
        found = find_sample_size(self._sampling, parsed, delta, cells, targets, step, end)
        subject = "estimation" if parsed is None else parsed.label
        distance = "" if delta is None else f", δ = {format_number(delta)}"
        goals = (
            f"bias {name.replace('_', ' ')} ≤ {format_number(t)}" for name, t in targets.items()
        )
        return SampleSize(f"{subject}{distance}: {' and '.join(goals)}", *found[:3], step, found[3])

    def weak_informativity(self, other_prior: Any, level: float = 0.05) -> WeakInformativity:
        """The share of the conflicts expected under this study's prior that another prior avoids.

        See :doc:`/notebooks/07-prior-data-conflict`.

        Parameters
        ----------
        other_prior : prior
        level : float
            A conflict probability at or below this is a conflict.

        Returns
        -------
        WeakInformativity
        """
        level = validate_probability("level", level)
        return compute_weak_informativity(self._sampling, other_prior, level)

    def prior_hierarchy(
        self,
        degrees: Sequence[float] = (0.25, 0.5, 0.75, 0.9, 0.99),
        *,
        priors: Sequence[Any] | None = None,
        level: float = 0.05,
    ) -> PriorHierarchy:
        """Fix, before the data, the priors to fall back on if this one conflicts with them.

        See :doc:`/notebooks/07-prior-data-conflict`.

        Parameters
        ----------
        degrees : sequence of float
            Each prior is the least widening of the study's that reaches one of these degrees of
            weak informativity. A normal or gamma prior keeps its mean, and a beta prior its mode,
            as do the gamma priors of two rates.
        priors : sequence, optional
            Your own priors instead, in order; families with no built-in widening need them.
        level : float
            As in :meth:`weak_informativity`.

        Returns
        -------
        PriorHierarchy
        """
        return build_hierarchy(self, degrees, priors, validate_probability("level", level))

    def _create_estimator(
        self, estimator: RuleLike, loss: LossLike | None, epsilon: float | None
    ) -> Estimator:
        loss = self._sampling.space.default_loss if loss is None else loss
        return Estimator(self._sampling, estimator, Loss.create(loss, epsilon))

    def risk(
        self,
        theta: Any,
        estimator: RuleLike = "bayes",
        loss: LossLike | None = None,
        epsilon: float | None = None,
    ) -> Values:
        r"""The risk function :math:`R(\theta) = E_\theta\, L(\hat\theta, \theta)`.

        See :doc:`/notebooks/08-loss-and-risk`.

        Parameters
        ----------
        theta : value or array
            The true value.
        estimator : str or callable
            "bayes" (the Bayes rule for this loss), "relative_belief", "posterior_mean",
            "posterior_median", "posterior_mode", or a function of the statistic.
        loss, epsilon
            As in :meth:`Result.bayes_estimate`.

        Returns
        -------
        float or array
        """
        thetas, shape = self._sampling.space.list_true_values(theta)
        rule = self._create_estimator(estimator, loss, epsilon)
        return unwrap_scalar(performance.compute_risk(rule, thetas).reshape(shape))

    def bayes_risk(
        self,
        estimator: RuleLike = "bayes",
        loss: LossLike | None = None,
        epsilon: float | None = None,
    ) -> float:
        """The prior mean of :meth:`risk`. It is infinite if the prior's tail is too heavy."""
        return performance.compute_bayes_risk(self._create_estimator(estimator, loss, epsilon))

    def coverage(
        self, theta: Any, level: float = 0.95, kind: RuleLike = "relative_belief"
    ) -> Values:
        """The probability, when θ is true, that the region will hold it.

        See :doc:`/notebooks/09-credible-intervals`.

        Parameters
        ----------
        theta : value or array
        level : float
        kind : str or callable
            "relative_belief", "hpd", "equal_tail", "plausible" (which has no level), or a function
            from the statistic to a ``(low, high)`` pair, such as a confidence interval.

        Returns
        -------
        float or array
        """
        thetas, shape = self._sampling.space.list_true_values(theta)
        rule = RegionRule(self._sampling, level, kind)
        return unwrap_scalar(performance.compute_coverage(rule, thetas).reshape(shape))

    def average_coverage(self, level: float = 0.95, kind: RuleLike = "relative_belief") -> float:
        """The prior mean of :meth:`coverage`: the probability that the region covers the truth."""
        rule = RegionRule(self._sampling, level, kind)
        return performance.compute_mean_content(rule, of_prior=False)

    def false_coverage(self, level: float = 0.95, kind: RuleLike = "relative_belief") -> float:
        r"""The prior probability that the region covers a value drawn from the prior independently
        of the data, :math:`E_M\,\Pi(\text{region})`.

        See :doc:`/notebooks/12-why-relative-belief`."""
        rule = RegionRule(self._sampling, level, kind)
        return performance.compute_mean_content(rule, of_prior=True)


@dataclass(frozen=True, init=False, repr=False, eq=False)
class NuisanceStudy[R: Result = ContinuousResult](Study[R]):
    """A study of one quantity ψ in a model that has other unknowns too.

    See :doc:`/notebooks/13-nuisance-parameters`."""

    @property
    def marginal_prior(self) -> Any:
        """The prior of ψ alone."""
        return self._sampling.space.prior
