//! The forest's part in the kick: from loads to the change in each coordinate's velocity.
//!
//! The mass matrix is factored once, in the middle of the substep. The loads that velocities need
//! (Newton-Euler with no joint accelerations) are taken at the mean velocity, which depends on the
//! result, so they are found again with the same factors until that settles.

use kinelet_math::{Real, Twist, Vector3, Wrench, abs, max, rolled};
use kinelet_robot::articulated::{self, ArticulatedInertia};
use kinelet_solver::proximal::Proximal;

use super::energy::WORTH_CHECKING;
use super::{Forest, Node};
use crate::body::{Bodies, Body};
use crate::rows::Term;
use crate::step::{Estimate, Mover, Substep};

/// How one pass changed the result. Slides count as turns at their node's size.
#[derive(Clone, Copy)]
pub(crate) struct Pass<T> {
    /// The largest change from the last pass, rad/s, and where that is.
    pub(crate) difference: T,
    pub(crate) worst: Mover,
    /// The largest change in velocity over the substep, rad/s.
    pub(crate) change: T,
}

impl<T: Real> Forest<'_, T> {
    /// How long the last accelerations are taken to act in a substep, s.
    #[inline(always)]
    pub(super) fn warm_start(&self, substep: &Substep<T>) -> T {
        if self.is_smooth { substep.warm_start } else { T::ZERO }
    }

    /// Starts a substep's loads afresh, and guesses that the accelerations go on changing as they did.
    #[inline(always)]
    pub(crate) fn clear_loads(&mut self, substep: &Substep<T>) {
        let seconds = self.warm_start(substep);
        for own in rolled(self.coordinates.iter_mut()) {
            (own.force, own.change) = (T::ZERO, (own.acceleration + own.jerk * seconds) * seconds);
        }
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
    #[inline(always)]
    pub(crate) fn drive(&mut self, axis: u32, force: T, damping: T, h: T) {
        if let Some((own, axis)) = self.freedom_mut(axis) {
            own.force += force - damping * own.velocity;
            (axis.damping, axis.stiffness) = (damping * h, T::ZERO);
        }
    }

    /// Takes the bodies' loads and damping, and factors the mass matrix.
    #[inline(never)]
    pub(crate) fn factor(&mut self, bodies: &Bodies<'_, T>, h: T) {
        for body in bodies.others().filter(|body| body.loaded) {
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
    pub(crate) fn find_free_motion(&mut self, gravity: &Vector3<T>) {
        for index in 0..self.nodes.len() {
            let (Some((earlier, [node, ..])), Some(segment)) =
                (self.nodes.split_at_mut_checked(index), self.segments.at_mut(index))
            else {
                break;
            };
            let (mut mean, mut bias) = (Twist::ZERO, Twist::ZERO);
            if let Some(parent) = earlier.get(segment.parent as usize) {
                let swept = parent.mean.angular.cross(&segment.offset);
                mean = Twist::new(parent.mean.linear + swept, parent.mean.angular);
                bias = parent.bias.shifted(&segment.offset);
                bias.linear += parent.mean.angular.cross(&swept);
            }
            let carrier = mean.angular;
            let coordinates = self.coordinates.get(segment.axis_range()).unwrap_or_default();
            let axes = self.axes.get_mut(segment.axis_range()).unwrap_or_default();
            for (own, axis) in rolled(coordinates.iter().zip(axes)) {
                let rate = axis.direction * (own.velocity + own.change * T::HALF);
                axis.value = own.force;
                if !axis.turns {
                    mean.linear += rate;
                    bias.linear += (carrier + carrier).cross(&rate);
                } else {
                    if !node.turns_freely {
                        bias.angular += mean.angular.cross(&rate);
                    }
                    mean.angular += rate;
                }
            }
            if node.turns_freely {
                bias.angular += carrier.cross(&mean.angular);
            }
            (node.mean, node.bias) = (mean, bias);
            if node.feels_gravity {
                bias.linear -= gravity;
            }
            node.transmitted = node.world_inertia.load_for(&mean.angular, &bias);
            segment.load = node.load - node.transmitted;
        }
        articulated::pass_inward(&mut self.segments, &mut self.axes);
    }

    /// `Sᵀ Jᵀ` for loads about the centre of mass of a body that follows a node.
    #[inline(always)]
    pub(crate) fn scale_loads<const N: usize>(
        &self,
        body: &Body<T>,
        loads: &[Wrench<T>; N],
        entry: impl FnMut(u32, [T; N]),
    ) {
        let Some(lever) = self.node(body.node).map(|node| -node.lever(body)) else { return };
        let loads = core::array::from_fn(|k| loads[k].shifted(&lever));
        articulated::scale_loads(&self.segments, &self.axes, body.node, loads, entry);
    }

    /// The same for a force along a node's axis.
    #[inline(always)]
    pub(crate) fn scale_axis_force(
        &self,
        axis: (u32, u32),
        force: T,
        entry: impl FnMut(u32, [T; 1]),
    ) {
        articulated::scale_axis_force(&self.segments, &self.axes, axis, force, entry);
    }

    /// Gives the solver the result of [`find_free_motion`](Self::find_free_motion).
    #[inline(always)]
    pub(crate) fn set_free(&self, solver: &mut Proximal<'_, T>, h: T) {
        rolled((0..).zip(self.axes.iter()))
            .for_each(|(index, axis)| solver.set_free(index, axis.value * h));
    }

    /// Leaves in each axis what the solver found for it or, where no row reaches, `free` times what it
    /// holds; then turns that into changes in velocity.
    #[inline(never)]
    fn unscale(&mut self, solver: &Proximal<'_, T>, free: T) {
        for (index, axis) in rolled((0..).zip(self.axes.iter_mut())) {
            axis.value = solver.change(index).unwrap_or(axis.value * free);
        }
        articulated::pass_outward(&mut self.segments, &mut self.axes);
    }

    /// Takes the changes in velocity that the solver and the free motion give.
    #[inline(never)]
    pub(crate) fn take_changes(&mut self, solver: &Proximal<'_, T>, h: T) -> Pass<T> {
        self.unscale(solver, h);
        let mut pass = Pass { difference: T::ZERO, worst: Mover::Body(0), change: T::ZERO };
        for (node, segment) in rolled(self.nodes.iter().zip(self.segments.iter())) {
            let coordinates = self.coordinates.get_mut(segment.axis_range()).unwrap_or_default();
            for (own, axis) in rolled(
                coordinates.iter_mut().zip(self.axes.get(segment.axis_range()).unwrap_or_default()),
            ) {
                let unit = if axis.turns { T::ONE } else { T::ONE / node.size };
                let difference =
                    abs(axis.value - core::mem::replace(&mut own.change, axis.value)) * unit;
                pass.change = max(pass.change, abs(axis.value) * unit);
                if difference > pass.difference {
                    (pass.difference, pass.worst) = (difference, node.owner);
                }
            }
        }
        pass
    }

    /// The square of the fastest that any node turns, rad²/s².
    #[inline(always)]
    pub(crate) fn fastest_spin_squared(&self) -> T {
        rolled(self.nodes.iter())
            .fold(T::ZERO, |most, node| max(most, node.mean.angular.dot(&node.mean.angular)))
    }

    /// Notes how far each joint turns. Returns `h²` times the largest change in acceleration from the
    /// last substep, where `change` gives an axis's change in velocity over this one, and `before` is `h`,
    /// or zero to leave the last substep out.
    #[inline(always)]
    fn compare(
        &self,
        h: T,
        turns: &mut Estimate<T>,
        change: impl Fn(T, T) -> T,
        before: T,
    ) -> Estimate<T> {
        let mut jerk = Estimate::EXACT;
        for (node, segment) in rolled(self.nodes.iter().zip(self.segments.iter())) {
            let (mut largest, mut spin) = (T::ZERO, T::ZERO);
            let coordinates = self.coordinates.get(segment.axis_range()).unwrap_or_default();
            for (own, axis) in rolled(
                coordinates.iter().zip(self.axes.get(segment.axis_range()).unwrap_or_default()),
            ) {
                let (difference, end) = (
                    abs(change(own.change, axis.value) - own.acceleration * before),
                    own.velocity + own.change,
                );
                if axis.turns {
                    largest = max(largest, difference);
                    spin += max(end * end, own.velocity * own.velocity);
                } else {
                    largest = max(largest, difference / node.size);
                    // This makes a slide that is not finite show.
                    spin += end * T::ZERO;
                }
            }
            jerk.note(largest * h, node.owner);
            turns.note_turn(spin * h * h * node.turn_scale, node.owner);
        }
        jerk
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
        let whole = self.compare(h, &mut estimate, |change, _| change, before);
        let scale = (h + h) / ((h + last) * tolerance);
        let mut error = whole.error * scale;
        self.is_smooth = error <= T::ONE && !is_first;
        (self.checks_energy, self.power) = (error > T::of(WORTH_CHECKING) && !is_first, T::ZERO);
        if !(substep.is_retry || is_first) {
            // That gain is in the past, so it calls for one halving, and is never a fault.
            estimate.note_ringing(self.balance.error);
            estimate.gain = if self.is_wary() { self.balance.error } else { T::ZERO };
        }
        if error > T::ONE || is_suspect {
            if is_first {
                // With nothing to compare with, all of the acceleration counts as change. That may be an
                // impulse, so it is never a fault.
                estimate.note_ringing(error);
            }
            let [held, work] = self.held_errors(h, hold);
            let held = if is_first { T::ZERO } else { held * scale };
            error = max(kinelet_math::min(error, held), work / tolerance);
            estimate.is_void = work > tolerance && h <= substep.finest && !self.is_jammed;
            self.is_jammed |= estimate.is_void;
        }
        estimate.note(error, whole.worst);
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
        let error =
            self.compare(h, &mut { Estimate::EXACT }, |_, acceleration| acceleration * h, h).error;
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

    /// The inward pass of Newton-Euler: makes `transmitted` what each node's joint passed on to it.
    #[inline(never)]
    pub(crate) fn find_reactions(&mut self, bodies: &Bodies<'_, T>, h: T) {
        let rate = T::ONE / h;
        for body in
            bodies.others().filter(|body| body.loaded && !body.is_lone() && body.is_damped())
        {
            let change = (self.change_of(body) * -rate).to_array();
            let columns = bodies.added_inertia(body, h).data.0.into_iter().zip(change);
            let load =
                columns.fold(Wrench::ZERO, |sum, (column, x)| sum + Wrench::from_array(column) * x);
            self.relieve(body, &load);
        }
        for index in (self.robot_share[0]..self.nodes.len()).rev() {
            let (Some((earlier, [node, ..])), Some(segment)) =
                (self.nodes.split_at_mut_checked(index), self.segments.at(index))
            else {
                break;
            };
            node.transmitted += node.world_inertia.times(&segment.motion) * rate - node.load;
            if let Some(parent) = earlier.get_mut(segment.parent as usize) {
                parent.transmitted += node.transmitted.shifted(&-segment.offset);
            }
        }
    }

    /// Takes the new velocities, and keeps the accelerations and the loads that gave them.
    #[inline(always)]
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

    /// Moves the coordinates as the solver's result would in `h` seconds, and the bodies with them.
    #[inline(never)]
    pub(crate) fn displace(&mut self, bodies: &mut Bodies<'_, T>, solver: &Proximal<'_, T>, h: T) {
        self.unscale(solver, T::ZERO);
        if rolled(self.axes.iter()).any(|axis| axis.value != T::ZERO) {
            self.move_by(h, |_, change| change);
            self.update(bodies);
        }
    }
}
