//! MJCF, MuJoCo's format. A model becomes one tree whose root link is the world, and a [`Setup`]
//! with what only a scene can use. Each module reads the part of MuJoCo's XML reference that it is
//! named for.

mod actuator;
mod body;
mod compiler;
mod contact;
mod defaults;
mod equality;
mod geom;
mod include;
mod inertia;
mod joint;
mod keyframe;
mod mesh;
mod names;
mod setup;
mod unsupported;

pub(crate) use contact::ContactFriction;
pub(crate) use setup::{Actuator, Equality, Keyframe, Setup};

use super::{Urdf, UrdfOptions, Warnings};
use crate::Error;
use crate::mesh::search::Missing;
use crate::xml::Element;
use body::Bodies;
use bumpalo::Bump;
use compiler::Compiler;
use defaults::Defaults;
use include::Includes;
use kinelet_robot::LinkJointKind;

pub(super) const GRAVITY: [f64; 3] = [0.0, 0.0, -9.81];

/// A model's elements with its includes in place, and the settings that apply to all of them.
struct Document<'d> {
    includes: &'d Includes,
    /// The children of `<mujoco>`. A section may come more than once.
    sections: Vec<Element<'d>>,
    compiler: Compiler<'d>,
    defaults: Defaults<'d>,
}

impl<'d> Document<'d> {
    fn children(&self, parent: &Element<'d>) -> Vec<Element<'d>> {
        self.includes.children(parent)
    }

    /// The children of every section with this tag.
    fn entries(&self, section: &str) -> Vec<Element<'d>> {
        let sections = self.sections.iter().filter(|it| it.tag() == section);
        sections.flat_map(|section| self.children(section)).collect()
    }
}

pub(super) fn read(root: &Element<'_>, options: &UrdfOptions) -> Result<Urdf, Error> {
    let (includes, names) = (Includes::read(root)?, Bump::new());
    let sections = includes.children(root);
    let (compiler, defaults) = (Compiler::read(&sections)?, Defaults::read(&sections, &includes)?);
    let document = Document { includes: &includes, sections, compiler, defaults };
    let (mut warnings, mut missing) = (Warnings::default(), Missing::default());
    unsupported::check(&includes, root, &mut warnings);

    let mut bodies = Bodies::read(&document, root, &names, &mut missing, &mut warnings)?;
    let untied = bodies.tree(root);
    let equalities = equality::read_all(&document, &mut bodies, options, &mut warnings)?;
    let mut actuators = actuator::read_all(&document, &mut bodies, &mut warnings)?;
    actuator::resolve_damping_ratios(&mut actuators, untied, &bodies.joints, &mut warnings)?;
    equality::pass_ranges_to_leaders(&mut bodies.joints);
    let contacts = contact::Contacts::read(&document, &bodies, &mut warnings)?;
    warnings.merge_repeats();
    // A file that says what floats is taken at its word.
    let is_free = bodies.joints.iter().any(|joint| joint.kind == LinkJointKind::Floating);
    let options = options.clone().floating_base(options.floating_base && !is_free);
    let mut urdf = Urdf::assemble(bodies.tree(root), &options, warnings, missing)?;

    for free in
        bodies.joints.iter().filter(|it| it.kind == LinkJointKind::Floating && it.damping > 0.0)
    {
        let indices =
            urdf.model::<f64>(&mut Vec::new()).find_joint(free.name).map(|it| it.velocities());
        indices
            .into_iter()
            .flatten()
            .for_each(|index| urdf.add_to_coordinate(index, [free.damping, 0.0, 0.0]));
    }

    let mut memory = Vec::new();
    let model = urdf.model::<f64>(&mut memory);
    let start = keyframe::reference(&bodies.joints, &model, actuators.len());
    let keyframes = keyframe::read_all(&document, &bodies.joints, &model, actuators.len())?;
    let actuators = actuator::attach(&actuators, &bodies.joints, &urdf);
    if let Some(first) = equalities.first() {
        let message =
            "its loops are closed in a scene, but open in torques and in generated dynamics";
        let help = "give those a [[loop]] and a [chain] in a drives file";
        urdf.warnings.extend(urdf.chain.is_none().then(|| first.0.error(message).with_help(help)));
    }
    let (gravity, timestep) = (document.compiler.gravity, document.compiler.timestep);
    let equalities = equalities.into_iter().map(|(_, equality)| equality).collect();
    urdf.setup =
        Some(Setup { gravity, timestep, start, keyframes, actuators, equalities, contacts });
    urdf.inputs.extend(includes.paths().chain(bodies.weighed_files));
    Ok(urdf)
}
