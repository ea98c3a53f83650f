"""The piece of SDF that the building and the robot are made of."""


def solid(name: str, centre: str, shape: str, friction: float, colour: str) -> str:
    """A link's collision and visual. `centre` is "x y z", `shape` SDF, and `colour` "r g b"."""
    placed = f"<pose>{centre} 0 0 0</pose><geometry>{shape}</geometry>"
    return f"""
      <collision name="{name}">{placed}
        <surface><friction><ode><mu>{friction}</mu><mu2>{friction}</mu2></ode></friction></surface>
      </collision>
      <visual name="{name}_look">{placed}
        <material><ambient>{colour}</ambient><diffuse>{colour}</diffuse></material>
      </visual>"""
