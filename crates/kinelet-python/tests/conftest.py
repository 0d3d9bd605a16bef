from pathlib import Path

import pytest

import kinelet

ROOT = Path(__file__).parents[3]

PENDULUM = """<robot name="pendulum">
  <link name="base"/>
  <link name="bob">
    <inertial>
      <origin xyz="0.5 0 0"/>
      <mass value="2"/>
      <inertia ixx="0.01" iyy="0.01" izz="0.01" ixy="0" ixz="0" iyz="0"/>
    </inertial>
  </link>
  <joint name="pivot" type="revolute">
    <parent link="base"/>
    <child link="bob"/>
    <axis xyz="0 -1 0"/>
    <limit lower="-3" upper="3" effort="20" velocity="10"/>
    <dynamics damping="0.3" friction="0.1"/>
  </joint>
</robot>"""


@pytest.fixture
def root():
    """The repository."""
    return ROOT


@pytest.fixture
def pendulum_file(tmp_path):
    """A 2 kg bob on a 0.5 m arm, level at 0 and raised by a positive angle."""
    path = tmp_path / "pendulum.urdf"
    path.write_text(PENDULUM)
    return path


@pytest.fixture
def pendulum(pendulum_file):
    return kinelet.Robot.load(pendulum_file)


@pytest.fixture
def arm():
    return kinelet.Robot.load(ROOT / "examples/robots/arm.urdf")
