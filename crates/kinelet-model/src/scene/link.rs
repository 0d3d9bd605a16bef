//! The links of robots that appear as bodies: the base, those with shapes or a `[[robot.link]]`,
//! and those that another table or a loop names.

use super::body::{Body, Kind};
use super::frame::Frame;
use super::material::{self, Groups, Surface};
use super::mjcf_contact::{self, Member};
use super::robot::Robot;
use super::settings::refuse_stray_settings;
use super::shape::{self, Meshes, Shape};
use crate::error::{excerpt, suggest};
use crate::limits::LINKS;
use crate::mesh::{Mesh, MeshSource};
use crate::source::Place;
use crate::table::Table;
use crate::{Error, UrdfLink};
use kinelet_shape::Shape as Solid;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

/// Adds a robot's links to `bodies`, and says which are colliders of an MJCF file. `named` holds
/// every name that a table gives as a body's.
pub(super) fn read_all(
    table: &Table,
    (index, robot): (usize, &mut Robot),
    named: &HashSet<&str>,
    meshes: &mut Meshes,
    bodies: &mut Vec<Body>,
) -> Result<Vec<Member>, Error> {
    let links = robot.urdf.links();
    let link_names: HashSet<_> = links.iter().map(UrdfLink::name).collect();
    let mut own = HashMap::new();
    for table in table.list("link", LINKS)? {
        refuse_stray_settings(&table)?;
        table.allow(
            &[&["name", "shape", "position", "rpy"][..], &material::KEYS, &Groups::KEYS].concat(),
        )?;
        let name = table.require("name", "\"the name of a link\"")?;
        let text = name.text()?;
        if !link_names.contains(text) {
            let error = name.error(format!("the robot has no link called {:?}", excerpt(text)));
            return Err(error.with_help(suggest(text, links.iter().map(UrdfLink::name))));
        }
        if own.insert(text, table).is_some() {
            let help = "merge the two; several shapes make a `compound`";
            return Err(name.error("this link has a table already").with_help(help));
        }
    }

    let (surface, groups) = (material::read_surface(table)?, Groups::DEFAULT.read(table)?);
    let mut memory = Vec::new();
    let model = robot.urdf.model::<f64>(&mut memory);
    let colliders =
        robot.urdf.setup.iter().flat_map(|setup| setup.contacts.colliders.iter().enumerate());
    let colliders: HashMap<_, _> =
        colliders.filter(|_| robot.uses_shapes).map(|it| (it.1.link, it)).collect();
    // A ball or free joint has no columns, so its link is recorded.
    let turning =
        model.joints().iter().filter(|joint| joint.positions().len() > joint.velocities().len());
    let turning: HashSet<_> =
        turning.filter(|_| robot.urdf.setup.is_some()).map(|joint| joint.name()).collect();
    let touching: HashSet<_> = colliders.values().map(|it| it.1.body).collect();
    let mut members = Vec::new();
    for ((frame, link), seat) in links.iter().enumerate().zip(model.frames()) {
        let (name, own) = (format!("{}/{}", robot.name, link.name()), own.get(link.name()));
        let (place, collider) = (own.unwrap_or(table).place(), colliders.get(&frame));
        let mut shape = own.map(|own| read_shape(own, meshes)).transpose()?.flatten();
        if shape.is_none() && collider.is_some_and(|it| it.1.is_plane) {
            if seat.body().is_some() {
                return Err(table
                    .error("its file has a plane, which cannot float")
                    .with_help("give its body a <freejoint>"));
            }
            shape = Some(Shape { place: place.clone(), kind: shape::Kind::Plane });
        } else if shape.is_none() && robot.uses_shapes {
            shape = of_file(link, &place, |source| {
                meshes.hull_of_link(source, table, &mut robot.warnings)
            })?;
            robot.shaped_links.extend(shape.is_some().then_some((frame, bodies.len())));
        }
        let is_named = named.contains(name.as_str())
            || robot.closures.iter().flat_map(|it| it.of.frames()).any(|end| end.index() == frame);
        let is_recorded =
            turning.contains(link.joint()) || (touching.contains(&frame) && seat.body().is_some());
        let is_base = frame == 0 && (robot.urdf.setup.is_none() || seat.body().is_some());
        if !(is_base || own.is_some() || shape.is_some() || is_named || is_recorded) {
            continue;
        }
        let given = own.map(material::read_surface).transpose()?.unwrap_or_default().or(surface);
        if let Some(&(collider, _)) = collider.filter(|_| shape.is_some()) {
            let has_groups =
                |table: &Table| Groups::KEYS.iter().any(|key| table.get(key).is_some());
            let keeps_groups = !has_groups(table) && !own.is_some_and(has_groups);
            members.push(Member {
                collider,
                body: bodies.len(),
                keeps_groups,
                keeps_friction: given.friction.is_none(),
            });
        }
        // What an MJCF file fixes in its world is scenery, which its robots' first links do touch.
        let is_scenery = robot.urdf.setup.is_some() && seat.body().is_none();
        bodies.push(Body {
            name,
            place,
            kind: if is_scenery {
                Kind::Fixed
            } else {
                Kind::Link { robot: index, frame, moves: seat.body().is_some() }
            },
            shape,
            surface: given.or(collider
                .map_or(Surface::default(), |it| mjcf_contact::surface(it.1.contact_friction()))),
            groups: own.map_or(Ok(groups), |own| groups.read(own))?,
            mass: None,
            frame: if is_scenery { Frame::of(seat.pose()) } else { Frame::default() },
            velocity: None,
            angular_velocity: None,
            linear_damping: None,
            angular_damping: None,
        });
    }
    Ok(members)
}

fn read_shape(table: &Table, meshes: &mut Meshes) -> Result<Option<Shape>, Error> {
    let shape = table.optional("shape", |shape| shape::read(shape, meshes))?;
    let offset = table.get("position").or(table.get("rpy"));
    let Some(Shape { place, kind }) = shape else {
        return offset.map_or(Ok(None), |offset| Err(offset.error("there is no `shape` to place")));
    };
    let kind = match (kind, offset) {
        (shape::Kind::Plane, _) => {
            return Err(table.source().error(&place, "a link cannot be a plane"));
        }
        (shape::Kind::Compound(_), Some(offset)) => {
            return Err(offset
                .error("a compound sits at its link's frame")
                .with_help("place its `parts`"));
        }
        (kind, None) => kind,
        (kind, Some(_)) => {
            let kind =
                if let shape::Kind::Mesh(mesh) = kind { shape::Kind::Hull(mesh) } else { kind };
            shape::Kind::Compound(vec![(
                Shape { place: place.clone(), kind },
                Frame::read(table)?.pose(),
            )])
        }
    };
    Ok(Some(Shape { place, kind }))
}

/// A link's own shapes. `hull` gives that of a mesh.
fn of_file(
    link: &UrdfLink,
    place: &Place,
    mut hull: impl FnMut(&MeshSource) -> Result<Option<Arc<Mesh>>, Error>,
) -> Result<Option<Shape>, Error> {
    let shape = |kind| Shape { place: place.clone(), kind };
    let mut parts = Vec::from_iter(link.shapes().iter().filter_map(|part| {
        let kind = match *part.shape() {
            Solid::Sphere { radius } => shape::Kind::Sphere { radius },
            Solid::Box { size } => shape::Kind::Box { size },
            Solid::Capsule { radius, length } => shape::Kind::Capsule { radius, length },
            Solid::Cylinder { radius, length } => shape::Kind::Cylinder { radius, length },
            _ => return None,
        };
        Some((shape(kind), *part.pose()))
    }));
    for mesh in &link.meshes {
        parts.extend(hull(&mesh.source)?.map(|hull| (shape(shape::Kind::Hull(hull)), mesh.pose)));
    }
    Ok((!parts.is_empty()).then(|| shape(shape::Kind::Compound(parts))))
}
