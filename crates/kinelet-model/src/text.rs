//! Text as editors and spreadsheets really save it.

use std::io::{self, Read};

/// A file's bytes as text, with `\n` line ends and no byte-order mark.
///
/// UTF-16 is known by its byte-order mark, or by a first character that is ASCII. Anything else
/// is UTF-8, in which a byte that makes no sense is read as Windows-1252, the superset of Latin-1.
/// Binary data and broken UTF-16 are [`InvalidData`](io::ErrorKind::InvalidData).
///
/// ```
/// assert_eq!(kinelet_model::decode_text(b"caf\xe9\r\n")?, "café\n");
/// # Ok::<(), std::io::Error>(())
/// ```
pub fn decode_text(bytes: &[u8]) -> io::Result<String> {
    io::read_to_string(TextReader::new(bytes))
}

/// [`decode_text`] for a stream, in constant memory: what is read from it is UTF-8.
#[derive(Debug)]
pub(crate) struct TextReader<R> {
    inner: R,
    encoding: Option<Encoding>,
    undecoded: Vec<u8>,
    decoded: Lines,
    handed_out: usize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Encoding {
    Utf8,
    Utf16Little,
    Utf16Big,
}

/// Text whose line ends are made uniform as it is pushed.
#[derive(Debug, Default)]
struct Lines {
    text: String,
    previous: Option<char>,
}

const CHUNK: usize = 16 << 10;

/// What Windows-1252 has at 0x80 to 0x9f, where Latin-1 has only control characters.
const WINDOWS: &str = "€\u{81}‚ƒ„…†‡ˆ‰Š‹Œ\u{8d}Ž\u{8f}\u{90}‘’“”•–—˜™š›œ\u{9d}žŸ";

impl<R: Read> TextReader<R> {
    /// Decodes `inner`, which needs no buffering of its own.
    pub(crate) fn new(inner: R) -> Self {
        let decoded = Lines::default();
        Self { inner, encoding: None, undecoded: Vec::new(), decoded, handed_out: 0 }
    }

    /// Decodes one more chunk, and says whether it was the last.
    fn refill(&mut self) -> io::Result<bool> {
        self.decoded.text.clear();
        self.handed_out = 0;
        let last = (&mut self.inner).take(CHUNK as u64).read_to_end(&mut self.undecoded)? < CHUNK;
        let encoding = *self.encoding.get_or_insert(match self.undecoded[..] {
            [0xff, 0xfe, ..] | [1..0x80, 0, ..] => Encoding::Utf16Little,
            [0xfe, 0xff, ..] | [0, 1..0x80, ..] => Encoding::Utf16Big,
            _ => Encoding::Utf8,
        });
        let used = match encoding {
            Encoding::Utf8 => self.decode_utf8(last)?,
            Encoding::Utf16Little => self.decode_utf16(u16::from_le_bytes, last)?,
            Encoding::Utf16Big => self.decode_utf16(u16::from_be_bytes, last)?,
        };
        self.undecoded.drain(..used);
        Ok(last)
    }

    fn decode_utf8(&mut self, last: bool) -> io::Result<usize> {
        let mut used = 0;
        for chunk in self.undecoded.utf8_chunks() {
            chunk.valid().chars().try_for_each(|c| self.decoded.push(c))?;
            used += chunk.valid().len();
            if !last && used + chunk.invalid().len() == self.undecoded.len() {
                break; // The rest of this character may be in the next chunk.
            }
            for &byte in chunk.invalid() {
                let windows = WINDOWS.chars().nth(usize::from(byte.wrapping_sub(0x80)));
                self.decoded.push(windows.unwrap_or(char::from(byte)))?;
            }
            used += chunk.invalid().len();
        }
        Ok(used)
    }

    fn decode_utf16(&mut self, unit: fn([u8; 2]) -> u16, last: bool) -> io::Result<usize> {
        let broken = || invalid("it starts as UTF-16 but is not; save it again as UTF-8");
        let (mut pairs, odd) = self.undecoded.as_chunks::<2>();
        if last && !odd.is_empty() {
            return Err(broken());
        }
        if let (false, [before @ .., end]) = (last, pairs)
            && (0xd800..0xdc00).contains(&unit(*end))
        {
            pairs = before;
        }
        for c in char::decode_utf16(pairs.iter().map(|&pair| unit(pair))) {
            self.decoded.push(c.map_err(|_| broken())?)?;
        }
        Ok(2 * pairs.len())
    }
}

impl<R: Read> Read for TextReader<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.handed_out == self.decoded.text.len() && !self.refill()? {}
        let count = (&self.decoded.text.as_bytes()[self.handed_out..]).read(buffer)?;
        self.handed_out += count;
        Ok(count)
    }
}

impl Lines {
    fn push(&mut self, c: char) -> io::Result<()> {
        match (self.previous.replace(c), c) {
            (_, '\0') => return Err(invalid("it is not text; save it as UTF-8 or UTF-16")),
            (None | Some('\u{feff}'), '\u{feff}') | (Some('\r'), '\n') => {}
            (_, '\r') => self.text.push('\n'),
            _ => self.text.push(c),
        }
        Ok(())
    }
}

fn invalid(why: &str) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, why)
}
