//! Each kind of joint against a closed-form motion and reaction, in several frames.

use super::rig::*;

/// Where the experiments stand, so that no anchor is at the origin.
const BASE: V = V::new(0.3, -0.2, 0.5);

fn for_each_frame(test: impl Fn(Rig, Rotation)) {
    for frame in frames() {
        println!("in {frame:?}");
        test(Rig::under(frame * v(0.0, 0.0, -G)), frame);
    }
}

/// The distance that a unit acceleration covers in `t`.
fn fall(t: T) -> T {
    t * t / 2.0
}

#[test]
fn weld_carries_a_cantilever() {
    for_each_frame(|mut rig, f| {
        let (arm, weight) = (f * v(0.4, 0.1, 0.0), f * v(0.0, 0.0, -2.0 * G));
        let body = rig.add(lump(2.0, 0.02).position(BASE + arm));
        let weld = rig.join(JointDef::fixed(GROUND, body, BASE));
        rig.run(200);
        assert_at(rig.b(body).center_of_mass(), BASE + arm, 1e-6);
        assert_at(rig.j(weld).reaction().force, -weight, tolerance(0.2, 1e-6));
        assert_at(rig.j(weld).reaction().torque, -arm.cross(&weight), tolerance(0.1, 1e-6));
        assert!(rig.j(weld).gap() < 1e-6 && rig.j(weld).misalignment() < 1e-6);
    });
}

#[test]
fn welded_pair_moves_as_one_body() {
    let parts = [v(-0.1, 0.0, 0.05), v(0.1, 0.0, -0.05)];
    let part = MassProperties::from_moments(1.0, [0.002, 0.003, 0.004]).unwrap();
    let [a, b] = parts.map(|at| part.transformed(&Pose::at(at)).unwrap());
    let spin = v(1.0, 2.0, -1.5);
    let mut rig = Rig::weightless();
    let whole = rig.add(BodyDef::dynamic(a.combined(&b).unwrap()).angular_velocity(spin));
    let [a, b] = parts.map(|at| {
        rig.add(
            BodyDef::dynamic(part).position(at).velocity(spin.cross(&at)).angular_velocity(spin),
        )
    });
    rig.join(JointDef::fixed(a, b, O));
    rig.run(1000);
    assert_at(rig.b(b).center_of_mass(), rig.b(whole).point_position(parts[1]), 3e-4);
}

#[test]
fn pendulum_falls_in_a_quarter_of_its_elliptic_period() {
    for (length, mass, micros) in [(0.5, 2.0, 1000), (0.02, 1e-3, 200), (3.0, 100.0, 2000)] {
        for_each_frame(|mut rig, f| {
            let moment = 0.25 * mass * length * length;
            let body = rig.add(lump(mass, moment).position((BASE + f * V::x()) * length));
            let hinge = rig.join(JointDef::hinge(GROUND, body, BASE * length, f * V::y() * 7.0));
            // From level, the quarter period is K(1/√2) √(I / m g l).
            let rate = T::sqrt(G / (1.25 * length));
            let step = Time::from_micros(micros);
            while rig.j(hinge).position() < PI / 2.0 {
                rig.run_at(step, 1);
            }
            assert_near(rig.time().seconds(), 1.854_075 / rate, step.seconds());
            assert_near(rig.j(hinge).velocity() / rate, T::sqrt(2.0), 2e-3);
            // At the bottom, m g + m l ω² = (1 + 2 / 1.25) m g.
            assert_at(rig.j(hinge).reaction().force / (mass * G), f * V::z() * 2.6, 0.05);
        });
    }
}

#[test]
fn pendulum_moves_alike_wherever_its_frame_is() {
    for length in [1.0, -0.05] {
        for_each_frame(|mut rig, f| {
            let moments = v(0.02, 0.03, 0.04) * length * length;
            let centred = MassProperties::from_moments(1.0, moments).unwrap();
            let offset = centred.with_center_of_mass(V::x() * length).unwrap();
            let [a, b] = [(centred, f * V::x() * length), (offset, O)].map(|(mass, origin)| {
                let body = rig.add(BodyDef::dynamic(mass).pose(Pose::new(origin, f)));
                rig.join(JointDef::hinge(GROUND, body, O, f * V::y()))
            });
            let mut widest: T = 0.0;
            for _ in 0..100 {
                rig.run(10);
                widest = widest.max(rig.j(a).position().abs());
                assert_near(rig.j(a).position(), rig.j(b).position(), tolerance(1e-3, 1e-9));
            }
            assert!(widest > 2.0);
        });
    }
}

#[test]
fn unbalanced_rotor_loads_its_hinge_with_the_gyroscopic_torque() {
    let tilted = Pose::new(O, Rotation::from_scaled_axis(V::y() * 0.5));
    let mass = MassProperties::from_moments(1.0, [0.01, 0.02, 0.03]).unwrap();
    let (mass, spin) = (mass.transformed(&tilted).unwrap(), V::z() * 10.0);
    let mut rig = Rig::weightless();
    let rotor = rig.add(BodyDef::dynamic(mass).angular_velocity(spin));
    let hinge = rig.join(JointDef::hinge(GROUND, rotor, O, V::z()));
    rig.run(2000);
    let torque = rig.b(rotor).pose().rotation * spin.cross(&(mass.inertia() * spin));
    assert_near(rig.j(hinge).velocity(), 10.0, 0.01);
    assert_at(rig.j(hinge).reaction().torque, torque, torque.norm() * 0.02);
}

#[test]
fn slider_runs_down_an_incline() {
    for_each_frame(|mut rig, f| {
        let (down, normal) = (f * v(0.8, 0.0, -0.6), f * v(0.6, 0.0, 0.8));
        let arm = f * v(0.0, 0.1, 0.0);
        let body = rig.add(lump(2.0, 0.02).position(BASE + arm));
        let slider = rig.join(JointDef::slider(GROUND, body, BASE, down));
        rig.run(500);
        assert_near(rig.j(slider).position(), 0.6 * G * fall(0.5), 1e-4);
        assert_near(rig.j(slider).velocity(), 0.3 * G, 1e-3);
        let support = normal * 1.6 * G;
        assert_at(rig.j(slider).reaction().force, support, tolerance(0.3, 1e-5));
        assert_at(rig.j(slider).reaction().torque, arm.cross(&support), tolerance(0.05, 1e-5));
    });
}

#[test]
fn bead_on_a_turning_rod_runs_out_as_a_hyperbolic_cosine() {
    let mut rig = Rig::weightless();
    let rod = rig.add(BodyDef::kinematic().angular_velocity(V::z() * 2.0));
    let bead = lump(0.5, 1e-3).position([0.1, 0.0, 0.0]).velocity([0.0, 0.2, 0.0]);
    let bead = rig.add(bead.angular_velocity(V::z() * 2.0));
    let slider = rig.join(JointDef::slider(rod, bead, [0.1, 0.0, 0.0], V::x()));
    rig.run(1000);
    assert_near(0.1 + rig.j(slider).position(), 0.1 * T::cosh(2.0), 1e-3);
    let coriolis = v(-T::sin(2.0), T::cos(2.0), 0.0) * (2.0 * 0.5 * 2.0) * 0.2 * T::sinh(2.0);
    assert_at(rig.j(slider).reaction().force, coriolis, tolerance(0.05, 0.01));
}

#[test]
fn ball_joint_and_rod_each_hold_a_conical_pendulum() {
    for ball in [true, false] {
        for_each_frame(|mut rig, f| {
            // With equal moments, a steady cone of height d has ω² = g / d.
            let (arm, spin) = (f * v(0.3, 0.0, -0.4), f * V::z() * T::sqrt(G / 0.4));
            let bob = lump(2.0, 0.02).position(BASE + arm).velocity(spin.cross(&arm));
            let bob = rig.add(bob.angular_velocity(spin));
            let joint = rig.join(match ball {
                true => JointDef::ball(GROUND, bob, BASE),
                false => JointDef::distance(GROUND, bob, BASE, BASE + arm),
            });
            rig.run(1000);
            let arm = Rotation::from_scaled_axis(spin) * arm;
            assert_at(rig.b(bob).center_of_mass(), BASE + arm, 2e-3);
            assert_at(rig.j(joint).reaction().force, -arm * 2.0 * G / 0.4, 0.4);
            assert_at(rig.j(joint).reaction().torque, O, tolerance(1e-5, 1e-12));
            assert!(rig.j(joint).gap() < 1e-6);
        });
    }
}

#[test]
fn universal_joint_follows_cardans_law_and_passes_the_power() {
    for bend in [0.5, -0.9] {
        for_each_frame(|mut rig, f| {
            let out = f * v(T::cos(bend), T::sin(bend), 0.0);
            let [a, b] = [0, 1].map(|_| rig.add(lump(0.1, 1e-4)));
            let motor = Motor::velocity(2.0, 1e3);
            let input = rig.join(JointDef::hinge(GROUND, a, O, f * V::x()).motor(motor));
            let output = rig.join(JointDef::hinge(GROUND, b, O, out));
            let cross =
                rig.join(JointDef::universal(a, b, O, f * V::z(), out.cross(&(f * V::z()))));
            rig.j_mut(output).set_force(-1.0).unwrap();
            for _ in 0..20 {
                rig.run(100);
                let (sin, cos) = rig.j(input).position().sin_cos();
                let expected = T::atan2(sin * T::cos(bend), cos).rem_euclid(2.0 * PI);
                assert_near(rig.j(output).position(), expected, 1e-4);
                assert_near(rig.j(input).motor_force(), rig.j(output).velocity() / 2.0, 0.02);
                assert_near(rig.j(cross).reaction().torque.dot(&out), 1.0, 0.02);
            }
        });
    }
}

#[test]
fn cylindrical_joint_lets_an_eccentric_body_fall_and_spin() {
    for_each_frame(|mut rig, f| {
        let (arm, spin) = (f * v(0.2, 0.0, 0.1), f * V::z() * 5.0);
        let body = lump(2.0, 0.02).position(BASE + arm).velocity(spin.cross(&arm));
        let body = rig.add(body.angular_velocity(spin));
        let joint = rig.join(JointDef::cylindrical(GROUND, body, BASE, spin));
        rig.run(400);
        let turned = Rotation::from_scaled_axis(spin * 0.4);
        let dropped = f * V::z() * G * fall(0.4);
        assert_at(rig.b(body).center_of_mass(), BASE + turned * arm - dropped, 1e-4);
        let inward = turned * f * V::x() * -10.0;
        assert_at(rig.j(joint).reaction().force, inward, 0.3);
        assert_at(rig.j(joint).reaction().torque, (turned * arm).cross(&inward), 0.05);
    });
}

#[test]
fn planar_joint_lets_a_puck_slide_and_spin_on_a_slope() {
    for_each_frame(|mut rig, f| {
        let (down, normal, side) = (f * v(0.8, 0.0, -0.6), f * v(0.6, 0.0, 0.8), f * V::y());
        let puck = lump(2.0, 0.02).position(BASE + side * 0.1).velocity(side);
        let puck = rig.add(puck.angular_velocity(normal * 3.0));
        let joint = rig.join(JointDef::planar(GROUND, puck, BASE, normal));
        rig.run(500);
        let expected = BASE + side * 0.6 + down * 0.6 * G * fall(0.5);
        assert_at(rig.b(puck).center_of_mass(), expected, 1e-4);
        assert_at(rig.b(puck).velocity().angular, normal * 3.0, 1e-3);
        let (arm, support) =
            (Rotation::from_scaled_axis(normal * 1.5) * side * 0.1, normal * 1.6 * G);
        assert_at(rig.j(joint).reaction().force, support, 0.3);
        assert_at(rig.j(joint).reaction().torque, arm.cross(&support), 0.05);
    });
}

#[test]
fn every_kind_keeps_the_momentum_and_energy_of_a_free_pair() {
    let (at, axis) = (v(0.1, 0.05, 0.0), v(1.0, 2.0, 2.0));
    type Kind<'a> = &'a dyn Fn(BodyHandle, BodyHandle) -> JointDef<T>;
    let kinds: [(usize, Kind<'_>); 8] = [
        (0, &|a, b| JointDef::fixed(a, b, at)),
        (1, &|a, b| JointDef::hinge(a, b, at, axis)),
        (1, &|a, b| JointDef::slider(a, b, at, axis)),
        (3, &|a, b| JointDef::ball(a, b, at)),
        (2, &|a, b| JointDef::universal(a, b, at, axis, [2.0, -1.0, 0.0])),
        (2, &|a, b| JointDef::cylindrical(a, b, at, axis)),
        (3, &|a, b| JointDef::planar(a, b, at, axis)),
        (5, &|a, b| JointDef::distance(a, b, at, at * 2.0)),
    ];
    for (freedoms, kind) in kinds {
        let mut rig = Rig::weightless();
        let a = rig.add(rod(v(-0.2, 0.0, 0.1), at, 1.0).angular_velocity([1.0, -2.0, 3.0]));
        let b = rig.add(rod(at, v(0.4, 0.1, 0.2), 0.3).velocity([0.2, 0.5, -0.4]));
        let joint = rig.join(kind(a, b));
        println!("{:?}", rig.j(joint).kind());
        let mut scratch = vec![0.0; rig.mobility_scratch_len()];
        assert_eq!(rig.mobility(&mut scratch).unwrap().degrees_of_freedom, 6 + freedoms);
        let totals = |rig: &Rig| {
            rig.bodies().fold((O, O), |(linear, angular), (_, body)| {
                let orbit = body.center_of_mass().cross(&body.momentum());
                (linear + body.momentum(), angular + orbit + body.angular_momentum())
            })
        };
        let (linear, angular) = totals(&rig);
        let parts: T = rig.bodies().map(|(_, body)| body.momentum().norm()).sum();
        // The first step takes out the velocity that the joint forbids.
        rig.run(2);
        let energy = rig.energy();
        rig.run(2000);
        // In joint coordinates, momentum too is kept to second order.
        assert_at(totals(&rig).0, linear, parts * 2e-4);
        assert_at(totals(&rig).1, angular, angular.norm() * 1e-3);
        assert_near(rig.energy(), energy, energy * 2e-4);
        assert!(rig.j(joint).gap() < 1e-6);
    }
}

#[test]
fn joints_that_make_no_sense_are_refused() {
    let mut rig = Rig::new();
    let (body, post) = (rig.add(lump(1.0, 1.0)), rig.add(BodyDef::fixed()));
    let hinge = JointDef::hinge(GROUND, body, O, V::z());
    for (joint, parameter) in [
        (JointDef::hinge(GROUND, body, O, O), "axis"),
        (JointDef::ball(body, body, O), "b"),
        (JointDef::ball(GROUND, post, O), "a or b"),
        (JointDef::ball(GROUND, body, [T::NAN; 3]), "anchor"),
        (JointDef::ball(GROUND, body, O).friction(1.0), "joint"),
        (JointDef::distance(GROUND, body, O, O), "anchor_b"),
        (JointDef::universal(GROUND, body, O, V::x(), [1.0, 1.0, 0.0]), "axis_b"),
        (hinge.limits(1.0, -1.0), "limits"),
        (hinge.limits(T::NAN, 1.0), "limits"),
        (hinge.limits(T::INFINITY, T::INFINITY), "limits"),
        (hinge.damping(-1.0), "damping"),
        (hinge.motor(Motor::velocity(1.0, T::NAN)), "max_force"),
        (hinge.break_force(0.0), "break_force"),
    ] {
        assert_eq!(refused(rig.add_joint(&joint)), parameter);
    }
    assert_eq!(rig.joints().count(), 0);
}

#[test]
fn unbalanced_rotor_keeps_its_speed_through_uneven_steps() {
    let tilted = Pose::new(O, Rotation::from_scaled_axis(V::y() * 0.5));
    let mass = MassProperties::from_moments(1.0, [0.01, 0.02, 0.03]).unwrap();
    let mut rig = Rig::weightless();
    let rotor = BodyDef::dynamic(mass.transformed(&tilted).unwrap());
    let rotor = rig.add(rotor.angular_velocity(V::z() * 30.0));
    let hinge = rig.join(JointDef::hinge(GROUND, rotor, O, V::z()));
    for micros in [750, 1250].repeat(1000) {
        rig.run_at(Time::from_micros(micros), 1);
    }
    assert_near(rig.j(hinge).velocity(), 30.0, 0.03);
}

#[test]
fn hinge_carries_the_moment_of_the_weights_and_springs_beyond_it() {
    // The arm can only swing level, so nothing moves.
    let (mut rig, points) = (Rig::new(), [O, v(0.4, 0.0, 0.0), v(0.4, 0.6, 0.0)]);
    let (links, hinges) = rig.arm(&points, 2.0, V::z());
    let spring = SpringDef::new(GROUND, points[2] + V::z(), links[1], V::x() * 0.3, 10.0);
    rig.add_spring(&spring.rest_length(0.5)).unwrap();
    rig.run(3);
    let weights = (points[1] + points[2] / 2.0).cross(&V::z()) * (2.0 * G);
    let reaction = rig.j(hinges[0]).reaction();
    assert_at(reaction.force, V::z() * (4.0 * G - 5.0), 1e-3);
    assert_at(reaction.torque, weights - points[2].cross(&V::z()) * 5.0, 1e-3);
}

#[test]
fn hinge_carries_the_damping_of_a_body_that_starts_to_move() {
    let (mut rig, damping) = (Rig::weightless(), 4e3);
    let body = rig.add(lump(2.0, 0.1).position(V::x() * 0.5).linear_damping(damping));
    let hinge = rig.join(JointDef::hinge(GROUND, body, O, V::z()));
    rig.j_mut(hinge).set_force(3.0).unwrap();
    rig.run(1);
    let mass = 2.0 + H * damping * implicitness(damping, 2.0);
    let acceleration = 0.5 * 3.0 / (0.1 + mass * 0.25);
    assert_at(rig.j(hinge).reaction().force, V::y() * (mass * acceleration), 1e-2);
}
