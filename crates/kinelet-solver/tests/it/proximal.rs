//! The proximal solver alone, against closed forms and the other solvers.

use fastrand::Rng;
use kinelet_math::Real;
use kinelet_solver::proximal::{Cone, Effort, Progress, Proximal, ProximalSize};
use kinelet_solver::{Kind, Method};
use kinelet_state::{Arena, Word};

use crate::oracle::{Case, by_precision, largest, tight};
use crate::random::signed;

const FREE: [f64; 2] = [f64::NEG_INFINITY, f64::INFINITY];
const PUSHES: [f64; 2] = [0.0, f64::INFINITY];

/// One row or the three of a point, with an unscaled Jacobian.
#[derive(Clone)]
struct Law {
    jacobian: Vec<(usize, [f64; 3])>,
    bounds: [f64; 2],
    /// The rate that the first row should have.
    target: f64,
    compliance: f64,
    /// `None` for a single row.
    cone: Option<Cone<f64>>,
    start: [f64; 3],
}

fn row(jacobian: &[(usize, f64)], bounds: [f64; 2]) -> Law {
    let jacobian = jacobian.iter().map(|&(index, value)| (index, [value, 0.0, 0.0])).collect();
    Law { jacobian, bounds, target: 0.0, compliance: 0.0, cone: None, start: [0.0; 3] }
}

/// Three rows on three velocities, from `first` on.
fn point(first: usize, bounds: [f64; 2], cone: Cone<f64>) -> Law {
    let jacobian =
        (0..3).map(|k| (first + k, [0, 1, 2].map(|lane| f64::from(lane == k)))).collect();
    Law { jacobian, cone: Some(cone), ..row(&[], bounds) }
}

#[derive(Debug, PartialEq)]
struct Answer {
    progress: Progress,
    velocities: Vec<f64>,
    impulses: Vec<[f64; 3]>,
}

impl Answer {
    /// Of each law's first row.
    fn loads(&self) -> Vec<f64> {
        self.impulses.iter().map(|impulse| impulse[0]).collect()
    }
}

/// Solves for `masses` whose velocities would otherwise be `free`, in exactly the room that it needs.
fn attempt<T: Real>(masses: &[f64], free: &[f64], laws: &[Law], effort: &Effort<T>) -> Answer {
    let entries = laws.iter().map(|law| law.jacobian.len()).sum();
    let size = ProximalSize::new(masses.len(), laws.len(), entries);
    let mut memory = vec![Word::UNINIT; size.words::<T>()];
    let mut solver = Proximal::<T>::new(&mut Arena::new(&mut memory), size).unwrap();
    solver.clear(masses.len());
    for law in laws {
        let scaled = law.jacobian.iter().map(|&(index, values)| {
            (index as u32, values.map(|value| T::of(value / masses[index].sqrt())))
        });
        let (_, row) = match law.cone {
            None => solver.add_row(&Vec::from_iter(scaled.map(|(k, all)| (k, [all[0]])))[..]),
            Some(_) => solver.add_row(&Vec::from_iter(scaled)[..]),
        }
        .unwrap();
        (row.bias[0], row.compliance) = (T::of(-law.target), T::of(law.compliance));
        ([row.low, row.high], row.impulse) = (law.bounds.map(T::of), law.start.map(T::of));
        row.cone = match law.cone {
            Some(Cone::Disc(radius)) => Cone::Disc(T::of(radius)),
            Some(Cone::Sliding(friction)) => Cone::Sliding(T::of(friction)),
            Some(Cone::Turning(rolling, spinning)) => {
                Cone::Turning(T::of(rolling), T::of(spinning))
            }
            _ => row.cone,
        };
    }
    solver.find_islands();
    (0..masses.len()).for_each(|k| solver.set_free(k as u32, T::of(free[k] * masses[k].sqrt())));
    let progress = solver.solve(effort);
    let velocity =
        |k: usize| solver.change(k as u32).map_or(free[k], |u| u.as_f64() / masses[k].sqrt());
    Answer {
        progress,
        velocities: (0..masses.len()).map(velocity).collect(),
        impulses: solver.rows().iter().map(|row| row.impulse.map(T::as_f64)).collect(),
    }
}

/// With the default effort, which must be enough.
#[track_caller]
fn solve<T: Real>(masses: &[f64], free: &[f64], laws: &[Law]) -> Answer {
    let answer = attempt::<T>(masses, free, laws, &Effort::new());
    assert!(answer.progress.converged, "{answer:?}");
    answer
}

/// Within about thirty times the default tolerance, as a share of `scale`.
#[track_caller]
fn assert_close<T: Real>(found: &[f64], expected: &[f64], scale: f64) {
    assert_eq!(found.len(), expected.len());
    let error = largest(found.iter().zip(expected).map(|(a, b)| a - b));
    assert!(error <= by_precision::<T>(1e-3, 3e-6) * scale, "{found:?} is not {expected:?}");
}

fn an_equality_gives_two_masses_their_common_velocity<T: Real>() {
    for (a, b) in [(2.0, 3.0), (1e-6, 2e-6), (1e5, 1e-3)] {
        let answer = solve::<T>(&[a, b], &[1.0, -4.0], &[row(&[(0, -1.0), (1, 1.0)], FREE)]);
        let impulse = 5.0 * a * b / (a + b);
        assert_close::<T>(&answer.velocities, &[(a - 4.0 * b) / (a + b); 2], 1.0);
        assert_close::<T>(&answer.loads(), &[impulse], impulse);
    }
}

fn an_impulse_stays_within_its_bounds<T: Real>() {
    for (free, bounds, impulse) in [
        (-3.0, PUSHES, 6.0),
        (3.0, PUSHES, 0.0),
        (-3.0, [-1.0, 2.0], 2.0),
        (3.0, [-1.0, 2.0], -1.0),
        (0.25, [-1.0, 2.0], -0.5),
        (0.0, [1.0, 2.0], 1.0),
        (1.0, [0.5, 0.5], 0.5),
    ] {
        for start in [0.0, 100.0, -100.0] {
            let law = Law { start: [start, 0.0, 0.0], ..row(&[(0, 1.0)], bounds) };
            let answer = solve::<T>(&[2.0], &[free], &[law]);
            assert_close::<T>(&answer.loads(), &[impulse], 1.0);
            assert_close::<T>(&answer.velocities, &[free + impulse / 2.0], 1.0);
        }
    }
}

fn a_compliant_row_yields_in_proportion_to_its_impulse<T: Real>() {
    for compliance in [1e-7, 1e-5, 1e-3, 0.5, 1e4] {
        let law = Law { compliance, target: 1.0, ..row(&[(0, 1.0)], FREE) };
        let (answer, impulse) = (solve::<T>(&[2.0], &[-2.0], &[law]), 3.0 / (0.5 + compliance));
        assert_close::<T>(&answer.loads(), &[impulse], impulse);
        assert_close::<T>(&answer.velocities, &[1.0 - compliance * impulse], 1.0);
    }
}

fn coulomb_friction_sticks_or_slides_and_lifts_nothing<T: Real>() {
    // A landing at 1 m/s lets friction take `μ` m/s off the sliding, in whatever direction.
    for (friction, speed) in
        [(0.5, 0.3), (0.5, 0.499), (0.5, 0.501), (0.5, 30.0), (2.0, 3.0), (0.0, 1.0)]
    {
        for [x, y] in [[1.0, 0.0], [-0.6, 0.8]] {
            let contact = point(0, PUSHES, Cone::Sliding(friction));
            let answer = solve::<T>(&[2.0; 3], &[-1.0, speed * x, speed * y], &[contact]);
            let lost = f64::min(friction, speed);
            assert_close::<T>(
                &answer.velocities,
                &[0.0, (speed - lost) * x, (speed - lost) * y],
                1.0,
            );
            assert_close::<T>(&answer.impulses[0], &[2.0, -2.0 * lost * x, -2.0 * lost * y], 2.0);
        }
    }
}

fn a_point_that_leaves_feels_no_friction<T: Real>() {
    let contact = Law { start: [1.0, -0.5, 0.0], ..point(0, PUSHES, Cone::Sliding(0.5)) };
    let answer = solve::<T>(&[2.0; 3], &[0.1, 3.0, 0.0], &[contact]);
    assert_close::<T>(&answer.velocities, &[0.1, 3.0, 0.0], 1.0);
    assert_eq!(answer.impulses, [[0.0; 3]]);
}

fn rolling_and_spinning_friction_follow_the_load_on_their_point<T: Real>() {
    let mut laws =
        [point(0, PUSHES, Cone::Sliding(0.5)), point(3, FREE, Cone::Turning(0.01, 0.02))];
    // As on any body, the point reaches the angular velocities too. That puts both in one island.
    laws[0].jacobian.extend((3..6).map(|index| (index, [0.0; 3])));
    // A normal impulse of 2 can take 2 rad/s off the rolling, and 4 off the spin.
    for (before, after) in [([-10.0, 3.0, 4.0], [-6.0, 1.8, 2.4]), ([3.0, 1.0, -1.0], [0.0; 3])] {
        let free = [[-1.0, 0.0, 0.0], before].concat();
        let answer = solve::<T>(&[2.0, 2.0, 2.0, 0.01, 0.01, 0.01], &free, &laws);
        assert_close::<T>(&answer.velocities, &[[0.0; 3], after].concat(), 5.0);
    }
}

fn redundant_rows_share_a_load_as_equal_springs_would<T: Real>() {
    // A table of 4 kg, with its centre of mass off the middle of its four legs. Springs would carry a
    // load that is linear across it.
    let (corners, center) = ([[1.0, 1.0], [1.0, -1.0], [-1.0, 1.0], [-1.0, -1.0]], [0.02, -0.01]);
    let leg = |[x, y]: [f64; 2]| {
        row(&[(0, 1.0), (1, 0.1 * x - center[0]), (2, 0.1 * y - center[1])], PUSHES)
    };
    let answer = solve::<T>(&[4.0, 4.0, 4.0], &[-1.0, 0.0, 0.0], &corners.map(leg));
    let shares = corners.map(|[x, y]| 1.0 + (x * center[0] + y * center[1]) / 0.1);
    assert!(largest(answer.loads().iter().zip(shares).map(|(a, b)| a - b)) < 0.02, "{answer:?}");
    assert_close::<T>(&answer.velocities, &[0.0; 3], 1.0);

    let answer = solve::<T>(&[3.0], &[-2.0], &vec![row(&[(0, 1.0)], FREE); 6]);
    assert_close::<T>(&answer.loads(), &[1.0; 6], 1.0);
}

/// Masses that fall at 1 m/s, each on the one before, and the first on the ground.
fn assert_column_stops<T: Real>(masses: &[f64]) {
    let contact =
        |k| if k == 0 { row(&[(0, 1.0)], PUSHES) } else { row(&[(k, 1.0), (k - 1, -1.0)], PUSHES) };
    let count = masses.len();
    let answer = solve::<T>(masses, &vec![-1.0; count], &Vec::from_iter((0..count).map(contact)));
    let weights = Vec::from_iter((0..count).map(|k| masses[k..].iter().sum::<f64>()));
    // Rounding a great impulse moves a light mass.
    let lightest = masses.iter().copied().fold(f64::INFINITY, f64::min);
    let rounding = 8.0 * T::EPSILON.as_f64() * weights[0] / lightest;
    let allowed = by_precision::<T>(1e-3, 3e-6) + rounding;
    assert!(largest(answer.velocities.iter().copied()) <= allowed, "{masses:?}: {answer:?}");
    let error = largest(answer.loads().iter().zip(&weights).map(|(a, b)| a - b));
    assert!(error <= allowed * weights[0], "{masses:?}: {answer:?}");
}

fn a_light_mass_carries_a_heavy_one_whatever_their_ratio<T: Real>() {
    for ratio in [1.0, 20.0, 1e3, 1e4, 1e5, by_precision::<T>(1e5, 1e6)] {
        assert_column_stops::<T>(&[0.1, 0.1 * ratio]);
        assert_column_stops::<T>(&[0.1 * ratio, 0.1]);
    }
    assert_column_stops::<T>(&[1.0, 1.0, 1.0, 1.0, 1.0, 1000.0]);
    assert_column_stops::<T>(&[1.0, 1000.0, 1.0, 1000.0, 1.0, 1000.0]);
    // From a cold start each iteration closes one more contact, so this is within the default cap.
    assert_column_stops::<T>(&[1.0; 40]);
}

fn an_island_too_wide_to_factor_is_solved_all_the_same<T: Real>() {
    // A hub whose index is the highest fills Newton's matrix. Momentum gives the common velocity.
    let free = Vec::from_iter((0..=300).map(|k| f64::from(k % 7)));
    let spokes = Vec::from_iter((0..300).map(|k| row(&[(300, 1.0), (k, -1.0)], FREE)));
    let answer = solve::<T>(&[1.0; 301], &free, &spokes);
    assert_close::<T>(&answer.velocities, &[free.iter().sum::<f64>() / 301.0; 301], 6.0);
}

fn each_island_is_solved_as_if_it_were_alone<T: Real>() {
    // Their velocities and rows alternate, one is a million times the slower, and velocity 2 is in neither.
    let (masses, free) = ([1.0, 0.1, 7.0, 3.0, 100.0], [-1e3, -1e-3, 5.0, -2e3, -1e-3]);
    let laws = [
        row(&[(0, 1.0)], PUSHES),
        row(&[(1, 1.0)], PUSHES),
        row(&[(0, -1.0), (3, 1.0)], PUSHES),
        row(&[(1, -1.0), (4, 1.0)], PUSHES),
    ];
    let both = solve::<T>(&masses, &free, &laws);
    let [fast, slow] =
        [0, 1].map(|k| solve::<T>(&masses, &free, &[laws[k].clone(), laws[k + 2].clone()]));
    assert_eq!(
        both.impulses,
        [fast.impulses[0], slow.impulses[0], fast.impulses[1], slow.impulses[1]]
    );
    assert_eq!(both.progress.iterations, fast.progress.iterations + slow.progress.iterations);
    assert_close::<T>(&slow.loads(), &[0.1001, 0.1], 0.1);
    assert_eq!(both.velocities[2], 5.0);
}

fn entries_for_one_velocity_add_up_in_any_order<T: Real>() {
    let solved =
        |jacobian: &[(usize, f64)]| solve::<T>(&[1.0; 3], &[1.0, 2.0, 3.0], &[row(jacobian, FREE)]);
    let plain = solved(&[(2, 3.0), (1, 2.0), (0, -1.0)]);
    assert_close::<T>(&plain.loads(), &[-12.0 / 14.0], 1.0);
    assert_eq!(solved(&[(1, 0.5), (0, -1.0), (2, 4.0), (1, 1.5), (2, -1.0)]), plain);
}

fn a_warm_start_at_the_answer_needs_no_iterations<T: Real>() {
    let contact = Law { start: [4.0, -2.0, 0.0], ..point(0, PUSHES, Cone::Sliding(0.5)) };
    let answer = solve::<T>(&[4.0; 3], &[-1.0, 3.0, 0.0], &[contact]);
    assert_eq!((answer.progress.iterations, &answer.velocities[..]), (0, &[0.0, 2.5, 0.0][..]));
}

fn a_few_equalities_are_solved_at_once_as_updates_would<T: Real>() {
    for seed in 0..200 {
        let rng = &mut Rng::with_seed(seed);
        let masses = Vec::from_iter((0..8).map(|_| 10_f64.powf(signed(rng) / 2.0)));
        let free = Vec::from_iter(masses.iter().map(|_| signed(rng)));
        let laws = Vec::from_iter((0..rng.usize(1..4)).map(|k| {
            let jacobian = Vec::from_iter((0..8).map(|index| (index, signed(rng))));
            Law { target: signed(rng), compliance: k as f64 / 4.0, ..row(&jacobian, FREE) }
        }));
        let direct = solve::<T>(&masses, &free, &laws);
        assert_eq!(direct.progress.iterations, 1, "seed {seed}");

        let bounded =
            Vec::from_iter(laws.iter().map(|law| Law { bounds: [-1e6, 1e6], ..law.clone() }));
        let updated = solve::<T>(&masses, &free, &bounded);
        assert_close::<T>(&direct.velocities, &updated.velocities, 1.0);
        assert_close::<T>(&direct.loads(), &updated.loads(), 10.0);
    }
}

fn a_point_that_stuck_holds_or_slides_or_leaves_as_its_new_load_asks<T: Real>() {
    let contact = [Law { start: [4.0, -1.0, 0.0], ..point(0, PUSHES, Cone::Sliding(0.5)) }];
    for (free, expected) in [
        ([-1.1, 0.3, 0.1], [0.0, 0.0, 0.0]),
        ([-0.5, 0.3, 0.0], [0.0, 0.05, 0.0]),
        ([0.2, 0.25, 0.0], [0.2, 0.25, 0.0]),
    ] {
        assert_close::<T>(&solve::<T>(&[4.0; 3], &free, &contact).velocities, &expected, 1.0);
    }
}

fn random_rows_give_the_velocities_that_the_other_solvers_do<T: Real>() {
    for seed in 0..500 {
        let rng = &mut Rng::with_seed(seed);
        let (count, is_rough) = (rng.usize(2..12), seed % 2 == 1);
        let masses = Vec::from_iter((0..count + 3).map(|_| 10_f64.powf(signed(rng))));
        let free = Vec::from_iter(masses.iter().map(|_| signed(rng)));
        let (mut laws, mut kinds) = (Vec::new(), Vec::new());
        while kinds.len() < count {
            let jacobian = (0..masses.len()).map(|k| (k, [(); 3].map(|()| signed(rng)))).collect();
            let (bounds, kind) = match rng.u8(..3) {
                0 => (FREE, Kind::Bilateral),
                1 => (PUSHES, Kind::Unilateral),
                _ => ([-0.1, 0.05], Kind::Boxed { low: -0.1, high: 0.05 }),
            };
            // Little friction, with which the answer is unique.
            let cone = (is_rough && bounds == PUSHES).then_some(Cone::Sliding(0.1));
            let triple = [Kind::ContactNormal, Kind::Cone(0.1), Kind::Cone(0.1)];
            kinds.extend(if cone.is_some() { &triple[..] } else { std::slice::from_ref(&kind) });
            laws.push(Law { jacobian, cone, ..row(&[], bounds) });
        }

        let lanes = |law: &Law| if law.cone.is_some() { 0..3 } else { 0..1 };
        let j = Vec::from_iter(laws.iter().flat_map(|law| {
            lanes(law).map(|lane| Vec::from_iter(law.jacobian.iter().map(|entry| entry.1[lane])))
        }));
        let sum = |term: &dyn Fn(usize) -> f64| (0..masses.len()).map(term).sum::<f64>();
        let pairs = j.iter().flat_map(|a| j.iter().map(move |b| (a, b)));
        let case = Case {
            a: pairs.map(|(a, b)| sum(&|k| a[k] * b[k] / masses[k])).collect(),
            b: j.iter().map(|a| sum(&|k| a[k] * free[k])).collect(),
            kinds,
        };
        let method = if is_rough { Method::GaussSeidel } else { Method::Pivoting };
        let (report, x) = case.solve(&tight::<f64>(method));
        assert!(report.converged(), "seed {seed}: {report:?}");
        let push = |k: usize| j.iter().zip(&x).map(|(row, x)| row[k] * x).sum::<f64>();
        let expected = (0..masses.len()).map(|k| free[k] + push(k) / masses[k]);

        let answer = attempt::<T>(&masses, &free, &laws, &Effort::new());
        let error = largest(answer.velocities.iter().zip(expected).map(|(a, b)| a - b));
        let is_right = answer.progress.converged && error <= by_precision::<T>(1e-3, 1e-5);
        assert!(is_right, "seed {seed}: {error:e}, {:?}", answer.progress);
    }
}

fn contradictory_rows_are_reported_and_spoil_no_other_island<T: Real>() {
    for bounds in [FREE, PUSHES] {
        // One row asks for v ≥ 1, and another for v ≤ −1.
        let wish = |sign| Law { target: 1.0, ..row(&[(0, sign)], bounds) };
        let laws = [wish(1.0), wish(-1.0), row(&[(1, 1.0)], bounds)];
        let answer = attempt::<T>(&[2.0, 3.0], &[0.0, -1.0], &laws, &Effort::new());
        assert!(!answer.progress.converged && answer.progress.iterations <= 120, "{answer:?}");
        assert!(answer.velocities[0].abs() <= 1.0, "{answer:?}");
        assert_close::<T>(&answer.loads()[2..], &[3.0], 3.0);
    }
}

fn a_solve_keeps_to_its_cap_and_says_if_that_was_too_few<T: Real>() {
    let laws = [row(&[(0, 1.0)], PUSHES), row(&[(1, 1.0), (0, -1.0)], PUSHES)];
    let mut effort = Effort::<T>::new();
    for cap in 0..12 {
        effort.iterations = cap;
        let answer = attempt(&[1.0, 1e4], &[-1.0, -1.0], &laws, &effort);
        let [light, heavy] = answer.velocities[..] else { unreachable!() };
        assert!(answer.progress.iterations <= cap);
        assert_eq!(
            answer.progress.converged,
            largest([light, heavy - light]) <= 0.01,
            "{cap}: {answer:?}"
        );
    }
}

fn a_velocity_that_is_not_finite_is_never_reported_as_solved<T: Real>() {
    for (free, bounds) in [(f64::NAN, FREE), (f64::NAN, PUSHES), (f64::NEG_INFINITY, PUSHES)] {
        let answer = attempt::<T>(&[1.0], &[free], &[row(&[(0, 1.0)], bounds)], &Effort::new());
        assert!(!answer.progress.converged, "{free}: {answer:?}");
    }
}

fn a_row_with_no_room_is_refused_and_the_rest_are_solved<T: Real>() {
    let size = ProximalSize::new(2, 2, 3);
    let mut memory = vec![Word::UNINIT; size.words::<T>()];
    assert!(Proximal::<T>::new(&mut Arena::new(&mut memory[1..]), size).is_none());
    let mut solver = Proximal::<T>::new(&mut Arena::new(&mut memory), size).unwrap();
    let (first, second, unknown) = ((0, [T::ONE]), (1, [T::ONE]), (2, [T::ONE]));

    solver.clear(2);
    assert!(solver.add_row(&[unknown][..]).is_none());
    solver.add_row(&[second, first][..]).unwrap().1.bias[0] = T::of(-3.0);
    assert!(solver.add_row(&[second, first][..]).is_none(), "one entry is left");
    solver.add_row(&[first][..]).unwrap().1.bias[0] = T::of(-1.0);
    assert!(solver.repeat_row().is_none(), "no row is left");
    assert_eq!(solver.rows().len(), 2);

    solver.find_islands();
    assert!(solver.solve(&Effort::new()).converged);
    assert_close::<T>(&[0, 1].map(|k| solver.change(k).unwrap().as_f64()), &[1.0, 2.0], 1.0);
}

in_both_precisions!(
    an_equality_gives_two_masses_their_common_velocity,
    an_impulse_stays_within_its_bounds,
    a_compliant_row_yields_in_proportion_to_its_impulse,
    coulomb_friction_sticks_or_slides_and_lifts_nothing,
    a_point_that_leaves_feels_no_friction,
    rolling_and_spinning_friction_follow_the_load_on_their_point,
    redundant_rows_share_a_load_as_equal_springs_would,
    a_light_mass_carries_a_heavy_one_whatever_their_ratio,
    an_island_too_wide_to_factor_is_solved_all_the_same,
    each_island_is_solved_as_if_it_were_alone,
    entries_for_one_velocity_add_up_in_any_order,
    a_warm_start_at_the_answer_needs_no_iterations,
    a_few_equalities_are_solved_at_once_as_updates_would,
    a_point_that_stuck_holds_or_slides_or_leaves_as_its_new_load_asks,
    random_rows_give_the_velocities_that_the_other_solvers_do,
    contradictory_rows_are_reported_and_spoil_no_other_island,
    a_solve_keeps_to_its_cap_and_says_if_that_was_too_few,
    a_velocity_that_is_not_finite_is_never_reported_as_solved,
    a_row_with_no_room_is_refused_and_the_rest_are_solved,
);
