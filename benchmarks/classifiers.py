"""Time the choice of K and of PCA-LDA's components: python benchmarks/classifiers.py"""

from functools import partial

import numpy as np
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from timing import print_header, race

from chemclass import KNN, DiscriminantAnalysis, select_parameter

SHAPES = ((178, 13), (120, 570), (500, 2000), (5000, 50), (20_000, 5))
N_CLASSES = 3
TARGET = 5


def samples(n, p):
    """Classes that overlap in ten latent variables, under noise."""
    rng = np.random.default_rng(0)
    y = np.arange(n) % N_CLASSES
    latent = rng.normal(size=(n, 10)) + rng.normal(size=(N_CLASSES, 10))[y]
    return latent @ rng.normal(size=(10, p)) + rng.normal(size=(n, p)), y


def race_search(job, model, steps, parameter, values, X, y):
    folds = list(StratifiedKFold(5).split(X, y))
    pipeline = make_pipeline(StandardScaler(), *steps)
    search = GridSearchCV(pipeline, {parameter: values}, cv=folds, refit=False)
    ours = partial(select_parameter, model, X, y, values=values, cv=folds)
    race(f"{job}, {len(X)} × {X.shape[1]}", ours, partial(search.fit, X, y), TARGET)


def main():
    print_header("GridSearchCV")
    for n, p in SHAPES:
        X, y = samples(n, p)
        steps, values = [KNeighborsClassifier()], range(1, 11)
        race_search("K = 1 to 10", KNN(), steps, "kneighborsclassifier__n_neighbors", values, X, y)
        steps, values = [PCA(), LinearDiscriminantAnalysis()], range(1, min(p, 20) + 1)
        model = DiscriminantAnalysis(priors="proportional")
        race_search(f"PCA-LDA, 1 to {values[-1]}", model, steps, "pca__n_components", values, X, y)


if __name__ == "__main__":
    main()
