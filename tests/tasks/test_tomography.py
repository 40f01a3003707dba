import numpy as np
import pytest

from wellposed import tomography

HALF, FULL = np.arange(0, 180, 3.0), np.arange(0, 360, 4.0)
FAN = {"source": 120, "detector": 60, "spacing": 1.5}
DISCS = [(6, 3, 12, 0.05), (-12, -8, 5, 0.1)]


def scan(degrees, center=31.5, discs=DISCS, fan=False, noise=0.01):
    """Exact chords of discs (x, y, radius, density), seen by 64 cells."""
    a, cell = np.deg2rad(degrees)[:, None], np.arange(64) - center
    total = noise * np.random.default_rng(0).standard_normal((len(a), 64))
    for x, y, radius, density in discs:
        u, v = x * np.cos(a) + y * np.sin(a), y * np.cos(a) - x * np.sin(a)
        miss = (120 * u - cell * (120 + v)) / np.hypot(120, cell) if fan else u - cell
        total += 2 * density * np.sqrt(np.maximum(radius**2 - miss**2, 0))
    return total


def error(fit, discs=DISCS, x=None):
    X, Y = np.meshgrid(*fit.grid)
    truth = sum(d * np.clip(r + 0.5 - np.hypot(X - a, Y - b), 0, 1) for a, b, r, d in discs)
    return np.linalg.norm((fit.x if x is None else x) - truth) / np.linalg.norm(truth)


@pytest.mark.parametrize(
    ("degrees", "center", "fan"),
    [
        (HALF, 34.3, False),
        (np.random.default_rng(0).uniform(-90, 90, 90), 28.6, False),
        (FULL, 9.4, False),
        (FULL, 35.7, True),
        (-FULL[:56], 29.2, True),
    ],
)
def test_axis_and_image_are_found(degrees, center, fan):
    y = scan(degrees, center, fan=fan).astype("float32")
    fit = tomography(y, degrees=degrees, **FAN if fan else {})
    assert fit.details["center"] == pytest.approx(center, abs=0.15)
    assert error(fit) < 0.18
    assert fit.x.dtype == "float32"


def test_a_short_fan_scan_keeps_the_middle():
    fit = tomography(scan(HALF[:20], fan=True), degrees=HALF[:20], stop=1, **FAN)
    assert (fit.details["center"], fit.details["center estimated"]) == (31.5, False)


@pytest.mark.parametrize("unit", [1e-6, 1e5])
def test_units_cancel(unit):
    x = tomography(scan(HALF), degrees=HALF, spacing=unit).x * unit
    assert x == pytest.approx(tomography(scan(HALF), degrees=HALF).x, abs=1e-4)


@pytest.mark.parametrize(
    ("options", "least"),
    [
        ({}, 0.92),
        ({"bounds": (0, None)}, 0.85),
        ({"smooth": 1}, 0.7),
        pytest.param({"smooth": 1}, 0.85, marks=pytest.mark.xfail(reason="The rim is 0.78.")),
    ],
)
def test_a_wide_object_gets_no_bright_rim(options, least):
    discs = [(3, 0, 50, 0.02), (6, 3, 8, 0.02)]
    fit = tomography(scan(HALF, discs=discs), degrees=HALF, **options)
    rim = np.abs(np.hypot(*np.meshgrid(*fit.grid)) - 30.5) < 1.5
    assert least < fit.x[rim].mean() / 0.02 < 1.05


def test_a_small_image_is_a_crop():
    assert error(tomography(scan(HALF), degrees=HALF, size=20)) < 0.1


@pytest.mark.parametrize("noise", [None, "poisson"])
def test_raw_counts_with_dead_cells(noise):
    rng = np.random.default_rng(0)
    gain = rng.uniform(8000, 12000, (2, 64))
    gain[0, 20] = 0
    clean = np.stack([scan(HALF, 33.2, noise=0), scan(HALF, 33.2, noise=0) / 2], axis=1)
    counts = (100 + rng.poisson(gain * np.exp(-clean))).astype("uint16")
    counts[7, 1, 30] = 3
    flat = 100 + rng.poisson(gain, (20, 2, 64))
    fit = tomography(counts, degrees=HALF, flat=flat, dark=100, noise=noise)
    assert fit.details["ignored"] == len(HALF) + 1
    assert fit.details["center"] == pytest.approx(33.2, abs=0.15)
    assert max(error(fit, x=fit.x[0]), error(fit, x=2 * fit.x[1])) < 0.16


def test_each_slice_has_its_own_stop_and_start():
    slices = [scan(HALF, noise=0.003), scan(HALF, noise=0.2)]
    start = np.stack([np.zeros((64, 64)), np.full((64, 64), 0.01)])
    fit = tomography(np.stack(slices, axis=1), degrees=HALF, center=31.5, start=start)
    assert fit.iterations[0] > fit.iterations[1]
    alone = tomography(slices[1], degrees=HALF, center=31.5, start=0.01)
    assert fit.x[1] == pytest.approx(alone.x, abs=1e-6)


@pytest.mark.parametrize(
    "options", [{"method": "sirt"}, {"bounds": (0, np.ones((64, 64)))}, {"smooth": 1}]
)
def test_options_with_masked_data(options):
    y = scan(HALF)
    y[5], y[:, 40] = np.nan, np.nan
    assert error(tomography(np.ma.masked_invalid(y), degrees=HALF, **options)) < 0.16


def test_emission_counts():
    counts = np.random.default_rng(0).poisson(500 * scan(HALF, noise=0))
    fit = tomography(counts, degrees=HALF, noise="poisson")
    assert fit.x.min() >= 0
    assert error(fit, x=fit.x / 500) < 0.2


def test_an_empty_scan_gives_an_empty_image():
    assert not tomography(np.zeros((60, 64)), degrees=HALF).x.any()


def test_golden_angles_may_make_many_turns():
    radians = np.arange(60) * np.pi * (np.sqrt(5) - 1) / 2
    assert error(tomography(scan(np.rad2deg(radians)), radians=radians)) < 0.16


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"radians": HALF}, "pass degrees="),
        ({"degrees": np.deg2rad(HALF)}, "pass radians="),
        ({}, "either"),
        ({"degrees": np.arange(64)}, "transposed"),
        ({"degrees": HALF, "source": 100}, "both"),
        ({"degrees": HALF, "source": 1, "detector": 0}, "inside"),
        ({"degrees": HALF, "center": -3}, "cell index"),
        ({"degrees": HALF, "dark": 0}, "needs flat"),
        ({"degrees": HALF, "flat": 10, "dark": 90}, "swapped"),
        ({"degrees": HALF, "flat": np.ones(5)}, "flat has shape"),
        ({"degrees": HALF, "start": np.ones((5, 5))}, "64 x 64"),
    ],
)
def test_bad_input_is_refused(options, message):
    with pytest.raises(ValueError, match=message):
        tomography(scan(HALF), **options)
