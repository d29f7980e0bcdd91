"""Docstring entries that the measures share."""

from chemclass.docstrings import documented

with_entries = documented(
    confidence="""
        confidence : float, default=0.95
            The level of the intervals, between 0 and 1.""",
    zero_division="""
        zero_division : {"nan", "toolbox"}, default="nan"
            Whether a measure that is 0/0 is NaN, or has the value that the toolbox gives.""",
    steps="""
        steps : int, default=None
            100 gives the toolbox's sweep of even thresholds. By default the curves are exact:
            every distinct score is a threshold.""",
    source="""
        source : str, default=""
            Where the predictions come from, such as "test", for printouts and figures.""",
    scored="""
        y_true : array-like of shape (n_samples,)
            The true classes, as text or numbers.
        scores : array-like of shape (n_samples, n_classes), or (n_samples,) for two classes
            Higher for likelier members. Columns follow `classes`, unless they are named like the
            classes. A single score is that of the last class; the other gets its negative.
        classes : array-like of shape (n_classes,), default=None
            By default the sorted labels of `y_true`. A true class that it lacks has no curve.""",
    returns_ax="""
        Returns
        -------
        matplotlib Axes""",
    returns_axes="""
        Returns
        -------
        ndarray of matplotlib Axes
            One for each class.""",
)
