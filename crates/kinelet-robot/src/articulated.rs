//! The articulated-body algorithm as a factorisation of the mass matrix, for a simulator.
//!
//! A forest of [`Segment`]s, each carried by up to six [`Axis`]es, is given in world axes, with every
//! spatial quantity about its segment's own origin. Eliminating the axes from the leaves to the roots
//! gives `M⁻¹ = S Sᵀ` without forming `M`. For each axis `s`, with `I` the articulated inertia that it
//! moves:
//!
//! `U = I s`, `D = sᵀ U + armature`, and `I ← I − U Uᵀ / D` passes on towards the root.
//!
//! [`pass_inward`] applies `Sᵀ` to forces, and [`pass_outward`] applies `S` to the result, giving
//! accelerations. What lies between is a *scaled* vector, in which the mass matrix is the identity.
//! [`scale_loads`] gives a constraint's row in those terms, and costs only the depth of the tree.

use core::ops::Range;

use kinelet_math::{Real, Symmetric, Twist, Vector3, Wrench, abs, keep_rolled, max, rolled, sqrt};

pub use crate::spatial::Articulated as ArticulatedInertia;

/// The rounding in a pivot, as a multiple of the precision times the inertia that its children brought.
const ROUNDING: f64 = 8.0;

/// A rigid body of a forest.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Segment<T: Real> {
    /// The index of the segment that carries it, which must be lower than its own. An index past the
    /// end stands for the ground.
    pub parent: u32,
    /// The start and the end of its axes, of which the first is next to the parent. Slides come first.
    pub axes: [u32; 2],
    /// Whether its last three axes are a ball joint in absolute coordinates: they point along x, y and z,
    /// and stand for the segment's own angular velocity, not that over its parent's. No torque passes such
    /// a joint, exactly, and it takes a third of the arithmetic.
    pub is_ball: bool,
    /// From its parent's origin to its own, m.
    pub offset: Vector3<T>,
    /// Its own inertia. [`factor`] uses it up.
    pub inertia: ArticulatedInertia<T>,
    /// The load on it. [`pass_inward`] uses it up.
    pub load: Wrench<T>,
    /// The acceleration that its own axes and those on the way to the ground give it.
    pub motion: Twist<T>,
    /// Within [`factor`], the size of its children's moments of inertia about its origin, before their own
    /// axes took their shares.
    carried: T,
}

impl<T: Real> Segment<T> {
    /// Nothing, on the ground.
    pub const EMPTY: Self = Self {
        parent: u32::MAX,
        axes: [0; 2],
        is_ball: false,
        offset: Vector3::new(T::ZERO, T::ZERO, T::ZERO),
        inertia: ArticulatedInertia::ZERO,
        load: Wrench::ZERO,
        motion: Twist::ZERO,
        carried: T::ZERO,
    };

    /// The indices of its axes.
    #[inline]
    pub const fn axis_range(&self) -> Range<usize> {
        self.axes[0] as usize..self.axes[1] as usize
    }

    /// Its own among all `axes`, with those of a ball joint apart.
    fn split<'a>(&self, axes: &'a mut [Axis<T>]) -> Option<Split<'a, T>> {
        let own = axes.get_mut(self.axis_range())?;
        if !self.is_ball {
            return Some((own, None));
        }
        own.split_last_chunk_mut().map(|(others, ball)| (others, Some(ball)))
    }
}

type Split<'a, T> = (&'a mut [Axis<T>], Option<&'a mut [Axis<T>; 3]>);

/// One freedom of a joint: a turn about a line through its segment's origin, or a slide.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Axis<T: Real> {
    /// A unit vector.
    pub direction: Vector3<T>,
    /// Whether it turns, or else slides.
    pub turns: bool,
    /// Inertia on this freedom alone, kg·m² or kg.
    pub armature: T,
    /// Its viscous damping times the step, `h d`. The share `θ = (1 + z) / (2 + z)` of it joins the
    /// pivot, where `z = h d / D`: the midpoint rule if it is weak, and implicit Euler if it is strong.
    pub damping: T,
    /// What a spring along it adds to the pivot: `h² k / 4` under the midpoint rule.
    pub stiffness: T,
    /// A lower bound on the inertia that it moves, which stands in for a pivot lost in rounding.
    pub least_inertia: T,
    /// What a pass reads and overwrites: a force, a scaled value, or an acceleration.
    pub value: T,
    /// `U / √D`.
    gain: Wrench<T>,
    /// `1 / √D`.
    inverse_root: T,
    /// `θ`.
    implicitness: T,
}

impl<T: Real> Axis<T> {
    /// A slide with no direction yet.
    pub const EMPTY: Self = Self {
        direction: Vector3::new(T::ZERO, T::ZERO, T::ZERO),
        turns: false,
        armature: T::ZERO,
        damping: T::ZERO,
        stiffness: T::ZERO,
        least_inertia: T::ZERO,
        value: T::ZERO,
        gain: Wrench::ZERO,
        inverse_root: T::ZERO,
        implicitness: T::ZERO,
    };

    /// `sᵀ f`: the part of a load that acts along it.
    #[inline(always)]
    pub fn project(&self, load: &Wrench<T>) -> T {
        self.direction.dot(if self.turns { &load.torque } else { &load.force })
    }

    /// `1 / D` after [`factor`]: its acceleration under a unit force, were its parent held still.
    #[inline]
    pub fn inverse_inertia(&self) -> T {
        self.inverse_root * self.inverse_root
    }

    /// `θ` after [`factor`], if it has any damping.
    #[inline]
    pub fn implicitness(&self) -> T {
        self.implicitness
    }

    /// What its damping and its spring added to the pivot in [`factor`].
    #[inline]
    pub fn added_inertia(&self) -> T {
        self.damping * self.implicitness + self.stiffness
    }

    /// Takes this axis's share out of `load`, where `force` is all that acts along it, and returns it
    /// scaled.
    fn absorb(&self, load: &mut Wrench<T>, force: T) -> T {
        let scaled = force * self.inverse_root;
        *load -= self.gain * scaled;
        scaled
    }

    /// The same for several loads, of each of which one `part` acts along it.
    fn absorb_each<const N: usize>(
        &self,
        loads: &mut [Wrench<T>; N],
        part: impl Fn(&Wrench<T>) -> &Vector3<T>,
        scaled: &mut [T; 3],
    ) {
        keep_rolled();
        for (load, scaled) in loads.iter_mut().zip(scaled) {
            let force = self.direction.dot(part(load));
            *scaled = self.absorb(load, force);
        }
    }

    /// Sets its factors from `U` and `sᵀ U`. A pivot that is lost in rounding is raised to the `floor`, or to a
    /// share of the `size` of the inertia: one that is too small makes energy, and one too large does not.
    #[inline(always)]
    fn eliminate(&mut self, column: &Wrench<T>, mut pivot: T, floor: T, size: impl FnOnce() -> T) {
        if pivot + pivot < self.least_inertia {
            core::hint::cold_path();
            pivot = max(max(abs(pivot), self.least_inertia), abs(size()) * T::EPSILON);
        }
        pivot = max(pivot, floor) + self.armature;
        if self.damping > T::ZERO {
            self.implicitness = (pivot + self.damping) / (pivot + pivot + self.damping);
            pivot += self.damping * self.implicitness;
        }
        self.inverse_root = T::ONE / sqrt(pivot + self.stiffness);
        self.gain = *column * self.inverse_root;
    }
}

/// A segment and its parent, unless that is the ground.
fn with_parent<T: Real>(
    segments: &mut [Segment<T>],
    index: usize,
) -> Option<(&mut Segment<T>, Option<&mut Segment<T>>)> {
    let (own, earlier) = segments.get_mut(..=index)?.split_last_mut()?;
    let parent = earlier.get_mut(own.parent as usize);
    Some((own, parent))
}

/// Eliminates the axes of a ball joint, and returns the mass that is left at its centre.
fn eliminate_ball<T: Real>(
    inertia: &ArticulatedInertia<T>,
    [x, y, z]: &mut [Axis<T>; 3],
    floor: T,
) -> Symmetric<T> {
    let ([mut about_x, mut about_y, about_z], size) =
        (inertia.turning_columns(), || inertia.angular_trace());
    z.eliminate(&about_z, about_z.torque.z, floor, size);
    about_y -= z.gain * z.gain.torque.y;
    about_y.torque.z = T::ZERO;
    y.eliminate(&about_y, about_y.torque.y, floor, size);
    about_x -= z.gain * z.gain.torque.x + y.gain * y.gain.torque.x;
    (about_x.torque.y, about_x.torque.z) = (T::ZERO, T::ZERO);
    x.eliminate(&about_x, about_x.torque.x, floor, size);
    let [x, y, z] = [&x.gain.force, &y.gain.force, &z.gain.force];
    inertia.linear().minus_outer(z, z).minus_outer(y, y).minus_outer(x, x)
}

/// Factors the mass matrix. An axis that moves no inertia makes later results infinite or NaN.
#[inline(never)]
pub fn factor<T: Real>(segments: &mut [Segment<T>], axes: &mut [Axis<T>]) {
    for index in (0..segments.len()).rev() {
        let Some((own, mut parent)) = with_parent(segments, index) else { break };
        let Some((axes, ball)) = own.split(axes) else { break };
        let floor = core::mem::take(&mut own.carried) * (T::of(ROUNDING) * T::EPSILON);
        if let Some(parent) = &mut parent {
            let [x, y, z] = own.inertia.linear().diagonal;
            let turning = if own.is_ball { T::ZERO } else { own.inertia.angular_trace() };
            parent.carried += (x + y + z) * own.offset.dot(&own.offset) + turning;
        }
        if let Some(ball) = ball {
            let mass = eliminate_ball(&own.inertia, ball, floor);
            if let ([], Some(parent)) = (&*axes, &mut parent) {
                parent.inertia.add_point_mass(&mass, &own.offset);
                continue;
            }
            own.inertia = ArticulatedInertia::point_mass(mass);
        }
        for (index, axis) in rolled(axes.iter_mut().enumerate().rev()) {
            let (column, turns) = (own.inertia.column(&axis.direction, axis.turns), axis.turns);
            let size = || if turns { own.inertia.angular_trace() } else { T::ZERO };
            axis.eliminate(
                &column,
                axis.project(&column),
                if turns { floor } else { T::ZERO },
                size,
            );
            if index > 0 || parent.is_some() {
                own.inertia = own.inertia.minus_outer(&axis.gain, &axis.gain);
            }
        }
        if let Some(parent) = parent {
            parent.inertia.add_moved(&own.inertia, &own.offset);
        }
    }
}

/// From each segment's `load` and the force in each axis's `value`, to scaled values.
#[inline(never)]
pub fn pass_inward<T: Real>(segments: &mut [Segment<T>], axes: &mut [Axis<T>]) {
    for index in (0..segments.len()).rev() {
        let Some((own, parent)) = with_parent(segments, index) else { break };
        let (mut load, Some((axes, ball))) = (own.load, own.split(axes)) else { break };
        if let Some(ball) = ball {
            for k in (0..3).rev() {
                let force = ball[k].value + load.torque.data.0[0][k];
                ball[k].value = ball[k].absorb(&mut load, force);
            }
            load.torque = Vector3::zeros();
        }
        for axis in rolled(axes.iter_mut().rev()) {
            let force = axis.value + axis.project(&load);
            axis.value = axis.absorb(&mut load, force);
        }
        if let Some(parent) = parent {
            parent.load += load.shifted(&-own.offset);
        }
    }
}

/// From scaled values, to the acceleration of each axis and the `motion` of each segment.
#[inline(never)]
pub fn pass_outward<T: Real>(segments: &mut [Segment<T>], axes: &mut [Axis<T>]) {
    for index in 0..segments.len() {
        let Some((own, parent)) = with_parent(segments, index) else { break };
        let Some((axes, ball)) = own.split(axes) else { break };
        let mut motion = parent.map_or(Twist::ZERO, |parent| parent.motion.shifted(&own.offset));
        for axis in rolled(axes) {
            axis.value = (axis.value - axis.gain.power(&motion)) * axis.inverse_root;
            if axis.turns {
                motion.angular += axis.direction * axis.value;
            } else {
                motion.linear += axis.direction * axis.value;
            }
        }
        if let Some([x, y, z]) = ball {
            let rest = |axis: &Axis<T>| axis.value - axis.gain.force.dot(&motion.linear);
            x.value = rest(x) * x.inverse_root;
            y.value = (rest(y) - y.gain.torque.x * x.value) * y.inverse_root;
            let turning = z.gain.torque.x * x.value + z.gain.torque.y * y.value;
            z.value = (rest(z) - turning) * z.inverse_root;
            motion.angular = Vector3::new(x.value, y.value, z.value);
        }
        own.motion = motion;
    }
}

/// A segment, and `N` loads on it.
pub type Loaded<T, const N: usize> = (u32, [Wrench<T>; N]);

/// Room for up to three sparse rows: for each axis that they reach, its index and their values there.
pub type Rows<'a, T> = (&'a mut [u32], &'a mut [[T; 3]]);

/// `Sᵀ Jᵀ` for `N` loads on a segment, and perhaps as many on an `other`. After the first `count` entries of
/// `rows`, writes one for each axis on their ways to the ground, in falling order. Returns the new count;
/// `None` if there is no room.
#[inline]
pub fn scale_loads<T: Real, const N: usize>(
    (segments, axes): (&[Segment<T>], &[Axis<T>]),
    own: &mut Loaded<T, N>,
    other: Option<&mut Loaded<T, N>>,
    (pattern, values): Rows<'_, T>,
    mut count: usize,
) -> Option<usize> {
    // The ground comes before every segment.
    let rank = |it: &Loaded<T, N>| it.0.wrapping_add(1);
    let mut later = own;
    if let Some(mut earlier) = other {
        // The loads on the later segment go first, until the two ways meet.
        while later.0 != earlier.0 {
            if rank(later) < rank(earlier) {
                (later, earlier) = (earlier, later);
            }
            count =
                carry(segments, axes, later, [u32::MAX, rank(earlier)], pattern, values, count)?;
        }
        if later.0 == u32::MAX {
            return Some(count);
        }
        rolled(later.1.iter_mut().zip(&earlier.1)).for_each(|(sum, load)| *sum += *load);
    }
    carry(segments, axes, later, [u32::MAX, 0], pattern, values, count)
}

/// The same for a `force` along one of a segment's own axes.
#[inline]
pub fn scale_axis_force<T: Real>(
    (segments, axes): (&[Segment<T>], &[Axis<T>]),
    (segment, axis): (u32, u32),
    force: T,
    (pattern, values): Rows<'_, T>,
    count: usize,
) -> Option<usize> {
    let mut load = Wrench::ZERO;
    values.get_mut(count)?[0] = axes.get(axis as usize)?.absorb(&mut load, force);
    *pattern.get_mut(count)? = axis;
    carry(segments, axes, &mut (segment, [load]), [axis, 0], pattern, values, count + 1)
}

/// Takes loads towards the ground, through the axes before `end` and the segments from `first` on.
#[inline(never)]
fn carry<T: Real, const N: usize>(
    segments: &[Segment<T>],
    axes: &[Axis<T>],
    loaded: &mut Loaded<T, N>,
    [end, first]: [u32; 2],
    pattern: &mut [u32],
    values: &mut [[T; 3]],
    count: usize,
) -> Option<usize> {
    let mut room = pattern.get_mut(count..)?.iter_mut().zip(values.get_mut(count..)?);
    let (mut at, mut loads, mut count) = (loaded.0, loaded.1, count);
    while at >= first {
        let own = segments.get(at as usize)?;
        let mut index = own.axes[1].min(end);
        let mut rest = axes.get(own.axes[0] as usize..index as usize)?;
        count += rest.len();
        // With one loop for both kinds of axis, the loads would not stay in registers.
        while let [earlier @ .., axis @ Axis { turns: true, .. }] = rest {
            let (place, scaled) = room.next()?;
            (rest, index, *place) = (earlier, index - 1, index - 1);
            axis.absorb_each(&mut loads, |load| &load.torque, scaled);
        }
        for axis in rest.iter().rev() {
            let (place, scaled) = room.next()?;
            (index, *place) = (index - 1, index - 1);
            axis.absorb_each(&mut loads, |load| &load.force, scaled);
        }
        if own.parent >= at {
            loaded.0 = u32::MAX;
            return Some(count);
        }
        if own.is_ball {
            core::hint::cold_path();
            (0..N).for_each(|k| loads[k].torque = Vector3::zeros());
        }
        (0..N).for_each(|k| loads[k].torque += own.offset.cross(&loads[k].force));
        at = own.parent;
    }
    *loaded = (at, loads);
    Some(count)
}
