//! The order in which joint blocks are eliminated, and where that fills the factor.
//!
//! Joints are numbered outwards from a root, breadth first, and eliminated from the highest down.
//! A tree then has no fill at all, and a loop a constant amount for each of its joints. A batch
//! of joints may take the order of [`contraction`](super::contraction) instead.

use crate::pool::rolled;
use kinelet_math::Real;

use super::Demand;
use super::block::Block;
use crate::pool::{NONE, Span};
use crate::{Error, Pool, World};

/// The most blocks of one mechanism for which a batch keeps to breadth-first order, whose factors
/// are the smallest.
const LONG: u32 = 64;
/// Entries that do not fit are counted only so far, which is gigabytes of them. A tangle of joints
/// can have the square of their number.
const MOST_COUNTED: usize = 1 << 25;

impl<T: Real> World<'_, T> {
    /// Gives blocks to the joint just inserted at `index`, and reserves `demand`. On failure the
    /// other joints keep their order.
    pub(crate) fn order_added(&mut self, index: u32, demand: Demand) -> Result<(), Error> {
        let first = self.factors.blocks.len() as u32;
        let Some(joint) = self.joints.at_mut(index) else { return Ok(()) };
        joint.first_block = first;
        let (bodies, count) = (joint.bodies, joint.block_count());
        let needed = (first + count) as usize;
        if needed > self.factors.blocks.capacity() {
            return Err(Error::Full { pool: Pool::JointBlocks, needed });
        }
        let is_leaf = |body: u32| {
            self.bodies.at(body).is_some_and(|body| body.is_dynamic() && body.last_block == NONE)
        };
        let result = if bodies.into_iter().any(is_leaf) {
            (0..count)
                .try_for_each(|_| self.append_block(bodies))
                .and_then(|()| self.reserve(demand))
        } else {
            self.reorder(demand)
        };
        if result.is_err() {
            if let Some(joint) = self.joints.at_mut(index) {
                joint.first_block = NONE;
            }
            // It fitted before.
            let _ = self.find_fill();
        }
        result
    }

    /// Orders every joint, of which any number have no blocks yet, and reserves `demand`. On failure
    /// the others keep their order.
    pub(crate) fn order_afresh(&mut self, demand: Demand) -> Result<(), Error> {
        let blocks: u32 = self.joints.iter().map(|(_, joint)| joint.block_count()).sum();
        self.capacity.holds(Pool::JointBlocks, blocks as usize)?;
        let (has_loops, largest) = self.number_breadth_first();
        if largest > LONG {
            self.number_by_contraction(blocks);
        }
        // If this does not fit, the old order did.
        self.try_numbers(demand).inspect_err(|_| _ = self.find_fill())?;
        // Between two long clusters, rows are dependent to within the rounding of `f32`.
        (self.factors.has_loops, self.factors.singular) = (has_loops, has_loops || largest > LONG);
        Ok(())
    }

    /// Closes the hole that a removed joint left among the blocks.
    pub(crate) fn order_removed(&mut self, first: u32, count: u32) {
        for (_, joint) in self.joints.iter_mut() {
            if joint.first_block != NONE && joint.first_block > first {
                joint.first_block -= count;
            }
        }
        if self.reorder(self.demand).is_err() {
            // Less a joint, the old order cannot need more than it did.
            let _ = self.find_fill();
        }
    }

    /// Adds a block that is eliminated first. One of its bodies has no other joint, so its
    /// neighbours all touch each other already and it causes no fill.
    #[inline(never)]
    fn append_block(&mut self, bodies: [u32; 2]) -> Result<(), Error> {
        let index = self.factors.blocks.len() as u32;
        let mut block = Block::BLANK;
        for (side, body) in block.sides.iter_mut().zip(bodies) {
            if let Some(found) = self.bodies.at_mut(body).filter(|found| found.is_dynamic()) {
                side.body = body;
                if found.last_block != NONE {
                    block.parent = found.last_block;
                }
                found.last_block = index;
            }
        }
        let factors = &mut self.factors;
        let start = factors.entries.len();
        let mut end = start;
        if let Some(parent) = factors.blocks.get(block.parent as usize) {
            block.depth = parent.depth;
            // The parent's column holds every other block on the bodies that they share.
            for at in core::iter::once(NONE).chain(parent.column.start..parent.column.end) {
                let row = factors.entries.get(at as usize).map_or(block.parent, |entry| entry.row);
                let shares = |other: &Block<T>| {
                    other.sides.iter().any(|side| side.body != NONE && bodies.contains(&side.body))
                };
                if factors.blocks.get(row as usize).is_some_and(shares) {
                    end += 1;
                    factors.entries.grow().into_iter().for_each(|entry| entry.row = row);
                }
            }
        }
        block.column = Span::new(start, end);
        block.depth += 1;
        factors.depth = factors.depth.max(block.depth as usize);
        factors.blocks.push(block);
        if end > factors.entries.capacity() {
            // A second block of the same joint would add its own column to the count.
            return self.find_fill();
        }
        factors.match_sides(index as usize);
        Ok(())
    }

    /// Tries a fresh order, and goes back to the old numbers if it does not fit.
    #[inline(never)]
    fn reorder(&mut self, demand: Demand) -> Result<(), Error> {
        let (has_loops, _) = self.number_breadth_first();
        self.try_numbers(demand)?;
        (self.factors.has_loops, self.factors.singular) = (has_loops, has_loops);
        Ok(())
    }

    /// Takes the numbers in each joint's `other_block`, if they fit.
    #[inline(always)]
    fn try_numbers(&mut self, demand: Demand) -> Result<(), Error> {
        let swap = |world: &mut Self| {
            for (_, joint) in world.joints.iter_mut() {
                core::mem::swap(&mut joint.first_block, &mut joint.other_block);
            }
        };
        swap(self);
        self.find_fill().and_then(|()| self.reserve(demand)).inspect_err(|_| swap(self))
    }

    /// Numbers the blocks in each joint's `other_block`. Returns whether there are loops, and the
    /// blocks of the largest mechanism.
    #[inline(never)]
    fn number_breadth_first(&mut self) -> (bool, u32) {
        self.bodies.iter_mut().for_each(|(_, body)| body.queued = NONE);
        self.joints.iter_mut().for_each(|(_, joint)| joint.other_block = NONE);
        let (mut next_block, mut has_loops, mut largest) = (0, false, 0);
        for root in 0..self.bodies.extent() {
            if self.bodies.live(root).is_some_and(|body| body.is_dynamic() && body.queued == NONE) {
                let first = next_block;
                has_loops |= self.number_mechanism(root, &mut next_block).unwrap_or(false);
                largest = largest.max(next_block - first);
            }
        }
        (has_loops, largest)
    }

    /// Numbers the joints connected to `root`. The queue is a list through `Body::queued`, whose
    /// last body points at itself.
    #[inline(never)]
    fn number_mechanism(&mut self, root: u32, next_block: &mut u32) -> Option<bool> {
        let (mut current, mut last) = (root, root);
        let (mut has_loops, mut grounded) = (false, false);
        self.bodies.at_mut(root)?.queued = root;
        loop {
            let mut index = self.bodies.at(current)?.first_joint;
            while let Some(joint) = self.joints.at_mut(index) {
                let side = usize::from(joint.bodies[1] == current);
                index = joint.next_joint[side];
                if joint.other_block != NONE || joint.block_count() == 0 {
                    continue;
                }
                joint.other_block = *next_block;
                *next_block += joint.block_count();
                let other = joint.bodies[1 - side];
                let body = self.bodies.at_mut(other)?;
                if !body.is_dynamic() {
                    has_loops |= core::mem::replace(&mut grounded, true);
                } else if body.queued != NONE {
                    has_loops = true;
                } else {
                    body.queued = other;
                    self.bodies.at_mut(last)?.queued = other;
                    last = other;
                }
            }
            if current == last {
                return Some(has_loops);
            }
            current = self.bodies.at(current)?.queued;
        }
    }

    /// Lays out the blocks and the columns of the factor for the joints' present numbers.
    #[inline(never)]
    fn find_fill(&mut self) -> Result<(), Error> {
        let ordered = || self.joints.iter().filter(|(_, joint)| joint.first_block != NONE);
        let count: u32 = ordered().map(|(_, joint)| joint.block_count()).sum();
        self.factors.blocks.set_len(count as usize);
        self.bodies.iter_mut().for_each(|(_, body)| body.last_block = NONE);
        for (_, joint) in ordered() {
            let last = joint.first_block + joint.block_count() - 1;
            let mut bodies = [NONE; 2];
            for (side, index) in bodies.iter_mut().zip(joint.bodies) {
                if let Some(body) = self.bodies.at_mut(index).filter(|body| body.is_dynamic()) {
                    *side = index;
                    if body.last_block == NONE || body.last_block < last {
                        body.last_block = last;
                    }
                }
            }
            let blocks = self.factors.of_joint(joint.first_block, joint.block_count());
            blocks.iter_mut().for_each(|block| block.reset(bodies));
        }

        self.visit_entries(false);
        let mut needed = 0_usize;
        for block in self.factors.blocks.iter_mut() {
            rolled();
            let length = block.column.end as usize;
            (block.column, block.mark) = (Span::new(needed, needed), NONE);
            needed = needed.saturating_add(length);
        }
        if needed > self.factors.entries.capacity() {
            return Err(Error::Full { pool: Pool::FactorBlocks, needed });
        }
        self.factors.entries.set_len(needed);
        self.visit_entries(true);

        let blocks = &mut *self.factors.blocks;
        self.factors.depth = 0;
        for index in 0..blocks.len() {
            rolled();
            let depth = 1 + blocks.get(blocks[index].parent as usize).map_or(0, |it| it.depth);
            blocks[index].depth = depth;
            self.factors.depth = self.factors.depth.max(depth as usize);
        }
        (0..blocks.len()).for_each(|index| self.factors.match_sides(index));
        Ok(())
    }

    /// Extends each block's column by every row that the factor has there, highest first.
    ///
    /// A row's entries lie on the paths of the elimination tree from its neighbours up to itself,
    /// and its neighbours on one body all lie on the path from that body's highest block.
    #[inline(never)]
    fn visit_entries(&mut self, record: bool) {
        let blocks = &mut *self.factors.blocks;
        let mut count = 0_usize;
        for row in (0..blocks.len() as u32).rev() {
            // A microcontroller has no room for so many joints, and is spared the code.
            if cfg!(not(target_os = "none"))
                && count > MOST_COUNTED.max(self.factors.entries.capacity())
            {
                return;
            }
            let Some(bodies) = blocks.get(row as usize).map(|it| it.sides.map(|it| it.body)) else {
                continue;
            };
            for body in bodies {
                let mut at = self.bodies.at(body).map_or(NONE, |body| body.last_block);
                while let Some(block) = blocks.get_mut(at as usize) {
                    if at == row || block.mark == row {
                        break;
                    }
                    block.mark = row;
                    if block.parent == NONE {
                        block.parent = row;
                    }
                    let entry = self.factors.entries.get_mut(block.column.end as usize);
                    if let Some(entry) = entry.filter(|_| record) {
                        entry.row = row;
                    }
                    block.column.end += 1;
                    count += 1;
                    at = block.parent;
                }
            }
        }
    }
}
