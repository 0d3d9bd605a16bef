use super::Builder;
use super::staged::{Staged, call, plain, real, time};
use crate::runtime::motion::Track;
use crate::scene::input::Signal;
use crate::scene::track;
use kinelet_math::Real;
use kinelet_state::Time;
use std::collections::HashMap;

/// The times that tracks share, by their address in the scene.
type Clocks<'s> = HashMap<*const Time, Staged<&'s [Time]>>;

impl<'s, T: Real> Builder<'s, T> {
    /// Stores the inputs' tracks, which are in flash in generated code.
    pub(super) fn add_tracks(&mut self) {
        let (scene, mut clocks) = (self.scene, Clocks::new());
        for input in &scene.inputs {
            let tracks = input.signals.each_ref().map(|signal| match signal {
                Some(Signal::Track(track)) => Some(self.store_track(track, &mut clocks)),
                _ => None,
            });
            self.tracks.push(tracks);
        }
    }

    fn store_track(
        &mut self,
        given: &'s track::Track,
        clocks: &mut Clocks<'s>,
    ) -> Staged<Track<'s, T>> {
        let times = clocks.entry(given.times.as_ptr()).or_insert_with(|| {
            let codes = given.times.iter().map(|&at| time(at).code);
            Staged::new(&*given.times, self.listing.array("TIMES", "Time", codes))
        });
        let codes = given.values.iter().map(|&value| real::<T>(value).code);
        let values = self.storage.alloc_slice_fill_iter(given.values.iter().map(|&it| T::of(it)));
        let values = Staged::new(&*values, self.listing.array("TRACK", "Scalar", codes));
        call!(Track::new(times.clone(), values, time(given.period), plain(given.eases)))
    }
}
