//! With `std`: where the time of a run goes, and how hard the solver works.

use kinelet_math::Real;

use crate::{StepReport, World};

/// A part of a substep that has just ended.
#[derive(Clone, Copy)]
pub(crate) enum Lap {
    Forces,
    Joints,
    Contacts,
    Solve,
    Commit,
}

#[cfg(not(feature = "std"))]
impl<T: Real> World<'_, T> {
    pub(crate) fn lap(&mut self, _: Option<Lap>) {}

    pub(crate) fn tally(&mut self, _: &StepReport) {}
}

/// Totals over the steps since [`World::start_profile`].
#[cfg(feature = "std")]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Profile {
    /// The first drift, gathering loads (those of components too), and factoring the mass matrix.
    pub forces: core::time::Duration,
    /// The mechanisms' free motion, and the rows of loops, drives and springs.
    pub joints: core::time::Duration,
    /// Finding contacts and building their rows.
    pub contacts: core::time::Duration,
    /// Adding components' rows, and solving for the velocities.
    pub solve: core::time::Duration,
    /// Recording forces, the second drift, and correcting positions.
    pub commit: core::time::Duration,
    /// The steps that succeeded.
    pub steps: u64,
    /// Their [substeps](crate::StepReport::substeps).
    pub substeps: u64,
    /// Their [rejected substeps](crate::StepReport::rejected_substeps).
    pub rejected_substeps: u64,
    /// Their [Newton iterations](crate::StepReport::iterations).
    pub iterations: u64,
    /// Their [substeps that did not converge](crate::StepReport::unconverged).
    pub unconverged: u64,
    /// The most contact points in use at the end of a step.
    pub most_contacts: usize,
}

#[cfg(feature = "std")]
pub(crate) struct Stopwatch {
    profile: Profile,
    last: std::time::Instant,
}

#[cfg(feature = "std")]
impl<T: Real> World<'_, T> {
    /// Starts a [`Profile`] afresh. It reads the clock six times a substep, and changes no result.
    pub fn start_profile(&mut self) {
        let last = std::time::Instant::now();
        self.stopwatch = Some(Stopwatch { profile: Profile::default(), last });
    }

    /// Stops profiling, and gives the totals if it had been started.
    pub fn finish_profile(&mut self) -> Option<Profile> {
        self.stopwatch.take().map(|stopwatch| stopwatch.profile)
    }

    /// Books the time since the last call to `lap`, or to nothing.
    pub(crate) fn lap(&mut self, lap: Option<Lap>) {
        let Some(Stopwatch { profile, last }) = &mut self.stopwatch else { return };
        let before = core::mem::replace(last, std::time::Instant::now());
        let total = match lap {
            None => return,
            Some(Lap::Forces) => &mut profile.forces,
            Some(Lap::Joints) => &mut profile.joints,
            Some(Lap::Contacts) => &mut profile.contacts,
            Some(Lap::Solve) => &mut profile.solve,
            Some(Lap::Commit) => &mut profile.commit,
        };
        *total += *last - before;
    }

    pub(crate) fn tally(&mut self, report: &StepReport) {
        if let Some(Stopwatch { profile, .. }) = &mut self.stopwatch {
            profile.steps += 1;
            profile.substeps += u64::from(report.substeps);
            profile.rejected_substeps += u64::from(report.rejected_substeps);
            profile.iterations += u64::from(report.iterations);
            profile.unconverged += u64::from(report.unconverged);
            profile.most_contacts = profile.most_contacts.max(self.contacts.records().len());
        }
    }
}
