//! The haptic coupler against a prescribed hand.

use super::props::*;
use super::rig::*;
use kinelet_state::StateBuffer;

/// A light tool, and a coupler to it that engages at once.
fn tool(rig: &mut Rig) -> (BodyHandle, CouplerDef<T>) {
    let body = rig.add(lump(0.05, 2e-5));
    let def = CouplerDef::new(body).stiffness(1000.0).damping(10.0).engage_time(Time::ZERO);
    (body, def.angular_stiffness(0.5).angular_damping(0.005))
}

/// Holds the device still at `pose`, and gives the last wrench.
fn hold(rig: &mut Rig, coupler: &mut Coupler<T>, pose: Pose<T>, steps: usize) -> Wrench<T> {
    for _ in 0..steps {
        coupler.set_device(pose, Twist::ZERO).unwrap();
        rig.step_with(STEP, coupler).unwrap();
    }
    coupler.wrench(rig)
}

fn turned(vector: V) -> Rotation {
    Rotation::from_scaled_axis(vector)
}

#[test]
fn held_tool_gives_hookes_law_at_every_angle() {
    for angle in [1e-3, 0.19, 0.21, 1.0, 3.0] {
        let mut rig = Rig::weightless();
        let (body, def) = tool(&mut rig);
        rig.join(JointDef::fixed(GROUND, body, O));
        let mut coupler = Coupler::new(&rig, &def).unwrap();
        let (shift, turn) = (v(0.001, -0.002, 0.003), v(0.6, 0.0, -0.8) * angle);
        let wrench = hold(&mut rig, &mut coupler, Pose::new(shift, turned(turn)), 20);
        assert_at(wrench.force, shift * -1000.0, 1e-3);
        assert_at(wrench.torque, turn * -0.5, 1e-4 * angle);
    }
}

#[test]
fn device_gets_the_reaction_to_what_moves_the_tool() {
    for point in [O, v(0.02, 0.01, -0.03)] {
        let mut rig = Rig::weightless();
        let (body, def) = tool(&mut rig);
        let def = def.at(point).axes([true, false, true, true, true, false]);
        let frame = frames()[2];
        let mut coupler = Coupler::new(&rig, &def.offset(Pose::new(point, frame))).unwrap();
        let velocity = Twist::new([0.1, 0.2, -0.1], [0.5, -0.3, 0.2]);
        coupler.set_device(Pose::new(O, frame.inverse()), velocity).unwrap();
        for _ in 0..50 {
            let (before, lever) = (rig.b(body).velocity(), rig.b(body).lever(point));
            rig.step_with(STEP, &mut coupler).unwrap();
            let (change, wrench) = (rig.b(body).velocity() - before, coupler.wrench(&rig));
            let (force, torque) = (frame * -wrench.force, frame * -wrench.torque);
            assert_at(change.linear * 0.05 / H, force, 1e-4);
            assert_at(change.angular * 2e-5 / H, torque + lever.cross(&force), 1e-4);
            assert_eq!((wrench.force.y, wrench.torque.z), (0.0, 0.0));
        }
    }
}

#[test]
fn hand_moves_on_through_substeps_and_drags_nothing_at_a_steady_speed() {
    for substeps in [1, 5] {
        let mut rig = Rig::weightless();
        rig.set_settings(Settings::new().substeps(substeps)).unwrap();
        let (body, def) = tool(&mut rig);
        let mut coupler = Coupler::new(&rig, &def).unwrap();
        let velocity = Twist::new([0.3, 0.0, -0.1], [0.0, 2.0, 0.0]);
        coupler.set_device(Pose::IDENTITY, velocity).unwrap();
        (0..1000).for_each(|_| _ = rig.step_with(STEP, &mut coupler).unwrap());
        assert_at(rig.b(body).center_of_mass(), velocity.linear, 1e-6);
        assert_at(rig.b(body).pose().rotation.scaled_axis(), velocity.angular, 1e-4);
        assert_at(coupler.wrench(&rig).force, O, 1e-3);
    }
}

#[test]
fn any_gain_is_stable() {
    let mut rig = Rig::weightless();
    let (body, def) = tool(&mut rig);
    let def = def.stiffness(1e9).damping(0.0).angular_stiffness(1e6).angular_damping(0.0);
    let mut coupler = Coupler::new(&rig, &def).unwrap();
    let hand = Pose::new([0.01, 0.02, 0.0], turned(v(0.3, 0.0, 0.1)));
    hold(&mut rig, &mut coupler, hand, 40);
    assert_at(rig.b(body).center_of_mass(), hand.position, 1e-6);
    assert_at(rig.b(body).pose().rotation.scaled_axis(), v(0.3, 0.0, 0.1), 1e-5);
}

#[test]
fn axis_that_is_left_out_is_free_in_the_devices_frame() {
    for frame in frames() {
        for free in 0..6 {
            let mut rig = Rig::weightless();
            let (body, def) = tool(&mut rig);
            rig.b_mut(body).set_pose(Pose::new(O, frame)).unwrap();
            let def = def.axes(std::array::from_fn(|i| i != free)).offset(Pose::new(O, frame));
            let mut coupler = Coupler::new(&rig, &def).unwrap();
            let drift =
                Twist::from_array(std::array::from_fn(|i| if i == free { 5.0 } else { 0.0 }));
            let in_world = Twist::new(frame * drift.linear * 0.01, frame * drift.angular);
            rig.b_mut(body).set_velocity(in_world).unwrap();
            let mut hand = v(0.01, 0.02, 0.03);
            let wrench = hold(&mut rig, &mut coupler, Pose::at(hand), 1000);
            if free < 3 {
                hand[free] = 0.05;
            }
            assert_at(rig.b(body).center_of_mass(), frame * hand, 2e-5);
            assert_at(rig.b(body).velocity().angular, in_world.angular, 1e-2);
            assert_eq!(wrench.to_array()[free], 0.0);
        }
    }
}

#[test]
fn tool_that_is_free_to_twist_is_still_held_upright() {
    for twist in [0.0, 2.0, 3.1, -2.5] {
        let mut rig = Rig::weightless();
        let (body, def) = tool(&mut rig);
        let start = turned(v(0.3, 0.0, 0.0)) * turned(v(0.0, 0.0, twist));
        rig.b_mut(body).set_pose(Pose::new(O, start)).unwrap();
        let def = def.axes([true, true, true, true, true, false]);
        let mut coupler = Coupler::new(&rig, &def).unwrap();
        hold(&mut rig, &mut coupler, Pose::IDENTITY, 300);
        assert_at(rig.b(body).pose().rotation.scaled_axis(), V::z() * twist, 1e-4);
    }
}

#[test]
fn scale_and_offset_map_the_pose_out_and_the_wrench_back() {
    let mut rig = Rig::new();
    let (body, def) = tool(&mut rig);
    let (base, grip) = (Pose::new([0.1, 0.2, 0.3], frames()[2]), v(0.01, 0.0, 0.0));
    let def = def.at(grip).offset(base).scale(4.0).force_scale(0.5).angular_stiffness(50.0);
    let mut coupler = Coupler::new(&rig, &def.engage_time(Time::from_millis(200))).unwrap();
    let handle = Pose::new([0.01, 0.0, -0.02], base.rotation.inverse());
    let wrench = hold(&mut rig, &mut coupler, handle, 1000);
    let (hand, weight) = (base.transform_point(&(handle.position * 4.0)), v(0.0, 0.0, -0.05 * G));
    assert_at(coupler.hand().position, hand, 1e-6);
    assert_at(rig.b(body).point_position(grip), hand + weight / 1000.0, 1e-6);
    assert_at(base.rotation * wrench.force, weight * 0.5, 1e-3);
    assert_at(base.rotation * wrench.torque, -grip.cross(&weight) * 0.5 / 4.0, 1e-5);
}

#[test]
fn caps_keep_the_direction_and_limit_the_pull_on_the_tool_too() {
    let mut rig = Rig::weightless();
    let (body, def) = tool(&mut rig);
    let joint = rig.join(JointDef::fixed(GROUND, body, O));
    let def = def.max_force(3.0).max_torque(0.01).force_scale(2.0);
    let mut coupler = Coupler::new(&rig, &def).unwrap();
    let hand = Pose::new([0.03, 0.0, 0.04], turned(v(0.0, 0.8, 0.6)));
    let wrench = hold(&mut rig, &mut coupler, hand, 20);
    assert_at(wrench.force, v(-1.8, 0.0, -2.4), 1e-4);
    assert_at(wrench.torque, v(0.0, -0.008, -0.006), 1e-6);
    assert_near(rig.j(joint).reaction().force.norm(), 1.5, 0.01);
}

#[test]
fn engaging_from_afar_starts_at_zero_and_stays_gentle() {
    let mut rig = Rig::new();
    let body = rig.add(lump(0.05, 2e-5).rotation(frames()[1]));
    let mut coupler = Coupler::new(&rig, &CouplerDef::new(body)).unwrap();
    rig.step_with(STEP, &mut coupler).unwrap();
    assert_eq!(coupler.wrench(&rig), Wrench::ZERO);
    let hand = Pose::new([0.1, -0.05, 0.1], turned(v(0.0, 0.3, 0.0)));
    for _ in 0..2 {
        let mut last = Wrench::ZERO;
        for _ in 0..700 {
            let wrench = hold(&mut rig, &mut coupler, hand, 1);
            assert!((wrench - last).force.norm() < 0.05 && (wrench - last).torque.norm() < 5e-4);
            assert!(rig.b(body).velocity().linear.norm() < 0.6);
            last = wrench;
        }
        assert_eq!(coupler.engagement(), 1.0);
        assert_at(last.force, v(0.0, 0.0, -0.05 * G), 1e-3);
        assert_at(rig.b(body).pose().rotation.scaled_axis(), v(0.0, 0.3, 0.0), 1e-4);

        coupler.set_engaged(false);
        assert_eq!(coupler.wrench(&rig), Wrench::ZERO);
        assert_eq!(hold(&mut rig, &mut coupler, hand, 50), Wrench::ZERO);
        assert_near(rig.b(body).velocity().linear.z, -G * 0.05, 1e-3);
        coupler.set_engaged(true);
    }
}

#[test]
fn fault_gives_zero_and_clearing_it_gives_no_jump() {
    let mut rig = Rig::new();
    let (body, def) = tool(&mut rig);
    let mut coupler = Coupler::new(&rig, &def.engage_time(Time::from_millis(200))).unwrap();
    assert!(hold(&mut rig, &mut coupler, Pose::IDENTITY, 300).force.z < -0.4);
    let poison = ConstantForce::new(body, Wrench::new([T::NAN; 3], O));
    assert!(rig.step_with(STEP, &mut (&mut coupler, poison)).is_err());
    assert_eq!(coupler.wrench(&rig), Wrench::ZERO);
    rig.clear_fault();
    assert_eq!(coupler.wrench(&rig), Wrench::ZERO);
    assert!(hold(&mut rig, &mut coupler, Pose::at([0.1, 0.0, 0.0]), 2).force.norm() < 1e-3);
}

#[test]
fn removed_tool_and_missing_room_are_faults() {
    let mut rig = Rig::with(ROOMY.implicit_bodies(0));
    let (body, def) = tool(&mut rig);
    let mut coupler = Coupler::new(&rig, &def.at([0.01, 0.0, 0.0])).unwrap();
    coupler.set_device_position(O, O).unwrap();
    let full = rig.step_with(STEP, &mut coupler);
    assert!(matches!(full, Err(Fault::Component(Error::Full { pool: Pool::ImplicitBodies, .. }))));
    rig.clear_fault();
    rig.remove_body(body).unwrap();
    assert_eq!(rig.step_with(STEP, &mut coupler), Err(Fault::Component(Error::NoBody(body))));
}

#[test]
fn default_gains_respect_the_tool_and_each_figure_of_the_device() {
    let gains = |tool: T, device, scale| {
        let mut rig = Rig::new();
        let def = CouplerDef::new(rig.add(lump(tool, 1e-4))).device(device).scale(scale);
        let coupler = Coupler::new(&rig, &def).unwrap();
        v(coupler.stiffness(), coupler.damping(), 0.0)
    };
    let critical = |k: T, a: T, b: T| v(k, 2.0 * (k * a * b / (a + b)).sqrt(), 0.0);
    assert_at(gains(1.0, HapticDevice::new(1.0, 3.0, 1e4), 1.0), v(1000.0, 1.0, 0.0), 1e-2);
    assert_at(gains(1.0, HapticDevice::new(1.0, 3.0, 1e4), 2.0), v(500.0, 0.5, 0.0), 1e-2);
    assert_at(gains(1.0, HapticDevice::new(1.0, 3.0, 400.0), 1.0), v(400.0, 2.2, 0.0), 1e-2);
    for (tool, device) in [(0.004, 1.0), (1.0, 0.004)] {
        let got = gains(tool, HapticDevice::new(device, 30.0, 1e4), 1.0);
        assert_at(got, critical(250.0, tool, device), 1e-2);
    }
}

#[test]
fn bad_settings_and_samples_are_refused_by_name() {
    let mut rig = Rig::new();
    let (_, def) = tool(&mut rig);
    for (bad, name) in [
        (CouplerDef::new(GROUND), "tool"),
        (def.stiffness(-1.0), "stiffness"),
        (def.angular_damping(T::NAN), "angular_damping"),
        (def.device(HapticDevice::new(0.1, 5.0, 999.0)), "stiffness"),
        (def.device(HapticDevice::new(0.1, 0.0, 2000.0)), "device damping"),
        (def.max_force(0.0), "max_force"),
        (def.scale(0.0), "scale"),
        (def.period(Time::ZERO), "period"),
        (def.at([T::NAN; 3]), "point"),
        (def.offset(Pose::at([T::INFINITY; 3])), "offset"),
    ] {
        assert_eq!(refused(Coupler::new(&rig, &bad)), name);
    }
    let mut coupler = Coupler::new(&rig, &def).unwrap();
    coupler.set_device_position(V::x(), O).unwrap();
    assert!(coupler.set_device_position([T::NAN; 3], O).is_err());
    assert_eq!(refused(coupler.set_device_position(O, [T::NAN; 3])), "velocity");
    assert_eq!(coupler.hand().position, V::x());
}

#[test]
fn restored_coupler_carries_on_with_the_same_bits() {
    let run = |swap: bool| {
        let mut rig = Rig::new();
        let def = tool(&mut rig).1.engage_time(Time::from_millis(100));
        let mut coupler = Coupler::new(&rig, &def).unwrap();
        coupler.set_device(Pose::new(V::x(), frames()[2]), Twist::new(V::y(), V::z())).unwrap();
        let wrenches = (0..60).map(|step| {
            rig.step_with(STEP, &mut coupler).unwrap();
            if swap && step == 30 {
                let (mut integers, mut reals) = ([0; 16], [0.0; 40]);
                let mut buffer = StateBuffer::new(&mut integers, &mut reals);
                buffer.save(&coupler).unwrap();
                coupler = Coupler::new(&rig, &def).unwrap();
                buffer.reader().restore(&mut coupler).unwrap();
            }
            coupler.wrench(&rig)
        });
        Vec::from_iter(wrenches)
    };
    assert_eq!(run(true), run(false));
}

#[test]
fn tool_dragged_over_a_flat_mesh_feels_no_edges() {
    let shapes = [Shape::sphere(0.01), cube(0.02), Shape::capsule(0.005, 0.01)];
    for (frame, heading) in frames().into_iter().zip([V::x(), v(0.6, 0.8, 0.0), v(-0.8, 0.6, 0.0)])
    {
        for (index, shape) in shapes.into_iter().chain([Shape::cylinder(0.01, 0.02)]).enumerate() {
            for (friction, speed) in [(0.0, 0.3), (0.3, 0.1)] {
                let mut stage = Stage::empty(frame, O, rough(friction));
                stage.scenery(tiles(0.3, 12), Pose::IDENTITY);
                let body = stage.put(shape, 0.05, v(0.0, 0.0, 0.01));
                let def = CouplerDef::new(body).stiffness(1000.0).offset(Pose::new(O, frame));
                let def = def.angular_stiffness(5.0).engage_time(Time::ZERO);
                let mut coupler = Coupler::new(&stage, &def).unwrap();
                coupler.set_device_position([0.0, 0.0, 0.008], heading * speed).unwrap();
                for step in 0..400 {
                    stage.step_with(STEP, &mut coupler).unwrap();
                    let off = coupler.wrench(&stage).force - (V::z() - heading * friction) * 2.0;
                    assert!(step < 100 || off.norm() < 0.01, "shape {index}, step {step}: {off:?}");
                }
            }
        }
    }
}
