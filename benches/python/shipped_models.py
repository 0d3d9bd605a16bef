"""MJCF files against MuJoCo: the mass matrix, inverse dynamics, and free motion."""

import shutil
import sys
from pathlib import Path
from typing import Any

import mujoco
import numpy as np

from shipped_tools import Array, Programs, verdict

FREE, BALL = 0, 1
STATES = 5
STEP = 1e-4


def load(file: Path) -> Any:  # noqa: ANN401
    """The model with no constraints and no fluid."""
    # By default a warning goes to standard output, and to a file.
    mujoco.set_mju_user_warning(lambda text: print(text, file=sys.stderr))
    model = mujoco.MjModel.from_xml_path(str(file))
    model.opt.disableflags |= int(mujoco.mjtDisableBit.mjDSBL_CONSTRAINT)
    model.opt.density = model.opt.viscosity = 0
    return model


def convert(model: Any, data: Any) -> tuple[list[Array], Array]:  # noqa: ANN401
    """Kinelet's `q`, `v` and `a`, and the matrix that takes its `v` to MuJoCo's."""
    q, to_mujoco, drift = data.qpos.copy(), np.eye(model.nv), np.zeros(model.nv)
    for kind, at, dof in zip(model.jnt_type, model.jnt_qposadr, model.jnt_dofadr, strict=True):
        if kind in (FREE, BALL):
            turn = slice(at + 3, at + 7) if kind == FREE else slice(at, at + 4)
            q[turn] = np.roll(data.qpos[turn], -1)
        if kind == FREE:
            axes, linear = np.zeros(9), slice(dof, dof + 3)
            mujoco.mju_quat2Mat(axes, data.qpos[turn])
            to_mujoco[linear, linear] = axes.reshape(3, 3)
            own = axes.reshape(3, 3).T @ data.qvel[linear]
            drift[linear] = np.cross(data.qvel[dof + 3 : dof + 6], own)
    return [q, to_mujoco.T @ data.qvel, to_mujoco.T @ data.qacc - drift], to_mujoco


def check_dynamics(programs: Programs, file: Path) -> bool:
    model, rng = load(file), np.random.default_rng(1)
    states, expected = [], []
    for _ in range(STATES):
        data = mujoco.MjData(model)
        mujoco.mj_integratePos(model, data.qpos, rng.normal(size=model.nv), 0.7)
        data.qvel, data.qacc = rng.normal(size=(2, model.nv))
        mujoco.mj_inverse(model, data)
        matrix = np.zeros((model.nv, model.nv))
        for row, unit in zip(matrix, np.eye(model.nv), strict=True):
            mujoco.mj_mulM(model, data, row, unit)
        state, to_mujoco = convert(model, data)
        states.append([part.tolist() for part in state])
        expected.append([to_mujoco.T @ matrix @ to_mujoco, to_mujoco.T @ data.qfrc_inverse])
    found = programs.ask("dynamics", file, given=states)
    figures = {}
    for k, what in enumerate(["mass matrix", "inverse dynamics"]):
        ours = np.array([result[k] for result in found["results"]])
        theirs = np.array([result[k].ravel() for result in expected])
        figures[what] = (float(abs(ours - theirs).max() / abs(theirs).max()), 1e-9)
    passed = verdict(file.name, figures)
    for warning in found["warnings"]:
        print(f"       {warning}")
    return passed


def check_motion(programs: Programs, file: Path) -> bool:
    """A second from seeded velocities, in steps of 0.1 ms: every body ends within 0.1 mm."""
    model = load(file)
    model.opt.integrator, model.opt.timestep = mujoco.mjtIntegrator.mjINT_RK4, STEP
    data = mujoco.MjData(model)
    data.qvel = np.random.default_rng(2).normal(size=model.nv) / 2
    shutil.copy(file, programs.scratch / "included.xml")
    (programs.scratch / "free.xml").write_text(
        '<mujoco><include file="included.xml"/><option><flag constraint="disable"/></option>'
        f'<keyframe><key name="moving" qvel="{" ".join(map(str, data.qvel))}"/></keyframe></mujoco>'
    )
    mujoco.mj_step(model, data, round(1 / STEP))
    mujoco.mj_kinematics(model, data)
    names = [name for index in range(1, model.nbody) if (name := model.body(index).name)]
    run = programs.run(
        "free",
        f"duration = 1\nstep = {STEP}\nprecision = 'f64'\n"
        "[[robot]]\nname = 'r'\nurdf = 'free.xml'\nkeyframe = 'moving'\n"
        + "".join(f"[[robot.link]]\nname = '{name}'\n" for name in names),
    )
    moving = [name for name in names if f"r/{name}.x" in run.columns]
    ends = np.array([[run.columns[f"r/{name}.{axis}"][-1] for axis in "xyz"] for name in moving])
    error = abs(ends - np.array([data.body(name).xpos for name in moving])).max()
    return verdict(file.name, {"position after 1 s, m": (float(error), 1e-4)})
