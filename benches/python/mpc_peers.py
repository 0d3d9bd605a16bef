"""Builds DAQP and TinyMPC for the Cortex-M4F, around the problems on standard input.

Usage: mpc_peers.py FOLDER. It leaves DAQP.elf and TinyMPC.elf there, and prints their versions.
"""

import json
import re
import subprocess
import sys
import tarfile
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

VERSIONS = {"DAQP": "0.11.0", "TinyMPC": "0.0.8"}
HERE = Path(__file__).resolve().parent
START_UP = HERE.parents[1] / "examples/c-firmware"
CHIP = ["-mcpu=cortex-m4", "-mfloat-abi=hard", "-mfpu=fpv4-sp-d16", "-DNDEBUG", "-w"]
# DAQP's own flags, and no detour through errno for a square root.
FAST = ["-O3", "-fassociative-math", "-fno-signed-zeros", "-fno-trapping-math", "-fno-math-errno"]
RHO = 5.0

Array = NDArray[np.float64]


def fetch(folder: Path, peer: str) -> Path:
    """The peer's source from PyPI, unpacked."""
    name, version = peer.lower(), VERSIONS[peer]
    source = folder / f"{name}-{version}"
    if not source.is_dir():
        pip = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps", "--no-binary", name]
        subprocess.run([*pip, "--dest", folder, f"{name}=={version}"], check=True)
        with tarfile.open(f"{source}.tar.gz") as archive:
            archive.extractall(folder, filter="data")
    return source


def least_distance(problem: dict[str, Any]) -> list[Array]:
    """The fields of `Problem` from `root` to `scale`."""
    a, b, steps = np.array(problem["a"]), np.array(problem["b"]), problem["horizon"]
    q, r = np.diag(problem["q"]), np.diag(problem["r"])
    (n, m), terminal = b.shape, q
    for _ in range(2000):
        gain = np.linalg.solve(r + b.T @ terminal @ b, b.T @ terminal @ a)
        terminal = q + gain.T @ r @ gain + (a - b @ gain).T @ terminal @ (a - b @ gain)
    powers = [np.linalg.matrix_power(a, k) for k in range(steps + 1)]
    free = np.vstack(powers[1:])
    forced = np.block([[powers[i - j] @ b * (j <= i) for j in range(steps)] for i in range(steps)])
    weights = np.kron(np.eye(steps), q)
    weights[-n:, -n:] = terminal
    hessian = forced.T @ weights @ forced + np.kron(np.eye(steps), r)
    gradient = np.hstack([forced.T @ weights @ free, -np.tile(r, (steps, 1))])
    best = -np.linalg.solve(hessian, gradient)
    response = np.vstack([best, np.pad(free, [(0, 0), (0, m)]) + forced @ best])
    response = response if problem["wanted"] else response[:, :n]

    root = np.linalg.inv(np.linalg.cholesky(hessian).T)
    rows = np.vstack([root, forced @ root])
    scale = 1 / np.linalg.norm(rows, axis=1)
    rows, count = rows * scale[:, None], m * steps
    level = np.repeat([problem["max_input"], problem["max_state"]], [count, n * steps]) * scale
    return [rows[np.triu_indices(count)], rows[count:], response * scale[:, None], level, scale]


def source_of(problems: list[dict[str, Any]]) -> str:
    """C++ that defines `kProblems`."""
    arrays: list[str] = []

    def array(values: ArrayLike) -> str:
        numbers = ",".join(f"{value:.9e}f" for value in np.ravel(values))
        if not numbers:
            return "nullptr"
        arrays.append(f"static const float kArray{len(arrays)}[] = {{{numbers}}};\n")
        return f"kArray{len(arrays) - 1}"

    def entry(problem: dict[str, Any]) -> str:
        fields = [len(problem["q"]), len(problem["r"])]
        fields += [problem[key] for key in ["horizon", "ticks", "max_state", "max_input"]]
        given = [problem[key] for key in ["a", "b", "q", "r", "start", "wanted"]]
        pointers = map(array, given + least_distance(problem))
        return "{" + ",".join(map(str, [*fields, *pointers, RHO])) + "},\n"

    entries = "".join(map(entry, problems))
    return (
        f'#include "mpc_loop.h"\n{"".join(arrays)}const Problem kProblems[] = {{{entries}}};\n'
        f"const int kProblemCount = {len(problems)};\n"
    )


def build(folder: Path, peer: str, theirs: list[Path], flags: list[str]) -> None:
    """Links PEER.elf. The peer's own files are compiled only once."""
    objects = folder / f"{peer}-{VERSIONS[peer]}-objects"
    objects.mkdir(exist_ok=True)
    ours = [HERE / "mpc_loop.cpp", HERE / f"mpc_{peer.lower()}.cpp", folder / "problems.cpp"]
    for file in [*theirs, *ours, START_UP / "startup.c"]:
        out = objects / f"{file.stem}.o"
        if not out.exists() or out.stat().st_mtime < file.stat().st_mtime:
            command = ["arm-none-eabi-gcc", *CHIP, *FAST, *flags, f"-I{HERE}", "-c"]
            command += ["-fno-exceptions", "-ffunction-sections"]
            subprocess.run([*command, file, "-o", out], check=True)
    link = ["arm-none-eabi-g++", *CHIP, "--specs=rdimon.specs", "-nostartfiles"]
    link += ["-Wl,--gc-sections", f"-T{START_UP}/mps2.ld", "-o", f"{folder / peer}.elf"]
    # Nothing throws, but the C++ library names the table for it.
    link += ["-Wl,--defsym=__exidx_start=0,--defsym=__exidx_end=0"]
    subprocess.run([*link, *objects.glob("*.o")], check=True)


def edit(file: Path, pattern: str, replacement: str) -> None:
    """Changes one of a peer's files, unless that has been done."""
    text, count = re.subn(pattern, replacement, file.read_text())
    if count:
        file.write_text(text)


def main() -> None:
    folder = Path(sys.argv[1])
    (folder / "problems.cpp").write_text(source_of(json.load(sys.stdin)))

    daqp = fetch(folder, "DAQP") / "csrc"
    flags = ["-DDAQP_SINGLE_PRECISION", "-fsingle-precision-constant", f"-I{daqp}/include"]
    build(folder, "DAQP", sorted(daqp.glob("src/*.c")), flags)

    tiny = fetch(folder, "TinyMPC") / "tinympc/TinyMPC"
    source = tiny / "src/tinympc"
    # Single precision, as on a chip, and no message from each solve.
    edit(source / "types.hpp", "typedef double tinytype", "typedef float tinytype")
    edit(source / "admm.cpp", 'std::cout << "Solver converged.*', "")
    files = [source / f"{name}.cpp" for name in ["admm", "rho_benchmark", "tiny_api"]]
    build(folder, "TinyMPC", files, [f"-I{tiny}/src", f"-I{tiny}/include/Eigen"])
    print(json.dumps(VERSIONS))


if __name__ == "__main__":
    main()
