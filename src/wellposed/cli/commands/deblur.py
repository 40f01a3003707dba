"""`wellposed deblur`."""

from typing import Annotated

import numpy as np
from typer import Argument, Option

from wellposed.cli.job import Job
from wellposed.cli.options import option
from wellposed.cli.psf import MODELS, model
from wellposed.cli.sources import Sources
from wellposed.tasks.deblur import TASK


def deblur(
    data: Annotated[
        Sources, Argument(metavar="IMAGE", help="Blurred signals, pictures or stacks.")
    ],
    psf: Annotated[
        str,
        option(
            "FILE|MODEL",
            "The image of a point, at any scale; or, in pixels and degrees, gaussian:SD, "
            "gaussian:Z,Y,X, disk:RADIUS or motion:LENGTH,ANGLE.",
        ),
    ],
    flip_psf: Annotated[
        bool, Option("--flip-psf", help="Turn the PSF by 180 degrees: it is a correlation kernel.")
    ] = False,
    boundary: Annotated[
        str,
        option("NAME", "Beyond the frame: open (the scene goes on), zero, reflect or periodic."),
    ] = "open",
) -> Job:
    """Sharpen a picture whose blur is known.

    An 8- or 16-bit picture goes back to a picture file at its own depth. A .npy file keeps the
    answer unrounded and unclipped.

    Example: wellposed deblur soft.png --psf gaussian:2.5 -o sharp.png
    """
    image = data.load("data")
    if psf.partition(":")[0] in MODELS:
        kernel = model(psf, min(image.ndim, 2)).astype(np.result_type(image.real.dtype, "float32"))
        data.notes.append(f"psf: {psf}, {' x '.join(map(str, kernel.shape))}")
    else:
        kernel = data.load("psf", psf)
    if kernel.ndim == 2 == image.ndim and image.shape[1] == 2:
        raise ValueError(f"{data.source} has two columns. Pick the signal, as in FILE:2.")
    if flip_psf:
        colour = kernel.ndim == 3 and kernel.shape[-1] in (3, 4) and kernel.dtype.kind == "u"
        kernel = np.flip(kernel, (0, 1) if colour else None)
    depth = image.dtype if image.dtype.kind in "iu" else float
    unknowns = image.size + kernel.size
    return Job(TASK, (image, kernel), {"boundary": boundary}, image, unknowns, depth=depth)
