<?xml version="1.0" encoding="UTF-8"?>
<!-- written by Dunnage: a copy of model.urdf with convex colliders -->
<robot name="tray" xmlns:drake="http://drake.mit.edu">
  <link name="base">
    <collision><geometry><mesh filename="hulls/channel_hull_000.obj"><drake:declare_convex /></mesh></geometry></collision>
    <collision><geometry><mesh filename="hulls/channel_hull_001.obj"><drake:declare_convex /></mesh></geometry></collision>
    <collision><geometry><mesh filename="hulls/channel_hull_002.obj"><drake:declare_convex /></mesh></geometry></collision>
  </link>
</robot>
