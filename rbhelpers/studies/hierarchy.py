"""A sequence of ever less informative priors, fixed before the data and used on a conflict."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from typing import Any

from rbhelpers.formatting import format_number
from rbhelpers.inference.informativity import compute_weak_informativity, find_widening_factor
from rbhelpers.numerics.progress import track_progress
from rbhelpers.record import Record
from rbhelpers.sampling.nuisance import NuisanceModel
from rbhelpers.sampling.protocol import SamplingModel
from rbhelpers.studies.result import DataSource, Result
from rbhelpers.validation import format_argument, validate_array, validate_probability


@dataclass(frozen=True, repr=False, eq=False)
class Climb(Record):
    """How far up a hierarchy the data pushed.

    Attributes
    ----------
    results : tuple of Result
        The data under each prior tried, from the base up.
    pvalues : tuple of float
        Their conflict probabilities.
    resolved : bool
        Whether the last prior tried is free of conflict.
    """

    results: tuple[Result, ...]
    pvalues: tuple[float, ...]
    resolved: bool

    @property
    def result(self) -> Result:
        """The result under the first prior that does not conflict; an error if every one does."""
        if not self.resolved:
            raise ValueError(
                "every prior in the hierarchy conflicts with the data; .results[-1] uses the widest"
            )
        return self.results[-1]


@dataclass(frozen=True, repr=False, eq=False)
class PriorHierarchy(Record):
    """Priors in order of weak informativity. Index 0 is the study's own.

    Attributes
    ----------
    study : Study
    level : float
        A conflict probability at or below this is a conflict.
    priors : tuple
    degrees : tuple of float
        Each prior's weak informativity relative to the first.
    """

    study: DataSource
    level: float
    priors: tuple[Any, ...]
    degrees: tuple[float, ...]

    def climb(self, result: Result) -> Climb:
        """Check each prior in turn against a result of this study, and stop at the first that
        passes."""
        study = getattr(result, "study", None)
        if study is None or _describe_design(study, self.priors[0]) != _describe_design(
            self.study, self.priors[0]
        ):
            raise ValueError(
                "result must come from observe() on the study for which the hierarchy was built"
            )
        results, pvalues = [], []
        for prior in self.priors:
            results.append(result.with_prior(prior))
            pvalues.append(results[-1].check_prior().pvalue)
            if pvalues[-1] > self.level:
                break
        return Climb(tuple(results), tuple(pvalues), pvalues[-1] > self.level)


def _describe_design(study: DataSource, prior: Any) -> object:
    """What a study says of itself under a given prior; None if it cannot take that prior."""
    try:
        return study._sampling.with_prior(prior).describe()
    except (TypeError, ValueError):
        return None


def build_hierarchy(
    study: DataSource, degrees: Sequence[float], priors: Sequence[Any] | None, level: float
) -> PriorHierarchy:
    """Take the user's priors, or widen the study's own until each degree is reached."""
    model = study._sampling

    # With nuisance parameters, the search uses the coarse model's faster sums.
    coarse = model.coarsen() if isinstance(model, NuisanceModel) else model

    def compute_degree(prior: Any, base: SamplingModel = model) -> float:
        return compute_weak_informativity(base, prior, level).degree

    if priors is None:
        priors, factor = [], 1.0
        targets = [
            validate_probability("each of degrees", d)
            for d in validate_array("degrees", degrees).ravel()
        ]
        for target in track_progress(sorted(targets), "Priors"):
            reached = find_widening_factor(
                cache(lambda f: compute_degree(model.widen_prior(f), coarse)),
                target,
                factor,
                is_smooth=model.has_smooth_biases(term_count=1),
            )
            for attempt in range(20 * (coarse is not model)):
                if compute_degree(model.widen_prior(reached)) >= target:
                    break
                reached *= 1 + 1e-3 * 2**attempt
            priors += [model.widen_prior(reached)] * (reached > factor)
            factor = reached
    elif not isinstance(priors, Sequence) or not priors:
        raise TypeError(f"priors must be a list of distributions, not {format_argument(priors)}")
    priors = [model.with_prior(prior).prior for prior in priors]
    found = [0.0, *map(compute_degree, priors)]
    if any(later < earlier - 1e-9 for earlier, later in pairwise(found)):
        raise ValueError(
            "priors must be in order of weak informativity, from 0 up, but their degrees are"
            f" {', '.join(map(format_number, found[1:]))}"
        )
    return PriorHierarchy(study, level, (model.prior, *priors), tuple(found))
