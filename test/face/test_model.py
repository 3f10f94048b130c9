"""The shipped model, and the network that it is made of."""

import cv2
import numpy as np
import pytest
import torch
from command import output
from footage import portrait, validation_faces
from shared_data import shared

from affect_node import AffectError, FaceModel
from affect_node.estimation.affect import LEAST_CONFIDENCE
from affect_node.face.circumplex import BINS, bins_from_ratings, bins_from_votes
from affect_node.face.config import PRESETS, SHIPPED_MODEL
from affect_node.face.evaluation import CategoryScores, concordance
from affect_node.face.export import load_network
from affect_node.face.network import FaceEnsemble
from affect_node.face.runtime import FacePrediction


def test_the_shipped_model_is_accurate_on_the_validation_set(tmp_path):
    report = output("evaluate", "face", shared("faces/ferplus"), "--plot", tmp_path / "plot.png")
    accuracy = report.splitlines()[0]
    assert accuracy.endswith("2810 faces")
    assert float(accuracy.split()[1].rstrip("%")) >= 87.0
    assert (tmp_path / "plot.png").read_bytes().startswith(b"\x89PNG")


def test_the_served_export_matches_the_torch_network_on_both_sides_of_a_face():
    faces = validation_faces()[0][:100]
    network, served = load_network(SHIPPED_MODEL), FaceModel.load().predict(faces)
    with torch.no_grad():
        sides = [
            network(side) for side in (torch.from_numpy(faces), torch.from_numpy(faces).flip(2))
        ]
    branches = np.mean([network.calibrated(side["category"]).numpy() for side in sides], axis=0)
    bins = [[side[name].softmax(-1).numpy() for name in ("valence", "arousal")] for side in sides]
    ratings = np.mean(bins @ BINS, axis=(0, 3)).T
    assert np.abs(served.branches - branches).max(axis=(1, 2)).mean() < 0.02
    assert np.c_[served.valence, served.arousal] == pytest.approx(ratings, abs=0.05)


def test_a_looser_or_tighter_crop_keeps_its_category():
    faces = validation_faces()[0][:300]
    looser = np.pad(faces, ((0, 0), (2, 2), (2, 2)), mode="edge")
    usual, *others = (
        FaceModel.load().predict(crops).probabilities
        for crops in (faces, looser, faces[:, 2:-2, 2:-2])
    )
    clear = usual.max(axis=1) > 0.8
    for other in others:
        assert (other.argmax(axis=1) == usual.argmax(axis=1))[clear].mean() > 0.98


def test_pictures_without_a_face_are_uncertain():
    noise = np.random.default_rng(0).integers(256, size=(48, 48), dtype=np.uint8)
    crops = [np.zeros((48, 48), np.uint8), noise, portrait()[220:, :80]]
    assert (FaceModel.load().predict(crops).probabilities.max(axis=1) < LEAST_CONFIDENCE).all()


@pytest.mark.parametrize(
    "cover",
    [
        lambda face: cv2.ellipse(face.copy(), (24, 38), (18, 12), 0, 0, 360, 10, -1),
        lambda face: cv2.ellipse(face.copy(), (24, 38), (18, 12), 0, 0, 360, 225, -1),
        lambda face: np.pad(face[:29], ((0, 19), (0, 0)), mode="edge"),
        lambda face: cv2.rectangle(face.copy(), (7, 13), (41, 24), 10, -1),
    ],
    ids=["black mask", "white mask", "cut off at the nose", "sunglasses"],
)
def test_a_covered_neutral_face_is_given_no_emotion(cover):
    faces, categories = validation_faces()
    chances = FaceModel.load().predict(list(map(cover, faces[categories == 0][:200]))).probabilities
    assert (chances[:, 1:].max(axis=1) >= LEAST_CONFIDENCE).mean() <= 0.05


def test_valence_decides_between_happy_and_sad():
    torn = np.tile([0, 0.45, 0.55, 0, 0, 0, 0, 0], (2, 4, 1))
    prediction = FacePrediction(torn, np.array([0.6, -0.6]), np.zeros(2), np.ones(2))
    assert prediction.probabilities.argmax(axis=1).tolist() == [1, 2]


def test_no_crops_give_no_rows_and_a_bad_crop_is_refused():
    assert FaceModel.load().predict([]).probabilities.shape == (0, 8)
    with pytest.raises(AffectError, match="uint8"):
        FaceModel.load().predict([np.zeros((48, 48))])


def test_the_paper_preset_has_the_papers_shape():
    with torch.device("meta"):
        network = FaceEnsemble(PRESETS["paper"]).eval()
        shapes = {name: logits.shape for name, logits in network(torch.zeros(2, 96, 96)).items()}
    assert (shapes["category"], shapes["valence"]) == ((2, 4, 8), (2, 4, 41))
    assert not any(
        isinstance(x, torch.nn.BatchNorm2d | torch.nn.Dropout) for x in network.modules()
    )
    assert 50e6 < sum(parameter.numel() for parameter in network.parameters()) < 65e6


def test_a_branch_learns_nothing_from_another_branchs_loss():
    branches = FaceEnsemble(PRESETS["robot"]).branches["category"]
    branches(torch.rand(4, 256, 3, 3))[:, 1].sum().backward()
    for kernel in (branches.hidden[0].weight, branches.output.weight):
        assert kernel.grad.reshape(4, -1).any(dim=1).tolist() == [False, True, False, False]


def test_targets_centre_on_the_rating_or_on_the_voted_categories():
    assert bins_from_ratings(np.array([0.33, np.nan])) @ BINS == pytest.approx([0.33, 0], abs=0.01)
    half_happy = np.array([[0.5, 0.5, 0, 0, 0, 0, 0, 0]])
    assert bins_from_votes(half_happy, "valence") @ BINS == pytest.approx(0.34, abs=0.02)


def test_scores_on_a_case_worked_by_hand():
    probabilities = np.zeros((4, 8))
    probabilities[:, :2] = (0.9, 0.1)
    scores = CategoryScores.of(probabilities, np.array([0, 0, 0, 1]))
    assert (scores.accuracy, scores.mean_recall) == (0.75, 0.5)
    assert scores.calibration_error == pytest.approx(0.15)
    assert concordance(np.array([-1.0, 1]), np.array([0.0, 2])) == pytest.approx(2 / 3)
