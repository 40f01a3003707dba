"""The `wellposed` command.

Nothing that is slow to import is imported before it is used, so that `--help` appears at once.
"""

import typer

from wellposed.cli.abel import abel
from wellposed.cli.command import command
from wellposed.cli.deblur import deblur
from wellposed.cli.demo import demo
from wellposed.cli.differentiate import differentiate
from wellposed.cli.errors import one_line_errors
from wellposed.cli.laplace import laplace
from wellposed.cli.paper import paper
from wellposed.cli.solve import solve
from wellposed.cli.tomography import tomography
from wellposed.cli.traveltime import traveltime

app = typer.Typer(
    help="Recover x from y = A x + noise, with no tuning: iterate, and stop where the data say.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

for reader in (solve, deblur, tomography, traveltime, laplace, abel, differentiate):
    app.command()(one_line_errors(command(reader)))
for display in (demo, paper):
    app.command()(one_line_errors(display))
