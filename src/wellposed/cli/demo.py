"""`wellposed demo`."""

from pathlib import Path

import typer

from wellposed.cli.options import Output


def demo(output: Output = Path("demo.png")) -> None:
    """Sharpen a made-up photograph, and draw what happened.

    The picture shows data, answer, truth and stopping curve. No file or network is needed.
    """
    import wellposed as wp
    from wellposed import files
    from wellposed.cli.demo_figure import draw
    from wellposed.cli.demo_scene import NOISE, photograph

    truth, psf, data = photograph()
    typer.echo(f"Deblurring a shaken picture. The solver is not told that its noise is {NOISE}.")
    fit = wp.deblur(data, psf)
    typer.echo(fit)
    with files.replacing(output) as draft:
        draw(truth, psf, data, fit).savefig(draft, format=output.suffix[1:] or "png")
    typer.echo(f"wrote {output}")
