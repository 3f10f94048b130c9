"""Residents, steered over DDS."""

from actors import clip, traces
from sensor_msgs.msg import Image

from affect_node.vision.decode import decode_message

PARAMETERS = {"body.source": "none", "camera_timeout": 600}


def names(records):
    return [person["name"] for record in records for person in record["people"]]


def test_a_resident_is_remembered_taught_known_again_and_forgotten(robot):
    track = robot.start(PARAMETERS).play(clip(7), fps=10)[-1]["focus"]
    assert "cannot be a name" in robot.say("remember", "../ben")["reason"]
    assert robot.say("remember", f"{track}:ben")["accepted"]
    assert robot.say("teach", "ben:sad")["accepted"]
    robot.process.kill()
    robot.process.wait()
    robot.spin(0.2)

    robot.start(PARAMETERS)
    assert set(names(robot.play(clip(7, 3)[:8], start=200, fps=10))) == {"ben"}
    assert robot.latest("learning")["residents"]["ben"]["lessons"]["sad"] >= 1
    assert set(names(robot.play(clip(9)[:8], start=300, fps=10))) == {None}

    assert not robot.say("forget", "nobody")["accepted"]
    assert robot.say("forget", "ben")["accepted"]
    assert set(names(robot.play(clip(7)[:3], start=400, fps=10))) == {None}
    assert robot.stop() == 0
    assert not traces(robot.folder, b"ben")


def test_an_opt_out_outlasts_a_stall_and_a_restart_until_it_is_erased(robot):
    track = robot.start(PARAMETERS).play(clip(7)[:3], fps=10)[-1]["focus"]
    assert "until they are forgotten" in robot.say("exclude", track)["reason"]
    assert not names(robot.play(clip(7)[3:9], start=102.6, fps=10))
    assert robot.stop() == 0

    robot.listen("affect/debug_image", Image, 5, decode_message)
    frame = clip(7, 3)[0]
    assert not names(robot.start(PARAMETERS).play(clip(7, 3)[:6], start=200, fps=10))
    robot.repeat(lambda: robot.send(frame), until=lambda: robot.heard["debug_image"])
    face = slice(100, 170), slice(150, 210)
    assert robot.latest("debug_image")[face].std(axis=(0, 1)).max() < 1 < frame[face].std()
    assert robot.play(clip(9)[:3], start=300, fps=10)[-1]["withheld"] == 1

    assert robot.call("erase").success
    assert names(robot.play(clip(7)[:1], start=400)) == [None]
