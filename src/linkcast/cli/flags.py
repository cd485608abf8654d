"""Flags that several commands share, each declared once."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Option

import linkcast
from linkcast.cli.graph_flags import GraphFlags
from linkcast.cli.terminal import say
from linkcast.errors import LinkcastError

if TYPE_CHECKING:
    from linkcast.api.predictor import Predictor
    from linkcast.graph import Graph

Out = Annotated[
    Path | None, Option("--out", "-o", help="Write the result here, in the format of its extension.")
]
Report = Annotated[
    Path | None, Option(metavar="FILE.html", help="Also write a page that works offline.", show_default=False)
]
Shards = Annotated[
    Path | None,
    Option(
        metavar="DIR", help="Write Parquet files into this folder. A second run goes on where one stopped."
    ),
]
Cluster = Annotated[
    str | None, Option(metavar="ADDRESS", help="Have the workers of this Dask scheduler write the shards.")
]
Tune = Annotated[
    bool | None, Option("--tune", help="Search the settings left at their defaults, on held-out links.")
]
Trials = Annotated[int | None, Option(min=2, metavar="N", help="How many --tune tries.", show_default="12")]


def check_shard_flags(shards: Path | None, cluster: str | None, out: Path | None) -> None:
    if shards is None and cluster is not None:
        raise LinkcastError("--cluster needs --shards, a folder that all its workers can write to.")
    if shards is not None and out is not None:
        raise LinkcastError("--shards and --out both say where the rows go. Keep one.")
    if shards is not None:
        from linkcast.api.shards import check_shards
        from linkcast.io.files import expanded

        check_shards(expanded(shards), cluster)


def trials_asked(tune: bool | None, trials: int | None) -> int | None:
    from linkcast.evaluation.tuning import TRIALS

    if trials and not tune:
        raise LinkcastError("--trials needs --tune.")
    return (trials or TRIALS) if tune else None


@dataclass(frozen=True)
class RunFlags:
    seed: Annotated[int, Option(min=0, help="The same seed gives the same result.")] = 0
    threads: Annotated[int | None, Option(min=1, help="By default, every core. It changes no result.")] = None
    device: Annotated[
        Literal["auto", "cpu", "cuda"], Option(help="Where networks train; auto takes a GPU if there is one.")
    ] = "auto"


@dataclass(frozen=True)
class ModelFlags:
    model: Annotated[
        str | None,
        Option(
            metavar="NAME[:KEY=VALUE,...]",
            help="One of `linkcast models`, or a saved .linkcast model to apply to GRAPH.",
            show_default="auto",
        ),
    ] = None
    missing: Annotated[
        float | None,
        Option(
            help="Without dates: the share of true links that probabilities take to be missing.",
            show_default="0.1",
        ),
    ] = None
    horizon: Annotated[
        str | None,
        Option(
            help="With dates: how far ahead probabilities look, such as '90 days'.",
            show_default="the span of the latest fifth of the rows",
        ),
    ] = None
    tune: Tune = None
    trials: Trials = None

    @property
    def saved(self) -> str | None:
        """The model file that --model names, if it does."""
        return self.model if self.model is not None and self.model.lower().endswith(".linkcast") else None

    def fit(self, graph: "Graph", run: RunFlags) -> "Predictor":
        from linkcast.api.predictor import fit
        from linkcast.evaluation.backtest import require_room_to_backtest
        from linkcast.evaluation.tuning import Tuned
        from linkcast.models import resolve

        model = resolve(self.model or "auto")
        require_room_to_backtest(graph, model)  # before the training, not after
        given: dict[str, Any] = {key: value for key, value in vars(self).items() if value is not None}
        if trials := trials_asked(given.pop("tune", None), given.pop("trials", None)):
            given["model"] = Tuned(model, trials)
        return fit(graph, seed=run.seed, **given)

    def open(self, flags: GraphFlags, run: RunFlags) -> tuple["Graph", Callable[[], "Predictor"]]:
        """The graph at once and its model on demand, so that other input is checked before the training."""
        from linkcast.models import resolve

        given = {key for key, value in vars(self).items() if value is not None}
        transfer = self.saved is not None and not flags.is_saved_model
        if not flags.is_saved_model and not transfer:
            resolve(self.model or "auto")
            graph = flags.read()
            return graph, lambda: self.fit(graph, run)
        if refused := given - ({"model"} if transfer else set()):
            raise LinkcastError(
                f"A saved model is already fitted: leave --{min(refused)} out, or fit it again."
            )
        predictor = linkcast.load(str(self.model), flags.read()) if transfer else flags.load()
        say(f"Loaded {predictor.model.spec}.")
        return predictor.graph, lambda: predictor
