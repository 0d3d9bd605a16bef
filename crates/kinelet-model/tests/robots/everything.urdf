<?xml version="1.0"?>
<!-- Every kind of joint, at odd angles, under names that are awkward in Rust. -->
<robot name="everything">
  <link name="base">
    <inertial>
      <origin xyz="-0.05 0.01 -0.03" rpy="0.42 0.50 -1.74"/> <mass value="0.5"/>
      <inertia ixx="0.02" iyy="0.03" izz="0.04" ixy="0.001" ixz="-0.002" iyz="0.003"/>
    </inertial>
  </link>
  <joint name="type" type="continuous">
    <parent link="base"/> <child link="self"/> <axis xyz="0.67 -0.48 -0.53"/>
    <origin xyz="0.30 -0.02 0.20" rpy="-0.09 0.56 -1.40"/> <dynamics damping="0.1" friction="0.2"/>
  </joint>
  <link name="self">
    <inertial>
      <origin xyz="0.03 0.07 0.00" rpy="0.97 0.69 -1.74"/> <mass value="1.6"/>
      <inertia ixx="0.02" iyy="0.03" izz="0.04" ixy="0.001" ixz="-0.002" iyz="0.003"/>
    </inertial>
  </link>
  <joint name="=1+1" type="prismatic">
    <parent link="self"/> <child link="Gerät"/> <axis xyz="0.18 -0.40 -0.94"/>
    <origin xyz="0.22 -0.02 0.13" rpy="1.52 0.86 1.68"/> <dynamics damping="0.1" friction="0.2"/>
    <limit lower="-1" upper="1" effort="inf" velocity="2"/>
  </joint>
  <link name="Gerät">
    <inertial>
      <origin xyz="-0.02 0.06 -0.01" rpy="1.74 1.52 -1.61"/> <mass value="0.7"/>
      <inertia ixx="0.02" iyy="0.03" izz="0.04" ixy="0.001" ixz="-0.002" iyz="0.003"/>
    </inertial>
  </link>
  <joint name="a &quot;b&quot; */ {c}&#10;evil();" type="revolute">
    <parent link="Gerät"/> <child link="ger t"/> <axis xyz="-0.57 0.93 -0.13"/>
    <origin xyz="0.08 -0.12 0.00" rpy="-0.46 -0.60 0.34"/> <dynamics damping="0.1" friction="0.2"/>
    <limit lower="-2" upper="2" effort="9" velocity="2"/> <mimic joint="type" multiplier="-1.5" offset="0.3"/>
  </joint>
  <link name="ger t">
    <inertial>
      <origin xyz="0.02 0.08 0.04" rpy="1.72 1.43 1.96"/> <mass value="1.5"/>
      <inertia ixx="0.02" iyy="0.03" izz="0.04" ixy="0.001" ixz="-0.002" iyz="0.003"/>
    </inertial>
  </link>
  <joint name="weld" type="fixed">
    <parent link="ger t"/> <child link="«tool»"/> <axis xyz="-0.67 0.72 0.93"/>
    <origin xyz="0.24 0.04 0.13" rpy="-1.16 1.33 0.29"/> <dynamics damping="0.1" friction="0.2"/>
  </joint>
  <link name="«tool»">
    <inertial>
      <origin xyz="-0.04 -0.09 0.07" rpy="1.96 -1.65 1.20"/> <mass value="1.1"/>
      <inertia ixx="0.02" iyy="0.03" izz="0.04" ixy="0.001" ixz="-0.002" iyz="0.003"/>
    </inertial>
  </link>
  <joint name="table" type="planar">
    <parent link="base"/> <child link="puck"/> <axis xyz="-0.70 -0.41 0.54"/>
    <origin xyz="0.22 -0.27 0.07" rpy="-1.82 0.87 -0.68"/> <dynamics damping="0.1" friction="0.2"/>
  </joint>
  <link name="puck">
    <inertial>
      <origin xyz="0.08 0.10 0.00" rpy="1.99 -0.76 -1.69"/> <mass value="1.4"/>
      <inertia ixx="0.02" iyy="0.03" izz="0.04" ixy="0.001" ixz="-0.002" iyz="0.003"/>
    </inertial>
  </link>
  <joint name="flight" type="floating">
    <parent link="puck"/> <child link="drone"/> <axis xyz="-0.94 -0.61 -0.18"/>
    <origin xyz="0.07 -0.21 -0.27" rpy="1.47 -0.74 1.83"/> <dynamics damping="0.1" friction="0.2"/>
  </joint>
  <link name="drone">
    <inertial>
      <origin xyz="0.08 -0.02 -0.01" rpy="0.08 0.58 0.38"/> <mass value="1.3"/>
      <inertia ixx="0.02" iyy="0.03" izz="0.04" ixy="0.001" ixz="-0.002" iyz="0.003"/>
    </inertial>
  </link>
  <joint name="rotor" type="continuous">
    <parent link="drone"/> <child link="blade"/> <axis xyz="0 0 1"/>
    <origin xyz="0.07 0.26 0.00" rpy="1.57079632679 0 0"/> <dynamics damping="0.1" friction="0.2"/>
  </joint>
  <link name="blade">
    <inertial>
      <origin xyz="-0.01 0.04 -0.05" rpy="-0.80 1.91 0.08"/> <mass value="1.3"/>
      <inertia ixx="0.02" iyy="0.03" izz="0.04" ixy="0.001" ixz="-0.002" iyz="0.003"/>
    </inertial>
  </link>
</robot>
