"""Run the command as `python -m wellposed`."""

from wellposed.cli import app

app(prog_name="wellposed")
