//! Parting the rows into islands that share no velocity, by union-find.

use kinelet_math::{Real, keep_rolled, rolled};

use super::{Entry, NONE, Proximal, ProximalRow, Velocity};

/// What ties one of the caller's velocities to its island.
#[derive(Clone, Copy, Debug)]
pub(super) struct Link {
    /// A lower index in the same island, or its own if it leads one; `NONE` if no row reaches it.
    parent: u32,
    /// Where it is among all islands' velocities. Within an island the highest index comes first, so
    /// that a tree is eliminated from its leaves, with no fill.
    pub(super) place: u32,
    /// For a leader: its island's first place, the next place to give out, and its first row.
    first_place: u32,
    end_place: u32,
    first_row: u32,
}

impl Link {
    pub(super) const UNUSED: Self =
        Self { parent: NONE, place: NONE, first_place: 0, end_place: 0, first_row: NONE };
}

/// The leader of the island of `index`, which from now on is in use.
#[inline(always)]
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

impl<T: Real> Proximal<'_, T> {
    /// Orders the velocities for solving, once every row has been added.
    #[inline(never)]
    pub fn find_islands(&mut self) {
        if self.row_count == 0 {
            return;
        }
        self.velocity_count = self.velocity_count.min(self.links.len());
        let links = self.links.get_mut(..self.velocity_count).unwrap_or_default();
        let rows = self.rows.get_mut(..self.row_count).unwrap_or_default();
        rolled(&mut *links).for_each(|link| *link = Link::UNUSED);
        for row in rolled(rows.iter()) {
            let mut entries = self.entries.get(row.entry_range()).unwrap_or_default().iter().rev();
            let Some(mut leader) = entries.next().map(|it| find(links, it.index)) else { continue };
            for entry in rolled(entries) {
                if links.get(entry.index as usize).is_some_and(|link| link.parent != leader) {
                    let other = find(links, entry.index);
                    let follower = links.get_mut(other.max(leader) as usize);
                    leader = other.min(leader);
                    follower.into_iter().for_each(|link| link.parent = leader);
                }
            }
        }
        give_places(links);
        for (index, row) in rolled(rows.iter_mut().enumerate().rev()) {
            let entry = self.entries.get(row.entry_range()).and_then(<[_]>::first);
            let leader = entry.and_then(|it| Some(links.get(it.index as usize)?.parent));
            match leader.and_then(|leader| links.get_mut(leader as usize)) {
                Some(leader) => {
                    let next = core::mem::replace(&mut leader.first_row, index as u32);
                    (row.first_place, row.skip) = (leader.first_place, next - index as u32 - 1);
                }
                None => (row.impulse, row.residual) = ([T::ZERO; 3], row.bias),
            }
        }
        for entry in rolled(self.entries.iter_mut().take(self.entry_count)) {
            if let Some(link) = links.get(entry.index as usize) {
                entry.index = link.place - link.first_place;
            }
        }
        for velocity in rolled(self.velocities.iter_mut().take(self.velocity_count)) {
            (velocity.free, velocity.retired) = (T::ZERO, T::ZERO);
        }
    }
}

/// Points each link at its leader, and gives each island a run of places.
#[inline(always)]
fn give_places(links: &mut [Link]) {
    for index in rolled(0..links.len()) {
        let parent = links.get(index).and_then(|link| links.get(link.parent as usize));
        let leader = parent.map_or(NONE, |parent| parent.parent);
        links.get_mut(index).into_iter().for_each(|link| link.parent = leader);
        links.get_mut(leader as usize).into_iter().for_each(|leader| leader.end_place += 1);
    }
    let mut used = 0;
    for index in rolled(0..links.len()) {
        let leader = links.get(index).map_or(NONE, |link| link.parent) as usize;
        let Some(link) = links.get_mut(leader) else { continue };
        if leader == index {
            (link.first_place, used) = (used, used + link.end_place);
            link.end_place = used;
        }
        link.end_place -= 1;
        let (place, first) = (link.end_place, link.first_place);
        links.get_mut(index).into_iter().for_each(|it| (it.place, it.first_place) = (place, first));
    }
}

/// The rows of an island, each with its Jacobian.
pub(super) struct Rows<'a, T> {
    /// From the island's first row on, those of other islands included.
    rows: &'a mut [ProximalRow<T>],
    entries: &'a [Entry<T>],
}

impl<T: Real> Rows<'_, T> {
    #[inline(always)]
    pub(super) fn iter(&mut self) -> impl Iterator<Item = (&mut ProximalRow<T>, &[Entry<T>])> {
        let (mut rest, entries) = (&mut *self.rows, self.entries);
        core::iter::from_fn(move || {
            keep_rolled();
            let (row, later) = core::mem::take(&mut rest).split_first_mut()?;
            rest = later.get_mut(row.skip as usize..).unwrap_or_default();
            let jacobian = entries.get(row.entry_range())?;
            Some((row, jacobian))
        })
    }
}

/// Rows that are solved together, with their velocities.
pub(super) struct Island<'a, T> {
    pub(super) rows: Rows<'a, T>,
    pub(super) velocities: &'a mut [Velocity<T>],
    pub(super) step: &'a mut [T],
    /// The place in `matrix` of each of its rows.
    pub(super) envelope: &'a mut [[u32; 2]],
    pub(super) matrix: &'a mut [T],
    pub(super) first_place: u32,
    pub(super) factored: &'a mut u32,
}

impl<'a, T: Real> Island<'a, T> {
    /// `None` unless the caller's velocity `index` leads an island.
    #[inline(always)]
    pub(super) fn led_by(solver: &'a mut Proximal<'_, T>, index: usize) -> Option<Self> {
        let link = solver.links.get(index).filter(|link| link.first_row != NONE)?;
        let places = link.first_place as usize..link.place as usize + 1;
        let rows = solver.rows.get_mut(link.first_row as usize..solver.row_count)?;
        Some(Self {
            rows: Rows { rows, entries: solver.entries },
            velocities: solver.velocities.get_mut(places.clone())?,
            step: solver.step.get_mut(places.clone())?,
            envelope: solver.envelope.get_mut(places)?,
            matrix: solver.matrix,
            first_place: link.first_place,
            factored: &mut solver.factored,
        })
    }
}
