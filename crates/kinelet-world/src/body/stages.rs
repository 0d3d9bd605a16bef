//! The bodies' part in each stage of a step.

use kinelet_math::{Matrix6, Real, Twist, Wrench, max};
use kinelet_solver::proximal::Proximal;

use super::{Bodies, Body, BodyKind};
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
#[inline(always)]
fn solved<T: Real>(solver: &Proximal<'_, T>, first: u32) -> [T; 6] {
    core::array::from_fn(|k| solver.change(first.wrapping_add(k as u32)).unwrap_or(T::ZERO))
}

impl<T: Real> Bodies<'_, T> {
    /// Keeps each state for a fault, and gives kinematic bodies their velocities.
    #[inline(always)]
    pub(crate) fn begin_step(&mut self, seconds: T) {
        for body in self.slots.others_mut().filter(|body| body.kind != BodyKind::Fixed) {
            body.rollback.assign(&body.now);
        }
        if self.has_kinematic {
            self.kinematic().for_each(|body| body.aim(seconds));
        }
    }

    #[inline(always)]
    fn kinematic(&mut self) -> impl Iterator<Item = &mut Body<T>> {
        self.slots.others_mut().filter(|body| body.kind == BodyKind::Kinematic)
    }

    #[inline(always)]
    pub(crate) fn begin_substep(&mut self) {
        for body in self.slots.others_mut().filter(|body| body.moves_itself()) {
            body.start.assign(&body.now);
        }
    }

    /// Moves lone and kinematic bodies to `seconds` past the start, and forgets what components gave.
    #[inline(never)]
    pub(crate) fn drift(&mut self, seconds: T) {
        self.implicit.set_len(0);
        for body in self.slots.others_mut() {
            if body.moves_itself() {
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
        for body in self.slots.others_mut().filter(|body| body.loaded && body.moves()) {
            body.gather_loads(self.implicit.get_mut(body.implicit as usize), substep.h);
        }
    }

    /// What damping and stiff loads add to a body's mass matrix, about its centre of mass.
    pub(crate) fn added_inertia(&self, body: &Body<T>, h: T) -> Matrix6<T> {
        body.added_inertia(self.implicit.get(body.implicit as usize), h)
    }

    /// Empties the solver, whose first velocities are the forest's `axes`.
    #[inline(always)]
    pub(crate) fn clear_rows(&mut self, solver: &mut Proximal<'_, T>, axes: usize) {
        solver.clear(axes);
        self.slots.others_mut().for_each(|body| body.first_velocity = NONE);
    }

    /// Gives a lone body its place in the solver, if it has none yet.
    #[inline(always)]
    pub(crate) fn give_velocities(&mut self, index: u32, solver: &mut Proximal<'_, T>, h: T) {
        if let Some(body) =
            self.slots.at_mut(index).filter(|it| it.first_velocity == NONE && it.is_lone())
        {
            body.first_velocity = solver.add_velocities(6);
            body.find_inverse_root(h);
        }
    }

    /// `Sᵀ w`, for a lone body.
    #[inline(always)]
    pub(crate) fn scale(&self, body: &Body<T>, load: &Wrench<T>) -> [T; 6] {
        match self.implicit.at(body.implicit as usize) {
            Some(implicit) => implicit.scale(load),
            None => body.scale(load),
        }
    }

    /// Tells the solver what forces alone would do to the lone bodies that rows act on.
    #[inline(never)]
    pub(crate) fn set_free(&self, solver: &mut Proximal<'_, T>, substep: &Substep<T>) {
        for body in self.slots.others().filter(|body| body.first_velocity != NONE) {
            let impulse =
                body.impulse(&substep.gravity, substep.h) + body.gyroscopic_impulse(substep.h);
            for (index, free) in (body.first_velocity..).zip(self.scale(body, &impulse)) {
                solver.set_free(index, free);
            }
        }
    }

    /// Finds the change in each lone body's velocity, and notes how far bodies turn.
    #[inline(never)]
    pub(crate) fn take_changes(
        &mut self,
        solver: &Proximal<'_, T>,
        substep: &Substep<T>,
        estimate: &mut Estimate<T>,
    ) {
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
            let (start, end) =
                (body.now.velocity.angular, body.now.velocity.angular + body.change.angular);
            let is_exact = body.inertia.spherical && body.is_dynamic();
            let scale = if is_exact { T::ZERO } else { h * h / T::of(MOST_TURN * MOST_TURN) };
            estimate.note_turn(max(end.dot(&end), start.dot(&start)) * scale, Mover::Body(index));
        }
    }

    /// Takes lone and kinematic bodies to the end of the substep.
    #[inline(never)]
    pub(crate) fn advance(&mut self, h: T) {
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
    #[inline(always)]
    pub(crate) fn finish_substep(&mut self) -> Option<u32> {
        for (index, body) in (1..).zip(self.slots.others_mut()) {
            body.jumped = false;
            // Whatever else is not finite shows in one of these.
            let sum = body.now.position + body.now.velocity.linear + body.now.velocity.angular;
            if (sum.x + sum.y + sum.z + body.now.rotation.coords.w) * T::ZERO != T::ZERO {
                return Some(index);
            }
        }
        None
    }

    /// Forgets what lasts one step.
    #[inline(always)]
    pub(crate) fn end_step(&mut self) {
        for body in self.slots.others_mut().filter(|body| body.loaded) {
            (body.applied, body.load) = (Wrench::ZERO, Wrench::ZERO);
            (body.drag, body.implicit) = ([T::ZERO; 2], NONE);
            body.loaded = body.linear_damping + body.angular_damping > T::ZERO;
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

#[inline(never)]
fn change_under_loads<T: Real>(
    body: &mut Body<T>,
    implicit: Option<&super::Implicit<T>>,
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
    let more = implicit.map_or_else(|| body.scale(&impulse), |it| it.scale(&impulse));
    (0..6).for_each(|k| scaled[k] += more[k]);
    implicit.map_or_else(|| body.unscale(&scaled), |it| it.unscale(&scaled))
}
