"""`wellposed deblur`."""

from pathlib import Path
from typing import Annotated

import typer

from wellposed.cli.options import Method, Noise, Output, Stop, keywords


def deblur(
    image: Annotated[
        Path, typer.Argument(metavar="IMAGE", help="The blurred signal, picture or stack.")
    ],
    psf: Annotated[
        Path, typer.Option("--psf", metavar="PSF", help="The image of a point, at any scale.")
    ],
    output: Output,
    boundary: Annotated[
        str,
        typer.Option(
            metavar="NAME",
            help="Beyond the frame: open (the scene goes on), zero, reflect or periodic.",
        ),
    ] = "open",
    method: Method = None,
    stop: Stop = None,
    noise: Noise = None,
) -> None:
    """Sharpen a picture whose blur is known.

    An 8- or 16-bit picture goes back to a picture file at its own depth. A .npy file keeps the
    answer unrounded and unclipped.

    Example: wellposed deblur shaken.png --psf kernel.png -o sharp.png
    """
    import wellposed as wp
    from wellposed import files

    picture, kernel = files.read(image), files.read(psf)
    files.check_target(output, (image, psf), picture.dtype)
    fit = wp.deblur(
        picture, kernel, **keywords(stop, method=method, noise=noise, boundary=boundary)
    )
    typer.echo(fit)
    typer.echo(files.write(output, fit.x, picture.dtype))
