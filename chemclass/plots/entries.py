"""The entries that the figures' docstrings share."""

from chemclass.docstrings import documented

described = documented(
    model="""
        model : fitted model
            One that has components, such as `PLSDA`, `PCA` or `SIMCA`.""",
    pls="""
        model : fitted PLSDA
            Or `OPLSDA` or `SparsePLSDA`.""",
    diagnostics="""
        diagnostics : Diagnostics
            From `model.diagnostics(X)`.""",
    roc="""
        roc : Roc
            From `evaluation.roc()` or `chemclass.roc`.""",
    y="""
        y : array-like of shape (n_samples,), default=None
            The classes that colour the samples.""",
    classes="""
        classes : list, default=()
            All classes, such as `model.classes_`. It keeps their colours if y lacks some.""",
    samples="""
        samples : list of str, default=None
            The samples' names; by default a DataFrame's index, or else numbers from 1.""",
    variables="""
        variables : list, default=None
            Names or wavelengths, in place of the columns' names.""",
    components="""
        components : int or list of int, default=None
            The components, counting from 1; by default the first two.""",
    of="""
        of : class label, default=None
            For SIMCA and UNEQ, the class whose components are shown; by default the first.""",
    mirrored="""
        mirrored : bool, default=True
            If False, and the second of two classes only mirrors the first, it is left out.""",
    modelled="""
        classes : list
            The classes that have a model.""",
    distances="""
        distances : ndarray of shape (n_samples, n_classes)
            From `model.distances(X)`.""",
    limits="""
        limits : ndarray of shape (n_classes,)
            The largest distance that each class accepts: `-model.thresholds_`.""",
    name="""
        name : str, default="distance"
            What the axis calls the distance.""",
    panel="""
        Returns
        -------
        matplotlib Axes
            What was drawn on.""",
    panels="""
        Returns
        -------
        ndarray of matplotlib Axes
            One for each panel.""",
)
