"""From each version of the model file's index to the next. These know no class of today's."""

from typing import Any

_RECORD_TAGS = {"Pca": "components"}
# Parameters that came later, with the values that describe those models.
_SETTINGS_OF_VERSION_1: dict[str, dict[str, Any]] = {
    "backprop": {"initial_weights": "normal"},
    "cart": {"priors": "proportional"},
    "svm": {"priors": "proportional", "multiclass": "rest"},
    "simca": {"limits": "training"},
    "uneq": {"limits": "training"},
}


def _from_version_1(index: dict[str, Any]) -> dict[str, Any]:
    """Version 1 named attributes and classes, and held row treatments as text."""
    state = {name.removesuffix("_"): _value(v) for name, v in index["state"].items()}
    own = state.pop("preprocessing", None)
    state["steps"] = own["state"]["rows"] if own else _chain([], [])
    if own:
        state["scaling"] = own["state"]["columns"]
    if state["fingerprint"] is not None:
        state["fingerprint"] = {"tuple": ["columns", state["fingerprint"]]}
    parameters = _SETTINGS_OF_VERSION_1.get(index["method"], {}) | index["parameters"]
    return {"model": {"tag": index["method"], "parameters": parameters, "state": state}}


def _value(value: Any) -> Any:
    match value:
        case list():
            return [_value(item) for item in value]
        case {"record": "Rows", "fields": fields}:
            return _chain(fields["steps"]["tuple"], fields["references"]["tuple"])
        case {"record": name, "fields": fields}:
            state = {field: _value(item) for field, item in fields.items()}
            return {"tag": _RECORD_TAGS.get(name, name.lower()), "state": state}
    return value


def _chain(names: list[str], references: list[Any]) -> dict[str, Any]:
    steps = []
    for text, reference in zip(names, references, strict=True):
        tag, *numbers = text.split(":")
        state: dict[str, Any] = {"kept": None}
        if reference is not None:
            state["reference"] = reference
        if tag in ("der1", "der2", "savgol"):
            state["starts"] = [0]  # These models learnt from derivatives across any break.
        parameters = dict(zip(("window", "order", "derivative"), map(int, numbers), strict=False))
        steps.append({"tag": tag, "parameters": parameters, "state": state})
    return {"tag": "chain", "state": {"steps": {"tuple": steps}}}


MIGRATIONS = {1: _from_version_1}
