//! `NumericState` for measures, from a list of the fields that are state.

use kinelet_math::Real;
use kinelet_state::{StateBuffer, StateError, StateReader, StateSize, Time};

use crate::Signal;
use crate::reading::Origin;
use crate::stamp::Stamp;

/// A field that is state. `Kind` only keeps the implementations from overlapping.
pub(crate) trait Field<T, Kind> {
    fn save(&self, buffer: &mut StateBuffer<'_, T>) -> Result<(), StateError>;
    fn load(&mut self, reader: &mut StateReader<'_, T>) -> Result<(), StateError>;
}

/// A [`Field`] whose type fixes its size.
pub(crate) trait SizedField<T, Kind> {
    const SIZE: StateSize;
}

/// The size of the field that the argument picks.
pub(crate) const fn field_size<T, Kind, M, F: SizedField<T, Kind>>(_: fn(&M) -> &F) -> StateSize {
    F::SIZE
}

pub(crate) enum Reals {}

impl<T: Real, V: Signal<T>> SizedField<T, Reals> for V {
    const SIZE: StateSize = StateSize::new(0, size_of::<V>() / size_of::<T>());
}

impl<T: Real, V: Signal<T>> Field<T, Reals> for V {
    fn save(&self, buffer: &mut StateBuffer<'_, T>) -> Result<(), StateError> {
        buffer.push_reals(self.components())
    }

    fn load(&mut self, reader: &mut StateReader<'_, T>) -> Result<(), StateError> {
        let saved = reader.read_reals(self.components().len())?;
        self.components_mut().iter_mut().zip(saved).for_each(|(x, saved)| *x = *saved);
        Ok(())
    }
}

macro_rules! integer_fields {
    ($($type:ty: $push:ident, $read:ident;)+) => {$(
        impl<T: Real> SizedField<T, ()> for $type {
            const SIZE: StateSize = StateSize::new(size_of::<$type>().div_ceil(4), 0);
        }

        impl<T: Real> Field<T, ()> for $type {
            fn save(&self, buffer: &mut StateBuffer<'_, T>) -> Result<(), StateError> {
                buffer.$push(*self)
            }

            fn load(&mut self, reader: &mut StateReader<'_, T>) -> Result<(), StateError> {
                reader.$read().map(|value| *self = value)
            }
        }
    )+};
}

integer_fields! {
    bool: push_bool, read_bool;
    i32: push_i32, read_i32;
    i64: push_i64, read_i64;
    Time: push_time, read_time;
}

impl<T: Real> SizedField<T, ()> for Stamp {
    const SIZE: StateSize = <Time as SizedField<T, ()>>::SIZE;
}

impl<T: Real> Field<T, ()> for Stamp {
    fn save(&self, buffer: &mut StateBuffer<'_, T>) -> Result<(), StateError> {
        self.0.save(buffer)
    }

    fn load(&mut self, reader: &mut StateReader<'_, T>) -> Result<(), StateError> {
        self.0.load(reader)
    }
}

impl<T: Real, V: Signal<T>> SizedField<T, ()> for Origin<V> {
    const SIZE: StateSize =
        <i64 as SizedField<T, ()>>::SIZE.plus(<V as SizedField<T, Reals>>::SIZE);
}

impl<T: Real, V: Signal<T>> Field<T, ()> for Origin<V> {
    fn save(&self, buffer: &mut StateBuffer<'_, T>) -> Result<(), StateError> {
        self.count.save(buffer)?;
        self.rest.save(buffer)
    }

    fn load(&mut self, reader: &mut StateReader<'_, T>) -> Result<(), StateError> {
        self.count.load(reader)?;
        self.rest.load(reader)
    }
}

/// Implements `NumericState` and `SizedState`: the operand's state, then the fields listed.
///
/// `tag` is four letters that go into the version, so that one kind of measure refuses another's
/// state. `layout` is anything else on which the meaning of the saved state depends. `restored`
/// rebuilds what the first sample would have derived from the settings. `sized` is the form of the
/// type whose size is fixed, if not all are.
macro_rules! numeric_state {
    (@sized [$($generics:tt)*] $type:ty; $([$($_other:tt)*] $_whole:ty;)? ($($operand:ty)?) $($field:ident)*) => {
        impl<$($generics)*> kinelet_state::SizedState for $type
        $(where $operand: kinelet_state::SizedState)?
        {
            const STATE_SIZE: kinelet_state::StateSize = kinelet_state::StateSize::ZERO
                $(.plus(<$operand as kinelet_state::SizedState>::STATE_SIZE))?
                $(.plus($crate::saving::field_size::<T, _, Self, _>(|it| &it.$field)))*;
        }
    };
    (
        impl[$($generics:tt)*] $type:ty;
        $(sized: impl[$($sized_generics:tt)*] $sized:ty;)?
        tag: $tag:literal,
        $(operand: $operand:ident as $operand_type:ty,)?
        $(layout: $layout:expr,)?
        fields: [$($field:ident),*]
        $(, restored: $restored:expr)? $(,)?
    ) => {
        $crate::saving::numeric_state! {
            @sized $([$($sized_generics)*] $sized;)? [$($generics)*] $type; ($($operand_type)?) $($field)*
        }

        impl<$($generics)*> kinelet_state::NumericState<T> for $type {
            #[inline]
            fn has_state(&self) -> bool {
                let own: &[&str] = &[$(stringify!($field)),*];
                !own.is_empty() $(|| self.$operand.has_state())?
            }

            fn save_state(
                &self,
                buffer: &mut kinelet_state::StateBuffer<'_, T>,
            ) -> Result<(), kinelet_state::StateError> {
                $(if self.$operand.has_state() {
                    self.$operand.save_state(buffer)?;
                })?
                $($crate::saving::Field::save(&self.$field, buffer)?;)*
                Ok(())
            }

            fn restore_state(
                &mut self,
                reader: &mut kinelet_state::StateReader<'_, T>,
            ) -> Result<(), kinelet_state::StateError> {
                $(if self.$operand.has_state() {
                    self.$operand.restore_state(reader)?;
                })?
                $($crate::saving::Field::load(&mut self.$field, reader)?;)*
                $(
                    let restored: fn(&mut Self) = $restored;
                    restored(self);
                )?
                Ok(())
            }

            fn state_version(&self) -> u32 {
                let version = u32::from_le_bytes(*$tag);
                $(let version = kinelet_state::mix_version(version, self.$operand.state_version());)?
                $(
                    let layout: fn(&Self) -> u32 = $layout;
                    let version = kinelet_state::mix_version(version, layout(self));
                )?
                version
            }

            $(
                fn requires_advance(&self) -> bool {
                    self.$operand.requires_advance() && self.$operand.has_state()
                }

                fn advance_state(&mut self, start: Time, end: Time) {
                    self.$operand.advance_state(start, end);
                }

                fn auxiliary_count(&self) -> usize {
                    if self.$operand.has_state() { self.$operand.auxiliary_count() } else { 0 }
                }

                fn auxiliary_values(&self, values: &mut [T]) {
                    self.$operand.auxiliary_values(values);
                }

                fn set_auxiliary_values(&mut self, values: &[T]) {
                    self.$operand.set_auxiliary_values(values);
                }

                fn auxiliary_rates(&self, rates: &mut [T]) {
                    self.$operand.auxiliary_rates(rates);
                }
            )?
        }
    };
}
pub(crate) use numeric_state;
