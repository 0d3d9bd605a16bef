//! What slides past flush shapes, or falls between them, feels no contact that is not there.

use super::*;

/// Tiles of 0.1 m whose tops are level at z = 0, as separate bodies and as one compound.
fn tilings(friction: f64) -> [Vec<Table>; 2] {
    let (tile, places) =
        (cuboid([0.1, 0.2, 0.02]), (0..8).map(|k| [0.1 * f64::from(k), 0.0, -0.01]));
    let parts = Vec::from_iter(places.clone().map(|place| tile.clone().at(place)));
    let separate =
        places.enumerate().map(|(k, at)| fixed(&format!("tile{k}"), tile.clone()).at(at));
    let compound = fixed("tiles", Table::of("kind", "compound").with("parts", parts));
    [
        separate.map(|it| it.with("friction", friction)).collect(),
        vec![compound.with("friction", friction)],
    ]
}

#[test]
fn a_box_slides_over_level_tiles_as_over_one_slab() {
    for (speed, friction, side, yaw) in
        [(2.0, 0.2, 0.04, 0.0), (5.0, 0.5, 0.07, 0.5), (0.5, 0.0, 0.01, 0.0)]
    {
        for tiles in tilings(friction) {
            let block = solid("box", cuboid([side; 3]), 0.2).at(side / 2.0 * Z).moving(speed * X);
            let run = tiles
                .into_iter()
                .fold(Machine::lasting(0.5 / speed), Machine::body)
                .body(block.with("friction", friction).with("rpy", yaw * Z))
                .run();
            assert_relative(run.last("box.vx"), speed - friction * G * 0.5 / speed, 1e-3);
            assert_at_most(largest(run["box.z"].iter().map(|z| z - side / 2.0)), 1e-4);
        }
    }
}

#[test]
fn a_ball_rolls_over_level_tiles_without_loss() {
    for tiles in tilings(0.5) {
        let ball =
            solid("ball", sphere(0.02), 0.1).at(0.02 * Z).moving(2.0 * X).spinning(100.0 * Y);
        let run = tiles.into_iter().fold(Machine::lasting(0.3), Machine::body).body(ball).run();
        assert_relative(run.last("ball.vx"), 2.0, 1e-3);
        assert_at_most(largest(run["ball.z"].iter().map(|z| z - 0.02)), 1e-4);
    }
}

#[test]
fn a_centred_peg_falls_freely_to_the_bottom_of_its_hole() {
    // A peg of 10 mm by 40 mm, and a square hole 30 mm deep with 50 µm of clearance.
    for shape in [cylinder(0.005, 0.04), cuboid([0.01, 0.01, 0.04])] {
        for above in [0.001, 0.045, 0.3] {
            let mut machine = Machine::lasting(0.3).body(floor(0.5));
            for (k, side) in [X, Y, -X, -Y].into_iter().enumerate() {
                let wall = fixed(&format!("wall{k}"), cuboid([0.02, 0.02, 0.03]));
                machine = machine.body(wall.at(0.015025 * side + 0.015 * Z).with("friction", 0.2));
            }
            let run = machine
                .body(
                    solid("peg", shape.clone(), 0.03).at((0.05 + above) * Z).with("friction", 0.2),
                )
                .table("force", Table::of("body", "peg").with("force", -Z))
                .run();
            let last_free = ((2.0 * (0.03 + above) / (G + 1.0 / 0.03)).sqrt() / STEP) as usize - 1;
            let speed = (G + 1.0 / 0.03) * last_free as f64 * STEP;
            assert_relative(run["peg.vz"][last_free], -speed, 1e-3);
            assert_near(run.last("peg.z"), 0.02, 1e-5);
        }
    }
}

#[test]
fn a_follower_rides_an_eccentric_cam() {
    for (speed, preload) in [(3000.0 * RPM, 50.0), (-600.0 * RPM, 5.0)] {
        let (offset, mass) = (0.004, 0.05);
        let cam = solid("cam", cylinder(0.02, 0.01), 0.1).at(-offset * Z).with("rpy", UPRIGHT);
        let run = Machine::lasting(5.0 * TAU / speed.abs())
            .body(cam.spinning(speed * Y).moving(-offset * speed * X).with("friction", 0.0))
            .body(solid("follower", cuboid([0.04, 0.02, 0.01]), mass).at(0.021 * Z))
            .joint(hinge("shaft", ["world", "cam"], ORIGIN, Y).driven(speed))
            .joint(slider("guide", ["world", "follower"], Z).with("force", -preload))
            .run();
        for (lift, angle) in run["guide.q"].iter().zip(&run["shaft.q"]) {
            assert_near(*lift, offset * (1.0 - angle.cos()), 0.01 * 2.0 * offset);
        }
        let peak = preload + mass * (G + offset * speed * speed);
        assert_relative(largest(&run["follower.contact_fz"][5..]), peak, 0.01);
    }
}
