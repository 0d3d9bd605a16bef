//! What acts on a robot's links: contact, joints, springs and forces.

use super::props::*;
use super::rig::*;
use super::rigging::*;

fn ball_on(cell: &mut Rig, body: BodyHandle, radius: T, friction: T) {
    let ball = ColliderDef::new(body, Shape::sphere(radius));
    cell.add_collider(&ball.material(rough(friction))).unwrap();
}

fn floor_at(cell: &mut Rig, frame: Rotation, z: T, material: Material<T>) {
    let floor = ColliderDef::new(GROUND, Shape::plane()).pose(Pose::new(frame * V::z() * z, frame));
    cell.add_collider(&floor.material(material)).unwrap();
}

#[test]
fn arm_falls_on_the_floor_and_rests_its_share_of_weight_there() {
    for frame in frames() {
        let mut cell = Cell::turned(pendulum(pitch("j")), frame);
        let tip = cell.link("tip");
        ball_on(&mut cell, tip, 0.02, 0.0);
        floor_at(&mut cell, frame, -0.12, rough(0.0));
        for _ in 0..400 {
            cell.run(1);
            assert!(cell.contact_depth(tip).unwrap() < 2e-5);
        }
        assert_near(cell.q(0), T::asin(0.2), 1e-5);
        assert_at(cell.contact_force(tip).unwrap(), frame * V::z() * G, 0.05);
    }
}

#[test]
fn floor_under_a_mimic_joint_and_limit_on_its_leader_bear_what_the_multiplier_says() {
    // Gravity drives the leader up with 2 G − G, since the follower falls twice as far.
    for (limit, rest, pressed, stopped) in [(1.0, 0.015, G / 2.0, 0.0), (0.01, 0.01, 0.0, -G)] {
        let up = |name| LinkJointDef::slider(name, [0.0, 0.0, 1.0]);
        let finger = |name, joint| Link::new(name, joint).inertia(blob(1.0, O, 0.01));
        let mut cell = Cell::new(model(&[
            Link::new("palm", LinkJointDef::fixed("wrist")),
            finger("left", up("lead").limits(-1.0, limit)).parent("palm"),
            finger("right", up("follow").mimic("lead", -2.0, 0.1)).parent("palm"),
        ]));
        let right = cell.link("right");
        ball_on(&mut cell, right, 0.02, 0.5);
        floor_at(&mut cell, frames()[0], 0.05, rough(0.5));
        cell.run(300);
        assert_near(cell.q(0), rest, 1e-5);
        assert_near(cell.contact_force(right).unwrap().z, pressed, 0.01);
        assert_near(cell.r().limit_force(0).unwrap(), stopped, 0.01);
    }
}

#[test]
fn links_asked_for_in_any_order_are_at_their_frames_and_are_made_once() {
    let arm = pendulum(pitch("j"));
    let mut rig = Rig::with(ROOMY.robot(&arm).robot(&arm));
    let robots =
        [O, V::y()].map(|at| rig.add_robot(&RobotDef::new(arm).mount(Pose::at(at))).unwrap());
    rig.run(100);
    let mut made = std::collections::HashMap::new();
    for (robot, frame) in [(1, 0), (0, 1), (0, 0), (1, 1), (1, 0), (0, 1), (0, 0)] {
        let id = kinelet_robot::FrameId::new(frame);
        let link = rig.add_link(robots[robot], id).unwrap();
        assert_eq!(*made.entry((robot, frame)).or_insert(link), link);
        // Setting the state places every link afresh.
        let (placed, state) = (rig.b(link).pose(), rig.robot(robots[robot]).unwrap());
        let (q, v) = ([state.position(0).unwrap()], [state.velocity(0).unwrap()]);
        rig.robot_mut(robots[robot]).unwrap().set_state(&q, &v).unwrap();
        assert_eq!(rig.b(link).pose(), placed);
    }
    assert_eq!(rig.bodies().count(), made.len());
}

#[test]
fn link_bounces_with_its_restitution() {
    let mut cell = Cell::new(pendulum(pitch("j")));
    cell.set_gravity(O).unwrap();
    let tip = cell.link("tip");
    ball_on(&mut cell, tip, 0.02, 0.0);
    floor_at(&mut cell, frames()[0], -0.0305, bouncy(0.6));
    cell.r_mut().set_state(&[0.0], &[2.0]).unwrap();
    cell.run(30);
    assert_near(cell.rate(0), -1.2, 1e-3);
}

#[test]
fn floating_robot_slides_and_rolls_as_a_free_body_does() {
    let ball = Link::new("ball", LinkJointDef::floating("free"));
    let mut cell = Cell::new(model(&[ball.inertia(blob(1.0, O, 0.4 * 0.01))]));
    let ball = cell.link("ball");
    ball_on(&mut cell, ball, 0.1, 0.3);
    floor_at(&mut cell, frames()[0], -0.1, rough(0.3));
    let q = [0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0];
    cell.r_mut().set_state(&q, &[0.6, 0.8, 0.0, 0.0, 0.0, 0.0]).unwrap();
    cell.run(1000);
    assert_at(cell.b(ball).velocity().linear, v(0.6, 0.8, 0.0) * 5.0 / 7.0, 7e-3);
    assert!(cell.contact_depth(ball).unwrap() < 2e-5);
}

#[test]
fn link_and_free_body_share_momentum_when_they_meet() {
    let cart = Link::new("cart", LinkJointDef::slider("j", [1.0, 0.0, 0.0]));
    let mut cell = Cell::new(model(&[cart.inertia(blob(3.0, O, 0.01))]));
    cell.set_gravity(O).unwrap();
    let cart = cell.link("cart");
    let ball = cell.add(lump(1.0, 0.01).position([-0.15, 0.0, 0.0]).velocity([2.0, 0.0, 0.0]));
    for body in [cart, ball] {
        ball_on(&mut cell, body, 0.05, 0.0);
    }
    cell.run(50);
    assert_near(cell.rate(0), 0.5, 1e-4);
    assert_near(cell.b(ball).velocity().linear.x, 0.5, 1e-4);
}

#[test]
fn links_of_one_robot_touch_only_if_asked() {
    let jaw = |name, x| {
        let slide = LinkJointDef::slider(name, [1.0, 0.0, 0.0]).at([x, 0.0, 0.0]);
        Link::new(name, slide).parent("palm").inertia(blob(1.0, O, 0.01))
    };
    let palm = Link::new("palm", LinkJointDef::fixed("wrist"));
    let model = model(&[palm, jaw("left", -0.1), jaw("right", 0.1)]);
    for collide in [false, true] {
        let mut rig = Rig::with(STAGE.robot(&model));
        let handle = rig.add_robot(&RobotDef::new(model).self_collision(collide)).unwrap();
        let mut cell = Cell { rig, handle };
        for name in ["palm", "left", "right"] {
            let link = cell.link(name);
            ball_on(&mut cell, link, 0.02, 0.0);
        }
        cell.r_mut().set_torques(&[1.0, -1.0]).unwrap();
        cell.run(600);
        assert_near(cell.q(0), if collide { 0.08 } else { 0.18 }, 1e-3);
    }
}

/// A five-bar whose two arms meet at the top, in the plane y = 0 of `frame`: as a robot with one
/// closing hinge, and as bodies alone. Also each one's left forearm.
fn five_bars(frame: Rotation) -> (Cell, Rig, [BodyHandle; 2]) {
    let top = v(0.0, 0.0, 0.3);
    let (mut twin, mut forearms) = (Rig::new(), Vec::new());
    let mut links = vec![Link::new("base", LinkJointDef::fixed("mount"))];
    for (side, [upper, lower]) in [(-1.0, ["a", "b"]), (1.0, ["c", "d"])] {
        let (hip, knee) = (v(0.05 * side, 0.0, 0.0), v(0.15 * side, 0.0, 0.12));
        let mut parent = (GROUND, "base", O);
        for (name, from, to) in [(upper, hip, knee), (lower, knee, top)] {
            let link = Link::new(name, pitch(name).at((from - parent.2).into())).parent(parent.1);
            links.push(link.inertia(blob(0.2, (to - from) / 2.0, 5e-4)));
            let body = twin.add(lump(0.2, 5e-4).position(frame * (from + to) / 2.0));
            twin.join(JointDef::hinge(parent.0, body, frame * from, frame * V::y()));
            parent = (body, name, from);
        }
        forearms.push(parent.0);
    }
    let mut cell = Cell::turned(model(&links), frame);
    let [left, right] = ["b", "d"].map(|name| cell.link(name));
    cell.join(JointDef::hinge(left, right, frame * top, frame * V::y()));
    twin.join(JointDef::hinge(forearms[0], forearms[1], frame * top, frame * V::y()));
    for rig in [&mut cell.rig, &mut twin] {
        rig.set_gravity(frame * v(3.0, 2.0, 9.0)).unwrap();
    }
    (cell, twin, [left, forearms[0]])
}

#[test]
fn five_bar_closed_by_a_joint_moves_as_its_bodies_do_in_any_plane() {
    for frame in frames() {
        let (mut cell, ..) = five_bars(frame);
        let mut scratch = vec![0.0; cell.mobility_scratch_len()];
        let mobility = cell.mobility(&mut scratch).unwrap();
        assert_eq!(
            (mobility.degrees_of_freedom, mobility.rows, mobility.redundant_rows),
            (2, 5, 3)
        );
        let apart = |micros: u64| {
            let (mut cell, mut twin, [link, body]) = five_bars(frame);
            for _ in 0..300_000 / micros {
                cell.run_at(Time::from_micros(micros), 1);
                twin.run_at(Time::from_micros(micros), 1);
                assert!(cell.widest_gap() < 2e-6, "{}", cell.widest_gap());
            }
            (cell.b(link).point_position([0.075, 0.0, 0.09]) - twin.b(body).center_of_mass()).norm()
        };
        for micros in [1000, 250] {
            assert_near(apart(micros), 0.0, 2e-6);
        }
        cell.run(3000);
        assert!(cell.widest_gap() < 2e-6);
    }
}

#[test]
fn five_bar_is_held_by_its_two_motors() {
    for frame in frames() {
        let (mut cell, ..) = five_bars(frame);
        for hip in [0, 2] {
            cell.r_mut().set_motor(hip, Motor::velocity(0.0, 5.0)).unwrap();
        }
        cell.run(1000);
        cell.r().positions().for_each(|q| assert_near(q, 0.0, 1e-4));
    }
}

#[test]
fn body_tied_to_a_link_loads_it_until_the_joint_breaks() {
    for frame in frames() {
        let mut cell = Cell::turned(pendulum(pitch("j")), frame);
        cell.r_mut().set_motor(0, Motor::velocity(0.0, 100.0)).unwrap();
        let tip = cell.link("tip");
        let load = cell.add(lump(3.0, 0.01).position(frame * v(0.5, 0.0, -0.2)));
        let tie = cell.join(JointDef::ball(tip, load, frame * v(0.5, 0.0, 0.0)));
        assert_eq!(cell.mobility(&mut [0.0; 200]).unwrap().degrees_of_freedom, 4);
        cell.run(100);
        let handle = cell.handle;
        let torque = cell.mean(100, |rig| rig.robot(handle).unwrap().torques().sum());
        assert_near(torque, -LEVEL_TORQUE - 3.0 * G * 0.5, 0.05);
        assert_near(cell.mean(100, |rig| rig.j(tie).reaction().force.norm()), 3.0 * G, 0.1);
        cell.j_mut(tie).set_strength(2.0 * G, T::INFINITY).unwrap();
        cell.run(101);
        assert!(cell.j(tie).is_broken());
        assert_near(cell.b(load).velocity().linear.norm(), G * 0.1, 0.02);
    }
}

#[test]
fn body_welded_to_a_link_swings_as_a_payload_does() {
    let model = pendulum(pitch("j"));
    let (mut welded, mut loaded) = (Cell::new(model), Cell::new(model));
    let (tip, offset) = (welded.link("tip"), v(0.05, 0.02, -0.03));
    let load = welded.add(lump(1.5, 0.02).position(v(0.5, 0.0, 0.0) + offset));
    welded.join(JointDef::fixed(load, tip, [0.5, 0.0, 0.0]));
    let payload = (model.find_frame("tip").unwrap(), blob(1.5, offset, 0.02));
    loaded.r_mut().set_payload(Some(payload)).unwrap();
    welded.run(1000);
    loaded.run(1000);
    assert_near(welded.q(0), loaded.q(0), 5e-3);
    assert!(welded.widest_gap() < 2e-6);
}

#[test]
fn motor_and_limit_of_a_joint_on_a_link_act_on_both_sides() {
    let mut cell = Cell::new(pendulum(pitch("j")));
    cell.set_gravity(O).unwrap();
    let (arm, wheel) = (cell.link("arm"), cell.add(lump(1.0, SWING_INERTIA)));
    let axle = JointDef::hinge(arm, wheel, O, V::y()).limits(-1.0, 0.5);
    let axle = cell.join(axle.motor(Motor::velocity(2.0, 20.0)));
    cell.run(100);
    assert_near(cell.rate(0), -1.0, 1e-3);
    cell.run(400);
    assert_near(cell.j(axle).position(), 0.5, 1e-4);
    assert_near(cell.q(0), -0.25, 1e-3);
}

#[test]
fn spring_holds_a_link_up_however_stiff_it_is() {
    for (stiffness, damping) in [(2e3, 60.0), (1e7, 0.0)] {
        let mut cell = Cell::new(pendulum(pitch("j")));
        let tip = cell.link("tip");
        let spring = SpringDef::new(GROUND, [0.5, 0.0, 0.5], tip, O, stiffness).damping(damping);
        let spring = cell.add_spring(&spring).unwrap();
        cell.run(1000);
        assert_near(cell.q(0) * 0.5, G / stiffness, 0.01 * G / stiffness + tolerance(1e-7, 0.0));
        assert_near(cell.mean(50, |rig| rig.spring(spring).unwrap().tension()), G, 0.1);
    }
}

#[test]
fn forces_on_a_link_reach_its_joints() {
    for frame in frames() {
        let mut cell = Cell::turned(pendulum(pitch("j")), frame);
        cell.set_settings(Settings::new().substeps(2)).unwrap();
        let (arm, tip) = (cell.link("arm"), cell.link("tip"));
        let lift = Wrench::new(frame * V::z() * G, O);
        let mut lent = ConstantForce::new(arm, lift).at([0.2, 0.0, 0.0]);
        for _ in 0..100 {
            cell.b_mut(tip).apply_force_at(lift.force, [-0.2, 0.0, 0.0]).unwrap();
            cell.step_with(STEP, &mut lent).unwrap();
        }
        assert_near(cell.rate(0), 0.0, 1e-4);
        cell.run(1);
        assert_near(cell.rate(0), LEVEL_TORQUE / SWING_INERTIA * H, 1e-4);
    }
}

#[test]
fn bodies_that_are_kept_for_links_take_less_memory_and_nothing_else() {
    let model = pendulum(pitch("j"));
    let any = Capacity::new().bodies(3).colliders(2).robot(&model);
    assert!(any.links(2).words::<T>() < any.words::<T>());

    let mut rig = Rig::with(any.links(2));
    let robot = rig.add_robot(&RobotDef::new(model)).unwrap();
    rig.add(lump(1.0, 1.0));
    let refused = rig.add_body(&lump(1.0, 1.0));
    assert!(matches!(refused, Err(Error::Full { pool: Pool::Bodies, needed: 4, .. })));
    for name in ["arm", "tip"] {
        rig.add_link(robot, model.find_frame(name).unwrap()).unwrap();
    }
    let needed = rig.capacity_needed();
    assert_eq!([Pool::Bodies, Pool::Links].map(|pool| needed.size(pool)), [3, 2]);
}
