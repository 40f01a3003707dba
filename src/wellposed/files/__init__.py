"""Arrays, tables and scans to and from files, in the format that the file's suffix names."""

from wellposed.files.output import check_target, check_writable, replacing, write, write_columns
from wellposed.files.scan import ScanFile, read_scan
from wellposed.files.sources import Loaded, load, path_of, read, read_table
from wellposed.files.table import Table
