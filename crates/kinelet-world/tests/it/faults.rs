//! Steps that fail: what they name, what they keep, and how a run goes on.

use kinelet_state::NumericState;

use super::rig::*;
use super::rigging::*;

/// A swinging arm and a free body, cut into substeps.
fn scene() -> (Rig, BodyHandle) {
    let mut rig = Rig::new();
    rig.set_settings(Settings::new().substeps(3)).unwrap();
    let joints = rig.arm(&[O, v(0.2, 0.0, 0.0), v(0.4, 0.1, 0.0)], 1.0, V::y()).1;
    rig.j_mut(joints[1]).set_friction(0.05).unwrap();
    let free = rig.add(rod(O, v(0.1, 0.0, 0.0), 1e-3));
    rig.run(50);
    (rig, free)
}

/// Checks that a step of `rig` has just failed cleanly, and that the run then goes on as if it
/// had never been tried.
fn assert_held_then_resumes(mut rig: Rig, fault: Fault) {
    let mut untouched = scene().0;
    for _ in 0..2 {
        assert_eq!((rig.time(), rig.hash()), (untouched.time(), untouched.hash()));
        assert_eq!(rig.fault(), Some(fault));
        assert_eq!(rig.step(STEP), Err(fault));
    }
    let (link, _) = rig.bodies().next().unwrap();
    rig.b_mut(link).apply_force([0.0, 0.0, 100.0]).unwrap();
    rig.clear_fault();
    rig.run(50);
    untouched.run(50);
    for (handle, body) in untouched.bodies() {
        assert_at(rig.b(handle).center_of_mass(), body.center_of_mass(), 1e-6);
    }
}

#[test]
fn overflow_names_the_body_and_keeps_the_last_good_state() {
    let (mut rig, free) = scene();
    rig.b_mut(free).apply_force([T::MAX, 0.0, 0.0]).unwrap();
    let fault = rig.step(STEP).unwrap_err();
    assert!(matches!(fault, Fault::NotFinite { body, .. } if body == free));
    assert!(fault.to_string().starts_with("body 3: "));
    assert_held_then_resumes(rig, fault);
}

#[test]
fn spin_too_fast_for_the_step_is_a_fault() {
    let (mut rig, free) = scene();
    rig.b_mut(free).apply_torque([0.0, 4e4, 0.0]).unwrap();
    let fault = rig.step(STEP).unwrap_err();
    assert!(matches!(fault, Fault::TooFast { body, .. } if body == free));
    assert_held_then_resumes(rig, fault);
}

#[test]
fn step_that_would_pass_the_energy_limit_is_a_fault() {
    let (mut rig, free) = scene();
    let limit = rig.kinetic_energy() + rig.potential_energy() + 0.4;
    rig.set_energy_limit(limit).unwrap();
    // An impulse of 0.032 N·s gives a gram 0.512 J.
    rig.b_mut(free).apply_force([32.0, 0.0, 0.0]).unwrap();
    let fault = rig.step(STEP).unwrap_err();
    let Fault::Energy { energy, limit: stated, .. } = fault else { panic!("{fault}") };
    assert_near((energy - stated) as T, 0.112, 1e-3);
    assert_eq!(rig.energy_limit(), limit);
    assert_held_then_resumes(rig, fault);
}

#[test]
fn energy_limit_is_a_number_or_infinity_for_none() {
    let (mut rig, _) = scene();
    assert_eq!(refused(rig.set_energy_limit(T::NAN)), "energy_limit");
    rig.set_energy_limit(-1e3).unwrap();
    rig.set_energy_limit(T::INFINITY).unwrap();
    rig.run(1);
    assert_eq!(rig.energy_limit(), T::INFINITY);
}

#[test]
fn robot_joint_may_slide_at_any_speed_but_not_swing_a_weight_faster_than_the_cap_follows() {
    let (hinge, slider) = (LinkJointDef::continuous, LinkJointDef::slider);
    let axis = [0.0, 0.0, 1.0];
    for (joint, travel, faults) in [
        (hinge("j", axis), 100.0, false),
        (hinge("j", axis), -150.0, true),
        (slider("j", axis), 150.0, false),
    ] {
        let inertia = Inertia::new(1.0, V::x() * 0.1, [0.1, 0.1, 0.1, 0.0, 0.0, 0.0]);
        let model = model(&[Link::new("wheel", joint).inertia(inertia)]);
        let mut rig = Rig::with(ROOMY.robot(&model));
        rig.set_settings(Settings::new().max_substeps(256)).unwrap();
        let robot = rig.add_robot(&RobotDef::new(model)).unwrap();
        rig.robot_mut(robot).unwrap().set_state(&[0.0], &[travel / H]).unwrap();
        let outcome = rig.step(STEP);
        assert_eq!(matches!(outcome, Err(Fault::RobotTooFast { .. })), faults, "{outcome:?}");
        assert_eq!(outcome.err().and_then(|fault| fault.robot()), faults.then_some(robot));
    }
}

#[test]
fn ball_may_spin_at_any_speed_and_a_hinge_counts_its_turns() {
    for (jointed, turn) in [(false, 3.5), (true, 2.5), (true, 3.5), (true, -100.0)] {
        let mut rig = Rig::with(ROOMY);
        let ball = rig.add(BodyDef::dynamic(MassProperties::from_moments(1.0, [0.1; 3]).unwrap()));
        let hinge = jointed.then(|| rig.join(JointDef::hinge(GROUND, ball, O, V::z())));
        rig.b_mut(ball).set_velocity(Twist::new(O, V::z() * (turn / H))).unwrap();
        assert_eq!(rig.step(STEP).unwrap().substeps, 1);
        hinge.into_iter().for_each(|hinge| assert_near(rig.j(hinge).position(), turn, 1e-4));
    }
}

/// Pushes with NaN once the clock has passed `after`.
struct Spoiler {
    body: BodyHandle,
    after: Time,
}

impl NumericState<T> for Spoiler {}

impl Component<T> for Spoiler {
    fn apply_forces(&mut self, forces: &mut Forces<'_, '_, T>) {
        let push = if forces.start() > self.after { T::NAN } else { 1.0 };
        forces.apply_force(self.body, [push; 3]);
    }
}

#[test]
fn fault_in_a_later_substep_undoes_the_earlier_ones() {
    let (mut rig, body) = scene();
    let mut spoiler = Spoiler { body, after: rig.time() + Time::from_micros(500) };
    let fault = rig.step_with(STEP, &mut spoiler).unwrap_err();
    assert!(matches!(fault, Fault::Component(Error::Invalid { parameter: "force", .. })));
    assert_held_then_resumes(rig, fault);
}

/// Asks for one lent row, or for one implicit load.
struct Greedy(BodyHandle, Pool);

impl NumericState<T> for Greedy {}

impl Component<T> for Greedy {
    fn apply_forces(&mut self, forces: &mut Forces<'_, '_, T>) {
        if self.1 == Pool::ImplicitBodies {
            forces.implicit_load(self.0);
        }
    }

    fn add_rows(&mut self, constraints: &mut Constraints<'_, '_, T>) {
        if self.1 == Pool::LentRows {
            constraints.add(&RowDef::along(self.0, V::z(), O));
        }
    }
}

#[test]
fn pool_that_fills_in_a_step_gives_the_size_needed() {
    for pool in [Pool::LentRows, Pool::ImplicitBodies] {
        let step = |size| {
            let mut rig = Rig::with(Capacity::new().bodies(3).with(pool, size));
            let mut components = [0; 3].map(|_| Greedy(rig.add(lump(1.0, 1.0)), pool));
            rig.step_with(STEP, &mut components)
        };
        let Err(Fault::Component(Error::Full { pool: full, needed, .. })) = step(1) else {
            panic!("three fitted in one");
        };
        assert_eq!((full, needed), (pool, 3));
        assert!(step(needed).is_ok());
    }
}

#[test]
fn joints_pulled_apart_fault_before_the_gap_passes_its_limit() {
    let mut rig = Rig::weightless();
    let hand = rig.add(BodyDef::kinematic().velocity([0.1, 0.0, 0.0]));
    let link = rig.add(lump(1.0, 1e-3));
    let joints = [GROUND, hand].map(|end| rig.join(JointDef::ball(end, link, O)));
    let fault = (0..1000).find_map(|_| rig.step(STEP).err()).unwrap();
    let Fault::Gap { joint, gap, limit, .. } = fault else { panic!("{fault}") };
    assert!(joints.contains(&joint) && gap > limit);
    assert!(rig.widest_gap() <= limit as T);
    assert_near(rig.b(hand).pose().position.x, 0.1 * rig.time().seconds::<T>(), 1e-7);

    rig.j_mut(joints[1]).set_enabled(false);
    rig.clear_fault();
    rig.run(10);
    assert!(rig.j(joints[0]).gap() < 1e-6);
}

#[test]
fn spring_reads_no_tension_from_a_step_that_failed() {
    for stiffness in [10.0, 1e7] {
        let mut rig = Rig::new();
        let bob = rig.add(lump(1.0, 1e-3).position(-V::z()));
        let spring = rig.add_spring(&SpringDef::new(GROUND, O, bob, O, stiffness)).unwrap();
        rig.run(10);
        assert!(rig.spring(spring).unwrap().tension() > 0.0);
        rig.set_energy_limit(-1e3).unwrap();
        assert!(rig.step(STEP).is_err());
        assert_eq!(rig.spring(spring).unwrap().tension(), 0.0);
    }
}
