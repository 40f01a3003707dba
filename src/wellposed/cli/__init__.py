"""The `wellposed` command.

Each command imports its numerical libraries when it runs, so that `--help` appears at once.
"""

import typer

from wellposed.cli.deblur import deblur
from wellposed.cli.demo import demo
from wellposed.cli.errors import one_line_errors
from wellposed.cli.paper import paper
from wellposed.cli.solve import solve

app = typer.Typer(
    help="Recover x from y = A x + noise, with no tuning: iterate, and stop where the data say.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

for command in (deblur, solve, demo, paper):
    app.command()(one_line_errors(command))
