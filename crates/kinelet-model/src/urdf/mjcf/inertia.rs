//! `<inertial>`, the inertia of geoms, and the compiler's corrections to both.

use super::compiler::Compiler;
use super::defaults::Layered;
use crate::Error;
use crate::mesh::Point;
use crate::xml::Element;
use kinelet_math::{Matrix3, PrincipalAxes, Vector3, norm};
use kinelet_robot::Inertia;
use kinelet_shape::{MassProperties, Shape, ShapeError};

pub(super) fn read(inertial: &Element<'_>, compiler: &Compiler<'_>) -> Result<Inertia<f64>, Error> {
    let mass = inertial.required("mass").and(inertial.number("mass"))?.unwrap_or(0.0);
    let moments = match (inertial.numbers("diaginertia")?, inertial.numbers("fullinertia")?) {
        (Some(_), Some(_)) => {
            return Err(inertial.error("give `diaginertia` or `fullinertia`, not both"));
        }
        (Some([xx, yy, zz]), None) => [xx, yy, zz, 0.0, 0.0, 0.0],
        (None, full) => full.unwrap_or_default(),
    };
    if mass < 0.0 || moments[..3].iter().any(|&moment| moment < 0.0) {
        return Err(inertial.error("its mass and its moments of inertia must not be negative"));
    }
    Ok(Inertia::new(mass, [0.0; 3], moments)
        .transformed(&compiler.pose(&Layered::alone(inertial))?))
}

/// Applies `boundmass`, `boundinertia` and `balanceinertia`.
pub(super) fn bounded(inertia: Inertia<f64>, compiler: &Compiler<'_>) -> Inertia<f64> {
    let PrincipalAxes { values, axes } = PrincipalAxes::new(&inertia.about_center());
    let (mass, mut moments) =
        (inertia.mass().max(compiler.least_mass), values.map(|it| it.max(compiler.least_inertia)));
    if compiler.balances_inertia && 2.0 * moments.max() > moments.sum() {
        moments = Vector3::repeat(moments.sum() / 3.0);
    }
    if mass == inertia.mass() && moments == values {
        return inertia;
    }
    central(
        mass,
        inertia.center_of_mass(),
        &(axes * Matrix3::from_diagonal(&moments) * axes.transpose()),
    )
}

pub(super) fn scaled(inertia: &Inertia<f64>, factor: f64) -> Inertia<f64> {
    Inertia::from_parameters(inertia.parameters().map(|it| it * factor))
}

/// At unit density, as are those below.
pub(super) fn of_shape(shape: &Shape<'_, f64>) -> Result<Inertia<f64>, ShapeError> {
    MassProperties::from_density(shape, 1.0)
        .map(|it| central(it.mass(), it.center_of_mass(), &it.inertia()))
}

pub(super) fn of_ellipsoid([a, b, c]: [f64; 3]) -> Inertia<f64> {
    let volume = 4.0 / 3.0 * std::f64::consts::PI * a * b * c;
    let [xx, yy, zz] = [b * b + c * c, a * a + c * c, a * a + b * b].map(|sum| volume * sum / 5.0);
    Inertia::new(volume, [0.0; 3], [xx, yy, zz, 0.0, 0.0, 0.0])
}

/// Sums the tetrahedra between each triangle and the centre. With `unsigned`, which is MuJoCo's
/// `legacy` rule, a triangle that faces the centre adds too, so a concave mesh weighs too much.
pub(super) fn of_surface(
    triangles: impl Iterator<Item = [Point; 3]> + Clone,
    unsigned: bool,
) -> Option<Inertia<f64>> {
    let about = |apex: Vector3<f64>| {
        triangles.clone().map(move |corners| {
            let [a, b, c] = corners.map(|corner| Vector3::from(corner) - apex);
            let volume = a.dot(&b.cross(&c)) / 6.0;
            ([a, b, c], if unsigned { volume.abs() } else { volume })
        })
    };
    let mean = |points: &mut dyn Iterator<Item = (Vector3<f64>, f64)>| {
        let (sum, weight) = points.fold((Vector3::zeros(), 0.0), |(sum, total), (at, weight)| {
            (sum + at * weight, total + weight)
        });
        (weight > 0.0).then(|| sum / weight)
    };
    let middle = mean(
        &mut about(Vector3::zeros())
            .map(|([a, b, c], _)| ((a + b + c) / 3.0, norm(&(b - a).cross(&(c - a))))),
    )?;
    let center =
        middle + mean(&mut about(middle).map(|([a, b, c], volume)| ((a + b + c) / 4.0, volume)))?;
    let (mut mass, mut second) = (0.0, Matrix3::zeros());
    for ([a, b, c], volume) in about(center) {
        // ∫ x xᵀ = V (a aᵀ + b bᵀ + c cᵀ + s sᵀ) / 20, with s = a + b + c.
        mass += volume;
        [a, b, c, a + b + c].iter().for_each(|it| second += it * it.transpose() * (volume / 20.0));
    }
    (mass > 0.0).then(|| central(mass, center, &(Matrix3::identity() * second.trace() - second)))
}

fn central(mass: f64, center: Vector3<f64>, it: &Matrix3<f64>) -> Inertia<f64> {
    Inertia::new(mass, center, [it.m11, it.m22, it.m33, it.m12, it.m13, it.m23])
}
