"""The turns and covers that training faces get."""

import numpy as np
import pytest

from affect_node.face.training import covering
from affect_node.face.turning import turned


def test_turning_moves_the_nose_further_than_the_brow():
    face = np.zeros((48, 48), np.uint8)
    face[:, 23:25] = 255
    rng = np.random.default_rng(0)
    shifts = np.array([turned(face, rng).argmax(axis=1) - 23.5 for _ in range(50)])
    assert shifts[:, 28].min() < -8 and shifts[:, 28].max() > 8
    assert np.abs(shifts[:, 28]).mean() > 1.2 * np.abs(shifts[:, 3]).mean()


@pytest.mark.parametrize(
    "cover", [covering.masked, covering.behind_hand, covering.behind_object, covering.cut_off]
)
def test_a_face_is_unreadable_just_when_its_mouth_is_hidden(cover):
    face = np.full((48, 48), 128, np.uint8)
    marked = face.copy()
    marked[37:39, 22:26] = 0
    for seed in range(40):
        plain, with_mouth = (cover(one, np.random.default_rng(seed)) for one in (face, marked))
        assert (plain.readable < 0.3) == (plain.picture == with_mouth.picture).all()
