"""The data sets, from a server on this machine."""

import hashlib
import pickle
import threading
from collections import defaultdict
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import numpy as np
import pytest
from scipy import sparse

import linkcast as lc
from linkcast import datasets


class Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """The folder that stands in for the public home."""
    (folder := tmp_path / "home").mkdir()
    with HTTPServer(("127.0.0.1", 0), partial(Quiet, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv("LINKCAST_MIRROR", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("LINKCAST_CACHE", str(tmp_path / "cache"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield folder
        server.shutdown()


def old_pickle(value):
    """Under the module names of the libraries that wrote the real files."""
    data = pickle.dumps(value, 2)
    return data.replace(b"numpy._core", b"numpy.core").replace(b"sparse._csr", b"sparse.csr")


@pytest.fixture
def publish(home, monkeypatch):
    """Puts four papers in Cora's place. Paper 2 has no words, and the test papers are shuffled."""

    def put(**changes):
        parts = {
            "graph": old_pickle(defaultdict(list, {0: [1, 1], 1: [0, 3], 2: [], 3: [1]})),
            "allx": old_pickle(sparse.csr_matrix(np.float32([[1, 0]]))),
            "tx": old_pickle(sparse.csr_matrix(np.float32([[3, 3], [0, 2]]))),
            "test.index": b"3\n1\n",
        } | changes
        for part, content in parts.items():
            (home / f"ind.cora.{part}").write_bytes(content)
        sums = {part: hashlib.sha256(content).hexdigest() for part, content in parts.items()}
        monkeypatch.setitem(datasets._SHA256, "cora", sums)

    return put


def test_a_data_set_is_fetched_once_and_serves_as_a_graph(publish, home, rows, cli):
    publish()
    graph = lc.datasets.cora()
    assert rows(graph) == [(0, 1), (1, 3)]
    assert graph.nodes.features.toarray().tolist() == [[1, 0], [0, 2], [0, 0], [3, 3]]
    for file in home.iterdir():
        file.unlink()
    assert '"nodes": 4, "links": 2' in cli("inspect", "Cora", "--json").out


def test_without_the_files_it_says_what_to_put_where(tmp_path):
    with pytest.raises(
        lc.LinkcastError, match=r"ind\.pubmed\.graph, ind\.pubmed\.allx.*127\.0\.0\.1"
    ) as refusal:
        lc.datasets.pubmed()
    assert str(tmp_path / "cache") in str(refusal.value)


def test_a_changed_file_is_refused(publish, home):
    publish()
    (home / "ind.cora.tx").write_bytes(b"other")
    with pytest.raises(lc.LinkcastError, match="checksum"):
        lc.datasets.cora()


def test_a_pickle_may_hold_only_arrays(publish):
    publish(graph=pickle.dumps(print, 2))
    with pytest.raises(lc.LinkcastError, match="print, which is not an array type"):
        lc.datasets.cora()


def test_the_real_cora(home, data, rows):
    for file in (data / "cora" / "planetoid").iterdir():
        (home / file.name).write_bytes(file.read_bytes())
    graph = lc.datasets.cora()
    assert (graph.size, graph.link_count) == (2708, 5278)
    assert (graph.link_keys == lc.read(data / "cora" / "edges.csv").link_keys).all()
    assert (graph.nodes.features != sparse.load_npz(data / "cora" / "features.npz")).nnz == 0
