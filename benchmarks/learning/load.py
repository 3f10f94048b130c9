"""What rounds cost the running node: frames answered, and their delay, at 30 Hz on one core.

Run it under scripts/isolated, on an otherwise idle machine.
"""

from affect_node.ros.messages import image_message
from benchmarks.scenes.staging import footage
from benchmarks.speed.node import serving, steadily


def main() -> None:
    frames = list(map(image_message, footage("crying-then-smiling")))
    for period in (3600, 5):
        with serving(**{"learning.period": period}) as robot:
            run = steadily(robot, frames, 60)
            print(f"{robot.latest('learning')['rounds']} rounds in a minute: {run}")


if __name__ == "__main__":
    main()
