"""Every variant learns, exports, and answers a stream as it answers a whole clip."""

from dataclasses import replace

import numpy as np
import pytest
import torch

from affect_node.body.answers import FrameAnswers, Predictor
from affect_node.body.classification import classify
from affect_node.body.crbm.contrastive import contrastive_loss
from affect_node.body.crbm.network import Network
from affect_node.body.evaluation import hits_of, scores
from affect_node.body.features.encoder import encode_at
from affect_node.body.storage import predictor_of, save_network
from affect_node.body.training.augment import HIPS_AND_LEGS
from affect_node.body.training.fitting import discriminative_loss, fit_network, label_units
from affect_node.body.training.recipe import BodyRecipe

BOTH = BodyRecipe(("action", "affect"), steps=80)
VARIANTS = {
    "D-CRBM": replace(BOTH, tasks=("affect",)),
    "MT-CRBM": BOTH,
    "DM-CRBM": replace(BOTH, tasks=("affect",), modalities="halves"),
    "MTM-CRBM": replace(BOTH, modalities="halves"),
    "MT-CRBM-Deep": replace(BOTH, deep=True),
    "MTM-CRBM-Deep": replace(BOTH, modalities="halves", deep=True),
}


def accuracy(network, clips):
    return min(score.mean for score in scores([hits_of(predictor_of(network), clips)]).values())


def untrained(recipe, clips):
    torch.manual_seed(0)
    network = Network(recipe.config_for(clips))
    for parameter in network.parameters():
        parameter.data.normal_(0, 0.2)
    return network


@pytest.mark.parametrize("variant", VARIANTS)
def test_each_variant_labels_unseen_actors(variant, troupe):
    network = fit_network(troupe(range(3)), VARIANTS[variant])
    assert network.config.variant == variant
    assert accuracy(network, troupe([8, 9])) == 1


def test_the_papers_training_and_inference_learn_too(troupe):
    recipe = BodyRecipe(("action",), history=2, paper=True, steps=200)
    assert accuracy(fit_network(troupe(range(3)), recipe), troupe([8, 9])) == 1


def test_clips_may_each_lack_a_task(troupe):
    clips = troupe(range(4))
    for clip in clips:
        clip.labels["action" if clip.labels["subject"] in ("s0", "s1") else "affect"] = ""
    assert accuracy(fit_network(clips, BOTH), troupe([8, 9])) == 1


def test_an_unlabelled_task_gets_no_gradient(troupe):
    network = untrained(BOTH, troupe([0]))
    inputs, present = torch.randn(4, 2, *network.layout.shape), torch.ones(4, 2, 1)
    units = label_units(torch.tensor([[1, -1]] * 4), network.classes)[:, None]
    for loss in (discriminative_loss, contrastive_loss):
        loss(network, inputs, present, units).backward()
    action, affect = network.modalities[0].label_weights.grad.split(2)
    assert action.any() and not affect.any()


def test_contrastive_divergence_reaches_every_layer(troupe):
    network = untrained(replace(VARIANTS["MTM-CRBM-Deep"], paper=True), troupe([0]))
    inputs, present = torch.randn(8, 12, *network.layout.shape), torch.ones(8, 12, 2)
    contrastive_loss(network, inputs, present, torch.tensor([[[0.0, 1, 1, 0]]] * 8)).backward()
    idle = [name for name, it in network.named_parameters() if it.numel() and not it.grad.any()]
    assert idle == []


def test_a_modality_may_be_missing(troupe):
    network = fit_network(troupe(range(3)), VARIANTS["MTM-CRBM"])
    seated = troupe([8, 9])
    for clip in seated:
        clip.positions[:, :, [joint for joint in HIPS_AND_LEGS if joint < 15]] = np.nan
    assert accuracy(network, seated) == 1


def test_each_of_two_people_is_a_modality(perform):
    def pair(action, seed):
        one, other = perform(action, seed=seed), perform("wave", seed=seed + 50)
        facing = other.positions * [-1, 1, -1] + [2, 0, 8]
        return replace(one, positions=np.concatenate([one.positions, facing], axis=1))

    training, test = (
        [pair(action, seed) for seed in seeds for action in ("walk", "wave")]
        for seeds in (range(3), [8, 9])
    )
    network = fit_network(training, replace(BOTH, tasks=("action",)))
    swapped = [replace(clip, positions=clip.positions[:, ::-1]) for clip in test]
    assert len(network.modalities) == 2
    assert accuracy(network, test + swapped) == 1


@pytest.mark.parametrize(
    "recipe",
    [BOTH, replace(VARIANTS["MTM-CRBM-Deep"], paper=True, history=3, hidden=20)],
    ids=["ours", "paper"],
)
def test_the_streamed_export_equals_the_whole_clip_in_torch(recipe, troupe, tmp_path):
    clips = troupe([0])
    network, motion = untrained(recipe, clips), clips[0].motion().astype(np.float32)
    motion[10:25, :, HIPS_AND_LEGS] = np.nan
    inputs = encode_at(network.config.features, [motion], np.arange(len(motion))[None])
    whole = predictor_of(network).run(inputs)

    save_network(network, tmp_path)
    answers = FrameAnswers(Predictor.load(tmp_path))
    streamed = zip(*(answers.step(joints[None]) for joints in motion), strict=True)
    for frames, expected in zip(streamed, whole, strict=True):
        np.testing.assert_allclose(np.concatenate(frames), expected[0], atol=1e-3)

    answers, batches = FrameAnswers(Predictor.load(tmp_path)), []
    for frames in np.array_split(motion, 7):
        for joints in frames:
            answers.push(joints[None])
        batches.append(answers.flush())
    for parts, expected in zip(zip(*batches, strict=True), whole, strict=True):
        np.testing.assert_allclose(np.concatenate(parts, axis=1), expected, atol=1e-3)


def test_a_clips_verdict_does_not_depend_on_its_company(model, perform):
    predictor, clip = Predictor.load(model), perform(seed=8, seconds=1)
    alone = classify(predictor, [clip])[0]["affect"]
    among = classify(predictor, [perform("wave", "sad", seconds=3), clip])[1]["affect"]
    assert (among.label, among.confidence) == (
        alone.label,
        pytest.approx(alone.confidence, abs=1e-3),
    )


@pytest.mark.parametrize("frames", [0, 20])
def test_no_guess_from_nothing(frames, model, perform):
    empty = replace(perform(), positions=np.full((frames, 1, 15, 3), np.nan))
    verdict = classify(Predictor.load(model), [empty])[0]["affect"]
    assert (verdict.label, verdict.confidence) == ("uncertain", 0)
