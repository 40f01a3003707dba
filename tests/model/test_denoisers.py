import numpy as np
import pytest

from wellposed.model.priors import DENOISERS, forms
from wellposed.model.priors.blocks import likes
from wellposed.model.priors.edges import Steps
from wellposed.model.priors.variation import taut


def denoised(kind, noisy, level, calls=1):
    denoise = kind(level)
    denoise.survey(noisy, 0)
    return [denoise(noisy) for _ in range(calls)][-1]


@pytest.mark.parametrize("seed", range(20))
def test_the_taut_string_meets_the_conditions_of_the_minimum(seed):
    rng = np.random.default_rng(seed)
    v, level = rng.standard_normal((1, rng.integers(2, 60))).cumsum(axis=1), rng.uniform(0, 4)
    x = taut(v, level)[0]
    flux, jumps = np.cumsum(x - v[0]), np.diff(x)
    assert flux[-1] == pytest.approx(0, abs=1e-9)
    assert (abs(flux) <= level + 1e-9).all()
    assert flux[:-1][jumps != 0] == pytest.approx(level * np.sign(jumps[jumps != 0]))


@pytest.mark.parametrize("axis", range(3))
def test_steps_on_a_grid_approach_the_exact_map(axis):
    line = np.repeat([0.0, 1, 0.3], 5) + 0.1 * np.random.default_rng(0).standard_normal(15)
    x = denoised(
        Steps, np.moveaxis(np.tile(line, (4, 3, 1)), -1, axis)[None, None].copy(), 0.3, 200
    )
    assert np.moveaxis(x[0, 0], axis, -1)[1, 1] == pytest.approx(taut(line[None], 0.3)[0], abs=0.03)


@pytest.mark.parametrize("name", ["edges", "texture"])
@pytest.mark.parametrize("shape", [(1, 70), (1, 30, 41), (3, 25, 26), (2, 5, 7), (1, 6, 9, 10)])
def test_a_constant_passes_and_noise_does_not(name, shape):
    noise = np.random.default_rng(0).standard_normal((1, *shape))
    for kind in forms(name, len(shape) - 1):
        assert denoised(kind, 0 * noise + 5, 3) == pytest.approx(0 * noise + 5)
        assert denoised(kind, noise + 5, 3, 3).std() < 0.5 * noise.std()


@pytest.mark.parametrize("name", DENOISERS)
def test_a_denoiser_has_no_unit(name):
    noisy, (kind,) = np.random.default_rng(0).standard_normal((1, 1, 30, 30)), forms(name, 2)
    assert denoised(kind, 7e5 * noisy, 3.5e5) == pytest.approx(7e5 * denoised(kind, noisy, 0.5))


def test_colours_share_their_edges():
    step = np.tile(np.repeat([0.0, 1], 6), (12, 1))
    alone, beside = (np.array([[height * step, 0.1 * step]]) for height in (0, 3))
    assert np.ptp(denoised(Steps, alone, 0.3, 100)[0, 1]) < 0.05
    assert np.ptp(denoised(Steps, beside, 0.3, 100)[0, 1]) > 0.09


def test_a_block_finds_its_copy():
    picture = np.random.default_rng(0).random((40, 40))
    picture[21:25, 12:16] = picture[16:20, 16:20]
    (group,) = likes(picture, np.array([16]), np.array([16]), 4, 8)
    assert group[:2].tolist() == [16 * 40 + 16, 21 * 40 + 12]
    assert len(set(group)) == 8
