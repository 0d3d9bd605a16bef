//! Rows in threes between two bodies, as at a contact point or a joint that closes a loop.

use kinelet_math::{Real, Vector3, Wrench, max, rolled};
use kinelet_robot::articulated::{Loaded, Rows, scale_loads};
use kinelet_solver::proximal::{Proximal, ProximalRow, ScaledJacobian};

use crate::body::{Bodies, Body, zero};
use crate::forest::{Forest, Node};
use crate::rows::{RowBuilder, least_inverse_masses, write_pattern};
use crate::step::Substep;

/// The solver, and two bodies between which triples act.
pub(crate) struct Triples<'a, 's, T: Real> {
    pub(crate) solver: &'a mut Proximal<'s, T>,
    pub(crate) substep: &'a Substep<T>,
    pub(crate) sides: Sides<'a, T>,
}

/// What is the same for all of those triples.
pub(crate) struct Sides<'a, T: Real> {
    pub(crate) ends: [&'a Body<T>; 2],
    pub(crate) nodes: [Option<&'a Node<T>>; 2],
    bodies: &'a Bodies<'a, T>,
    forest: &'a Forest<'a, T>,
    /// How many of the two are lone, and the side of that with the later velocities.
    lone_bodies: usize,
    first_lone_side: usize,
    /// The floors for the inverse mass of a force and of a torque.
    least: [T; 2],
    /// Whether the solver's last row is one of them.
    has_row: bool,
}

/// Forces along three axes on the second body, or else torques, and their opposites on the first.
struct Triple<'a, T: Real> {
    sides: &'a Sides<'a, T>,
    axes: &'a [Vector3<T>; 3],
    /// From each centre of mass to where the forces act; `None` for torques.
    levers: Option<&'a [Vector3<T>; 2]>,
}

impl<'a, 's, T: Real> Triples<'a, 's, T> {
    #[inline(always)]
    pub(crate) fn between(
        bodies: [u32; 2],
        builder: &'a mut RowBuilder<'_, 's, '_, '_, T>,
    ) -> Option<Self> {
        let RowBuilder { solver, bodies: all, forest, substep } = builder;
        rolled(bodies).for_each(|body| all.give_velocities(body, solver, substep.h));
        let ends @ [a, b] = all.pair(bodies)?;
        let nodes = [forest.node(a.node), forest.node(b.node)];
        let mut least = [T::ZERO; 2];
        for [force, torque] in nodes.into_iter().flatten().map(least_inverse_masses) {
            least = [max(least[0], force), max(least[1], torque)];
        }
        let [first, second] = ends.map(|body| body.first_velocity.wrapping_add(1));
        let (lone_bodies, first_lone_side) =
            (usize::from(first > 0) + usize::from(second > 0), usize::from(second > first));
        let sides = Sides {
            ends,
            nodes,
            bodies: all,
            lone_bodies,
            first_lone_side,
            forest,
            least,
            has_row: false,
        };
        Some(Self { solver, substep, sides })
    }

    /// Adds forces along `axes` at these `levers` from the centres of mass or, without those, torques. The
    /// world's capacity leaves room for every row that it can have.
    #[inline(never)]
    pub(crate) fn add(
        &mut self,
        axes: &[Vector3<T>; 3],
        levers: Option<&[Vector3<T>; 2]>,
    ) -> Option<(u32, &mut ProximalRow<T>)> {
        let added = self.solver.add_row(&Triple { sides: &self.sides, axes, levers });
        debug_assert!(added.is_some(), "the capacity has room for every row");
        let ((index, row), least) = (added?, self.sides.least[usize::from(levers.is_none())]);
        if least > T::ZERO {
            let square = max(axes[0].dot(&axes[0]), axes[2].dot(&axes[2]));
            row.inverse_mass = max(row.inverse_mass, least * square);
        }
        self.sides.has_row = true;
        Some((index, row))
    }

    /// Takes back the last triple.
    pub(crate) fn remove_last(&mut self) {
        self.solver.remove_last_row();
        self.sides.has_row = false;
    }
}

impl<T: Real> Triple<'_, T> {
    /// The loads on the second body's side, about a point from which the forces act at `lever`.
    fn loads(&self, lever: Option<Vector3<T>>) -> [Wrench<T>; 3] {
        let [u, v, w] = *self.axes;
        let Some(lever) = lever else {
            return [Wrench::new(zero(), u), Wrench::new(zero(), v), Wrench::new(zero(), w)];
        };
        let push = |along: Vector3<T>| Wrench::new(along, lever.cross(&along));
        [push(u), push(v), push(w)]
    }

    /// Writes the values for the lone body on a `side`, in falling order.
    fn on_lone_body(&self, side: usize, values: &mut [[T; 3]; 6]) {
        let (body, sign) = (self.sides.ends[side], if side == 0 { -T::ONE } else { T::ONE });
        match (self.levers, self.sides.bodies.implicit(body)) {
            (Some(levers), None) => scale_forces(body, self.axes, &levers[side], sign, values),
            _ => self.on_any_lone_body(side, sign, values),
        }
    }

    #[inline(never)]
    fn on_any_lone_body(&self, side: usize, sign: T, values: &mut [[T; 3]; 6]) {
        for (lane, load) in
            rolled(self.loads(self.levers.map(|it| it[side % 2])).iter().enumerate())
        {
            let (body, load) = (self.sides.ends[side % 2], *load * sign);
            let scaled = self.sides.bodies.scale(body, &load);
            (0..6).for_each(|k| values[5 - k][lane] = scaled[k]);
        }
    }

    /// The node that the body on a `side` follows, and the loads about its origin.
    #[inline(never)]
    fn on_node(&self, side: usize, node: &Node<T>) -> Loaded<T, 3> {
        let body = self.sides.ends[side % 2];
        let [u, v, w] = self.loads(self.levers.map(|levers| node.lever(body) + levers[side % 2]));
        (body.node, if side == 0 { [-u, -v, -w] } else { [u, v, w] })
    }

    #[inline(never)]
    fn on_trees(&self, rows: Rows<'_, T>, count: usize) -> Option<usize> {
        let factors = self.sides.forest.factors();
        match self.sides.nodes {
            [Some(a), Some(b)] => scale_loads(
                factors,
                &mut self.on_node(0, a),
                Some(&mut self.on_node(1, b)),
                rows,
                count,
            ),
            [a, b] => scale_loads(
                factors,
                &mut self.on_node(usize::from(a.is_none()), a.or(b)?),
                None,
                rows,
                count,
            ),
        }
    }
}

/// The usual case of a contact point, which on its own takes half the instructions of the general one.
#[inline(never)]
fn scale_forces<T: Real>(
    body: &Body<T>,
    axes: &[Vector3<T>; 3],
    lever: &Vector3<T>,
    sign: T,
    values: &mut [[T; 3]; 6],
) {
    for (lane, axis) in axes.iter().enumerate() {
        let force = axis * sign;
        let scaled = body.scale(&Wrench::new(force, lever.cross(&force)));
        (0..6).for_each(|k| values[5 - k][lane] = scaled[k]);
    }
}

impl<T: Real> ScaledJacobian<T, 3> for Triple<'_, T> {
    /// Lone bodies' velocities come after the forest's, and are written first.
    const IS_SORTED: bool = true;

    fn write(&self, pattern: &mut [u32], values: &mut [[T; 3]]) -> Option<usize> {
        let (mut count, first) = (0, self.sides.first_lone_side);
        for side in rolled(first..first + self.sides.lone_bodies) {
            if !self.sides.has_row {
                write_pattern(
                    self.sides.ends[side % 2],
                    pattern.get_mut(count..)?.first_chunk_mut()?,
                );
            }
            self.on_lone_body(side % 2, values.get_mut(count..)?.first_chunk_mut()?);
            count += 6;
        }
        if let [None, None] = self.sides.nodes {
            Some(count)
        } else {
            self.on_trees((pattern, values), count)
        }
    }

    fn repeats_pattern(&self) -> bool {
        self.sides.has_row
    }
}
