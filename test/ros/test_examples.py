import itertools
import json
import subprocess
import sys
from pathlib import Path
from runpy import run_path

from footage import video, video_path
from geometry_msgs.msg import PointStamped
from std_msgs.msg import String

from affect_msgs.msg import Resident, Residents

EXAMPLES = Path(__file__).parents[2] / "examples"


def test_plain_python_prints_the_smile():
    command = [sys.executable, EXAMPLES / "plain_python.py", video_path("neutral-smile-neutral")]
    lines = subprocess.check_output(command, text=True).splitlines()
    assert "neutral" in lines[0] and any("happy" in line for line in lines[1:])


def test_the_companion_turns_to_a_sad_resident_but_no_stranger_and_greets_her_once_she_attends(
    robot, monkeypatch
):
    monkeypatch.setenv("PYTHONPATH", str(EXAMPLES), prepend=":")
    robot.listen("say", String)
    robot.listen("look_at", PointStamped, read=lambda message: message)
    robot.listen("affect/events", String, read=lambda message: json.loads(message.data)["event"])
    robot.start({"body.source": "none", "learning.enabled": False, "camera_timeout": 60})
    robot.also_start("sustained_sadness")
    footage = video("crying-then-smiling")
    eyes_open, crying = footage[:16:2], footage[55:90:3]
    robot.show(crying[0] * 0)
    robot.wait(lambda: robot.node.count_subscribers("affect/typed/people"))
    robot.wait(lambda: robot.node.count_publishers("say"))
    clock = itertools.count(100, 0.2)

    def watch(frames, until):
        for frame in itertools.islice(itertools.cycle(frames + frames[::-1]), 200):
            robot.show(frame, next(clock))
            if until():
                return
        raise AssertionError(robot.heard["events"])

    watch(crying, lambda: "mood" in robot.heard["events"])
    robot.spin(0.5)
    assert robot.heard["say"] == robot.heard["look_at"] == []

    assert robot.say("remember", "anna")["accepted"]
    watch(crying, lambda: len(robot.heard["look_at"]) > 5)
    assert robot.heard["say"] == []  # her eyes are shut

    watch(eyes_open, lambda: robot.heard["say"])
    assert robot.heard["say"] == ["Hello, anna. Would you like some company?"]
    target = robot.latest("look_at")
    record = next(one for one in robot.heard["people"] if one["stamp"] == robot.stamp_of(target))
    assert [target.point.x, target.point.y, target.point.z] == record["people"][0]["position"]


def test_the_companion_greets_once_in_each_low_spell(robot):
    companion = run_path(str(EXAMPLES / "sustained_sadness.py"))["Companion"]()
    said = []
    companion.speech.publish = said.append
    for mood, attending, greetings in [
        ("low", False, 0),
        ("low", True, 1),
        ("low", False, 1),
        ("low", True, 1),
        ("neutral", True, 1),
        ("low", False, 1),
        ("low", True, 2),
    ]:
        anna = Resident(name="anna", in_view=True, attending=attending, mood=mood)
        companion.on_residents(Residents(residents=[anna]))
        assert len(said) == greetings
    companion.destroy_node()
