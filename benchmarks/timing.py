"""Time rivals in turn within one run, so that a ratio compares like with like."""

import time
from collections.abc import Callable, Mapping


def best_times(jobs: Mapping[str, Callable[[], object]], budget: float = 2.0) -> dict[str, float]:
    """Give each job's least time in seconds, over rounds that fill `budget` seconds per job."""
    best = dict.fromkeys(jobs, float("inf"))
    deadline = time.perf_counter() + budget * len(jobs)
    rounds = 0
    while rounds < 3 or time.perf_counter() < deadline:
        for name, job in jobs.items():
            start = time.perf_counter()
            job()
            best[name] = min(best[name], time.perf_counter() - start)
        rounds += 1
    return best


def duration(seconds: float) -> str:
    return f"{1e3 * seconds:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s"


def print_header(peer: str) -> None:
    print(f"\n| job | chemclass | {peer} | ratio | target |\n|---|---|---|---|---|")


def print_row(job: str, ours: float, theirs: float, target: float | None = None) -> None:
    goal = "" if target is None else f"{target:g}×" + (" missed" if theirs < target * ours else "")
    times = f"{duration(ours)} | {duration(theirs)}"
    print(f"| {job} | {times} | {theirs / ours:.1f}× | {goal} |", flush=True)


def race(
    job: str, ours: Callable[[], object], theirs: Callable[[], object], target: float | None = None
) -> None:
    """Time the two in turn, and print their row."""
    print_row(job, *best_times({"ours": ours, "theirs": theirs}, budget=1).values(), target)
