//! A robot's inverse mass by the articulated-body algorithm, in time linear in its joints.
//!
//! The inward pass turns forces into the solver's scaled entries, one for each axis, and the outward
//! pass turns those into velocities. They are `Sᵀ` and `S`, where `S Sᵀ` is the inverse of `M + h D`.

use kinelet_math::{Real, Twist, Wrench};

use super::axis::Axis;
use super::stages::Joints;
use crate::pool::{Span, rolled};
use crate::solve::{Rows, inverse_root};

/// Eliminates each axis, and writes the scaled force on it.
#[inline(always)]
pub(super) fn factor<T: Real>(
    mut axes: &mut [Axis<T>],
    scaled: &mut [T],
    joints: &mut Joints<'_, T>,
) -> Option<()> {
    while let Some((axis, earlier)) = axes.split_last_mut() {
        let response = axis.inertia.along(&axis.direction, axis.turns);
        let [inertia, force] = axis.bears_each(&[response, axis.load]);
        let (inertia, force) = joints.complete(axis.freedom as usize, inertia, force)?;
        // A freedom with no inertia leaves this not finite, and the step a fault.
        let root = inverse_root(inertia);
        let (gain, force) = (response * root, force * root);
        (axis.gain, axis.root) = (gain, root);
        *scaled.get_mut(earlier.len())? = force;
        if let Some(parent) = earlier.get_mut(axis.parent as usize) {
            parent.load += axis.pass_up(&(axis.load - gain * force));
            let rest = axis.inertia.less(&gain);
            parent.inertia.add(&if axis.first { rest.seen_from(&axis.offset) } else { rest });
        }
        axes = earlier;
    }
    Some(())
}

/// Writes the change in each freedom's velocity for these scaled impulses.
#[inline(never)]
pub(super) fn unscale<T: Real>(
    axes: &mut [Axis<T>],
    scaled: &[T],
    changes: &mut [T],
) -> Option<()> {
    let mut last = Twist::ZERO;
    for (index, &scaled) in scaled.iter().enumerate() {
        let (earlier, [axis, ..]) = axes.split_at_mut_checked(index)? else { break };
        let carried = axis.carried(earlier, &last);
        let change = (scaled - axis.gain.power(&carried)) * axis.root;
        last = axis.moved(carried, change);
        axis.twist = last;
        *changes.get_mut(axis.freedom as usize)? = change;
    }
    Some(())
}

/// Adds to the `N` rows stored from part `start` on the scaled `loads` about the origin of axis `tip`,
/// and `direct` on that axis itself. The robot's entries start at `first_slot`.
#[inline(always)]
pub(super) fn store_rows<T: Real, const N: usize>(
    axes: &[Axis<T>],
    (mut tip, mut loads, mut direct): (u32, [Wrench<T>; N], T),
    (rows, start, first_slot): (&mut Rows<'_, T>, usize, u32),
) -> Option<()> {
    while (tip as usize) < axes.len() {
        let slot = tip / 6;
        let parts: Span = rows.parts_at(start, first_slot + slot, N);
        let parts = parts.of_mut(&mut rows.parts).first_chunk_mut::<N>()?;
        // Axes come from the highest down, so each slot is found once.
        while let Some(entry @ 0..6) = tip.checked_sub(6 * slot) {
            rolled();
            let axis = axes.get(tip as usize)?;
            let mut scaled = axis.bears_each(&loads);
            if N == 1 {
                scaled[0] += direct;
            }
            let scaled = scaled.map(|force| force * axis.root);
            (0..N).for_each(|k| loads[k] -= axis.gain * scaled[k]);
            if axis.first {
                loads = loads.map(|load| super::axis::about_origin(&load, &axis.offset));
            }
            (tip, direct) = (axis.parent, T::ZERO);
            (0..N).for_each(|k| parts[k].values[entry as usize] += scaled[k]);
        }
    }
    Some(())
}
