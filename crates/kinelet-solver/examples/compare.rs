//! Prints the tables of `compare.md`: the iterations that each method needs to reach the
//! default tolerance.

use kinelet_solver::{
    Block, Constraint, Diagonal, Kind, Method, Problem, Real, Row, RowProblem, Solver, TwoBodies,
    Vector3, Word,
};

const LIMIT: u32 = 20_000;
/// What gravity adds in a step of 1 ms, m/s.
const FALL: f64 = 9.81e-3;

#[derive(Clone)]
struct Scene<T> {
    bodies: Vec<Diagonal<T, 6>>,
    rows: Vec<TwoBodies<T>>,
}

fn vector<T: Real>(x: f64, y: f64, z: f64) -> Vector3<T> {
    [x, y, z].map(T::of).into()
}

/// Falling cubes of side 0.1 m and mass 1 kg, but for the last.
fn cubes<T: Real>(count: usize, last_mass: f64) -> Vec<Diagonal<T, 6>> {
    let cube = |index| {
        let mass = if index + 1 == count { last_mass } else { 1.0 };
        let inertia = mass * 0.01 / 6.0;
        let masses = [mass, mass, mass, inertia, inertia, inertia];
        Diagonal::new(masses.map(T::of), [0.0, 0.0, -FALL, 0.0, 0.0, 0.0].map(T::of))
    };
    (0..count).map(|index| cube(index).expect("the masses are positive")).collect()
}

fn with_previous(index: usize) -> [Block; 2] {
    [index.checked_sub(1).map_or(Block::GROUND, Block::new), Block::new(index)]
}

/// Ten links that hang straight down on ball joints.
fn chain<T: Real>(last_mass: f64) -> Scene<T> {
    let arms = [vector(0.0, 0.0, -0.05), vector(0.0, 0.0, 0.05)];
    let joint = |index| {
        [Vector3::x(), Vector3::y(), Vector3::z()].map(|axis| {
            TwoBodies::along(Row::new(Kind::Bilateral), with_previous(index), arms, axis)
        })
    };
    Scene { bodies: cubes(10, last_mass), rows: (0..10).flat_map(joint).collect() }
}

/// Cubes on a floor, each on its four corners, one of which is redundant.
fn stack<T: Real>(count: usize, last_mass: f64, friction: Option<f64>) -> Scene<T> {
    let mut rows = Vec::new();
    for index in 0..count {
        for (x, y) in [(0.05, 0.05), (-0.05, 0.05), (-0.05, -0.05), (0.05, -0.05)] {
            let arms = [vector(x, y, 0.05), vector(x, y, -0.05)];
            let coefficient = T::of(friction.unwrap_or(0.0));
            let contact = TwoBodies::contact(with_previous(index), arms, Vector3::z(), coefficient);
            rows.extend_from_slice(&contact[..if friction.is_some() { 3 } else { 1 }]);
        }
    }
    Scene { bodies: cubes(count, last_mass), rows }
}

fn sliding<T: Real>() -> Scene<T> {
    let mut scene = stack(1, 1.0, Some(0.5));
    scene.bodies[0].velocities_mut()[0] = T::ONE;
    scene
}

/// The scene with the impulses of its own solution, and then 1% more load.
fn warmed<T: Real>(scene: &Scene<T>) -> Scene<T> {
    let mut solved = scene.clone();
    let solver = Solver::new(Method::Pivoting);
    let mut problem = RowProblem::new(&mut solved.bodies, &mut solved.rows);
    let mut scratch = vec![Word::UNINIT; solver.words(problem.size())];
    assert!(solver.solve(&mut problem, &mut scratch).is_ok_and(|report| report.converged()));
    for row in &mut solved.rows {
        let impulse = row.row().impulse();
        row.row_mut().set_impulse(impulse / T::of(1.01));
    }
    Scene { bodies: scene.bodies.clone(), rows: solved.rows }
}

fn cell<T: Real>(solver: Solver<T>, mut scene: Scene<T>) -> String {
    let solver = solver.iterations(LIMIT);
    let mut problem = RowProblem::new(&mut scene.bodies, &mut scene.rows);
    let mut scratch = vec![Word::UNINIT; solver.words(problem.size())];
    let Ok(report) = solver.solve(&mut problem, &mut scratch) else { return "refused".into() };
    let lift = scene.bodies[0].velocities()[2].as_f64();
    if !report.converged() {
        format!("no ({:.0e})", (report.residual() / report.cold_residual()).as_f64())
    } else if report.is_relaxed() && lift > FALL {
        format!("{}, lifts at {lift:.2} m/s", report.iterations())
    } else {
        report.iterations().to_string()
    }
}

fn table<T: Real>() {
    let scenes: [(&str, Scene<T>); 9] = [
        ("chain of 10", chain(1.0)),
        ("the same, last link 1,000 kg", chain(1000.0)),
        ("cube on 4 corners", stack(1, 1.0, None)),
        ("stack of 5", stack(5, 1.0, None)),
        ("the same, warm start 1% off", warmed(&stack(5, 1.0, None))),
        ("stack of 5, top cube 100 kg", stack(5, 100.0, None)),
        ("stack of 25", stack(25, 1.0, None)),
        ("stack of 5, friction 0.5", stack(5, 1.0, Some(0.5))),
        ("cube sliding at 1 m/s, friction 0.5", sliding()),
    ];
    let solvers = [
        Solver::new(Method::GaussSeidel),
        Solver::new(Method::GaussSeidel).relaxation(T::of(1.5)),
        Solver::new(Method::AcceleratedGradient),
        Solver::new(Method::Pivoting),
    ];
    println!("| `f{}` | rows | Gauss-Seidel | relaxed by 1.5 | gradient | pivoting |", T::BITS);
    println!("|---|---|---|---|---|---|");
    for (name, scene) in scenes {
        let cells = solvers.map(|solver| cell(solver, scene.clone()));
        println!("| {name} | {} | {} |", scene.rows.len(), cells.join(" | "));
    }
    println!();
}

fn main() {
    table::<f32>();
    table::<f64>();
}
