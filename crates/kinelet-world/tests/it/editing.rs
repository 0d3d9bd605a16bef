//! Disabling, breaking, adding and removing, in a world that has run.

use fastrand::Rng;

use super::rig::*;

fn hanging(strength: T) -> (Rig, BodyHandle, JointHandle) {
    let mut rig = Rig::new();
    let body = rig.add(lump(1.0, 0.01).position([0.0, 0.0, -0.2]));
    let joint =
        rig.join(JointDef::hinge(GROUND, body, O, V::y()).friction(1.0).break_force(strength));
    rig.run(10);
    (rig, body, joint)
}

#[test]
fn disabled_joint_lets_go_and_enabled_pulls_back() {
    let (mut rig, body, joint) = hanging(T::INFINITY);
    rig.j_mut(joint).set_enabled(false);
    rig.j_mut(joint).set_force(0.5).unwrap();
    rig.run(100);
    assert_at(rig.b(body).velocity().linear, V::z() * -0.1 * G, tolerance(1e-4, 1e-10));
    assert_eq!(rig.b(body).velocity().angular, O);
    assert_eq!(rig.j(joint).reaction(), Wrench::ZERO);
    assert_near(rig.j(joint).gap(), G * 0.1 * 0.1 / 2.0, 1e-5);
    rig.j_mut(joint).set_enabled(true);
    rig.run(5);
    assert_at(rig.b(body).center_of_mass(), v(0.0, 0.0, -0.2), 1e-6);
    assert_at(rig.j(joint).reaction().force, V::z() * G, 0.1);
}

#[test]
fn joint_breaks_above_its_strength_and_can_be_repaired() {
    let (mut rig, body, joint) = hanging(15.0);
    for (pull, broken) in [(5.0, false), (5.4, true)] {
        rig.b_mut(body).apply_force(V::z() * -pull).unwrap();
        rig.run(1);
        assert_eq!(rig.j(joint).is_broken(), broken);
    }
    rig.run(10);
    assert_near(rig.b(body).velocity().linear.z, -0.01 * G, 1e-4);
    rig.b_mut(body).set_pose(Pose::at([0.0, 0.0, -0.2])).unwrap();
    rig.b_mut(body).set_velocity(Twist::ZERO).unwrap();
    rig.j_mut(joint).repair();
    rig.run(10);
    assert_at(rig.j(joint).reaction().force, V::z() * G, 0.1);

    rig.j_mut(joint).set_strength(T::INFINITY, 2.0).unwrap();
    for (twist, broken) in [(1.9, false), (2.1, true)] {
        rig.b_mut(body).apply_torque(V::z() * twist).unwrap();
        rig.run(1);
        assert_eq!(rig.j(joint).is_broken(), broken);
    }
}

#[test]
fn loop_with_a_joint_disabled_or_removed_moves_as_the_open_chain() {
    let points = [O, v(0.1, 0.0, 0.0), v(0.3, 0.0, 0.25), v(0.4, 0.0, 0.0)];
    let tips = [0, 1, 2].map(|way| {
        let mut rig = Rig::new();
        let last = rig.arm(&points, 0.25, V::y()).0[2];
        if way > 0 {
            let closure = rig.join(JointDef::hinge(GROUND, last, points[3], V::y()));
            match way {
                1 => rig.j_mut(closure).set_enabled(false),
                _ => rig.remove_joint(closure).unwrap(),
            }
        }
        rig.run(300);
        rig.b(last).center_of_mass()
    });
    assert!(tips[0].z < -0.1);
    // Each may leave its joints open by a millionth of their size, in its own way.
    assert_at(tips[1], tips[0], tolerance(1e-4, 1e-6));
    assert_at(tips[2], tips[0], tolerance(1e-4, 1e-6));
}

fn random(rng: &mut Rng) -> V {
    V::from_fn(|_, _| rng.f32() as T - 0.5)
}

/// A joint between two of `bodies`. The two that join rigidly are rare, so most worlds can move.
fn random_joint(rng: &mut Rng, bodies: &[BodyHandle]) -> JointDef<T> {
    let first = rng.usize(..bodies.len());
    let [a, b] = [first, first + rng.usize(1..bodies.len())].map(|k| bodies[k % bodies.len()]);
    let (at, axis) = (random(rng), random(rng));
    match rng.u8(..7) {
        0 => JointDef::hinge(a, b, at, axis).friction(0.05).limits(-0.1, 0.1),
        1 => JointDef::slider(a, b, at, axis).damping(2.0),
        2 => JointDef::planar(a, b, at, axis),
        3 => JointDef::ball(a, b, at),
        _ => JointDef::distance(a, b, at, axis),
    }
}

#[test]
fn world_edited_at_random_moves_as_one_built_fresh() {
    for seed in 0..60 {
        println!("seed {seed}");
        let mut rng = Rng::with_seed(seed);
        let [mut edited, mut fresh] = [Rig::new(), Rig::new()];
        let mut bodies = vec![GROUND];
        for _ in 0..8 {
            let body = lump(0.5 + rng.f32() as T, 0.05).position(random(&mut rng));
            bodies.push(edited.add(body));
            assert_eq!(fresh.add(body), bodies[bodies.len() - 1]);
        }
        edited.set_gravity(O).unwrap();
        let mut kept = Vec::new();
        for _ in 0..40 {
            if rng.usize(..12) < kept.len() {
                let (handle, _) = kept.swap_remove(rng.usize(..kept.len()));
                edited.remove_joint(handle).unwrap();
            } else {
                let joint = random_joint(&mut rng, &bodies);
                kept.push((edited.join(joint), joint));
            }
        }
        rng.shuffle(&mut kept);
        kept.iter().for_each(|(_, joint)| _ = fresh.join(*joint));
        edited.set_gravity(fresh.gravity()).unwrap();
        for _ in 0..100 {
            for rig in [&mut edited, &mut fresh] {
                rig.b_mut(bodies[1]).apply_force([5.0, 0.0, 10.0]).unwrap();
                rig.run(1);
            }
        }
        assert!(edited.widest_gap() < 5e-6);
        for &body in &bodies {
            let within = tolerance(1e-4, 1e-6);
            assert_at(edited.b(body).center_of_mass(), fresh.b(body).center_of_mass(), within);
        }
    }
}

#[test]
fn joint_added_in_flight_catches_the_body_where_it_is() {
    let mut rig = Rig::new();
    let body = rig.add(lump(1.0, 0.01).angular_velocity([1.0, 2.0, 3.0]));
    rig.run(300);
    let caught = rig.b(body).pose();
    let hinge = JointDef::hinge(GROUND, body, caught.position, V::z()).coordinate(2.0);
    let hinge = rig.join(hinge);
    rig.run(100);
    assert_at(rig.b(body).center_of_mass(), caught.position, 1e-6);
    assert_near(rig.j(hinge).position(), 2.3, 1e-3);
}

#[test]
fn stale_handles_are_refused_after_their_slots_are_reused() {
    let mut rig = Rig::new();
    let add = |rig: &mut Rig| {
        let body = rig.add(lump(1.0, 1.0));
        let spring = rig.add_spring(&SpringDef::new(GROUND, O, body, O, 1.0)).unwrap();
        (body, rig.join(JointDef::ball(GROUND, body, O)), spring)
    };
    let (body, joint, spring) = add(&mut rig);
    rig.remove_spring(spring).unwrap();
    assert_eq!(refused(rig.remove_body(body)), "body");
    rig.remove_joint(joint).unwrap();
    rig.remove_body(body).unwrap();
    add(&mut rig);

    let gone = Some(Error::NoBody(body));
    assert_eq!(rig.body(body).err(), gone);
    assert_eq!(rig.body_mut(body).err(), gone);
    assert_eq!(rig.remove_body(body).err(), gone);
    assert_eq!(rig.add_joint(&JointDef::ball(GROUND, body, O)).err(), gone);
    assert_eq!(rig.joint(joint).err(), Some(Error::NoJoint(joint)));
    assert_eq!(rig.joint_mut(joint).err(), Some(Error::NoJoint(joint)));
    assert_eq!(rig.remove_joint(joint), Err(Error::NoJoint(joint)));
    assert_eq!(rig.spring_mut(spring).err(), Some(Error::NoSpring(spring)));
    assert_eq!(rig.remove_spring(spring), Err(Error::NoSpring(spring)));
    assert_eq!(refused(rig.remove_body(GROUND)), "body");
    assert_eq!([rig.bodies().count(), rig.joints().count(), rig.springs().count()], [1; 3]);
}

#[test]
fn settings_read_back_as_they_were_given() {
    let mut rig = hanging(T::INFINITY).0;
    let given = Settings::new().substeps(2).max_substeps(3).iterations(5).push_out_speed(0.5);
    let given =
        given.gap_tolerance(0.01).gap_limit(0.04).step_tolerance(0.03).solver_tolerance(0.2);
    rig.set_settings(given).unwrap();
    let read = rig.settings();
    assert_eq!([read.get_substeps(), read.get_max_substeps(), read.get_iterations()], [2, 3, 5]);
    assert_eq!([read.get_gap_tolerance(), read.get_gap_limit()], [0.01, 0.04]);
    assert_eq!([read.get_step_tolerance(), read.get_solver_tolerance()], [0.03, 0.2]);
    assert_eq!(read.get_push_out_speed(), 0.5);
}

#[test]
fn refused_inputs_leave_the_run_as_it_would_have_been() {
    let (mut rig, body, joint) = hanging(T::INFINITY);
    let mut untouched = hanging(T::INFINITY).0;
    let nan = [T::NAN; 3];
    assert_eq!(refused(rig.set_gravity(nan)), "gravity");
    assert_eq!(refused(rig.set_settings(Settings::new().substeps(0))), "substeps");
    assert_eq!(refused(rig.add_body(&BodyDef::fixed().velocity(V::x()))), "velocity");
    assert_eq!(refused(rig.b_mut(body).set_pose(Pose::at(nan))), "position");
    assert_eq!(refused(rig.b_mut(body).set_velocity(Twist::new(V::x(), nan))), "angular_velocity");
    assert_eq!(refused(rig.b_mut(body).apply_wrench(Wrench::new(V::x(), nan))), "torque");
    assert_eq!(refused(rig.b_mut(body).set_next_pose(Pose::IDENTITY)), "body");
    assert_eq!(refused(rig.b_mut(body).set_linear_damping(-1.0)), "linear_damping");
    assert_eq!(refused(rig.j_mut(joint).set_force(T::INFINITY)), "force");
    assert_eq!(refused(rig.j_mut(joint).set_zero(T::NAN)), "coordinate");
    assert_eq!(refused(rig.j_mut(joint).set_limits(2.0, 1.0)), "limits");
    assert_eq!(refused(rig.j_mut(joint).set_friction(T::NAN)), "friction");
    let motor = Motor::position(1.0, -1.0, 0.0, 1.0);
    assert_eq!(refused(rig.j_mut(joint).set_motor(motor)), "motor stiffness");
    for rig in [&mut rig, &mut untouched] {
        rig.j_mut(joint).set_force(1.5).unwrap();
        rig.run(50);
    }
    assert_eq!(rig.hash(), untouched.hash());
}

#[test]
fn places_so_far_off_that_distances_overflow_are_refused() {
    let (mut rig, far) = (Rig::new(), V::x() * T::MAX);
    assert_eq!(refused(rig.add_body(&lump(1.0, 1.0).position(far))), "position");
    let body = rig.add(lump(1.0, 1.0));
    assert_eq!(refused(rig.b_mut(body).set_pose(Pose::at(far))), "position");
    assert_eq!(refused(rig.add_joint(&JointDef::slider(GROUND, body, -far, V::x()))), "anchor");
}
