//! A robot's names and constants as C.

use crate::generate::model::{frame_constants, joint_constants, text};
use crate::generate::robot::listing::Language;
use crate::generate::robot::skeleton::path;
use crate::urdf::FrictionLaw;
use crate::{Urdf, UrdfDrive};
use kinelet_robot::{Body, Coordinate, EncoderSide, Frame, Freedom, Joint, Model};

/// What fills the gap of this `name`, if it is one for constants. Theirs start with `prefix`.
pub(super) fn write(
    name: &str,
    urdf: &Urdf,
    model: &Model<'_, f64>,
    prefix: &str,
) -> Option<String> {
    let joints = |kind: &str, start: fn(&Joint<'_, f64>) -> usize| {
        let named = model.joints().iter().zip(joint_constants(model));
        lines(named.filter(|(joint, _)| joint.mimic().is_none()).map(|(joint, name)| {
            format!("{prefix}{kind}_{name} = {}, // {}", start(joint), text(joint.name()))
        }))
    };
    let bodies = model.bodies().iter();
    Some(match name {
        "name" => text(urdf.name()),
        "gravity" => numbers(&urdf.gravity()),
        "positions" => model.positions().to_string(),
        "velocities" => model.velocities().to_string(),
        "joint_names" => joints("JOINT", |joint| joint.velocities().start),
        "position_names" => joints("POSITION", |joint| joint.positions().start),
        "frame_names" => {
            let named = model.frames().iter().zip(frame_constants(model)).enumerate();
            lines(named.map(|(i, (frame, name))| {
                format!("{prefix}FRAME_{name} = {i}, // {}", text(frame.name()))
            }))
        }
        "depth" => (0..bodies.len()).map(|body| path(model, body).len()).max()?.to_string(),
        "bodies" => lines(bodies.map(body)),
        "frames" => lines(model.frames().iter().map(frame)),
        "coordinates" => {
            let each = model.coordinates().iter().zip(urdf.torque_offsets());
            lines(each.map(|(c, offset)| {
                numbers(&[c.damping(), c.friction(), c.rotor_inertia(), offset]) + ","
            }))
        }
        "couplings" => {
            let couplings = urdf.couplings().into_iter();
            let couplings =
                couplings.map(|c| format!("{{{}, {}, {}}},", c.motor, c.joint, list(&[c.ratio])));
            lines(couplings.chain(["{-1, 0, 0.0f},".to_owned()]))
        }
        "springs" => {
            let sprung = model.coordinates().iter().enumerate().filter(|it| it.1.stiffness() > 0.0);
            let springs = sprung.map(|(i, c)| {
                format!("{{{i}, {}, {}}},", c.position(), list(&[c.stiffness(), c.rest_position()]))
            });
            lines(springs.chain(["{-1, 0, 0.0f, 0.0f},".to_owned()]))
        }
        "frictions" => lines(urdf.frictions.iter().map(friction)),
        "drives" => lines((0..model.velocities()).map(|index| {
            let found = urdf.drives().iter().find(|drive| drive.coordinate() == index);
            let none = || format!("{{{}, 0, 0, 0}},", list(&[0.0; 7]));
            found.map_or_else(none, |given| drive(given, &model.coordinates()[index]))
        })),
        "quaternions" => {
            let floating = bodies.filter(|body| body.freedom() == Freedom::Floating);
            String::from_iter(floating.map(|body| format!("{}, ", body.position() + 3))) + "-1"
        }
        _ => return None,
    })
}

fn body(body: &Body<f64>) -> String {
    let components = match body.freedom() {
        Freedom::Hinge => "5, 5",
        Freedom::Slider => "2, 2",
        _ => "0, 5",
    };
    let (parent, multiplier) = (index(body.parent()), list(&[body.multiplier()]));
    format!("{{{parent}, {}, {components}, {multiplier}}},", body.velocities().start)
}

fn frame(frame: &Frame<'_, f64>) -> String {
    let (position, turn) = (numbers(frame.pose().position.as_slice()), frame.pose().rotation);
    let rotation = numbers(&[turn.w, turn.i, turn.j, turn.k]);
    format!("{{{}, {{{position}, {rotation}}}}}, // {}", index(frame.body()), text(frame.name()))
}

fn friction(law: &FrictionLaw) -> String {
    let pairs = [law.coulomb, law.viscous, law.load_ratio].map(|pair| numbers(&pair)).join(", ");
    format!("{{{pairs}, {}}},", list(&[law.stribeck[0], law.stribeck[1], law.smoothing]))
}

fn drive(given: &UrdfDrive, coordinate: &Coordinate<f64>) -> String {
    // The factors are rounded as the Rust rounds them.
    let drive = given.drive::<f32>();
    let (per_count, count, position) = match given.encoder {
        Some((_, count, position)) => (drive.resolution().into(), count, position),
        None => (0.0, 0, 0.0),
    };
    let (counts, is_shared) = match given.encoder {
        Some((EncoderSide::Motor(counts), ..)) => (counts, !given.coupling.is_empty()),
        Some((EncoderSide::Joint(counts), ..)) => (counts, false),
        _ => (0.0, false),
    };
    // Fewer than three counts show no direction.
    let counts = counts.abs() as f32;
    let is_absolute = counts.fract() == 0.0 && (3.0..i64::MAX as f32).contains(&counts);
    let turn_counts = if is_absolute { counts as i64 } else { 0 };
    let (per_ampere, max_torque) = (drive.torque(1.0).into(), drive.max_force().into());
    let (lower, upper) = (coordinate.lower(), coordinate.upper());
    let values = [per_ampere, given.max_current, max_torque, per_count, position, lower, upper];
    let values = list(&values.map(|value| value.clamp(f32::MIN.into(), f32::MAX.into())));
    let count = if count == i64::MIN { "INT64_MIN".to_owned() } else { count.to_string() };
    let (is_shared, name) = (u8::from(is_shared), text(given.joint()));
    format!("{{{values}, {is_shared}, {count}, {turn_counts}}}, // {name}")
}

fn index(body: Option<usize>) -> String {
    body.map_or_else(|| "-1".to_owned(), |body| body.to_string())
}

fn list(values: &[f64]) -> String {
    Vec::from_iter(values.iter().map(|&value| Language::C.constant(value))).join(", ")
}

fn numbers(values: &[f64]) -> String {
    format!("{{{}}}", list(values))
}

fn lines(items: impl Iterator<Item = String>) -> String {
    Vec::from_iter(items).join("\n")
}
