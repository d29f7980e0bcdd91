"""The entries that the routines' docstrings share: arguments, fields and example data."""

from chemclass.docstrings import documented

_ARGUMENTS = {
    "X": """
        X : array-like of shape (n, p)
            The data: n samples in rows, p variables in columns.""",
    "new": """
        X : array-like of shape (n, p)
            The n new samples, untreated, with the model's p variables.""",
    "class_": """
        class_ : array-like of shape (n,)
            Each sample's class: a number from 1 to G, or text. Text is numbered in order of first
            appearance, whatever its letter case.""",
    "pret_type": """
        pret_type : {"none", "cent", "scal", "auto", "rang"}
            The scaling of the columns: none; less the mean; over the sd; both; or from 0 to 1.
            As in toolbox 6, two arguments may stand here: `preprocess_rows` ("none", "snv",
            "msc", "der1" or "der2"), and then the scaling as `preprocess_columns`.""",
    "cv": """
        cv_type : {"vene", "cont", "boot", "rand"}
            Venetian blinds, contiguous blocks, the bootstrap, or random training sets of 80%.
        cv_groups : int
            The number of folds, or of random draws.""",
    "draws": """
        **draws : dict, optional
            For "boot" and "rand", which otherwise draw anew each time: a seed as `random_state=`,
            or `train_rows=`, with each draw's training rows, from 1, in a row.""",
    "model": """
        model : Struct
            The model, fitted here or loaded from a MATLAB file.""",
    "target_class": """
        target_class : int or str
            The number or name of the class to model.""",
    "comp": """
        comp : int
            The number of latent variables, a.""",
    "assign_method": """
        assign_method : {"bayes", "max", "largest"}
            "bayes" assigns the class whose response is above its threshold, if there is exactly
            one. "max" assigns the most probable class. "largest" assigns that with the largest
            response, as "max" did up to toolbox 5.0.""",
    "num_comp": """
        num_comp : int
            The number of principal components, a. It is lowered to one less than the number of
            training samples or of variables.""",
    "optional_pca": """
        num_comp : int, default=None
            Work on that many PCA scores. 0 takes those of the first 10 components whose eigenvalue
            is above the mean. None or NaN means no PCA.""",
    "smoot": """
        smoot : float
            The width of each sample's kernel, in standard deviations of each variable.""",
    "perc": """
        perc : float
            The percentage of the target's training samples that the threshold accepts.""",
    "K": """
        K : int
            The number of neighbours that vote.""",
    "dist_type": """
        dist_type : str
            "euclidean", "minkowski" (the same), "cityblock" or "mahalanobis". For unscaled 0/1
            data also "sm" (Sokal-Michener), "rt" (Rogers-Tanimoto), "jt" (Jaccard-Tanimoto), "gle"
            (Gleason-Dice), "ct4" (Consonni-Todeschini) or "ac" (Austin-Colwell).""",
    "discriminant": """
        class_prob : {1, 2}
            The prior probabilities: 1 for equal, 2 for proportional to the class sizes.
        method : {"linear", "quadratic"}
            One pooled covariance, or one for each class.""",
    "discriminant_pca": """
        num_comp : int, default=None
            Work on that many PCA scores, a, at most min(n, p) − 1. None or 0 means no PCA.
        pret_type : {"none", "cent", "scal", "auto", "rang"}, default="none"
            The scaling before the PCA, or the two arguments of toolbox 6, as for `pca_model`.""",
    "kernel": """
        kernel : {"linear", "rbf", "polynomial"}
            The kernel: xᵀy, exp(−‖x − y‖²) or (1 + xᵀy)³.""",
    "cost": """
        C : float
            The cost of a sample on the wrong side of the margin.
        kernelpar : float
            The data are divided by it before the kernel. For "linear" it may be [].""",
    "network": """
        settings : Struct
            The network's settings, from `backpropagationsettings`.""",
    "doplot": """
        doplot : int, default=1
            0 gives the numbers without a figure.""",
    "param": """
        param : Struct
            The training set's statistics, from `data_pretreatment`.""",
}
_FIELDS = {
    "calculated": """
        - `class_calc` (n,): the assigned class, or 0. With text classes, also `class_calc_string`.
        - `class_param`: the measures of those assignments, as from `calc_class_param`.
        - `labels`: `class_labels`, and room for `variable_labels` and `sample_labels`.
        - `type`: the method. `cv`: empty.""",
    "predicted": """
        - `class_pred` (n,): the assigned class, or 0. With text classes, also
          `class_pred_string`.""",
    "validated": """
        - `class_pred` (n,): each sample's class when held out, or 0. For "boot" and "rand", the
          held-out samples of all draws in turn. With text classes, also `class_pred_string`.
        - `class_param`: their measures, as from `calc_class_param`.
        - `settings`: the arguments.""",
    "target_calculated": """
        - `class_calc` (n,): 1 if accepted, else 0. With text classes, also `class_calc_string`.
        - `class_param`: the measures of target against rest, as from `calc_class_param`.
        - `labels`: `class_labels`, and room for `variable_labels` and `sample_labels`.
        - `type`: the method. `cv`: empty.""",
    "target_predicted": """
        - `class_pred` (n,): 1 if accepted, else 0. With text classes, also `class_pred_string`.""",
    "target_validated": """
        - `class_pred` (n,): 1 if a sample was accepted when held out, else 0. For "boot" and
          "rand", the held-out samples of all draws in turn.
        - `class_param`: the measures of target against rest, as from `calc_class_param`.
        - `settings`: the arguments.""",
    "target_selected": """
        - `er`, `sensitivity`, `specificity` (r,): the error rate, and the target's two rates.
        - `settings`: the arguments.""",
    "components_selected": """
        - `er`, `ner`, `not_ass` (r,): the error rate, the non-error rate and the share of
          unassigned samples, for 1 to r components. They are NaN past a fold's rank.
        - `settings`: the arguments.""",
    "distances": """
        - `T` (n, a): the scores.
        - `Thot` (n,), `Tcont` (n, p): Hotelling's T², and each variable's contribution to it.
        - `Qres` (n,), `Qcont` (n, p): the squared residual Q, and each variable's residual.""",
    "responses": """
        - `yc` (n, G): the responses. Y is not centred, so with centred X they average 0.
        - `prob` (n, G): each class's own probability; rows need not sum to 1.
        - `H` (n,): the leverages.""",
    "simca": """
        - `Thot_reduced`, `Qres_reduced` (n,): T² and Q over their 95% limits.
        - `distance` (n,): the root of the sum of their squares.""",
    "uneq": """
        - `T` (n, a): the scores. `Qcont` (n, p): the residuals.
        - `Thot` (n,), `Tcont` (n, p): Hotelling's T², and each variable's contribution to it.
        - `Thot_reduced` (n,): T² over its 95% limit, which is the distance.""",
    "subspace": """
        - `modelpca`: the target's PCA, as from `pca_model`.
        - `settings`: the arguments and data; `thr`, the largest distance accepted; and `sn` and
          `sp` (101,), the sensitivity and specificity at the thresholds `thr_val`.""",
    "neighbours": """
        - `neighbors` (n, K): the rows of the nearest training samples, from 1.
        - `D` (n, training samples): all the distances.""",
    "svm": """
        - `dist` (n,): the decision value; above 0 is the first class.
        - `prob` (n, 2): the probabilities, by Platt's method.""",
    "measures": """
        - `conf_mat` (G, G + 1): true classes in rows, assigned ones in columns, the unassigned
          last. The other measures leave those out.
        - `sensitivity`, `specificity`, `precision` (G,): by class.
        - `ner`, `er`: the non-error rate, which is the mean sensitivity, and 1 less that.
        - `accuracy`, `not_ass`: the shares of right assignments and of unassigned samples.""",
}
_WINES = """
    >>> from chemclass.toolbox import *
    >>> from sklearn.datasets import load_wine
    >>> X, y = load_wine(return_X_y=True)"""

described = documented(**_ARGUMENTS, **_FIELDS, wines=_WINES)
