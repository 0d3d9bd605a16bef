use crate::{any, keep};
use kinelet::hal::sim::{Channel, Pin, Pwm, SimulatedEncoder, SimulatedMotor};
use kinelet::hal::{Encoder, Motor, PwmDirection, QuadraturePins};
use kinelet::math::Real;
use kinelet::solver::TwoBodies;
use kinelet::world::{DcMotor, Maxwell, RowDef, Snapshot, SnapshotRing, World};

type Lent<T> = (DcMotor<T>, Maxwell<T>, SimulatedMotor<'static, T>, SimulatedEncoder<'static>);

#[inline(never)]
pub fn calls<T: Real>() {
    let (world, lent) = (any::<&mut World<T>>, any::<&mut Lent<T>>);
    let (snapshot, ring) = (any::<&mut Snapshot<T>>, any::<&mut SnapshotRing<T>>);
    keep((Snapshot::<T>::new(any(), any()), SnapshotRing::<T>::new(any(), any(), any())));
    keep((snapshot().save(world(), lent()), snapshot().restore(world(), lent())));
    keep((snapshot().write_bytes(any()), snapshot().read_bytes(any()), snapshot().time()));
    keep((ring().age_at(any()), ring().roll_back(any(), world(), lent())));
    keep((ring().write_bytes(any(), any()), world().hash_with(lent(), any())));
    crate::state::component::<T, World<T>>();

    keep(world().linearize_with::<5, 2>(any(), lent(), any()));
    keep(RowDef::from_constraint(any::<&TwoBodies<T>>(), any(), any()));
    keep((lent().0.set_voltage(any()), lent().1.set_tension(any()), lent().3.update(world())));
    keep(any::<&mut PwmDirection<Pwm, Pin, Pin>>().drive(any()));
    keep(any::<&mut QuadraturePins<Channel, Channel>>().read());
}
