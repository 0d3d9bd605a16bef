<?xml version="1.0"?>
<!-- A desktop arm. With every joint at zero it points along x. -->
<robot name="arm">
  <link name="base">
    <inertial>
      <origin xyz="0 0 0.02"/>
      <mass value="1"/>
      <inertia ixx="0.00103" iyy="0.00103" izz="0.0018" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <collision>
      <origin xyz="0 0 0.02"/>
      <geometry><cylinder radius="0.06" length="0.04"/></geometry>
    </collision>
  </link>

  <joint name="waist" type="revolute">
    <parent link="base"/>
    <child link="column"/>
    <origin xyz="0 0 0.04"/>
    <axis xyz="0 0 1"/>
    <limit lower="-3" upper="3" effort="3" velocity="8"/>
    <dynamics damping="0.01"/>
  </joint>

  <link name="column">
    <inertial>
      <origin xyz="0 0 0.05"/>
      <mass value="0.4"/>
      <inertia ixx="0.00042" iyy="0.00042" izz="0.00018" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <collision>
      <origin xyz="0 0 0.05"/>
      <geometry><cylinder radius="0.03" length="0.1"/></geometry>
    </collision>
  </link>

  <joint name="shoulder" type="revolute">
    <parent link="column"/>
    <child link="upper_arm"/>
    <origin xyz="0 0 0.1"/>
    <axis xyz="0 1 0"/>
    <limit lower="-2" upper="0.5" effort="5" velocity="8"/>
    <dynamics damping="0.01"/>
  </joint>

  <link name="upper_arm">
    <inertial>
      <origin xyz="0.125 0 0"/>
      <mass value="0.5"/>
      <inertia ixx="0.0001" iyy="0.00264" izz="0.00267" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <collision>
      <origin xyz="0.125 0 0"/>
      <geometry><box size="0.25 0.04 0.03"/></geometry>
    </collision>
  </link>

  <joint name="elbow" type="revolute">
    <parent link="upper_arm"/>
    <child link="forearm"/>
    <origin xyz="0.25 0 0"/>
    <axis xyz="0 1 0"/>
    <limit lower="-2.5" upper="2.5" effort="3" velocity="8"/>
    <dynamics damping="0.01"/>
  </joint>

  <link name="forearm">
    <inertial>
      <origin xyz="0.1 0 0"/>
      <mass value="0.25"/>
      <inertia ixx="2.7e-05" iyy="0.00084" izz="0.00085" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <collision>
      <origin xyz="0.1 0 0"/>
      <geometry><box size="0.2 0.03 0.02"/></geometry>
    </collision>
  </link>

  <joint name="tool_mount" type="fixed">
    <parent link="forearm"/>
    <child link="tool"/>
    <origin xyz="0.2 0 0"/>
  </joint>

  <link name="tool">
    <inertial>
      <origin xyz="0 0 0"/>
      <mass value="0.1"/>
      <inertia ixx="1.6e-05" iyy="1.6e-05" izz="1.6e-05" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <collision>
      <origin xyz="0 0 0"/>
      <geometry><sphere radius="0.02"/></geometry>
    </collision>
  </link>
</robot>
