"""A fitted model's node embeddings as a table."""

from typing import TYPE_CHECKING, cast

import numpy as np
import polars as pl

from linkcast.errors import LinkcastError
from linkcast.evaluation.tuning import untuned
from linkcast.models import Model, Scorer
from linkcast.models.neural.settings import GAE

if TYPE_CHECKING:
    from linkcast.models.neural.autoencoders import EmbeddingScorer


def require_embeddings(model: Model) -> None:
    if not isinstance(model, GAE):
        raise LinkcastError(f"{model.name} has no node embeddings to export. Use gae or vgae.")


def embedding_table(model: Model, scorer: Scorer) -> pl.DataFrame:
    """Columns: node, side if the graph has two, then z0, z1, ...; if directed, out0, ... and in0, ..."""
    require_embeddings(untuned(model, scorer.state)[0])
    nodes = scorer.graph.nodes
    columns = [nodes.ids(np.arange(len(nodes))).alias("node")]
    if scorer.graph.bipartite:
        columns.append(pl.Series("side", np.where(nodes.on("target"), "target", "source")))
    for prefix, vectors in cast("EmbeddingScorer", scorer).embeddings.items():
        columns += [pl.Series(f"{prefix}{index}", values.copy()) for index, values in enumerate(vectors.T)]
    return pl.DataFrame(columns)
