"""Robots of `example-robot-data` on a floor, from their unedited files and at default settings."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from shipped_tools import CHECKOUT, ROBOTS, Programs, Run, verdict

GRAVITY = 9.81
FLOOR = "[[body]]\nname = 'floor'\nkind = 'fixed'\nshape = { kind = 'plane' }\nfriction = 0.8\n"
EXAMPLES = CHECKOUT / "examples/public"


@dataclass(frozen=True)
class Legged:
    file: str
    base: str
    # Of the base, with the feet a little above the floor, m.
    height: float
    stiffness: float
    damping: float
    pose: dict[str, float]


LEGGED = [
    Legged(
        "go2_description/urdf/go2.urdf",
        "base",
        0.33,
        60,
        2,
        {
            f"{leg}_{part}_joint": angle
            for leg in ["FL", "FR", "RL", "RR"]
            for part, angle in [("thigh", 0.8), ("calf", -1.6)]
        },
    ),
    Legged(
        "anymal_c_simple_description/urdf/anymal.urdf",
        "base",
        0.6,
        300,
        8,
        {
            f"{leg}_{part}": angle * (1 if leg[1] == "F" else -1)
            for leg in ["LF", "RF", "LH", "RH"]
            for part, angle in [("HFE", 0.5), ("KFE", -0.9)]
        },
    ),
    Legged("talos_data/robots/talos_reduced.urdf", "base_link", 1.09, 3000, 30, {}),
]


def drop(programs: Programs, robot: Legged, seconds: float, more: str) -> Run:
    pose = ", ".join(f"{joint} = {angle}" for joint, angle in robot.pose.items())
    return programs.run(
        Path(robot.file).stem,
        f"duration = {seconds}\n{FLOOR}[[robot]]\nname = 'r'\nurdf = '{ROBOTS / robot.file}'\n"
        f"base = 'floating'\nposition = [0, 0, {robot.height}]\nq = {{ {pose} }}\n{more}",
    )


def count_warnings(run: Run, *, may_speed: bool = False) -> int:
    """Prints those about the run. One about the URDF names that file."""
    warnings = [it for it in run.warnings.split("warning:")[1:] if ".urdf" not in it]
    warnings = [it for it in warnings if not (may_speed and "reaches a speed of" in it)]
    print("".join(f"     {warning}" for warning in warnings), end="")
    return len(warnings)


def at_rest(programs: Programs, robot: Legged, run: Run) -> dict[str, tuple[float, float]]:
    """How nearly the floor bears the robot's weight, over the last half second."""
    last = run.columns["t"] > run.columns["t"][-1] - 0.5
    borne = sum(it[last].mean() for name, it in run.columns.items() if name.endswith(".contact_fz"))
    weight = programs.inspect(ROBOTS / robot.file)["mass"] * GRAVITY
    depth = max(it[last].max() for name, it in run.columns.items() if name.endswith(".depth"))
    return {
        "error of the weight": (abs(borne / weight - 1), 0.01),
        "depth, m": (depth, 1e-3),
        "kinetic energy, J": (run.columns["energy.kinetic"][last].max(), 0.05),
    }


def check_standing(programs: Programs, robot: Legged) -> bool:
    gains = f"stiffness = {robot.stiffness}, damping = {robot.damping}"
    run = drop(programs, robot, 4, f"controller = {{ kind = 'pd', {gains} }}")
    sunk = 1 - run.columns[f"r/{robot.base}.z"][-1] / robot.height
    figures = {"share of its height lost": (sunk, 0.15), **at_rest(programs, robot, run)}
    figures["warnings"] = (count_warnings(run), 0)
    return verdict(f"{Path(robot.file).stem} standing", figures)


def check_limp(programs: Programs, robot: Legged) -> bool:
    run = drop(programs, robot, 8, "")
    height = run.columns[f"r/{robot.base}.z"][-1] / robot.height
    figures = {"share of its height left": (height, 0.6), **at_rest(programs, robot, run)}
    # A robot that collapses does swing its joints faster than their motors could.
    figures["warnings"] = (count_warnings(run, may_speed=True), 0)
    return verdict(f"{Path(robot.file).stem} limp", figures)


def check_pick(programs: Programs) -> bool:
    run = programs.run_file(EXAMPLES / "pick.toml")
    box, hand = run.columns["box.z"], run.columns["panda/panda_hand.z"]
    held = (hand - box)[run.columns["t"] >= 2]
    felt = run.columns["wrist.fz"][-1] - run.columns["wrist.fz"][0]
    figures = {
        "error of the box's weight at the wrist": (abs(felt / (0.2 * GRAVITY) - 1), 0.01),
        "lift short of 0.2 m": (abs(box[-1] - box[0] - 0.2), 0.005),
        "slip, m": (float(np.ptp(held)), 1e-3),
        "warnings": (count_warnings(run), 0),
    }
    return verdict("panda picking a box", figures)


def check_trot(programs: Programs) -> bool:
    run = programs.run_file(EXAMPLES / "trot.toml")
    figures = {
        "short of 0.5 m ahead, m": (0.5 - run.columns["go2/base.x"][-1], 0.0),
        "height lost, m": (0.325 - run.columns["go2/base.z"].min(), 0.05),
        "warnings": (count_warnings(run), 0),
    }
    return verdict("go2 trotting", figures)
