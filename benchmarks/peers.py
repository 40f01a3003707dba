"""Other libraries' calls. Each function imports and sets up, then returns the call to time."""

import numpy as np
import scipy


def ridge(A, y):
    """Ridge regression, with each data set's weight cross-validated."""
    from sklearn.linear_model import RidgeCV

    alphas = np.linalg.norm(A) ** 2 * np.logspace(-9, 0, 37)
    model = RidgeCV(alphas=alphas, fit_intercept=False, alpha_per_target=y.ndim > 1)
    return lambda: model.fit(A, y.T).coef_


def lsqr(A, y, steps):
    """A fixed number of steps, which equal those of CGLS."""
    return lambda: scipy.sparse.linalg.lsqr(A, y, atol=0, btol=0, conlim=0, iter_lim=steps)[0]


def nnls(A, y, weight):
    """One non-negative fit for each row, with a ridge that it is told."""
    tall, zeros = np.vstack([A, weight * np.eye(A.shape[1])]), np.zeros(A.shape[1])
    return lambda: [scipy.optimize.nnls(tall, np.r_[row, zeros])[0] for row in np.atleast_2d(y)]


def pylops_steps(y, psf, method, steps):
    """CGLS, or Landweber with a step of one, on PyLops' convolution."""
    import pylops

    blur = pylops.signalprocessing.Convolve2D(y.shape, psf, offset=np.array(psf.shape) // 2)

    def landweber():
        x = np.zeros(y.size)
        for _ in range(steps):
            x += blur.rmatvec(y.ravel() - blur.matvec(x))
        return x

    def cgls():
        return pylops.optimization.basic.cgls(blur, y.ravel(), niter=steps, tol=0)[0]

    return {"landweber": landweber, "cgls": cgls}[method]


def richardson_lucy(y, psf):
    """The default count of steps, on a picture mirrored at its edges."""
    from skimage.restoration import richardson_lucy

    return lambda: richardson_lucy(np.pad(y, 24, "symmetric"), psf, clip=False)[24:-24, 24:-24]


def wiener(y, psf):
    """The self-tuning Wiener filter, on a picture mirrored at its edges."""
    from skimage.restoration import unsupervised_wiener as restore

    return lambda: restore(np.pad(y, 24, "symmetric"), psf, clip=False, rng=0)[0][24:-24, 24:-24]


def astra_cgls(y, radians, source=None, detector=None):
    """Fifteen steps on the CPU, with parallel rays unless there is a source."""
    import astra

    n = y.shape[1]
    kind, beam = "linear", astra.create_proj_geom("parallel", 1, n, radians)
    if source:
        kind = "line_fanflat"
        beam = astra.create_proj_geom("fanflat", 1, n, radians, source, detector)
    scanner = astra.OpTomo(astra.create_projector(kind, beam, astra.create_vol_geom(n, n)))
    return lambda: scanner.reconstruct("CGLS", y, 15)


def pyabel(y):
    """Daun's regularised inverse, with a strength that it is told and no basis kept."""
    import abel

    options = {"reg": ("diff", 100.0), "verbose": False, "basis_dir": None}

    def invert():
        abel.daun.cache_cleanup()
        return abel.Transform(y, method="daun", transform_options=options).transform

    return invert


def spline(t, y):
    """The derivative of the cross-validated smoothing spline."""
    return lambda: scipy.interpolate.make_smoothing_spline(t, y).derivative()(t)
