"""Run the benchmarks, each in a process of its own: python benchmarks [NAME ...]."""

import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).parent
SHARED = {"__main__", "harness", "neural_peers", "peers", "shapes", "worker"}

names = sys.argv[1:] or sorted({script.stem for script in HERE.glob("*.py")} - SHARED)
failed = []
for name in names:
    print(f"\n## {name}\n", flush=True)
    if subprocess.call([sys.executable, HERE / f"{name}.py"]):
        failed.append(name)
sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)
