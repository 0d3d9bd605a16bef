//! Proof, as in `no-panic`, that the generated robot that `KINELET_ROBOT` names reaches no panic.
#![no_std]
#![no_main]

#[path = "no-panic/handler.rs"]
mod handler;
mod robot {
    include!(env!("KINELET_ROBOT"));
}

use core::hint::black_box;
use kinelet::robot::Dynamics;
use robot::{Scalar, Specialized, equations};

#[cortex_m_rt::entry]
fn main() -> ! {
    // A function whose address escapes is linked for any arguments, and so is a whole trait object.
    black_box::<&dyn Dynamics<Scalar>>(&Specialized);
    black_box(equations::forward_dynamics::<Scalar> as fn(_, _, _, _) -> _);
    black_box(equations::frame_location::<Scalar> as fn(_, _) -> _);
    black_box(Specialized::inverse_dynamics_derivatives as fn(_, _, _, _, _, _, _) -> _);
    black_box(Specialized::forward_dynamics_derivatives as fn(_, _, _, _, _, _, _) -> _);
    black_box(Specialized::centroidal_momentum_matrix as fn(_, _, _, _) -> _);
    loop {
        cortex_m::asm::wfi();
    }
}
