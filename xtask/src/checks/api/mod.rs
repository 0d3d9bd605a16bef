//! Each library's public items, the Cargo features and the command, against their records in `tests/api/`.
//!
//! A recorded item may change or go only if the changelog gives an upgrade step for it.

mod interfaces;
mod upgrade;

use super::{Tally, api_docs};
use crate::project::Project;
use anyhow::{Context, Result, ensure};
use public_api::tokens::Token;
use public_api::{Builder, PublicItem};
use serde_json::Value;
use std::collections::{BTreeSet, HashSet};
use std::fs;
use std::path::PathBuf;
use upgrade::UpgradeSteps;

/// Automatic traits that are not promised. `Send` and `Sync` are.
const UNPROMISED: [&str; 6] =
    ["Freeze", "RefUnwindSafe", "StructuralPartialEq", "Unpin", "UnsafeUnpin", "UnwindSafe"];

pub fn check(project: &Project, tally: &mut Tally) -> Result<()> {
    let steps = upgrade_steps(project)?;
    for (name, path, items) in list(project)? {
        let record = fs::read_to_string(&path).unwrap_or_default();
        let outcome = breaks_have_steps(&record, &items, &steps).and_then(|()| {
            let changes = listed(only_in(&items, &record).chain(only_in(&record, &items)));
            ensure!(changes.is_empty(), "run `cargo xtask test --record api` for:\n{changes}");
            Ok(())
        });
        tally.record(name, outcome);
    }
    Ok(())
}

/// Adds new items to the records. It takes out only those that have an upgrade step.
pub fn record(project: &Project) -> Result<()> {
    let steps = upgrade_steps(project)?;
    for (name, path, items) in list(project)? {
        let record = fs::read_to_string(&path).unwrap_or_default();
        breaks_have_steps(&record, &items, &steps).context(name.to_owned())?;
        fs::write(path, items)?;
    }
    Ok(())
}

fn upgrade_steps(project: &Project) -> Result<UpgradeSteps> {
    let changelog =
        fs::read_to_string(project.root.join("CHANGELOG.md")).context("CHANGELOG.md")?;
    Ok(UpgradeSteps::of(&changelog))
}

fn breaks_have_steps(record: &str, items: &str, steps: &UpgradeSteps) -> Result<()> {
    // A function may become `const`.
    let kept = format!("{items}{}", items.replace("const fn ", "fn "));
    let [record, kept] = [record, &kept].map(|text| String::from_iter(text.lines().map(elided)));
    let removed = listed(only_in(&record, &kept).filter(|line| !steps.cover(line)));
    ensure!(
        removed.is_empty(),
        "programs may rely on these, which are changed or gone; restore them or, if users gain by \
         the break, name them in the upgrade steps of CHANGELOG.md:\n{removed}"
    );
    Ok(())
}

/// A line with `'_` for each lifetime that it names only once, since that name binds nothing.
fn elided(line: &str) -> String {
    let words = Vec::from_iter(line.split_inclusive(|c: char| !c.is_alphanumeric() && c != '\''));
    let name = |word: &str| word.trim_end_matches(|c: char| !c.is_alphanumeric()).to_owned();
    let is_alone = |own: &str| words.iter().filter(|word| name(word) == own).count() == 1;
    let elide = |word: &&str| match name(word) {
        own if own.starts_with('\'') && own != "'static" && is_alone(&own) => {
            word.replace(&own, "'_")
        }
        _ => word.to_string(),
    };
    String::from_iter(words.iter().map(elide)) + "\n"
}

fn only_in<'a>(text: &'a str, other: &'a str) -> impl Iterator<Item = &'a str> {
    let other = HashSet::<_>::from_iter(other.lines());
    text.lines().filter(move |line| !other.contains(line))
}

fn listed<'a>(lines: impl Iterator<Item = &'a str>) -> String {
    lines.map(|line| format!("  {line}\n")).collect()
}

/// Each record's name, its path, and its present items, one to a line.
fn list(project: &Project) -> Result<Vec<(&str, PathBuf, String)>> {
    let names = Vec::from_iter(project.published().filter(|name| *name != "kinelet-cli"));
    // Only rustdoc's JSON has the items as users see them.
    api_docs::build(project, "-Zunstable-options --output-format=json")?;
    let read = |name: &str| {
        let json = project.target.join(format!("api/doc/{}.json", name.replace('-', "_")));
        let docs: Value = serde_json::from_slice(&fs::read(&json)?)?;
        let api = Builder::from_rustdoc_json(json).omit_blanket_impls(true).build();
        let api = api.context("the version of `public-api` must suit this toolchain's rustdoc")?;
        anyhow::Ok(lines(&Vec::from_iter(api.into_items()), &docs["index"]))
    };
    let path = |name| project.root.join(format!("tests/api/{name}.txt"));
    let mut all = vec![
        ("command", interfaces::command(project)?),
        ("features", interfaces::features(project)),
    ];
    for name in names {
        all.push((name, read(name)?));
    }
    Ok(all.into_iter().map(|(name, items)| (name, path(name), items)).collect())
}

/// `index` is rustdoc's, which has each item under its id.
fn lines(items: &[PublicItem], index: &Value) -> String {
    let has = |item: &PublicItem, word: &str| item.tokens().any(|token| token.text() == word);
    let is_impl = |item: &PublicItem| item.tokens().next().is_some_and(|it| it.text() == "impl");
    let of_traits = items.iter().filter(|item| is_impl(item) && has(item, "for"));
    let of_traits = HashSet::<_>::from_iter(of_traits.map(PublicItem::id));
    // The trait gives the signatures of an implementation's functions.
    let is_implied = |item: &PublicItem| {
        has(item, "fn") && item.parent_id().is_some_and(|parent| of_traits.contains(&parent))
    };
    let public = HashSet::from_iter(items.iter().map(|item| u64::from(item.id().0)));
    let mut seen = BTreeSet::new();
    items
        .iter()
        .filter(|item| !is_implied(item) && !UNPROMISED.iter().any(|name| has(item, name)))
        .map(|item| (line(item), &index[item.id().0.to_string()]))
        // A type may become `Send` or `Sync`.
        .filter(|(line, _)| !line.contains(" !Send ") && !line.contains(" !Sync "))
        .map(|(line, item)| format!("{line}{}\n", closed(item, index, &public).unwrap_or_default()))
        .filter(|line| seen.insert(line.clone()))
        .collect()
}

/// What cannot be added to without breaking a program: the variants or fields of an exhaustive
/// type, or what a trait requires of its implementations. It ends the item's line, so that such an
/// addition changes the line.
fn closed(item: &Value, index: &Value, public: &HashSet<u64>) -> Option<String> {
    let names = |ids: &Value, keep: fn(&Value) -> bool| {
        let members = ids.as_array()?.iter().map(|id| &index[id.to_string()]);
        let members = members.filter(|member| keep(&member["inner"]));
        let names = BTreeSet::from_iter(members.filter_map(|member| member["name"].as_str()));
        Some(Vec::from_iter(names).join(", "))
    };
    if item["attrs"].as_array()?.contains(&"non_exhaustive".into()) {
        return None;
    }
    let (kind, inner) = item["inner"].as_object()?.iter().next()?;
    let members = match kind.as_str() {
        "enum" => &inner["variants"],
        "variant" => &inner["kind"]["struct"]["fields"],
        "struct" if inner["kind"] == "unit" => return Some(" // has no fields".into()),
        "struct" if inner["kind"]["plain"]["has_stripped_fields"] == false => {
            &inner["kind"]["plain"]["fields"]
        }
        "trait" => {
            // A supertrait of this crate's that users cannot name.
            let seals = |bound: &Value| {
                let id = bound["trait_bound"]["trait"]["id"].as_u64();
                id.is_some_and(|id| index[id.to_string()]["crate_id"] == 0 && !public.contains(&id))
            };
            if inner["bounds"].as_array()?.iter().any(seals) {
                return Some(" // sealed".into());
            }
            let required = names(&inner["items"], is_required)?;
            let required = if required.is_empty() { "nothing" } else { &required };
            let object = if inner["is_dyn_compatible"] == true { "dyn-compatible; " } else { "" };
            return Some(format!(" // {object}requires {required}"));
        }
        _ => return None,
    };
    Some(format!(" // has only {}", names(members, |_| true)?))
}

/// Whether a trait's member has no default.
fn is_required(member: &Value) -> bool {
    member["function"]["has_body"] != true
        && member["assoc_const"]["value"].is_null()
        && member["assoc_type"]["type"].is_null()
}

/// An item without the modules of the types that it mentions, which may be private and move.
fn line(item: &PublicItem) -> String {
    let declares = item.tokens().any(|token| {
        matches!(token, Token::Kind(kind) if ["struct", "enum", "trait", "use"].contains(&&**kind))
    });
    let (mut line, mut path, mut is_named) = (String::new(), String::new(), !declares);
    for token in item.tokens() {
        match token {
            Token::Identifier(_) => path += token.text(),
            Token::Symbol(symbol) if symbol == "::" && !path.is_empty() => path += symbol,
            _ => {
                let is_type = matches!(token, Token::Type(_));
                if !(is_type && is_named) {
                    line += &path;
                }
                is_named |= is_type;
                line += token.text();
                path.clear();
            }
        }
    }
    line += &path;
    // The bounds of a derived `Format` are the types of the private fields.
    match line.split_once(" where ") {
        Some((head, _)) if head.contains(" Format for ") => head.into(),
        _ => line,
    }
}

#[test]
fn a_removed_or_changed_item_fails_and_a_new_one_does_not() {
    let (record, none) = ("pub fn a()\npub fn b(u32)\n", UpgradeSteps::of(""));
    assert!(breaks_have_steps(record, "pub fn a()\npub fn new()\npub fn b(u32)\n", &none).is_ok());
    for items in ["pub fn a()\n", "pub fn a()\npub fn b(u64)\n"] {
        let error = breaks_have_steps(record, items, &none).unwrap_err().to_string();
        assert!(error.ends_with(":\n  pub fn b(u32)\n"), "{error}");
    }
}

#[test]
fn an_item_with_an_upgrade_step_may_go_and_its_neighbour_may_not() {
    let record = "pub Pool::Bodies\npub Pool::Rows\n";
    let steps = UpgradeSteps::of("\n## Next\n### Upgrade steps\n- `Pool::Rows` is gone.\n");
    assert!(breaks_have_steps(record, "pub Pool::Bodies\n", &steps).is_ok());
    let error = breaks_have_steps(record, "", &steps).unwrap_err().to_string();
    assert!(error.ends_with(":\n  pub Pool::Bodies\n"), "{error}");
}

#[test]
fn a_function_may_become_const_and_must_stay_so() {
    let none = UpgradeSteps::of("");
    assert!(breaks_have_steps("pub fn a()\n", "pub const fn a()\n", &none).is_ok());
    assert!(breaks_have_steps("pub const fn a()\n", "pub fn a()\n", &none).is_err());
}

#[test]
fn a_lifetime_may_lose_its_name_unless_that_binds_something() {
    let is_kept = |was, is| breaks_have_steps(was, is, &UpgradeSteps::of("")).is_ok();
    assert!(is_kept("fn World<'m, T>::step(&self)\n", "fn World<'_, T>::step(&self)\n"));
    assert!(!is_kept("fn World<'m>::a(&self) -> &'m str\n", "fn World<'_>::a(&self) -> &'_ str\n"));
    assert!(!is_kept("fn a(&self) -> &'static str\n", "fn a(&self) -> &'_ str\n"));
}

#[test]
fn a_line_ends_with_what_cannot_be_added_to() {
    use serde_json::json;
    let index = json!({
        "1": { "name": "read", "inner": { "function": { "has_body": false } } },
        "2": { "name": "reset", "inner": { "function": { "has_body": true } } },
        "3": { "name": "Forward" },
        "4": { "name": "Sealed", "crate_id": 0 },
    });
    let ending = |attrs: &[&str], inner| {
        closed(&json!({ "attrs": attrs, "inner": inner }), &index, &HashSet::new())
    };
    let with = |bounds| json!({ "trait": { "items": [1, 2], "bounds": bounds } });
    assert_eq!(ending(&[], with(json!([]))).unwrap(), " // requires read");
    let sealed = with(json!([{ "trait_bound": { "trait": { "id": 4 } } }]));
    assert_eq!(ending(&[], sealed).unwrap(), " // sealed");
    let direction = json!({ "enum": { "variants": [3] } });
    assert_eq!(ending(&[], direction.clone()).unwrap(), " // has only Forward");
    assert_eq!(ending(&["non_exhaustive"], direction), None);
}
