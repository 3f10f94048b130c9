"""The events of each shared video, with default settings: the table of docs/behaviour.md."""

from collections import Counter

from affect_node import Perceiver
from benchmarks.scenes.staging import DATA, clip

KINDS = ("arrived", "left", "attending", "looked_away", "emotion", "mood")
_PAIRED = {"left": "arrived", "looked_away": "attending"}


def main():
    perceiver = Perceiver()
    print("| video | seconds |", " | ".join(KINDS), "| focus changes | shortest spell, s |")
    for path in sorted((DATA / "faces/videos").glob("*.mp4")):
        perceiver.reset()
        perceiver.household.take_events()
        counts, last, spells, focus = Counter(), {}, [], []
        for time, image in clip(path):
            result = perceiver.process(image, time)
            if result.focus and result.focus not in focus[-1:]:
                focus.append(result.focus)
            for event in result.events:
                counts[event.event] += 1
                topic = event.id, _PAIRED.get(event.event, event.event)
                spells += [time - last[topic]] if topic in last else []
                last[topic] = time
        cells = (f"{time:.0f}", *(counts[kind] for kind in KINDS), max(0, len(focus) - 1))
        shortest = f"{min(spells):.1f}" if spells else ""
        print(f"| {path.stem} |", " | ".join(map(str, cells)), f"| {shortest} |", flush=True)


if __name__ == "__main__":
    main()
