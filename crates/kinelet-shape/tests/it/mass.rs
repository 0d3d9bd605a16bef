//! Mass properties, against direct integration and against each other.

use kinelet_math::{Matrix3, Pose, Real};
use kinelet_shape::{MassProperties, Part, Shape, ShapeError};

use crate::specimens::*;

in_both_precisions!(
    round_shapes_match_a_sum_of_thin_discs,
    box_is_the_same_as_hull_mesh_and_compound,
    impossible_mass_is_refused,
);

fn round_shapes_match_a_sum_of_thin_discs<T: Real>() {
    let (r, l) = (T::of(0.3), T::of(0.8));
    let cases = [
        (Shape::sphere(r), 0.0, 0.3),
        (Shape::capsule(r, l), 0.4, 0.7),
        (Shape::cylinder(r, l), 0.4, 0.4),
    ];
    for (shape, straight, end) in cases {
        let (mut mass, mut axial, mut across) = (0.0, 0.0, 0.0);
        for i in 0..4000 {
            let z: f64 = end * (f64::from(i) + 0.5) / 4000.0;
            let square = 0.09 - (z - straight).max(0.0).powi(2);
            let pair = 7.0 * 2.0 * std::f64::consts::PI * square * end / 4000.0;
            mass += pair;
            axial += pair * square / 2.0;
            across += pair * (square / 4.0 + z * z);
        }
        let found = MassProperties::from_density(&shape, T::of(7.0)).unwrap();
        let expected = Matrix3::from_diagonal(&V::new(across, across, axial));
        assert!((found.mass().as_f64() / mass - 1.0).abs() < 1e-6);
        assert!((found.inertia().map(T::as_f64) - expected).norm() < 1e-6 * axial);
    }
}

fn box_is_the_same_as_hull_mesh_and_compound<T: Real>() {
    let (size, at) = ([0.3, 0.2, 0.1], pose([1.0, -2.0, 0.5], [0.3, 0.5, -1.0]));
    let moved = |p: V| at.transform_point(&p);
    let corners: Vec<_> = box_corners(size).into_iter().map(moved).collect();
    let triangles: Vec<_> = box_triangles(size).iter().map(|t| t.map(moved)).collect();
    let slice =
        |width, x| Part::new(cuboid([width, 0.2, 0.1]), narrow(&(at * Pose::at([x, 0.0, 0.0]))));
    let parts = [slice(0.1, -0.1), slice(0.2, 0.05)];
    let turn = at.rotation.to_rotation_matrix();
    let expected = turn * Matrix3::from_diagonal(&V::new(0.05, 0.10, 0.13)) * turn.transpose();
    let filled = |shape: &Shape<'_, T>| MassProperties::from_density(shape, T::of(2000.0)).unwrap();
    let given = MassProperties::from_mass(&cuboid(size), T::of(12.0)).unwrap();
    let given = given.transformed(&narrow(&at)).unwrap();
    for found in [
        given,
        filled(&hull(&corners)),
        filled(&mesh(&triangles)),
        filled(&Shape::compound(&parts)),
    ] {
        let bound = by_precision::<T>(3e-6, 1e-14);
        assert!((found.mass().as_f64() / 12.0 - 1.0).abs() < bound);
        assert!((widen(&found.center_of_mass()) - at.position).norm() < bound);
        assert!((found.inertia().map(T::as_f64) - expected).norm() < bound);
        assert!(found.satisfies_triangle_inequality());
    }
}

fn impossible_mass_is_refused<T: Real>() {
    let moments =
        |mass, moments: [f64; 3]| MassProperties::from_moments(T::of(mass), moments.map(T::of));
    for bad in [0.0, -1.0, f64::NAN, f64::INFINITY] {
        assert_eq!(moments(bad, [1.0; 3]), Err(ShapeError::Mass));
        assert_eq!(moments(1.0, [1.0, bad, 1.0]), Err(ShapeError::Inertia));
        assert_eq!(
            MassProperties::from_density(&cuboid([1.0; 3]), T::of(bad)),
            Err(ShapeError::Density)
        );
    }
    for (upper, lower) in [(2.0, 2.0), (0.1, 0.0)] {
        let inertia = Matrix3::new(1.0, upper, 0.0, lower, 1.0, 0.0, 0.0, 0.0, 1.0).map(T::of);
        assert_eq!(MassProperties::new(T::ONE, [T::ZERO; 3], inertia), Err(ShapeError::Inertia));
    }
    assert!(moments(1.0, [1.0, 2.0, 3.0]).unwrap().satisfies_triangle_inequality());
    assert!(!moments(1.0, [1.0, 2.0, 3.001]).unwrap().satisfies_triangle_inequality());
    let closed = box_triangles([1.0; 3]);
    let inside_out: Vec<_> = closed.iter().map(|&[a, b, c]| [a, c, b]).collect();
    let repeated = [&closed[..], &closed[..1]].concat();
    for shape in [Shape::plane(), mesh(&closed[1..]), mesh(&inside_out), mesh(&repeated)] {
        assert_eq!(MassProperties::from_mass(&shape, T::ONE), Err(ShapeError::NoVolume));
    }
}

#[cfg(feature = "serde")]
#[test]
fn loading_checks_what_it_loads() {
    let shape = Shape::capsule(0.1, 0.2);
    let text = serde_json::to_string(&shape).unwrap();
    assert_eq!(serde_json::from_str::<Shape<'_, f64>>(&text).unwrap(), shape);
    let mass = MassProperties::from_mass(&shape, 2.0).unwrap();
    let text = serde_json::to_string(&mass).unwrap();
    assert_eq!(serde_json::from_str::<MassProperties<f64>>(&text).unwrap(), mass);
    let negative = text.replace("\"mass\":2", "\"mass\":-2");
    assert!(serde_json::from_str::<MassProperties<f64>>(&negative).is_err());
}
