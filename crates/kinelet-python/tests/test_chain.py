import numpy as np
import pytest
from numpy.testing import assert_allclose

import kinelet

Q = np.array([2.1, 1.0])


@pytest.fixture
def five_bar(root):
    folder = root / "examples/robots"
    return kinelet.Robot.load(folder / "five-bar.urdf", drives=folder / "five-bar.drives.toml")


def test_a_chain_has_only_its_driven_joints(five_bar):
    assert five_bar.joints == {"left_motor": 0, "right_motor": 1}
    assert (five_bar.positions, five_bar.velocities, len(five_bar.lower)) == (2, 2, 2)
    assert_allclose(five_bar.neutral(), [2.2, 0.94])
    five_bar.follow(Q)
    ends = [five_bar.frame_pose(frame, Q)[:3, 3] for frame in ("tip", "right_end")]
    assert_allclose(*ends, atol=1e-12)


def test_gravity_torques_are_the_gradient_of_the_closed_chains_energy(root, five_bar):
    tree, h = kinelet.Robot.load(root / "examples/robots/five-bar.urdf"), 1e-5
    _, (up, down) = tree.energy(
        five_bar.tree_positions([Q + h * np.eye(2), Q - h * np.eye(2)]), [0] * 4
    )
    assert_allclose(five_bar.gravity_torques(Q), (up - down) / (2 * h), rtol=1e-6)


def test_a_law_drives_a_chain(five_bar):
    tau, _ = five_bar.computed_torque(Q, [0, 0], Q + 0.01, [100, 200], 0, friction_velocity=[0, 0])
    assert_allclose(five_bar.forward_dynamics(Q, [0, 0], tau), [1, 2])


def test_a_call_for_trees_says_so(five_bar):
    for call in five_bar.center_of_mass, five_bar.gravity_regressor:
        with pytest.raises(kinelet.Error, match="without closed loops"):
            call(Q)
