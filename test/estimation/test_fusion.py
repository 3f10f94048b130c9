import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from affect_node.categories import CATEGORIES
from affect_node.estimation import fusion
from affect_node.estimation.affect import NO_OPINION, Affect
from affect_node.estimation.bodies import BODY_TRUST
from affect_node.estimation.evidence import Evidence
from affect_node.estimation.filter import Filter

CHANCES = st.lists(st.floats(1e-3, 1), min_size=8, max_size=8).map(lambda odds: np.array(odds) ** 8)


def fuse(face, body):
    return fusion.fuse(
        [Evidence("body", 0, body, None, BODY_TRUST), Evidence("face", 0, face, None)]
    )


def sure_of(category, confidence):
    chances = np.full(8, (1 - confidence) / 7)
    chances[CATEGORIES.index(category)] = confidence
    return Affect.from_probabilities(chances)


@settings(derandomize=True, database=None, deadline=None)
@given(st.floats(0.7, 1), CHANCES, CHANCES)
def test_no_body_overrules_a_clear_face(confidence, doubts, body):
    face = (1 - confidence) * doubts / doubts.sum() + confidence * np.eye(8)[1]
    fused = fuse(Affect.from_probabilities(face), Affect.from_probabilities(body / body.sum()))
    assert fused.emotion == "happy"
    assert fused.probabilities.sum() == pytest.approx(1)


def test_the_body_decides_where_the_face_says_little_or_nothing():
    body, torn = sure_of("sad", 0.9), sure_of("neutral", 0.45).towards(sure_of("sad", 0.9), 0.35)
    assert torn.emotion == "uncertain"
    assert [fuse(face, body).emotion for face in (torn, NO_OPINION, None)] == ["sad"] * 3


def with_arousal(face, arousal, certainty):
    body = Evidence("body", 0, None, None, BODY_TRUST, arousal, certainty)
    return fusion.fuse([body, Evidence("face", 0, face, None)])


@pytest.mark.parametrize(("certainty", "share"), [(0, 0), (0.2, 0.25), (0.6, 0.5)])
def test_a_bodys_arousal_counts_by_its_certainty_and_changes_nothing_else(certainty, share):
    face = sure_of("sad", 0.65)  # a certainty of 0.6
    fused = with_arousal(face, 0.8, certainty)
    assert fused.arousal == pytest.approx((1 - share) * face.arousal + share * 0.8)
    assert fused.valence == face.valence and (fused.probabilities == face.probabilities).all()


def test_a_body_alone_gives_arousal_but_no_emotion_or_valence():
    fused = with_arousal(None, -0.5, 0.3)
    assert (fused.emotion, fused.valence, fused.arousal) == ("uncertain", 0, pytest.approx(-0.5))
    assert with_arousal(None, None, 0) is None


@pytest.mark.parametrize("fps", [5, 30, 120])
def test_a_smile_shows_as_soon_at_any_frame_rate(fps):
    estimate = Filter()
    for time in np.arange(-2, 0.5, 1 / fps):
        estimate.update(sure_of("happy", 0.8) if time > 0 else sure_of("neutral", 0.95), 1 / fps)
        assert time > 0.05 or estimate.emotion == "neutral"
    assert estimate.emotion == "happy"


def test_without_evidence_an_estimate_holds_for_a_moment_and_then_fades():
    estimate, labels = Filter(), []
    for second in range(6):
        estimate.update(None if second else sure_of("sad", 0.9), 1)
        labels.append(estimate.emotion)
    assert (labels[1], labels[-1]) == ("sad", "uncertain")
