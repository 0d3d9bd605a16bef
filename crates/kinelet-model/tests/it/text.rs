use kinelet_model::decode_text;

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(bytes).collect()
}

#[test]
fn every_encoding_and_line_end_gives_the_same_text() {
    // Long, and of odd length, so that characters and line ends straddle the reader's chunks.
    let clean = "a = \"é€𝛑\"\nbc\n".repeat(20_000);
    for text in [clean.clone(), clean.replace('\n', "\r\n"), clean.replace('\n', "\r")] {
        for text in [format!("\u{feff}{text}"), text] {
            let (little, big) = (utf16(&text, u16::to_le_bytes), utf16(&text, u16::to_be_bytes));
            for bytes in [text.into_bytes(), little, big] {
                assert!(decode_text(&bytes).unwrap() == clean);
            }
        }
    }
}

#[test]
fn bytes_that_are_not_utf8_are_windows_1252() {
    assert_eq!(decode_text(b"\xe9t\xe9 \x80 \x9f \xb5m \xe9").unwrap(), "été € Ÿ µm é");
    // Each alone after much ASCII, where a statistical guess has least to go on.
    for word in ["x [µm]", "µs", "±5°", "ø 12 mm", "m/s²", "N·m", "épaule", "größe", "señal"]
    {
        let text = format!("{}{word}", "# a comment\n".repeat(1_000));
        assert!(
            decode_text(&Vec::from_iter(text.chars().map(|c| c as u8))).unwrap() == text,
            "{word}"
        );
    }
}

#[test]
fn binary_data_is_refused_and_broken_utf16_is_marked() {
    assert_eq!(decode_text(b"PK\x03\x04\0\0").unwrap_err().kind(), std::io::ErrorKind::InvalidData);
    assert_eq!(decode_text(b"\xff\xfea\0b").unwrap(), "a\u{fffd}");
    assert_eq!(decode_text(b"\xff\xfe\0\xd8a\0").unwrap(), "\u{fffd}a");
}
