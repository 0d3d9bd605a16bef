//! The instructions and memory of each constraint solver, on a chain of ten links.
#![no_std]
#![no_main]

use core::array::from_fn;
use core::hint::black_box;
use kinelet_firmware::{Counter, exit};
use kinelet_solver::{
    Block, Constraint, Diagonal, Method, Row, RowProblem, Size, Solver, TwoBodies, Vector3, Word,
};

const LINKS: usize = 10;
const SIZE: Size = Size::bodies(LINKS, 3 * LINKS);
/// What gravity adds in a step of 1 ms, m/s.
const FALL: f32 = 9.81e-3;

#[cortex_m_rt::entry]
fn main() -> ! {
    let mut counter = Counter::take();
    let mut scratch = [Word::UNINIT; Solver::<f32>::new(Method::Pivoting).words(SIZE)];
    let inertia = 0.01 / 6.0;
    let masses = [1.0, 1.0, 1.0, inertia, inertia, inertia];
    let link = Diagonal::new(masses, [0.0, 0.0, -FALL, 0.0, 0.0, 0.0]).unwrap();
    let joints: [_; 3 * LINKS] = from_fn(|row| {
        let above = (row / 3).checked_sub(1).map_or(Block::GROUND, Block::new);
        let arms = [Vector3::z() * -0.05, Vector3::z() * 0.05];
        TwoBodies::along(
            Row::default(),
            [above, Block::new(row / 3)],
            arms,
            Vector3::ith(row % 3, 1.0),
        )
    });

    let mut right = true;
    for &method in Method::ALL {
        let mut measure = |limit| {
            let solver = black_box(Solver::new(method).iterations(limit));
            let (mut links, mut rows) = black_box(([link; LINKS], joints));
            let mut problem = RowProblem::new(&mut links, &mut rows);
            let (report, count) = counter.count(|| solver.solve(&mut problem, &mut scratch));
            (report.unwrap(), count, rows[2].row().impulse())
        };
        let ((_, fixed, _), (report, total, top)) = (measure(0), measure(1000));
        defmt::println!(
            "{}: {} bytes, set-up {}, {} iterations of {}, total {}",
            method,
            8 * Solver::<f32>::new(method).words(SIZE),
            fixed,
            report.iterations(),
            (total - fixed) / report.iterations(),
            total
        );
        // The top joint carries the whole chain.
        right &= report.converged() && (top / (LINKS as f32 * FALL) - 1.0).abs() < 0.01;
    }
    exit(right)
}
