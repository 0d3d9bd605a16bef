//! The proximal solver alone, against closed forms and the other solvers.

use fastrand::Rng;
use kinelet_math::Real;
use kinelet_solver::proximal::{Cone, Effort, Progress, Proximal, ProximalSize, ScaledJacobian};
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
    rates: Vec<[f64; 3]>,
    sticks: Vec<bool>,
}

impl Answer {
    /// Of each law's first row.
    fn loads(&self) -> Vec<f64> {
        self.impulses.iter().map(|impulse| impulse[0]).collect()
    }
}

fn empty<T: Real>(size: ProximalSize) -> Proximal<'static, T> {
    Proximal::new(&mut Arena::new(vec![Word::UNINIT; size.words::<T>()].leak()), size).unwrap()
}

/// The rows on `masses` whose velocities would otherwise be `free`, in exactly the room that they need.
fn assemble<T: Real>(masses: &[f64], free: &[f64], laws: &[Law]) -> Proximal<'static, T> {
    assemble_with_room(masses, free, laws, 0)
}

/// The same with room for `spare` more velocities.
fn assemble_with_room<T: Real>(
    masses: &[f64],
    free: &[f64],
    laws: &[Law],
    spare: usize,
) -> Proximal<'static, T> {
    let entries = laws.iter().map(|law| law.jacobian.len()).sum();
    let size = ProximalSize::new(masses.len() + spare, laws.len(), entries);
    let mut solver = empty::<T>(size);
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
    solver
}

fn attempt<T: Real>(masses: &[f64], free: &[f64], laws: &[Law], effort: &Effort<T>) -> Answer {
    attempt_with_room::<T>(masses, free, laws, effort, 0)
}

fn attempt_with_room<T: Real>(
    masses: &[f64],
    free: &[f64],
    laws: &[Law],
    effort: &Effort<T>,
    spare: usize,
) -> Answer {
    let mut solver = assemble_with_room::<T>(masses, free, laws, spare);
    let progress = solver.solve(effort);
    let velocity =
        |k: usize| solver.change(k as u32).map_or(free[k], |u| u.as_f64() / masses[k].sqrt());
    Answer {
        progress,
        velocities: (0..masses.len()).map(velocity).collect(),
        impulses: solver.rows().iter().map(|row| row.impulse.map(T::as_f64)).collect(),
        rates: solver.rows().iter().map(|row| row.rate().map(T::as_f64)).collect(),
        sticks: solver.rows().iter().map(|row| row.sticks()).collect(),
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

/// Checks an answer against the equations that define it, to within `error` in a velocity.
#[track_caller]
fn assert_laws_hold(masses: &[f64], free: &[f64], laws: &[Law], answer: &Answer, error: f64) {
    let (mut velocities, mut load) = (free.to_vec(), 0.0);
    for (at, law) in laws.iter().enumerate() {
        let (impulse @ [normal, a, b], mut rate) = (answer.impulses[at], [-law.target, 0.0, 0.0]);
        for (k, values) in &law.jacobian {
            for lane in 0..3 {
                velocities[*k] += values[lane] * impulse[lane] / masses[*k];
                rate[lane] += values[lane] * answer.velocities[*k];
            }
        }
        let ([low, high], radius) = match law.cone {
            Some(Cone::Disc(radius)) => (law.bounds, radius),
            Some(Cone::Sliding(friction)) => (law.bounds, friction * normal),
            Some(Cone::Turning(rolling, spin)) => ([-spin * load, spin * load], rolling * load),
            _ => (law.bounds, 0.0),
        };
        load = normal;
        // With masses near one, an impulse obeys its law if `λ = P(λ − c)`.
        let first = (normal - rate[0] - law.compliance * normal).clamp(low, high);
        let [x, y] = [a - rate[1], b - rate[2]];
        let share = (radius / x.hypot(y)).min(1.0);
        let broken = largest([first - normal, x * share - a, y * share - b]);
        let misreported = largest((0..3).map(|lane| rate[lane] - answer.rates[at][lane]));
        assert!(broken <= error && misreported <= error, "row {at}, {broken:e}: {answer:?}");
        if law.cone.is_some() && (x.hypot(y) - radius).abs() > error {
            assert_eq!(answer.sticks[at], x.hypot(y) < radius, "row {at}: {answer:?}");
        }
    }
    let unbalanced = largest(velocities.iter().zip(&answer.velocities).map(|(a, b)| a - b));
    assert!(unbalanced <= error, "{answer:?}");
}

/// Masses near one, their free velocities, and a few rows of every kind. Half start from random impulses.
fn random_problem(seed: u64) -> (Vec<f64>, Vec<f64>, Vec<Law>) {
    let rng = &mut Rng::with_seed(seed);
    let masses = Vec::from_iter((0..12).map(|_| 2_f64.powf(signed(rng))));
    let free = Vec::from_iter(masses.iter().map(|_| 0.1 * signed(rng)));
    let mut laws = Vec::<Law>::new();
    for _ in 0..rng.usize(1..4) {
        let follows_point = matches!(laws.last(), Some(Law { cone: Some(Cone::Sliding(_)), .. }));
        let (bounds, cone) = match rng.u8(..8) {
            0..3 if follows_point => (FREE, Some(Cone::Turning(rng.f64(), rng.f64()))),
            0 => (FREE, None),
            1 => (PUSHES, None),
            2 => ([-0.02, 0.01], None),
            3 => (FREE, Some(Cone::Disc([0.0, 0.03, f64::INFINITY][rng.usize(..3)]))),
            4 => ([0.0, 0.02], Some(Cone::Sliding(rng.f64()))),
            _ => (PUSHES, Some(Cone::Sliding(rng.f64()))),
        };
        let mut lanes = |size: f64| {
            [0, 1, 2].map(|lane| if lane == 0 || cone.is_some() { size * signed(rng) } else { 0.0 })
        };
        let jacobian = (0..masses.len()).map(|k| (k, lanes(0.5))).collect();
        let start = lanes(0.05 * (seed % 2) as f64);
        let is_soft = !matches!(cone, Some(Cone::Turning(..))) && rng.u8(..3) == 0;
        let compliance = if is_soft { 10_f64.powf(2.0 * signed(rng) - 1.0) } else { 0.0 };
        laws.push(Law { jacobian, bounds, target: 0.05 * rng.f64(), compliance, cone, start });
    }
    (masses, free, laws)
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
        for [x, y] in [[1.0, 0.0], [0.0, 1.0], [-0.6, 0.8]] {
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
    assert_eq!(solved(&[(2, 3.0), (1, 0.5), (1, 1.5), (0, -1.0)]), plain);
    assert_eq!(solved(&[(1, 0.5), (1, 1.5)]), solved(&[(1, 2.0)]));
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
            // Each row leaves out another velocity, and all reach the last.
            let reached = (0..8).filter(|index| *index != k);
            let jacobian = Vec::from_iter(reached.map(|index| (index, signed(rng))));
            Law { target: signed(rng), compliance: k as f64 / 4.0, ..row(&jacobian, FREE) }
        }));
        let direct = solve::<T>(&masses, &free, &laws);
        assert_eq!(direct.progress.iterations, 1, "seed {seed}");
        assert_laws_hold(&masses, &free, &laws, &direct, by_precision::<T>(1e-4, 1e-12));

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

fn each_newton_iteration_counts_towards_the_cap<T: Real>() {
    // From a cold start each iteration closes one more contact of a falling column, all in one update.
    let mut laws = vec![row(&[(0, 1.0)], PUSHES)];
    laws.extend((1..40).map(|k| row(&[(k, 1.0), (k - 1, -1.0)], PUSHES)));
    let mut effort = Effort::<T>::new();
    effort.iterations = 20;
    let progress = attempt(&[1.0; 40], &[-1.0; 40], &laws, &effort).progress;
    assert_eq!((progress.iterations, progress.converged), (20, false));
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

fn random_rows_of_every_kind_obey_their_laws<T: Real>() {
    for seed in 0..400 {
        let (masses, free, laws) = random_problem(seed);
        let answer = solve::<T>(&masses, &free, &laws);
        assert_laws_hold(&masses, &free, &laws, &answer, by_precision::<T>(1e-4, 1e-5));
    }
}

#[test]
fn the_units_of_mass_and_of_speed_change_nothing() {
    // Powers of two round alike, so even the path to the answer is the same.
    for seed in 0..200 {
        let (masses, free, laws) = random_problem(seed);
        let plain = solve::<f64>(&masses, &free, &laws);
        for [mass, speed] in [[30, 0], [-30, 0], [0, -20]].map(|it| it.map(|k| 2_f64.powi(k))) {
            let unit = mass * speed;
            let laws = Vec::from_iter(laws.iter().map(|law| {
                Law {
                    jacobian: law.jacobian.clone(),
                    bounds: law.bounds.map(|it| it * unit),
                    target: law.target * speed,
                    compliance: law.compliance / mass,
                    cone: law
                        .cone
                        .map(|it| if let Cone::Disc(r) = it { Cone::Disc(r * unit) } else { it }),
                    start: law.start.map(|it| it * unit),
                }
            }));
            let times = |values: &[f64], unit| Vec::from_iter(values.iter().map(|it| it * unit));
            let scaled = solve::<f64>(&times(&masses, mass), &times(&free, speed), &laws);
            assert_eq!(scaled.progress, plain.progress, "seed {seed}");
            assert_eq!(scaled.velocities, times(&plain.velocities, speed), "seed {seed}");
        }
    }
}

#[test]
fn a_point_that_stuck_is_solved_at_once_just_while_it_stays_within_its_cone() {
    for seed in 0..200 {
        let rng = &mut Rng::with_seed(seed);
        let mut contact = point(0, [0.0, 5.0], Cone::Sliding(0.5));
        let values = contact.jacobian.iter_mut().flat_map(|entry| &mut entry.1);
        values.for_each(|value| *value += 0.2 * signed(rng));
        // These impulses would stop it. The warm start has more load, and so friction to spare.
        let (load, used) =
            [(3.0, 0.99), (3.0, 1.01), (0.3, 0.99), (5.1, 0.5), (-0.01, 0.5)][seed as usize % 5];
        let (sin, cos) = (4.0 * signed(rng)).sin_cos();
        let needed = [load, 0.5 * used * load * cos, 0.5 * used * load * sin];
        let stopped = |values: &[f64; 3]| -(0..3).map(|k| values[k] * needed[k]).sum::<f64>();
        let free = Vec::from_iter(contact.jacobian.iter().map(|entry| stopped(&entry.1)));
        let laws = [Law { start: [1.2 * load.abs(), needed[1], needed[2]], ..contact }];

        let answer = solve::<f64>(&[1.0; 3], &free, &laws);
        assert_laws_hold(&[1.0; 3], &free, &laws, &answer, 1e-5);
        if used < 0.995 && (0.0..5.0).contains(&load) {
            assert_eq!(answer.progress.iterations, 1, "seed {seed}");
            assert!(largest(answer.velocities) < 1e-14, "seed {seed}");
        }
    }
}

#[test]
fn friction_that_lifts_its_own_point_settles_in_a_few_updates() {
    // Friction `μ λ` lifts by `c μ λ`, so `λ = 1 / (1 + c μ)`. Taking each load from the last friction
    // would go to and fro for ever, since `c μ ≥ 1`. Aitken's rule is exact for such a linear map.
    for (friction, lift) in [(1.0, 1.0), (0.5, 3.0), (2.0, 1.5)] {
        for [x, y] in [[1.0, 0.0], [-0.6, 0.8]] {
            let mut contact = point(0, PUSHES, Cone::Sliding(friction));
            contact.jacobian[0].1 = [1.0, lift * x, lift * y];
            let load = 1.0 / (1.0 + lift * friction);
            contact.start = [1.1, friction * x, friction * y].map(|it| it * load);
            let answer = solve::<f64>(&[1.0; 3], &[-1.0, -9.0 * x, -9.0 * y], &[contact]);
            assert_close::<f64>(&answer.loads(), &[load], 1.0);
            assert!(answer.progress.iterations <= 16, "{answer:?}");
        }
    }
}

/// A sliding point that its own friction presses down, so that each update leaves 0.8 of the error in its
/// load. At a free velocity of −1 m/s, that load is 5.
fn wedged_point(load: f64) -> Law {
    let mut contact = Law { start: [load, load, 0.0], ..point(0, PUSHES, Cone::Sliding(1.0)) };
    contact.jacobian[0].1[1] = -0.8;
    contact
}

#[test]
fn friction_that_is_still_far_from_its_bound_has_not_converged() {
    let mut effort = Effort::<f64>::new();
    for (cap, converged) in [(3, false), (200, true)] {
        effort.iterations = cap;
        let answer = attempt(&[1.0; 3], &[-1.0, -20.0, 0.0], &[wedged_point(1.0)], &effort);
        assert_eq!(answer.progress.converged, converged, "{answer:?}");
        assert_eq!(answer.loads()[0] > 4.99, converged, "{answer:?}");
    }
}

#[test]
fn rows_that_disagree_within_the_tolerance_shift_no_load_while_friction_settles() {
    // Each update that followed them would shift 5e-6 m/s over the softness of 1e-4.
    let mut effort = Effort::<f64>::new();
    effort.tolerance = 1e-5;
    let wish = |target| Law { target, ..row(&[(2, 0.0), (3, 1.0)], FREE) };
    // Neither a spring nor a row at its bound keeps a rate of zero.
    let spring = Law { compliance: 1.0, ..row(&[(0, 0.1)], FREE) };
    let laws = [wish(5e-6), wish(-5e-6), wedged_point(4.9), spring, row(&[(1, -1.0)], PUSHES)];
    let answer = attempt(&[1.0; 4], &[-1.0, -20.0, 0.0, 0.0], &laws, &effort);
    assert!(answer.progress.iterations > 15 && answer.loads()[0] < 5.0 * 0.05, "{answer:?}");
}

#[test]
fn a_warm_start_is_brought_within_its_bounds_even_if_no_iteration_is_allowed() {
    let mut effort = Effort::<f64>::new();
    effort.iterations = 0;
    let law = Law { start: [9.0, 0.0, 0.0], ..row(&[(0, 1.0)], [-1.0, 2.0]) };
    assert_eq!(attempt(&[1.0], &[-3.0], &[law], &effort).loads(), [2.0]);
}

#[test]
fn rows_whose_modes_can_be_foreseen_take_one_iteration_for_each_update() {
    // An update leaves 1e-4 of the error, so two reach the tolerance.
    let motor = |start| Law { start: [start, 0.0, 0.0], ..row(&[(0, 1.0)], [-1.0, 1.0]) };
    let brake = Law { start: [0.0, 0.1, 0.0], ..point(0, FREE, Cone::Disc(1.0)) };
    for law in [motor(-1.0), motor(0.0), motor(1.0), point(0, PUSHES, Cone::Sliding(0.5)), brake] {
        let answer = solve::<f64>(&[1.0; 3], &[-0.5, 0.1, -0.2], &[law]);
        assert_eq!(answer.progress.iterations, 2, "{answer:?}");
    }
}

#[test]
fn a_warm_start_stands_if_it_errs_by_less_than_the_tolerance_of_what_its_rows_must_stop() {
    let tolerance = Effort::<f64>::new().tolerance;
    // In one lane, a bias of 3 mm/s and a free rate of 1 mm/s. The rows have an inverse mass of 1/4.
    for (lane, compliance) in [(0, 0.0), (0, 0.75), (1, 0.0), (2, 0.0)] {
        // Impulses that come from an update are held to half of it.
        for (share, is_updated, stands) in
            [(0.9, false, true), (1.1, false, false), (0.45, true, true), (0.55, true, false)]
        {
            let (mut law, mut free) =
                (Law { compliance, ..point(0, FREE, Cone::Disc(1.0)) }, [0.0; 3]);
            (law.start[lane], free[lane]) =
                (-4e-3 / (0.25 + compliance) * (1.0 + share * tolerance), 1e-3);
            let mut solver = assemble::<f64>(&[4.0; 3], &free, &[law]);
            let row = &mut solver.rows_mut()[0];
            (row.bias[lane], row.is_updated) = (3e-3, is_updated);
            assert_eq!(solver.solve(&Effort::new()).iterations == 0, stands, "{lane}, {share}");
            assert_eq!(solver.rows()[0].is_updated, !stands);
        }
    }
}

#[test]
fn a_fast_slip_excuses_no_error_in_the_normal_rate() {
    let start = [4e-3 * (1.0 + 2.0 * Effort::<f64>::new().tolerance), 0.0, 0.0];
    let contact = Law { start, ..point(0, PUSHES, Cone::Sliding(0.0)) };
    assert!(solve::<f64>(&[1.0; 3], &[-4e-3, 0.5, 0.0], &[contact]).progress.iterations > 0);
}

#[test]
fn sliding_friction_may_be_off_by_ten_tolerances_of_itself() {
    let tolerance = Effort::<f64>::new().tolerance;
    for (off, stands) in [(9.0, true), (13.0, false)] {
        for (lane, cone) in
            [(1, Cone::Disc(4.0)), (2, Cone::Disc(4.0)), (0, Cone::Turning(0.0, 2.0))]
        {
            let mut laws = [point(0, PUSHES, Cone::Sliding(0.0)), point(3, FREE, cone)];
            laws[0].jacobian.push((3, [0.0; 3]));
            (laws[0].start[0], laws[1].start[lane]) = (2.0, -4.0 * (1.0 - off * tolerance));
            let mut free = [-2.0, 0.0, 0.0, 0.0, 0.0, 0.0];
            free[3 + lane] = 9.0;
            let answer = solve::<f64>(&[1.0; 6], &free, &laws);
            assert_eq!(answer.progress.iterations == 0, stands, "{lane}, {off}");
        }
    }
}

#[test]
fn an_error_within_the_rounding_of_the_speeds_in_its_bias_is_left_alone() {
    for (roundings, stands) in [(1.0, true), (20.0, false)] {
        let mut solver = assemble::<f64>(&[1.0], &[0.0], &[row(&[(0, 1.0)], PUSHES)]);
        let row = &mut solver.rows_mut()[0];
        (row.speed, row.bias[0]) = (100.0, -100.0 * roundings * f64::EPSILON);
        assert_eq!(solver.solve(&Effort::new()).iterations == 0, stands);
    }
}

#[test]
fn impulses_that_balance_a_load_but_for_rounding_move_nothing() {
    // The terms of the sideways velocity have a size of 2, of which 8 roundings are left out. Where the
    // point locks the body, its whole impulse of 6 counts four times.
    for (roundings, locks, rests) in
        [(12.0, false, true), (24.0, false, false), (180.0, true, true), (240.0, true, false)]
    {
        let contact = Law { start: [3.0, 1.0, -2.0], ..point(0, PUSHES, Cone::Sliding(1.0)) };
        let free = [-3.0, -1.0 + roundings * f64::EPSILON, 2.0];
        let mut solver = assemble::<f64>(&[1.0; 3], &free, &[contact]);
        solver.rows_mut()[0].locks = locks;
        assert_eq!(solver.solve(&Effort::new()).iterations, 0);
        assert_eq!(solver.change(1) == Some(0.0), rests, "{roundings}");
    }
}

#[test]
fn a_steady_warm_start_is_held_to_a_tenth_of_the_tolerance() {
    for (share, stands) in [(0.05, true), (0.2, false)] {
        let target = share * Effort::<f64>::new().tolerance * 0.5;
        let law = Law { start: [0.5, 0.0, 0.0], target, ..row(&[(0, 1.0)], PUSHES) };
        let answer = solve::<f64>(&[1.0], &[-0.5], &[law]);
        assert_eq!(
            (answer.progress.iterations == 0, answer.velocities[0] == 0.0),
            (stands, stands)
        );
    }
}

#[test]
fn loads_that_only_cancel_each_other_lose_up_to_a_tenth_in_each_step() {
    // Two equal rows carry `1/4 ± internal`. Relaxing a great load would disturb the motion, so it is
    // limited to what changes a soft rate by a hundredth of the demand. A steady state keeps its loads.
    for (internal, free, lost) in
        [(3.0, -0.6, 0.1), (6e3, -0.6, 0.01), (3.0, -0.5 - 1e-4, 0.0), (3.0, -0.5 - 2e-4, 0.1)]
    {
        let laws = [internal, -internal]
            .map(|it| Law { start: [0.25 + it, 0.0, 0.0], ..row(&[(0, 1.0)], FREE) });
        let mut solver = assemble::<f64>(&[1.0], &[free], &laws);
        // A further solve in the same step takes no more.
        for next in [-0.7, 0.0] {
            assert!(solver.solve(&Effort::new()).converged);
            let left = (solver.rows()[0].impulse[0] - solver.rows()[1].impulse[0]) / 2.0;
            assert_close::<f64>(&[left], &[internal * (1.0 - lost)], internal);
            solver.set_free(0, next);
        }
    }
}

#[test]
fn a_further_solve_after_a_rebase_has_only_the_friction_that_is_left() {
    // It lands with an impulse of 2, and uses 0.6 of the 1 that friction then has.
    let laws = [Law { compliance: 0.25, ..point(0, PUSHES, Cone::Sliding(0.5)) }];
    let mut solver = assemble::<f64>(&[1.0; 3], &[-2.5, 0.6, 0.0], &laws);
    assert!(solver.solve(&Effort::new()).converged);
    solver.rebase();
    let bias = &mut solver.rows_mut()[0].bias;
    (bias[0], bias[1]) = (bias[0] - 5.0, bias[1] + 3.0);
    assert!(solver.solve(&Effort::new()).converged);
    assert_close::<f64>(&[0, 1, 2].map(|k| solver.change(k).unwrap()), &[4.0, -0.4, 0.0], 1.0);
}

#[test]
fn an_exact_solve_leaves_only_rounding() {
    let contact = Law { start: [1.2, 0.0, 0.0], ..point(0, PUSHES, Cone::Sliding(0.5)) };
    // The direct method would lose three digits on rows so nearly alike.
    let alike = vec![row(&[(0, 1.0), (1, 1.0)], FREE), row(&[(0, 1.0), (1, 1.15)], FREE)];
    for laws in [vec![contact], alike, vec![row(&[(0, 1.0)], PUSHES); 3]] {
        let mut solver = assemble::<f64>(&[1.0; 3], &[-1.0, 0.1, 0.2], &laws);
        solver.solve_exactly();
        assert!(solver.solve(&Effort::new()).converged);
        assert!(largest(solver.rows().iter().flat_map(|row| row.rate())) < 2e-15);
    }
}

#[test]
fn a_row_along_which_nothing_moves_spoils_no_other() {
    for idle in [row(&[], FREE), row(&[(0, 0.0)], FREE), row(&[(0, 1e-153)], PUSHES)] {
        let is_empty = idle.jacobian.is_empty();
        let idle = Law { target: 2.0, start: [f64::from(is_empty), 0.0, 0.0], ..idle };
        let answer = solve::<f64>(&[2.0], &[-1.0], &[idle, row(&[(0, 1.0)], PUSHES)]);
        assert_close::<f64>(&answer.loads(), &[0.0, 2.0], 1.0);
        assert_eq!(answer.rates[0], [-2.0, 0.0, 0.0]);
    }
    // Nor does an empty row carry anything if it is the only one.
    let empty = Law { target: 2.0, start: [1.0, 0.0, 0.0], ..row(&[], PUSHES) };
    assert_eq!(solve::<f64>(&[2.0], &[-1.0], &[empty]).loads(), [0.0]);
    // A spring that cannot move still carries its load.
    let spring = Law { target: 2.0, compliance: 0.5, ..row(&[(0, 0.0)], FREE) };
    let answer = solve::<f64>(&[2.0], &[-1.0], &[spring, row(&[(0, 1.0)], FREE)]);
    assert_close::<f64>(&answer.loads(), &[4.0, 2.0], 1.0);
}

#[test]
fn a_row_keeps_nothing_of_the_one_that_had_its_place() {
    let mut solver = empty::<f64>(ProximalSize::new(1, 1, 1));
    solver.clear(1);
    let (_, row) = solver.add_row(&[(0, [2.0, 3.0, 5.0])][..]).unwrap();
    assert_eq!(row.diagonal(), [4.0, 9.0, 25.0]);
    assert_close::<f64>(&[row.inverse_mass], &[38.0 / 3.0], 1.0);
    solver.clear(1);
    let (_, row) = solver.add_row(&[(0, [3.0])][..]).unwrap();
    assert_eq!((row.diagonal(), row.inverse_mass), ([9.0, 0.0, 0.0], 9.0));
}

#[test]
fn a_row_that_repeats_a_pattern_need_not_write_it() {
    struct Repeated([f64; 2]);
    impl ScaledJacobian<f64, 1> for Repeated {
        fn write(&self, _: &mut [u32], values: &mut [[f64; 3]]) -> Option<usize> {
            [values[0][0], values[1][0]] = self.0;
            Some(2)
        }
        fn repeats_pattern(&self) -> bool {
            true
        }
    }
    // The sum of two velocities is to be 3, and their difference 1.
    let mut solver = empty::<f64>(ProximalSize::new(3, 2, 4));
    solver.clear(3);
    solver.add_row(&[(2, [1.0]), (1, [1.0])][..]).unwrap().1.bias[0] = -3.0;
    solver.add_row(&Repeated([1.0, -1.0])).unwrap().1.bias[0] = -1.0;
    solver.find_islands();
    assert!(solver.solve(&Effort::new()).converged);
    assert_close::<f64>(&[1, 2].map(|k| solver.change(k).unwrap()), &[1.0, 2.0], 1.0);
    assert_eq!(solver.change(0), None);
}

#[test]
fn six_independent_equalities_on_a_body_are_solved_at_once() {
    // On the last body each row reaches every velocity, and on any other only the first and its own.
    for count in [6, 12] {
        let held = |k: usize| {
            let first = k / 6 * 6;
            let reached = (first..first + 6).filter(|at| k + 6 >= count || [first, k].contains(at));
            row(&Vec::from_iter(reached.map(|at| (at, 0.1 + f64::from(at == k)))), FREE)
        };
        let ones = vec![1.0; count];
        let answer = solve::<f64>(&ones, &ones, &Vec::from_iter((0..count).map(held)));
        assert_eq!(answer.progress.iterations as usize, count / 6);
        assert!(largest(answer.velocities) < 1e-14);
    }
}

fn no_result_depends_on_spare_room<T: Real>() {
    let mut rng = Rng::with_seed(5);
    // The first two are solved at once, the third fills Newton's matrix, and the last is too wide to factor.
    for (velocities, rows) in [(9, 8), (14, 7), (40, 9), (300, 9)] {
        let mut random = || Vec::from_iter((0..velocities).map(|k| (k, signed(&mut rng))));
        let laws = Vec::from_iter((0..rows).map(|_| row(&random(), FREE)));
        let (masses, free) =
            (vec![1.0; velocities], Vec::from_iter(random().iter().map(|it| it.1)));
        let [tight, roomy] = [0, 100]
            .map(|spare| attempt_with_room::<T>(&masses, &free, &laws, &Effort::new(), spare));
        assert!(tight.progress.converged);
        assert_eq!(tight, roomy, "{velocities} velocities");
    }
}

in_both_precisions!(
    random_rows_of_every_kind_obey_their_laws,
    no_result_depends_on_spare_room,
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
    each_newton_iteration_counts_towards_the_cap,
    a_velocity_that_is_not_finite_is_never_reported_as_solved,
    a_row_with_no_room_is_refused_and_the_rest_are_solved,
);
