//! Parallel manipulators on servos settle where their potential energy is least.

use super::*;
use kinelet_math::{Matrix6, Vector6};

/// The minimum near zero, by Newton's method on central differences. Arguments that `energy` does not
/// use stay zero.
fn minimum(energy: &dyn Fn(Vector6<f64>) -> f64) -> Vector6<f64> {
    let step = |k| Vector6::ith(k, 1e-5);
    let slope = |at: Vector6<f64>, k| (energy(at + step(k)) - energy(at - step(k))) / 2e-5;
    (0..30).fold(Vector6::zeros(), |at, _| {
        let curvature =
            Matrix6::from_fn(|i, k| (slope(at + step(i), k) - slope(at - step(i), k)) / 2e-5);
        let factors = (curvature + Matrix6::identity()).cholesky().unwrap();
        at - factors.solve(&Vector6::from_fn(|k, _| slope(at, k)))
    })
}

fn radial(angle: f64) -> Vector {
    Vector::new(angle.cos(), angle.sin(), 0.0)
}

#[test]
fn a_delta_robot_settles_where_its_servos_balance_its_load() {
    for (load, targets) in [(3.0, [0.2, 0.4, 0.6]), (0.2, [0.3, -0.2, 0.1])] {
        let (home, outs) = (-0.35 * Z, [0.0, 1.0, 2.0].map(|k| radial(k * TAU / 3.0)));
        let mut machine =
            Machine::lasting(2.0).body(solid("hand", cylinder(0.05, 0.02), load).at(home));
        for (k, out) in outs.into_iter().enumerate() {
            let (arm, side) = (format!("arm{k}"), Z.cross(&out));
            let motor = hinge(&format!("motor{k}"), ["world", &arm], 0.1 * out, side);
            machine = machine
                .body(rod(&arm, [0.1 * out, 0.3 * out], 0.2, 0.02))
                .joint(motor.servo(targets[k], 100.0, 4.0));
            for (name, aside) in
                [(format!("left{k}"), 0.04 * side), (format!("right{k}"), -0.04 * side)]
            {
                let (elbow, wrist) = (0.3 * out + aside, home + 0.04 * out + aside);
                machine = machine
                    .body(rod(&name, [elbow, wrist], 0.02, 0.006))
                    .joint(ball_joint(&format!("{name}_elbow"), [&arm, &name], elbow))
                    .joint(ball_joint(&format!("{name}_wrist"), [&name, "hand"], wrist));
            }
        }
        let energy = |shift: Vector6<f64>| {
            let hand = home + shift.xyz();
            let legs = outs.iter().zip(targets).map(|(out, target)| {
                // The arm's angle below level that keeps the rods' length, by the law of cosines.
                let reach = hand - 0.06 * out;
                let (along, down) = (reach.dot(out), -reach.z);
                let cosine = (reach.norm_squared() + 0.04 - (0.26 * 0.26 + 0.35 * 0.35)) / 0.4;
                let angle = down.atan2(along) - (cosine / along.hypot(down)).acos();
                let elbow = -0.2 * angle.sin();
                50.0 * (angle - target).powi(2) + G * (0.1 * elbow + 0.02 * (elbow + hand.z))
            });
            load * G * hand.z + legs.sum::<f64>()
        };
        let run = machine.run();
        assert_at_most((run.last_vector("hand.") - home - minimum(&energy).xyz()).norm(), 1e-4);
    }
}

#[test]
fn a_stewart_platform_settles_where_its_legs_balance_its_load() {
    for (load, stroke) in [(500.0, 0.003), (20.0, -0.002)] {
        let home = 0.4 * Z;
        // Each leg's foot, its head in the deck's frame, and its target.
        let legs = [0, 1, 2, 3, 4, 5].map(|k| {
            let (middle, side) = (f64::from(k / 2) * TAU / 3.0, f64::from(1 - k % 2 * 2));
            let target = stroke * f64::from(k + 1);
            (0.3 * radial(middle + 0.2 * side), 0.2 * radial(middle + 0.85 * side), target)
        });
        let mut machine =
            Machine::lasting(1.0).body(solid("deck", cylinder(0.25, 0.05), load).at(home));
        for (k, (foot, head, target)) in legs.into_iter().enumerate() {
            let (tube, ram, head) = (format!("tube{k}"), format!("ram{k}"), home + head);
            let along = (head - foot).normalize();
            let level = along.cross(&Z).normalize();
            machine = machine
                .body(rod(&tube, [foot, foot + 0.25 * along], 0.35, 0.03))
                .body(rod(&ram, [head - 0.25 * along, head], 0.15, 0.012))
                .joint(universal(
                    &format!("foot{k}"),
                    ["world", &tube],
                    foot,
                    [level, along.cross(&level)],
                ))
                .joint(slider(&format!("leg{k}"), [&tube, &ram], along).servo(target, 1e6, 25e3))
                .joint(ball_joint(&format!("head{k}"), [&ram, "deck"], head));
        }
        let energy = |shift: Vector6<f64>| {
            let (deck, turn) =
                (home + shift.xyz(), Rotation::new(Vector::new(shift.w, shift.a, shift.b)));
            let legs = legs.iter().map(|(foot, head, target)| {
                let leg = deck + turn * head - foot;
                let stretch = leg.norm() - (home + head - foot).norm() - target;
                let rise = 0.125 * leg.z / leg.norm();
                5e5 * stretch * stretch + G * (0.35 * rise + 0.15 * (leg.z - rise))
            });
            load * G * deck.z + legs.sum::<f64>()
        };
        let run = machine.run();
        assert_at_most((run.last_vector("deck.") - home - minimum(&energy).xyz()).norm(), 1e-4);
    }
}
