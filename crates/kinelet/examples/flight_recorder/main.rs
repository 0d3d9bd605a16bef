//! Records a servo whose encoder glitches, and replays the recording.
//!
//! `flight_recorder record FILE` writes what the firmware would send. `flight_recorder replay FILE` runs
//! the servo on it again, first as it was and then with a remedy.

mod servo;

use kinelet::state::{Recorder, Recording, Word};
use servo::{RECORDER, control, servo};
use std::error::Error;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    match &Vec::from_iter(env::args())[1..] {
        [what, file] if what == "record" => Ok(fs::write(file, record()?)?),
        [what, file] if what == "replay" => replay(&fs::read(file)?),
        _ => Err("give `record FILE` or `replay FILE`".into()),
    }
}

fn record() -> Result<Vec<u8>, kinelet::Error> {
    let (mut servo, mut memory) = (servo(), [Word::UNINIT; RECORDER.words::<f32>()]);
    let mut recorder = Recorder::new(&mut memory, RECORDER, &servo)?;
    servo::run(&mut servo, &mut recorder)?;
    let (mut bytes, mut piece) = (Vec::new(), [0; 64]);
    while let count @ 1.. = recorder.read(&mut piece) {
        bytes.extend(&piece[..count]);
    }
    Ok(bytes)
}

fn replay(bytes: &[u8]) -> Result<(), Box<dyn Error>> {
    let recording = Recording::from_bytes(bytes)?;
    let same = recording.replay(&mut servo(), |servo, tick| {
        tick.reals[1] = control(servo, tick.time, tick.integers[0], tick.reals[0]).unwrap();
    })?;
    println!("as it was: {same}");

    // The shaft cannot turn 100 counts in a tick, so the remedy keeps the last count instead.
    let remedied = recording.replay(&mut servo(), |servo, tick| {
        let (last, count) = (servo.0.operand().count(), tick.integers[0]);
        let count = if (count - last).abs() > 100 { last } else { count };
        tick.reals[1] = control(servo, tick.time, count, tick.reals[0]).unwrap();
    })?;
    println!("with the remedy: {remedied}");
    Ok(())
}
