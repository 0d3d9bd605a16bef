"""What the checks of `shipped.py` share: the programs under test, and the packages' files."""

import csv
import json
import subprocess
from dataclasses import dataclass
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

import numpy as np
import numpy.typing as npt

Array = npt.NDArray[np.float64]

CHECKOUT = Path(__file__).resolve().parents[2]
ROBOTS = CHECKOUT / "benches/robots/example-robot-data/robots"
MODELS = Path(str(distribution("gymnasium").locate_file("gymnasium/envs/mujoco/assets")))


@dataclass(frozen=True)
class Run:
    """The columns of a run, its summary, and its warnings."""

    columns: dict[str, Array]
    summary: dict[str, Any]
    warnings: str


@dataclass(frozen=True)
class Programs:
    """The command, the example `evaluate`, and a folder for their files."""

    kinelet: Path
    evaluate: Path
    scratch: Path

    def ask(self, *words: str | Path, given: object = None) -> Any:  # noqa: ANN401
        return json.loads(call([self.evaluate, *words], json.dumps(given)).stdout)

    def inspect(self, file: Path) -> Any:  # noqa: ANN401
        return json.loads(call([self.kinelet, "inspect", file, "--json"]).stdout)

    def run(self, name: str, scene: str) -> Run:
        file = self.scratch / f"{name}.toml"
        file.write_text(scene)
        return self.run_file(file)

    def run_file(self, file: Path) -> Run:
        table = self.scratch / f"{file.stem}.csv"
        done = call([self.kinelet, "run", file, "--json", "--every=10", "--csv", table])
        names, *rows = csv.reader(table.read_text().splitlines())
        columns = dict(zip(names, np.array(rows, dtype=np.float64).T, strict=True))
        return Run(columns, json.loads(done.stdout), done.stderr)


class RefusedError(Exception):
    """A program under test failed."""


def call(words: list[str | Path], given: str = "") -> subprocess.CompletedProcess[str]:
    done = subprocess.run(words, input=given, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise RefusedError(done.stderr.strip()[-600:])
    return done


def verdict(name: str, figures: dict[str, tuple[float, float]]) -> bool:
    """Prints figures, each given with its bound, and says whether all are within them."""
    passed = all(value <= bound for value, bound in figures.values())
    shown = ", ".join(f"{what} {value:.2g}" for what, (value, _) in figures.items())
    print(f"{'ok  ' if passed else 'FAIL'} {name}: {shown}", flush=True)
    return passed
