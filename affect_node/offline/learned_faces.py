"""A data set's faces, each read with what a state folder has learned of that person."""

from pathlib import Path

import numpy as np

from affect_node.errors import AffectError
from affect_node.estimation.context import Context
from affect_node.face.datasets.faces import FaceSet
from affect_node.face.runtime import FacePrediction
from affect_node.learning.logistic import softmax
from affect_node.learning.network import factory_for
from affect_node.residents.enrolment import check_consent
from affect_node.settings import Settings
from affect_node.state.database import HOME
from affect_node.state.folder import require_state_folder
from affect_node.state.keeper import Keeper


def predict_as_learned(faces: FaceSet, settings: Settings, state: Path) -> FacePrediction:
    """A face whose `person` is no resident is read as the home is."""
    require_state_folder(state)
    factory = factory_for(settings, with_features=True)
    roster = Keeper(state, factory).roster
    residents = {name: roster.gallery.get(name) for name in np.unique(faces.people)}
    if len(roster.gallery) and not any(residents.values()):
        raise AffectError(
            f"{state} has residents, and no face is marked as one of them: name them in a "
            "`person` column, or use `affect evaluate recordings`, which recognises them"
        )
    count, branches = len(faces.images), factory.model.config.branches
    chances, ratings, readable = (
        np.empty((count, branches, 8)),
        np.empty((2, count)),
        np.empty(count),
    )
    for name, resident in residents.items():
        if resident:
            check_consent(roster.gallery, resident)
        model, rows = roster.model_of(resident.id if resident else HOME), faces.people == name
        seen = model.network.observe(faces.images[rows], [Context()] * rows.sum())
        chances[rows], readable[rows] = softmax(model.logits(seen)), seen.readable
        ratings[:, rows] = np.transpose([(one.valence, one.arousal) for one, _ in model.read(seen)])
    return FacePrediction(chances, ratings[0], ratings[1], readable)
