"""The services of affect_msgs and the latched residents, with one camera and with two."""

import itertools

from builtin_interfaces.msg import Time
from command import output
from footage import video

from affect_msgs import msg, srv
from affect_node.ros.outputs import LATCHED

FACES_ONLY = {"body.source": "none", "camera_timeout": 60}


class Visit:
    """One woman before a robot's camera, ten frames to the second of its stamps."""

    def __init__(self, robot, parameters=None):
        self.robot, self.clock = robot, itertools.count(100, 0.1)
        calm = video("neutral-smile-neutral")[:30:3]
        self.frames = itertools.cycle(calm + calm[::-1])
        robot.start(FACES_ONLY | (parameters or {}))

    def listen(self):
        def read(message):
            return {resident.name: resident for resident in message.residents}

        self.robot.listen("affect/typed/residents", msg.Residents, LATCHED, read)
        self.robot.wait(lambda: self.robot.heard["typed/residents"])

    @property
    def residents(self):
        return self.robot.latest("typed/residents")

    def go_on(self, count):
        return [self.robot.show(next(self.frames), next(self.clock)) for _ in range(count)][-1]

    def go_on_until(self, holds):
        assert any(holds(self.go_on(1)) for _ in range(300)), self.robot.log


def names(record):
    return [person["name"] for person in record["people"]]


def test_a_service_answers_once_its_change_is_on_disk(robot):
    def on_disk():
        return output("residents", "list", "--state", robot.folder / "state")

    visit = Visit(robot)
    visit.go_on(20)
    assert robot.call("remember", srv.Remember, name="anna").success
    visit.go_on(20)
    times = {"start": Time(sec=102, nanosec=5 * 10**8), "end": Time(sec=103, nanosec=5 * 10**8)}
    answer = robot.call("teach", srv.Teach, person="anna", category=msg.Person.SAD, **times)
    assert answer.success, answer.message
    robot.process.kill()
    assert "anna" in (listing := on_disk()) and "sad" in listing

    robot.process.wait()
    robot.start(FACES_ONLY)
    visit.go_on(1)
    assert robot.call("forget", srv.Forget, person="anna").success
    robot.process.kill()
    assert "anna" not in on_disk()


def test_a_bad_request_is_refused_with_what_would_work(robot):
    track = Visit(robot).go_on(20)["focus"]
    assert robot.call("remember", srv.Remember, name="ben", person=track).success
    long_ago = {"start": Time(sec=5), "end": Time(sec=7)}
    for kind, fields, advice in [
        (srv.Exclude, {"person": "benn"}, f"{track}, ben"),
        (srv.Exclude, {}, "ben"),
        (srv.Forget, {"person": "benn"}, "ben"),
        (srv.Forget, {"person": "b" * 10**5}, "128 characters"),
        (srv.Remember, {"name": "anna", "person": "nobody"}, track),
        (srv.Remember, {}, "name"),
        (srv.Teach, {"person": "ben", "category": "glum"}, "happy"),
        (srv.Teach, {"person": "ben", "category": "sad", **long_ago}, "between the stamps 100"),
        (srv.Teach, {"category": "sad", "end": Time(sec=101)}, "give a start"),
        (srv.Teach, {"category": "sad", "start": Time(sec=101)}, "start before its end"),
    ]:
        answer = robot.call(kind.__name__.lower(), kind, **fields)
        assert not answer.success and advice in answer.message, fields
    by_service = robot.call("exclude", srv.Exclude, person="benn")
    assert robot.say("exclude", "benn")["reason"] == by_service.message


def test_a_behaviour_that_starts_late_learns_who_is_there(robot):
    visit = Visit(robot)
    track = visit.go_on(20)["focus"]
    assert robot.call("remember", srv.Remember, name="anna").success
    visit.go_on_until(lambda record: names(record) == ["anna"])
    last = visit.go_on(15)["stamp"]

    visit.listen()
    anna = visit.residents["anna"]
    assert (anna.in_view, anna.id, anna.attending, anna.mood) == (True, track, True, "neutral")

    robot.play([0 * next(visit.frames)] * 20, next(visit.clock), fps=2)
    robot.wait(lambda: not visit.residents["anna"].in_view)
    anna = visit.residents["anna"]
    assert (anna.id, anna.attending, anna.mood) == ("", False, "neutral")
    assert 0 <= anna.last_seen.sec - last["sec"] <= 1

    assert robot.call("exclude", srv.Exclude, person="anna").success
    robot.wait(lambda: visit.residents == {})


def test_two_cameras_share_their_residents_but_not_who_is_in_view(new_robot):
    shared = {"learning.state_dir": None}  # the default
    head, chest = (Visit(new_robot().plug_in_camera(), shared) for _ in range(2))
    head.go_on(20)
    assert head.robot.call("remember", srv.Remember, name="anna").success

    chest.listen()
    chest.robot.wait(lambda: "anna" in chest.residents)
    unseen = chest.residents["anna"]
    assert (unseen.in_view, unseen.mood, unseen.last_seen) == (False, "", Time())
    chest.go_on_until(lambda record: names(record) == ["anna"] and chest.residents["anna"].in_view)

    assert head.robot.call("exclude", srv.Exclude, person="anna").success
    chest.robot.wait(lambda: chest.residents == {})
    assert chest.go_on(1)["people"] == head.go_on(1)["people"] == []
