//! Gears: trains, racks, moving carriers and long runs.

use super::rig::*;

fn shaft(rig: &mut Rig, on: BodyHandle, at: V, axis: V, moment: T) -> JointHandle {
    let wheel = rig.add(lump(1.0, moment).position(at));
    rig.join(JointDef::hinge(on, wheel, at, axis))
}

fn pair(rig: &mut Rig) -> [JointHandle; 2] {
    [O, V::x() * 0.3].map(|at| shaft(rig, GROUND, at, V::z(), 0.01))
}

#[test]
fn train_accelerates_with_its_reflected_inertia() {
    for ratios in [[-0.5, -0.25], [3.0, -2.0], [0.1, 0.1]] {
        let mut rig = Rig::new();
        let moments = [1e-3, 0.02, 0.5];
        let shafts = [0, 1, 2].map(|k| {
            shaft(&mut rig, GROUND, V::x() * 0.2 * k as T, frames()[k] * V::z(), moments[k])
        });
        let gears = [0, 1].map(|k| rig.join(JointDef::gear(shafts[k], shafts[k + 1], ratios[k])));
        let speeds: [T; 3] = [1.0, ratios[0], ratios[0] * ratios[1]];
        let inertia: T = (0..3).map(|k| moments[k] * speeds[k] * speeds[k]).sum();
        rig.j_mut(shafts[0]).set_force(4.0 * inertia).unwrap();
        rig.run(1000);
        for k in 0..3 {
            assert_near(rig.j(shafts[k]).velocity() / speeds[k], 4.0, tolerance(0.02, 1e-3));
        }
        assert_near(rig.j(shafts[2]).position(), speeds[2] * rig.j(shafts[0]).position(), 2e-5);
        let torque = frames()[2] * V::z() * moments[2] * speeds[2] * 4.0;
        assert_at(rig.j(gears[1]).reaction().torque, torque, tolerance(0.2, 1e-3));
        assert!(rig.widest_gap() < 1e-5);
    }
}

#[test]
fn rack_falls_against_the_inertia_of_its_pinion() {
    let mut rig = Rig::new();
    let pinion = shaft(&mut rig, GROUND, O, V::y(), 0.005);
    let rack = rig.add(lump(2.0, 0.01).position([0.05, 0.0, 0.0]));
    let rail = rig.join(JointDef::slider(GROUND, rack, [0.05, 0.0, 0.0], V::z()));
    let gear = rig.join(JointDef::gear(pinion, rail, -0.05));
    rig.run(500);
    // The pinion counts as I / r² = 2 kg.
    assert_near(rig.j(rail).velocity(), -G / 4.0, 2e-3);
    assert_near(rig.j(rail).position(), -0.05 * rig.j(pinion).position(), 1e-5);
    assert_at(rig.j(gear).reaction().force, V::z() * G, tolerance(0.3, 0.01));
}

#[test]
fn planet_rolls_round_a_fixed_sun() {
    let mut rig = Rig::weightless();
    let arm = shaft(&mut rig, GROUND, O, V::z(), 0.01);
    let carrier = rig.j(arm).bodies()[1];
    let planet = shaft(&mut rig, carrier, V::x() * 0.3, V::z(), 0.005);
    rig.join(JointDef::gear_teeth(arm, planet, 40, 20));
    rig.j_mut(arm).set_force(0.29).unwrap();
    rig.run(2000);
    // The planet turns three times as fast as the arm: 0.01 + 0.3² + 9 × 0.005 = 0.145 kg·m².
    assert_near(rig.j(arm).velocity(), 4.0, 5e-3);
    assert_near(rig.b(rig.j(planet).bodies()[1]).velocity().angular.z, 12.0, 0.02);
    assert_near(rig.j(planet).position(), 2.0 * rig.j(arm).position(), 2e-5);
}

#[test]
fn gearbox_on_a_free_carrier_keeps_its_angular_momentum() {
    let mut rig = Rig::weightless();
    let case = rig.add(lump(2.0, 0.05));
    let [a, b] = [0.01, 0.04].map(|moment| shaft(&mut rig, case, O, V::y(), moment));
    rig.join(JointDef::gear(a, b, -0.5));
    rig.j_mut(a).set_motor(Motor::velocity(10.0, 5.0)).unwrap();
    rig.run(500);
    // 0.1 Ω + 0.01 × 10 − 0.04 × 5 = 0.
    assert_at(rig.b(case).velocity().angular, V::y(), 1e-3);
}

#[test]
fn teeth_keep_their_phase_for_thousands_of_turns() {
    let mut rig = Rig::weightless();
    let [a, b] = pair(&mut rig);
    rig.j_mut(a).set_zero(JointCoordinate::from_turns(1_000_000, 0.0)).unwrap();
    let gear = rig.join(JointDef::gear_teeth(a, b, 17, -53));
    rig.j_mut(b).set_zero(JointCoordinate::from_turns(-1_000_000, 0.0)).unwrap();
    rig.j_mut(a).set_motor(Motor::velocity(900.0, 100.0)).unwrap();
    rig.run(20_000);
    rig.j_mut(a).set_motor(Motor::velocity(0.0, 100.0)).unwrap();
    rig.run(200);
    let [first, second] = [a, b].map(|joint| rig.j(joint).coordinate());
    assert!(first.turns() > 1_002_800);
    let turns = 17 * (first.turns() - 1_000_000) + 53 * (second.turns() + 1_000_000);
    let phase = turns as T * 2.0 * PI + 17.0 * first.rest() + 53.0 * second.rest();
    assert_near(phase / 53.0, 0.0, tolerance(5e-6, 1e-10));
    assert!(rig.j(gear).gap() < 1e-5);
}

#[test]
fn friction_and_limits_act_through_a_gear() {
    let mut rig = Rig::weightless();
    let [motor, output] = pair(&mut rig);
    rig.join(JointDef::gear(motor, output, 0.02));
    rig.j_mut(motor).set_friction(0.1).unwrap();
    rig.j_mut(output).set_limits(-1.0, 0.01).unwrap();
    rig.j_mut(output).set_force(4.5).unwrap();
    rig.run(500);
    assert_near(rig.j(motor).position(), 0.0, 1e-5);
    assert_near(rig.j(motor).friction_force(), -0.09, 1e-3);
    rig.j_mut(motor).set_force(1.0).unwrap();
    rig.run(500);
    assert_near(rig.j(output).position(), 0.01, 1e-6);
    assert_near(rig.j(motor).position(), 0.5, 1e-4);
}

#[test]
fn disabled_gear_meshes_again_where_its_joints_are() {
    let mut rig = Rig::weightless();
    let [a, b] = pair(&mut rig);
    let gear = rig.join(JointDef::gear(a, b, 1.0));
    rig.j_mut(gear).set_enabled(false);
    rig.j_mut(a).set_force(0.1).unwrap();
    rig.run(200);
    assert_eq!(rig.j(b).position(), 0.0);
    let lead = rig.j(a).position();
    rig.j_mut(a).set_force(0.0).unwrap();
    rig.j_mut(gear).set_enabled(true);
    rig.run(100);
    assert_near(rig.j(a).position() - rig.j(b).position(), lead, 1e-5);
    assert_near(rig.j(b).velocity(), 1.0, 1e-3);
}

#[test]
fn overloaded_gear_strips_and_a_geared_joint_cannot_be_removed() {
    let mut rig = Rig::weightless();
    let [a, b] = pair(&mut rig);
    assert_eq!(refused(rig.add_joint(&JointDef::gear(a, b, 0.0))), "ratio");
    assert_eq!(refused(rig.add_joint(&JointDef::gear_teeth(a, b, 3, 0))), "ratio");
    let gear = rig.join(JointDef::gear(a, b, 1.0).break_torque(0.5));
    for (torque, broken) in [(0.9, false), (1.1, true)] {
        rig.j_mut(a).set_force(torque).unwrap();
        rig.run(10);
        assert_eq!(rig.j(gear).is_broken(), broken);
    }
    assert_eq!(refused(rig.remove_joint(a)), "joint");
    rig.remove_joint(gear).unwrap();
    rig.remove_joint(a).unwrap();
}

#[test]
fn friction_on_both_sides_of_a_high_ratio_holds_its_load() {
    for ratio in [0.01, 0.002] {
        let mut rig = Rig::weightless();
        let motor = shaft(&mut rig, GROUND, O, V::z(), 1e-5);
        let output = shaft(&mut rig, GROUND, V::x(), V::z(), 0.2);
        rig.join(JointDef::gear(motor, output, ratio));
        rig.j_mut(motor).set_friction(0.01).unwrap();
        rig.j_mut(output).set_friction(0.01 / ratio).unwrap();
        rig.j_mut(motor).set_force(0.018).unwrap();
        rig.run(5000);
        assert_near(rig.j(motor).position() * ratio, 0.0, 1e-5);
    }
}
