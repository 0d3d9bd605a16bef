//! Friction in the control laws: counted once, and smooth at rest.

use kinelet_math::Real;
use kinelet_robot::{Controller, Gains, JointFriction, JointTarget, LinkDef, LinkJointDef};
use kinelet_robot::{Loads, Losses, Robot};

use crate::mechanisms::*;
use crate::random::*;

/// A turntable of 1 kg·m², with 0.6 N·m of dry friction and 0.3 N·m·s/rad in its model.
fn turntable<T: Real>() -> Controller<'static, T, Robot<'static, T>> {
    let joint = LinkJointDef::continuous("", of([0.0, 0.0, 1.0])).rotor_inertia(T::ONE);
    let joint = joint.friction(T::of(0.6)).damping(T::of(0.3)).max_force(T::of(5.0));
    controller(robot(&[LinkDef::new("table", joint)]))
}

fn law<T: Real>() -> [JointFriction<T>; 1] {
    [JointFriction::new(T::of(0.6), T::of(0.3)).smoothing(T::of(0.2))]
}

fn friction_counts_once_after_computed_torque<T: Real>() {
    let (mut controller, law, gains) = (turntable::<T>(), law(), [Gains::ZERO]);
    let (q, v, mut tau) = ([T::ZERO], [T::TWO], [T::ZERO]);
    for (losses, alone) in [
        (Losses::Model, 1.2),
        (Losses::Given(&law), 1.2),
        (Losses::Damping, 0.6),
        (Losses::None, 0.0),
    ] {
        // The last two pass the effort limit with friction, and without it.
        for inertial in [0.0, -2.0, 4.5, -5.5, -9.0_f64] {
            let (a, loads) = (of([inertial]), Loads::new().with_losses(losses));
            let target = JointTarget::new(&q, &gains).velocity(&v).acceleration(&a);
            controller.computed_torque(&loads, &target, &q, &v, &mut tau).unwrap();
            assert_close(&tau, &of([(inertial + alone).clamp(-5.0, 5.0)]), roundings::<T>(8.0));
            controller.add_friction_compensation(&law, &v, &mut tau).unwrap();
            let once = (inertial.max(-5.0) + 1.2).min(5.0);
            assert_close(&tau, &of([once]), roundings::<T>(8.0));
        }
    }
}

fn no_friction_carries_over_to_another_command<T: Real>() {
    let (mut controller, gains, loads) = (turntable::<T>(), [Gains::ZERO], Loads::new());
    let (q, v, mut tau) = ([T::ZERO], [T::TWO], [T::ZERO]);
    let target = JointTarget::new(&q, &gains).velocity(&v);
    controller.computed_torque(&loads, &target, &q, &v, &mut tau).unwrap();
    controller.gravity_compensation(&loads, &q, &mut tau).unwrap();
    for _ in 0..2 {
        controller.add_friction_compensation(&law(), &v, &mut tau).unwrap();
        assert_close(&tau, &of([1.2]), roundings::<T>(8.0));
        tau = [T::ZERO];
    }
}

fn computed_torque_does_not_chatter_at_rest<T: Real>() {
    let (mut controller, gains, q, mut tau) =
        (turntable::<T>(), [Gains::ZERO], [T::ZERO], [T::ZERO]);
    let (smooth, sharp) = (law(), [JointFriction::new(T::of(0.6), T::of(0.3))]);
    for (losses, smoothing) in
        [(Losses::Given(&smooth), 0.2), (Losses::Given(&sharp), 0.05), (Losses::Model, 0.05)]
    {
        for (desired, measured) in [(1e-4, 0.0), (-1e-4, 0.0), (0.0, 0.01), (0.0, -0.01)] {
            let (rate, loads) = (of([desired]), Loads::new().with_losses(losses));
            let target = JointTarget::new(&q, &gains).velocity(&rate);
            controller.computed_torque(&loads, &target, &q, &of([measured]), &mut tau).unwrap();
            let expected = 0.6 * desired / smoothing + 0.3 * measured;
            assert_close(&tau, &of([expected]), roundings::<T>(8.0));
        }
    }
}

both_precisions!(
    friction_counts_once_after_computed_torque,
    no_friction_carries_over_to_another_command,
    computed_torque_does_not_chatter_at_rest,
);
