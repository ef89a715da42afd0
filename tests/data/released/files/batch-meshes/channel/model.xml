<?xml version="1.0" encoding="UTF-8"?>
<!-- written by Dunnage; metres, kilograms, z up -->
<mujoco model="channel">
  <asset>
    <mesh name="channel_visual" file="visual.obj" inertia="shell"/>
    <mesh name="channel_hull_000" file="hulls/hull_000.obj"/>
    <mesh name="channel_hull_001" file="hulls/hull_001.obj"/>
    <mesh name="channel_hull_002" file="hulls/hull_002.obj"/>
  </asset>
  <worldbody>
    <body name="channel">
      <freejoint/>
      <inertial pos="0.03 0.05 0.0132692307692308" quat="1 0 0 0" mass="0.065" diaginertia="6.42636217948719e-05 4.56386217948718e-05 8.97083333333334e-05"/>
      <geom name="channel_visual" type="mesh" mesh="channel_visual" group="2" contype="0" conaffinity="0" density="0"/>
      <geom name="channel_hull_000" type="mesh" mesh="channel_hull_000" group="3"/>
      <geom name="channel_hull_001" type="mesh" mesh="channel_hull_001" group="3"/>
      <geom name="channel_hull_002" type="mesh" mesh="channel_hull_002" group="3"/>
    </body>
  </worldbody>
</mujoco>
