//! Putting new `<inertial>`s into the text of a URDF or an MJCF file.

use kinelet_robot::Inertia;
use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};
use std::collections::HashMap;

pub(super) fn rounded(value: f64, digits: usize) -> f64 {
    format!("{value:.*e}", digits - 1).parse().unwrap_or(value) + 0.0
}

/// Text that was in another encoding is written as UTF-8, which XML needs no declaration for.
pub(super) fn without_declaration(text: &str) -> String {
    let rest = text.trim_start().strip_prefix("<?xml").and_then(|rest| rest.split_once("?>"));
    rest.map_or(text, |(_, rest)| rest.trim_start()).to_owned()
}

/// Replaces or adds the first `<inertial>` of each link or body that is named.
pub(super) fn with_inertials(
    text: &str,
    inertias: &HashMap<String, Inertia<f64>>,
    is_mjcf: bool,
) -> Result<String, quick_xml::Error> {
    let (mark, text) = text.split_at(text.find('<').unwrap_or(0));
    let mut reader = Reader::from_str(text);
    reader.config_mut().allow_dangling_amp = true;
    let (mut out, mut copied) = (mark.to_owned(), 0);
    let mut replace = |from: usize, to: usize, new: &str| {
        out += &text[copied..from];
        out += new;
        copied = to;
    };
    let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
    // For each open element, the inertia that it has yet to be given.
    let mut open = Vec::<Option<&Inertia<f64>>>::new();
    loop {
        let from = reader.buffer_position() as usize;
        let event = reader.read_event()?;
        let to = reader.buffer_position() as usize;
        let written = |inertia| {
            let line = &text[text[..from].rfind('\n').map_or(0, |at| at + 1)..from];
            let line =
                if line.trim().is_empty() { format!("{newline}{line}") } else { String::new() };
            inertial(inertia, &line, is_mjcf)
        };
        let wanted = |tag: &BytesStart<'_>, depth: usize| {
            let is_link =
                if is_mjcf { tag.name().0 == "body" } else { tag.name().0 == "link" && depth == 1 };
            inertias.get(&name(tag).filter(|_| is_link)?)
        };
        match &event {
            Event::Eof => break,
            Event::Start(tag) | Event::Empty(tag)
                if tag.name().0 == "inertial"
                    && let Some(Some(inertia)) = open.last_mut().map(Option::take) =>
            {
                if matches!(event, Event::Start(_)) {
                    reader.read_to_end(tag.name())?;
                }
                replace(from, reader.buffer_position() as usize, &written(inertia));
            }
            Event::Start(tag) => open.push(wanted(tag, open.len())),
            Event::Empty(tag) => {
                if let Some(inertia) = wanted(tag, open.len()) {
                    replace(
                        to - "/>".len(),
                        to,
                        &format!(">{}</{}>", written(inertia), tag.name().0),
                    );
                }
            }
            Event::End(_) => {
                if let Some(inertia) = open.pop().flatten() {
                    replace(from, from, &written(inertia));
                }
            }
            _ => {}
        }
    }
    Ok(out + &text[copied..])
}

fn name(tag: &BytesStart<'_>) -> Option<String> {
    let raw = &*tag.try_get_attribute("name").ok()??.value;
    Some(quick_xml::escape::unescape(raw).unwrap_or(raw.into()).into_owned())
}

/// `line` starts a line at the element's own depth, or is empty to keep it on one.
fn inertial(inertia: &Inertia<f64>, line: &str, is_mjcf: bool) -> String {
    let shown = |size: f64| move |x: f64| if x.abs() < 1e-12 * size { 0.0 } else { rounded(x, 10) };
    let ([x, y, z], i) =
        (inertia.center_of_mass().data.0[0].map(shown(1.0)), inertia.about_center());
    let entries = [(0, 0), (0, 1), (0, 2), (1, 1), (1, 2), (2, 2)];
    let [xx, xy, xz, yy, yz, zz] = entries.map(|at| i[at]).map(shown(i.trace()));
    let (mass, inner) = (rounded(inertia.mass(), 10), if line.is_empty() { "" } else { "  " });
    if is_mjcf {
        return format!(
            "<inertial pos=\"{x:?} {y:?} {z:?}\" mass=\"{mass:?}\" \
             fullinertia=\"{xx:?} {yy:?} {zz:?} {xy:?} {xz:?} {yz:?}\"/>"
        );
    }
    format!(
        "<inertial>{line}{inner}<origin xyz=\"{x:?} {y:?} {z:?}\" rpy=\"0 0 0\"/>\
         {line}{inner}<mass value=\"{mass:?}\"/>\
         {line}{inner}<inertia ixx=\"{xx:?}\" ixy=\"{xy:?}\" ixz=\"{xz:?}\" iyy=\"{yy:?}\" \
         iyz=\"{yz:?}\" izz=\"{zz:?}\"/>{line}</inertial>"
    )
}
