use super::listing::Listing;
use super::staged::{Staged, call, exact, plain, real, vector};
use super::{Stop, mistake};
use crate::Scene;
use crate::mesh::Mesh;
use crate::scene::shape::{self, Kind};
use bumpalo::Bump;
use kinelet_math::{Pose, Real, Vector3, rotation};
use kinelet_shape::{
    ConvexHull, HullFace, MeshNode, OwnedHull, OwnedMesh, Part, Shape, ShapeError, TriangleMesh,
};
use std::collections::HashMap;
use std::sync::Arc;

/// Makes shapes whose data is in storage on the host, and in `static`s in generated code.
pub(super) struct Shapes<'s, T: Real> {
    scene: &'s Scene,
    storage: &'s Bump,
    /// By the address of the mesh that each was made of, so that bodies share them.
    hulls: HashMap<usize, Staged<Shape<'s, T>>>,
    meshes: HashMap<usize, Staged<Shape<'s, T>>>,
    /// Whether hulls keep every corner, whatever their tolerance.
    is_exact: bool,
}

/// A hull to its mesh's tolerance, as the mesh keeps it beside the exact one.
struct Simplified<T>(OwnedHull<T>);

impl<'s, T: Real> Shapes<'s, T> {
    pub(super) fn new(scene: &'s Scene, storage: &'s Bump) -> Self {
        Self { scene, storage, hulls: HashMap::new(), meshes: HashMap::new(), is_exact: false }
    }

    /// For weighing, which a simplified hull would get wrong.
    pub(super) fn exact(scene: &'s Scene, storage: &'s Bump) -> Self {
        Self { is_exact: true, ..Self::new(scene, storage) }
    }

    /// The shape, checked. Its code is a constant expression.
    pub(super) fn make(
        &mut self,
        shape: &shape::Shape,
        listing: &mut Listing,
    ) -> Result<Staged<Shape<'s, T>>, Stop> {
        let refused = mistake(self.scene, &shape.place);
        let made = match shape.kind {
            Kind::Sphere { radius } => call!(Shape::sphere(real(radius))),
            Kind::Box { size } => call!(Shape::cuboid(vector(size))),
            Kind::Capsule { radius, length } => call!(Shape::capsule(real(radius), real(length))),
            Kind::Cylinder { radius, length } => call!(Shape::cylinder(real(radius), real(length))),
            Kind::Plane => call!(Shape::plane()),
            Kind::Hull(ref mesh) => return self.hull(mesh, listing).map_err(refused),
            Kind::Mesh(ref mesh) => return self.mesh(mesh, listing).map_err(refused),
            Kind::Compound(ref parts) => {
                let parts = parts.iter().map(|(shape, pose)| {
                    Ok(call!(Part::new(self.make(shape, listing)?, constant_pose(pose))))
                });
                let parts = parts.collect::<Result<Vec<_>, _>>()?;
                let values =
                    &*self.storage.alloc_slice_fill_iter(parts.iter().map(|part| part.value));
                let codes = parts.into_iter().map(|part| part.code);
                let code = listing.array("PARTS", "Part<'static, Scalar>", codes);
                call!(Shape::compound(Staged::new(values, code)))
            }
        };
        made.value.validate().map_err(refused)?;
        Ok(made)
    }

    fn hull(
        &mut self,
        of: &Arc<Mesh>,
        out: &mut Listing,
    ) -> Result<Staged<Shape<'s, T>>, ShapeError> {
        if let Some(made) = self.hulls.get(&Arc::as_ptr(of).addr()) {
            return Ok(made.clone());
        }
        let (whole, simplified);
        let hull = if self.is_exact || of.tolerance == 0.0 {
            whole = of.once(|| OwnedHull::new(&vertices::<T>(of)))?;
            whole.as_hull()
        } else {
            simplified = of.once(|| {
                OwnedHull::simplified(&vertices::<T>(of), T::of(of.tolerance)).map(Simplified)
            })?;
            simplified.0.as_hull()
        };
        let face = |face: &HullFace<T>| {
            let (normal, at, first, count) = face.to_parts();
            call!(HullFace::from_parts(point(&normal), exact(at), plain(first), plain(count)))
        };
        let hull = call!(ConvexHull::from_parts(
            self.slice(hull.vertices(), point, out, "VERTICES", "[Scalar; 3]"),
            self.slice(hull.faces(), face, out, "FACES", "HullFace<Scalar>"),
            self.slice(hull.corners(), |&corner| plain(corner), out, "CORNERS", "u16")
        ));
        let made =
            call!(Shape::hull(self.single(hull, out, "HULL", "ConvexHull<'static, Scalar>")));
        self.hulls.insert(Arc::as_ptr(of).addr(), made.clone());
        Ok(made)
    }

    fn mesh(
        &mut self,
        of: &Arc<Mesh>,
        out: &mut Listing,
    ) -> Result<Staged<Shape<'s, T>>, ShapeError> {
        if let Some(made) = self.meshes.get(&Arc::as_ptr(of).addr()) {
            return Ok(made.clone());
        }
        let owned = of.once(|| OwnedMesh::new(&vertices::<T>(of), &of.triangles))?;
        let mesh = owned.as_mesh();
        let indices = |three: &[u32; 3]| Staged::array(three.map(plain));
        let node = |node: &MeshNode<T>| {
            let (low, high, link) = node.to_parts();
            call!(MeshNode::from_parts(point(&low), point(&high), plain(link)))
        };
        let mesh = call!(TriangleMesh::from_parts(
            self.slice(mesh.vertices(), point, out, "VERTICES", "[Scalar; 3]"),
            self.slice(mesh.triangles(), indices, out, "TRIANGLES", "[u32; 3]"),
            self.slice(mesh.neighbors(), indices, out, "NEIGHBORS", "[u32; 3]"),
            self.slice(mesh.nodes(), node, out, "NODES", "MeshNode<Scalar>"),
            plain(mesh.is_closed())
        ));
        let made =
            call!(Shape::mesh(self.single(mesh, out, "MESH", "TriangleMesh<'static, Scalar>")));
        self.meshes.insert(Arc::as_ptr(of).addr(), made.clone());
        Ok(made)
    }

    /// A reference to a `static` that holds `item`.
    fn single<V: Copy>(
        &self,
        item: Staged<V>,
        out: &mut Listing,
        name: &str,
        of_type: &str,
    ) -> Staged<&'s V> {
        Staged::new(self.storage.alloc(item.value), out.constant(name, of_type, &item.code))
    }

    /// A reference to a `static` that holds `items`, each as `stage` writes it.
    fn slice<V: Copy>(
        &self,
        items: &[V],
        stage: impl Fn(&V) -> Staged<V>,
        out: &mut Listing,
        name: &str,
        of_type: &str,
    ) -> Staged<&'s [V]> {
        let codes = items.iter().map(|item| stage(item).code);
        Staged::new(self.storage.alloc_slice_copy(items), out.array(name, of_type, codes))
    }
}

fn vertices<T: Real>(mesh: &Mesh) -> Vec<[T; 3]> {
    mesh.vertices.iter().map(|vertex| vertex.map(T::of)).collect()
}

fn point<T: Real>(point: &[T; 3]) -> Staged<[T; 3]> {
    Staged::array(point.map(exact))
}

/// With the rotation worked out here, since a `static` cannot take a sine.
pub(super) fn constant_pose<T: Real>(pose: &Pose<f64>) -> Staged<Pose<T>> {
    let [x, y, z] = <[f64; 3]>::from(pose.position).map(real);
    let position = call!(Vector3::new(x, y, z));
    let [x, y, z, w] = pose.rotation.coords.into();
    let turn = call!(rotation::from_wxyz_unchecked(real(w), real(x), real(y), real(z)));
    let code = format!("Pose {{ position: {}, rotation: {} }}", position.code, turn.code);
    Staged::new(Pose { position: position.value, rotation: turn.value }, code)
}
