"""Files and frames in, files out."""

from linkcast.io.output import check_output, replacing, writing_to
from linkcast.io.pairs import read_names, read_pairs
from linkcast.io.reader import read
from linkcast.io.writers import write_table

__all__ = ["check_output", "read", "read_names", "read_pairs", "replacing", "write_table", "writing_to"]
