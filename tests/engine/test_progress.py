import numpy as np
import pytest
from scipy.sparse.linalg import aslinearoperator

import wellposed as wp


@pytest.fixture(scope="module")
def big(equation):
    return equation(n=520, level=0.001)


def test_a_callback_hears_the_true_residual_and_changes_nothing(big):
    A, heard = aslinearoperator(big.A), []
    fit = wp.solve(A, big.y, callback=heard.append)
    steps = [news.iterations for news in heard]
    assert len(set(steps)) > 3
    assert steps == sorted(steps)
    assert (heard[0].finished, heard[-1].finished, heard[-1].total) == (0, 1, 1)
    residual = np.linalg.norm(big.y - big.A @ fit.at(steps[-1]))
    assert heard[-1].residual == pytest.approx(residual, rel=0.02)
    np.testing.assert_array_equal(fit.x, wp.solve(A, big.y).x)


def test_a_callback_counts_the_data_sets(big):
    heard = []
    wp.solve(aslinearoperator(big.A), big.draw(3), callback=heard.append)
    assert list(dict.fromkeys((n.finished, n.total) for n in heard)) == [(i, 3) for i in range(4)]


def test_a_callback_ends_the_run_and_hears_no_more(big, counted):
    whole, cut = (counted(big.A.shape, big.A.dot, big.A.T.dot) for _ in range(2))
    heard = []
    wp.solve(whole, big.y)
    fit = wp.solve(cut, big.y, callback=lambda news: heard.append(news) or len(heard) == 2)
    assert len(heard) == 2
    assert fit.status == "out of budget"
    assert cut.products < whole.products


def test_a_callback_is_a_function(case):
    with pytest.raises(ValueError, match="callback must be a function"):
        wp.solve(case.A, case.y, callback=3)


@pytest.mark.parametrize("stop", ["auto", 0, 300])
def test_the_bar_draws_on_standard_error_alone(big, stop, capsys):
    A = aslinearoperator(big.A)
    quiet = wp.solve(A, big.y, stop=stop)
    assert capsys.readouterr() == ("", "")
    np.testing.assert_array_equal(wp.solve(A, big.y, stop=stop, progress=True).x, quiet.x)
    out, err = capsys.readouterr()
    assert not out
    assert "residual" in err


def test_the_bar_ends_on_the_last_data_set(case, capsys):
    wp.solve(case.A, case.draw(3), progress=True)
    assert "3 of 3" in capsys.readouterr().err.splitlines()[-1]
