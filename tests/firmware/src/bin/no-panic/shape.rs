use crate::{any, keep};
use kinelet_math::{Real, Vector3};
use kinelet_shape::{ConvexHull, MassProperties, Shape, TriangleMesh};
use kinelet_shape::{contacts, distance, overlapping_pairs};

#[inline(never)]
pub fn calls<T: Real>() {
    let (shape, vector) = (any::<&Shape<T>>, any::<Vector3<T>>);
    contacts(shape(), any(), shape(), any(), any(), any());
    keep(distance(shape(), any(), shape(), any()));
    keep(shape().cast_ray(any(), vector(), vector(), any()));
    keep((shape().validate(), shape().bounding_radius(), shape().bounds(any())));
    keep(overlapping_pairs::<T>(any(), any(), any()));

    // Making a mesh is also what links the code for contact with one.
    keep(TriangleMesh::<T>::build(any(), any(), any(), any()));
    keep(ConvexHull::<T>::build(any(), any(), any(), any()));

    let mass = any::<&MassProperties<T>>;
    keep((MassProperties::from_density(shape(), any()), MassProperties::from_mass(shape(), any())));
    keep((mass().transformed(any()), mass().combined(any()), mass().with_mass(any())));
    keep(mass().satisfies_triangle_inequality());
}
