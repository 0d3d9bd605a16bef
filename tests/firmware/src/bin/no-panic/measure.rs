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
    keep((any::<&mut WrappingCounter>().set_count(any()), any::<&Unwrap<T, Any<T>>>().turns()));
    tuning::<T>();
}

/// What a loop may call beside the methods of `Measure`.
fn tuning<T: Real>() {
    let tracking = any::<&mut TrackingLoop<T, Any<T>>>();
    keep((tracking.set_time_constant(any()), tracking.acceleration()));
    let filtered = any::<&mut FilteredDifference<T, Any<T>>>();
    keep((filtered.set_time_constant(any()), filtered.acceleration()));
    keep(any::<&WindowFit<T, Any<T>, Slots<T, T>>>().acceleration());
    keep(any::<&mut Sinusoid<T, T>>().set_amplitude(any()));
    keep(any::<&mut Integrate<T, Any<T>>>().set_value(any()));
    keep(any::<&mut Scale<T, Any<T>>>().set_factor(any()));
    keep(any::<&mut Differentiate<T, Any<T>>>().set_operand(any()));
    any::<&mut LowPass<T, Any<T>>>().set_time_constant(any());
    any::<&mut Delay<T, Any<T>, Slots<T, T>>>().set_delay(any());
    any::<&mut SampleAndHold<T, Any<T>>>().trigger();
    any::<&mut EdgeTiming<T, Any<T>>>().capture(any());
    any::<&mut Extreme<T, Any<T>>>().restart();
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
    measure::<T, Noise<T, Any<T, V>>>();
    measure::<T, TrackingLoop<T, Any<T, V>>>();
    measure::<T, FilteredDifference<T, Any<T, V>>>();
    measure::<T, WindowFit<T, Any<T, V>, Slots<T, V>>>();
}

#[inline(never)]
fn measure<T: Real, M: Measure<T>>() {
    // Handing on the trait object keeps every method, those of `NumericState` too.
    keep::<&mut dyn Measure<T, Value = M::Value>>(any::<&mut M>());
}
