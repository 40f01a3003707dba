import numpy as np
import pytest

from wellposed import traveltime

DEPTHS = np.linspace(1, 11, 15)
SOURCES, RECEIVERS = (np.c_[np.full(15, x), DEPTHS] for x in (100.0, 105.0))
PAIRS = np.repeat(SOURCES, 15, axis=0), np.tile(RECEIVERS, (15, 1))


def slowness(x, y):
    return 7 + np.exp(-((x - 102) ** 2 + (y - 7) ** 2) / 3)


def times():
    a, b = PAIRS
    x, y = (a + (np.arange(200)[:, None, None] + 0.5) / 200 * (b - a)).T
    clean = slowness(x, y).mean(axis=1) * np.linalg.norm(b - a, axis=1)
    return clean + 0.02 * np.random.default_rng(0).standard_normal(225)


@pytest.mark.parametrize(
    ("options", "most"),
    [
        ({}, 0.5),
        ({"smooth": 0}, 0.5),
        ({"bounds": (7, 9)}, 0.5),
        ({"method": "sirt"}, 0.7),
        pytest.param({"method": "sirt"}, 0.5, marks=pytest.mark.xfail(reason="It leaves 0.64.")),
    ],
)
def test_an_anomaly_is_found_in_its_place(options, most):
    fit = traveltime(*PAIRS, times(), **options)
    truth = slowness(*np.meshgrid(*fit.grid))
    assert np.std(fit.x - truth) < most * np.std(truth)
    assert fit.x.mean() == pytest.approx(truth.mean(), rel=0.003)


def test_a_table_with_gaps_equals_the_pairs():
    y = np.ma.masked_invalid(np.where(np.arange(225) % 17, times(), np.nan))
    table = traveltime(SOURCES, RECEIVERS, y.reshape(15, 15), stop=200)
    assert table.x == pytest.approx(traveltime(*PAIRS, y, stop=200).x, rel=1e-4)


def test_uniform_ground_comes_back_exactly_for_each_survey():
    lengths = np.linalg.norm(PAIRS[0] - PAIRS[1], axis=1)
    x = traveltime(*PAIRS, np.outer([2e-4, 5e-4], lengths)).x
    assert x / [[[2e-4]], [[5e-4]]] == pytest.approx(1, rel=1e-6)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((SOURCES.T, RECEIVERS, np.ones(15)), "each row"),
        ((SOURCES, RECEIVERS, np.ones(14)), "for each time"),
        ((SOURCES, SOURCES, np.ones(15)), "own receiver"),
        ((SOURCES, RECEIVERS, np.r_[-999, np.ones(14)]), "negative"),
    ],
)
def test_bad_input_is_refused(arguments, message):
    with pytest.raises(ValueError, match=message):
        traveltime(*arguments)
