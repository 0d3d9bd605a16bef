//! Parting the rows into islands that share no velocity, by union-find.

use kinelet_math::{Real, keep_rolled, rolled};

use super::jacobian::Jacobian;
use super::{NONE, Proximal, ProximalRow};

/// What ties one of the caller's velocities to its island.
#[derive(Clone, Copy, Debug)]
pub(super) struct Link {
    /// A higher index in the same island, or its own if it leads one; `NONE` if no row reaches it.
    parent: u32,
    island: u32,
    /// Where it is among all islands' velocities. Within an island the highest index comes first, so
    /// that a tree is eliminated from its leaves, with no fill.
    pub(super) place: u32,
}

impl Link {
    pub(super) const UNUSED: Self = Self { parent: NONE, island: NONE, place: NONE };
}

/// The places of an island's velocities, and its first row.
#[derive(Clone, Copy, Debug)]
pub(super) struct Extent {
    pub(super) first_place: u32,
    places: u32,
    first_row: u32,
}

impl Extent {
    pub(super) const EMPTY: Self = Self { first_place: 0, places: 0, first_row: NONE };
}

/// The leader of the island of `index`, which from now on is in use.
#[inline(never)]
fn find(links: &mut [Link], mut index: u32) -> u32 {
    while let Some(link) = links.get_mut(index as usize) {
        let parent = link.parent;
        if parent == NONE || parent == index {
            link.parent = index;
            break;
        }
        let above = links.get(parent as usize).map_or(parent, |link| link.parent);
        links.get_mut(index as usize).into_iter().for_each(|link| link.parent = above);
        index = above;
    }
    index
}

/// Puts the velocities of a pattern in one island.
fn unite(links: &mut [Link], pattern: &[u32]) -> Option<()> {
    let (highest, others) = pattern.split_first()?;
    let mut leader = find(links, *highest);
    // Neighbours mostly have the same parent, which needs following only once.
    let mut known = leader;
    for &index in rolled(others) {
        let link = links.get_mut(index as usize)?;
        if link.parent == NONE {
            link.parent = leader;
        } else if core::mem::replace(&mut known, link.parent) != known {
            let other = find(links, index);
            let follower = links.get_mut(other.min(leader) as usize)?;
            leader = other.max(leader);
            follower.parent = leader;
        }
    }
    Some(())
}

/// Gives each link its island and its place within that. Returns how many islands there are.
fn count_places(links: &mut [Link], islands: &mut [Extent]) -> Option<usize> {
    let mut count = 0;
    for index in rolled((0..links.len()).rev()) {
        let parent = links.get(index)?.parent as usize;
        let island = if parent == index {
            (*islands.get_mut(count)?, count) = (Extent::EMPTY, count + 1);
            count as u32 - 1
        } else {
            let Some(parent) = links.get(parent) else { continue };
            parent.island
        };
        let (link, extent) = (links.get_mut(index)?, islands.get_mut(island as usize)?);
        (link.island, link.place, extent.places) = (island, extent.places, extent.places + 1);
    }
    Some(count)
}

impl<T: Real> Proximal<'_, T> {
    /// Orders the velocities for solving, once every row has been added.
    #[inline(never)]
    pub fn find_islands(&mut self) {
        if self.row_count > 0 {
            self.island_count = self.number_islands().unwrap_or(0);
        }
    }

    fn number_islands(&mut self) -> Option<usize> {
        self.velocity_count = self.velocity_count.min(self.links.len());
        let links = self.links.get_mut(..self.velocity_count)?;
        let (rows, patterns) =
            (self.rows.get_mut(..self.row_count)?, self.jacobians.patterns_mut());
        for (link, (free, retired)) in
            rolled(links.iter_mut().zip(self.free.iter_mut().zip(&mut *self.retired)))
        {
            (link.parent, link.place, *free, *retired) = (NONE, NONE, T::ZERO, T::ZERO);
        }
        if rows.iter().all(|row| !row.span.is_empty() && row.span.pattern == 0) {
            // With one patch or one loop there is nothing to search, and this saves a twentieth of a step.
            for (place, index) in rolled((0..).zip(&mut *patterns)) {
                links.get_mut(core::mem::replace(index, place) as usize)?.place = place;
            }
            rolled(rows).for_each(|row| (row.island, row.skip) = (0, 0));
            *self.islands.first_mut()? =
                Extent { first_place: 0, places: patterns.len() as u32, first_row: 0 };
            return Some(1);
        }
        let mut last = NONE;
        for row in rolled(rows.iter()).filter(|row| !row.span.is_empty()) {
            if core::mem::replace(&mut last, row.span.pattern) != last {
                unite(links, row.span.pattern_in(patterns)?);
            }
        }
        let count = count_places(links, self.islands)?;
        let islands = self.islands.get_mut(..count)?;
        let mut index = rows.len();
        for row in rolled(rows.iter_mut().rev()) {
            index -= 1;
            if row.span.is_empty() {
                row.leave_out();
                continue;
            }
            row.island = links.get(*patterns.get(row.span.pattern as usize)? as usize)?.island;
            let first_row = &mut islands.get_mut(row.island as usize)?.first_row;
            row.skip = core::mem::replace(first_row, index as u32) - index as u32 - 1;
        }
        for index in rolled(patterns) {
            *index = links.get(*index as usize)?.place;
        }
        let mut used = 0;
        for island in rolled(&mut *islands) {
            (island.first_place, used) = (used, used + island.places);
        }
        if count > 1 {
            for link in rolled(links).filter(|link| link.place != NONE) {
                link.place += islands.get(link.island as usize)?.first_place;
            }
        }
        Some(count)
    }
}

/// The rows of an island.
pub(super) struct Rows<'a, T> {
    /// From the island's first row on, those of other islands included.
    rows: &'a mut [ProximalRow<T>],
    jacobians: Jacobian<'a, T>,
}

impl<'a, T: Real> Rows<'a, T> {
    pub(super) fn iter(&mut self) -> impl Iterator<Item = &mut ProximalRow<T>> {
        let mut rest = &mut *self.rows;
        core::iter::from_fn(move || {
            keep_rolled();
            let (row, later) = core::mem::take(&mut rest).split_first_mut()?;
            rest = later.get_mut(row.skip as usize..).unwrap_or_default();
            Some(row)
        })
    }

    pub(super) fn with_jacobians(
        &mut self,
    ) -> impl Iterator<Item = (&mut ProximalRow<T>, Jacobian<'a, T>)> {
        let all = self.jacobians;
        self.iter().map_while(move |row| all.part(row.span, row.is_triple).map(|own| (row, own)))
    }
}

/// Rows that are solved together, with their velocities. See [`Proximal`] for the vectors.
pub(super) struct Island<'a, T> {
    pub(super) rows: Rows<'a, T>,
    pub(super) free: &'a [T],
    pub(super) change: &'a mut [T],
    pub(super) gradient: &'a mut [T],
    pub(super) step: &'a mut [T],
    /// The place in `matrix` of each of its rows.
    pub(super) envelope: &'a mut [[u32; 2]],
    pub(super) matrix: &'a mut [T],
    pub(super) index: u32,
    pub(super) factored: &'a mut u32,
}

impl<'a, T: Real> Island<'a, T> {
    pub(super) fn at(solver: &'a mut Proximal<'_, T>, index: usize) -> Option<Self> {
        let Extent { first_place, places, first_row } = *solver.islands.get(index)?;
        let (first, count) = (first_place as usize, places as usize);
        let rows = solver.rows.get_mut(first_row as usize..solver.row_count)?;
        Some(Self {
            rows: Rows { rows, jacobians: solver.jacobians.all() },
            free: solver.free.get(first..)?.get(..count)?,
            change: solver.change.get_mut(first..)?.get_mut(..count)?,
            gradient: solver.gradient.get_mut(first..)?.get_mut(..count)?,
            step: solver.step.get_mut(..count)?,
            envelope: solver.envelope.get_mut(..count)?,
            matrix: solver.matrix,
            index: index as u32,
            factored: &mut solver.factored,
        })
    }
}
