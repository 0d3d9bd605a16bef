//! A model as constant data, with a constant for each joint and frame.

use crate::Precision;
use crate::generate::Identifiers;
use kinelet_robot::{Body, Coordinate, Frame, Inertia, Joint, Model};

pub(super) struct Data<'a> {
    pub(super) model: &'a Model<'a, f64>,
    pub(super) precision: Precision,
}

impl Data<'_> {
    pub(super) fn write(&self) -> String {
        let model = self.model;
        let (precision, positions, velocities) =
            (self.precision, model.positions(), model.velocities());
        let names = joint_constants(model);
        let owners = || model.joints().iter().zip(&names).filter(|(j, _)| j.mimic().is_none());
        let index = |start: fn(&Joint<'_, f64>) -> usize| {
            let item = |(joint, name): (&Joint<'_, f64>, _)| {
                format!("pub const {name}: usize = {}; // {}", start(joint), text(joint.name()))
            };
            lines(owners().map(item))
        };
        let (in_v, in_q) = (index(|j| j.velocities().start), index(|j| j.positions().start));
        let frame_ids = frame_constants(model).into_iter().zip(model.frames()).enumerate();
        let frame_ids = lines(frame_ids.map(|(i, (name, frame))| {
            format!("pub const {name}: FrameId = FrameId::new({i}); // {}", text(frame.name()))
        }));
        let tables = [
            table("BODIES", "Body<Scalar>", model.bodies().iter().map(|body| self.body(body))),
            table(
                "COORDINATES",
                "Coordinate<Scalar>",
                model.coordinates().iter().map(|c| self.coordinate(c)),
            ),
            table("JOINTS", "Joint<'static, Scalar>", model.joints().iter().map(|j| self.joint(j))),
            table("FRAMES", "Frame<'static, Scalar>", model.frames().iter().map(|f| self.frame(f))),
        ];
        let (tables, ground) = (tables.join("\n"), self.inertia(model.ground()));
        format!(
            "\
/// What the robot is computed in.
pub type Scalar = {precision};

/// The length of `q`.
pub const POSITIONS: usize = {positions};

/// The length of `v`, `a` and `tau`.
pub const VELOCITIES: usize = {velocities};

/// Each joint's first index in `v`, `a` and `tau`. A mimic joint has none.
pub mod joints {{
{in_v}
}}

/// Each joint's first index in `q`, which differs only after a floating or ball joint.
pub mod positions {{
{in_q}
}}

/// Each link's frame.
pub mod frames {{
    use super::FrameId;

{frame_ids}
}}

/// The robot as data, for `Robot::new(MODEL, scratch)` or for a world.
pub static MODEL: Model<'static, Scalar> =
    match Model::from_parts(&BODIES, &COORDINATES, &JOINTS, &FRAMES, &GROUND) {{
        Ok(model) => model,
        Err(_) => panic!(\"this file has been edited; generate it again\"),
    }};

/// The words of scratch that `Robot::new` needs.
pub const WORDS: usize = Robot::words_for(&MODEL);

{tables}
static GROUND: Inertia<Scalar> = {ground};
"
        )
    }

    pub(super) fn numbers<const N: usize>(&self, values: [f64; N]) -> String {
        values.map(|value| literal(value, self.precision)).join(", ")
    }

    fn inertia(&self, inertia: &Inertia<f64>) -> String {
        format!("Inertia::from_parameters([{}])", self.numbers(inertia.parameters()))
    }

    fn body(&self, body: &Body<f64>) -> String {
        let at = body.placement();
        let swing =
            at.swing().map_or("None".into(), |turn| format!("Some([{}])", self.numbers(turn)));
        format!(
            "Body::from_parts(\n    {:?}, Freedom::{:?}, {}, {}, {},\n    \
             Placement::from_parts([{}], {swing}, [{}], [{}]),\n    {},\n)",
            body.parent(),
            body.freedom(),
            body.position(),
            body.velocities().start,
            self.numbers([body.multiplier()]),
            self.numbers(at.translation()),
            self.numbers(at.tilt()),
            self.numbers(at.spin()),
            self.inertia(body.inertia()),
        )
    }

    fn coordinate(&self, c: &Coordinate<f64>) -> String {
        let limits = self.numbers([c.lower(), c.upper(), c.max_speed(), c.max_force()]);
        let drive = self.numbers([c.damping(), c.friction(), c.rotor_inertia()]);
        let (kind, position) = (c.kind(), c.position());
        let spring = self.numbers([c.stiffness(), c.rest_position()]);
        let spring =
            if c.stiffness() > 0.0 { format!(".with_spring({spring})") } else { String::new() };
        format!(
            "Coordinate::from_parts(CoordinateKind::{kind:?}, {position}, [{limits}], [{drive}]){spring}"
        )
    }

    fn joint(&self, joint: &Joint<'_, f64>) -> String {
        let mimic = joint.mimic().map(|(multiplier, offset)| self.numbers([multiplier, offset]));
        let mimic = mimic.map_or("None".into(), |mimic| format!("Some(({mimic}))"));
        let (name, kind) = (text(joint.name()), joint.kind());
        let (position, velocity) = (joint.positions().start, joint.velocities().start);
        format!(
            "Joint::from_parts({name}, LinkJointKind::{kind:?}, {position}, {velocity}, {mimic})"
        )
    }

    fn frame(&self, frame: &Frame<'_, f64>) -> String {
        let (position, turn) = (frame.pose().position.data.0[0], frame.pose().rotation);
        format!(
            "Frame::from_parts({}, {:?}, Pose {{\n    position: Vector3::new({}),\n    \
             rotation: rotation::from_wxyz_unchecked({}),\n}})",
            text(frame.name()),
            frame.body(),
            self.numbers(position),
            self.numbers([turn.w, turn.i, turn.j, turn.k]),
        )
    }
}

pub(super) fn joint_constants(model: &Model<'_, f64>) -> Vec<String> {
    constants(model.joints().iter().map(Joint::name))
}

pub(super) fn frame_constants(model: &Model<'_, f64>) -> Vec<String> {
    constants(model.frames().iter().map(Frame::name))
}

fn constants<'a>(names: impl Iterator<Item = &'a str>) -> Vec<String> {
    let mut identifiers = Identifiers::default();
    names.map(|name| identifiers.unique(name).to_ascii_uppercase()).collect()
}

/// A string literal, in ASCII and on one line, so that it is safe in a comment too.
pub(super) fn text(name: &str) -> String {
    format!("\"{}\"", name.escape_default())
}

/// Lines within a block.
pub(super) fn lines(items: impl Iterator<Item = String>) -> String {
    indent(&Vec::from_iter(items).join("\n"), 4)
}

fn table(name: &str, item: &str, items: impl ExactSizeIterator<Item = String>) -> String {
    let count = items.len();
    format!("static {name}: [{item}; {count}] = [\n{}\n];\n", lines(items.map(|item| item + ",")))
}

/// The shortest literal that gives `value`, rounded to `precision`.
pub(super) fn literal(value: f64, precision: Precision) -> String {
    match precision {
        Precision::F32 => format!("{:?}", value as f32),
        Precision::F64 => format!("{value:?}"),
    }
    .replace("inf", "Scalar::INFINITY")
}

pub(super) fn indent(text: &str, spaces: usize) -> String {
    let lines = text.lines().map(|line| format!("{:spaces$}{line}", "").trim_end().to_owned());
    Vec::from_iter(lines).join("\n")
}
