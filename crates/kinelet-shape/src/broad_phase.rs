//! Which of many bounds overlap, in time that grows linearly with their number.
//!
//! Each object goes in one cell of one of a series of grids, each twice as coarse as the last: the
//! cell that holds its low corner, in the finest grid whose cells are larger than it. An object
//! then looks in the few cells around it, in its own grid and the coarser ones. Occupied cells are
//! found by hashing. Nothing is kept between calls, so the result never depends on the past.

use kinelet_math::{Real, Vector3, max, min};

use crate::{Bounds, ShapeError};

/// Up to this many objects, trying every pair is cheaper.
const FEW: usize = 96;
/// The finest grid has at most 2 to this power cells along an axis.
const CELL_BITS: u32 = 18;
/// The finest cell over the smallest object, so that objects of nearly one size share a grid.
const ROOM: f64 = 1.25;
/// The share of a cell that an object may span; the rest covers rounding.
const FILL: f64 = 0.99;
const END: u32 = u32::MAX;
/// The key of an object that is in no grid, because it is infinite or empty.
const OUTSIDE: u64 = u64::MAX;

/// Working memory of [`overlapping_pairs`] for one object. It carries nothing between calls.
#[derive(Clone, Copy, Debug, Default)]
pub struct GridSlot {
    /// This object's grid and cell.
    key: u64,
    /// The next object in this object's bucket.
    next: u32,
    /// The first object in the bucket with this slot's number.
    first: u32,
}

impl GridSlot {
    /// A slot to fill an array with.
    pub const EMPTY: Self = Self { key: 0, next: 0, first: 0 };

    /// How many slots `objects` bounds need: one each, or none for 96 or fewer.
    pub const fn needed(objects: usize) -> usize {
        if objects <= FEW { 0 } else { objects }
    }
}

/// Reports each pair `(i, j)`, `i < j`, of bounds that overlap, once.
///
/// The order depends only on the bounds. Each infinite one costs a test against every other.
///
/// # Errors
/// If `scratch` is shorter than [`GridSlot::needed`]; nothing is reported then.
#[inline]
#[doc(alias = "broad_phase")]
pub fn overlapping_pairs<T: Real>(
    bounds: &[Bounds<T>],
    scratch: &mut [GridSlot],
    report: &mut dyn FnMut(usize, usize),
) -> Result<(), ShapeError> {
    if bounds.len() > FEW {
        let short = ShapeError::Storage { what: "the broad phase", needed: bounds.len() };
        through_grids(bounds, scratch.get_mut(..bounds.len()).ok_or(short)?, report);
        return Ok(());
    }
    let (mut rest, mut i) = (bounds, 0);
    while let [first, others @ ..] = rest {
        for (k, other) in others.iter().enumerate() {
            if first.overlaps(other) {
                report(i, i + 1 + k);
            }
        }
        (rest, i) = (others, i + 1);
    }
    Ok(())
}

#[inline(never)]
fn through_grids<T: Real>(
    bounds: &[Bounds<T>],
    slots: &mut [GridSlot],
    report: &mut dyn FnMut(usize, usize),
) {
    let grids = Grids::fit(bounds);
    let levels = grids.fill(bounds, slots);
    for (i, (own, slot)) in bounds.iter().zip(&*slots).enumerate() {
        if slot.key == OUTSIDE {
            if own.overlaps(own) {
                for (j, (other, slot)) in bounds.iter().zip(&*slots).enumerate() {
                    if (slot.key != OUTSIDE || j > i) && own.overlaps(other) {
                        report(i.min(j), i.max(j));
                    }
                }
            }
            continue;
        }
        let own_level = (slot.key >> (3 * CELL_BITS)) as u32 & 31;
        let mut coarser = levels >> own_level << own_level;
        while coarser != 0 {
            let level = coarser.trailing_zeros();
            coarser &= coarser - 1;
            let [first, last] = grids.cells_near(own, level);
            for z in first[2]..last[2] + 1 {
                for y in first[1]..last[1] + 1 {
                    for x in first[0]..last[0] + 1 {
                        // Within a grid each pair is found from one side: that of the lower key.
                        let key = key(level, [x, y, z]);
                        if key < slot.key {
                            continue;
                        }
                        let mut j =
                            slots.get(bucket(key, slots.len())).map_or(END, |s| s.first) as usize;
                        while let (Some(entry), Some(other)) = (slots.get(j), bounds.get(j)) {
                            if entry.key == key && (key != slot.key || j > i) && own.overlaps(other)
                            {
                                report(i.min(j), i.max(j));
                            }
                            j = entry.next as usize;
                        }
                    }
                }
            }
        }
    }
}

struct Grids<T: Real> {
    /// Holds the low corner of every finite object.
    corners: Bounds<T>,
    finest: T,
}

impl<T: Real> Grids<T> {
    fn fit(bounds: &[Bounds<T>]) -> Self {
        let (mut corners, mut smallest, mut largest) = (Bounds::empty(), T::INFINITY, T::ZERO);
        for (own, size) in bounds.iter().filter_map(|own| Some((own, finite_size(own)?))) {
            corners = corners.union(&Bounds::new(own.low, own.low));
            (smallest, largest) = (min(smallest, size), max(largest, size));
        }
        let span = max(largest, finite_size(&corners).unwrap_or(T::INFINITY));
        let least = max(span / T::of_i32(1 << CELL_BITS), T::MIN_POSITIVE);
        Self { corners, finest: max(smallest, least) * T::of(ROOM) }
    }

    /// Puts every object in its bucket, and returns one bit for each grid in use.
    fn fill(&self, bounds: &[Bounds<T>], slots: &mut [GridSlot]) -> u32 {
        slots.fill(GridSlot { key: OUTSIDE, next: END, first: END });
        let mut levels = 0;
        for (i, own) in bounds.iter().enumerate() {
            let Some(size) = finite_size(own) else { continue };
            let mut level = 0;
            while level <= CELL_BITS && size > self.width(level) * T::of(FILL) {
                level += 1;
            }
            levels |= 1 << level;
            let key = key(level, self.cell(&own.low, self.width(level)));
            let head = slots.get_mut(bucket(key, bounds.len()));
            let next = head.map_or(END, |head| core::mem::replace(&mut head.first, i as u32));
            if let Some(slot) = slots.get_mut(i) {
                (slot.key, slot.next) = (key, next);
            }
        }
        levels
    }

    fn width(&self, level: u32) -> T {
        self.finest * T::of_i32(1 << (level & 31))
    }

    /// Rounding cannot swap the order of two points here, which is all that the search needs.
    fn cell(&self, point: &Vector3<T>, width: T) -> [u32; 3] {
        let cells = (point - self.corners.low) * (T::ONE / width);
        let index = |x: T| x.as_i32().clamp(0, (1 << CELL_BITS) - 1) as u32;
        [index(cells.x), index(cells.y), index(cells.z)]
    }

    /// The first and last cell in which an object that overlaps `own` may have its low corner.
    fn cells_near(&self, own: &Bounds<T>, level: u32) -> [[u32; 3]; 2] {
        let (width, last) = (self.width(level), own.high.zip_map(&self.corners.high, min));
        [self.cell(&own.low.add_scalar(-width), width), self.cell(&last, width)]
    }
}

/// The longest side, unless the bounds are infinite or empty.
fn finite_size<T: Real>(bounds: &Bounds<T>) -> Option<T> {
    let sides = bounds.high - bounds.low;
    kinelet_math::all_finite(&sides).then(|| max(sides.x, max(sides.y, sides.z)))
}

fn key(level: u32, cell: [u32; 3]) -> u64 {
    let [x, y, z] = cell;
    ((u64::from(level) << CELL_BITS | u64::from(z)) << CELL_BITS | u64::from(y)) << CELL_BITS
        | u64::from(x)
}

/// Multiplying by the golden ratio spreads a row of cells evenly over the buckets.
fn bucket(key: u64, buckets: usize) -> usize {
    let hash = key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32;
    ((hash * buckets as u64) >> 32) as usize
}
