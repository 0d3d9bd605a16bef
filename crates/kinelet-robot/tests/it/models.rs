//! A built model is the robot that was described.

use fastrand::Rng;
use kinelet_math::{Pose, Real, Vector3, direction, perpendiculars, rotation};
use kinelet_robot::*;

use crate::mechanisms::{Chain, rod};
use crate::random::*;

#[track_caller]
fn assert_same_pose<T: Real>(found: &Pose<T>, expected: &Pose<T>) {
    assert_close(found.position.as_slice(), expected.position.as_slice(), roundings::<T>(30.0));
    let [found, expected] = [found, expected].map(|pose| rotation::to_matrix(&pose.rotation));
    assert_close(found.as_slice(), expected.as_slice(), roundings::<T>(30.0));
}

fn torques<T: Real, const N: usize>(
    links: &[LinkDef<'static, T>],
    [q, v, a]: [[f64; N]; 3],
) -> [T; N] {
    let mut tau = [T::ZERO; N];
    robot(links).inverse_dynamics(&Loads::new(), &of(q), &of(v), &of(a), &mut tau).unwrap();
    tau
}

fn frames_and_masses_are_where_the_joints_put_them<T: Real>() {
    use LinkJointKind::*;
    for seed in 0..200 {
        let mut rng = Rng::with_seed(seed);
        let (mut links, mut poses, mut values, mut whole) =
            (vec![], Vec::<Pose<T>>::new(), vec![], Inertia::ZERO);
        for i in 0..6 {
            let kind = [Hinge, Continuous, Slider, Fixed, Planar, Floating][rng.usize(..6)];
            let axis =
                if rng.bool() { vector(&mut rng) } else { -Vector3::ith(rng.usize(..3), T::TWO) };
            let (origin, x, unit) =
                (pose(&mut rng), numbers::<T>(&mut rng, 3), direction(&axis).unwrap());
            let ((u, v), turn) =
                (perpendiculars(&unit), |angle| rotation::from_axis_angle(&unit, angle));
            let motion = match kind {
                Hinge | Continuous => Pose::new([T::ZERO; 3], turn(x[0])),
                Slider => Pose::at(unit * x[0]),
                Planar => Pose::new(u * x[0] + v * x[1], turn(x[2])),
                Floating => pose(&mut rng),
                _ => Pose::IDENTITY,
            };
            let joint = LinkJointDef::new(name("joint", i), kind, axis.into()).origin(origin);
            let joint = if kind.velocities() == 1 && rng.usize(..4) == 0 {
                joint.locked(x[0])
            } else {
                joint
            };
            let (parent, mass) = (rng.usize(..=i), inertia(&mut rng));
            let link = LinkDef::new(name("link", i), joint).inertia(mass);
            links.push(if parent < i { link.parent(name("link", parent)) } else { link });
            poses.push(poses.get(parent).copied().unwrap_or_default() * origin * motion);
            values.push((x, motion));
            whole = whole + mass.transformed(&poses[i]);
        }
        let mut robot = robot(&links);
        let (model, v) = (*robot.model(), vec![T::ZERO; robot.velocities()]);
        let mut q = vec![T::ZERO; robot.positions()];
        for (i, (x, motion)) in values.iter().enumerate() {
            match model.find_joint(name("joint", i)) {
                Some(joint) if joint.kind() == Floating => joint.set_pose(&mut q, motion).unwrap(),
                Some(joint) => joint.positions().zip(x).for_each(|(index, &x)| q[index] = x),
                None => {}
            }
        }
        for (i, expected) in poses.iter().enumerate() {
            assert_same_pose(
                &robot.frame_pose(model.find_frame(name("link", i)).unwrap(), &q).unwrap(),
                expected,
            );
        }
        let moving = robot.kinematics(&q, &v).unwrap().inertia(&Loads::new()).unwrap();
        assert_close(
            &(moving + *model.ground()).parameters(),
            &whole.parameters(),
            roundings::<T>(30.0),
        );
    }
}

fn a_double_pendulum_obeys_its_textbook_equations<T: Real>() {
    let (m1, m2, l1, l2, g) = (1.3, 0.7, 0.5, 0.4, 9.81);
    let hinge = LinkJointDef::continuous("", of([0.0, -2.0, 0.0]));
    let bob = |mass, length| Inertia::point(T::of(mass), of([length, 0.0, 0.0]));
    let links = [
        LinkDef::new("lower", hinge.at(of([l1, 0.0, 0.0]))).parent("upper").inertia(bob(m2, l2)),
        LinkDef::new("upper", hinge).inertia(bob(m1, l1)),
    ];
    let state @ [q, v, a] = [[0.4f64, -1.1], [1.5, 2.0], [-0.7, 0.9]];
    let (c, s) = (m2 * l1 * l2 * q[1].cos(), m2 * l1 * l2 * q[1].sin());
    let outer = m2 * l2 * l2 * (a[0] + a[1])
        + c * a[0]
        + s * v[0] * v[0]
        + m2 * g * l2 * (q[0] + q[1]).cos();
    let inner = outer + (m1 + m2) * l1 * (l1 * a[0] + g * q[0].cos()) + c * (a[0] + a[1])
        - s * (v[0] + v[1]).powi(2);
    assert_close(&torques(&links, state), &of([inner, outer]), roundings::<T>(10.0));
}

fn a_yawed_inertia_turns_with_its_frame<T: Real>() {
    let yaw = Pose::new([T::ZERO; 3], rotation::from_rpy([T::ZERO, T::ZERO, T::PI * T::HALF]));
    let inertia =
        Inertia::new(T::ONE, [T::ZERO; 3], of([1.0, 2.0, 3.0, 0.0, 0.0, 0.0])).transformed(&yaw);
    let link = LinkDef::new("link", LinkJointDef::hinge("", of([1.0, 0.0, 0.0]))).inertia(inertia);
    assert_close(&torques(&[link], [[0.0], [0.0], [1.0]]), &[T::TWO], roundings::<T>(4.0));
    assert!(
        inertia.is_physical()
            && !Inertia::new(T::ONE, [T::ZERO; 3], of([1.0, 1.0, 2.1, 0.0, 0.0, 0.0]))
                .is_physical()
    );
}

/// Three joints with rotors and losses in a row, the middle one changed by `change`.
fn three_links<T: Real>(
    change: impl Fn(LinkJointDef<'static, T>) -> LinkJointDef<'static, T>,
) -> Vec<LinkDef<'static, T>> {
    let mut rng = Rng::with_seed(9);
    let link = |i| {
        let joint =
            LinkJointDef::hinge(name("joint", i), vector(&mut rng).into()).origin(pose(&mut rng));
        let joint =
            joint.rotor_inertia(T::of(0.1 + i as f64)).damping(T::of(0.3)).friction(T::of(0.2));
        let link = LinkDef::new(name("link", i), if i == 1 { change(joint) } else { joint })
            .inertia(inertia(&mut rng));
        if i == 0 { link } else { link.parent(name("link", i - 1)) }
    };
    (0..3).map(link).collect()
}

fn a_locked_joint_is_one_held_still_and_the_others_keep_their_rotors<T: Real>() {
    let [first, _, last] = torques(
        &three_links::<T>(|joint| joint),
        [[0.3, 0.8, -0.5], [1.0, 0.0, 2.0], [-1.0, 0.0, 0.5]],
    );
    let locked = torques(
        &three_links(|joint| joint.locked(T::of(0.8))),
        [[0.3, -0.5], [1.0, 2.0], [-1.0, 0.5]],
    );
    assert_close(&locked, &[first, last], roundings::<T>(20.0));
}

fn a_mimic_joint_passes_its_torque_to_its_leader<T: Real>() {
    let [first, middle, last] = torques(
        &three_links::<T>(|joint| joint),
        [[0.3, 1.1, -0.5], [1.0, -4.0, 2.0], [-1.0, -1.0, 0.5]],
    );
    let links = three_links(|joint| joint.mimic("joint2", -T::TWO, T::of(0.1)));
    let found = torques(&links, [[0.3, -0.5], [1.0, 2.0], [-1.0, 0.5]]);
    assert_close(&found, &[first, last - T::TWO * middle], roundings::<T>(20.0));
}

fn a_child_with_no_mass_leaves_the_centre_of_mass_alone<T: Real>() {
    for mass in [0.0, 1e-16] {
        let child = LinkDef::new("child", LinkJointDef::fixed("").at(of([1.0, 2.0, 3.0])));
        let mut robot = robot(&[
            LinkDef::new("link", LinkJointDef::slider("", of([1.0, 0.0, 0.0])))
                .inertia(rod(1.0, 0.5)),
            child.parent("link").inertia(Inertia::point(T::of(mass), [T::ZERO; 3])),
        ]);
        let center = robot
            .kinematics(&[T::ZERO], &[T::ZERO])
            .unwrap()
            .center_of_mass(&Loads::new())
            .unwrap();
        assert_close(center.as_slice(), &of([0.25, 0.0, 0.0]), roundings::<T>(4.0));
    }
}

fn both_denavit_hartenberg_conventions_give_their_products<T: Real>() {
    let mut rng = Rng::with_seed(7);
    for convention in [DenavitHartenberg::Standard, DenavitHartenberg::Modified] {
        let (mut links, mut expected, q) = (vec![], Pose::IDENTITY, numbers::<T>(&mut rng, 4));
        for i in 0..4 {
            let ([a, alpha, d, theta], o) = ([(); 4].map(|()| number::<T>(&mut rng)), T::ZERO);
            let (kind, slide, turn) = if i == 2 {
                (LinkJointKind::Slider, q[i], o)
            } else {
                (LinkJointKind::Hinge, o, q[i])
            };
            let link = LinkDef::new(
                name("link", i),
                LinkJointDef::denavit_hartenberg("", kind, convention, a, alpha, d, theta),
            );
            links.push(if i == 0 { link } else { link.parent(name("link", i - 1)) });
            let [rx, rz] = [[alpha, o, o], [o, o, theta + turn]]
                .map(|rpy| Pose::new([o; 3], rotation::from_rpy(rpy)));
            let (tx, tz) = (Pose::at([a, o, o]), Pose::at([o, o, d + slide]));
            expected = expected
                * if convention == DenavitHartenberg::Standard {
                    rz * tz * tx * rx
                } else {
                    rx * tx * rz * tz
                };
        }
        assert_same_pose(&robot(&links).frame_pose(FrameId::new(3), &q).unwrap(), &expected);
    }
}

fn slow_motion_is_not_lost_far_from_zero<T: Real>() {
    let robot = robot::<T>(&[LinkDef::new("link", LinkJointDef::slider("", of([1.0, 0.0, 0.0])))]);
    let (mut q, mut remainder) = ([T::ONE], [T::ZERO]);
    for _ in 0..10_000 {
        robot
            .model()
            .integrate_compensated(&mut q, &mut remainder, &[T::of(5e-5)], T::of(1e-3))
            .unwrap();
    }
    assert_close(&q, &[T::of(1.0005)], roundings::<T>(2.0));
}

fn two_hinges_in_line_with_nothing_between_have_no_forward_dynamics<T: Real>() {
    let mut rng = Rng::with_seed(11);
    for _ in 0..200 {
        let hinge = LinkJointDef::hinge("", vector::<T>(&mut rng).into());
        let mut robot = robot(&[
            LinkDef::new("sleeve", hinge.origin(pose(&mut rng))),
            LinkDef::new("rotor", hinge).parent("sleeve").inertia(inertia(&mut rng)),
        ]);
        let [q, v, mut a] = state(robot.model(), &mut rng);
        let result = robot.forward_dynamics(&Loads::new(), &q, &v, &v, &mut a);
        assert_eq!(result, Err(RobotError::massless(0)));
    }
}

fn a_level_chain_of_a_thousand_links_falls_freely_away_from_its_pivot<T: Real>() {
    let hinge = LinkJointDef::hinge("", of([0.0, 1.0, 0.0])).at(of([0.1, 0.0, 0.0]));
    let link = |i| LinkDef::new(name("link", i), hinge).inertia(rod(0.1, 0.1));
    let links: Vec<_> = (0..1000)
        .map(|i| if i == 0 { link(i) } else { link(i).parent(name("link", i - 1)) })
        .collect();
    let (mut robot, rest, mut a) = (robot::<T>(&links), vec![T::ZERO; 1000], vec![T::ZERO; 1000]);
    robot.forward_dynamics(&Loads::new(), &rest, &rest, &rest, &mut a).unwrap();
    let far = robot.frame_motion(FrameId::new(30), &rest, &rest, Some(&a)).unwrap().acceleration;
    assert_close(far.linear.as_slice(), &of([0.0, 0.0, -9.81]), 1e-2);
}

both_precisions!(
    a_level_chain_of_a_thousand_links_falls_freely_away_from_its_pivot,
    two_hinges_in_line_with_nothing_between_have_no_forward_dynamics,
    frames_and_masses_are_where_the_joints_put_them,
    a_double_pendulum_obeys_its_textbook_equations,
    a_yawed_inertia_turns_with_its_frame,
    a_locked_joint_is_one_held_still_and_the_others_keep_their_rotors,
    a_mimic_joint_passes_its_torque_to_its_leader,
    a_child_with_no_mass_leaves_the_centre_of_mass_alone,
    both_denavit_hartenberg_conventions_give_their_products,
    slow_motion_is_not_lost_far_from_zero,
);

fn hinged(link: &'static str, parent: Option<&'static str>) -> LinkDef<'static, f64> {
    let link = LinkDef::new(link, LinkJointDef::hinge(link, [0.0, 0.0, 1.0]));
    parent.map_or(link, |parent| link.parent(parent))
}

#[test]
fn joints_go_depth_first_with_siblings_as_given() {
    let links = [
        ("toe", Some("right")),
        ("right", Some("hip")),
        ("left", Some("hip")),
        ("hip", None),
        ("door", None),
    ];
    let robot = robot(&links.map(|(link, parent)| hinged(link, parent)));
    let names: Vec<_> = robot.model().joints().iter().map(Joint::name).collect();
    assert_eq!(names, ["hip", "right", "toe", "left", "door"]);
}

#[test]
fn a_wrong_model_is_refused_by_name() {
    let (a, z) = (hinged("a", None), [0.0, 0.0, 1.0]);
    let b = |joint| LinkDef::new("b", joint);
    let j = LinkJointDef::hinge("j", z);
    let cases = [
        (hinged("a", None), r#"link "a" is defined twice"#),
        (b(LinkJointDef::fixed("a")), r#"joint "a" is defined twice"#),
        (hinged("b", Some("c")), r#"link "b": its parent "c" is missing"#),
        (hinged("b", Some("b")), r#"link "b": its parents form a cycle"#),
        (b(j).inertia(Inertia::point(-0.3, z)), r#"link "b": its mass"#),
        (b(LinkJointDef::hinge("j", [0.0; 3])), r#"joint "j": its axis"#),
        (b(j.limits(1.0, -1.0)), r#"joint "j": its lower limit"#),
        (b(j.damping(f64::NAN)), r#"joint "j": its damping"#),
        (b(j.at([f64::INFINITY; 3])), r#"joint "j": its origin"#),
        (b(j.mimic("k", 1.0, 0.0)), r#"joint "j": it mimics "k", which is missing"#),
        (b(j.mimic("j", 1.0, 0.0)), r#"joint "j": a mimic joint"#),
        (b(LinkJointDef::planar("j", z).mimic("a", 1.0, 0.0)), r#"joint "j": a mimic joint"#),
    ];
    for (link, message) in cases {
        let error =
            Model::build(&[a, link], memory(Model::words_for(&[a, link]))).unwrap_err().to_string();
        assert!(error.starts_with(message), "{error}");
    }
    let needed = Model::words_for(&[a]);
    let problem = Model::build(&[a], memory(needed - 1)).unwrap_err().problem;
    assert!(matches!(problem, ModelProblem::Memory { needed: asked, .. } if asked == needed));
}

#[test]
fn a_wrong_call_is_refused() {
    let (mut robot, loads) = (robot(&[hinged("a", None)]), Loads::new());
    let short = RobotError::length("v", 1, 0);
    assert_eq!(robot.inverse_dynamics(&loads, &[0.0], &[], &[0.0], &mut [0.0]), Err(short));
    assert_eq!(robot.mass_matrix(&loads, &[f64::NAN], &mut [0.0]), Err(RobotError::NotFinite));
    assert_eq!(robot.frame_pose(FrameId::new(1), &[0.0]), Err(RobotError::UnknownFrame));
    let massless = Err(RobotError::massless(0));
    assert_eq!(robot.forward_dynamics(&loads, &[0.0], &[0.0], &[1.0], &mut [0.0]), massless);
    let needed = Robot::words_for(robot.model());
    let small = Robot::new(*robot.model(), memory(needed - 1));
    assert!(matches!(small, Err(RobotError::Memory { needed: asked, .. }) if asked == needed));
}

#[test]
fn a_model_can_be_constant_data() {
    use kinelet_state::StaticBlock;
    const TILTED: Placement<f32> = Placement::from_parts([0.0; 3], None, [0.0, 1.0], [1.0, 0.0]);
    const BOB: Inertia<f32> =
        Inertia::from_parameters([2.0, 1.0, 0.0, 0.0, 0.0, 0.5, 0.5, 0.0, 0.0, 0.0]);
    static BODIES: [Body<f32>; 1] =
        [Body::from_parts(None, Freedom::Hinge, 0, 0, 1.0, TILTED, BOB)];
    static COORDINATES: [Coordinate<f32>; 1] =
        [Coordinate::from_parts(CoordinateKind::Angle, 0, [-1.0, 1.0, 2.0, 20.0], [0.0; 3])];
    static MODEL: Model<'_, f32> =
        match Model::from_parts(&BODIES, &COORDINATES, &[], &[], &Inertia::ZERO) {
            Ok(model) => model,
            Err(_) => panic!(),
        };
    static SCRATCH: StaticBlock<{ Robot::words_for(&MODEL) }> = StaticBlock::new();

    let (mut robot, mut tau) = (Robot::new(MODEL, SCRATCH.take().unwrap()).unwrap(), [0.0]);
    robot.gravity_torques(&Loads::new(), &[0.0], &mut tau).unwrap();
    assert_eq!(tau, [9.81]);
    assert!(Model::from_parts(&BODIES, &[], &[], &[], &Inertia::ZERO).is_err());

    const fn sendable<U: Send>() {}
    sendable::<(
        Controller<'_, f32, Chain<f32>>,
        MomentumObserver<'_, f32>,
        PayloadEstimator<'_, f32>,
    )>();
}
