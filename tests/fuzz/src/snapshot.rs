//! A snapshot is read, restored and stepped from; a refused one must change nothing. The first byte
//! chooses the world, the precision, and whether the length and checksum are repaired, without
//! which almost no change gets past the header.

use crate::sample;
use kinelet_math::Real;
use kinelet_model::{Scene, Simulation, Storage};
use kinelet_state::Word;
use kinelet_world::Snapshot;
use std::cell::RefCell;

const SCENES: [&str; 4] = [
    "crates/kinelet-model/tests/scenes/everything.toml",
    "benches/scenes/four-bar.toml",
    "benches/scenes/stack.toml",
    "crates/kinelet-cli/starters/haptic.toml",
];
const IN_F64: u8 = 4;
const REPAIRED: u8 = 8;

/// A simulation, and the state that each trial starts from.
struct Subject<T: Real> {
    simulation: Simulation<'static, T>,
    start: Vec<u8>,
    /// At the start, and one step later.
    hashes: [u64; 2],
}

thread_local! {
    static NARROW: RefCell<[Subject<f32>; 4]> = RefCell::new(SCENES.map(Subject::new));
    static WIDE: RefCell<[Subject<f64>; 4]> = RefCell::new(SCENES.map(Subject::new));
}

pub fn check(bytes: &[u8]) {
    let Some((&choice, bytes)) = bytes.split_first() else { return };
    let (mut bytes, scene) = (bytes.to_vec(), usize::from(choice) % SCENES.len());
    if let (REPAIRED, length @ 24..) = (choice & REPAIRED, bytes.len()) {
        bytes[8..12].copy_from_slice(&(length as u32).to_le_bytes());
        let (body, checksum) = bytes.split_at_mut(length - 4);
        checksum.copy_from_slice(&crc32fast::hash(body).to_le_bytes());
    }
    match choice & IN_F64 {
        0 => NARROW.with_borrow_mut(|subjects| subjects[scene].offer(&bytes)),
        _ => WIDE.with_borrow_mut(|subjects| subjects[scene].offer(&bytes)),
    }
}

impl<T: Real> Subject<T> {
    fn new(file: &str) -> Self {
        let scene = Box::leak(Box::new(Scene::load(sample(file)).unwrap()));
        let storage = Box::leak(Box::new(Storage::new()));
        let simulation = Simulation::new(scene, storage).unwrap();
        let mut subject = Self { simulation, start: Vec::new(), hashes: [0; 2] };
        (0..5).for_each(|_| _ = subject.simulation.step().unwrap());
        subject.start = subject.save();
        subject.hashes[0] = subject.simulation.world().hash();
        _ = subject.simulation.step().unwrap();
        subject.hashes[1] = subject.simulation.world().hash();
        assert!(subject.load(&subject.start.clone()));
        subject
    }

    fn save(&self) -> Vec<u8> {
        let size = self.simulation.snapshot_size();
        let mut memory = vec![Word::UNINIT; size.words::<T>()];
        let mut snapshot = Snapshot::new(&mut memory, size).unwrap();
        self.simulation.save(&mut snapshot).unwrap();
        let mut bytes = vec![0; size.bytes::<T>()];
        let length = snapshot.write_bytes(&mut bytes).unwrap();
        bytes.truncate(length);
        bytes
    }

    /// Whether the bytes were accepted.
    fn load(&mut self, bytes: &[u8]) -> bool {
        let size = self.simulation.snapshot_size();
        let mut memory = vec![Word::UNINIT; size.words::<T>()];
        let mut snapshot = Snapshot::new(&mut memory, size).unwrap();
        snapshot.read_bytes(bytes).is_ok() && self.simulation.restore(&mut snapshot).is_ok()
    }

    fn offer(&mut self, bytes: &[u8]) {
        if !self.load(bytes) {
            assert_eq!(self.simulation.world().hash(), self.hashes[0], "a refusal left a trace");
            assert!(self.save() == self.start, "a refusal changed a cache or a coupler");
            return;
        }
        if self.simulation.step().is_ok() {
            for (_, body) in self.simulation.world().bodies() {
                assert!(body.pose().position.iter().all(|x| x.as_f64().is_finite()));
            }
            assert!(self.load(&self.save()), "a good state was saved, and then refused");
        }
        let start = self.start.clone();
        assert!(self.load(&start));
        _ = self.simulation.step().unwrap();
        assert_eq!(self.simulation.world().hash(), self.hashes[1], "something outlived a restore");
        assert!(self.load(&start));
    }
}

pub fn seeds() -> Vec<Vec<u8>> {
    let narrow = NARROW.with_borrow(|subjects| subjects.each_ref().map(|it| it.start.clone()));
    let wide = WIDE.with_borrow(|subjects| subjects.each_ref().map(|it| it.start.clone()));
    let numbered = narrow.iter().chain(&wide).zip(0..);
    let both =
        |(bytes, i): (&Vec<u8>, u8)| [i, i | REPAIRED].map(|it| [&[it], &bytes[..]].concat());
    numbered.flat_map(both).collect()
}
