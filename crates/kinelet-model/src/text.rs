//! Text as editors and spreadsheets really save it.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_16BE, UTF_16LE};
use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};
use std::io::{self, Cursor, Read};

/// A file's bytes as text, with `\n` line ends and no byte-order mark.
///
/// UTF-16 is known by its byte-order mark, or by a first character that is ASCII. `chardetng` tells
/// UTF-8 from Windows-1252, the superset of Latin-1. A broken character becomes U+FFFD.
/// Binary data is [`InvalidData`](io::ErrorKind::InvalidData).
///
/// ```
/// assert_eq!(kinelet_model::decode_text(b"caf\xe9\r\n")?, "café\n");
/// # Ok::<(), std::io::Error>(())
/// ```
pub fn decode_text(bytes: &[u8]) -> io::Result<String> {
    io::read_to_string(TextReader::starting(bytes, true, bytes))
}

/// [`decode_text`] for a stream, in constant memory: what is read from it is UTF-8.
pub(crate) struct TextReader<R> {
    decoder: DecodeReaderBytes<R, Vec<u8>>,
    /// The last byte decoded, before its line end was made uniform.
    previous: u8,
}

/// The bytes at the start of a stream from which its encoding is judged.
const HEAD: usize = 256 << 10;
/// The bytes that the detector sees beyond any leading ASCII. It is too slow for a whole mesh.
const SAMPLE: usize = 4 << 10;

impl<R: Read> TextReader<io::Chain<Cursor<Vec<u8>>, R>> {
    /// Decodes `stream`, which needs no buffering of its own.
    pub(crate) fn new(mut stream: R) -> io::Result<Self> {
        let mut head = Vec::new();
        let is_whole = (&mut stream).take(HEAD as u64).read_to_end(&mut head)? < HEAD;
        Ok(Self::starting(&head.clone(), is_whole, Cursor::new(head).chain(stream)))
    }
}

impl<R: Read> TextReader<R> {
    /// Decodes `stream`, which starts with `head`, and ends there if it `is_whole`.
    fn starting(head: &[u8], is_whole: bool, stream: R) -> Self {
        let end = head.len().min(Encoding::ascii_valid_up_to(head) + SAMPLE);
        let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
        detector.feed(&head[..end], is_whole && end == head.len());
        let encoding = match head {
            // The detector does not know UTF-16, which stored files may have without its mark.
            [1..0x80, 0, ..] => UTF_16LE,
            [0, 1..0x80, ..] => UTF_16BE,
            // Its prior comes from a web domain. Without a Western one, it reads `µm` as Chinese.
            _ => detector.guess(Some(b"de"), Utf8Detection::Allow),
        };
        let mut builder = DecodeReaderBytesBuilder::new();
        builder.encoding(Some(encoding)).bom_override(true).strip_bom(true);
        Self { decoder: builder.build(stream), previous: 0 }
    }
}

impl<R: Read> Read for TextReader<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let (count, mut kept) = (self.decoder.read(buffer)?, 0);
            for index in 0..count {
                let byte = buffer[index];
                if byte == 0 {
                    let why = "it is not text; save it as UTF-8 or UTF-16";
                    return Err(io::Error::new(io::ErrorKind::InvalidData, why));
                }
                if (self.previous, byte) != (b'\r', b'\n') {
                    buffer[kept] = if byte == b'\r' { b'\n' } else { byte };
                    kept += 1;
                }
                self.previous = byte;
            }
            if kept > 0 || count == 0 {
                return Ok(kept);
            }
        }
    }
}
