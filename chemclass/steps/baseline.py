"""Taking off a smooth baseline."""

from numbers import Real

from chemclass.algebra.arrays import Floats
from chemclass.errors import InputError
from chemclass.steps.base import AxisStep
from chemclass.storage import stored

# Beyond this, rounding errors swamp the weights in the system of equations.
_STIFFEST = 1e10
_MOST_SOLVES = 10


@stored("baseline")
class Baseline(AxisStep):
    """Subtract a smooth baseline that runs beneath the peaks, by asymmetric least squares.

    Peaks must point upwards, as in Raman or absorbance spectra. Points above the baseline weigh
    0.01 and those below it 0.99, in up to 10 rounds. Each stretch of the axis has its own baseline.

    Parameters
    ----------
    stiffness : float, default=1e6
        Eilers's λ, the penalty on the baseline's second differences. The baseline can follow
        humps that are wider than about 6 λ^¼ variables: 200 for the default, and 60 for 1e4.

    References
    ----------
    Eilers, Anal. Chem. 76, 404 (2004). Computed by pybaselines.

    Examples
    --------
    >>> from chemclass.steps import Baseline
    >>> abs(Baseline().fit_transform([[1, 2, 3, 14, 5, 6, 7]])).round().tolist()
    [[0.0, 0.0, 0.0, 10.0, 0.0, 0.0, 0.0]]
    """

    usage = "baseline[:LAMBDA]"

    def __init__(self, stiffness: float = 1e6) -> None:
        self.stiffness = stiffness

    def _check_settings(self) -> None:
        if not (isinstance(self.stiffness, Real) and 0 < self.stiffness <= _STIFFEST):
            raise self._error(
                f"needs a λ above 0 and at most {_STIFFEST:.0e}, as in 'baseline:1e5'.", InputError
            )

    def _along(self, X: Floats) -> Floats:
        if X.shape[1] < 3:  # A straight line runs through any two points.
            return 0 * X

        import pybaselines

        fitter = pybaselines.Baseline(check_finite=False)
        # An offset changes nothing but the rounding errors, which grow with λ.
        rest = X - X[:, :1]
        for row in rest:
            row -= fitter.asls(row, self.stiffness, p=0.01, max_iter=_MOST_SOLVES - 1)[0]
        return rest
