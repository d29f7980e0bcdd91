"""What a pipeline, and Youden thresholds, cost beside the bare model.

Run `python benchmarks/pipelines.py`.
"""

from functools import partial

from plsda import spectra
from sklearn.pipeline import make_pipeline
from timing import best_times, duration

import chemclass as cc

JOBS = {
    "cross-validation": cc.cross_validate,
    "double cross-validation": partial(cc.double_cross_validate, max_components=10),
    "199 permutations": partial(cc.permutation_test, n_permutations=199),
}


def compare(name, job, model, bare, shape, limit):
    X, y = spectra(*shape)
    times = best_times({m: partial(job, m, X, y) for m in (model, bare)}, budget=0.4)
    ratio = times[model] / times[bare]
    cells = (
        duration(times[model]),
        duration(times[bare]),
        f"{ratio:.2f}" + " missed" * (ratio > limit),
    )
    print(f"| {name}, {shape[0]:,} × {shape[1]:,} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    print("| job | pipeline | bare model | cost (at most 1.5) |\n|---|---|---|---|")
    pipeline = make_pipeline(cc.steps.SNV(), cc.steps.SavitzkyGolay(15, 2, 1), cc.PLSDA(5))
    bare = cc.PLSDA(5, row_treatment="snv+savgol:15:2:1")
    for shape in ((60, 400, 2), (200, 2_000, 4)):
        for name, job in JOBS.items():
            compare(name, job, pipeline, bare, shape, 1.5)
    print("\n| job | Youden | Bayes | cost (at most 5) |\n|---|---|---|---|")
    for shape in ((60, 400, 2), (178, 13, 3), (100, 5_000, 2), (200, 2_000, 4), (1_000, 100, 3)):
        job = "199 permutations"
        compare(job, JOBS[job], cc.PLSDA(5, threshold="youden"), cc.PLSDA(5), shape, 5)
