"""`linkcast embed`."""

from typing import Annotated

from typer import Option

from linkcast.cli.flags import ModelFlags, Out, RunFlags
from linkcast.cli.graph_flags import GraphFlags
from linkcast.cli.terminal import deliver


def embed(
    flags: GraphFlags,
    run: RunFlags,
    model: Annotated[
        str | None, Option(metavar="NAME[:KEY=VALUE,...]", help="gae or vgae.", show_default="vgae")
    ] = None,
    out: Out = None,
) -> None:
    """Write a vector per node, whose inner products rank links."""
    from linkcast.api.embeddings import require_embeddings
    from linkcast.io import check_output
    from linkcast.io.write.tables import TABLE_SUFFIXES
    from linkcast.models import resolve

    check_output(out, flags.inputs, TABLE_SUFFIXES)
    if not flags.is_saved_model:
        model = model or "vgae"
        require_embeddings(resolve(model))
    _, fitted = ModelFlags(model).open(flags, run)
    deliver([fitted().embeddings()], out)
