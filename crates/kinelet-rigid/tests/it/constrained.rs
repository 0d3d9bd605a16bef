//! The body as a block of the constraint solvers.

use kinelet_math::{Real, Vector3};
use kinelet_rigid::{PointState, Pose, RigidBody};
use kinelet_solver::{
    Block, Constraint, Kind, Method, Row, RowProblem, Size, Solver, TwoBodies, Word,
};

use crate::{STEP, assert_near, ball, vector};

in_both_precisions!(
    floor_carries_the_force_of_the_spring_that_presses_on_it,
    soft_row_joins_two_bodies_stiffly_and_keeps_their_momentum,
);

/// Solves one row, and returns its force.
fn solve<T: Real>(bodies: &mut [&mut RigidBody<T>], row: TwoBodies<T>) -> f64 {
    let (solver, mut rows) = (Solver::new(Method::Pivoting), [row]);
    let mut scratch = vec![Word::UNINIT; solver.words(Size::bodies(bodies.len(), 1))];
    assert!(
        solver.solve(&mut RowProblem::new(bodies, &mut rows), &mut scratch).unwrap().converged()
    );
    rows[0].row().impulse().as_f64() / 1e-3
}

fn floor_carries_the_force_of_the_spring_that_presses_on_it<T: Real>() {
    let (mut tool, radius) = (ball::<T>(), T::of(0.01));
    let hand = PointState::fixed([0.0, 0.0, 0.008].map(T::of));
    tool.set_pose(Pose::at(vector([0.0, 0.0, 0.012]))).unwrap();
    let mut force = 0.0;
    for _ in 0..100 {
        tool.add_spring([T::ZERO; 3], &hand, T::of(1e5), T::of(10.0)).unwrap();
        tool.before_update(STEP).unwrap();
        tool.update().unwrap();
        let gap = tool.state().pose().position.z - radius;
        let speed = tool.state().velocity().linear.z;
        let row = Row::new(Kind::ContactNormal).with_bias(gap / STEP.seconds() - speed);
        let ends = [Block::GROUND, Block::new(0)];
        force = solve(
            &mut [&mut tool],
            TwoBodies::along(row, ends, [Vector3::zeros(); 2], Vector3::z()),
        );
        tool.after_update().unwrap();
        assert!(tool.state().pose().position.z > radius - T::of(1e-8));
    }
    assert!((force - (200.0 + 0.05 * 9.81)).abs() < 1e-3, "{force}");
}

fn soft_row_joins_two_bodies_stiffly_and_keeps_their_momentum<T: Real>() {
    let (mut light, mut heavy, h) = (ball::<T>(), ball::<T>(), STEP.seconds::<T>());
    heavy.properties_mut().set_mass(T::ONE).unwrap();
    light.set_linear_velocity(vector([2.1, 0.0, 0.0])).unwrap();
    for _ in 0..100 {
        let stretch = heavy.state().pose().position.x - light.state().pose().position.x;
        let row =
            Row::default().with_bias(stretch / h).with_softness(T::ONE / (h * h * T::of(1e7)));
        let row =
            TwoBodies::along(row, [0, 1].map(Block::new), [Vector3::zeros(); 2], Vector3::x());
        let mut bodies = [&mut light, &mut heavy];
        for body in &mut bodies {
            body.before_update(STEP).and_then(|()| body.update()).unwrap();
        }
        solve(&mut bodies, row);
        bodies.iter_mut().for_each(|body| body.after_update().unwrap());
    }
    for body in [light, heavy] {
        assert_near(body.state().velocity().linear, vector([0.1, 0.0, -0.981]), 1e-5);
    }
}
