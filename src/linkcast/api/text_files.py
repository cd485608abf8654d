"""Pages and other text go to a file whole or not at all."""

import os
from pathlib import Path

from linkcast.io import check_output, replacing

Where = str | os.PathLike[str]

PAGE_SUFFIXES = (".html", ".htm")


def write_text(text: str, path: Where | None, suffixes: tuple[str, ...]) -> str:
    if path is not None:
        check_output(Path(path), suffixes=suffixes)
        with replacing(Path(path)) as temporary:
            temporary.write_bytes(text.encode(errors="replace"))
    return text
