"""Checks before a face is given a name, since one stranger's face would spoil a template."""

from dataclasses import replace

import numpy as np

from affect_node.errors import AffectError
from affect_node.residents.distance import ALIKE
from affect_node.residents.gallery import Gallery
from affect_node.residents.resident import Resident

_MISTAKABLE = 0.8  # a stranger who is this near to a resident may be that resident
_GRIMACE = 0.12


def enrolled(gallery: Gallery, name: str, views: np.ndarray, known: Resident | None) -> Resident:
    """The resident as they are with this name and these views. `known` is who their track is."""
    if len(views):
        known = known or gallery.match(views.mean(axis=0))
    resident = gallery.get(name)
    if known and known is not resident:
        check_consent(gallery, known)
        if not known.generated or resident:
            raise AffectError(
                f"that is {known.name}, and a face has one name: to change it, use "
                "`affect residents rename`"
            )
        resident = replace(known, name=name, generated=False)
    elif resident and not known:
        check_likeness(gallery, resident, views)
    resident = (resident or Resident(name)).with_views(views)
    check_consent(gallery, resident)
    return resident


def pupil(gallery: Gallery, views: np.ndarray) -> Resident:
    """The resident who gets a lesson that was given on an unnamed face. A stranger becomes one."""
    if len(views) and (near := gallery.nearest(face := views.mean(axis=0), _MISTAKABLE)):
        if near is not gallery.match(face):
            raise AffectError(f"that may be {near.name}: say who it is with `remember` first")
        return near
    return Resident(gallery.unused_name(), generated=True).with_views(views)


def check_likeness(
    gallery: Gallery, resident: Resident, views: np.ndarray, what: str = "that", grimace: float = 0
) -> None:
    """`grimace`, 0..1, is how far an expression pulls the face away from its template."""
    if len(views) and len(resident.template):
        face = views.mean(axis=0)
        if resident.distance_to(face) > ALIKE + _GRIMACE * grimace or gallery.match(face) not in (
            resident,
            None,
        ):
            raise AffectError(
                f"{what} does not look like {resident.name}: check the name, or forget them first"
            )


def check_consent(gallery: Gallery, resident: Resident) -> None:
    face = resident.template.mean(axis=0) if len(resident.template) else None
    if resident.excluded:
        raise AffectError(f"{resident.name} has opted out: to lift that, forget them first")
    if face is not None and (opt_out := gallery.opt_out_like(face)):
        raise AffectError(
            f"that looks like {opt_out.name}, who has opted out: to lift that, forget them first"
        )
