"""Weighted means of costly terms from 0 to 1, computed only until a comparison is decided."""

from collections.abc import Callable

import numpy as np

from rbhelpers.numerics.arrays import Array, Indices, to_array

_FIRST_LEVELS = np.sin(np.pi / 2 * (np.arange(8) + 0.5) / 8) ** 2  # densest in the tails
_MAX_PARTS = 8
_JUMP_SHARE = 0.25  # of the distance from a term to 0 or 1


def select_first_terms(weights: Array) -> Indices:
    """A few terms that are spread over the weight; every term, if there are not many more."""
    if len(weights) <= 3 * len(_FIRST_LEVELS):
        return np.arange(len(weights))
    cumulative = abs(weights).cumsum()
    return np.unique(cumulative.searchsorted(cumulative[-1] * _FIRST_LEVELS))


def _bound_deviations(changes: Array, lengths: Indices) -> Array:
    """How far the terms in each gap may lie from the middle of its ends, given the change across
    it. Where its neighbors slope in opposite ways, it may hold a peak as steep as they are."""
    before, after = (changes / lengths)[:, :-2], (changes / lengths)[:, 2:]
    peaks = np.maximum(abs(before), abs(after)) * lengths[1:-1] * (before * after < 0)
    inner = np.minimum(np.maximum(abs(changes[:, 1:-1]), peaks) / 2, 1)
    return np.pad(inner, ((0, 0), (1, 1)), constant_values=1)  # beyond the ends, any value


def compare_means(
    compute_terms: Callable[[Indices], Array],
    weights: Array,
    limits: Array,
    indices: Indices,
    max_count: int,
    *,
    is_erratic: bool,
) -> tuple[Array, Array, Indices]:
    """Estimate several means until one is known to exceed its limit, or none to.

    The bounds are heuristic: they allow for the changes between computed terms, for a peak where
    those reverse, and for jumps.

    Parameters
    ----------
    compute_terms : callable
        From indices to their terms, with a row for each mean.
    weights : array
        Of every term, in an order along which the terms vary slowly.
    limits : array
    indices : array of int
        The terms to compute first.
    max_count : int
        Stop, even if undecided, rather than compute more terms than this.
    is_erratic : bool
        Whether a term can be far from both its neighbors, as a bias is with very few counts.

    Returns
    -------
    means, errors, indices
        The estimates, bounds on their errors, and the terms that were computed.
    """
    signed, total = (np.append(0, each.cumsum()) for each in (weights, abs(weights)))
    terms = compute_terms(indices)
    while True:
        starts, stops = np.append(0, indices + 1), np.append(indices, len(weights))
        padded = np.pad(terms, ((0, 0), (1, 1)), mode="edge")
        middles = (padded[:, 1:] + padded[:, :-1]) / 2
        means = terms @ weights[indices] + middles @ (signed[stops] - signed[starts])
        jumps = 0.5 if is_erratic else _JUMP_SHARE * np.minimum(middles, 1 - middles)
        deviations = _bound_deviations(np.diff(padded), stops - starts + 1)
        errors = np.maximum(deviations, jumps) * (total[stops] - total[starts])
        if is_decided(means, errors.sum(axis=1), limits):
            break
        # These parts are the fewest that should bring each error to half its mean's distance.
        roots, distances = np.sqrt(errors), abs(means - limits)[:, None] + 1e-12
        parts = np.ceil(2 * roots * roots.sum(axis=1, keepdims=True) / distances).max(axis=0)
        levels = [
            np.linspace(total[start], total[stop], int(count) + 1)[1:-1]
            for start, stop, count in zip(starts, stops, parts.clip(1, _MAX_PARTS), strict=True)
        ]
        new = np.setdiff1d(total[1:-1].searchsorted(np.concatenate(levels)), indices)
        if not len(new) or len(new) + len(indices) > 0.7 * len(weights):
            new = np.setdiff1d(np.arange(len(weights)), indices)
        if not 0 < len(new) <= max_count - len(indices):
            break
        order = np.argsort(indices := np.append(indices, new))
        indices, terms = indices[order], np.hstack([terms, compute_terms(new)])[:, order]
    return to_array(means), errors.sum(axis=1), indices


def is_decided(means: Array, errors: Array, limits: Array) -> bool:
    """Whether some mean is certainly above its limit, or each is certainly not."""
    return bool(np.any(means - errors > limits) or np.all(means + errors <= limits))
