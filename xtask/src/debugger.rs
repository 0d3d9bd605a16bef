//! The little of GDB's remote protocol that it takes to pause firmware in QEMU.

use anyhow::{Context, Result, ensure};
use std::io::{BufRead, BufReader, Write};
use std::net::TcpStream;

pub struct Debugger(BufReader<TcpStream>);

impl Debugger {
    pub fn new(qemu: TcpStream) -> Result<Self> {
        qemu.set_nonblocking(false)?;
        qemu.set_nodelay(true)?;
        Ok(Self(BufReader::new(qemu)))
    }

    /// Runs until the firmware next reaches `address`, even if it is there now.
    pub fn run_to(&mut self, address: u32) -> Result<()> {
        let breakpoint = format!("0,{address:x},2");
        self.ask("s", "T")?;
        self.ask(&format!("Z{breakpoint}"), "OK")?;
        self.ask("c", "T").context("the firmware ended before its trace did")?;
        self.ask(&format!("z{breakpoint}"), "OK")
    }

    pub fn write(&mut self, address: u32, value: u32) -> Result<()> {
        self.ask(&format!("M{address:x},4:{}", hex(&value.to_le_bytes())), "OK")
    }

    /// Gives a command to QEMU's monitor.
    pub fn monitor(&mut self, command: &str) -> Result<()> {
        self.ask(&format!("qRcmd,{}", hex(command.as_bytes())), "OK")
    }

    /// A packet is `$TEXT#` and two digits of checksum, and `+` acknowledges it.
    fn ask(&mut self, request: &str, expected: &str) -> Result<()> {
        let checksum = request.bytes().fold(0, u8::wrapping_add);
        self.0.get_mut().write_all(format!("${request}#{checksum:02x}").as_bytes())?;
        let mut answer = Vec::new();
        self.0.skip_until(b'$')?;
        self.0.read_until(b'#', &mut answer)?;
        let answer = String::from_utf8_lossy(&answer);
        ensure!(answer.starts_with(expected), "QEMU answers `{request}` with `{answer}`");
        Ok(self.0.get_mut().write_all(b"+")?)
    }
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}
