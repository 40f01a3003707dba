import pickle

import numpy as np
import pytest
from scipy import signal

from wellposed.operators import Convolution, check_adjoint
from wellposed.operators.base import less
from wellposed.operators.padding import Padding

PADS = {"zero": "constant", "reflect": "symmetric", "periodic": "wrap"}
SHAPES = [
    ((40,), (5,)),
    ((12, 9), (4, 9)),
    ((3, 14, 11), (3, 6)),
    ((7, 8, 6), (2, 3, 4)),
    ((200, 190), (7, 4)),  # two tiles
    ((530, 560), (4, 5)),  # four
]


@pytest.mark.parametrize("boundary", ["open", *PADS])
@pytest.mark.parametrize(("shape", "width"), SHAPES)
@pytest.mark.parametrize("unit", [1, 1 + 2j])
def test_it_is_the_convolution_and_has_its_adjoint(boundary, shape, width, unit, off):
    rng = np.random.default_rng(0)
    psf = rng.random(width) + (unit - 1) * rng.random(width)
    psf[0] *= len(psf) < 3  # a row of zeros, to be trimmed
    blur = Convolution(psf, shape, boundary)
    x = scene = unit * rng.standard_normal(blur.domain)
    spare = len(shape) - len(width)
    if boundary != "open":
        scene = np.pad(
            x, [(0, 0)] * spare + [(w - 1 - w // 2, w // 2) for w in width], PADS[boundary]
        )
    want = signal.convolve(scene, psf[(None,) * spare], "valid")
    assert off(blur @ x, want) < 1e-12
    assert off(pickle.loads(pickle.dumps(blur)) @ x, want) < 1e-12
    check_adjoint(blur, x)
    y = want[None]
    assert off(blur.adjoint_then(y, less(2.0, x[None])), blur.adjoint(y) - 2 * x) < 1e-12
    if blur.gram:
        assert off(blur.gram(y, less(2.0, y)), blur.forward(blur.adjoint(y)) - 2 * y) < 1e-12


@pytest.mark.parametrize("mode", ["reflect", "periodic", "edge"])
def test_padding_has_its_adjoint(mode):
    padding, beside = Padding((2, 5, 4), [(2, 3), (0, 4)], mode), np.ones(1)
    columns = padding.matrix(beside)
    rows = padding.adjoint(np.eye(len(columns)).reshape(-1, *padding.codomain))
    assert np.array_equal(rows.reshape(columns.shape), columns)


def test_density_gives_the_trace():
    psf = np.outer(np.hanning(7), np.hanning(5))
    gains, counts, _ = Convolution(psf, (2, 60, 50)).density()
    assert counts.sum() == pytest.approx(6000)
    assert counts @ gains**2 == pytest.approx(6000 * np.sum(psf**2))
