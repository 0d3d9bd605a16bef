use crate::{any, keep};
use kinelet::hal::sim::{Channel, Pin, Pwm, SimulatedEncoder, SimulatedMotor};
use kinelet::hal::{Encoder, MotorDriver, PwmDirection, QuadraturePins};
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
    keep((ring().push(world(), lent()), ring().push_bytes(any()), ring().time(any())));
    keep((ring().restore(any(), world(), lent()), ring().clear()));
    crate::state::component::<T, World<T>>();

    keep(world().linearize_with::<5, 2>(any(), lent(), any()));
    keep(RowDef::from_constraint(any::<&TwoBodies<T>>(), any(), any()));
    keep((lent().0.set_voltage(any()), lent().1.set_tension(any()), lent().3.update(world())));
    keep((lent().0.set_resistance(any()), lent().1.set_coefficients(any(), any())));
    keep((lent().0.disconnect(), lent().2.set_supply(any())));
    keep(any::<&mut PwmDirection<Pwm, Pin, Pin>>().drive(any()));
    keep(any::<&mut QuadraturePins<Channel, Channel>>().read());
}
