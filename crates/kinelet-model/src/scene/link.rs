//! The links of robots that appear as bodies: the base, those with shapes or a `[[robot.link]]`,
//! and those that another table or a loop names.

use super::body::{Body, Frame, Kind};
use super::material::{self, Groups};
use super::robot::Robot;
use super::shape::{self, Meshes, Shape};
use crate::error::{excerpt, suggest};
use crate::limits::LINKS;
use crate::source::Place;
use crate::table::{Table, Value};
use crate::{Error, UrdfLink};
use kinelet_shape::{Part, Shape as Solid};
use std::collections::{HashMap, HashSet};

/// `named` holds every name that a table gives as a body's.
pub(super) fn read_all(
    table: &Table,
    (index, robot): (usize, &Robot),
    named: &HashSet<&str>,
    meshes: &mut Meshes,
) -> Result<Vec<Body>, Error> {
    let links = robot.urdf.links();
    let link_names: HashSet<_> = links.iter().map(UrdfLink::name).collect();
    let mut own = HashMap::new();
    for table in table.list("link", LINKS)? {
        super::refuse_stray_settings(&table)?;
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

    let uses_urdf = table.optional("urdf_shapes", Value::flag)?.unwrap_or(false);
    let (surface, groups) = (material::read_surface(table)?, Groups::DEFAULT.read(table)?);
    let mut memory = Vec::new();
    let frames = robot.urdf.model::<f64>(&mut memory).frames();
    let mut bodies = Vec::new();
    for (frame, link) in links.iter().enumerate() {
        let (name, own) = (format!("{}/{}", robot.name, link.name()), own.get(link.name()));
        let place = own.unwrap_or(table).place();
        let given = own.map(|own| read_shape(own, meshes)).transpose()?.flatten();
        let shape = given.or_else(|| uses_urdf.then(|| of_urdf(link.shapes(), &place))?);
        let is_named = named.contains(name.as_str())
            || robot.ties.iter().flat_map(|tie| tie.of.frames()).any(|end| end.index() == frame);
        if frame == 0 || own.is_some() || shape.is_some() || is_named {
            bodies.push(Body {
                name,
                place,
                kind: Kind::Link { robot: index, frame, moves: frames[frame].body().is_some() },
                shape,
                surface: own
                    .map(material::read_surface)
                    .transpose()?
                    .unwrap_or_default()
                    .or(surface),
                groups: own.map_or(Ok(groups), |own| groups.read(own))?,
                mass: None,
                frame: Frame::default(),
                velocity: None,
                angular_velocity: None,
                linear_damping: None,
                angular_damping: None,
            });
        }
    }
    Ok(bodies)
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

fn of_urdf(parts: &[Part<'static, f64>], place: &Place) -> Option<Shape> {
    let shape = |kind| Shape { place: place.clone(), kind };
    let parts = Vec::from_iter(parts.iter().filter_map(|part| {
        let kind = match *part.shape() {
            Solid::Sphere { radius } => shape::Kind::Sphere { radius },
            Solid::Box { size } => shape::Kind::Box { size },
            Solid::Capsule { radius, length } => shape::Kind::Capsule { radius, length },
            Solid::Cylinder { radius, length } => shape::Kind::Cylinder { radius, length },
            _ => return None,
        };
        Some((shape(kind), *part.pose()))
    }));
    (!parts.is_empty()).then(|| shape(shape::Kind::Compound(parts)))
}
