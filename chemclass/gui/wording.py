"""What the pages call the library's arguments, methods and options."""

from typing import Any

from chemclass.errors import Argument, Message

#: An argument that is not listed goes by its own name.
_LABELS = {
    "path": "Data",
    "y": "Class",
    "x": "Variables",
    "id": "Sample name",
    "groups": "Replicates",
    "ignore": "Ignored columns",
    "exclude_class": "Ignored classes",
    "samples_in": "Samples lie in",
    "header": "First row",
    "allow_missing": "Missing values",
    "metadata": "Table of classes",
    "names": "Parts of the names",
    "test": "Test file",
    "x_test": "Test variables",
    "y_test": "Test class",
    "sheet_test": "Test sheet",
    "metadata_test": "Table of test classes",
    "test_size": "Hold out",
    "split": "Chosen by",
    "row_treatment": "Treatment",
    "n_components": "Components",
    "n_orthogonal": "Orthogonal components",
    "max_components": "Most components to try",
    "n_neighbors": "Neighbours",
    "n_epochs": "Epochs",
    "min_samples_split": "Fewest samples to split",
    "keep": "Variables to keep",
    "C": "Cost C",
    "assignment": "Assignment rule",
    "target": "Target class",
    "cv": "Kind of folds",
    "n_splits": "Number of folds",
    "n_permutations": "Permutations",
    "random_state": "Seed",
    "left_out": "What is left out",
}
_VALUES: dict[str, dict[Any, str]] = {
    "method": {
        "plsda": "PLS-DA",
        "oplsda": "OPLS-DA",
        "splsda": "Sparse PLS-DA",
        "da": "Discriminant analysis",
        "simca": "SIMCA",
        "uneq": "UNEQ",
        "potential": "Potential functions",
        "knn": "kNN",
        "svm": "SVM",
        "cart": "CART",
        "backprop": "Back-propagation",
        "consensus": "Consensus",
    },
    "scaling": {
        "auto": "Autoscaling",
        "cent": "Centring",
        "pareto": "Pareto scaling",
        "scal": "Variance scaling",
        "rang": "Range scaling",
        "none": "No scaling",
    },
    "cv": {
        None: "Stratified folds",
        "vene": "Venetian blinds",
        "cont": "Contiguous blocks",
        "boot": "Bootstrap",
        "rand": "Monte Carlo",
    },
    "split": {"random": "Random draw", "kennard-stone": "Kennard-Stone", "duplex": "Duplex"},
    "samples_in": {"rows": "Rows", "columns": "Columns"},
    "header": {True: "Holds names", False: "Holds data"},
    "allow_missing": {False: "Refuse them", True: "Fill with training medians"},
    "groups": {"none": "No replicates"},
    "exclude_class": {"": "Samples without a class"},
}


def label(name: str) -> str:
    """Give the label of an argument's control."""
    return _LABELS.get(name, name.replace("_", " ").capitalize())


def value_label(name: str, value: Any) -> str:
    """Give a value as its control shows it."""
    if isinstance(value, list | tuple):
        return ", ".join(value_label(name, item) for item in value)
    return _VALUES.get(name, {}).get(value, str(value)) if value.__hash__ else str(value)


def in_order(name: str, values: Any) -> list[Any]:
    """Sort options as they are listed here, with any others after them."""
    return [*(known := [v for v in _VALUES.get(name, ()) if v in values])] + [
        value for value in values if value not in known
    ]


def argument_text(argument: Argument) -> str:
    """Name an argument, with its value if it has one."""
    name, value, _ = argument
    return label(name) if value is ... else f"{label(name)}: {value_label(name, value)}"


def spelt(message: str) -> str:
    """Word a message for someone who sees controls.

    >>> spelt(Message("Try ", Argument("header", False), " or set ", Argument("y"), "."))
    'Try “First row: Holds data” or set “Class”.'
    """
    return Message.of(message).spelt(lambda argument: f"“{argument_text(argument)}”")
