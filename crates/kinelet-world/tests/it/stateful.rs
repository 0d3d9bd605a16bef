//! The components that ship with the world, and rows lent from the solver.

use kinelet_solver::{Block, Constraint, Kind, Row, TwoBodies};
use kinelet_state::NumericState;

use super::rig::*;

#[test]
fn maxwell_element_pulled_at_a_steady_speed_follows_the_exponential() {
    // Time constants from a tenth of the step to a thousand steps.
    for relaxation in [1e-4, 1e-3, 0.05, 1.0] {
        let (damping, speed) = (20.0, 0.3);
        let mut rig = Rig::weightless();
        let hand = rig.add(BodyDef::kinematic().position(V::x()).velocity(V::x() * speed));
        let mut element = Maxwell::new(GROUND, O, hand, O, damping / relaxation, damping).unwrap();
        for step in 1..=50 {
            rig.step_with(STEP, &mut element).unwrap();
            let expected = -damping * speed * (-(step as T) * H / relaxation).exp_m1();
            assert_near(element.tension(), expected, expected * tolerance(1e-5, 1e-12));
        }
    }
}

#[test]
fn mass_on_a_maxwell_element_comes_to_rest_after_momentum_over_damping() {
    for stiffness in [400.0, 1e5, 1e9] {
        let mut rig = Rig::weightless();
        let mass = rig.add(lump(0.5, 0.01).position(V::x()).velocity(V::x()));
        let mut element = Maxwell::new(GROUND, O, mass, O, stiffness, 10.0).unwrap();
        for _ in 0..1000 {
            rig.step_with(STEP, &mut element).unwrap();
            assert!(rig.kinetic_energy() + element.energy() <= 0.25);
        }
        assert_near(rig.b(mass).center_of_mass().x, 1.0 + 0.5 / 10.0, 1e-5);
    }
}

const K: T = 0.05;
const R: T = 2.0;

fn rotor(inertia: T, inductance: T) -> (Rig, JointHandle, DcMotor<T>) {
    let mut rig = Rig::weightless();
    let rotor = rig.add(lump(0.1, inertia));
    let shaft = rig.join(JointDef::hinge(GROUND, rotor, O, V::y()));
    let mut motor = DcMotor::new(shaft, K, R, inductance).unwrap();
    motor.set_voltage(6.0).unwrap();
    (rig, shaft, motor)
}

#[test]
fn motor_follows_its_second_order_step_response_when_l_over_r_is_a_tenth_of_the_step() {
    let (inertia, inductance) = (2.5e-4, R * H / 10.0);
    let (mut rig, shaft, mut motor) = rotor(inertia, inductance);
    // The roots of L J s² + R J s + k² = 0.
    let (sum, product) = (-R / inductance, K * K / (inductance * inertia));
    let fast = (sum - (sum * sum - 4.0 * product).sqrt()) / 2.0;
    let (slow, top) = (product / fast, 6.0 / K);
    for step in 1..=400 {
        rig.step_with(STEP, &mut motor).unwrap();
        let [a, b] = [slow, fast].map(|root| (root * step as T * H).exp());
        let speed = top * (1.0 - (fast * a - slow * b) / (fast - slow));
        let current = inertia / K * top * product * (b - a) / (fast - slow);
        assert_near(rig.j(shaft).velocity(), speed, 0.006 * speed);
        assert_near(motor.current(), current, 0.006 * current);
    }
}

#[test]
fn stalled_motor_draws_the_exact_exponential() {
    for lag in [0.0, H / 10.0, 20.0 * H] {
        let (mut rig, shaft, mut motor) = rotor(1e-4, R * lag);
        rig.j_mut(shaft).set_friction(10.0).unwrap();
        for step in 1..=30 {
            rig.step_with(STEP, &mut motor).unwrap();
            assert_near(motor.current(), -3.0 * (-(step as T) * H / lag).exp_m1(), 1e-4);
        }
    }
}

#[test]
fn motor_with_a_very_light_rotor_settles_at_its_free_speed() {
    // The mechanical time constant is a thousandth of the step.
    let (mut rig, shaft, mut motor) = rotor(1.25e-9, R * H / 10.0);
    for _ in 0..50 {
        rig.step_with(STEP, &mut motor).unwrap();
        assert_near(rig.j(shaft).velocity(), 6.0 / K, 0.3);
    }
    assert_near(rig.j(shaft).velocity(), 6.0 / K, 1e-3);
}

#[test]
fn open_motor_coasts_and_its_geared_rotor_adds_inertia() {
    let (mut rig, shaft, motor) = rotor(1e-3, 0.0);
    let mut motor = motor.with_gear_ratio(-10.0).unwrap().with_rotor_inertia(3e-5).unwrap();
    motor.disconnect();
    rig.j_mut(shaft).set_force(0.04).unwrap();
    (0..100).for_each(|_| _ = rig.step_with(STEP, &mut motor).unwrap());
    assert_near(rig.j(shaft).velocity(), 0.04 / 4e-3 * 0.1, 1e-3);
    assert_eq!(motor.force(), 0.0);
}

#[test]
fn bad_motors_and_elements_are_refused() {
    let (mut rig, shaft, mut motor) = rotor(1e-3, 0.0);
    assert_eq!(refused(DcMotor::new(shaft, 0.0, R, 0.0)), "torque_constant");
    assert_eq!(refused(DcMotor::new(shaft, K, -1.0, 0.0)), "resistance");
    assert_eq!(refused(motor.set_voltage(T::NAN)), "voltage");
    let body = rig.j(shaft).bodies()[1];
    assert_eq!(refused(Maxwell::new(GROUND, O, body, O, 1.0, 0.0)), "damping");
    rig.remove_joint(shaft).unwrap();
    assert_eq!(rig.step_with(STEP, &mut motor), Err(Fault::Component(Error::NoJoint(shaft))));
}

struct Lent(TwoBodies<T>, BodyHandle);

impl NumericState<T> for Lent {}

impl Component<T> for Lent {
    fn add_rows(&mut self, constraints: &mut Constraints<'_, '_, T>) {
        let row = RowDef::from_constraint(&self.0, [GROUND, self.1], constraints.seconds());
        constraints.add(&row.unwrap());
    }
}

#[test]
fn solver_row_keeps_its_bias_softness_bounds_and_flags_in_a_world() {
    let along_x = |row| TwoBodies::along(row, [Block::GROUND, Block::new(0)], [O; 2], V::x());
    let hard = Row::new(Kind::Bilateral).with_bias(-3.0);
    let mut off = along_x(hard);
    off.row_mut().set_disabled(true);
    // On 2 kg at rest, v = λ / 2 and v + bias + softness λ = 0.
    for (row, speed) in [
        (along_x(hard), 3.0),
        (along_x(hard.with_softness(1.0)), 1.0),
        (along_x(Row::new(Kind::Boxed { low: -1.0, high: 1.0 }).with_bias(-3.0)), 0.5),
        (along_x(Row::new(Kind::Unilateral).with_bias(-3.0)), 3.0),
        (along_x(Row::new(Kind::Unilateral).with_bias(3.0)), 0.0),
        (off, 0.0),
    ] {
        let mut rig = Rig::weightless();
        let body = rig.add(lump(2.0, 1.0));
        rig.step_with(STEP, &mut Lent(row, body)).unwrap();
        assert_near(rig.b(body).velocity().linear.x, speed, 1e-4);
    }
    let friction = along_x(Row::new(Kind::Cone(0.5)));
    assert_eq!(refused(RowDef::from_constraint(&friction, [GROUND; 2], H)), "constraint");
}
