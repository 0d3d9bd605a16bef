//! The problems that OpenSurgSim recorded.

use kinelet_math::Real;
use kinelet_solver::{Kind, Method, Outcome, Solver};
use serde_json::Value;

use crate::oracle::{Case, by_precision, largest};

pub(crate) fn reference(path: &str) -> String {
    let root = std::env::var("KINELET_REFERENCE").expect("set KINELET_REFERENCE");
    std::fs::read_to_string(format!("{root}/{path}")).unwrap()
}

fn numbers(list: &Value) -> Vec<f64> {
    list.as_array().unwrap().iter().map(|v| v.as_f64().unwrap()).collect()
}

fn load(name: &str) -> (Case, Value) {
    let file: Value = serde_json::from_str(&reference(&format!("mlcp/mlcp{name}.json"))).unwrap();
    let mut kinds = Vec::new();
    for constraint in file["constraints"].as_array().unwrap() {
        let cone = Kind::Cone(file["mu"][kinds.len()].as_f64().unwrap());
        match constraint["type"].as_str().unwrap() {
            "bilateral_3d" => kinds.extend([Kind::Bilateral; 3]),
            "bilateral_2d" => kinds.extend([Kind::Bilateral; 2]),
            "unilateral_3d_frictionless" => kinds.push(Kind::Unilateral),
            "unilateral_3d_frictional" => kinds.extend([Kind::ContactNormal, cone, cone]),
            other => panic!("unknown type {other}"),
        }
    }
    let a = file["A"].as_array().unwrap().iter().flat_map(numbers).collect();
    (Case { a, b: numbers(&file["b"]), kinds }, file)
}

fn assert_solves<T: Real>(solver: Solver<T>, name: &str) -> Vec<f64> {
    let (case, _) = load(name);
    let (report, x) = case.solve(&solver);
    let breach = case.breach::<T>(&x);
    assert!(report.converged(), "{name}: {report:?}");
    assert!(breach <= by_precision::<T>(2e-4, 1e-9) * case.scale(), "{name}: {breach:e}");
    x
}

const FRICTIONLESS: [&str; 9] = [
    "Test000", "Test001", "Test002", "Test004", "Test005", "Test006", "Test007", "Test008",
    "Test009",
];

#[test]
#[ignore = "needs KINELET_REFERENCE"]
fn pivoting_meets_the_conditions_of_every_solvable_frictionless_problem() {
    for name in FRICTIONLESS {
        assert_solves(Solver::<f64>::new(Method::Pivoting), name);
        assert_solves(Solver::<f32>::new(Method::Pivoting), name);
    }
}

#[test]
#[ignore = "needs KINELET_REFERENCE"]
fn the_iterative_methods_meet_them_too() {
    for method in [Method::GaussSeidel, Method::AcceleratedGradient] {
        for name in FRICTIONLESS {
            assert_solves(Solver::<f64>::new(method), name);
            assert_solves(Solver::<f32>::new(method), name);
        }
    }
}

#[test]
#[ignore = "needs KINELET_REFERENCE"]
fn gauss_seidel_meets_the_conditions_of_the_frictional_problem() {
    assert_solves(Solver::<f32>::default(), "OriginalTest");
    let x = assert_solves(Solver::<f64>::default(), "OriginalTest");
    let expected = numbers(&load("OriginalTest").1["x_converged"]);
    let error = largest(x.iter().zip(&expected).map(|(x, e)| x - e));
    assert!(error < 1e-6 * largest(expected), "{error:e}");
}

#[test]
#[ignore = "needs KINELET_REFERENCE"]
fn every_method_reports_the_impossible_problem_as_unsolved_within_its_limit() {
    fn check<T: Real>(method: Method, limit: u32) {
        let (case, file) = load("Test003");
        let (report, _) = case.solve(&Solver::<T>::new(method).iterations(limit));
        let stalls = method == Method::Pivoting && limit > 10;
        assert_eq!(report.outcome(), if stalls { Outcome::Stalled } else { Outcome::LimitReached });
        assert!(report.iterations() <= limit);
        // No x does better than least squares, spread evenly over the rows.
        let floor = file["check"]["least_squares_residual_2norm"].as_f64().unwrap() / 18f64.sqrt();
        assert!(report.residual().as_f64() >= floor, "{method:?}: {report:?}");
    }
    for &method in Method::ALL {
        for limit in [3, 1000, 20_000] {
            check::<f32>(method, limit);
            check::<f64>(method, limit);
        }
    }
}
