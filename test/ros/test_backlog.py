from affect_node.ros.backlog import Backlog


def serve(costs, rate=30):
    """A reader that takes `costs` seconds a frame in turn, on a simulated clock."""
    time = 0.0
    backlog = Backlog(lambda: time)
    reader, served, sent, free_at = iter(backlog), [], 0, 0.0
    for cost in costs:
        if len(served) + backlog.dropped == sent and sent / rate > free_at:
            free_at = sent / rate
            backlog._caught_up_at = free_at  # as after waiting
        while sent / rate <= free_at:
            time = sent / rate
            backlog.put(sent)
            sent += 1
        time = free_at
        frame, put_at, behind = next(reader)
        served.append((frame, time - put_at, behind))
        free_at += cost
    return *zip(*served, strict=True), backlog.dropped


def test_a_slow_frame_drops_none_of_the_next():
    frames, _, behind, dropped = serve(([0.015] * 40 + [0.25]) * 3 + [0.015] * 40)
    assert (frames, dropped) == (tuple(range(len(frames))), 0)
    assert behind[41] and not any(behind[:41]) and not behind[-1]


def test_under_lasting_overload_the_newest_frame_wins():
    _, waits, behind, dropped = serve([0.1] * 40)
    assert max(waits) <= 0.3 and max(waits[12:]) < 1 / 29
    assert all(behind[1:]) and dropped > 70


def test_a_reader_that_never_pauses_is_behind_before_anything_is_dropped():
    _, waits, behind, dropped = serve([0.034] * 20)
    assert max(waits) < 1 / 30 and not dropped
    assert not behind[1] and behind[-1]


def test_closing_ends_the_reader_and_what_waits():
    backlog = Backlog()
    backlog.put(1)
    backlog.close()
    assert list(backlog) == []
