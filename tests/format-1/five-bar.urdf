<?xml version="1.0"?>
<!-- A five-bar in the upright x-z plane, as two open arms. Each link points along +x at q = 0, and
     positive angles lift it. five-bar.drives.toml ties "tip" to "right_end". -->
<robot name="five-bar">
  <link name="base"/>

  <joint name="left_motor" type="revolute">
    <parent link="base"/>
    <child link="left_crank"/>
    <origin xyz="-0.04 0 0"/>
    <axis xyz="0 -1 0"/>
    <limit lower="-0.5" upper="3.6" effort="1.5" velocity="30"/>
    <dynamics damping="0.001" friction="0"/>
  </joint>
  <link name="left_crank">
    <inertial>
      <origin xyz="0.05 0 0"/>
      <mass value="0.06"/>
      <inertia ixx="1e-06" iyy="5e-05" izz="5e-05" ixy="0" ixz="0" iyz="0"/>
    </inertial>
  </link>
  <joint name="left_knee" type="continuous">
    <parent link="left_crank"/>
    <child link="left_rod"/>
    <origin xyz="0.1 0 0"/>
    <axis xyz="0 -1 0"/>
  </joint>
  <link name="left_rod">
    <inertial>
      <origin xyz="0.08 0 0"/>
      <mass value="0.04"/>
      <inertia ixx="1e-06" iyy="8.5e-05" izz="8.5e-05" ixy="0" ixz="0" iyz="0"/>
    </inertial>
  </link>
  <joint name="tip_mount" type="fixed">
    <parent link="left_rod"/>
    <child link="tip"/>
    <origin xyz="0.16 0 0"/>
  </joint>
  <link name="tip"/>

  <joint name="right_motor" type="revolute">
    <parent link="base"/>
    <child link="right_crank"/>
    <origin xyz="0.04 0 0"/>
    <axis xyz="0 -1 0"/>
    <limit lower="-0.5" upper="3.6" effort="1.5" velocity="30"/>
    <dynamics damping="0.001" friction="0"/>
  </joint>
  <link name="right_crank">
    <inertial>
      <origin xyz="0.05 0 0"/>
      <mass value="0.06"/>
      <inertia ixx="1e-06" iyy="5e-05" izz="5e-05" ixy="0" ixz="0" iyz="0"/>
    </inertial>
  </link>
  <joint name="right_knee" type="continuous">
    <parent link="right_crank"/>
    <child link="right_rod"/>
    <origin xyz="0.1 0 0"/>
    <axis xyz="0 -1 0"/>
  </joint>
  <link name="right_rod">
    <inertial>
      <origin xyz="0.08 0 0"/>
      <mass value="0.04"/>
      <inertia ixx="1e-06" iyy="8.5e-05" izz="8.5e-05" ixy="0" ixz="0" iyz="0"/>
    </inertial>
  </link>
  <joint name="right_end_mount" type="fixed">
    <parent link="right_rod"/>
    <child link="right_end"/>
    <origin xyz="0.16 0 0"/>
  </joint>
  <link name="right_end"/>
</robot>
