"""The citation graphs Cora, CiteSeer and PubMed, as packaged by Yang, Cohen and Salakhutdinov (2016).

Each is downloaded once, checked against its checksums and cached. Node i is row i of the features.
"""

import os
import pickle
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from linkcast import progress
from linkcast.errors import LinkcastError, did_you_mean
from linkcast.graph import Graph, Reading, build_graph

HOME = "https://github.com/kimiyoung/planetoid/raw/master/data/"

_SHA256 = {
    "cora": {
        "graph": "58f13302f39dde8852dad6fe6d15b89b077b6d7f837626bce671ef80344b383d",
        "allx": "9419ba2f26f5c35243db64aba110e0f35a04851609e0dc5433450676ca6b8543",
        "tx": "b9afbaa4a400df991f6f02ef677e1e44da55ffc04801fd02f9e673987829226a",
        "test.index": "297ce89af2b51a6a194181c7dbe1796c6a1cf9cd9349a88383b1b1e227867875",
    },
    "citeseer": {
        "graph": "d79a4ef9d3e7169aee8946145f6b7306e35bc79bffad26346cfb94e10e9912a7",
        "allx": "2ac30345d95c9ec933a817ee0bdd6a5f077f8c184a20e696910192d534414668",
        "tx": "539a8906a2da97628d212f2fdd668c109a8b3f0d36574b59e5d3fd5b5303da21",
        "test.index": "2af990671580b6b2df5d158d1038f8292e30c9cd821b5453f399659b25b723d4",
    },
    "pubmed": {
        "graph": "5b89f0036ca22909471f1e6558eb42fa06e0c730a577bde5b058b40638f81dc9",
        "allx": "508e538e2abdccdd54c4d3e9f49d638b4af7107d85845f66ddea5a5152658b7e",
        "tx": "4eb5f5d0f30f26497eb0ac6ac9719d09c67e284f1ed0385c93f3ef27a671da3d",
        "test.index": "b101d421688bbaecbd82e8a18f1e282378d6830f3a37666f28ebc47f844341b5",
    },
}
NAMES = tuple(_SHA256)


def cora() -> Graph:
    """2,708 papers on machine learning, 5,278 citations and 1,433 words."""
    return load("cora")


def citeseer() -> Graph:
    """3,327 papers on computer science, 4,552 citations and 3,703 words."""
    return load("citeseer")


def pubmed() -> Graph:
    """19,717 papers on diabetes, 44,324 citations and 500 words."""
    return load("pubmed")


def load(name: str) -> Graph:
    """A data set by name. LINKCAST_CACHE names another folder to keep it in, LINKCAST_MIRROR another home."""
    from scipy.sparse import csr_array, vstack

    if (name := name.lower()) not in _SHA256:
        raise LinkcastError(
            f"There is no data set {name!r}.{did_you_mean(name, NAMES)} Choose from {', '.join(NAMES)}."
        )
    paths = _fetch(name)
    cited = _unpickle(paths["graph"])
    pairs = np.array(sorted({(min(u, v), max(u, v)) for u, others in cited.items() for v in others}))
    # The test papers' rows come last and shuffled; a few of CiteSeer's have no row at all.
    rows = vstack([_unpickle(paths[part]).matrix() for part in ("allx", "tx")]).tocoo()
    tested = np.array(paths["test.index"].read_text().split(), int)
    node_of_row = np.concatenate([np.arange(rows.shape[0] - len(tested)), tested])
    size = max(len(cited), int(node_of_row.max()) + 1)
    return build_graph(
        pl.Series(pairs[:, 0]),
        pl.Series(pairs[:, 1]),
        nodes=pl.int_range(size, eager=True).to_frame(),
        features=csr_array((rows.data, (node_of_row[rows.row], rows.col)), (size, rows.shape[1])),
        reading=Reading(decisions=(f"This is the public data set {name}, from {paths['graph'].parent}.",)),
    )


def _fetch(name: str) -> dict[str, Path]:
    import pooch

    folder = Path(os.environ.get("LINKCAST_CACHE") or pooch.os_cache("linkcast")).expanduser()
    home = os.environ.get("LINKCAST_MIRROR", HOME).rstrip("/") + "/"
    files = {f"ind.{name}.{part}": checksum for part, checksum in _SHA256[name].items()}
    store = pooch.create(folder, home, registry=files)
    if not all((folder / file).exists() for file in files):
        progress.note(f"Downloading {name} to {folder}; later runs skip this.")
    level = pooch.get_logger().level
    pooch.get_logger().setLevel("WARNING")
    try:
        return {file.split(".", 2)[2]: Path(store.fetch(file)) for file in files}
    except (OSError, ValueError) as error:
        cause = "a file did not match its checksum" if "hash" in str(error) else type(error).__name__
        raise LinkcastError(
            f"{name} could not be downloaded ({cause}). Fetch {', '.join(files)} from {home} "
            f"and put them in {folder}."
        ) from error
    finally:
        pooch.get_logger().setLevel(level)


class _Sparse:
    """Stands in for SciPy's matrix class, so that unpickling only sets its fields."""

    def matrix(self) -> Any:
        from scipy.sparse import csr_array

        fields = vars(self)
        matrix = csr_array((fields["data"], fields["indices"], fields["indptr"]), fields["_shape"])
        matrix.check_format(full_check=True)
        return matrix


class _ArraysOnly(pickle.Unpickler):
    """A pickle may call whatever it names; here it may name only arrays and plain containers."""

    def find_class(self, module: str, name: str) -> Any:
        allowed = {
            ("numpy", "ndarray"): np.ndarray,
            ("numpy", "dtype"): np.dtype,
            ("numpy.core.multiarray", "_reconstruct"): np.empty(0).__reduce__()[0],
            ("scipy.sparse.csr", "csr_matrix"): _Sparse,
            ("collections", "defaultdict"): defaultdict,
            ("__builtin__", "list"): list,
            ("_codecs", "encode"): str.encode,  # how later Pythons spell an array's bytes
        }
        if (module, name) not in allowed:
            raise LinkcastError(f"A data set's file asks for {module}.{name}, which is not an array type.")
        return allowed[module, name]


def _unpickle(path: Path) -> Any:
    with path.open("rb") as file:
        return _ArraysOnly(file, encoding="latin1").load()
