"""Compiled kernels last from run to run, but not past an upgrade."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import linkcast

HELPER = "from linkcast.kernels.jit import helper\n@helper\ndef inner():\n    return {}\n"
KERNEL = """
from linkcast.kernels.inner import inner
from linkcast.kernels.jit import kernel
@kernel
def outer():
    return inner()
"""
CALL = "from linkcast.kernels.outer import outer; print(outer(), len(outer.stats.cache_hits))"


@pytest.fixture
def kernels(tmp_path):
    """The kernels of a copy of the package, with one more, whose helper is in another file."""
    shutil.copytree(Path(linkcast.__file__).parent, tmp_path / "linkcast", ignore=lambda *_: ["__pycache__"])
    (tmp_path / "linkcast/kernels/outer.py").write_text(KERNEL)
    (tmp_path / "linkcast/kernels/inner.py").write_text(HELPER.format(1))
    return tmp_path / "linkcast/kernels"


def result_and_hits(kernels, first=""):
    settings = {"PYTHONPATH": str(kernels.parents[1]), "NUMBA_CACHE_DIR": ""}
    printed = subprocess.check_output([sys.executable, "-B", "-c", first + CALL], env=os.environ | settings)
    return tuple(map(int, printed.split()))


def test_a_change_to_a_helper_compiles_again_and_drops_the_old_code(kernels):
    assert [result_and_hits(kernels) for _ in range(2)] == [(1, 0), (1, 1)]
    (kernels / "inner.py").write_text(HELPER.format(2))
    assert result_and_hits(kernels) == (2, 0)
    assert len(list(kernels.glob("__pycache__/*.nbc"))) == 1


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX limits")
def test_a_cache_on_a_full_disk_does_not_stop_the_run(kernels):
    full = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)); "
    assert result_and_hits(kernels, full) == (1, 0)
