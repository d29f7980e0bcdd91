"""Stated levels hold, in seeded simulations; and printouts say what a result is worth."""

import numpy as np
import plain
import pytest
from scipy.special import ndtr
from scipy.stats import binomtest

import chemclass as cc

Y = np.arange(40) % 2


def two_classes(seed, distance):
    X = np.random.default_rng(seed).normal(size=(40, 30))
    X[:, 0] += distance * Y
    return X


def true_figures(model, distance):
    """A linear rule's AUC and NER on two normal classes follow from its weights."""
    responses = model.responses(np.vstack([np.zeros(30), np.eye(30)]))[:, 1]
    weights = responses[1:] - responses[0]
    shift, cut = np.array(
        [distance * weights[0], model.thresholds_[1] - responses[0]]
    ) / np.linalg.norm(weights)
    return ndtr(shift / np.sqrt(2)), (ndtr(cut) + ndtr(shift - cut)) / 2


@pytest.mark.parametrize(("distance", "least"), [(0, 0.92), (1, 0.92), (2.5, 0.9)])
@pytest.mark.parametrize(
    "validate",
    [
        cc.cross_validate,
        lambda *given: cc.double_cross_validate(*given, values=[1, 2], n_repeats=2),
        lambda *given: cc.cross_validate(*given, cc.Bootstrap(10)),
    ],
    ids=["single", "double", "bootstrap"],
)
@pytest.mark.slow
def test_cross_validated_intervals_cover_the_fitted_models_true_figures(validate, distance, least):
    covered = []
    for seed in range(60):
        X, model = two_classes(seed, distance), cc.PLSDA(2)
        result, (auc, ner) = validate(model, X, Y), true_figures(model.fit(X, Y), distance)
        (_, low), (_, high) = result.roc().auc_interval()
        covered.append([low <= auc <= high, np.prod(np.subtract(result.intervals().ner, ner)) <= 0])
    # Sixty runs cannot prove a level, but they refute the 80% of intervals that are not widened.
    for count in np.sum(covered, axis=0):
        assert binomtest(count, 60, least, "less").pvalue > 0.1


def test_cross_validation_halves_the_samples_behind_an_interval_and_a_test_set_does_not():
    X = two_classes(0, 2)
    validated = cc.cross_validate(cc.PLSDA(2), X, Y)
    halved = cc.ClassParam([0, 1], validated.class_param.conf_mat).intervals(
        2 * ndtr(1.959964 * 2**0.5) - 1
    )
    np.testing.assert_allclose(validated.intervals().to_frame(), halved.to_frame(), rtol=1e-6)
    tested = cc.evaluate(cc.PLSDA(2).fit(two_classes(1, 2), Y), X, Y)
    np.testing.assert_array_equal(
        tested.roc().auc_interval(), cc.roc(Y, tested.responses).auc_interval()
    )


def test_a_perfect_cross_validated_auc_has_an_interval():
    low, high = cc.cross_validate(cc.PLSDA(2, "cent"), two_classes(0, 30), Y).roc().auc_interval()
    # At AUC 1, Newcombe's variance is that of 20 · 20 / (1 + 19 / 2) samples, of which half count.
    assert (low[0], high[0]) == pytest.approx((1 / (1 + 1.959964**2 * 21 / 400), 1))


def test_comparing_cross_validated_curves_doubles_the_variance():
    results = [cc.cross_validate(cc.PLSDA(count), two_classes(0, 2), Y) for count in (1, 4)]
    first, second = (cc.roc(Y, result.responses) for result in results)
    widened = results[0].roc().compare(results[1].roc())
    assert widened.standard_error == pytest.approx(2**0.5 * first.compare(second).standard_error)


def test_a_result_names_the_interval_method_that_it_used():
    X, groups = two_classes(0, 2), np.arange(40) // 4 * 2 + Y
    model = cc.PLSDA(2).fit(X, Y)
    for result, names in [
        (cc.evaluate(model, X, Y, kind="test"), {"DeLong"}),
        (cc.evaluate(model, X, Y, groups, kind="test"), {"Obuchowski", "Kish"}),
        (cc.cross_validate(model, X, Y), {"DeLong", "Newcombe", "Bengio"}),
        (
            cc.cross_validate(model, X, Y, groups=groups),
            {"Obuchowski", "Kish", "Newcombe", "Bengio"},
        ),
    ]:
        for text in (result.interval_method, " ".join(result.interval_references)):
            assert names == {
                n for n in ("DeLong", "Obuchowski", "Kish", "Newcombe", "Bengio") if n in text
            }


def test_noise_is_called_no_better_than_chance_and_signal_is_not():
    def verdicts(distance):
        return [
            cc.cross_validate(cc.PLSDA(2), two_classes(s, distance), Y).verdict for s in range(20)
        ]

    assert sum("This result is no better than chance" in text for text in verdicts(0)) >= 18
    assert sum(map(bool, verdicts(4))) <= 1
    X = two_classes(0, 0)
    assert "chance" in repr(cc.evaluate(cc.PLSDA(2).fit(X, Y), two_classes(1, 0), Y))
    assert "chance" not in repr(cc.evaluate(cc.PLSDA(2).fit(X, Y), X, Y))


def test_good_responses_with_a_bad_threshold_are_told_apart_from_noise():
    model, shifted = cc.PLSDA(2).fit(two_classes(0, 4), Y), two_classes(1, 4)
    shifted[:, 0] += 8
    assert "The AUC is above chance" in cc.evaluate(model, shifted, Y).verdict


def test_a_test_result_counts_the_samples_far_outside_the_training_data():
    model, new = cc.PLSDA(2).fit(two_classes(0, 4), Y), two_classes(1, 4)
    assert "Far outside" not in repr(cc.evaluate(model, new, Y))
    new[[3, 8]] *= 50
    result = cc.evaluate(model, new, Y)
    assert np.flatnonzero(result.far_outside).tolist() == [3, 8]
    assert "Far outside the training data: 2 of 40 rows." in repr(result)
    assert result.assigned.tolist() == model.assign(new).tolist()


def test_repeats_and_draws_print_the_matrix_of_one():
    X = two_classes(0, 2)
    repeated = cc.double_cross_validate(cc.PLSDA(), X, Y, n_repeats=5, max_components=2)
    np.testing.assert_allclose(
        repeated.class_param.mean_conf_mat, repeated.class_param.conf_mat / 5
    )
    for result in (repeated, cc.cross_validate(cc.PLSDA(2), X, Y, cc.Bootstrap(30))):
        for printed in (result.summary(), result.class_param.summary()):
            assert "40 samples, 0 not assigned" in printed.title
            assert [sum(map(float, row[1:4])) for row in printed.rows] == pytest.approx(
                [20, 20], abs=0.1
            )


def test_many_chosen_counts_print_as_a_median_and_range():
    result = cc.double_cross_validate(cc.PLSDA(), two_classes(0, 0), Y)
    counts = (
        f"median {np.median(result.chosen):g}, from {result.chosen.min()} to {result.chosen.max()}"
    )
    assert f"Chosen n_components: {counts}" in repr(result)


def test_every_printout_counts_unassigned_samples_as_errors_too():
    measures = cc.ClassParam(["a", "b"], [[8, 0, 2], [0, 5, 15]])
    line = "With unassigned samples counted as errors: NER 0.525, accuracy 0.433"
    assert line in repr(measures) and line in repr(measures.full_table())
    assert "With unassigned samples counted as errors: NER 0.900" in repr(measures.binary("a"))
    assert "With unassigned" not in repr(measures.strict())
    assert "With unassigned" in repr(
        cc.cross_validate(cc.PLSDA(1), *plain.labelled_noise(40, 5, 4, 0))
    )
