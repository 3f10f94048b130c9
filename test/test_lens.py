from dataclasses import astuple

import numpy as np
import pytest
from sensor_msgs.msg import CameraInfo, RegionOfInterest

from affect_node.vision.lens import Calibration

VGA = 640, 480


def info(fx=500.0, cx=330.0, cy=230.0, size=VGA, **fields):
    k = [fx, 0.0, cx, 0.0, fx, cy, 0.0, 0.0, 1.0]
    return CameraInfo(width=size[0], height=size[1], k=np.array(k), **fields)


WINDOW = RegionOfInterest(x_offset=100, y_offset=40, width=400, height=400)
P = [400.0, 0.0, 320.0, 0.0, 0.0, 410.0, 240.0, 0.0, 0.0, 0.0, 1.0, 0.0]


@pytest.mark.parametrize(
    ("message", "size", "expected", "problem"),
    [
        (info(), VGA, (500, 500, 330, 230), ""),
        (info(size=(0, 0)), VGA, (500, 500, 330, 230), ""),
        (info(binning_x=2, binning_y=2), (320, 240), (250, 250, 165, 115), ""),
        (info(binning_x=2, binning_y=2, roi=WINDOW), (200, 200), (250, 250, 115, 95), ""),
        (info(fx=0.0, p=P), VGA, (400, 410, 320, 240), ""),
        (info(), (1280, 960), (1000, 1000, 660, 460), "is for 640x480 but the images are 1280x960"),
        (info(900.0, 640.0, 360.0, (1280, 720)), VGA, (600, 600, 320, 240), "is for 1280x720"),
        (info(), (480, 640), (500, 500, 240, 320), "is for 640x480"),
        (info(250.0, 160.0, 120.0), VGA, (500, 500, 320, 240), "says 640x480 but its principal"),
        (info(cx=200.0), VGA, (500, 500, 200, 230), ""),  # cropped on one side
        (CameraInfo(), VGA, None, "holds no calibration"),
        (info(fx=np.nan), VGA, None, "holds no calibration"),
        (info(cx=np.inf), VGA, None, "holds no calibration"),
        (info(fx=-500.0), VGA, None, "holds no calibration"),
        (info(1.0, 0.0, 0.0), VGA, None, "holds no calibration"),
        (None, VGA, None, ""),
    ],
)
def test_a_camera_info_gives_a_lens_and_a_bad_one_is_named_once(message, size, expected, problem):
    warnings = []
    calibration = Calibration("/head/image_raw", warnings.append)
    for _ in range(3):
        lens = calibration.lens(message, size)
        assert (lens and astuple(lens)) == (expected and pytest.approx(expected))
    assert len(warnings) == bool(problem)
    assert all(warning.startswith(f"/head/camera_info {problem}") for warning in warnings)


@pytest.mark.parametrize(
    ("image", "topic", "fx"),
    [
        ("/image", "/camera_info", 500),
        ("/head/rgb/image_raw/compressed", "/head/rgb/camera_info", 500),
        ("/head/image_rect_color", "/head/camera_info", 400),
    ],
)
def test_the_image_s_topic_says_where_to_look_and_which_matrix_holds(image, topic, fx):
    calibration = Calibration(image, pytest.fail)
    assert (calibration.topic, calibration.lens(info(p=P), VGA).fx) == (topic, fx)
