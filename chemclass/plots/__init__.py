"""Figures of results. Each takes `ax` or `axes`, and returns what it drew on."""

from chemclass.plots.boundaries import plot_boundaries
from chemclass.plots.boxes import plot_boxes
from chemclass.plots.class_models import plot_acceptance, plot_coomans, plot_distances
from chemclass.plots.comparison import plot_comparison
from chemclass.plots.confusion import plot_confusion
from chemclass.plots.curves import (
    plot_precision_recall,
    plot_roc,
    plot_roc_together,
    plot_sweep,
    plot_thresholds,
)
from chemclass.plots.diagnostics import plot_contributions, plot_diagnostics, plot_leverage
from chemclass.plots.kept import plot_kept
from chemclass.plots.multinormality import plot_multinormality
from chemclass.plots.overview import plot_missing, plot_spectra, plot_wilks
from chemclass.plots.permutation import plot_permutation, plot_r2_q2
from chemclass.plots.profiles import class_means, plot_profiles
from chemclass.plots.responses import plot_responses
from chemclass.plots.s_plot import plot_s
from chemclass.plots.scores import class_ellipse, plot_scores
from chemclass.plots.selection import plot_selection
from chemclass.plots.tree import plot_tree
from chemclass.plots.variables import (
    plot_coefficients,
    plot_jackknife,
    plot_loadings,
    plot_vip,
    plot_weights,
)
from chemclass.plots.variance import plot_explained_variance

__all__ = [
    "class_ellipse",
    "class_means",
    "plot_acceptance",
    "plot_boundaries",
    "plot_boxes",
    "plot_coefficients",
    "plot_comparison",
    "plot_confusion",
    "plot_contributions",
    "plot_coomans",
    "plot_diagnostics",
    "plot_distances",
    "plot_explained_variance",
    "plot_jackknife",
    "plot_kept",
    "plot_leverage",
    "plot_loadings",
    "plot_missing",
    "plot_multinormality",
    "plot_permutation",
    "plot_precision_recall",
    "plot_profiles",
    "plot_r2_q2",
    "plot_responses",
    "plot_roc",
    "plot_roc_together",
    "plot_s",
    "plot_scores",
    "plot_selection",
    "plot_spectra",
    "plot_sweep",
    "plot_thresholds",
    "plot_tree",
    "plot_vip",
    "plot_weights",
    "plot_wilks",
]
