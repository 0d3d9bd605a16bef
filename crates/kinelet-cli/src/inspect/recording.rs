//! The description of a flight recorder's bytes.

use crate::layout::aligned;
use crate::recording::{Column, Findings, columns};
use kinelet_state::Recording;
use serde_json::{Value, json};

pub(super) fn describe(all: &[Recording], as_json: bool) -> String {
    if as_json {
        return format!("{:#}\n", json!({ "recordings": Vec::from_iter(all.iter().map(to_json)) }));
    }
    let numbered = all.iter().zip(1..).map(|(recording, number)| {
        let Findings { facts, warnings } = Findings::of(recording);
        let mut table = vec![["channel", "is", "least", "greatest"].map(String::from).to_vec()];
        for column in columns(recording) {
            let name = column.channel.name.escape_debug().to_string();
            let extremes = column.extremes(recording.ticks()).into_iter().flatten();
            let extremes = extremes.map(|tick| column.text(tick));
            table.push([name, role(&column).into()].into_iter().chain(extremes).collect());
        }
        let lines = [
            vec![format!("recording {number} of {}", all.len())],
            aligned(&Vec::from_iter(facts.into_iter().map(Vec::from))),
            vec![String::new()],
            aligned(&table),
            warnings.iter().map(|warning| format!("warning: {warning}")).collect(),
        ];
        lines.concat().join("\n") + "\n"
    });
    Vec::from_iter(numbered).join("\n")
}

fn role(column: &Column<'_>) -> &'static str {
    if column.channel.is_output { "output" } else { "input" }
}

fn to_json(recording: &Recording) -> Value {
    let ticks = recording.ticks();
    let channels = columns(recording).into_iter().map(|column| {
        json!({
            "name": column.channel.name,
            "role": role(&column),
            "integer": column.is_integer,
            "range": column.extremes(ticks).map(|ends| ends.map(|tick| column.value(tick))),
            "glitch_tick": column.glitch(ticks).map(|(tick, _)| tick.number),
        })
    });
    json!({
        "precision": format!("f{}", recording.bits()),
        "ticks": ticks.len(),
        "first_tick": ticks.first().map(|tick| tick.number),
        "last_tick": ticks.last().map(|tick| tick.number),
        "lost_ticks": recording.lost_ticks(),
        "trigger_tick": recording.trigger(),
        "reason": recording.reason(),
        "saves": Vec::from_iter(recording.saves()),
        "channels": Vec::from_iter(channels),
        "warnings": Findings::of(recording).warnings,
    })
}
