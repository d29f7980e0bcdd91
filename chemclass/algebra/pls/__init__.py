"""The PLS engine: one recursion fits a batch of models, and a single fit is a batch of one."""

from chemclass.algebra.pls.fit import Pls, fit_pls, rotations, selectivity_ratio, vip
from chemclass.algebra.pls.folds import held_out_batches

__all__ = ["Pls", "fit_pls", "held_out_batches", "rotations", "selectivity_ratio", "vip"]
