//! Convergence histories and Matrix Market files.

use kinelet_math::Real;
use kinelet_solver::{Blocks, Kind, MatrixMarket, MatrixProblem, Method, Row, RowProblem, Solver};

use crate::oracle::solve;
use crate::rows::{carts, link};

fn a_history_follows_the_solve_without_changing_it<T: Real>() {
    let (a, b, kinds) = ([2.0, 1.0, 1.0, 2.0].map(T::of), [T::of(-3.0); 2], [Kind::Unilateral; 2]);
    for &method in Method::ALL {
        let (solver, mut x, mut y) = (Solver::new(method), [T::ZERO; 2], [T::ZERO; 2]);
        let mut problem = MatrixProblem::new(&a, &b, &kinds, &mut x).unwrap();
        let (report, history) = solver.solve_with_history(&mut problem).unwrap();
        assert!(problem.residuals().all(|w| kinelet_math::abs(w) <= report.residual()));
        assert_eq!(
            report,
            solve(&solver, &mut MatrixProblem::new(&a, &b, &kinds, &mut y).unwrap())
        );
        assert_eq!((x, history.len()), (y, report.iterations() as usize + 1));
        assert_eq!((history[0], history.last()), (T::of(3.0), Some(&report.residual())));
        if method == Method::GaussSeidel {
            // Each sweep multiplies the error by a₁₂ a₂₁ / (a₁₁ a₂₂).
            assert!(history.windows(2).all(|pair| pair[1] == pair[0] * T::of(0.25)));
        }
    }
}

fn text(export: &MatrixMarket) -> String {
    let mut bytes = Vec::new();
    export.write_matrix(&mut bytes).unwrap();
    export.write_vector(&mut bytes).unwrap();
    String::from_utf8(bytes).unwrap()
}

#[test]
fn exports_follow_the_matrix_market_format() {
    let (mut carts, mut rows) = (carts::<f64>(), [link(Row::default().with_softness(0.5))]);
    carts[1] = kinelet_solver::Diagonal::new([4.0], [0.0]).unwrap();
    let problem = MatrixMarket::of_problem(&RowProblem::new(&mut carts, &mut rows)).unwrap();
    assert_eq!(
        text(&problem),
        "%%MatrixMarket matrix coordinate real general\n1 1 1\n1 1 1.75e0\n\
         %%MatrixMarket matrix array real general\n1 1\n-4e0\n"
    );
    let system =
        MatrixMarket::of_system(&mut Blocks::new(&mut carts, &mut [0.0; 3]).unwrap(), &rows);
    assert_eq!(
        text(&system.unwrap()),
        "%%MatrixMarket matrix coordinate real symmetric\n3 3 5\n\
         1 1 1e0\n2 2 4e0\n3 1 -1e0\n3 2 1e0\n3 3 -5e-1\n\
         %%MatrixMarket matrix array real general\n3 1\n0e0\n0e0\n4e0\n"
    );
}

in_both_precisions!(a_history_follows_the_solve_without_changing_it);
