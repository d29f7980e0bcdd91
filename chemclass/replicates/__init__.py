"""Which rows must share a fold: given groups, exact copies, repeated ids and named replicates."""

from chemclass.replicates.copies import copy_codes
from chemclass.replicates.grouping import UNGROUPED, Replicates, evident_groups, find_replicates
from chemclass.replicates.neighbours import neighbour_check

__all__ = [
    "UNGROUPED",
    "Replicates",
    "copy_codes",
    "evident_groups",
    "find_replicates",
    "neighbour_check",
]
