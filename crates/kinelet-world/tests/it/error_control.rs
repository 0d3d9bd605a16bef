//! Light links under heavy loads, which make the step halve itself.

use super::rig::*;

/// Ten links of 0.1 m and 0.1 kg on ball joints, level, but with `load` kg as the last.
fn chain(load: T, settings: Settings<T>) -> Rig {
    let mut rig = Rig::new();
    rig.set_settings(settings).unwrap();
    let mut parent = GROUND;
    for k in 0..10 {
        let from = V::x() * 0.1 * k as T;
        let link = rig.add(rod(from, from + V::x() * 0.1, if k == 9 { load } else { 0.1 }));
        rig.join(JointDef::ball(parent, link, from));
        parent = link;
    }
    rig
}

/// Steps, and gives the widest gap, the largest change in energy, and the most substeps in a step.
fn watch(rig: &mut Rig, steps: usize) -> (T, T, u32) {
    let (first, mut gap, mut change, mut most) = (rig.energy(), 0.0 as T, 0.0 as T, 0);
    for _ in 0..steps {
        most = most.max(rig.step(STEP).unwrap().substeps);
        (gap, change) = (gap.max(rig.widest_gap()), change.max((rig.energy() - first).abs()));
    }
    (gap, change, most)
}

#[test]
fn chain_under_a_thousand_times_its_links_takes_substeps_and_keeps_its_energy() {
    let (gap, change, most) = watch(&mut chain(100.0, Settings::new()), 1000);
    assert!(most > 1);
    assert!(gap < 1e-6, "{gap}");
    assert!(change < 2e-4 * 100.0 * G * 0.95, "{change}");
}

/// A `load` that can fall by 0.75 m, and hangs askew from two rods of the mass `link` by ball joints.
fn flail(link: T, load: T) -> Rig {
    let points = [O, v(0.33, -0.08, -0.21), v(0.23, 0.31, -0.18), v(0.57, 0.46, -0.33)];
    let (mut rig, mut parent) = (Rig::new(), GROUND);
    for (ends, mass) in points.windows(2).zip([link, link, load]) {
        let next = rig.add(rod(ends[0], ends[1], mass));
        rig.join(JointDef::ball(parent, next, ends[0]));
        parent = next;
    }
    rig
}

#[test]
fn load_that_keeps_snapping_its_light_chain_taut_keeps_its_energy() {
    for (link, load) in [(0.1, 10.0), (0.01, 10.0), (0.01, 100.0)] {
        let change = watch(&mut flail(link, load), 3000).1 / (load * G * 0.75);
        assert!(change < 0.012, "{link} {load} {change}");
    }
}

#[test]
fn slider_crank_that_stalls_against_a_spring_needs_few_substeps() {
    let mut rig = Rig::new();
    let pin = v(0.25, 0.0, 0.0);
    let (links, joints) = rig.arm(&[O, v(0.05, 0.0, 0.0), pin], 0.3, V::y());
    let piston = rig.add(lump(1.0, 3e-4).position(pin));
    rig.join(JointDef::hinge(links[1], piston, pin, V::y()));
    rig.join(JointDef::slider(GROUND, piston, pin, V::x()));
    let spring = SpringDef::new(GROUND, pin * 2.0, piston, O, 2e4).rest_length(0.25).damping(5.0);
    rig.add_spring(&spring).unwrap();
    rig.j_mut(joints[0]).set_motor(Motor::velocity(20.0, 50.0)).unwrap();
    let substeps: u32 = (0..1000).map(|_| rig.step(STEP).unwrap().substeps).sum();
    assert!(substeps < 4000, "{substeps}");
}

#[test]
fn energy_that_drains_away_with_no_tolerance_to_tighten_is_reported() {
    let mut rig = flail(0.01, 10.0);
    rig.set_settings(Settings::new().step_tolerance(1e6)).unwrap();
    let first = rig.energy();
    let loss = |rig: &Rig| (first - rig.energy()) / (10.0 * G * 0.75);
    while rig.step(STEP).unwrap().unconverged == 0 {
        assert!(loss(&rig) < 0.1 && rig.time() < Time::from_millis(5000));
    }
    assert!(loss(&rig) > 0.02);
}

#[test]
fn chain_that_falls_gently_takes_one_substep() {
    assert_eq!(watch(&mut chain(0.1, Settings::new()), 300).2, 1);
}

#[test]
fn heavy_chain_swings_as_it_does_with_many_substeps() {
    let [coarse, fine] = [1, 16].map(|substeps| {
        let mut rig = chain(100.0, Settings::new().substeps(substeps));
        rig.run(900);
        rig.bodies().last().unwrap().1.center_of_mass()
    });
    assert_at(coarse, fine, 5e-3);
}

#[test]
fn tonne_hangs_from_a_gram_and_its_joints_bear_its_weight() {
    let mut rig = Rig::new();
    let link = rig.add(rod(O, v(0.0, 0.0, -0.02), 1e-3));
    let load = rig.add(lump(1e3, 10.0).position(v(0.0, 0.0, -0.3)).velocity(V::x() * 1e-3));
    let top = rig.join(JointDef::ball(GROUND, link, O));
    rig.join(JointDef::ball(link, load, v(0.0, 0.0, -0.02)));
    rig.run(1000);
    assert!(rig.widest_gap() < 1e-6);
    // A ratio of a million leaves `f32` few digits for the force.
    assert_near(rig.j(top).reaction().force.norm(), 1e3 * G, tolerance(2e-2, 1e-3) * 1e3 * G);
}

#[test]
fn fast_linkage_that_starts_with_a_jerk_keeps_its_energy() {
    let mut rig = Rig::new();
    let pivots = [O, v(0.1, 0.0, 0.0), v(0.3, 0.0, 0.25), v(0.4, 0.0, 0.0)];
    let links = rig.arm(&pivots, 0.1, V::y()).0;
    rig.join(JointDef::hinge(GROUND, links[2], pivots[3], V::y()));
    let flywheel = rig.add(lump(1.0, 0.02).angular_velocity(V::y() * 250.0));
    rig.join(JointDef::fixed(links[0], flywheel, O));
    rig.run(2);
    let kinetic = rig.kinetic_energy();
    assert!(watch(&mut rig, 500).1 < 0.002 * kinetic);
}

#[test]
fn world_with_halved_steps_is_rolled_back_bit_for_bit() {
    let mut rig = chain(100.0, Settings::new());
    assert!((0..1000).any(|_| rig.step(STEP).unwrap().substeps > 1));
    let size = SnapshotSize::new(&rig.capacity());
    let mut snapshot = Snapshot::new(vec![Word::UNINIT; size.words::<T>()].leak(), size).unwrap();
    snapshot.save(&rig, &()).unwrap();
    let [first, second] = [0; 2].map(|_| {
        assert!(!snapshot.restore(&mut rig, &mut ()).unwrap().caches_dropped);
        assert!(watch(&mut rig, 30).2 > 1);
        rig.hash()
    });
    assert_eq!(first, second);
}

#[test]
fn whip_beyond_the_cap_on_substeps_is_a_fault_that_keeps_the_last_state() {
    let run = |most| {
        let mut rig = chain(100.0, Settings::new().max_substeps(most));
        let first = rig.energy();
        let outcome = (0..160).try_for_each(|_| rig.step(Time::from_millis(5)).map(drop));
        (outcome, (rig.energy() - first).abs() / (100.0 * G * 0.95))
    };
    let (outcome, change) = run(1);
    assert!(matches!(outcome, Err(Fault::TooFast { .. })) && change < 1e-3, "{outcome:?} {change}");
    let (outcome, change) = run(256);
    assert!(outcome.is_ok() && change < 1e-3, "{outcome:?} {change}");
}

#[test]
fn rotor_keeps_its_speed_under_steps_of_uneven_length() {
    for speed in [30.0, 300.0, 3000.0] {
        let mut rig = Rig::weightless();
        let rotor = rig.add(
            rod(O, V::x() * 0.05, 0.1)
                .velocity(V::y() * 0.025 * speed)
                .angular_velocity(V::z() * speed),
        );
        let shaft = rig.join(JointDef::hinge(GROUND, rotor, O, V::z()));
        for micros in [500, 1500].repeat(250) {
            rig.run_at(Time::from_micros(micros), 1);
        }
        assert_near(rig.j(shaft).velocity() / speed, 1.0, 1e-4);
        assert_near(rig.j(shaft).position() / speed, 0.5, 1e-4);
    }
}

#[test]
fn hook_turns_a_load_on_light_links_with_any_count_of_substeps() {
    let cuboid = |size, mass, at| {
        BodyDef::dynamic(MassProperties::from_mass(&Shape::cuboid(size), mass).unwrap())
            .position(at)
    };
    for substeps in [1, 4, 8] {
        let mut rig = Rig::new();
        rig.set_settings(Settings::new().substeps(substeps)).unwrap();
        let mut parent = rig.add(cuboid([0.05; 3], 1.0, O));
        let hook = rig.join(JointDef::hinge(GROUND, parent, O, V::z()));
        for k in 0..7 {
            let z = -0.03 * k as T;
            let link = rig.add(match k {
                6 => cuboid([0.2; 3], 50.0, v(0.002, 0.0, z - 0.1)),
                _ => cuboid([0.01, 0.01, 0.03], 0.02, v(0.0, 0.0, z - 0.015)),
            });
            rig.join(JointDef::hinge(parent, link, v(0.0, 0.0, z), V::y()));
            parent = link;
        }
        // A second at 1 rad/s², against the load's moment of m a² / 6.
        let torques = (0..1000).map(|step| {
            let t = step as T * H;
            let motor = Motor::position(0.5 * t * t, 50.0, 2.0, 1e3).with_velocity(t);
            rig.j_mut(hook).set_motor(motor).unwrap();
            rig.run(1);
            rig.j(hook).motor_force()
        });
        assert_near(torques.sum::<T>() / 1000.0 / (50.0 * 0.04 / 6.0), 1.0, 0.01);
    }
}

#[test]
fn fast_linkage_settles_on_one_substep_and_keeps_its_energy() {
    for speed in [250.0, 600.0] {
        // A slider-crank at its dead centre, where the rod turns about the slider.
        let (mut rig, [pin, end]) = (Rig::weightless(), [V::x() * 0.05, V::x() * 0.2]);
        let (links, _) = rig.arm(&[O, pin, end], 0.3, V::z());
        let slider = rig.add(lump(0.5, 1e-3).position(end));
        rig.join(JointDef::slider(GROUND, slider, end, V::x()));
        rig.join(JointDef::hinge(links[1], slider, end, V::z()));
        for (link, spin) in links.into_iter().zip([speed, -speed / 3.0]) {
            rig.b_mut(link)
                .set_velocity(Twist::new(V::y() * (speed * 0.025), V::z() * spin))
                .unwrap();
        }
        let start = rig.energy();
        rig.run(5000);
        assert_near(rig.energy(), start, 0.01 * start);
    }
}

#[test]
fn rotor_whose_angle_is_lost_in_rounding_is_a_fault() {
    let mut rig = Rig::weightless();
    let rotor = rig.add(lump(1.0, 1e-10));
    let shaft = rig.join(JointDef::hinge(GROUND, rotor, O, V::z()));
    rig.run(2);
    rig.j_mut(shaft).set_force(1e9).unwrap();
    assert!(rig.step(STEP).is_err());
    assert_near(rig.b(rotor).pose().rotation.norm(), 1.0, 1e-6);
}

#[test]
fn load_on_a_slider_that_snaps_a_loop_of_light_links_straight_gains_no_energy() {
    for link in [1e-1, 1e-2, 1e-3] {
        let (mut rig, pin) = (Rig::new(), v(0.0, 0.0, -0.1));
        let links = rig.arm(&[O, v(0.2, 0.0, -0.05), pin], link, V::y()).0;
        let load = rig.add(lump(10.0, 0.1).position(pin));
        rig.join(JointDef::slider(GROUND, load, pin, V::z()));
        rig.join(JointDef::hinge(links[1], load, pin, V::y()));
        // It falls by 0.31 m before the links are straight.
        let (start, in_play) = (rig.energy(), 10.0 * G * 0.31);
        for _ in 0..400 {
            rig.run(1);
            assert!(rig.energy() < start + 0.02 * in_play, "{link}: {}", rig.energy() - start);
            assert!(rig.widest_gap() < 1e-4, "{link}: {}", rig.widest_gap());
        }
    }
}
