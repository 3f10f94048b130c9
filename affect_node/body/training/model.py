"""All that `affect train body` makes."""

from collections.abc import Sequence
from pathlib import Path

from affect_node.body.clip import Clip
from affect_node.body.config import GENERATOR_FILE, BodyConfig
from affect_node.body.morphing.training import fit_generator
from affect_node.body.storage import save_network, save_weights
from affect_node.body.training.calibration import calibrate, held_out_trials
from affect_node.body.training.fitting import fit_network
from affect_node.body.training.recipe import BodyRecipe


def train_model(clips: Sequence[Clip], recipe: BodyRecipe, folder: Path) -> BodyConfig:
    """Train and save a classifier, with a generator for morphing or, for a camera, calibrated."""
    network = fit_network(clips, recipe)
    folder.mkdir(parents=True, exist_ok=True)
    if recipe.for_camera:
        calibrate(network, list(held_out_trials(clips, recipe)))
    else:
        save_weights(fit_generator(clips, network.config, recipe), folder / GENERATOR_FILE)
    save_network(network, folder)
    return network.config
