"""Residents through the node's services, with no data beside the checkout."""

import itertools

from footage import portrait

from affect_msgs import srv


def test_someone_is_remembered_by_name_and_then_left_out(robot):
    robot.start({"body.source": "none", "camera_timeout": 60})
    clock = itertools.count(100, 0.1)

    def comes_to_show(names):
        records = (robot.show(portrait(), next(clock)) for _ in range(300))
        return any([one["name"] for one in record["people"]] == names for record in records)

    assert all(comes_to_show([None]) for _ in range(15))
    assert (answer := robot.call("remember", srv.Remember, name="grace")).success, answer.message
    assert comes_to_show(["grace"])
    assert robot.call("exclude", srv.Exclude, person="grace").success
    assert comes_to_show([])
