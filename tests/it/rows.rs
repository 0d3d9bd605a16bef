//! A user's own block and row, in the solvers alone.

use kinelet::math::Real;
use kinelet::solver::{Block, Constraint, Method, Row, RowProblem, Size, Solver, Variables, Word};

use crate::assert_near;

struct Flywheel<T> {
    inertia: T,
    rate: T,
}

impl<T: Real> Variables<T> for Flywheel<T> {
    fn dimension(&self) -> usize {
        1
    }

    fn read_velocities(&self, velocities: &mut [T]) {
        velocities[0] = self.rate;
    }

    fn add_velocities(&mut self, change: &[T]) {
        self.rate += change[0];
    }

    fn apply_inverse_mass(&self, impulse: &[T], change: &mut [T]) {
        change[0] = impulse[0] / self.inertia;
    }
}

/// Lets the first wheel drive the second, forwards only, and slips above an impulse of `grip`.
struct Freewheel<T> {
    row: Row<T>,
    sides: [[T; 1]; 2],
    grip: T,
}

impl<T: Real> Constraint<T> for Freewheel<T> {
    fn row(&self) -> &Row<T> {
        &self.row
    }

    fn row_mut(&mut self) -> &mut Row<T> {
        &mut self.row
    }

    fn blocks(&self) -> [Block; 2] {
        [Block::new(0), Block::new(1)]
    }

    fn jacobians(&self) -> [&[T]; 2] {
        [&self.sides[0], &self.sides[1]]
    }

    fn bounds(&self) -> (T, T) {
        (T::ZERO, self.grip)
    }
}

fn own_freewheel_grips_slips_and_overruns_under_every_method<T: Real>() {
    for &method in Method::ALL {
        for (rate, grip, after) in
            [(8.0, 10.0, [2.0, 2.0]), (8.0, 3.0, [5.0, 1.0]), (-8.0, 10.0, [-8.0, 0.0])]
        {
            let mut wheels = [(1.0, rate), (3.0, 0.0)]
                .map(|(inertia, rate)| Flywheel { inertia: T::of(inertia), rate: T::of(rate) });
            let sides = [[-T::ONE], [T::ONE]];
            let mut rows = [Freewheel { row: Row::default(), sides, grip: T::of(grip) }];
            let solver = Solver::<T>::new(method);
            let mut scratch = vec![Word::UNINIT; solver.words(Size::blocks(2, 2, 1, 2))];
            let report = solver.solve(&mut RowProblem::new(&mut wheels, &mut rows), &mut scratch);
            assert!(report.unwrap().converged());
            wheels.iter().zip(after).for_each(|(wheel, rate)| assert_near(wheel.rate, rate, 1e-3));
        }
    }
}

for_each_real!(own_freewheel_grips_slips_and_overruns_under_every_method);
