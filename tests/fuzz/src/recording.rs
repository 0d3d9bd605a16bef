//! A flight recorder's bytes are read and replayed. If the first byte is odd, each frame's checksums are
//! repaired, without which almost no change gets past them.

use kinelet_math::Real;
use kinelet_state::{Channel, Recorder, RecorderDef, Recording, SizedState, Time, Timer, Word};

const DEF: RecorderDef = RecorderDef::new(4)
    .save_every(2)
    .integers(&[Channel::input("timer")])
    .reals(&[Channel::output("t (s)")])
    .state(Timer::STATE_SIZE);

pub fn check(bytes: &[u8]) {
    let Some((&choice, bytes)) = bytes.split_first() else { return };
    let mut bytes = bytes.to_vec();
    for start in (0..bytes.len()).filter(|_| choice & 1 == 1) {
        repair(&mut bytes[start..]);
    }
    for recording in Recording::all_in(&bytes).into_iter().flatten() {
        let counts = (recording.integers().len(), recording.reals().len());
        let ticks = recording.ticks();
        assert!(ticks.iter().all(|tick| (tick.integers.len(), tick.reals.len()) == counts));
        assert!(ticks.is_sorted_by(|a, b| a.number < b.number));
        replay::<f32>(&recording);
        replay::<f64>(&recording);
    }
}

fn repair(frame: &mut [u8]) {
    let Some([b'K', b'N', b'L', b'R', _, kind, checked @ ..]) = frame.first_chunk::<28>().copied()
    else {
        return;
    };
    frame[6..8].copy_from_slice(&crc32fast::hash(&checked[2..]).to_le_bytes()[..2]);
    let count = |at: usize| u32::from_le_bytes(*frame[at..].first_chunk().unwrap()) as usize;
    let length = 28 + 4 * count(20) + (4 << (kind >> 7)) * count(24);
    if let Some((body, checksum)) =
        frame.get_mut(..length + 4).and_then(|it| it.split_last_chunk_mut())
    {
        *checksum = crc32fast::hash(body).to_le_bytes();
    }
}

fn timer() -> Timer {
    Timer::new(1000, 16).unwrap()
}

fn replay<T: Real>(recording: &Recording) {
    let replay = recording.replay::<T, _>(&mut timer(), |timer, tick| {
        if let ([reading, ..], [seconds, ..]) = (&tick.integers[..], &mut tick.reals[..]) {
            *seconds = timer.update(*reading as u64).unwrap_or_default().seconds();
        }
    });
    if let Ok(replay) = replay {
        assert!(replay.matched + replay.skipped <= recording.ticks().len());
        assert!(!replay.to_string().contains(char::is_control));
    }
}

fn record<T: Real>() -> Vec<u8> {
    let (mut timer, mut memory) = (timer(), vec![Word::UNINIT; DEF.words::<T>()]);
    let mut recorder = Recorder::<T>::new(&mut memory, DEF, &timer).unwrap();
    for reading in 0..7 {
        let now: Time = timer.update(reading).unwrap();
        recorder.record(now, &[reading as i64], &[now.seconds()], &timer).unwrap();
    }
    recorder.freeze("a seed");
    let mut bytes = vec![0; 4096];
    let count = recorder.read(&mut bytes);
    bytes[..count].to_vec()
}

pub fn seeds() -> Vec<Vec<u8>> {
    let both = |bytes: Vec<u8>| [0, 1].map(|choice| [&[choice], &bytes[..]].concat());
    [record::<f32>(), record::<f64>()].into_iter().flat_map(both).collect()
}
