//! The `A` and `B` of a step, against closed forms.

use kinelet_math::nalgebra::{SMatrix, SVector};
use kinelet_robot::{Dynamics, Loads};
use kinelet_state::StateSize;

use super::props::*;
use super::rig::*;
use super::rigging::*;
use ControlInput::{Force, Lent, MotorPosition, MotorVelocity};
use StateCoordinate::{Joint, Robot, Translation};

fn linearize<const X: usize, const U: usize>(
    rig: &mut Rig,
    coordinates: &[StateCoordinate],
    inputs: &[ControlInput],
) -> Result<Linearization<T, X, U>, LinearizeError> {
    let words = Linearization::<T, X, U>::words(&rig.capacity(), StateSize::ZERO);
    rig.linearize(&LinearizationDef::new(STEP, coordinates, inputs), &mut vec![Word::UNINIT; words])
}

/// The largest difference, as a fraction of the largest expected entry.
fn error<const R: usize, const C: usize>(got: SMatrix<T, R, C>, expected: SMatrix<T, R, C>) -> T {
    (got - expected).amax() / expected.amax()
}

/// One step of drift, kick and drift from the positions, rates and inputs `at`, given the accelerations.
fn step<const N: usize>(
    at: &[f64],
    accelerations: &mut impl FnMut(&[f64], &[f64], &[f64]) -> [f64; N],
) -> Vec<f64> {
    let (h, q, v, inputs) = (1e-3, &at[..N], &at[N..2 * N], &at[2 * N..]);
    let ahead = |x: &[f64], rate: &[f64], seconds: f64| {
        Vec::from_iter((0..N).map(|k| x[k] + rate[k] * seconds))
    };
    let (middle, mut a) = (ahead(q, v, h / 2.0), [0.0; N]);
    for _ in 0..8 {
        a = accelerations(&middle, &ahead(v, &a, h / 2.0), inputs);
    }
    let end = ahead(v, &a, h);
    [ahead(&middle, &end, h / 2.0), end].concat()
}

/// The errors of `(A − I) / h` and of `B`, against central differences of that step.
fn errors_against<const N: usize, const X: usize, const U: usize>(
    got: &Linearization<T, X, U>,
    at: &[f64],
    mut accelerations: impl FnMut(&[f64], &[f64], &[f64]) -> [f64; N],
) -> [T; 2] {
    let columns = Vec::from_iter((0..X + U).map(|k| {
        let [above, below] = [1e-4, -1e-4].map(|by| {
            let mut at = at.to_vec();
            at[k] += by;
            step(&at, &mut accelerations)
        });
        SVector::<f64, X>::from_fn(|row, _| (above[row] - below[row]) / 2e-4)
    }));
    let rates = (SMatrix::<f64, X, X>::from_columns(&columns[..X])
        - SMatrix::<f64, X, X>::identity())
        / 1e-3;
    [
        error((got.a() - SMatrix::<T, X, X>::identity()) / H, rates.map(T::of)),
        error(*got.b(), SMatrix::<f64, X, U>::from_columns(&columns[X..]).map(T::of)),
    ]
}

/// Checks a step on one coordinate, with `a = −k q − d v + b u`.
#[track_caller]
fn assert_oscillator(got: &Linearization<T, 2, 1>, gains: [T; 3]) {
    let [k, d, b] = gains.map(Real::as_f64);
    let errors = errors_against(got, &[0.0; 3], |q, v, u| [b * u[0] - k * q[0] - d * v[0]]);
    println!("f{} oscillator: {errors:?}", <T as Real>::BITS);
    assert!(errors.iter().all(|&it| it <= tolerance(2e-3, 1e-6)), "{errors:?}");
}

/// The same for a spring, whose midpoint rule adds `k h² / 4` to each unit of mass.
#[track_caller]
fn assert_spring(got: &Linearization<T, 2, 1>, k: T, b: T) {
    assert_oscillator(got, [k, 0.0, b].map(|gain| gain / (1.0 + k * H * H / 4.0)));
}

const CART: T = 1.0;
const POLE: T = 0.2;
/// From the hinge to the pole's centre of mass, and the pole's moment about the hinge.
const REACH: T = 0.3;
const MOMENT: T = 0.006 + POLE * REACH * REACH;

fn cart_pole(x: T, angle: T) -> (Rig, [StateCoordinate; 2]) {
    let mut rig = Rig::new();
    let cart = rig.add(lump(CART, 0.004).position(V::x() * x));
    let pole =
        rig.add(lump(POLE, 0.006).position(v(x + REACH * angle.sin(), 0.0, REACH * angle.cos())));
    let rail = rig.join(JointDef::slider(GROUND, cart, V::x() * x, V::x()));
    let pivot = rig.join(JointDef::hinge(cart, pole, V::x() * x, V::y()));
    (rig, [Joint(rail), Joint(pivot)])
}

/// The cart's and the pole's accelerations, from Lagrange's equations.
fn accelerations([angle, rate, force]: [f64; 3]) -> [f64; 2] {
    let [total, arm, moment, g] = [CART + POLE, POLE * REACH, MOMENT, G].map(Real::as_f64);
    let (coupling, push) = (arm * angle.cos(), force + arm * rate * rate * angle.sin());
    let (topple, determinant) = (arm * g * angle.sin(), total * moment - coupling * coupling);
    [moment * push - coupling * topple, total * topple - coupling * push].map(|it| it / determinant)
}

/// The errors of `(A − I) / h` and of `B / h`.
fn cart_pole_errors(got: &Linearization<T, 4, 1>, angle: T, rate: T) -> [T; 2] {
    let at = [0.0, angle.as_f64(), 0.0, rate.as_f64(), 0.0];
    errors_against(got, &at, |q, v, u| accelerations([q[1], v[1], u[0]]))
}

#[test]
fn cart_pole_at_rest_matches_its_closed_form() {
    for (x, angle) in [(0.0, 0.0), (1.0, 0.0), (0.0, PI), (10.0, 0.0)] {
        let (mut rig, coordinates) = cart_pole(x, angle);
        let got = linearize(&mut rig, &coordinates, &[Force(coordinates[0])]).unwrap();
        let errors = cart_pole_errors(&got, angle, 0.0);
        println!("f{} at x = {x}, angle = {angle}: {errors:?}", <T as Real>::BITS);
        assert!(errors.iter().all(|&it| it < tolerance(1e-3, 1e-7)), "{errors:?}");
        assert_near(got.drift().amax(), 0.0, tolerance(1e-6, 1e-12));
    }
}

#[test]
fn trial_steps_do_not_trip_the_energy_limit() {
    let (mut rig, coordinates) = cart_pole(0.0, 0.0);
    let limit = rig.potential_energy();
    rig.set_energy_limit(limit).unwrap();
    assert!(linearize::<4, 1>(&mut rig, &coordinates, &[Force(coordinates[0])]).is_ok());
    assert_eq!(rig.energy_limit(), limit);
}

#[test]
fn swinging_cart_pole_matches_its_closed_form_and_is_left_as_it_was() {
    let [(mut rig, coordinates), (mut twin, _)] = [0; 2].map(|_| cart_pole(0.0, 0.5));
    let Joint(pivot) = coordinates[1] else { unreachable!() };
    rig.run(200);
    twin.run(200);
    let got = linearize(&mut rig, &coordinates, &[Force(coordinates[0])]).unwrap();
    let errors = cart_pole_errors(&got, 0.5 + rig.j(pivot).position(), rig.j(pivot).velocity());
    println!("f{} swinging at {}: {errors:?}", <T as Real>::BITS, rig.j(pivot).velocity());
    assert!(errors.iter().all(|&it| it < tolerance(2e-3, 1e-6)), "{errors:?}");
    assert_near(got.drift()[1], H * rig.j(pivot).velocity(), 5e-5);
    assert_eq!(rig.settings(), twin.settings());
    for _ in 0..50 {
        assert_eq!(rig.hash(), twin.hash());
        rig.run(1);
        twin.run(1);
    }
}

#[test]
fn parallelogram_is_a_pendulum_in_any_one_of_its_coordinates() {
    let mut rig = Rig::new();
    let [left, right] = [0.0, 0.4].map(|x| rig.add(lump(0.5, 0.01).position(v(x, 0.0, -0.15))));
    let bar = rig.add(lump(2.0, 0.03).position(v(0.2, 0.0, -0.3)));
    let crank = rig.join(JointDef::hinge(GROUND, left, O, V::y()));
    let rocker = rig.join(JointDef::hinge(GROUND, right, V::x() * 0.4, V::y()));
    rig.join(JointDef::hinge(left, bar, v(0.0, 0.0, -0.3), V::y()));
    rig.join(JointDef::hinge(right, bar, v(0.4, 0.0, -0.3), V::y()));
    let moment = 2.0 * (0.01 + 0.5 * 0.15 * 0.15) + 2.0 * 0.09;
    let stiffness = G * (0.15 + 0.6) / moment;

    let got = linearize(&mut rig, &[Joint(crank)], &[Force(Joint(rocker))]).unwrap();
    assert_oscillator(&got, [stiffness, 0.0, 1.0 / moment]);
    let sway = Translation(bar, 0);
    let got = linearize(&mut rig, &[sway], &[Force(sway)]).unwrap();
    assert_oscillator(&got, [stiffness, 0.0, 0.09 / moment]);

    let hash = rig.hash();
    let refusal = linearize::<2, 0>(&mut rig, &[Translation(bar, 2)], &[]);
    assert!(matches!(refusal, Err(LinearizeError::Dependent { index: 0, .. })), "{refusal:?}");
    let refusal = linearize::<4, 0>(&mut rig, &[Joint(crank), Joint(rocker)], &[]);
    assert!(matches!(refusal, Err(LinearizeError::Span { degrees_of_freedom: 1, .. })));
    assert_eq!(rig.hash(), hash);
}

#[test]
fn lists_that_do_not_span_or_do_not_fit_are_refused() {
    let (mut rig, [rail, pivot]) = cart_pole(0.0, 0.0);
    let hash = rig.hash();
    let refusal = linearize::<2, 0>(&mut rig, &[pivot], &[]);
    assert!(matches!(refusal, Err(LinearizeError::Span { listed: 1, degrees_of_freedom: 2, .. })));
    let refusal = linearize::<4, 0>(&mut rig, &[pivot, pivot], &[]);
    assert!(matches!(refusal, Err(LinearizeError::Dependent { index: 1, .. })));
    for (coordinates, input, parameter) in [
        (&[rail][..], Force(rail), "X"),
        (&[rail, Translation(GROUND, 0)], Force(rail), "coordinate"),
        (&[rail, pivot], Force(Translation(GROUND, 3)), "coordinate"),
        (&[rail, pivot], MotorVelocity(rail), "input"),
        (&[rail, pivot], Lent(0), "lent index"),
    ] {
        let Err(LinearizeError::Refused(error)) =
            linearize::<4, 1>(&mut rig, coordinates, &[input])
        else {
            panic!("{parameter} was not refused")
        };
        assert_eq!(refused::<()>(Err(error)), parameter);
    }
    let short = rig.linearize::<4, 0>(&LinearizationDef::new(STEP, &[rail, pivot], &[]), &mut []);
    assert!(matches!(short, Err(LinearizeError::Refused(Error::Memory { .. }))));
    assert_eq!(rig.hash(), hash);
}

#[test]
fn free_body_is_six_double_integrators() {
    let mut rig = Rig::new();
    let mass = MassProperties::from_moments(2.0, [0.1, 0.2, 0.25]).unwrap();
    let body =
        rig.add(BodyDef::dynamic(mass).rotation(Rotation::from_scaled_axis(V::z() * PI / 2.0)));
    let kinds = [Translation, StateCoordinate::Rotation];
    let all: [_; 6] = std::array::from_fn(|k| kinds[k / 3](body, k % 3));
    let got = linearize::<12, 6>(&mut rig, &all, &all.map(Force)).unwrap();
    let rates = SMatrix::from_fn(|row, column| if column == row + 6 { 1.0 } else { 0.0 });
    assert_near(
        error((got.a() - SMatrix::<T, 12, 12>::identity()) / H, rates),
        0.0,
        tolerance(1e-2, 1e-6),
    );
    for (k, inertia) in [2.0, 2.0, 2.0, 0.2, 0.1, 0.25].into_iter().enumerate() {
        assert_near(got.b()[(6 + k, k)] * inertia / H, 1.0, 1e-4);
    }
    assert_near(got.drift()[8], -G * H, 1e-6);
}

fn add_model(links: Vec<LinkDef<'static, T>>) -> (Rig, RobotHandle, Model<'static, T>) {
    let memory = vec![Word::UNINIT; Model::<T>::words(links.len(), 6)].leak();
    let model = Model::build(links.leak(), memory).unwrap();
    let mut rig = Rig::with(ROOMY.robot(&model));
    let robot = rig.add_robot(&RobotDef::new(model)).unwrap();
    (rig, robot, model)
}

#[test]
fn robot_cart_that_carries_a_jointed_pole_is_the_same_cart_pole() {
    let rail = LinkJointDef::slider("rail", [1.0, 0.0, 0.0]);
    let (mut rig, robot, model) =
        add_model(vec![LinkDef::new("cart", rail).inertia(Inertia::point(CART, [0.0; 3]))]);
    let cart = rig.add_link(robot, model.find_frame("cart").unwrap()).unwrap();
    let pole = rig.add(lump(POLE, 0.006).position(V::z() * REACH));
    let pivot = rig.join(JointDef::hinge(cart, pole, O, V::y()));
    let got = linearize(&mut rig, &[Robot(robot, 0), Joint(pivot)], &[Force(Robot(robot, 0))]);
    let errors = cart_pole_errors(&got.unwrap(), 0.0, 0.0);
    assert!(errors.iter().all(|&it| it < tolerance(1e-3, 1e-6)), "{errors:?}");
}

#[test]
fn floating_robot_feels_gravity_turn_with_it() {
    let inertia = Inertia::point(1.0, [0.1, 0.0, 0.0])
        + Inertia::point(1.0, [-0.1, 0.0, 0.0])
        + Inertia::point(1.0, [0.0, 0.1, 0.0])
        + Inertia::point(1.0, [0.0, -0.1, 0.0]);
    let (mut rig, robot, _) =
        add_model(vec![LinkDef::new("hull", LinkJointDef::floating("base")).inertia(inertia)]);
    rig.robot_mut(robot).unwrap().set_torques(&[0.0, 0.0, 4.0 * G, 0.0, 0.0, 0.0]).unwrap();
    let all: [_; 6] = std::array::from_fn(|k| Robot(robot, k));
    let got = linearize::<12, 1>(&mut rig, &all, &[Force(all[2])]).unwrap();
    // A hovering craft that pitches slides forward, and one that rolls slides sideways.
    assert_near(got.a()[(6, 4)] / H, G, 0.01);
    assert_near(got.a()[(7, 3)] / H, -G, 0.01);
    assert_near(got.b()[8] / H, 0.25, 1e-4);
}

#[test]
fn geared_servo_on_a_moving_base_is_an_oscillator() {
    let mut rig = Rig::weightless();
    let base = rig.add(BodyDef::kinematic().velocity(V::z() * 0.1));
    let [first, second] = [0.0, 1.0].map(|x| {
        let wheel = rig.add(lump(1.0, 0.01).position(V::x() * x).velocity(V::z() * 0.1));
        rig.join(JointDef::hinge(base, wheel, V::x() * x, V::y()))
    });
    rig.join(JointDef::gear(first, second, 2.0));
    rig.j_mut(first).set_motor(Motor::position(0.0, 3.0, 0.2, 100.0)).unwrap();
    // The servo's spring acts at the mean position, and its damper a little after the middle.
    let later = 0.5 - 1.0 / (2.0 + H * 0.2 / 0.01);
    let moment = 0.05 + H * H * 3.0 / 4.0 + H * 0.2 * later;
    let [k, d] = [3.0 / moment, 0.2 / moment];
    let got = linearize(&mut rig, &[Joint(first)], &[MotorPosition(Joint(first))]).unwrap();
    assert_oscillator(&got, [k, d, k]);
    let got = linearize(&mut rig, &[Joint(second)], &[MotorVelocity(Joint(first))]).unwrap();
    assert_oscillator(&got, [k, d, 2.0 * 0.2 / moment]);
}

#[test]
fn lent_motor_gives_its_current_as_a_state_and_its_voltage_as_an_input() {
    let mut rig = Rig::weightless();
    let rotor = rig.add(lump(1.0, 0.1));
    let shaft = rig.join(JointDef::hinge(GROUND, rotor, O, V::y()));
    let mut motor = DcMotor::new(shaft, 0.05, 2.0, 2.0 * H).unwrap();
    motor.set_voltage(0.0).unwrap();
    let coordinates = [Joint(shaft)];
    let (states, inputs) = ([DcMotor::<T>::CURRENT], [Lent(DcMotor::<T>::VOLTAGE)]);
    let definition = LinearizationDef::new(STEP, &coordinates, &inputs).lent_states(&states);
    let words = Linearization::<T, 3, 1>::words(&rig.capacity(), DcMotor::<T>::STATE_SIZE);
    let got = rig.linearize_with::<3, 1>(&definition, &mut motor, &mut vec![Word::UNINIT; words]);
    let (got, decay) = (got.unwrap(), T::exp(-1.0));
    assert_near(got.a()[(2, 2)], decay, 1e-4);
    assert_near(got.a()[(2, 1)], -0.05 / 2.0 * (1.0 - decay), 1e-5);
    assert_near(got.a()[(1, 2)] / H, 0.05 / 0.1 * (1.0 - decay), 1e-4);
    assert_near(got.b()[2], (1.0 - decay) / 2.0, 1e-4);
    assert_eq!((motor.current(), motor.voltage()), (0.0, Some(0.0)));
}

/// A wheeled base with an arm, a telescope and two fingers, of which one mimics the other.
fn mobile_arm<S: Real>() -> Model<'static, S> {
    let link = |name, joint: LinkJointDef<'static, S>, mass: f64| {
        let moments = [0.02, 0.03, 0.025, 0.002, 0.0, 0.001].map(|it| S::of(it * mass));
        let inertia = Inertia::new(S::of(mass), [0.1, 0.02, 0.05].map(S::of), moments);
        LinkDef::new(name, joint.at([0.2, -0.05, 0.1].map(S::of))).inertia(inertia)
    };
    let [x, y, z] = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]].map(|it| it.map(S::of));
    let thumb = LinkJointDef::hinge("thumb", y).mimic("finger", -S::TWO, S::HALF);
    let links = vec![
        link("base", LinkJointDef::planar("floor", z), 20.0),
        link("arm", LinkJointDef::continuous("shoulder", y), 3.0).parent("base"),
        link("wrist", LinkJointDef::slider("reach", x), 1.0).parent("arm"),
        link("left", LinkJointDef::hinge("finger", z), 0.1).parent("wrist"),
        link("right", thumb, 0.1).parent("wrist"),
    ];
    let memory = vec![Word::UNINIT; Model::words_for(&links)].leak();
    Model::build(links.leak(), memory).unwrap()
}

#[test]
fn moving_robot_matches_the_derivatives_of_its_forward_dynamics() {
    let mut scratch = vec![Word::UNINIT; kinelet_robot::Robot::words_for(&mobile_arm::<f64>())];
    let mut exact = kinelet_robot::Robot::new(mobile_arm::<f64>(), &mut scratch).unwrap();
    let mut accelerations = |q: &[f64], v: &[f64], tau: &[f64]| {
        let mut a = [0.0; 6];
        exact.forward_dynamics(&Loads::new(), q, v, tau, &mut a).unwrap();
        a
    };
    let (mut random, mut worst) = (fastrand::Rng::with_seed(3), [0.0; 2]);
    for _ in 0..10 {
        let mut at = SVector::<T, 18>::from_fn(|_, _| random.f64() as T * 2.0 - 1.0);
        // The shoulder's trials fall on both sides of half a turn.
        at[3] = if random.bool() { PI } else { at[3] };
        let mut cell = Cell::turned(mobile_arm(), frames()[2]);
        cell.link("right");
        let [q, v, tau] = at.as_slice().as_chunks::<6>().0 else { unreachable!() };
        cell.r_mut().set_state(q, v).unwrap();
        cell.r_mut().set_torques(tau).unwrap();
        let all: [_; 6] = std::array::from_fn(|k| Robot(cell.handle, k));
        let got = linearize::<12, 6>(&mut cell, &all, &all.map(Force)).unwrap();
        let errors = errors_against(&got, at.map(Real::as_f64).as_slice(), &mut accelerations);
        worst = [0, 1].map(|k| errors[k].max(worst[k]));
    }
    println!("f{} mobile arm: {worst:?}", <T as Real>::BITS);
    assert!(worst.iter().all(|&it| it < tolerance(4e-3, 1e-6)), "{worst:?}");
}

#[test]
fn robot_closed_into_a_parallelogram_has_one_coordinate() {
    let bob = |mass, center| blob(mass, center, 0.01);
    let mut cell = Cell::new(model(&[
        Link::new("left", pitch("crank")).inertia(bob(0.5, V::z() * -0.15)),
        Link::new("bar", pitch("knee").at([0.0, 0.0, -0.3]))
            .inertia(bob(2.0, V::x() * 0.2))
            .parent("left"),
        Link::new("right", pitch("rocker").at([0.4, 0.0, 0.0])).inertia(bob(0.5, V::z() * -0.15)),
    ]));
    let (bar, right, robot) = (cell.link("bar"), cell.link("right"), cell.handle);
    cell.join(JointDef::hinge(right, bar, v(0.4, 0.0, -0.3), V::y()));
    let moment = 2.0 * (0.01 + 0.5 * 0.15 * 0.15) + 2.0 * 0.09;
    let got = linearize(&mut cell, &[Robot(robot, 0)], &[Force(Robot(robot, 2))]).unwrap();
    assert_oscillator(&got, [G * (0.15 + 0.6) / moment, 0.0, 1.0 / moment]);
}

#[test]
fn load_behind_a_high_ratio_is_a_pendulum_with_the_rotor_reflected() {
    for ratio in [100.0, -400.0, 1000.0] {
        let mut rig = Rig::new();
        let arm = rig.add(lump(2.0, 0.02).position(V::z() * -0.3));
        let rotor = rig.add(lump(0.01, 1e-7).position(V::x()));
        let output = rig.join(JointDef::hinge(GROUND, arm, O, V::y()));
        let shaft = rig.join(JointDef::hinge(GROUND, rotor, V::x(), V::y()));
        rig.join(JointDef::gear(output, shaft, ratio));
        let moment = 0.2 + 1e-7 * ratio * ratio;
        let got = linearize(&mut rig, &[Joint(output)], &[Force(Joint(shaft))]);
        assert_oscillator(&got.unwrap(), [0.6 * G / moment, 0.0, ratio / moment]);
        let got = linearize(&mut rig, &[Joint(shaft)], &[Force(Joint(shaft))]);
        assert_oscillator(&got.unwrap(), [0.6 * G / moment, 0.0, ratio * ratio / moment]);
    }
}

#[test]
fn carriage_on_a_fine_lead_screw_is_an_oscillator_with_the_screw_reflected() {
    for lead in [8e-3, 2e-3, 5e-4] {
        let mut rig = Rig::weightless();
        let carriage = rig.add(lump(5.0, 0.05));
        let rotor = rig.add(lump(0.02, 2e-7).position(V::x()));
        let rail = rig.join(JointDef::slider(GROUND, carriage, O, V::x()));
        let screw = rig.join(JointDef::hinge(GROUND, rotor, V::x(), V::x()));
        let ratio = 2.0 * PI / lead;
        rig.join(JointDef::gear(rail, screw, ratio));
        rig.add_spring(&SpringDef::new(GROUND, -V::x(), carriage, O, 2e3)).unwrap();
        let mass = 5.0 + 2e-7 * ratio * ratio;
        let got = linearize(&mut rig, &[Joint(rail)], &[Force(Joint(screw))]);
        assert_spring(&got.unwrap(), 2e3 / mass, ratio / mass);
    }
}

#[test]
fn pendulum_of_any_size_on_a_ball_joint_swings_about_both_level_axes() {
    for (length, mass) in [(0.005, 1e-3), (0.3, 1.0), (5.0, 1e3)] {
        let mut rig = Rig::new();
        let own = 0.1 * mass * length * length;
        let bob = rig.add(lump(mass, own).position(V::z() * -length));
        rig.join(JointDef::ball(GROUND, bob, O));
        let turns = [0, 1, 2].map(|axis| StateCoordinate::Rotation(bob, axis));
        let got = linearize::<6, 3>(&mut rig, &turns, &turns.map(Force)).unwrap();
        let (moment, within) = (11.0 * own, tolerance(2e-3, 1e-6));
        let stiffness = mass * G * length / moment;
        for (k, share, moment) in [(0, -1.0, moment), (1, -1.0, moment), (2, 0.0, own)] {
            assert_near(got.a()[(3 + k, k)] / H / stiffness, share, within);
            assert_near(got.b()[(3 + k, k)] / H * moment, 1.0, within);
        }
    }
}

#[test]
fn wide_piston_on_a_short_crank_is_as_accurate_in_the_pistons_coordinate() {
    // The crank points up, so a small travel x turns it by x / r, and the rod only translates.
    for radius in [0.1, 0.01, 0.002] {
        let mut rig = Rig::weightless();
        let (pin, end) = (V::z() * radius, v(0.3, 0.0, radius));
        let crank = rig.add(lump(0.1, radius * radius));
        let link = rig.add(rod(pin, end, 0.5));
        let piston = rig.add(lump(2.5, 0.05).position(end));
        rig.join(JointDef::hinge(GROUND, crank, O, V::y()));
        rig.join(JointDef::hinge(crank, link, pin, V::y()));
        rig.join(JointDef::hinge(link, piston, end, V::y()));
        let bore = rig.join(JointDef::slider(GROUND, piston, end, V::x()));
        rig.add_spring(&SpringDef::new(GROUND, end + V::x() * 0.1, piston, O, 400.0)).unwrap();
        let got = linearize(&mut rig, &[Joint(bore)], &[Force(Joint(bore))]);
        assert_spring(&got.unwrap(), 100.0, 0.25);
    }
}

#[test]
fn change_that_rounding_or_a_component_would_swallow_is_refused() {
    let (mut rig, coordinates) = cart_pole(1.0, 0.5);
    let Joint(rail) = coordinates[0] else { unreachable!() };
    rig.run(100);
    let mut open = DcMotor::new(rail, 0.05, 2.0, 0.0).unwrap();
    let words = Linearization::<T, 4, 1>::words(&rig.capacity(), DcMotor::<T>::STATE_SIZE);
    let mut refusal = |input, size| {
        let inputs = [input];
        let definition = LinearizationDef::new(STEP, &coordinates, &inputs).perturbation(size);
        match rig.linearize_with::<4, 1>(&definition, &mut open, &mut vec![Word::UNINIT; words]) {
            Err(LinearizeError::Refused(error)) => refused::<()>(Err(error)),
            other => panic!("{other:?}"),
        }
    };
    assert_eq!(refusal(Lent(DcMotor::<T>::VOLTAGE), 1e-2), "lent index");
    assert_eq!(refusal(Force(coordinates[0]), T::EPSILON), "perturbation");
}

/// A cube of 2 kg that has sunk by `depth` into a floor, on a level slide and an upright one.
fn cube_on_slides(floor: Material<T>, depth: T, gravity: T) -> (Stage, [StateCoordinate; 2]) {
    let mut stage = Stage::empty(Rotation::identity(), V::z() * -gravity, floor);
    stage.scenery(Shape::plane(), Pose::IDENTITY);
    stage.material = Material::new().friction(floor.get_friction());
    let (carriage, at) = (stage.add(lump(3.0, 0.01)), V::z() * (0.05 - depth));
    let cube = stage.put(cube(0.1), 2.0, at);
    let level = stage.join(JointDef::slider(GROUND, carriage, O, V::x()));
    let upright = stage.join(JointDef::slider(carriage, cube, at, V::z()));
    stage.run(2);
    (stage, [Joint(level), Joint(upright)])
}

#[test]
fn contact_under_any_load_stays_closed_and_stuck_if_it_has_friction() {
    for (friction, slides) in [(0.5, 0.0), (0.0, 1.0)] {
        let (mut stage, coordinates) = cube_on_slides(rough(friction), 0.0, 1e-4);
        let got = linearize::<4, 2>(&mut stage, &coordinates, &coordinates.map(Force)).unwrap();
        assert_at(v(got.a()[(2, 2)], got.a()[(3, 3)], 0.0), V::x() * slides, 1e-3);
        assert_at(v(got.b()[(2, 0)], got.b()[(3, 1)], 0.0) / H, V::x() * slides / 5.0, 1e-3);
    }
}

#[test]
fn compliant_contact_under_load_is_its_spring_and_damper() {
    let (k, d) = (2e5, 300.0);
    let (mut stage, coordinates) = cube_on_slides(rough(0.0).compliance(k, d), 2.0 * G / k, G);
    let got = linearize::<4, 2>(&mut stage, &coordinates, &coordinates.map(Force)).unwrap();
    // Each corner has a quarter of the damper.
    let mass = 2.0 + H * H * k / 4.0 + H * d * implicitness(d / 4.0, 2.0);
    assert_near(got.a()[(3, 1)] * mass / (H * k), -1.0, 0.01);
    assert_near(got.a()[(3, 3)], 1.0 - H * (k * H / 2.0 + d) / mass, 2e-3);
}
