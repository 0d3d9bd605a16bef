"""Checks against public robots and models. `cargo xtask shipped` installs them and runs this."""

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

from shipped_hulls import check_hulls
from shipped_models import check_dynamics, check_motion
from shipped_robots import LEGGED, check_limp, check_pick, check_standing, check_trot
from shipped_tools import MODELS, Programs, RefusedError


def main(kinelet: str, evaluate: str, scratch: str, *chosen: str) -> int:
    """`chosen` are the names of checks, or other MJCF files whose dynamics to compare."""
    programs = Programs(Path(kinelet), Path(evaluate), Path(scratch))
    models = sorted(MODELS.glob("*.xml"))
    checks: dict[str, list[Callable[[], bool]]] = {
        "hulls": [partial(check_hulls, programs)],
        "dynamics": [partial(check_dynamics, programs, file) for file in models],
        "motion": [partial(check_motion, programs, file) for file in models],
        "standing": [partial(check_standing, programs, robot) for robot in LEGGED],
        "limp": [partial(check_limp, programs, robot) for robot in LEGGED],
        "pick": [partial(check_pick, programs)],
        "trot": [partial(check_trot, programs)],
    }
    failures = 0
    for name in chosen or checks:
        for check in checks.get(name, [partial(check_dynamics, programs, Path(name))]):
            try:
                failures += not check()
            except RefusedError as error:
                print(f"FAIL {name}: {error}")
                failures += 1
    return min(failures, 1)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
