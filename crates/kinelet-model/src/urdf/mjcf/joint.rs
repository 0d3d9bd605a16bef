//! `<joint>` and `<freejoint>`.

use super::compiler::Compiler;
use super::defaults::Layered;
use crate::Error;
use crate::urdf::Warnings;
use crate::urdf::joint::{Effort, UrdfJoint};
use crate::xml::Element;
use kinelet_math::{Pose, Vector3, direction, rotation};
use kinelet_robot::{LinkJointDef, LinkJointKind};

const KINDS: [(&str, LinkJointKind); 4] = [
    ("hinge", LinkJointKind::Hinge),
    ("slide", LinkJointKind::Slider),
    ("ball", LinkJointKind::Ball),
    ("free", LinkJointKind::Floating),
];

/// The joint above one link, in rad and m. Equalities and actuators add to it after it is read.
pub(super) struct Joint<'d> {
    pub(super) name: &'d str,
    pub(super) element: Element<'d>,
    pub(super) kind: LinkJointKind,
    /// The link's frame in its parent's, as the file places it.
    pub(super) placement: Pose<f64>,
    /// In the link's frame.
    anchor: Vector3<f64>,
    axis: Vector3<f64>,
    /// What its coordinate reads there.
    pub(super) reference: f64,
    pub(super) range: Option<[f64; 2]>,
    pub(super) max_force: f64,
    armature: f64,
    pub(super) damping: f64,
    friction: f64,
    /// The stiffness and the rest position.
    spring: [f64; 2],
    /// The index of its leader, the multiplier and the offset.
    pub(super) mimic: Option<(usize, f64, f64)>,
    pub(super) locked: Option<f64>,
}

impl<'d> Joint<'d> {
    pub(super) fn fixed(element: &Element<'d>, placement: Pose<f64>) -> Self {
        Self {
            name: "",
            element: element.clone(),
            kind: LinkJointKind::Fixed,
            placement,
            anchor: Vector3::zeros(),
            axis: Vector3::z(),
            reference: 0.0,
            range: None,
            max_force: f64::INFINITY,
            armature: 0.0,
            damping: 0.0,
            friction: 0.0,
            spring: [0.0; 2],
            mimic: None,
            locked: None,
        }
    }

    /// `frame` is that of the `<frame>`s that it is within, in its body's.
    pub(super) fn read(
        it: &Layered<'d>,
        frame: &Pose<f64>,
        compiler: &Compiler<'_>,
        warnings: &mut Warnings,
    ) -> Result<Self, Error> {
        let is_free = it.own.tag() == "freejoint";
        let kind = it.choice("type", &KINDS)?.unwrap_or(KINDS[if is_free { 3 } else { 0 }].1);
        let unit = if kind == LinkJointKind::Slider { 1.0 } else { compiler.angle };
        let axis = direction(&it.numbers("axis")?.unwrap_or([0.0, 0.0, 1.0]).into());
        if axis.is_none() && kind.velocities() == 1 {
            return Err(it.with("axis").error("its `axis` is zero"));
        }
        let mut amount = |key: &str, flag: &str| {
            let [linear, higher @ ..] = it.leading(key, [0.0; 3])?;
            if higher != [0.0; 2] {
                warnings
                    .add(|| it.own.error(format!("only the linear term of its `{key}` is used")));
            }
            if linear < 0.0 {
                return Err(it
                    .with(key)
                    .error(format!("its `{key}` is {linear}; it must not be negative")));
            }
            Ok(if compiler.disables(flag) { 0.0 } else { linear })
        };
        let joint = Self {
            kind,
            anchor: frame.transform_point(&it.numbers("pos")?.unwrap_or_default().into()),
            axis: frame.rotation * axis.unwrap_or(Vector3::z()),
            reference: if kind.velocities() == 1 {
                it.number("ref")?.unwrap_or(0.0) * unit
            } else {
                0.0
            },
            range: it
                .range("range", "limited")?
                .filter(|_| !compiler.disables("limit"))
                .map(|range| range.map(|x| x * unit)),
            armature: amount("armature", "")?,
            damping: amount("damping", "damper")?,
            friction: amount("frictionloss", "frictionloss")?,
            spring: [amount("stiffness", "spring")?, it.number("springref")?.unwrap_or(0.0) * unit],
            ..Self::fixed(&it.own, Pose::IDENTITY)
        };
        joint.warn_of_unused(warnings);
        let forces = it.range("actuatorfrcrange", "actuatorfrclimited")?;
        Ok(Self { max_force: super::actuator::symmetric(forces, &it.own, warnings), ..joint })
    }

    fn warn_of_unused(&self, warnings: &mut Warnings) {
        let (is_ball, is_free) =
            (self.kind == LinkJointKind::Ball, self.kind == LinkJointKind::Floating);
        let settings = [
            ("range", is_ball && self.range.is_some()),
            ("stiffness", (is_ball || is_free) && self.spring[0] > 0.0),
            ("frictionloss", (is_ball || is_free) && self.friction > 0.0),
            ("armature", is_free && self.armature > 0.0),
        ];
        let unused = Vec::from_iter(settings.iter().filter(|it| it.1).map(|it| it.0));
        if !unused.is_empty() {
            let (kind, unused) = (if is_ball { "ball" } else { "free" }, unused.join("`, `"));
            warnings.add(|| {
                self.element
                    .error(format!("not supported on a {kind} joint, and left out: `{unused}`"))
            });
        }
    }

    /// As the tree has it, where `joints` are all the model's.
    pub(super) fn of_tree(&self, joints: &[Self]) -> UrdfJoint<'d> {
        let kind = match self.kind {
            LinkJointKind::Hinge if self.range.is_none() => LinkJointKind::Continuous,
            kind => kind,
        };
        // MuJoCo moves a joint by `q − ref`, so at 0 it stands `ref` short of where the file has it.
        let back = match self.kind {
            LinkJointKind::Slider => {
                Pose::new(self.anchor - self.axis * self.reference, rotation::identity())
            }
            _ => Pose::new(self.anchor, rotation::from_axis_angle(&self.axis, -self.reference)),
        };
        let mut definition = LinkJointDef::new(self.name, kind, self.axis.into());
        // A free joint's position is its body's pose in the world.
        if kind != LinkJointKind::Floating {
            definition =
                definition.origin(self.placement * back).link_frame(Pose::at(-self.anchor));
        }
        if let Some([low, high]) = self.range {
            definition = definition.limits(low, high);
        }
        if let Some(position) = self.locked {
            definition = definition.locked(position);
        }
        let (damping, friction, [stiffness, rest]) = (self.damping, self.friction, self.spring);
        let definition = definition.max_force(self.max_force).rotor_inertia(self.armature);
        UrdfJoint {
            name: self.name,
            element: self.element.clone(),
            kind,
            parent: "",
            child: "",
            definition: definition.damping(damping).friction(friction).spring(stiffness, rest),
            mimic: self
                .mimic
                .map(|(leader, multiplier, offset)| (joints[leader].name, multiplier, offset)),
            damping,
            friction,
            effort: Effort::Other,
            drive: None,
        }
    }
}
