//! Several components as one: references, options, tuples, arrays and slices.

use kinelet_math::Real;

use crate::{NumericState, StateBuffer, StateError, StateReader, Time};

impl<T: Real> NumericState<T> for () {
    #[inline]
    fn has_state(&self) -> bool {
        false
    }
}

/// Implements every method by passing it to one other component.
macro_rules! forward {
    ($this:ident => $shared:expr, $unique:expr) => {
        #[inline]
        fn has_state(&$this) -> bool {
            $shared.has_state()
        }
        #[inline]
        fn save_state(&$this, buffer: &mut StateBuffer<'_, T>) -> Result<(), StateError> {
            $shared.save_state(buffer)
        }
        #[inline]
        fn restore_state(&mut $this, reader: &mut StateReader<'_, T>) -> Result<(), StateError> {
            $unique.restore_state(reader)
        }
        #[inline]
        fn state_version(&$this) -> u32 {
            $shared.state_version()
        }
        #[inline]
        fn requires_advance(&$this) -> bool {
            $shared.requires_advance()
        }
        #[inline]
        fn advance_state(&mut $this, start: Time, end: Time) {
            $unique.advance_state(start, end);
        }
        #[inline]
        fn auxiliary_count(&$this) -> usize {
            $shared.auxiliary_count()
        }
        #[inline]
        fn auxiliary_values(&$this, values: &mut [T]) {
            $shared.auxiliary_values(values);
        }
        #[inline]
        fn set_auxiliary_values(&mut $this, values: &[T]) {
            $unique.set_auxiliary_values(values);
        }
        #[inline]
        fn auxiliary_rates(&$this, rates: &mut [T]) {
            $shared.auxiliary_rates(rates);
        }
    };
}

impl<T: Real, C: NumericState<T> + ?Sized> NumericState<T> for &mut C {
    forward!(self => (**self), (**self));
}

impl<T: Real, C: NumericState<T>, const N: usize> NumericState<T> for [C; N] {
    forward!(self => self.as_slice(), self.as_mut_slice());
}

impl<T: Real, C: NumericState<T>> NumericState<T> for Option<C> {
    forward!(self => self.as_slice(), self.as_mut_slice());
}

#[cfg(feature = "std")]
impl<T: Real, C: NumericState<T> + ?Sized> NumericState<T> for std::boxed::Box<C> {
    forward!(self => (**self), (**self));
}

#[cfg(feature = "std")]
impl<T: Real, C: NumericState<T>> NumericState<T> for std::vec::Vec<C> {
    forward!(self => self.as_slice(), self.as_mut_slice());
}

/// Implements every method over the members that have state. `$each!` runs a block for each
/// member, in order, with its index.
macro_rules! over_members {
    ($each:ident $($field:tt)*) => {
        #[inline]
        fn has_state(&self) -> bool {
            let mut any = false;
            $each!([$($field)*] (_, member) in (&) self => any |= member.has_state());
            any
        }
        #[inline]
        fn save_state(&self, buffer: &mut StateBuffer<'_, T>) -> Result<(), StateError> {
            $each!([$($field)*] (_, member) in (&) self => if member.has_state() {
                member.save_state(buffer)?;
            });
            Ok(())
        }
        #[inline]
        fn restore_state(&mut self, reader: &mut StateReader<'_, T>) -> Result<(), StateError> {
            $each!([$($field)*] (_, member) in (&mut) self => if member.has_state() {
                member.restore_state(reader)?;
            });
            Ok(())
        }
        #[inline]
        fn state_version(&self) -> u32 {
            let mut version = 0;
            $each!([$($field)*] (index, member) in (&) self => if member.has_state() {
                version = mix_version(mix_version(version, index as u32), member.state_version());
            });
            version
        }
        #[inline]
        fn requires_advance(&self) -> bool {
            let mut any = false;
            $each!([$($field)*] (_, member) in (&) self => any |= advances(member));
            any
        }
        #[inline]
        fn advance_state(&mut self, start: Time, end: Time) {
            $each!([$($field)*] (_, member) in (&mut) self => if advances(member) {
                member.advance_state(start, end);
            });
        }
        #[inline]
        fn auxiliary_count(&self) -> usize {
            let mut count = 0usize;
            $each!([$($field)*] (_, member) in (&) self => {
                count = count.saturating_add(share(member));
            });
            count
        }
        #[inline]
        fn auxiliary_values(&self, mut values: &mut [T]) {
            $each!([$($field)*] (_, member) in (&) self => {
                if let Some(own @ [_, ..]) = values.split_off_mut(..share(member)) {
                    member.auxiliary_values(own);
                }
            });
        }
        #[inline]
        fn set_auxiliary_values(&mut self, mut values: &[T]) {
            $each!([$($field)*] (_, member) in (&mut) self => {
                if let Some(own @ [_, ..]) = values.split_off(..share(member)) {
                    member.set_auxiliary_values(own);
                }
            });
        }
        #[inline]
        fn auxiliary_rates(&self, mut rates: &mut [T]) {
            $each!([$($field)*] (_, member) in (&) self => {
                if let Some(own @ [_, ..]) = rates.split_off_mut(..share(member)) {
                    member.auxiliary_rates(own);
                }
            });
        }
    };
}

macro_rules! each_element {
    ([] ($index:pat, $member:ident) in ($($borrow:tt)+) $group:ident => $body:expr) => {
        for ($index, $member) in (0usize..).zip($($borrow)+ *$group) {
            $body;
        }
    };
}

macro_rules! each_field {
    ([$($field:tt)*] ($index:pat, $member:ident) in (&) $group:ident => $body:expr) => {
        $({ let ($index, $member): (usize, _) = ($field, &$group.$field); $body; })*
    };
    ([$($field:tt)*] ($index:pat, $member:ident) in (&mut) $group:ident => $body:expr) => {
        $({ let ($index, $member): (usize, _) = ($field, &mut $group.$field); $body; })*
    };
}

impl<T: Real, C: NumericState<T>> NumericState<T> for [C] {
    over_members!(each_element);
}

macro_rules! tuple {
    ($($name:ident $field:tt),+) => {
        impl<T: Real, $($name: NumericState<T>),+> NumericState<T> for ($($name,)+) {
            over_members!(each_field $($field)+);
        }
    };
}

tuple!(A 0);
tuple!(A 0, B 1);
tuple!(A 0, B 1, C 2);
tuple!(A 0, B 1, C 2, D 3);
tuple!(A 0, B 1, C 2, D 3, E 4);
tuple!(A 0, B 1, C 2, D 3, E 4, F 5);
tuple!(A 0, B 1, C 2, D 3, E 4, F 5, G 6);
tuple!(A 0, B 1, C 2, D 3, E 4, F 5, G 6, H 7);

/// Folds `value` into a [state version](NumericState::state_version), for a component whose state
/// depends on several things. A change in either argument alone always changes the result.
///
/// Versions are stored in snapshots, so this is the same in every release.
#[inline]
pub const fn mix_version(version: u32, value: u32) -> u32 {
    (version.rotate_left(13) ^ value).wrapping_add(1).wrapping_mul(0x9E37_79B1)
}

#[inline]
fn advances<T: Real>(member: &impl NumericState<T>) -> bool {
    member.requires_advance() && member.has_state()
}

/// How many of a group's auxiliary variables are this member's.
#[inline]
fn share<T: Real>(member: &impl NumericState<T>) -> usize {
    if member.has_state() { member.auxiliary_count() } else { 0 }
}
