//! States, phases, corrections, faults, and saving.

use kinelet_math::{Matrix6, Real, Vector3, Vector6, rotation};
use kinelet_rigid::{
    Load, PointState, Pose, RigidBody, RigidError, RigidFault, RigidState, Time, Twist,
};
use kinelet_solver::Variables;
use kinelet_state::{NumericState, StateBuffer, StateError, StateReader, StateSize};

use crate::{STEP, assert_near, ball, center, lopsided, roundings, vector};

in_both_precisions!(
    each_phase_moves_its_own_state,
    phases_out_of_order_are_refused,
    zero_step_changes_nothing,
    correction_moves_the_pose_by_the_step,
    impulse_between_steps_changes_only_the_velocity,
    inactive_body_is_fixed,
    fault_keeps_the_last_good_state_until_cleared,
    restored_body_repeats_its_bits,
    damaged_state_is_refused_whole,
    point_between_states_stays_on_the_body,
    parent_frame_follows_only_a_body_that_drives_it,
    zero_step_adds_no_rounding_at_any_orientation,
);

fn each_phase_moves_its_own_state<T: Real>() {
    let mut body = lopsided::<T>();
    let fresh = body.clone();
    body.step(STEP).unwrap();
    let start = body.state();
    assert_eq!(body.previous_state(), fresh.state());
    body.before_update(STEP).unwrap();
    body.update().unwrap();
    assert_ne!(body.state(), start);
    assert_eq!([body.previous_state(), body.last_good_state()], [start; 2]);
    body.after_update().unwrap();
    assert_eq!([body.previous_state(), body.last_good_state()], [start, body.state()]);
    body.add_load(&Load::force([T::ONE; 3])).unwrap();
    body.reset();
    assert_eq!(body, fresh);
}

fn phases_out_of_order_are_refused<T: Real>() {
    let next = |result| match result {
        Err(RigidError::OutOfOrder { next, .. }) => next,
        other => panic!("{other:?}"),
    };
    let mut body = ball::<T>();
    assert_eq!([body.update(), body.after_update()].map(next), ["before_update"; 2]);
    body.before_update(STEP).unwrap();
    assert_eq!([body.step(STEP), body.apply_correction(&Twist::ZERO)].map(next), ["update"; 2]);
    body.add_load(&Load::force([T::ONE; 3])).unwrap();
    body.update().unwrap();
    assert_eq!(
        [body.update(), body.add_load(&Load::force([T::ONE; 3]))].map(next),
        ["after_update"; 2]
    );
    body.after_update().unwrap();
    assert_eq!(RigidBody::<T>::new().step(STEP), Err(RigidError::NoMass));
}

fn zero_step_changes_nothing<T: Real>() {
    let mut body = lopsided::<T>();
    body.step(STEP).unwrap();
    body.add_load(&Load::force([T::ONE; 3])).unwrap();
    let before = body.clone();
    body.step(Time::ZERO).unwrap();
    assert_eq!(body, before);
}

fn correction_moves_the_pose_by_the_step<T: Real>() {
    for spin in [3.0, 600.0, 2500.0] {
        let mut body = lopsided::<T>();
        body.before_update(STEP).unwrap();
        body.update().unwrap();
        let (free, free_center, mut solved) = (body.state(), center(&body), body.clone());
        let change = Twist::new(vector([1.0, 2.0, 3.0]), vector([0.0, spin, 0.0]));
        body.apply_correction(&change).unwrap();
        assert_eq!(body.state().velocity(), free.velocity() + change);
        let moved = free_center + vector([1e-3, 2e-3, 3e-3]);
        assert_near(center(&body), moved, roundings::<T>(4.0));
        let turned = rotation::from_vector(&vector([0.0, spin * 1e-3, 0.0])) * free.pose().rotation;
        assert_near(body.state().pose().rotation.coords, turned.coords, roundings::<T>(4.0));
        solved.add_velocities(&change.to_array());
        assert_eq!(solved, body);
    }
}

fn impulse_between_steps_changes_only_the_velocity<T: Real>() {
    let mut body = lopsided::<T>();
    let (before, momentum) = (body.state(), body.angular_momentum().unwrap());
    let (mut change, mut after) = ([T::ZERO; 6], [T::ZERO; 6]);
    body.apply_inverse_mass(&[2.0, 0.0, 0.0, 0.0, 0.1, 0.0].map(T::of), &mut change);
    body.add_velocities(&change);
    body.read_velocities(&mut after);
    assert_eq!((body.dimension(), body.state().pose()), (6, before.pose()));
    assert_eq!(body.last_good_state().velocity().to_array(), after);
    assert_eq!(Vector6::from(after).xyz(), before.velocity().linear + Vector3::x());
    let gained = body.angular_momentum().unwrap() - momentum;
    assert_near(gained, vector([0.0, 0.1, 0.0]), roundings::<T>(4.0));
}

fn inactive_body_is_fixed<T: Real>() {
    let mut body = lopsided::<T>();
    let (before, mut seen) = (body.state(), [T::ONE; 6]);
    body.properties_mut().set_active(false);
    body.add_load(&Load::force([T::ONE; 3])).unwrap();
    body.before_update(STEP).unwrap();
    body.update().unwrap();
    body.apply_correction(&Twist::from_array([T::ONE; 6])).unwrap();
    body.read_velocities(&mut seen);
    assert_eq!(
        (body.is_dynamic(), body.compliance(), seen),
        (false, Matrix6::zeros(), [T::ZERO; 6])
    );
    body.after_update().unwrap();
    assert_eq!(body.state(), before);
}

fn fault_keeps_the_last_good_state_until_cleared<T: Real>() {
    let huge = Load::force([T::max_value().unwrap(); 3]);
    let negative = Load::force([T::ZERO; 3]).stiffness(Matrix6::identity() * T::of(-1e7));
    let twisting = Load::torque(vector([1e6, 0.0, 0.0]));
    for (load, fault) in [
        (huge, RigidFault::NotFinite),
        (negative, RigidFault::Indefinite),
        (twisting, RigidFault::TooFast),
    ] {
        let mut body = lopsided::<T>();
        body.step(STEP).unwrap();
        let mut unharmed = body.clone();
        body.add_load(&load).unwrap();
        body.add_load(&load).unwrap();
        let results = [body.step(STEP), body.step(STEP), body.add_load(&load), body.after_update()];
        assert_eq!(results, [Err(RigidError::Fault(fault)); 4]);
        assert_eq!((body.state(), body.fault()), (unharmed.state(), Some(fault)));
        body.clear_fault();
        body.step(STEP).unwrap();
        unharmed.step(STEP).unwrap();
        assert_eq!(body, unharmed);

        body.before_update(STEP).unwrap();
        body.update().unwrap();
        body.add_velocities(&[T::of(f64::NAN); 6]);
        assert_eq!(body.after_update(), Err(RigidError::Fault(RigidFault::NotFinite)));
        assert_eq!(body.state(), unharmed.state());
    }
}

fn restored_body_repeats_its_bits<T: Real>() {
    let run = |body: &mut RigidBody<T>| {
        for _ in 0..50 {
            body.step(STEP).unwrap();
            let hand = PointState::new([T::ONE; 3], [T::HALF; 3]);
            body.add_spring([T::ZERO; 3], &hand, T::of(100.0), T::ONE).unwrap();
        }
    };
    let mut body = lopsided::<T>();
    run(&mut body);
    assert_eq!(StateSize::of(&body), RigidBody::<T>::STATE_SIZE);
    let (mut integers, mut reals) = ([0; 5], [T::ZERO; 174]);
    let mut buffer = StateBuffer::new(&mut integers, &mut reals);
    buffer.save(&body).unwrap();
    let mut untouched = body.clone();

    run(&mut body);
    body.add_velocities(&[T::INFINITY; 6]);
    assert!(body.fault().is_some());
    for body in [&mut body, &mut untouched] {
        body.properties_mut().set_linear_damping(T::HALF).unwrap();
    }
    buffer.reader().restore(&mut body).unwrap();
    assert_eq!(body, untouched);
    run(&mut body);
    run(&mut untouched);
    assert_eq!(body, untouched);
}

fn damaged_state_is_refused_whole<T: Real>() {
    let (mut integers, mut reals) = ([0; 2], [T::ZERO; 174]);
    ball::<T>().save_state(&mut StateBuffer::new(&mut integers, &mut reals)).unwrap();
    let mut body = lopsided::<T>();
    let mut restore = |i: &[u32], r: &[T]| body.restore_state(&mut StateReader::new(i, r));
    assert!(matches!(restore(&integers, &reals[..173]), Err(StateError::Underflow { .. })));
    assert_eq!(restore(&[9, 0], &reals), Err(StateError::Invalid));
    assert_eq!(restore(&integers, &[T::ZERO; 174]), Err(StateError::Invalid));
    assert_eq!(body, lopsided());
}

fn point_between_states_stays_on_the_body<T: Real>() {
    // A quarter turn about z, while the centre moves 1 m along x.
    let mut body = ball::<T>();
    let rate = std::f64::consts::FRAC_PI_2;
    body.properties_mut().set_gravity_enabled(false);
    body.set_linear_velocity(Vector3::x()).unwrap();
    body.set_angular_velocity(vector([0.0, 0.0, rate])).unwrap();
    body.step(Time::from_secs(1)).unwrap();
    for t in [0.0, 0.25, 1.0] {
        let point = body.point_between(Vector3::x(), T::of(t)).unwrap();
        let (sin, cos) = (rate * t).sin_cos();
        assert_near(point.position(), vector([t + cos, sin, 0.0]), 2e-6);
        assert_near(point.velocity(), vector([1.0 - rate * sin, rate * cos, 0.0]), 2e-6);
    }
    assert_near(body.point(Vector3::x()).velocity(), vector([1.0 - rate, 0.0, 0.0]), 2e-6);
    for outside in [-0.1, 1.1, f64::NAN] {
        assert!(body.point_between(Vector3::x(), T::of(outside)).is_err());
    }
}

fn parent_frame_follows_only_a_body_that_drives_it<T: Real>() {
    let parent = Pose::new(vector([1.0, 0.0, 0.0]), rotation::from_rpy([T::ZERO, T::ZERO, T::PI]));
    for (drives, parent_rise) in [(true, 1.0), (false, 0.0)] {
        let mut body = ball::<T>();
        let properties = body.properties_mut();
        properties.set_gravity_enabled(false);
        properties.set_drives_parent(drives);
        properties.set_local_pose(Pose::at(Vector3::y())).unwrap();
        let rising = Twist::new(Vector3::z(), Vector3::zeros());
        properties.set_initial_state(RigidState::new(Pose::IDENTITY, rising)).unwrap();
        body.place_in_parent(parent).unwrap();
        body.step(Time::from_secs(1)).unwrap();
        assert_near(body.state().pose().position, vector([1.0, -1.0, 1.0]), 1e-6);
        assert_near(body.parent_pose().position, vector([1.0, 0.0, parent_rise]), 1e-6);
        assert_near(body.pose_in_parent().position, vector([0.0, 1.0, 1.0 - parent_rise]), 1e-6);
    }
}

fn zero_step_adds_no_rounding_at_any_orientation<T: Real>() {
    let mut body = lopsided::<T>();
    for _ in 0..200 {
        body.step(STEP).unwrap();
        let before = body.state();
        body.step(Time::ZERO).unwrap();
        assert_eq!(body.state(), before);
    }
}
