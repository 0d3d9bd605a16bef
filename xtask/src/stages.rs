//! Where the instructions of a scene's step go, from a trace of the firmware that was measured.

use crate::scene::Figures;
use crate::trace::{self, Block};
use anyhow::{Result, ensure};
use object::{Object, ObjectSymbol, SymbolKind};
use serde_json::{Value, json};
use std::cmp::Reverse;
use std::fs;
use std::ops::ControlFlow;
use std::path::Path;

/// Each stage, and the functions that begin it: a name, or with `::` a part of a path. An
/// instruction belongs to the innermost such function on the call stack, or else to the last stage.
const STAGES: [(&str, &[&str]); 11] = [
    ("drift", &["drift", "advance"]),
    ("forces", &["apply_forces", "gather_loads", "::haptics::"]),
    ("factor", &["factor"]),
    ("free motion", &["find_free_motion", "take_changes", "estimate"]),
    ("contact detection", &["find_points", "widen_search"]),
    ("rows", &["add_rows", "update_rows"]),
    (
        "solve",
        &["Proximal<T>::solve", "find_islands", "::proximal::newton::", "::proximal::hessian::"],
    ),
    ("record", &["record"]),
    ("position correction", &["correct_positions"]),
    ("measures", &["kinelet_measure::", "Scene::measure"]),
    ("other", &[]),
];
const OTHER: usize = STAGES.len() - 1;

/// The function that calls whatever is counted: first nothing, to calibrate, and then each step.
const COUNTER: &str = "Counter::time";
/// The trace ends with the step that passes this many instructions, since it is slow to take.
const SAMPLE: u64 = 10_000_000;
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

#[derive(Default)]
struct Profile {
    /// In order of address.
    functions: Vec<Function>,
    /// For each call in progress within a step: where it returns to, and its stage.
    stack: Vec<(u32, usize)>,
    stages: [u64; STAGES.len()],
    calibrated: bool,
    steps: u64,
}

impl Profile {
    fn add(&mut self, block: Block) -> ControlFlow<()> {
        if self.stack.pop_if(|call| call.0 == block.start).is_some() && self.stack.is_empty() {
            self.steps += u64::from(self.calibrated);
            self.calibrated = true;
            if self.stages.iter().sum::<u64>() >= SAMPLE {
                return ControlFlow::Break(());
            }
        }
        let after = self.functions.partition_point(|function| function.start <= block.start);
        let function = &mut self.functions[after.saturating_sub(1)];
        if let Some((_, stage)) = self.stack.last_mut() {
            // Not only on a call: a function may end by jumping to another.
            *stage = function.stage.unwrap_or(*stage);
            let (stage, count) =
                (*stage, u64::from(block.instructions) * u64::from(self.calibrated));
            self.stages[stage] += count;
            function.instructions += count;
            self.stack.extend(block.returns_to.map(|address| (address, stage)));
        } else if let Some(address) = block.returns_to.filter(|_| function.name.ends_with(COUNTER))
        {
            self.stack.push((address, OTHER));
        }
        ControlFlow::Continue(())
    }
}

/// The mean instructions of each stage and of the costliest functions, over a scene's first steps.
pub fn measure(image: &Path) -> Result<Figures> {
    let mut profile = Profile { functions: functions(image)?, ..Profile::default() };
    let has_counter = profile.functions.iter().any(|function| function.name.ends_with(COUNTER));
    ensure!(has_counter, "the firmware has no symbol for `{COUNTER}`, so no step can be found");
    trace::follow(image, |block| profile.add(block))?;
    let Profile { mut functions, stages, steps, .. } = profile;
    ensure!(steps > 0, "the trace holds no step");

    let entry = |(name, total): (&str, u64)| {
        (total > 0).then(|| json!({ "name": name, "instructions": (total + steps / 2) / steps }))
    };
    let stages = STAGES.iter().map(|stage| stage.0).zip(stages).filter_map(entry);
    functions.sort_by_key(|function| Reverse(function.instructions));
    let functions = functions.iter().map(|function| (&*function.name, function.instructions));
    Ok(Figures::from_iter([
        ("traced_steps".into(), steps.into()),
        ("stages".into(), stages.collect()),
        ("functions".into(), functions.take(LISTED).filter_map(entry).collect()),
    ]))
}

/// The result of [`measure`] for people, if `figures` holds one.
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
        "\nby stage, of {total} instructions a step over the first {steps} steps\n{}\
         \nthe costliest functions, without what they call\n{}",
        String::from_iter(entries("stages").map(line)),
        String::from_iter(entries("functions").map(line)),
    )
}

fn functions(image: &Path) -> Result<Vec<Function>> {
    let bytes = fs::read(image)?;
    let mut functions = Vec::new();
    for symbol in object::File::parse(&*bytes)?.symbols() {
        if symbol.kind() == SymbolKind::Text {
            let name = format!("{:#}", rustc_demangle::demangle(symbol.name()?));
            // The lowest bit says that the code is Thumb.
            functions.push(Function::new(symbol.address() as u32 & !1, without_impl(&name)));
        }
    }
    functions.sort_by_key(|function| function.start);
    Ok(functions)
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
    let mut profile = Profile { functions: functions.collect(), ..Profile::default() };
    let calibration = [(0, 5, Some(10)), (100, 3, None), (10, 5, None)];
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
    for (start, instructions, returns_to) in [&calibration[..], &set_up, &step].concat() {
        _ = profile.add(Block { start, instructions, returns_to });
    }
    let found = STAGES.iter().map(|stage| stage.0).zip(profile.stages).filter(|stage| stage.1 > 0);
    assert_eq!(Vec::from_iter(found), [("rows", 114), ("record", 12), ("other", 129)]);
    assert_eq!((profile.steps, profile.functions[4].instructions), (1, 40));
}

/// Or a renamed function's cost would quietly move to the stage that calls it.
#[test]
fn every_function_that_begins_a_stage_exists() {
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
