//! A robot as a tree of single axes in world axes: one for each joint, and six for a floating one.

use core::array::from_fn;

use kinelet_math::{Real, Twist, Vector3, Wrench};

use super::inertia::Inertia;
use crate::body::zero;
use crate::pool::{NONE, Rolled, branched};

/// All of it is about the origin of the body that it moves.
#[derive(Clone, Copy)]
pub(super) struct Axis<T: Real> {
    /// The axis that carries it, within the robot. That comes earlier.
    pub(super) parent: u32,
    /// The entry of `v` that drives it.
    pub(super) freedom: u32,
    /// Whether it turns, or else slides.
    pub(super) turns: bool,
    /// Whether it is its body's first, and so has an offset.
    pub(super) first: bool,
    /// The slots of `u` that a row on it reaches.
    pub(super) slots: u16,
    /// The motion for a unit of its freedom.
    pub(super) direction: Vector3<T>,
    pub(super) origin: Vector3<T>,
    /// From its parent's origin.
    pub(super) offset: Vector3<T>,
    /// Between substeps these are its body's own, if it is that body's last: the inertia, and the load
    /// of gravity and motion. A substep adds what hangs from it.
    pub(super) inertia: Inertia<T>,
    pub(super) load: Wrench<T>,
    /// `U / √D` and `1 / √D` of the articulated-body algorithm.
    pub(super) gain: Wrench<T>,
    pub(super) root: T,
    /// Scratch for an outward pass.
    pub(super) twist: Twist<T>,
}

impl<T: Real> Axis<T> {
    pub(super) const BLANK: Self = Self {
        parent: NONE,
        freedom: 0,
        turns: false,
        first: false,
        slots: 0,
        direction: zero(),
        origin: zero(),
        offset: zero(),
        inertia: Inertia::ZERO,
        load: Wrench::ZERO,
        gain: Wrench::ZERO,
        root: T::ZERO,
        twist: Twist::ZERO,
    };

    /// The force on its freedom of a load.
    #[inline(always)]
    pub(super) fn bears(&self, load: &Wrench<T>) -> T {
        self.bears_each(&[*load])[0]
    }

    #[inline(always)]
    pub(super) fn bears_each<const N: usize>(&self, loads: &[Wrench<T>; N]) -> [T; N] {
        if self.turns {
            return from_fn(|k| self.direction.dot(&loads[k].torque));
        }
        branched();
        from_fn(|k| self.direction.dot(&loads[k].force))
    }

    /// The same load about its parent's origin.
    #[inline(always)]
    pub(super) fn pass_up(&self, load: &Wrench<T>) -> Wrench<T> {
        if self.first { about_origin(load, &self.offset) } else { *load }
    }

    /// What its parent's `twist` is at its own origin. `last` is that of the last `earlier` axis,
    /// which is most often the parent, and is still in registers.
    #[inline(always)]
    pub(super) fn carried(&self, earlier: &[Self], last: &Twist<T>) -> Twist<T> {
        if !self.first {
            return *last;
        }
        let mut twist = *last;
        if self.parent.wrapping_add(1) as usize != earlier.len() {
            twist = earlier.get(self.parent as usize).map_or(Twist::ZERO, |parent| parent.twist);
        }
        twist.shifted(&self.offset)
    }

    /// `twist`, with `rate` of its freedom.
    #[inline(always)]
    pub(super) fn moved(&self, mut twist: Twist<T>, rate: T) -> Twist<T> {
        if self.turns {
            twist.angular += self.direction * rate;
        } else {
            branched();
            twist.linear += self.direction * rate;
        }
        twist
    }
}

/// A load at `lever`, taken about the origin.
#[inline(always)]
pub(super) fn about_origin<T: Real>(load: &Wrench<T>, lever: &Vector3<T>) -> Wrench<T> {
    Wrench::new(load.force, load.torque + lever.cross(&load.force))
}

/// The axes from `tip` to the root.
#[inline(always)]
fn path<T: Real>(axes: &[Axis<T>], tip: u32) -> impl Iterator<Item = &Axis<T>> {
    core::iter::successors(axes.get(tip as usize), |axis| axes.get(axis.parent as usize)).rolled()
}

/// Calls `visit` with each freedom that bears a load about the origin of axis `tip`, and its force.
#[inline(never)]
pub(super) fn spread<T: Real>(
    axes: &[Axis<T>],
    tip: u32,
    mut load: Wrench<T>,
    visit: &mut dyn FnMut(usize, T),
) {
    for axis in path(axes, tip) {
        visit(axis.freedom as usize, axis.bears(&load));
        load = axis.pass_up(&load);
    }
}

type VisitMomentum<'a, T> = dyn FnMut(u32, &Twist<T>, Wrench<T>) + 'a;

/// Calls `visit` with each body's last axis, and its twist and momentum at the velocities `v`. Only
/// between substeps.
#[inline(never)]
pub(super) fn visit_momenta<T: Real>(
    axes: &[Axis<T>],
    v: &dyn Fn(usize) -> T,
    visit: &mut VisitMomentum<'_, T>,
) {
    for (tip, last) in (0..).zip(axes) {
        if axes.get(tip as usize + 1).is_none_or(|next| next.first) {
            let (mut twist, mut lever) = (Twist::ZERO, zero());
            for axis in path(axes, tip) {
                twist += axis.moved(Twist::ZERO, v(axis.freedom as usize)).shifted(&lever);
                lever += axis.offset;
            }
            visit(tip, &twist, last.inertia.times(&twist));
        }
    }
}
