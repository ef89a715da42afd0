<robot name="tray">
  <link name="base">
    <collision><geometry><mesh filename="meshes/channel.obj"/></geometry></collision>
  </link>
</robot>
