"""What a run has to tell its user, besides the results."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from affect_node.errors import AffectError
from affect_node.offline.findings import Finding, Reading
from affect_node.support.progress import listed, note

_LARGEST_LIKELY_CROP = 256


class Remarks:
    def __init__(self, files: int) -> None:
        self._files = files
        self._remarks: dict[str, bool] = {}  # whether each is a failure
        self._shows_people: dict[str, bool] = {}
        self._longest_side = 0

    def readings(self, findings: Iterable[Finding]) -> Iterator[Reading]:
        """Pass the readings on, and print each remark once. Failures wait for `conclude`."""
        for finding in findings:
            if isinstance(finding, Reading):
                record, source = finding.record, finding.source
                self._shows_people[source] = self._shows_people.get(source) or finding.shows_someone
                self._longest_side = max(self._longest_side, record["width"], record["height"])
                yield finding
            elif finding.text not in self._remarks:
                self._remarks[finding.text] = finding.is_failure
                if not finding.is_failure:
                    note(finding.text)
                elif self._files > 1:
                    note(f"affect: {finding.text}")

    def require_a_frame(self) -> None:
        if not self._shows_people:
            self._raise_failures("nothing could be read")
            raise AffectError("the input holds no frames")

    def conclude(self, smallest_face: int) -> None:
        """Raises if anything was lost."""
        if empty := [Path(source) for source, shows in self._shows_people.items() if not shows]:
            remedy = f"for faces under {smallest_face} pixels, lower --set face.min_size"
            if self._longest_side <= _LARGEST_LIKELY_CROP:
                remedy = f"for tight face crops, add --crops; {remedy}"
            note(f"nobody was found in {listed(empty)}: {remedy}")
        self._raise_failures("the results lack what is named above, and hold the rest")

    def _raise_failures(self, summary: str) -> None:
        if failures := [text for text, is_failure in self._remarks.items() if is_failure]:
            raise AffectError(summary if self._files > 1 else "; ".join(failures))
