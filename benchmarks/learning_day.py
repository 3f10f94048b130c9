"""What a day with four residents costs: bytes written, and the time of a round."""

import re
import time
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import typer
from affect_node.learning.learner import Learner
from affect_node.learning.store import Store
from affect_node.residents.register import Register, Resident
from staging import DATA, clip

from affect_node import Perceiver, Settings
from affect_node.household import Household

SETTINGS = Settings.from_mapping({"body.source": "none", "max_rate": 10})
ACTORS = sorted({path.name.split("_")[0] for path in DATA.glob("faces/talking/*.mp4")})[:4]


class Tap(Household):
    """Notes the faces that are put to it."""

    def read(self, samples, now):
        self.samples += samples
        return super().read(samples, now)


def faces_of(path, tap, perceiver):
    tap.samples = []
    perceiver.reset()
    for seconds, image in list(clip(path))[::6]:
        perceiver.process(image, seconds)
    return tap.samples


def written():
    return int(re.search(r"wchar: (\d+)", Path("/proc/self/io").read_text())[1])


def main(rounds: int = 288, visits: int = 3) -> None:
    """In each period, each resident is seen for `visits` talking clips, 70% of them neutral."""
    tap, rng = Tap(SETTINGS), np.random.default_rng(0)
    perceiver = Perceiver(SETTINGS, tap)
    paths = {actor: sorted(DATA.glob(f"faces/talking/{actor}_*[12]_*.mp4")) for actor in ACTORS}
    clips = {path: faces_of(path, tap, perceiver) for own in paths.values() for path in own}
    with TemporaryDirectory() as state, closing(Store(Path(state), writable=True)) as store:
        register = Register(store.folder)
        for actor in ACTORS:
            register.add(Resident(actor))
        learner, before, times = Learner(SETTINGS, store, register, learn=True), written(), []
        for number in range(rounds):
            learner.tick(now := number * SETTINGS.learning_period)
            learner.wait()
            for actor in ACTORS * visits:
                odds = np.array([12.0 if "neutral" in one.name else 1 for one in paths[actor]])
                for sample in clips[rng.choice(paths[actor], p=odds / odds.sum())]:
                    named = replace(sample, track=actor, name=actor)
                    learner.read([named], now := now + 0.2)
                learner.keep_only(())
            start = time.process_time()
            learner.retrain()
            learner.wait()
            times.append(time.process_time() - start)
        learner.close()
        print(f"{rounds} rounds and {learner.model_version} versions")
        print(f"written: {(written() - before) / 1e6:.1f} MB")
        print(f"a round: {np.median(times):.2f} s of one core, and at most {max(times):.2f} s")


if __name__ == "__main__":
    typer.run(main)
