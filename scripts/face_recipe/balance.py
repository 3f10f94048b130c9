"""The last step. Training shows calm faces seldom, so the student's biases are fitted again."""

import shutil
from pathlib import Path

import numpy as np
import torch

from affect_node.face.datasets.faces import FaceSet
from affect_node.face.export import load_network, save_network
from affect_node.face.training.calibration import category_logits

_BALANCING = 0.3  # 0 is best for accuracy, and 1 for mean recall (Menon et al., 2021)


def balance(student: Path, faces: FaceSet, output: Path) -> None:
    """By maximum likelihood on the training faces that were held out."""
    network, rows = load_network(student), faces.split_for_tuning()[1]
    logits, truth = category_logits(network, faces.images, rows), faces.categories[rows]
    weights = torch.from_numpy(np.bincount(truth)[truth] ** -_BALANCING).float()
    bias, temperature = network.category_bias.requires_grad_(), network.temperature.requires_grad_()
    optimizer = torch.optim.Adam([bias, temperature], 0.02)
    for _ in range(300):
        chances = network.calibrated(logits).mean(dim=1)[np.arange(len(rows)), truth]
        optimizer.zero_grad()
        (-weights @ chances.log() / weights.sum()).backward()
        optimizer.step()
    shutil.copytree(
        student, output, ignore=shutil.ignore_patterns("model.*", "*.csv"), dirs_exist_ok=True
    )
    save_network(network, output)
