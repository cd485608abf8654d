"""Files and frames in, files out."""

from linkcast.io.pairs import read_names, read_pairs
from linkcast.io.read import read
from linkcast.io.write.output import check_output, replacing, writing_to
from linkcast.io.write.tables import write_table

__all__ = ["check_output", "read", "read_names", "read_pairs", "replacing", "write_table", "writing_to"]
