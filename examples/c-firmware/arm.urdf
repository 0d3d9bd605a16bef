<?xml version="1.0"?>
<!-- A desk-top arm with 0.55 m of reach. At q = 0 it is stretched level along +x, and positive
     shoulder and elbow angles lift it. Its gearboxes and motors are in arm.drives.toml. -->
<robot name="arm">
  <link name="base">
    <inertial>
      <origin xyz="0 0 0.04"/>
      <mass value="2.0"/>
      <inertia ixx="0.0047" iyy="0.0047" izz="0.0072" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <collision>
      <origin xyz="0 0 0.04"/>
      <geometry><cylinder radius="0.085" length="0.08"/></geometry>
    </collision>
  </link>

  <joint name="waist" type="revolute">
    <parent link="base"/>
    <child link="turret"/>
    <origin xyz="0 0 0.08"/>
    <axis xyz="0 0 1"/>
    <limit lower="-3" upper="3" effort="12" velocity="4"/>
    <dynamics damping="0.05" friction="0.2"/>
  </joint>
  <link name="turret">
    <inertial>
      <origin xyz="0 0 0.05"/>
      <mass value="1.2"/>
      <inertia ixx="0.0018" iyy="0.0018" izz="0.0015" ixy="0" ixz="0" iyz="0"/>
    </inertial>
  </link>

  <joint name="shoulder" type="revolute">
    <parent link="turret"/>
    <child link="upper_arm"/>
    <origin xyz="0 0 0.1"/>
    <axis xyz="0 -1 0"/>
    <limit lower="-0.6" upper="2.6" effort="20" velocity="3"/>
    <dynamics damping="0.08" friction="0.3"/>
  </joint>
  <link name="upper_arm">
    <inertial>
      <origin xyz="0.15 0 0"/>
      <mass value="1.0"/>
      <inertia ixx="0.0003" iyy="0.0076" izz="0.0076" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <collision>
      <origin xyz="0.15 0 0"/>
      <geometry><box size="0.3 0.04 0.04"/></geometry>
    </collision>
  </link>

  <joint name="elbow" type="revolute">
    <parent link="upper_arm"/>
    <child link="forearm"/>
    <origin xyz="0.3 0 0"/>
    <axis xyz="0 -1 0"/>
    <limit lower="-2.6" upper="2.6" effort="10" velocity="4"/>
    <dynamics damping="0.04" friction="0.15"/>
  </joint>
  <link name="forearm">
    <inertial>
      <origin xyz="0.11 0 0"/>
      <mass value="0.5"/>
      <inertia ixx="0.0001" iyy="0.0026" izz="0.0026" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <collision>
      <origin xyz="0.11 0 0"/>
      <geometry><box size="0.22 0.03 0.03"/></geometry>
    </collision>
  </link>

  <joint name="flange" type="fixed">
    <parent link="forearm"/>
    <child link="tool"/>
    <origin xyz="0.25 0 0"/>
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
