<!-- A six-axis arm with torque motors and a force sensor in its wrist, between two tables. It is no real product:
     every mass and limit is a guess. At zero the tool faces down, far from any singularity. -->
<mujoco model="six-axis arm">
  <option timestep="0.002" integrator="implicitfast"/>
  <visual>
    <global azimuth="160" elevation="-20" offwidth="1280" offheight="960"/>
    <headlight ambient="0.35 0.35 0.35"/>
  </visual>
  <statistic center="0.5 0 0.55" extent="1.4"/>
  <default>
    <default class="arm">
      <joint damping="1" armature="0.5" range="-170 170"/>
      <geom type="capsule" rgba="0.85 0.87 0.9 1"/>
    </default>
  </default>
  <worldbody>
    <light pos="1.5 -1 3" dir="-0.4 0.3 -1" directional="true" diffuse="0.5 0.5 0.5"/>
    <geom name="floor" type="plane" size="3 3 0.1" rgba="0.5 0.52 0.55 1"/>
    <geom name="pick table" type="box" pos="0.7 -0.4 0.15" size="0.25 0.25 0.15" rgba="0.25 0.35 0.5 1"/>
    <geom name="place table" type="box" pos="0.7 0.4 0.15" size="0.25 0.25 0.15" rgba="0.25 0.45 0.35 1"/>
    <geom name="pedestal" type="cylinder" pos="0 0 0.17" size="0.12 0.17" rgba="0.2 0.2 0.22 1"/>
    <body name="turret" pos="0 0 0.5" childclass="arm">
      <joint name="waist" axis="0 0 1" armature="2"/>
      <geom type="cylinder" pos="0 0 -0.06" size="0.1 0.09" mass="8"/>
      <body name="upper arm">
        <joint name="shoulder" axis="0 1 0" armature="2"/>
        <geom fromto="0 0 0 0 0 0.6" size="0.065" mass="9"/>
        <body name="elbow" pos="0 0 0.6">
          <joint name="elbow" axis="0 1 0" armature="1"/>
          <geom fromto="0 0 0 0.25 0 0" size="0.055" mass="4"/>
          <body name="forearm" pos="0.25 0 0">
            <joint name="forearm roll" axis="1 0 0"/>
            <geom fromto="0 0 0 0.35 0 0" size="0.045" mass="2.5"/>
            <body name="wrist" pos="0.35 0 0">
              <joint name="wrist pitch" axis="0 1 0"/>
              <geom fromto="0 0 0 0 0 -0.06" size="0.045" mass="1.2"/>
              <body name="tool" pos="0 0 -0.12">
                <joint name="wrist roll" axis="0 0 1" armature="0.2"/>
                <site name="flange"/>
                <geom type="cylinder" pos="0 0 -0.01" size="0.04 0.02" mass="0.4" rgba="0.2 0.2 0.22 1"/>
                <geom type="box" pos="0 0 -0.04" size="0.095 0.135 0.01" mass="1.1" rgba="0.9 0.45 0.1 1"/>
                <!-- The centre of the cups' lips, which face the site's -z. -->
                <site name="lips" pos="0 0 -0.08" size="0.003"/>
              </body>
            </body>
          </body>
        </body>
      </body>
    </body>
  </worldbody>
  <actuator>
    <motor joint="waist" ctrlrange="-1500 1500"/>
    <motor joint="shoulder" ctrlrange="-1500 1500"/>
    <motor joint="elbow" ctrlrange="-800 800"/>
    <motor joint="forearm roll" ctrlrange="-200 200"/>
    <motor joint="wrist pitch" ctrlrange="-200 200"/>
    <motor joint="wrist roll" ctrlrange="-100 100"/>
  </actuator>
  <sensor>
    <force name="wrist force" site="flange"/>
    <torque name="wrist torque" site="flange"/>
  </sensor>
</mujoco>
