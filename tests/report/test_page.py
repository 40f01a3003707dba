import re
from html.parser import HTMLParser

import matplotlib as mpl
import numpy as np
import pytest
from matplotlib import pyplot as plt
from scipy import ndimage

import wellposed as wp
from wellposed.result.history import History
from wellposed.result.member import Member

mpl.use("agg")
EXAMPLE = wp.problems.phillips(40)
A, Y = EXAMPLE.A, EXAMPLE.y
T = np.linspace(0.01, 3, 60)


def noisy(clean, level=0.01):
    return clean + level * np.random.default_rng(0).standard_normal(np.shape(clean))


def scene(*shape):
    return ndimage.gaussian_filter(noisy(np.ones(shape), 1), 1)


def sinogram():
    return noisy(np.tile(np.sqrt(np.clip(25 - (np.arange(16) - 7.5) ** 2, 0, None)), (12, 1)))


PSF, ANGLES = np.outer([1, 2, 1], [1, 2, 1]), np.arange(12) * 15
ENDS = np.column_stack([np.zeros(6), np.arange(6)])
FITS = {
    "plain": lambda: wp.solve(A, Y),
    "columns": lambda: wp.solve(A, EXAMPLE.draws(3).T),
    "complex": lambda: wp.solve(A, Y * (1 + 2j)),
    "bounds": lambda: wp.solve(A, Y, bounds=(0, None)),
    "counts": lambda: wp.solve(abs(A), np.rint(200 * abs(Y)), noise="poisson"),
    "fixed": lambda: wp.solve(A, Y, stop=7, method="cgls"),
    "no steps": lambda: wp.solve(A, Y, stop=0),
    "converged": lambda: wp.solve(np.vander(T, 3), noisy(T), stop="converged"),
    "filter": lambda: wp.solve(A, Y, method="tikhonov", smooth=2),
    "mask": lambda: wp.solve(A, Y, ignore=np.arange(40) % 7 == 0, noise=np.full(40, 0.05)),
    "covariance": lambda: wp.solve(A, Y, noise=wp.Covariance(0.01 * np.eye(40)), ignore=Y > 5),
    "zero": lambda: wp.solve(A, 0 * Y),
    "tiny": lambda: wp.solve(A, 1e-170 * Y),
    "one unknown": lambda: wp.solve(np.ones((60, 1)), T),
    "colour": lambda: wp.deblur(scene(2, 12, 14, 4), PSF),
    "channels": lambda: wp.deblur(scene(2, 12, 14), PSF, channel_axis=0),
    "volume": lambda: wp.deblur(scene(6, 20, 22), np.ones((3, 3, 3))),
    "black": lambda: wp.deblur(np.zeros((9, 9)), PSF),
    "stack": lambda: wp.tomography(np.stack([sinogram(), 2 * sinogram()], 1), degrees=ANGLES),
    "decay": lambda: wp.laplace(T, noisy(np.exp(-T) + 0.2), baseline=True),
    "map": lambda: wp.laplace(
        (T[::8], T), noisy(np.outer(1 - 2 * np.exp(-T[::8]), np.exp(-T))), grid=8
    ),
    "abel": lambda: wp.abel(sinogram()),
    "rays": lambda: wp.traveltime(ENDS, ENDS + np.array([4, 0]), noisy(np.full((6, 6), 5.0))),
    "derivative": lambda: wp.differentiate(T[::-1], noisy(np.sin(T))),
    "equation": lambda: wp.fredholm(lambda s, t: np.exp(-s * t), T, noisy(1 / (1 + T)), (0, 1)),
}


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs)))

    def handle_data(self, data):
        self.text += data


@pytest.mark.parametrize("name", FITS)
def test_every_kind_of_fit_has_a_self_contained_page(name, tmp_path):
    fit = FITS[name]()
    fit.report(tmp_path / "report.html")
    page = Page(tmp_path / "report.html")
    links = [own[key] for _, own in page.tags for key in ("src", "href") if key in own]
    assert len(links) >= 5
    assert all(link.startswith("data:") for link in links)
    frames = [own for _, own in page.tags if own.get("class") == "frame"]
    (shown,) = (frame for frame in frames if "hidden" not in frame)
    assert shown["alt"].endswith("the answer")
    assert all(warning in page.text for warning in fit.warnings)


def test_names_stay_text(tmp_path):
    name = '<script>alert(1)</script> $\\oops$ "{{ 7 }}"'

    def rule(path):
        return min(3, len(path.steps) - 1)

    rule.name = "$\\oops$"
    path = tmp_path / "report.html"
    wp.solve(A, Y, stop=rule).report(path, title=name, call=name + "\udcff", notes=[name])
    page = Page(path)
    assert page.text.count(name) == 4
    assert [tag for tag, _ in page.tags].count("script") == 1


def test_the_call_reproduces_the_answer():
    y = noisy(np.exp(-T))
    fit = wp.laplace(T, y, grid=30, stop="gcv", bounds=(0, np.inf))
    again = eval(fit.call, {"wp": wp, "t": T, "y": y})
    np.testing.assert_array_equal(again.x, fit.x)


def test_a_member_has_its_own_answer_band_residual_and_iterates():
    fit = wp.solve(A, EXAMPLE.draws(4).T)
    member = Member(fit, 2)
    assert "data set 2 of 4" in member.selection
    np.testing.assert_allclose(member.answer, fit.x[:, 2])
    np.testing.assert_allclose(member.band, np.array(fit.interval())[..., 2])
    np.testing.assert_allclose(member.residual[0], fit.residual[:, 2] / fit.noise[2])
    for k, iterate in History(member).iterates():
        np.testing.assert_allclose(iterate, fit.at(k)[:, 2])
    with pytest.raises(ValueError, match="from 0 to 3"):
        fit.plot(member=4)


def test_a_colour_picture_keeps_its_orientation_and_drops_alpha():
    fit, image = FITS["colour"](), scene(2, 12, 14, 4)
    member = Member(fit, 1)
    np.testing.assert_allclose(member.answer, fit.x[1, ..., :3])
    np.testing.assert_allclose(member.data, image[1, ..., :3])


@pytest.mark.parametrize("name", ["plain", "mask"])
def test_settled_votes_are_the_rules_own_choices(name):
    fit = FITS[name]()
    history = History(Member(fit))
    settled = [vote for vote in history.votes if vote.settled]
    assert len(settled) > 5
    assert [vote.step for vote in settled] == [fit.choose(vote.rule) for vote in settled]
    assert history.misfit[history.index] == pytest.approx(fit.misfit)


def test_a_large_problem_says_that_it_has_no_band(tmp_path):
    fit = wp.deblur(scene(60, 900), PSF, stop=2)
    fit.report(tmp_path / "report.html")
    assert "band is left out" in Page(tmp_path / "report.html").text


def test_the_plot_is_pyplots_and_holds_the_answer():
    fit = FITS["decay"]()
    figure = fit.plot()
    assert plt.fignum_exists(figure.number)
    np.testing.assert_allclose(figure.axes[0].lines[0].get_data(), (fit.grid, fit.x))
    assert figure.axes[0].get_xscale() == "log"
    plt.close(figure)


def test_the_notebook_view_has_the_summary_and_figures():
    html = FITS["plain"]()._repr_html_()
    assert "Fit by landweber" in html
    assert len(re.findall("<img", html)) == 3
    assert not plt.get_fignums()


def test_the_end_of_a_short_count_settles_no_rule():
    votes = History(Member(wp.solve(abs(A), np.rint(1e6 * abs(Y)), noise="poisson", stop=5))).votes
    assert not next(vote for vote in votes if vote.rule == "gcv").settled
