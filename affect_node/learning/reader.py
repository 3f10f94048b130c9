"""Reading each face with what was learned of that person, and noting their usual face meanwhile."""

from collections import defaultdict
from collections.abc import Container, Sequence
from dataclasses import dataclass, fields, replace

import numpy as np

from affect_node.categories import CATEGORIES
from affect_node.face.preprocess import grey_square
from affect_node.face.reader import FaceSample
from affect_node.face.runtime import PLAINLY_READABLE, FaceModel, FacePrediction
from affect_node.learning.adaptation import Adaptation
from affect_node.learning.backbone import Backbone, Backbones
from affect_node.learning.baseline import Baseline, first_impression
from affect_node.learning.logistic import softmax
from affect_node.learning.memory import Glimpse, Memory
from affect_node.learning.profile import Profile
from affect_node.learning.profiles import Profiles
from affect_node.learning.version import Version
from affect_node.learning.views import Context, Views

_FIRST_STEP, _LONGEST_STEP = 0.2, 0.5  # seconds that one reading stands for
_CLEAR = 0.5  # quality from which a face is learned from
_PROFILE_VIEWS = 40  # from which a resident's profile is trusted as far as it ever is
_PROFILE_TRUST = 0.5
_SAD = CATEGORIES.index("sad")


@dataclass
class _Track:
    seen_at: float
    baseline: Baseline  # a stranger's, which ends with the track


class AdaptedReader:
    def __init__(self, backbones: Backbones, profiles: Profiles | None, version: Version) -> None:
        self._backbones, self._profiles = backbones, profiles
        self.version = version  # a round's thread swaps it
        self.household = version.baseline  # of all strangers together, for the next shared round
        self._tracks: dict[str, _Track] = {}

    @property
    def plain(self) -> FaceModel:
        return self.version.whole_model or self._backbones.factory

    def backbone_of(self, name: str | None) -> Backbone | None:
        """None if the network that a resident was learned on is damaged."""
        version, network = self.version, self.version.contents.network
        if name and self._profiles:
            if not self._profiles.backbone(name):
                return None
            network = self._profiles[name].network
        network = network or self._backbones.factory_key
        return self._backbones.get(network, version.camera_for(network))

    def read(
        self, samples: Sequence[FaceSample], now: float, memory: Memory | None
    ) -> FacePrediction:
        """With a memory, it also learns."""
        groups = defaultdict(list)
        for row, sample in enumerate(samples):
            groups[self._route(sample, learning=memory is not None)].append(row)
        parts = [
            self._read_group([samples[row] for row in rows], backbone, now, memory)
            for backbone, rows in groups.items()
        ]
        if len(parts) <= 1:
            return parts[0] if parts else self.plain.predict([])
        order = np.argsort(np.concatenate(list(groups.values())))
        columns = zip(*(_columns(part) for part in parts), strict=True)
        return FacePrediction(*(np.concatenate(column)[order] for column in columns))

    def keep_only(self, ids: Container[str]) -> None:
        self._tracks = {track: held for track, held in self._tracks.items() if track in ids}

    def drop(self, track: str) -> None:
        self._tracks.pop(track, None)

    def _profile(self, sample: FaceSample, learning: bool) -> Profile | None:
        """A resident of whom nothing is known, or can be learned now, is read as a stranger."""
        if not (sample.name and self._profiles and self._profiles.backbone(sample.name)):
            return None
        profile = self._profiles[sample.name]
        return (
            profile if (learning and not self.version.whole_model) or not profile.is_empty else None
        )

    def _route(self, sample: FaceSample, learning: bool) -> Backbone | None:
        """None for the plain model."""
        if self._profile(sample, learning):
            return self.backbone_of(sample.name)
        version = self.version
        adapts = not version.whole_model and (learning or version.contents.network)
        return self.backbone_of(None) if adapts else None

    def _read_group(
        self,
        samples: list[FaceSample],
        backbone: Backbone | None,
        now: float,
        memory: Memory | None,
    ) -> FacePrediction:
        size = (backbone.model if backbone else self.plain).config.size
        if memory:
            samples = [replace(one, crop=grey_square(one.crop, size)) for one in samples]
        if not backbone:
            for sample in samples:
                if memory and not sample.is_picture:
                    memory.add(Glimpse(now, sample))
            return self.plain.predict(
                [one.crop for one in samples], [one.mirrored for one in samples]
            )
        views = backbone.views(samples)
        logits, trust = np.empty_like(views.logits), np.zeros((3, len(samples)))
        for row, sample in enumerate(samples):
            view, profile = views[row : row + 1], self._profile(sample, memory is not None)
            adaptation = self._adaptation(sample, profile, backbone)
            logits[row] = adaptation.logits(view)[0]
            trust[0, row] = adaptation.baseline.maturity
            if profile:
                trust[1:, row] = _trust(profile)
            if memory and not sample.is_picture:
                glimpse = Glimpse(now, sample, backbone)
                if sample.quality >= _CLEAR and (profile or not sample.name):
                    # Or a resident's mild sadness would become their usual face, if it lasted.
                    is_sad = profile and logits[row].sum(axis=0).argmax() == _SAD
                    category = _SAD if is_sad else _impression(view, adaptation)
                    glimpse = Glimpse(now, sample, backbone, view, category)
                memory.add(glimpse)
                self._observe(glimpse, profile, memory.keeps_strangers)
        valence, arousal = views.ratings.T
        return FacePrediction(softmax(logits), valence, arousal, views.readable, *trust)

    def _adaptation(
        self, sample: FaceSample, profile: Profile | None, backbone: Backbone
    ) -> Adaptation:
        if profile:
            return profile.adaptation(backbone.source)
        track, version = self._tracks.get(sample.track), self.version
        baseline = version.baseline
        if track:
            baseline = Baseline(baseline.moments + track.baseline.moments)
        return Adaptation(backbone.source, baseline, version.branches)

    def _observe(self, glimpse: Glimpse, profile: Profile | None, pooled: bool) -> None:
        now, view = glimpse.time, glimpse.view
        if not (track := self._tracks.get(glimpse.sample.track)):
            track = self._tracks[glimpse.sample.track] = _Track(now - _FIRST_STEP, Baseline())
        seconds, track.seen_at = min(max(now - track.seen_at, 0), _LONGEST_STEP), now
        if profile:
            profile.seconds_seen += seconds
        if glimpse.category or not view or view.readable[0] < PLAINLY_READABLE:
            return
        usual = view.logits[0].mean(axis=0), view.contexts[0], seconds
        if profile:
            profile.baseline = profile.baseline.including(*usual)
            return
        track.baseline = track.baseline.including(*usual)
        if pooled:
            self.household = self.household.including(*usual)


def _impression(view: Views, adaptation: Adaptation) -> int:
    logits = view.logits[0].mean(axis=0)
    if adaptation.taught:
        logits += adaptation.taught.correction(view)[0]
    return first_impression(logits, view.contexts[0], adaptation.source)


def _trust(profile: Profile) -> tuple[float, float]:
    """How far their profile view, and their speech, have been learned."""
    seen = latest.profile_views / _PROFILE_VIEWS if (latest := profile.latest) else 0
    lessons = profile.lessons
    taught = len(lessons.shown[Context.PROFILE]) / 4 if lessons else 0
    speech = bool(lessons and "surprise" in lessons.shown[Context.SPEAKING])
    return _PROFILE_TRUST * min(1, max(seen, taught)), speech


def _columns(prediction: FacePrediction) -> list[np.ndarray]:
    return [getattr(prediction, one.name) for one in fields(prediction)]
