import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import kinelet

H = 0.001


@pytest.mark.parametrize("precision", ["f32", "f64"])
def test_the_observer_feels_what_holds_a_limp_pendulum(pendulum_file, precision):
    pendulum = kinelet.Robot.load(pendulum_file, precision=precision)
    observer, still = kinelet.MomentumObserver(pendulum, bandwidth=50), np.zeros((400, 1))
    felt = observer.update(H, still, still, still)
    assert_allclose(felt[:, 0], 9.81 * (1 - np.exp(-50 * H * np.arange(400))), atol=0.1)
    observer.reset()
    assert_array_equal([observer.update(H, 0, 0, 0) for _ in range(9)], felt[:9])
    with pytest.raises(kinelet.Error, match="elapsed"):
        observer.update(-H, 0, 0, 0)


def test_a_payload_is_weighed_from_a_run(arm):
    # Slowly, since the estimator leaves out the payload's inertia about the frame.
    rates = np.array([0.4, 0.6, 1.0])
    phase = H * np.arange(3000)[:, None] * rates
    arm.set_payload("tool", 0.3, center=[0.05, 0, 0.02])
    # A sample's torque is that of the middle of the step before it.
    middle = phase - H / 2 * rates
    tau = arm.inverse_dynamics(
        np.sin(middle), rates * np.cos(middle), -(rates**2) * np.sin(middle), False
    )
    mass, center = arm.estimate_payload("tool", H, np.sin(phase), rates * np.cos(phase), tau, False)
    assert_allclose([mass, *center], [0.3, 0.05, 0, 0.02], atol=3e-3)
