"""What commands do around their files: they hold a folder of shards, and let no file cost another."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from linkcast.cli.flags import ModelFlags, RunFlags
from linkcast.cli.graph_flags import GraphFlags
from linkcast.cli.terminal import say
from linkcast.errors import LinkcastError

if TYPE_CHECKING:
    from linkcast.graph import Graph


class Outputs:
    """A command's files. One that had to be kept under another name is an error only after the others."""

    def __init__(self) -> None:
        self._misplaced: list[str] = []

    def __enter__(self) -> "Outputs":
        return self

    @contextmanager
    def one(self) -> Iterator[None]:
        from linkcast.io.write.output import Misplaced

        try:
            yield
        except Misplaced as error:
            self._misplaced.append(str(error))

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        if error is not None:
            for message in self._misplaced:
                say(message, "red")
        elif self._misplaced:
            raise LinkcastError(*self._misplaced)


@contextmanager
def holding(
    shards: Path | None, flags: GraphFlags, model: ModelFlags, run: RunFlags
) -> Iterator[Callable[["Graph", object], None]]:
    """Keep other runs out of the folder. Yields a check of the graph and the request, for before training."""
    if shards is None:
        yield lambda graph, request: None
        return
    from linkcast.api.shards import reserved
    from linkcast.models import resolve

    def check(graph: "Graph", request: object) -> None:
        if not flags.is_saved_model and model.saved is None:
            settings = {**vars(model), "model": resolve(model.model or "auto").spec, "seed": run.seed}
            reservation.announce(graph, request, settings)

    with reserved(shards) as reservation:
        yield check
