//! The plant, the design of the gains, and the controller. None of it needs `std`.

use core::convert::Infallible;
use core::f32::consts::TAU;

use kinelet::control::{Lqr, MatrixView};
use kinelet::hal::sim::{BridgeWires, EncoderWires, SimulatedEncoder, SimulatedMotor};
use kinelet::hal::{Axis, CounterEncoder, Encoder, Guard, MotorDriver, TorqueMap, WrappingCounter};
use kinelet::math::nalgebra::Vector4;
use kinelet::math::{Pose, Vector3, abs, max, rotation};
use kinelet::measure::{Counts, Feed, TrackingLoop};
use kinelet::shape::{MassProperties, Shape};
use kinelet::state::{StateSize, Time, Word};
use kinelet::world::{BodyDef, BodyHandle, Capacity, DcMotor, JointDef, World};
use kinelet::world::{ControlInput, Linearization, LinearizationDef, StateCoordinate};

const STEP: Time = Time::from_millis(1);
const CAPACITY: Capacity = Capacity::new().bodies(2).joints(2).lent_rows(1);

/// A brushed motor (N·m/A, Ω, H) on 24 V, whose 2 cm pulley turns 50 rad for each metre.
const TORQUE_CONSTANT: f32 = 0.05;
const RESISTANCE: f32 = 2.0;
const INDUCTANCE: f32 = 2e-4;
const SUPPLY: f32 = 24.0;
const PULLEY: f32 = 50.0;
const COUNTS_PER_METRE: i32 = 16_000;
const COUNTS_PER_TURN: i32 = 8192;

/// The tilt, rad, that the pole is let go at.
const TILT: f32 = 0.15;

#[derive(Debug)]
pub(crate) struct Outcome {
    /// Newtons for each unit of the cart's position, the pole's angle, and their rates.
    pub(crate) gains: [f32; 4],
    /// The worst of the fifth second, m and rad.
    pub(crate) cart_error: f32,
    pub(crate) pole_error: f32,
}

impl Outcome {
    pub(crate) fn is_balanced(&self) -> bool {
        self.cart_error < 0.005 && self.pole_error < 0.005
    }
}

/// It knows only the traits, so on a board it takes the board's timers and pins instead.
struct Controller<C, P, M> {
    cart: Axis<C, M>,
    pole: P,
    motion: [TrackingLoop<f32, Counts<f32>>; 2],
    gains: Vector4<f32>,
}

impl<C: Encoder, P: Encoder, M: MotorDriver> Controller<C, P, M> {
    /// `None` if a sample or the output failed.
    fn tick(&mut self, now: Time) -> Option<()> {
        let [cart, pole] = &mut self.motion;
        let speed = cart.sample(now, self.cart.read().ok()?).ok()?;
        let spin = pole.sample(now, self.pole.read().ok()?).ok()?;
        let state = Vector4::new(cart.position(), pole.position(), speed, spin);
        self.cart.set_torque(-self.gains.dot(&state), speed).ok().map(drop)
    }
}

/// A 16-bit timer in encoder mode.
fn timer(wires: &EncoderWires) -> impl Encoder {
    let read = || Ok::<_, Infallible>(u64::from(wires.counter() as u16));
    CounterEncoder::new(read, WrappingCounter::with_bits(16).expect("a valid width"))
}

pub(crate) fn run() -> Result<Outcome, kinelet::Error> {
    let mut memory = [Word::UNINIT; CAPACITY.words::<f32>()];
    let mut world = World::<f32>::new(&mut memory, CAPACITY)?;
    let cart = MassProperties::from_mass(&Shape::cuboid([0.15, 0.1, 0.05]), 1.0)?;
    let pole = MassProperties::from_mass(&Shape::cuboid([0.02, 0.02, 0.6]), 0.2)?;
    let cart = world.add_body(&BodyDef::dynamic(cart))?;
    let pole = world.add_body(&BodyDef::dynamic(pole.with_center_of_mass([0.0, 0.0, 0.3])?))?;
    let rail =
        world.add_joint(&JointDef::slider(BodyHandle::WORLD, cart, [0.0; 3], Vector3::x()))?;
    let pivot = world.add_joint(&JointDef::hinge(cart, pole, [0.0; 3], Vector3::y()))?;

    let coordinates = [StateCoordinate::Joint(rail), StateCoordinate::Joint(pivot)];
    let inputs = [ControlInput::Force(coordinates[0])];
    let mut scratch = [Word::UNINIT; Linearization::<f32, 4, 1>::words(&CAPACITY, StateSize::ZERO)];
    let upright: Linearization<f32, 4, 1> =
        world.linearize(&LinearizationDef::new(STEP, &coordinates, &inputs), &mut scratch)?;
    let weights = MatrixView::diagonal(&[100.0, 100.0, 1.0, 1.0]);
    let mut scratch = [Word::UNINIT; Lqr::<f32>::words(4, 1)];
    let lqr = Lqr::new(upright.a(), upright.b(), weights, &[[1.0]], &mut scratch)?;
    let gains = Vector4::from_fn(|state, _| lqr.gain().get(0, state));

    let bridge = BridgeWires::new(2000);
    let (cart_wires, pole_wires) = (EncoderWires::new(), EncoderWires::new());
    let motor =
        DcMotor::new(rail, TORQUE_CONSTANT, RESISTANCE, INDUCTANCE)?.with_gear_ratio(PULLEY)?;
    let mut plant = (
        SimulatedMotor::new(&bridge, motor, SUPPLY)?,
        SimulatedEncoder::new(&cart_wires, rail, COUNTS_PER_METRE),
        SimulatedEncoder::new(&pole_wires, pivot, COUNTS_PER_TURN),
    );

    let map =
        TorqueMap::voltage_mode(TORQUE_CONSTANT, RESISTANCE, SUPPLY)?.with_gear_ratio(PULLEY)?;
    let units = [1.0 / COUNTS_PER_METRE as f32, TAU / COUNTS_PER_TURN as f32];
    let mut controller = Controller {
        cart: Axis::new(timer(&cart_wires), bridge.driver(), map, Guard::new(3)),
        pole: timer(&pole_wires),
        motion: units.map(|unit| TrackingLoop::new(Counts::new(unit), Time::from_millis(5))),
        gains,
    };

    let tilted = Pose::new([0.0; 3], rotation::from_axis_angle(&Vector3::y(), TILT));
    world.body_mut(pole)?.set_pose(tilted)?;
    plant.2.update(&world)?;
    let mut outcome = Outcome { gains: gains.into(), cart_error: 0.0, pole_error: 0.0 };
    while world.time() < Time::from_secs(5) {
        controller.tick(world.time()).expect("simulated wires do not fail");
        world.step_with(STEP, &mut plant)?;
        if world.time() > Time::from_secs(4) {
            outcome.cart_error = max(outcome.cart_error, abs(world.joint(rail)?.position()));
            outcome.pole_error = max(outcome.pole_error, abs(world.joint(pivot)?.position()));
        }
    }
    Ok(outcome)
}
