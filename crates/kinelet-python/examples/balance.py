"""Balances a two-wheeler, shoves it, and plots its way back into balance.png."""

from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np

import kinelet

GAINS = np.array([1.0, 0.09, 0.6, 0.5])  # N m for each unit of tilt, its rate, travel and speed


def balance(scene: kinelet.Scene) -> None:
    tilt = np.arcsin(scene.pose("frame")[0, 2])
    state = [tilt, scene["frame.wy"], scene["left_wheel.x"], scene["left_wheel.vx"]]
    torque = np.clip(GAINS @ state, -0.2, 0.2)
    scene.set_force("left", torque)
    scene.set_force("right", torque)
    if 0.5 <= scene.time < 0.6:
        scene.apply_force("frame", [2.0, 0, 0], point=[0, 0, 0.1])


scene = kinelet.Scene.load(Path(__file__).with_name("two-wheeler.toml"))
run = scene.record(control=balance, every=10, report="balance.html")

figure, (above, below) = plt.subplots(2, sharex=True, layout="constrained")
above.plot(run["t"], np.degrees(2 * np.arcsin(run["frame.qy"])))
above.set(ylabel="tilt, degrees")
below.plot(run["t"], run["left_wheel.x"])
below.set(xlabel="time, s", ylabel="travel, m")
figure.savefig("balance.png")
