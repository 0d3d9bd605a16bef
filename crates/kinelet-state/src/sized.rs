//! State whose size is known at compile time.

use crate::StateSize;

/// A component whose type fixes the size of its [state](crate::NumericState), so that a `static` can
/// be sized for it. One whose size is chosen when it is built has a `const fn state_size` instead.
///
/// ```
/// use kinelet_state::{Integrator, SizedState, StateSize, Timer};
///
/// const SIZE: StateSize = <(Timer, [Integrator<f32, 3>; 2])>::STATE_SIZE;
/// assert_eq!(SIZE, StateSize::new(6 + 2 * 2, 2 * 9));
/// ```
pub trait SizedState {
    /// What it saves, as [`StateSize::of`] counts it.
    const STATE_SIZE: StateSize;
}

impl<C: SizedState + ?Sized> SizedState for &mut C {
    const STATE_SIZE: StateSize = C::STATE_SIZE;
}

/// The size of `Some`.
impl<C: SizedState> SizedState for Option<C> {
    const STATE_SIZE: StateSize = C::STATE_SIZE;
}

impl<C: SizedState, const N: usize> SizedState for [C; N] {
    const STATE_SIZE: StateSize = C::STATE_SIZE.times(N);
}

macro_rules! tuples {
    ($($first:ident $($rest:ident)*)?) => {
        impl<$($first: SizedState, $($rest: SizedState),*)?> SizedState for ($($first, $($rest),*)?) {
            const STATE_SIZE: StateSize =
                StateSize::ZERO$(.plus($first::STATE_SIZE)$(.plus($rest::STATE_SIZE))*)?;
        }
        $(tuples!($($rest)*);)?
    };
}

tuples!(A B C D E F G H);
