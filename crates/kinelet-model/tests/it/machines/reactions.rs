//! What a joint's `force` and `torque` columns read.

use super::*;

#[test]
fn a_slewing_jib_loads_its_bearing_steadily() {
    for (substeps, mass, rate) in [(1.0, 300.0, 0.5), (4.0, 300.0, 0.5), (16.0, 0.3, -5.0)] {
        let (tip, spin) = (Vector::new(3.0, 2.0, 1.0), rate * Z);
        let run = Machine::lasting(1.0)
            .with("substeps", substeps)
            .body(rod("jib", [ORIGIN, tip], mass, 0.01))
            .joint(hinge("j", ["world", "jib"], ORIGIN, Z).driven(rate))
            .run();
        // Each part of a thin rod accelerates in proportion to its distance from the bearing.
        let acceleration = spin.cross(&spin.cross(&tip));
        let force = mass * (acceleration / 2.0 + G * Z).norm();
        let torque = mass * tip.cross(&(acceleration / 3.0 + G / 2.0 * Z)).norm();
        for step in 50..=1000 {
            assert_relative(run["j.force"][step], force, 1e-3);
            assert_relative(run["j.torque"][step], torque, 1e-3);
        }
    }
}

#[test]
fn a_joint_torque_is_the_moment_about_its_own_anchor() {
    let (wall, middle, end) =
        (Vector::new(5.0, -2.0, 1.0), Vector::new(6.0, -2.0, 1.0), Vector::new(6.0, 0.0, 1.0));
    let run = Machine::lasting(0.05)
        .body(rod("inner", [wall, middle], 3.0, 0.02))
        .body(rod("outer", [middle, end], 2.0, 0.02))
        .body(rod("plumb", [end, end - Z], 0.5, 0.02))
        .joint(joint("fixed", "wall", ["world", "inner"]).with("anchor", wall))
        .joint(hinge("elbow", ["inner", "outer"], middle, Z))
        .joint(ball_joint("eye", ["outer", "plumb"], end))
        .run();
    // Weight times reach, along y for the elbow and along both x and y for the wall.
    let (along_x, along_y) = (3.0 * 0.5 + 2.0 + 0.5, 2.0 + 0.5 * 2.0);
    assert_relative(run.last("wall.torque"), G * f64::hypot(along_x, along_y), 1e-4);
    assert_relative(run.last("elbow.torque"), G * along_y, 1e-4);
    assert_at_most(run.last("eye.torque"), 1e-4);
    assert_relative(run.last("eye.force"), 0.5 * G, 1e-4);
}
