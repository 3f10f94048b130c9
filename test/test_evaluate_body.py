import csv
import json
from collections import Counter

import cv2
import numpy as np
import pytest
from command import output, refusal
from shared_data import shared


def test_the_confusion_matrix_and_each_clips_answer_agree_with_the_accuracy(tmp_path):
    scores, answers, plot = (tmp_path / name for name in ("s.json", "a.csv", "p.png"))
    command = ("evaluate", "body", shared("skeletons/utkinect"), "--steps", 5, "--seeds", 2)
    assert "another output" in refusal(*command, "-o", answers, "--answers", answers)
    printed = output(*command, "-o", scores, "--answers", answers, "--plot", plot)

    action = json.loads(scores.read_text())["action"]
    rows = list(csv.DictReader(answers.read_text().splitlines()))
    assert len({(row["sequence_id"], row["seed"]) for row in rows}) == len(rows) == 2 * 99
    pairs, labels = Counter((row["label"], row["predicted"]) for row in rows), action["labels"]
    assert action["confusion"] == [[pairs[truth, answer] for answer in labels] for truth in labels]
    right = np.mean([row["right"] == "true" for row in rows])
    assert right == pytest.approx(action["accuracy"]) and right < 1
    assert f"accuracy {right:.1%}" in printed
    assert cv2.imread(str(plot)).std() > 0
