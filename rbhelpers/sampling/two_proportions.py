"""The distribution of two counts given their contrast ψ, and the counts that favor a hypothesis.

Given a hypothesis, the counts have probability m₁(k₁) m₂(k₂) RB(k₁, k₂), and RB is an integral over
θ₂ of a factor in k₁ times a factor in k₂. So a small table of ratios is one matrix product. RB has
one peak in k₁, so each row k₂ has one run of favorable k₁, which a large study finds by a search.
A row's probability is smooth in k₂, so a very large study sums a subset of the rows.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import special

from rbhelpers.distributions.beta_contrast import BetaContrast
from rbhelpers.distributions.contrasts import Proportion
from rbhelpers.distributions.families import Beta
from rbhelpers.numerics import logs, stirling, tails
from rbhelpers.numerics.arrays import Array, Indices, Interval, Values, to_array
from rbhelpers.numerics.blas import use_one_blas_thread
from rbhelpers.numerics.peak_runs import find_favorable_runs
from rbhelpers.numerics.progress import track_progress
from rbhelpers.numerics.ties import get_tie_tolerance
from rbhelpers.sampling.contrast_quadrature import Nodes, compute_angle, make_nodes
from rbhelpers.sampling.pair_tables import integrate_runs, list_smoothed_rows, to_bounds

_DEPTH = 18.0  # terms below e^-depth are dropped
_ROUGH_PRECISION = (10.0, 20.0)  # a depth and a `min_shape`, each with an error of about 1e-5
_MIN_LOG_PRIOR = -600
_TIE = 100 * get_tie_tolerance(is_closed_form=False)  # the panels here are fixed, not adaptive
_MAX_TABLE_SIZE, _MAX_INTERVAL_TABLE_SIZE = 300, 1200
_BATCH_ENTRIES, _MAX_CACHED_ENTRIES = 100_000, 15_000_000


@dataclass(frozen=True)
class Group:
    """One group's prior and size."""

    prior: Beta
    n: int

    def get_shapes(self, counts: Array) -> tuple[Array, Array]:
        """The shapes of the posteriors."""
        return self.prior.alpha + counts, self.prior.beta + (self.n - counts)

    def compute_log_predictive(self, counts: Array) -> Array:
        """log m(k)."""
        log_gain = stirling.log_beta_gain(
            self.prior.alpha, self.prior.beta, counts, self.n - counts
        )
        return to_array(stirling.log_binomial_peak(counts, self.n - counts) - log_gain)

    def list_counts(
        self, limit: int, focus: Array | None = None, *, log_floor: float = 0
    ) -> tuple[Array, Array]:
        """Every count, or about ``limit`` of them; and the trapezoid weights for a sum over all.

        They are densest near 0 and n, and between the angles ``focus``, by default the prior's.
        """
        if self.n < limit:
            return np.arange(self.n + 1.0), np.ones(self.n + 1)
        if focus is None:
            focus = np.arcsin(np.sqrt(self.prior.ppf(to_array([1e-5, 1 - 1e-5]))))
        low, high = np.clip(focus + to_array([-4, 4]) / np.sqrt(self.n), 0, np.pi / 2)
        angles = to_array([0, low, high, np.pi / 2])
        shares = 0.2 * angles / angles[-1] + [0, 0, 0.8, 0.8]
        spaced = np.sin(np.interp(np.linspace(0, 1, limit), shares, angles)) ** 2
        ends = np.append([0, 1], 2 * 1.4 ** np.arange(60))
        ends = ends[ends < 20 * self.n / limit**2 + 4]
        counts = np.concatenate([self.n * spaced, ends, self.n - ends])
        counts = np.unique(np.clip(counts.round(), 0, self.n))
        return counts, to_array(np.gradient(np.concatenate([[-1], counts, [self.n + 1]]))[1:-1])

    def find_likely_counts(self, angles: Array) -> tuple[Array, Array]:
        """The least and greatest counts that are not negligible at each arcsin √θ."""
        radius = np.sqrt(_DEPTH / 2 / self.n) + 1 / np.sqrt(self.n)
        low, high = (np.sin(np.clip(angles + r, 0, np.pi / 2)) ** 2 for r in (-radius, radius))
        return np.floor(self.n * low), np.ceil(self.n * high)

    def compute_upper_tails(
        self, counts: Array, theta: Proportion, indices: Indices, min_shape: float
    ) -> Array:
        """P(K ≥ count) under the indexed θ, interpolated between integers. ``min_shape`` is as in
        `approximate_beta_cdf`."""
        lows, highs = (each.ravel() for each in self.find_likely_counts(compute_angle(theta)))
        width = int((highs - lows).max()) + 1
        if len(lows) * width > (10 if self.n > 8 * min_shape else 60) * counts.size:
            above = to_array(counts <= lows[indices])
            is_inside = (counts > lows[indices]) & (counts <= highs[indices])
            k, p = counts[is_inside], np.broadcast_to(theta.plain[0].take(indices), counts.shape)
            above[is_inside] = tails.approximate_beta_cdf(
                k, self.n - k + 1, p[is_inside], min_shape
            )
            return above
        # Running sums over each θ's likely counts are the faster route.
        starts, log_odds = lows.astype(np.intp), theta.log_power(1, -1).reshape(-1, 1)
        log_ways = np.append(self.log_binomial_coefficients, np.full(width, -np.inf))
        terms = sliding_window_view(log_ways, width)[starts] + np.arange(width) * log_odds
        below = np.zeros((len(lows), width + 2))
        terms = np.exp(np.maximum(terms - terms.max(axis=1, keepdims=True), -300))
        np.cumsum(terms, axis=1, out=below[:, 1:-1])
        offsets = np.clip(counts - lows[indices], 0, width)
        steps = offsets.astype(np.intp)
        lower, upper = (below.take(indices * (width + 2) + steps + i) for i in (0, 1))
        return to_array(1 - (lower + (offsets - steps) * (upper - lower)) / below[:, -2][indices])

    @cached_property
    def log_binomial_coefficients(self) -> Array:
        """For every count."""
        return self.compute_log_ways(np.arange(self.n + 1.0))

    def compute_log_ways(self, counts: Array) -> Array:
        """log(n choose k)."""
        return to_array(-special.betaln(counts + 1, self.n - counts + 1) - np.log(self.n + 1))


def _expand_ranges(starts: Indices, lengths: Indices) -> tuple[Indices, Indices]:
    """For every integer in the ranges: the index of its range, and the integer."""
    owners = np.repeat(np.arange(len(starts)), lengths)
    return owners, np.arange(len(owners)) + np.repeat(starts + lengths - lengths.cumsum(), lengths)


def _find_near_nodes(nodes: Nodes, centers: Array, radius: Values) -> tuple[Indices, Indices]:
    """For each set and center, the flat range of nodes whose θ₂ is within ``radius``, as angles."""
    offsets = 4.0 * np.arange(len(nodes.log_prior))[:, None]
    angles = np.maximum.accumulate((compute_angle(nodes.second)[:, 0] + offsets).ravel())
    centers, radius = np.arcsin(np.sqrt(centers)) + offsets, np.minimum(radius, 2)
    starts, stops = np.searchsorted(angles, [centers - radius, centers + radius])
    return starts, stops - starts


@dataclass(frozen=True, eq=False)
class CountTables:
    """`PairTables` for two groups of trials: ``rows`` are values of k₂, with weights ``widths``."""

    prior: BetaContrast
    groups: tuple[Group, Group]
    rows: Array
    widths: Array
    _cache: dict[bytes, Array] = field(default_factory=dict)

    @classmethod
    def create(
        cls, prior: BetaContrast, groups: tuple[Group, Group], limit: int, focus: Interval | None
    ) -> Self:
        """Every row, or about ``limit``: densest where the contrast ``focus``, or else the prior,
        makes them likely."""
        angles = None
        if focus is not None and groups[1].n >= limit:
            nodes = make_nodes(prior, to_array([focus]), (groups[0].n, groups[1].n), _DEPTH)
            cumulative = np.cumsum(np.exp(nodes.log_masses))
            ends = np.searchsorted(cumulative, cumulative[-1] * to_array([1e-6, 1 - 1e-6]))
            angles = compute_angle(nodes.second.pick(ends))
        return cls(prior, groups, *groups[1].list_counts(limit, angles))

    def with_rows(self, rows: Array, widths: Array) -> Self:
        return type(self)(self.prior, self.groups, rows, widths)

    @cached_property
    def _sizes(self) -> tuple[int, int]:
        return self.groups[0].n, self.groups[1].n

    @cached_property
    def _is_subset(self) -> bool:
        """Whether rows are skipped, beside which the errors of some approximations are small."""
        return bool(self.widths.max() > 1)

    @cached_property
    def _columns(self) -> Array:
        return np.arange(self._sizes[0] + 1.0)

    @cached_property
    def _log_predictives(self) -> tuple[Array, Array]:
        """Of every k₁, and of the rows with their weights."""
        first, second = map(Group.compute_log_predictive, self.groups, (self._columns, self.rows))
        return first, second + np.log(self.widths)

    @cached_property
    def _ratio_depth(self) -> float:
        """A node adds to RB at most its probability over m(counts)."""
        extremes = [g.compute_log_predictive(to_array([0, g.n // 2, g.n])) for g in self.groups]
        return _DEPTH + 4 - max(float(extremes[0].min() + extremes[1].min()), _MIN_LOG_PRIOR)

    def make_nodes(self, bounds: Array, depth: float = _DEPTH) -> Nodes:
        """The quadrature for the probabilities of counts, given some points or one interval."""
        return make_nodes(self.prior, bounds, self._sizes, depth)

    def _split_batches(self, bounds: Array, depth: float) -> Iterator[tuple[slice, Nodes]]:
        """Sets of nodes whose tables fit in the processor's cache."""
        if len(bounds) > 1 and bounds[0, 0] < bounds[0, 1]:
            for i in track_progress(range(len(bounds)), "Intervals"):
                yield slice(i, i + 1), self.make_nodes(bounds[i : i + 1], depth)
            return
        nodes = self.make_nodes(bounds, depth)
        length = max(_BATCH_ENTRIES // (len(self.rows) * min(self._sizes[0] + 20, 100)), 1)
        flat = np.arange(nodes.log_masses.size).reshape(nodes.log_masses.shape)
        for start in track_progress(range(0, len(bounds), length), "Values"):
            batch = slice(start, start + length)
            yield batch, nodes.take(flat[batch])._replace(log_prior=nodes.log_prior[batch])

    def _fits_table(self, nodes: Nodes) -> bool:
        return self._sizes[0] <= (_MAX_TABLE_SIZE if nodes.is_point else _MAX_INTERVAL_TABLE_SIZE)

    @use_one_blas_thread()
    def _multiply(self, nodes: Nodes, first: Array, second: Array, *offsets: Array) -> Array:
        """RB for each set, k₂ and k₁, times the exponentials of the counts' offsets."""
        left = nodes.compute_log_second(*self.groups[1].get_shapes(second[:, None]))
        if offsets:
            left += offsets[1][:, None]
        peaks = left.max(axis=1, keepdims=True)
        # Subnormal floats would slow the product. Only a very improbable set has factors that
        # are large enough to make the floor matter.
        floor = -300 if self._get_log_priors(nodes).min() > -200 else -np.inf

        def exponentiate(values: Array) -> Array:
            return np.exp(np.clip(values, floor, 690, out=values), out=values)

        left, shapes = exponentiate(left - peaks), self.groups[0].get_shapes(first[:, None])
        if nodes.is_point:
            right = nodes.compute_log_first(*shapes) + peaks
            right = exponentiate(right + offsets[0][:, None] if offsets else right)
        else:
            right = nodes.tabulate_first_masses(*shapes) * exponentiate(peaks)
            right *= np.exp(offsets[0][:, None]) if offsets else 1
            np.maximum(right, np.exp(floor), out=right)
        return to_array(left @ right.mT)

    def compute_log_ratios(self, values: Array, counts: Array) -> tuple[Array, Array]:
        """The log prior density at each value of ψ, and log RB with a row for each pair."""
        nodes = self.make_nodes(to_bounds(values), self._ratio_depth)
        (first, columns), (second, rows) = (np.unique(k, return_inverse=True) for k in counts.T)
        a, b = self.groups[1].get_shapes(second[[0, -1]])
        depth = 2 * _DEPTH + max(-self._get_log_priors(nodes).min(), 0)
        starts, lengths = _find_near_nodes(nodes, a / (a + b), np.sqrt(depth / (a + b)))
        width = int((starts[:, 1] + lengths[:, 1] - starts[:, 0]).max(initial=1))
        stops = (1 + np.arange(len(values))) * nodes.log_masses.shape[2]
        near = nodes.take(np.minimum(starts[:, 0], stops - width)[:, None, None] + np.arange(width))
        ratios = self._multiply(near, first, second)[:, rows, columns]
        return nodes.log_prior, np.log(ratios.T + 1e-300)

    def _get_log_priors(self, nodes: Nodes) -> Array:
        """The log prior of each set; for a point of a ratio, the log density of the ratio's log."""
        if not (nodes.is_point and self.prior.contrast.null_value):
            return nodes.log_prior
        starts = np.arange(len(nodes.log_prior)) * nodes.log_masses.shape[2]
        psi = self.prior.contrast.of(nodes.low.pick(starts), nodes.second.pick(starts))
        return nodes.log_prior + logs.log(psi)

    def find_runs(self, hypotheses: Array) -> Array:
        parts = []
        for batch, nodes in self._split_batches(hypotheses, self._ratio_depth):
            log_priors = np.maximum(nodes.log_prior, self._get_log_priors(nodes))
            if log_priors.min() < _MIN_LOG_PRIOR:
                raise ValueError(
                    "hypothesis must have a prior density above 1e-260 for bias, but"
                    f" {hypotheses[batch][log_priors.argmin(), 0]:g} has less: the prior all but"
                    " rules it out"
                )
            if not self._fits_table(nodes):
                parts.append(self._search_runs(nodes))
                continue
            ratios = self._multiply(nodes, self._columns, self.rows)
            if not nodes.is_point:  # an interval's table will be needed for its probabilities too
                first, second = map(np.exp, self._log_predictives)
                self._accumulate(hypotheses[batch], ratios * first * second[:, None])
            favors = ratios[:, None] > to_array([1 + _TIE, 1 - _TIE])[:, None, None]
            starts = favors.argmax(axis=3)
            parts.append(np.stack([starts, starts + favors.sum(axis=3)], axis=2))
        return to_array(np.concatenate(parts))

    def _search_runs(self, nodes: Nodes) -> Array:
        group, (a, b) = self.groups[0], self.groups[1].get_shapes(self.rows)
        size, shape = float(a[0] + b[0]), (len(nodes.log_prior), len(self.rows))
        # RB can be exactly 1 for an interval of prior probability ½, and is near 1 for a likelier.
        is_rough = self._is_subset and (nodes.is_point or nodes.log_prior[0] < np.log(0.4))
        depth, min_shape = _ROUGH_PRECISION if is_rough else (_DEPTH, np.inf)
        # Keep the nodes that can matter to whether RB > 1. A deviance is at least
        # size·(difference of angles)², and twice that away from the ends.
        depths = depth + np.maximum(-self._get_log_priors(nodes), 0)[:, None] + np.log(size) / 2
        starts, lengths = _find_near_nodes(nodes, a / (a + b), np.sqrt(depths / size))
        rows, indices = _expand_ranges(starts.ravel(), lengths.ravel())
        a, b, constants, depths = (
            np.repeat(np.broadcast_to(each, shape), lengths.ravel())
            for each in (a, b, special.betaln(a, b), depths)
        )
        second = nodes.second.pick(indices)
        log_second = second.log_power(a - 1, b - 1) - constants
        (kept,) = np.nonzero(log_second + second.log_power(0.5, 0.5) > np.log(size) / 2 - depths)
        rows, paired = rows[kept], nodes.take(indices[kept])
        log_second, lengths = (
            log_second[kept] + paired.log_weights,
            np.bincount(rows, None, lengths.size),
        )
        starts, log_odds = lengths.cumsum() - lengths, paired.low.log_power(1, -1)
        log_base = log_second + paired.low.log_power(-1, group.n + sum(group.prior.args) - 1)

        def compute_log_ratios(counts: Array, active: Indices) -> Array:
            a, b = group.get_shapes(counts)
            owners, pairs = _expand_ranges(starts[active], lengths[active])
            if nodes.is_point:
                terms = log_base[pairs] + a[owners] * log_odds[pairs] - special.betaln(a, b)[owners]
            else:
                terms = log_second[pairs] + paired.take(pairs).compute_log_first(
                    a[owners], b[owners], min_shape
                )
            sums = np.bincount(owners, np.exp(np.clip(terms, -700, 690)), len(active))
            return np.log(sums + 1e-300)

        # The peak is near the k₁ whose posterior is centered on the mean of the allowed θ₁.
        weights = np.exp(np.clip(log_second, -700, 690))
        totals = np.bincount(rows, weights, len(starts)) + 1e-300
        middles = (paired.low.plain[0] + paired.high.plain[0]) / 2
        centers = np.bincount(rows, weights * middles, len(starts)) / totals
        peaks = centers * (group.n + sum(group.prior.args)) - group.prior.alpha
        spreads = np.sqrt(group.n * centers * (1 - np.minimum(centers, 1)) * (1 + group.n / size))
        is_smooth = np.tile(list_smoothed_rows(self.widths, nodes.is_point), shape[0])
        ends = find_favorable_runs(compute_log_ratios, peaks, spreads + 1, group.n, _TIE, is_smooth)
        return np.moveaxis(ends.reshape(2, 2, *shape), 2, 0)

    def tabulate(self, psi: float) -> Array:
        """The probability of each row and each k₁, given ψ."""
        table = self._tabulate(self.make_nodes(to_array([[psi, psi]])))[0]
        return to_array(table / table.sum())

    def _tabulate(self, nodes: Nodes) -> Array:
        return self._multiply(nodes, self._columns, self.rows, *self._log_predictives)

    def compute_probabilities(self, runs: Array, truths: Array) -> Array:
        if (key := truths.tobytes()) in self._cache:
            return self._sum_table(runs, self._cache[key])
        if truths[0, 0] < truths[0, 1]:
            nodes = self.make_nodes(truths)
            max_size = _MAX_TABLE_SIZE if self._is_subset else _MAX_INTERVAL_TABLE_SIZE
            if nodes.log_prior[0] < _MIN_LOG_PRIOR:
                # So far out, a cell's probability underflows, and lies at its inner edge.
                truths = np.full((1, 2), np.clip(self.prior.middle, *truths[0]))
            elif self._sizes[0] > max_size:
                return self._integrate_points(runs, truths[0], nodes)
        parts = []
        for batch, nodes in self._split_batches(truths, _DEPTH):
            chosen = runs[batch] if len(runs) > 1 else runs
            if not self._fits_table(nodes):
                parts.append(self._sum_tails(chosen, nodes))
                continue
            below = self._accumulate(truths[batch], self._tabulate(nodes))
            parts.append(self._sum_table(chosen, below))
        return np.concatenate(parts)

    def _integrate_points(self, runs: Array, truth: Array, nodes: Nodes) -> Array:
        """The range of θ₁, as an angle, shows how many standard errors an interval spans."""
        contrast = self.prior.contrast
        length = float(np.ptp(contrast.to_linear_scale(np.clip(truth, *contrast.limits))))
        angles = compute_angle(nodes.high) - compute_angle(nodes.low)
        angle = np.sqrt(np.sum(np.exp(nodes.log_masses) * angles**2))
        # Across a long interval the angle saturates, and no longer shows the rate at its ends.
        spread_count = (angle if length < 0.5 else max(length, angle)) * np.sqrt(self._sizes[0])
        order = 3 + int(min(spread_count, 2))
        return integrate_runs(self, runs, truth, length / max(spread_count, 0.5), order)

    def _accumulate(self, truths: Array, tables: Array) -> Array:
        """The running sums of each truth's flattened table, which are cached for an interval."""
        below = np.zeros((len(tables), 1 + tables[0].size))
        np.cumsum(tables.reshape(len(tables), -1), axis=1, out=below[:, 1:])
        if truths[0, 0] < truths[0, 1] and len(self._cache) * below.size < _MAX_CACHED_ENTRIES:
            self._cache[truths.tobytes()] = below
        return below

    def _sum_table(self, runs: Array, below: Array) -> Array:
        runs = np.broadcast_to(runs, (len(below), *runs.shape[1:]))
        sums = np.zeros(runs.shape[:2])
        truths, stack = np.nonzero(runs[:, :, 1].any(axis=2))
        starts = truths[:, None, None] * below.shape[1] + np.arange(len(self.rows)) * len(
            self._columns
        )
        ends = below.take(runs[truths, stack].astype(np.intp) + starts)
        sums[truths, stack] = (ends[:, 1] - ends[:, 0]).sum(axis=1)
        return sums / below[:, -1:]

    def _sum_tails(self, runs: Array, nodes: Nodes) -> Array:
        (first, second), counts = self.groups, self.rows
        depth, min_shape = _ROUGH_PRECISION if self._is_subset else (_DEPTH, 400)
        radius = (np.sqrt(depth / 2) + 0.5) / np.sqrt(second.n)
        starts, lengths = _find_near_nodes(nodes, counts / second.n, radius)
        lows, highs = first.find_likely_counts(compute_angle(nodes.low))
        overlaps = runs[:, :, 0] <= highs.take(starts + lengths - 1, mode="clip")[:, None]
        overlaps &= runs[:, :, 1] > lows.take(starts, mode="clip")[:, None]
        overlaps &= (lengths[:, None] > 0) & (runs[:, :, 1] > 0)
        if not overlaps.any():
            return np.zeros(overlaps.shape[:2])
        lengths = (lengths * overlaps.any(axis=(1, 2))[:, None]).ravel()
        rows, indices = _expand_ranges(starts.ravel(), lengths)
        truths, rows = np.divmod(rows, len(counts))
        log_weights = nodes.second.pick(indices).log_power(counts[rows], second.n - counts[rows])
        log_weights += (second.compute_log_ways(counts) + np.log(self.widths))[rows]
        weights = np.exp(log_weights + nodes.log_masses.take(indices))
        totals = np.bincount(truths, weights, len(overlaps)) + 1e-300
        is_kept = weights > 1e-4 * np.exp(-depth)
        lengths = np.bincount((truths * len(counts) + rows)[is_kept], None, len(lengths))
        truths, stack, rows = np.nonzero(overlaps)
        groups = truths * len(counts) + rows
        owners, pairs = _expand_ranges((lengths.cumsum() - lengths)[groups], lengths[groups])
        ends = runs[truths % len(runs), stack, :, rows].T.take(owners, axis=1)
        at_least = first.compute_upper_tails(ends, nodes.low, indices[is_kept][pairs], min_shape)
        terms = weights[is_kept][pairs] * (at_least[0] - at_least[1])
        sums = np.bincount((truths * runs.shape[1] + stack)[owners], terms, overlaps[..., 0].size)
        return to_array(sums.reshape(len(totals), -1) / totals[:, None])

    def draw_counts(self, psi: float, size: int, rng: np.random.Generator) -> Array:
        """Rows of (k₁, k₂) given ψ, in no random order."""
        if max(self._sizes) < 128 and self._sizes[1] < len(self.rows):
            table = self.tabulate(psi)
            pairs = np.indices(table.shape)[::-1].reshape(2, -1)
            return to_array(pairs).repeat(rng.multinomial(size, table.ravel()), axis=1).T
        nodes = self.make_nodes(to_array([[psi, psi]]))
        weights = np.exp(nodes.log_masses.ravel())
        thetas = np.column_stack([each.plain[0].ravel() for each in (nodes.low, nodes.second)])
        drawn = np.repeat(thetas, rng.multinomial(size, weights / weights.sum()), 0)
        return to_array([rng.binomial(n, p) for n, p in zip(self._sizes, drawn.T, strict=True)]).T
