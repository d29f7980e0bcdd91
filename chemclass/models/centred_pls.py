"""What OPLS-DA and sparse PLS-DA share: both are defined for centred data alone."""

from chemclass.algebra.scaling import CENTRING
from chemclass.errors import Argument, InputError
from chemclass.models.plsda import PLSDA

#: Docstring entries.
ENTRIES = {
    "scaling": """
        scaling : {"auto", "pareto", "cent"}, default="auto"
            How each variable is scaled, after the row treatment. All subtract its mean; "auto"
            then divides by its standard deviation, and "pareto" by the root of that.""",
    "rule": """
        assignment : {"bayes", "lda", "max", "argmax"}, default="bayes"
            How responses become a class, as in `PLSDA`. "argmax" takes the largest response, as
            ropls does, and mixOmics with "max.dist".
        threshold : {"bayes", "youden"}, default="bayes"
            Where the rule "bayes" cuts each class's response, as in `PLSDA`.""",
}


class CentredPLSDA(PLSDA):
    """Base of the relatives of PLS-DA that need a scaling which centres."""

    def _check_settings(self) -> None:
        super()._check_settings()
        if self.scaling not in CENTRING:
            raise InputError(
                Argument("scaling", self.scaling),
                f" does not centre the variables, which {type(self).__name__} needs. "
                "Use auto, pareto or cent.",
            )
