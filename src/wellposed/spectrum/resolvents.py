"""The data's half of a primal-dual step, by the quickest way that the operator allows.

The dual variable q moves by (A A* + rho)^-1 (r - rho q), or by a bound on that, where r is the
white residual. The answer is then pushed by A* q, which at rest is the misfit's slope over rho.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from ..backend import Array, Host, conj, fourier, is_complex, like, namespace
from ..backend.batches import each, flat, inner_products, squared_norms
from ..methods.iterations.splitting import Pushes
from ..model import Standard
from ..model.terms import Correlated
from ..operators import Operator
from ..operators.base import Circulant, Diagonalised
from .factors import Squared, Whole

_LOOSE = 0.35
"""The filter's weight over the data's. Under 1, what lies beyond the data follows more quickly."""

_FORMED, _MOST_STEPS = 1024, 12


def _exactly(diagonal: Diagonalised, rescale: float) -> Pushes:
    s, q, push = diagonal.values / rescale, 0, None
    lam, back, xp = abs(s) ** 2, conj(s), namespace(s)
    while True:
        residual, rho = yield push
        r = xp.reshape(diagonal.analyse(residual), (residual.shape[0], -1, s.shape[0]))
        q = (lam * q + r) / (lam + rho)
        push = diagonal.synthesise(flat(back * q))


def _by_filter(
    circulant: Circulant, weights: Host | None, loose: float, rescale: float, beside: Array
) -> Pushes:
    """A filter cannot hold unequal weights, so they scale what drives it: nothing, off the data."""
    size, xp = circulant.size, namespace(beside)
    corner = (..., *map(slice, beside.shape[-len(size) :]))
    weights = np.ones(1) if weights is None else weights
    usual = loose * float(np.quantile(weights[weights > 0], 0.1)) ** 2
    keep, gains = usual / np.maximum(weights**2, usual), like(circulant.gains / rescale**2, beside)
    pull, spared = like(keep * weights / usual, beside), like(1 - keep, beside)
    residual, rho = yield None
    q = xp.zeros((*residual.shape[: -len(size)], *size), dtype=beside.dtype, device=beside.device)
    while True:
        rho /= usual
        drive = q * -rho
        drive[corner] += pull * residual - spared * drive[corner]
        spectrum = fourier.transform(drive, size)
        del drive, residual
        spectrum *= 1 / (gains + rho)
        q += fourier.restore(spectrum, size, real=True)
        del spectrum
        push = circulant.adjoint(q)
        residual, rho = yield push if rescale == 1 else push / rescale


def _by_gradients(A: Operator, rescale: float, top: float) -> Pushes:
    """A few conjugate-gradient steps, for an operator of which only products are known."""
    q, push = 0, 0
    while True:
        residual, rho = yield push
        left = direction = residual - rho * q
        size = squared_norms(left)
        for _ in range(min(2 + int((top / rho) ** 0.5), _MOST_STEPS)):
            back = A.adjoint(direction) / rescale
            bent = A.forward(back) / rescale + rho * direction
            length = size / (inner_products(direction, bent) + 1e-300)
            q, push = q + each(length, bent) * direction, push + each(length, back) * back
            left, before = left - each(length, bent) * bent, size
            size = squared_norms(left)
            direction = left + each(size / (before + 1e-300), left) * direction


def _factorised(form: Standard) -> Diagonalised:
    (U, s, Vt, _), xp = (
        (Whole if min(form.operator.shape) <= 256 else Squared)(form).factors,
        namespace(form.data),
    )
    U, V = conj(U), conj(like(Vt, U))
    return Diagonalised(
        like(s, U), lambda y: flat(y) @ U, lambda c: xp.reshape(c @ V, (-1, *form.operator.domain))
    )


def resolvent(form: Standard, bare: Operator, top: float) -> Callable[[], Pushes]:
    """What begins a run on this form, whose operator is `bare` but for the noise's weights.

    `top` is about its largest eigenvalue.
    """
    A, y, term = form.operator, form.data, form.model.term
    if diagonal := A.diagonalise(y):
        return partial(_exactly, diagonal, form.rescale)
    small = min(A.shape) <= _FORMED * (1 + A.dense) and A.shape[0] * A.shape[1] <= 2**22
    plain = not is_complex(y) and not isinstance(term, Correlated)
    if plain and (len(bare.grid) > 1 or not small) and (circulant := bare.circulant(y)):
        loose = 1 if bare.aliased else _LOOSE
        return partial(_by_filter, circulant, term.weights, loose, form.rescale, y)
    if small:
        return partial(_exactly, _factorised(form), 1.0)
    return partial(_by_gradients, A, form.rescale, top)
