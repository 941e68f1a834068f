"""The Ray back end, on a real Ray, in a network that has only loopback wherever one can be made."""

import contextlib
import ipaddress
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import harness
import numpy as np
import psutil
import pytest

from mario_a3c.training.ray import cluster as ray_cluster
from tests.conftest import COMMAND, PLAIN, ROOT, newest, rows, wait_until

pytest.importorskip("ray")
pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")


@pytest.fixture
def network():
    with harness.loopback_only() as prefix:
        yield prefix


def family(process):
    return [process, *process.children(recursive=True)]


def all_gone(processes):
    def is_gone(process):
        with contextlib.suppress(psutil.NoSuchProcess):
            return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
        return True

    return all(map(is_gone, processes))


def listening_addresses(processes):
    """Read from /proc, because psutil does not look into another network namespace."""
    sockets = set()
    for process in processes:
        with contextlib.suppress(OSError):
            sockets |= {os.readlink(fd) for fd in Path(f"/proc/{process.pid}/fd").iterdir()}
    for table in Path(f"/proc/{processes[0].pid}/net").glob("tcp*"):
        for fields in map(str.split, table.read_text().splitlines()[1:]):
            if fields[3] == "0A" and f"socket:[{fields[9]}]" in sockets:
                raw = bytes.fromhex(fields[1].split(":")[0])
                words = [raw[start : start + 4][::-1] for start in range(0, len(raw), 4)]
                address = ipaddress.ip_address(b"".join(words))
                yield getattr(address, "ipv4_mapped", None) or address


def attempts_to_leave(pid):
    names, values = map(str.split, Path(f"/proc/{pid}/net/snmp").read_text().splitlines()[:2])
    return int(values[names.index("OutNoRoutes")])


def last_row(run):
    return ([{}, *rows(run / "metrics.jsonl")])[-1]


def test_a_run_moves_to_a_private_ray_survives_a_killed_worker_and_moves_back(
    network, run_copy, spawn, cli
):
    first_kernel = newest(run_copy).tensors["curiosity/forward/kernel"]
    flags = ("--run-dir", run_copy, "--steps", "1e9", "--threads", 1, "--backend", "ray")
    process = spawn("train", *flags, program=[*network, *COMMAND])
    wait_until(lambda: last_row(run_copy)["step"] > 400 or process.poll() is not None)
    assert process.poll() is None, process.communicate()
    everyone = family(psutil.Process(process.pid))
    addresses = list(listening_addresses(everyone))
    assert len(addresses) > 3 and all(address.is_loopback for address in addresses)

    (actor,) = [member for member in everyone if "ray::Relay" in " ".join(member.cmdline())]
    actor.kill()
    wait_until(lambda: last_row(run_copy)["replaced_workers"] == 1)
    replaced_at = last_row(run_copy)["step"]
    wait_until(lambda: last_row(run_copy)["step"] > replaced_at)
    assert not network or attempts_to_leave(process.pid) == 0

    everyone = family(psutil.Process(process.pid))
    process.terminate()
    _, errors = process.communicate(timeout=10)
    assert process.returncode == 143 and errors.count("\n") == 1 and "replacing it" in errors
    wait_until(lambda: all_gone(everyone), seconds=5)

    step = newest(run_copy).step
    assert newest(run_copy).config.curiosity == "icm" and last_row(run_copy)["forward_loss"] > 0
    assert not np.array_equal(newest(run_copy).tensors["curiosity/forward/kernel"], first_kernel)
    assert step == last_row(run_copy)["step"]
    back = ("--backend", "threads", "--steps", step + 20, "--validate-every", 0)
    status, output, _ = cli("train", "--run-dir", run_copy, *back)
    assert status == 0 and f"from step {step:,}" in output and newest(run_copy).step == step + 20


def test_a_users_own_parts_a_drawn_stage_and_the_archive_reach_the_actors(network, spawn, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "mine")
    own = "--curiosity mine.bonus:RIDE --encoder mine.encoder:residual"
    flags = f"{own} --wrapper mine.wrapper:Cautious --validate-every 0 --backend ray --run-dir run"
    flags += " --no-lstm --steps 200 --env pit.txt --go-back 0.5"
    (stage := tmp_path / "pit.txt").write_text("--M--------------F\nXXXXXX----XXXXXXXX\n")
    process = spawn("train", "--preset", "debug", *flags.split(), program=[*network, *COMMAND])
    while "Building" not in process.stdout.readline():
        assert process.poll() is None, process.communicate()
    stage.unlink()  # as on another machine
    assert process.communicate(timeout=120)[1] == "" and process.returncode == 0
    assert last_row(tmp_path / "run")["forward_loss"] > 0
    assert last_row(tmp_path / "run")["archive_size"] > 0
    assert {episode["stage"] for episode in rows(tmp_path / "run/episodes.jsonl")} == {"pit"}


def test_a_signal_while_ray_starts_leaves_no_process(network, spawn):
    process = spawn("train", "--backend", "ray", program=[*network, *COMMAND])
    trainer = psutil.Process(process.pid)
    wait_until(lambda: len(family(trainer)) > 6)
    everyone = family(trainer)
    process.terminate()
    assert process.communicate(timeout=10)[1] == "" and process.returncode == 143
    wait_until(lambda: all_gone(everyone), seconds=5)


@pytest.fixture
def cluster(network, monkeypatch):
    """Yield the head's address, and the process that the second node's others descend from."""
    for name, value in ray_cluster.PRIVATE_ENVIRONMENT.items():
        monkeypatch.setenv(name, value)
    command = [*network, sys.executable, ROOT / "tests/training/ray_nodes.py"]
    with tempfile.TemporaryDirectory() as folder:  # a short path, because sockets go in it
        # Otherwise Ray would offer this cluster to later programs.
        monkeypatch.setenv("RAY_TMPDIR", folder)
        nodes = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        try:
            address, pid = nodes.stdout.readline().decode().split()
            yield address, psutil.Process(int(pid))
        finally:
            kill_node(psutil.Process(nodes.pid))
            nodes.communicate()


def kill_node(node):
    with contextlib.suppress(psutil.NoSuchProcess):
        for member in family(node):
            with contextlib.suppress(psutil.NoSuchProcess):
                member.kill()


def test_training_goes_on_when_a_node_of_the_cluster_dies(cluster, network, spawn, tmp_path):
    (address, second_node) = cluster
    run = tmp_path / "run"
    flags = ("--preset", "debug", "--steps", "1e9", "--threads", 2, "--ray-address", address)
    flags += ("--observation", "tiles", "--env", "1-1,generated", "--go-back", 0.2)
    process = spawn("train", "--run-dir", run, *flags, *PLAIN, program=[*network, *COMMAND])

    def workers_since(step):
        assert process.poll() is None, process.communicate()
        return {row["worker"] for row in rows(run / "episodes.jsonl") if row["step"] > step}

    wait_until(lambda: workers_since(0) == {0, 1} and last_row(run).get("staleness", 0) > 0.2)
    assert any("ray::Relay" in " ".join(member.cmdline()) for member in family(second_node))
    kill_node(second_node)
    wait_until(lambda: last_row(run)["replaced_workers"] >= 1)
    replaced_at = last_row(run)["step"]
    assert len(wait_until(lambda: workers_since(replaced_at))) == 1
    warnings = (line for line in process.stderr if line.startswith("warning"))  # Ray logs too
    assert "node is gone" in next(warnings)
    # Until Ray notices the death, it may place the replacement on that node too.
    assert "waiting for a free core" in next(w for w in warnings if "node is gone" not in w)

    assert not network or attempts_to_leave(process.pid) == 0
    process.send_signal(signal.SIGINT)
    output, errors = process.communicate(timeout=10)
    assert (
        process.returncode == 130
        and "Traceback" not in errors
        and f"--ray-address {address}" in output
    )
    assert newest(run).step == last_row(run)["step"] > replaced_at
