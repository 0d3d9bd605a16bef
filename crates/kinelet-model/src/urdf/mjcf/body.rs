//! `<worldbody>` and its `<body>`s, as links.
//!
//! A body with several joints is a row of links, all but the last massless. Geoms that collide
//! otherwise than their body's first are on links of their own, welded to it.

use super::Document;
use super::contact::{Collider, Contacts};
use super::defaults::Layered;
use super::geom::{Form, Geom};
use super::inertia;
use super::joint::Joint;
use super::mesh::Meshes;
use super::names::{Names, name};
use crate::Error;
use crate::limits::{LINKS, MJCF_COLLIDERS};
use crate::mesh::search::Missing;
use crate::mesh::{LinkMesh, MeshSource};
use crate::urdf::tree::Tree;
use crate::urdf::{UrdfLink, Warnings};
use crate::xml::Element;
use bumpalo::Bump;
use kinelet_math::Pose;
use kinelet_robot::{Inertia, LinkJointKind};
use kinelet_shape::Part;
use std::collections::HashSet;
use std::path::PathBuf;

/// The geom groups that MuJoCo's viewer shows at first.
const SHOWN_GROUPS: f64 = 3.0;

pub(super) struct Bodies<'d> {
    /// Depth first, from the world's.
    links: Vec<UrdfLink>,
    /// The joint above each link but the world's.
    pub(super) joints: Vec<Joint<'d>>,
    pub(super) bodies: Vec<Body>,
    pub(super) colliders: Vec<Collider>,
    pub(super) body_names: Names<'d, usize>,
    pub(super) joint_names: Names<'d, usize>,
    /// Each geom's collider, if it has one.
    pub(super) geom_names: Names<'d, Option<usize>>,
    /// Each site's body, and its pose there.
    pub(super) site_names: Names<'d, (usize, Pose<f64>)>,
    pub(super) weighed_files: Vec<PathBuf>,
}

#[derive(Clone, Copy)]
pub(super) struct Body {
    pub(super) link: usize,
    /// In the world, as the file places it.
    pub(super) pose: Pose<f64>,
    /// As for a [`Collider`].
    welds: [usize; 2],
}

/// A child of a body, with the pose and the class that the `<frame>`s around it give.
struct Content<'d> {
    element: Element<'d>,
    frame: Pose<f64>,
    class: Option<&'d str>,
}

struct Reader<'r, 'd> {
    document: &'r Document<'d>,
    meshes: Meshes<'d>,
    paired: HashSet<&'d str>,
    missing: &'r mut Missing<'d>,
    warnings: &'r mut Warnings,
    out: Bodies<'d>,
    /// The links that the file does not name, each with the name that it should have.
    unnamed: Vec<(usize, String)>,
}

impl<'d> Bodies<'d> {
    /// Names that the file does not give are kept in `names`.
    pub(super) fn read(
        document: &Document<'d>,
        root: &Element<'d>,
        names: &'d Bump,
        missing: &mut Missing<'d>,
        warnings: &mut Warnings,
    ) -> Result<Self, Error> {
        let mut out = Self {
            links: vec![UrdfLink::empty("world")],
            joints: Vec::new(),
            bodies: vec![Body { link: 0, pose: Pose::IDENTITY, welds: [0; 2] }],
            colliders: Vec::new(),
            body_names: Names::new("body"),
            joint_names: Names::new("joint"),
            geom_names: Names::new("geom"),
            site_names: Names::new("site"),
            weighed_files: Vec::new(),
        };
        out.body_names.insert("world", 0);
        let (meshes, paired) = (Meshes::read(document, root)?, Contacts::paired_geoms(document));
        let mut reader =
            Reader { document, meshes, paired, missing, warnings, out, unnamed: Vec::new() };
        let mut contents = Vec::new();
        reader.gather(document.entries("worldbody"), Pose::IDENTITY, None, &mut contents)?;
        if let Some(joint) = contents.iter().find(|it| it.is_joint()) {
            return Err(joint.element.error("the world cannot have a joint; put it in a <body>"));
        }
        reader.fill(0, &contents)?;

        let Reader { mut out, unnamed, meshes, .. } = reader;
        out.weighed_files = meshes.weighed;
        out.name_the_rest(unnamed, names);
        let mass: f64 = out.links.iter().map(|link| link.inertia.mass()).sum();
        if let Some(total) = document.compiler.total_mass.filter(|_| mass > 0.0) {
            out.links
                .iter_mut()
                .for_each(|link| link.inertia = inertia::scaled(&link.inertia, total / mass));
        }
        Ok(out)
    }

    fn name_the_rest(&mut self, links: Vec<(usize, String)>, names: &'d Bump) {
        for (index, mut name) in links {
            while self.body_names.has(&name) {
                name += &format!("_{index}");
            }
            self.body_names.insert(names.alloc_str(&name), 0);
            self.links[index].name = name;
        }
        let moving = self
            .joints
            .iter_mut()
            .zip(&mut self.links[1..])
            .filter(|it| it.0.kind != LinkJointKind::Fixed);
        for (number, (joint, link)) in moving.enumerate() {
            if joint.name.is_empty() {
                let mut name = format!("joint{number}");
                while self.joint_names.has(&name) {
                    name.push('_');
                }
                joint.name = names.alloc_str(&name);
            }
            link.joint = joint.name.to_owned();
        }
    }

    pub(super) fn tree(&self, root: &Element<'d>) -> Tree<'d> {
        let mut tree = Tree::of_root(self.links[0].clone(), root);
        tree.links.extend_from_slice(&self.links[1..]);
        tree.joints.extend(self.joints.iter().map(|joint| joint.of_tree(&self.joints)));
        tree
    }
}

impl Content<'_> {
    fn is_joint(&self) -> bool {
        ["joint", "freejoint"].contains(&self.element.tag())
    }
}

impl<'d> Reader<'_, 'd> {
    /// Lists `elements`, with the children of each `<frame>` in its place.
    fn gather(
        &self,
        elements: Vec<Element<'d>>,
        frame: Pose<f64>,
        class: Option<&'d str>,
        out: &mut Vec<Content<'d>>,
    ) -> Result<(), Error> {
        for element in elements {
            if element.tag() == "frame" {
                let inner = frame * self.document.compiler.pose(&Layered::alone(&element))?;
                let class = self.document.defaults.named(&element, "childclass")?.or(class);
                self.gather(self.document.children(&element), inner, class, out)?;
            } else {
                out.push(Content { element, frame, class });
            }
        }
        Ok(())
    }

    fn add_body(
        &mut self,
        parent: usize,
        Content { element, frame, class }: &Content<'d>,
    ) -> Result<(), Error> {
        let (document, above, index) =
            (self.document, self.out.bodies[parent], self.out.bodies.len());
        let placement = *frame * document.compiler.pose(&Layered::alone(element))?;
        let (class, mut contents) =
            (document.defaults.named(element, "childclass")?.or(*class), Vec::new());
        self.gather(document.children(element), Pose::IDENTITY, class, &mut contents)?;

        let mut joints = Vec::new();
        for it in contents.iter().filter(|it| it.is_joint()) {
            let layered = document.defaults.apply(&it.element, it.class)?;
            let mut joint = Joint::read(&layered, &it.frame, &document.compiler, self.warnings)?;
            joint.name = name(&it.element)?.unwrap_or_default();
            joints.push(joint);
        }
        if let Some(free) = joints
            .iter()
            .find(|it| it.kind == LinkJointKind::Floating && (parent != 0 || joints.len() > 1))
        {
            return Err(free
                .element
                .error("a free joint must be the only joint of a child of the world"));
        }
        let welds = if joints.is_empty() { above.welds } else { [index, above.welds[0]] };
        if joints.is_empty() {
            joints.push(Joint::fixed(element, placement));
        }
        joints[0].placement = placement;
        let (given, count, mut link) = (name(element)?, joints.len(), above.link);
        let own_name = given.map_or(format!("body{index}"), str::to_owned);
        for (number, joint) in (1..).zip(joints) {
            if joint.kind != LinkJointKind::Fixed {
                self.out.joint_names.add(&joint.element, self.out.joints.len())?;
            }
            link = self.add_link(link, joint)?;
            match given {
                _ if number < count => self.unnamed.push((link, format!("{own_name}_{number}"))),
                None => self.unnamed.push((link, own_name.clone())),
                Some(name) => self.out.links[link].name = name.to_owned(),
            }
        }
        self.out.body_names.add(element, index)?;
        self.out.bodies.push(Body { link, pose: above.pose * placement, welds });
        self.fill(index, &contents)
    }

    fn add_link(&mut self, parent: usize, joint: Joint<'d>) -> Result<usize, Error> {
        if self.out.links.len() == LINKS {
            return Err(joint
                .element
                .error(format!("the model now has over {LINKS} links, the limit")));
        }
        self.out.links.push(UrdfLink { parent: Some(parent), ..UrdfLink::empty("") });
        self.out.joints.push(joint);
        Ok(self.out.links.len() - 1)
    }

    /// Gives a body its sites, inertia, geoms and children.
    fn fill(&mut self, body: usize, contents: &[Content<'d>]) -> Result<(), Error> {
        let (document, compiler) = (self.document, &self.document.compiler);
        let tagged = |tag| contents.iter().filter(move |it| it.element.tag() == tag);
        for site in tagged("site").filter(|it| it.element.attribute("name").is_some()) {
            let pose = compiler.pose(&document.defaults.apply(&site.element, site.class)?)?;
            self.out.site_names.add(&site.element, (body, site.frame * pose))?;
        }
        let mut geoms = Vec::new();
        for it in tagged("geom") {
            let layered = document.defaults.apply(&it.element, it.class)?;
            match Geom::read(layered, &it.frame, compiler, &self.meshes, self.warnings)? {
                Some(geom) => geoms.push(geom),
                None => self.out.geom_names.add(&it.element, None)?,
            }
        }
        if body != 0 {
            let given = tagged("inertial").next().map(|it| {
                Ok::<_, Error>(inertia::read(&it.element, compiler)?.transformed(&it.frame))
            });
            let inertia = self.inertia(given.transpose()?, &geoms)?;
            self.out.links[self.out.bodies[body].link].inertia =
                inertia::bounded(inertia, compiler);
        }
        let first = self.out.colliders.len();
        for geom in &geoms {
            let collider = self.add_geom(body, geom, first)?;
            self.out.geom_names.add(&geom.layered.own, collider)?;
        }
        tagged("body").try_for_each(|child| self.add_body(body, child))
    }

    fn inertia(
        &mut self,
        given: Option<Inertia<f64>>,
        geoms: &[Geom<'d>],
    ) -> Result<Inertia<f64>, Error> {
        let (compiler, mut sum) = (&self.document.compiler, Inertia::ZERO);
        for geom in geoms.iter().filter(|_| compiler.inertia_from_geoms.unwrap_or(given.is_none()))
        {
            match (geom.inertia(compiler, &mut self.meshes)?, geom.form) {
                (Some(inertia), _) => sum = sum + inertia,
                (None, Form::Mesh(name)) => {
                    self.meshes.get(name, self.missing);
                    self.warnings.add(|| {
                        geom.layered.own.error("its mesh is missing, so its body lacks that mass")
                    });
                }
                (None, _) => {}
            }
        }
        Ok(if sum.mass() > 0.0 { sum } else { given.unwrap_or(sum) })
    }

    /// Gives its collider, if it has one. Those of its body start at `first`.
    fn add_geom(
        &mut self,
        body: usize,
        geom: &Geom<'d>,
        first: usize,
    ) -> Result<Option<usize>, Error> {
        let (Body { link: own, welds, .. }, element) = (self.out.bodies[body], &geom.layered.own);
        let placed = |mesh: LinkMesh| LinkMesh { pose: geom.pose * mesh.pose, ..mesh };
        if let (Form::Mesh(name), true) = (geom.form, geom.group()? < SHOWN_GROUPS) {
            self.out.links[own]
                .visuals
                .extend(self.meshes.get(name, &mut Missing::default()).map(placed));
        }
        let is_paired = element.attribute("name").is_some_and(|name| self.paired.contains(name));
        if self.document.compiler.disables("contact")
            || (geom.surface.filter == [0; 2] && !is_paired)
        {
            return Ok(None);
        }
        if geom.is_plane() && welds[0] != 0 {
            return Err(element.error("a plane must be on a body that does not move"));
        }
        let is_alone = is_paired || geom.is_plane();
        let colliders = &self.out.colliders[first..];
        let alike = colliders.iter().position(|it| it.is_shared && it.surface == geom.surface);
        let index =
            alike.filter(|_| !is_alone).map_or(self.out.colliders.len(), |alike| first + alike);
        if index == MJCF_COLLIDERS {
            return Err(element.error(format!(
                "the model now has over {MJCF_COLLIDERS} sets of geoms that collide, the limit"
            )));
        }
        if index == self.out.colliders.len() {
            let mut link = own;
            if is_alone || colliders.iter().any(|it| it.link == own) {
                link = self.add_link(
                    own,
                    Joint::fixed(element, if geom.is_plane() { geom.pose } else { Pose::IDENTITY }),
                )?;
                self.unnamed
                    .push((link, name(element)?.map_or(format!("geom{index}"), str::to_owned)));
            }
            let (is_plane, surface) = (geom.is_plane(), geom.surface);
            self.out.colliders.push(Collider {
                link,
                is_plane,
                is_shared: !is_alone,
                body: own,
                welds,
                surface,
            });
        }
        let link = &mut self.out.links[self.out.colliders[index].link];
        match geom.form {
            Form::Primitive(_) if geom.is_plane() => {}
            Form::Primitive(shape) => link.shapes.push(Part::new(shape, geom.pose)),
            Form::Ellipsoid(axes) => {
                link.meshes.push(LinkMesh { source: MeshSource::Ellipsoid(axes), pose: geom.pose })
            }
            Form::Mesh(name) => link.meshes.extend(self.meshes.get(name, self.missing).map(placed)),
        }
        Ok(Some(index))
    }
}
