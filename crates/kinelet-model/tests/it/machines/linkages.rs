//! Plane linkages, against their geometry and their energy.

use super::*;

#[test]
fn a_parallelogram_stays_one_through_its_flat_poses() {
    for (speed, size) in [(30.0, 0.1), (6.0, 0.1), (-100.0, 0.02), (12.0, 1.0)] {
        let (tip, base) = (size * Vector::new(1_f64.cos(), 0.0, 1_f64.sin()), 3.0 * size * X);
        let run = Machine::lasting(3.0 * TAU / f64::abs(speed))
            .body(rod("crank", [ORIGIN, tip], 0.1, size / 10.0))
            .body(rod("bar", [tip, base + tip], 0.3, size / 10.0))
            .body(rod("follower", [base, base + tip], 0.1, size / 10.0))
            .joint(hinge("in", ["world", "crank"], ORIGIN, Y).driven(speed))
            .joint(hinge("out", ["world", "follower"], base, Y))
            .joint(hinge("near", ["crank", "bar"], tip, Y))
            .joint(hinge("far", ["follower", "bar"], base + tip, Y))
            .run();
        assert_relative(run.last("in.q").abs(), 3.0 * TAU, 0.01);
        assert_at_most(largest(run["in.q"].iter().zip(&run["out.q"]).map(|(a, b)| a - b)), 0.01);
    }
}

/// A crank and rocker of 1 kg/m, which falls from rest. The hinge `far` closes its loop.
pub(super) fn four_bar(seconds: f64, origin: Vector) -> Machine {
    let pins = [ORIGIN, 0.1 * X, 0.3 * X + 0.25 * Z, 0.4 * X].map(|pin| origin + pin);
    let bar =
        |name, k: usize| rod(name, [pins[k], pins[k + 1]], (pins[k + 1] - pins[k]).norm(), 0.02);
    Machine::lasting(seconds)
        .body(bar("crank", 0))
        .body(bar("bar", 1))
        .body(bar("rocker", 2))
        .joint(hinge("in", ["world", "crank"], pins[0], Y))
        .joint(hinge("out", ["world", "rocker"], pins[3], Y))
        .joint(hinge("near", ["crank", "bar"], pins[1], Y))
        .joint(hinge("far", ["rocker", "bar"], pins[2], Y))
}

#[test]
fn a_four_bar_moves_alike_a_kilometre_from_the_origin() {
    for origin in [ORIGIN, 1000.0 * (X + Y), -1000.0 * Z] {
        // From MuJoCo, with RK4 at steps of 50 µs.
        assert_relative(four_bar(2.0, origin).run().last("in.q"), 3.8978, 0.01);
    }
}

#[test]
fn the_iftomm_double_four_bar_follows_its_pendulum_equation() {
    let mut machine = Machine::lasting(10.0);
    for k in 0..3 {
        let (crank, foot) = (format!("crank{k}"), f64::from(k) * X);
        let body = lump(&crank, 1.0, [1.0 / 12.0, 1.0 / 12.0, 1e-4]).at(foot + 0.5 * Z);
        machine = machine.body(body.moving(0.5 * X).spinning(Y)).joint(hinge(
            &format!("foot{k}"),
            ["world", &crank],
            foot,
            Y,
        ));
    }
    for k in 0..2 {
        let (top, start) = (format!("top{k}"), f64::from(k) * X + Z);
        machine = machine
            .body(lump(&top, 1.0, [1e-4, 1.0 / 12.0, 1.0 / 12.0]).at(start + 0.5 * X).moving(X))
            .joint(hinge(&format!("left{k}"), [&top, &format!("crank{k}")], start, Y))
            .joint(hinge(&format!("right{k}"), [&top, &format!("crank{}", k + 1)], start + X, Y));
    }
    let run = machine.run();

    // The cranks stay parallel, so 3 θ″ = 3.5 g sin θ. This is leapfrog, at steps of 10 µs.
    let (mut angle, mut rate) = (0.0_f64, 1.0);
    for _ in 0..1_000_000 {
        angle += 5e-6 * rate;
        rate += 1e-5 * 3.5 / 3.0 * G * angle.sin();
        angle += 5e-6 * rate;
    }
    let tip = 2.0 * run.last_vector("crank0.");
    assert_at_most((tip - Vector::new(angle.sin(), 0.0, angle.cos())).norm(), 1e-3);
    assert_at_most(run.energy_error(), 1e-3);
}

const THROW: f64 = 0.03;
const ROD: f64 = 0.1;

/// A slider-crank at top dead centre, with a flywheel of 0.01 kg·m².
fn engine(seconds: f64, speed: f64, is_driven: bool) -> Machine {
    let (big_end, small_end) = (THROW * X, (THROW + ROD) * X);
    let shaft = hinge("shaft", ["world", "crank"], ORIGIN, Z);
    let con_rod = rod("rod", [big_end, small_end], 0.15, 0.01);
    Machine::lasting(seconds)
        .weightless()
        .body(lump("crank", 2.0, [0.006, 0.006, 0.01]).spinning(speed * Z))
        .body(con_rod.moving(speed * THROW / 2.0 * Y).spinning(-speed * THROW / ROD * Z))
        .body(lump("piston", 0.3, [8e-5; 3]).at(small_end))
        .joint(if is_driven { shaft.driven(speed) } else { shaft })
        .joint(slider("bore", ["world", "piston"], X))
        .joint(hinge("big_end", ["crank", "rod"], big_end, Z))
        .joint(hinge("small_end", ["piston", "rod"], small_end, Z))
}

/// The piston's travel and the rod's turn, for each radian of the crank at this angle.
fn engine_ratios(angle: f64) -> (f64, f64) {
    let (across, along) = (THROW * angle.sin(), THROW * angle.cos());
    let turn = along / (ROD * ROD - across * across).sqrt();
    (-across * (1.0 + turn), turn)
}

#[test]
fn a_piston_has_the_speed_that_belongs_to_the_crank_angle_of_the_same_instant() {
    for speed in [3000.0 * RPM, -7000.0 * RPM] {
        let run = engine(0.2, speed, true).run();
        let expected = Vec::from_iter(run["shaft.q"].iter().map(|&q| speed * engine_ratios(q).0));
        let error = largest(run["piston.vx"].iter().zip(&expected).map(|(a, b)| a - b));
        assert_at_most(error, 0.01 * largest(&expected));
    }
}

#[test]
fn an_engine_coasts_at_the_speed_that_its_energy_gives() {
    let inertia = |angle: f64| {
        let (piston, turn) = engine_ratios(angle);
        let center = (THROW * Vector::new(-angle.sin(), angle.cos(), 0.0) + piston * X) / 2.0;
        let own = box_moments(0.15, [ROD, 0.01, 0.01])[2];
        0.01 + 0.3 * piston * piston + 0.15 * center.norm_squared() + own * turn * turn
    };
    // `I(q) ω²` is constant, so this is the mean time for a radian over that at top dead centre.
    let slowness = |k| (inertia(f64::from(k).to_radians()) / inertia(0.0)).sqrt();
    let slowness = mean(&Vec::from_iter((0..360).map(slowness)));
    for speed in [3000.0 * RPM, 6000.0 * RPM] {
        let run = engine(1.0, speed, false).run();
        assert_relative(mean(tail(&run.energy(), 30)), inertia(0.0) * speed * speed / 2.0, 0.01);
        assert_relative(run.last("shaft.q"), speed / slowness, 0.002);
    }
}

/// The pins of Jansen's leg, in his published proportions at 2 mm to the unit: the crank's axle, the
/// hip, the crank pin, the top, bottom and back of the thigh, the knee and the foot.
fn jansen_pins(angle: f64) -> [Vector; 8] {
    // Where circles about two pins cross, on one side of the line between them.
    let apex = |p: Vector, a: f64, q: Vector, b: f64, side: f64| {
        let (distance, toward) = ((q - p).norm(), (q - p).normalize());
        let along = (a * a - b * b + distance * distance) / (2.0 * distance);
        p + along * toward + side * (a * a - along * along).sqrt() * toward.cross(&Y)
    };
    let (hip, crank) = (-38.0 * X - 7.8 * Z, 15.0 * (angle.cos() * X - angle.sin() * Z));
    let (top, bottom) = (apex(hip, 41.5, crank, 50.0, 1.0), apex(hip, 39.3, crank, 61.9, -1.0));
    let back = apex(hip, 40.1, top, 55.8, 1.0);
    let knee = apex(back, 39.4, bottom, 36.7, -1.0);
    let foot = apex(knee, 65.7, bottom, 49.0, -1.0);
    [ORIGIN, hip, crank, top, bottom, back, knee, foot].map(|pin| 0.002 * pin)
}

#[test]
fn the_foot_of_a_jansen_leg_follows_its_curve() {
    let bars =
        [[0, 2], [2, 3], [1, 3], [2, 4], [1, 4], [1, 5], [3, 5], [5, 6], [4, 6], [6, 7], [4, 7]];
    let pins = jansen_pins(0.0);
    for (speed, seconds) in [(30.0, 2.0), (-8.0, 1.0)] {
        let mut machine = Machine::lasting(seconds);
        for (k, ends) in bars.into_iter().enumerate() {
            let name = format!("bar{k}");
            machine = machine.body(rod(&name, ends.map(|end| pins[end]), 0.02, 0.005));
            for end in ends {
                let first = bars.iter().position(|bar| bar.contains(&end)).unwrap();
                let holder = if end < 2 { "world".into() } else { format!("bar{first}") };
                let pin = hinge(&format!("pin{k}_{end}"), [&holder, &name], pins[end], Y);
                if holder != name {
                    machine = machine.joint(if end == 0 { pin.driven(speed) } else { pin });
                }
            }
        }
        let run = machine.run();
        let foot = run.path("bar9", (pins[7] - pins[6]).norm() / 2.0 * X);
        let errors =
            run["pin0_0.q"].iter().zip(foot).map(|(&q, at)| (at - jansen_pins(q)[7]).norm());
        assert_at_most(largest(errors), 1e-4);
        assert_relative(run.last("pin0_0.q"), speed * seconds, 0.01);
    }
}

#[test]
fn a_loaded_scissor_lift_rises_as_its_foot_is_drawn_in() {
    for (stages, load) in [(3, 500.0), (5, 2000.0)] {
        let (across, up) = (0.26_f64.cos() * X, 0.26_f64.sin() * Z);
        let top = f64::from(stages) * up;
        let mut machine = Machine::lasting(2.0)
            .body(lump("foot", 0.3, [1.25e-4; 3]).at(across))
            .body(lump("shoe", 0.3, [1.25e-4; 3]).at(across + top))
            .body(lump("deck", load, box_moments(load, [1.0, 0.6, 0.1])).at(0.4 * X + top))
            .joint(slider("screw", ["world", "foot"], X).driven(-0.05))
            .joint(slider("rail", ["deck", "shoe"], X));
        let [mut left, mut right] = ["world", "foot"].map(String::from);
        for k in 0..stages {
            let (low, rising, falling) =
                (f64::from(k) * up, format!("rising{k}"), format!("falling{k}"));
            machine = machine
                .body(rod(&rising, [low, low + across + up], 2.0, 0.03))
                .body(rod(&falling, [low + across, low + up], 2.0, 0.03))
                .joint(hinge(&format!("left{k}"), [&left, &rising], low, Y))
                .joint(hinge(&format!("right{k}"), [&right, &falling], low + across, Y))
                .joint(hinge(
                    &format!("mid{k}"),
                    [&rising, &falling],
                    low + (across + up) / 2.0,
                    Y,
                ));
            (left, right) = (falling, rising);
        }
        let run = machine
            .joint(hinge("top_left", [&left, "deck"], top, Y))
            .joint(hinge("top_right", [&right, "shoe"], top + across, Y))
            .run();
        let height = f64::from(stages) * (1.0 - (across.x - 0.1).powi(2)).sqrt();
        assert_relative(run.last("deck.z"), height, 1e-3);
    }
}
