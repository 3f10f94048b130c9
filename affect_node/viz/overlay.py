"""A frame with each person's box, name, category, head pose, valence-arousal dial and skeleton."""

import math

import cv2
import numpy as np

from affect_node.record import Interaction, Person, Result
from affect_node.vision.keypoints import seen_bones
from affect_node.viz.lettering import lettered
from affect_node.viz.palette import rgb
from affect_node.viz.withholding import blanked

_DARK, _LIGHT, _FAINT = (30, 30, 30), (255, 255, 255), (130, 130, 130)
_FONT = cv2.FONT_HERSHEY_SIMPLEX
_Colour = tuple[int, ...]


def draw_overlay(image: np.ndarray | None, result: Result) -> np.ndarray:
    """A new BGR picture. Without an image, the background is plain."""
    shape = result.height, result.width, 3
    canvas = np.full(shape, 60, np.uint8) if image is None else image
    canvas = blanked(canvas, result.blanked) if result.blanked else canvas.copy()
    for person in result.people:
        _draw_skeleton(canvas, person)
    for person in sorted(result.people, key=lambda person: person.box[2]):  # the nearest on top
        _draw_face(canvas, person, person.id == result.focus)
    for interaction in result.interactions:
        _draw_interaction(canvas, interaction, result)
    return canvas


def _draw_skeleton(canvas: np.ndarray, person: Person) -> None:
    if not person.posture:
        return
    width = max(2, round(_scale(canvas, person) * 3))
    reach = 4 * max(canvas.shape)  # another detector's points may be anywhere
    bones = seen_bones(person.posture.keypoints).clip(-reach, reach).round().astype(np.int32)
    cv2.polylines(canvas, list(bones), False, _bgr(person), width, cv2.LINE_AA)
    for joint in bones.reshape(-1, 2).tolist():
        cv2.circle(canvas, joint, width + 1, _LIGHT, cv2.FILLED, cv2.LINE_AA)


def _draw_face(canvas: np.ndarray, person: Person, in_focus: bool) -> None:
    x, y, width, height = person.box
    if not (width and height):  # a body whose head is out of the picture
        return
    scale, colour = _scale(canvas, person), _bgr(person)
    line = max(1, round(scale * (4 if in_focus else 2)))
    cv2.rectangle(canvas, (x, y), (x + width, y + height), colour, line)
    _draw_head_pose(canvas, person, max(1, round(2 * scale)))

    radius = round(46 * scale)
    fits = x + width + 2.2 * radius < canvas.shape[1]
    centre = x + width + 1.2 * radius if fits else x - 1.2 * radius, y + 1.1 * radius
    _draw_dial(canvas, np.array(centre), radius, person)

    _draw_label(canvas, f"{person.emotion} {person.confidence:.0%}", (x, y), scale, _DARK, colour)
    below = x, y + height + round(31 * scale)
    _draw_label(canvas, _caption(person), below, 0.8 * scale, _LIGHT, _DARK)


def _caption(person: Person) -> str:
    states = {
        "speaking": person.speaking,
        "picture": person.is_picture,
        "face not read": person.face is None,
    }
    return " · ".join([person.name or person.id, *filter(states.__getitem__, states)])


def _draw_head_pose(canvas: np.ndarray, person: Person, thickness: int) -> None:
    """A cross that leans with the head, and an arrow from it in the direction of the nose."""
    if not person.head:
        return
    x, y, width, height = person.box
    yaw, pitch, roll = map(math.radians, (person.head.yaw, person.head.pitch, person.head.roll))
    right, up = np.array([[math.cos(roll), math.sin(roll)], [math.sin(roll), -math.cos(roll)]])

    def at(offset: np.ndarray) -> list[int]:
        place = np.array([x + width / 2, y + height / 2]) + max(width, height) * offset
        return place.round().astype(int).tolist()

    nose = math.sin(yaw) * math.cos(pitch) * right + math.sin(pitch) * up
    for axis in (right, up):
        cv2.line(canvas, at(-0.1 * axis), at(0.1 * axis), _LIGHT, 1, cv2.LINE_AA)
    cv2.arrowedLine(canvas, at(0 * nose), at(0.8 * nose), _LIGHT, thickness, cv2.LINE_AA, 0, 0.2)


def _draw_dial(canvas: np.ndarray, centre: np.ndarray, radius: int, person: Person) -> None:
    def at(valence: float, arousal: float) -> list[int]:
        return (centre + radius * np.array([valence, -arousal])).round().astype(int).tolist()

    cv2.circle(canvas, at(0, 0), radius, _DARK, cv2.FILLED, cv2.LINE_AA)
    cv2.circle(canvas, at(0, 0), radius, _LIGHT, 1, cv2.LINE_AA)
    cv2.line(canvas, at(-1, 0), at(1, 0), _FAINT)
    cv2.line(canvas, at(0, -1), at(0, 1), _FAINT)
    if radius >= 25:
        for name, place in (("V", at(0.62, -0.36)), ("A", at(-0.3, 0.58))):
            cv2.putText(canvas, name, place, _FONT, radius / 90, _FAINT, 1, cv2.LINE_AA)
    tip = at(person.valence, person.arousal)
    cv2.line(canvas, at(0, 0), tip, _bgr(person), max(1, radius // 16), cv2.LINE_AA)
    cv2.circle(canvas, tip, max(2, radius // 8), _bgr(person), cv2.FILLED, cv2.LINE_AA)


def _draw_interaction(canvas: np.ndarray, interaction: Interaction, result: Result) -> None:
    pair = [person for person in result.people if person.id in interaction.ids]
    if len(pair) < 2:
        return
    boxes = np.array([person.box for person in pair])
    chests = (boxes[:, :2] + boxes[:, 2:] * [0.5, 2]).astype(int)
    cv2.line(canvas, chests[0].tolist(), chests[1].tolist(), _LIGHT, 1, cv2.LINE_AA)
    scale, (x, y) = _scale(canvas, pair[0]), chests.mean(axis=0)
    place = round(x - 8 * scale * len(interaction.label)), round(y)
    _draw_label(canvas, interaction.label, place, scale, _DARK, _LIGHT)


def _draw_label(
    canvas: np.ndarray,
    text: str,
    corner: tuple[int, int],
    scale: float,
    ink: _Colour,
    paper: _Colour,
) -> None:
    """`corner` is the lower left one. The label is moved as far as needed to be in the picture."""
    label = lettered(text, round(26 * scale), ink, paper)[: canvas.shape[0], : canvas.shape[1]]
    height, width = label.shape[:2]
    x = max(0, min(corner[0], canvas.shape[1] - width))
    y = min(max(corner[1], height), canvas.shape[0])
    canvas[y - height : y, x : x + width] = label


def _scale(canvas: np.ndarray, person: Person) -> float:
    """Marks grow with the face, within what stays legible and modest at the picture's size."""
    return max(0.36, min(person.box[2] / 170, max(canvas.shape) / 800))


def _bgr(person: Person) -> _Colour:
    return rgb(person.emotion)[::-1]
