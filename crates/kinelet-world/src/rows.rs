//! From loads on bodies and forces along axes, to the solver's scaled rows.

use kinelet_math::{Real, Wrench, max};
use kinelet_solver::proximal::{Proximal, ProximalRow, ScaledJacobian};

use crate::body::Bodies;
use crate::forest::Forest;
use crate::pool::NONE;
use crate::step::Substep;

/// The share of its neighbours' inverse mass below which a row is only rounding: nothing can move
/// along it.
pub(crate) const EMPTY_ROW: f64 = 1e-10;

/// A part of what a single row's unit force does.
#[derive(Clone, Copy)]
pub(crate) enum Term<T: Real> {
    None,
    /// A load on a body, about its centre of mass and in world axes.
    Load(u32, Wrench<T>),
    /// A force along one of a node's axes: the node, the axis, and the force.
    Axis(u32, u32, T),
}

/// The solver, and what rows act on.
pub(crate) struct RowBuilder<'a, 's, 'b, 'f, T: Real> {
    pub(crate) solver: &'a mut Proximal<'s, T>,
    pub(crate) bodies: &'a mut Bodies<'b, T>,
    pub(crate) forest: &'a Forest<'f, T>,
    pub(crate) substep: &'a Substep<T>,
}

/// Loads or terms, with what scales them.
struct Scaled<'a, 'b, 'f, T: Real, U: ?Sized> {
    bodies: &'a Bodies<'b, T>,
    forest: &'a Forest<'f, T>,
    what: &'a U,
}

/// The loads of three rows on each of two bodies.
type Sides<T> = [(u32, [Wrench<T>; 3]); 2];

impl<T: Real, U: ?Sized> Scaled<'_, '_, '_, T, U> {
    #[inline(always)]
    fn visit_loads<const N: usize>(
        &self,
        index: u32,
        loads: &[Wrench<T>; N],
        entry: &mut impl FnMut(u32, [T; N]),
    ) {
        let Some(body) = self.bodies.used(index) else { return };
        if body.node != NONE {
            self.forest.scale_loads(body, loads, entry);
        } else if body.first_velocity != NONE {
            let mut scaled = [[T::ZERO; 6]; N];
            (0..N).for_each(|k| scaled[k] = self.bodies.scale(body, &loads[k]));
            for k in (0..6).rev() {
                entry(body.first_velocity + k as u32, core::array::from_fn(|row| scaled[row][k]));
            }
        }
    }
}

impl<T: Real> ScaledJacobian<T, 1> for Scaled<'_, '_, '_, T, [Term<T>]> {
    #[inline(always)]
    fn visit(&self, mut entry: impl FnMut(u32, [T; 1])) {
        for term in self.what {
            match term {
                Term::None => {}
                Term::Load(body, load) => self.visit_loads(*body, &[*load], &mut entry),
                Term::Axis(node, axis, force) => {
                    self.forest.scale_axis_force((*node, *axis), *force, &mut entry);
                }
            }
        }
    }
}

impl<T: Real> ScaledJacobian<T, 3> for Scaled<'_, '_, '_, T, Sides<T>> {
    #[inline(always)]
    fn visit(&self, mut entry: impl FnMut(u32, [T; 3])) {
        // The side with the higher velocities goes first, which spares the solver a sort.
        let rank = |side: usize| {
            let body = self.bodies.used(self.what[side].0);
            body.map_or((0, 0), |it| (it.first_velocity.wrapping_add(1), it.node.wrapping_add(1)))
        };
        let first = usize::from(rank(1) > rank(0));
        for side in first..first + 2 {
            let (body, loads) = &self.what[side % 2];
            self.visit_loads(*body, loads, &mut entry);
        }
    }
}

impl<'a, 's, 'b, 'f, T: Real> RowBuilder<'a, 's, 'b, 'f, T> {
    #[inline(always)]
    pub(crate) fn new(
        solver: &'a mut Proximal<'s, T>,
        bodies: &'a mut Bodies<'b, T>,
        forest: &'a Forest<'f, T>,
        substep: &'a Substep<T>,
    ) -> Self {
        Self { solver, bodies, forest, substep }
    }

    /// Adds a single row. The world's capacity leaves room for every row that it can have.
    #[inline(never)]
    pub(crate) fn add(&mut self, terms: &[Term<T>]) -> Option<(u32, &mut ProximalRow<T>)> {
        let mut least = T::ZERO;
        for term in terms {
            if let Term::Load(body, load) = term {
                self.bodies.give_velocities(*body, self.solver, self.substep.h);
                least = max(least, self.least_inverse_mass(*body, load));
            }
        }
        let added =
            self.solver.add_row(&Scaled { bodies: self.bodies, forest: self.forest, what: terms });
        debug_assert!(added.is_some(), "the capacity has room for every row");
        let (index, row) = added?;
        row.inverse_mass = max(row.inverse_mass, least);
        Some((index, row))
    }

    /// Adds three rows, which put these loads on two bodies.
    #[inline(never)]
    pub(crate) fn add_triple(&mut self, sides: &Sides<T>) -> Option<(u32, &mut ProximalRow<T>)> {
        let mut least = T::ZERO;
        for (body, loads) in sides {
            self.bodies.give_velocities(*body, self.solver, self.substep.h);
            least = max(least, self.least_inverse_mass(*body, &loads[0]));
        }
        let added =
            self.solver.add_row(&Scaled { bodies: self.bodies, forest: self.forest, what: sides });
        debug_assert!(added.is_some(), "the capacity has room for every row");
        let (index, row) = added?;
        row.inverse_mass = max(row.inverse_mass, least);
        Some((index, row))
    }

    /// A floor for the inverse mass of a row on a tree, well under what it would be if the whole tree
    /// moved freely. Without it, a row along which the tree can barely move would lock that tree.
    #[inline(always)]
    fn least_inverse_mass(&self, body: u32, load: &Wrench<T>) -> T {
        let Some(node) = self.bodies.used(body).and_then(|body| self.forest.node(body.node)) else {
            return T::ZERO;
        };
        let torque = if load.force.dot(&load.force) > T::ZERO {
            T::ZERO
        } else {
            load.torque.dot(&load.torque)
        };
        (load.force.dot(&load.force) + torque / (node.size * node.size)) * T::of(1e-3)
            / node.tree_mass
    }
}
