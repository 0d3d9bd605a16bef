import csv
import json
import re
import runpy
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import kinelet

# A 2 kg ball, and a wheel of 0.1 kg m^2, with no gravity.
PARTS = """
duration = 0.1
precision = "f64"
gravity = [0, 0, 0]

[[body]]
name = "ball"
shape = { kind = "sphere", radius = 0.5 }
mass = 2

[[body]]
name = "wheel"
shape = { kind = "sphere", radius = 0.5 }
mass = 1
position = [5, 0, 0]

[[joint]]
name = "axle"
kind = "hinge"
a = "world"
b = "wheel"
anchor = [5, 0, 0]
axis = [0, 0, 1]
"""


def command(*words):
    program = Path(sys.executable).with_name("kinelet")
    return subprocess.run([program, *words], capture_output=True, text=True, check=False)


@pytest.fixture
def parts():
    return kinelet.Scene.parse(PARTS)


@pytest.mark.parametrize("name", ["four-bar", "probe"])
def test_a_run_has_the_commands_bits(root, tmp_path, name):
    path, table = root / f"benches/scenes/{name}.toml", tmp_path / "run.csv"
    summary = json.loads(command("run", path, "--json", "--csv", table, "--every", "70").stdout)
    stepped, recorded = kinelet.Scene.load(path), kinelet.Scene.load(path)
    stepped.step(stepped.steps)
    run = recorded.record(every=70)
    assert stepped.hash() == recorded.hash() == int(summary["hash"], 16)
    heading, *rows = csv.reader(table.read_text().splitlines())
    assert heading == list(run) == ["t", *stepped.columns]
    assert_array_equal(np.array(rows, np.float32).T, np.array(list(run.values()), np.float32))
    assert [stepped[column] for column in heading[1:]] == [run[it][-1] for it in heading[1:]]


def test_the_command_gives_its_status():
    assert command("run", "missing.toml").returncode == 1
    assert command("fly").returncode == 2


def test_forces_accelerate_as_newton_says(parts):
    parts.set_force("axle", 0.5)
    run = parts.record(control=lambda scene: scene.apply_force("ball", [4, 0, 0]))
    assert_allclose(run["axle.v"], 5 * run["t"], atol=1e-6)
    assert_allclose(parts.velocity("ball"), [0.2, 0, 0, 0, 0, 0], atol=1e-12)
    parts.apply_force("ball", [0, 1, 0], point=[0.5, 0, 0])
    parts.apply_torque("ball", [0, 0, 1])
    parts.step()
    assert parts["ball.wz"] == pytest.approx(1.5 / 0.2 * parts.time_step)


def test_motors_reach_their_targets():
    parts = kinelet.Scene.parse(PARTS + "motor = { velocity = 0, max_force = 1 }")
    parts.set_position_motor("axle", 1, stiffness=40, damping=4, max_force=100)
    parts.step(1500)
    assert parts["axle.q"] == pytest.approx(1, abs=1e-6)
    parts.set_velocity_motor("axle", 2, max_force=100)
    parts.step(100)
    parts.remove_motor("axle")
    parts.set_force("axle", 1)
    parts.step(100)
    assert parts["axle.v"] == pytest.approx(3, abs=1e-4)


def test_a_pose_that_is_set_is_read_back(parts):
    pose = [[0, -1, 0, 1], [1, 0, 0, 2], [0, 0, 1, 3], [0, 0, 0, 1]]
    parts.set_pose("ball", pose)
    parts.set_velocity("ball", [1, 2, 3, 4, 5, 6])
    assert_allclose(parts.pose("ball"), pose, atol=1e-12)
    assert_allclose(parts.velocity("ball"), [1, 2, 3, 4, 5, 6])
    for wrong in np.transpose(pose), np.diag([1, 1, -1, 1]), 2 * np.eye(4):
        with pytest.raises(kinelet.Error, match="rotation"):
            parts.set_pose("ball", wrong)


def test_a_robot_is_held_by_its_gravity_torques(pendulum, pendulum_file):
    text = f'duration = 1\n[[robot]]\nname = "arm"\nurdf = "{pendulum_file.name}"'
    scene = kinelet.Scene.parse(text, pendulum_file.with_name("scene.toml"))
    scene.set_robot_state("arm", [0.4], [0])
    scene.set_torques("arm", pendulum.gravity_torques([0.4]))
    scene.step(200)
    assert_allclose(scene.robot_state("arm"), [[0.4], [0]], atol=1e-4)
    scene.set_force("arm/pivot", 0)
    scene.step(200)
    assert scene["arm/pivot.q"] < 0.2


def test_a_restored_scene_repeats_its_run(root):
    scene = kinelet.Scene.load(root / "benches/scenes/probe.toml")
    scene.step(100)
    snapshot = scene.save()
    scene.step(100)
    expected = scene.hash()
    with pytest.raises(kinelet.Error):
        scene.restore(snapshot[:-1])
    assert scene.hash() == expected
    scene.restore(snapshot)
    scene.step(100)
    assert scene.hash() == expected


def test_a_fault_holds_the_scene_and_is_reported(parts, tmp_path):
    def wreck(scene):
        if scene.time > 0.01:
            scene.apply_torque("ball", [1e308, 1e308, 0])

    with pytest.raises(kinelet.Fault, match="ball"):
        parts.record(control=wreck, report=tmp_path / "run.html")
    assert "fault in the step" in (tmp_path / "run.html").read_text()
    with pytest.raises(kinelet.Fault):
        parts.step()
    parts.clear_fault()
    parts.step()


def test_a_report_appears_whole_or_not_at_all(parts, tmp_path):
    with pytest.raises(ZeroDivisionError):
        parts.record(control=lambda _: 1 / 0, report=tmp_path / "run.html")
    assert not list(tmp_path.iterdir())
    parts.record(report=tmp_path / "run.html")
    assert "axle.q" in (tmp_path / "run.html").read_text()


@pytest.mark.skipif(sys.platform == "win32", reason="needs a timer's signal")
def test_a_signal_stops_a_long_call(parts):
    previous = signal.signal(signal.SIGALRM, signal.default_int_handler)
    signal.setitimer(signal.ITIMER_REAL, 0.1)
    with pytest.raises(KeyboardInterrupt):
        parts.step(10**15)
    signal.signal(signal.SIGALRM, previous)


def test_mistakes_are_refused_with_their_cause(parts):
    with pytest.raises(kinelet.Error, match=r'the nearest is "axle\.q"'):
        parts["axel.q"]
    with pytest.raises(kinelet.Error, match="finite"):
        parts.set_force("axle", np.inf)
    with pytest.raises(kinelet.Error, match='no coupler "hand"'):
        parts.set_device("hand", np.eye(4))
    with pytest.raises(kinelet.Error, match=r"scene\.toml:\d+"):
        kinelet.Scene.parse(PARTS.replace("mass = 2", "mass = -2"))


def test_a_free_wheel_linearises_as_a_double_integrator(parts):
    ball = [f"ball.{part}" for part in ["x", "y", "z", "rx", "ry", "rz"]]
    before, h = parts.hash(), parts.time_step
    a, b, drift = parts.linearize(["axle", *ball], ["axle", "ball.y"])
    assert_allclose(a, np.kron([[1, h], [0, 1]], np.eye(7)), atol=1e-6)
    assert_allclose(b[7:10], [[h / 0.1, 0], [0, 0], [0, h / 2]], atol=1e-7)
    assert_allclose(drift, 0, atol=1e-12)
    assert parts.hash() == before
    with pytest.raises(kinelet.Error):
        parts.linearize(["axle"], ["axle"])


def test_the_two_wheeler_recovers_from_a_shove(root, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run = runpy.run_path(root / "crates/kinelet-python/examples/balance.py")["run"]
    tilt, travel = np.abs(2 * run["frame.qy"]), np.abs(run["left_wheel.x"])
    assert 0.02 < tilt.max() < 0.4
    assert tilt[-50:].max() < 0.003
    assert travel[-1] < 0.01
    assert (tmp_path / "balance.png").exists()


def test_the_manuals_examples_run(root, monkeypatch):
    monkeypatch.chdir(root)
    pages = "".join((root / it).read_text("utf-8") for it in ["docs/guide/python.md", "README.md"])
    blocks = re.findall(r"```python\n(.*?)```", pages, re.DOTALL)
    assert len(blocks) >= 3
    for block in blocks:
        exec(block, {})
