//! The bound on a step's cost that its caps give.
//!
//! How often each piece of work can happen is counted, from the scene's settings and the engine's
//! constants. What a piece costs is measured: it is the most that it cost in the traced steps. So the
//! bound holds for steps with no more rows and shape pairs than those, and with no longer searches inside
//! a Newton iteration or a pair. It is not a proof.

use crate::scene::Figures;
use anyhow::{Context, Result, ensure};
use bench_report::markdown::whole;
use serde::Deserialize;
use serde_json::{Value, json};
use std::fs;
use std::path::Path;

/// Lower values of `max_substeps` and `iterations`, for which the bound is also given.
const LOWERED: [(u64, u64); 3] = [(16, 20), (4, 10), (1, 4)];

/// The most solves of a substep that are made again with other rows, and not counted against `SEARCHES`: one in which a motor
/// without a row passes its bound, one in which a loop jams, and one for velocities that loops forbid.
const VOID_SOLVES: u64 = 3;

/// The ends of the names of the functions that run once in a search for rows, a pass, a solve, a solve's
/// island, and a Newton iteration.
const SEARCH: &str = "step::solve";
const PASS: &str = "::find_free_motion";
const SOLVE: &str = "Proximal<T>::solve";
const ISLAND: &str = "newton::solve";
const ITERATION: &str = "newton::take_step";
/// The trait through which a step reaches its joints, robots and springs.
const MECHANISMS: &str = "MechanismStages";

/// What a traced step did.
#[derive(Default)]
pub struct Work {
    searches: u64,
    passes: u64,
    /// The instructions and the iterations of each solve of an island.
    islands: Vec<(u64, u64)>,
    /// The islands of the solve that is under way, and the most that any has had.
    islands_at_once: [u64; 2],
    looks_for_contact: bool,
    has_rows: bool,
    has_mechanisms: bool,
    /// The instructions of passes, of correcting and moving poses, and of all else outside the islands.
    in_passes: u64,
    in_poses: u64,
    in_the_rest: u64,
}

impl Work {
    /// Notes a call of a function.
    pub fn enter(&mut self, function: &str) {
        self.searches += u64::from(function.ends_with(SEARCH));
        self.passes += u64::from(function.ends_with(PASS));
        self.has_mechanisms |= function.contains(MECHANISMS);
        let [now, most] = &mut self.islands_at_once;
        if function.ends_with(SOLVE) {
            *now = 0;
        } else if function.ends_with(ISLAND) {
            self.islands.push((0, 0));
            (*now, *most) = (*now + 1, (*now + 1).max(*most));
        } else if let Some(island) = self.islands.last_mut() {
            island.1 += u64::from(function.ends_with(ITERATION));
        }
    }

    /// Notes instructions of a stage.
    pub fn add(&mut self, stage: &str, instructions: u64) {
        // A solve that is inlined leaves its loop over the islands in the stage that calls it.
        if !matches!(stage, "solve" | "other" | "position correction") {
            self.islands_at_once[0] = 0;
        }
        self.looks_for_contact |= stage == "contact detection";
        self.has_rows |= stage == "solve";
        let island = self.islands.last_mut().filter(|_| self.islands_at_once[0] > 0);
        *match (stage, island) {
            ("solve", Some(island)) => &mut island.0,
            ("free motion", _) => &mut self.in_passes,
            ("drift" | "position correction", _) => &mut self.in_poses,
            _ => &mut self.in_the_rest,
        } += instructions;
    }
}

/// The engine's limits on its loops.
#[derive(Clone, Copy)]
struct Constants {
    searches: u64,
    passes: u64,
    corrections: u64,
    rounds: u64,
    linearisations: u64,
    calm_substeps: u64,
}

impl Constants {
    /// From the engine's source, where they are private.
    fn read(root: &Path) -> Result<Self> {
        let read = |file: &str, name: &str| -> Result<u64> {
            let path = root.join("crates/kinelet-world/src").join(file);
            let text = fs::read_to_string(&path).with_context(|| path.display().to_string())?;
            let rest = text.split_once(&format!("const {name}: u32 = ")).map(|halves| halves.1);
            let value = rest.and_then(|rest| rest.split(';').next()?.parse().ok());
            value.with_context(|| format!("{} has no constant {name}", path.display()))
        };
        Ok(Self {
            searches: read("step/mod.rs", "SEARCHES")?,
            passes: read("mechanisms.rs", "PASSES")?,
            corrections: read("step/mod.rs", "CORRECTIONS")?,
            rounds: read("contact/impact.rs", "ROUNDS")?,
            linearisations: read("contact/impact.rs", "LINEARISATIONS")?,
            calm_substeps: read("step/control.rs", "CALM_SUBSTEPS")?,
        })
    }

    /// Leaves out the loops that a scene has no use for, by its generated code and its traced steps.
    fn in_use(self, source: &str, steps: &[&Work]) -> Self {
        let has_rows = steps.iter().any(|step| step.has_rows);
        let looks = has_rows || steps.iter().any(|step| step.looks_for_contact);
        let bounces = source.contains("Restitution::new(") || source.contains("Restitution::from_");
        let has_mechanisms = steps.iter().any(|step| step.has_mechanisms);
        let void = if has_mechanisms { VOID_SOLVES } else { 0 };
        Self {
            searches: if looks { self.searches + void } else { 1 },
            passes: if has_mechanisms { self.passes } else { 1 },
            corrections: if has_rows { self.corrections } else { 0 },
            rounds: if bounces { self.rounds } else { 0 },
            linearisations: if source.contains(".compliance(") { self.linearisations } else { 0 },
            ..self
        }
    }
}

#[derive(Clone, Copy, Deserialize, PartialEq)]
struct Caps {
    substeps: u64,
    max_substeps: u64,
    iterations: u64,
}

/// A number for each piece of work: how many there can be in a step, or the instructions of one.
#[derive(Debug, Default, PartialEq, serde::Serialize)]
struct Pieces {
    /// A search for rows, with all that a substep does only once.
    search: u64,
    /// A pass over the velocity terms.
    pass: u64,
    /// Moving and measuring the poses: for the drift, and for each correction.
    poses: u64,
    /// A Newton iteration in every island. The start of a solve counts as one too.
    iteration: u64,
}

impl Pieces {
    fn counted(caps: Caps, engine: Constants) -> Self {
        let halvings = u64::from((caps.max_substeps / caps.substeps).max(1).ilog2());
        let accepted = caps.substeps << halvings;
        // A calm run of substeps undoes a halving, which may then be needed again.
        let undone = if halvings == 0 { 0 } else { accepted.div_ceil(engine.calm_substeps) };
        let tried = accepted + halvings + undone;
        let search = tried * engine.searches;
        // A round compresses and expands, and one more round stops what still closes.
        let impacts = if engine.rounds == 0 { 0 } else { 2 * (engine.rounds + 1) };
        // A compliant pair whose springs are scaled is solved once more.
        let pads = if engine.linearisations == 0 { 0 } else { engine.linearisations + 1 };
        let solves = search * (engine.passes + pads + impacts) + accepted * engine.corrections;
        Self {
            search,
            pass: search * engine.passes,
            poses: search + accepted * engine.corrections,
            iteration: solves * (caps.iterations + 1),
        }
    }

    /// A function that is inlined is not seen to run. Its work then counts as one piece, which errs high.
    fn measured(steps: &[&Work]) -> Result<Self> {
        let most = |price: fn(&Work) -> u64| steps.iter().map(|it| price(it)).max().unwrap_or(0);
        let islands = most(|it| it.islands_at_once[1]);
        let has_rows = steps.iter().any(|step| step.has_rows);
        ensure!(islands > 0 || !has_rows, "the firmware solves rows, but never in `{ISLAND}`");
        let iteration = most(|it| {
            let prices = it.islands.iter().map(|(cost, count)| cost.div_ceil((*count).max(1)));
            prices.max().unwrap_or(0)
        });
        Ok(Self {
            search: most(|it| it.in_the_rest.div_ceil(it.searches.max(1))),
            pass: most(|it| it.in_passes.div_ceil(it.passes.max(1))),
            poses: most(|it| it.in_poses.div_ceil(it.searches.max(1))),
            iteration: iteration * islands,
        })
    }

    fn times(&self, prices: &Self) -> f64 {
        let all = |it: &Self| [it.search, it.pass, it.poses, it.iteration].map(|it| it as f64);
        all(self).iter().zip(all(prices)).map(|(count, price)| count * price).sum()
    }
}

/// The bound of the scene with this generated `source`, at its own `caps` and then at lower ones.
pub fn of(
    root: &Path,
    source: &str,
    caps: &Value,
    steps: &[&Work],
    cycles_per_instruction: f64,
) -> Result<Value> {
    let (own, prices) = (Caps::deserialize(caps)?, Pieces::measured(steps)?);
    let engine = Constants::read(root)?.in_use(source, steps);
    let mut all = vec![own];
    all.extend(LOWERED.map(|(max_substeps, iterations)| Caps {
        max_substeps: max_substeps.max(own.substeps).min(own.max_substeps),
        iterations: iterations.min(own.iterations),
        ..own
    }));
    all.dedup();
    let at = all.into_iter().map(|caps| {
        let counts = Pieces::counted(caps, engine);
        let instructions = counts.times(&prices);
        json!({
            "max_substeps": caps.max_substeps,
            "iterations": caps.iterations,
            "counted": counts,
            "instructions": instructions as u64,
            "cycles": (instructions * cycles_per_instruction) as u64,
        })
    });
    Ok(json!({ "measured": prices, "at": Value::from_iter(at) }))
}

/// The result of [`of`] for people, if `figures` holds one.
pub fn describe(figures: &Figures) -> String {
    let Some(bound) = figures.get("bound") else { return String::new() };
    let mut text = String::from("\nthe bound on a step, at the scene's caps and at lower ones\n");
    let mut line = |label: &str, cell: &dyn Fn(&Value) -> &Value, price: &Value| {
        let show = |number: &Value| number.as_f64().map(whole);
        text += &format!("{label:<19}");
        for caps in bound["at"].as_array().into_iter().flatten() {
            text += &format!(" {:>18}", show(cell(caps)).unwrap_or_default());
        }
        text += &show(price).map_or("\n".into(), |price| format!("  × {price}\n"));
    };
    line("max_substeps", &|caps| &caps["max_substeps"], &Value::Null);
    line("iterations", &|caps| &caps["iterations"], &Value::Null);
    for (label, key) in [
        ("  searches for rows", "search"),
        ("  velocity passes", "pass"),
        ("  moves of poses", "poses"),
        ("  Newton iterations", "iteration"),
    ] {
        if bound["measured"][key] != 0 {
            line(label, &|caps| &caps["counted"][key], &bound["measured"][key]);
        }
    }
    line("instructions", &|caps| &caps["instructions"], &Value::Null);
    line("estimated cycles", &|caps| &caps["cycles"], &Value::Null);
    text + "The caps give the counts. The instructions of each (×) are the most in the traced steps,\n\
            so a step with more contacts or other rows than those may pass the bound.\n\
            A motion that needs more than its caps faults, or does not converge.\n"
}

#[cfg(test)]
mod tests {
    use super::*;

    const ENGINE: Constants = Constants {
        searches: 3,
        passes: 8,
        corrections: 6,
        rounds: 32,
        linearisations: 4,
        calm_substeps: 16,
    };

    /// A step from its calls, and its instructions by stage.
    fn work(events: &[(&str, u64)]) -> Work {
        let mut work = Work::default();
        for &(name, instructions) in events {
            if instructions == 0 { work.enter(name) } else { work.add(name, instructions) }
        }
        work
    }

    fn counts(substeps: u64, max_substeps: u64, engine: Constants) -> Pieces {
        Pieces::counted(Caps { substeps, max_substeps, iterations: 4 }, engine)
    }

    #[test]
    fn a_lone_body_that_cannot_halve_its_step_is_bounded_by_that_step() {
        let step = work(&[("drift", 300), (SEARCH, 0), ("free motion", 100), ("other", 400)]);
        let counts = counts(1, 1, ENGINE.in_use("", &[&step]));
        assert_eq!(counts.times(&Pieces::measured(&[&step]).unwrap()), 800.0);
    }

    #[test]
    fn substeps_that_are_taken_back_count_too() {
        let searches =
            |least, most| counts(least, most, Constants { searches: 1, ..ENGINE }).search;
        assert_eq!([searches(1, 1), searches(5, 1), searches(5, 9)], [1, 5, 5]);
        // Twelve substeps after two halvings, and a third halving if a calm run ends meanwhile.
        assert_eq!(searches(3, 20), 12 + 2 + 1);
        assert_eq!(searches(1, 64), 64 + 6 + 4);
    }

    #[test]
    fn impacts_count_only_where_a_material_bounces_or_yields() {
        let step = work(&[(MECHANISMS, 0), (ISLAND, 0), ("solve", 1)]);
        let solves = |source| counts(1, 1, ENGINE.in_use(source, &[&step])).iteration / 5;
        assert_eq!(solves(""), 6 * 8 + 6);
        assert_eq!(solves("material.compliance(1.0, 0.0)"), 6 * (8 + 5) + 6);
        assert_eq!(solves("Restitution::new(0.5)"), 6 * (8 + 66) + 6);
    }

    #[test]
    fn an_iteration_is_priced_as_the_dearest_one_in_every_island() {
        let island = |iterations, cost| {
            [vec![(ISLAND, 0)], vec![(ITERATION, 0); iterations], vec![("solve", cost)]].concat()
        };
        let first = [vec![("solve", 7), (SOLVE, 0)], island(2, 100), island(0, 30)].concat();
        let second = [vec![(PASS, 0), ("free motion", 9), (PASS, 0)], island(3, 120)].concat();
        let prices = Pieces::measured(&[&work(&[first, second].concat())]).unwrap();
        assert_eq!(prices, Pieces { search: 7, pass: 5, poses: 0, iteration: 2 * 50 });
        assert!(Pieces::measured(&[&work(&[("solve", 7)])]).is_err());
    }

    #[test]
    fn the_engine_has_every_constant_and_function_that_is_named_here() {
        Constants::read("..".as_ref()).unwrap();
        let mechanisms = fs::read_to_string("../crates/kinelet-world/src/mechanisms.rs").unwrap();
        assert!(mechanisms.contains(&format!("trait {MECHANISMS}<")));
        for (file, function) in [
            ("world/src/step/mod.rs", SEARCH),
            ("world/src/forest/dynamics.rs", PASS),
            ("solver/src/proximal/mod.rs", SOLVE),
            ("solver/src/proximal/newton.rs", ISLAND),
            ("solver/src/proximal/newton.rs", ITERATION),
        ] {
            let source = fs::read_to_string(format!("../crates/kinelet-{file}")).unwrap();
            let name = function.rsplit("::").next().unwrap();
            assert!(source.contains(&format!("fn {name}(")), "{file} has no {name}");
        }
    }
}
