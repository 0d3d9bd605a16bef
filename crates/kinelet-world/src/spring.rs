//! Springs with dampers between points of two bodies.

use core::fmt;
use core::ops::Deref;

use kinelet_math::{Real, Vector3, Wrench, abs, clamp, max, norm, sqrt};
use kinelet_state::Arena;

use crate::body::{Bodies, Body, zero};
use crate::elastic::{Elastic, Ringing};
use crate::error::{finite, non_negative, require};
use crate::forest::Forest;
use crate::mechanisms::{Element, Solved, Table};
use crate::pool::{NONE, Slots};
use crate::rows::{RowBuilder, Term};
use crate::step::Estimate;
use crate::{BodyHandle, Capacity, Error, Pool, SpringHandle, World};

/// The most of a spring's work in a substep that counts as its error. A larger jump in its energy
/// comes from a correction of positions or a new rest length.
const MOST_ERROR: f64 = 0.05;

/// A spring and damper to add to a world.
///
/// It is stable at any stiffness. Without damping it keeps its energy, unless its period is under two
/// substeps and its ringing too small to make them shorter.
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
    /// The first of its rows in this substep.
    first_row: u32,
    ringing: [Ringing<T>; 3],
    /// The force of each row in the last substep.
    pub(crate) forces: [T; 3],
    /// Each row's stretch at the start of this substep, and at its end if no velocity changes.
    stretches: [[T; 2]; 3],
    /// The square of its stretch, as the last substep's rows left it.
    pub(crate) squared_stretch: T,
}

/// Every spring.
pub(crate) struct Springs<'m, T: Real> {
    slots: Slots<'m, Spring<T>>,
    pub(crate) table: Table<Self, T>,
}

impl<'m, T: Real> Springs<'m, T> {
    pub(crate) const fn words(capacity: &Capacity) -> usize {
        Slots::<Spring<T>>::words(capacity.size(Pool::Springs))
    }

    #[inline(always)]
    pub(crate) fn new(arena: &mut Arena<'m>, capacity: &Capacity) -> Option<Self> {
        Some(Self {
            slots: Slots::new(arena, capacity.size(Pool::Springs), Spring::BLANK)?,
            table: None,
        })
    }

    pub(crate) fn iter_mut(&mut self) -> impl Iterator<Item = &mut Spring<T>> {
        self.slots.iter_mut().map(|(_, spring)| spring)
    }

    /// Forgets what the last substep left.
    pub(crate) fn clear_warm_starts(&mut self) {
        self.iter_mut().for_each(|it| (it.forces, it.squared_stretch) = ([T::ZERO; 3], T::ZERO));
    }
}

impl<'m, T: Real> Deref for Springs<'m, T> {
    type Target = Slots<'m, Spring<T>>;
    fn deref(&self) -> &Self::Target {
        &self.slots
    }
}

impl<T: Real> Spring<T> {
    const BLANK: Self = Self {
        bodies: [0; 2],
        points: [zero(); 2],
        stiffness: T::ZERO,
        damping: T::ZERO,
        rest_length: T::ZERO,
        first_row: NONE,
        ringing: [Ringing::NONE; 3],
        forces: [T::ZERO; 3],
        stretches: [[T::ZERO; 2]; 3],
        squared_stretch: T::ZERO,
    };

    /// The levers of its two ends, and the vector from the first end to the second.
    fn span(&self, [a, b]: [&Body<T>; 2]) -> ([Vector3<T>; 2], Vector3<T>) {
        let levers = [a.lever(&self.points[0]), b.lever(&self.points[1])];
        (levers, a.now.offset_to(&b.now) + levers[1] - levers[0])
    }

    fn axis_count(&self) -> usize {
        if self.rest_length > T::ZERO { 1 } else { 3 }
    }

    /// The direction of one of its rows.
    fn direction(&self, span: &Vector3<T>, index: usize) -> Vector3<T> {
        let own =
            Vector3::from(core::array::from_fn(|k| if k == index { T::ONE } else { T::ZERO }));
        // Squeezed to a point it may push any way; it takes x.
        kinelet_math::direction(span).filter(|_| self.rest_length > T::ZERO).unwrap_or(own)
    }

    /// The loads on its bodies of its last forces, at their present poses.
    #[inline(never)]
    fn loads(&self, ends: [&Body<T>; 2]) -> [Wrench<T>; 2] {
        let (levers, span) = self.span(ends);
        let force = if self.axis_count() == 1 {
            self.direction(&span, 0) * self.forces[0]
        } else {
            self.forces.into()
        };
        pulls(&levers, &force)
    }

    fn add_rows(&mut self, builder: &mut RowBuilder<'_, '_, '_, '_, T>) -> Option<()> {
        let (ends, substep) = (builder.bodies.pair(self.bodies)?, builder.substep);
        let ((levers, span), h) = (self.span(ends), substep.h);
        let [a, b] = [0, 1].map(|side| ends[side].now.velocity.shifted(&levers[side]).linear);
        let [[mean_a, bias_a], [mean_b, bias_b]] =
            [0, 1].map(|side| builder.forest.motion_at(ends[side], &levers[side]));
        let size = max(max(ends[0].inertia.size, ends[1].inertia.size), self.rest_length);
        self.first_row = builder.solver.rows().len() as u32;
        for k in 0..self.axis_count() {
            let direction = self.direction(&span, k);
            // How the rate changes by itself as the bodies turn and the spring swings.
            let mut curvature = direction.dot(&(bias_b.linear - bias_a.linear));
            if self.axis_count() == 1 {
                let across = norm(&(mean_b.linear - mean_a.linear).cross(&direction));
                curvature += across * across / max(norm(&span), across * h + T::MIN_POSITIVE);
            }
            let (middle, turn) = (direction.dot(&(b - a)), curvature * h * T::HALF);
            let [on_a, on_b] = pulls(&levers, &direction);
            let (_, row) = builder
                .add(&[Term::Load(self.bodies[1], on_b), Term::Load(self.bodies[0], on_a)])?;
            (row.bias[0], row.speed, row.impulse[0]) =
                (middle + turn, abs(middle), self.forces[k] * substep.warm_start);
            let stretch = direction.dot(&span) - self.rest_length - turn * h * T::of(0.25);
            let half = h * T::HALF;
            self.stretches[k] =
                [stretch - (middle - turn) * half, stretch + (middle + turn) * half];
            let law = Elastic {
                stiffness: self.stiffness,
                stretch,
                size,
                ..Elastic::damper(self.damping, middle - turn)
            };
            self.ringing[k] = law.apply(row, substep);
        }
        Some(())
    }

    /// The energy, J, that it has beyond what its rows stored in the last substep. They keep its energy only along
    /// a straight path, so a spring that swings gains or loses a little. What is less than its damper takes out, or
    /// than rounding explains, counts as none.
    fn energy_error(&mut self, ends: [&Body<T>; 2], forest: &Forest<'_, T>, h: T) -> T {
        let (levers, span) = self.span(ends);
        let [a, b] = [0, 1].map(|side| ends[side].change(forest).shifted(&levers[side]).linear);
        // Squares of the stretch at the start and at the end, and of the travel between them.
        let [mut first, mut last, mut travel] = [T::ZERO; 3];
        for (k, [start, end]) in self.stretches.into_iter().enumerate().take(self.axis_count()) {
            let end = end + self.direction(&span, k).dot(&(b - a)) * h * T::HALF;
            (first, last) = (first + start * start, last + end * end);
            travel += (end - start) * (end - start);
        }
        let before = core::mem::replace(&mut self.squared_stretch, last);
        let most = abs(last - first) * T::of(MOST_ERROR);
        let error = T::HALF * self.stiffness * clamp(first - before, -most, most);
        let reach = norm(&ends[1].now.position) + norm(&span);
        let harmless = self.damping * travel / h
            + self.stiffness * sqrt(first) * reach * T::EPSILON * T::of(4.0);
        if abs(error) > harmless { error } else { T::ZERO }
    }
}

/// The loads of a `force` on the second end, and of its opposite on the first.
fn pulls<T: Real>(levers: &[Vector3<T>; 2], force: &Vector3<T>) -> [Wrench<T>; 2] {
    [-Wrench::new(*force, levers[0].cross(force)), Wrench::new(*force, levers[1].cross(force))]
}

impl<T: Real> Element<T> for Springs<'_, T> {
    fn add_rows(&mut self, builder: &mut RowBuilder<'_, '_, '_, '_, T>) {
        self.slots.iter_mut().for_each(|(_, spring)| _ = spring.add_rows(builder));
    }

    fn hold(&self, solved: &Solved<'_, '_, T>, forest: &mut Forest<'_, T>) -> T {
        for (_, spring) in self.iter() {
            let Some(ends) = solved.bodies.pair(spring.bodies) else { continue };
            ends.into_iter()
                .zip(spring.loads(ends))
                .for_each(|(end, load)| forest.hold_load(end, &load));
        }
        T::ZERO
    }

    fn review(
        &mut self,
        solved: &Solved<'_, '_, T>,
        _: &Forest<'_, T>,
        estimate: &mut Estimate<T>,
    ) {
        for (_, spring) in self.iter() {
            let rows = solved
                .solver
                .rows()
                .iter()
                .skip(spring.first_row as usize)
                .take(spring.axis_count());
            rows.zip(&spring.ringing)
                .for_each(|(row, ringing)| estimate.note_ringing(ringing.error(row)));
        }
    }

    fn record(&mut self, solved: &Solved<'_, '_, T>, forest: &mut Forest<'_, T>) {
        for (_, spring) in self.slots.iter_mut() {
            let rows = solved
                .solver
                .rows()
                .iter()
                .skip(spring.first_row as usize)
                .take(spring.axis_count());
            spring.forces = [T::ZERO; 3];
            spring
                .forces
                .iter_mut()
                .zip(rows)
                .for_each(|(force, row)| *force = Elastic::impulse(row) / solved.substep.h);
            let Some(ends) = solved.bodies.pair(spring.bodies) else { continue };
            let gain = spring.energy_error(ends, forest, solved.substep.h);
            forest.add_error(gain / solved.substep.h);
            for (end, load) in
                ends.into_iter().zip(spring.loads(ends)).filter(|(end, _)| end.moves())
            {
                forest.relieve(end, &load);
                forest.add_power(load.power(&(end.now.velocity + end.change(forest) * T::HALF)));
            }
        }
    }

    fn undo_step(&mut self, _: &mut Forest<'_, T>, _: &mut Bodies<'_, T>) {
        self.clear_warm_starts();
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

        let springs = &mut self.mechanisms.springs;
        let full = Error::Full { pool: Pool::Springs, needed: springs.count() + 1 };
        let key = springs.slots.insert(&spring).ok_or(full)?;
        springs.table = Some(|springs| springs);
        self.count_spring(spring.bodies, 1);
        Ok(SpringHandle(key))
    }

    /// Removes a spring.
    pub fn remove_spring(&mut self, handle: SpringHandle) -> Result<(), Error> {
        self.count_spring(self.spring(handle)?.spring.bodies, -1);
        self.mechanisms.springs.slots.remove(handle.0.index);
        Ok(())
    }

    fn count_spring(&mut self, ends: [u32; 2], change: i32) {
        for index in ends {
            self.bodies
                .at_mut(index)
                .into_iter()
                .for_each(|it| it.springs = it.springs.wrapping_add_signed(change));
        }
        self.mechanisms.note_new_topology();
    }

    /// A spring, to read.
    pub fn spring(&self, handle: SpringHandle) -> Result<SpringRef<'_, T>, Error> {
        let spring = self.mechanisms.springs.get(handle.0).ok_or(Error::NoSpring(handle))?;
        let bodies = self.bodies.pair(spring.bodies).ok_or(Error::NoSpring(handle))?;
        Ok(SpringRef { spring, bodies })
    }

    /// A spring, to change.
    pub fn spring_mut(&mut self, handle: SpringHandle) -> Result<SpringMut<'_, T>, Error> {
        Ok(SpringMut {
            spring: self
                .mechanisms
                .springs
                .slots
                .get_mut(handle.0)
                .ok_or(Error::NoSpring(handle))?,
        })
    }

    /// Every spring.
    pub fn springs(&self) -> impl Iterator<Item = (SpringHandle, SpringRef<'_, T>)> {
        self.mechanisms.springs.iter().filter_map(|(key, spring)| {
            Some((
                SpringHandle(key),
                SpringRef { spring, bodies: self.bodies.pair(spring.bodies)? },
            ))
        })
    }
}
