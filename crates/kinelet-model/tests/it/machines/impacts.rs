//! Bounces keep the energy that they should.

use super::*;

/// A ball of 1 kg with this key, dropped on the floor. Each apex, as a share of the first height.
fn apexes(machine: Machine, height: f64, key: &str, value: f64) -> Vec<f64> {
    let ball = solid("ball", sphere(0.02), 1.0).at((0.02 + height) * Z).with(key, value);
    let run = machine.body(floor(0.5)).body(ball).run();
    let tops = run["ball.z"].windows(3).filter(|z| z[1] > z[0] && z[1] >= z[2]);
    tops.map(|z| (z[1] - 0.02) / height).collect()
}

#[test]
fn each_apex_is_the_last_times_the_square_of_the_restitution() {
    for step in [0.001, 0.0003, 0.002] {
        for (height, restitution, bounces, seconds) in
            [(0.1, 1.0, 10, 3.1), (0.1, 0.5, 1, 0.5), (1.3, 0.8, 3, 3.0)]
        {
            let machine = Machine::lasting(seconds).with("step", step);
            let apexes = apexes(machine, height, "restitution", restitution);
            assert_relative(apexes[bounces - 1], restitution.powi(2 * bounces as i32), 0.002);
        }
    }
}

#[test]
fn an_undamped_compliant_contact_gives_back_its_energy() {
    for stiffness in [1e4, 1e5, 1e6] {
        for height in [0.1, 0.037] {
            let apexes = apexes(Machine::lasting(0.45), height, "contact_stiffness", stiffness);
            assert_near(apexes[0], 1.0, 0.02);
        }
    }
}

#[test]
fn an_impact_travels_along_a_row_of_elastic_balls() {
    for (count, gap, speed, axis) in
        [(5, 1e-4, 0.5, X), (7, 2e-5, 2.0, Vector::new(0.0, 0.6, -0.8))]
    {
        let balls = (0..count).map(|k| {
            let (lead, speed) = if k == 0 { (0.0203, speed) } else { (0.0, 0.0) };
            solid(&format!("ball{k}"), sphere(0.01), 0.03)
                .at(((0.02 + gap) * f64::from(k) - lead) * axis)
                .moving(speed * axis)
                .with("restitution", 1.0)
                .with("friction", 0.0)
        });
        let run = balls.fold(Machine::lasting(0.2).weightless(), Machine::body).run();
        // Equal masses swap their speeds, so only the last moves on.
        for k in 0..count {
            let expected = if k == count - 1 { speed * axis } else { ORIGIN };
            assert_at_most(
                (run.last_vector(&format!("ball{k}.v")) - expected).norm(),
                0.004 * speed,
            );
        }
    }
}
