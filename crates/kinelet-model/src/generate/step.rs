//! What a generated scene does before and after its world's step, as [`Simulation`] does it.
//!
//! [`Simulation`]: crate::Simulation

use super::Identifiers;
use crate::build::Builder;
use crate::build::staged::real;
use crate::columns::{JOINT_POSITION, Quantity};
use crate::columns::{of_body, of_contact, of_coupler, of_energy, of_joint, of_robot};
use crate::scene::control::Action;
use crate::scene::input::Signal;
use kinelet_math::Real;

const NOW: &str = "let (world, time) = (&self.world, self.world.time());";

/// The fields under which a generated scene keeps each kind of thing, in the file's order.
pub(super) struct Fields {
    pub(super) bodies: Vec<String>,
    pub(super) joints: Vec<String>,
    pub(super) springs: Vec<String>,
    pub(super) robots: Vec<String>,
    pub(super) couplers: Vec<String>,
    pub(super) measures: Vec<String>,
}

impl Fields {
    pub(super) fn of(scene: &crate::Scene) -> Self {
        fn unique<V>(items: &[V], name: fn(&V) -> &String) -> Vec<String> {
            let mut identifiers = Identifiers::default();
            items.iter().map(|item| identifiers.unique(name(item))).collect()
        }
        Self {
            bodies: unique(&scene.bodies, |it| &it.name),
            joints: unique(&scene.joints, |it| &it.name),
            springs: unique(&scene.springs, |it| &it.name),
            robots: unique(&scene.robots, |it| &it.name),
            couplers: unique(&scene.couplers, |it| &it.name),
            measures: unique(&scene.measures, |it| &it.name),
        }
    }
}

/// The statements for the scene's [`Action`]s.
pub(super) fn control<T: Real>(built: &Builder<'_, T>, fields: &Fields) -> Vec<String> {
    let mut lines = Vec::new();
    for &action in &built.scene.actions {
        match action {
            Action::DriveJoint { input, joint } => {
                let joint = format!("self.joints.{}", fields.joints[joint]);
                lines.extend(setpoint(built, fields, input));
                lines.push(format!("input::drive_joint(&mut self.world, {joint}, setpoint)?;"));
            }
            Action::CompensateGravity { robot } => {
                let name = &fields.robots[robot];
                let zeros = |length| format!("&mut [0.0; models::{name}::{length}]");
                let arguments = format!("&mut self.world, self.robots.{name}, scratch, q, tau");
                lines.extend([
                    format!("let scratch = &mut [Word::UNINIT; models::{name}::WORDS];"),
                    format!("let (q, tau) = ({}, {});", zeros("POSITIONS"), zeros("VELOCITIES")),
                    format!("gravity::compensate({arguments})?;"),
                ]);
            }
            Action::DriveRobot { input, robot, coordinate, adds_gravity } => {
                let joint = format!("(self.robots.{}, {coordinate})", fields.robots[robot]);
                let gravity = if adds_gravity { &format!("tau[{coordinate}]") } else { "0.0" };
                let arguments = format!("&mut self.world, {joint}, setpoint, {gravity}");
                lines.extend(setpoint(built, fields, input));
                lines.push(format!("input::drive_robot({arguments})?;"));
            }
            Action::FollowPath { coupler } => {
                let path = &built.paths[coupler].as_ref().expect("the scene gives it a path").code;
                let coupler = format!("&mut self.couplers.{}", fields.couplers[coupler]);
                lines.push(format!("path::follow({coupler}, {path}, self.world.time(), STEP)?;"));
            }
        }
    }
    lines
}

/// The statements that bind an input's `setpoint`.
fn setpoint<T: Real>(built: &Builder<'_, T>, fields: &Fields, input: usize) -> [String; 2] {
    let signals =
        [0, 1, 2].map(|k| match (&built.scene.inputs[input].signals[k], &built.tracks[input][k]) {
            (&Some(Signal::Column(of)), _) => {
                format!("Some({}.with_rate())", operand::<T>(of, fields))
            }
            (_, Some(track)) => format!("Some({}.during(time, STEP))", track.code),
            _ => "None".into(),
        });
    [NOW.into(), format!("let setpoint = [{}];", signals.join(", "))]
}

/// The couplers as one component: pairs within pairs, since tuples are components only up to eight.
pub(super) fn lent(names: &[String]) -> String {
    match names {
        [] => "()".into(),
        [name] => format!("&mut self.couplers.{name}"),
        _ => {
            let (left, right) = names.split_at(names.len() / 2);
            format!("({}, {})", lent(left), lent(right))
        }
    }
}

/// The statements that bring every measure to the present.
pub(super) fn measure<T: Real>(built: &Builder<'_, T>, fields: &Fields) -> Vec<String> {
    let mut lines = vec![NOW.to_owned()];
    lines.extend((0..built.sensors.len()).map(|i| format!("self.sensor_{i}.sample(world, STEP);")));
    for (measure, name) in built.scene.measures.iter().zip(&fields.measures) {
        let operands = Vec::from_iter(measure.of.iter().map(|&of| operand::<T>(of, fields)));
        match &operands[..] {
            [] => {}
            [only] => lines.push(format!("*self.measures.{name}.operand_mut() = {only};")),
            _ => lines.extend([
                format!("let operands = ({});", operands.join(", ")),
                format!("let (left, right) = self.measures.{name}.operands_mut();"),
                "(*left, *right) = operands;".into(),
            ]),
        }
        lines.push(format!(
            "self.refused = self.refused.or(self.measures.{name}.update(time).err());"
        ));
    }
    lines
}

fn operand<T: Real>(quantity: Quantity, fields: &Fields) -> String {
    let Fields { bodies, joints, robots, couplers, measures, .. } = fields;
    let (bindings, value) = match quantity {
        Quantity::Measure(i) => return format!("Tap::of(&self.measures.{})", measures[i]),
        Quantity::Time => return "Tap::real(time.seconds())".into(),
        Quantity::Sensor(i, k) => return format!("Tap::real(self.sensor_{i}.reading[{k}])"),
        Quantity::Energy(k) => return format!("Tap::real({})", of_energy::CODE[k]),
        Quantity::TimeOfExtreme(i) => {
            (String::new(), format!("self.measures.{}.time()?.seconds()", measures[i]))
        }
        Quantity::Body(i, k) => (
            format!("let body = world.body(self.bodies.{}).ok()?;", bodies[i]),
            of_body::CODE[k].into(),
        ),
        Quantity::LinkVelocity(i, axis, center) => (
            format!("let body = world.body(self.bodies.{}).ok()?;", bodies[i]),
            format!(
                "body.point_velocity({}).{}",
                crate::build::staged::vector::<T>(center).code,
                ["x", "y", "z"][axis]
            ),
        ),
        Quantity::Contact(i, k) => {
            (format!("let body = self.bodies.{};", bodies[i]), of_contact::CODE[k].into())
        }
        Quantity::Joint(i, JOINT_POSITION) => {
            let joint = format!("world.joint(self.joints.{}).ok()", joints[i]);
            return format!("Tap::of_joint({joint}.map(|it| it.coordinate()))");
        }
        Quantity::Joint(i, k) => (
            format!("let joint = world.joint(self.joints.{}).ok()?;", joints[i]),
            of_joint::CODE[k].into(),
        ),
        Quantity::Coupler(i, k) => {
            (format!("let coupler = &self.couplers.{};", couplers[i]), of_coupler::CODE[k].into())
        }
        Quantity::Robot { robot, entry, index, multiplier, offset } => (
            format!(
                "let (robot, index) = (world.robot(self.robots.{}).ok()?, {index});",
                robots[robot]
            ),
            format!(
                "{} * {} + {}",
                of_robot::CODE[entry],
                real::<T>(multiplier).code,
                real::<T>(offset).code
            ),
        ),
    };
    format!("Tap::real((|| {{ {bindings} Some({value}) }})().unwrap_or(Scalar::NAN))")
}
