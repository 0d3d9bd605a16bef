import numpy as np
import pytest

import kinelet


def swing():
    """A log of the pendulum with 2.5 kg on its arm, and more friction than its file says."""
    t = np.arange(0, 20, 0.004)
    q = 2 * np.sin(t) + 0.4 * np.sin(3.7 * t)
    v = 2 * np.cos(t) + 0.4 * 3.7 * np.cos(3.7 * t)
    a = -2 * np.sin(t) - 0.4 * 3.7**2 * np.sin(3.7 * t)
    tau = (0.01 + 2.5 * 0.25) * a + 2.5 * 9.81 * 0.5 * np.cos(q) + 0.5 * v + 0.4 * np.sign(v)
    return t, q[:, None], tau[:, None]


def test_arrays_and_a_file_give_the_real_weight_and_friction(pendulum_file, tmp_path):
    path = tmp_path / "log.csv"
    header = "t,pivot.q,pivot.tau"
    np.savetxt(path, np.column_stack(swing()), delimiter=",", header=header, comments="")
    for log in (swing(), path):
        fit = kinelet.identify(pendulum_file, log, out=tmp_path / "fitted")
        friction = fit["joints"][0]["parameters"]["coulomb_positive"]
        assert friction["value"] == pytest.approx(0.4, rel=0.02)
        fitted = kinelet.Robot.load(tmp_path / "fitted/pendulum.urdf")
        assert fitted.gravity_torques([0.0]) == pytest.approx([2.5 * 9.81 * 0.5], rel=0.002)


def test_mistakes_are_refused(pendulum_file):
    t, q, tau = swing()
    with pytest.raises(kinelet.Error, match="is an input"):
        kinelet.identify(pendulum_file, (t, q, tau), out=pendulum_file.parent)
    with pytest.raises(kinelet.Error, match="tau"):
        kinelet.identify(pendulum_file, (t, q, tau[1:]))
    with pytest.raises(kinelet.Error, match="too short"):
        kinelet.identify(pendulum_file)
