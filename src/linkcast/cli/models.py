"""`linkcast models`."""

from dataclasses import fields

from linkcast.cli.terminal import deliver


def models() -> None:
    """List every model, its settings and the kinds of graph that it takes."""
    import polars as pl

    from linkcast.models.base import spell
    from linkcast.models.registry import model_classes

    rows = [
        {
            "model": kind.name,
            "graphs": "all" if len(kind.kinds) == 3 else ", ".join(kind.kinds),
            "settings": " ".join(f"{it.name}={spell(it.default)}" for it in fields(kind) if it.repr),
            "about": (kind.__doc__ or "").partition("\n")[0],
        }
        for kind in model_classes()
    ]
    deliver([pl.DataFrame(rows)], None)
