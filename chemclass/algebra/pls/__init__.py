"""The PLS engine: one recursion fits a batch of models, and a single fit is a batch of one."""

from chemclass.algebra.pls.discriminant import Discriminant
from chemclass.algebra.pls.fit import Pls, fit_pls, rotations, selectivity_ratio, vip
from chemclass.algebra.pls.folds import held_out_batches, held_out_discriminants

__all__ = [
    "Discriminant",
    "Pls",
    "fit_pls",
    "held_out_batches",
    "held_out_discriminants",
    "rotations",
    "selectivity_ratio",
    "vip",
]
