"""Values or cells of ψ, with weights, for the prior mean of a bias.

None depends on the amount of data, so a search for a sample size makes each once.
"""

from typing import NamedTuple

import numpy as np
from numpy.polynomial import legendre
from scipy import special

from rbhelpers.distributions.base import Distribution
from rbhelpers.numerics.arrays import Array, Indices, to_array
from rbhelpers.sampling.count_estimation import find_prior_range
from rbhelpers.sampling.protocol import BiasQuadrature
from rbhelpers.updates.cells import Cells
from rbhelpers.updates.hypotheses import Cell, Hypothesis, Point, RealSpace

_MAX_SUMMED_SMOOTH_CELLS = 300
_MAX_BLOCK_COUNT = 2000


class PriorRule(NamedTuple):
    """Sorted values or cell indices, and their weights. If they are a stratified sample,
    ``sampled`` indexes its pairs. ``is_complete`` says that no cell is left out."""

    points: Array
    weights: Array
    sampled: Indices | None = None
    is_complete: bool = False


def to_hypotheses(points: Array, cells: Cells | None) -> Hypothesis:
    """The points of a rule as separate hypotheses. See :doc:`/notebooks/04-bias`.

    Parameters
    ----------
    points : array
        Values of ψ, or indices of ``cells``.
    cells : Cells or None

    Returns
    -------
    Point or Cell
    """
    return Point(points) if cells is None else Cell(cells, points)


def draw_stratified(prior: Distribution, count: int, rng: np.random.Generator) -> Array:
    """Two values from each of count/2 equally probable strata. See :doc:`/notebooks/04-bias`.

    Parameters
    ----------
    prior : Distribution
    count : int
    rng : numpy.random.Generator

    Returns
    -------
    array
    """
    strata = (count + 1) // 2
    uniforms = (np.arange(strata)[:, None] + rng.random((strata, 2))).ravel() / strata
    return to_array(prior.ppf(uniforms))


def make_rule(
    space: RealSpace,
    cells: Cells | None,
    quadrature: BiasQuadrature | None,
    max_count: int,
    seed: int,
) -> PriorRule:
    r"""Points and weights for a prior mean. See :doc:`/notebooks/04-bias`.

    .. math:: E_\Pi\, f(\psi) \approx \sum_i w_i f(\psi_i)

    Parameters
    ----------
    space : RealSpace
    cells : Cells or None
    quadrature : BiasQuadrature or None
    max_count : int
        The rule has every cell, if there are at most so many; or else a few, if the biases are
        smooth in the cell; or else so many draws from the prior.
    seed : int

    Returns
    -------
    PriorRule
    """
    prior = space.prior
    if cells:
        first, last = cells.index(to_array(find_prior_range(prior)))
        is_smooth = quadrature is not None and quadrature.is_smooth_in_cells
        if last - first < (min(max_count, _MAX_SUMMED_SMOOTH_CELLS) if is_smooth else max_count):
            indices = np.arange(first, last + 1)
            lows, highs = map(to_array, cells.bounds(indices))
            weights = prior.masses(lows, highs)
            possible = (weights > 1e-200) & space.overlaps(lows, highs)
            return PriorRule(indices[possible], weights[possible], is_complete=True)
        if quadrature and is_smooth:
            return _interpolate_cells(prior, cells, quadrature, max_count)
    values = draw_stratified(prior, max_count, np.random.default_rng(seed))
    points, inverse = np.unique(cells.index(values) if cells else values, return_inverse=True)
    return PriorRule(points, np.bincount(inverse) / len(inverse), inverse)


def _interpolate_cells(
    prior: Distribution, cells: Cells, quadrature: BiasQuadrature, max_count: int
) -> PriorRule:
    """For a function that is smooth between the cells at the quadrature's edges. Between those it
    is interpolated from a few cells."""
    ends = np.unique(cells.index(quadrature.edges))
    first, last = cells.index(to_array(prior.interval(0.998)))
    if last - first < max_count / 2:  # sum the central cells, where a prior may have a cusp
        ends = np.union1d(ends, np.arange(first, last + 1))
    lows, highs = map(to_array, cells.bounds(ends))
    lows[0], highs[-1] = prior.support
    indices, weights = [ends], [prior.masses(lows, highs)]
    # In a heavy tail, the biases are smooth in the log of the distance from the median.
    center, unit = cells.index(prior.median()), prior.scale / cells.width
    for first, stop in zip(ends[:-1] + 1, ends[1:], strict=True):
        if first < stop:
            low, high = np.arcsinh((to_array([first, stop]) - 0.5 - center) / unit)
            starts = center + unit * np.sinh(np.linspace(low, high, _MAX_BLOCK_COUNT)[1:-1])
            starts = np.union1d(starts.round(), [first, stop])
            limits = to_array(cells.bounds(starts)[0])
            masses = prior.masses(limits[:-1], limits[1:])
            count = max(round(10 + 1.3 * np.log10(masses.sum() + 1e-9)), 2)
            nodes = center + unit * np.sinh(
                low + (high - low) * special.roots_sh_legendre(count)[0]
            )
            nodes = np.arange(first, stop) if stop - first <= count else np.unique(nodes.round())
            bases = [
                legendre.legvander(
                    2 * (np.arcsinh((x - center) / unit) - low) / (high - low) - 1, len(nodes) - 1
                ).T
                for x in (nodes, (starts[:-1] + starts[1:] - 1) / 2)
            ]
            indices.append(nodes)
            weights.append(np.linalg.solve(bases[0], bases[1] @ masses))
    order = np.argsort(np.concatenate(indices))
    return PriorRule(np.concatenate(indices)[order], np.concatenate(weights)[order])
