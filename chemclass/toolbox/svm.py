"""Support vector machines for two classes: fit, predict, validate and select."""

from collections.abc import Sequence
from typing import Any, Unpack

import numpy as np
from numpy.typing import ArrayLike

from chemclass.algebra.arrays import Floats, Ints
from chemclass.algebra.machines import Kernel, Machines
from chemclass.models.predictions import Decision
from chemclass.models.svm import SVM
from chemclass.toolbox.arguments import (
    Classes,
    Pretreatment,
    both_forms,
    matrix,
    positive,
    training_set,
)
from chemclass.toolbox.classifiers import (
    calculated_fields,
    cv_struct,
    predicted_fields,
    require_numbers,
)
from chemclass.toolbox.entries import described
from chemclass.toolbox.pca import optional_components, pca_struct, stored_pca
from chemclass.toolbox.pretreatment import param_struct, row_settings, stored_preprocessing
from chemclass.toolbox.stored import (
    pca_of,
    require_model,
    restored,
    settings_of,
    stored_classes,
)
from chemclass.toolbox.structs import Struct
from chemclass.toolbox.validation import NO_GROUPS, Draws, validate
from chemclass.validation.grid import Grid

KERNEL_SCALES = (
    *(0.05, 0.07, 0.10, 0.14, 0.20, 0.28, 0.40, 0.57),
    *(0.80, 1.13, 1.60, 2.26, 3.20, 4.53, 6.40, 9.00),
)


class _GridSVM(SVM):
    """Tries all costs at each of `scales` in turn, and notes each fold's support vectors."""

    fast_folds = True
    tuned_values = (0.1, 1.0, 10.0, 100.0, 1000.0)
    scales: Sequence[float]
    support_sizes: list[list[int]]

    def _fold_decisions(
        self, features: Floats, codes: Ints, held_out: Floats, costs: Sequence[float]
    ) -> list[tuple[Machines, Decision]]:
        found = []
        for scale in self.scales:
            self.kernel_scale = scale
            found += super()._fold_decisions(features, codes, held_out, self.tuned_values)
        self.support_sizes.append([len(machines.support) for machines, _ in found])
        return found


def _two_classes(X: ArrayLike, class_: ArrayLike) -> tuple[Floats, Classes]:
    values, classes = training_set(X, class_)
    if len(classes.used) > 2:
        raise ValueError(
            f"class has {len(classes.used)} classes, but the toolbox's SVM takes two. "
            "Use chemclass.SVM, which takes any number."
        )
    return values, classes


def _parameters(
    kernel: str, C: float, kernelpar: Any, form: Pretreatment, num_comp: float | None
) -> dict[str, Any]:
    # Scripts pass an empty value, NaN or 0 where the linear kernel needs no parameter.
    is_blank = not np.nan_to_num(np.asarray(kernelpar, dtype=float)).any()
    return form.parameters() | {
        "kernel": kernel,
        "priors": "proportional",
        "C": positive("C", C),
        "kernel_scale": 1.0
        if kernel == "linear" and is_blank
        else positive("kernelpar", kernelpar),
        "n_components": optional_components(num_comp),
    }


def _num_comp(model: SVM) -> float:
    return 0 if model.n_components == "auto" else model.n_components or np.nan


def _settings(model: SVM) -> dict[str, Any]:
    return {
        "kernel": model.kernel,
        "C": model.C,
        "kernelpar": model.kernel_scale,
        "num_comp": _num_comp(model),
    }


@both_forms
@described
def svmfit(
    X: ArrayLike,
    class_: ArrayLike,
    kernel: str,
    C: float,
    kernelpar: Any,
    pret_type: Pretreatment,
    num_comp: float | None = None,
    *,
    random_state: int | None = 0,
) -> Struct:
    """Fit a support vector machine (SVM) to two classes.

    Parameters
    ----------
    {X}
    {class_}
    {kernel}
    {cost}
    {pret_type}
    {optional_pca}
    random_state : int or None, default=0
        The seed of the folds on which `prob` is calibrated.

    Returns
    -------
    Struct
        The model. MATLAB can read it, but predicts only with an object of its own.

        {calculated}
        {svm}
        - `svind`, `alpha` (s,): the rows of the s support vectors, from 1, and their weights.
        - `b` (p,), `bias`: the coefficients, if the kernel is linear, and the intercept.
        - `settings`: the arguments and data; the scaling `param`; `model_pca`, NaN without a PCA;
          the scaled rows or scores, `data_scaled`; and the support vectors, as `svind_data` and
          `svind_data_scaled`.

    Examples
    --------
    {wines}
    >>> svmfit(X, 1 + (y > 0), "rbf", 1, 3, "auto").class_param.conf_mat.tolist()
    [[59, 0, 0], [0, 119, 0]]
    """
    values, classes = _two_classes(X, class_)
    parameters = _parameters(kernel, C, kernelpar, pret_type, num_comp)
    fitted = SVM(**parameters, random_state=random_state).fit(values, classes.numbers, NO_GROUPS)
    machines, decision = fitted.machines_, fitted._decide_given(values)
    settings = Struct(
        _settings(fitted) | row_settings(values, pret_type),
        param=param_struct(fitted.preprocessing_.columns, pret_type),
        support=Struct(
            vectors=machines.vectors,
            signs=np.sign(machines.coefficients[0]),
            sigmoid=fitted.sigmoids_[0],
        ),
        **classes.stored(values),
    )
    if fitted.pca_ is None:
        settings.model_pca, features = np.nan, fitted.preprocessing_.apply(values)
    else:
        settings.model_pca = pca_struct(values, fitted.preprocessing_, fitted.pca_, pret_type)
        features = settings.model_pca.T
    settings.update(
        data_scaled=features,
        svind_data=values[machines.support],
        svind_data_scaled=features[machines.support],
    )
    return Struct(
        type="svm",
        alpha=np.abs(machines.coefficients[0]),
        svind=machines.support + 1,
        b=machines.weights[0] if kernel == "linear" else np.empty(0),
        bias=float(machines.bias[0]),
        dist=decision.responses[0],
        prob=fitted.probabilities(values),
        **calculated_fields(fitted, decision, classes),
        settings=settings,
        **classes.closing_fields(),
    )


def svm_estimator(model: Struct) -> SVM:
    """Give the native estimator with a model struct's numbers."""
    require_model(model, "svm")
    require_numbers(model, "support", "svmfit")
    settings = settings_of(model)
    form, support = Pretreatment.of_settings(settings), settings.support
    parameters = _parameters(
        settings.kernel, settings.C, settings.kernelpar, form, settings.num_comp
    )
    rows = np.ravel(model.svind).astype(np.intp) - 1
    machines = Machines(
        Kernel(settings.kernel, parameters["kernel_scale"]),
        rows,
        np.reshape(support.vectors, (len(rows), -1)),
        (np.ravel(model.alpha) * np.ravel(support.signs))[None],
        np.ravel(model.bias),
    )
    preprocessing = stored_preprocessing(settings, settings.param)
    return restored(
        SVM(**parameters),
        stored_classes(model, 2),
        len(preprocessing.columns.mean),
        preprocessing,
        pca_=stored_pca(pca, model)[1] if (pca := pca_of(model)) else None,
        machines_=machines,
        sigmoids_=np.reshape(support.sigmoid, (1, 2)),
    )


@described
def svmpred(X: ArrayLike, model: Struct) -> Struct:
    """Predict new samples with a support vector machine.

    Parameters
    ----------
    {new}
    model : Struct
        The model from `svmfit`. One that was fitted in MATLAB must be fitted again.

    Returns
    -------
    Struct
        The prediction.

        {predicted}
        {svm}

    Examples
    --------
    {wines}
    >>> model = svmfit(X, 1 + (y > 0), "rbf", 1, 3, "auto")
    >>> svmpred(X[::60], model).class_pred.tolist()
    [1, 2, 2]
    """
    fitted = svm_estimator(model)
    values = matrix(X, fitted.n_features_in_)
    decision = fitted._decide_given(values)
    return Struct(
        predicted_fields(decision, model),
        dist=decision.responses[0],
        prob=fitted.probabilities(values),
    )


@both_forms
@described
def svmcv(
    X: ArrayLike,
    class_: ArrayLike,
    kernel: str,
    C: float,
    kernelpar: Any,
    pret_type: Pretreatment,
    cv_type: str,
    cv_groups: int,
    num_comp: float | None = None,
    **draws: Unpack[Draws],
) -> Struct:
    """Cross-validate a support vector machine for two classes.

    Parameters
    ----------
    {X}
    {class_}
    {kernel}
    {cost}
    {pret_type}
    {cv}
    {optional_pca}
    {draws}

    Returns
    -------
    Struct
        The cross-validation.

        {validated}

    Examples
    --------
    {wines}
    >>> cv = svmcv(X, 1 + (y > 0), "rbf", 1, 3, "auto", "vene", 5)
    >>> round(cv.class_param.ner, 2)
    0.99
    """
    values, classes = _two_classes(X, class_)
    model = SVM(**_parameters(kernel, C, kernelpar, pret_type, num_comp))
    found = validate(model, values, classes.numbers, cv_type, cv_groups, **draws)
    return cv_struct(found, classes, _settings(model) | pret_type.settings())


@both_forms
@described
def svmcostsel(
    X: ArrayLike,
    class_: ArrayLike,
    kernel: str,
    pret_type: Pretreatment,
    cv_type: str,
    cv_groups: int,
    num_comp: float | None = None,
    **draws: Unpack[Draws],
) -> Struct:
    """Cross-validate a support vector machine with 5 costs and, unless "linear", 16 kernel scales.

    Parameters
    ----------
    {X}
    {class_}
    {kernel}
    {pret_type}
    {cv}
    {optional_pca}
    {draws}

    Returns
    -------
    Struct
        The cross-validated measures.

        - `er`, `ner`, `average_svind` (5,) or (5, 16): the error and non-error rates, and the mean
          number of support vectors.
        - `settings`: the arguments, and the values tried as `cost_seq` and `kernelpar_seq`.

    Examples
    --------
    {wines}
    >>> res = svmcostsel(X, 1 + (y > 0), "linear", "auto", "vene", 5)
    >>> res.er[:4].round(2).tolist()
    [0.0, 0.0, 0.0, 0.0]
    """
    values, classes = _two_classes(X, class_)
    model = _GridSVM(**_parameters(kernel, 1, 1, pret_type, num_comp))
    model.scales, model.support_sizes = (1.0,) if kernel == "linear" else KERNEL_SCALES, []
    grid = Grid("C", tuple(model.tuned_values) * len(model.scales))
    found = validate(model, values, classes.numbers, cv_type, cv_groups, grid, **draws)
    figures = found.curves("er", "ner") | {"average_svind": np.mean(model.support_sizes, axis=0)}
    settings = Struct(
        pret_type.settings() | found.settings,
        kernel=kernel,
        num_comp=_num_comp(model),
        cost_seq=np.array(model.tuned_values),
        kernelpar_seq=np.array(model.scales),
    )
    tables = {name: row.reshape(len(model.scales), -1).T.squeeze() for name, row in figures.items()}
    return Struct(tables, settings=settings)
