//! The description of a snapshot's bytes. It needs no world, and takes what it can from a torn one.

use crate::layout::aligned;
use anyhow::{Context, Result, ensure};
use crc::{CRC_32_ISO_HDLC, Crc};
use kinelet_state::Time;
use serde_json::json;

pub(super) const MAGIC: &[u8] = b"KNLS";

/// What the physical sections are for; all others are the solver's caches.
const SECTIONS: [(&str, &str); 5] = [
    ("TIME", "the clock"),
    ("BODY", "bodies' poses, velocities and loads"),
    ("JOIN", "joints' travel and inputs"),
    ("ROBO", "robots' positions, velocities and inputs"),
    ("LENT", "lent components' state"),
];

struct Section {
    tag: String,
    version: u32,
    integers: Vec<u32>,
    reals: Vec<f64>,
}

pub(super) fn describe(bytes: &[u8], as_json: bool) -> Result<String> {
    let words = Vec::from_iter(bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes));
    let &[_, form, length, low, high] =
        words.first_chunk().context("the snapshot is cut short within its header")?;
    let (format, bits, length) = (form & 0xffff, form >> 16, length as usize);
    ensure!(format == 1, "the snapshot has format {format}; read it with the release that made it");
    ensure!(bits == 32 || bits == 64, "the snapshot's header is damaged");
    let crc = Crc::<u32>::new(&CRC_32_ISO_HDLC);
    let warning = match bytes.get(..length).and_then(<[u8]>::split_last_chunk) {
        Some((body, checksum)) if crc.checksum(body).to_le_bytes() == *checksum => None,
        Some(_) => Some("its checksum is wrong, so any of these values may be".to_owned()),
        None => Some(format!(
            "it has {} of its {length} bytes, so the sections that are whole cannot be checked",
            bytes.len()
        )),
    };

    let mut rest = words.get(5..words.len().min((length / 4).saturating_sub(1))).unwrap_or(&[]);
    let sections = Vec::from_iter(std::iter::from_fn(|| Section::take(&mut rest, bits)));
    let clock =
        sections.iter().find(|it| it.tag == "TIME").and_then(|it| it.integers.first_chunk());
    let time = clock.map(|&[low, high]| Time::from_nanos(joined(low, high)));
    let (precision, topology) = (format!("f{bits}"), format!("{:016x}", joined(low, high)));
    if as_json {
        let sections = sections.iter().map(|Section { tag, version, integers, reals }| {
            json!({ "tag": tag, "version": version, "integers": integers, "reals": reals })
        });
        let whole = json!({
            "precision": precision,
            "time": time.map(Time::seconds::<f64>),
            "topology": topology,
            "sections": Vec::from_iter(sections),
            "warnings": warning.as_slice(),
        });
        return Ok(format!("{whole:#}\n"));
    }
    let time = time.map_or("an unknown time".to_owned(), |time| format!("{time} s"));
    let mut table = vec![["section", "integers", "reals", "holds"].map(String::from).to_vec()];
    for Section { tag, integers, reals, .. } in &sections {
        let holds = SECTIONS.iter().find(|it| it.0 == tag).map_or("a cache", |it| it.1);
        table.push(vec![
            tag.clone(),
            integers.len().to_string(),
            reals.len().to_string(),
            holds.into(),
        ]);
    }
    let heading = format!("a snapshot at {time}, in {precision}, of the topology {topology}\n");
    let lines = [heading].into_iter().chain(aligned(&table));
    Ok(lines.chain(warning.map(|it| format!("warning: {it}"))).map(|line| line + "\n").collect())
}

impl Section {
    /// `None` unless a whole one is next.
    fn take(words: &mut &[u32], bits: u32) -> Option<Self> {
        let &[tag, version, integers, reals] = words.split_off(..4)?.first_chunk()?;
        let integers = words.split_off(..integers as usize)?.to_vec();
        let reals = words.split_off(..(reals as usize).checked_mul(bits as usize / 32)?)?;
        let reals = match bits {
            32 => reals.iter().map(|&bits| f32::from_bits(bits).into()).collect(),
            _ => reals.as_chunks().0.iter().map(|&[a, b]| f64::from_bits(joined(a, b))).collect(),
        };
        Some(Self { tag: tag.to_le_bytes().escape_ascii().to_string(), version, integers, reals })
    }
}

fn joined(low: u32, high: u32) -> u64 {
    u64::from(low) | u64::from(high) << 32
}
