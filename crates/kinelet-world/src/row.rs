//! A constraint row of the caller's own.

use kinelet_math::{Real, Vector3, Wrench};
use kinelet_solver::Constraint;

use crate::error::{finite, invalid, non_negative, require};
use crate::pool::NONE;
use crate::solve::Law;
use crate::{BodyHandle, Error, Pool, World};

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
            row.spring(T::ZERO, damping)
        } else {
            row
        })
    }

    /// The position error now: the quantity whose derivative is the rate. The row removes it over
    /// the substep. Default 0.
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

    /// The force to start the solver from, such as the last substep's. Default 0.
    pub const fn warm_start(mut self, force: T) -> Self {
        self.guess = force;
        self
    }

    fn law(&self, h: T, push_out_speed: T) -> Result<Law<T>, Error> {
        let [low, high] = self.bounds;
        finite(&[self.error, self.rate, self.guess], "error, rate and warm_start")?;
        let ordered = low <= high && low < T::INFINITY && high > -T::INFINITY;
        require(ordered, "force_bounds", "be a low and then a high force")?;
        let law = match self.spring {
            Some([stiffness, damping]) => {
                non_negative(stiffness, "stiffness")?;
                non_negative(damping, "damping")?;
                Law::spring(stiffness, damping, self.error, self.rate, h)
            }
            None if low == T::ZERO && high == T::INFINITY => {
                Law::stop(self.error, push_out_speed, h).moving_at(self.rate)
            }
            None => Law::rate(self.rate - self.error / h),
        };
        Ok(law.within(low * h, high * h))
    }
}

impl<T: Real> World<'_, T> {
    pub(crate) fn add_lent_row(&mut self, row: &RowDef<T>, h: T) -> Result<RowId, Error> {
        let law = row.law(h, self.settings.push_out_speed)?;
        require(row.sides[0].0 != row.sides[1].0, "b", "be another body than `a`")?;
        for (handle, jacobian) in &row.sides {
            self.find_body(*handle)?;
            finite(&jacobian.to_array(), "jacobian")?;
        }
        self.rows.lent += 1;
        if self.rows.lent > self.capacity.size(Pool::LentRows) {
            return Err(Error::Full { pool: Pool::LentRows, needed: self.rows.lent });
        }
        let jacobian = self.jacobian(&row.sides.map(|(handle, side)| (handle.0.index, side)));
        Ok(RowId(self.rows.add(&jacobian, &law, row.guess * self.warm_seconds)))
    }
}
