//! Springs, soft and stiff: the world's own, and a caller's implicit one.

use kinelet_math::{Matrix6, Vector6};
use kinelet_state::NumericState;

use super::rig::*;

/// A spring of no length from a point of a body to the origin, as an implicit load.
struct Tether {
    body: BodyHandle,
    point: V,
    stiffness: T,
}

impl NumericState<T> for Tether {}

impl Component<T> for Tether {
    fn apply_forces(&mut self, forces: &mut Forces<'_, '_, T>) {
        let (body, k) = (forces.body(self.body).unwrap(), self.stiffness);
        let (lever, pull) = (body.lever(self.point), body.point_position(self.point) * -k);
        let stiffness = Matrix6::from_diagonal(&Vector6::new(k, k, k, 0.0, 0.0, 0.0));
        if let Some(load) = forces.implicit_load(self.body) {
            load.add(
                &Wrench::new(pull, O),
                &stiffness,
                &Matrix6::zeros(),
                &Twist::ZERO,
                Some(&lever),
            );
        }
    }
}

/// Ties `point` of `body` to the origin, by the world's spring or a lent one, and runs.
fn hang(rig: &mut Rig, body: BodyHandle, point: V, stiffness: T, lent: bool, steps: usize) {
    println!("{stiffness:e} N/m, lent: {lent}");
    if lent {
        let mut tether = Tether { body, point, stiffness };
        (0..steps).for_each(|_| _ = rig.step_with(STEP, &mut tether).unwrap());
    } else {
        // About critical, so that it comes to rest.
        let damping = 2.0 * (stiffness * rig.b(body).mass_properties().unwrap().mass()).sqrt();
        let spring = SpringDef::new(GROUND, O, body, point, stiffness).damping(damping);
        rig.add_spring(&spring.rest_length(0.0)).unwrap();
        rig.run(steps);
    }
}

#[test]
fn soft_spring_keeps_its_period_and_energy() {
    let mut rig = Rig::weightless();
    let along = frames()[2] * V::x();
    let body = rig.add(lump(2.0, 0.01).position(along * 0.6));
    rig.add_spring(&SpringDef::new(GROUND, O, body, O, 200.0).rest_length(0.5)).unwrap();
    for tenth in 1..=200 {
        rig.run(100);
        assert_near(rig.energy(), 1.0, 6e-3);
        assert_at(rig.b(body).center_of_mass(), along * (0.5 + 0.1 * T::cos(tenth as T)), 1e-3);
    }
}

#[test]
fn damped_spring_decays_at_its_damping_ratio() {
    let mut rig = Rig::weightless();
    let body = rig.add(lump(1.0, 0.01).position([0.6, 0.0, 0.0]));
    let spring = SpringDef::new(GROUND, O, body, O, 101.0).damping(2.0).rest_length(0.5);
    let spring = rig.add_spring(&spring).unwrap();
    // Two periods at 10 rad/s.
    rig.run(1257);
    assert_near(rig.spring(spring).unwrap().length(), 0.5 + 0.1 * T::exp(-1.257), 2e-4);
}

#[test]
fn light_body_on_a_stiff_spring_settles_at_its_static_stretch() {
    for lent in [false, true] {
        for (mass, stiffness) in [(0.05, 1e7), (1.0, 1e7), (0.05, 2e4), (0.05, 1e12)] {
            let mut rig = Rig::new();
            let body = rig.add(lump(mass, mass * 4e-5).position([0.01, 0.0, 0.02]));
            hang(&mut rig, body, O, stiffness, lent, 300);
            // The stiffest stretches by less than a solve leaves of one step's fall.
            let (stretch, rounding) = (mass * G / stiffness, tolerance(3e-5, 1e-7) * G * H * H);
            assert_at(rig.b(body).center_of_mass(), -V::z() * stretch, stretch * 1e-3 + rounding);
        }
    }
}

#[test]
fn free_bodies_on_a_stiff_spring_are_stable_and_keep_their_momentum() {
    for (length, lever) in [(0.1, 0.0), (0.0, 0.0), (0.1, 0.01), (0.0, 0.01)] {
        println!("length {length}, lever {lever}");
        let mut rig = Rig::weightless();
        let light = rig.add(lump(0.05, 2e-5).velocity([1.0, 0.5, 0.0]));
        let heavy = rig.add(lump(1.0, 1e-3).position([length + 1e-4, 0.0, 0.0]));
        let point = V::z() * lever;
        let spring = SpringDef::new(light, point, heavy, point, 1e7).rest_length(length);
        let spring = rig.add_spring(&spring).unwrap();
        let energy = rig.energy();
        for _ in 0..2000 {
            rig.run(1);
            assert!(rig.energy() < energy * 1.01, "{} J, from {energy}", rig.energy());
        }
        let momentum = rig.b(light).momentum() + rig.b(heavy).momentum();
        assert_at(momentum, v(0.05, 0.025, 0.0), tolerance(1e-5, 1e-12));
        assert_near(rig.spring(spring).unwrap().length(), length, (2.02 * energy / 1e7).sqrt());
    }
}

#[test]
fn body_hung_off_centre_settles_below_its_point() {
    for lent in [false, true] {
        for stiffness in [200.0, 1e7] {
            let mut rig = Rig::new();
            let point = v(0.02, -0.02, 0.01);
            let body = lump(0.05, 2e-5).position(-point).linear_damping(1.0).angular_damping(5e-4);
            let body = rig.add(body);
            hang(&mut rig, body, point, stiffness, lent, 2500);
            let expected = -V::z() * (0.03 + 0.05 * G / stiffness);
            assert_at(rig.b(body).center_of_mass(), expected, 1e-6);
        }
    }
}

#[test]
fn stiff_spring_and_hinge_share_a_load_as_statics_says() {
    for lent in [false, true] {
        let mut rig = Rig::new();
        let beam = rig.add(rod(V::x() * -0.4, O, 2.0));
        let hinge = rig.join(JointDef::hinge(GROUND, beam, V::x() * -0.4, V::y()));
        hang(&mut rig, beam, V::x() * 0.2, 1e6, lent, 300);
        assert_near(rig.b(beam).point_position(V::x() * 0.2).z * 1e6, -G, 0.05);
        assert_at(rig.j(hinge).reaction().force, V::z() * G, 0.1);
    }
}

#[test]
fn spring_can_be_retuned_and_removed() {
    let mut rig = Rig::new();
    let body = rig.add(lump(1.0, 0.01).position([0.0, 0.0, -0.2]));
    let spring = rig.add_spring(&SpringDef::new(GROUND, O, body, O, 1.0)).unwrap();
    for (stiffness, damping, length) in [(400.0, 40.0, 0.2), (1e6, 200.0, 0.21), (900.0, 60.0, 0.3)]
    {
        let mut settings = rig.spring_mut(spring).unwrap();
        settings.set_stiffness(stiffness).unwrap();
        settings.set_damping(damping).unwrap();
        settings.set_rest_length(length).unwrap();
        rig.run(800);
        assert_near(rig.spring(spring).unwrap().length(), length + G / stiffness, 1e-6);
        assert_near(rig.spring(spring).unwrap().tension(), G, 0.05);
    }
    assert_eq!(refused(rig.remove_body(body)), "body");
    rig.remove_spring(spring).unwrap();
    rig.run(100);
    assert_near(rig.b(body).velocity().linear.z, -0.1 * G, 1e-4);
}

#[test]
fn stiff_spring_that_swings_its_body_keeps_its_energy() {
    let (mut rig, center) = (Rig::new(), v(0.019, 0.145, -0.084));
    let brick = MassProperties::from_mass(&Shape::cuboid([0.2, 0.1, 0.05]), 1.0).unwrap();
    let body = rig.add(BodyDef::dynamic(brick).position(center));
    rig.join(JointDef::hinge(GROUND, body, O, v(0.225, 0.249, 0.916)));
    let (anchor, point) = (v(-0.034, 0.159, 0.004), v(-0.019, -0.011, -0.004));
    let length = 0.91 * (center + point - anchor).norm();
    rig.add_spring(&SpringDef::new(GROUND, anchor, body, point, 1e6).rest_length(length)).unwrap();
    let (start, mut peak): (T, T) = (rig.energy(), 0.0);
    for _ in 0..4000 {
        rig.run(1);
        peak = peak.max(rig.kinetic_energy());
    }
    assert_near(rig.energy(), start, 0.01 * peak);
}

#[test]
fn damped_spring_that_a_hand_shakes_needs_few_substeps() {
    let mut rig = Rig::weightless();
    let hand = rig.add(BodyDef::kinematic());
    let body = rig.add(lump(0.1, 1e-4).position(V::x() * 0.1));
    rig.join(JointDef::hinge(GROUND, body, O, V::z()));
    rig.add_spring(&SpringDef::new(hand, V::x() * 0.1, body, O, 2e4).damping(20.0)).unwrap();
    let mut substeps = 0;
    for tick in 0..1000 {
        rig.b_mut(hand).set_next_pose(Pose::at(V::y() * 0.05 * (0.2 * tick as T).sin())).unwrap();
        substeps += rig.step(STEP).unwrap().substeps;
    }
    assert!(substeps < 3000, "{substeps}");
}
