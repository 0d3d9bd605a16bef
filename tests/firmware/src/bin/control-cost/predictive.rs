//! The instructions of each whole solve over a closed-loop run.

use crate::problems::{HORIZON, Problem, TICKS};
use core::array::from_fn;
use core::hint::black_box;
use kinelet_control::{Bound, MatrixView, Mpc, MpcDef, MpcSize, QpStatus};
use kinelet_firmware::Counter;
use kinelet_math::{abs, max};
use kinelet_solver::qp::dense::dot;
use kinelet_state::Word;

/// Enough for the largest problem.
const WORDS: usize = Mpc::<f32>::words(MpcSize::new(12, 6, HORIZON).bounds(12));

/// Logs the problem and its figures, and says whether every solve was right and within `budget`.
pub fn measure<const X: usize, const U: usize>(
    counter: &mut Counter,
    problem: &Problem<X, U>,
    budget: u32,
) -> bool {
    let Problem { name, a, b, q, r, max_state, max_input, start, wanted } = problem;
    let bounds: [_; X] = from_fn(|i| Bound::state(i, -max_state, *max_state));
    let (lower, upper) = ([-max_input; U], [*max_input; U]);
    let definition = MpcDef::new(a, b, MatrixView::diagonal(q), MatrixView::diagonal(r), HORIZON);
    let definition = definition.input_bounds(&lower, &upper).bounds(&bounds);
    let mut memory = [Word::UNINIT; WORDS];
    let mut mpc = Mpc::new(&definition, &mut memory).unwrap();

    let (mut x, mut total, mut worst, mut violation, mut unsolved) = (*start, 0, 0, 0.0, 0_u32);
    for tick in 0..TICKS {
        let (report, count) = counter.count(|| {
            if let Some(wanted) = wanted {
                mpc.set_reference(&[], black_box(&wanted[tick]))?;
            }
            mpc.solve(black_box(&x))
        });
        unsolved += u32::from(report.unwrap().status() != QpStatus::Optimal);
        (total, worst) = (total + count, worst.max(count));
        x = from_fn(|i| dot(&a[i], &x) + dot(&b[i], mpc.input()));
        violation = x.iter().fold(violation, |most, &x| max(most, abs(x) - max_state));
        violation = mpc.input().iter().fold(violation, |most, &u| max(most, abs(u) - max_input));
    }
    let (_, replacing) = counter.count(|| mpc.replace(black_box(&definition)).unwrap());
    defmt::println!(
        "{{\"problem\":\"{=str}, {} states\",\"mean\":{},\"worst\":{},\"violation\":{},\"unsolved\":{},\
         \"bytes\":{},\"replace\":{},\"end\":{}}}",
        name,
        X,
        total / TICKS as u32,
        worst,
        violation,
        unsolved,
        8 * Mpc::<f32>::words(definition.size()),
        replacing,
        x,
    );
    if cfg!(feature = "log-problems") {
        defmt::println!(
            "{{\"horizon\":{},\"ticks\":{},\"a\":{},\"b\":{},\"q\":{},\"r\":{},\"max_state\":{},\
             \"max_input\":{},\"start\":{},\"wanted\":{}}}",
            HORIZON,
            TICKS,
            a,
            b,
            q,
            r,
            max_state,
            max_input,
            start,
            wanted.as_ref().map_or(&[][..], |wanted| wanted),
        );
    }
    unsolved == 0 && violation <= 1e-4 && worst <= budget
}
