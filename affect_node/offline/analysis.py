"""Recordings through the node's pipeline, learning included, on the recording's own clock."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from affect_node.errors import AffectError
from affect_node.offline.findings import Finding, Reading, Remark
from affect_node.offline.recordings import Frame, Recording
from affect_node.offline.samples import Sampler
from affect_node.settings import Settings, folder_named
from affect_node.support.clock import RateLimit
from affect_node.support.progress import note
from affect_node.support.threads import limit_threads

MODEL_SETTINGS = ("face_model", "body_model", "body_interaction_model")


@dataclass(frozen=True)
class Analysis:
    """Everything, besides the recording, that the findings depend on."""

    settings: Settings
    state: Path | None = None
    learn: bool = False
    crops: bool = False
    with_faces: bool = False
    with_poses: bool = False
    adapt: bool = True  # False for the factory model's answers, with the state's names and opt-outs
    with_landmarks: bool = False

    def __post_init__(self) -> None:
        state = self.state or folder_named(self.settings.learning_state_dir)
        object.__setattr__(self, "state", state)
        if self.learn and not self.state:
            raise AffectError("--learn needs --state DIR, where it keeps what it learns")
        if self.learn and not self.settings.learning_enabled:
            raise AffectError("--learn contradicts learning.enabled: false")
        if self.with_poses and (self.crops or self.settings.body_source == "none"):
            raise AffectError("--save-skeletons needs bodies: not --crops, nor body.source none")
        if not self.crops:
            self.settings.require_own_detectors()

    def from_anywhere(self) -> "Analysis":
        """A copy with absolute paths, for a worker that was started in another folder."""
        folders = {
            name: str(folder.absolute())
            for name in ("models_dir", *MODEL_SETTINGS)
            if (folder := folder_named(getattr(self.settings, name)))
        }
        state = self.state and self.state.absolute()
        return replace(self, settings=self.settings.model_copy(update=folders), state=state)


class Analyst:
    """Repeatable: ids come from `seed`, and a recording waits for each round of learning."""

    def __init__(self, analysis: Analysis, seed: int) -> None:
        # Not at the top: a process that only hands out work should not wait for these.
        from affect_node.household import Household
        from affect_node.perceiver import CropPerceiver, Perceiver

        self._analysis, settings = analysis, analysis.settings
        limit_threads(settings.threads)
        self._household = household = Household(
            settings, analysis.state, analysis.learn, adapt=analysis.adapt
        )
        try:
            self._perceiver = (
                CropPerceiver(household, seed)
                if analysis.crops
                else Perceiver(settings, household, seed)
            )
        except BaseException:
            household.close()
            raise
        self._limit = RateLimit(0 if analysis.crops else settings.max_rate)
        self._sampler = Sampler(analysis.with_faces, analysis.with_poses)

    def findings(self, recording: Recording) -> Iterator[Finding]:
        from affect_node.household.consent import counted
        from affect_node.household.status import problem_of

        if problem := problem_of(self._household):
            yield Remark(f"warning: {problem}", is_failure=False)
        most_withheld = 0
        failures: list[str] = []
        name = recording.names[0]
        try:
            for frame in recording.frames(lambda error: failures.append(str(error))):
                name = frame.source
                if self._limit.admits(frame.seconds) or frame.starts_anew:
                    reading = self._read(frame)
                    most_withheld = max(most_withheld, reading.record["withheld"])
                    yield reading
        except AffectError:  # about the models or the state, so no other recording would do better
            raise
        except Exception as error:
            failures.append(f"{name}: the analysis stopped there, with {error!r}")
        if most_withheld:
            withheld = counted(most_withheld, self._household.why_withheld)
            yield Remark(f"in {recording.names[0]}, up to {withheld}", is_failure=False)
        yield from map(Remark, failures)

    def finish(self) -> None:
        """Run a last round of learning on what was seen since the one before."""
        if self._analysis.learn:
            self._household.learn_from_what_is_new()
            self._finish_round()

    def close(self) -> None:
        self._household.close()

    def _finish_round(self) -> None:
        household = self._household
        if household.learner.wait() and (last := household.learner.last_round):
            note(f"round {household.keeper.roster.rounds} {last.verdict}: {last.reason}")

    def _read(self, frame: Frame) -> Reading:
        if frame.starts_anew:
            self._perceiver.reset()
        lens: dict[str, Any] = {} if self._analysis.crops else {"lens": frame.lens}
        result = self._perceiver.process(frame.image, frame.header.seconds, frame.arrival, **lens)
        now = self._perceiver.clock.now
        self._household.tick(now)
        self._finish_round()
        if failure := self._household.keeper.failure:
            raise AffectError(failure)
        record = result.to_record(frame.header) | {"source": frame.source, "frame": frame.number}
        shows_someone = bool(result.people or result.blanked)
        faces, poses = self._sampler.take(result, now)
        events = [event.to_record(frame.header) for event in result.events]
        landmarks = {
            person.id: person.landmarks.astype(float).round(2).tolist()
            for person in result.people
            if self._analysis.with_landmarks and person.landmarks is not None
        }
        return Reading(record, faces, poses, shows_someone, (frame, result), events, landmarks)
