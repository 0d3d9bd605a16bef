"""The scenes of ../scenes in MuJoCo, in the joint coordinates that suit it."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from xml.etree import ElementTree

import mujoco

BOX, PLANE = mujoco.mjtGeom.mjGEOM_BOX, mujoco.mjtGeom.mjGEOM_PLANE
BALL, SLIDE = mujoco.mjtJoint.mjJNT_BALL, mujoco.mjtJoint.mjJNT_SLIDE
INTANGIBLE = {"contype": 0, "conaffinity": 0}
PACKAGE = Path(__file__).resolve().parents[1] / "robots/example-robot-data"


@dataclass
class Scene:
    """A model, the length of its run, and what sets its starting state."""

    spec: mujoco.MjSpec
    steps: int
    start: Callable[[mujoco.MjData], None] = lambda _: None


def read_urdf(path: Path) -> mujoco.MjSpec:
    """A robot with no shapes, and any fingers locked. Welded links are merged, for speed."""
    robot = ElementTree.parse(path).getroot()
    for part in robot:
        part[:] = [child for child in part if child.tag not in ("visual", "collision", "mimic")]
        if part.tag == "joint" and "finger" in part.attrib["name"]:
            part.attrib["type"] = "fixed"
    spec = mujoco.MjSpec.from_string(ElementTree.tostring(robot, encoding="unicode"))
    spec.compiler.fusestatic = True
    return spec


def add_floor(spec: mujoco.MjSpec, friction: float) -> None:
    spec.worldbody.add_geom(type=PLANE, size=[1, 1, 1], friction=[friction, 0, 0])


def tumble() -> Scene:
    spec = mujoco.MjSpec()
    spec.option.gravity = [0, 0, 0]
    box = spec.worldbody.add_body()
    box.add_freejoint()
    box.add_geom(type=BOX, size=[0.15, 0.1, 0.05], mass=1, **INTANGIBLE)

    def start(data: mujoco.MjData) -> None:
        data.qvel[3:] = [0.01, 10, 0.01]

    return Scene(spec, 10_000, start)


def probe() -> Scene:
    """The hand is springs in the joints, and an actuator that integrates its travel along x."""
    spec = mujoco.MjSpec()
    spec.option.gravity = [0, 0, 0]
    add_floor(spec, 0.5)
    ball = spec.worldbody.add_body(pos=[0, 0, 0.01])
    ball.add_geom(size=[0.01, 0, 0], mass=0.05, friction=[0.5, 0, 0])
    for name, rest in (("x", 0), ("y", 0), ("z", -0.002)):
        axis = [float(name == other) for other in "xyz"]
        ball.add_joint(name=name, type=SLIDE, axis=axis, stiffness=1000, damping=10, springref=rest)
    ball.add_joint(type=BALL, stiffness=0.1, damping=0.001)
    hand = spec.add_actuator(target="x", trntype=mujoco.mjtTrn.mjTRN_JOINT)
    hand.dyntype, hand.gainprm[0] = mujoco.mjtDyn.mjDYN_INTEGRATOR, 1000

    def start(data: mujoco.MjData) -> None:
        # A head start of damping / stiffness seconds stands for the hand's pull on the damper.
        data.ctrl[0], data.act[0] = 0.02, 0.02 * 0.01

    return Scene(spec, 2_000, start)


def four_bar() -> Scene:
    """Three hinges, and a constraint that holds the last link's end at the fourth."""
    spec = mujoco.MjSpec()
    pivots: list[list[float]] = [[0, 0, 0], [0.1, 0, 0], [0.3, 0, 0.25], [0.4, 0, 0]]
    link = spec.worldbody
    for near, far in pairwise(pivots):
        link = link.add_body()
        link.add_joint(pos=near, axis=[0, 1, 0])
        link.add_geom(type=BOX, size=[0.01] * 3, fromto=near + far, density=2700, **INTANGIBLE)
    link.add_site(name="end", pos=pivots[-1])
    spec.worldbody.add_site(name="pivot", pos=pivots[-1])
    kind, site = mujoco.mjtEq.mjEQ_CONNECT, mujoco.mjtObj.mjOBJ_SITE
    spec.add_equality(type=kind, objtype=site, name1="end", name2="pivot")
    return Scene(spec, 10_000)


def chain(last_mass: float) -> Scene:
    spec = mujoco.MjSpec()
    link = spec.worldbody
    for index in range(10):
        link = link.add_body(pos=[0.1 if index else 0.05, 0, 0])
        link.add_joint(type=BALL, pos=[-0.05, 0, 0])
        mass = last_mass if index == 9 else 0.1
        link.add_geom(type=BOX, size=[0.05, 0.01, 0.01], mass=mass, **INTANGIBLE)
    return Scene(spec, 2_000)


def stack() -> Scene:
    spec = mujoco.MjSpec()
    add_floor(spec, 0.5)
    for level in range(5):
        cube = spec.worldbody.add_body(pos=[0.005 * level, 0, 0.1 * level + 0.05])
        cube.add_freejoint()
        cube.add_geom(type=BOX, size=[0.05] * 3, mass=1, friction=[0.5, 0, 0])
    return Scene(spec, 10_000)


def quadruped(robots: Path) -> Scene:
    spec = read_urdf(robots / "solo12.urdf")
    add_floor(spec, 0.8)
    for joint in spec.joints:
        joint.limited = mujoco.mjtLimited.mjLIMITED_FALSE
        motor = spec.add_actuator(target=joint.name, trntype=mujoco.mjtTrn.mjTRN_JOINT)
        motor.set_to_position(kp=5, kv=0.1)
    spec.body("base_link").add_freejoint()
    for body in spec.bodies:
        if body.name.endswith("_FOOT"):
            body.add_geom(size=[0.016, 0, 0], density=0, friction=[0.8, 0, 0], conaffinity=0)

    def start(data: mujoco.MjData) -> None:
        data.ctrl = [side * angle for side in (1, 1, -1, -1) for angle in (0, 0.8, -1.6)]
        data.qpos[2], data.qpos[7:] = 0.238946147, data.ctrl

    return Scene(spec, 5_000, start)


def humanoid() -> Scene:
    robot = ElementTree.parse(PACKAGE / "robots/talos_data/robots/talos_reduced.urdf").getroot()
    for part in robot:
        part[:] = [child for child in part if child.tag != "visual"]
    # A few of its inertias are impossible, which MuJoCo would refuse.
    compiler = '<compiler strippath="false" balanceinertia="true" fusestatic="true"/>'
    robot.append(ElementTree.fromstring(f"<mujoco>{compiler}</mujoco>"))
    text = ElementTree.tostring(robot, encoding="unicode")
    spec = mujoco.MjSpec.from_string(text.replace("package://", f"{PACKAGE.parent}/"))
    for geom in spec.geoms:
        geom.friction, geom.conaffinity = [0.8, 0, 0], 0
    add_floor(spec, 0.8)
    for joint in spec.joints:
        motor = spec.add_actuator(target=joint.name, trntype=mujoco.mjtTrn.mjTRN_JOINT)
        motor.set_to_position(kp=3000, kv=30)
    spec.body("base_link").add_freejoint()

    def start(data: mujoco.MjData) -> None:
        data.qpos[2] = 1.083447765

    return Scene(spec, 2_000, start)


def every_scene(robots: Path | None) -> dict[str, Scene]:
    """By name. `quadruped` needs the folder of robots, and `humanoid` its package."""
    scenes = {"tumble": tumble(), "probe": probe(), "four-bar": four_bar(), "stack": stack()}
    scenes |= {"chain": chain(0.1), "heavy-chain": chain(100)}
    scenes |= {"humanoid": humanoid()} if PACKAGE.is_dir() else {}
    return scenes | ({"quadruped": quadruped(robots)} if robots else {})
