<mujoco>
  <worldbody>
    <body name="slider" pos="0 0 0.061">
      <joint type="slide" damping="20"/>
      <site name="lips"/>
      <inertial pos="0 0 0" mass="0.5" diaginertia="1 1 1"/>
    </body>
  </worldbody>
</mujoco>
