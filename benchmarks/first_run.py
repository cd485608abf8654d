"""What the first `linkcast predict` on a machine spends compiling, and how long `--help` takes."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from harness import seconds

import linkcast as lc

with tempfile.TemporaryDirectory() as folder:
    edges = Path(folder) / "edges.csv"
    lc.synthetic.collaborations(300).write_csv(edges)

    def run(*arguments: object) -> None:
        command = [sys.executable, "-m", "linkcast", *map(str, arguments)]
        subprocess.run(
            command, env={**os.environ, "NUMBA_CACHE_DIR": folder}, capture_output=True, check=True
        )

    first, later = (seconds(lambda: run("predict", edges), 1, warm=False) for _ in range(2))
    print(f"First predict {first:.1f} s, second {later:.1f} s: compiling takes {first - later:.1f} s.")
    print(f"--help takes {seconds(lambda: run('--help')):.2f} s.")
