"""The shipped two-person model, live, on clips that it was not trained on.

The results are in docs/body-models.md.

python -m benchmarks body interactions [MODEL]
"""

import sys
from collections import Counter
from pathlib import Path

import cv2
import numpy as np

from affect_node import Perceiver, Settings
from affect_node.body.clip import RATE
from affect_node.body.formats.reading import read_clips
from affect_node.body.interactions.bystanders import bystanders, lingering
from affect_node.body.interactions.model import InteractionModel
from affect_node.body.interactions.pairs import Pairs
from affect_node.body.joints import JOINTS
from affect_node.body.skeleton import Skeleton
from affect_node.body.training.filming import film
from benchmarks.scenes.staging import DATA, footage

STAGED_PAIRS, STAGED_FRAMES = 150, 60


def reported(model, motion):
    """For each frame of a 2-D motion with y up, the interaction that the node would report."""
    pairs, sure = Pairs(model), np.ones(len(JOINTS))
    for number, frame in enumerate(motion * [1, -1]):
        bodies = {
            name: Skeleton(JOINTS, body, sure) for name, body in zip("ab", frame, strict=True)
        }
        yield next(iter(pairs.update(bodies, number / RATE)), None)


def in_context(motion, rng):
    """With two seconds of standing before it, and one after."""
    before, after = lingering(motion, 0, 30, rng), lingering(motion, len(motion) - 1, 15, rng)
    return np.concatenate([before, motion, after])


def recognition(model, clips, rng):
    views = {
        "from the side": lambda motion: motion[..., :2],
        "from any side, with pose noise and hidden legs": lambda motion: film(motion, rng),
    }
    for title, view in views.items():
        outcomes = Counter()
        for clip in clips:
            labels = [
                it.label for it in reported(model, view(in_context(clip.motion(), rng))) if it
            ]
            label = max(labels, key=labels.count, default=None)
            outcomes[
                "right" if label == clip.labels["action"] else "wrong" if label else "missed"
            ] += 1
        print(f"{len(clips)} interactions, {title}: {dict(outcomes)}")


def false_alarms(model, pairs, singles, rng):
    alarms = [
        list(reported(model, film(bystanders(pairs, singles, STAGED_FRAMES, rng), rng)))[20:]
        for _ in range(STAGED_PAIRS)
    ]  # nothing can be reported in the first 20 frames
    frames = Counter(one.label if one else None for pair in alarms for one in pair)
    quiet = frames.pop(None)
    print(
        f"staged bystanders: an alarm for {sum(map(any, alarms))} of {STAGED_PAIRS} pairs, and in "
        f"{frames.total()} of {quiet + frames.total()} frames: {dict(frames)}"
    )


def false_alarms_on_video(folder):
    parameters = {"body.interactions": True, "body.interaction_model": folder, "face.min_size": 14}
    videos = {
        "head-pose-female-and-male": 12,
        "walking": 12,
        "walking-and-pause": 12,
        "classroom": 15,
    }
    for name, fps in videos.items():
        perceiver = Perceiver(Settings.from_mapping(parameters))
        results = [perceiver.process(frame, n / fps) for n, frame in enumerate(footage(name))]
        labels = Counter(one.label for result in results for one in result.interactions)
        alarmed = sum(bool(result.interactions) for result in results)
        print(f"{name}: an alarm in {alarmed} of {len(results)} frames {dict(labels)}")


def held_out(name, column, value):
    return [
        clip for clip in read_clips([DATA / "skeletons" / name]) if clip.labels[column] == value
    ]


if __name__ == "__main__":
    cv2.setNumThreads(1)
    folder = "".join(sys.argv[1:2])
    model, rng = InteractionModel(Path(folder) if folder else None), np.random.default_rng(0)
    together = held_out("sbu", "fold", "5")
    alone = held_out("utkinect", "split", "test") + held_out("bandai2", "split", "test")[::12]
    recognition(model, together, rng)
    false_alarms(model, *([clip.motion() for clip in clips] for clips in (together, alone)), rng)
    false_alarms_on_video(folder)
