import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import kinelet

Q, STILL = np.array([0.3, 0.5, -0.9]), np.zeros(3)


def test_joint_impedance_is_a_spring_and_a_damper_within_the_limit(pendulum):
    tau, saturated = pendulum.joint_impedance([0], [1], [[0.5], [2]], 10, 2, torque=[0.25])
    assert_allclose(tau, [[9.81 + 5 - 2 + 0.25], [20]])
    assert_array_equal(saturated, [False, True])
    pendulum.max_forces = 4
    assert pendulum.gravity_compensation([0]) == (4, True)


def test_computed_torque_gives_the_acceleration_asked_for(arm):
    tau, saturated = arm.computed_torque(Q, STILL, Q + 0.01, [100, 200, 300], 20)
    assert not saturated
    assert_allclose(arm.forward_dynamics(Q, STILL, tau), [1, 2, 3])


def test_a_frames_spring_acts_through_its_jacobian(arm):
    pose = arm.frame_pose("tool", Q)
    pose[2, 3] += 0.01
    expected = arm.gravity_torques(Q) + 2 * arm.frame_jacobian("tool", Q)[2]
    stiffness = [0, 0, 200, 0, 0, 0]
    tau, _ = arm.cartesian_impedance("tool", Q, STILL, pose, stiffness, [0] * 6)
    assert_allclose(tau, expected)
    assert_allclose(arm.frame_wrenches(Q, {"tool": [0, 0, 2, 0, 0, 0]})[0], expected)
    assert_allclose(arm.foot_forces(Q, {"tool": [0, 0, 2]})[0], expected)
    with pytest.raises(kinelet.Error, match="stiffness"):
        arm.cartesian_impedance("tool", Q, STILL, pose, 200, 1)


def test_friction_is_counted_once(root):
    folder = root / "examples/robots"
    arm = kinelet.Robot.load(folder / "arm.urdf", drives=folder / "arm.drives.toml")
    v = [1, 0, 0]
    tau, _ = arm.computed_torque(Q, v, Q, 0, 0, velocity=v, friction_velocity=v)
    assert tau[0] == pytest.approx(0.25 + 0.1)


def test_a_soft_stop_brakes_before_the_limit(pendulum):
    free, _ = pendulum.gravity_compensation([2.9], [3])
    tau, saturated = pendulum.gravity_compensation([2.9], [3], soft_stop=True)
    assert saturated
    assert tau < free


def test_a_servos_setpoint_leads_by_torque_over_stiffness(pendulum):
    assert_allclose(pendulum.servo_setpoints([1], [0], [2], 50, 0)[0], [1.04])


def test_inverse_kinematics_finds_poses_and_points(arm):
    pose = arm.frame_pose("tool", Q)
    for target in pose, pose[:3, 3]:
        q, distance, angle = arm.inverse_kinematics("tool", target, [Q + 0.2, Q - 0.2])
        assert_allclose(q, [Q, Q], atol=1e-6)
        assert_allclose([distance, angle], 0, atol=1e-6)
