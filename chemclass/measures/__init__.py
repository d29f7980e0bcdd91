"""Labels, classification measures, curves and intervals, for any classifier's predictions."""

from chemclass.measures.class_param import ClassParam
from chemclass.measures.counts import confusion_counts, misclassifications, non_error_rate, rank_auc
from chemclass.measures.curves import BestThresholds, Curve, PrecisionRecall
from chemclass.measures.delong import AucComparison
from chemclass.measures.display import Printed, Summary, format_interval, format_number
from chemclass.measures.intervals import Interval, Intervals
from chemclass.measures.labels import UNASSIGNED, codes_in, decode_labels, encode_labels
from chemclass.measures.predictions import classification_measures
from chemclass.measures.ranking import best_thresholds, youden_threshold
from chemclass.measures.roc_building import roc_from_codes
from chemclass.measures.roc_curves import Roc
from chemclass.measures.scores import precision_recall, roc
from chemclass.measures.sweep import balanced_threshold, falling_thresholds, sweep_auc, sweep_rates
from chemclass.measures.tables import TwoClassSummary

__all__ = [
    "UNASSIGNED",
    "AucComparison",
    "BestThresholds",
    "ClassParam",
    "Curve",
    "Interval",
    "Intervals",
    "PrecisionRecall",
    "Printed",
    "Roc",
    "Summary",
    "TwoClassSummary",
    "balanced_threshold",
    "best_thresholds",
    "classification_measures",
    "codes_in",
    "confusion_counts",
    "decode_labels",
    "encode_labels",
    "falling_thresholds",
    "format_interval",
    "format_number",
    "misclassifications",
    "non_error_rate",
    "precision_recall",
    "rank_auc",
    "roc",
    "roc_from_codes",
    "sweep_auc",
    "sweep_rates",
    "youden_threshold",
]
