import numpy as np
import pytest
from numpy.testing import assert_allclose

import kinelet

# A 1 kg mass, in steps of 0.1 s.
A, B = np.array([[1, 0.1], [0, 1]]), np.array([[0.005], [0.1]])


def test_a_move_from_rest_takes_the_textbook_time():
    move = kinelet.Move([0, 0], [0, 0], [0, 0], [3, -1], [1, 1], [2, 2], [10, 10])
    assert move.duration == pytest.approx(3 / 1 + 1 / 2 + 2 / 10)
    assert_allclose(move.at(move.duration), [[3, -1], [0, 0], [0, 0]], atol=1e-12)
    assert_allclose(move.at(move.duration / 2)[0], [1.5, -0.5], atol=1e-8)
    assert move.at(np.linspace(0, 1, 5))[1].shape == (5, 2)


def test_position_limits_alone_may_give_the_number_of_axes():
    move = kinelet.Move(0, 0, 0, 1, 1, 1, 1, upper=[2, 3], to_velocity=True)
    assert_allclose(move.at(100)[0], [2, 3])


def test_the_lqr_cost_solves_riccatis_equation_and_is_the_mpcs_default():
    gain, cost = kinelet.lqr(A, B, [10, 1], 0.1)
    assert_allclose(cost, np.diag([10, 1]) + A.T @ cost @ (A - B @ gain))
    plan = kinelet.Mpc(A, B, np.diag([10, 1]), [[0.1]], 4).solve([0.3, -0.2])
    assert plan.shape == (4, 1)
    assert_allclose(plan[0], -gain @ [0.3, -0.2])


def test_the_kalman_gain_is_that_of_its_covariance():
    gain, covariance = kinelet.kalman_gain(A, [1, 0], B @ B.T, 0.01)
    assert_allclose(gain[:, 0], covariance[:, 0] / (covariance[0, 0] + 0.01))
    assert_allclose(covariance, A @ (covariance - gain * covariance[0]) @ A.T + B @ B.T)


def test_an_mpc_follows_a_reference_with_a_new_model():
    mpc, x = kinelet.Mpc(A, B, [10, 1], 0.1, 10, -1, 1, x_max=[np.inf, 0.5]), np.zeros(2)
    mpc.set_model(A, 2 * B)
    mpc.set_reference([2, 0])
    for _ in range(100):
        x = A @ x + 2 * B @ mpc.solve(x)[0]
        assert mpc.status == "optimal" and x[1] < 0.5 + 1e-9
    assert_allclose(x, [2, 0], atol=1e-4)


def test_a_pendulums_derivatives_are_those_of_its_equation(pendulum):
    slope = 9.81 * np.sin(0.4)
    found = pendulum.forward_dynamics_derivatives([0.4], [2], [1])
    assert_allclose(np.ravel(found), np.array([slope, -0.3, 1]) / 0.51)
    found = pendulum.inverse_dynamics_derivatives([0.4], [2], [1], losses=False)
    assert_allclose(np.ravel(found), [-slope, 0, 0.51], atol=1e-12)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: kinelet.Move(0, 5, 0, 0, 9, 1, 1, upper=1), "too fast"),
        (lambda: kinelet.Move([0, 0], 0, 0, [1], 1, 1, 1), "`target` has the shape"),
        (lambda: kinelet.lqr(A, [0, 0], [1, 1], 1), "cannot be stabilised"),
        (lambda: kinelet.Mpc(A, B, [1, 1], 1, 0), "horizon"),
        (lambda: kinelet.Mpc(A, B, [1, 1], 1, 3).solve([np.nan, 0]), "finite"),
        (lambda: kinelet.Mpc(A, B, [1, 1], 1, 3, 1, -1), r"`u_min\[0\]` is 1 and `u_max"),
        (lambda: kinelet.Mpc(A, B, [1, 1], 1, 3, x_min=[-np.inf, 2], x_max=1), r"`x_min\[1\]`"),
        (lambda: kinelet.Mpc(A, B, [1, 1], 1, 3, x_max=[1, None]), "with no bound is -inf"),
        (lambda: kinelet.Qp([[1, 2], [2, 1]]), "positive definite"),
        (lambda: kinelet.Qp([1, 1], [1, 1]).solve([0, 0], y_min=1, y_max=0), r"`y_min\[0\]`"),
        (lambda: kinelet.Qp([1, 1]).solve([0, 0], y_min=1), "need `a`"),
        (lambda: kinelet.Qp([1, 1], y_weight=1), "needs `a`"),
        (lambda: kinelet.reduced_model(np.eye(4), np.ones(4), [0]), "coordinate 1 can move"),
    ],
)
def test_bad_input_is_refused_with_its_cause(call, message):
    with pytest.raises(kinelet.Error, match=message):
        call()
