"""What SIMCA and UNEQ share: a PCA of each class, and the toolbox's threshold on its distance."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from chemclass import inputs
from chemclass.algebra.arrays import Bools, Floats, Ints, RankError
from chemclass.algebra.limits import CONFIDENCE, held_out_limit, t2_limit
from chemclass.algebra.pca import Pca
from chemclass.algebra.subspace import Subspace
from chemclass.docstrings import documented
from chemclass.measures import balanced_threshold, sweep_rates
from chemclass.measures.checks import check_option
from chemclass.measures.labels import class_position
from chemclass.models.class_model import DEFAULT_ALPHA, ClassModel
from chemclass.models.diagnostics import Diagnostics
from chemclass.models.latent import Latent, LatentVariables
from chemclass.steps.preprocessing import Preprocessing
from chemclass.storage import stored

with_entries = documented(
    n_components="""
        n_components : int, default=2
            The number of principal components of each class.""",
    acceptance="""
        target : label, default=None
            The one class to model, against the rest. By default every class gets a model, and a
            sample that none or several accept is unassigned. Scaling and row treatment are learnt
            from each modelled class's own rows.
        alpha : float, default=None
            The share of new members to reject; other classes then play no part. By default the
            threshold is the toolbox's, where sensitivity meets specificity in training; if there
            are no other classes, alpha is 0.05.
        limits : {"held-out", "training"}, default="held-out"
            How the limit for `alpha` is found. "held-out" takes it from the cross-validated
            distances of the class's own samples. "training" is the published formula, which holds
            only with many more samples than variables.
        assignment : {"sole", "nearest"}, default="sole"
            The rule when every class has a model. "sole" assigns a class if it alone accepts the
            sample. With "nearest", each class accepts by `alpha` (0.05 by default), and of several
            the nearest wins; only a sample that none accepts is unassigned.""",
    attributes="""
        classes_ : ndarray of shape (n_classes,)
            The labels; with one model, the target and "not" the target.
        class_models_ : list
            Each modelled class's scaling and PCA.
        thresholds_ : ndarray of shape (n_classes,)
            The limits, on the scale of the responses, which are minus the distances.""",
)


def distance_sweep(member: Bools, distances: Floats) -> tuple[Floats, Floats, Floats]:
    """Give 101 even limits up to the largest distance, with their sensitivity and specificity."""
    cuts = np.linspace(0, distances.max(), 101)
    return cuts, *sweep_rates(member, -distances, -cuts)


def _balanced_limits(space: Subspace, X: Floats, member: Bools) -> Floats:
    """Give each candidate's distance at which training sensitivity and specificity meet."""
    return np.array([balanced_threshold(*distance_sweep(member, -r)) for r in space.responses(X)])


@stored(None, "member_scores")
class SubspaceModel(ClassModel[Subspace], LatentVariables):
    """Base of SIMCA and UNEQ, which differ in the distance and in its limit at a given alpha."""

    n_components: int
    limits: str
    assignment: str
    tuned_parameter = "n_components"
    tuned_values = range(1, 21)
    response_name = "minus distance"

    def _most_components(self, pca: Pca) -> int:
        return min(pca.rank, pca.n_samples - 1)

    def _with_distance(self, space: Subspace) -> Subspace:
        """Turn the distance T² / its 95% limit into this method's, as the toolbox defines it."""
        return space

    def _at_level(self, space: Subspace, parts: Floats, alpha: float) -> tuple[Subspace, Floats]:
        """Give the model for members with these weighted T² and Q, and its published limits."""
        raise NotImplementedError

    def _held_out_parts(self, counts: Ints, train: Floats, held_out: Floats) -> Floats:
        """Give T² and Q on a model of `train`, which has as many components as it can take."""
        preprocessing, scaled = self._new_preprocessing(train)
        pca = Pca.learn(scaled, int(counts.max()))
        if not pca.rank:
            raise RankError("The training rows are all alike.")
        unweighted = np.ones((2, len(counts)))
        return Subspace(preprocessing, pca, counts.clip(max=pca.rank), unweighted).parts(held_out)

    def _at_held_out_level(
        self, space: Subspace, members: Floats, groups: Ints | None, alpha: float, subject: str
    ) -> tuple[Subspace, Floats]:
        """Training rows lie closer to their own model than new ones do, so set limits without."""
        measure = partial(self._held_out_parts, space.counts)
        parts, n_samples = self._held_out(members, groups, measure, subject)
        space = self._at_level(space, parts * space.weights[..., None], alpha)[0]
        cuts = held_out_limit(space.distances(parts * space.weights[..., None]), alpha, n_samples)
        q_limits = held_out_limit(parts[1], 1 - CONFIDENCE, n_samples)
        return replace(space, new_q_limits=q_limits), cuts

    def _check_settings(self) -> None:
        super()._check_settings()
        inputs.whole_number("n_components", self.n_components)
        check_option("limits", self.limits, ("held-out", "training"))
        check_option("assignment", self.assignment, ("sole", "nearest"))

    def _learn_class(
        self,
        X: Floats,
        member: Bools,
        groups: Ints | None,
        alpha: float | None,
        values: Sequence[int],
        subject: str,
    ) -> tuple[Subspace, Floats]:
        members = X[member]
        preprocessing, scaled = self._new_preprocessing(members)
        pca = Pca.learn(scaled, max(values))
        most = self._most_components(pca)
        counts = np.array([count for count in values if count <= most])
        if not len(counts):
            raise RankError.for_components(values[0], most, subject)
        pairs = [(1 / t2_limit(len(members), a), 0.0) for a in counts.tolist()]
        weights = np.array(pairs).T
        space = self._with_distance(Subspace(preprocessing, pca, counts, weights))
        nearest = self.assignment == "nearest" and self.target is None and not member.all()
        if alpha is None and not nearest:
            return space, -_balanced_limits(space, X, member)
        alpha, own = alpha or DEFAULT_ALPHA, None if groups is None else groups[member]
        if self.limits == "training":
            space, cuts = self._at_level(space, space.parts(members), alpha)
        else:
            space, cuts = self._at_held_out_level(space, members, own, alpha, subject)
        borders = _balanced_limits(space, X, member) if nearest else None
        return replace(space, borders=borders), -cuts

    def _nearness(self, models: list[Subspace], responses: Floats) -> Floats | None:
        borders = [m.borders[: len(responses)] for m in models if m.borders is not None]
        return responses / np.maximum(borders, 1e-300).T[..., None] if borders else None

    def _preference(self, responses: Floats) -> Floats:
        """Measure each distance by its own class's limit, or its border."""
        margins = super()._preference(responses)
        if self.class_models_[0].borders is not None:  # These are on one scale already.
            return margins
        limits = np.abs(self.thresholds_)
        return margins / limits[:, None]

    def _learn(self, X: Floats, codes: Ints, groups: Ints | None) -> None:
        super()._learn(X, codes, groups)
        spaces = enumerate(self.class_models_)
        self.member_scores_ = [space.project(X[codes == g]).scores for g, space in spaces]

    def _latent(self, of: Any) -> Latent:
        g = 0 if of is None else class_position(self.classes_[: len(self.class_models_)], of)
        space, scores = self.class_models_[g], vars(self).get("member_scores_")
        assert isinstance(space.preprocessing, Preprocessing)
        names = space.preprocessing.rows.names(self.kept_variables_)
        known = (scores[g], self.classes_[[g] * len(scores[g])]) if scores else ()
        return Latent.of_pca(space.preprocessing, space.pca, int(space.counts[0]), names, *known)

    def _q_limit(self, latent: Latent, training: bool) -> float:
        space = next(s for s in self.class_models_ if s.preprocessing is latent.scaling)
        if training or space.new_q_limits is None:
            return super()._q_limit(latent, training)
        return float(space.new_q_limits[0])

    def _screened(self, X: ArrayLike, kind: str | None = None) -> Diagnostics | None:
        return self.diagnostics(X, kind) if len(self.class_models_) == 1 else None
