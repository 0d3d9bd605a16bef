"""One call from Python: Kinelet's package beside Pinocchio's and MuJoCo's, at default settings.

Usage: from_python.py ROBOTS_FOLDER, with the package and peers.txt installed. It prints a table.
"""

import sys
import time
import timeit
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path

import kinelet
import mujoco
import numpy as np
import pinocchio

from engine import ARM_A, ARM_Q, ARM_V
from mujoco_engine import Setting, begin, configure
from mujoco_scenes import every_scene

# Makes, in its starting state, the call that is timed.
Start = Callable[[], Callable[[], object]]
ROUNDS = 150


def compare(name: str, peer: str, calls: int, ours: Start, theirs: Start) -> None:
    """Prints the least processor time of each, over rounds in which they take turns."""
    rounds = [
        [timeit.timeit(start(), timer=time.thread_time, number=calls) for start in (ours, theirs)]
        for _ in range(ROUNDS)
    ]
    first, second = np.min(rounds, axis=0) / calls * 1e6
    print(f"| {name} | {first:.2f} | {second:.2f} | {peer} |")


def arm(urdf: Path) -> None:
    robot = kinelet.Robot.load(urdf, lock={"panda_finger_joint1": 0})
    whole = pinocchio.buildModelFromUrdf(str(urdf))
    fingers = [index for index, name in enumerate(whole.names) if "finger" in name]
    model = pinocchio.buildReducedModel(whole, fingers, np.zeros(whole.nq))
    state = (ARM_Q[1], ARM_V, ARM_A)
    theirs = partial(pinocchio.rnea, model, model.createData(), *state)
    np.testing.assert_allclose(robot.inverse_dynamics(*state, losses=False), theirs(), atol=1e-9)
    ours = partial(robot.inverse_dynamics, *state)
    compare("the Panda's inverse dynamics", "Pinocchio", 1000, lambda: ours, lambda: theirs)


def step(name: str) -> None:
    scene = every_scene(None)[name]
    model, path = configure(scene, Setting()), Path(__file__).parents[1] / f"scenes/{name}.toml"
    compare(
        f"a step of `{name}`",
        "MuJoCo",
        scene.steps,
        lambda: kinelet.Scene.load(path, precision="f64").step,
        lambda: partial(mujoco.mj_step, model, begin(scene, model)),
    )


if __name__ == "__main__":
    warnings.filterwarnings("ignore", ".*missing meshes")
    print("| call | Kinelet, µs | the peer, µs | peer |\n|---|---|---|---|")
    arm(Path(sys.argv[1]) / "panda.urdf")
    for name in every_scene(None):
        step(name)
