"""The program's life: interrupts, deaths, forks, threads and a real cluster."""

import concurrent.futures
import contextlib
import multiprocessing
import signal
import socket
import subprocess
import sys
import time

import ebb
import numpy as np
import psutil
import pytest

LONG_JOB = """
import ebb, sys
sys.stderr.isatty = lambda: True  # so that a progress bar is drawn
ring = ebb.open("ring8")
try:
    ebb.train(ring.sample(2000), updates=10**7, width=512)
except KeyboardInterrupt:
    print("interrupted", flush=True)
    input()
    print(ring.sample(3).shape)
"""


@contextlib.contextmanager
def long_job():
    """Yield a Python process and its child, once a progress bar shows that the work has begun."""
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    heed = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)"
    with subprocess.Popen([sys.executable, "-c", heed + LONG_JOB], text=True, **pipes) as python:
        try:
            shown = ""
            while "updates/s" not in shown:
                shown += python.stderr.read(1) or pytest.fail(shown)
            (child,) = psutil.Process(python.pid).children()
            yield python, child
        finally:
            python.kill()


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_an_interrupt_leaves_no_process_and_keeps_the_models():
    with long_job() as (python, _):
        python.send_signal(signal.SIGINT)
        assert python.stdout.readline() == "interrupted\n"
        assert not psutil.Process(python.pid).children()
        assert python.communicate("\n")[0] == "(3, 2)\n"


def test_the_program_ends_when_python_is_killed():
    with long_job() as (python, child):
        python.kill()
        wait_until(lambda: has_ended(child))


def test_one_process_serves_many_calls_and_is_replaced_if_it_dies():
    ebb.close()
    ring = ebb.open("ring8")
    rows = ring.sample(5, seed=1)
    (child,) = psutil.Process().children()
    ring.sample(5)
    assert psutil.Process().children() == [child]
    child.terminate()
    wait_until(lambda: has_ended(child))
    assert np.array_equal(ring.sample(5, seed=1), rows)
    ebb.close()
    assert not psutil.Process().children()


def draw(model, seed):
    return model.sample(200, seed=seed)


@pytest.mark.filterwarnings("ignore:.*fork")
def test_threads_and_forks_share_a_model():
    ring = ebb.open("ring8")
    expected = [draw(ring, seed) for seed in range(4)]
    forks = concurrent.futures.ProcessPoolExecutor(2, multiprocessing.get_context("fork"))
    for pool in concurrent.futures.ThreadPoolExecutor(2), forks:
        with pool:
            assert np.array_equal(list(pool.map(draw, [ring] * 4, range(4))), expected)


def test_a_cluster_gives_the_same_rows(model, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = f"127.0.0.1:{free.getsockname()[1]}"
    url = f"nats://{address}"
    command = ["ebb", "serve", "--no-dashboard", "--listen", address, "--store", tmp_path]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            assert any("serving" in line for line in server.stderr)
            assert model.sample(300, seed=1, nats=url).equals(model.sample(300, seed=1))
            ebb.close()
        finally:
            server.terminate()
    with pytest.raises(ebb.Error, match=address):
        model.sample(nats=url)


def test_the_bare_source_says_how_to_install_it(monkeypatch, tmp_path):
    ebb.close()
    monkeypatch.setattr("ebb._bridge.PROGRAM", tmp_path / "python" / "ebb" / "bin" / "ebb")
    with pytest.raises(ebb.Error, match=r"pip install \S+python$"):
        ebb.open("ring8")
