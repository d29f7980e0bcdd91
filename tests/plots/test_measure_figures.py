import io
import itertools

import matplotlib.pyplot as plt
import numpy as np
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_array_equal

from chemclass import plots
from chemclass.measures import ClassParam, confusion_counts, roc_from_codes
from chemclass.plots.style import class_color, label_text

LONG = "Extra virgin olive oil from the western part of Crete, first cold pressing of {}"
AWKWARD = [LONG.format(2002), LONG.format(2003), r"$\nonsense^$", "_blank"]


def results(classes, source="cross-validated", steps=None):
    n_classes = len(classes)
    true = np.arange(12 * n_classes) % n_classes
    scores = np.random.default_rng(0).normal(size=(len(true), n_classes)) + np.eye(n_classes)[true]
    curves = roc_from_codes(
        classes,
        true,
        scores,
        steps=steps,
        source=source,
        accepted=scores > 0.5,
        cuts=[0.5] * n_classes,
    )
    assigned = np.where(scores.max(axis=1) > 0.5, scores.argmax(axis=1), -1)
    return curves, ClassParam(classes, confusion_counts(true, assigned, n_classes))


FIGURES = {
    "roc": lambda curves, _, axes: plots.plot_roc(curves, curves, curves, axes=axes),
    "thresholds": lambda curves, _, axes: curves.plot_thresholds(axes),
    "precision": lambda curves, _, axes: curves.precision_recall().plot(axes),
    "sweep": lambda curves, _, axes: plots.plot_sweep(curves, axes),
    "together": lambda curves, _, axes: curves.plot_together(axes),
    "confusion": lambda _, measures, axes: measures.plot(axes, source="test"),
}


@pytest.mark.parametrize(
    ("name", "classes"),
    [
        *itertools.product(FIGURES, [AWKWARD]),
        *itertools.product(
            ["together", "confusion"], [[1, 2], [LONG.format(n) for n in range(11)]]
        ),
        ("roc", list(range(11))),
    ],
)
@pytest.mark.slow
def test_nothing_overlaps_or_is_cut_off(name, classes):
    axes = np.ravel(FIGURES[name](*results(classes), None))
    figure = axes[0].figure
    figure.draw_without_rendering()
    boxes = [ax.get_tightbbox() for ax in axes]
    assert all(figure.bbox.padded(1).contains(*corner) for box in boxes for corner in box.corners())
    assert not any(a.overlaps(b) for a, b in itertools.combinations(boxes, 2))
    if name == "confusion":
        for labels in (axes[0].get_xticklabels(), axes[0].get_yticklabels()):
            extents = [label.get_window_extent() for label in labels]
            assert not any(a.overlaps(b) for a, b in itertools.pairwise(extents))


@pytest.mark.parametrize("kind", ["png", "svg", "pdf"])
@pytest.mark.slow
def test_figures_draw_on_a_bare_figure_and_save(kind):
    figure, counts = Figure(), {"sweep": 4, "together": None, "confusion": None}
    for name, draw in FIGURES.items():
        count = counts.get(name, 2)
        axes = [figure.add_axes((0, 0, 1, 1)) for _ in range(count or 1)]
        drawn = draw(*results(AWKWARD[2:]), axes if count else axes[0])
        assert list(np.ravel(drawn)) == axes
    file = io.BytesIO()
    figure.savefig(file, format=kind)
    assert kind.encode() in file.getvalue()[:200].lower()
    assert not plt.get_fignums()


def test_a_panel_shows_the_curve_its_area_its_source_and_the_operating_point():
    curves, _ = results(["a", "b"])
    low, high = curves.auc_interval()
    for g, (ax, curve) in enumerate(zip(curves.plot(), curves.curves, strict=True)):
        line, point, _ = ax.get_lines()
        assert_array_equal(line.get_data(), [curve.fpr, curve.tpr])
        assert tuple(point.get_xydata()[0]) == curve.operating_point
        area = f"AUC {curve.auc:.3f} ({low[g]:.3f}–{high[g]:.3f})"
        assert ax.get_title() == f"{curve.label}\ncross-validated: {area}"


def test_overlays_match_classes_by_label_and_keep_their_colour():
    training, test = results(["a", "b"], "training")[0], results(["new", "b"], "test")[0]
    axes = plots.plot_roc(training, test)
    entries = [[text.get_text() for text in ax.get_legend().get_texts()] for ax in axes]
    assert entries == [["training"], ["training", "test"], ["test"]]
    assert {line.get_color() for line in axes[1].get_lines()[:-1]} == {class_color(1)}
    assert len({class_color(g) for g in range(12)}) == 12


def test_the_sweep_has_a_row_per_class():
    curves, _ = results([1, 2, 3], "training", steps=100)
    curve_panel, rates_panel = plots.plot_sweep(curves)[2]
    assert curve_panel.get_title() == f"Class 3\ntraining: AUC {curves.auc[2]:.3f} (100 steps)"
    sensitivity, specificity, cut = rates_panel.get_lines()
    assert_array_equal(sensitivity.get_data(), [curves[3].thresholds[1:], curves[3].tpr[1:]])
    assert_array_equal(specificity.get_ydata(), 1 - curves[3].fpr[1:])
    assert cut.get_xdata()[0] == 0.5


def test_a_class_without_a_curve_says_why():
    curves = roc_from_codes(list("abc"), [0, 1], np.eye(3)[:2])
    assert "no sample belongs to it" in curves.plot()[2].get_title()
    assert "no sample belongs to it" in curves.plot_thresholds()[2].get_title()
    assert (
        "no sample belongs to it" in curves.plot_together().get_legend().get_texts()[2].get_text()
    )
    assert "no average precision" in curves.precision_recall().plot()[2].get_title()


def test_the_confusion_figure_shows_every_count_and_the_unassigned_share():
    ax = ClassParam(["a", "b"], [[3, 1, 4], [0, 2, 0]]).plot()
    assert [text.get_text() for text in ax.texts] == list("314020")
    assert ax.get_title() == "NER 0.875, not assigned 0.400\nNER 0.688 with those as errors"


def test_too_few_axes_are_refused():
    with pytest.raises(ValueError, match="2 panels, but axes holds 1"):
        results([1, 2])[0].plot(Figure().subplots())


def test_shortened_names_keep_their_end():
    assert label_text(LONG.format(2003), 22).endswith("of 2003")
