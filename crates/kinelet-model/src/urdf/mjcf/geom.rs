//! `<geom>`.

use super::compiler::{Compiler, from_z_axis};
use super::contact::Surface;
use super::defaults::Layered;
use super::inertia;
use super::mesh::Meshes;
use crate::Error;
use crate::urdf::Warnings;
use kinelet_math::{Pose, Vector3, norm};
use kinelet_robot::Inertia;
use kinelet_shape::Shape;

pub(super) struct Geom<'d> {
    pub(super) layered: Layered<'d>,
    pub(super) form: Form<'d>,
    /// In its body's frame.
    pub(super) pose: Pose<f64>,
    pub(super) surface: Surface,
}

#[derive(Clone, Copy)]
pub(super) enum Form<'d> {
    /// A sphere, capsule, cylinder, box or plane.
    Primitive(Shape<'static, f64>),
    /// By its half axes.
    Ellipsoid([f64; 3]),
    /// By the name of its asset.
    Mesh(&'d str),
}

impl<'d> Geom<'d> {
    /// `frame` is that of the `<frame>`s that it is within. `None` for a kind that is left out.
    pub(super) fn read(
        it: Layered<'d>,
        frame: &Pose<f64>,
        compiler: &Compiler<'_>,
        meshes: &Meshes<'d>,
        warnings: &mut Warnings,
    ) -> Result<Option<Self>, Error> {
        let kinds =
            ["sphere", "capsule", "cylinder", "box", "ellipsoid", "plane", "mesh", "hfield", "sdf"];
        let kind = it.choice("type", &kinds.map(|kind| (kind, kind)))?.unwrap_or("sphere");
        let (mut pose, mut size) = (compiler.pose(&it)?, it.leading("size", [0.0; 3])?);
        if let Some([a, b, c, x, y, z]) = it.numbers("fromto")? {
            let (from, to) = (Vector3::new(a, b, c), Vector3::new(x, y, z));
            let turn = from_z_axis(&(from - to))
                .ok_or_else(|| it.own.error("the two ends of `fromto` are one point"))?;
            pose = Pose::new((from + to) / 2.0, turn);
            size = match kind {
                "capsule" | "cylinder" => [size[0], norm(&(to - from)) / 2.0, 0.0],
                "box" | "ellipsoid" => [size[0], size[0], norm(&(to - from)) / 2.0],
                _ => {
                    return Err(it
                        .own
                        .error("`fromto` is for a capsule, cylinder, box or ellipsoid"));
                }
            };
        }
        let is_fitted = kind != "mesh" && it.text("mesh").is_some_and(|name| !name.is_empty());
        if is_fitted || ["hfield", "sdf"].contains(&kind) {
            let what = if is_fitted {
                "that is fitted to a mesh".into()
            } else {
                format!("of the type {kind}")
            };
            warnings
                .add(|| it.own.error(format!("a geom {what} is not supported, and is left out")));
            return Ok(None);
        }
        let form = match kind {
            "sphere" => Form::Primitive(Shape::sphere(size[0])),
            "capsule" => Form::Primitive(Shape::capsule(size[0], 2.0 * size[1])),
            "cylinder" => Form::Primitive(Shape::cylinder(size[0], 2.0 * size[1])),
            "box" => Form::Primitive(Shape::cuboid(size.map(|half| 2.0 * half))),
            "plane" => Form::Primitive(Shape::plane()),
            "ellipsoid" => Form::Ellipsoid(size),
            _ => Form::Mesh(meshes.name(&it)?),
        };
        let checked = match form {
            Form::Primitive(shape) => shape.validate(),
            Form::Ellipsoid(_) => {
                size.into_iter().try_for_each(|radius| Shape::sphere(radius).validate())
            }
            Form::Mesh(_) => Ok(()),
        };
        checked.map_err(|why| it.own.error(why).with_help("check its `size`"))?;
        Ok(Some(Self { surface: Surface::read(&it)?, layered: it, form, pose: *frame * pose }))
    }

    pub(super) fn is_plane(&self) -> bool {
        matches!(self.form, Form::Primitive(Shape::Plane))
    }

    pub(super) fn group(&self) -> Result<f64, Error> {
        Ok(self.layered.number("group")?.unwrap_or(0.0))
    }

    /// In its body's frame; `None` if its mesh is missing.
    pub(super) fn inertia(
        &self,
        compiler: &Compiler<'_>,
        meshes: &mut Meshes<'d>,
    ) -> Result<Option<Inertia<f64>>, Error> {
        let (it, [first, last]) = (&self.layered, compiler.inertia_groups);
        let (mass, density) = (it.number("mass")?, it.number("density")?.unwrap_or(1000.0));
        if mass.unwrap_or(density) < 0.0 {
            return Err(it.own.error("its mass and its density must not be negative"));
        }
        if mass.unwrap_or(density) == 0.0
            || self.is_plane()
            || !(first..=last).contains(&self.group()?)
        {
            return Ok(Some(Inertia::ZERO));
        }
        let unit = match self.form {
            Form::Primitive(shape) => {
                Some(inertia::of_shape(&shape).map_err(|why| it.own.error(why))?)
            }
            Form::Ellipsoid(axes) => Some(inertia::of_ellipsoid(axes)),
            Form::Mesh(name) => meshes.weigh(name)?,
        };
        Ok(unit.map(|unit| {
            inertia::scaled(&unit, mass.map_or(density, |mass| mass / unit.mass()))
                .transformed(&self.pose)
        }))
    }
}
