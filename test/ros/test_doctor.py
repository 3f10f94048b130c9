import os
import subprocess
import sys
from xml.etree import ElementTree

from command import affect
from footage import room

from affect_node import Settings
from affect_node.vision.assets import ASSETS


def test_a_sound_installation_passes_with_a_word_on_the_missing_camera(tmp_path):
    run = affect("doctor", "--seconds", 0.1, "--set", f"learning.state_dir={tmp_path / 'new'}")
    levels = [line.split()[0] for line in run.stdout.splitlines()]
    assert (run.returncode, levels) == (0, ["ok"] * 7 + ["warning"])
    assert not (tmp_path / "new").exists()


def test_each_problem_gets_its_remedy(robot, tmp_path):
    for asset in ASSETS:
        (tmp_path / asset.name).write_bytes(asset.read(Settings().models_folder)[:1000])
    profile = ElementTree.parse(os.environ["FASTRTPS_DEFAULT_PROFILES_FILE"])
    profile.find(".//{*}segment_size").text = "1000000"
    ElementTree.register_namespace("", "http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles")
    profile.write(tmp_path / "small.xml")
    faults = [
        f"models_dir={tmp_path}",
        f"learning.state_dir={tmp_path / 'small.xml'}",
        "learning.enabled=false",
    ]
    options = [
        "--namespace",
        robot.namespace,
        "--image",
        "image",
        *(f"--set={fault}" for fault in faults),
    ]
    robot.plug_in_camera(reliable=False)
    with subprocess.Popen(
        [sys.executable, "-m", "affect_node.cli", "doctor", "--seconds", "60", *options],
        env=os.environ | {"FASTRTPS_DEFAULT_PROFILES_FILE": str(tmp_path / "small.xml")},
        stdout=subprocess.PIPE,
        text=True,
    ) as doctor:
        while doctor.poll() is None:
            robot.send(room())
            robot.spin(0.2)
        findings = dict(" ".join(line.split()).split(": ", 1) for line in doctor.stdout)

    assert doctor.returncode == 1
    assert "is damaged: run `affect models fetch" in findings["problem detector models"]
    assert "learning.state_dir" in findings["problem state folder"]
    assert "affect models fetch" in findings["warning residents"]
    assert findings["ok camera"].endswith("640x480, best effort")
    assert "fastdds_large_images.xml" in findings["problem transport"]
