//! A spring and a damper in series.

use kinelet_math::{Real, Vector3, Wrench, direction};
use kinelet_state::{NumericState, StateBuffer, StateError, StateReader, StateSize, Time};

use crate::error::{finite, require};
use crate::lag::Lag;
use crate::{BodyHandle, Component, Constraints, Error, RowDef, RowId, Solution};

/// A spring and a damper in series between points of two bodies: stiff against fast motion, and
/// relaxing under a held stretch, as rubber, tissue and belts do.
///
/// With `x` the distance between the points, its tension follows `dF/dt = k dx/dt − (k / d) F`.
/// Each substep integrates that exactly, at any `k` and `d`. It takes one of the
/// [`lent_rows`](crate::Capacity::lent_rows), and its state is the tension.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Maxwell<T: Real> {
    bodies: [BodyHandle; 2],
    points: [Vector3<T>; 2],
    stiffness: T,
    damping: T,
    tension: T,
    /// Within a substep: its row, and then how fast it lengthened, m/s.
    row: RowId,
    rate: T,
}

impl<T: Real> Maxwell<T> {
    /// What it saves: the tension.
    pub const STATE_SIZE: StateSize = StateSize::new(0, 1);

    /// From `point_a` to `point_b` (m, each in its body's frame), with `stiffness` in N/m and
    /// `damping` in N·s/m. It starts relaxed.
    pub fn new(
        a: BodyHandle,
        point_a: impl Into<Vector3<T>>,
        b: BodyHandle,
        point_b: impl Into<Vector3<T>>,
        stiffness: T,
        damping: T,
    ) -> Result<Self, Error> {
        let points = [point_a.into(), point_b.into()];
        require(a != b, "b", "be another body than `a`")?;
        finite(&points[0], "point_a")?;
        finite(&points[1], "point_b")?;
        let (tension, row, rate) = (T::ZERO, RowId::default(), T::ZERO);
        let mut element = Self { bodies: [a, b], points, stiffness, damping, tension, row, rate };
        element.set_coefficients(stiffness, damping)?;
        Ok(element)
    }

    /// Sets the stiffness (N/m) and the damping (N·s/m), until they are changed.
    pub fn set_coefficients(&mut self, stiffness: T, damping: T) -> Result<(), Error> {
        for (value, name) in [(stiffness, "stiffness"), (damping, "damping")] {
            require(value > T::ZERO && value < T::INFINITY, name, "be positive and finite")?;
        }
        (self.stiffness, self.damping) = (stiffness, damping);
        Ok(())
    }

    /// The force that pulls its ends together, N.
    pub const fn tension(&self) -> T {
        self.tension
    }

    /// Sets the [`tension`](Self::tension), from which it then relaxes.
    pub fn set_tension(&mut self, tension: T) -> Result<(), Error> {
        finite(&[tension], "tension").map(|()| self.tension = tension)
    }

    /// The energy in its spring, J.
    pub fn energy(&self) -> T {
        T::HALF * self.tension * self.tension / self.stiffness
    }

    fn lag(&self, seconds: T) -> Lag<T> {
        Lag::new(seconds * self.stiffness / self.damping)
    }
}

impl<T: Real> NumericState<T> for Maxwell<T> {
    fn save_state(&self, buffer: &mut StateBuffer<'_, T>) -> Result<(), StateError> {
        buffer.push_real(self.tension)
    }

    fn restore_state(&mut self, reader: &mut StateReader<'_, T>) -> Result<(), StateError> {
        self.set_tension(reader.read_real()?).map_err(|_| StateError::Invalid)
    }

    fn requires_advance(&self) -> bool {
        true
    }

    fn advance_state(&mut self, start: Time, end: Time) {
        let lag = self.lag(end.since(start).unwrap_or(Time::ZERO).seconds());
        self.tension += (self.damping * core::mem::take(&mut self.rate) - self.tension) * lag.end;
    }
}

impl<T: Real> Component<T> for Maxwell<T> {
    fn add_rows(&mut self, constraints: &mut Constraints<'_, '_, T>) {
        let ([a, b], mut sides) = (self.bodies, [Wrench::ZERO; 2]);
        if let (Ok(a), Ok(b)) = (constraints.body(a), constraints.body(b)) {
            let levers = [a.lever(self.points[0]), b.lever(self.points[1])];
            let fine = b.center_of_mass_remainder() - a.center_of_mass_remainder();
            let span = (b.center_of_mass() - a.center_of_mass()) + fine + levers[1] - levers[0];
            // Squeezed to a point it may push any way; it takes x.
            let along = direction(&span).unwrap_or(Vector3::x());
            let [on_a, on_b] = levers.map(|lever| Wrench::new(along, lever.cross(&along)));
            sides = [-on_a, on_b];
        }
        // The mean tension is `F (1 − mean) + d mean × rate`: a damper about a rate of its own.
        let mean = self.lag(constraints.seconds()).mean;
        let damping = self.damping * mean;
        let row = RowDef::new(a, sides[0], b, sides[1]).spring(T::ZERO, damping);
        self.row = constraints.add(&row.rate(-self.tension * (T::ONE - mean) / damping));
    }

    fn read_solution(&mut self, solution: &Solution<'_, '_, T>) {
        let mean = self.lag(solution.seconds()).mean;
        self.rate =
            (-solution.force(self.row) - self.tension * (T::ONE - mean)) / (self.damping * mean);
    }
}

impl<T: Real> kinelet_state::SizedState for Maxwell<T> {
    const STATE_SIZE: StateSize = Self::STATE_SIZE;
}
