//! How a robot's links look: the meshes that its file shows, or else its collision shapes.

use super::fixture::Fixture;
use crate::UrdfLink;
use crate::limits::{SCENE_MESH_BYTES, Total};
use crate::mesh::{LinkMesh, MeshSource, Point};
use bumpalo::Bump;
use std::collections::HashMap;
use std::path::PathBuf;

type Triangles<'s> = (&'s [Point], &'s [[u32; 3]]);

/// The meshes read so far, by their file and the bits of their scale.
pub(super) struct Appearances<'s> {
    storage: &'s Bump,
    known: HashMap<(PathBuf, [u64; 3]), Option<Triangles<'s>>>,
    bytes: Total,
}

impl<'s> Appearances<'s> {
    pub(super) fn new(storage: &'s Bump) -> Self {
        Self { storage, known: HashMap::new(), bytes: Total::new(SCENE_MESH_BYTES, "meshes") }
    }

    /// A link's visual meshes, or else its collision shapes if the scene does not show them
    /// already. A mesh that cannot be read, or is past the limit, is left out of the picture.
    pub(super) fn of_link(
        &mut self,
        (robot, link): (usize, usize),
        given: &UrdfLink,
        is_shown: bool,
    ) -> Vec<Fixture<'s>> {
        let mut mesh = |it: &LinkMesh| {
            let (vertices, triangles) = self.load(&it.source)?;
            Some(Fixture::LinkMesh { robot, link, pose: it.pose, vertices, triangles })
        };
        let visuals = Vec::from_iter(given.visuals.iter().filter_map(&mut mesh));
        if is_shown || !visuals.is_empty() {
            return visuals;
        }
        let shapes = given.shapes().iter().map(|part| {
            let (pose, shape) = (*part.pose(), *part.shape());
            Fixture::LinkShape { robot, link, pose, shape }
        });
        given.meshes.iter().filter_map(mesh).chain(shapes).collect()
    }

    fn load(&mut self, source: &MeshSource) -> Option<Triangles<'s>> {
        let MeshSource::File(file, scale) = source else { return None };
        *self.known.entry((file.clone(), scale.map(f64::to_bits))).or_insert_with(|| {
            self.bytes.add_file(file).ok()?;
            let mesh = source.load().ok()?;
            let vertices = self.storage.alloc_slice_copy(&mesh.vertices);
            Some((&*vertices, &*self.storage.alloc_slice_copy(&mesh.triangles)))
        })
    }
}
