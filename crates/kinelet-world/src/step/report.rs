//! What a step tells of its work.

use kinelet_solver::proximal::Progress;

/// The work that a step did, summed over its substeps.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct StepReport {
    /// The substeps that it took.
    pub substeps: u32,
    /// The substeps that it tried and took back, to halve them.
    pub rejected_substeps: u32,
    /// The Newton iterations of its contacts, loops, limits, motors, friction and springs.
    pub iterations: u32,
    /// The substeps that left some constraint's velocity wrong by over a hundredth of what it had to
    /// stop: its [iterations](crate::Settings::iterations) ran out, or constraints contradict each
    /// other, as when a kinematic body crushes another. Those also count in which jointed bodies have gained or
    /// lost, within a few seconds, over a twentieth of their kinetic energy beyond the work done on them.
    pub unconverged: u32,
    /// The most contact points that found no room in one substep. The deepest were kept. Raise
    /// [`Capacity::contacts`](crate::Capacity::contacts) by this much.
    pub dropped_contacts: u32,
    /// The contact events that found their queue full.
    pub dropped_events: u32,
}

/// The solves of one substep so far.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Solves {
    pub(crate) iterations: u32,
    /// Whether the latest solve for velocities converged.
    pub(crate) converged: bool,
}

impl Solves {
    pub(crate) const NONE: Self = Self { iterations: 0, converged: true };

    #[inline(always)]
    pub(crate) fn add(&mut self, progress: Progress) {
        self.iterations = self.iterations.saturating_add(progress.iterations);
        self.converged = progress.converged;
    }
}
