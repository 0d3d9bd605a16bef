//! Each row's set of impulses as the solvers see it, and the rules for the order of rows.

use kinelet_math::{Real, all_finite, max, sqrt};

use crate::problem::Operator;
use crate::{Kind, RowDefect, SolveError};

/// A row's part in a projection.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    /// Between fixed bounds.
    Interval,
    /// Between fixed bounds, and the load on the friction rows after it.
    Normal,
    /// Within the coefficient times the load.
    Friction,
    /// With the next row, on a disc whose radius is the coefficient times the load.
    Disc,
    /// The second row of a disc.
    Partner,
}

/// A row's set of impulses, and the metric in which to project on it.
#[derive(Clone, Copy, Debug)]
pub struct Limit<T> {
    pub(crate) role: Role,
    pub(crate) active: bool,
    pub(crate) low: T,
    /// The upper bound; for friction, the coefficient.
    pub(crate) high: T,
    /// The diagonal entry of `A`; for a disc, the larger eigenvalue of its block, which is the same
    /// for any choice of tangents.
    pub(crate) weight: T,
    /// `1 / weight`, or zero for a row that moves nothing.
    pub(crate) step: T,
}

impl<T: Real> Limit<T> {
    pub(crate) const IDLE: Self = Self {
        role: Role::Interval,
        active: false,
        low: T::ZERO,
        high: T::ZERO,
        weight: T::ZERO,
        step: T::ZERO,
    };

    pub(crate) fn is_friction(&self) -> bool {
        !matches!(self.role, Role::Interval | Role::Normal)
    }
}

/// Follows a list of rows, and checks that friction rows have their normals and partners.
#[derive(Debug)]
pub(crate) struct Order<T> {
    next: usize,
    in_contact: bool,
    unpaired: Option<Kind<T>>,
}

impl<T: Real> Order<T> {
    pub(crate) const START: Self = Self { next: 0, in_contact: false, unpaired: None };

    /// The limit of the next row, not yet weighed. An inactive row has no bounds, and is held at 0.
    pub(crate) fn push(
        &mut self,
        kind: Kind<T>,
        bounds: Option<(T, T)>,
    ) -> Result<Limit<T>, SolveError> {
        let index = self.next;
        if kind.friction().is_some_and(|c| !(c >= T::ZERO && c < T::INFINITY)) {
            return Err(RowDefect::Coefficient.at(index));
        }
        let role = match kind {
            _ if self.unpaired == Some(kind) => Role::Partner,
            Kind::Cone(_) | Kind::Rolling(_) => Role::Disc,
            Kind::Pyramid(_) | Kind::Spinning(_) => Role::Friction,
            Kind::ContactNormal => Role::Normal,
            Kind::Bilateral | Kind::Unilateral | Kind::Boxed { .. } => Role::Interval,
        };
        if role != Role::Partner {
            self.finish()?;
        }
        if kind.friction().is_some() && !self.in_contact {
            return Err(RowDefect::NoNormal.at(index));
        }
        *self = Self {
            next: index + 1,
            in_contact: role != Role::Interval,
            unpaired: (role == Role::Disc).then_some(kind),
        };
        let (low, high) = match (bounds, kind.friction()) {
            (None, _) => return Ok(Limit { role, ..Limit::IDLE }),
            (_, Some(coefficient)) => (T::ZERO, coefficient),
            (Some((low, high)), _) if role == Role::Normal => (max(low, T::ZERO), high),
            (Some(bounds), _) => bounds,
        };
        if low <= high && low < T::INFINITY && high > -T::INFINITY {
            Ok(Limit { role, active: true, low, high, ..Limit::IDLE })
        } else {
            Err(RowDefect::Bounds.at(index))
        }
    }

    /// Refuses a disc that lacks its second row.
    pub(crate) fn finish(&self) -> Result<(), SolveError> {
        match self.unpaired {
            Some(_) => Err(RowDefect::Unpaired.at(self.next.saturating_sub(1))),
            None => Ok(()),
        }
    }
}

/// Gives each row its weight, and turns a disc with an inactive row into an interval.
pub(crate) fn weigh<T: Real>(
    limits: &mut [Limit<T>],
    operator: &impl Operator<T>,
) -> Result<(), SolveError> {
    let mut disc: Option<&mut Limit<T>> = None;
    for (index, limit) in limits.iter_mut().enumerate() {
        limit.weight = operator.entry(index, index);
        if !all_finite(&[limit.weight]) {
            return Err(RowDefect::NotFinite.at(index));
        } else if limit.weight < T::ZERO {
            return Err(RowDefect::Negative.at(index));
        }
        limit.step = inverse(limit.weight);
        match disc.take() {
            Some(first) if first.active && limit.active => {
                let (a, b) = (first.weight, limit.weight);
                let coupling = operator.entry(index, index - 1);
                // In units of the mean, so that the squares neither overflow nor vanish.
                let mean = T::HALF * (a + b);
                let (p, q) = (T::HALF * (a - b) * inverse(mean), coupling * inverse(mean));
                let weight = mean * (T::ONE + sqrt(p * p + q * q));
                (limit.weight, limit.step) = (weight, inverse(weight));
                (first.weight, first.step) = (limit.weight, limit.step);
            }
            Some(first) => (first.role, limit.role) = (Role::Friction, Role::Friction),
            None if limit.role == Role::Disc => disc = Some(limit),
            None => {}
        }
    }
    Ok(())
}

fn inverse<T: Real>(weight: T) -> T {
    if weight >= T::MIN_POSITIVE { T::ONE / weight } else { T::ZERO }
}
