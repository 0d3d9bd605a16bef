//! Mass, centre of mass and inertia.

use kinelet_math::{Cholesky, Matrix3, Pose, PrincipalAxes, Real, Vector3};
use kinelet_math::{abs, all_finite, max, rotation};

use crate::shape::is_positive;
use crate::{Part, Shape, ShapeError};

/// The rounding allowed in an inertia, in units of `EPSILON` times its trace.
const INERTIA_ROUNDING: f64 = 64.0;

/// How a rigid body's mass is spread. Every value of this type is valid: a positive mass and a
/// positive definite inertia.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(try_from = "Unchecked<T>"))]
pub struct MassProperties<T: Real> {
    mass: T,
    center_of_mass: Vector3<T>,
    inertia: Matrix3<T>,
}

impl<T: Real> MassProperties<T> {
    /// 1 kg at the origin, with 1 kg·m² about every axis.
    pub const UNIT: Self = {
        let (o, l) = (T::ZERO, T::ONE);
        let inertia = Matrix3::new(l, o, o, o, l, o, o, o, l);
        Self { mass: l, center_of_mass: Vector3::new(o, o, o), inertia }
    };

    /// From a mass (kg), its centre (m, body frame) and the inertia about that centre (kg·m², body
    /// axes).
    pub fn new(
        mass: T,
        center_of_mass: impl Into<Vector3<T>>,
        inertia: Matrix3<T>,
    ) -> Result<Self, ShapeError> {
        Unchecked { mass, center_of_mass: center_of_mass.into(), inertia }.try_into()
    }

    /// From a mass (kg) centred on the origin and its moments (kg·m²) about x, y and z.
    pub fn from_moments(mass: T, moments: impl Into<Vector3<T>>) -> Result<Self, ShapeError> {
        Self::new(mass, Vector3::zeros(), Matrix3::from_diagonal(&moments.into()))
    }

    /// Those of a shape filled at `density`, kg/m³. Where parts overlap, both count.
    #[inline(always)]
    pub fn from_density(shape: &Shape<'_, T>, density: T) -> Result<Self, ShapeError> {
        if !is_positive(density) {
            return Err(ShapeError::Density);
        }
        Unchecked::of_shape(shape)?.at_density(density)
    }

    /// Those of a shape filled evenly with `mass`, kg.
    #[inline(always)]
    pub fn from_mass(shape: &Shape<'_, T>, mass: T) -> Result<Self, ShapeError> {
        Unchecked::of_shape(shape)?.at_mass(mass)
    }

    /// The mass, kg.
    pub const fn mass(&self) -> T {
        self.mass
    }

    /// The centre of mass, m, in the body frame.
    pub const fn center_of_mass(&self) -> Vector3<T> {
        self.center_of_mass
    }

    /// The inertia about the centre of mass, kg·m², in body axes.
    pub const fn inertia(&self) -> Matrix3<T> {
        self.inertia
    }

    /// The same spread with another total mass, kg: the inertia scales with it.
    pub fn with_mass(&self, mass: T) -> Result<Self, ShapeError> {
        self.unchecked().at_mass(mass)
    }

    /// The same mass and inertia about another centre, m, in the body frame.
    pub fn with_center_of_mass(&self, center: impl Into<Vector3<T>>) -> Result<Self, ShapeError> {
        Self::new(self.mass, center, self.inertia)
    }

    /// The same body seen from an outer frame, in which the body frame has `pose`.
    pub fn transformed(&self, pose: &Pose<T>) -> Result<Self, ShapeError> {
        self.unchecked().transformed(pose).try_into()
    }

    /// This body and another, given in the same frame, as one.
    pub fn combined(&self, other: &Self) -> Result<Self, ShapeError> {
        self.unchecked().combined(&other.unchecked()).try_into()
    }

    /// Whether no principal moment exceeds the sum of the other two, as for any real body.
    pub fn satisfies_triangle_inequality(&self) -> bool {
        let moments = PrincipalAxes::new(&self.inertia).values;
        let largest = max(moments.x, max(moments.y, moments.z));
        T::TWO * largest <= moments.sum() * (T::ONE + T::EPSILON * T::of(INERTIA_ROUNDING))
    }

    fn unchecked(&self) -> Unchecked<T> {
        Unchecked { mass: self.mass, center_of_mass: self.center_of_mass, inertia: self.inertia }
    }
}

impl<T: Real> Shape<'_, T> {
    /// The volume, m³. Where parts overlap, both count.
    pub fn volume(&self) -> Result<T, ShapeError> {
        Unchecked::of_shape(self).map(|filled| filled.mass)
    }
}

#[cfg(feature = "defmt")]
impl<T: Real + defmt::Format> defmt::Format for MassProperties<T> {
    fn format(&self, f: defmt::Formatter<'_>) {
        let (center, inertia) = (self.center_of_mass.data.0[0], self.inertia.data.0);
        defmt::write!(f, "{} kg at {} m, inertia {} kg m^2", self.mass, center, inertia);
    }
}

#[derive(Clone, Copy)]
#[cfg_attr(feature = "serde", derive(serde::Deserialize), serde(rename = "MassProperties"))]
struct Unchecked<T: Real> {
    mass: T,
    center_of_mass: Vector3<T>,
    inertia: Matrix3<T>,
}

impl<T: Real> TryFrom<Unchecked<T>> for MassProperties<T> {
    type Error = ShapeError;

    #[inline(never)]
    fn try_from(given: Unchecked<T>) -> Result<Self, ShapeError> {
        let Unchecked { mass, center_of_mass, inertia: i } = given;
        if !is_positive(mass) {
            return Err(ShapeError::Mass);
        }
        if !all_finite(&center_of_mass) {
            return Err(ShapeError::CenterOfMass);
        }
        let skew = abs(i.m12 - i.m21) + abs(i.m13 - i.m31) + abs(i.m23 - i.m32);
        let symmetric = skew <= T::EPSILON * T::of(INERTIA_ROUNDING) * (i.m11 + i.m22 + i.m33);
        let inertia = Matrix3::new(i.m11, i.m21, i.m31, i.m21, i.m22, i.m32, i.m31, i.m32, i.m33);
        if !symmetric || Cholesky::new(&inertia).is_none() {
            return Err(ShapeError::Inertia);
        }
        Ok(Self { mass, center_of_mass, inertia })
    }
}

impl<T: Real> Unchecked<T> {
    #[inline(never)]
    fn at_density(&self, density: T) -> Result<MassProperties<T>, ShapeError> {
        self.scaled(density).try_into()
    }

    #[inline(never)]
    fn at_mass(&self, mass: T) -> Result<MassProperties<T>, ShapeError> {
        self.with_mass(mass).try_into()
    }

    /// At unit density. Inlined, so that firmware with only primitives does not link the rest.
    #[inline(always)]
    fn of_shape(shape: &Shape<'_, T>) -> Result<Self, ShapeError> {
        shape.validate()?;
        let filled = match shape {
            Shape::Compound(parts) => Self::of_parts(parts),
            _ => Self::of_single(shape),
        };
        filled.ok_or(ShapeError::NoVolume)
    }

    #[inline(never)]
    fn of_parts(parts: &[Part<'_, T>]) -> Option<Self> {
        let placed = parts
            .iter()
            .filter_map(|part| Some(Self::of_single(&part.shape)?.transformed(&part.pose)));
        placed.reduce(|sum, part| sum.combined(&part))
    }

    #[inline(always)]
    fn of_single(shape: &Shape<'_, T>) -> Option<Self> {
        match *shape {
            Shape::Hull(hull) => Self::of_surface(hull.vertices(), &mut hull.triangles()),
            Shape::Mesh(mesh) if mesh.is_closed() => {
                let count = mesh.triangles().len() as u32;
                Self::of_surface(mesh.vertices(), &mut (0..count).filter_map(|i| mesh.corners(i)))
            }
            _ => Self::of_primitive(&{ *shape }),
        }
    }

    #[inline(never)]
    fn of_primitive(shape: &Shape<'_, T>) -> Option<Self> {
        let centered = |mass, x, y, z| {
            let inertia = Matrix3::from_diagonal(&Vector3::new(x, y, z));
            Some(Self { mass, center_of_mass: Vector3::zeros(), inertia })
        };
        let twelfth = T::of(1.0 / 12.0);
        // A rod and, for a sphere or capsule, a ball split between its ends.
        let (r, l, ends) = match *shape {
            Shape::Sphere { radius } => (radius, T::ZERO, T::ONE),
            Shape::Capsule { radius, length } => (radius, length, T::ONE),
            Shape::Cylinder { radius, length } => (radius, length, T::ZERO),
            Shape::Box { size: [x, y, z] } => {
                let (v, xx, yy, zz) = (x * y * z, x * x, y * y, z * z);
                let k = v * twelfth;
                return centered(v, k * (yy + zz), k * (xx + zz), k * (xx + yy));
            }
            _ => return None,
        };
        let (rr, ll) = (r * r, l * l);
        let (rod, ball) = (T::PI * rr * l, ends * T::PI * T::of(4.0 / 3.0) * rr * r);
        let axial = rr * (rod * T::HALF + ball * T::of(0.4));
        let across = rod * (rr * T::of(0.25) + ll * twelfth)
            + ball * (rr * T::of(0.4) + ll * T::of(0.25) + l * r * T::of(0.375));
        centered(rod + ball, across, across, axial)
    }

    /// Sums the signed tetrahedra between each triangle and a point amid the vertices, which keeps
    /// the precision of a shape far from its origin.
    fn of_surface(
        vertices: &[[T; 3]],
        triangles: &mut dyn Iterator<Item = [Vector3<T>; 3]>,
    ) -> Option<Self> {
        let sum = vertices.iter().fold(Vector3::zeros(), |sum, &v| sum + Vector3::from(v));
        let apex = sum / T::of_i32(vertices.len() as i32);
        let (mut volume, mut first, mut second) = (T::ZERO, Vector3::zeros(), Matrix3::zeros());
        for [a, b, c] in triangles {
            let (a, b, c) = (a - apex, b - apex, c - apex);
            // ∫ x = V s / 4 and ∫ x xᵀ = V (a aᵀ + b bᵀ + c cᵀ + s sᵀ) / 20, with s = a + b + c.
            let (v, s) = (a.dot(&b.cross(&c)) / T::of(6.0), a + b + c);
            volume += v;
            first += s * (v * T::of(0.25));
            for corner in [a, b, c, s] {
                second += point_inertia(v * T::of(0.05), &corner);
            }
        }
        let center = first / volume;
        let inertia = second - point_inertia(volume, &center);
        is_positive(volume).then_some(Self { mass: volume, center_of_mass: apex + center, inertia })
    }

    fn scaled(&self, factor: T) -> Self {
        Self { mass: self.mass * factor, inertia: self.inertia * factor, ..*self }
    }

    fn with_mass(&self, mass: T) -> Self {
        Self { mass, ..self.scaled(mass / self.mass) }
    }

    fn transformed(&self, pose: &Pose<T>) -> Self {
        let turn = rotation::to_matrix(&pose.rotation);
        Self {
            mass: self.mass,
            center_of_mass: pose.transform_point(&self.center_of_mass),
            inertia: turn * self.inertia * turn.transpose(),
        }
    }

    fn combined(&self, other: &Self) -> Self {
        let mass = self.mass + other.mass;
        let (apart, share) = (other.center_of_mass - self.center_of_mass, other.mass / mass);
        Self {
            mass,
            center_of_mass: self.center_of_mass + apart * share,
            inertia: self.inertia + other.inertia + point_inertia(self.mass * share, &apart),
        }
    }
}

/// `m (|r|² 1 − r rᵀ)`.
fn point_inertia<T: Real>(mass: T, r: &Vector3<T>) -> Matrix3<T> {
    let (xx, yy, zz) = (r.x * r.x, r.y * r.y, r.z * r.z);
    let (xy, xz, yz) = (-r.x * r.y, -r.x * r.z, -r.y * r.z);
    Matrix3::new(yy + zz, xy, xz, xy, xx + zz, yz, xz, yz, xx + yy) * mass
}
