use crate::{any, keep};
use kinelet_math::Real;
use kinelet_solver::{
    Blocks, Constraint, Diagonal, Friction, MatrixProblem, Restitution, Row, RowProblem, Solver,
    TwoBlocks, TwoBodies, project,
};

#[inline(never)]
pub fn calls<T: Real>() {
    let solver = any::<&Solver<T>>();
    keep(solver.words(any()));
    keep(MatrixProblem::new(any(), any(), any(), any()).map(|mut problem| {
        keep(solver.solve(&mut problem, any()));
        problem.residuals().for_each(keep);
    }));

    let rows = || any::<&mut [TwoBlocks<T, &mut [T]>]>();
    let bodies = || any::<&mut [Diagonal<T, 6>]>();
    keep(solver.solve(&mut RowProblem::new(bodies(), rows()), any()));
    keep(project(rows()));
    let row = any::<&mut TwoBlocks<T, &mut [T]>>();
    keep(Blocks::new(bodies(), any()).map(|mut blocks| {
        keep((blocks.refresh(row), blocks.update_residual(row), blocks.increment(row, any())));
        keep(blocks.assemble(rows(), any(), |i, j, value| keep((i, j, value))));
    }));
    keep((row.packed(), row.violation(any()), row.save(any()), row.load(any())));
    keep((any::<&Row<T>>().save(any()), any::<&mut Row<T>>().load(any())));
    keep(TwoBodies::<T>::contact(any(), any(), any(), any()));
    keep(TwoBodies::<T>::spinning_and_rolling(any(), any(), any(), any()));

    keep(Friction::<T>::new(any()).map(|law| law.combine(any()).effective(any())));
    keep(Restitution::<T>::new(any()).map(|law| law.combine(any()).effective(any())));
}
