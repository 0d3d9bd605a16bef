//! Each library's public items, against their record in `api/`.

use super::{Tally, api_docs};
use crate::project::Project;
use anyhow::{Context, Result, ensure};
use public_api::tokens::Token;
use public_api::{Builder, PublicItem};
use std::collections::{BTreeSet, HashSet};
use std::fs;
use std::path::PathBuf;

/// Automatic traits that are not promised. `Send` and `Sync` are.
const UNPROMISED: [&str; 6] =
    ["Freeze", "RefUnwindSafe", "StructuralPartialEq", "Unpin", "UnsafeUnpin", "UnwindSafe"];

pub fn check(project: &Project, tally: &mut Tally) -> Result<()> {
    for (name, path, items) in list(project)? {
        let record = fs::read_to_string(&path).unwrap_or_default();
        let outcome = nothing_removed(&record, &items).and_then(|()| {
            let added = only_in(&items, &record);
            ensure!(added.is_empty(), "new items; run `cargo xtask test --record api`:\n{added}");
            Ok(())
        });
        tally.record(name, outcome);
    }
    Ok(())
}

/// Adds new items to the records. It takes none out.
pub fn record(project: &Project) -> Result<()> {
    for (name, path, items) in list(project)? {
        let record = fs::read_to_string(&path).unwrap_or_default();
        nothing_removed(&record, &items).context(name.to_owned())?;
        fs::write(path, items)?;
    }
    Ok(())
}

fn nothing_removed(record: &str, items: &str) -> Result<()> {
    let removed = only_in(record, items);
    ensure!(removed.is_empty(), "programs may use these items, which are gone:\n{removed}");
    Ok(())
}

fn only_in(text: &str, other: &str) -> String {
    let other = HashSet::<_>::from_iter(other.lines());
    text.lines().filter(|line| !other.contains(line)).map(|line| format!("  {line}\n")).collect()
}

/// Each published library's name, the path of its record, and its items, one to a line.
fn list(project: &Project) -> Result<Vec<(&str, PathBuf, String)>> {
    let names = Vec::from_iter(project.published().filter(|name| *name != "kinelet-cli"));
    // Only rustdoc's JSON has the items as users see them.
    api_docs::build(project, "-Zunstable-options --output-format=json")?;
    let read = |name: &str| {
        let json = project.target.join(format!("api/doc/{}.json", name.replace('-', "_")));
        let api = Builder::from_rustdoc_json(json).omit_blanket_impls(true).build();
        let api = api.context("the version of `public-api` must suit this toolchain's rustdoc")?;
        anyhow::Ok(lines(&Vec::from_iter(api.into_items())))
    };
    let path = |name| project.root.join(format!("api/{name}.txt"));
    names.into_iter().map(|name| Ok((name, path(name), read(name)?))).collect()
}

fn lines(items: &[PublicItem]) -> String {
    let has = |item: &PublicItem, word: &str| item.tokens().any(|token| token.text() == word);
    let is_impl = |item: &PublicItem| item.tokens().next().is_some_and(|it| it.text() == "impl");
    let of_traits = items.iter().filter(|item| is_impl(item) && has(item, "for"));
    let of_traits = HashSet::<_>::from_iter(of_traits.map(PublicItem::id));
    // The trait gives the signatures of an implementation's functions.
    let is_implied = |item: &PublicItem| {
        has(item, "fn") && item.parent_id().is_some_and(|parent| of_traits.contains(&parent))
    };
    let mut seen = BTreeSet::new();
    items
        .iter()
        .filter(|item| !is_implied(item) && !UNPROMISED.iter().any(|name| has(item, name)))
        .map(line)
        .filter(|line| seen.insert(line.clone()))
        .collect()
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
    line + &path + "\n"
}

#[test]
fn a_removed_or_changed_item_fails_and_a_new_one_does_not() {
    let record = "pub fn a()\npub fn b(u32)\n";
    assert!(nothing_removed(record, "pub fn a()\npub fn new()\npub fn b(u32)\n").is_ok());
    for items in ["pub fn a()\n", "pub fn a()\npub fn b(u64)\n"] {
        let error = nothing_removed(record, items).unwrap_err().to_string();
        assert!(error.ends_with(":\n  pub fn b(u32)\n"), "{error}");
    }
}
