//! `decode`, and `inspect` on a recording or a snapshot.

use crate::Folder;
use crate::report::data;
use kinelet_state::{Channel, Recorder, RecorderDef, Time, Word};
use serde_json::json;

/// Forty ticks of a shaft that turns steadily, with a misread count, a step and a NaN.
fn recording(reason: &str) -> Vec<u8> {
    const DEF: RecorderDef = RecorderDef::new(40)
        .integers(&[Channel::input("count")])
        .reals(&[Channel::input("=a,\"b\""), Channel::output("</script> (N·m)")]);
    let mut memory = [Word::UNINIT; DEF.words::<f32>()];
    let mut recorder = Recorder::new(&mut memory, DEF, &()).unwrap();
    for tick in 0..40 {
        let count = 100 * tick + if tick == 17 { 64 } else { 0 };
        let reals = [f32::from(tick > 9), if tick < 39 { 0.1 } else { f32::NAN }];
        recorder.record(Time::from_millis(tick as u64), &[count], &reals, &()).unwrap();
    }
    recorder.freeze(reason);
    let mut bytes = vec![0; 1 << 14];
    let count = recorder.read(&mut bytes);
    bytes[..count].to_vec()
}

#[test]
fn a_recording_is_described_and_becomes_csv_and_a_report() {
    let folder = Folder::with_scene("");
    folder.write(
        "a.bin",
        [&b"booting\r\n"[..], &recording("first"), &recording("\u{1b}[2J")].concat(),
    );
    let found = &folder.kinelet("inspect a.bin --json").json()["recordings"][0];
    let glitches = [0, 1, 2].map(|channel| found["channels"][channel]["glitch_tick"].as_u64());
    assert_eq!((glitches, &found["trigger_tick"]), ([Some(17), None, None], &json!(39)));
    let text = folder.kinelet("inspect a.bin").stdout;
    assert!(text.contains("\"count\" has a glitch of 64 at tick 17 (0.017 s)"), "{text}");
    assert!(text.contains("is first NaN at tick 39") && !text.contains('\u{1b}'), "{text}");

    let decoded = folder.kinelet("decode a.bin --report a.html");
    let lines = Vec::from_iter(decoded.stdout.lines());
    assert_eq!(lines[0], "t,tick,count,\"'=a,\"\"b\"\"\",</script> (N·m)");
    assert_eq!((lines[18], lines.len()), ("0.017,17,1764,1.0,0.1", 41));
    assert!(decoded.stderr.contains("the last of 2 recordings"));
    assert_eq!(data(&folder.read("a.html"))["plots"][2]["title"], "</script>");
    for refused in ["decode a.bin --number 3", "decode a.bin --out a.bin", "decode scene.toml"] {
        assert_eq!(folder.kinelet(refused).status, 1, "{refused}");
    }
}

#[test]
fn a_truncated_recording_gives_what_is_whole_and_says_so() {
    let (folder, bytes) = (Folder::with_scene(""), recording(""));
    folder.write("a.bin", &bytes[..bytes.len() / 2]);
    let decoded = folder.kinelet("decode a.bin");
    let lost = 41 - decoded.stdout.lines().count();
    assert!((15..25).contains(&lost) && decoded.stderr.contains(&format!("{lost} ticks are lost")));
}

#[test]
fn a_snapshot_is_described_whole_or_not() {
    let folder = Folder::with_scene("");
    let bytes = include_bytes!("../../../../tests/format-1/scene-at-200-ms.snapshot");
    let inspect = |bytes: &[u8]| {
        folder.write("a.bin", bytes);
        folder.kinelet("inspect a.bin --json").json()
    };
    let (whole, cut) = (inspect(bytes), inspect(&bytes[..100]));
    assert_eq!((&whole["time"], &whole["warnings"]), (&json!(0.2), &json!([])));
    assert_eq!(cut["sections"], json!([whole["sections"][0]]));
    assert!(cut["warnings"].to_string().contains("it has 100 of its"));
    let flipped = [&bytes[..99], &[!bytes[99]], &bytes[100..]].concat();
    assert!(inspect(&flipped)["warnings"].to_string().contains("checksum is wrong"));
}
