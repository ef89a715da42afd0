<?xml version="1.0" encoding="UTF-8"?>
<!-- written by Dunnage; metres, kilograms, z up -->
<robot name="channel" xmlns:drake="http://drake.mit.edu">
  <link name="channel">
    <inertial>
      <origin xyz="0.03 0.05 0.0132692307692308" rpy="0 0 0"/>
      <mass value="0.3"/>
      <inertia ixx="0.000296601331360947" ixy="9.54439168330417e-22" ixz="1.13000091150504e-20" iyy="0.000210639792899408" iyz="4.2821280379132e-21" izz="0.000414038461538462"/>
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
