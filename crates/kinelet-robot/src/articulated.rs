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

use kinelet_math::{Real, Twist, Vector3, Wrench, abs, max, rolled, sqrt};

pub use crate::spatial::Articulated as ArticulatedInertia;

/// A rigid body of a forest.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Segment<T: Real> {
    /// The index of the segment that carries it, which must be lower than its own. An index past the
    /// end stands for the ground.
    pub parent: u32,
    /// The start and the end of its axes, of which the first is next to the parent.
    pub axes: [u32; 2],
    /// From its parent's origin to its own, m.
    pub offset: Vector3<T>,
    /// Its own inertia. [`factor`] uses it up.
    pub inertia: ArticulatedInertia<T>,
    /// The load on it. [`pass_inward`] uses it up.
    pub load: Wrench<T>,
    /// The acceleration that its own axes and those on the way to the ground give it.
    pub motion: Twist<T>,
}

impl<T: Real> Segment<T> {
    /// Nothing, on the ground.
    pub const EMPTY: Self = Self {
        parent: u32::MAX,
        axes: [0; 2],
        offset: Vector3::new(T::ZERO, T::ZERO, T::ZERO),
        inertia: ArticulatedInertia::ZERO,
        load: Wrench::ZERO,
        motion: Twist::ZERO,
    };

    /// The indices of its axes.
    #[inline(always)]
    pub const fn axis_range(&self) -> Range<usize> {
        self.axes[0] as usize..self.axes[1] as usize
    }
}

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
    #[inline(always)]
    pub fn inverse_inertia(&self) -> T {
        self.inverse_root * self.inverse_root
    }

    /// `θ` after [`factor`], if it has any damping.
    #[inline(always)]
    pub fn implicitness(&self) -> T {
        self.implicitness
    }

    /// What its damping and its spring added to the pivot in [`factor`].
    #[inline(always)]
    pub fn added_inertia(&self) -> T {
        self.damping * self.implicitness + self.stiffness
    }

    /// Takes this axis's share out of `load`, with `force` acting along it, and returns it scaled.
    #[inline(always)]
    fn absorb(&self, load: &mut Wrench<T>, force: T) -> T {
        let scaled = (force + self.project(load)) * self.inverse_root;
        *load -= self.gain * scaled;
        scaled
    }
}

/// A segment and its parent, unless that is the ground.
#[inline(always)]
fn with_parent<T: Real>(
    segments: &mut [Segment<T>],
    index: usize,
) -> Option<(&mut Segment<T>, Option<&mut Segment<T>>)> {
    let (own, earlier) = segments.get_mut(..=index)?.split_last_mut()?;
    let parent = earlier.get_mut(own.parent as usize);
    Some((own, parent))
}

/// Factors the mass matrix. An axis that moves no inertia makes later results infinite or NaN.
#[inline(never)]
pub fn factor<T: Real>(segments: &mut [Segment<T>], axes: &mut [Axis<T>]) {
    for index in (0..segments.len()).rev() {
        let Some((own, parent)) = with_parent(segments, index) else { break };
        for axis in rolled(axes.get_mut(own.axis_range()).unwrap_or_default().iter_mut().rev()) {
            let column = own.inertia.column(&axis.direction, axis.turns);
            let mut pivot = axis.project(&column);
            if pivot < axis.least_inertia * T::HALF {
                let size = if axis.turns { own.inertia.angular_trace() } else { T::ZERO };
                pivot = max(max(abs(pivot), axis.least_inertia), abs(size) * T::EPSILON);
            }
            pivot += axis.armature;
            if axis.damping > T::ZERO {
                axis.implicitness = (pivot + axis.damping) / (pivot + pivot + axis.damping);
                pivot += axis.damping * axis.implicitness;
            }
            pivot += axis.stiffness;
            axis.inverse_root = T::ONE / sqrt(pivot);
            axis.gain = column * axis.inverse_root;
            own.inertia = own.inertia.minus_outer(&axis.gain, &axis.gain);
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
        let mut load = own.load;
        for axis in rolled(axes.get_mut(own.axis_range()).unwrap_or_default().iter_mut().rev()) {
            axis.value = axis.absorb(&mut load, axis.value);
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
        let mut motion = parent.map_or(Twist::ZERO, |parent| parent.motion.shifted(&own.offset));
        for axis in rolled(axes.get_mut(own.axis_range()).unwrap_or_default()) {
            axis.value = (axis.value - axis.gain.power(&motion)) * axis.inverse_root;
            if axis.turns {
                motion.angular += axis.direction * axis.value;
            } else {
                motion.linear += axis.direction * axis.value;
            }
        }
        own.motion = motion;
    }
}

/// `Sᵀ Jᵀ` for `N` loads on one segment: calls `entry` with each axis on the way to the ground, in
/// falling order, and the loads' scaled values there.
#[inline(always)]
pub fn scale_loads<T: Real, const N: usize>(
    segments: &[Segment<T>],
    axes: &[Axis<T>],
    segment: u32,
    loads: [Wrench<T>; N],
    entry: impl FnMut(u32, [T; N]),
) {
    scale_from(segments, axes, (segment, u32::MAX), loads, entry);
}

/// The same for a `force` along one of a segment's own axes.
#[inline(always)]
pub fn scale_axis_force<T: Real>(
    segments: &[Segment<T>],
    axes: &[Axis<T>],
    (segment, axis): (u32, u32),
    force: T,
    mut entry: impl FnMut(u32, [T; 1]),
) {
    if let Some(own) = axes.get(axis as usize) {
        let mut load = Wrench::ZERO;
        entry(axis, [own.absorb(&mut load, force)]);
        scale_from(segments, axes, (segment, axis), [load], entry);
    }
}

/// Starts with those of the segment's axes that come before `end`.
#[inline(always)]
fn scale_from<T: Real, const N: usize>(
    segments: &[Segment<T>],
    axes: &[Axis<T>],
    (mut segment, end): (u32, u32),
    mut loads: [Wrench<T>; N],
    mut entry: impl FnMut(u32, [T; N]),
) {
    while let Some(own) = segments.get(segment as usize) {
        for index in rolled((own.axes[0]..own.axes[1].min(end)).rev()) {
            let Some(axis) = axes.get(index as usize) else { return };
            let mut scaled = [T::ZERO; N];
            for k in 0..N {
                scaled[k] = axis.absorb(&mut loads[k], T::ZERO);
            }
            entry(index, scaled);
        }
        if own.parent >= segment {
            return;
        }
        for load in &mut loads {
            *load = load.shifted(&-own.offset);
        }
        segment = own.parent;
    }
}
