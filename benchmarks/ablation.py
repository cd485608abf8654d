"""What each family of features adds to `auto`: recall@10 without it, over recall@10 with everything."""

from harness import data_set, line

import linkcast as lc

FAMILIES = {
    "paths": "paths",
    "overlap, circles": "overlap+circles",
    "similarity": "similarity",
    "distance, position, diffusion": "distance+position+diffusion",
    "direction, reciprocity": "direction+reciprocity",
    "recency": "recency",
    "strength": "strength",
    "attributes, likeness, surroundings": "attributes+likeness+surroundings",
}
GRAPHS = {
    "yeast": {},
    "drug-target": {"bipartite": True},
    "cora": {"features": data_set("cora") / "features.npz"},
    "bitcoin-otc": {"directed": True},
}


def applies(family: str, graph: lc.Graph) -> bool:
    needs = {
        "overlap": not graph.bipartite,
        "direction": graph.directed,
        "recency": graph.dated,
        "strength": graph.rows.weight is not None,
        "attributes": graph.nodes.have_attributes,
    }
    return needs.get(family.split("+")[0], True)


def column(name: str) -> list[str]:
    graph = lc.read(data_set(name) / "edges.csv", **GRAPHS[name])
    models = {label: f"auto:without={family}" for label, family in FAMILIES.items() if applies(family, graph)}
    recall = dict(lc.compare(graph, ["auto", *models.values()]).table.select("model", "recall@10").rows())
    changes = [f"{recall[models[it]] / recall['auto'] - 1:+.1%}" if it in models else "" for it in FAMILIES]
    return [name, "---", f"{recall['auto']:.3f}", *changes]


for cells in zip(["Left out", "---", "nothing (recall@10)", *FAMILIES], *map(column, GRAPHS), strict=True):
    line(*cells)
