"""`wellposed paper`."""

from pathlib import Path
from typing import Annotated

import typer


def paper(
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FOLDER", help="Where the figures go.")
    ] = Path("paper-figures"),
) -> None:
    """Test the paper's rates and bounds, and draw them.

    Four seeded experiments: bias and variance under their bounds, the tail of Lemma 4.4, the
    counterexample to Theorem 4.1, and the error against n. They take under a minute.
    """
    from wellposed import files
    from wellposed.paper.suite import results

    try:
        output.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise ValueError(f"cannot make the folder {output}: {error.strerror}") from error
    for name, table, figure in results():
        typer.echo(table)
        with files.replacing(target := output / f"{name}.png") as draft:
            figure.savefig(draft)
        typer.echo(f"wrote {target}\n")
