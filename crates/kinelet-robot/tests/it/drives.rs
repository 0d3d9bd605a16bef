//! Gearboxes, encoders and friction against arithmetic by hand.

use kinelet_math::Real;
use kinelet_robot::{Drive, DriveDef, Dynamics, EncoderSide, JointFriction, LinkDef, LinkJointDef};
use kinelet_robot::{Loads, RobotError};

use crate::random::*;

fn geared<T: Real>() -> DriveDef<T> {
    DriveDef::new().gear_ratio(T::of(-40.0)).torque_constant(T::of(0.05)).max_current(T::of(3.0))
}

fn counts_become_positions_on_either_side_of_the_gearbox<T: Real>() {
    let (zero, turn) = (1 << 40, core::f64::consts::TAU);
    let encoders = [
        (EncoderSide::Motor(T::of(1000.0)), -turn / 160.0),
        (EncoderSide::Motor(T::of(-1000.0)), turn / 160.0),
        (EncoderSide::Joint(T::of(1000.0)), turn / 4.0),
        (EncoderSide::Linear(T::of(1000.0)), 0.25),
    ];
    for (encoder, travel) in encoders {
        let drive = Drive::new(geared().encoder(encoder).zero(zero, T::HALF)).unwrap();
        let found = [drive.position(zero + 250), drive.velocity(T::of(250.0))];
        assert_close(&found, &of([0.5 + travel, travel]), roundings::<T>(2.0));
        assert!((-300..300).all(|count| drive.count(drive.position(zero + count)) == zero + count));
    }
}

fn torque_becomes_current_within_its_limit<T: Real>() {
    let drive = Drive::<T>::new(geared()).unwrap();
    let found = [4.0, -100.0].map(|torque| drive.current(T::of(torque)).unwrap());
    assert_close(&found, &of([-2.0, 3.0]), roundings::<T>(2.0));
    assert_close(&[drive.torque(T::ONE), drive.max_force()], &of([-2.0, 6.0]), roundings::<T>(2.0));
    assert_eq!(drive.current(T::INFINITY), Err(RobotError::NotFinite));
}

fn a_command_says_when_the_current_limit_cut_it<T: Real>() {
    let drive = Drive::<T>::new(geared()).unwrap();
    for (torque, given, saturated) in [(4.0, 4.0, false), (-100.0, -6.0, true), (6.1, 6.0, true)] {
        let command = drive.command(T::of(torque)).unwrap();
        let found = [command.torque(), command.current()];
        assert_close(&found, &of([given, given / -2.0]), roundings::<T>(2.0));
        assert_eq!(command.is_saturated(), saturated);
    }
    assert!(!drive.command(drive.max_force()).unwrap().is_saturated());
}

fn an_absolute_encoder_starts_in_the_turn_that_the_limits_allow<T: Real>() {
    let at =
        |encoder, zero| Drive::<T>::new(geared().encoder(encoder).zero(zero, T::ZERO)).unwrap();
    let mut drive = at(EncoderSide::Joint(T::of(4096.0)), 4000);
    let found = drive.find_turn(100, T::of(-1.92), T::of(1.92)).unwrap();
    assert_close(&[found], &of([196.0 / 4096.0 * core::f64::consts::TAU]), roundings::<T>(2.0));

    // The first share and the last are a little beyond a limit, as at a hard stop.
    let sides =
        [4096.0, -4096.0, 1000.0].map(|counts| (EncoderSide::Joint(T::of(counts)), counts, 1.0));
    for (encoder, counts, ratio) in
        sides.into_iter().chain([(EncoderSide::Motor(T::of(512.0)), 512.0, 40.0)])
    {
        for (zero, [lower, upper]) in [(0, [-1.92, 1.92]), (400, [0.0, 5.8]), (-77, [-9.0, -4.0])] {
            let truth = at(encoder, zero);
            for share in [-0.01, 0.0, 0.3, 0.7, 1.0, 1.01] {
                let count = truth.count(T::of((lower + share * (upper - lower)) / ratio));
                let (mut drive, reading) = (truth, count.rem_euclid(f64::abs(counts) as i64));
                let found = drive.find_turn(reading, T::of(lower / ratio), T::of(upper / ratio));
                assert_eq!(found, Ok(truth.position(count)));
                assert_eq!(drive.position(reading - 5000), truth.position(count - 5000));
            }
        }
    }
}

fn a_turn_that_the_limits_do_not_fix_is_refused<T: Real>() {
    let (joint, endless) = (EncoderSide::Joint(T::of(4096.0)), f64::INFINITY);
    for (encoder, count, [lower, upper], says) in [
        (joint, 2000, [-3.5, 3.5], "ambiguous"),
        (joint, 2048, [-3.1, 3.1], "ambiguous"),
        (joint, 100, [0.0, endless], "ambiguous"),
        (EncoderSide::Motor(T::of(4096.0)), 100, [-1.0, 1.0], "ambiguous"),
        (EncoderSide::Motor(T::of(4096.0)), 100, [-endless, endless], "ambiguous"),
        (joint, 2048, [-1.0, 1.0], "zero and sign"),
        (joint, 0, [1.0, -1.0], "lower limit"),
        (EncoderSide::Linear(T::of(4096.0)), 0, [-1.0, 1.0], "rotary"),
    ] {
        let before = Drive::new(geared().encoder(encoder)).unwrap();
        let mut drive = before;
        let error = drive.find_turn(count, T::of(lower), T::of(upper)).unwrap_err().to_string();
        assert!(error.contains(says) && drive == before, "{error}");
    }
    // A wide range still fixes some readings, and a wheel's turns are all alike.
    let mut drive = Drive::new(geared().encoder(joint)).unwrap();
    for limit in of::<T, 2>([3.5, endless]) {
        let found = drive.find_turn(3072, -limit, limit).unwrap();
        assert_close(&[found], &[-T::PI * T::HALF], roundings::<T>(2.0));
    }
}

fn a_rotor_is_felt_times_the_ratio_squared<T: Real>() {
    let drive = Drive::new(
        geared().rotor_inertia(T::of(1e-4)).friction(JointFriction::new(T::ONE, T::HALF)),
    )
    .unwrap();
    let joint =
        LinkJointDef::hinge("joint", of([0.0, 0.0, 1.0])).max_force(T::of(9.0)).drive(&drive);
    let (mut robot, mut tau) = (robot(&[LinkDef::new("link", joint)]), [T::ZERO]);
    robot.inverse_dynamics(&Loads::new(), &[T::ZERO], &[T::TWO], &[T::ONE], &mut tau).unwrap();
    assert_close(
        &[tau[0], robot.coordinates()[0].max_force()],
        &of([2.16, 6.0]),
        roundings::<T>(2.0),
    );
}

fn friction_depends_on_direction_load_and_speed<T: Real>() {
    let [one, two, tenth] = of([1.0, 2.0, 0.1]);
    let plain =
        JointFriction::NONE.coulomb(one, two).viscous(tenth, T::HALF).load_ratio(tenth, T::of(0.2));
    let at = |friction: JointFriction<T>, v: f64| friction.torque(T::of(v), T::of(-10.0));
    assert_close(
        &[3.0, -3.0, 0.0].map(|v| at(plain, v)),
        &of([2.3, -5.5, 0.0]),
        roundings::<T>(2.0),
    );
    assert_close(
        &[at(plain.stribeck(one, two), 2.0)],
        &of([2.2 + (-1f64).exp()]),
        roundings::<T>(2.0),
    );
    assert_close(
        &[0.5, -0.5, 3.0].map(|v| at(plain.smoothing(two), v)),
        &of([0.55, -1.25, 2.3]),
        roundings::<T>(2.0),
    );
}

fn impossible_drives_are_refused<T: Real>() {
    let wrong: [(DriveDef<T>, _); 7] = [
        (geared().gear_ratio(T::ZERO), "gear ratio"),
        (geared().torque_constant(-T::ONE), "torque constant"),
        (geared().max_current(-T::ONE), "current limit"),
        (geared().rotor_inertia(T::INFINITY), "rotor inertia"),
        (geared().encoder(EncoderSide::Joint(T::ZERO)), "resolution"),
        (geared().friction(JointFriction::new(-T::ONE, T::ZERO)), "friction"),
        (geared().friction(JointFriction::NONE.load_ratio(T::ONE, T::ZERO)), "load ratio"),
    ];
    for (definition, setting) in wrong {
        assert!(Drive::new(definition).unwrap_err().to_string().contains(setting));
    }
}

both_precisions!(
    counts_become_positions_on_either_side_of_the_gearbox,
    torque_becomes_current_within_its_limit,
    a_command_says_when_the_current_limit_cut_it,
    an_absolute_encoder_starts_in_the_turn_that_the_limits_allow,
    a_turn_that_the_limits_do_not_fix_is_refused,
    a_rotor_is_felt_times_the_ratio_squared,
    friction_depends_on_direction_load_and_speed,
    impossible_drives_are_refused,
);
