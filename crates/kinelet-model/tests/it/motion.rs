//! Motion files, as people save them.

use kinelet_model::{Error, Motion, MotionRow};
use kinelet_robot::{Joint, LinkJointKind};

const JOINTS: [Joint<'_, f64>; 2] = [
    Joint::from_parts("épaule_1", LinkJointKind::Continuous, 0, 0, None),
    Joint::from_parts("lift", LinkJointKind::Slider, 1, 1, None),
];

fn read(bytes: impl AsRef<[u8]>) -> Result<Vec<MotionRow>, Error> {
    let (mut motion, mut rows) = (Motion::read(bytes.as_ref(), "m.csv", &JOINTS)?, Vec::new());
    while let Some(row) = motion.next_row()? {
        rows.push(row.clone());
    }
    Ok(rows)
}

#[test]
fn every_ordinary_form_gives_the_clean_files_rows() {
    let clean = "t,épaule_1,lift\n0,0,1.25\n0.5,-0.125,2\n1,0.25,1234.5\n";
    let numbers = |rows: Vec<MotionRow>| {
        Vec::from_iter(rows.into_iter().flat_map(|row| [vec![row.t], row.q, row.v, row.a].concat()))
    };
    let expected = numbers(read(clean).unwrap());
    let european = clean.replace(',', ";").replace('.', ",");
    let texts = [
        format!("\u{feff}{}", clean.replace('\n', "\r\n")),
        clean.replace(',', "\t"),
        format!("```csv\n{clean}```\n"),
        clean.replace("lift\n", "lift\n-,-,m\n"),
        clean.replace(',', "   "),
        clean.replace(',', " , ").trim_end().to_owned(),
        format!("sep=;\n{european}"),
        european.replace("1234,5", "1.234,5").replace('-', "−"),
        european.replace("1,25", "1,250").replace("1234,5", "1 234,5"),
        clean.replace("1234.5", "\"1,234.5\""),
        format!("Time, against joints\nRun,7\n,,\n{}\n\n# the end\n", clean.replace('\n', ",\n\n")),
        clean.replace("t,épaule_1,lift", "# Time [s],ÉPAULE 1.Q (rad),\"arm/lift.q\""),
        "lift_mm,t (ms),épaule_1\n1250,0,0\n2000,500,-0.125\n1234500,1000,0.25".into(),
        "t,épaule_1,lift\nms,rad,cm\n0,0,125\n500,-0.125,200\n1000,0.25,123450".into(),
        "ms,rad,cm\nt,épaule_1,lift\n0,0,125\n500,-0.125,200\n1000,0.25,123450".into(),
        "t,épaule_1,lift\n# ms,rad,cm\n0,0,125\n500,-0.125,200\n1000,0.25,123450".into(),
        clean.replace("lift\n", "lift\n# lifted by 2, m\n"),
        clean.replace(',', ";").replace("1.25", "1.250"),
        "t（ms）;épaule_1;lift （cm）\nms;;\n0;0;125\n500;-0,125;200\n1000;0,25;123450".into(),
        "t,note,épaule_1,lift\n0,\"a,\nb\",0,1.25\n\"0,5\",,\"-0,125\",2\n1,,\"0,25\",\"1234,5\""
            .into(),
    ];
    let utf16 = clean.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let latin1 = clean.chars().map(|c| c as u8).collect();
    for bytes in texts.map(String::into_bytes).into_iter().chain([utf16, latin1]) {
        let found = read(&bytes).map(numbers);
        assert_eq!(found, Ok(expected.clone()), "{}", String::from_utf8_lossy(&bytes));
    }
}

#[test]
fn degrees_and_turns_a_minute_become_radians() {
    let rows =
        read("t,épaule_1 (°),épaule_1.v [rpm],épaule_1.a_deg/s^2,lift\n0,180,30,180,0").unwrap();
    assert_eq!([rows[0].q[0], rows[0].v[0], rows[0].a[0]], [std::f64::consts::PI; 3]);
}

#[test]
fn what_could_be_misread_is_refused_with_its_line() {
    for (text, line, expected) in [
        ("t;épaule_1;lift\n\n0;1,234;0", 3, "a decimal or a count of thousands"),
        ("t;épaule_1;lift\n0;1.234;0,5\n1;0.5;0", 2, "a decimal or a count of thousands"),
        ("t;épaule_1;lift\n1.000;0;0\n1.500;1;0", 2, "a decimal or a count of thousands"),
        ("t,épaule_1,lift,note\n0,0,0,\"oops\n1,0,0,\n2,0,0,", 2, "a quote is left open"),
        ("t,épaule_1,lift,note\n0,0,0,\"a\n1,0,0,\"b\n2,0,0,", 2, "a quote is left open"),
        ("run,t,épaule_1,lift\na,0,0,0\n#3,1,0,0", 3, "a row or a comment"),
        ("t,épaule_1,lift\n0,0,5,1", 2, "more cells than the header"),
        ("t,épaule_1,lift\n0,0,0\n1,0", 3, "\"lift\": the cell is empty"),
        ("t,épaule_1,lift\n0,0,0\n#N/A,0,0", 3, "not a finite number"),
        ("t,épaule_1,lift\n0,NaN,0", 2, "not a finite number"),
        ("t,épaule_1,lift\n0,12°,0", 2, "a unit goes in the header"),
        ("t,épaule_1,lift\n1,0,0\n1,0,0", 3, "is not after"),
        ("t,épaule_1 (mm),lift\n0,0,0", 1, "`rad` or `deg`"),
        ("t,épaule_1 (deg),épaule_1.v,lift\n0,0,0,0", 1, "only some of its columns"),
        ("t,épaule_1,lift,Lift.q\n0,0,0,0", 1, "give the same thing"),
        ("t,elbow\n0,0", 1, "no position for joint \"épaule_1\", \"lift\""),
    ] {
        let error = read(text).unwrap_err();
        assert!(error.to_string().contains(expected) && error.line() == Some(line), "{error}");
    }
    let endless = format!("t,épaule_1,lift\n0,0,0\n\"{}", "1,0,0\n".repeat(400_000));
    for (text, expected) in [("", "no header"), ("t,épaule_1,lift", "no rows"), (&endless, "quote")]
    {
        assert!(read(text).unwrap_err().message().contains(expected), "{expected}");
    }
}

#[test]
fn estimates_are_exact_for_a_parabola_at_uneven_times_and_through_a_wrap() {
    let wrapped = |angle: f64| angle.sin().atan2(angle.cos());
    let row = |t: f64| format!("{t},{},{},{}\n", wrapped(3.0 + t + t * t), t * t * t, 3.0 * t * t);
    let times = [0.0, 0.1, 0.35, 0.4, 0.9, 1.0, 1.3];
    for count in 3..=times.len() {
        let text = String::from_iter(times[..count].iter().map(|&t| row(t)));
        let rows = read(format!("t,épaule_1,lift,lift.v\n{text}")).unwrap();
        assert_eq!(rows.len(), count);
        for MotionRow { t, v, a, .. } in rows {
            let errors = [v[0] - (1.0 + 2.0 * t), a[0] - 2.0, v[1] - 3.0 * t * t, a[1] - 6.0 * t];
            assert!(errors.iter().all(|error| error.abs() < 1e-11), "{t}: {errors:?}");
        }
    }
}

#[test]
fn a_date_in_nanoseconds_is_suspect_without_its_unit() {
    for (time, warnings) in [("timestamp", 1), ("timestamp (ns)", 0)] {
        let text = format!("{time},épaule_1,lift\n1.7e18,0,0\n1.71e18,0,0\n1.72e18,0,0");
        let motion = Motion::read(text.as_bytes(), "m.csv", &JOINTS).unwrap();
        assert_eq!(motion.warnings().len(), warnings, "{time}");
    }
}

#[test]
fn a_joint_at_rest_has_no_velocity_at_all() {
    let rows = read("t,épaule_1,lift\n0,0.3,0.7\n0.1,0.3,0.7\n0.3,0.3,0.7\n0.7,0.3,0.7").unwrap();
    assert!(rows.iter().all(|row| row.v == [0.0; 2] && row.a == [0.0; 2]));
}

#[test]
fn a_long_file_is_read_only_as_its_rows_are_asked_for() {
    let header = "t,épaule_1,lift\n".to_owned();
    let text = header + &String::from_iter((0..300_000).map(|t| format!("{t},0.25,0.5\n")));
    let mut unread = text.as_bytes();
    let mut motion = Motion::read(&mut unread, "m.csv", &JOINTS).unwrap();
    for line in 2..150_000 {
        assert_eq!(motion.next_row().unwrap().unwrap().line, line);
    }
    drop(motion);
    assert!(unread.len() > text.len() / 2 - (1 << 16));
}

#[test]
fn a_row_that_overflows_is_refused() {
    for text in
        ["t,épaule_1 (rev),lift\n0,1e308,0\n", "t,épaule_1,lift\n0,0,0\n1e-200,0,1\n2e-200,0,0\n"]
    {
        let error = read(text).unwrap_err();
        assert!(error.message().contains("overflows") && error.line() == Some(2), "{error}");
    }
}

#[test]
fn ros_logs_in_unix_time_give_the_rates_of_a_parabola() {
    // At 1 kHz, times rounded to an `f64` would put 0.5 rad/s² of noise into the acceleration.
    let log = |header: &str, row: &dyn Fn(u64, f64) -> String| {
        let rows = (0..6).map(|k| row(k, (1.0 + k as f64 * 1e-3).powi(2)));
        format!("{header}\n{}", String::from_iter(rows))
    };
    let nanos = |k| 1_700_000_000_123_456_789 + k * 1_000_000;
    let rostopic = "%time,field.header.seq,field.header.stamp,field.header.frame_id,field.name0,\
                    field.name1,field.position0,field.position1";
    for text in [
        log(
            "__time,/goal/lift/position,/arm/joint_states/épaule_1/position,\
             /arm/joint_states/lift/position,/wrench/force/x",
            &|k, q| format!("1700000000.00{k},7,{q},-{q},\n1700000000.00{k}5,,,,1.5\n"),
        ),
        log(rostopic, &|k, q| format!("{},{k},0,,épaule_1,lift,{q},-{q}\n", nanos(k))),
        // Received late, in either order, and between the messages of a gripper.
        log(rostopic, &|k, q| {
            let start = format!("{},{k},{},", nanos(k) + k * k, nanos(k));
            let arm = [format!("épaule_1,lift,{q},-{q}"), format!("lift,épaule_1,-{q},{q}")];
            format!("{start},{}\n{start},finger,0.1,0,0\n", arm[k as usize % 2])
        }),
    ] {
        let rows = read(&text).unwrap();
        assert_eq!(rows.len(), 6, "{text}");
        for row in rows {
            assert!((row.t - 1.7e9).abs() < 1.0);
            assert!((row.v[0] - 2.0 * (1.0 + row.elapsed)).abs() < 1e-9, "{text}");
            assert!((row.a[0] - 2.0).abs() < 1e-6 && (row.a[1] + 2.0).abs() < 1e-6, "{text}");
        }
    }
    let cut = read(format!("{rostopic}\n1,0,0,,épaule_1,lift,0.5")).unwrap_err();
    assert!(cut.line() == Some(2) && cut.message().contains("cut short"), "{cut}");
}
