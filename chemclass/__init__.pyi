from .io.read import read_data as read_data
from .io.writing import export as export
from .measures import ClassParam as ClassParam
from .measures import Roc as Roc
from .measures import classification_measures as classification_measures
from .measures import precision_recall as precision_recall
from .measures import roc as roc
from .models.plsda import PLSDA as PLSDA
from .validation.double import double_cross_validate as double_cross_validate
from .validation.evaluate import cross_validate as cross_validate
from .validation.evaluate import evaluate as evaluate
from .validation.evaluation import Evaluation as Evaluation
from .validation.jackknife import jackknife as jackknife
from .validation.permutation import permutation_test as permutation_test
from .validation.scorers import auc_scorer as auc_scorer
from .validation.scorers import ner_scorer as ner_scorer
from .validation.selection import select_components as select_components
from .validation.selection import select_parameter as select_parameter
from .validation.splitters import Bootstrap as Bootstrap
from .validation.splitters import ContiguousBlocks as ContiguousBlocks
from .validation.splitters import MonteCarlo as MonteCarlo
from .validation.splitters import VenetianBlinds as VenetianBlinds

__version__: str
from .report.analysis import analyse as analyse
from . import plots as plots
from .models.knn import KNN as KNN
