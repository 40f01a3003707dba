"""Run the command as `python -m wellposed`."""

from wellposed.cli import app

if __name__ == "__main__":
    app(prog_name="wellposed")
