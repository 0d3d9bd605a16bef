//! Constraint rows of the caller's own.

use kinelet_math::{Real, Vector3, Wrench, abs, max, min};
use kinelet_solver::Constraint;
use kinelet_solver::proximal::Proximal;
use kinelet_state::Arena;

use crate::body::Bodies;
use crate::elastic::Elastic;
use crate::error::{finite, invalid, non_negative, require};
use crate::forest::Forest;
use crate::pool::{NONE, Stack};
use crate::rows::{RowBuilder, Term};
use crate::step::Substep;
use crate::{BodyHandle, Capacity, Error, Pool};

/// Names a row within the substep in which it was added. The default names none.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct RowId(pub(crate) u32);

impl Default for RowId {
    fn default() -> Self {
        Self(NONE)
    }
}

/// One scalar constraint between two bodies, for [`Constraints::add`](crate::Constraints::add).
///
/// The row's *rate* is the power of its two Jacobians on the bodies' velocities. By default the
/// row holds that rate at zero, with whatever force it takes.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct RowDef<T: Real> {
    sides: [(BodyHandle, Wrench<T>); 2],
    error: T,
    rate: T,
    bounds: [T; 2],
    spring: Option<[T; 2]>,
    damps_at_end: bool,
    guess: T,
}

impl<T: Real> RowDef<T> {
    /// A row whose unit force puts these loads (about each centre of mass, in world axes) on the
    /// two bodies.
    pub fn new(a: BodyHandle, on_a: Wrench<T>, b: BodyHandle, on_b: Wrench<T>) -> Self {
        Self {
            sides: [(a, on_a), (b, on_b)],
            error: T::ZERO,
            rate: T::ZERO,
            bounds: [-T::INFINITY, T::INFINITY],
            spring: None,
            damps_at_end: false,
            guess: T::ZERO,
        }
    }

    /// A row on one body: along `direction` (world axes), at `lever` from its centre of mass (see
    /// [`BodyRef::lever`](crate::BodyRef::lever)).
    pub fn along(
        body: BodyHandle,
        direction: impl Into<Vector3<T>>,
        lever: impl Into<Vector3<T>>,
    ) -> Self {
        let (direction, lever) = (direction.into(), lever.into());
        let on_body = Wrench::new(direction, lever.cross(&direction));
        Self::new(BodyHandle::WORLD, Wrench::ZERO, body, on_body)
    }

    /// A [packed](Constraint::packed) row of `kinelet-solver`, between the two `bodies` that its
    /// blocks stand for, in a substep of [`seconds`](crate::Constraints::seconds).
    ///
    /// It keeps its bias, softness and bounds, starts from its impulse, and does nothing while it is
    /// not active. Its new impulse is [`Solution::force`](crate::Solution::force) times `seconds`.
    pub fn from_constraint(
        constraint: &(impl Constraint<T> + ?Sized),
        bodies: [BodyHandle; 2],
        seconds: T,
    ) -> Result<Self, Error> {
        let packed = constraint.packed().ok_or(invalid(
            "constraint",
            "have Jacobians of six entries, and not be a friction row",
        ))?;
        require(seconds > T::ZERO && seconds < T::INFINITY, "seconds", "be positive and finite")?;
        let [on_a, on_b] = packed.jacobians.map(Wrench::from_array);
        let row = Self::new(bodies[0], on_a, bodies[1], on_b);
        if !constraint.row().is_active() {
            return Ok(row.force_bounds(T::ZERO, T::ZERO));
        }
        non_negative(packed.softness, "softness")?;
        let (low, high) = packed.bounds;
        let row = row
            .rate(-packed.bias)
            .force_bounds(low / seconds, high / seconds)
            .warm_start(constraint.row().impulse() / seconds);
        let damping = T::ONE / (packed.softness * seconds);
        Ok(if damping < T::INFINITY && damping > T::ZERO {
            row.spring(T::ZERO, damping).damped_at_end()
        } else {
            row
        })
    }

    /// The position error now: the quantity whose derivative is the rate. The row removes it by the
    /// middle of the next substep. Default 0.
    pub const fn error(mut self, error: T) -> Self {
        self.error = error;
        self
    }

    /// The rate to hold. Default 0.
    pub const fn rate(mut self, rate: T) -> Self {
        self.rate = rate;
        self
    }

    /// The least and the most force that the row may apply. Default unbounded.
    pub const fn force_bounds(mut self, low: T, high: T) -> Self {
        self.bounds = [low, high];
        self
    }

    /// Makes the row only push, so that it keeps its error at or above zero. A negative error is
    /// undone as an overlap is, adding no energy.
    pub const fn unilateral(self) -> Self {
        self.force_bounds(T::ZERO, T::INFINITY)
    }

    /// Makes the row a spring on its error and a damper on its rate, stable at any stiffness.
    pub const fn spring(mut self, stiffness: T, damping: T) -> Self {
        self.spring = Some([stiffness, damping]);
        self
    }

    /// Makes the damper act on the rate that ends the substep (implicit Euler). By default a weak one acts
    /// on the mean rate, which is right to second order.
    pub const fn damped_at_end(mut self) -> Self {
        self.damps_at_end = true;
        self
    }

    /// The force to start the solver from, such as the last substep's. Default 0.
    pub const fn warm_start(mut self, force: T) -> Self {
        self.guess = force;
        self
    }

    fn check(&self, bodies: &Bodies<'_, T>) -> Result<(), Error> {
        let [low, high] = self.bounds;
        finite(&[self.error, self.rate, self.guess], "error, rate and warm_start")?;
        let ordered = low <= high && low < T::INFINITY && high > -T::INFINITY;
        require(ordered, "force_bounds", "be a low and then a high force")?;
        if let Some([stiffness, damping]) = self.spring {
            non_negative(stiffness, "stiffness")?;
            non_negative(damping, "damping")?;
        }
        require(self.sides[0].0 != self.sides[1].0, "b", "be another body than `a`")?;
        self.sides.iter().try_for_each(|(handle, jacobian)| {
            bodies.get(handle.0).ok_or(Error::NoBody(*handle))?;
            finite(&jacobian.to_array(), "jacobian")
        })
    }
}

#[derive(Clone, Copy)]
struct LentRow<T: Real> {
    terms: [Term<T>; 2],
    /// Its place in the solver.
    index: u32,
    /// The rate at which the correction of positions is to undo a negative error.
    push_out: T,
    force: T,
}

/// The rows that components have added in this substep.
pub(crate) struct LentRows<'m, T: Real> {
    rows: Stack<'m, LentRow<T>>,
}

impl<'m, T: Real> LentRows<'m, T> {
    pub(crate) const fn words(capacity: &Capacity) -> usize {
        Arena::words::<LentRow<T>>(capacity.size(Pool::LentRows))
    }

    #[inline(always)]
    pub(crate) fn new(arena: &mut Arena<'m>, capacity: &Capacity) -> Option<Self> {
        let blank =
            LentRow { terms: [Term::None; 2], index: NONE, push_out: T::ZERO, force: T::ZERO };
        Some(Self { rows: Stack::new(arena, capacity.size(Pool::LentRows), blank)? })
    }

    pub(crate) fn has_room(&self) -> bool {
        self.rows.capacity() > 0
    }

    pub(crate) fn clear(&mut self) {
        self.rows.set_len(0);
    }

    pub(crate) fn add(
        &mut self,
        def: &RowDef<T>,
        builder: &mut RowBuilder<'_, '_, '_, '_, T>,
    ) -> Result<RowId, Error> {
        def.check(builder.bodies)?;
        let (full, substep) =
            (Error::Full { pool: Pool::LentRows, needed: self.rows.len() + 1 }, builder.substep);
        let [a, b] = def.sides.map(|(body, side)| {
            builder.bodies.used(body.0.index).map_or(T::ZERO, |it| side.power(&it.now.velocity))
        });
        let (own, h) = (self.rows.grow().ok_or(full)?, substep.h);
        own.terms = [1, 0].map(|side| Term::Load(def.sides[side].0.0.index, def.sides[side].1));
        let (index, row) = builder.add(&own.terms).ok_or(full)?;
        (own.index, own.push_out) = (index, T::ZERO);
        (row.bias[0], row.speed, row.impulse[0]) =
            (a + b, abs(a) + abs(b), def.guess * substep.warm_start);
        [row.low, row.high] = def.bounds.map(|force| force * h);
        if let Some([stiffness, damping]) = def.spring {
            let damper = Elastic::damper(damping, a + b);
            Elastic {
                stiffness,
                stretch: def.error,
                rest_rate: def.rate,
                damps_at_end: def.damps_at_end,
                ..damper
            }
            .apply(row, substep);
        } else if def.bounds == [T::ZERO, T::INFINITY] {
            row.bias[0] += max(def.error, T::ZERO) / h - def.rate;
            own.push_out = min(max(-def.error, T::ZERO) / h, substep.settings.push_out_speed);
        } else {
            row.bias[0] += def.error / h - def.rate;
        }
        Ok(RowId(self.rows.len() as u32 - 1))
    }

    /// Keeps the rows' forces, and adds them to the forest's loads.
    #[inline(always)]
    pub(crate) fn record(
        &mut self,
        solver: &Proximal<'_, T>,
        bodies: &Bodies<'_, T>,
        forest: &mut Forest<'_, T>,
        substep: &Substep<T>,
    ) {
        for own in self.rows.iter_mut() {
            own.force =
                solver.rows().get(own.index as usize).map_or(T::ZERO, Elastic::impulse) / substep.h;
            forest.apply(bodies, &own.terms, own.force);
        }
    }

    pub(crate) fn force(&self, row: RowId) -> T {
        self.rows.get(row.0 as usize).map_or(T::ZERO, |own| own.force)
    }

    pub(crate) fn needs_correction(&self) -> bool {
        self.rows.iter().any(|own| own.push_out > T::ZERO)
    }

    #[inline(always)]
    pub(crate) fn set_position_errors(&self, solver: &mut Proximal<'_, T>) {
        for own in self.rows.iter() {
            solver
                .rows_mut()
                .get_mut(own.index as usize)
                .into_iter()
                .for_each(|row| row.bias[0] -= own.push_out);
        }
    }
}
