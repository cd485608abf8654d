import pytest

import linkcast as lc


@pytest.fixture
def saved(tmp_path):
    """Writes text or bytes to a file, and gives its path."""

    def save(content, name="links.csv", encoding="utf-8"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return path

    return save


@pytest.fixture
def read(saved):
    return lambda content, **options: lc.read(saved(content), **options)


@pytest.fixture(scope="session")
def rows():
    """Gives a graph's rows as sorted tuples: the two ids, then any weight and time."""

    def rows_of(graph):
        ends = [graph.nodes.ids(end).to_list() for end in (graph.rows.source, graph.rows.target)]
        values = [column.tolist() for column in (graph.rows.weight, graph.rows.time) if column is not None]
        return sorted(zip(*ends, *values, strict=True), key=str)

    return rows_of
