//! Which public items the changelog's upgrade steps name.

/// The words that may come before an item's path in its line of a record.
const KEYWORDS: [&str; 13] = [
    "const", "enum", "fn", "for", "impl", "macro", "mod", "pub", "struct", "trait", "type",
    "unsafe", "use",
];

/// The names in backticks under the newest release's `### Upgrade steps`.
pub struct UpgradeSteps {
    items: Vec<Vec<String>>,
    /// What each line has in backticks. Of a table's row only the first cell counts, since the rest
    /// names the replacements.
    lines: Vec<Vec<String>>,
}

impl UpgradeSteps {
    pub fn of(changelog: &str) -> Self {
        let newest = changelog.split("\n## ").nth(1).unwrap_or_default();
        let steps = newest.split("\n### ").find(|section| section.starts_with("Upgrade steps"));
        let steps = steps.unwrap_or_default();
        let code =
            |text: &str| Vec::from_iter(text.split('`').skip(1).step_by(2).map(String::from));
        let items = code(steps).iter().map(|it| name(it)).filter(|it| !it.is_empty()).collect();
        let lines = steps.lines().map(|line| code(line.split('|').nth(1).unwrap_or(line)));
        Self { items, lines: lines.collect() }
    }

    /// Whether they name the item of a record's `line`, or its type alone. An implementation of a
    /// trait goes with either the trait or the type. A feature, an option or a key needs both its place
    /// and its name on one line.
    pub fn cover(&self, line: &str) -> bool {
        if let Some((place, name)) = line.split_once(": ").filter(|_| line.starts_with("kinelet")) {
            let has_both = |code: &Vec<String>| {
                [place, name].iter().all(|it| code.iter().any(|named| named == it))
            };
            return self.lines.iter().any(has_both);
        }
        let after_attributes = line.split_once("] pub ").map_or(line, |(_, rest)| rest);
        let line = without_generics(after_attributes);
        let paths = line.split_whitespace().filter(|word| !KEYWORDS.contains(word));
        let count = if line.starts_with("impl") && line.contains(" for ") { 2 } else { 1 };
        paths
            .take(count)
            .map(name)
            .any(|item| self.items.iter().any(|named| item.starts_with(named)))
    }
}

/// The segments of a path from its type on or, if it has no type, its last two. A lone word in small
/// letters gives none, since it could be any key or method.
fn name(path: &str) -> Vec<String> {
    let path = path.split('(').next().unwrap_or_default().trim_end_matches(':');
    let segments = Vec::from_iter(path.split("::"));
    let of_type = segments.iter().position(|segment| segment.starts_with(char::is_uppercase));
    let first = of_type.or(segments.len().checked_sub(2)).unwrap_or(segments.len());
    segments[first..].iter().map(|&segment| segment.into()).collect()
}

fn without_generics(line: &str) -> String {
    let mut depth = 0;
    let mut line = line.replace("->", "");
    line.retain(|character| {
        depth += i32::from(character == '<') - i32::from(character == '>');
        depth == 0 && character != '>'
    });
    line
}

#[cfg(test)]
fn covers(step: &str, line: &str) -> bool {
    UpgradeSteps::of(&format!("# Log\n## Next\n### Upgrade steps\n- {step}\n")).cover(line)
}

#[test]
fn an_item_is_covered_by_its_own_name_or_its_type() {
    for (name, line) in [
        ("Settings::sweeps", "pub const fn Settings<T>::sweeps(self, u32) -> Self"),
        ("Settings", "pub const fn Settings<T>::sweeps(self, u32) -> Self"),
        ("Profile::sweeps", "pub Profile::sweeps: u64"),
        ("Fault::Gap", "pub Fault::Gap::limit: f32"),
        ("Report", "#[non_exhaustive] pub struct kinelet_world::Report"),
        ("Scale", "impl<T: Real, F: Fn() -> T> Clone for Scale<T, F> where F: Clone"),
        ("Encoder", "impl<B: SpiDevice> Encoder for As5047<B>"),
        ("rotation::advance", "pub fn kinelet_math::rotation::advance<T: Real>(T) -> T"),
    ] {
        assert!(covers(&format!("`{name}` is gone."), line), "{name}: {line}");
    }
}

#[test]
fn a_neighbour_an_argument_or_a_bare_word_covers_nothing() {
    let line = "pub fn World<'m, T>::step(&mut self, Time) -> Result<StepReport, Fault>";
    for step in ["`World::step_with`", "`Scene::step`", "`step`", "`Time`", "`Fault`", "World"] {
        assert!(!covers(step, line), "{step}");
    }
    assert!(!covers("`World::step`", "pub struct kinelet_world::World<'m, T: Real>"));
    assert!(!covers("`SpiDevice`", "impl<B: SpiDevice> Encoder for As5047<B>"));
    assert!(!covers("`contacts`", "pub fn kinelet_shape::contacts()"));
}

#[test]
fn only_the_upgrade_steps_of_the_newest_release_count() {
    let changelog = "# Log\n## Next\n### New\n`Pool`\n## First\n### Upgrade steps\n`Pool`\n";
    assert!(!UpgradeSteps::of(changelog).cover("pub Pool::Rows"));
}

#[test]
fn a_key_is_covered_only_beside_its_command_and_not_as_a_replacement() {
    let row = "| in `kinelet run --json`: `max_sweeps` | `max_iterations` |";
    assert!(covers(row, "kinelet run --json: max_sweeps"));
    assert!(!covers(row, "kinelet run --json: max_iterations"));
    assert!(!covers(row, "kinelet identify --json: max_sweeps"));
}
