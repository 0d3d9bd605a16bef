from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, Self, TypeAlias, final

import numpy as np
from _typeshed import StrPath
from numpy.typing import ArrayLike, NDArray

_Array: TypeAlias = NDArray[np.float64]
_Precision: TypeAlias = Literal["f32", "f64"]
_Losses: TypeAlias = bool | Literal["damping", "drives"]
_Command: TypeAlias = tuple[_Array, NDArray[np.bool_] | bool]
_Log: TypeAlias = StrPath | tuple[ArrayLike, ArrayLike, ArrayLike]
_Status: TypeAlias = Literal["optimal", "infeasible", "unfinished"]
_Wrenches: TypeAlias = dict[str, ArrayLike]

__all__ = [
    "Error",
    "Fault",
    "MomentumObserver",
    "Move",
    "Mpc",
    "Qp",
    "Robot",
    "Scene",
    "identify",
    "kalman_gain",
    "lqr",
    "reduced_model",
    "roll_out",
]
__version__: str

def _command(words: list[str]) -> int: ...
def identify(
    robot: StrPath,
    *logs: _Log,
    out: StrPath | None = None,
    check: list[_Log] | None = None,
    drives: StrPath | None = None,
    lock: dict[str, float] | None = None,
    ignore_mimic: bool = False,
) -> dict[str, Any]: ...
def roll_out(
    scenes: Sequence[Scene],
    steps: int,
    *,
    forces: dict[str, ArrayLike] | None = None,
    targets: dict[str, ArrayLike] | None = None,
    columns: Sequence[str] | None = None,
    threads: int = 0,
) -> tuple[dict[str, _Array], list[Error | None]]: ...

class Error(ValueError): ...
class Fault(Error): ...

@final
class MomentumObserver:
    def __new__(
        cls, robot: Robot, bandwidth: float, smoothing: float | None = None, losses: _Losses = True
    ) -> Self: ...
    def update(self, elapsed: float, q: ArrayLike, v: ArrayLike, tau: ArrayLike) -> _Array: ...
    def reset(self) -> None: ...

@final
class Robot:
    @staticmethod
    def load(
        path: StrPath,
        floating: bool = False,
        *,
        drives: StrPath | None = None,
        lock: dict[str, float] | None = None,
        ignore_mimic: bool = False,
        precision: _Precision = "f64",
    ) -> Robot: ...
    @property
    def name(self) -> str: ...
    @property
    def precision(self) -> _Precision: ...
    @property
    def positions(self) -> int: ...
    @property
    def velocities(self) -> int: ...
    @property
    def joints(self) -> Mapping[str, int]: ...
    @property
    def frames(self) -> tuple[str, ...]: ...
    @property
    def lower(self) -> _Array: ...
    @property
    def upper(self) -> _Array: ...
    @property
    def max_speeds(self) -> _Array: ...

    # Loads
    @property
    def gravity(self) -> _Array: ...
    @gravity.setter
    def gravity(self, gravity: ArrayLike) -> None: ...
    def set_payload(
        self,
        frame: str,
        mass: float,
        center: ArrayLike | None = None,
        inertia: ArrayLike | None = None,
    ) -> None: ...
    def remove_payload(self) -> None: ...

    # Derivatives
    def inverse_dynamics_derivatives(
        self,
        q: ArrayLike,
        v: ArrayLike,
        a: ArrayLike,
        losses: _Losses = True,
        external: _Wrenches | None = None,
    ) -> tuple[_Array, _Array, _Array]: ...
    def forward_dynamics_derivatives(
        self,
        q: ArrayLike,
        v: ArrayLike,
        tau: ArrayLike,
        losses: _Losses = True,
        external: _Wrenches | None = None,
    ) -> tuple[_Array, _Array, _Array]: ...
    def centroidal_momentum_matrix(self, q: ArrayLike) -> _Array: ...

    # Dynamics
    def inverse_dynamics(
        self,
        q: ArrayLike,
        v: ArrayLike,
        a: ArrayLike,
        losses: _Losses = True,
        external: _Wrenches | None = None,
    ) -> _Array: ...
    def forward_dynamics(
        self,
        q: ArrayLike,
        v: ArrayLike,
        tau: ArrayLike,
        losses: _Losses = True,
        external: _Wrenches | None = None,
    ) -> _Array: ...
    def gravity_torques(self, q: ArrayLike) -> _Array: ...
    def transmission(self, v: ArrayLike, a: ArrayLike, lossless: ArrayLike) -> _Array: ...
    def mass_matrix(self, q: ArrayLike) -> _Array: ...
    def generalized_momentum(
        self, q: ArrayLike, v: ArrayLike, external: _Wrenches | None = None
    ) -> tuple[_Array, _Array]: ...

    # Inertias
    @property
    def inertial_parameters(self) -> _Array: ...
    def torque_regressor(self, q: ArrayLike, v: ArrayLike, a: ArrayLike) -> _Array: ...
    def gravity_regressor(self, q: ArrayLike) -> _Array: ...
    def estimate_payload(
        self,
        frame: str,
        time_step: float,
        q: ArrayLike,
        v: ArrayLike,
        tau: ArrayLike,
        losses: _Losses = True,
        min_speed: float = 0.0,
    ) -> tuple[float, _Array]: ...

    # Kinematics
    def frame_pose(self, frame: str, q: ArrayLike) -> _Array: ...
    def frame_jacobian(self, frame: str, q: ArrayLike) -> _Array: ...
    def frame_motion(
        self, frame: str, q: ArrayLike, v: ArrayLike, a: ArrayLike | None = None
    ) -> tuple[_Array, _Array, _Array]: ...
    def center_of_mass(self, q: ArrayLike) -> _Array: ...
    def centroidal_momentum(self, q: ArrayLike, v: ArrayLike) -> _Array: ...
    def energy(self, q: ArrayLike, v: ArrayLike) -> tuple[_Array | float, _Array | float]: ...
    def neutral(self) -> _Array: ...
    def tree_positions(self, q: ArrayLike) -> _Array: ...
    def follow(self, q: ArrayLike) -> None: ...
    def integrate(self, q: ArrayLike, v: ArrayLike, seconds: float) -> _Array: ...
    def difference(self, start: ArrayLike, end: ArrayLike) -> _Array: ...

    # Control
    @property
    def max_forces(self) -> _Array: ...
    @max_forces.setter
    def max_forces(self, limits: ArrayLike) -> None: ...
    def gravity_compensation(
        self,
        q: ArrayLike,
        v: ArrayLike | None = None,
        *,
        friction_velocity: ArrayLike | None = None,
        soft_stop: bool = False,
    ) -> _Command: ...
    def joint_impedance(
        self,
        q: ArrayLike,
        v: ArrayLike,
        position: ArrayLike,
        stiffness: ArrayLike,
        damping: ArrayLike,
        *,
        velocity: ArrayLike | None = None,
        torque: ArrayLike | None = None,
        friction_velocity: ArrayLike | None = None,
        soft_stop: bool = False,
    ) -> _Command: ...
    def computed_torque(
        self,
        q: ArrayLike,
        v: ArrayLike,
        position: ArrayLike,
        stiffness: ArrayLike,
        damping: ArrayLike,
        *,
        velocity: ArrayLike | None = None,
        acceleration: ArrayLike | None = None,
        friction_velocity: ArrayLike | None = None,
        soft_stop: bool = False,
    ) -> _Command: ...
    def cartesian_impedance(
        self,
        frame: str,
        q: ArrayLike,
        v: ArrayLike,
        pose: ArrayLike,
        stiffness: ArrayLike,
        damping: ArrayLike,
        *,
        twist: ArrayLike | None = None,
        wrench: ArrayLike | None = None,
        friction_velocity: ArrayLike | None = None,
        soft_stop: bool = False,
    ) -> _Command: ...
    def frame_wrenches(self, q: ArrayLike, wrenches: _Wrenches) -> _Command: ...
    def foot_forces(self, q: ArrayLike, forces: _Wrenches) -> _Command: ...
    def servo_setpoints(
        self, q: ArrayLike, v: ArrayLike, tau: ArrayLike, stiffness: ArrayLike, damping: ArrayLike
    ) -> _Command: ...
    def inverse_kinematics(
        self, frame: str, target: ArrayLike, q: ArrayLike, iterations: int = 20
    ) -> tuple[_Array, _Array | float, _Array | float]: ...

@final
class Scene:
    @staticmethod
    def load(path: StrPath, *, precision: _Precision | None = None) -> Scene: ...
    @staticmethod
    def parse(text: str, path: StrPath = ..., *, precision: _Precision | None = None) -> Scene: ...
    def step(self, count: int = 1) -> None: ...
    def clear_fault(self) -> None: ...
    def hash(self) -> int: ...
    @property
    def time(self) -> float: ...
    @property
    def time_step(self) -> float: ...
    @property
    def steps(self) -> int: ...
    @property
    def precision(self) -> _Precision: ...
    @property
    def columns(self) -> Mapping[str, str]: ...
    def __getitem__(self, column: str, /) -> float: ...
    def pose(self, body: str) -> _Array: ...
    def velocity(self, body: str) -> _Array: ...
    def robot_state(self, robot: str) -> tuple[_Array, _Array]: ...

    # Driving
    def set_force(self, joint: str, force: float) -> None: ...
    def set_position_motor(
        self,
        joint: str,
        position: float,
        stiffness: float,
        damping: float,
        max_force: float,
        velocity: float = 0.0,
    ) -> None: ...
    def set_velocity_motor(self, joint: str, velocity: float, max_force: float) -> None: ...
    def remove_motor(self, joint: str) -> None: ...
    def set_torques(self, robot: str, tau: ArrayLike) -> None: ...
    def set_robot_state(self, robot: str, q: ArrayLike, v: ArrayLike) -> None: ...
    def apply_force(self, body: str, force: ArrayLike, point: ArrayLike | None = None) -> None: ...
    def apply_torque(self, body: str, torque: ArrayLike) -> None: ...
    def set_pose(self, body: str, pose: ArrayLike) -> None: ...
    def set_velocity(self, body: str, twist: ArrayLike) -> None: ...
    def set_device(self, coupler: str, pose: ArrayLike, twist: ArrayLike | None = None) -> None: ...

    # Snapshots and runs
    def save(self) -> bytes: ...
    def restore(self, snapshot: bytes) -> None: ...
    def linearize(
        self, coordinates: list[str], inputs: list[str], perturbation: float | None = None
    ) -> tuple[_Array, _Array, _Array]: ...
    def record(
        self,
        steps: int | None = None,
        *,
        control: Callable[[Scene], object] | None = None,
        every: int = 1,
        report: StrPath | None = None,
    ) -> dict[str, _Array]: ...

@final
class Move:
    def __new__(
        cls,
        position: ArrayLike,
        velocity: ArrayLike,
        acceleration: ArrayLike,
        target: ArrayLike,
        max_velocity: ArrayLike,
        max_acceleration: ArrayLike,
        max_jerk: ArrayLike,
        *,
        lower: ArrayLike | None = None,
        upper: ArrayLike | None = None,
        to_velocity: bool = False,
        synchronized: bool = True,
        precision: _Precision = "f64",
    ) -> Move: ...
    @property
    def duration(self) -> float: ...
    def at(self, t: ArrayLike) -> tuple[_Array, _Array, _Array]: ...

@final
class Mpc:
    def __new__(
        cls,
        a: ArrayLike,
        b: ArrayLike,
        q: ArrayLike,
        r: ArrayLike,
        horizon: int,
        u_min: ArrayLike | None = None,
        u_max: ArrayLike | None = None,
        x_min: ArrayLike | None = None,
        x_max: ArrayLike | None = None,
        terminal: ArrayLike | None = None,
        *,
        x_weight: ArrayLike | None = None,
        c: ArrayLike | None = None,
        d: ArrayLike | None = None,
        y_min: ArrayLike | None = None,
        y_max: ArrayLike | None = None,
        y_weight: ArrayLike | None = None,
        drift: ArrayLike | None = None,
        max_iterations: int | None = None,
        precision: _Precision = "f64",
    ) -> Mpc: ...
    def solve(self, x: ArrayLike) -> _Array: ...
    def set_reference(self, x: ArrayLike | None = None, u: ArrayLike | None = None) -> None: ...
    def set_model(self, a: ArrayLike, b: ArrayLike, drift: ArrayLike | None = None) -> None: ...
    @property
    def status(self) -> _Status | None: ...
    @property
    def iterations(self) -> int: ...
    @property
    def violation(self) -> float: ...

@final
class Qp:
    def __new__(
        cls,
        h: ArrayLike,
        a: ArrayLike | None = None,
        *,
        y_weight: ArrayLike | None = None,
        max_iterations: int | None = None,
        precision: _Precision = "f64",
    ) -> Qp: ...
    def solve(
        self,
        g: ArrayLike,
        x_min: ArrayLike | None = None,
        x_max: ArrayLike | None = None,
        y_min: ArrayLike | None = None,
        y_max: ArrayLike | None = None,
    ) -> _Array: ...
    @property
    def status(self) -> _Status | None: ...
    @property
    def iterations(self) -> int: ...
    @property
    def violation(self) -> float: ...

def lqr(a: ArrayLike, b: ArrayLike, q: ArrayLike, r: ArrayLike) -> tuple[_Array, _Array]: ...
def kalman_gain(
    a: ArrayLike, c: ArrayLike, process: ArrayLike, measurement: ArrayLike
) -> tuple[_Array, _Array]: ...
def reduced_model(
    a: ArrayLike, b: ArrayLike, freedoms: list[int]
) -> tuple[_Array, _Array, _Array]: ...
