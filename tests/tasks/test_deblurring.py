import array_api_strict as xp
import numpy as np
import pytest
from scipy import signal

import wellposed as wp

PSF = np.outer([1.0, 4, 6, 2], [3.0, 1, 5, 0, 2])


def blurred(shape, psf, boundary="open", block=4):
    rng = np.random.default_rng(0)
    blur = wp.operators.Convolution(psf / psf.sum(), shape, boundary)
    scene = rng.uniform(20, 230, blur.domain)
    for axis in range(-psf.ndim, 0):
        scene = np.take(scene, np.arange(scene.shape[axis]) // block, axis)
    return blur @ scene + rng.standard_normal(shape), scene[blur.frame]


@pytest.mark.parametrize("boundary", ["open", "zero", "reflect", "periodic"])
@pytest.mark.parametrize(
    ("shape", "psf"),
    [((300,), PSF[2]), ((50, 60), PSF), ((20, 24, 28), PSF[:, :, None] * [1, 3, 1, 1, 2])],
)
def test_it_sharpens(off, boundary, shape, psf):
    picture, truth = blurred(shape, psf, boundary)
    assert off(wp.deblur(picture, 7 * psf, boundary).x, truth) < 0.5 * off(picture, truth)


def test_colours_share_a_stop_and_alpha_passes_through(off):
    planes, truth = blurred((3, 40, 50), PSF)
    alpha = np.random.default_rng(1).integers(0, 255, (40, 50, 1))
    picture = np.dstack([*planes.round(), alpha]).astype("uint8")
    fit = wp.deblur(picture, np.dstack([PSF] * 3))
    assert isinstance(fit.iterations, int)
    assert fit.x.dtype == "float32"
    assert np.array_equal(fit.x[..., 3:], alpha)
    x = np.moveaxis(fit.x[..., :3], -1, 0)
    assert off(x, truth) < 0.5 * off(planes, truth)
    assert off(wp.deblur(planes.round().astype("f4"), PSF, channel_axis=0).x, x) < 1e-5
    assert wp.deblur(planes, PSF).iterations.shape == (3,)


def test_a_ramp_gets_no_frame():
    ramp = np.add.outer(np.linspace(40, 120, 48), np.linspace(0, 100, 56))
    box = signal.windows.hann(7)
    assert np.abs(wp.deblur(ramp.round().astype(">u2"), np.outer(box, box)).x - ramp).max() < 3


@pytest.mark.parametrize("boundary", ["open", "zero", "reflect", "periodic"])
def test_other_array_libraries_stay_themselves(off, boundary):
    picture = np.moveaxis(blurred((3, 30, 28), PSF, boundary)[0], 0, -1)
    x = wp.deblur(xp.asarray(picture), xp.asarray(PSF), boundary).x
    assert x.__array_namespace__() is xp
    assert off(x, wp.deblur(picture, PSF, boundary).x) < 1e-6


@pytest.mark.parametrize(
    ("shape", "psf", "message"),
    [
        ((4, 2), PSF[:, :2].repeat(2, axis=0), "swapped"),
        ((30, 30, 2), PSF, "channel_axis"),
        ((30, 30, 3), np.dstack([PSF, PSF, 2 * PSF]), "differs between its colours"),
        ((20, 30, 30), np.ones((9, 9, 3)), "could be a volume"),
        ((30, 30), PSF - PSF.mean(), "sums to"),
    ],
)
def test_what_is_ambiguous_or_wrong_is_refused(shape, psf, message):
    with pytest.raises(ValueError, match=message):
        wp.deblur(np.ones(shape), psf)
