"""The examples in the manual run as written, each page from an empty folder."""

import re
import shlex
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
# Shell examples on these pages need a data set or a cluster, so only their Python runs.
PYTHON_ONLY = ["docs/coauthors.md"]
PAGES = [
    *PYTHON_ONLY,
    "README.md",
    "CONTRIBUTING.md",
    *(
        f"docs/{name}.md"
        for name in ("guide", "models", "comparing", "model-files", "formats", "neural", "scaling")
    ),
]


@pytest.mark.parametrize("page", PAGES)
def test_examples_run(page, cli):
    blocks = re.findall(r"^```(python|sh)\n(.*?)^```", (ROOT / page).read_text("utf-8"), re.M | re.S)
    assert blocks
    names = {"__name__": __name__}
    for language, code in blocks:
        if language == "python":
            exec(compile(code, page, "exec"), names)
        if language == "python" or page in PYTHON_ONLY:
            continue
        for line in code.replace("\\\n", " ").splitlines():
            program, *arguments = shlex.split(line, comments=True)
            run = cli(*arguments)
            assert (program, run.code) == ("linkcast", 0), run.err


@pytest.mark.parametrize(
    "page", sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]), ids=lambda it: it.name
)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
