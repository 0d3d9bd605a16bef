//! Closed chains against their closed-form geometry, and against the laws of mechanics.

use fastrand::Rng;
use kinelet_math::{Pose, Real, Twist, Vector3, norm, rotation};
use kinelet_robot::{
    Dynamics, FrameId, InverseKinematics, LinkDef, LinkJointDef, Loads, Loop, Losses, RobotError,
};
use kinelet_state::StateBuffer;

use crate::mechanisms::*;
use crate::random::*;

/// The five-bar's elbows' half distance over the outer links' length, and the pen if that is below 1.
fn pen(q: [f64; 2], above: bool) -> (f64, Vector3<f64>) {
    let [half, inner, outer] = FIVE_BAR;
    let elbow =
        |x: f64, angle: f64| Vector3::new(x + inner * angle.cos(), 0.0, inner * angle.sin());
    let (left, right) = (elbow(-half, q[0]), elbow(half, q[1]));
    let (across, spread) =
        ((right - left) / norm(&(right - left)), norm(&(right - left)) / (2.0 * outer));
    let height = outer * (1.0 - spread * spread).sqrt() * if above { 1.0 } else { -1.0 };
    (spread, (left + right) / 2.0 + Vector3::new(-across.z, 0.0, across.x) * height)
}

fn a_five_bar_stays_on_its_branch_or_says_that_it_cannot<T: Real>() {
    let (mut rng, mut reached, mut refused) = (Rng::with_seed(1), 0, 0);
    for above in [true, false] {
        let mut chain = five_bar::<T>(above);
        for _ in 0..3000 {
            // The whole turn of both motors, where the way there may be barred, or the usual half.
            let usual = rng.bool();
            let q = match usual {
                true => [1.4 + 1.8 * rng.f64(), 1.74 - 1.8 * rng.f64()],
                false => {
                    [1.9 + 3.2 * number::<f64>(&mut rng), 1.24 + 3.2 * number::<f64>(&mut rng)]
                }
            };
            let (spread, expected) = pen(q, above);
            match chain.frame_pose(PEN, &of(q)) {
                Ok(pose) => {
                    let miss = norm(&(pose.position.map(T::as_f64) - expected));
                    let sine = 2.0 * spread * (1.0 - spread * spread).sqrt();
                    assert!(miss < roundings::<T>(20.0) / sine, "{q:?}: off by {miss}");
                    reached += 1;
                }
                Err(RobotError::Unreachable | RobotError::Singular) => {
                    assert!(!usual || spread > 0.999, "{q:?} is reachable");
                    refused += 1;
                }
                Err(error) => panic!("{error}"),
            }
        }
    }
    assert!(reached > 4000 && refused > 500, "{reached} and {refused}");
}

fn a_singular_pose_is_told_from_an_unreachable_one<T: Real>() {
    let ([half, inner, outer], mut chain) = (FIVE_BAR, five_bar::<T>(true));
    let mirrored = |angle: f64| of::<T, 2>([core::f64::consts::PI - angle, angle]);
    let flat = ((outer - half) / inner).acos();
    let before = chain.frame_pose(PEN, &mirrored(flat + 0.01)).unwrap();
    assert_eq!(chain.frame_pose(PEN, &mirrored(flat)), Err(RobotError::Singular));
    assert_eq!(chain.frame_pose(PEN, &mirrored(flat - 0.05)), Err(RobotError::Unreachable));
    // The elbows meet, and the outer links can swing together.
    assert_eq!(chain.frame_pose(PEN, &mirrored((-half / inner).acos())), Err(RobotError::Singular));
    assert_eq!(
        chain.frame_pose(PEN, &[T::ZERO / T::of_i32(0), T::ONE]),
        Err(RobotError::NotFinite)
    );
    assert_eq!(
        chain.frame_pose(PEN, &mirrored(flat + 0.01)),
        Ok(before),
        "failures leave no trace"
    );
}

fn a_wrong_count_of_motors_is_refused<T: Real>() {
    let assemble =
        |driven| close::<T>(five_bar_tree(), &FIVE_BAR_LOOP, driven, &[1.9, -1.2, 1.24, 1.2]).err();
    assert_eq!(assemble(&[0]), Some(RobotError::Singular));
    assert_eq!(assemble(&[0, 1, 2]), Some(RobotError::Unreachable));
    assert!(matches!(assemble(&[0, 0]), Some(RobotError::Invalid { .. })));
    assert!(matches!(assemble(&[0, 4]), Some(RobotError::Invalid { .. })));
}

fn a_delta_keeps_its_rods_whole_and_its_platform_below<T: Real>() {
    let (mut chain, mut rng, [radius, arm, length]) = (delta::<T>(), Rng::with_seed(2), DELTA);
    for case in 0..1000 {
        // Every other pose is far beyond the working range, and may be refused.
        let range = if case % 2 == 0 { 0.9 } else { 2.5 };
        let q = [(); 3].map(|()| 0.5 + range * number::<f64>(&mut rng));
        let platform = match chain.frame_pose(PLATFORM, &of(q)) {
            Err(RobotError::Unreachable | RobotError::Singular) if range > 1.0 => continue,
            pose => pose.unwrap().position.map(T::as_f64),
        };
        let mut elbows = [Vector3::zeros(); 3];
        for i in 0..3 {
            let (heading, out) =
                (core::f64::consts::TAU * i as f64 / 3.0, radius + arm * q[i].cos());
            let elbow = Vector3::new(out * heading.cos(), out * heading.sin(), -arm * q[i].sin());
            assert_close(&[norm(&(platform - elbow))], &[length], roundings::<T>(20.0));
            elbows[i] = elbow;
        }
        let [a, b, c] = elbows;
        assert!((b - a).cross(&(c - a)).dot(&(platform - a)) < 0.0, "{q:?} is on the other branch");
    }
}

fn following_goes_round_what_bars_the_straight_way_and_is_saved<T: Real>() {
    let (mut chain, mut integers, mut reals) = (five_bar::<T>(true), [0; 8], [T::ZERO; 8]);
    let mut saved = StateBuffer::new(&mut integers, &mut reals);
    saved.save(&chain).unwrap();
    let near = of([2.0, 1.0]);
    let first = chain.frame_pose(PEN, &near);
    // Both motors go round together fifty times; the elbows stay the base's width apart.
    for step in 0..=1000 {
        let q = [1.57 + 0.314 * f64::from(step); 2];
        chain.follow(&of(q)).unwrap();
        let position = chain.frame_pose(PEN, &of(q)).unwrap().position.map(T::as_f64);
        assert_close(position.as_slice(), pen(q, true).1.as_slice(), roundings::<T>(500.0));
    }
    assert_eq!(chain.frame_pose(PEN, &near), Err(RobotError::Unreachable));
    saved.reader().restore(&mut chain).unwrap();
    assert_eq!(chain.frame_pose(PEN, &near), first);
}

fn inverse_kinematics_keeps_a_chain_inside_its_workspace<T: Real>() {
    let (mut rng, mut five_bar, mut delta) =
        (Rng::with_seed(12), controller(five_bar::<T>(true)), controller(delta::<T>()));
    for _ in 0..100 {
        let (goal, mut q) =
            (Vector3::from(of([0.0, 0.0, -0.33])) + vector(&mut rng) * T::of(0.07), of([0.3; 3]));
        let error = delta
            .inverse_kinematics(&InverseKinematics::position(PLATFORM, goal.into()), &mut q)
            .unwrap();
        assert!(error.distance.as_f64() < roundings::<T>(50.0), "{error:?}");

        // Most of these are out of reach, or on the other branch.
        let goal = Vector3::new(number(&mut rng), T::ZERO, number(&mut rng)) * T::of(0.2);
        let mut q = of([1.9, 1.24]);
        let error = five_bar
            .inverse_kinematics(&InverseKinematics::position(PEN, goal.into()), &mut q)
            .unwrap();
        let miss = norm(&(pen(q.map(T::as_f64), true).1 - goal.map(T::as_f64)));
        assert_close(&[error.distance.as_f64()], &[miss], roundings::<T>(2000.0));
    }
}

both_precisions!(
    inverse_kinematics_keeps_a_chain_inside_its_workspace,
    a_five_bar_stays_on_its_branch_or_says_that_it_cannot,
    a_singular_pose_is_told_from_an_unreachable_one,
    a_wrong_count_of_motors_is_refused,
    a_delta_keeps_its_rods_whole_and_its_platform_below,
    following_goes_round_what_bars_the_straight_way_and_is_saved,
);

type Quantity<'a> = dyn Fn(&mut Chain<f64>, &[f64], &[f64]) -> Vec<f64> + 'a;

/// A skew arm of `joints` hinges whose end is tied to a turning crank, in the pose where they meet.
fn spatial_loop(joints: usize, tie: fn(FrameId, FrameId) -> Loop) -> (Chain<f64>, Vec<f64>) {
    let (mut rng, mut end) = (Rng::with_seed(8), Pose::IDENTITY);
    let crank = LinkJointDef::hinge("", [0.3, 1.0, 0.2]);
    let mut links = vec![LinkDef::new("crank", crank).inertia(inertia(&mut rng))];
    for i in 0..joints {
        let origin = Pose::new(vector(&mut rng) * 0.3, rotation::from_vector(&vector(&mut rng)));
        let joint = LinkJointDef::hinge("", vector(&mut rng).into()).origin(origin);
        let link = LinkDef::new(name("link", i), joint).inertia(inertia(&mut rng));
        links.push(if i == 0 { link } else { link.parent(name("link", i - 1)) });
        end = end * origin;
    }
    links.push(LinkDef::new("socket", LinkJointDef::fixed("").origin(end)).parent("crank"));
    let loops = [tie(FrameId::new(joints + 1), FrameId::new(joints))];
    (close(robot(&links), &loops, &[0, 1], &vec![0.0; joints + 1]).unwrap(), vec![0.01, -0.02])
}

#[test]
fn a_chain_s_dynamics_follow_from_its_energy() {
    let chains = [
        (five_bar(true), vec![2.2, 1.1]),
        (delta(), vec![0.1, 0.7, 0.4]),
        spatial_loop(6, Loop::Hinge),
        spatial_loop(7, Loop::Fixed),
    ];
    for (mut chain, q) in chains {
        let (mut rng, n, frame) = (Rng::with_seed(3), q.len(), FrameId::new(2));
        let (v, a) = (numbers::<f64>(&mut rng, n), numbers::<f64>(&mut rng, n));
        let loads = Loads::new().with_payload(frame, inertia(&mut rng)).with_losses(Losses::None);
        let moved = |x: &[f64], by: &[f64], h: f64| {
            x.iter().zip(by).map(|(x, by)| x + h * by).collect::<Vec<_>>()
        };
        let mut rate = |dq: &[f64], dv: &[f64], f: &Quantity<'_>| {
            let [before, after] =
                [-1e-5, 1e-5].map(|h| f(&mut chain, &moved(&q, dq, h), &moved(&v, dv, h)));
            moved(&after, &before, -1.0).iter().map(|change| change / 2e-5).collect::<Vec<_>>()
        };
        let energies = |chain: &mut Chain<f64>, q: &[f64], v: &[f64]| {
            let all = (
                chain.tree_positions(q).unwrap().to_vec(),
                chain.tree_velocities(q, v).unwrap().to_vec(),
            );
            let state = chain.tree_mut().kinematics(&all.0, &all.1).unwrap();
            vec![state.kinetic_energy(&loads).unwrap(), state.potential_energy(&loads).unwrap()]
        };
        let momentum_rate = rate(&v, &a, &|chain, q, v| {
            let (mut momentum, mut drift) = (v.to_vec(), v.to_vec());
            chain.generalized_momentum(&loads, q, v, &mut momentum, &mut drift).unwrap();
            momentum
        });
        let frame_rates = rate(&v, &a, &|chain, q, v| {
            let motion = chain.frame_motion(frame, q, v, None).unwrap();
            [motion.pose.position.as_slice(), &motion.velocity.to_array()].concat()
        });
        let (mut slopes, mut weights, mut momenta) = (vec![], vec![], vec![]);
        for j in 0..n {
            let (unit, none): (Vec<f64>, _) =
                ((0..n).map(|i| f64::from(i == j)).collect(), vec![0.0; n]);
            let by_position = rate(&unit, &none, &energies);
            slopes.push(by_position[0] - by_position[1]);
            weights.push(by_position[1]);
            momenta.push(rate(&none, &unit, &energies)[0]);
        }

        // Lagrange: p = ∂L/∂v, the drift is ∂L/∂q, and tau = ṗ − ∂L/∂q.
        let [mut x, mut y, mut matrix] = [n, n, n * n].map(|length| vec![0.0; length]);
        chain.generalized_momentum(&loads, &q, &v, &mut x, &mut y).unwrap();
        assert_close(&x, &momenta, 1e-6);
        assert_close(&y, &slopes, 1e-5);
        chain.gravity_torques(&loads, &q, &mut x).unwrap();
        assert_close(&x, &weights, 1e-6);
        chain.inverse_dynamics(&loads, &q, &v, &a, &mut x).unwrap();
        assert_close(&x, &moved(&momentum_rate, &slopes, -1.0), 1e-5);
        chain.mass_matrix(&loads, &q, &mut matrix).unwrap();
        let product: Vec<f64> =
            matrix.chunks(n).map(|row| row.iter().zip(&v).map(|(m, v)| m * v).sum()).collect();
        assert_close(&product, &momenta, 1e-6);

        let lossy = loads.with_losses(Losses::Model);
        chain.inverse_dynamics(&lossy, &q, &v, &a, &mut x).unwrap();
        chain.forward_dynamics(&lossy, &q, &v, &x, &mut y).unwrap();
        assert_close(&y, &a, 1e-9);

        let mut columns = vec![Twist::ZERO; n];
        chain.frame_jacobian(frame, &q, &mut columns).unwrap();
        let velocity =
            columns.iter().zip(&v).fold(Twist::ZERO, |sum, (&column, &v)| sum + column * v);
        assert_close(velocity.linear.as_slice(), &frame_rates[..3], 1e-6);
        let acceleration = chain.frame_motion(frame, &q, &v, Some(&a)).unwrap().acceleration;
        assert_close(&acceleration.to_array(), &frame_rates[3..], 1e-5);
    }
}
