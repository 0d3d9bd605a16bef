"""Pinocchio's cases. Usage: pinocchio_engine.py BUILD_FOLDER ROBOTS_FOLDER"""

import sys
from functools import partial
from pathlib import Path

import numpy as np
import pinocchio

from engine import ARM_A, ARM_CALLS, ARM_Q, ARM_V, Array, arm_case, compiled, serve

# Pinocchio's own build sets these, for its long list of kinds of joint.
BOOST = [
    "-DBOOST_MPL_CFG_NO_PREPROCESSED_HEADERS",
    "-DBOOST_MPL_LIMIT_LIST_SIZE=30",
    "-DBOOST_MPL_LIMIT_VECTOR_SIZE=30",
    "-DBOOST_FUSION_INVOKE_MAX_ARITY=12",
]


def links(urdf: Path) -> Array:
    """The Panda with its fingers locked, as the `Link`s of pinocchio_arm.cpp."""
    whole = pinocchio.buildModelFromUrdf(str(urdf))
    fingers = [index for index, name in enumerate(whole.names) if "finger" in name]
    arm = pinocchio.buildReducedModel(whole, fingers, np.zeros(whole.nq))
    if [joint.shortname() for joint in arm.joints][1:] != ["JointModelRZ"] * 7:
        sys.exit(f"{urdf} is not a chain of seven hinges about z")
    parts = [
        np.ravel(part, order="F")
        for place, body in zip(arm.jointPlacements, arm.inertias, strict=True)
        for part in (place.rotation, place.translation, body.mass, body.lever, body.inertia)
    ]
    return np.concatenate(parts[5:])  # The first five are the ground's.


def main(build: Path, robots: Path) -> None:
    """Serves each call, in both of Pinocchio's conventions where it has two."""
    headers = Path(pinocchio.__file__).parents[4] / "include"
    folders = (headers, headers / "eigen3", "/usr/include/eigen3")
    # With AVX-512, GCC has pages of warnings about Eigen's code.
    flags = [*BOOST, "-w", "-fvisibility=hidden", *(f"-isystem{folder}" for folder in folders)]
    library = compiled("pinocchio_arm.cpp", build, pinocchio.__version__, flags)
    library.set_up(links(robots / "panda.urdf").ctypes, ARM_Q.ctypes, ARM_V.ctypes, ARM_A.ctypes)

    def evaluate(call: str, world: bool, first: int, count: int) -> Array:
        result = np.zeros((7, 7) if call == "mass_matrix" else 7)
        library.run(ARM_CALLS.index(call), world, first, count, result.ctypes)
        # Pinocchio fills one triangle.
        return result + np.tril(result, -1).T if result.ndim == 2 else result

    cases = [arm_case("Pinocchio", call, partial(evaluate, call, False)) for call in ARM_CALLS]
    for call in ("mass_matrix", "forward"):
        cases.append(arm_case("Pinocchio world", call, partial(evaluate, call, True)))
    serve(pinocchio.__version__, cases)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
