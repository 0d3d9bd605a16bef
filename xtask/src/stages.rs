//! Where the instructions of a scene's step go, from a trace of the firmware that was measured.

use crate::bound::Work;
use crate::scene::Figures;
use crate::trace::{self, Block};
use anyhow::{Result, ensure};
use serde_json::{Value, json};
use std::cmp::Reverse;
use std::ops::Range;
use std::path::Path;

/// Each stage, and the functions that begin it: a name, or with `::` a part of a path. An
/// instruction belongs to the innermost such function on the call stack, or else to the last stage.
const STAGES: [(&str, &[&str]); 11] = [
    ("drift", &["drift", "drift_each", "advance", "advance_each"]),
    ("forces", &["apply_forces", "gather_loads", "::haptics::"]),
    ("factor", &["factor"]),
    ("free motion", &["find_free_motion", "take_changes", "estimate"]),
    ("contact detection", &["find_points", "widen_search"]),
    ("rows", &["add_rows", "update_rows"]),
    (
        "solve",
        &[
            "Proximal<T>::solve",
            "find_islands",
            "::proximal::newton::",
            "::proximal::hessian::",
            "::proximal::direct::",
        ],
    ),
    ("record", &["record"]),
    ("position correction", &["correct_positions"]),
    ("measures", &["kinelet_measure::", "Scene::measure"]),
    ("other", &[]),
];
const OTHER: usize = STAGES.len() - 1;

/// The function that calls whatever is counted.
const COUNTER: &str = "Counter::time";
/// How many of the costliest functions are reported.
const LISTED: usize = 12;

struct Function {
    start: u32,
    name: String,
    stage: Option<usize>,
    /// Those executed in it during steps, without what it calls.
    instructions: u64,
}

impl Function {
    fn new(start: u32, name: String) -> Self {
        let begins = |mark: &&str| match mark.contains("::") {
            true => name.contains(mark),
            false => name.rsplit("::").next() == Some(mark),
        };
        let stage = STAGES.iter().position(|(_, marks)| marks.iter().any(begins));
        Self { start, name, stage, instructions: 0 }
    }
}

/// One traced step, or whatever else the firmware counted.
#[derive(Default)]
pub struct Step {
    pub instructions: u64,
    /// An estimate.
    pub cycles: u64,
    pub work: Work,
}

#[derive(Default)]
pub struct Profile {
    /// In order of address.
    functions: Vec<Function>,
    /// For each call in progress within a step: where it returns to, and its stage.
    stack: Vec<(u32, usize)>,
    stages: [u64; STAGES.len()],
    pub steps: Vec<Step>,
    /// The places in `steps` of those that `stages` and `functions` leave out.
    outliers: Vec<usize>,
}

impl Profile {
    /// Traces the `windows` of a run, as [`trace::follow`] does. The `outliers` are counts among them that
    /// are not typical, and so are kept out of the means.
    pub fn trace(run: (&Path, &str), windows: &[Range<u64>], outliers: &[u64]) -> Result<Self> {
        let symbols = trace::symbols(run.0)?;
        let functions = symbols.iter().filter(|symbol| symbol.is_function);
        let functions = functions.map(|it| Function::new(it.address, without_impl(&it.name)));
        let counts = Vec::from_iter(windows.iter().cloned().flatten());
        let outliers = (0..counts.len()).filter(|&at| outliers.contains(&counts[at])).collect();
        let mut profile = Self { functions: functions.collect(), outliers, ..Self::default() };
        trace::follow(run, &symbols, windows, |block| profile.add(block))?;
        let (found, wanted) = (profile.steps.len(), counts.len());
        ensure!(found == wanted, "the trace has {found} calls from `{COUNTER}`, not {wanted}");
        Ok(profile)
    }

    fn add(&mut self, block: Block) {
        self.stack.pop_if(|call| call.0 == block.start);
        let after = self.functions.partition_point(|function| function.start <= block.start);
        let function = &mut self.functions[after.saturating_sub(1)];
        let is_typical = !self.outliers.contains(&self.steps.len().wrapping_sub(1));
        if let Some(((_, stage), step)) = self.stack.last_mut().zip(self.steps.last_mut()) {
            // Not only on a call: a function may end by jumping to another.
            *stage = function.stage.unwrap_or(*stage);
            let (stage, count) = (*stage, u64::from(block.instructions));
            step.instructions += count;
            step.cycles += u64::from(block.cycles);
            if block.start == function.start {
                step.work.enter(&function.name);
            }
            step.work.add(STAGES[stage].0, count);
            if is_typical {
                self.stages[stage] += count;
                function.instructions += count;
            }
            if block.calls {
                self.stack.push((block.end, stage));
            }
        } else if block.calls && function.name.ends_with(COUNTER) {
            self.stack.push((block.end, OTHER));
            self.steps.push(Step::default());
        }
    }

    /// The estimated cycles of an instruction, over the typical steps.
    pub fn cycles_per_instruction(&self) -> f64 {
        let typical = self.steps.iter().enumerate().filter(|it| !self.outliers.contains(&it.0));
        let cycles: u64 = typical.map(|(_, step)| step.cycles).sum();
        cycles as f64 / self.stages.iter().sum::<u64>() as f64
    }

    /// The mean instructions of each stage and of the costliest functions.
    pub fn by_stage(mut self) -> Figures {
        let steps = (self.steps.len() - self.outliers.len()) as u64;
        let entry = |(name, total): (&str, u64)| {
            let mean = (total + steps / 2) / steps;
            (total > 0).then(|| json!({ "name": name, "instructions": mean }))
        };
        let stages = STAGES.iter().map(|stage| stage.0).zip(self.stages).filter_map(entry);
        self.functions.sort_by_key(|function| Reverse(function.instructions));
        let functions = self.functions.iter().map(|it| (&*it.name, it.instructions));
        Figures::from_iter([
            ("traced_steps".into(), steps.into()),
            ("stages".into(), stages.collect()),
            ("functions".into(), functions.take(LISTED).filter_map(entry).collect()),
        ])
    }
}

/// The result of [`Profile::by_stage`] for people, if `figures` holds one.
pub fn describe(figures: &Figures) -> String {
    let Some(steps) = figures.get("traced_steps") else { return String::new() };
    let entries = |key: &str| figures[key].as_array().into_iter().flatten();
    let count = |entry: &Value| entry["instructions"].as_u64().unwrap_or(0);
    let total: u64 = entries("stages").map(count).sum();
    let line = |entry: &Value| {
        let (count, name) = (count(entry), entry["name"].as_str().unwrap_or_default());
        format!("{count:>9} {:>5.1}%  {name}\n", 100.0 * count as f64 / total as f64)
    };
    format!(
        "\nby stage, of {total} instructions a step over {steps} steps from all through the run\n{}\
         \nthe costliest functions, without what they call\n{}",
        String::from_iter(entries("stages").map(line)),
        String::from_iter(entries("functions").map(line)),
    )
}

/// `module::<impl Type>::function` as `module::function`.
fn without_impl(name: &str) -> String {
    match name
        .split_once("<impl ")
        .and_then(|(module, rest)| Some((module, rest.rsplit_once(">::")?)))
    {
        Some((module, (_, function))) => format!("{module}{function}"),
        None => name.to_owned(),
    }
}

#[test]
fn an_instruction_belongs_to_the_innermost_stage_of_a_step() {
    let names = [COUNTER, "scene::step", "a::add_rows", "a::record", "a::dot"];
    let functions = names.iter().zip(0..).map(|(name, i)| Function::new(100 * i, name.to_string()));
    let mut profile =
        Profile { functions: functions.collect(), outliers: vec![0], ..Profile::default() };
    let outlier = [(0, 5, Some(10)), (100, 3, None), (10, 5, None)];
    let set_up = [(200, 1000, None)];
    let step = [
        (0, 5, Some(10)),
        (100, 1, Some(110)),
        (200, 2, Some(210)),
        (300, 4, None),
        (400, 8, None), // by a jump, so still recording
        (210, 16, Some(220)),
        (400, 32, None),
        (220, 64, None),
        (110, 128, None),
        (10, 5, None),
    ];
    for (start, instructions, returns_to) in [&outlier[..], &set_up, &step].concat() {
        let (end, calls) = (returns_to.unwrap_or(0), returns_to.is_some());
        profile.add(Block { start, end, instructions, cycles: instructions + 1, calls });
    }
    let found = STAGES.iter().map(|stage| stage.0).zip(profile.stages).filter(|stage| stage.1 > 0);
    assert_eq!(Vec::from_iter(found), [("rows", 114), ("record", 12), ("other", 129)]);
    assert_eq!(Vec::from_iter(profile.steps.iter().map(|step| step.instructions)), [3, 255]);
    assert_eq!(profile.functions[4].instructions, 40);
    assert_eq!(profile.cycles_per_instruction(), 263.0 / 255.0);
}

/// Or a renamed function's cost would quietly move to the stage that calls it.
#[test]
fn every_function_that_begins_a_stage_exists() {
    use std::fs;
    fn text(path: &Path) -> String {
        match fs::read_dir(path) {
            Ok(entries) => entries.map(|entry| text(&entry.unwrap().path())).collect(),
            Err(_) => fs::read_to_string(path).unwrap(),
        }
    }
    let source =
        ["world", "solver", "model"].map(|it| text(format!("../crates/kinelet-{it}/src").as_ref()));
    let source = source.concat();
    let marks = STAGES.iter().flat_map(|stage| stage.1).filter_map(|mark| mark.rsplit("::").next());
    for name in marks.filter(|name| !name.is_empty()) {
        assert!(source.contains(&format!("fn {name}(")), "{name} is gone");
    }
}
