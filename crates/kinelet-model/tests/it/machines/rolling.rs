//! Wheels roll without slip, about their middles.

use super::*;

/// Adds a wheel that stands on the floor at `[x, y]`, steered by an angle. Returns its axle too.
fn wheel(name: &str, [radius, width, mass]: [f64; 3], [x, y]: [f64; 2], steer: f64) -> [Table; 2] {
    let (hub, axis) = (Vector::new(x, y, radius), Vector::new(-steer.sin(), steer.cos(), 0.0));
    let body = solid(name, cylinder(radius, width), mass).at(hub).with("friction", 1.0);
    [
        body.with("rpy", [FRAC_PI_2, 0.0, steer]),
        hinge(&format!("{name}_axle"), ["car", name], hub, axis),
    ]
}

/// A chassis of 5 kg with its centre `ahead` of two wheels, 0.2 m apart, driven at these m/s.
fn cart(ahead: f64, [left, right]: [f64; 2]) -> Machine {
    let chassis = lump("car", 5.0, box_moments(5.0, [0.3, 0.15, 0.03])).at([ahead, 0.0, 0.05]);
    let mut machine = Machine::lasting(3.0).body(floor(1.0)).body(chassis);
    for (name, y, speed) in [("left", 0.1, left), ("right", -0.1, right)] {
        let [body, axle] = wheel(name, [0.05, 0.02, 0.1], [0.0, y], 0.0);
        machine = machine.body(body).joint(axle.driven_with(speed / 0.05, 0.3));
    }
    machine
}

#[test]
fn two_driven_wheels_turn_a_cart_by_their_difference_over_the_track() {
    for speeds @ [left, right] in [[0.3, 0.5], [0.2, -0.1]] {
        let run = cart(0.05, speeds)
            .body(solid("skid", sphere(0.01), 0.02).at([0.18, 0.0, 0.01]).with("friction", 0.0))
            .joint(joint("fixed", "weld", ["car", "skid"]))
            .run();
        assert_relative(run.yaw_since(2000, "car"), (right - left) / 0.2, 0.01);
    }
}

#[test]
fn a_car_with_ackermann_steering_follows_its_circle() {
    for (speed, steer) in [(1.0, 0.3_f64), (0.5, -0.5)] {
        let radius = 0.25 / steer.tan();
        let mut machine = cart(0.125, [0.1, -0.1].map(|y| speed * (radius - y) / radius));
        for (name, y) in [("front_left", 0.1), ("front_right", -0.1)] {
            let [body, axle] =
                wheel(name, [0.05, 0.02, 0.1], [0.25, y], (0.25 / (radius - y)).atan());
            machine = machine.body(body).joint(axle);
        }
        // Wide wheels scrub in a turn.
        assert_relative(machine.run().yaw_since(2000, "car"), speed / radius, 0.03);
    }
}

/// A small robot on a skid and two wheels of 33 mm, 0.16 m apart, which turn at these rad/s.
fn rover(seconds: f64, width: f64, [left, right]: [f64; 2]) -> Record {
    let chassis = solid("car", sphere(0.005), 0.9)
        .at([-0.08, 0.0, 0.005])
        .with("inertia", [0.002; 3])
        .with("center_of_mass", [0.065, 0.0, 0.05]);
    let mut machine =
        Machine::lasting(seconds).body(floor(1.0)).body(chassis.with("friction", 0.0));
    for (name, y, rate) in [("left", 0.08, left), ("right", -0.08, right)] {
        let [body, axle] = wheel(name, [0.033, width, 0.03], [0.0, y], 0.0);
        machine = machine.body(body).joint(axle.driven_with(rate, 0.5));
    }
    machine.run()
}

#[test]
fn wide_wheels_turn_about_their_middles() {
    for (width, rates @ [left, right]) in
        [(0.018, [-3.0, 3.0]), (0.018, [3.0, 6.0]), (0.03, [5.0, 1.0])]
    {
        let run = rover(3.0, width, rates);
        assert_relative(run.yaw_since(1000, "car") / 2.0, 0.033 * (right - left) / 0.16, 0.03);
    }
}

#[test]
fn wide_wheels_at_one_speed_go_straight() {
    let run = rover(5.0, 0.018, [5.0, 5.0]);
    assert_near(run.yaw_since(0, "car"), 0.0, 0.005);
    assert_relative(run.last("car.vx"), 5.0 * 0.033, 1e-3);
}

#[test]
fn a_leaning_disc_rolls_on_its_rim_without_loss() {
    for (speed, lean, radius) in [(3.0, 0.1_f64, 0.1), (1.0, -0.2, 0.012)] {
        let (roll, thickness) = (FRAC_PI_2 + lean, radius / 50.0);
        let axis = Rotation::new(roll * X) * Z;
        let height = radius * lean.cos() + thickness / 2.0 * lean.sin().abs();
        let disc =
            solid("disc", cylinder(radius, thickness), 0.5).at(height * Z).with("rpy", roll * X);
        let run = Machine::lasting(3.0)
            .body(floor(1.0))
            .body(disc.moving(speed * X).spinning(-speed / radius * axis).with("friction", 1.0))
            .run();
        assert_at_most(run.energy_error(), 0.01 * run["energy.kinetic"][0]);
    }
}
