//! The forest's part in the kick: from loads to the change in each coordinate's velocity.
//!
//! The mass matrix is factored once, in the middle of the substep. The loads that velocities need
//! (Newton-Euler with no joint accelerations) are taken at the mean velocity, which depends on the
//! result, so they are found again with the same factors until that settles.

use kinelet_math::{Real, Twist, Vector3, Wrench, abs, max, min, rolled};
use kinelet_robot::articulated::{self, ArticulatedInertia, Axis, Segment};
use kinelet_solver::proximal::Proximal;

use super::energy::WORTH_CHECKING;
use super::{Forest, Node};
use crate::body::{Bodies, Body};
use crate::pool::NONE;
use crate::rows::Term;
use crate::step::{Estimate, Mover, Substep, raise};

/// How much further than its own motion a joint may be moved to undo contacts' errors, rad or in its size.
/// Where contacts wedge a linkage, undoing a small error exactly would take it anywhere.
const MOST_CORRECTION: f64 = 0.005;

/// The most substeps that are spent on an error in the last substep's energy, which may have another cause; and
/// the most if the trees are gaining energy, or there is nothing to compare with.
const BALANCE_SUBSTEPS: u32 = 64;
const GAINING_SUBSTEPS: u32 = 1024;
/// The most to which a tolerance that is tightened for a drift leads. Chains keep their energy no better with more.
const STRICT_SUBSTEPS: u32 = 4096;

/// How one pass changed the result. Slides count as turns at their node's size.
#[derive(Clone, Copy)]
pub(crate) struct Pass<T> {
    /// The largest change from the last pass, rad/s, and its node.
    pub(crate) difference: T,
    pub(crate) node: u32,
    /// The largest change in velocity over the substep, rad/s.
    pub(crate) change: T,
}

/// The largest of some errors, and its node. One that is not a number counts as infinite.
#[derive(Clone, Copy)]
struct Worst<T>(T, u32);

impl<T: Real> Worst<T> {
    const NONE: Self = Self(T::ZERO, NONE);

    fn note(&mut self, error: T, node: u32) {
        if raise(&mut self.0, error) {
            self.1 = node;
        }
    }
}

impl<T: Real> Forest<'_, T> {
    pub(crate) fn owner(&self, node: u32) -> Mover {
        self.node(node).map_or(Mover::Body(0), |node| node.owner)
    }

    /// How long the last accelerations are taken to act in a substep, s.
    pub(super) fn warm_start(&self, substep: &Substep<T>) -> T {
        if self.is_smooth { substep.warm_start } else { T::ZERO }
    }

    /// Starts a substep's loads afresh, and guesses that the accelerations go on changing as they did.
    pub(crate) fn clear_loads(&mut self, substep: &Substep<T>) {
        let seconds = self.warm_start(substep);
        for (own, axis) in rolled(self.coordinates.iter_mut().zip(self.axes.iter_mut())) {
            (own.force, own.change) = (T::ZERO, (own.acceleration + own.jerk * seconds) * seconds);
            (axis.damping, axis.stiffness) = (T::ZERO, T::ZERO);
        }
        self.turn_inertias();
    }

    /// Gives each node its inertia in world axes, and no load.
    #[inline(never)]
    pub(super) fn turn_inertias(&mut self) {
        for (node, segment) in rolled(self.nodes.iter_mut().zip(self.segments.iter_mut())) {
            (node.load, node.world_inertia) = (Wrench::ZERO, node.inertia.rotated(&node.axes));
            segment.inertia = ArticulatedInertia::rigid(&node.world_inertia);
        }
    }

    /// Adds a load about a body's centre of mass to its node's.
    #[inline(always)]
    pub(crate) fn add_load(&mut self, body: &Body<T>, load: &Wrench<T>) {
        if let Some(node) = self.nodes.at_mut(body.node as usize) {
            node.load += load.shifted(&-node.lever(body));
        }
    }

    /// Adds a row's `force` to the loads of this substep.
    #[inline(never)]
    pub(crate) fn apply(&mut self, bodies: &Bodies<'_, T>, terms: &[Term<T>], force: T) {
        for term in terms {
            match term {
                Term::None => {}
                Term::Load(body, load) => {
                    bodies
                        .used(*body)
                        .into_iter()
                        .for_each(|body| self.add_load(body, &(*load * force)));
                }
                Term::Axis(_, axis, share) => {
                    self.coordinates
                        .at_mut(*axis as usize)
                        .into_iter()
                        .for_each(|it| it.force += *share * force);
                }
            }
        }
    }

    /// Adds a force along an axis, with a viscous damping on it.
    pub(crate) fn drive(&mut self, axis: u32, force: T, damping: T, h: T) {
        if let Some((own, axis)) = self.freedom_mut(axis) {
            own.force += force - damping * own.velocity;
            axis.damping = damping * h;
        }
    }

    /// Takes the bodies' loads and damping, and factors the mass matrix.
    #[inline(never)]
    pub(crate) fn factor(&mut self, bodies: &Bodies<'_, T>, h: T) {
        for body in bodies.loaded() {
            self.add_load(body, &body.load);
            let both =
                self.nodes.at(body.node as usize).zip(self.segments.at_mut(body.node as usize));
            if let Some((node, segment)) = both.filter(|_| body.is_damped()) {
                segment.inertia.add_matrix(&bodies.added_inertia(body, h), &node.lever(body));
            }
        }
        articulated::factor(&mut self.segments, &mut self.axes);
    }

    /// Finds what weights and mean velocities need, and leaves in each axis its scaled free
    /// acceleration.
    #[inline(never)]
    pub(crate) fn find_free_motion(&mut self, gravity: &Vector3<T>) -> Option<()> {
        let (nodes, gravity) = (&mut *self.nodes, *gravity);
        let mut rates = self.coordinates.iter().zip(self.axes.iter_mut()).map(|(own, axis)| {
            axis.value = own.force;
            (own.velocity + own.change * T::HALF, &axis.direction)
        });
        for (index, segment) in self.segments.iter_mut().enumerate() {
            let (node, earlier) = nodes.get_mut(..=index)?.split_last_mut()?;
            let (mut mean, mut bias) = (Twist::ZERO, Twist::ZERO);
            if let Some(parent) = earlier.get(segment.parent as usize) {
                let swept = parent.mean.angular.cross(&segment.offset);
                mean = Twist::new(parent.mean.linear + swept, parent.mean.angular);
                bias = parent.bias.shifted(&segment.offset);
                bias.linear += parent.mean.angular.cross(&swept);
            }
            for _ in rolled(0..node.slides) {
                let rate = rates.next().map(|(rate, along)| along * rate)?;
                mean.linear += rate;
                bias.linear += (mean.angular + mean.angular).cross(&rate);
            }
            if segment.is_ball {
                mean.angular = Vector3::new(rates.next()?.0, rates.next()?.0, rates.next()?.0);
                bias.angular = Vector3::zeros();
            } else {
                // A hinge's axis turns with those before it, and a ball joint's only with the parent.
                let carrier = mean.angular;
                for _ in rolled(0..if node.turns_freely { 3 } else { node.hinges }) {
                    let rate = rates.next().map(|(rate, about)| about * rate)?;
                    bias.angular +=
                        if node.turns_freely { carrier } else { mean.angular }.cross(&rate);
                    mean.angular += rate;
                }
            }
            (node.mean, node.bias) = (mean, bias);
            if node.feels_gravity {
                bias.linear -= gravity;
            }
            node.transmitted = node.world_inertia.load_for(&mean.angular, &bias);
            segment.load = node.load - node.transmitted;
        }
        articulated::pass_inward(&mut self.segments, &mut self.axes);
        Some(())
    }

    /// The factors of the mass matrix.
    pub(crate) fn factors(&self) -> (&[Segment<T>], &[Axis<T>]) {
        (&self.segments, &self.axes)
    }

    /// Gives the solver the result of [`find_free_motion`](Self::find_free_motion).
    pub(crate) fn set_free(&self, solver: &mut Proximal<'_, T>, h: T) {
        rolled((0..).zip(self.axes.iter()))
            .for_each(|(index, axis)| solver.set_free(index, axis.value * h));
    }

    /// Turns scaled changes into changes in velocity. An axis that a row reaches takes the solver's result, and
    /// any other takes its scaled free acceleration times `free`.
    #[inline(never)]
    pub(super) fn unscale(&mut self, solver: &Proximal<'_, T>, free: T) {
        if solver.rows().is_empty() {
            rolled(self.axes.iter_mut()).for_each(|axis| axis.value *= free);
        } else {
            for (index, axis) in rolled((0..).zip(self.axes.iter_mut())) {
                axis.value = solver.change(index).unwrap_or(axis.value * free);
            }
        }
        articulated::pass_outward(&mut self.segments, &mut self.axes);
    }

    /// Takes the changes in velocity that the solver and the free motion give.
    #[inline(never)]
    pub(crate) fn take_changes(&mut self, solver: &Proximal<'_, T>, h: T) -> Pass<T> {
        self.unscale(solver, h);
        let (mut worst, mut change) = (Worst::NONE, T::ZERO);
        for (own, axis) in rolled(self.coordinates.iter_mut().zip(self.axes.iter())) {
            worst.note(abs(axis.value - own.change) * own.unit, own.node);
            (own.change, change) = (axis.value, max(change, abs(axis.value) * own.unit));
        }
        Pass { difference: worst.0, node: worst.1, change }
    }

    /// The square of the fastest that any node turns, rad²/s².
    pub(crate) fn fastest_spin_squared(&self) -> T {
        rolled(self.nodes.iter())
            .fold(T::ZERO, |most, node| max(most, node.mean.angular.dot(&node.mean.angular)))
    }

    /// The square of the fastest turn as a share of what is allowed, 1/s², and the largest difference
    /// between a change in velocity and the last acceleration over so many `seconds`, rad/s.
    fn compare(&self, seconds: T) -> [Worst<T>; 2] {
        let [mut turn, mut jump] = [Worst::NONE; 2];
        for own in rolled(self.coordinates.iter()) {
            // A slide has no limit, but still shows here if it is not finite.
            let (start, end) = (own.velocity, own.velocity + own.change);
            turn.note(max(end * end, start * start) * own.turn_scale, own.node);
            jump.note(abs(own.change - own.acceleration * seconds) * own.unit, own.node);
        }
        [turn, jump]
    }

    /// Estimates the substep's error from how far joints turn, and from the change in acceleration.
    ///
    /// An impact or a jump in an input changes the accelerations at any length of substep, and harms
    /// nothing. So a large change counts only if it also comes with the last substep's loads held:
    /// `hold` adds those of loops and springs, whose levers have moved. It also counts if loops do work,
    /// which `hold` returns, as they do in a snap that is over within the substep. If the solve
    /// `is_suspect`, their work counts however small the change.
    #[inline(never)]
    pub(crate) fn estimate(
        &mut self,
        substep: &Substep<T>,
        is_suspect: bool,
        hold: &mut dyn FnMut(&mut Self) -> T,
    ) -> Estimate<T> {
        let (h, mut estimate) = (substep.h, Estimate::EXACT);
        let (tolerance, is_first) =
            (substep.settings.step_tolerance, !self.is_continuous || h > substep.last * T::of(4.0));
        let (before, last) = if is_first { (T::ZERO, h) } else { (h, substep.last) };
        let [turn, jump] = self.compare(before);
        estimate.note_turn(turn.0 * h * h, || self.owner(turn.1));
        let scale = (h + h) / ((h + last) * tolerance);
        let mut error = jump.0 * h * scale;
        self.is_smooth = error <= T::ONE && !is_first;
        self.checks_energy = substep.is_halved() || error > T::of(WORTH_CHECKING) && !is_first;
        (self.power, self.gross_power) = (T::ZERO, T::ZERO);
        if self.balance.error > T::ZERO && !(substep.is_retry || is_first) {
            // That gain is in the past, so it calls for one halving, and is never a fault.
            let most = if self.is_gaining() { GAINING_SUBSTEPS } else { BALANCE_SUBSTEPS };
            estimate.drift = substep.capped(self.balance.error, most);
        }
        let strictness = self.strictness();
        if error * strictness > T::ONE || is_suspect {
            if is_first {
                // With nothing to compare with, all of the acceleration counts as change. That may be an
                // impulse, so it is never a fault.
                estimate.drift = substep.capped(error, GAINING_SUBSTEPS);
            }
            let [held, work] = self.held_errors(h, hold);
            let held = if is_first { T::ZERO } else { held * scale };
            error = min(error, held);
            estimate.note(work / tolerance, || self.owner(jump.1));
            // Under huge loads, a gap within its tolerance explains any work, so the energy decides too.
            let gains = self.is_gaining() && self.balance.error > T::ONE;
            estimate.needs_other_rows =
                (work > tolerance || gains) && h <= substep.finest && !self.is_jammed;
            self.is_jammed |= estimate.needs_other_rows;
        }
        estimate.drift = max(estimate.drift, substep.capped(error * strictness, STRICT_SUBSTEPS));
        estimate.note(error, || self.owner(jump.1));
        estimate
    }

    /// The change in acceleration with the last loads held, and the loops' work as a share of the kinetic
    /// energy.
    #[cold]
    #[inline(never)]
    fn held_errors(&mut self, h: T, hold: &mut dyn FnMut(&mut Self) -> T) -> [T; 2] {
        let mut kinetic = T::MIN_POSITIVE;
        for (node, segment) in rolled(self.nodes.iter().zip(self.segments.iter_mut())) {
            segment.load = node.last_load - node.transmitted;
            kinetic += node.world_inertia.times(&node.mean).power(&node.mean) * T::HALF;
        }
        let work = hold(self);
        rolled(self.axes.iter_mut().zip(self.coordinates.iter())).for_each(|(axis, own)| {
            axis.value = own.last_force + axis.added_inertia() * own.acceleration
        });
        articulated::pass_inward(&mut self.segments, &mut self.axes);
        articulated::pass_outward(&mut self.segments, &mut self.axes);
        let jumps = rolled(self.axes.iter().zip(self.coordinates.iter()))
            .map(|(axis, own)| abs(axis.value - own.acceleration) * own.unit);
        let error = jumps.fold(T::ZERO, max) * h * h;
        self.spread_changes();
        [error, work / kinetic]
    }

    /// Within [`estimate`](Self::estimate), adds a load that is held on a body.
    pub(crate) fn hold_load(&mut self, body: &Body<T>, load: &Wrench<T>) {
        let both = self.nodes.at(body.node as usize).zip(self.segments.at_mut(body.node as usize));
        if let Some((node, segment)) = both {
            segment.load += load.shifted(&-node.lever(body));
        }
    }

    /// Sets each segment's `motion` from the coordinates' changes.
    fn spread_changes(&mut self) {
        for index in 0..self.segments.len() {
            let Some((earlier, [own, ..])) = self.segments.split_at_mut_checked(index) else {
                break;
            };
            let parent = earlier.get(own.parent as usize);
            own.motion = parent.map_or(Twist::ZERO, |parent| parent.motion.shifted(&own.offset));
            if own.is_ball {
                own.motion.angular = Vector3::zeros();
            }
            let axes = self.axes.get(own.axis_range()).unwrap_or_default();
            for (axis, coordinate) in
                rolled(axes.iter().zip(self.coordinates.get(own.axis_range()).unwrap_or_default()))
            {
                let part =
                    if axis.turns { &mut own.motion.angular } else { &mut own.motion.linear };
                *part += axis.direction * coordinate.change;
            }
        }
    }

    /// After a solve, counts the load of a loop or a spring against what a body's joint passed on.
    #[inline(always)]
    pub(crate) fn relieve(&mut self, body: &Body<T>, load: &Wrench<T>) {
        if let Some(node) = self.nodes.at_mut(body.node as usize) {
            node.transmitted -= load.shifted(&-node.lever(body));
        }
    }

    /// The inward pass of Newton-Euler: calls `visit` with each of the world's joints that carries a node,
    /// and the load that it passed on to that node.
    pub(crate) fn find_reactions(
        &mut self,
        bodies: &Bodies<'_, T>,
        h: T,
        mut visit: impl FnMut(u32, Wrench<T>, &[Axis<T>]),
    ) -> Option<()> {
        let rate = T::ONE / h;
        for body in bodies.loaded() {
            self.relieve_damping(body, bodies, h);
        }
        let (mut nodes, axes) = (&mut *self.nodes, &*self.axes);
        for segment in self.segments.get(self.robot_share[0]..)?.iter().rev() {
            let node;
            (node, nodes) = nodes.split_last_mut()?;
            let load =
                node.transmitted + node.world_inertia.times(&segment.motion) * rate - node.load;
            if let Some(parent) = nodes.get_mut(segment.parent as usize) {
                parent.transmitted += load.shifted(&-segment.offset);
            }
            visit(node.joint, load, axes);
        }
        Some(())
    }

    /// Counts the part of a body's damping that joined its mass against what its joint passed on.
    #[inline(never)]
    fn relieve_damping(&mut self, body: &Body<T>, bodies: &Bodies<'_, T>, h: T) {
        if !body.is_lone() && body.is_damped() {
            let change = (self.change_of(body) * (-T::ONE / h)).to_array();
            let columns = rolled(bodies.added_inertia(body, h).data.0.into_iter().zip(change));
            let load =
                columns.fold(Wrench::ZERO, |sum, (column, x)| sum + Wrench::from_array(column) * x);
            self.relieve(body, &load);
        }
    }

    /// Takes the new velocities, and keeps the accelerations and the loads that gave them.
    pub(crate) fn kick(&mut self, substep: &Substep<T>, may_ring: bool) {
        if self.checks_energy {
            self.add_own_power(substep);
        }
        let rate = T::ONE / substep.h;
        // Where a spring rings, a trend is a worse guess than none.
        let per_second = if self.is_smooth && !may_ring { rate } else { T::ZERO };
        for (own, axis) in rolled(self.coordinates.iter_mut().zip(self.axes.iter())) {
            let last = core::mem::replace(&mut own.acceleration, own.change * rate);
            (own.velocity, own.jerk) =
                (own.velocity + own.change, (own.acceleration - last) * per_second);
            own.last_force = own.force - axis.added_inertia() * own.acceleration;
        }
        rolled(self.nodes.iter_mut()).for_each(|node: &mut Node<T>| node.last_load = node.load);
    }

    /// Moves the coordinates as the solver's result would in `h` seconds, and the bodies with them. If it
    /// `is_bounded`, they go little further than the substep itself took them.
    #[inline(never)]
    pub(crate) fn displace(
        &mut self,
        bodies: &mut Bodies<'_, T>,
        solver: &Proximal<'_, T>,
        h: T,
        is_bounded: bool,
    ) {
        self.unscale(solver, T::ZERO);
        let (mut largest, mut fastest) = (T::ZERO, T::ZERO);
        for (own, axis) in rolled(self.coordinates.iter().zip(self.axes.iter())) {
            largest = max(largest, abs(axis.value) * own.unit);
            fastest = max(fastest, (abs(own.velocity) + abs(own.change)) * own.unit);
        }
        if largest != T::ZERO {
            let most = (fastest * h + T::of(MOST_CORRECTION)) / largest;
            self.move_by(if is_bounded && most < h { most } else { h }, |_, change| change);
            self.update(bodies);
        }
    }
}
