//! What acts along a hinge's or slider's free axis: limits, a motor, friction and damping.

use kinelet_math::Real;

use super::{Joint, JointCoordinate};
use crate::body::Bodies;
use crate::drive::DrivenAxis;
use crate::elastic::Elastic;
use crate::error::{finite, non_negative, require};
use crate::forest::Forest;
use crate::pool::NONE;
use crate::rows::{RowBuilder, Term};
use crate::servo::{Servo, ServoAxis};
use crate::{Error, Motor};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Drive<T> {
    /// The travel at which the coordinate reads zero.
    pub(crate) zero: JointCoordinate<T>,
    pub(crate) limits: Option<[JointCoordinate<T>; 2]>,
    pub(crate) motor: Option<Motor<T>>,
    pub(crate) friction: T,
    pub(crate) damping: T,
    /// The caller's direct input.
    pub(crate) force: T,
}

impl<T: Real> Drive<T> {
    pub(crate) const IDLE: Self = Self {
        zero: JointCoordinate::ZERO,
        limits: None,
        motor: None,
        friction: T::ZERO,
        damping: T::ZERO,
        force: T::ZERO,
    };

    pub(crate) fn check(&self, turns: bool) -> Result<(), Error> {
        finite(&[self.zero.rest()], "coordinate")?;
        let mut counts_turns = self.zero.turns() != 0;
        if let Some([low, high]) = &self.limits {
            let ordered = high.since(low) >= T::ZERO;
            require(ordered, "limits", "be a low and then a high coordinate")?;
            counts_turns |= low.turns() != 0 || high.turns() != 0;
        }
        if let Some(motor) = &self.motor {
            motor.check()?;
            counts_turns |= motor.target_position().is_some_and(|target| target.turns() != 0);
        }
        require(turns || !counts_turns, "coordinate", "have no whole turns on a slider")?;
        non_negative(self.friction, "friction")?;
        non_negative(self.damping, "damping")?;
        finite(&[self.force], "force")
    }

    /// Whether it has limits, a motor and dry friction.
    pub(crate) fn present(&self) -> [bool; 3] {
        [self.limits.is_some(), self.motor.is_some(), self.friction > T::ZERO]
    }

    /// Whether nothing acts along the axis.
    pub(super) fn is_idle(&self) -> bool {
        let sizes = self.friction + self.damping + kinelet_math::abs(self.force);
        self.limits.is_none() && self.motor.is_none() && sizes == T::ZERO
    }

    /// How much of [`Capacity::drives`](crate::Capacity::drives) it takes.
    pub(super) fn count(&self) -> usize {
        self.present().into_iter().map(usize::from).sum()
    }

    /// How far `travel` is above the lower limit, and below the upper one.
    #[inline(never)]
    fn gaps(&self, travel: &JointCoordinate<T>) -> Option<[T; 2]> {
        let ([low, high], coordinate) = (self.limits.as_ref()?, travel.minus(&self.zero));
        Some([coordinate.since(low), high.since(&coordinate)])
    }
}

impl<T: Real> Joint<T> {
    /// Whether it may have rows along its free axis. A tree's damping needs none.
    pub(super) fn has_drive_rows(&self) -> bool {
        let has_rows = |it: &Drive<T>| {
            let [limits, motor, friction] = it.present();
            limits || motor || friction || self.node == NONE && it.damping > T::ZERO
        };
        self.drive().is_some_and(has_rows) && self.is_active()
    }

    /// What a `force` along its free axis does.
    #[inline(never)]
    pub(super) fn axis_terms(&self, bodies: &Bodies<'_, T>, force: T) -> [Term<T>; 2] {
        match bodies.pair(self.bodies).filter(|_| self.node == NONE) {
            Some(ends) => self.axis_sides(ends).map(|(body, load)| Term::Load(body, load * force)),
            None => [Term::Axis(self.node, self.axis, force), Term::None],
        }
    }

    /// The rate of its free axis at the start of the substep, and at the end if no velocity changed.
    pub(super) fn axis_rates(&self, forest: &Forest<'_, T>, h: T) -> [T; 2] {
        match forest.coordinate(self.axis) {
            Some(own) => [own.velocity; 2],
            None => self.closure.free_rates(self.free_block(), h),
        }
    }

    /// What the solved changes in velocity add to that.
    pub(super) fn axis_change(&self, forest: &Forest<'_, T>, bodies: &Bodies<'_, T>) -> T {
        if let Some(own) = forest.coordinate(self.axis) {
            return own.change;
        }
        bodies.pair(self.bodies).map_or(T::ZERO, |ends| {
            let [(_, on_a), (_, on_b)] = self.axis_sides(ends);
            on_a.power(&ends[0].change(forest)) + on_b.power(&ends[1].change(forest))
        })
    }

    /// Gives the forest its motor, unless that needs a row.
    #[inline(never)]
    pub(super) fn apply_servo(&self, forest: &mut Forest<'_, T>, h: T) -> Option<Servo<T>> {
        let (drive, own) = (self.drive()?, forest.coordinate(self.axis)?);
        let travel = JointCoordinate::from_turns(self.now.travel.turns(), own.position);
        let axis = ServoAxis {
            index: self.axis,
            coordinate: travel.minus(&drive.zero),
            unit: self.unit(),
            last_force: self.drive_state.motor_force(),
        };
        Servo::apply(drive.motor.as_ref()?, &axis, forest, h)
    }

    #[inline(never)]
    pub(super) fn add_drive_rows(
        &mut self,
        builder: &mut RowBuilder<'_, '_, '_, '_, T>,
    ) -> Option<()> {
        let (super::Detail::Drive(drive), substep) = (&self.detail, builder.substep) else {
            return None;
        };
        let travel = match builder.forest.coordinate(self.axis) {
            Some(own) => JointCoordinate::from_turns(self.now.travel.turns(), own.position),
            None => self.travel(builder.bodies.pair(self.bodies)?),
        };
        let axis = DrivenAxis {
            terms: &self.axis_terms(builder.bodies, T::ONE),
            coordinate: travel.minus(&drive.zero),
            rates: self.axis_rates(builder.forest, substep.h),
            unit: self.unit(),
            gaps: drive.gaps(&travel),
            motor: drive.motor.as_ref(),
            friction: (drive.friction > T::ZERO).then_some([-drive.friction, drive.friction]),
            spring: None,
        };
        let has_rows = self.drive_rows.add(builder, &axis, &self.drive_state);
        self.closure.damper = NONE;
        if drive.damping > T::ZERO && self.node == NONE {
            let (index, row) =
                if has_rows { builder.solver.repeat_row() } else { builder.add(axis.terms) }?;
            let [rate, coasting] = axis.rates;
            (self.closure.damper, row.bias[0]) = (index, coasting);
            Elastic::damper(drive.damping, rate).apply(row, substep);
        }
        Some(())
    }

    #[inline(never)]
    pub(super) fn measure_drive(&mut self) -> T {
        let super::Detail::Drive(drive) = &self.detail else { return T::ZERO };
        self.drive_rows
            .measure(&mut self.drive_state, &self.now.travel, || drive.gaps(&self.now.travel))
    }
}
