"""Commands take their flags in groups, as dataclasses; Typer takes them one by one."""

import inspect
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import is_dataclass
from functools import wraps
from typing import Any


def _device(name: Any) -> AbstractContextManager[None]:
    if name == "auto":  # the default, which need not load the models
        return nullcontext()
    from linkcast.models.neural.device import device

    return device(name)


def with_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer the fields of a command's dataclass parameters as its own, and apply those of the run."""
    parameters = inspect.signature(command).parameters
    groups: dict[str, Any] = {
        name: it.annotation for name, it in parameters.items() if is_dataclass(it.annotation)
    }
    members = {name: inspect.signature(group).parameters for name, group in groups.items()}
    flat = [
        it for name, own in parameters.items() for it in (members[name].values() if name in groups else [own])
    ]

    @wraps(command)
    def run(**values: Any) -> None:
        from linkcast.kernels.pool import threads

        with threads(values.get("threads")), _device(values.get("device", "auto")):
            built = {
                name: group(**{key: values.pop(key) for key in members[name]})
                for name, group in groups.items()
            }
            command(**built, **values)

    run.__signature__ = inspect.Signature([it.replace(kind=it.KEYWORD_ONLY) for it in flat])  # type: ignore[attr-defined]
    run.__annotations__ = {it.name: it.annotation for it in flat}
    return run
