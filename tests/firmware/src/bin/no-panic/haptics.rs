use crate::{any, keep};
use kinelet::math::{Real, Vector3};
use kinelet::world::*;
use kinelet_state::NumericState;

#[inline(never)]
pub fn calls<T: Real>() {
    let point = any::<Vector3<T>>;
    keep(Coupler::<T>::new(any(), any()));
    let coupler = any::<&mut Coupler<T>>();
    keep((coupler.set_device(any(), any()), coupler.set_device_position(point(), point())));
    coupler.set_engaged(any());
    keep(any::<&mut World<T>>().step_with(any(), coupler));
    keep((coupler.wrench(any()), coupler.engagement()));
    keep((coupler.save_state(any()), coupler.restore_state(any())));

    keep(HapticAxis::<T>::new(any()));
    let axis = any::<&mut HapticAxis<T>>();
    keep((axis.set_effects(any()), axis.update(any(), any(), any())));
    keep((axis.detent(), axis.shift_positions(any())));
    keep((axis.save_state(any()), axis.restore_state(any())));
}
