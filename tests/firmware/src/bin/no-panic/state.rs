use crate::{any, keep};
use kinelet_math::Real;
use kinelet_state::*;

#[inline(never)]
pub fn calls<T: Real>() {
    keep(any::<&StaticBlock<8>>().take());
    keep(Arena::new(any()).take::<T>(any(), any()));

    let (a, b) = any::<(Time, Time)>();
    keep((a + b, a - b, a * any::<u64>(), a.since(b), a.seconds::<T>()));
    keep((Timer::prescaled(any(), any(), any()), any::<&Timer>().wrap_time()));
    keep(any::<&mut Timer>().update(any()));
    component::<T, Timer>();

    keep(StateBuffer::<T>::in_arena(any(), any()));
    let buffer = any::<&mut StateBuffer<T>>();
    keep((buffer.push_integers(any()), buffer.push_reals(any()), buffer.push_vector::<3>(any())));
    buffer.truncate(any());
    let mut reader = buffer.reader();
    keep((reader.seek(any()), reader.read_integers(any()), reader.read_reals(any())));
    keep((reader.read_vector::<3>(), reader.read_i32(), reader.remaining()));

    keep(Recorder::<T>::new(any(), any(), any::<&Timer>()));
    let recorder = any::<&mut Recorder<T>>();
    keep((recorder.record(any(), any(), any(), any::<&Timer>()), recorder.rearm(any::<&Timer>())));
    recorder.trigger(any());
    recorder.freeze(any());
    keep(recorder.read(any()));

    type Any<T> = &'static mut dyn NumericState<T>;
    component::<T, (Any<T>, [Any<T>; 2], &mut [Any<T>], Option<Any<T>>)>();
    component::<T, Integrator<T, 4, 3>>();
    let motion = any::<&mut Integrator<T, 4, 3>>();
    keep((motion.set_positions(any()), motion.set_velocities(any())));
    keep(motion.step(any::<&mut dyn System<T, 4, 3>>(), any(), any()));
}

/// Saves, restores and steps a component.
#[inline(never)]
pub fn component<T: Real, C: NumericState<T>>() {
    keep(any::<&mut StateBuffer<T>>().save(any::<&C>()));
    keep(any::<&mut StateReader<T>>().restore(any::<&mut C>()));
    keep(step_state(any::<&mut C>(), any(), any(), any()));
}
