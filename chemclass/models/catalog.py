"""The classifiers by name."""

from chemclass import models
from chemclass.models.base import Classifier
from chemclass.storage import tagged


def estimators() -> dict[str, type[Classifier]]:
    """Give each classifier under its tag, the name that the command line and saved files use."""
    return tagged(models, Classifier)
