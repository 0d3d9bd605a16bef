<robot name="finger">
  <link name="palm">
    <inertial> <mass value="1"/> <inertia ixx="0.01" iyy="0.01" izz="0.01" ixy="0" ixz="0" iyz="0"/> </inertial>
    <collision> <geometry> <box size="0.1 0.1 0.1"/> </geometry> </collision>
  </link>
  <link name="bone">
    <inertial>
      <origin xyz="0.25 0 0"/> <mass value="2"/>
      <inertia ixx="0.01" iyy="0.04" izz="0.04" ixy="0" ixz="0" iyz="0"/>
    </inertial>
  </link>
  <link name="tip">
    <inertial> <mass value="0.5"/> <inertia ixx="0.01" iyy="0.01" izz="0.01" ixy="0" ixz="0" iyz="0"/> </inertial>
    <collision> <origin xyz="0 0 -0.03"/> <geometry> <sphere radius="0.02"/> </geometry> </collision>
  </link>
  <joint name="knuckle" type="revolute">
    <parent link="palm"/> <child link="bone"/> <axis xyz="0 -1 0"/>
    <limit lower="-2" upper="2" effort="10" velocity="10"/>
  </joint>
  <joint name="wrist" type="revolute">
    <parent link="bone"/> <child link="tip"/> <origin xyz="0.5 0 0"/> <axis xyz="0 -1 0"/>
    <limit lower="-2" upper="2" effort="10" velocity="10"/> <mimic joint="knuckle" multiplier="-1"/>
  </joint>
</robot>
