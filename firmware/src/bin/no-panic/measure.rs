use crate::state::component;
use crate::{any, keep};
use kinelet_math::{Real, Vector3};
use kinelet_measure::*;

/// An operand that may do anything.
type Any<T, V = T> = &'static mut dyn Measure<T, Value = V>;
type Slots<T, V> = &'static mut [Slot<T, V>];

#[inline(never)]
pub fn calls<T: Real>() {
    signals::<T, T>();
    // Vectors in one precision only, to keep the build short.
    signals::<f32, Vector3<f32>>();
    measure::<T, Counts<T>>();
    measure::<T, Seconds<T>>();
    measure::<T, Quantize<T, Any<T>>>();
    measure::<T, Unwrap<T, Any<T>>>();
    measure::<T, EdgeTiming<T, Any<T>>>();
    keep(any::<&mut WrappingCounter>().update(any()));
    component::<T, WrappingCounter>();
}

fn signals<T: Real, V: Signal<T>>() {
    keep(any::<&mut Input<T, V>>().sample(any(), any()));
    measure::<T, Constant<T, V>>();
    measure::<T, Variable<T, V>>();
    measure::<T, Sinusoid<T, V>>();
    measure::<T, Scale<T, Plus<T, Any<T, V>, Minus<T, Any<T, V>, Any<T, V>>>>>();
    measure::<T, Differentiate<T, Any<T, V>>>();
    measure::<T, Integrate<T, Any<T, V>>>();
    measure::<T, Delay<T, Any<T, V>, Slots<T, V>>>();
    measure::<T, Extreme<T, Any<T, V>>>();
    measure::<T, SampleAndHold<T, Any<T, V>>>();
    measure::<T, LowPass<T, Any<T, V>>>();
    measure::<T, TrackingLoop<T, Any<T, V>>>();
    measure::<T, FilteredDifference<T, Any<T, V>>>();
    measure::<T, WindowFit<T, Any<T, V>, Slots<T, V>>>();
}

#[inline(never)]
fn measure<T: Real, M: Measure<T>>() {
    // Handing on the trait object keeps every method, those of `NumericState` too.
    keep::<&mut dyn Measure<T, Value = M::Value>>(any::<&mut M>());
}
