import numpy as np
import pytest

from wellposed.cli.psf import model


def covariance(psf):
    points = np.indices(psf.shape).reshape(psf.ndim, -1) - np.array(psf.shape)[:, None] // 2
    assert psf.sum() == pytest.approx(1)
    np.testing.assert_allclose(points @ psf.ravel(), 0, atol=1e-12)
    return (points * psf.ravel()) @ points.T


@pytest.mark.parametrize(
    ("text", "dimensions", "variances"),
    [
        ("gaussian:2.5", 1, [6.25]),
        ("gaussian:2.5", 2, [6.25, 6.25]),
        ("gaussian:3,1,2", 2, [9, 1, 4]),
        ("disk:6.3", 2, [6.3**2 / 4 + 1 / 12] * 2),
        ("motion:9,0", 2, [0, 80 / 12]),
        ("motion:9,90", 2, [80 / 12, 0]),
    ],
)
def test_a_model_has_its_width(text, dimensions, variances):
    found = covariance(model(text, dimensions))
    np.testing.assert_allclose(found, np.diag(variances), rtol=5e-3, atol=1e-9)


def test_motion_turns_anticlockwise():
    direction = np.array([-np.sin(np.pi / 6), np.cos(np.pi / 6)])  # Rows run down.
    expected = 41**2 / 12 * np.outer(direction, direction)
    np.testing.assert_allclose(covariance(model("motion:41,30", 2)), expected, rtol=0.01)
