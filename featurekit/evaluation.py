"""From a feature matrix to an estimate of how well it predicts a label in people it has not seen."""

from featurekit.analysis.estimators import SearchClassifier, SearchRegressor
from featurekit.analysis.evaluate import evaluate
from featurekit.analysis.findings import Evaluation
from featurekit.analysis.folds import SubjectFolds
from featurekit.analysis.fusion import Fusion
from featurekit.analysis.models import Candidate
from featurekit.analysis.selection import TreeSelector

__all__ = [
    "Candidate",
    "Evaluation",
    "Fusion",
    "SearchClassifier",
    "SearchRegressor",
    "SubjectFolds",
    "TreeSelector",
    "evaluate",
]
