//! Seeded random shapes and poses, checked against Parry.

use std::f64::consts::FRAC_PI_2;

use fastrand::Rng;
use kinelet_math::{Pose, Real};
use kinelet_shape::{Part, Shape, distance};
use parry3d_f64::math as pm;
use parry3d_f64::query;
use parry3d_f64::shape::SharedShape;

use crate::specimens::*;

in_both_precisions!(
    every_pair_agrees_at_random_poses,
    every_pair_agrees_when_barely_touching,
    every_pair_agrees_with_parallel_faces,
    every_pair_agrees_with_coincident_centres,
    compounds_and_meshes_have_the_same_distance,
    rays_hit_at_the_same_place,
    bounds_are_tight,
);

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    Sphere,
    Capsule,
    Box,
    Cylinder,
    Hull,
    Plane,
    Compound,
    Mesh,
}

const CONVEX: [Kind; 5] = [Kind::Sphere, Kind::Capsule, Kind::Box, Kind::Cylinder, Kind::Hull];

/// One shape in both libraries. Radii and half lengths are from 20 to 100 mm.
struct Twin<T: Real> {
    ours: Shape<'static, T>,
    theirs: SharedShape,
}

fn to(v: &V) -> pm::Vector {
    pm::Vector::new(v.x, v.y, v.z)
}

fn from(v: pm::Vector) -> V {
    V::new(v.x, v.y, v.z)
}

fn placed(pose: &Pose<f64>) -> pm::Pose {
    let q = pose.rotation;
    pm::Pose::from_parts(to(&pose.position), pm::Rotation::from_xyzw(q.i, q.j, q.k, q.w))
}

impl<T: Real> Twin<T> {
    fn new(kind: Kind, rng: &mut Rng) -> Self {
        let [r, h, w] = [(); 3].map(|()| between(rng, 0.02, 0.1));
        let (radius, length) = (T::of(r), T::of(2.0 * h));
        let (ours, theirs) = match kind {
            Kind::Sphere => (Shape::sphere(radius), SharedShape::ball(r)),
            Kind::Capsule => (Shape::capsule(radius, length), SharedShape::capsule_z(h, r)),
            Kind::Box => (cuboid([2.0 * r, 2.0 * h, 2.0 * w]), SharedShape::cuboid(r, h, w)),
            Kind::Cylinder => (Shape::cylinder(radius, length), SharedShape::cylinder(h, r)),
            Kind::Plane => (Shape::plane(), SharedShape::halfspace(pm::Vector::Z)),
            Kind::Hull => {
                let points = match rng.u32(0..3) {
                    0 => prism(rng.u32(3..20), r, 2.0 * h),
                    _ => (0..rng.u32(6..30)).map(|_| vector(rng, 0.08)).collect(),
                };
                let theirs: Vec<_> = points.iter().map(to).collect();
                (hull(&points), SharedShape::convex_hull(&theirs).unwrap())
            }
            Kind::Compound => {
                let part = |kind| {
                    let (twin, pose) = (Self::new(kind, rng), random_pose(rng, 0.1));
                    (Part::new(twin.ours, narrow(&pose)), (twin.frame(&pose), twin.theirs))
                };
                let (ours, theirs): (Vec<_>, _) = CONVEX.map(part).into_iter().unzip();
                (Shape::compound(ours.leak()), SharedShape::compound(theirs))
            }
            Kind::Mesh => {
                let triangles = terrain(5, |x, y| r * (7.0 * x).sin() + h * (5.0 * y).cos());
                let vertices = triangles.as_flattened().iter().map(to).collect();
                let indices = (0..50).map(|i| [3 * i, 3 * i + 1, 3 * i + 2]).collect();
                (mesh(&triangles), SharedShape::trimesh(vertices, indices).unwrap())
            }
        };
        Self { ours, theirs }
    }

    /// Parry's cylinders lie along y.
    fn frame(&self, at: &Pose<f64>) -> pm::Pose {
        let roll = if matches!(self.ours, Shape::Cylinder { .. }) { FRAC_PI_2 } else { 0.0 };
        placed(&(*at * pose([0.0; 3], [roll, 0.0, 0.0])))
    }

    /// How far the shape reaches along a unit direction. For a plane, that must be its normal.
    fn reach(&self, at: &Pose<f64>, toward: &V) -> f64 {
        let map = self.theirs.as_support_map();
        toward.dot(
            &map.map_or(at.position, |map| from(map.support_point(&self.frame(at), to(toward)))),
        )
    }

    /// How far a point is outside the shape.
    fn outside(&self, at: &Pose<f64>, point: &V) -> f64 {
        if let Shape::Hull(hull) = self.ours {
            let local = at.inverse_transform_point(point);
            let normals = hull.faces().iter().map(|face| widen(&face.to_parts().0.into()));
            return normals
                .map(|n| n.dot(&local) - self.reach(&Pose::IDENTITY, &n))
                .fold(0.0, f64::max);
        }
        let projection = self.theirs.project_point(&self.frame(at), to(point), true);
        (from(projection.point) - point).norm()
    }
}

/// The slack of the thickest specimens, m: the most by which a patch may depart from the truth.
const SLACK: f64 = 2e-4;

fn compare<T: Real>(a: &Twin<T>, pose_a: &Pose<f64>, b: &Twin<T>, pose_b: &Pose<f64>, case: &str) {
    let gap_along = |n: &V| -b.reach(pose_b, &-n) - a.reach(pose_a, n);
    let theirs = query::contact(&a.frame(pose_a), &*a.theirs, &b.frame(pose_b), &*b.theirs, 9.0);
    let ours = distance(&a.ours, &narrow(pose_a), &b.ours, &narrow(pose_b)).unwrap();
    let (found, normal) = (ours.distance.as_f64(), widen(&ours.normal));

    // No direction gives more than the true separation. So ours must be the gap along its own
    // normal, and no less than that along Parry's, whose own figure is at times off.
    let exact = by_precision::<T>(1e-6, 1e-12);
    assert!((found - gap_along(&normal)).abs() < exact, "{case}: {ours:?}");
    // In an overlap, the search has too few vertices for a cylinder, or for all of a large hull.
    let either = |is: fn(&Shape<'_, T>) -> bool| is(&a.ours) || is(&b.ours);
    let coarse = either(|shape| matches!(shape, Shape::Cylinder { .. }))
        || (either(|shape| matches!(shape, Shape::Hull(_))) && found < -0.05);
    let depth = if coarse { (-found).max(0.0) } else { 0.0 };
    let bound = by_precision::<T>(5e-6, 1e-7) + 0.02 * depth;
    if let Some(theirs) = theirs.unwrap().filter(|theirs| theirs.normal1.length() > 0.5) {
        let along_theirs = gap_along(&from(theirs.normal1).normalize());
        assert!(found >= along_theirs - bound, "{case}: {found} against {along_theirs}");
    }
    let astray = SLACK * 2.0 + 0.1 * depth;
    assert!(a.outside(pose_a, &widen(&ours.on_a)) < astray, "{case}: {ours:?}");
    assert!(b.outside(pose_b, &widen(&ours.on_b)) < astray, "{case}: {ours:?}");

    let points = touch((&a.ours, pose_a), (&b.ours, pose_b), 9.0);
    let least = deepest(&points).unwrap_or_else(|| panic!("{case}: no points"));
    assert!((least.separation - found).abs() < SLACK + bound, "{case}: {found}, {points:.5?}");
    assert!((least.separation - gap_along(&least.normal)).abs() < SLACK, "{case}: {points:.5?}");
    for point in &points {
        assert!(a.outside(pose_a, &point.on_a) < 3.0 * SLACK + astray, "{case}: {point:.5?}");
        assert!(b.outside(pose_b, &point.on_b) < 3.0 * SLACK + astray, "{case}: {point:.5?}");
    }
    let within = |margin: f64| touch((&a.ours, pose_a), (&b.ours, pose_b), margin).len();
    assert!(within(found.max(0.0) + 2.0 * SLACK) > 0, "{case}");
    assert!(found < 2.0 * SLACK || within(found - 2.0 * SLACK) == 0, "{case}");
}

/// `relative` gives the second shape's pose in the first's frame.
fn for_every_pair<T: Real>(relative: impl Fn(&mut Rng, &Twin<T>, &Twin<T>) -> Pose<f64>) {
    for seed in 0..crate::trials() {
        let rng = &mut Rng::with_seed(seed);
        for kind_a in CONVEX.into_iter().chain([Kind::Plane]) {
            for kind_b in CONVEX {
                let (a, b) = (Twin::<T>::new(kind_a, rng), Twin::new(kind_b, rng));
                let pose_a = if seed % 2 == 0 { random_pose(rng, 0.3) } else { Pose::IDENTITY };
                let pose_b = pose_a * relative(rng, &a, &b);
                compare(&a, &pose_a, &b, &pose_b, &format!("{kind_a:?}, {kind_b:?}, seed {seed}"));
            }
        }
    }
}

/// Moves `b` along the normal until the shapes are `gap` apart.
fn brought_to<T: Real>(gap: f64, a: &Twin<T>, b: &Twin<T>, mut at: Pose<f64>) -> Pose<f64> {
    let near = distance(&a.ours, &Pose::IDENTITY, &b.ours, &narrow(&at)).unwrap();
    at.position += widen(&near.normal) * (gap - near.distance.as_f64());
    at
}

fn small_gap(rng: &mut Rng) -> f64 {
    [0.0, 1e-7, -1e-7, 1e-5, -1e-5, 1e-3, -1e-3][rng.usize(0..7)]
}

fn quarter_turns(rng: &mut Rng) -> [f64; 3] {
    [(); 3].map(|()| f64::from(rng.u8(0..4)) * FRAC_PI_2)
}

fn every_pair_agrees_at_random_poses<T: Real>() {
    for_every_pair::<T>(|rng, _, _| random_pose(rng, 0.17));
}

fn every_pair_agrees_when_barely_touching<T: Real>() {
    for_every_pair::<T>(|rng, a, b| brought_to(small_gap(rng), a, b, random_pose(rng, 0.17)));
}

fn every_pair_agrees_with_parallel_faces<T: Real>() {
    for_every_pair::<T>(|rng, a, b| {
        let position = vector(rng, 0.17).map(|x| if rng.bool() { x } else { 0.0 });
        let mut rpy = quarter_turns(rng);
        rpy[2] += [0.0, 1e-6, 1e-3, 0.7][rng.usize(0..4)];
        let at = pose(position, rpy);
        if rng.bool() { at } else { brought_to(small_gap(rng), a, b, at) }
    });
}

fn every_pair_agrees_with_coincident_centres<T: Real>() {
    for_every_pair::<T>(|rng, _, _| {
        if rng.bool() { random_pose(rng, 0.0) } else { pose([0.0; 3], quarter_turns(rng)) }
    });
}

fn compounds_and_meshes_have_the_same_distance<T: Real>() {
    let (rng, mut apart) = (&mut Rng::with_seed(1), 0);
    for _ in 0..60 {
        for kind_a in [Kind::Compound, Kind::Mesh] {
            for kind_b in CONVEX.into_iter().chain([Kind::Compound]) {
                let (a, b) = (Twin::<T>::new(kind_a, rng), Twin::<T>::new(kind_b, rng));
                let (pose_a, pose_b) = (random_pose(rng, 0.3), random_pose(rng, 0.3));
                let (frame_a, frame_b) = (a.frame(&pose_a), b.frame(&pose_b));
                let theirs = query::distance(&frame_a, &*a.theirs, &frame_b, &*b.theirs).unwrap();
                let ours = distance(&b.ours, &narrow(&pose_b), &a.ours, &narrow(&pose_a)).unwrap();
                let (ours, theirs) = (ours.distance.as_f64(), theirs.distance);
                // Parry stops short on round shapes, always with too great a distance.
                assert!(
                    (-1e-6..1e-4).contains(&(theirs - ours.max(0.0))),
                    "{kind_a:?} {kind_b:?} {ours} {theirs}"
                );
                let points = touch((&b.ours, &pose_b), (&a.ours, &pose_a), theirs + 0.01);
                let least = deepest(&points).unwrap().separation;
                assert!(
                    (least.max(0.0) - theirs).abs() < SLACK,
                    "{kind_a:?} {kind_b:?} {ours} {theirs} {points:.4?}"
                );
                apart += u32::from(theirs > 0.0);
            }
        }
    }
    assert!((200..650).contains(&apart), "{apart}");
}

fn rays_hit_at_the_same_place<T: Real>() {
    let rng = &mut Rng::with_seed(2);
    for kind in CONVEX.into_iter().chain([Kind::Plane, Kind::Compound, Kind::Mesh]) {
        let mut hits = 0;
        for _ in 0..300 {
            let (twin, at) = (Twin::<T>::new(kind, rng), random_pose(rng, 0.1));
            let origin = vector(rng, 0.3);
            let heading = (at.position + vector(rng, 0.1) - origin).normalize();
            let ray = query::Ray::new(to(&origin), to(&heading));
            let theirs = twin.theirs.cast_ray_and_get_normal(&twin.frame(&at), &ray, 0.4, true);
            let longer = (heading * 3.0).map(T::of);
            let ours = twin.ours.cast_ray(&narrow(&at), origin.map(T::of), longer, T::of(0.4));
            assert_eq!(ours.is_some(), theirs.is_some(), "{kind:?}");
            let (Some(ours), Some(theirs)) = (ours, theirs) else { continue };
            assert!((widen(&ours.point) - origin - heading * theirs.time_of_impact).norm() < 1e-5);
            if theirs.time_of_impact > 0.0 {
                assert!((widen(&ours.normal) - from(theirs.normal)).norm() < 1e-2, "{kind:?}");
                hits += 1;
            }
        }
        assert!(hits > 40, "{kind:?}: {hits}");
    }
}

fn bounds_are_tight<T: Real>() {
    let rng = &mut Rng::with_seed(3);
    for kind in CONVEX.repeat(50) {
        let (twin, at) = (Twin::<T>::new(kind, rng), random_pose(rng, 0.3));
        let parts = [Part::new(twin.ours, narrow(&at))];
        let radius = twin.ours.bounding_radius().as_f64();
        for bounds in
            [twin.ours.bounds(&narrow(&at)), Shape::compound(&parts).bounds(&Pose::IDENTITY)]
        {
            for (k, axis) in [V::x(), V::y(), V::z()].iter().enumerate() {
                assert!((bounds.high()[k].as_f64() - twin.reach(&at, axis)).abs() < 1e-6);
                assert!((bounds.low()[k].as_f64() + twin.reach(&at, &-axis)).abs() < 1e-6);
                assert!(twin.reach(&at, axis) - at.position[k] < radius + 1e-6);
            }
        }
    }
}
