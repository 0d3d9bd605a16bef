//! Following firmware through QEMU's log of the blocks of code that it executes.
//!
//! Logging is slow, so it is on only in chosen windows of a run. Between them the firmware runs at full
//! speed, until `pause` in tests/firmware/src/counter.rs.

use crate::cycles::{Pipeline, REFILL};
use crate::debugger::Debugger;
use crate::emulator;
use crate::tools::QEMU;
use anyhow::{Context, Result, bail};
use object::{Object, ObjectSymbol, SymbolKind};
use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, ErrorKind};
use std::net::{Ipv4Addr, TcpListener};
use std::ops::Range;
use std::path::Path;
use std::process::{Child, Stdio};
use std::time::Duration;
use std::{fs, thread};

/// Instructions that run one after another.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Block {
    pub start: u32,
    /// The address after the last instruction.
    pub end: u32,
    pub instructions: u32,
    /// An estimate, with the refill of the pipeline if the block ends by a jump.
    pub cycles: u32,
    /// Whether the last instruction is a call, which returns to `end`.
    pub calls: bool,
}

pub struct Symbol {
    pub address: u32,
    pub name: String,
    pub is_function: bool,
}

/// An ELF file's symbols, in order of address.
pub fn symbols(image: &Path) -> Result<Vec<Symbol>> {
    let (bytes, mut symbols) = (fs::read(image)?, Vec::new());
    for symbol in object::File::parse(&*bytes)?.symbols() {
        let is_function = symbol.kind() == SymbolKind::Text;
        // A function's lowest bit says that the code is Thumb.
        let address = symbol.address() as u32 & !u32::from(is_function);
        let name = format!("{:#}", rustc_demangle::demangle(symbol.name()?));
        symbols.push(Symbol { address, name, is_function });
    }
    symbols.sort_by_key(|symbol| symbol.address);
    Ok(symbols)
}

/// Runs an ELF file with a command line, and shows `visit` each block that it executes in the `windows`.
/// Those are ranges of its calls of `Counter::count`, from 1, in order and apart.
pub fn follow(
    (image, arguments): (&Path, &str),
    symbols: &[Symbol],
    windows: &[Range<u64>],
    visit: impl FnMut(Block) + Send,
) -> Result<()> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
    let port = listener.local_addr()?.port();
    let mut qemu = emulator::command(image, arguments)
        .args(["-chardev", &format!("socket,id=gdb,host=127.0.0.1,port={port},nodelay=on")])
        .args(["-gdb", "chardev:gdb", "-S"])
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .spawn()
        .with_context(|| format!("cannot start {QEMU}"))?;
    let log = BufReader::with_capacity(1 << 16, qemu.stderr.take().expect("piped"));
    thread::scope(|scope| {
        let reading = scope.spawn(|| read(log, visit));
        let steered = attach(&listener, &mut qemu).and_then(|it| steer(it, symbols, windows));
        qemu.kill()?;
        qemu.wait()?;
        reading.join().expect("no panic").and(steered)
    })
}

fn attach(listener: &TcpListener, qemu: &mut Child) -> Result<Debugger> {
    listener.set_nonblocking(true)?;
    while qemu.try_wait()?.is_none() {
        match listener.accept() {
            Err(error) if error.kind() == ErrorKind::WouldBlock => {}
            accepted => return Debugger::new(accepted?.0),
        }
        thread::sleep(Duration::from_millis(5));
    }
    bail!("{QEMU} ended before it took a debugger")
}

/// Turns the log on for each window, and off after it.
fn steer(mut debugger: Debugger, symbols: &[Symbol], windows: &[Range<u64>]) -> Result<()> {
    let find = |name: &str| {
        let found = symbols.iter().find(|symbol| symbol.name.ends_with(name));
        Ok::<_, anyhow::Error>(found.with_context(|| format!("the firmware lacks {name}"))?.address)
    };
    let (pause, counts) = (find("counter::pause")?, find("counter::COUNTS_BEFORE_PAUSE")?);
    // Count 0 is the counter's calibration.
    debugger.run_to(pause)?;
    let mut now = 0;
    for window in windows {
        for (count, log) in [(window.start, "log in_asm,exec,nochain"), (window.end, "log none")] {
            if count > now {
                debugger.write(counts, u32::try_from(count - now - 1)?)?;
                debugger.run_to(pause)?;
                now = count;
            }
            debugger.monitor(log)?;
        }
    }
    Ok(())
}

/// The log lists a block when it is translated, and names it before each attempt to run it.
fn read(mut log: impl BufRead, mut visit: impl FnMut(Block)) -> Result<()> {
    // By the address of the translation, as QEMU may cut the same code into blocks in several ways.
    let mut blocks = BTreeMap::new();
    let (mut listed, mut begun) = (None, None);
    let (mut pipeline, mut line) = (Pipeline::default(), String::new());
    while log.read_line(&mut line)? > 0 {
        if let Some(rest) = line.strip_prefix("Trace 0: 0x") {
            let key = rest.split(' ').next().and_then(|key| u64::from_str_radix(key, 16).ok());
            if let Some(block) = listed.take() {
                blocks.insert(key, block);
            }
            let block: &Block =
                blocks.get(&key).context("QEMU lists no code: it needs its disassembler")?;
            if let Some(mut done) = begun.replace(*block) {
                let jumped = done.instructions > 0 && done.end != block.start;
                done.cycles += if jumped { REFILL } else { 0 };
                visit(done);
            }
        } else if line.starts_with("Stopped execution") {
            begun = None;
        } else if line.starts_with("cpu_io_recompile") {
            // QEMU left the block at a device's register, and will run the rest as other blocks.
            begun = begun.map(|block| Block { start: block.start, ..Block::default() });
        } else if line.starts_with("IN:") {
            (listed, pipeline) = (None, Pipeline::default());
        } else if let Some((address, length, calls, text)) = instruction(line.trim_end()) {
            let block = listed.get_or_insert(Block { start: address, ..Block::default() });
            (block.end, block.calls) = (address + length, calls);
            block.instructions += 1;
            block.cycles += pipeline.weigh(text);
        }
        line.clear();
    }
    Ok(())
}

/// A listed Thumb instruction's address, its length in bytes, whether it is `bl` or `blx`, and its text.
fn instruction(line: &str) -> Option<(u32, u32, bool, &str)> {
    let mut rest = line.strip_prefix("0x")?;
    let mut number = || {
        let word;
        (word, rest) = rest.trim_start().split_once(' ')?;
        u32::from_str_radix(word.trim_end_matches(':'), 16).ok()
    };
    let (address, first) = (number()?, number()?);
    let (length, calls) = match first {
        0xe800.. => (4, number()? & 0xd000 == 0xd000 && first & 0xf800 == 0xf000),
        _ => (2, first & 0xff87 == 0x4780),
    };
    Some((address, length, calls, rest.trim_start()))
}

#[cfg(test)]
fn blocks(log: &str) -> Vec<Block> {
    let mut seen = Vec::new();
    read(log.as_bytes(), |block| seen.push(block)).unwrap();
    seen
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
    let call = Block { start: 0x400, end: 0x406, instructions: 2, cycles: 4, calls: true };
    let jump = Block { start: 0x54a, end: 0x54e, instructions: 1, cycles: 3, calls: false };
    assert_eq!(blocks(log), [call, jump, call]);
}

#[test]
fn only_a_branch_that_is_taken_refills_the_pipeline() {
    let log = "IN: f\n\
        0x00000400:  ed90 0a01  vldr     s0, [r0, #4]\n\
        0x00000404:  d1fc       bne      #0x400\n\n\
        Trace 0: 0x7f00 [00/00000400/00/00] f\n\
        Trace 0: 0x7f00 [00/00000400/00/00] f\n\
        IN: f\n\
        0x00000406:  4770       bx       lr\n\n\
        Trace 0: 0x7f80 [00/00000406/00/00] f\n";
    assert_eq!(Vec::from_iter(blocks(log).iter().map(|block| block.cycles)), [5, 3]);
}

#[test]
fn a_block_that_is_rewound_has_not_made_its_call() {
    let log = "IN: f\n\
        0x00000400:  6822       ldr      r2, [r4]\n\
        0x00000402:  4788       blx      r1\n\n\
        Trace 0: 0x7f00 [00/00000400/00/00] f\n\
        cpu_io_recompile: rewound execution of TB to 00000400\n\
        Trace 0: 0x7f00 [00/00000400/00/00] f\n";
    assert_eq!(blocks(log), [Block { start: 0x400, ..Block::default() }]);
}
