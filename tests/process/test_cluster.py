"""A real Dask scheduler and two worker processes, on loopback."""

import json
import socket
import subprocess
import sys
import time
from pathlib import Path

import pandas as pd
import pytest
from distributed import Client
from support import BNPREP, SAMPLES, run

LEARN = [SAMPLES / "bodies.csv", "--report", "r.json"]


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.fixture
def cluster():
    def start(*arguments):
        common = [
            "--host",
            "127.0.0.1",
            "--no-dashboard",
            "--dashboard-address",
            "127.0.0.1:0",
            "--scheduler-file",
            "s.json",
        ]
        return subprocess.Popen([sys.executable, "-m", "dask", *arguments, *common], stderr=subprocess.DEVNULL)

    processes = [start("scheduler", "--port", "0")]
    try:
        wait_for(lambda: Path("s.json").exists() and Path("s.json").read_text().endswith("}"))
        processes += [start("worker", "--nthreads", "1", "--no-nanny") for _ in range(2)]
        address = json.loads(Path("s.json").read_text())["address"]
        with Client(address) as client:
            client.wait_for_workers(2, timeout=120)
            yield address, client, processes[1:]
    finally:
        for process in processes:
            process.kill()
            process.wait()


def outputs(*arguments):
    return run(*arguments).data, Path("r.json").read_bytes()


def finished_tasks(client):
    return sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values())


def test_a_cluster_gives_the_same_bytes_even_when_a_worker_dies(cluster):
    address, client, workers = cluster
    priors = ["priors", *LEARN, "--replicates", "20"]
    assert outputs(*priors, "--scheduler", address) == outputs(*priors)
    evaluate = ["evaluate", *LEARN, "--folds", "3", "--method", "quantile,hartemink"]
    assert outputs(*evaluate, "--scheduler", address) == outputs(*evaluate)
    pd.read_csv(LEARN[0]).iloc[:, :6].mask(lambda frame: frame.rank() % 7 == 0).to_csv("gaps.csv", index=False)
    impute, tasks = ["impute", "gaps.csv", "--draws", "2", *LEARN[1:]], finished_tasks(client)
    assert outputs(*impute, "--scheduler", address) == outputs(*impute) and finished_tasks(client) > tasks

    def count(state):
        return client.run_on_scheduler(
            lambda dask_scheduler: sum(t.state == state for t in dask_scheduler.tasks.values())
        )

    bootstrap = ["bootstrap", *LEARN, "--replicates", "600"]
    expected = outputs(*bootstrap)
    process = subprocess.Popen(
        [*BNPREP, *bootstrap, "--scheduler", address], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    )
    wait_for(lambda: count("memory") > 20 and count("processing"))
    workers[0].kill()
    table, errors = process.communicate(timeout=300)
    assert (table, Path("r.json").read_bytes()) == expected and errors == b""


def test_one_worker_with_another_version_is_refused(cluster):
    address, client, _ = cluster
    last = sorted(client.nthreads())[-1]
    client.run(exec, "import bnprep.version; bnprep.version.__version__ = '0.0.1'", {}, workers=[last])
    assert "it has version 0.0.1" in run("bootstrap", *LEARN, "--scheduler", address, code=1).err


def test_a_scheduler_that_is_not_there():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{reserved.getsockname()[1]}"
        assert address in run("bootstrap", *LEARN, "--scheduler", address, code=1).err
    assert not Path("r.json").exists()
