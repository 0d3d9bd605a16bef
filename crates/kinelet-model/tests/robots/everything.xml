<!-- One of each thing that the MJCF reader takes. -->
<mujoco model="everything">
  <compiler eulerseq="zYx" boundinertia="1e-7"/>
  <option timestep="0.004" gravity="0 0 -9"/>
  <default>
    <geom type="capsule" size="0.02 0.1" friction="0.7"/>
    <joint damping="0.01"/>
    <default class="arm">
      <joint axis="0 1 0" range="-100 100" armature="0.01"/>
      <position kp="40" kv="2" forcerange="-20 20"/>
    </default>
  </default>
  <asset>
    <mesh name="wedge" vertex="0 0 0  1 0 0  0 1 0  0 0 1" scale="0.1 0.1 0.1"/>
  </asset>
  <worldbody>
    <geom name="floor" type="plane" size="0 0 1" friction="1"/>
    <body name="upper" pos="0 0 1" euler="10 20 30" childclass="arm">
      <joint name="shoulder" ref="15" stiffness="2" springref="5"/>
      <joint name="lift" type="slide" axis="0 0 1" range="-0.1 0.1" frictionloss="0.5"/>
      <geom fromto="0 0 0 0.3 0 0"/>
      <frame pos="0.3 0 0" zaxis="0 1 1">
        <body name="lower" xyaxes="0 1 0 -1 0 0">
          <inertial pos="0.1 0 0" mass="0.5" fullinertia="0.002 0.004 0.005 1e-4 0 0"/>
          <joint name="elbow" pos="0.01 0 0"/>
          <geom name="palm" type="ellipsoid" size="0.05 0.03 0.02" priority="1" condim="6"/>
          <geom type="mesh" mesh="wedge" contype="2"/>
        </body>
      </frame>
    </body>
    <body name="crate" pos="1 0 0.1" axisangle="0 0 1 45">
      <freejoint name="free"/>
      <geom name="crate" type="box" size="0.1 0.1 0.1" mass="2"/>
      <site name="hook" pos="0 0 0.1"/>
    </body>
    <body name="lid" pos="1 0 0.25" quat="1 0 0 0">
      <joint name="swivel" type="ball"/>
      <geom type="cylinder" size="0.05 0.01" density="500"/>
    </body>
  </worldbody>
  <contact>
    <exclude body1="upper" body2="crate"/>
    <pair geom1="palm" geom2="floor" condim="1"/>
  </contact>
  <equality>
    <joint joint1="elbow" joint2="shoulder" polycoef="0.1 -1"/>
    <connect body1="crate" body2="lid" anchor="0 0 0.14"/>
    <weld body1="lid" active="false"/>
  </equality>
  <tendon>
    <fixed name="both"> <joint joint="shoulder" coef="1"/> <joint joint="elbow" coef="-1"/> </fixed>
  </tendon>
  <actuator>
    <position class="arm" tendon="both"/>
    <motor joint="lift" gear="30" ctrlrange="-1 1"/>
  </actuator>
  <keyframe>
    <key name="raised" qpos="0.2 0.05" qvel="0.1" ctrl="0.4 0.5"/>
  </keyframe>
</mujoco>
