//! Closed chains, from a drives file's `[[loop]]` and `[chain]`.

use super::UrdfDrive;
use crate::Error;
use crate::error::{excerpt, suggest};
use crate::limits::{CHAIN_COORDINATES, LOOPS};
use crate::table::{Table, Value};
use kinelet_math::Real;
use kinelet_robot::{ChainDef, ClosedChain, FrameId, Joint, Loop, Model, Robot, RobotError};
use kinelet_state::{Arena, Word};

type Tie = fn(FrameId, FrameId) -> Loop;

/// The loops of a robot, and how they are driven and assembled.
#[derive(Clone, Debug)]
pub struct UrdfChain {
    loops: Vec<Loop>,
    driven: Vec<usize>,
    assembly: Vec<f64>,
    pub(crate) iterations: Option<u32>,
    pub(crate) singular_margin: Option<f64>,
}

impl UrdfChain {
    /// The ties between frames.
    pub fn loops(&self) -> &[Loop] {
        &self.loops
    }

    /// The tree's coordinates that have motors, in the order of the chain's `q`.
    pub fn driven(&self) -> &[usize] {
        &self.driven
    }

    /// The tree's `q` near the chosen branch, rad or m.
    pub fn assembly(&self) -> &[f64] {
        &self.assembly
    }

    /// Closes `tree`, which is this robot's, in `memory`, which is resized to fit.
    pub fn close<'a, T: Real, D: kinelet_robot::Dynamics<T>>(
        &'a self,
        tree: D,
        memory: &'a mut Vec<Word>,
    ) -> Result<ClosedChain<'a, T, D>, RobotError> {
        let (n, own) = (self.assembly.len(), Arena::words::<T>(self.assembly.len()));
        let words = ClosedChain::<T, ()>::words(n, self.driven.len(), self.loops.len());
        memory.resize(own + words, Word::UNINIT);
        let (own, memory) = memory.split_at_mut(own);
        let assembly = Arena::new(own).take(n, T::ZERO).expect("the memory was sized for it");
        assembly.iter_mut().zip(&self.assembly).for_each(|(to, &from)| *to = T::of(from));
        let mut definition = ChainDef::new(&self.loops, &self.driven, assembly);
        if let Some(iterations) = self.iterations {
            definition = definition.iterations(iterations);
        }
        if let Some(margin) = self.singular_margin {
            definition = definition.singular_margin(T::of(margin));
        }
        ClosedChain::new(tree, &definition, memory)
    }

    /// Reads the chain of a drives file, if it has loops, and checks that it assembles.
    pub(super) fn read(
        file: &Table<'_>,
        model: &Model<'_, f64>,
        drives: &[UrdfDrive],
    ) -> Result<Option<Self>, Error> {
        let (tables, settings) = (file.list("loop", LOOPS)?, file.optional("chain", Value::table)?);
        let Some(first) = tables.first() else {
            return settings.map_or(Ok(None), |table| Err(table.error("it needs a [[loop]]")));
        };
        if model.velocities() > CHAIN_COORDINATES {
            return Err(
                first.error(format!("a closed chain has at most {CHAIN_COORDINATES} joints"))
            );
        }
        let mut chain = Self {
            loops: tables.iter().map(|table| tie(table, model)).collect::<Result<_, _>>()?,
            driven: drives.iter().map(UrdfDrive::coordinate).collect(),
            assembly: vec![0.0; model.positions()],
            iterations: None,
            singular_margin: None,
        };
        if let Some(table) = &settings {
            table.allow(&["driven", "assembly", "iterations", "singular_margin"])?;
            if let Some(names) = table.optional("driven", |list| list.items(CHAIN_COORDINATES))? {
                let index =
                    |name: &Value<'_>| Ok(free(model, name.text()?, name)?.velocities().start);
                chain.driven = names.iter().map(index).collect::<Result<_, Error>>()?;
            }
            if let Some(assembly) = table.optional("assembly", Value::table)? {
                for (name, at) in assembly.entries() {
                    chain.assembly[free(model, name, &at)?.positions().start] = at.number()?;
                }
            }
            chain.iterations = table.optional("iterations", |count| count.whole(1, 1000))?;
            chain.singular_margin = table.optional("singular_margin", Value::positive)?;
        }

        let (mut scratch, mut memory) = (vec![Word::UNINIT; Robot::words_for(model)], Vec::new());
        let closed =
            Robot::new(*model, &mut scratch).and_then(|tree| chain.close(tree, &mut memory));
        closed.map_err(|error| {
            settings.as_ref().unwrap_or(first).error(error).with_help(
                "in [chain], list as `driven` one joint for each freedom that the loops leave, and \
                 give as `assembly` every joint's position in a pose where they nearly close",
            )
        })?;
        Ok(Some(chain))
    }
}

fn tie(table: &Table<'_>, model: &Model<'_, f64>) -> Result<Loop, Error> {
    table.allow(&["name", "kind", "a", "b"])?;
    let kinds: [(_, Tie); 5] = [
        ("point", Loop::Ball),
        ("hinge", Loop::Hinge),
        ("weld", Loop::Fixed),
        ("ball", Loop::Ball),
        ("fixed", Loop::Fixed),
    ];
    let kind = table.optional("kind", |kind| kind.choice(&kinds))?.unwrap_or(Loop::Ball);
    let frame = |key| {
        let value = table.require(key, "\"tip\"")?;
        let name = value.text()?;
        model.find_frame(name).ok_or_else(|| {
            let help = suggest(name, model.frames().iter().map(|frame| frame.name()));
            value.error(format!("there is no link {:?}", excerpt(name))).with_help(help)
        })
    };
    Ok(kind(frame("a")?, frame("b")?))
}

/// The joint of this name, which must have one coordinate of its own.
fn free<'a>(
    model: &Model<'a, f64>,
    name: &str,
    at: &Value<'_>,
) -> Result<&'a Joint<'a, f64>, Error> {
    let joints =
        || model.joints().iter().filter(|j| j.mimic().is_none() && j.positions().len() == 1);
    joints().find(|joint| joint.name() == name).ok_or_else(|| {
        let help = suggest(name, joints().map(|joint| joint.name()));
        at.error(format!("there is no free hinge or slider {:?}", excerpt(name))).with_help(help)
    })
}
