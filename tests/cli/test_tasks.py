import h5py
import numpy as np
import pytest

import wellposed as wp

T = np.linspace(0.01, 2, 80)
NOISE = np.random.default_rng(0).normal(0, 0.002, (2, 80))
Y = np.exp(-T / 0.3) + NOISE[0]
Z = (Y + 1j * NOISE[1]) * np.exp(0.7j)
SD = np.linspace(0.002, 0.004, 80)


def save(columns, header=""):
    np.savetxt("in.csv", np.column_stack(columns), delimiter=",", header=header, comments="")


def answer():
    return np.genfromtxt("out.csv", delimiter=",", names=True)


@pytest.mark.parametrize(
    ("columns", "header", "flags", "t", "y", "options"),
    [
        ((T, Y), "", "", T, Y, {}),
        ((range(80), T, Y), "", "", T, Y, {}),
        ((range(1, 81), Y), "Chan,Data", "--time-step 2", 2.0 * np.arange(1, 81), Y, {}),
        ((Y,), "", "--time-step 2", 2.0 * np.arange(1, 81), Y, {}),
        ((Y, T), "echo,ms", "--time ms", T, Y, {}),
        ((T, Z.real, Z.imag, abs(Z)), "", "", T, Z, {}),
        ((T, Z.real, Z.imag), "", "--complex", T, Z, {}),
        ((T, Y, SD), "", "--noise :3", T, Y, {"noise": SD}),
        ((T, SD, Y), "t,sd,y", "--noise sd", T, Y, {"noise": SD}),
        ((range(80), Y, SD), "t,y,sd", "--noise sd", np.arange(80), Y, {"noise": SD}),
        ((T, Y), "", "--baseline --grid 30", T, Y, {"baseline": True, "grid": 30}),
    ],
)
def test_laplace_finds_its_columns(run, columns, header, flags, t, y, options):
    save(columns, header)
    assert "signal" in run(f"laplace in.csv -o out.csv {flags}").stdout
    fit = wp.laplace(t, y, **options)
    np.testing.assert_allclose(answer()["time_constant"], fit.grid)
    np.testing.assert_allclose(answer()["amplitude"], fit.x, atol=1e-8)


@pytest.mark.parametrize(
    ("columns", "header", "asked"),
    [((T, Y, SD), "", "--signal"), ((Y, T), "", "--time"), ((range(80), T, Y), "t,a,b", "--time")],
)
def test_columns_in_doubt_are_listed(run, columns, header, asked):
    save(columns, header)
    message = run("laplace in.csv -o out.csv", 1).stderr
    assert asked in message
    assert "column 2" in message


def test_laplace_maps_interleaved_data(run):
    delays, echoes = np.geomspace(1, 1000, 10), np.arange(1.0, 41)
    y = np.outer(1 - 2 * np.exp(-delays / 50), np.exp(-echoes / 8)) * np.exp(0.4j)
    np.savetxt("in.csv", y.view(float) + np.random.default_rng(0).normal(0, 0.002, (10, 80)))
    run("laplace in.csv --complex --delays log:1,1000 --time-step 1 --grid 12 -o out.csv")
    found = answer()
    for name, truth in (("time_constant_1", 50), ("time_constant_2", 8)):
        mean = np.exp(np.average(np.log(found[name]), weights=found["amplitude"]))
        assert mean == pytest.approx(truth, rel=0.1)


def test_differentiate_writes_each_signal_with_its_interval(run):
    save((T, np.sin(T) + NOISE[0], T**2 + NOISE[1]), "t,a,b")
    run("differentiate in.csv --signal a,b --interval 0.95 -o out.csv")
    found = answer()
    np.testing.assert_allclose(found["derivative_a"], np.cos(found["time"]), atol=0.1)
    np.testing.assert_allclose(found["derivative_b"], 2 * found["time"], atol=0.15)
    assert (found["derivative_b_low"] < found["derivative_b_high"]).all()


def test_abel_keeps_a_profile_in_its_units(run):
    x = np.linspace(-4, 4, 80)
    save((x, np.sqrt(np.pi) * np.exp(-(x**2)) + NOISE[0]))
    run("abel in.csv -o out.csv")
    np.testing.assert_allclose(answer()["value"], np.exp(-(answer()["position"] ** 2)), atol=0.03)


def test_traveltime_puts_each_pixel_at_its_place(run):
    start, end = (depth.ravel() for depth in np.meshgrid(*[np.linspace(0, 10, 9)] * 2))
    times = np.hypot(5, end - start) * (1 + 0.05 * (start + end) / 2) + 1e-3 * np.sin(range(81))
    save((0 * start, start, 0 * end + 5, end, times))
    run("traveltime in.csv -o out.csv")
    np.testing.assert_allclose(answer()["slowness"], 1 + 0.05 * answer()["y"], atol=0.06)
    run("traveltime in.csv -o out.npy --pixel 1e-6", 3)


def test_tomography_uses_what_the_file_holds(run):
    degrees, cells = np.arange(0, 180, 1.5), np.arange(24) - 11.5
    offsets = cells - 3 * np.cos(np.deg2rad(degrees))[:, None]
    sinogram = 0.1 * np.sqrt(8 * np.pi) * np.exp(-(offsets**2) / 8)
    np.save("sinogram.npy", sinogram)
    with h5py.File("scan.h5", "w") as file:
        file["exchange/data"] = 100 + 900 * np.exp(-sinogram[:, None])
        file["exchange/data_white"] = np.full((2, 1, 24), 1000.0)
        file["exchange/data_dark"] = np.full((2, 1, 24), 100.0)
        file["exchange/theta"] = degrees
    truth = 0.1 * np.exp(-((cells - 3) ** 2 + cells[:, None] ** 2) / 8)
    listed = ",".join(map(str, degrees))
    for given in ("scan.h5", *(f"sinogram.npy --degrees {d}" for d in ("linear:0,178.5", listed))):
        run(f"tomography {given} --stop 200 -o x.npy")
        np.testing.assert_allclose(np.load("x.npy").squeeze(), truth, atol=0.005)


def test_each_signal_has_its_own_column_of_noise(run):
    save((T, Y, 2 * Y, SD, 5 * SD))
    run("laplace in.csv --signal 2-3 --noise :4-5 -o out.csv")
    expected = wp.laplace(T, 2 * Y, noise=5 * SD).x
    np.testing.assert_allclose(answer()["amplitude_3"], expected, atol=1e-6)
