"""The `wellposed` command.

Nothing that is slow to import is imported before it is used, so that `--help` appears at once.
"""

import importlib
import pkgutil
from typing import Annotated

import typer

import wellposed
from wellposed.cli import commands
from wellposed.cli.command import command
from wellposed.cli.demo import demo
from wellposed.cli.errors import one_line_errors
from wellposed.cli.paper import paper

app = typer.Typer(
    help="Recover x from y = A x + noise, with no tuning: iterate, and stop where the data say.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


@app.callback(invoke_without_command=True)
def _options(
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    if version:
        typer.echo(f"wellposed {wellposed.__version__}")
        raise typer.Exit


for name in (module.name for module in pkgutil.iter_modules(commands.__path__)):
    reader = getattr(importlib.import_module(f"{commands.__name__}.{name}"), name)
    app.command()(one_line_errors(command(reader)))
for display in (demo, paper):
    app.command()(one_line_errors(display))
