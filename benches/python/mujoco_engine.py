"""MuJoCo's cases. Usage: mujoco_engine.py BUILD_FOLDER [--robots FOLDER] BENCHMARK..."""

import argparse
import ctypes
import math
import sys
from copy import copy
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import mujoco
import numpy as np
from numpy.linalg import norm

import engine
from engine import Array, Case
from mujoco_scenes import Scene, every_scene, read_urdf

# Shapes that end lower than this are feet, m.
FOOT_HEIGHT = 0.12
# The gyroscope's rate, rad/s, and where the double four-bar's first crank ends, m. Their sources
# are in xtask/src/accuracy.rs.
PRECESSION = 0.613125
TIP = (0.328457, 0.944519)
# The most times that a setting finds the forces in a millisecond.
MOST_WORK = 16


@dataclass(frozen=True)
class Setting:
    """What differs from MuJoCo's defaults."""

    # Constraints as hard as the substep allows.
    stiff: bool = False
    # Elliptic friction cones, with friction ten times as hard as the normal.
    elliptic: bool = False
    integrator: str = "Euler"
    substeps: int = 1

    @property
    def work(self) -> int:
        return self.substeps * (4 if self.integrator == "RK4" else 1)

    @property
    def name(self) -> str:
        changes = {
            "stiff": self.stiff,
            "elliptic": self.elliptic,
            self.integrator: self.integrator != "Euler",
            f"{self.substeps} substeps": self.substeps > 1,
        }
        return ", ".join(["MuJoCo", *(change for change, made in changes.items() if made)])


def settings(scene: Scene) -> list[Setting]:
    """The defaults, and each kind of setting that can help a scene, at more and more substeps."""
    if any(geom.contype for geom in scene.spec.geoms):
        kinds = [
            Setting(stiff=True),
            Setting(stiff=True, integrator="implicitfast"),
            Setting(stiff=True, elliptic=True, integrator="implicitfast"),
        ]
    else:
        stiff = bool(scene.spec.equalities)
        kinds = [Setting(stiff, integrator=it) for it in ("Euler", "implicit", "RK4")]
    finer = [replace(kind, substeps=1 << halvings) for kind in kinds for halvings in range(5)]
    return [it for it in dict.fromkeys([Setting(), *finer]) if it.work <= MOST_WORK]


def configure(scene: Scene, setting: Setting) -> mujoco.MjModel:
    model = copy(scene.model)
    model.opt.timestep = 1e-3 / setting.substeps
    model.opt.disableflags |= mujoco.mjtDisableBit.mjDSBL_AUTORESET
    model.opt.integrator = getattr(mujoco.mjtIntegrator, f"mjINT_{setting.integrator.upper()}")
    if setting.elliptic:
        model.opt.cone = mujoco.mjtCone.mjCONE_ELLIPTIC
        model.opt.impratio = 10
    if setting.stiff:
        for reference in (model.geom_solref, model.eq_solref):
            reference[:] = [2 * model.opt.timestep, 1]
        for impedance in (model.geom_solimp, model.eq_solimp):
            impedance[:, :2] = [0.99, 0.999]
    return model


def begin(scene: Scene, model: mujoco.MjModel) -> mujoco.MjData:
    data = mujoco.MjData(model)
    scene.start(data)
    mujoco.mj_forward(model, data)
    return data


def contact_force(model: mujoco.MjModel, data: mujoco.MjData) -> Array:
    """The sum over all contacts, in world axes."""
    local = np.zeros((data.ncon, 6))
    for index, wrench in enumerate(local):
        mujoco.mj_contactForce(model, data, index, wrench)
    return np.asarray(local[:, :3].ravel() @ data.contact.frame.reshape(-1, 3))


def accuracy(scene: Scene, setting: Setting) -> dict[str, float] | None:
    """Every figure that any scene has, or None if the run diverges."""
    model = configure(scene, setting)
    data, seen = begin(scene, model), mujoco.MjData(model)
    energies, spins, depths, places, sites, forces = [], [], [], [], [], []
    for step in range(scene.steps + 1):
        if not np.abs(data.qvel).max() < 1e6:
            return None
        # What `data` has derived from its state is from before the last step.
        seen.qpos, seen.qvel = data.qpos, data.qvel
        mujoco.mj_fwdPosition(model, seen)
        mujoco.mj_fwdVelocity(model, seen)
        mujoco.mj_energyPos(model, seen)
        mujoco.mj_energyVel(model, seen)
        mujoco.mj_subtreeVel(model, seen)
        energies.append(seen.energy.sum())
        spins.append(seen.subtree_angmom[1].copy())
        depths.append(-seen.contact.dist.min(initial=0))
        places.append(seen.geom_xpos.copy())
        sites.append(seen.site_xpos.copy())
        if step > scene.steps - 1000:
            forces.append(contact_force(model, data))
        mujoco.mj_step(model, data, setting.substeps)

    energy_error, force = np.abs(energies - energies[0]).max(), np.mean(forces, axis=0)
    late_travel = np.array(places[-1000:]) - places[-1000]
    feet = places[-1][:, 2] < FOOT_HEIGHT
    angle = seen.qpos[0]
    with np.errstate(divide="ignore", invalid="ignore"):
        figures = {
            "max_energy_error": energy_error,
            "max_relative_energy_error": energy_error / energies[0],
            "max_relative_angular_momentum_error": (
                norm(spins - spins[0], axis=1).max() / norm(spins[0])
            ),
            "max_gap": norm(np.diff(sites, axis=1), axis=2).max(initial=0),
            "max_penetration": max(depths),
            "top_moved": norm(places[-1][-1:] - places[0][-1:]),
            "normal_force_error": abs(force[2] / 2 - 1),
            "friction_force_error": abs(force[0] + 1),
            "weight_error": abs(force[2] / (9.81 * model.body_mass.sum()) - 1),
            "slip": norm(late_travel[:, feet, :2], axis=2).max(initial=0),
            "precession_error": abs(angle / (scene.steps * 1e-3 * PRECESSION) - 1),
            "tip_error": math.dist((math.sin(angle), math.cos(angle)), TIP),
        }
    return {name: float(figure) for name, figure in figures.items() if math.isfinite(figure)}


def scene_case(name: str, scene: Scene, setting: Setting) -> Case:
    def run() -> int:
        model = configure(scene, setting)
        steps = scene.steps * setting.substeps
        return engine.timed(partial(mujoco.mj_step, model, begin(scene, model), steps))

    description = {"benchmark": name, "engine": setting.name, "operations": scene.steps}
    return Case({**description, "work": setting.work}, run, partial(accuracy, scene, setting))


def arm_cases(build: Path, robots: Path) -> list[Case]:
    package = Path(mujoco.__file__).parent
    flags = [f"-I{package / 'include'}", *map(str, package.glob("libmujoco*"))]
    library = engine.compiled("mujoco_arm.cpp", build, mujoco.__version__, flags)
    model = read_urdf(robots / "panda.urdf").compile()

    def case(call: str) -> Case:
        data, number = mujoco.MjData(model), engine.ARM_CALLS.index(call)
        data.qvel, data.qacc, data.qfrc_applied = engine.ARM_V, engine.ARM_A, engine.ARM_A

        def evaluate(first: int, count: int) -> Array:
            result = np.zeros((7, 7) if call == "mass_matrix" else 7)
            pointers = (ctypes.c_void_p(model._address), ctypes.c_void_p(data._address))
            library.run(*pointers, engine.ARM_Q.ctypes, number, first, count, result.ctypes)
            if call == "mass_matrix":
                mujoco.mj_fullM(model, data, result)
            return result

        return engine.arm_case("MuJoCo", call, evaluate)

    return [case(call) for call in engine.ARM_CALLS]


def main(build: Path, robots: Path | None, names: list[str]) -> None:
    # By default a warning goes to standard output, and to a file.
    mujoco.set_mju_user_warning(lambda text: print(text, file=sys.stderr))
    cases = [
        scene_case(name, scene, setting)
        for name, scene in every_scene(robots).items()
        if name in names
        for setting in settings(scene)
    ]
    if robots and "arm" in names:
        cases += arm_cases(build, robots)
    engine.serve(mujoco.__version__, cases)


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("build", type=Path)
    parser.add_argument("--robots", type=Path)
    parser.add_argument("names", nargs="+")
    main(**vars(parser.parse_args()))
