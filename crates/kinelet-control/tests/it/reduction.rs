//! Reduced models of machines whose steps are known in closed form.

use fastrand::Rng;
use kinelet_control::{ControlError, Lqr, MatrixView, ReducedModel};
use kinelet_math::nalgebra::{Matrix2, SMatrix};
use kinelet_state::Word;

type Square = SMatrix<f64, 5, 5>;
type Step = (SMatrix<f64, 10, 10>, SMatrix<f64, 10, 2>);
const H: f64 = 1e-3;

/// Five coordinates with springs, held to the motions `N` of coordinates 3 and 1. Gives the step of
/// them all, `N`, and the accelerations in those two for a unit of each and of each input.
fn machine(rng: &mut Rng) -> (Step, SMatrix<f64, 5, 2>, [Matrix2<f64>; 2]) {
    let mut entry = |_, _| rng.f64() * 2.0 - 1.0;
    let (root, stiffness) = (Square::from_fn(&mut entry), Square::from_fn(&mut entry) * 30.0);
    let (mut motions, forces) = (
        SMatrix::<f64, 5, 2>::from_fn(&mut entry) * 20.0,
        SMatrix::<f64, 5, 2>::from_fn(&mut entry),
    );
    (motions[(3, 0)], motions[(3, 1)], motions[(1, 0)], motions[(1, 1)]) = (1.0, 0.0, 0.0, 1.0);
    let mass = root * root.transpose() + Square::identity();
    let inverse: Matrix2<f64> = (motions.transpose() * mass * motions).try_inverse().unwrap();
    let response = motions * inverse * motions.transpose();
    let rates = |i: usize, j: usize| match j {
        0..5 => -H * (response * stiffness)[(i, j)],
        5..10 => (response * mass)[(i, j - 5)],
        _ => H * (response * forces)[(i, j - 10)],
    };
    let step =
        |i: usize, j| if i < 5 { f64::from(i == j) + H * rates(i, j) } else { rates(i - 5, j) };
    let reduced = [-stiffness * motions, forces].map(|load| inverse * motions.transpose() * load);
    ((SMatrix::from_fn(step), SMatrix::from_fn(|i, j| step(i, 10 + j))), motions, reduced)
}

fn reduce((a, b): &Step, freedoms: &[usize]) -> Result<ReducedModel<'static, f32>, ControlError> {
    let memory = vec![Word::UNINIT; ReducedModel::<f32>::words(10, 2, 5, freedoms.len())];
    ReducedModel::new(&a.cast::<f32>(), &b.cast::<f32>(), 5, freedoms, memory.leak())
}

#[test]
fn the_reduced_model_is_that_of_the_equations_in_the_freedoms() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..200 {
        let (step, motions, [by_position, by_input]) = machine(&mut rng);
        let model = reduce(&step, &[3, 1]).unwrap();
        let a = model.a().to_matrix::<4, 4>().unwrap().cast::<f64>();
        let b = model.b().to_matrix::<4, 2>().unwrap().cast::<f64>();
        let basis = model.basis().to_matrix::<10, 4>().unwrap().cast::<f64>();
        assert!((basis.fixed_view::<5, 2>(0, 0) - motions).amax() < 1e-2);
        assert!((a.fixed_view::<2, 2>(2, 2) - Matrix2::identity()).amax() < 1e-4);
        assert!((a.fixed_view::<2, 2>(2, 0) / H - by_position).amax() < 1e-3 * by_position.amax());
        assert!((b.fixed_view::<2, 2>(2, 0) / H - by_input).amax() < 1e-6);
        let mut picked = [0.0; 4];
        model.reduce(&std::array::from_fn::<_, 10, _>(|i| i as f32), &mut picked).unwrap();
        assert_eq!(picked, [3.0, 1.0, 8.0, 6.0]);
    }
}

#[test]
fn only_the_reduced_model_has_a_regulator() {
    // A wheel of 0.5 m, by its travel and its angle.
    let a = [
        [1.0_f32, 0.0, 0.08, 0.01],
        [0.0, 1.0, 0.16, 0.02],
        [0.0, 0.0, 0.8, 0.1],
        [0.0, 0.0, 1.6, 0.2],
    ];
    let (b, ones) = ([[0.01], [0.02], [0.2], [0.4]], |n| MatrixView::diagonal(&[1.0; 4][..n]));
    let [mut first, mut second] = [[Word::UNINIT; Lqr::<f32>::words(4, 1)]; 2];
    let whole = Lqr::new(&a, &b, ones(4), ones(1), &mut first);
    assert_eq!(whole.unwrap_err(), ControlError::Unstabilizable);
    let model = ReducedModel::new(&a, &b, 2, &[1], &mut second).unwrap();
    assert!(Lqr::new(model.a(), model.b(), ones(2), ones(1), &mut first).is_ok());
}

#[test]
fn a_turn_while_rolling_gives_a_sideways_speed_and_other_states_stay() {
    // A skate at 2 m/s, by its offset and its heading, with a motor's current after the rates.
    let a = [
        [1.0_f64, 0.02, 0.0, 0.0, 0.0],
        [0.0, 1.0, 0.0, 0.01, 0.0],
        [0.0, 2.0, 0.0, 0.0, 0.0],
        [0.0, 0.0, 0.3, 1.0, 0.5],
        [0.0, 0.0, 0.0, 0.0, 0.9],
    ];
    let mut memory = [Word::UNINIT; ReducedModel::<f64>::words(5, 1, 2, 1)];
    let model =
        ReducedModel::new(&a, &[[0.0], [0.0], [0.0], [0.0], [0.1]], 2, &[1], &mut memory).unwrap();
    assert_eq!([2, 3].map(|row| model.basis().get(row, 0)), [2.0, 0.0]);
    assert_eq!([model.a().get(1, 0), model.a().get(1, 2), model.b().get(2, 0)], [0.6, 0.5, 0.1]);
}

#[test]
fn a_wrong_list_of_freedoms_is_refused() {
    let mut rng = Rng::with_seed(2);
    for _ in 0..200 {
        let (step, ..) = machine(&mut rng);
        assert!(matches!(reduce(&step, &[3]), Err(ControlError::Free { .. })));
        assert_eq!(reduce(&step, &[3, 1, 4]).unwrap_err(), ControlError::Held { coordinate: 4 });
        assert_eq!(reduce(&step, &[3, 3]).unwrap_err(), ControlError::Held { coordinate: 3 });
        assert!(reduce(&step, &[5]).unwrap_err().to_string().contains("indices"));
    }
}
