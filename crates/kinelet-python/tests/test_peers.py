"""Moves, quadratic programs and derivatives, beside Ruckig, DAQP and Pinocchio.

KINELET_TRIALS multiplies the number of random problems.
"""

import json
import os
from pathlib import Path

import daqp
import numpy as np
import pytest
import ruckig
from numpy.testing import assert_allclose

import kinelet

TRIALS = int(os.environ.get("KINELET_TRIALS", "1"))
REFERENCE = os.environ.get("KINELET_REFERENCE")


def ruckigs_duration(start, target, limits, to_velocity):
    given = ruckig.InputParameter(len(target))
    given.current_position, given.current_velocity, given.current_acceleration = start
    given.max_velocity, given.max_acceleration, given.max_jerk = limits
    if to_velocity:
        given.control_interface, given.target_velocity = ruckig.ControlInterface.Velocity, target
    else:
        given.target_position = target
    trajectory = ruckig.Trajectory(len(target))
    ruckig.Ruckig(len(target)).calculate(given, trajectory)
    return trajectory.duration


@pytest.mark.parametrize("axes", [1, 7])
def test_moves_in_f32_take_as_long_as_ruckigs(axes):
    rng, ratios = np.random.default_rng(axes), []
    for trial in range(1000 * TRIALS):
        limits = 10 ** rng.uniform(-2, 2, (3, axes)) * [[1], [10], [100]]
        v, a, j = limits = limits.astype(np.float32).astype(float)
        reach = 10 ** rng.uniform(-2, 2, axes)
        # One start in four may be outside the limits.
        sizes = np.array([reach, v, np.minimum(a, np.sqrt(v * j))]) * (2 if trial % 4 == 0 else 0.7)
        start = (rng.uniform(-1, 1, (3, axes)) * sizes).astype(np.float32).astype(float)
        to_velocity = trial % 5 == 0
        target = rng.uniform(-1, 1, axes) * (v if to_velocity else reach)
        target = target.astype(np.float32).astype(float)
        ours = kinelet.Move(*start, target, *limits, to_velocity=to_velocity, precision="f32")
        try:
            ratios.append(ours.duration / ruckigs_duration(start, target, limits, to_velocity))
        except (ruckig.RuckigError, ValueError):  # It refuses moves of over two hours.
            continue
    print(len(ratios), "moves; durations from", min(ratios), "to", max(ratios), "of Ruckig's")
    assert len(ratios) > 800 * TRIALS
    assert_allclose(ratios, 1, rtol=1e-3)


def daqps_solution(h, g, a, lower, upper):
    """None if there is none. The bounds are those of the variables, then those of the rows."""
    bounds = [np.clip(bound, -1e30, 1e30) for bound in (upper, lower)]
    x, _, flag, _ = daqp.solve(h, g, a, *bounds, np.zeros(len(lower), np.intc), primal_tol=1e-10)
    assert flag in (1, -1, -6)
    return x if flag == 1 else None


@pytest.mark.parametrize(("precision", "tolerance"), [("f64", 1e-7), ("f32", 1e-3)])
def test_quadratic_programs_have_daqps_solutions(precision, tolerance):
    rng, errors, infeasible = np.random.default_rng(2), [], 0
    for _ in range(100 * TRIALS):
        n, m = rng.integers(1, 16), rng.integers(3, 30)
        root = rng.normal(size=(n, n))
        h = root @ root.T + np.eye(n)
        # Small whole numbers, so that rows which repeat or depend on others do so exactly.
        a = rng.integers(-3, 4, (m, n)).astype(float)
        a[1], a[2] = -2 * a[0], a[0] + a[-1]
        qp = kinelet.Qp(h, a, precision=precision)
        for _ in range(5):
            # Many bounds pass through one point, which is degenerate. Some are then moved past it.
            point = np.vstack([np.eye(n), a]) @ rng.integers(-2, 3, n)
            below, above = rng.choice([0, 0, 1, 4, np.inf], (2, n + m))
            shift = rng.choice([0, 3], n + m, p=[0.97, 0.03])
            lower, upper, g = point - below + shift, point + above + shift, rng.normal(size=n) * 20
            x = qp.solve(g, lower[:n], upper[:n], lower[n:], upper[n:])
            expected = daqps_solution(h, g, a, lower, upper)
            assert qp.status == ("infeasible" if expected is None else "optimal")
            infeasible += expected is None
            errors += [] if expected is None else [np.abs(x - expected).max()]
    print(len(errors), "solutions within", max(errors), "and", infeasible, "infeasible")
    assert max(errors) < tolerance
    assert min(len(errors), infeasible) > 50 * TRIALS


@pytest.mark.parametrize(("precision", "tolerance"), [("f64", 1e-7), ("f32", 1e-3)])
def test_plans_are_daqps_for_the_problem_written_out_in_its_inputs(precision, tolerance):
    rng, errors, infeasible = np.random.default_rng(3), [], 0
    for _ in range(60 * TRIALS):
        n, m, steps = rng.integers(2, 7), rng.integers(1, 4), rng.integers(1, 13)
        a, b = np.eye(n) + 0.1 * rng.normal(size=(n, n)), 0.3 * rng.normal(size=(n, m))
        q, r = np.diag(rng.uniform(0.1, 10, n)), np.diag(rng.uniform(0.1, 1, m))
        powers = [np.linalg.matrix_power(a, k) for k in range(steps + 1)]
        free, each = np.vstack(powers[1:]), range(steps)
        forced = np.block([[powers[i - j] @ b * (j <= i) for j in each] for i in each])
        weights = np.kron(np.eye(steps), q)
        weights[-n:, -n:] = 3 * q
        h = forced.T @ weights @ forced + np.kron(np.eye(steps), r)
        mpc = kinelet.Mpc(a, b, q, r, steps, -1, 1, -2, 2, 3 * q, precision=precision)
        for x in rng.uniform(-1.8, 1.8, (5, n)):
            plan, limit = mpc.solve(x), np.repeat([1, 2], [m * steps, n * steps])
            offset = np.concatenate([np.zeros(m * steps), free @ x])
            g = forced.T @ weights @ free @ x
            expected = daqps_solution(h, g, forced, -limit - offset, limit - offset)
            assert mpc.status == ("infeasible" if expected is None else "optimal")
            assert np.abs(plan).max() <= 1
            infeasible += expected is None
            errors += [] if expected is None else [np.abs(plan.ravel() - expected).max()]
    print(len(errors), "plans within", max(errors), "and", infeasible, "infeasible")
    assert max(errors) < tolerance
    assert min(len(errors), infeasible) > 10 * TRIALS


@pytest.mark.filterwarnings("ignore:.*urdf")
@pytest.mark.skipif(not REFERENCE, reason="KINELET_REFERENCE is not set")
def test_derivatives_are_pinocchios_on_the_public_robots():
    pin, worst = pytest.importorskip("pinocchio"), 0
    files = sorted(Path(REFERENCE, "robots").glob("*.f*.json"))
    for file in files:
        case = json.loads(file.read_text())
        urdf, floating = file.with_name(case["urdf"]), case["base"] == "floating"
        ours = kinelet.Robot.load(urdf, floating, ignore_mimic=True)
        model = pin.buildModelFromUrdf(str(urdf), *[pin.JointModelFreeFlyer()] * floating)
        data, rng = model.createData(), np.random.default_rng(4)
        # Where each of our coordinates is among Pinocchio's.
        order = np.arange(model.nv)
        for name, index in ours.joints.items():
            if name in case["joint_names"]:
                order[index] = model.joints[model.getJointId(name)].idx_v
        for offset, v, x in rng.uniform(-1, 1, (10, 3, model.nv)):
            back = np.argsort(order)
            theirs = pin.integrate(model, pin.neutral(model), offset[back])
            q = np.concatenate([theirs[: 7 * floating], offset[6 * floating :]])
            state = (model, data, theirs, v[back], x[back])
            pairs = [(ours.centroidal_momentum_matrix(q), pin.ccrba(*state[:4])[:, order])]
            for call, peer in [
                (ours.inverse_dynamics_derivatives, pin.computeRNEADerivatives),
                (ours.forward_dynamics_derivatives, pin.computeABADerivatives),
            ]:
                expected = [np.array(matrix).reshape(model.nv, -1) for matrix in peer(*state)]
                expected[2] = np.triu(expected[2]) + np.triu(expected[2], 1).T
                expected = [matrix[np.ix_(order, order)] for matrix in expected]
                pairs += zip(call(q, v, x, losses=False), expected, strict=True)
            for found, expected in pairs:
                worst = max(worst, np.abs(found - expected).max() / max(1, np.abs(expected).max()))
            assert worst < 1e-9, file.name
    print(len(files), "robots within", worst)
    assert files
