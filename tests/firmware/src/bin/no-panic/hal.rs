use crate::state::component;
use crate::{any, keep};
use kinelet_hal::embedded_hal::{digital, i2c, pwm, spi};
use kinelet_hal::*;
use kinelet_math::Real;

type Input = &'static mut dyn digital::InputPin<Error = digital::ErrorKind>;
type Output = &'static mut dyn digital::OutputPin<Error = digital::ErrorKind>;
type Pwm = &'static mut dyn pwm::SetDutyCycle<Error = pwm::ErrorKind>;
type Spi = &'static mut dyn spi::SpiDevice<Error = spi::ErrorKind>;
type I2c = &'static mut dyn i2c::I2c<Error = i2c::ErrorKind>;

#[inline(never)]
pub fn calls<T: Real>() {
    axis::<T, QuadraturePins<Input, Input>, PwmDirection<Pwm, Output, Output>>();
    axis::<T, CounterEncoder<fn() -> Result<u64, ()>>, PwmDirection<Pwm, Output>>();
    axis::<T, As5047<Spi>, DualPwm<Pwm, Pwm>>();
    axis::<T, As5600<I2c>, DualPwm<Pwm, Pwm>>();
    axis::<T, As5600<I2c>, BipolarPwm<Pwm, Output>>();
    keep(PwmWindow::new(any(), any()));
    keep(TorqueMap::voltage_mode(any(), any(), any()));
    keep(any::<&TorqueMap>().torque::<T>(any(), any()));
    let timer = any::<&mut LoopTimer>();
    keep((timer.start(any()), timer.finish(any())));
    component::<T, LoopTimer>();
}

fn axis<T: Real, E: Encoder + kinelet_state::NumericState<T>, M: MotorDriver>() {
    let axis = any::<&mut Axis<E, M>>();
    keep((axis.read(), axis.set_torque::<T>(any(), any()), axis.trip(any())));
    axis.rearm();
    component::<T, Axis<E, M>>();
}
