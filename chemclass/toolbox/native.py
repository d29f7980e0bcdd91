"""From a model struct to the native estimator."""

import numpy as np

from chemclass.inputs import fingerprint
from chemclass.models.base import Classifier
from chemclass.toolbox.arguments import matrix
from chemclass.toolbox.backprop import backprop_estimator
from chemclass.toolbox.cart import cart_estimator
from chemclass.toolbox.da import da_estimator
from chemclass.toolbox.entries import described
from chemclass.toolbox.knn import knn_estimator
from chemclass.toolbox.plsda_model import plsda_estimator
from chemclass.toolbox.potential import pot_estimator
from chemclass.toolbox.simca import simca_estimator, uneq_estimator
from chemclass.toolbox.stored import model_type, settings_of, stored_labels, type_in_words
from chemclass.toolbox.structs import Struct
from chemclass.toolbox.svm import svm_estimator

CONVERTERS = {
    "plsda": plsda_estimator,
    "simca": simca_estimator,
    "uneq": uneq_estimator,
    "pf": pot_estimator,
    "knn": knn_estimator,
    "da": da_estimator,
    "svm": svm_estimator,
    "cart": cart_estimator,
    "backprop": backprop_estimator,
}


@described
def to_native(model: Struct) -> Classifier:
    """Convert a model struct to the native estimator with the same numbers.

    Parameters
    ----------
    {model}

    Returns
    -------
    estimator
        A fitted `chemclass.PLSDA`, `SIMCA`, `KNN` or the like, with the struct's class names and
        variable labels. `chemclass.save_model` keeps it.

    Examples
    --------
    {wines}
    >>> native = to_native(plsdafit(X, y + 1, 2, "auto", "bayes"))
    >>> native.vip_[:3].round(2).tolist()
    [1.44, 0.81, 0.7]
    """
    if (kind := model_type(model)) not in CONVERTERS:
        raise TypeError(f"model must be the struct of a classifier, but is {type_in_words(model)}.")
    native: Classifier = CONVERTERS[kind](model)
    # Only evaluations need to recognise the training rows, so predictions are spared this pass.
    if (training := settings_of(model).get("raw_data")) is not None:
        native.fingerprint_ = fingerprint(matrix(training, native.n_features_in_))
    names = list(map(str, stored_labels(model, "variable_labels")))
    if len(np.unique(names)) == len(names) == native.n_features_in_:
        native.variables_ = names
    return native
