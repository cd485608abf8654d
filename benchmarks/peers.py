"""The heuristics as other libraries compute them. Each function returns a job to be timed."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import scipy.sparse as sp

from linkcast import Graph
from linkcast.kernels.pool import thread_count

Job = Callable[[], object]

NETWORKIT = {
    "common_neighbors": "CommonNeighborsIndex",
    "adamic_adar": "AdamicAdarIndex",
    "resource_allocation": "ResourceAllocationIndex",
    "jaccard": "JaccardIndex",
    "salton": "NeighborhoodDistanceIndex",
    "preferential_attachment": "PreferentialAttachmentIndex",
    "total_neighbors": "TotalNeighborsIndex",
}
BLOCK = 50


def networkit(model: str, graph: Graph, pairs: np.ndarray) -> Job:
    """A score for each row of node numbers."""
    import networkit as nk

    nk.setNumberOfThreads(thread_count())
    network, listed = nk.Graph(graph.size), list(map(tuple, pairs.tolist()))
    network.addEdges(tuple(end.astype(np.uint64) for end in graph.links))
    return lambda: getattr(nk.linkprediction, NETWORKIT[model])(network).runOn(listed)


def networkx(model: str, graph: Graph, pairs: np.ndarray) -> Job:
    """The shortest path of each row of node numbers, searched from both ends."""
    import networkx as nx

    network, listed = nx.empty_graph(graph.size), pairs.tolist()
    network.add_edges_from(np.column_stack(graph.links).tolist())

    def steps(source: int, target: int) -> int:
        try:
            return nx.shortest_path_length(network, source, target)
        except nx.NetworkXNoPath:
            return 0

    return lambda: [steps(*pair) for pair in listed]


def sparse_dot_topn(model: str, graph: Graph, sources: np.ndarray) -> Job:
    """The sources' top ten by Adamic-Adar. It is excused from dropping known links."""
    from sparse_dot_topn import sp_matmul_topn

    matrix, through = graph.matrix(), 1 / np.log(np.maximum(graph.degree, 2), dtype=np.float32)
    rows, weighted = sp.csr_matrix(matrix[sources]), sp.csr_matrix(sp.diags_array(through) @ matrix)
    return lambda: sp_matmul_topn(rows, weighted, top_n=10, n_threads=thread_count())


def scipy(model: str, graph: Graph, sources: np.ndarray) -> Job:
    """The sources' top ten: sparse blocks of rows are multiplied on all threads, and each row partitioned."""
    matrix, degree = graph.matrix(), np.maximum(graph.degree, 1).astype(np.float32)
    damped, walk = ((sp.diags_array(it) @ matrix).tocsr() for it in (degree**-0.5, 0.85 / degree))

    def katz(block: np.ndarray) -> sp.csr_array:
        one = matrix[block]
        return (0.05**2 * one + 0.05**3 * (one @ matrix)) @ matrix

    def l3(block: np.ndarray) -> sp.csr_array:
        return matrix[block] @ damped @ damped

    def rooted_pagerank(block: np.ndarray) -> sp.csr_array:
        """The same pushes as ours, to the same tolerance, a round at a time."""
        first = walk[block]
        waiting = first @ walk
        visits = first + waiting
        while True:
            moving = waiting.copy()
            moving.data[moving.data <= 1e-4 * degree[moving.indices]] = 0
            moving.eliminate_zeros()
            if not moving.nnz:
                return visits + sp.diags_array(degree[block]) @ visits @ sp.diags_array(1 / degree)
            arrived = moving @ walk
            visits, waiting = visits + arrived, waiting - moving + arrived

    def best(block: np.ndarray) -> np.ndarray:
        scores = {"katz": katz, "l3": l3, "rooted_pagerank": rooted_pagerank}[model](block).toarray()
        scores[matrix[block].nonzero()] = scores[np.arange(len(block)), block] = 0
        return np.argpartition(-scores, 10, axis=1)[:, :10]

    def job() -> list[np.ndarray]:
        with ThreadPoolExecutor(thread_count()) as pool:
            return list(pool.map(best, np.array_split(sources, -(-len(sources) // BLOCK))))

    return job
