//! Each kind of friction, on a 2 kg ball that lands at 1 m/s and so takes 2 N·s.

use kinelet_math::{Real, Vector3};
use kinelet_solver::{
    Block, Constraint, Diagonal, Kind, Method, Row, RowProblem, TwoBodies, project,
};

use crate::oracle::{Case, assert_near, solve, solve_rows, tight};

const ENDS: [Block; 2] = [Block::GROUND, Block::new(0)];
const RADIUS: f64 = 0.5;
const INERTIA: f64 = 0.4 * 2.0 * RADIUS * RADIUS;

fn land<T: Real>(method: Method, rows: &mut [TwoBodies<T>], velocity: [f64; 6]) -> [T; 6] {
    let masses = [2.0, 2.0, 2.0, INERTIA, INERTIA, INERTIA].map(T::of);
    let mut ball = [Diagonal::new(masses, velocity.map(T::of)).unwrap()];
    let report = solve_rows(method, &mut ball, rows);
    assert_eq!(report.is_relaxed(), method == Method::AcceleratedGradient);
    ball[0].velocities()
}

/// A contact at `depth` below the centre.
fn contact<T: Real>(depth: f64, friction: f64) -> [TwoBodies<T>; 3] {
    let arms = [Vector3::zeros(), Vector3::z() * T::of(-depth)];
    TwoBodies::contact(ENDS, arms, Vector3::z(), T::of(friction))
}

fn cone_friction_opposes_sliding_equally_at_every_heading<T: Real>() {
    for degrees in [0.0, 20.0, 45.0, 200.0f64] {
        let (sin, cos) = degrees.to_radians().sin_cos();
        let start = [3.0 * cos, 3.0 * sin, -1.0, 0.0, 0.0, 0.0];
        let end = land::<T>(Method::GaussSeidel, &mut contact(0.0, 0.5), start);
        assert_near(&end, &[2.5 * cos, 2.5 * sin, 0.0, 0.0, 0.0, 0.0]);
    }
}

fn friction_opposes_the_slip_where_the_tangents_have_different_masses<T: Real>() {
    let masses = [1.0, 5.0, 2.0, 1.0, 1.0, 1.0].map(T::of);
    let mut body = [Diagonal::new(masses, [3.0, 2.0, -1.0, 0.0, 0.0, 0.0].map(T::of)).unwrap()];
    let mut rows = contact::<T>(0.0, 0.5);
    let _ = solve_rows(Method::GaussSeidel, &mut body, &mut rows);
    let [x, y, ..] = body[0].velocities().map(T::as_f64);
    assert_near(&rows.map(|row| row.row().impulse()), &[2.0, -x / x.hypot(y), -y / x.hypot(y)]);
}

fn one_sweep_stops_a_body_whose_tangents_have_the_same_mass<T: Real>() {
    let mut ball =
        [Diagonal::new([T::of(2.0); 6], [0.1, 0.2, -1.0, 0.0, 0.0, 0.0].map(T::of)).unwrap()];
    let (once, mut rows) = (tight(Method::GaussSeidel).iterations(1), contact(0.0, 0.5));
    assert!(solve(&once, &mut RowProblem::new(&mut ball, &mut rows)).converged());
    assert_near(&ball[0].velocities(), &[0.0; 6]);
}

fn pyramid_friction_limits_each_tangent_alone<T: Real>() {
    let mut rows = contact::<T>(0.0, 0.5);
    rows[1..].iter_mut().for_each(|row| row.row_mut().set_kind(Kind::Pyramid(T::HALF)));
    let end = land(Method::GaussSeidel, &mut rows, [3.0, -0.4, -1.0, 0.0, 0.0, 0.0]);
    assert_near(&end, &[2.5, 0.0, 0.0, 0.0, 0.0, 0.0]);
}

fn a_ball_that_grips_rolls_on_at_five_sevenths_of_its_speed<T: Real>() {
    for method in [Method::GaussSeidel, Method::AcceleratedGradient] {
        let end = land::<T>(method, &mut contact(RADIUS, 0.5), [0.7, 0.0, -1.0, 0.0, 0.0, 0.0]);
        assert_near(&end, &[0.5, 0.0, 0.0, 0.0, 0.5 / RADIUS, 0.0]);
    }
}

fn rolling_and_spinning_friction_take_their_coefficient_times_the_load<T: Real>() {
    let turning = TwoBodies::spinning_and_rolling(ENDS, Vector3::z(), T::of(0.02), T::of(0.05));
    let mut rows = [contact(RADIUS, 0.0), turning].concat();
    let end = land(Method::GaussSeidel, &mut rows, [0.0, 0.0, -1.0, 3.0, 4.0, -2.0]);
    let (spin, roll) = (0.02 * 2.0 / INERTIA, 0.05 * 2.0 / INERTIA);
    assert_near(&end, &[0.0, 0.0, 0.0, 3.0 - 0.6 * roll, 4.0 - 0.8 * roll, -2.0 + spin]);
}

fn the_relaxation_lifts_a_contact_by_the_coefficient_times_each_slip<T: Real>() {
    let turning = TwoBodies::spinning_and_rolling(ENDS, Vector3::z(), T::of(0.02), T::of(0.05));
    let mut rows = [contact(0.0, 0.5), turning].concat();
    let end = land(Method::AcceleratedGradient, &mut rows, [3.0, 0.0, -1.0, 0.0, 4.0, 2.0]);
    // The load n solves −1 + n / m = Σ μ (speed − μ n / mass).
    let load = (1.0 + 0.5 * 3.0 + 0.05 * 4.0 + 0.02 * 2.0) / (0.5 + 0.125 + 0.0029 / INERTIA);
    let turn = load / INERTIA;
    let expected =
        [3.0 - load / 4.0, 0.0, load / 2.0 - 1.0, 0.0, 4.0 - 0.05 * turn, 2.0 - 0.02 * turn];
    assert_near(&end, &expected);
}

fn an_open_or_disabled_contact_has_no_friction<T: Real>() {
    let parting = [3.0, 0.0, 2.0, 0.0, 0.0, 0.0];
    for method in [Method::GaussSeidel, Method::AcceleratedGradient] {
        let mut rows = contact::<T>(0.0, 0.5);
        rows.iter_mut().for_each(|row| row.row_mut().set_impulse(T::ONE));
        assert_near(&land(method, &mut rows, parting), &parting);
        rows[0].row_mut().set_disabled(true);
        let falling = [3.0, 0.0, -1.0, 0.0, 0.0, 0.0];
        assert_near(&land(method, &mut rows, falling), &falling);
    }
}

fn a_cone_with_one_row_disabled_acts_along_the_other<T: Real>() {
    for (off, expected) in [(1, [3.0, 2.5]), (2, [2.5, 3.0])] {
        let mut rows = contact::<T>(0.0, 0.5);
        rows[off].row_mut().set_disabled(true);
        let end = land(Method::GaussSeidel, &mut rows, [3.0, 3.0, -1.0, 0.0, 0.0, 0.0]);
        assert_near(&end[..2], &expected);
    }
}

fn projection_clamps_the_normal_and_then_scales_the_tangents<T: Real>() {
    let other = |kind| [TwoBodies::about(Row::new(kind), ENDS, Vector3::z())];
    let boxed = other(Kind::Boxed { low: -T::ONE, high: T::ONE });
    let mut rows =
        [&contact(0.0, 0.5)[..], &other(Kind::Spinning(T::of(0.1))), &contact(0.0, 0.5), &boxed]
            .concat();
    for (row, impulse) in rows.iter_mut().zip([2.0, 3.0, -4.0, -7.0, -1.0, 1.0, 1.0, 5.0]) {
        row.row_mut().set_impulse(T::of(impulse));
    }
    project(&mut rows).unwrap();
    let found: Vec<_> = rows.iter().map(|row| row.row().impulse()).collect();
    assert_near(&found, &[2.0, 0.6, -0.8, -0.2, 0.0, 0.0, 0.0, 1.0]);
}

/// A contact with a load of 1 and friction of 10, from its tangents' block of `A` and their slip.
fn rough([xx, xy, yy]: [f64; 3], [x, y]: [f64; 2]) -> Case {
    Case {
        a: vec![1.0, 0.0, 0.0, 0.0, xx, xy, 0.0, xy, yy],
        b: vec![-1.0, x, y],
        kinds: vec![Kind::ContactNormal, Kind::Cone(10.0), Kind::Cone(10.0)],
    }
}

fn one_sweep_stops_a_slip_along_the_lightest_direction_at_every_heading<T: Real>() {
    for degrees in [0.0, 20.0, 45.0, 110.0f64] {
        // The inverse mass is 5 along the heading, and 1 across it.
        let (sin, cos) = degrees.to_radians().sin_cos();
        let block = [1.0 + 4.0 * cos * cos, 4.0 * cos * sin, 1.0 + 4.0 * sin * sin];
        let (_, x) = rough(block, [cos, sin]).solve(&tight::<T>(Method::GaussSeidel).iterations(1));
        assert_near(&[x[1], x[2]].map(T::of), &[-cos / 5.0, -sin / 5.0]);
    }
}

fn slip_within_the_cone_is_a_residual_unless_no_impulse_can_change_it<T: Real>() {
    let measure = tight::<T>(Method::GaussSeidel).iterations(0);
    for (block, expected) in [([2.0, 0.0, 2.0], 0.5), ([0.0; 3], 0.0)] {
        let (report, _) = rough(block, [0.3, -0.4]).solve_from(&measure, &[1.0, 0.0, 0.0]);
        assert_near(&[report.residual()], &[expected]);
    }
}

fn a_contact_never_pulls_whatever_bounds_its_row_gives<T: Real>() {
    struct Sticky<T>(Row<T>, [T; 1]);
    impl<T: Real> Constraint<T> for Sticky<T> {
        fn row(&self) -> &Row<T> {
            &self.0
        }
        fn row_mut(&mut self) -> &mut Row<T> {
            &mut self.0
        }
        fn blocks(&self) -> [Block; 2] {
            ENDS
        }
        fn jacobians(&self) -> [&[T]; 2] {
            [&[], &self.1]
        }
        fn bounds(&self) -> (T, T) {
            (-T::ONE, T::ONE)
        }
    }
    for &method in Method::ALL {
        for (before, after) in [(1.0, 1.0), (-1.0, -0.5)] {
            let mut ball = [Diagonal::new([T::TWO], [T::of(before)]).unwrap()];
            let mut rows = [Sticky(Row::new(Kind::ContactNormal), [T::ONE])];
            let _ = solve_rows(method, &mut ball, &mut rows);
            assert_near(&ball[0].velocities(), &[after]);
        }
    }
}

fn projection_limits_a_lone_friction_row_equally_both_ways<T: Real>() {
    for sign in [-1.0, 1.0] {
        let mut rows = [(Kind::ContactNormal, 3.0), (Kind::Pyramid(T::HALF), 9.0 * sign)].map(
            |(kind, impulse)| {
                let mut row = TwoBodies::about(Row::new(kind), ENDS, Vector3::z());
                row.row_mut().set_impulse(T::of(impulse));
                row
            },
        );
        project(&mut rows).unwrap();
        assert_near(&[rows[1].row().impulse()], &[1.5 * sign]);
    }
}

fn with_unit_masses_the_relaxation_finds_the_nearest_point_of_the_cone<T: Real>() {
    for size in [0.01, 1.0, 100.0] {
        // Inside the cone, beside it, below it, and in its polar cone.
        for (normal, across, load) in
            [(1., 5., 1.), (1., 20.1, 2.), (-1., 10.2, 1.), (-1., 0.05, 0.)]
        {
            let mut case = rough([1.0, 0.0, 1.0], [-0.6 * across * size, 0.8 * across * size]);
            case.b[0] = -normal * size;
            let (_, x) = case.solve(&tight::<T>(Method::AcceleratedGradient).iterations(1));
            // Beside the cone, the nearest point has the load (n + μ t) / (1 + μ²).
            let held = f64::min(across, 10.0 * load);
            let expected = [load, 0.6 * held, -0.8 * held].map(|x| x * size);
            assert_near(&[x[0], x[1], x[2]].map(T::of), &expected);
        }
    }
}

in_both_precisions!(
    cone_friction_opposes_sliding_equally_at_every_heading,
    friction_opposes_the_slip_where_the_tangents_have_different_masses,
    one_sweep_stops_a_body_whose_tangents_have_the_same_mass,
    pyramid_friction_limits_each_tangent_alone,
    a_ball_that_grips_rolls_on_at_five_sevenths_of_its_speed,
    rolling_and_spinning_friction_take_their_coefficient_times_the_load,
    the_relaxation_lifts_a_contact_by_the_coefficient_times_each_slip,
    an_open_or_disabled_contact_has_no_friction,
    a_cone_with_one_row_disabled_acts_along_the_other,
    projection_clamps_the_normal_and_then_scales_the_tangents,
    one_sweep_stops_a_slip_along_the_lightest_direction_at_every_heading,
    slip_within_the_cone_is_a_residual_unless_no_impulse_can_change_it,
    a_contact_never_pulls_whatever_bounds_its_row_gives,
    projection_limits_a_lone_friction_row_equally_both_ways,
    with_unit_masses_the_relaxation_finds_the_nearest_point_of_the_cone,
);
