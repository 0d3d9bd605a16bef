import signal
import threading

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import kinelet

# A wheel of 0.1 kg m^2.
WHEEL = """
duration = 1

[[body]]
name = "wheel"
shape = { kind = "sphere", radius = 0.5 }
mass = 1

[[joint]]
name = "axle"
kind = "hinge"
a = "world"
b = "wheel"
anchor = [0, 0, 0]
axis = [0, 0, 1]
"""
SERVO = WHEEL + "motor = { position = 0, stiffness = 50, damping = 2, max_force = 20 }\n"


def wheels(count, text=WHEEL):
    return [kinelet.Scene.parse(text) for _ in range(count)]


@pytest.mark.parametrize("threads", [0, 1, 3])
def test_each_rollout_has_the_bits_that_it_has_alone(root, threads):
    def load():
        path = root / "benches/scenes/balancer.toml"
        return [kinelet.Scene.load(path, precision=it) for it in ("f32", "f64", "f32", "f32")]

    together, torques = load(), np.random.default_rng(1).normal(0, 0.05, (4, 20))
    run, faults = kinelet.roll_out(
        together, 20, forces={"left": torques}, columns=["chassis.vx"], threads=threads
    )
    assert faults == [None] * 4
    assert len({scene.hash() for scene in together}) == 4
    for index, alone in enumerate(load()):
        for torque, speed in zip(torques[index], run["chassis.vx"][index], strict=True):
            alone.set_force("left", torque)
            alone.step()
            assert alone["chassis.vx"] == speed
        assert alone.hash() == together[index].hash()


def test_a_target_moves_the_position_motor_and_keeps_its_gains():
    targets = np.outer([1, -2], np.linspace(0, 0.3, 30))
    together = wheels(2, SERVO)
    kinelet.roll_out(together, 30, targets={"axle": targets})
    for index, alone in enumerate(wheels(2, SERVO)):
        for target in targets[index]:
            alone.set_position_motor("axle", target, 50, 2, 20)
            alone.step()
        assert alone.hash() == together[index].hash()
    assert together[0]["axle.q"] > 0 > together[1]["axle.q"]


def test_a_fault_stops_only_its_own_rollout():
    torques = np.ones((2, 10))
    torques[0, 4] = 3e38
    run, faults = kinelet.roll_out(wheels(2), 10, forces={"axle": torques}, columns=["axle.v"])
    assert isinstance(faults[0], kinelet.Fault)
    assert faults[1] is None
    assert_allclose(run["axle.v"][1], 0.01 * np.arange(1, 11), rtol=1e-5)
    assert_array_equal(run["axle.v"][0], [*run["axle.v"][1, :4], *[np.nan] * 6])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"forces": {"axle": np.zeros(5)}}, r"it must have \(2, 5\)"),
        ({"forces": {"axle": np.full((2, 5), np.nan)}}, "must be finite"),
        ({"forces": {"axel": np.zeros((2, 5))}}, 'the nearest is "axle"'),
        ({"targets": {"axle": np.zeros((2, 5))}}, "no position motor"),
        ({"columns": ["axle.w"]}, "there is no column"),
        ({"columns": ["axle.q"], "steps": 2**62}, "do not fit in memory"),
    ],
)
def test_bad_arguments_are_refused_before_any_scene_moves(arguments, message):
    scenes = wheels(1, SERVO) + wheels(1)
    with pytest.raises(kinelet.Error, match=message):
        kinelet.roll_out(scenes, **{"steps": 5, **arguments})
    assert [scene.time for scene in scenes] == [0, 0]


def test_one_scene_cannot_be_two_rollouts():
    with pytest.raises(kinelet.Error, match="load a scene for each"):
        kinelet.roll_out(wheels(1) * 2, 5)


def test_no_scenes_or_no_steps_give_empty_arrays():
    assert kinelet.roll_out([], 5, columns=["axle.q"])[0]["axle.q"].shape == (0, 5)
    assert kinelet.roll_out(wheels(2), 0, columns=["axle.q"])[0]["axle.q"].shape == (2, 0)


def test_other_threads_run_meanwhile_and_can_interrupt():
    scenes = wheels(2)

    def interrupt():
        while scenes[0].time == 0:
            pass
        signal.raise_signal(signal.SIGINT)

    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        threading.Thread(target=interrupt, daemon=True).start()
        with pytest.raises(KeyboardInterrupt):
            kinelet.roll_out(scenes, 10**12)
    finally:
        signal.signal(signal.SIGINT, before)
