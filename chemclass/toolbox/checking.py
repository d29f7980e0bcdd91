"""The parity check's public names, which a moved script finds beside the routines."""

from chemclass.parity.comparison import Comparison, assert_same, compare
from chemclass.parity.recompute import parity

__all__ = ["Comparison", "assert_same", "compare", "parity"]
