//! Following firmware through QEMU's log of the blocks of code that it executes.

use crate::emulator;
use crate::tools::QEMU;
use anyhow::{Context, Result};
use std::collections::HashMap;
use std::io::{BufRead, BufReader};
use std::ops::ControlFlow;
use std::path::Path;
use std::process::Stdio;

/// Instructions that run one after another.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Block {
    pub start: u32,
    pub instructions: u32,
    /// If the last instruction is a call, the address that it returns to.
    pub returns_to: Option<u32>,
}

/// Runs an ELF file, and shows `visit` each block executed, until the end or until it breaks.
pub fn follow(image: &Path, visit: impl FnMut(Block) -> ControlFlow<()>) -> Result<()> {
    let mut qemu = emulator::command(image)
        .args(["-d", "in_asm,exec,nochain"])
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .spawn()
        .with_context(|| format!("cannot start {QEMU}"))?;
    let outcome = read(BufReader::new(qemu.stderr.take().expect("piped")), visit);
    qemu.kill()?;
    qemu.wait()?;
    outcome
}

/// The log lists a block when it is translated, and names it before each attempt to run it.
fn read(log: impl BufRead, mut visit: impl FnMut(Block) -> ControlFlow<()>) -> Result<()> {
    // By the address of the translation, as QEMU may cut the same code into blocks in several ways.
    let mut blocks = HashMap::new();
    let (mut listed, mut begun) = (None, None);
    for line in log.lines() {
        let line = line?;
        if let Some(rest) = line.strip_prefix("Trace 0: 0x") {
            let key = rest.split(' ').next().and_then(|key| u64::from_str_radix(key, 16).ok());
            blocks.extend(listed.take().map(|block| (key, block)));
            let block =
                blocks.get(&key).context("QEMU lists no code: it needs its disassembler")?;
            if begun.replace(*block).is_some_and(|done| visit(done).is_break()) {
                break;
            }
        } else if line.starts_with("Stopped execution") {
            begun = None;
        } else if line.starts_with("cpu_io_recompile") {
            // QEMU left the block at a device's register, and will run the rest as other blocks.
            begun = begun.map(|block| Block { start: block.start, ..Block::default() });
        } else if line.starts_with("IN:") {
            listed = None;
        } else if let Some((address, length, calls)) = instruction(&line) {
            let block = listed.get_or_insert(Block { start: address, ..Block::default() });
            block.instructions += 1;
            block.returns_to = calls.then_some(address + length);
        }
    }
    Ok(())
}

/// A listed Thumb instruction's address, its length in bytes, and whether it is `bl` or `blx`.
fn instruction(line: &str) -> Option<(u32, u32, bool)> {
    let mut words = line.strip_prefix("0x")?.split_whitespace();
    let mut number = || u32::from_str_radix(words.next()?.trim_end_matches(':'), 16).ok();
    let (address, first) = (number()?, number()?);
    Some(match first {
        0xe800.. => (address, 4, first & 0xf800 == 0xf000 && number()? & 0xd000 == 0xd000),
        _ => (address, 2, first & 0xff87 == 0x4780),
    })
}

#[test]
fn a_block_counts_each_time_it_runs_and_not_when_it_is_stopped() {
    let log = "IN: f\n\
        0x00000400:  2001       movs     r0, #1\n\
        0x00000402:  f000 f8a2  bl       #0x54a\n\n\
        Trace 0: 0x7f00 [00/00000400/00/00] f\n\
        IN: g\n\
        0x0000054a:  f67f af59  bls.w    #0x400\n\n\
        Trace 0: 0x7f80 [00/0000054a/00/00] g\n\
        Trace 0: 0x7f00 [00/00000400/00/00] f\n\
        Stopped execution of TB chain before 0x7f00 [00000400] f\n\
        Trace 0: 0x7f00 [00/00000400/00/00] f\n\
        Trace 0: 0x7f80 [00/0000054a/00/00] g\n";
    let mut seen = Vec::new();
    let visit = |block| {
        seen.push(block);
        ControlFlow::Continue(())
    };
    read(log.as_bytes(), visit).unwrap();
    let call = Block { start: 0x400, instructions: 2, returns_to: Some(0x406) };
    assert_eq!(seen, [call, Block { start: 0x54a, instructions: 1, returns_to: None }, call]);
}

#[test]
fn a_block_that_is_rewound_has_not_made_its_call() {
    let log = "IN: f\n\
        0x00000400:  6822       ldr      r2, [r4]\n\
        0x00000402:  4788       blx      r1\n\n\
        Trace 0: 0x7f00 [00/00000400/00/00] f\n\
        cpu_io_recompile: rewound execution of TB to 00000400\n\
        Trace 0: 0x7f00 [00/00000400/00/00] f\n";
    let mut seen = Vec::new();
    let visit = |block: Block| {
        seen.push((block.start, block.returns_to));
        ControlFlow::Continue(())
    };
    read(log.as_bytes(), visit).unwrap();
    assert_eq!(seen, [(0x400, None)]);
}
