//! The drivers, on a simulated motor and encoder.

use std::convert::Infallible;

use kinelet_hal::sim::*;
use kinelet_hal::*;
use kinelet_math::Real;
use kinelet_shape::MassProperties;
use kinelet_state::{Time, Word};
use kinelet_world::{BodyDef, BodyHandle, Capacity, DcMotor, JointDef, JointHandle, World};

const STEP: Time = Time::from_millis(1);
const INERTIA: f64 = 1e-3;

fn wheel<T: Real>() -> (World<'static, T>, JointHandle) {
    let capacity = Capacity::new().bodies(1).joints(1).lent_rows(1);
    let mut world = World::new(vec![Word::UNINIT; capacity.words::<T>()].leak(), capacity).unwrap();
    let mass = MassProperties::from_moments(T::ONE, [T::of(INERTIA); 3]).unwrap();
    let wheel = world.add_body(&BodyDef::dynamic(mass)).unwrap();
    let (origin, axis) = ([T::ZERO; 3], [T::ZERO, T::ZERO, T::ONE]);
    let shaft = world.add_joint(&JointDef::hinge(BodyHandle::WORLD, wheel, origin, axis)).unwrap();
    (world, shaft)
}

fn torque_coast_and_brake<T: Real>() {
    let (mut world, shaft) = wheel::<T>();
    let (bridge, wires) = (BridgeWires::new(4000), EncoderWires::new());
    let motor = DcMotor::new(shaft, T::of(0.05), T::TWO, T::of(2e-4)).unwrap();
    let motor = SimulatedMotor::new(&bridge, motor, T::of(12.0)).unwrap();
    let mut plant = (motor, SimulatedEncoder::new(&wires, shaft, 4096));
    let timer = || Ok::<_, Infallible>(u64::from(wires.counter() as u16));
    let encoder = CounterEncoder::new(timer, WrappingCounter::with_bits(16).unwrap());
    let map = TorqueMap::voltage_mode(0.05, 2.0, 12.0).unwrap();
    let mut axis = Axis::new(encoder, bridge.driver(), map, Guard::new(3));

    let mut second = |drive: Option<BridgeState>| {
        for _ in 0..1000 {
            let joint = world.joint(shaft).unwrap();
            let counts = joint.position().as_f64() / std::f64::consts::TAU * 4096.0;
            assert!((axis.read().unwrap() as f64 - counts).abs() < 0.52);
            match drive {
                Some(drive) => axis.drive(drive).unwrap(),
                None => _ = axis.set_torque(T::of(-0.08), joint.velocity()).unwrap(),
            }
            world.step_with(STEP, &mut plant).unwrap();
        }
        world.joint(shaft).unwrap().velocity().as_f64()
    };
    let speed = second(None);
    assert!((speed * INERTIA / -0.08 - 1.0).abs() < 0.005, "{speed}");
    assert!((second(Some(BridgeState::Coast)) / speed - 1.0).abs() < 1e-3);
    // Shorted, it slows with the time constant J R / k² = 0.8 s.
    assert!((second(Some(BridgeState::Brake)) / speed - (-1.0_f64 / 0.8).exp()).abs() < 1e-3);
}

#[test]
fn axis_gives_its_torque_coasts_and_brakes_while_the_counter_wraps() {
    torque_coast_and_brake::<f32>();
    torque_coast_and_brake::<f64>();
}

#[test]
fn quadrature_pins_count_both_ways_and_a_removed_joint_faults() {
    let (mut world, shaft) = wheel::<f32>();
    let wires = EncoderWires::new();
    let mut simulated = SimulatedEncoder::new(&wires, shaft, 400);
    let [a, b] = wires.channels();
    let mut pins = QuadraturePins::new(a, b);
    for (speed, expected) in [(1.0, 400), (-3.0, -800)] {
        let motor = kinelet_world::Motor::velocity(speed * std::f32::consts::TAU * 2.0, 1e3);
        world.joint_mut(shaft).unwrap().set_motor(motor).unwrap();
        for _ in 0..2000 {
            pins.read().unwrap();
            world.step_with(Time::from_micros(250), &mut simulated).unwrap();
        }
        assert_eq!(pins.read(), Ok(expected));
    }
    world.remove_joint(shaft).unwrap();
    assert!(world.step_with(STEP, &mut simulated).is_err());
}
