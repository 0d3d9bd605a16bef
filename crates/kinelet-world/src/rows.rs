//! From loads on bodies and forces along axes, to the solver's scaled rows.

use kinelet_math::{Real, Wrench, max, rolled};
use kinelet_robot::articulated::{scale_axis_force, scale_loads};
use kinelet_solver::proximal::{Proximal, ProximalRow, ScaledJacobian};

use crate::body::{Bodies, Body};
use crate::forest::{Forest, Node};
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

/// Writes a lone body's velocities, in falling order.
pub(crate) fn write_pattern<T: Real>(body: &Body<T>, pattern: &mut [u32; 6]) {
    *pattern = core::array::from_fn(|k| body.first_velocity + 5 - k as u32);
}

/// Terms, with what scales them.
struct Scaled<'a, 'b, 'f, T: Real> {
    bodies: &'a Bodies<'b, T>,
    forest: &'a Forest<'f, T>,
    terms: &'a [Term<T>],
}

impl<T: Real> ScaledJacobian<T, 1> for Scaled<'_, '_, '_, T> {
    fn write(&self, pattern: &mut [u32], values: &mut [[T; 3]]) -> Option<usize> {
        let (factors, mut count) = (self.forest.factors(), 0);
        for term in rolled(self.terms) {
            let rows = (&mut *pattern, &mut *values);
            match term {
                Term::None => {}
                Term::Load(index, load) => {
                    let body = self.bodies.used(*index)?;
                    if let Some(node) = self.forest.node(body.node) {
                        let loaded = &mut (body.node, [load.shifted(&-node.lever(body))]);
                        count = scale_loads(factors, loaded, None, rows, count)?;
                    } else if body.first_velocity != NONE {
                        write_pattern(body, rows.0.get_mut(count..)?.first_chunk_mut()?);
                        let values = rows.1.get_mut(count..)?.first_chunk_mut::<6>()?;
                        count += 6;
                        let scaled = self.bodies.scale(body, load);
                        (0..6).for_each(|k| values[5 - k][0] = scaled[k]);
                    }
                }
                Term::Axis(node, axis, force) => {
                    count = scale_axis_force(factors, (*node, *axis), *force, rows, count)?
                }
            }
        }
        Some(count)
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
                let Some(node) = self.forest.node(self.bodies.used(*body)?.node) else { continue };
                let ([linear, angular], force) =
                    (least_inverse_masses(node), load.force.dot(&load.force));
                least = max(
                    least,
                    if force > T::ZERO {
                        linear * force
                    } else {
                        angular * load.torque.dot(&load.torque)
                    },
                );
            }
        }
        let added =
            self.solver.add_row(&Scaled { bodies: self.bodies, forest: self.forest, terms });
        debug_assert!(added.is_some(), "the capacity has room for every row");
        let (index, row) = added?;
        row.inverse_mass = max(row.inverse_mass, least);
        Some((index, row))
    }
}

/// A floor for the inverse mass of a unit force, and of a unit torque, on a body of a tree. It is well under
/// what that would be if the whole tree moved freely. Without it, a row along which the tree can barely move
/// would lock that tree.
pub(crate) fn least_inverse_masses<T: Real>(node: &Node<T>) -> [T; 2] {
    let least = T::of(1e-3) / node.tree_mass;
    [least, least / (node.size * node.size)]
}
