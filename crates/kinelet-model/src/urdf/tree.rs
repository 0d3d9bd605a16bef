//! From a `<robot>` to a tree of links, with every name resolved.

use super::joint::UrdfJoint;
use super::{UrdfDrive, UrdfLink, UrdfOptions, Warnings, transmission};
use crate::Error;
use crate::error::{excerpt, suggest};
use crate::limits::{LINKS, MIMIC_DEPTH};
use crate::mesh::search::{Missing, Search};
use crate::table::{Table, Value};
use crate::xml::Element;
use kinelet_robot::{LinkDef, LinkJointDef, LinkJointKind, Model, ModelError, ModelProblem};
use std::collections::HashMap;

/// The warnings that name a likely leader, for which each searches every joint.
const SUGGESTIONS: usize = 5;
const DRIVE_KEYS: &[&str] = &[
    "joint",
    "gear_ratio",
    "torque_constant",
    "max_current",
    "max_force",
    "rotor_inertia",
    "friction",
    "encoder",
    "torque_offset",
    "coupling",
];

/// Links in depth-first order, siblings in the order of their joints in the file.
pub(super) struct Tree<'d> {
    pub(super) links: Vec<UrdfLink>,
    /// The joint above each link but the root.
    pub(super) joints: Vec<UrdfJoint<'d>>,
    elements: HashMap<&'d str, Element<'d>>,
    pub(super) robot: Element<'d>,
}

impl<'d> Tree<'d> {
    /// A root link alone, for a reader that adds the others itself.
    pub(super) fn of_root(root: UrdfLink, robot: &Element<'d>) -> Self {
        Self { links: vec![root], joints: vec![], elements: HashMap::new(), robot: robot.clone() }
    }

    pub(super) fn read(
        robot: &Element<'d>,
        missing: &mut Missing<'d>,
        warnings: &mut Warnings,
    ) -> Result<Self, Error> {
        super::xacro::check(robot, warnings)?;
        let mut search = Search::beside(&robot.source().path);
        if robot.children("link").count().max(robot.children("joint").count()) > LINKS {
            return Err(robot.error(format!("it has over {LINKS} links or joints, the limit")));
        }
        let (mut links, mut names, mut elements) = (HashMap::new(), Vec::new(), HashMap::new());
        for element in robot.children("link") {
            let (name, element) = element.named()?;
            if links
                .insert(name, UrdfLink::read(name, &element, (&mut search, missing), warnings)?)
                .is_some()
            {
                return Err(element.error("this name is a duplicate; rename one of the links"));
            }
            names.push(name);
            elements.insert(name, element);
        }

        let (mut above, mut joint_names) = (HashMap::new(), HashMap::new());
        let mut below = HashMap::<_, Vec<_>>::new();
        for element in robot.children("joint") {
            let joint = UrdfJoint::read(element, warnings)?;
            let error = |message: String| joint.element.error(message);
            if joint_names.insert(joint.name, ()).is_some() {
                return Err(error("this name is a duplicate; rename one of the joints".into()));
            }
            for (end, link) in [("parent", joint.parent), ("child", joint.child)] {
                if !links.contains_key(link) {
                    let help = match link {
                        "world" => "add <link name=\"world\"/>".to_owned(),
                        _ => suggest(link, names.iter().copied()),
                    };
                    let message = format!("its {end} link {:?} is missing", excerpt(link));
                    return Err(error(message).with_help(help));
                }
            }
            if let Some((other, _)) = above.insert(joint.child, (joint.name, joint.parent)) {
                let (child, other) = (excerpt(joint.child), excerpt(other));
                let message =
                    format!("it makes a cycle: link {child:?} is the child of joint {other:?} too");
                return Err(error(message).with_help(CUT));
            }
            below.entry(joint.parent).or_default().push(joint);
        }

        let mut roots = names.iter().copied().filter(|name| !above.contains_key(name));
        let mut tree = Self { links: vec![], joints: vec![], elements, robot: robot.clone() };
        let root = roots.next();
        if let (Some(first), Some(second)) = (root, roots.next()) {
            let message = format!("it has no parent, and nor has link {:?}", excerpt(first));
            let help = "a robot has one root; join them, with a fixed joint if need be";
            return Err(tree.elements[second].error(message).with_help(help));
        }
        let mut pending = Vec::from_iter(root.map(|root| (root, None)));
        while let Some((name, joint)) = pending.pop() {
            let (index, children) = (tree.links.len(), below.remove(name).unwrap_or_default());
            pending.extend(children.into_iter().rev().map(|j| (j.child, Some((index, j)))));
            let Some(mut link) = links.remove(name) else { continue };
            if let Some((parent, joint)) = joint {
                (link.parent, link.joint) = (Some(parent), joint.name.to_owned());
                tree.joints.push(joint);
            }
            tree.links.push(link);
        }
        if let Some(&stray) = names.iter().find(|name| links.contains_key(*name)) {
            // Climbing from a link that the root does not reach ends up going round.
            let within = names.iter().fold(stray, |link, _| above[link].1);
            let joint = excerpt(above[within].0);
            let message = format!("it is its own ancestor: joint {joint:?} is part of a cycle");
            return Err(tree.elements[within].error(message).with_help(CUT));
        }
        if tree.links.is_empty() {
            return Err(robot.error("the robot has no <link>"));
        }
        Ok(tree)
    }

    /// Applies the options to the joints.
    pub(super) fn configure(
        &mut self,
        options: &UrdfOptions,
        warnings: &mut Warnings,
    ) -> Result<(), Error> {
        let indices: HashMap<_, _> = self.joints.iter().map(|joint| joint.name).zip(0..).collect();
        if !options.ignore_mimic {
            self.refuse_deep_mimicry(&indices)?;
        }
        let mut missing = 0;
        for joint in self.joints.iter_mut().filter(|_| !options.ignore_mimic) {
            match joint.mimic {
                Some((leader, multiplier, offset)) if indices.contains_key(leader) => {
                    joint.definition = joint.definition.mimic(leader, multiplier, offset);
                }
                Some((leader, ..)) => warnings.add(|| {
                    let leader = excerpt(leader);
                    let message = format!("it mimics {leader:?}, which is missing, so it is free");
                    missing += 1;
                    match joint.element.error(message) {
                        warning if missing > SUGGESTIONS => warning,
                        warning => warning.with_help(suggest(&leader, sorted(&indices))),
                    }
                }),
                None => {}
            }
        }
        for (name, position) in &options.locked {
            let Some(&index): Option<&usize> = indices.get(name.as_str()) else {
                let message = format!("there is no joint {:?} to lock", excerpt(name));
                return Err(self.robot.error(message).with_help(suggest(name, sorted(&indices))));
            };
            self.joints[index].definition = self.joints[index].definition.locked(*position);
        }
        if options.floating_base {
            let base = &mut self.links[0].joint;
            base.push_str("floating_base");
            while indices.contains_key(base.as_str()) {
                base.push('_');
            }
        }
        Ok(())
    }

    /// A short circle of leaders is left for the model's builder to name.
    fn refuse_deep_mimicry(&self, indices: &HashMap<&str, usize>) -> Result<(), Error> {
        let leaders = self.joints.iter().map(|joint| indices.get(joint.mimic?.0).copied());
        let leaders = Vec::from_iter(leaders);
        for (joint, &first) in self.joints.iter().zip(&leaders) {
            let line = || std::iter::successors(first, |&index| leaders[index]);
            if line()
                .nth(MIMIC_DEPTH)
                .is_some_and(|last| !line().take(MIMIC_DEPTH).any(|i| i == last))
            {
                let message = format!("it mimics through over {MIMIC_DEPTH} joints, the limit");
                return Err(joint
                    .element
                    .error(message)
                    .with_help("have it mimic the first of them"));
            }
        }
        Ok(())
    }

    /// Gives joints the drives of the URDF's transmissions, then those of a drives file.
    pub(super) fn add_drives(
        &mut self,
        file: Option<&Table<'_>>,
        options: &UrdfOptions,
        warnings: &mut Warnings,
    ) -> Result<(), Error> {
        let indices: HashMap<_, _> = self.joints.iter().map(|joint| joint.name).zip(0..).collect();
        let is_single = |joint: &UrdfJoint<'_>| joint.kind.velocities() == 1;
        let follows = |joint: &UrdfJoint<'_>| {
            !options.ignore_mimic && joint.mimic.is_some_and(|mimic| indices.contains_key(mimic.0))
        };
        for holder in [self.robot.clone()].into_iter().chain(self.robot.children("ros2_control")) {
            for element in holder.children("transmission") {
                let drives = transmission::read(element.clone(), warnings);
                if let Some(drive) = drives.iter().find(|it| !indices.contains_key(it.joint())) {
                    let joint = excerpt(drive.joint());
                    let message = format!("this transmission's joint {joint:?} is missing");
                    warnings.add(|| element.error(message));
                    continue;
                }
                let own = Vec::<usize>::from_iter(drives.iter().map(|it| indices[it.joint()]));
                if own.len() > 1 && own.iter().any(|&index| follows(&self.joints[index])) {
                    warnings.add(|| element.error("it is left out: one of its joints is a mimic"));
                    continue;
                }
                // A fixed joint turns no motor.
                let moving = Vec::from_iter(own.iter().map(|&it| is_single(&self.joints[it])));
                for (mut drive, (index, &moves)) in
                    drives.into_iter().zip(own.into_iter().zip(&moving))
                {
                    drive.coupling.retain(|_| !moving.contains(&false));
                    if moves && !follows(&self.joints[index]) {
                        self.joints[index].drive = Some(drive);
                    }
                }
            }
        }

        let mut given = vec![false; self.joints.len()];
        for table in file.map_or(Ok(Vec::new()), |file| file.list("drive", LINKS))? {
            table.allow(DRIVE_KEYS)?;
            let value = table.require("joint", "\"shoulder\"")?;
            let name = value.text()?;
            let Some(&index) = indices.get(name) else {
                let error = value.error(format!("there is no joint {:?}", excerpt(name)));
                return Err(error.with_help(suggest(name, sorted(&indices))));
            };
            let mut coupling = Vec::new();
            for (other, ratio) in
                table.optional("coupling", Value::table)?.iter().flat_map(Table::entries)
            {
                let joint = indices.get(other).map(|&index| &self.joints[index]);
                if !joint.is_some_and(|it| other != name && is_single(it) && !follows(it)) {
                    let error =
                        ratio.error("it must name another hinge or slider that mimics none");
                    return Err(error.with_help(suggest(other, sorted(&indices))));
                }
                coupling.push((other.to_owned(), ratio.number()?));
            }
            let joint = &mut self.joints[index];
            if !is_single(joint) || follows(joint) {
                return Err(value.refuse("a hinge or a slider that mimics no other"));
            }
            if std::mem::replace(&mut given[index], true) {
                return Err(value.error("this joint has a [[drive]] already; merge the two"));
            }
            let mut drive = UrdfDrive::read(&table, joint)?;
            if table.get("coupling").is_some() {
                drive.coupling = coupling;
            }
            if let Some(force) = table.optional("max_force", Value::non_negative)? {
                joint.definition = joint.definition.max_force(force);
            }
            joint.definition = joint.definition.drive(&drive.drive());
            if let Some(law) = drive.friction {
                // Even a law of all zeros replaces the URDF's.
                let [friction, damping] = [law.coulomb, law.viscous].map(|[a, b]| (a + b) * 0.5);
                joint.definition = joint.definition.friction(friction).damping(damping);
            }
            joint.drive = Some(drive);
        }
        Ok(())
    }

    /// The drives of the joints that are not locked, in the order of `v`.
    pub(super) fn drives(&self, model: &Model<'_, f64>) -> Vec<UrdfDrive> {
        let drives =
            self.joints.iter().filter_map(|joint| Some((joint.name, joint.drive.as_ref()?)));
        let drives: HashMap<_, _> = drives.collect();
        let drives = model.joints().iter().filter_map(|joint| {
            let drive = UrdfDrive::clone(drives.get(joint.name())?);
            Some(UrdfDrive { coordinate: joint.velocities().start, ..drive })
        });
        drives.collect()
    }

    pub(super) fn definitions(&self, options: &UrdfOptions) -> Vec<LinkDef<'_, f64>> {
        let kind =
            if options.floating_base { LinkJointKind::Floating } else { LinkJointKind::Fixed };
        let base = LinkJointDef::new(&self.links[0].joint, kind, [0.0; 3]);
        let joints = self.joints.iter().map(|joint| joint.definition);
        let joints = [base.origin(options.base_pose)].into_iter().chain(joints);
        let links = self.links.iter().zip(joints).map(|(link, joint)| {
            let definition = LinkDef::new(&link.name, joint).inertia(link.inertia);
            link.parent.map_or(definition, |parent| definition.parent(&self.links[parent].name))
        });
        links.collect()
    }

    /// Places an error from the model's builder, which names its link or joint itself.
    pub(super) fn explain(&self, error: &ModelError<'_>) -> Error {
        let element = match error.problem {
            ModelProblem::Inertia => self.elements.get(error.name),
            _ => self.joints.iter().find(|j| j.name == error.name).map(|joint| &joint.element),
        };
        element.unwrap_or(&self.robot).error(error).with_key("")
    }
}

const CUT: &str = "a URDF is a tree; cut the loop, and close it with a [[loop]] in the drives file";

fn sorted<'d>(indices: &HashMap<&'d str, usize>) -> Vec<&'d str> {
    let mut names = Vec::from_iter(indices.keys().copied());
    names.sort_by_key(|name| indices[name]);
    names
}
