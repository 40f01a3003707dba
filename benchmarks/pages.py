"""Tables, and their places in the manual."""

import re
from pathlib import Path


def table(header, rows):
    """A Markdown table."""
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows])


def rewrite(page, kind, blocks):
    """Put each block between `<!-- kind: its name -->` and `<!-- end -->` in a page of docs/."""
    path = Path(__file__).parents[1] / "docs" / page
    marked = re.compile(rf"(<!-- {kind}: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)
    text = marked.sub(lambda m: f"{m[1]}{blocks[m[2]]}\n{m[3]}", path.read_text("utf-8"))
    path.write_text(text, "utf-8")
