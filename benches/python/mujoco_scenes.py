"""The scenes of ../scenes in MuJoCo, in the joint coordinates that suit it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from xml.etree import ElementTree

import mujoco

BOX, PLANE = mujoco.mjtGeom.mjGEOM_BOX, mujoco.mjtGeom.mjGEOM_PLANE
CYLINDER = mujoco.mjtGeom.mjGEOM_CYLINDER
BALL, SLIDE = mujoco.mjtJoint.mjJNT_BALL, mujoco.mjtJoint.mjJNT_SLIDE
INTANGIBLE = {"contype": 0, "conaffinity": 0}
ROBOTS = Path(__file__).resolve().parents[1] / "robots"
PACKAGE = ROBOTS / "example-robot-data"


@dataclass
class Scene:
    """A model, the length of its run, and what sets its starting state."""

    spec: mujoco.MjSpec
    steps: int
    start: Callable[[mujoco.MjData], None] = lambda _: None

    @cached_property
    def model(self) -> mujoco.MjModel:
        return self.spec.compile()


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


def connect(spec: mujoco.MjSpec, *ends: tuple[mujoco.MjsBody, Sequence[float]]) -> None:
    """Holds together two points, each in the frame of its body."""
    sites = [body.add_site(name=f"site {len(spec.sites)}", pos=at).name for body, at in ends]
    kind, site = mujoco.mjtEq.mjEQ_CONNECT, mujoco.mjtObj.mjOBJ_SITE
    spec.add_equality(type=kind, objtype=site, name1=sites[0], name2=sites[1])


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
    connect(spec, (link, pivots[-1]), (spec.worldbody, pivots[-1]))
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


def gyroscope() -> Scene:
    spec = mujoco.MjSpec()
    ring = spec.worldbody
    for axis in ([0, 0, 1], [0, 1, 0]):
        ring = ring.add_body(mass=0.03, ipos=[0, 0, 0], inertia=[2e-5] * 3, explicitinertial=True)
        ring.add_joint(axis=axis)
    rotor = ring.add_body(pos=[0.05, 0, 0])
    rotor.add_joint(axis=[1, 0, 0])
    ends = [-0.005, 0, 0, 0.005, 0, 0]
    rotor.add_geom(type=CYLINDER, size=[0.04, 0, 0], fromto=ends, mass=0.2, **INTANGIBLE)

    def start(data: mujoco.MjData) -> None:
        data.qvel = [0.613125, 0, 1000]

    return Scene(spec, 2_000, start)


def double_four_bar() -> Scene:
    """Each of the first two cranks carries a top rod, whose far end is held to the next crank."""
    spec = mujoco.MjSpec()

    def add_rod(parent: mujoco.MjsBody, at: list[int], along: list[int]) -> mujoco.MjsBody:
        middle, moments = [x / 2 for x in along], [1e-4 if x else 1 / 12 for x in along]
        rod = parent.add_body(pos=at, mass=1, ipos=middle, inertia=moments, explicitinertial=True)
        rod.add_joint(axis=[0, 1, 0])
        return rod

    up, across = [0, 0, 1], [1, 0, 0]
    cranks = [add_rod(spec.worldbody, [x, 0, 0], up) for x in range(3)]
    for near, far in pairwise(cranks):
        connect(spec, (add_rod(near, up, across), across), (far, up))

    def start(data: mujoco.MjData) -> None:
        data.qvel = [1, -1, 1, -1, 1]

    return Scene(spec, 10_000, start)


def balancer() -> Scene:
    spec = mujoco.MjSpec()
    add_floor(spec, 0.9)
    chassis = spec.worldbody.add_body(pos=[0, 0, 0.12])
    chassis.add_freejoint()
    solid = {"friction": [0.9, 0, 0], "conaffinity": 0}
    chassis.add_geom(type=BOX, size=[0.025, 0.06, 0.08], mass=0.8, **solid)
    for side in (0.08, -0.08):
        wheel = chassis.add_body(pos=[0, side, -0.08])
        wheel.add_joint(axis=[0, 1, 0])
        ends = [0, -0.0125, 0, 0, 0.0125, 0]
        wheel.add_geom(type=CYLINDER, size=[0.04, 0, 0], fromto=ends, mass=0.05, **solid)
    return Scene(spec, 2_000)


def gripper() -> Scene:
    """The fingers' springs are the joints' own, and an equality stands for the mimic joint."""
    robot = ElementTree.parse(ROBOTS / "2f85.urdf").getroot()
    for part in robot:
        part[:] = [child for child in part if child.tag != "mimic"]
    spec = mujoco.MjSpec.from_string(ElementTree.tostring(robot, encoding="unicode"))
    for geom in spec.geoms:
        geom.friction, geom.conaffinity = [0.7, 0, 0], 0
    add_floor(spec, 0.7)
    model = spec.compile()
    at_rest = mujoco.MjData(model)
    mujoco.mj_kinematics(model, at_rest)
    for side, y in (("right", -0.0682), ("left", 0.0682)):
        links = [at_rest.body(f"{side}_{link}") for link in ("follower", "coupler")]
        anchors = [([0, y, 0.0666] - it.xpos) @ it.xmat.reshape(3, 3) for it in links]
        connect(spec, *zip([spec.body(it.name) for it in links], anchors, strict=True))
        spring = spec.joint(f"{side}_spring_link_joint")
        spring.stiffness[0], spring.springref = 0.05, 2.62
    kind, names = mujoco.mjtEq.mjEQ_JOINT, ("left_driver_joint", "right_driver_joint")
    spec.add_equality(type=kind, name1=names[0], name2=names[1]).data[:5] = [0, 1, 0, 0, 0]
    spec.joint("right_driver_joint").armature = 0.01
    for joint, stiffness, damping in (("lift", 5000, 200), ("right_driver_joint", 100, 10)):
        motor = spec.add_actuator(target=joint, trntype=mujoco.mjtTrn.mjTRN_JOINT)
        motor.set_to_position(kp=stiffness, kv=damping)
    box = spec.worldbody.add_body(pos=[0, 0.003, 0.02])
    box.add_freejoint()
    box.add_geom(type=BOX, size=[0.02] * 3, mass=0.2, friction=[0.7, 0, 0])
    spec.compiler.fusestatic = True

    def start(data: mujoco.MjData) -> None:
        data.ctrl = [0, 0.8]

    return Scene(spec, 1_000, start)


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
    """By name. `quadruped` needs the folder of robots, and `gripper` and `humanoid` their files."""
    scenes = {"tumble": tumble(), "probe": probe(), "four-bar": four_bar(), "stack": stack()}
    scenes |= {"chain": chain(0.1), "heavy-chain": chain(100)}
    scenes |= {"gyroscope": gyroscope(), "double-four-bar": double_four_bar()}
    scenes |= {"balancer": balancer()}
    scenes |= {"gripper": gripper()} if (ROBOTS / "2f85.urdf").is_file() else {}
    scenes |= {"humanoid": humanoid()} if PACKAGE.is_dir() else {}
    return scenes | ({"quadruped": quadruped(robots)} if robots else {})
