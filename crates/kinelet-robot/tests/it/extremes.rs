//! Inertias that vanish or overflow give an error, and those that are merely small or large do not.

use fastrand::Rng;
use kinelet_math::{Real, Vector3};
use kinelet_robot::{Dynamics, Inertia, LinkDef, LinkJointDef, Loads, Robot, RobotError};

use crate::random::*;

/// A massless spindle with this rotor, along whose axis slides a bead of 1 kg.
fn spindle<T: Real>(rotor: T) -> Robot<'static, T> {
    let (axis, bead) = (of([0.0, 0.0, 1.0]), Inertia::point(T::ONE, Vector3::z()));
    robot(&[
        LinkDef::new("spindle", LinkJointDef::hinge("", axis).rotor_inertia(rotor)),
        LinkDef::new("bead", LinkJointDef::slider("", axis)).parent("spindle").inertia(bead),
    ])
}

fn a_point_mass_on_its_hinge_s_axis_has_no_forward_dynamics<T: Real>() {
    let mut rng = Rng::with_seed(12);
    for _ in 0..200 {
        let axis = vector::<T>(&mut rng);
        let link = LinkDef::new("bead", LinkJointDef::hinge("", axis.into()));
        let mut robot = robot(&[link.inertia(Inertia::point(T::of(1e-3), axis))]);
        let [q, v, mut a] = state(robot.model(), &mut rng);
        let result = robot.forward_dynamics(&Loads::new(), &q, &v, &v, &mut a);
        assert_eq!(result, Err(RobotError::massless(0)));
    }
}

fn a_tiny_rotor_counts_until_its_inertia_underflows<T: Real>() {
    let accelerations = |rotor: T| {
        let (rest, tau, mut a) = ([T::ZERO; 2], [rotor * T::TWO, T::ZERO], [T::ZERO; 2]);
        spindle(rotor).forward_dynamics(&Loads::new(), &rest, &rest, &tau, &mut a).map(|()| a)
    };
    assert_close(&accelerations(T::of(1e-20)).unwrap(), &of([2.0, -9.81]), roundings::<T>(4.0));
    assert_eq!(accelerations(T::MIN_POSITIVE / T::of(16.0)), Err(RobotError::massless(0)));
}

fn a_mass_matrix_is_refused_only_when_an_entry_overflows<T: Real>() {
    let (loads, most, mut matrix) = (Loads::new(), T::max_value().unwrap(), [T::ZERO; 4]);
    let slider = LinkJointDef::slider("", of([0.0, 0.0, 1.0]));
    let pair = |rotor: T| {
        robot(&["left", "right"].map(|name| LinkDef::new(name, slider.rotor_inertia(rotor))))
    };
    for rotor in [T::ZERO, most * T::of(0.75)] {
        pair(rotor).mass_matrix(&loads, &[T::ZERO; 2], &mut matrix).unwrap();
        assert_eq!(matrix, [rotor, T::ZERO, T::ZERO, rotor]);
    }
    let heavy = LinkDef::new("heavy", slider.rotor_inertia(most));
    let mut robot = robot(&[heavy.inertia(Inertia::point(most / T::of(16.0), Vector3::zeros()))]);
    assert_eq!(robot.mass_matrix(&loads, &[T::ZERO], &mut [T::ZERO]), Err(RobotError::NotFinite));
}

both_precisions!(
    a_point_mass_on_its_hinge_s_axis_has_no_forward_dynamics,
    a_tiny_rotor_counts_until_its_inertia_underflows,
    a_mass_matrix_is_refused_only_when_an_entry_overflows,
);
