"""Which reader an input goes to."""

from typing import Any

from linkcast.io.header import with_header
from linkcast.io.links import Links, links_of_table
from linkcast.io.options import Options
from linkcast.io.tables import read_table


def links_of(data: Any, options: Options, bipartite: bool) -> Links:
    return links_of_table(with_header(read_table(data, "the data", options), options, "links"), options)
