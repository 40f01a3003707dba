"""Arrays to and from files, in the format that the file's suffix names."""

from wellposed.files.formats import read
from wellposed.files.output import check_target, replacing, write

__all__ = ["check_target", "read", "replacing", "write"]
