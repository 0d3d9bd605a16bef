//! Which colliders meet, what is reported of them, and what happens when pools fill.

use super::props::*;
use super::rig::*;

fn events(stage: &mut Stage) -> Vec<ContactEvent> {
    std::iter::from_fn(|| stage.next_contact_event()).collect()
}

fn floor_with(capacity: Capacity) -> Stage {
    let mut stage =
        Stage { rig: Rig::with(capacity), frame: Rotation::identity(), material: rough(0.5) };
    stage.scenery(Shape::plane(), Pose::IDENTITY);
    stage
}

#[test]
fn colliders_meet_only_if_each_is_in_a_group_that_the_other_meets() {
    for (member_of, meets, held) in [(2, 1, true), (6, 9, true), (4, 1, false), (2, 2, false)] {
        let mut stage = Stage::floor(rough(0.5));
        let ball = stage.put(Shape::sphere(0.05), 1.0, v(0.0, 0.0, 0.05));
        let [floor, own] = [GROUND, ball].map(|body| stage.collider_of(body));
        stage.collider_mut(floor).unwrap().set_groups(1, 2);
        stage.collider_mut(own).unwrap().set_groups(member_of, meets);
        stage.run(100);
        assert_eq!(stage.position(ball).z > 0.049, held);
    }
}

#[test]
fn jointed_bodies_collide_only_if_asked_or_once_the_joint_is_off() {
    for (collide, enabled) in [(false, true), (true, true), (false, false)] {
        let mut stage = Stage::floor(rough(0.5));
        let low = stage.put(cube(0.1), 1.0, v(0.0, 0.0, 0.05));
        let high = stage.put(cube(0.05), 1.0, v(0.0, 0.0, 0.125));
        let joint = stage.join(JointDef::slider(low, high, O, V::z()).collide(collide));
        stage.j_mut(joint).set_enabled(enabled);
        stage.run(400);
        let height = if collide || !enabled { 0.125 } else { 0.025 };
        assert_near(stage.position(high).z, height, 1e-4);
    }
}

#[test]
fn joint_to_the_world_does_not_exempt_from_scenery() {
    let mut stage = Stage::floor(rough(0.5));
    let ball = stage.put(Shape::sphere(0.05), 1.0, v(0.0, 0.0, 0.06));
    stage.join(JointDef::slider(GROUND, ball, O, V::z()));
    stage.run(200);
    assert_near(stage.position(ball).z, 0.05, 1e-5);
}

#[test]
fn contact_reports_its_point_normal_depth_force_and_grip() {
    for frame in frames() {
        let mut stage = Stage::slope(frame, 0.0, rough(0.5).compliance(1e4, 200.0));
        stage.material = rough(0.5);
        let ball = stage.put(Shape::sphere(0.05), 2.0, v(0.3, 0.2, 0.05));
        stage.run(400);
        let [contact] = Vec::from_iter(stage.contacts())[..] else { panic!("not one contact") };
        assert_eq!(contact.bodies(), [GROUND, ball]);
        assert_eq!(contact.colliders(), [GROUND, ball].map(|body| stage.collider_of(body)));
        assert_near(contact.depth(), 2.0 * G / 1e4, 1e-6);
        assert_at(contact.point(), frame * v(0.3, 0.2, -2.0 * G / 1e4), 1e-5);
        assert_at(contact.normal(), frame * V::z(), 1e-6);
        assert_at(contact.force(), frame * V::z() * 2.0 * G, 0.01);
        assert_at(stage.force(GROUND), V::z() * -2.0 * G, 0.01);
        assert!(contact.is_stuck());

        stage.launch(ball, v(0.0, 1.0, 0.0), O);
        stage.run(5);
        assert!(!stage.contacts().next().unwrap().is_stuck());
        assert_at(stage.force(ball), v(0.0, -G, 2.0 * G), 0.02);
    }
}

#[test]
fn change_of_material_acts_on_bodies_that_already_touch() {
    let mut stage = Stage::floor(rough(0.4));
    let block = stage.put(cube(0.1), 1.0, v(0.0, 0.0, 0.05));
    let [floor, own] = [GROUND, block].map(|body| stage.collider_of(body));
    let slides_with = |stage: &mut Stage, friction: T| {
        stage.launch(block, v(1.0, 0.0, 0.0), O);
        stage.run(20);
        assert_near(stage.velocity(block).x, 1.0 - friction * G * 0.02, 1e-3);
    };
    slides_with(&mut stage, 0.4);
    stage.collider_mut(floor).unwrap().set_material(rough(0.1)).unwrap();
    slides_with(&mut stage, 0.2);
    stage.collider_mut(own).unwrap().set_material(rough(0.9)).unwrap();
    slides_with(&mut stage, 0.3);
    stage.set_pair_material(block, GROUND, rough(0.05)).unwrap();
    slides_with(&mut stage, 0.05);
    stage.set_pair_material(block, GROUND, None).unwrap();
    slides_with(&mut stage, 0.3);
    stage.remove_collider(floor).unwrap();
    stage.material = rough(0.4);
    stage.scenery(Shape::plane(), Pose::IDENTITY);
    slides_with(&mut stage, 0.6);
}

#[test]
fn fixed_body_collides_where_it_was_last_put() {
    let mut stage = Stage::floor(rough(0.5));
    let table = stage.add(BodyDef::fixed().position([5.0, 0.0, 0.1]));
    stage.clothe(table, cube(0.2));
    let ball = stage.put(Shape::sphere(0.05), 1.0, v(0.0, 0.0, 0.26));
    stage.run(1);
    for (x, height) in [(0.0, 0.25), (5.0, 0.05)] {
        stage.b_mut(table).set_pose(Pose::at([x, 0.0, 0.1])).unwrap();
        stage.run(400);
        assert_near(stage.position(ball).z, height, 1e-5);
    }
}

#[test]
fn corner_forces_of_a_box_balance_a_torque() {
    let mut stage = Stage::floor(rough(0.8));
    let block = stage.put(cube(0.1), 1.0, v(0.0, 0.0, 0.05));
    let torque = v(0.1, -0.2, 0.05);
    for _ in 0..100 {
        stage.b_mut(block).apply_torque(torque).unwrap();
        stage.run(1);
    }
    let center = stage.position(block);
    let moments = stage.contacts().map(|it| (it.point() - center).cross(&it.force()));
    assert_at(moments.sum(), -torque, 2e-3);
}

#[test]
fn landing_and_leaving_give_one_event_each() {
    let mut stage = Stage::floor(rough(0.5));
    let block = stage.put(cube(0.1), 1.0, v(0.0, 0.0, 0.05 + G * 0.0995 * 0.0995 / 2.0));
    stage.run(500);
    let [begin] = events(&mut stage)[..] else { panic!("not one event") };
    assert_eq!((begin.kind, begin.time), (ContactEventKind::Begin, Time::from_millis(100)));
    assert_eq!(begin.colliders, [GROUND, block].map(|body| stage.collider_of(body)));

    stage.launch(block, v(1.0, 0.5, 0.0), v(0.0, 0.0, 3.0));
    stage.run(500);
    assert_eq!(events(&mut stage), []);

    stage.launch(block, v(0.0, 0.0, 1.0), O);
    stage.run(20);
    let [end] = events(&mut stage)[..] else { panic!("not one event") };
    assert_eq!((end.kind, end.colliders), (ContactEventKind::End, begin.colliders));
}

#[test]
fn bounce_within_a_step_still_begins_and_ends() {
    let mut stage = Stage::floor(bouncy(0.9));
    stage.set_settings(Settings::new().substeps(4)).unwrap();
    let ball = stage.put(Shape::sphere(0.05), 1.0, v(0.0, 0.0, 0.0611));
    stage.launch(ball, v(0.0, 0.0, -5.0), O);
    stage.run(10);
    let kinds = Vec::from_iter(events(&mut stage).iter().map(|event| event.kind));
    assert_eq!(kinds, [ContactEventKind::Begin, ContactEventKind::End]);
}

#[test]
fn full_event_queue_keeps_the_oldest_and_counts_the_rest() {
    let mut stage = floor_with(STAGE.contact_events(2));
    let balls = [0.0, 1.0, 2.0, 3.0, 4.0]
        .map(|k| stage.put(Shape::sphere(0.05), 1.0, v(k, 0.0, 0.051 + 0.002 * k)));
    let dropped: u32 = (0..100).map(|_| stage.step(STEP).unwrap().dropped_events).sum();
    assert_eq!(dropped, 3);
    let kept = Vec::from_iter(events(&mut stage).iter().map(|event| event.colliders[1]));
    assert_eq!(kept, [balls[0], balls[1]].map(|ball| stage.collider_of(ball)));

    stage.launch(balls[4], V::z(), O);
    stage.run(10);
    assert_eq!(events(&mut stage).len(), 1);
}

#[test]
fn full_contact_pool_keeps_the_deepest_and_counts_the_rest() {
    for depths in [[1, 2, 3, 4, 5], [5, 4, 3, 2, 1], [3, 5, 1, 4, 2]] {
        let mut stage = floor_with(STAGE.contacts(2));
        for (k, depth) in depths.into_iter().enumerate() {
            stage.put(Shape::sphere(0.05), 1.0, v(k as T, 0.0, 0.05 - 1e-3 * depth as T));
        }
        assert_eq!(stage.step(STEP).unwrap().dropped_contacts, 3);
        let mut kept = Vec::from_iter(stage.contacts().map(|it| (it.depth() * 1e3).round() as i32));
        kept.sort();
        assert_eq!(kept, [4, 5]);
    }
}

#[test]
fn box_with_too_few_contact_points_still_stays_on_the_floor() {
    let mut stage = floor_with(STAGE.contacts(3));
    let block = stage.put(cube(0.1), 1.0, v(0.0, 0.0, 0.05));
    for _ in 0..1000 {
        assert_eq!(stage.step(STEP).unwrap().dropped_contacts, 1);
    }
    assert_at(stage.position(block), v(0.0, 0.0, 0.05), 1e-3);
}

#[test]
fn removing_a_support_between_steps_drops_what_it_held() {
    for whole_body in [false, true] {
        let mut stage = Stage::floor(rough(0.5));
        let low = stage.put(cube(0.1), 1.0, v(0.0, 0.0, 0.05));
        let high = stage.put(cube(0.1), 1.0, v(0.0, 0.0, 0.15));
        stage.set_pair_material(low, GROUND, rough(0.0)).unwrap();
        stage.run(50);
        let collider = stage.collider_of(low);
        if whole_body { stage.remove_body(low) } else { stage.remove_collider(collider) }.unwrap();
        assert_eq!(stage.contacts().count(), 0);
        assert_eq!(stage.remove_collider(collider), Err(Error::NoCollider(collider)));

        // What takes its slot inherits neither its forces nor its pair material.
        let heir = stage.put(cube(0.1), 1.0, v(1.0, 0.0, 0.05));
        stage.launch(heir, V::x(), O);
        stage.run(100);
        assert_near(stage.velocity(high).z, -G * 0.1, 1e-3);
        stage.run(300);
        assert_near(stage.position(high).z, 0.05, 1e-5);
        assert_at(stage.velocity(heir), O, 1e-4);
    }
}

#[test]
fn a_material_reads_back_as_it_was_given() {
    let mut stage = floor_with(STAGE);
    let body = stage.add(lump(1.0, 1.0));
    let given = bouncy(0.25).rolling_friction(0.01).spinning_friction(0.02).compliance(9.0, 3.0);
    let ball = stage.add_collider(&ColliderDef::new(body, Shape::sphere(0.1)).material(given));
    let read = stage.collider(ball.unwrap()).unwrap().material();
    assert_eq!(
        [read.get_friction().static_coefficient(), read.get_restitution().min()],
        [0.0, 0.25]
    );
    assert_eq!([read.get_rolling_friction(), read.get_spinning_friction()], [0.01, 0.02]);
    assert_eq!([read.get_compliance(), rough(0.5).get_compliance()], [Some((9.0, 3.0)), None]);
}

#[test]
fn bad_colliders_and_full_pools_are_refused() {
    let mut stage = floor_with(STAGE.colliders(2).pairs(0));
    let body = stage.add(lump(1.0, 1.0));
    let ball = ColliderDef::new(body, Shape::sphere(0.1));
    assert_eq!(refused(stage.add_collider(&ColliderDef::new(body, Shape::plane()))), "shape");
    let hollow = stage.add_collider(&ColliderDef::new(body, Shape::sphere(-1.0)));
    assert!(matches!(hollow, Err(Error::Shape(_))));
    for (material, name) in [
        (rough(0.5).compliance(0.0, 1.0), "stiffness"),
        (rough(0.5).compliance(1.0, -1.0), "damping"),
        (rough(0.5).rolling_friction(T::NAN), "rolling_friction"),
    ] {
        assert_eq!(refused(stage.add_collider(&ball.material(material))), name);
    }
    stage.add_collider(&ball).unwrap();
    let full = stage.add_collider(&ball);
    assert!(matches!(full, Err(Error::Full { pool: Pool::Colliders, needed: 3, .. })));
    let full = stage.set_pair_material(body, GROUND, rough(0.1));
    assert!(matches!(full, Err(Error::Full { pool: Pool::Pairs, needed: 1, .. })));
}
