//! What in a scene is allowed, but is probably not what its author meant.

use crate::scene::body::{Amount, Body};
use crate::scene::joint::{Joint, Kind};
use crate::scene::robot::Robot;
use crate::source::Place;
use crate::{Error, Simulation};
use kinelet_math::Real;
use kinelet_world::RobotHandle;
use std::f64::consts::TAU;

/// Denser than any element, kg/m³, and lighter than air.
const DENSITIES: std::ops::RangeInclusive<f64> = 1.0..=25_000.0;
/// The most warnings of all kinds together, so that a large scene does not bury its result.
const MOST: usize = 20;

type Finding<'s> = (&'s Place, String, &'static str);

impl<'s, T: Real> Simulation<'s, T> {
    /// Up to twenty things that are suspect in the scene, each with a likely fix. Ask before the
    /// first step.
    pub fn warnings(&self) -> Vec<Error> {
        let scene = self.scene;
        let bodies = scene.bodies.iter().enumerate().flat_map(|(i, body)| self.of_body(i, body));
        let joints = scene.joints.iter().flat_map(|joint| self.of_joint(joint));
        let robots = scene
            .robots
            .iter()
            .zip(&self.robots)
            .flat_map(|(robot, &handle)| self.of_robot(robot, handle));
        let overlaps =
            scene.robots.iter().zip(&self.overlaps).filter(|(_, pairs)| !pairs.is_empty());
        let overlaps = overlaps.map(|(robot, pairs)| {
            let name = |&[a, b]: &[usize; 2]| {
                format!("{} and {}", scene.bodies[a].name, scene.bodies[b].name)
            };
            let names = Vec::from_iter(pairs.iter().map(name)).join("; ");
            let what = format!(
                "these links overlap at the start, so they never collide with each other: {names}"
            );
            (&robot.place, what, "if they should, start from a pose in which they are apart")
        });
        let findings = bodies.chain(joints).chain(robots).chain(overlaps);
        let own =
            findings.map(|(place, what, help)| scene.source.error(place, what).with_help(help));
        let of_urdfs = scene
            .robots
            .iter()
            .flat_map(|robot| {
                robot.urdf.warnings_in_scene(robot.uses_shapes).iter().chain(&robot.warnings)
            })
            .cloned();
        let notes = scene.solver.notes.iter().chain(&scene.warnings).cloned();
        own.chain(notes).chain(of_urdfs).take(MOST).collect()
    }

    fn of_robot(&self, robot: &'s Robot, handle: RobotHandle) -> Vec<Finding<'s>> {
        let Ok(model) = self.world.robot(handle).map(|it| it.model()) else { return Vec::new() };
        let leaders = model.joints().iter().filter(|joint| joint.mimic().is_none());
        let outside = leaders.filter_map(|joint| {
            let coordinate = model.coordinates().get(joint.velocities().start)?;
            let q = T::of(robot.q[coordinate.position()]);
            let what = format!("its joint {:?} starts at {q}, outside its limits", joint.name());
            (q < coordinate.lower() || q > coordinate.upper()).then_some((
                &robot.place,
                what,
                "give it a place in `q`",
            ))
        });
        outside.collect()
    }

    fn of_body(&self, index: usize, body: &'s Body) -> Vec<Finding<'s>> {
        let mut findings = Vec::new();
        if body.frame.rpy.is_some_and(|rpy| rpy.iter().any(|angle| angle.abs() > 1.01 * TAU)) {
            findings.push((&body.place, "`rpy` is over a whole turn".into(), "angles are radians"));
        }
        let (Some(mass), Ok(state)) = (&body.mass, self.world.body(self.bodies[index])) else {
            return findings;
        };
        if state.mass_properties().is_some_and(|mass| !mass.satisfies_triangle_inequality()) {
            let what =
                "one moment of inertia exceeds the sum of the others, as no real body's does";
            findings.push((&mass.place, what.into(), "check their order and units, kg·m²"));
        }
        if let Amount::Density(density) = mass.amount
            && !DENSITIES.contains(&density)
        {
            let what = format!("no solid has a density of {density} kg/m³");
            findings.push((&mass.place, what, "water is 1000, and steel 7850"));
        }
        if let Some(shape) = &body.shape
            && shape.mesh_radius() > 10.0
        {
            let what = format!("the mesh reaches {:.0} m from its origin", shape.mesh_radius());
            findings.push((&shape.place, what, "if it is in millimetres, add `scale = 0.001`"));
        }
        findings
    }

    fn of_joint(&self, joint: &'s Joint) -> Vec<Finding<'s>> {
        let mut findings = Vec::new();
        if let Some([low, high]) = joint.limits {
            let q = joint.q.unwrap_or(0.0);
            if !(low..=high).contains(&q) {
                let what = format!("it starts at {q}, outside its limits");
                findings.push((&joint.place, what, "set `q` to its coordinate at the start"));
            }
            let in_degrees = |limit: f64| limit.abs() >= 15.0 && limit % 5.0 == 0.0;
            if joint.kind == Kind::Hinge && (in_degrees(low) || in_degrees(high)) {
                findings.push((&joint.place, "its limits look like degrees".into(), "use radians"));
            }
        }
        findings
    }
}
