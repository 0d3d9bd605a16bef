use crate::{any, keep};
use kinelet_math::Real;
use kinelet_state::{Arena, StaticBlock, Time};

#[inline(never)]
pub fn calls<T: Real>() {
    keep(any::<&StaticBlock<8>>().take());
    keep(Arena::new(any()).take::<T>(any(), any()));

    let (a, b) = any::<(Time, Time)>();
    keep((a + b, a - b, a * any::<u64>(), a.since(b), a.seconds::<T>()));
}
