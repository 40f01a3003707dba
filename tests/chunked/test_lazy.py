import numpy as np
import pytest
from scipy.ndimage import convolve, gaussian_filter

import wellposed as wp

da = pytest.importorskip("dask.array")
PSF = np.outer(*[np.exp(-(np.arange(-3, 4) ** 2) / 3)] * 2)


def blurred(*shape):
    random = np.random.default_rng(0)
    scene = gaussian_filter(random.random(shape), 1.5, axes=(-2, -1))
    return convolve(scene, PSF / PSF.sum(), axes=(-2, -1)) + 0.003 * random.normal(size=shape)


def cases():
    random, t = np.random.default_rng(1), np.linspace(0.01, 3, 40)
    A, noise = np.exp(-((t[:, None] - t[::2]) ** 2) * 9), 0.01 * random.normal(size=(5, 40))
    y, sd = random.random((5, 20)) @ A.T + noise, 0.01 + 0.01 * random.random((5, 40))
    yield lambda y: wp.solve(A, y, noise=sd), y, (2, 20)
    yield lambda y: wp.solve(A, y, noise=wp.Relative(sd.T)), y.T, (40, 2)
    yield lambda y: wp.differentiate(t, y), y, (2, 40)
    recovery = 1 - 1.8 * np.exp(-t / np.linspace(0.2, 0.6, 5)[:, None]) + noise
    yield lambda y: wp.laplace(t, y, "inversion", grid=20), recovery, (2, 40)
    yield lambda y: wp.abel(y, 19.5, batch_axis=0), y, (2, 40)
    yield lambda y: wp.deblur(y, PSF), blurred(2, 2, 32, 32), (1, 1, 16, 32)
    colour, holes = np.moveaxis(blurred(2, 3, 32, 32), 1, -1), random.random((2, 32, 32)) < 0.02
    yield lambda y: wp.deblur(y, PSF, ignore=holes, stop=5), colour, (1, 32, 32, 1)
    angles = np.linspace(0, np.pi, 30, endpoint=False)
    offsets = np.arange(32) - 16.7 - 3 * np.cos(angles)[:, None, None]
    scan = np.sqrt((np.array([4, 7, 10])[:, None] ** 2 - offsets**2).clip(0))
    scan += 0.05 * random.normal(size=scan.shape)
    yield lambda y: wp.tomography(y, radians=angles), scan, (30, 2, 32)
    rays, held = 0.05 + 0.01 * random.random((30, 32)), da.from_array(angles)
    yield lambda y: wp.tomography(y, radians=held, noise=rays, stop=5), scan, (30, 2, 32)
    yield (
        lambda y: wp.deblur(y, PSF, ignore=holes[0], start=colour[0], stop=5),
        colour,
        (1, -1, -1, 3),
    )
    yield lambda y: wp.solve(A, y), y, ((2, 0, 3), (40,))


@pytest.mark.parametrize(("task", "data", "chunks"), list(cases()))
def test_each_member_gets_its_answer_in_memory(task, data, chunks):
    lazy, whole = task(da.from_array(data, chunks)), task(data)
    found = lazy.compute(scheduler="synchronous")
    assert lazy.x.shape == whole.x.shape
    np.testing.assert_allclose(found.x, whole.x, atol=1e-3 * abs(whole.x).max())
    np.testing.assert_allclose(found.iterations, whole.iterations, rtol=0.02)
    np.testing.assert_allclose(found.noise, whole.noise, rtol=0.02)
    np.testing.assert_array_equal(found.status, whole.status)


def test_printing_reads_nothing_and_x_needs_no_noise(monkeypatch):
    unread = da.zeros((4, 32, 32), chunks=(1, 32, 32)).map_blocks(pytest.fail, meta=np.empty(0))
    assert "4 chunks" in str(wp.deblur(unread, PSF))
    monkeypatch.setattr(wp.Fit, "noise", property(lambda _: 1 / 0))
    assert np.isfinite(wp.deblur(da.from_array(blurred(2, 32, 32), 32), PSF).x.compute()).all()


def test_tiles_have_no_seams():
    picture = blurred(300, 300)
    tiled = wp.deblur(da.from_array(picture, 128), PSF).compute()
    whole = wp.deblur(picture, PSF, stop=int(tiled.iterations)).x
    assert abs(tiled.x - whole).max() < 0.01 * abs(whole - picture).max()
    with pytest.raises(ValueError, match="seams"):
        wp.deblur(da.from_array(picture, 128), PSF, method="cgls")


@pytest.mark.parametrize("steps", [10, 3000])
@pytest.mark.parametrize("psf", [PSF, np.eye(7), np.ones((1, 9), "f4"), np.ones((1, 2), "f4")])
def test_tiles_overlap_enough_for_any_stop(off, psf, steps):
    picture = wp.operators.Convolution(psf / psf.sum(), (70, 700), "reflect") @ blurred(70, 700)
    tiled = wp.deblur(da.from_array(picture, (70, 350)), psf, stop=steps).x.compute()
    assert off(tiled, wp.deblur(picture, psf, stop=steps).x) < 5e-4


def test_a_bell_needs_little_overlap_however_late_the_stop():
    from wellposed.tasks.deblur.tiles import overlaps

    bell = np.exp(-(np.arange(-10, 11) ** 2) / 8)
    assert max(overlaps(np.outer(bell, bell) / bell.sum() ** 2, 30_000)) < 200


@pytest.mark.parametrize("side", [400, 1300])
@pytest.mark.parametrize("prior", ["plain", "auto"])
def test_blank_tiles_do_not_decide_the_stop(off, side, prior):
    random, scene = np.random.default_rng(0), np.zeros((side, side), "f4")
    scene[20:120, -150:-20] = np.kron(random.random((20, 26)), np.ones((5, 5)))
    picture = convolve(scene, PSF / PSF.sum()) + random.normal(0, 0.002, scene.shape).astype("f4")
    settings = wp.deblur(da.from_array(picture, side // 5), PSF, prior=prior).common["settings"]
    whole = wp.deblur(picture, PSF, prior=prior)
    assert off(wp.deblur(picture, PSF, **settings).x, scene) < 1.1 * off(whole.x, scene)


def test_tiles_take_colours_and_regions_with_no_data():
    picture, holes = np.moveaxis(blurred(4, 128, 128), 0, -1), np.zeros((128, 128), bool)
    holes[:80, 48:] = True
    tiled = wp.deblur(da.from_array(picture, (32, 32, 4)), PSF, ignore=holes, max_steps=5).compute()
    whole = wp.deblur(picture, PSF, ignore=holes, stop=int(tiled.iterations)).x
    np.testing.assert_allclose(tiled.x[90:], whole[90:], atol=1e-3)
    assert not tiled.x[:32, 96:, :3].any()


def test_compute_solves_each_chunk_once(monkeypatch):
    lazy, solved = wp.deblur(da.from_array(blurred(4, 32, 32), (2, -1, -1)), PSF, stop=3), []
    monkeypatch.setattr(wp.Fit, "noise", property(lambda _: solved.append(1) or np.ones(2)))
    lazy.compute()
    assert len(solved) == 2


def test_bad_input_is_placed_or_refused_at_once():
    stack = blurred(4, 32, 32)
    stack[3, 0, 0] = np.nan
    lazy = da.from_array(stack, (2, -1, -1))
    with pytest.raises(ValueError, match=r"In image\[2:4, :, :\].*index \(1, 0, 0\)"):
        wp.deblur(lazy, PSF).compute()
    with pytest.raises(TypeError, match="Did you mean 'noise'"):
        wp.deblur(lazy, PSF, nosie=1)
    with pytest.raises(AttributeError, match="in memory"):
        wp.deblur(lazy, PSF).interval()
