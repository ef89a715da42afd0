<?xml version="1.0" encoding="UTF-8"?>
<!-- written by Dunnage; metres, kilograms, z up -->
<robot name="channel" xmlns:drake="http://drake.mit.edu">
  <link name="channel">
    <inertial>
      <origin xyz="0.03 0.05 0.0132692307692308" rpy="0 0 0"/>
      <mass value="0.065"/>
      <inertia ixx="6.42636217948719e-05" ixy="2.06795153138257e-22" ixz="2.44833530826092e-21" iyy="4.56386217948718e-05" iyz="9.27794408214526e-22" izz="8.97083333333334e-05"/>
    </inertial>
    <visual name="visual">
      <geometry><mesh filename="visual.obj"/></geometry>
    </visual>
    <collision name="hull_000">
      <geometry><mesh filename="hulls/hull_000.obj"><drake:declare_convex/></mesh></geometry>
    </collision>
    <collision name="hull_001">
      <geometry><mesh filename="hulls/hull_001.obj"><drake:declare_convex/></mesh></geometry>
    </collision>
    <collision name="hull_002">
      <geometry><mesh filename="hulls/hull_002.obj"><drake:declare_convex/></mesh></geometry>
    </collision>
  </link>
</robot>
