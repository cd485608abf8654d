"""Pages and other text go to a file whole or not at all."""

from linkcast.io import writing_to
from linkcast.io.files import Where as Where

PAGE_SUFFIXES = (".html", ".htm")


def write_text(text: str, path: Where | None, suffixes: tuple[str, ...]) -> str:
    if path is not None:
        with writing_to(path, suffixes) as temporary:
            temporary.write_bytes(text.encode(errors="replace"))
    return text
