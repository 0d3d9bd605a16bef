//! Pendulums and springs keep their period and their swing.

use super::*;

/// The mean time between the upward crossings of `level`, s.
fn period(values: &[f64], level: f64) -> f64 {
    let crossings = Vec::from_iter((1..values.len()).filter_map(|k| {
        let (before, after) = (values[k - 1] - level, values[k] - level);
        (before < 0.0 && after >= 0.0).then(|| k as f64 - after / (after - before))
    }));
    (crossings.last().unwrap() - crossings[0]) * STEP / (crossings.len() - 1) as f64
}

#[test]
fn an_undamped_spring_keeps_ringing() {
    for (hertz, mass, axis) in [(80.0, 0.1, X), (130.0, 25.0, Z), (11.0, 1e-3, Y)] {
        let stiffness = mass * (TAU * hertz).powi(2);
        let spring = Table::of("b", "m").with("stiffness", stiffness).with("rest_length", 0.1);
        let run = Machine::lasting(0.5)
            .weightless()
            .body(lump("m", mass, box_moments(mass, [0.02; 3])).at(0.101 * axis))
            .joint(slider("j", ["world", "m"], axis))
            .table("spring", spring)
            .run();
        assert_relative(largest(tail(&run["j.q"], 100).iter().map(|q| q + 0.001)), 0.001, 0.01);
    }
}

#[test]
fn a_servo_with_no_damping_rings_as_a_torsion_spring() {
    for (hertz, inertia) in [(2.0, 1e-4), (5.0, 1e-4), (20.0, 3.0)] {
        let stiffness = inertia * (TAU * hertz).powi(2);
        let run = Machine::lasting(2.0)
            .weightless()
            .body(lump("m", 0.1, [inertia; 3]))
            .joint(hinge("j", ["world", "m"], ORIGIN, Z).servo(0.1, stiffness, 0.0))
            .run();
        assert_relative(largest(tail(&run["j.q"], 500).iter().map(|q| q - 0.1)), 0.1, 0.01);
        assert_relative(period(&run["j.q"], 0.1), 1.0 / hertz, 0.01);
    }
}

#[test]
fn a_rod_let_go_from_level_has_the_elliptic_period_at_any_size() {
    // The complete elliptic integral of the first kind, for a swing of 90°.
    const K: f64 = 1.854_074_677_301_372;
    for (length, mass, seconds) in [(1e-3, 1e-5, 1.0), (0.3, 1.0, 3.0), (10.0, 1e4, 20.0)] {
        let run = Machine::lasting(seconds)
            .body(rod("rod", [ORIGIN, length * X], mass, length / 10.0))
            .joint(hinge("j", ["world", "rod"], ORIGIN, Y))
            .run();
        let reduced_length = 2.0 * length * (1.0 / 3.0 + 1.0 / 1200.0);
        assert_relative(
            period(&run["j.q"], FRAC_PI_2),
            4.0 * K * (reduced_length / G).sqrt(),
            0.01,
        );
    }
}

#[test]
fn a_heavy_load_keeps_its_swing_on_a_light_chain() {
    for (load, links) in [(200.0, 5), (1000.0, 3)] {
        let down = Vector::new(0.3_f64.sin(), 0.0, -0.3_f64.cos());
        let pin = |k: i32| 0.1 * f64::from(k) * down;
        let (mut machine, mut above) = (Machine::lasting(2.0), String::from("world"));
        for k in 0..links {
            let name = format!("link{k}");
            machine = machine.body(rod(&name, [pin(k), pin(k + 1)], 0.02, 0.01)).joint(hinge(
                &format!("pin{k}"),
                [&above, &name],
                pin(k),
                Y,
            ));
            above = name;
        }
        let run = machine
            .body(solid("load", sphere(0.05), load).at(pin(links) + 0.05 * down))
            .joint(hinge("hook", [&above, "load"], pin(links), Y))
            .run();
        assert_relative(largest(tail(&run["load.x"], 900)), run["load.x"][0], 0.01);
    }
}
