"""Figures of results. Each takes `ax` or `axes`, and returns what it drew on."""

from chemclass.plots.confusion import plot_confusion
from chemclass.plots.curves import (
    plot_precision_recall,
    plot_roc,
    plot_roc_together,
    plot_sweep,
    plot_thresholds,
)

__all__ = [
    "plot_confusion",
    "plot_precision_recall",
    "plot_roc",
    "plot_roc_together",
    "plot_sweep",
    "plot_thresholds",
]
