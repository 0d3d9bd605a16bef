//! Robot files move as mechanics says, and as the same machines do when made of bodies.

use super::linkages::four_bar;
use super::*;

/// A base of 5 kg, at rest in free fall, whose arm of two links coasts.
fn satellite(seconds: f64, rate: f64) -> Machine {
    let (upper, fore) = (rate * Z, rate * (Y + Z));
    let (to_elbow, half) = (upper.cross(&(0.3 * X)), 0.15 * X);
    Machine::lasting(seconds)
        .weightless()
        .body(lump("base", 5.0, box_moments(5.0, [0.2, 0.25, 0.3])))
        .body(rod("upper", [0.1 * X, 0.4 * X], 0.5, 0.03).spinning(upper).moving(to_elbow / 2.0))
        .body(
            rod("fore", [0.4 * X, 0.7 * X], 0.5, 0.03)
                .spinning(fore)
                .moving(to_elbow + fore.cross(&half)),
        )
        .joint(hinge("shoulder", ["base", "upper"], 0.1 * X, Z))
        .joint(hinge("elbow", ["upper", "fore"], 0.4 * X, Y))
}

#[test]
fn a_floating_robot_keeps_its_momentum_and_its_energy() {
    for (seconds, rate) in [(5.0, 10.0), (2.0, -30.0)] {
        let run = satellite(seconds, rate).into_robot(&[]).run();
        let [upper, fore] = ["r/upper", "r/fore"].map(|link| run.path(link, 0.15 * X));
        let base = run.vectors("r/base.");
        let moment = |k: usize| 5.0 * base[k] + 0.5 * (upper[k] + fore[k]);
        let momentum = 0.5 * rate * (0.15 * Y + 0.45 * Y - 0.15 * Z);
        let error = |k| ((moment(k) - moment(k - 100)) / (100.0 * STEP) - momentum).norm();
        assert_at_most(largest((100..base.len()).map(error)), 0.01 * momentum.norm());
        assert_at_most(run.energy_error(), 0.01 * run.energy()[0]);
    }
}

#[test]
fn the_velocity_of_a_link_is_that_of_its_centre_of_mass() {
    let run = satellite(0.002, 3.0).into_robot(&[]).run();
    assert_at_most((run.vectors("r/upper.v")[0] - 0.45 * Y).norm(), 1e-6);
    assert_at_most((run.vectors("r/fore.v")[0] - (1.35 * Y - 0.45 * Z)).norm(), 1e-6);
}

#[test]
fn a_robot_closed_into_a_loop_keeps_its_energy() {
    let run = four_bar(10.0, ORIGIN).into_robot(&["far"]).run();
    assert_at_most(run.energy_error(), 0.01 * largest(&run["energy.kinetic"]));
}

#[test]
fn a_robot_moves_as_the_same_machine_made_of_bodies() {
    for (machine, loops, joints) in [
        (satellite(1.0, 5.0), &[][..], ["shoulder", "elbow"]),
        (four_bar(2.0, ORIGIN), &["far"], ["in", "out"]),
    ] {
        let (bodies, robot) = (machine.run(), machine.into_robot(loops).run());
        for column in joints.iter().flat_map(|joint| [format!("{joint}.q"), format!("{joint}.v")]) {
            let (own, other) = (&bodies[&column], &robot[&format!("r/{column}")]);
            assert_at_most(largest(own.iter().zip(other).map(|(a, b)| a - b)), 1e-3 * largest(own));
        }
    }
}

#[test]
fn a_link_on_a_ball_joint_circles_as_a_conical_pendulum() {
    for (length, lean) in [(0.5, 0.6_f64), (0.05, 1.2)] {
        let bob = length * Vector::new(lean.sin(), 0.0, -lean.cos());
        // Equal moments need no torque to turn, so the rate is that of a point mass.
        let rate = (G / -bob.z).sqrt();
        let file = format!(
            "<mujoco><worldbody><body name='bob'><joint type='ball'/>\
             <inertial pos='{}' mass='2' diaginertia='1e-3 1e-3 1e-3'/></body></worldbody>\
             <keyframe><key name='circling' qvel='0 0 {rate}'/></keyframe></mujoco>",
            words(bob)
        );
        let keys = Table::of("keyframe", "circling").with("link", vec![Table::of("name", "bob")]);
        let run = Machine::lasting(2.0).robot(&file, keys).run();
        let path = run.path("r/bob", bob);
        assert_relative(swept(&path), 2.0 * rate, 1e-3);
        assert_at_most(largest(path.iter().map(|at| at.z - bob.z)), 1e-3 * length);
    }
}

#[test]
fn the_spring_of_a_robots_joint_rings_about_its_balance() {
    // The hinge is vertical, so only the slider's spring carries the weight.
    for (kind, inertia, stiffness, balance) in
        [("hinge", 0.01, 4.0, 0.3), ("slide", 2.0, 500.0, 0.3 - 2.0 * G / 500.0)]
    {
        let file = format!(
            "<mujoco><compiler angle='radian'/><worldbody><body>\
             <joint name='j' type='{kind}' axis='0 0 1' stiffness='{stiffness}' springref='0.3'/>\
             <inertial pos='0 0 0' mass='2' diaginertia='0.01 0.01 0.01'/></body></worldbody></mujoco>"
        );
        let run = Machine::lasting(2.0).robot(&file, Table::default()).run();
        let turn = f64::sqrt(stiffness / inertia) * STEP;
        for (step, &q) in run["r/j.q"].iter().enumerate() {
            assert_near(q, balance * (1.0 - (turn * step as f64).cos()), 0.01 * balance);
        }
        assert_at_most(run.energy_error(), 0.01 * largest(&run["energy.kinetic"]));
    }
}
