//! Evenly spaced frames of a run, in bounded memory.

use super::figure::Figure;
use super::{pack, solid};
use anyhow::Result;
use kinelet_math::{Real, Vector3};
use kinelet_model::Simulation;
use kinelet_world::BodyKind;
use serde_json::{Value, json};

/// Past either, every other frame is dropped. A number takes 5.3 bytes of the page.
const MOST_FRAMES: usize = 2048;
const MOST_NUMBERS: usize = 400_000;
/// A large scene keeps half of these at least, whatever they take.
const FEW_FRAMES: usize = 16;

pub(super) struct Playback {
    figure: Figure,
    frames: Vec<Frame>,
    /// In all the frames.
    numbers: usize,
    /// The steps from one frame to the next.
    stride: u64,
    steps: u64,
}

struct Frame {
    time: f64,
    poses: Vec<f32>,
    reactions: Vec<f32>,
    contacts: Vec<f32>,
}

impl Frame {
    fn new<T: Real>(figure: &Figure, simulation: &Simulation<'_, T>) -> Result<Self> {
        let world = simulation.world();
        let narrow = |vector: Vector3<T>| <[f32; 3]>::from(vector.map(|x| x.as_f64() as f32));
        let reactions = figure.joints.iter().flat_map(|&joint| match world.joint(joint) {
            Ok(joint) if !joint.is_broken() => narrow(joint.reaction().force),
            _ => [f32::NAN; 3],
        });
        // The world also holds points that are only about to touch.
        let contacts = world.contacts().filter(|contact| contact.force() != Vector3::zeros());
        let contacts = contacts.flat_map(|contact| {
            // Of the pair of forces, the one on a body that moves.
            let moves = world
                .body(contact.bodies()[1])
                .is_ok_and(|body| !matches!(body.kind(), BodyKind::Fixed | BodyKind::Kinematic));
            [contact.point(), if moves { contact.force() } else { -contact.force() }]
        });
        Ok(Self {
            time: world.time().seconds(),
            poses: figure.poses(simulation)?.iter().flat_map(solid::numbers).collect(),
            reactions: reactions.collect(),
            contacts: contacts.flat_map(narrow).collect(),
        })
    }

    fn numbers(&self) -> usize {
        self.poses.len() + self.reactions.len() + self.contacts.len()
    }
}

impl Playback {
    pub(super) fn new(figure: Figure) -> Self {
        Self { figure, frames: Vec::new(), numbers: 0, stride: 1, steps: 0 }
    }

    /// Call it at the start and after each step.
    pub(super) fn observe<T: Real>(&mut self, simulation: &Simulation<'_, T>) -> Result<()> {
        if self.steps.is_multiple_of(self.stride) {
            let frame = Frame::new(&self.figure, simulation)?;
            self.numbers += frame.numbers();
            self.frames.push(frame);
        }
        self.steps += 1;
        let count = self.frames.len();
        if count > MOST_FRAMES || (count > FEW_FRAMES && self.numbers > MOST_NUMBERS) {
            self.frames = self.frames.drain(..).step_by(2).collect();
            self.numbers = self.frames.iter().map(Frame::numbers).sum();
            self.stride *= 2;
        }
        Ok(())
    }

    /// Ends with the present state, if that is not there already.
    pub(super) fn finish<T: Real>(mut self, simulation: &Simulation<'_, T>) -> Result<Value> {
        self.frames.push(Frame::new(&self.figure, simulation)?);
        self.frames.dedup_by_key(|frame| frame.time);
        let start = self.frames[0].time;
        let frames = self.frames.into_iter().map(|frame| {
            let [poses, reactions, contacts] =
                [frame.poses, frame.reactions, frame.contacts].map(pack);
            json!({
                "time": frame.time - start, "poses": poses, "reactions": reactions, "contacts": contacts,
            })
        });
        let mut recording = self.figure.description;
        recording["frames"] = frames.collect();
        recording["stride"] = self.stride.into();
        Ok(recording)
    }
}
