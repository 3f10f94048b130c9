"""Who may be read. Once anyone has opted out, a face must first be checked against them."""

from enum import Enum, auto

from affect_node.residents.gallery import Gallery
from affect_node.residents.identity import Identity
from affect_node.settings import Settings


class Standing(Enum):
    RESIDENT = auto()
    STRANGER = auto()  # who may be read
    UNRECOGNISED = auto()  # and so withheld
    OPTED_OUT = auto()

    @property
    def is_read(self) -> bool:
        return self in (Standing.RESIDENT, Standing.STRANGER)


def standing_of(identity: Identity | None, gallery: Gallery, settings: Settings) -> Standing:
    """Whether and as whom a person is read. `identity` is None for an unchecked face."""
    if identity and identity.resident:
        is_out = gallery.opt_out_behind(gallery.by_id[identity.resident])
        return Standing.OPTED_OUT if is_out else Standing.RESIDENT
    if not why_withheld(gallery, settings):
        return Standing.STRANGER
    if settings.residents_strangers == "read" and identity and identity.is_cleared:
        return Standing.STRANGER
    return Standing.UNRECOGNISED


def why_withheld(gallery: Gallery, settings: Settings) -> str:
    """The reason why some people are left out of the outputs, or empty if nobody is."""
    if settings.residents_strangers == "withhold":
        return "only recognised residents are read, since residents.strangers is withhold"
    if not gallery.opt_outs:
        return ""
    if settings.residents_strangers == "auto":
        return (
            "only recognised residents are read, since someone has opted out (residents.strangers)"
        )
    if settings.residents_source != "face" or any(
        not len(one.template) for one in gallery.opt_outs
    ):
        return "only recognised residents are read, since an opt-out cannot be known by their face"
    return "a stranger is read only after a clear look at their face, since someone has opted out"


def counted(withheld: int, reason: str) -> str:
    return f"{withheld} {'person is' if withheld == 1 else 'people are'} withheld: {reason}"
