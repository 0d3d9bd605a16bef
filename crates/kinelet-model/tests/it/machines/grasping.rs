//! Grippers hold what friction lets them hold, and stop on it.

use super::solid::Solid;
use super::*;
use kinelet_model::Scene;

/// Two flat fingers, on a palm that may rise, at the sides of a part that stands on the floor.
#[derive(Clone, Copy)]
pub(super) struct Grasp {
    pub(super) part: Solid,
    pub(super) mass: f64,
    pub(super) finger_mass: f64,
    /// Of each finger, N.
    pub(super) force: f64,
    pub(super) friction: f64,
    /// The palm's speed, from the start.
    pub(super) lift: f64,
    /// The fingers' distance from the part, which they close at 0.1 m/s.
    pub(super) gap: f64,
    /// The turn of it all about the vertical.
    pub(super) yaw: f64,
}

impl Grasp {
    fn of_cube(side: f64, mass: f64, force: f64) -> Self {
        let part = Solid::Box([side; 3]);
        Self { part, mass, finger_mass: 0.1, force, friction: 0.8, lift: 0.1, gap: 0.0, yaw: 0.0 }
    }

    pub(super) fn machine(&self) -> Machine {
        let [half_width, half_depth, half_height] =
            [X, Y, Z].map(|axis| self.part.support(axis).dot(&axis));
        let place = |body: Table, at: Vector| {
            body.at(at).with("rpy", self.yaw * Z).with("friction", self.friction)
        };
        let mut machine = Machine::lasting(0.5)
            .body(floor(0.5))
            .body(lump("palm", 0.5, [1e-3; 3]).at(6.0 * half_height * Z))
            .body(place(solid("part", self.part.shape(), self.mass), half_height * Z))
            .joint(slider("lift", ["world", "palm"], Z).driven(self.lift));
        for (name, side) in [("left", -1.0), ("right", 1.0)] {
            let out = Rotation::new(self.yaw * Z) * (side * X);
            let pad = cuboid([0.01, 3.0 * half_depth, 4.0 * half_height]);
            let at = (half_width + 0.005 + self.gap) * out + 2.1 * half_height * Z;
            let slide = slider(name, ["palm", name], -out);
            machine = machine.body(place(solid(name, pad, self.finger_mass), at)).joint(
                if self.gap > 0.0 {
                    slide.driven_with(0.1, self.force)
                } else {
                    slide.with("force", self.force)
                },
            );
        }
        machine
    }

    /// How far the part slips while friction brings it up to the palm's speed.
    pub(super) fn expected_slip(&self) -> f64 {
        self.lift * self.lift / 2.0 / (2.0 * self.friction * self.force / self.mass - G)
    }
}

/// How much less the part has risen than the palm.
pub(super) fn slip(run: &Record) -> f64 {
    run.last("lift.q") - (run.last("part.z") - run["part.z"][0])
}

/// How far the fingers ever get into the part, together.
pub(super) fn pinch(run: &Record, gap: f64) -> f64 {
    largest(run["left.q"].iter().zip(&run["right.q"]).map(|(a, b)| (a + b - 2.0 * gap).max(0.0)))
}

#[test]
fn a_heavy_cube_slips_until_it_has_the_grippers_speed_and_is_then_held_unturned() {
    for (side, mass, force, yaw) in [(0.05, 1.0, 10.0, 0.0), (0.12, 15.0, 130.0, 0.7)] {
        let grasp =
            Grasp { finger_mass: 0.05, lift: 0.2, yaw, ..Grasp::of_cube(side, mass, force) };
        let run = grasp.machine().run();
        assert_near(slip(&run), grasp.expected_slip(), 5e-4);
        let rotations = run.rotations("part");
        assert_at_most(largest(rotations.iter().map(|it| it.angle_to(&rotations[0]))), 0.01);
    }
}

#[test]
fn a_grip_too_weak_for_the_weight_leaves_the_cube_on_the_floor() {
    let run = Grasp::of_cube(0.05, 1.0, 0.95 * G / 1.6).machine().run();
    assert_at_most(run.travel("part"), 1e-4);
}

#[test]
fn strong_fingers_stop_on_a_light_part() {
    let closing =
        |mass, force| Grasp { gap: 0.005, lift: 0.0, ..Grasp::of_cube(0.02, mass, force) };
    for grasp in [
        Grasp::of_cube(0.02, 0.002, 20.0),
        Grasp::of_cube(0.005, 2e-4, 50.0),
        closing(0.01, 40.0),
        Grasp { part: Solid::Sphere(0.01), yaw: 2.0, ..closing(0.001, 100.0) },
    ] {
        let run = grasp.machine().run();
        assert_at_most(pinch(&run, grasp.gap), 2e-5);
        assert_near(run.last("left.q") + run.last("right.q"), 2.0 * grasp.gap, 2e-5);
        assert_near(slip(&run), 0.0, 2e-4);
    }
}

#[test]
#[ignore = "needs KINELET_ROBOTS"]
fn a_linkage_gripper_stops_on_its_object() {
    let Some(folder) = std::env::var_os("KINELET_ROBOTS").filter(|it| !it.is_empty()) else {
        return println!("skipped: needs KINELET_ROBOTS");
    };
    let text = include_str!("../../../../../benches/scenes/gripper.toml").replace("../robots/", "");
    let scene = Scene::parse(&text, std::path::Path::new(&folder).join("gripper.toml")).unwrap();
    let run = Record::of(&scene, text, &|_| false);
    assert_eq!(run.trouble(), None);
    // MuJoCo, whose loops give a little, stops at 0.47 rad. With nothing to hold it reaches 0.8.
    assert_near(run.last("hand/right_driver_joint.q"), 0.45, 0.03);
    assert_at_most(largest(&run["box.depth"]), 2e-4);
}
