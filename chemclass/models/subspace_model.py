"""What SIMCA and UNEQ share: a PCA of each class, and the toolbox's threshold on its distance."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from chemclass import inputs
from chemclass.algebra import limits
from chemclass.algebra.arrays import Bools, Floats, Ints, RankError
from chemclass.algebra.pca import Pca
from chemclass.algebra.subspace import Subspace
from chemclass.measures import balanced_threshold, sweep_rates
from chemclass.measures.labels import class_position
from chemclass.models.class_model import ClassModel
from chemclass.models.diagnostics import Diagnostics
from chemclass.models.latent import Latent, LatentVariables
from chemclass.steps.preprocessing import Preprocessing
from chemclass.storage import stored


def distance_sweep(member: Bools, distances: Floats) -> tuple[Floats, Floats, Floats]:
    """Give 101 even limits up to the largest distance, with their sensitivity and specificity."""
    cuts = np.linspace(0, distances.max(), 101)
    return cuts, *sweep_rates(member, -distances, -cuts)


@stored(None, "member_scores")
class SubspaceModel(ClassModel[Subspace], LatentVariables):
    """Base of SIMCA and UNEQ, which differ in the distance and in its limit at a given alpha."""

    n_components: int
    tuned_parameter = "n_components"
    tuned_values = range(1, 21)
    response_name = "minus distance"

    def _most_components(self, pca: Pca) -> int:
        return min(pca.rank, pca.n_samples - 1)

    def _with_distance(self, space: Subspace) -> Subspace:
        """Turn the distance T² / its 95% limit into this method's, as the toolbox defines it."""
        return space

    def _at_level(self, space: Subspace, members: Floats, alpha: float) -> tuple[Subspace, Floats]:
        """Give the model, and each candidate's distance that a share alpha of members exceed."""
        raise NotImplementedError

    def check_settings(self) -> None:
        super().check_settings()
        inputs.whole_number("n_components", self.n_components)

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
        weights = np.array([(1 / limits.t2_limit(len(members), a), 0.0) for a in counts]).T
        space = self._with_distance(Subspace(preprocessing, pca, counts, weights))
        if alpha is not None:
            space, cuts = self._at_level(space, members, alpha)
            return space, -cuts
        sweeps = (distance_sweep(member, -responses) for responses in space.responses(X))
        return space, -np.array([balanced_threshold(*sweep) for sweep in sweeps])

    def _preference(self, responses: Floats) -> Floats:
        """Measure each distance by its own class's limit."""
        relative: Floats = super()._preference(responses) / np.abs(self.thresholds_[:, None])
        return relative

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

    def _screened(self, X: ArrayLike, kind: str) -> Diagnostics | None:
        return self.diagnostics(X, kind) if len(self.class_models_) == 1 else None
