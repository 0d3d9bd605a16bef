//! The description of a scene.

use super::tree::{self, Branch};
use anyhow::Result;
use kinelet_math::{PrincipalAxes, Real};
use kinelet_model::{Scene, Simulation, Storage};
use kinelet_robot::Model;
use kinelet_world::{BodyHandle, BodyRef, JointKind, JointRef, Mobility, Pool};
use serde_json::{Value, json};
use std::collections::HashMap;
use std::fmt::{Debug, Write};

/// The most entries of a matrix whose rank is sought, which takes a few seconds.
const LARGEST_RANK: usize = 3_000_000;
/// The deepest that a line of the tree is indented.
const DEEPEST: usize = 16;

struct Description<'a, 's, T: Real> {
    scene: &'s Scene,
    simulation: &'a Simulation<'s, T>,
    /// The world, then the scene's own.
    bodies: Vec<(&'s str, BodyRef<'a, T>)>,
    /// With the places of their ends in `bodies`.
    joints: Vec<(&'s str, JointRef<'a, 's, T>, [usize; 2])>,
    tree: Vec<Branch>,
    mobility: Option<Mobility>,
}

pub(super) fn describe<T: Real>(scene: &Scene, json: bool) -> Result<String> {
    let storage = Storage::new();
    let simulation = Simulation::<T>::new(scene, &storage)?;
    let description = Description::new(scene, &simulation)?;
    Ok(if json { format!("{:#}\n", description.to_json()) } else { description.to_text()? })
}

impl<'a, 's, T: Real> Description<'a, 's, T> {
    fn new(scene: &'s Scene, simulation: &'a Simulation<'s, T>) -> Result<Self> {
        let world = simulation.world();
        let (mut bodies, mut places, mut joints) = (Vec::new(), HashMap::new(), Vec::new());
        for (name, handle) in [("world", BodyHandle::WORLD)].into_iter().chain(simulation.bodies())
        {
            places.insert(handle, bodies.len());
            bodies.push((name, world.body(handle)?));
        }
        for (name, handle) in simulation.joints() {
            let joint = world.joint(handle)?;
            joints.push((name, joint, joint.bodies().map(|body| places[&body])));
        }
        let mut roots = Vec::from_iter(0..bodies.len());
        roots.sort_by_key(|&body| bodies[body].1.mass_properties().is_some());
        let edges =
            joints.iter().enumerate().filter(|(_, joint)| joint.1.kind() != JointKind::Gear);
        let edges = edges.map(|(index, joint)| (index, joint.2));
        let tree = tree::span(bodies.len(), roots.into_iter(), edges);

        let size = Some(world.mobility_scratch_len()).filter(|&size| size <= LARGEST_RANK);
        let mobility = size.map(|size| world.mobility(&mut vec![T::ZERO; size])).transpose()?;
        Ok(Self { scene, simulation, bodies, joints, tree, mobility })
    }

    fn mass(&self) -> f64 {
        let masses = self.bodies.iter().filter_map(|body| body.1.mass_properties());
        let robots = self.robots().map(|(_, model)| wide(model.moving_mass()));
        masses.map(|mass| wide(mass.mass())).chain(robots).fold(0.0, |sum, mass| sum + mass)
    }

    fn robots(&self) -> impl Iterator<Item = (&'s str, Model<'s, T>)> {
        let model =
            |(name, robot)| Some((name, self.simulation.world().robot(robot).ok()?.model()));
        self.simulation.robots().filter_map(model)
    }

    fn room_for(&self, pool: Pool) -> usize {
        self.simulation.world().capacity().size(pool)
    }

    fn memory_bytes(&self) -> usize {
        self.simulation.world().capacity().words::<T>() * size_of::<kinelet_state::Word>()
    }

    fn to_json(&self) -> Value {
        let bodies = self.bodies[1..].iter().map(|(name, body)| {
            let mass = body.mass_properties();
            json!({
                "name": name,
                "kind": word(body.kind()),
                "mass": mass.map(|mass| wide(mass.mass())),
                "center_of_mass": mass.map(|mass| <[T; 3]>::from(mass.center_of_mass()).map(wide)),
                "inertia": mass.map(|mass| {
                    let entries = [(0, 0), (1, 1), (2, 2), (0, 1), (0, 2), (1, 2)];
                    entries.map(|entry| wide(mass.inertia()[entry]))
                }),
            })
        });
        let joints = self.joints.iter().map(|(name, joint, ends)| {
            let [a, b] = ends.map(|end| self.bodies[end].0);
            json!({ "name": name, "kind": word(joint.kind()), "a": a, "b": b })
        });
        let robots = self.robots().map(|(name, model)| {
            json!({
                "name": name,
                "moving_mass": wide(model.moving_mass()),
                "degrees_of_freedom": model.velocities(),
                "joints": Value::from_iter(model.joints().iter().map(|joint| joint.name())),
            })
        });
        let warnings = self.simulation.warnings();
        json!({
            "step": self.scene.step().seconds::<f64>(),
            "steps": self.scene.steps(),
            "precision": self.scene.precision().to_string(),
            "bodies": Value::from_iter(bodies),
            "joints": Value::from_iter(joints),
            "robots": Value::from_iter(robots),
            "colliders": self.room_for(Pool::Colliders),
            "max_contacts": self.room_for(Pool::Contacts),
            "columns": Value::from_iter(self.simulation.columns().iter().map(|it| it.name())),
            "mass": self.mass(),
            "loops": self.tree.iter().filter(|branch| branch.closes_loop).count(),
            "degrees_of_freedom": self.mobility.map(|mobility| mobility.degrees_of_freedom),
            "rows": self.mobility.map(|mobility| mobility.rows),
            "redundant_rows": self.mobility.map(|mobility| mobility.redundant_rows),
            "memory_bytes": self.memory_bytes(),
            "warnings": Value::from_iter(warnings.iter().map(ToString::to_string)),
        })
    }

    fn to_text(&self) -> Result<String> {
        let mut text = String::new();
        for branch in &self.tree {
            writeln!(text, "{}{}", "  ".repeat(branch.depth.min(DEEPEST)), self.line(branch))?;
        }
        for (name, _, ends) in self.joints.iter().filter(|joint| joint.1.kind() == JointKind::Gear)
        {
            let [a, b] = ends.map(|end| self.bodies[end].0);
            writeln!(text, "gear {name} couples {a} and {b}")?;
        }
        for (name, model) in self.robots() {
            let (freedoms, mass) = (model.velocities(), model.moving_mass());
            writeln!(text, "robot {name} ({freedoms} freedoms, {mass:.4} kg moves)")?;
            for joint in model.joints() {
                writeln!(text, "  {} {}", word(joint.kind()), joint.name())?;
            }
        }
        let scene = self.scene;
        let (steps, step) = (scene.steps(), scene.step().seconds::<f64>());
        writeln!(text, "\nrun       {steps} steps of {step} s, in {}", scene.precision())?;
        writeln!(text, "mass      {:.4} kg", self.mass())?;
        match self.mobility {
            Some(Mobility { degrees_of_freedom, rows, redundant_rows, .. }) => writeln!(
                text,
                "freedoms  {degrees_of_freedom}, under {rows} joint rows ({redundant_rows} redundant)"
            )?,
            None => writeln!(text, "freedoms  not counted: the scene has loops, and is too large")?,
        }
        if let colliders @ 1.. = self.room_for(Pool::Colliders) {
            let points = self.room_for(Pool::Contacts);
            writeln!(
                text,
                "contact   {colliders} shapes can touch, with room for {points} points"
            )?;
        }
        writeln!(text, "memory    {} bytes for the world", self.memory_bytes())?;
        for warning in self.simulation.warnings() {
            writeln!(text, "\nwarning: {warning}")?;
        }
        Ok(text)
    }

    fn line(&self, branch: &Branch) -> String {
        let (name, body) = &self.bodies[branch.node];
        let joint = branch.edge.map(|edge| &self.joints[edge]);
        let joint = joint.map(|(name, joint, _)| format!("{} {name} -> ", word(joint.kind())));
        let about = match body.mass_properties() {
            _ if branch.closes_loop => "closes a loop".to_owned(),
            Some(mass) => {
                let [a, b, c] = PrincipalAxes::new(&mass.inertia()).values.map(T::as_f64).into();
                format!("{:.4} kg, principal moments {a:.2e}, {b:.2e}, {c:.2e} kg·m²", mass.mass())
            }
            None => word(body.kind()),
        };
        format!("{}{name} ({about})", joint.unwrap_or_default())
    }
}

/// A kind as scene files spell it.
fn word(kind: impl Debug) -> String {
    format!("{kind:?}").to_lowercase()
}

/// The `f64` with the same shortest digits, so that 0.1 in `f32` is shown as 0.1.
fn wide<T: Real>(value: T) -> f64 {
    value.to_string().parse().unwrap_or(f64::NAN)
}
