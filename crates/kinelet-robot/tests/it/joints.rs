//! Ball joints and joint springs, against their closed forms.

use kinelet_math::Vector3;
use kinelet_robot::{Dynamics, Inertia, LinkDef, LinkJointDef, Loads, Losses};

use crate::random::{assert_close, robot};

#[test]
fn a_body_on_a_ball_joint_obeys_eulers_equations() {
    let moments = Vector3::new(0.1, 0.2, 0.25);
    let inertia = Inertia::new(2.0, [0.0; 3], [moments.x, moments.y, moments.z, 0.0, 0.0, 0.0]);
    let joint = LinkJointDef::ball("ball").at([1.0, 2.0, 3.0]).damping(0.5);
    let mut top = robot(&[LinkDef::new("top", joint).inertia(inertia)]);
    let (spin, torque, mut a) =
        (Vector3::new(1.0, -2.0, 3.0), Vector3::new(0.3, 0.1, -0.2), [0.0; 3]);
    let q = [0.5, -0.5, 0.5, 0.5];
    top.forward_dynamics(&Loads::new(), &q, spin.as_slice(), torque.as_slice(), &mut a).unwrap();
    let net = torque - spin * 0.5 - spin.cross(&moments.component_mul(&spin));
    assert_close(&a, net.component_div(&moments).as_slice(), 1e-14);
}

#[test]
fn the_springs_of_a_joint_and_of_its_mimic_both_act_on_it() {
    let slider = |name| LinkJointDef::slider(name, [1.0, 0.0, 0.0]);
    let mut pair = robot(&[
        LinkDef::new("a", slider("leader").spring(10.0, 0.1)),
        LinkDef::new("b", slider("follower").spring(3.0, 0.2).mimic("leader", -2.0, 0.5)),
    ]);
    let expected = 10.0 * (0.4 - 0.1) - 2.0 * 3.0 * (-2.0 * 0.4 + 0.5 - 0.2);
    for (losses, expected) in [(Losses::Model, expected), (Losses::None, 0.0)] {
        let (loads, mut tau) = (Loads::new().with_losses(losses), [0.0]);
        pair.inverse_dynamics(&loads, &[0.4], &[0.0], &[0.0], &mut tau).unwrap();
        assert_close(&tau, &[expected], 1e-14);
    }
}

#[test]
fn a_mimic_joints_speed_limit_binds_its_leader_in_either_order() {
    let slider = |name| LinkJointDef::slider(name, [1.0, 0.0, 0.0]);
    let leader = LinkDef::new("a", slider("leader").max_speed(2.0));
    for (multiplier, own, expected) in [(-4.0, 3.0, 0.75), (0.5, 3.0, 2.0), (0.0, 0.0, 2.0)] {
        let follower = slider("follower").max_speed(own).mimic("leader", multiplier, 0.5);
        let follower = LinkDef::new("b", follower);
        for links in [[leader, follower], [follower, leader]] {
            assert_eq!(robot(&links).model().coordinates()[0].max_speed(), expected);
        }
    }
}
