//! The flight recorder's example on the chip, which logs its recording in pieces, and then what
//! recording costs. It fails if a tick of 16 values is over its budget.
#![no_std]
#![no_main]

#[path = "../../../../crates/kinelet/examples/flight_recorder/servo.rs"]
mod servo;

use core::hint::black_box;
use kinelet::Error;
use kinelet::state::{Channel, Recorder, RecorderDef, Time, Word};
use kinelet_firmware::{Counter, exit};
use servo::{RECORDER, Servo, servo};

const BUDGET: u32 = 150;
const TICKS: u32 = 1000;
const CHANNELS: [Channel; 16] = [Channel::input("x"); 16];

#[cortex_m_rt::entry]
fn main() -> ! {
    let outcome = run(&mut Counter::take());
    exit(outcome.inspect_err(|error| defmt::println!("{}", error)) == Ok(true))
}

fn run(counter: &mut Counter) -> Result<bool, Error> {
    let (mut servo, mut memory) = (servo(), [Word::UNINIT; RECORDER.words::<f32>()]);
    let mut recorder = Recorder::new(&mut memory, RECORDER, &servo)?;
    servo::run(&mut servo, &mut recorder)?;
    let (mut piece, mut most) = ([0; 61], 0);
    while let (count @ 1.., instructions) = counter.count(|| recorder.read(&mut piece)) {
        defmt::println!("{=[u8]}", &piece[..count]);
        most = instructions.max(most);
    }
    defmt::println!("reading {=usize} bytes: at most {=u32}", piece.len(), most);
    let means = [cost::<0, 16>(counter, &servo)?, cost::<4, 12>(counter, &servo)?];
    Ok(means.iter().all(|&mean| mean < BUDGET))
}

/// The mean instructions of a call, with the saves of the state.
fn cost<const I: usize, const R: usize>(
    counter: &mut Counter,
    servo: &Servo,
) -> Result<u32, Error> {
    const LARGEST: RecorderDef = RECORDER.integers(&CHANNELS).reals(&CHANNELS);
    let def = const { RECORDER.integers(CHANNELS.split_at(I).0).reals(CHANNELS.split_at(R).0) };
    let mut memory = [Word::UNINIT; LARGEST.words::<f32>()];
    let mut recorder = Recorder::new(&mut memory, def, servo)?;
    let (mut total, mut most, values) = (0, 0, ([1; I], [1.0f32; R]));
    for tick in 0..TICKS {
        let (recorder, (integers, reals)) = black_box((&mut recorder, &values));
        let (now, servo) = black_box((Time::from_millis(tick.into()), servo));
        let (recorded, instructions) =
            counter.count(|| recorder.record(now, integers, reals, servo));
        recorded?;
        (total, most) = (total + instructions, instructions.max(most));
    }
    let mean = total.div_ceil(TICKS);
    defmt::println!(
        "{=usize} integers and {=usize} reals: {=u32}, at most {=u32}",
        I,
        R,
        mean,
        most
    );
    Ok(mean)
}
