//! Springs with dampers between points of two bodies.

use core::fmt;

use kinelet_math::{Real, Vector3, Wrench, norm};

use crate::body::{Body, zero};
use crate::error::{finite, non_negative, require};
use crate::pool::NONE;
use crate::solve::{Demand, Law};
use crate::step::Stage;
use crate::{BodyHandle, Error, Pool, SpringHandle, World};

/// A spring is explicit, and keeps its energy, while `(h d + h² k) / m` is below this. Sixteen
/// springs at the limit can share a body before the step turns unstable.
const EXPLICIT_LIMIT: f64 = 0.25;

/// A spring and damper to add to a world.
///
/// A spring that the substep can follow keeps its energy. A stiffer one is solved implicitly,
/// which is stable at any stiffness and damps its ringing.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct SpringDef<T: Real> {
    bodies: [BodyHandle; 2],
    points: [Vector3<T>; 2],
    stiffness: T,
    damping: T,
    rest_length: Option<T>,
}

impl<T: Real> SpringDef<T> {
    /// A spring of `stiffness` (N/m) from `point_a` to `point_b` (m, each in its body's frame).
    pub fn new(
        a: BodyHandle,
        point_a: impl Into<Vector3<T>>,
        b: BodyHandle,
        point_b: impl Into<Vector3<T>>,
        stiffness: T,
    ) -> Self {
        let points = [point_a.into(), point_b.into()];
        Self { bodies: [a, b], points, stiffness, damping: T::ZERO, rest_length: None }
    }

    /// The damping, N·s/m. Default 0.
    pub const fn damping(mut self, damping: T) -> Self {
        self.damping = damping;
        self
    }

    /// The length, m, at which it exerts no force. By default its length when it is added.
    /// At zero it pulls the points together, and damps, alike in every direction.
    pub const fn rest_length(mut self, length: T) -> Self {
        self.rest_length = Some(length);
        self
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Spring<T: Real> {
    pub(crate) bodies: [u32; 2],
    points: [Vector3<T>; 2],
    stiffness: T,
    damping: T,
    rest_length: T,
    /// The first of its rows in this substep, if it is too stiff to be explicit.
    first_row: u32,
    /// The force of each row in the last substep.
    pub(crate) forces: [T; 3],
}

/// One direction in which a spring acts.
struct Axis<T: Real> {
    sides: [(u32, Wrench<T>); 2],
    stretch: T,
}

impl<T: Real> Spring<T> {
    pub(crate) const BLANK: Self = Self {
        bodies: [0; 2],
        points: [zero(); 2],
        stiffness: T::ZERO,
        damping: T::ZERO,
        rest_length: T::ZERO,
        first_row: NONE,
        forces: [T::ZERO; 3],
    };
    const DEMAND: Demand = Demand::new(3, 3);

    /// The levers of its two ends, and the vector from the first end to the second.
    fn span(&self, [a, b]: [&Body<T>; 2]) -> ([Vector3<T>; 2], Vector3<T>) {
        let levers = [a.lever(&self.points[0]), b.lever(&self.points[1])];
        (levers, a.now.offset_to(&b.now) + levers[1] - levers[0])
    }

    fn axis_count(&self) -> usize {
        if self.rest_length > T::ZERO { 1 } else { 3 }
    }

    fn axis(&self, levers: &[Vector3<T>; 2], span: &Vector3<T>, index: usize) -> Axis<T> {
        let unit = |k: usize| if k == index { T::ONE } else { T::ZERO };
        let mut direction = Vector3::new(unit(0), unit(1), unit(2));
        if self.rest_length > T::ZERO {
            // Squeezed to a point it may push any way; it takes x.
            direction = kinelet_math::direction(span).unwrap_or(direction);
        }
        let pull = |lever: &Vector3<T>| Wrench::new(direction, lever.cross(&direction));
        Axis {
            sides: [(self.bodies[0], -pull(&levers[0])), (self.bodies[1], pull(&levers[1]))],
            stretch: direction.dot(span) - self.rest_length,
        }
    }

    fn is_explicit(&self, [a, b]: [&Body<T>; 2], levers: &[Vector3<T>; 2], h: T) -> bool {
        let inverse_mass = a.greatest_inverse_mass(levers[0].dot(&levers[0]))
            + b.greatest_inverse_mass(levers[1].dot(&levers[1]));
        h * (self.damping + h * self.stiffness) * inverse_mass <= T::of(EXPLICIT_LIMIT)
    }
}

/// A spring of a world, to read.
#[derive(Clone, Copy)]
pub struct SpringRef<'w, T: Real> {
    spring: &'w Spring<T>,
    bodies: [&'w Body<T>; 2],
}

impl<T: Real> SpringRef<'_, T> {
    /// The distance between its ends, m.
    pub fn length(&self) -> T {
        norm(&self.spring.span(self.bodies).1)
    }

    /// The length at which it exerts no force, m.
    pub fn rest_length(&self) -> T {
        self.spring.rest_length
    }

    /// The energy that it stores, J.
    pub fn energy(&self) -> T {
        let stretch = self.length() - self.spring.rest_length;
        T::HALF * self.spring.stiffness * stretch * stretch
    }

    /// The force, N, with which spring and damper pulled their ends together in the last substep.
    pub fn tension(&self) -> T {
        match self.spring.axis_count() {
            1 => -self.spring.forces[0],
            _ => norm(&self.spring.forces.into()),
        }
    }
}

impl<T: Real> fmt::Debug for SpringRef<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SpringRef").field("length", &self.length()).finish_non_exhaustive()
    }
}

/// A spring of a world, to change. Each setting lasts until it is changed.
pub struct SpringMut<'w, T: Real> {
    spring: &'w mut Spring<T>,
}

impl<T: Real> SpringMut<'_, T> {
    /// Sets the stiffness, N/m.
    pub fn set_stiffness(&mut self, stiffness: T) -> Result<(), Error> {
        non_negative(stiffness, "stiffness").map(|()| self.spring.stiffness = stiffness)
    }

    /// Sets the damping, N·s/m.
    pub fn set_damping(&mut self, damping: T) -> Result<(), Error> {
        non_negative(damping, "damping").map(|()| self.spring.damping = damping)
    }

    /// Sets the rest length, m.
    pub fn set_rest_length(&mut self, length: T) -> Result<(), Error> {
        non_negative(length, "rest_length").map(|()| self.spring.rest_length = length)
    }
}

impl<T: Real> fmt::Debug for SpringMut<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SpringMut").finish_non_exhaustive()
    }
}

impl<T: Real> World<'_, T> {
    /// Adds a spring.
    pub fn add_spring(&mut self, definition: &SpringDef<T>) -> Result<SpringHandle, Error> {
        let [a, b] = definition.bodies;
        let bodies = [self.find_body(a)?, self.find_body(b)?];
        require(a != b, "b", "be another body than `a`")?;
        finite(&definition.points[0], "point_a")?;
        finite(&definition.points[1], "point_b")?;
        let mut spring =
            Spring { bodies: [a.0.index, b.0.index], points: definition.points, ..Spring::BLANK };
        let length = norm(&spring.span(bodies).1);
        let mut settings = SpringMut { spring: &mut spring };
        settings.set_stiffness(definition.stiffness)?;
        settings.set_damping(definition.damping)?;
        settings.set_rest_length(definition.rest_length.unwrap_or(length))?;

        let full = Error::Full { pool: Pool::Springs, needed: self.springs.count() + 1 };
        let key = self.springs.insert(&spring).ok_or(full)?;
        self.reserve(self.demand + Spring::<T>::DEMAND)
            .inspect_err(|_| self.springs.remove(key.index))?;
        self.spring_hook = Some(Self::spring_stage);
        Ok(SpringHandle(key))
    }

    /// Removes a spring.
    pub fn remove_spring(&mut self, handle: SpringHandle) -> Result<(), Error> {
        self.spring(handle)?;
        self.springs.remove(handle.0.index);
        self.demand = self.demand - Spring::<T>::DEMAND;
        Ok(())
    }

    /// A spring, to read.
    pub fn spring(&self, handle: SpringHandle) -> Result<SpringRef<'_, T>, Error> {
        let spring = self.springs.get(handle.0).ok_or(Error::NoSpring(handle))?;
        let bodies = self.bodies.pair(spring.bodies).ok_or(Error::NoSpring(handle))?;
        Ok(SpringRef { spring, bodies })
    }

    /// A spring, to change.
    pub fn spring_mut(&mut self, handle: SpringHandle) -> Result<SpringMut<'_, T>, Error> {
        Ok(SpringMut { spring: self.springs.get_mut(handle.0).ok_or(Error::NoSpring(handle))? })
    }

    /// Every spring.
    pub fn springs(&self) -> impl Iterator<Item = (SpringHandle, SpringRef<'_, T>)> {
        self.springs.iter().filter_map(|(key, spring)| {
            Some((
                SpringHandle(key),
                SpringRef { spring, bodies: self.bodies.pair(spring.bodies)? },
            ))
        })
    }

    fn spring_stage(&mut self, stage: Stage, h: T) {
        match stage {
            Stage::Load => self.apply_springs(h),
            Stage::Rows => self.add_spring_rows(h),
            Stage::Commit => self.read_spring_rows(h),
            Stage::Undo => self.springs.iter_mut().for_each(|(_, it)| it.forces = [T::ZERO; 3]),
            _ => {}
        }
    }

    /// Loads the bodies with the explicit springs, and marks the others as needing rows. Those rows
    /// leave out how a taut spring swings its bodies into line, so that is damped if it is too stiff.
    #[inline(never)]
    fn apply_springs(&mut self, h: T) {
        for (_, spring) in self.springs.iter_mut() {
            let Some([a, b]) = self.bodies.pair(spring.bodies) else { continue };
            let (levers, span) = spring.span([a, b]);
            spring.first_row = if spring.is_explicit([a, b], &levers, h) { NONE } else { 0 };
            if spring.first_row != NONE {
                let pull = norm(&spring.forces.into());
                for (index, lever) in spring.bodies.into_iter().zip(&levers) {
                    if let Some(body) = self.bodies.at_mut(index).filter(|body| body.is_dynamic()) {
                        body.drag[1] += body.damping_against(T::TWO * pull * norm(lever), h);
                        body.loaded = true;
                    }
                }
                continue;
            }
            let velocities = [a.now.velocity, b.now.velocity];
            for k in 0..spring.axis_count() {
                let Axis { sides, stretch } = spring.axis(&levers, &span, k);
                let rate = sides[0].1.power(&velocities[0]) + sides[1].1.power(&velocities[1]);
                let force = -spring.stiffness * stretch - spring.damping * rate;
                spring.forces[k] = force;
                for (index, side) in sides {
                    if let Some(body) = self.bodies.at_mut(index) {
                        body.add_load(&(side * force));
                    }
                }
            }
        }
    }

    #[inline(never)]
    fn add_spring_rows(&mut self, h: T) {
        for index in 0..self.springs.extent() {
            let Some(&spring) = self.springs.live(index) else { continue };
            let Some(bodies) = self.bodies.pair(spring.bodies) else { continue };
            if spring.first_row == NONE {
                continue;
            }
            let (levers, span) = spring.span(bodies);
            let first_row = self.rows.count();
            for k in 0..spring.axis_count() {
                let Axis { sides, stretch } = spring.axis(&levers, &span, k);
                let law = Law::spring(spring.stiffness, spring.damping, stretch, T::ZERO, h);
                let jacobian = self.jacobian(&sides);
                self.rows.add(&jacobian, &law, spring.forces[k] * self.warm_seconds);
            }
            if let Some(spring) = self.springs.at_mut(index) {
                spring.first_row = first_row;
            }
        }
    }

    #[inline(never)]
    fn read_spring_rows(&mut self, h: T) {
        for (_, spring) in self.springs.iter_mut().filter(|(_, spring)| spring.first_row != NONE) {
            for k in 0..spring.axis_count() {
                spring.forces[k] = self.rows.impulse(spring.first_row + k as u32) / h;
            }
        }
    }
}
