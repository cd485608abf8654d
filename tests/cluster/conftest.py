"""A real Dask scheduler and workers, as processes that can reach nothing but this machine's loopback."""

import json
import subprocess
import sys
import time

import pytest

# Runs a module as `python -m` would, and ends the process if it binds or connects anywhere else.
ON_LOOPBACK = """
import os, runpy, sys

def guard(event, arguments):
    if event in ("socket.bind", "socket.connect") and isinstance(arguments[1], tuple):
        if arguments[1][0] != "127.0.0.1" or (event == "socket.bind" and sys.argv[0].endswith("__main__.py")):
            print("refused:", event, arguments[1], file=sys.stderr, flush=True)
            os._exit(99)

sys.addaudithook(guard)
runpy.run_module(sys.argv.pop(1), run_name="__main__", alter_sys=True)
"""
LOCAL_ONLY = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"


def wait_until(holds):
    deadline = time.monotonic() + 120
    while not holds():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.01)


class Cluster:
    wait_until = staticmethod(wait_until)

    def __init__(self, folder):
        self.folder, self.processes, self.workers = folder, [], []
        contact = folder / "scheduler.json"
        self.scheduler = self.start(
            "distributed.cli.dask_scheduler", *LOCAL_ONLY, "--port", 0, "--scheduler-file", contact
        )
        wait_until(lambda: contact.exists() and contact.read_text().endswith("}"))
        self.address = json.loads(contact.read_text())["address"]

    def start(self, module, *arguments):
        """`linkcast` itself may bind no port at all."""
        command = [sys.executable, "-c", ON_LOOPBACK, module, *map(str, arguments)]
        with (self.folder / f"{len(self.processes)}.log").open("w") as log:
            self.processes.append(subprocess.Popen(command, stdout=log, stderr=log, cwd=self.folder))
        return self.processes[-1]

    def add_worker(self):
        options = "--no-nanny", "--nthreads", 1, "--local-directory", self.folder
        self.workers.append(self.start("distributed.cli.dask_worker", self.address, *LOCAL_ONLY, *options))

    def close(self):
        for process in self.processes:
            process.kill()
            process.wait()


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    pytest.importorskip("distributed")
    running = Cluster(tmp_path_factory.mktemp("cluster"))
    try:
        running.add_worker()
        running.add_worker()
        yield running
    finally:
        running.close()
