"""The library's messages in the terms of the command line."""

import re

# The estimator's parameters that have an option of their own.
PARAMETERS = {
    "components": "n_components",
    "scaling": "scaling",
    "rows": "row_treatment",
    "assign": "assignment",
    "target": "target",
}
_OPTIONS = {name: option for option, name in PARAMETERS.items()} | {
    "max_components": "max-components",
    "unassigned": "unassigned",
    "classes": "classes",
}
_PHRASES = {
    "y_true": "--true",
    "y_pred": "--pred",
    "row_treatment ": "--rows ",
    "drop the class": "leave the class out with --exclude-class",
    "venetian blinds, or": "--cv vene, or",
}


def with_options(text: str) -> str:
    """Keep the option alone where the readers name both it and the Python argument.

    >>> with_options("Give header=True (--header) or x= (--x).")
    'Give --header or --x.'
    """
    return re.sub(r"\b\w+=\S* \((--[^)]+)\)", r"\1", text)


def error_text(error: Exception) -> str:
    """Word an error for someone who typed options, not arguments.

    >>> error_text(ValueError("n_components=9 is too many for 'y_pred'."))
    "--components 9 is too many for 'y_pred'."
    """
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}."
    text = with_options(str(error))
    text = re.sub(r"^(--[\w-]+)=", r"\1 ", text)
    for name, option in _OPTIONS.items():
        text = re.sub(rf"(?<!\S){name}=(?=[^\s.,])", f"--{option} ", text)
        text = re.sub(rf"(?<!\S){name}=", f"--{option}", text)
    # The file's own columns, which may be called y_true, keep their names.
    text, *columns = text.partition(" It has: ")
    for phrase, replacement in _PHRASES.items():
        text = re.sub(rf"(?<!\S){phrase}(?!\.?\w)", replacement, text)
    return "".join([text, *columns])
