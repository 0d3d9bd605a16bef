//! A robot alone in a world: its motion, drives, state and faults.

use super::props::STAGE;
use super::rig::*;
use super::rigging::*;

const NAMES: [&str; 7] = ["a", "b", "c", "d", "e", "f", "g"];

/// The greatest distance, m, between the links of a random tree and the same tree made of bodies
/// and joints, after 0.2 s.
fn twins_apart(seed: u64, micros: u64) -> T {
    let mut random = fastrand::Rng::with_seed(seed);
    let (floating, count) = (seed.is_multiple_of(3), random.usize(2..=NAMES.len()));
    let choices = Vec::from_iter((0..count).map(|i| (random.usize(..i.max(1)), random.u8(..4))));
    let mut any = || V::from_fn(|_, _| random.f64() as T * 2.0 - 1.0);
    let mount = Pose::new(any(), Rotation::from_scaled_axis(any()));
    let (mut twin, mut links, mut bodies) = (Rig::new(), Vec::new(), Vec::new());
    let mut torques = Vec::new();
    for (index, (parent, kind)) in choices.into_iter().enumerate() {
        let (name, axis) = (NAMES[index], any().normalize());
        let (carrier, base) = bodies.get(parent).copied().unwrap_or((GROUND, mount));
        let origin = Pose::new(any() * 0.2, Rotation::from_scaled_axis(any()));
        let pose = base * origin;
        let (mass, center) = (1.5 + any().x, any() * 0.1);
        let moments = any().map(|x| 0.02 + 0.005 * x);
        let properties = MassProperties::from_moments(mass, moments).unwrap();
        let body = BodyDef::dynamic(properties.with_center_of_mass(center).unwrap());
        let body = twin.add(body.pose(pose));
        bodies.push((body, pose));

        let (at, along, damping) = (pose.position, pose.rotation * axis, 0.05 * any().x.abs());
        let joint = if floating && index == 0 {
            LinkJointDef::floating(name)
        } else {
            let (joint, mate) = if kind == 0 {
                let mate = JointDef::slider(carrier, body, at, along);
                (LinkJointDef::slider(name, axis.into()), mate)
            } else {
                let mate = JointDef::hinge(carrier, body, at, along);
                (LinkJointDef::continuous(name, axis.into()), mate)
            };
            let (mate, torque) = (twin.join(mate.damping(damping)), any().x * 0.5);
            twin.j_mut(mate).set_force(torque).unwrap();
            torques.push((name, torque));
            joint.damping(damping)
        };
        let inertia = Inertia::new(mass, center, [moments.x, moments.y, moments.z, 0.0, 0.0, 0.0]);
        let link = Link::new(name, joint.origin(origin)).inertia(inertia);
        links.push(if index == 0 { link } else { link.parent(NAMES[parent]) });
    }
    let model = model(&links);
    let mut cell = Cell::mounted(model, mount);
    for (name, torque) in torques {
        let index = model.find_joint(name).unwrap().velocities().start;
        cell.r_mut().set_torque(index, torque).unwrap();
    }
    let mirrors = Vec::from_iter(NAMES[..count].iter().map(|name| cell.link(name)));
    assert_near(cell.potential_energy(), twin.potential_energy(), 1e-3);
    for rig in [&mut cell.rig, &mut twin] {
        rig.run_at(Time::from_micros(micros), 200_000 / micros as usize);
    }
    assert_near(cell.kinetic_energy(), twin.kinetic_energy(), 0.01 * twin.kinetic_energy());
    let corner = v(0.1, 0.1, 0.1);
    let apart = mirrors.iter().zip(&bodies).map(|(&mirror, &(body, _))| {
        (cell.b(mirror).point_position(corner) - twin.b(body).point_position(corner)).norm()
    });
    apart.fold(0.0, T::max)
}

#[test]
fn random_trees_move_the_same_as_robots_and_as_jointed_bodies() {
    for seed in 0..24 {
        // Both are first-order schemes, so what parts them shrinks with the step.
        let (coarse, fine) = (twins_apart(seed, 1000), twins_apart(seed, 250));
        assert!(coarse < 1e-3, "seed {seed}: {coarse}");
        assert!(fine < coarse / 3.0 + tolerance(2e-5, 1e-6), "seed {seed}: {coarse}, {fine}");
    }
}

#[test]
fn limits_stop_a_falling_arm_and_carry_its_weight() {
    for (frame, sign) in frames().into_iter().zip([1.0, -1.0, 1.0]) {
        let joint = LinkJointDef::hinge("j", [0.0, sign, 0.0]).limits(-0.5, 0.5);
        let mut cell = Cell::turned(pendulum(joint), frame);
        for _ in 0..500 {
            cell.run(1);
            assert!(cell.q(0).abs() < 0.5 + 1e-5);
        }
        assert_near(cell.q(0), 0.5 * sign, 1e-5);
        assert_near(cell.r().limit_force(0).unwrap(), -sign * LEVEL_TORQUE * T::cos(0.5), 0.02);
    }
}

#[test]
fn limit_stops_an_arm_that_one_step_flings_at_it() {
    let joint = LinkJointDef::hinge("j", [0.0, 1.0, 0.0]).limits(-0.5, 0.05);
    let mut cell = Cell::new(pendulum(joint));
    cell.r_mut().set_torque(0, 2e4).unwrap();
    cell.run(1);
    assert_near(cell.q(0), 0.05, 1e-5);
}

#[test]
fn dry_friction_holds_below_its_force_and_brakes_above_it() {
    let mut cell = Cell::new(pendulum(pitch("j").friction(1.01 * LEVEL_TORQUE)));
    cell.run(2000);
    assert_near(cell.q(0), 0.0, 1e-6);
    assert!(cell.r().is_stuck(0).unwrap());
    assert_near(cell.r().friction_force(0).unwrap(), -LEVEL_TORQUE, 1e-2);

    let mut cell = Cell::new(pendulum(pitch("j").friction(0.9 * LEVEL_TORQUE)));
    cell.run(20);
    assert!(!cell.r().is_stuck(0).unwrap());
    assert_near(cell.rate(0), 0.1 * LEVEL_TORQUE / SWING_INERTIA * 0.02, 1e-4);
}

#[test]
fn direct_torque_lasts_and_meets_rotor_inertia_and_damping() {
    let mut cell = Cell::new(pendulum(pitch("j").rotor_inertia(0.065).damping(0.4)));
    cell.set_gravity(O).unwrap();
    cell.r_mut().set_torques(&[2.0]).unwrap();
    cell.run(500);
    assert_near(cell.rate(0), 5.0 * (1.0 - T::exp(-1.0)), 3e-3);
    assert_eq!(Vec::from_iter(cell.r().torques()), [2.0]);
}

#[test]
fn servo_sags_by_its_load_whether_or_not_it_is_near_its_cap() {
    for cap in [T::INFINITY, 6.0] {
        let mut cell = Cell::new(pendulum(pitch("j")));
        cell.r_mut().set_motor(0, Motor::position(0.0, 500.0, 15.0, cap)).unwrap();
        cell.run(1000);
        assert_near(cell.q(0), LEVEL_TORQUE / 500.0, 1e-5);
        assert_near(cell.r().torques().sum(), -LEVEL_TORQUE, 1e-2);
        cell.r_mut().set_motor(0, None).unwrap();
        cell.run(10);
        assert_near(cell.rate(0), LEVEL_TORQUE / SWING_INERTIA * 0.01, 1e-3);
    }
}

#[test]
fn motors_give_no_more_than_their_cap() {
    for motor in [Motor::velocity(3.0, 1.35), Motor::position(2.0, 1e3, 1.0, 1.35)] {
        let mut cell = Cell::new(pendulum(pitch("j")));
        cell.set_gravity(O).unwrap();
        cell.r_mut().set_motor(0, motor).unwrap();
        cell.run(200);
        assert_near(cell.rate(0), 1.35 / SWING_INERTIA * 0.2, 1e-3);
        assert_near(cell.r().torques().sum(), 1.35, 1e-4);
    }
}

#[test]
fn floating_base_keeps_its_momentum_and_energy() {
    let parts = [("base", 3.0, v(0.02, 0.0, 0.01), 0.03), ("arm", 1.0, v(0.2, 0.0, 0.0), 0.01)];
    let [base, arm] = parts.map(|(_, mass, center, moment)| blob(mass, center, moment));
    let model = model(&[
        Link::new("base", LinkJointDef::floating("free")).inertia(base),
        Link::new("arm", pitch("j").at([0.1, 0.1, 0.0])).parent("base").inertia(arm),
    ]);
    let drift = |micros: u64| {
        let mut cell = Cell::turned(model, frames()[2]);
        cell.set_gravity(O).unwrap();
        let links = parts.map(|(name, ..)| cell.link(name));
        let (q, rates) =
            ([0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.3], [1.0, 0.5, 0.0, 1.0, -2.0, 1.5, 3.0]);
        cell.r_mut().set_state(&q, &rates).unwrap();
        let totals = |cell: &Cell| {
            let (mut linear, mut angular, mut center) = (O, O, O);
            for (link, (_, mass, at, moment)) in links.into_iter().zip(parts) {
                let (body, momentum) = (cell.b(link), cell.b(link).point_velocity(at) * mass);
                linear += momentum;
                angular +=
                    body.point_position(at).cross(&momentum) + body.velocity().angular * moment;
                center += body.point_position(at) * mass / 4.0;
            }
            (linear, angular - center.cross(&linear), cell.kinetic_energy())
        };
        let before = totals(&cell);
        cell.run_at(Time::from_micros(micros), 2_000_000 / micros as usize);
        let after = totals(&cell);
        let linear = (after.0 - before.0).norm() / before.0.norm();
        let angular = (after.1 - before.1).norm() / before.1.norm();
        v(linear, angular, (after.2 / before.2 - 1.0).abs())
    };
    let (coarse, fine) = (drift(8000), drift(2000));
    assert!(coarse.max() < 2e-3 && fine.max() < coarse.max() / 10.0, "{coarse:?} {fine:?}");
}

#[test]
fn mount_places_the_links_and_turns_gravity() {
    let mount = Pose::new([1.0, 2.0, 3.0], Rotation::from_scaled_axis(v(PI / 3.0, 0.0, 0.0)));
    let mut cell = Cell::mounted(pendulum(pitch("j")), mount);
    let tip = cell.link("tip");
    assert_eq!(cell.link("tip"), tip);
    assert_at(cell.b(tip).pose().position, v(1.5, 2.0, 3.0), 1e-6);
    assert_near(cell.potential_energy(), 2.0 * G * 3.0, 1e-4);
    cell.run(1);
    assert_near(cell.rate(0), 0.5 * LEVEL_TORQUE / SWING_INERTIA * H, 1e-6);
}

#[test]
fn mimic_joint_adds_its_inertia_and_weight_by_its_multiplier() {
    let finger = |name, joint| Link::new(name, joint).inertia(blob(1.0, O, 0.01));
    let follower = LinkJointDef::slider("follow", [0.0, 0.0, 1.0]).mimic("lead", -2.0, 0.1);
    let lead = LinkJointDef::slider("lead", [0.0, 0.0, 1.0]);
    let palm = Link::new("palm", LinkJointDef::fixed("wrist"));
    let fingers = [finger("left", lead).parent("palm"), finger("right", follower).parent("palm")];
    let mut cell = Cell::new(model(&[palm, fingers[0], fingers[1]]));
    let right = cell.link("right");
    cell.run(100);
    assert_near(cell.rate(0), G / 5.0 * 0.1, 1e-5);
    assert_near(cell.b(right).pose().position.z, 0.1 - 2.0 * cell.q(0), 1e-6);
    cell.b_mut(right).apply_force([0.0, 0.0, G / 2.0]).unwrap();
    cell.run(1);
    assert_near(cell.rate(0), G / 5.0 * 0.1, 1e-5);
}

#[test]
fn set_state_moves_the_links_at_once_and_refuses_bad_input() {
    let mut cell = Cell::new(pendulum(pitch("j")));
    let tip = cell.link("tip");
    cell.r_mut().set_state(&[PI / 2.0], &[2.0]).unwrap();
    assert_eq!(refused(cell.r_mut().set_state(&[0.0; 2], &[0.0])), "q");
    assert_eq!(refused(cell.r_mut().set_state(&[0.0], &[T::NAN])), "v");
    assert_eq!(refused(cell.r_mut().set_torque(1, 0.0)), "index");
    assert_eq!(refused(cell.b_mut(tip).set_pose(Pose::IDENTITY)), "body");
    assert_at(cell.b(tip).pose().position, v(0.0, 0.0, -0.5), 1e-6);
    assert_at(cell.b(tip).velocity().linear, v(-1.0, 0.0, 0.0), 1e-6);
    assert_near(cell.kinetic_energy(), 2.0 * SWING_INERTIA, 1e-6);
    let (mut q, mut rate) = ([0.0], [0.0]);
    cell.r().read_state(&mut q, &mut rate).unwrap();
    assert_eq!((q, rate), ([PI / 2.0], [2.0]));
}

#[test]
fn payload_adds_weight_and_inertia_until_it_is_taken_off() {
    let model = pendulum(pitch("j"));
    let mut cell = Cell::new(model);
    let tip = model.find_frame("tip").unwrap();
    for mass in [3.0, 0.0] {
        cell.r_mut().set_payload((mass > 0.0).then(|| (tip, Inertia::point(mass, O)))).unwrap();
        let bad = Some((tip, Inertia::point(T::NAN, O)));
        assert_eq!(refused(cell.r_mut().set_payload(bad)), "payload");
        cell.r_mut().set_state(&[0.0], &[0.0]).unwrap();
        cell.run(1);
        let acceleration = (LEVEL_TORQUE + mass * G * 0.5) / (SWING_INERTIA + mass * 0.25);
        assert_near(cell.rate(0), acceleration * H, 1e-6);
    }
}

#[test]
fn fault_names_the_robot_and_leaves_the_last_good_state() {
    let arm =
        |name, x| Link::new(name, pitch(name).at([x, 0.0, 0.0])).inertia(blob(1.0, V::x(), 0.1));
    let model = model(&[arm("upper", 0.0), arm("lower", 1.5).parent("upper")]);
    let [mut cell, mut spared] = [(); 2].map(|()| Cell::new(model));
    let (tip, ball) = (cell.link("lower"), cell.add(lump(1.0, 1.0)));
    for cell in [&mut cell, &mut spared] {
        cell.set_settings(Settings::new().substeps(3)).unwrap();
        cell.run(50);
    }
    let state = |cell: &Cell| (cell.q(0), cell.rate(0), cell.b(tip).pose(), cell.b(ball).pose());
    let good = state(&cell);
    assert_eq!(refused(cell.r_mut().set_state(&[0.0, 1.0], &[T::MAX; 2])), "q and v");
    cell.r_mut().set_torque(0, T::MAX).unwrap();
    assert_eq!(cell.step(STEP).unwrap_err().robot(), Some(cell.handle));
    assert_eq!((state(&cell), cell.time()), (good, Time::from_millis(50)));
    cell.r_mut().set_torque(0, 0.0).unwrap();
    cell.clear_fault();
    cell.run(50);
    spared.run(50);
    assert_near(cell.q(1), spared.q(1), tolerance(1e-6, 1e-10));
    assert_near(cell.rate(1), spared.rate(1), tolerance(1e-5, 1e-10));
}

#[test]
fn each_full_pool_gives_a_size_that_is_enough() {
    let model = pendulum(pitch("j").friction(0.1));
    let build = |capacity| {
        let mut rig = Rig::with(capacity);
        for _ in 0..2 {
            let before = rig.robots().count();
            let added = rig.add_robot(&RobotDef::new(model));
            assert_eq!(rig.robots().count(), before + usize::from(added.is_ok()));
            rig.add_link(added?, model.find_frame("tip").unwrap())?;
            rig.robot_mut(added?)?.set_motor(0, Motor::velocity(1.0, 50.0))?;
        }
        Ok(rig)
    };
    let mut capacity = Pool::ALL.iter().fold(Capacity::new(), |all, &pool| all.with(pool, 0));
    let mut rig = loop {
        match build(capacity) {
            Err(Error::Full { pool, needed, .. }) => {
                assert!(needed > capacity.size(pool), "{pool}");
                capacity = capacity.with(pool, needed);
            }
            other => break other.unwrap(),
        }
    };
    let mut roomy = build(STAGE.robot(&model).robot(&model)).unwrap();
    build(roomy.capacity_needed()).unwrap();
    rig.run(100);
    roomy.run(100);
    assert_eq!(rig.hash(), roomy.hash());
    rig.robots().for_each(|(_, robot)| assert_near(robot.velocity(0).unwrap(), 1.0, 1e-4));
}

#[test]
fn joints_spring_swings_its_link_about_the_rest_position() {
    let mut cell = Cell::new(pendulum(pitch("shoulder").spring(50.0, 0.2)));
    cell.set_gravity(O).unwrap();
    cell.run(100);
    let angle = (50.0 / SWING_INERTIA).sqrt() * 0.1;
    assert_near(cell.q(0), 0.2 * (1.0 - angle.cos()), 1e-4);
}

#[test]
fn friction_that_grows_with_the_load_counts_the_motors_torque() {
    let mut cell = Cell::new(pendulum(pitch("shoulder")));
    cell.set_gravity(O).unwrap();
    let law = kinelet_robot::JointFriction::new(0.0, 0.0).load_ratio(0.25, 0.25);
    cell.r_mut().set_friction(0, law).unwrap();
    cell.r_mut().set_motor(0, Motor::velocity(100.0, 5.0)).unwrap();
    cell.run(10);
    // Of 5 N·m, 4 reach the link and a quarter of that is lost.
    assert_near(cell.r().friction_force(0).unwrap().abs(), 1.0, 1e-4);
}
