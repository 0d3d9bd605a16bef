//! The most that any file may hold. Each is far above real use, and keeps what a wrong file can
//! cost in time and memory within bounds. `docs/reliability.md` has the same table for users.

const MIB: usize = 1 << 20;

// Any TOML file. The parser holds about 150 bytes for a token and 1,300 for a table.
pub(crate) const TOML_DEPTH: usize = 80;
pub(crate) const TOML_TOKENS: usize = 8_000_000;
pub(crate) const TOML_TABLES: usize = 300_000;

// A scene.
pub(crate) const SCENE_BYTES: usize = 32 * MIB;
/// The most of each kind of table that has no limit of its own.
pub(crate) const ITEMS: usize = 30_000;
/// The most sensors, and the most inputs. Each looks through the scene's joints and columns.
pub(crate) const DEVICES: usize = 1_000;
/// The most `[[pair]]`s, which a world searches for each contact.
pub(crate) const PAIRS: usize = 3_000;
/// The most joints on one dynamic body.
pub(crate) const BODY_JOINTS: usize = 256;
/// Different settings of `groups` and `collides_with`, each of which is tried against every other.
pub(crate) const FILTERS: usize = 1_000;
pub(crate) const NAME_CHARACTERS: usize = 100;
pub(crate) const COMPOUND_PARTS: usize = 1_000;
pub(crate) const HULL_POINTS: usize = 10_000;
pub(crate) const DELAY_STEPS: u32 = 1_000_000;
pub(crate) const FIT_SAMPLES: u32 = 10_000;
pub(crate) const SCENE_SAMPLES: usize = 10_000_000;
pub(crate) const CONTACTS: u32 = 10_000_000;
pub(crate) const WORLD_BYTES: usize = 1024 * MIB;

// A run.
pub(crate) const STEPS: u64 = 1_000_000_000;
pub(crate) const SUBSTEPS: u32 = 10_000;
pub(crate) const MAX_SUBSTEPS: u32 = 32_768;
pub(crate) const ITERATIONS: u32 = 10_000;

// A mesh, then all the meshes of a scene.
pub(crate) const MESH_BYTES: usize = 256 * MIB;
pub(crate) const MESH_TRIANGLES: usize = 1_000_000;
/// Cutting a face into triangles takes time that grows with the square of this, or the cube at worst.
pub(crate) const FACE_CORNERS: usize = 1024;
/// Of a COLLADA file, counting each time that one is instanced.
pub(crate) const COLLADA_NODES: usize = 100_000;
pub(crate) const SCENE_MESH_BYTES: usize = 512 * MIB;
pub(crate) const SCENE_TRIANGLES: usize = 4_000_000;
/// Counting a shared mesh once for each shape, which weighs or checks it.
pub(crate) const SCENE_TRIANGLE_USES: usize = 100_000_000;

// A motion is streamed, so only a row of one has a limit. A scene's paths and motions are held whole.
pub(crate) const ROW_BYTES: usize = MIB;
pub(crate) const SCENE_PATH_BYTES: usize = 256 * MIB;
pub(crate) const SCENE_PATH_ROWS: usize = 4_000_000;
pub(crate) const SCENE_MOTION_BYTES: usize = 256 * MIB;
pub(crate) const SCENE_MOTION_VALUES: usize = 20_000_000;

// A URDF, and its drives file.
pub(crate) const URDF_BYTES: usize = 16 * MIB;
pub(crate) const XML_DEPTH: usize = 100;
pub(crate) const XML_ELEMENTS: usize = 500_000;
pub(crate) const XML_ATTRIBUTES: usize = 100;
pub(crate) const LINKS: usize = 10_000;
pub(crate) const LINK_NAME_CHARACTERS: usize = 256;
/// The most joints in a row that each mimic the next.
pub(crate) const MIMIC_DEPTH: usize = 100;
pub(crate) const LOOPS: usize = 64;
/// Each call factors a dense matrix of this order.
pub(crate) const CHAIN_COORDINATES: usize = 200;
/// Code grows with the cube of a chain's length, and forward dynamics keeps `M` on the stack.
pub(crate) const SPECIALIZED_FREEDOMS: usize = 64;

// MJCF, which has a URDF's limits too.
/// Of a model with all that it includes.
pub(crate) const MJCF_BYTES: usize = 32 * MIB;
pub(crate) const MJCF_FILES: usize = 1_000;
/// Sets of geoms that collide alike, each of which is tried against every other.
pub(crate) const MJCF_COLLIDERS: usize = 2_000;
pub(crate) const MJCF_KEYFRAMES: usize = 1_000;
/// The most joints of a tendon that an actuator pulls.
pub(crate) const TENDON_JOINTS: usize = 100;

// The robots of a scene.
pub(crate) const ROBOTS: usize = 256;
/// The most degrees of freedom of one robot in a scene.
pub(crate) const ROBOT_FREEDOMS: usize = 1_000;
pub(crate) const SCENE_LINKS: usize = 30_000;
pub(crate) const SCENE_URDF_BYTES: usize = 128 * MIB;

/// A running total over the files that a scene names, which may name one large file many times.
pub(crate) struct Total {
    limit: usize,
    what: &'static str,
    sum: usize,
}

impl Total {
    pub(crate) fn new(limit: usize, what: &'static str) -> Self {
        Self { limit, what, sum: 0 }
    }

    pub(crate) fn add(&mut self, count: usize) -> Result<(), String> {
        self.sum = self.sum.saturating_add(count);
        if self.sum > self.limit {
            return Err(format!("the scene now has over {} {}, the limit", self.limit, self.what));
        }
        Ok(())
    }

    /// Adds a file's size in bytes.
    pub(crate) fn add_file(&mut self, file: &std::path::Path) -> Result<(), String> {
        let bytes = file.metadata().map_or(0, |file| file.len());
        self.add(bytes.try_into().unwrap_or(usize::MAX)).map_err(|_| {
            format!("the scene now has over {} MiB of {}, the limit", self.limit / MIB, self.what)
        })
    }
}
