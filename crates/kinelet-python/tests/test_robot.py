from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import kinelet


def states(robot, *batch):
    return np.random.default_rng(1).uniform(-1, 1, (3, *batch, robot.velocities))


def test_a_pendulum_obeys_its_equation(pendulum):
    free = 0.51 * 3 + 9.81 * np.cos(0.4)
    assert_allclose(pendulum.inverse_dynamics([0.4], [2], [3], losses=False), [free])
    assert_allclose(pendulum.inverse_dynamics([0.4], [2], [3], losses="damping"), [free + 0.6])
    assert_allclose(pendulum.inverse_dynamics(0.4, 2, 3), [free + 0.7])
    assert_allclose(pendulum.inverse_dynamics(0.4, 2, 3, losses="drives"), [free + 0.7])
    assert_allclose(pendulum.energy([0.4], [2]), [0.5 * 0.51 * 4, 9.81 * np.sin(0.4)])
    assert_allclose(pendulum.center_of_mass([0]), [0.5, 0, 0], atol=1e-15)
    assert_allclose(pendulum.centroidal_momentum([0], [2]), [0, 0, 2, 0, -0.02, 0], atol=1e-15)
    assert pendulum.joints == {"pivot": 0}
    assert (pendulum.lower, pendulum.upper, pendulum.max_speeds) == (-3, 3, 10)


def test_gravity_a_payload_and_a_wrench_load_it(pendulum):
    pendulum.gravity = [0, 0, -1.62]
    pendulum.set_payload("bob", 3, center=[1, 0, 0])
    assert_allclose(pendulum.gravity_torques([0]), [1.62 * 4])
    assert_allclose(pendulum.mass_matrix([0]), [[3.51]])
    pendulum.remove_payload()
    raised = pendulum.inverse_dynamics([0], [0], [0], external={"bob": [0, 0, 0, 0, -1, 0]})
    assert_allclose(raised, [0.62])


def test_no_attribute_takes_a_write_that_would_change_nothing(arm, root):
    scene, tried = kinelet.Scene.load(root / "benches/scenes/four-bar.toml"), set()
    for owner in [arm, scene]:
        for name in dir(owner):
            value = getattr(owner, name)
            if name.startswith("_") or callable(value) or isinstance(value, str | int | float):
                continue
            with pytest.raises((ValueError, TypeError), match=r"read-only|item assignment"):
                value[0] = 0
            tried.add(name)
    assert {"max_forces", "gravity", "lower", "joints", "frames", "columns"} <= tried


def test_an_attribute_is_changed_as_a_whole(arm):
    limits = arm.max_forces.copy()
    limits[1] = 1.5
    arm.max_forces = limits
    arm.max_forces = arm.max_forces
    assert_array_equal(arm.max_forces, [12, 1.5, 10])


def test_forward_dynamics_undoes_inverse_dynamics_over_a_batch(arm):
    q, v, a = states(arm, 5, 40)
    tau = arm.inverse_dynamics(q, v, a)
    assert_allclose(arm.forward_dynamics(q, v, tau), a, atol=1e-9)
    assert_array_equal(tau[3, 7], arm.inverse_dynamics(q[3, 7], v[3, 7], a[3, 7]))
    assert_allclose(arm.generalized_momentum(q, v)[0], (arm.mass_matrix(q) @ v[..., None])[..., 0])


def test_the_regressors_give_the_dynamics(arm):
    (q, v, a), parameters = states(arm, 4), arm.inertial_parameters
    tau = arm.inverse_dynamics(q, v, a, losses=False)
    assert_allclose(arm.torque_regressor(q, v, a) @ parameters.ravel(), tau, atol=1e-12)
    held = arm.gravity_regressor(q) @ parameters[:, :4].ravel()
    assert_allclose(held, arm.gravity_torques(q), atol=1e-12)


def test_a_coupled_motors_friction_loads_both_joints(root, tmp_path):
    drives = tmp_path / "arm.drives.toml"
    drives.write_text(
        '[[drive]]\njoint = "elbow"\ngear_ratio = 50\ncoupling = { shoulder = 25 }\n'
        "friction = { coulomb = 0, viscous = 2 }\ntorque_offset = 0.1"
    )
    arm = kinelet.Robot.load(root / "examples/robots/arm.urdf", drives=drives)
    assert_allclose(arm.transmission([0, 0, 1], [0, 0, 0], [0, 0, 0]), [0, 1, 2.1])


def test_one_sample_serves_a_whole_batch(arm):
    q, v, a = states(arm, 4)
    assert_array_equal(arm.inverse_dynamics(q, v[0], a)[2], arm.inverse_dynamics(q[2], v[0], a[2]))
    assert arm.inverse_dynamics(q[:0], v[0], a[:0]).shape == (0, arm.velocities)


@pytest.mark.parametrize(
    "stored",
    [
        np.asfortranarray,
        np.ndarray.tolist,
        lambda q: q.astype(">f8"),
        lambda q: q.astype(np.float32),
        lambda q: q.repeat(2, axis=1)[:, ::2],
        lambda q: q[::-1].copy()[::-1],
    ],
)
def test_an_arrays_layout_does_not_matter(arm, stored):
    q = states(arm)[:3].astype(np.float32).astype(float)
    assert_array_equal(arm.gravity_torques(stored(q)), arm.gravity_torques(q))


def test_the_jacobian_is_the_derivative_of_the_pose(arm):
    (q, v, _), tip, h = states(arm), arm.frames[-1], 1e-6
    rate = (arm.frame_pose(tip, q + h * v) - arm.frame_pose(tip, q - h * v)) / (2 * h)
    pose, twist, _ = arm.frame_motion(tip, q, v)
    spin = rate[:3, :3] @ pose[:3, :3].T
    assert_allclose(twist, [*rate[:3, 3], spin[2, 1], spin[0, 2], spin[1, 0]], atol=1e-8)
    assert_allclose(arm.frame_jacobian(tip, q) @ v, twist, atol=1e-12)


def test_a_floating_robot_falls_freely(pendulum_file):
    robot = kinelet.Robot.load(pendulum_file, floating=True, lock={"pivot": 0.3})
    q, still = robot.neutral(), np.zeros(6)
    assert_allclose(robot.forward_dynamics(q, still, still), [0, 0, -9.81, 0, 0, 0], atol=1e-12)
    v = np.arange(6) / 10
    assert_allclose(robot.difference(q, robot.integrate(q, v, 0.5)), v / 2, atol=1e-12)


def test_single_precision_gives_single_precision_values(pendulum_file):
    tau = kinelet.Robot.load(pendulum_file, precision="f32").gravity_torques([0.4])
    assert tau == tau.astype(np.float32)
    assert_allclose(tau, [9.81 * np.cos(0.4)], rtol=1e-6)


def test_threads_share_a_robot(arm):
    batches = states(arm, 2000)
    with ThreadPoolExecutor(3) as pool:
        assert_array_equal(list(pool.map(arm.mass_matrix, batches)), arm.mass_matrix(batches))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda it: it.gravity_torques([1, 2]), r"`q` has the shape \(2,\); it must have \(1,\)"),
        (lambda it: it.gravity_torques([[0], [np.nan]]), "sample 1: an input is NaN"),
        (lambda it: it.gravity_torques(None), "NaN"),
        (lambda it: it.inverse_dynamics([[0]] * 2, [[0]] * 3, [0]), r"`v`.*\(1,\) or \(2, 1\)"),
        (lambda it: it.inverse_dynamics(0, 0, 0, losses="all"), "`losses` must be"),
        (lambda it: it.frame_pose("bobb", [0]), 'the nearest is "bob"'),
        (lambda it: it.set_payload("bob", -1), "a body could have"),
        (lambda it: it.load("missing.urdf"), "missing.urdf"),
    ],
)
def test_bad_input_is_refused_with_its_cause(pendulum, call, message):
    with pytest.raises(kinelet.Error, match=message):
        call(pendulum)
