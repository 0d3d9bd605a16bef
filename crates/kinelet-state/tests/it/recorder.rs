//! The flight recorder, from the first tick to a replay.

use kinelet_math::Real;
use kinelet_state::*;

in_both_precisions!(
    the_last_ticks_come_back_whatever_the_ring_and_the_pieces,
    a_replay_names_the_first_tick_that_differs,
    a_damaged_recording_gives_every_tick_that_is_whole,
);

/// A leaky sum of its input, and a count of its ticks, which no output shows.
struct Filter<T> {
    sum: T,
    ticks: u32,
}

impl<T: Real> NumericState<T> for Filter<T> {
    fn save_state(&self, buffer: &mut StateBuffer<'_, T>) -> Result<(), StateError> {
        buffer.push_u32(self.ticks).and(buffer.push_real(self.sum))
    }

    fn restore_state(&mut self, reader: &mut StateReader<'_, T>) -> Result<(), StateError> {
        (self.ticks, self.sum) = (reader.read_u32()?, reader.read_real()?);
        Ok(())
    }
}

impl<T: Real> Filter<T> {
    fn new() -> Self {
        Self { sum: T::ZERO, ticks: 0 }
    }

    fn tick(&mut self, count: i64) -> T {
        (self.sum, self.ticks) = (T::of(0.9) * self.sum + T::of_i64(count % 1000), self.ticks + 1);
        self.sum
    }

    fn again(&mut self, tick: &mut ReplayTick<T>) {
        tick.reals[0] = self.tick(tick.integers[0]);
    }
}

const fn def(ticks: usize) -> RecorderDef {
    const CHANNELS: [[Channel; 1]; 2] = [[Channel::input("count")], [Channel::output("sum (µm)")]];
    RecorderDef::new(ticks).integers(&CHANNELS[0]).reals(&CHANNELS[1]).state(StateSize::new(1, 1))
}

fn count(tick: u64) -> i64 {
    (tick * tick) as i64 - (1 << 60)
}

fn recorder<T: Real>(def: RecorderDef) -> Recorder<'static, T> {
    Recorder::new(vec![Word::UNINIT; def.words::<T>()].leak(), def, &Filter::<T>::new()).unwrap()
}

/// Runs for `ticks`, with a trigger after the tick `trigger`.
fn run<T: Real>(recorder: &mut Recorder<'_, T>, ticks: u64, trigger: u64) {
    let mut filter = Filter::new();
    for tick in 0..ticks {
        let sum = filter.tick(count(tick));
        recorder.record(Time::from_secs(tick), &[count(tick)], &[sum], &filter).unwrap();
        if tick >= trigger {
            recorder.trigger(if tick == trigger { "too hot" } else { "still too hot" });
        }
    }
}

fn download<T: Real>(recorder: &mut Recorder<'_, T>, piece: usize) -> Vec<u8> {
    let (mut bytes, mut piece) = (Vec::new(), vec![0; piece]);
    while let count @ 1.. = recorder.read(&mut piece) {
        bytes.extend(&piece[..count]);
    }
    bytes
}

/// Ticks 0 to 49, with a save before every tenth.
fn fifty<T: Real>() -> Vec<u8> {
    let mut recorder = recorder::<T>(def(50).save_every(10).after_trigger(0));
    run(&mut recorder, 50, 49);
    download(&mut recorder, 64)
}

fn the_last_ticks_come_back_whatever_the_ring_and_the_pieces<T: Real>() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..300 {
        let [depth, period, after] = [1..30, 1..40, 0..40].map(|range| random.usize(range));
        let mut recorder = recorder::<T>(def(depth).save_every(period).after_trigger(after));
        let trigger = random.u64(..100);
        assert_eq!(recorder.read(&mut [0; 8]), 0);
        run(&mut recorder, 150, trigger);
        let bytes = download(&mut recorder, random.usize(1..100));
        recorder.rewind();
        assert_eq!(download(&mut recorder, 4096), bytes);

        let recording = Recording::from_bytes(&bytes).unwrap();
        let (end, kept) =
            (trigger + 1 + after.min(depth - 1) as u64, recording.ticks().len() as u64);
        assert!(kept >= end.min(depth as u64));
        for (tick, number) in recording.ticks().iter().zip(end - kept..) {
            let expected = (number, Time::from_secs(number), count(number));
            assert_eq!((tick.number, tick.time, tick.integers[0]), expected);
        }
        assert_eq!((recording.trigger(), recording.reason()), (Some(trigger), Some("too hot")));
        assert_eq!((&*recording.reals()[0].name, recording.lost_ticks()), ("sum (µm)", Some(0)));
        let replay = recording.replay(&mut Filter::<T>::new(), Filter::again).unwrap();
        assert_eq!((replay.matched as u64, replay.difference), (kept, None));
    }
}

fn a_replay_names_the_first_tick_that_differs<T: Real>() {
    let recording = Recording::from_bytes(&fifty::<T>()).unwrap();
    let first = |run: fn(&mut Filter<T>, &mut ReplayTick<T>)| {
        let difference = recording.replay(&mut Filter::new(), run).unwrap().difference.unwrap();
        (difference.tick, difference.name)
    };
    let last_bit = first(|filter, tick| {
        let sum = filter.tick(tick.integers[0]);
        tick.reals[0] = T::from_raw(sum.to_raw() ^ u64::from(tick.number >= 23));
    });
    assert_eq!(last_bit, (23, "sum (µm)".into()));
    let never_set = first(|filter, tick| _ = filter.tick(tick.integers[0]));
    assert_eq!(never_set, (0, "sum (µm)".into()));
    let hidden = first(|filter, tick| {
        filter.again(tick);
        filter.ticks += u32::from(tick.number == 23);
    });
    assert_eq!(hidden, (29, "integer 0 of the state".into()));
    let other = recording.replay::<T, _>(&mut (), |(), _| ());
    assert_eq!(other, Err(RecorderError::State(StateError::Incompatible)));
}

fn a_damaged_recording_gives_every_tick_that_is_whole<T: Real>() {
    let bytes = fifty::<T>();
    let whole = Recording::from_bytes(&bytes).unwrap();
    let ticks = |bytes: &[u8]| {
        let read = Recording::from_bytes(bytes).map_or(Vec::new(), |it| it.ticks().to_vec());
        assert!(read.iter().all(|tick| *tick == whole.ticks()[tick.number as usize]));
        read.len()
    };
    for at in (0..bytes.len()).step_by(7) {
        let (before, after) = bytes.split_at(at);
        assert!(ticks(before) + ticks(after) >= 49, "cut at {at}");
        for damage in [&[][..], &[after[0] ^ 0x10], b"KNLR\x01 a log line\r\n"] {
            let torn = [before, damage, &after[1..]].concat();
            assert!(ticks(&torn) >= 49, "torn at {at}");
            let recording = Recording::from_bytes(&torn).unwrap();
            let replay = recording.replay(&mut Filter::<T>::new(), Filter::again).unwrap();
            assert!(replay.matched >= 40 && replay.difference.is_none(), "{replay}");
            assert_eq!(replay.matched + replay.skipped + recording.lost_ticks().unwrap(), 50);
            assert_eq!(recording.reals(), whole.reals());
        }
    }
    let third = bytes.len() / 3;
    assert_eq!(ticks(&[&bytes[third..], &bytes[..2 * third]].concat()), 50, "sent twice");
}

#[test]
fn a_fault_freezes_at_once_and_each_arming_is_a_recording_of_its_own() {
    let mut recorder = recorder::<f32>(def(50));
    recorder.freeze_on_fault(&Ok::<(), StateError>(()));
    run(&mut recorder, 7, 99);
    recorder.freeze_on_fault(&Err::<(), _>(format!("stalled{}", "é".repeat(99))));
    run(&mut recorder, 7, 99);
    let mut bytes = download(&mut recorder, 20);
    recorder.rearm(&Filter::new()).unwrap();
    recorder.freeze("at once");
    bytes.extend(download(&mut recorder, 20));

    let [first, second] = &Recording::all_in(&bytes).unwrap()[..] else { panic!() };
    assert_eq!((first.ticks().len(), first.trigger()), (7, Some(6)));
    assert!(first.reason().unwrap().starts_with("stalledéé"));
    assert_eq!(
        (second.ticks(), second.trigger(), second.reason()),
        (&[][..], None, Some("at once"))
    );
    let nothing = second.replay(&mut Filter::<f32>::new(), Filter::again);
    assert_eq!(nothing, Err(RecorderError::NothingToReplay));
    let wide = first.replay(&mut Filter::<f64>::new(), Filter::again);
    assert!(matches!(wide, Err(RecorderError::Precision { bits: 32, .. })));
}

#[test]
fn mistakes_are_refused() {
    let (filter, mut memory) = (Filter::<f32>::new(), [Word::UNINIT; def(8).words::<f32>()]);
    let mut refusal = |def| Recorder::new(&mut memory, def, &filter).unwrap_err();
    assert!(matches!(refusal(def(99)), RecorderError::Memory { .. }));
    assert!(matches!(refusal(def(usize::MAX)), RecorderError::Memory { .. }));
    assert!(refusal(def(8).state(StateSize::ZERO)).to_string().contains("RecorderDef::state"));
    let too_few = recorder::<f32>(def(8)).record(Time::ZERO, &[], &[0.0], &filter);
    assert_eq!(too_few, Err(RecorderError::Values));
    assert_eq!(Recording::from_bytes(b"t,x\n0,1").unwrap_err(), RecorderError::NoRecording);
    assert_eq!(Recording::from_bytes(b"KNLR\x02").unwrap_err(), RecorderError::Newer);
}

/// The bytes were put together from the manual's table, with zlib's CRC.
#[test]
fn format_1_is_read() {
    let words: [u32; 13] = [
        0x524c4e4b, 0x89bf0201, 77, 5, 0, 4, 1, 0x4c4b40, 0, 0xfffffffe, 0xffffffff, 0x3fc00000,
        0x54a31b3a,
    ];
    let recording = Recording::from_bytes(words.map(u32::to_le_bytes).as_flattened()).unwrap();
    let [tick] = recording.ticks() else { panic!() };
    assert_eq!((tick.number, tick.time), (5, Time::from_millis(5)));
    assert_eq!((&tick.integers[..], &tick.reals[..]), (&[-2][..], &[1.5][..]));
    assert_eq!(recording.reals()[0].name, "real 0");
}
