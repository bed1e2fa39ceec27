"""The GIL, threads and forks."""

import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np

import lanewise as lw
from kinds import run_python, same


def test_other_threads_run_during_a_call():
    items = np.broadcast_to(np.int8(1), 200_000_000)
    lw.sum(items[:1])
    started, steps = threading.Event(), []
    thread = threading.Thread(target=lambda: (started.wait(), steps.append("other")))
    thread.start()
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)  # Now this thread keeps the GIL until it lets go.
    try:
        started.set()
        lw.sum(items, variant="reference")
        steps.append("call")
    finally:
        sys.setswitchinterval(interval)
    thread.join()
    assert steps == ["other", "call"]


def test_threads_do_not_share_scratch(device):
    def scan(seed):
        array = np.random.default_rng(seed).integers(0, 100, 20_000 if device == "sim" else 2_000_000)
        same(lw.cumsum(array, device=device), np.cumsum(array))

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(scan, range(16)))


def test_a_forked_child_can_use_threads_too():
    program = """
import os, signal, numpy as np, lanewise as lw
items = np.ones(10_000_000, np.int32)
lw.sum(items)
child = os.fork()
if child == 0:
    signal.alarm(30)
    os._exit(int(lw.sum(items) != items.size))
print(os.waitpid(child, 0)[1], lw.sum(items))
"""
    assert run_python(program, OMP_NUM_THREADS="4") == "0 10000000\n"


def test_exit_while_a_daemon_thread_is_in_a_call():
    program = """
import threading, time, numpy as np, lanewise as lw
def work(items):
    while True:
        lw.radix_partition(items, 4, out=items)
for size in (100_000, 2_000_000):
    threading.Thread(target=work, args=(np.arange(size),), daemon=True).start()
time.sleep(0.3)
print("done")
"""
    assert run_python(program) == "done\n"
