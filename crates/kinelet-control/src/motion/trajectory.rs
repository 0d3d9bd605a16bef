//! Several axes that move together, tick by tick.

use kinelet_math::{Real, add_compensated, all_finite, clamp, max};
use kinelet_state::{Arena, Time, Word};

use super::plan::Plan;
use super::profile::{LATEST, Piece};
use super::{Limits, MotionState, Move, MoveError, Target};

#[derive(Clone, Copy, Debug)]
struct Axis<T> {
    limits: Limits<T>,
    /// What the present move was planned for, unless the limits or the state have been set since.
    target: Option<Target<T>>,
    /// The part of the move that holds now.
    piece: Piece<T>,
    /// Whether the position is summed tick by tick, as it is when a velocity goes on for ever.
    summed: bool,
    /// What of that sum is too small to show in the position.
    remainder: T,
}

/// The setpoints of a machine's axes, which can be sent to a new target in any tick.
///
/// All axes arrive together, in the time that the slowest needs, unless that is turned off. They do
/// not keep to a straight line. A call that is refused changes nothing, so the last move goes on.
///
/// ```
/// use kinelet_control::{Limits, Trajectory};
/// use kinelet_state::{Time, Word};
///
/// let limits = [Limits::new(2.0_f32, 10.0, 100.0).range(-3.0, 3.0); 2];
/// let mut memory = [Word::UNINIT; Trajectory::<f32>::words(2)];
/// let mut trajectory = Trajectory::new(&limits, &[0.0, 0.0], &mut memory)?;
///
/// trajectory.move_to(&[1.0, -0.5])?;
/// while !trajectory.is_finished() {
///     trajectory.step(Time::from_millis(1));
///     // Give position(), velocity() and acceleration() to the control law.
/// }
/// assert_eq!(trajectory.position(), [1.0, -0.5]);
/// # Ok::<(), kinelet_control::MoveError>(())
/// ```
#[derive(Debug)]
pub struct Trajectory<'m, T> {
    axes: &'m mut [Axis<T>],
    moves: &'m mut [Move<T>],
    /// Where new moves are made, until all are known to be good.
    drafts: &'m mut [Move<T>],
    plans: &'m mut [Option<Plan<T>>],
    position: &'m mut [T],
    velocity: &'m mut [T],
    acceleration: &'m mut [T],
    elapsed: Time,
    duration: Time,
    synchronized: bool,
    /// The last nanosecond at which every axis's piece holds.
    pieces_end: u64,
    /// Whether any axis's position is summed.
    any_summed: bool,
}

impl<'m, T: Real> Trajectory<'m, T> {
    /// The words of memory for this many axes.
    pub const fn words(axes: usize) -> usize {
        Arena::words::<Axis<T>>(axes)
            .saturating_add(Arena::words::<Move<T>>(axes).saturating_mul(2))
            .saturating_add(Arena::words::<Option<Plan<T>>>(axes))
            .saturating_add(Arena::words::<T>(axes).saturating_mul(3))
    }

    /// At rest at `position`, with `limits` for each axis, in at least [`words`](Self::words) of
    /// `memory`.
    pub fn new(
        limits: &[Limits<T>],
        position: &[T],
        memory: &'m mut [Word],
    ) -> Result<Self, MoveError> {
        let (n, mut arena) = (limits.len(), Arena::new(memory));
        let small = MoveError::Memory { needed: Self::words(n) };
        let blank = Limits::new(T::ONE, T::ONE, T::ONE);
        let piece = Move::at_rest(T::ZERO).piece(0, Time::ZERO);
        let axis = Axis { limits: blank, target: None, piece, summed: false, remainder: T::ZERO };
        let mut trajectory = Self {
            axes: arena.take(n, axis).ok_or(small)?,
            moves: arena.take(n, Move::at_rest(T::ZERO)).ok_or(small)?,
            drafts: arena.take(n, Move::at_rest(T::ZERO)).ok_or(small)?,
            plans: arena.take(n, None).ok_or(small)?,
            position: arena.take(n, T::ZERO).ok_or(small)?,
            velocity: arena.take(n, T::ZERO).ok_or(small)?,
            acceleration: arena.take(n, T::ZERO).ok_or(small)?,
            elapsed: Time::ZERO,
            duration: Time::ZERO,
            synchronized: true,
            pieces_end: 0,
            any_summed: false,
        };
        trajectory.set_limits(limits)?;
        trajectory.check_length(position)?;
        trajectory
            .plan(&|i| position.get(i).map(|&position| MotionState::at_rest(position)), &|_| {
                Some(Target::Velocity(T::ZERO))
            })?;
        Ok(trajectory)
    }

    /// Heads for rest at these positions.
    pub fn move_to(&mut self, position: &[T]) -> Result<(), MoveError> {
        self.check_length(position)?;
        self.replan(&|i| position.get(i).copied().map(Target::Position))
    }

    /// Heads for these velocities. An axis with a position limit ahead stops there.
    pub fn move_at(&mut self, velocity: &[T]) -> Result<(), MoveError> {
        self.check_length(velocity)?;
        self.replan(&|i| velocity.get(i).copied().map(Target::Velocity))
    }

    /// Heads for a target of either kind on each axis.
    pub fn retarget(&mut self, targets: &[Target<T>]) -> Result<(), MoveError> {
        self.check_length(targets)?;
        self.replan(&|i| targets.get(i).copied())
    }

    /// Stops as soon as the limits allow.
    pub fn stop(&mut self) -> Result<(), MoveError> {
        self.replan(&|_| Some(Target::Velocity(T::ZERO)))
    }

    /// Heads for `targets` from `states` instead of the present setpoints, such as to take over a
    /// machine that is moving.
    pub fn restart(
        &mut self,
        states: &[MotionState<T>],
        targets: &[Target<T>],
    ) -> Result<(), MoveError> {
        self.check_length(states)?;
        self.check_length(targets)?;
        self.plan(&|i| states.get(i).copied(), &|i| targets.get(i).copied())?;
        self.axes.iter_mut().for_each(|axis| axis.remainder = T::ZERO);
        Ok(())
    }

    /// Sets the limits for the moves that follow. To apply them now, give the target again.
    pub fn set_limits(&mut self, limits: &[Limits<T>]) -> Result<(), MoveError> {
        self.check_length(limits)?;
        for (i, limits) in limits.iter().enumerate() {
            limits.validate().map_err(|error| error.on_axis(i))?;
        }
        for (axis, limits) in self.axes.iter_mut().zip(limits).filter(|(a, l)| a.limits != **l) {
            (axis.limits, axis.target) = (*limits, None);
        }
        Ok(())
    }

    /// Whether the axes of the moves that follow arrive together, as by default, or each as soon as
    /// it can.
    pub fn set_synchronized(&mut self, synchronized: bool) {
        if self.synchronized != synchronized {
            self.synchronized = synchronized;
            self.axes.iter_mut().for_each(|axis| axis.target = None);
        }
    }

    /// Adds `offset` to an axis's position, target and position limits, which changes no motion.
    ///
    /// For a shaft that keeps turning, take a turn off here whenever one is taken off the measured
    /// angle. The setpoint then stays as precise as in the first turn.
    pub fn shift(&mut self, axis: usize, offset: T) -> Result<(), MoveError> {
        let invalid = |parameter, requirement| MoveError::Invalid { axis, parameter, requirement };
        let (Some(own), Some(motion), Some(position)) =
            (self.axes.get_mut(axis), self.moves.get_mut(axis), self.position.get_mut(axis))
        else {
            return Err(invalid("the index", "below the number of axes"));
        };
        if !all_finite(&[offset]) {
            return Err(invalid("the offset", "finite"));
        }
        // Knuth's two-sum: unlike a step, the offset may be larger than the position.
        let sum = *position + offset;
        let added = sum - *position;
        own.remainder += (*position - (sum - added)) + (offset - added);
        *position = sum;
        own.limits = own.limits.range(own.limits.lower + offset, own.limits.upper + offset);
        if let Some(Target::Position(target)) = &mut own.target {
            *target += offset;
        }
        motion.shift(offset);
        own.piece = motion.piece(own.piece.index, self.elapsed);
        Ok(())
    }

    /// Moves the setpoints on by `step`.
    pub fn step(&mut self, step: Time) {
        let (before, now) = (self.elapsed, (self.elapsed + step).min(LATEST));
        self.elapsed = now;
        if self.any_summed {
            self.sum_travel(before, now);
        }
        if now.as_nanos() > self.pieces_end {
            self.find_pieces(now);
        }
        let rates = self.velocity.iter_mut().zip(self.acceleration.iter_mut());
        let setpoints = self.position.iter_mut().zip(rates);
        for (axis, (position, (velocity, acceleration))) in self.axes.iter().zip(setpoints) {
            // Adding −0 changes no number, so the compiler leaves it out.
            let state = axis.piece.at(now, -T::ZERO);
            (*velocity, *acceleration) = (state.velocity, state.acceleration);
            if !axis.summed {
                *position = state.position;
            }
        }
    }

    /// Replaces the pieces that are over.
    fn find_pieces(&mut self, now: Time) {
        self.pieces_end = u64::MAX;
        for (axis, motion) in self.axes.iter_mut().zip(self.moves.iter()) {
            if now.as_nanos() > axis.piece.last {
                axis.piece = motion.piece(axis.piece.index, now);
            }
            self.pieces_end = self.pieces_end.min(axis.piece.last);
        }
    }

    /// Moves on the positions that are summed.
    fn sum_travel(&mut self, before: Time, now: Time) {
        let all = self.axes.iter_mut().zip(self.moves.iter()).zip(self.position.iter_mut());
        for ((axis, motion), position) in all.filter(|((axis, _), _)| axis.summed) {
            let ([lower, upper], travel) =
                (motion.range(), motion.travel(axis.piece.index, before, now));
            (*position, axis.remainder) = add_compensated(*position, axis.remainder, travel);
            *position = clamp(*position, lower, upper);
        }
    }

    /// Where each axis should be now.
    pub fn position(&self) -> &[T] {
        self.position
    }

    /// Its velocity.
    pub fn velocity(&self) -> &[T] {
        self.velocity
    }

    /// Its acceleration.
    pub fn acceleration(&self) -> &[T] {
        self.acceleration
    }

    /// The time until no velocity changes any more.
    pub fn remaining(&self) -> Time {
        self.duration - self.elapsed
    }

    /// Whether that time is over.
    pub fn is_finished(&self) -> bool {
        self.elapsed >= self.duration
    }

    /// Each axis's present move, to look ahead in.
    pub fn moves(&self) -> &[Move<T>] {
        self.moves
    }

    /// The time since those moves began.
    pub fn elapsed(&self) -> Time {
        self.elapsed
    }

    fn check_length<U>(&self, values: &[U]) -> Result<(), MoveError> {
        let (needed, given) = (self.axes.len(), values.len());
        if needed == given { Ok(()) } else { Err(MoveError::Length { needed, given }) }
    }

    /// Plans from the present setpoints, unless the targets are those already planned for.
    fn replan(&mut self, target: &dyn Fn(usize) -> Option<Target<T>>) -> Result<(), MoveError> {
        if self.axes.iter().enumerate().all(|(i, axis)| axis.target == target(i)) {
            return Ok(());
        }
        self.plan(&|_| None, target)
    }

    /// Replaces every move or none. An axis with no `start` goes on from its setpoints.
    fn plan(
        &mut self,
        start: &dyn Fn(usize) -> Option<MotionState<T>>,
        target: &dyn Fn(usize) -> Option<Target<T>>,
    ) -> Result<(), MoveError> {
        let mut seconds = T::ZERO;
        let rates = self.velocity.iter().zip(self.acceleration.iter());
        let states =
            self.position.iter().zip(rates).map(|(&p, (&v, &a))| MotionState::new(p, v, a));
        for (i, ((axis, plan), state)) in
            self.axes.iter().zip(self.plans.iter_mut()).zip(states).enumerate()
        {
            let target = target(i).unwrap_or(Target::Velocity(T::ZERO));
            let quickest = Plan::new(start(i).unwrap_or(state), target, &axis.limits);
            seconds = max(seconds, plan.insert(quickest.map_err(|e| e.on_axis(i))?).seconds);
        }
        let seconds = if self.synchronized { seconds } else { T::ZERO };
        for (i, (plan, draft)) in
            self.plans.iter().flatten().zip(self.drafts.iter_mut()).enumerate()
        {
            plan.write(seconds, draft).map_err(|error| error.on_axis(i))?;
        }

        core::mem::swap(&mut self.moves, &mut self.drafts);
        (self.elapsed, self.pieces_end) = (Time::ZERO, 0);
        self.any_summed = self.moves.iter().any(Move::is_endless);
        self.duration = self.moves.iter().map(Move::duration).max().unwrap_or(Time::ZERO);
        let rates = self.velocity.iter_mut().zip(self.acceleration.iter_mut());
        let setpoints = self.position.iter_mut().zip(rates);
        for (i, ((axis, motion), (position, (velocity, acceleration)))) in
            self.axes.iter_mut().zip(self.moves.iter()).zip(setpoints).enumerate()
        {
            axis.piece = motion.piece(0, Time::ZERO);
            let state = axis.piece.at(Time::ZERO, T::ZERO);
            (*position, *velocity, *acceleration) =
                (state.position, state.velocity, state.acceleration);
            (axis.target, axis.summed) = (target(i), motion.is_endless());
        }
        Ok(())
    }
}
