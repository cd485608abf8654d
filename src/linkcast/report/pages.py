"""Templates become pages. Everything that they are given is escaped."""

from functools import cache
from importlib.metadata import version
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from linkcast.errors import counted
from linkcast.graph import Graph


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("linkcast.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    environment.globals.update(counted=counted, version=version("linkcast"))
    return environment


def render(template: str, **values: Any) -> str:
    return _environment().get_template(template).render(**values)


def traits(graph: Graph) -> list[str]:
    """The graph in a few words each."""
    found = [counted(graph.size, "node"), counted(graph.link_count, "link"), graph.kind]
    if (time := graph.rows.time) is not None and graph.clock is not None:
        found.append(f"{graph.clock.show(time.min())} to {graph.clock.show(time.max())}")
    return found
