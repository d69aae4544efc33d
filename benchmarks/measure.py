"""Clocks, memory and tables."""

import gc
import multiprocessing
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path


def race(*jobs, rounds=5, patience=5.0, least=2):
    """Each job's best time and last result. Jobs take turns, so they share the machine's moods."""
    best, spent = [float("inf")] * len(jobs), [0.0] * len(jobs)
    results = [None] * len(jobs)
    for turn in range(rounds):
        for k, job in enumerate(jobs):
            if turn < least or spent[k] < patience:
                results[k] = None
                gc.collect()
                time.sleep(0.2)  # BLAS threads spin for a while after their last job
                started = time.perf_counter()
                results[k] = job()
                seconds = time.perf_counter() - started
                best[k], spent[k] = min(best[k], seconds), spent[k] + seconds
    return best, results


def best(job, warm=True, rounds=15, patience=0.15):
    """One job's best time and last result. A `warm` job has first run once, to fill its caches."""
    times, result = [], job() if warm else None
    while len(times) < rounds and sum(times) < patience:
        started = time.perf_counter()
        result = job()
        times.append(time.perf_counter() - started)
    return min(times), result


def in_new_process(function, *arguments):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def resident(field="VmRSS"):
    """Bytes that this process holds now or, for "VmHWM", held at its peak. Linux only."""
    lines = Path("/proc/self/status").read_text().splitlines()
    return 1024 * int(next(line for line in lines if line.startswith(field)).split()[1])


def reset_peak():
    Path("/proc/self/clear_refs").write_text("5")


def duration(seconds):
    return f"{seconds * 1e3:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s"


def table(header, rows):
    """Print each row as it comes, and return the whole as Markdown."""
    lines = []
    for group in [header, ["---"] * len(header)], rows:
        for row in group:
            lines.append("| " + " | ".join(map(str, row)) + " |")
            print(lines[-1], flush=True)
    return "\n".join(lines)
