//! Changing a whole number in a text. Changes to single bytes mostly break the syntax, and seldom
//! reach the edges of `f32` and `f64`.

use libfuzzer_sys::fuzzer_mutate;

const EDGES: [&str; 24] = [
    "0",
    "-0.0",
    "1",
    "-1",
    "2",
    "0.5",
    "3.14159265",
    "1e-3",
    "1e3",
    "1e-9",
    "1e9",
    "1e-13",
    "1e13",
    "1e-20",
    "1e19",
    "-1e19",
    "1e-30",
    "1e30",
    "2e-38",
    "3e38",
    "-3e38",
    "1e-200",
    "1e-320",
    "1e308",
];

/// Replaces a number in `data[..size]`, or else makes one of libFuzzer's changes, and gives the size.
pub fn mutate(data: &mut [u8], size: usize, max_size: usize, seed: u32) -> usize {
    let (seed, text) = (seed as usize, &data[..size]);
    let is_numeric = |byte: &u8| byte.is_ascii_digit() || b"+-.e".contains(byte);
    let starts = Vec::from_iter((1..size).filter(|&at| {
        b" \t\n,;[\"'".contains(&text[at - 1]) && (text[at].is_ascii_digit() || text[at] == b'-')
    }));
    if seed % 2 == 1 && !starts.is_empty() {
        let start = starts[seed / 2 / EDGES.len() % starts.len()];
        let end = start + text[start..].iter().take_while(|byte| is_numeric(byte)).count();
        let edge = EDGES[seed / 2 % EDGES.len()].as_bytes();
        let changed = [&text[..start], edge, &text[end..]].concat();
        if changed.len() <= max_size.min(data.len()) {
            data[..changed.len()].copy_from_slice(&changed);
            return changed.len();
        }
    }
    fuzzer_mutate(data, size, max_size)
}
