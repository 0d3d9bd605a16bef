//! The settings among which the timer searches.

use crate::Plan;
use alloc::string::String;
use alloc::vec::Vec;
use alloc::{format, vec};
use rapier3d::prelude::IntegrationParameters;

/// Rapier's own default.
const ITERATIONS: usize = 4;
/// The most work of any setting.
const MOST_WORK: usize = 32;

#[derive(Clone, Copy, PartialEq)]
pub struct Setting {
    /// Trees in joint coordinates, in place of impulse joints.
    pub multibody: bool,
    /// Warm-started joints, and contacts as hard as the solver's own substeps allow.
    stiff: bool,
    /// `num_solver_iterations`, each of which is a substep without collision detection.
    iterations: usize,
    /// Whole steps of Rapier in each millisecond.
    pub substeps: usize,
}

impl Setting {
    /// The defaults, with impulse joints wherever they can express the scene.
    fn default(plan: &Plan) -> Self {
        let multibody = plan.needs_multibody();
        Self { multibody, stiff: false, iterations: ITERATIONS, substeps: 1 }
    }

    /// The defaults, one iteration, and each kind of stiff setting at more and more work.
    pub fn all(plan: &Plan) -> Vec<Self> {
        let default = Self::default(plan);
        let stiff = Self { stiff: true, ..default };
        let mut all = vec![default, Self { iterations: 1, ..default }];
        for count in (0..=MOST_WORK.ilog2()).map(|power| 1 << power) {
            all.push(Self { iterations: count, ..stiff });
            all.extend((count > 1).then_some(Self { iterations: 1, substeps: count, ..stiff }));
            let may_choose = !default.multibody && !plan.joints.is_empty();
            all.extend(may_choose.then_some(Self { iterations: count, multibody: true, ..stiff }));
        }
        all.retain(|setting| setting.work() <= MOST_WORK);
        all
    }

    /// Roughly what a step costs, in iterations on impulse joints.
    pub fn work(self) -> usize {
        let overheads = usize::from(self.multibody) + usize::from(self.substeps > 1);
        (self.iterations * self.substeps) << overheads
    }

    /// Its name in the report, which lists what differs from the defaults.
    pub fn name(self, plan: &Plan) -> String {
        let (Self { iterations, substeps, .. }, default) = (self, Self::default(plan));
        let plural = if iterations == 1 { "" } else { "s" };
        let changes = [
            (self.multibody != default.multibody, ", multibody".into()),
            (self.stiff, ", stiff".into()),
            (iterations != ITERATIONS, format!(", {iterations} iteration{plural}")),
            (substeps > 1, format!(", {substeps} substeps")),
        ];
        changes.iter().filter(|change| change.0).fold("Rapier".into(), |name, it| name + &it.1)
    }

    pub fn apply(self, parameters: &mut IntegrationParameters) {
        parameters.dt = crate::STEP / self.substeps as f32;
        parameters.num_solver_iterations = self.iterations;
        if self.stiff {
            let frequency = 0.25 * self.iterations as f32 / parameters.dt;
            parameters.warmstart_joints = true;
            parameters.contact_softness.natural_frequency = frequency;
            parameters.static_contact_softness.natural_frequency = frequency;
        }
    }
}
