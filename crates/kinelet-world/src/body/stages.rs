//! The bodies' part in each stage of a step.

use kinelet_math::{Matrix6, Real, Twist, Wrench, max};
use kinelet_solver::proximal::Proximal;

use super::{Bodies, Body, BodyKind, Implicit};
use crate::forest::Forest;
use crate::pool::NONE;
use crate::step::{Estimate, Mover, Substep};

/// The most that a lone body with unequal moments may turn in a substep, rad: see `Gyroscope`. A
/// kinematic body that carries a joint keeps to it too.
const MOST_TURN: f64 = 0.3;

impl<T: Real> Body<T> {
    /// The change in its velocity over this substep, once that is solved.
    #[inline(always)]
    pub(crate) fn change(&self, forest: &Forest<'_, T>) -> Twist<T> {
        if self.node == NONE { self.change } else { forest.change_of(self) }
    }
}

/// What the solver found for the six velocities from `first` on.
fn solved<T: Real>(solver: &Proximal<'_, T>, first: u32) -> [T; 6] {
    solver.block_change(first).unwrap_or([T::ZERO; 6])
}

impl<T: Real> Bodies<'_, T> {
    /// Keeps each state for a fault, and gives kinematic bodies their velocities.
    #[inline(always)]
    pub(crate) fn begin_step(&mut self, seconds: T) {
        for body in self.slots.others_mut().filter(|body| body.kind != BodyKind::Fixed) {
            body.rollback.assign(&body.now);
        }
        if self.has_kinematic {
            self.kinematic().for_each(|body| body.head_for_target(seconds));
        }
    }

    fn kinematic(&mut self) -> impl Iterator<Item = &mut Body<T>> {
        self.slots.others_mut().filter(|body| body.kind == BodyKind::Kinematic)
    }

    #[inline(always)]
    pub(crate) fn begin_substep(&mut self) {
        self.any_moves_itself = false;
        for body in self.slots.others_mut().filter(|body| body.moves_itself()) {
            body.start.assign(&body.now);
            self.any_moves_itself = true;
        }
    }

    /// Moves lone and kinematic bodies to `seconds` past the start, and forgets what components gave.
    #[inline(always)]
    pub(crate) fn drift(&mut self, seconds: T) {
        if self.any_moves_itself || self.any_is_loaded {
            self.drift_each(seconds);
        }
    }

    #[inline(never)]
    fn drift_each(&mut self, seconds: T) {
        self.implicit.set_len(0);
        for body in self.slots.others_mut() {
            if body.moves_itself() && body.start.velocity != Twist::ZERO {
                body.move_from_start(&{ body.start.velocity }, seconds);
            }
            if body.loaded {
                (body.load, body.drag, body.implicit) = (Wrench::ZERO, [T::ZERO; 2], NONE);
            }
        }
    }

    /// Sums each body's loads.
    #[inline(always)]
    pub(crate) fn factor(&mut self, substep: &Substep<T>) {
        self.any_is_loaded = false;
        for body in self.slots.others_mut().filter(|body| body.loaded) {
            self.any_is_loaded = true;
            if body.moves() {
                body.gather_loads(self.implicit.get_mut(body.implicit as usize), substep.h);
            }
        }
    }

    /// Each body that has a load in this substep.
    pub(crate) fn loaded(&self) -> impl Iterator<Item = &Body<T>> {
        self.slots.others().take_while(|_| self.any_is_loaded).filter(|body| body.loaded)
    }

    /// What damping and stiff loads add to a body's mass matrix, about its centre of mass.
    pub(crate) fn added_inertia(&self, body: &Body<T>, h: T) -> Matrix6<T> {
        body.added_inertia(self.implicit.get(body.implicit as usize), h)
    }

    /// Empties the solver, whose first velocities are the forest's `axes`.
    pub(crate) fn clear_rows(&mut self, solver: &mut Proximal<'_, T>, axes: usize) {
        solver.clear(axes);
        if core::mem::take(&mut self.any_has_rows) {
            self.slots.others_mut().for_each(|body| body.first_velocity = NONE);
        }
    }

    /// Gives a lone body its place in the solver, if it has none yet.
    pub(crate) fn give_velocities(&mut self, index: u32, solver: &mut Proximal<'_, T>, h: T) {
        if let Some(body) =
            self.slots.at_mut(index).filter(|it| it.first_velocity == NONE && it.is_lone())
        {
            (body.first_velocity, self.any_has_rows) = (solver.add_velocities(6), true);
            body.pressing = T::ZERO;
            body.find_inverse_root(h);
        }
    }

    /// `Sᵀ w`, for a lone body.
    #[inline(always)]
    pub(crate) fn scale(&self, body: &Body<T>, load: &Wrench<T>) -> [T; 6] {
        self.implicit(body).map_or_else(|| body.scale(load), |it| it.scale(load))
    }

    /// A body's 6×6 matrices, if it has a stiff load in this substep.
    pub(crate) fn implicit(&self, body: &Body<T>) -> Option<&Implicit<T>> {
        self.implicit.at(body.implicit as usize)
    }

    /// Tells the solver what forces alone would do to the lone bodies that rows act on.
    pub(crate) fn set_free(&self, solver: &mut Proximal<'_, T>, substep: &Substep<T>) {
        if !self.any_has_rows {
            return;
        }
        for body in self.slots.others().filter(|body| body.first_velocity != NONE) {
            let mut impulse = body.impulse(&substep.gravity, substep.h);
            if !body.inertia.spherical {
                impulse += body.gyroscopic_impulse(substep.h);
            }
            solver.set_free_block(body.first_velocity, self.scale(body, &impulse));
        }
    }

    /// Finds the change in each lone body's velocity, and notes how far bodies turn.
    #[inline(always)]
    pub(crate) fn take_changes(
        &mut self,
        solver: &Proximal<'_, T>,
        substep: &Substep<T>,
        estimate: &mut Estimate<T>,
    ) {
        if !self.any_moves_itself {
            return;
        }
        let h = substep.h;
        for (index, body) in (1..).zip(self.slots.others_mut()) {
            if body.is_lone() {
                body.change = if body.first_velocity != NONE || body.loaded {
                    let implicit = self.implicit.at(body.implicit as usize);
                    change_under_loads(body, implicit, solver, substep)
                } else if body.feels_gravity {
                    Twist::new(substep.gravity * h, super::zero())
                } else {
                    Twist::ZERO
                };
            } else if body.kind != BodyKind::Kinematic || !body.is_attached() {
                continue;
            }
            if body.inertia.spherical && body.is_dynamic() {
                // Its turn is exact at any speed.
                continue;
            }
            let (start, end) =
                (body.now.velocity.angular, body.now.velocity.angular + body.change.angular);
            let scale = h * h * T::of(1.0 / (MOST_TURN * MOST_TURN));
            estimate
                .note_turn(max(end.dot(&end), start.dot(&start)) * scale, || Mover::Body(index));
        }
    }

    /// Takes lone and kinematic bodies to the end of the substep.
    #[inline(always)]
    pub(crate) fn advance(&mut self, h: T) {
        if self.any_moves_itself {
            self.advance_each(h);
        }
    }

    #[inline(never)]
    fn advance_each(&mut self, h: T) {
        self.slots.others_mut().filter(|body| body.moves_itself()).for_each(|body| body.advance(h));
    }

    /// Moves lone bodies as the solver's result would in `h` seconds.
    #[inline(never)]
    pub(crate) fn displace(&mut self, solver: &Proximal<'_, T>, h: T) {
        for body in self.slots.others_mut().filter(|body| body.first_velocity != NONE) {
            let scaled = solved(solver, body.first_velocity);
            if scaled != [T::ZERO; 6] {
                let implicit = self.implicit.at(body.implicit as usize);
                body.displace(
                    &(implicit.map_or_else(|| body.unscale(&scaled), |it| it.unscale(&scaled)) * h),
                );
            }
        }
    }

    /// Returns the first body whose state is not finite.
    pub(crate) fn finish_substep(&mut self) -> Option<u32> {
        for (index, body) in (1..).zip(self.slots.others_mut()) {
            body.jumped = false;
            if body.kind == BodyKind::Fixed {
                continue;
            }
            // Whatever else is not finite shows in one of these. The forest checks its own velocities.
            let mut sum = body.now.position;
            if body.node == NONE {
                sum += body.now.velocity.linear + body.now.velocity.angular;
            }
            if (sum.x + sum.y + sum.z + body.now.rotation.coords.w) * T::ZERO != T::ZERO {
                return Some(index);
            }
        }
        None
    }

    /// Forgets what lasts one step.
    pub(crate) fn end_step(&mut self) {
        for body in
            self.slots.others_mut().take_while(|_| self.any_is_loaded).filter(|body| body.loaded)
        {
            body.applied = Wrench::ZERO;
            body.loaded = body.linear_damping + body.angular_damping > T::ZERO;
            if !body.loaded {
                // The next drift will pass it over.
                (body.load, body.drag, body.implicit) = (Wrench::ZERO, [T::ZERO; 2], NONE);
            }
        }
        if self.has_kinematic {
            self.kinematic().for_each(Body::arrive);
        }
    }

    pub(crate) fn undo_step(&mut self) {
        for (_, body) in self.slots.iter_mut_from(1) {
            if body.kind != BodyKind::Fixed {
                body.set_state(&{ body.rollback });
            }
            body.drop_inputs();
        }
    }
}

fn change_under_loads<T: Real>(
    body: &mut Body<T>,
    implicit: Option<&Implicit<T>>,
    solver: &Proximal<'_, T>,
    substep: &Substep<T>,
) -> Twist<T> {
    let (mut scaled, mut impulse) = ([T::ZERO; 6], -body.gyroscopic_impulse(substep.h));
    if body.first_velocity == NONE {
        body.find_inverse_root(substep.h);
        impulse = body.impulse(&substep.gravity, substep.h);
    } else {
        scaled = solved(solver, body.first_velocity);
    }
    if body.first_velocity == NONE || !body.inertia.spherical {
        let more = implicit.map_or_else(|| body.scale(&impulse), |it| it.scale(&impulse));
        (0..6).for_each(|k| scaled[k] += more[k]);
    }
    implicit.map_or_else(|| body.unscale(&scaled), |it| it.unscale(&scaled))
}
