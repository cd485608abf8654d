"""How large an input may be. Each limit lies well above real graphs, and stops a small file posing as one."""

from linkcast.errors import LinkcastError
from linkcast.memory import require_memory

NAME_BYTES = 10_000
LINE_BYTES = 64 << 20  # of a file that is read line by line
COLUMNS = 20_000
NODES = 100_000_000
AUTHORS = 200  # of one paper, whose rows grow as the square of them
XML_DEPTH = 100
UNPACKED_BYTES = 16 << 30

# Edge lists shrink 3 to 30 times; only a file of one thing repeated shrinks much further.
_PACKING_RATIO = 200
_ALWAYS_UNPACKED = 32 << 20

# Empty cells and nodes without links cost memory but no input, so the input's size bounds them too.
_CELLS_PER_BYTE = 4
_ALWAYS_CELLS = 2_000_000
_NODES_PER_LINK = 100
ALWAYS_NODES = 1_000_000

_BYTES_TO_NUMBER_A_ROW = 36


def unpacked_limit(packed_bytes: int) -> int:
    """How many bytes a compressed file of this size may hold."""
    return min(UNPACKED_BYTES, max(_ALWAYS_UNPACKED, _PACKING_RATIO * packed_bytes))


def check_unpacked(label: str, size: int, packed_bytes: int) -> None:
    if size > (limit := unpacked_limit(packed_bytes)):
        raise LinkcastError(
            f"{label} unpacks to more than {limit >> 20:,} MiB, the limit for a file of its size. "
            "If it is sound, unpack it and give it as CSV."
        )


def check_room(label: str, size: int, rows: int = 0) -> None:
    """Refuse to hold `size` more bytes of an input, and to make links of its rows, unless both fit."""
    way_out = "Give fewer rows or columns, or use a machine with more memory."
    require_memory(size + _BYTES_TO_NUMBER_A_ROW * rows, f"Reading {label}", way_out)


def check_line(label: str, size: int) -> None:
    if size > LINE_BYTES:
        raise LinkcastError(
            f"{label} has a line of more than {LINE_BYTES >> 20} MiB, the limit. Give a line per paper."
        )


def check_columns(label: str, count: int) -> None:
    if count > COLUMNS:
        raise LinkcastError(
            f"{label} has {count:,} columns; the limit is {COLUMNS:,}. "
            "Give a row per link, and wide node attributes as --features."
        )


def check_cells(label: str, rows: int, columns: int, size: int) -> None:
    check_columns(label, columns)
    if rows * columns > max(_ALWAYS_CELLS, _CELLS_PER_BYTE * size):
        raise LinkcastError(
            f"{label} spans {rows:,} rows and {columns:,} columns, nearly all empty: past the limit. "
            "Remove the stray cells, and give a row per link."
        )


def check_nodes(label: str, count: int, links: int, *, described: bool = False) -> None:
    """Refuse a declared number of nodes before making them. Nodes `described` one by one cost more."""
    always = ALWAYS_NODES // 10 if described else ALWAYS_NODES
    if count > (limit := min(NODES, max(always, _NODES_PER_LINK * links))):
        raise LinkcastError(
            f"{label} declares {count:,} nodes; for its size the limit is {limit:,}. "
            "Give the links as a table, whose ids may be any numbers."
        )
