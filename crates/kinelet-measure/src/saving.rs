//! `NumericState` for measures, from a list of the fields that are state.

use kinelet_math::Real;
use kinelet_state::{StateBuffer, StateError, StateReader, Time};

use crate::Signal;
use crate::reading::Origin;
use crate::stamp::Stamp;

/// A field that is state. `Kind` only keeps the implementations from overlapping.
pub(crate) trait Field<T, Kind> {
    fn save(&self, buffer: &mut StateBuffer<'_, T>) -> Result<(), StateError>;
    fn load(&mut self, reader: &mut StateReader<'_, T>) -> Result<(), StateError>;
}

pub(crate) enum Reals {}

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

impl<T: Real> Field<T, ()> for Stamp {
    fn save(&self, buffer: &mut StateBuffer<'_, T>) -> Result<(), StateError> {
        self.0.save(buffer)
    }

    fn load(&mut self, reader: &mut StateReader<'_, T>) -> Result<(), StateError> {
        self.0.load(reader)
    }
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

/// Implements `NumericState`: the operand's state, then the fields listed.
///
/// `tag` is four letters that go into the version, so that one kind of measure refuses another's
/// state. `layout` is anything else on which the meaning of the saved state depends. `restored`
/// rebuilds what the first sample would have derived from the settings.
macro_rules! numeric_state {
    (
        impl[$($generics:tt)*] $type:ty;
        tag: $tag:literal,
        $(operand: $operand:ident,)?
        $(layout: $layout:expr,)?
        fields: [$($field:ident),*]
        $(, restored: $restored:expr)? $(,)?
    ) => {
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
