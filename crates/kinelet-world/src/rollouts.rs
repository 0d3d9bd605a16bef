//! Many independent worlds, stepped across the host's threads.

use std::panic::resume_unwind;
use std::sync::{Mutex, PoisonError};
use std::thread;
use std::vec::Vec;

/// Calls `rollout` once with each of the `worlds` and its index, on up to `threads` threads, and returns
/// the results in the worlds' order. With 0 threads it takes one for each core.
///
/// Worlds share nothing, so each ends with exactly the bits that it has alone, whatever the number of
/// threads. A world is anything that can be sent to a thread: a [`World`](crate::World), one with its
/// components, a generated scene or a `Simulation`.
///
/// A thread takes the next world whenever it is free, so rollouts may differ in length. The caller's
/// thread is one of them, and the others start anew in each call, so give a call a millisecond of work or
/// more. If `rollout` panics, so does this, once the other threads have finished.
///
/// ```
/// use kinelet_shape::MassProperties;
/// use kinelet_state::{Time, Word};
/// use kinelet_world::{BodyDef, Capacity, World, roll_out};
///
/// // Which of eight upward speeds leaves a ball nearest to a height of 1 m after half a second?
/// const CAPACITY: Capacity = Capacity::new().bodies(1);
/// let mut memory = vec![[Word::UNINIT; CAPACITY.words::<f64>()]; 8];
/// let worlds = memory.iter_mut().map(|block| World::<f64>::new(block, CAPACITY));
/// let mut worlds = worlds.collect::<Result<Vec<_>, _>>()?;
///
/// let misses = roll_out(&mut worlds, 0, |index, world| {
///     let thrown = BodyDef::dynamic(MassProperties::UNIT).velocity([0.0, 0.0, index as f64]);
///     let ball = world.add_body(&thrown).ok()?;
///     for _ in 0..500 {
///         world.step(Time::from_millis(1)).ok()?;
///     }
///     Some((world.body(ball).ok()?.pose().position.z - 1.0).abs())
/// });
/// assert_eq!(misses.iter().position(|miss| miss.is_some_and(|miss| miss < 0.25)), Some(4));
/// # Ok::<(), kinelet_world::Error>(())
/// ```
#[doc(alias = "rollouts", alias = "parallel")]
pub fn roll_out<W: Send, R: Send>(
    worlds: &mut [W],
    threads: usize,
    rollout: impl Fn(usize, &mut W) -> R + Sync,
) -> Vec<R> {
    let cores = || thread::available_parallelism().map_or(1, usize::from);
    let threads = if threads == 0 { cores() } else { threads }.min(worlds.len()).max(1);
    // Neighbours in memory share cache lines, so worlds that run at once are taken far apart.
    let share = worlds.len().div_ceil(threads);
    let mut queue = Vec::from_iter(worlds.iter_mut().enumerate());
    queue.sort_by_key(|(index, _)| index % share);

    let queue = Mutex::new(queue.into_iter());
    let next = || queue.lock().unwrap_or_else(PoisonError::into_inner).next();
    let work = || {
        let taken = core::iter::from_fn(next);
        Vec::from_iter(taken.map(|(index, world)| (index, rollout(index, world))))
    };
    let mut results = thread::scope(|scope| {
        // If the system refuses a thread, the others do its share.
        let start = |_| thread::Builder::new().spawn_scoped(scope, work).ok();
        let others = Vec::from_iter((1..threads).map_while(start));
        let mut results = work();
        for other in others {
            results.extend(other.join().unwrap_or_else(|panic| resume_unwind(panic)));
        }
        results
    });
    results.sort_by_key(|(index, _)| *index);
    results.into_iter().map(|(_, result)| result).collect()
}
