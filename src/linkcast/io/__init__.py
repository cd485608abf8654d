"""Files and frames in, files out."""

from linkcast.io.output import check_output, replacing, write_table
from linkcast.io.pairs import read_names, read_pairs
from linkcast.io.reader import read

__all__ = ["check_output", "read", "read_names", "read_pairs", "replacing", "write_table"]
