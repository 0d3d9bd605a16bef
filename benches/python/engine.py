"""How an engine offers its cases to the timer: see ../engine/src/lib.rs. And the arm's cases."""

import ctypes
import json
import os
import subprocess
import sys
import time
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

# As in ../kinelet/src/arm.rs.
ARM_CALLS = ("inverse", "gravity", "mass_matrix", "forward")
ARM_Q: Array = 2.5 * np.sin(37.0 * np.arange(256)[:, None] + 5.0 * np.arange(7))
ARM_V: Array = 2.5 * np.sin(1.0 + 5.0 * np.arange(7))
ARM_A: Array = 2.5 * np.sin(2.0 + 5.0 * np.arange(7))
ARM_CHECKED = 16
ARM_REPEATS = 4096


@dataclass
class Case:
    """What the report is told, and a function that runs the case and gives its nanoseconds.

    One of a peer's settings also has a judge, which gives its errors, or None if it diverges.
    """

    description: dict[str, object]
    run: Callable[[], int]
    judge: Callable[[], dict[str, float] | None] = dict


def timed(work: Callable[[], object]) -> int:
    """The processor time of `work`, which must spend it in compiled code."""
    start = time.thread_time_ns()
    work()
    return time.thread_time_ns() - start


def arm_case(engine: str, call: str, evaluate: Callable[[int, int], Array]) -> Case:
    """`evaluate(first, count)` loops over that many states, and gives the last result."""
    results = [x for state in range(ARM_CHECKED) for x in evaluate(state, 1).ravel().tolist()]
    description = {"benchmark": call, "engine": engine, "operations": ARM_REPEATS}
    return Case(
        {**description, "results": results}, lambda: timed(lambda: evaluate(0, ARM_REPEATS))
    )


def compiled(source: str, folder: Path, version: str, flags: Sequence[str]) -> ctypes.CDLL:
    """A C++ file of this folder as a library, built again when it or the peer has changed."""
    path = Path(__file__).with_name(source)
    library = folder / f"{path.stem}-{version}-{zlib.crc32(path.read_bytes()):08x}.so"
    if not library.exists():
        print(f"compiling {source}, which may take minutes", file=sys.stderr)
        common = ["-std=c++17", "-O3", "-march=native", "-DNDEBUG", "-shared", "-fPIC"]
        compiler = os.environ.get("CXX", "c++")
        subprocess.run([compiler, *common, path, *flags, "-o", library], check=True)
    return ctypes.CDLL(str(library))


def serve(version: str, cases: Sequence[Case]) -> None:
    """Offers the cases, and runs those asked for until the input ends."""
    shared = {"version": version, "precision": "f64"}
    print(json.dumps([{**case.description, **shared} for case in cases]), flush=True)
    for line in sys.stdin:
        case = cases[int(line.removeprefix("judge "))]
        print(json.dumps(case.judge() if line.startswith("judge ") else case.run()), flush=True)
