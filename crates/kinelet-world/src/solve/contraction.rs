//! An order of the joints whose elimination tree is shallow.
//!
//! A swept row reaches every block from its body to the root of that tree, which in breadth-first
//! order is the whole length of a chain. Eliminating a joint merges the clusters of bodies on its
//! two sides, and its column is the joints that are left on the merged cluster. So clusters merge
//! in rounds, about in pairs, and first those that leave few joints. A chain of `n` joints gets a
//! depth near `log₂ n`, for under twice the entries.

use kinelet_math::Real;

use super::Block;
use crate::World;
use crate::pool::{NONE, Span};

/// Bodies that eliminated joints have merged. It is kept in the `last_block` of the one that stands
/// for them all, its root, to which each `queued` leads.
#[derive(Clone, Copy)]
struct Cluster {
    /// Those that tie it to other clusters.
    joints: u16,
    /// The longest run of merges, one upon another, that it has had in this round.
    merges: u16,
}

impl Cluster {
    const BLANK: Self = Self { joints: 0, merges: 0 };

    fn unpack(bits: u32) -> Self {
        Self { joints: bits as u16, merges: (bits >> 16) as u16 }
    }

    fn pack(self) -> u32 {
        u32::from(self.merges) << 16 | u32::from(self.joints)
    }

    /// Two that have `shared` joints as one, unless that must wait for a later round or a greater
    /// `width`.
    fn merge(self, other: Self, shared: u32, width: u16) -> Option<Self> {
        let both = u32::from(self.joints) + u32::from(other.joints);
        let joints = u16::try_from(both.saturating_sub(2 * shared)).unwrap_or(u16::MAX);
        let merges = self.merges.max(other.merges);
        // The joints on a hub will lie on one path anyway, so it may take in many small clusters.
        let ready = merges == 0 || merges.max(self.joints.min(other.joints)) <= joints / 4;
        (ready && joints <= width).then_some(Self { joints, merges: merges + 1 })
    }
}

/// The number of joints between each two clusters. Without it, the rails of a ladder would each
/// become one cluster, with every rung between them.
///
/// It is a chained hash table in blocks that are about to be laid out anew. A block's `parent` is
/// the head of a bucket, and its `column`, `mark` and `depth` are an entry's two roots, its count
/// and the next entry.
struct Shared {
    buckets: u32,
    entries: u32,
}

impl Shared {
    /// With room for as many entries as `buckets`.
    fn new<T>(blocks: &mut [Block<T>], buckets: u32) -> Self {
        blocks.iter_mut().take(buckets as usize).for_each(|block| block.parent = NONE);
        Self { buckets, entries: 0 }
    }

    /// The entry for two roots, or else the bucket that it would be in.
    fn find<T>(&self, blocks: &[Block<T>], [a, b]: [u32; 2]) -> Result<usize, usize> {
        let hash = (a.min(b).wrapping_mul(0x85eb_ca6b) ^ a.max(b)).wrapping_mul(0x9e37_79b9);
        let bucket = ((u64::from(hash) * u64::from(self.buckets)) >> 32) as usize;
        let mut at = blocks.get(bucket).ok_or(bucket)?.parent as usize;
        loop {
            let Block { column: Span { start, end }, depth, .. } = blocks.get(at).ok_or(bucket)?;
            if [[a, b], [b, a]].contains(&[*start, *end]) {
                return Ok(at);
            }
            at = *depth as usize;
        }
    }

    fn add<T>(&mut self, blocks: &mut [Block<T>], [start, end]: [u32; 2]) -> Option<()> {
        match self.find(blocks, [start, end]) {
            Ok(at) => blocks.get_mut(at)?.mark += 1,
            Err(bucket) => {
                let next = core::mem::replace(&mut blocks.get_mut(bucket)?.parent, self.entries);
                let entry = blocks.get_mut(self.entries as usize)?;
                (entry.column, entry.mark, entry.depth) = (Span { start, end }, 1, next);
                self.entries += 1;
            }
        }
        Some(())
    }

    /// At least the joint that is asking: clusters may have merged since they were counted.
    fn count<T>(&self, blocks: &[Block<T>], roots: [u32; 2]) -> u32 {
        self.find(blocks, roots).ok().and_then(|at| blocks.get(at)).map_or(1, |entry| entry.mark)
    }
}

impl<T: Real> World<'_, T> {
    /// Numbers the world's `blocks`, which must fit their pool, in each joint's `other_block`. The
    /// fill must then be found afresh.
    pub(super) fn number_by_contraction(&mut self, mut blocks: u32) {
        self.factors.blocks.set_len(blocks as usize);
        self.bodies.iter_mut().for_each(|(_, body)| body.queued = NONE);
        self.joints.iter_mut().for_each(|(_, joint)| joint.other_block = NONE);
        // The most joints that a merge may leave on a cluster.
        let mut width = 2_u16;
        while blocks > 0 {
            let before = blocks;
            let mut shared = Shared::new(&mut self.factors.blocks, blocks);
            self.bodies.iter_mut().for_each(|(_, body)| body.last_block = Cluster::BLANK.pack());
            self.eliminate_joints(&mut blocks, |world, roots| {
                world.count_between(roots, &mut shared);
                false
            });
            self.eliminate_joints(&mut blocks, |world, roots| {
                world.merge_clusters(roots, &shared, width).is_some()
            });
            if before - blocks <= before / 16 {
                width = width.saturating_add(width / 4 + 1);
            }
        }
    }

    /// Gives the highest of the `blocks` that are left to each joint that is within a cluster, or
    /// from one to the ground, or between two roots that `merges` has merged.
    fn eliminate_joints(
        &mut self,
        blocks: &mut u32,
        mut merges: impl FnMut(&mut Self, [u32; 2]) -> bool,
    ) {
        for index in 0..self.joints.extent() {
            let waiting = self.joints.live(index).filter(|joint| joint.other_block == NONE);
            let Some((bodies, count @ 1..)) = waiting.map(|it| (it.bodies, it.block_count()))
            else {
                continue;
            };
            if let [Some(a), Some(b)] = bodies.map(|body| self.root_of(body))
                && a != b
                && !merges(self, [a, b])
            {
                continue;
            }
            *blocks = blocks.saturating_sub(count);
            self.joints.at_mut(index).into_iter().for_each(|joint| joint.other_block = *blocks);
        }
    }

    /// Counts a joint between two clusters.
    fn count_between(&mut self, roots: [u32; 2], shared: &mut Shared) {
        shared.add(&mut self.factors.blocks, roots);
        for root in roots {
            if let Some(body) = self.bodies.at_mut(root) {
                let joints = Cluster::unpack(body.last_block).joints.saturating_add(1);
                body.last_block = Cluster { joints, merges: 0 }.pack();
            }
        }
    }

    fn merge_clusters(&mut self, roots: [u32; 2], shared: &Shared, width: u16) -> Option<()> {
        let [a, b] = self.bodies.pair(roots)?.map(|body| Cluster::unpack(body.last_block));
        let merged = a.merge(b, shared.count(&self.factors.blocks, roots), width)?;
        self.bodies.at_mut(roots[0])?.last_block = merged.pack();
        self.bodies.at_mut(roots[1])?.queued = roots[0];
        Some(())
    }

    /// The root of a dynamic body's cluster. The way there is shortened.
    fn root_of(&mut self, mut index: u32) -> Option<u32> {
        loop {
            let next = self.bodies.at(index).filter(|body| body.is_dynamic())?.queued;
            let Some(beyond) = self.bodies.at(next).map(|next| next.queued) else {
                return Some(index);
            };
            if beyond != NONE {
                self.bodies.at_mut(index)?.queued = beyond;
            }
            index = next;
        }
    }
}
