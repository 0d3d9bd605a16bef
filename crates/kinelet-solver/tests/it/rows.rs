//! Rows against blocks: flags, single calls, rows of one's own, and assembly.

use fastrand::Rng;
use kinelet_math::{Real, Vector3};
use kinelet_solver::{
    Block, Blocks, Constraint, Diagonal, Kind, Method, Mode, Row, TwoBlocks, TwoBodies, Variables,
};

use crate::oracle::{assert_near, by_precision, largest, solve_rows};
use crate::random::signed;

pub(crate) const PAIR: [Block; 2] = [Block::new(0), Block::new(1)];

/// 1 kg at 4 m/s, and 3 kg at rest.
pub(crate) fn carts<T: Real>() -> [Diagonal<T, 1>; 2] {
    [(1.0, 4.0), (3.0, 0.0)].map(|(m, v)| Diagonal::new([T::of(m)], [T::of(v)]).unwrap())
}

/// A row on the second cart's speed relative to the first's.
pub(crate) fn link<T: Real>(row: Row<T>) -> TwoBlocks<T, [T; 1]> {
    TwoBlocks::new(row, PAIR, [-T::ONE], [T::ONE])
}

fn speeds<T: Real>(carts: &[Diagonal<T, 1>; 2]) -> [T; 2] {
    carts.map(|cart| cart.velocities()[0])
}

/// A block with the mass matrix `[[2, 1], [1, 1]]`.
struct Arm<T> {
    rates: [T; 2],
    dynamic: bool,
}

impl<T: Real> Variables<T> for Arm<T> {
    fn dimension(&self) -> usize {
        2
    }
    fn read_velocities(&self, velocities: &mut [T]) {
        velocities.copy_from_slice(&self.rates);
    }
    fn add_velocities(&mut self, change: &[T]) {
        self.rates = [self.rates[0] + change[0], self.rates[1] + change[1]];
    }
    fn apply_inverse_mass(&self, impulse: &[T], change: &mut [T]) {
        change.copy_from_slice(&[impulse[0] - impulse[1], T::TWO * impulse[1] - impulse[0]]);
    }
    fn is_dynamic(&self) -> bool {
        self.dynamic
    }
}

fn bias_softness_and_bounds_give_the_textbook_impulse<T: Real>() {
    let boxed = Kind::Boxed { low: -T::ONE, high: T::ONE };
    let cases = [
        (Row::new(Kind::Bilateral), 3.0, 0.0),
        (Row::new(Kind::Unilateral).with_bias(-T::TWO), 4.5, 0.0),
        (Row::new(Kind::Unilateral).with_bias(T::of(5.0)), 0.0, 1.0),
        (Row::new(Kind::Bilateral).with_softness(T::of(2.0 / 3.0)), 2.0, 0.0),
        (Row::new(boxed), 1.0, -8.0 / 3.0),
    ];
    for &method in Method::ALL {
        for (row, impulse, residual) in cases {
            let (mut carts, mut rows) = (carts::<T>(), [link(row)]);
            let _ = solve_rows(method, &mut carts, &mut rows);
            assert_near(&speeds(&carts), &[4.0 - impulse, impulse / 3.0]);
            let row = rows[0].row();
            let found =
                [row.impulse(), row.residual(), row.inverse_effective_mass() - row.softness()];
            assert_near(&found, &[impulse, residual, 4.0 / 3.0]);
        }
    }
}

fn each_flag_switches_a_row_off<T: Real>() {
    let switches: [fn(&mut Row<T>); 5] = [
        |row| row.set_valid(false),
        |row| row.set_disabled(true),
        |row| row.set_redundant(true),
        |row| row.set_broken(true),
        |row| row.set_mode(Mode::Free),
    ];
    for (i, switch) in switches.into_iter().enumerate() {
        let mut row = Row::default().with_bias(T::of(f64::NAN));
        assert!(row.is_active() && row.same_flags(&Row::default()));
        row.set_impulse(T::ONE);
        switch(&mut row);
        assert!(!row.is_active() && !row.same_flags(&Row::default()));
        let free = row.mode() == Mode::Free;
        let flags = [!row.is_valid(), row.is_disabled(), row.is_redundant(), row.is_broken(), free];
        assert_eq!(flags, std::array::from_fn(|k| k == i));
        for &method in Method::ALL {
            let (mut blocks, mut rows) = (carts::<T>(), [link(row)]);
            let _ = solve_rows(method, &mut blocks, &mut rows);
            assert_eq!((blocks, rows[0].row().impulse()), (carts(), T::ZERO));
        }
    }
}

fn modes_change_the_kind_only_when_they_must<T: Real>() {
    let boxed = Kind::Boxed { low: T::ZERO, high: T::ONE };
    let mut row = Row::new(boxed);
    let steps = [
        (Mode::Free, boxed),
        (Mode::Lock, boxed),
        (Mode::Unilateral, Kind::Unilateral),
        (Mode::Lock, Kind::Bilateral),
    ];
    for (mode, kind) in steps {
        row.set_mode(mode);
        assert_eq!(
            (row.mode(), row.kind(), row.is_unilateral()),
            (mode, kind, mode == Mode::Unilateral)
        );
    }
}

fn violation_is_the_forbidden_part_of_the_residual<T: Real>() {
    let boxed = Kind::Boxed { low: -T::ONE, high: T::ONE };
    let cases = [
        (Kind::Bilateral, 0.0, [-2.0, 2.0]),
        (Kind::Unilateral, 1.0, [-2.0, 0.0]),
        (boxed, -1.0, [-2.0, 0.0]),
        (boxed, 0.0, [-2.0, 2.0]),
        (boxed, 1.0, [0.0, 2.0]),
        (Kind::Cone(T::ONE), 0.0, [0.0, 0.0]),
    ];
    for (kind, impulse, expected) in cases {
        let mut row = link(Row::new(kind));
        row.row_mut().set_impulse(T::of(impulse));
        assert_near(&[row.violation(-T::TWO), row.violation(T::TWO)], &expected);
        assert_eq!(row.is_linear(), kind != Kind::Cone(T::ONE));
    }
}

fn the_single_calls_make_a_solver<T: Real>() {
    let (mut carts, mut buffer) = (carts::<T>(), [T::ZERO]);
    let mut blocks = Blocks::new(&mut carts, &mut buffer).unwrap();
    let row: &mut dyn Constraint<T> = &mut link(Row::default().with_softness(T::of(2.0 / 3.0)));
    row.row_mut().set_inverse_effective_mass(T::of(9.0));
    assert_eq!(row.row().inverse_effective_mass(), T::of(9.0));
    blocks.refresh(row).unwrap();
    assert_eq!(blocks.velocity(row), Ok(T::of(-4.0)));
    let residual = blocks.update_residual(row).unwrap();
    let impulse = row.project(-residual / row.row().inverse_effective_mass());
    blocks.increment(row, impulse).unwrap();
    row.row_mut().set_impulse(impulse);
    blocks.update_residual(row).unwrap();
    assert_near(&[impulse, row.row().residual()], &[2.0, 0.0]);
    assert_near(&speeds(&carts), &[2.0, 2.0 / 3.0]);
}

fn a_row_of_ones_own_keeps_its_projection_among_mixed_types<T: Real>() {
    struct Clutch<T>(Row<T>, [T; 2]);
    impl<T: Real> Constraint<T> for Clutch<T> {
        fn row(&self) -> &Row<T> {
            &self.0
        }
        fn row_mut(&mut self) -> &mut Row<T> {
            &mut self.0
        }
        fn blocks(&self) -> [Block; 2] {
            PAIR
        }
        fn jacobians(&self) -> [&[T]; 2] {
            [&self.1[..1], &self.1]
        }
        fn project(&self, impulse: T) -> T {
            kinelet_math::max(impulse, -T::ONE)
        }
    }
    for &method in Method::ALL {
        let ([mut cart, _], mut arm) = (carts::<T>(), Arm { rates: [T::ZERO; 2], dynamic: true });
        let mut clutch = Clutch(Row::default(), [T::ONE, T::ZERO]);
        let ends = [Block::GROUND, Block::new(1)];
        let mut elbow = TwoBlocks::new(Row::default(), ends, [], vec![T::ZERO, T::ONE]);
        let blocks: &mut [&mut dyn Variables<T>] = &mut [&mut cart, &mut arm];
        let rows: &mut [&mut dyn Constraint<T>] = &mut [&mut clutch, &mut elbow];
        let _ = solve_rows(method, blocks, rows);
        assert_near(&[cart.velocities()[0], arm.rates[0], arm.rates[1]], &[3.0, -0.5, 0.0]);
        assert!(!clutch.is_packed() && clutch.packed().is_none());
    }
}

fn a_driven_block_moves_others_and_is_not_moved<T: Real>() {
    for &method in Method::ALL {
        let mut arms = [(3.0, false), (0.0, true)]
            .map(|(v, dynamic)| Arm { rates: [T::of(v), T::ZERO], dynamic });
        let row = TwoBlocks::new(Row::default(), PAIR, [-T::ONE, T::ZERO], [T::ONE, T::ZERO]);
        let _ = solve_rows(method, &mut arms, &mut [row]);
        assert_near(&[arms[0].rates, arms[1].rates].concat(), &[3.0, 0.0, 3.0, -3.0]);
    }
}

fn a_row_may_join_a_block_to_itself<T: Real>() {
    let gear =
        TwoBlocks::new(Row::default(), [Block::new(0); 2], [T::ONE, T::ZERO], [T::ZERO, -T::ONE]);
    let arm = || [Arm { rates: [T::of(5.0), T::ZERO], dynamic: true }];
    assert_eq!(
        Blocks::new(&mut arm(), &mut [T::ZERO; 2]).unwrap().refresh(&mut { gear }),
        Ok(T::of(5.0))
    );
    for &method in Method::ALL {
        let mut arm = arm();
        let _ = solve_rows(method, &mut arm, &mut [gear]);
        // The momentum along (1, 1) is 15 before, and the mass along it is 5.
        assert_near(&arm[0].rates, &[3.0, 3.0]);
    }
}

fn a_packed_row_gives_up_its_numbers<T: Real>() {
    let row = Row::new(Kind::Unilateral).with_bias(T::ONE).with_softness(T::HALF);
    let ends = [Block::GROUND, Block::new(4).with_generation(7)];
    let packed = TwoBodies::along(row, ends, [Vector3::x(); 2], Vector3::z()).packed().unwrap();
    assert_eq!((packed.blocks[1].index(), packed.blocks[1].generation()), (Some(4), 7));
    assert_eq!(packed.jacobians, [[T::ZERO; 6], [0., 0., 1., 0., -1., 0.].map(T::of)]);
    assert_eq!(
        (packed.bias, packed.softness, packed.bounds),
        (T::ONE, T::HALF, (T::ZERO, T::INFINITY))
    );
    let tangent = TwoBodies::contact(ends, [Vector3::x(); 2], Vector3::z(), T::ONE)[1];
    assert!(tangent.is_packed() && tangent.packed().is_none());
}

fn rows_between_bodies_keep_momentum_and_solve_the_assembled_system<T: Real>() {
    for seed in 0..30 {
        let rng = &mut Rng::with_seed(seed);
        let masses: [[f64; 6]; 4] = std::array::from_fn(|_| [0.5 + rng.f64(); 6]);
        let start =
            masses.map(|m| Diagonal::new(m.map(T::of), m.map(|_| T::of(signed(rng)))).unwrap());
        let rows: [_; 8] = std::array::from_fn(|i| {
            let mut vector = || Vector3::from_fn(|_, _| T::of(signed(rng)));
            let mut row = Row::default().with_bias(vector().x).with_softness(T::of(0.1 * i as f64));
            row.set_disabled(i == 2);
            let ends = [Block::new(i % 4), Block::new((i + 1) % 4)];
            TwoBodies::along(row, ends, [vector(), vector()], vector())
        });
        let (mut matrix, mut right) = ([[None; 31]; 31], [T::ZERO; 31]);
        let once =
            |i: usize, j: usize, value: T| assert!(matrix[i][j].replace(value.as_f64()).is_none());
        Blocks::new(&mut { start }, &mut [T::ZERO; 33])
            .unwrap()
            .assemble(&rows, &mut right, once)
            .unwrap();
        assert!((0..31).all(|i| (0..i).all(|j| matrix[i][j] == matrix[j][i])));

        let allowed = by_precision::<T>(2e-5, 1e-11);
        for &method in Method::ALL {
            let (mut bodies, mut rows) = (start, rows);
            let _ = solve_rows(method, &mut bodies, &mut rows);
            let change = |b: usize, k: usize| {
                (bodies[b].velocities()[k] - start[b].velocities()[k]).as_f64()
            };
            let momentum = |k| (0..4).map(|b| masses[b][k] * change(b, k)).sum();
            assert!(largest((0..3).map(momentum)) < allowed);
            let active = rows.iter().map(|row| row.row()).filter(|row| row.is_active());
            let impulses = active.map(|row| -row.impulse().as_f64());
            let unknowns: Vec<_> = (0..24).map(|k| change(k / 6, k % 6)).chain(impulses).collect();
            let product =
                |i: usize| (0..31).map(|j| matrix[i][j].unwrap_or(0.0) * unknowns[j]).sum::<f64>();
            assert!(largest((0..31).map(|i| product(i) - right[i].as_f64())) < allowed);
        }
    }
}

fn assembly_recovers_a_full_mass_matrix_and_skips_driven_blocks<T: Real>() {
    let mut arms = [false, true].map(|dynamic| Arm { rates: [T::ONE; 2], dynamic });
    let rows = [PAIR, [Block::new(1); 2]].map(|ends| {
        TwoBlocks::new(Row::default(), ends, [T::ONE, T::TWO], [T::of(3.0), T::of(4.0)])
    });
    let (mut matrix, mut right, mut buffer) = ([T::ZERO; 16], [T::ZERO; 4], [T::ZERO; 7]);
    let mut blocks = Blocks::new(&mut arms, &mut buffer).unwrap();
    blocks.assemble(&rows, &mut right, |i, j, value| matrix[4 * i + j] = value).unwrap();
    assert_near(&matrix, &[2., 1., 3., 4., 1., 1., 4., 6., 3., 4., 0., 0., 4., 6., 0., 0.]);
    assert_near(&right, &[0.0, 0.0, -10.0, -10.0]);
}

in_both_precisions!(
    bias_softness_and_bounds_give_the_textbook_impulse,
    each_flag_switches_a_row_off,
    modes_change_the_kind_only_when_they_must,
    violation_is_the_forbidden_part_of_the_residual,
    the_single_calls_make_a_solver,
    a_row_of_ones_own_keeps_its_projection_among_mixed_types,
    a_driven_block_moves_others_and_is_not_moved,
    a_row_may_join_a_block_to_itself,
    a_packed_row_gives_up_its_numbers,
    rows_between_bodies_keep_momentum_and_solve_the_assembled_system,
    assembly_recovers_a_full_mass_matrix_and_skips_driven_blocks,
);
