"""Log tails of many beta distributions at once, against mpmath."""

import mpmath
import numpy as np
import pytest

from rbhelpers.numerics.tails import log_beta_tails


@mpmath.workdps(120)
def test_both_tails_keep_their_digits_under_skewed_shapes():
    rng = np.random.default_rng(3)
    a, b = 10 ** rng.uniform(-8, 1.3, (2, 150))
    x = 10 ** rng.uniform(-12, -0.1, 150)
    expected = [
        [float(mpmath.log(mpmath.betainc(*shapes, *ends, regularized=True))) for ends in sides]
        for *shapes, point in zip(a, b, x, strict=True)
        for sides in [((0, point), (point, 1))]
    ]
    assert np.transpose(log_beta_tails(a, b, x, 1 - x)) == pytest.approx(
        np.array(expected), rel=1e-9, abs=1e-14
    )
