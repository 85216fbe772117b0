"""Pools, `n_jobs` and the scientific libraries, inside the confinement and under the default limits."""

import pytest
from running import fork_runner, run_cells, shown, still_running
from support import code, lost, needs_isolation, solved

pytestmark = needs_isolation

START = """
import multiprocessing as mp, os
from concurrent.futures import ProcessPoolExecutor
from multiprocessing.pool import ThreadPool
def square(n): return n * n
"""
SHARED_COUNTER = """
counter = mp.Value("i", 0)
def count():
    for _ in range(2000):
        with counter.get_lock():
            counter.value += 1
workers = [mp.Process(target=count) for _ in range(3)]
[worker.start() for worker in workers]; [worker.join() for worker in workers]
print(counter.value)
"""
SHARED_MEMORY = """
from multiprocessing.shared_memory import SharedMemory
first = SharedMemory(create=True, size=8)
first.buf[0] = 7
second = SharedMemory(first.name)
print(second.buf[0])
"""
JOBLIB = """
from joblib import Parallel, delayed
import numpy as np
large = np.ones(10**6)  # joblib hands this over as a file
results = Parallel(n_jobs=64)(delayed(lambda a: (a.sum(), os.getpid()))(large) for _ in range(4))
print({float(total) for total, _ in results}, os.getpid() in {pid for _, pid in results})
"""
LIBRARIES = """
import matplotlib.pyplot as plt, numpy as np, scipy.stats, seaborn
from sklearn.cluster import KMeans
from sklearn.ensemble import RandomForestRegressor
from sklearn.model_selection import cross_val_score
X = np.array([[0.0], [1], [10], [11]] * 5)
scores = cross_val_score(KMeans(2, random_state=0), X, cv=2, n_jobs=-1)
RandomForestRegressor(5, n_jobs=-1).fit(X, X[:, 0])
plt.close(seaborn.regplot(x=X[:, 0], y=X[:, 0]).figure)
print(scores.round(1), scipy.stats.norm.cdf(0))
"""
PRINTS = {
    "Pool": ("with mp.Pool() as pool: print(pool.map(square, [2, 3]), len(mp.active_children()))", "[4, 9] 2"),
    "ThreadPool": ("with ThreadPool(3) as pool: print(pool.map(square, [2, 3]))", "[4, 9]"),
    "executor": ("with ProcessPoolExecutor() as pool: print(*pool.map(square, [2, 3]))", "4 9"),
    "spawn": ("with mp.get_context('spawn').Pool(1) as pool: print(pool.map(abs, [-2]))", "[2]"),
    "a worker prints": ("with mp.Pool(1) as pool: pool.map(print, ['hello'])", "hello"),
    "a lock": (SHARED_COUNTER, "6000"),
    "shared memory": (SHARED_MEMORY, "7"),
    "joblib": (JOBLIB, "{1000000.0} False"),
    "libraries": (LIBRARIES, "[-2.5 -2.5] 0.5"),
}


@pytest.fixture(scope="module")
def runner():
    with fork_runner() as runner:
        yield runner


@pytest.mark.parametrize("name", PRINTS)
def test_it_gives_the_right_result_and_no_warning(runner, name):
    source, expected = PRINTS[name]
    (answer,) = run_cells(runner, START + source)
    assert [output.get("text") for output in answer.outputs] == [expected + "\n"], shown(answer)


def test_the_machines_shared_memory_stays_closed(runner):
    source = "import os, tempfile\nfor use in (os.listdir, lambda path: tempfile.TemporaryFile(dir=path)):\n"
    source += "    try: use('/dev/shm')\n    except PermissionError: print('denied')"
    assert shown(run_cells(runner, source)[0]).split() == ["denied", "denied"]


def test_a_pool_that_is_left_open_ends_with_the_run(runner):
    source = START + "pool = mp.Pool(3)\nprint(*(child.pid for child in mp.active_children()))"
    pids = [int(word) for word in shown(run_cells(runner, source)[0]).split()]
    assert len(pids) == 3
    assert not still_running(lambda process: process.pid in pids)


def test_a_function_may_use_joblib_after_the_notebook_has(assess):
    function = """
def cost_lin(theta, X, y):
    import threadpoolctl
    threadpoolctl.threadpool_info()  # as many of scikit-learn's models do
    return sum(Parallel(n_jobs=2)([delayed(np.mean)((theta @ X.T - y) ** 2)])) / 2
"""
    notebook = solved(cost_lin=function, train="")
    notebook["cells"].insert(0, code(START + JOBLIB))
    assert lost(assess(notebook)) == {"cost_plot", "fit_plot"}
