//! What statics holds still stays still.

use super::*;

#[test]
fn a_heavy_box_rests_on_a_light_one() {
    for (ratio, side, thickness) in
        [(20.0, 0.1, 0.1), (1000.0, 0.1, 0.1), (1000.0, 0.02, 0.002), (300.0, 1.0, 0.5)]
    {
        let heavy = solid("heavy", cuboid([side; 3]), 0.1 * ratio);
        let run = Machine::lasting(3.0)
            .body(floor(0.5))
            .body(solid("light", cuboid([side, side, thickness]), 0.1).at(thickness / 2.0 * Z))
            .body(heavy.at([0.2 * side, 0.0, thickness + side / 2.0]).with("rpy", 0.3 * Z))
            .run();
        assert_at_most(run.travel("heavy").max(run.travel("light")), 1e-3 * side);
        assert_relative(run.last("heavy.contact_fz"), 0.1 * ratio * G, 0.01);
    }
}

#[test]
fn a_tall_stack_of_cubes_rests() {
    for (count, side, seconds) in [(8, 0.1, 5.0), (12, 0.02, 2.0)] {
        let cubes = (0..count).map(|k| {
            let place = [0.02 * side * f64::from(k % 2), 0.0, side * (f64::from(k) + 0.5)];
            solid(&format!("cube{k}"), cuboid([side; 3]), 1.0).at(place)
        });
        let run = cubes.fold(Machine::lasting(seconds).body(floor(0.5)), Machine::body).run();
        let top = format!("cube{}", count - 1);
        let velocities = run.vectors(&format!("{top}.v"));
        assert_at_most(largest(tail(&velocities, 1000).iter().map(Vector::norm)), 1e-4);
        assert_at_most(run.travel(&top), 1e-3 * side);
    }
}

#[test]
fn a_box_on_a_turntable_does_not_creep() {
    // It needs `ω² r`, which is 2 and 5 m/s², and friction offers `g`.
    for (rate, radius, seconds) in [(2.0, 0.5, 20.0), (-5.0, 0.2, 5.0)] {
        let table = fixed("table", cuboid([2.0, 2.0, 0.1])).with("kind", "kinematic").at(-0.05 * Z);
        let block = solid("box", cuboid([0.04; 3]), 0.2).at([radius, 0.0, 0.02]);
        let run = Machine::lasting(seconds)
            .body(table.spinning(rate * Z).with("friction", 1.0))
            .body(block.moving(rate * radius * Y).spinning(rate * Z).with("friction", 1.0))
            .run();
        let (seat, path) = (run.path("table", radius * X + 0.07 * Z), run.vectors("box."));
        assert_at_most(largest(seat.iter().zip(path).map(|(a, b)| (a - b).norm())), 1e-4);
    }
}
