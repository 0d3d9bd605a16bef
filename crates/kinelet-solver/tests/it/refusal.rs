//! Bad input is named, and changes nothing.

use kinelet_math::{Real, Vector3};
use kinelet_solver::{
    Block, Constraint, Diagonal, Kind, MatrixProblem, Method, Problem, Row, RowDefect, RowProblem,
    Size, SolveError, Solver, TwoBlocks, TwoBodies, Word,
};

use crate::oracle::{assert_near, solve};
use crate::rows::{PAIR, carts, link};

fn refused<T: Real>(solver: Solver<T>, rows: &mut [impl Constraint<T>]) -> SolveError {
    let mut blocks = carts::<T>();
    let error = solver.solve(&mut RowProblem::new(&mut blocks, rows), &mut [Word::UNINIT; 200]);
    assert_eq!(blocks, carts());
    assert!(rows.iter().all(|row| row.row().inverse_effective_mass() == T::ZERO));
    error.unwrap_err()
}

/// What `error` says is wrong with row 1.
fn second_row(error: SolveError) -> RowDefect {
    let SolveError::Row { index: 1, defect, .. } = error else { panic!("{error:?}") };
    defect
}

fn a_bad_row_is_named<T: Real>() {
    let (nan, good) = (T::of(f64::NAN), link(Row::default()));
    let boxed = |low, high| link(Row::new(Kind::Boxed { low, high }));
    let mut warm = good;
    warm.row_mut().set_impulse(nan);
    let cases = [
        (link(Row::default().with_bias(nan)), RowDefect::NotFinite),
        (link(Row::default().with_softness(T::INFINITY)), RowDefect::NotFinite),
        (link(Row::default().with_softness(T::of(-0.1))), RowDefect::Negative),
        (TwoBlocks::new(Row::default(), PAIR, [T::ONE], [nan]), RowDefect::NotFinite),
        (warm, RowDefect::NotFinite),
        (boxed(T::ONE, T::ZERO), RowDefect::Bounds),
        (boxed(nan, T::ZERO), RowDefect::Bounds),
        (boxed(T::INFINITY, T::INFINITY), RowDefect::Bounds),
        (boxed(-T::INFINITY, -T::INFINITY), RowDefect::Bounds),
        (link(Row::new(Kind::Pyramid(T::INFINITY))), RowDefect::Coefficient),
        (link(Row::new(Kind::Pyramid(T::ONE))), RowDefect::NoNormal),
        (link(Row::new(Kind::Pyramid(-T::ONE))), RowDefect::Coefficient),
        (
            TwoBlocks::new(Row::default(), [Block::new(2); 2], [T::ONE], [T::ONE]),
            RowDefect::NoBlock(2),
        ),
    ];
    for &method in Method::ALL {
        for (row, defect) in cases {
            assert_eq!(second_row(refused(Solver::new(method), &mut [good, row])), defect);
        }
    }
    let wide = TwoBlocks::new(Row::default(), PAIR, [T::ONE], [T::ONE; 2]);
    let message = refused(Solver::default(), &mut [wide]).to_string();
    assert_eq!(message, "row 0: a Jacobian has 2 entries; its block needs 1");
}

fn friction_needs_its_partner_and_a_method_that_takes_it<T: Real>() {
    let [normal, cone, other] = [Kind::ContactNormal, Kind::Cone(T::ONE), Kind::Cone(T::HALF)]
        .map(|kind| link(Row::new(kind)));
    assert_eq!(second_row(refused(Solver::default(), &mut [normal, cone])), RowDefect::Unpaired);
    assert_eq!(
        second_row(refused(Solver::default(), &mut [normal, cone, other])),
        RowDefect::Unpaired
    );
    let pivoting = Solver::new(Method::Pivoting);
    assert_eq!(second_row(refused(pivoting, &mut [normal, cone, cone])), RowDefect::Friction);
}

fn bad_settings_are_refused<T: Real>() {
    let solver = Solver::<T>::default();
    for solver in [
        solver.relaxation(T::TWO),
        solver.relaxation(T::ZERO),
        solver.tolerance(T::of(f64::NAN)),
        solver.absolute_tolerance(-T::ONE),
    ] {
        assert!(matches!(refused(solver, &mut [link(Row::default())]), SolveError::Setting(_)));
    }
}

fn short_scratch_is_refused_with_the_size_needed<T: Real>() {
    let mut bodies = [Diagonal::new([T::ONE; 6], [T::ONE; 6]).unwrap(); 2];
    let mut rows = [TwoBodies::about(Row::default(), PAIR, Vector3::z()); 3];
    let mut problem = RowProblem::new(&mut bodies, &mut rows);
    assert_eq!(problem.size(), Size::bodies(2, 3));
    for &method in Method::ALL {
        let solver = Solver::<T>::new(method);
        let words = solver.words(Size::bodies(2, 3));
        let error = solver.solve(&mut problem, &mut vec![Word::UNINIT; words - 1]).unwrap_err();
        assert!(matches!(error, SolveError::Length { needed, .. } if needed == words));
        assert_eq!(solver.words(Size::matrix(usize::MAX)), usize::MAX);
    }
}

fn a_bad_matrix_is_refused<T: Real>() {
    let (b, kinds) = ([T::ONE; 2], [Kind::Bilateral; 2]);
    let outcome = |method, a: &[f64]| {
        let (a, mut x): (Vec<_>, _) = (a.iter().map(|&v| T::of(v)).collect(), [T::ZERO; 2]);
        let result = MatrixProblem::new(&a, &b, &kinds, &mut x).and_then(|mut problem| {
            Solver::new(method).solve(&mut problem, &mut [Word::UNINIT; 99])
        });
        assert!(result.is_ok() || x == [T::ZERO; 2]);
        result.map(|report| report.converged())
    };
    let defect = |method, a: &[f64]| outcome(method, a).map_err(second_row);
    for &method in Method::ALL {
        assert!(matches!(outcome(method, &[1.0; 3]), Err(SolveError::Length { needed: 4, .. })));
        assert_eq!(defect(method, &[1.0, 0.0, f64::NAN, 1.0]), Err(RowDefect::NotFinite));
        assert_eq!(defect(method, &[1.0, 0.0, 0.0, -1.0]), Err(RowDefect::Negative));
        let lopsided =
            if method == Method::GaussSeidel { Ok(true) } else { Err(RowDefect::Asymmetric) };
        assert_eq!(defect(method, &[1.0, 0.5, 0.0, 1.0]), lopsided);
    }
    assert_eq!(outcome(Method::GaussSeidel, &[1.0, 9.0, 9.0, 1.0]), Err(SolveError::Overflow));
}

fn a_row_that_moves_nothing_is_met_or_reported<T: Real>() {
    for &method in Method::ALL {
        for (bias, met) in [(T::ONE, true), (-T::ONE, false)] {
            let row = Row::new(Kind::Unilateral).with_bias(bias);
            let idle = TwoBlocks::new(row, PAIR, [T::ZERO], [T::ZERO]);
            let mut rows = [idle, link(Row::default())];
            let report =
                solve(&Solver::new(method), &mut RowProblem::new(&mut carts::<T>(), &mut rows));
            assert_eq!((report.converged(), rows[0].row().impulse()), (met, T::ZERO));
            assert_near(&[rows[1].row().impulse()], &[3.0]);
        }
    }
}

in_both_precisions!(
    a_bad_row_is_named,
    friction_needs_its_partner_and_a_method_that_takes_it,
    bad_settings_are_refused,
    short_scratch_is_refused_with_the_size_needed,
    a_bad_matrix_is_refused,
    a_row_that_moves_nothing_is_met_or_reported,
);
