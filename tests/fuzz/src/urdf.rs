//! A URDF that is accepted is also evaluated and generated. The first byte chooses the options, and
//! what follows a form feed is the drives file.

use crate::{read_sample, scratch, show};
use kinelet_math::{Real, Twist};
use kinelet_model::{Error, Precision, RobotForm, Urdf, UrdfOptions, decode_text};
use kinelet_robot::{Dynamics, FrameId, Loads, RobotError};
use std::fs;
use std::path::PathBuf;
use std::sync::LazyLock;

static DRIVES: LazyLock<PathBuf> = LazyLock::new(|| scratch().join("drives.toml"));

const FORM_FEED: u8 = 0x0c;

const DIFFERENTIAL: &str = "<robot><link name='a'/><link name='b'/><link name='c'/>\
    <joint name='j' type='continuous'><parent link='a'/><child link='b'/></joint>\
    <joint name='k' type='continuous'><parent link='b'/><child link='c'/></joint>\
    <transmission><type>DifferentialTransmission</type><actuator/><actuator/><joint name='j'/>\
    <joint name='k'><mechanicalReduction>2</mechanicalReduction></joint></transmission></robot>\x0c\
    [[drive]]\njoint = 'j'\ngear_ratio = 50\nrotor_inertia = 1e-4";

pub fn check(bytes: &[u8]) {
    let Some((&choice, bytes)) = bytes.split_first() else { return };
    let chosen = |bit: u8| choice >> bit & 1 == 1;
    let mut files = bytes.splitn(2, |&byte| byte == FORM_FEED);
    let Ok(text) = decode_text(files.next().unwrap_or_default()) else { return };
    let mut options = UrdfOptions::new().floating_base(chosen(0)).ignore_mimic(chosen(1));
    if chosen(2) {
        options = options.lock("elbow", 0.3);
    }
    if let Some(drives) = files.next() {
        fs::write(&*DRIVES, drives).unwrap();
        options = options.drives(&*DRIVES);
    }
    let precision = if chosen(3) { Precision::F64 } else { Precision::F32 };
    let form = if chosen(4) { RobotForm::Specialized } else { RobotForm::Data };
    let urdf = Urdf::parse(&text, "robot.urdf", &options);
    _ = urdf.and_then(|urdf| convert(&urdf, &text, form, precision)).inspect_err(show);
}

/// `text` is what it was read from.
pub(crate) fn convert(
    urdf: &Urdf,
    text: &str,
    form: RobotForm,
    precision: Precision,
) -> Result<(), Error> {
    urdf.warnings().iter().for_each(show);
    _ = match precision {
        Precision::F64 => evaluate::<f64>(urdf),
        _ => evaluate::<f32>(urdf),
    };
    let generated = urdf.generate(form, precision)?;
    // Rust has no such literals, so the code would not compile.
    for word in ["NaN", "inf"].into_iter().filter(|word| !text.contains(word)) {
        let mut words = generated.code().split(|c: char| !c.is_ascii_alphanumeric());
        assert!(!words.any(|it| it == word), "{}", generated.code());
    }
    Ok(())
}

fn evaluate<T: Real>(urdf: &Urdf) -> Result<(), RobotError> {
    urdf.drives().iter().for_each(|drive| _ = drive.drive::<T>());
    let (mut memory, mut more, loads) = (Vec::new(), Vec::new(), Loads::new());
    let model = urdf.model::<T>(&mut more);
    let (n, mut q) = (model.velocities(), vec![T::ZERO; model.positions()]);
    assert_eq!(urdf.frictions::<T>().len(), n);
    let (v, mut tau, mut a) = (vec![T::of(0.5); n], vec![T::ZERO; n], vec![T::ZERO; n]);
    model.neutral(&mut q)?;
    model.integrate(&mut q, &v, T::of(0.5))?;

    let mut robot = urdf.robot::<T>(&mut memory);
    for frame in (0..urdf.links().len()).map(FrameId::new) {
        robot.frame_jacobian(frame, &q, &mut vec![Twist::ZERO; n])?;
    }
    robot.mass_matrix(&loads, &q, &mut vec![T::ZERO; n * n])?;
    robot.inverse_dynamics(&loads, &q, &v, &v, &mut tau)?;
    _ = robot.forward_dynamics(&loads, &q, &v, &tau, &mut a);
    if let Some(chain) = urdf.chain() {
        let q = Vec::from_iter(chain.driven().iter().map(|&i| T::of(chain.assembly()[i])));
        chain.close(robot, &mut Vec::new())?.gravity_torques(&loads, &q, &mut q.clone())?;
    }
    Ok(())
}

pub fn seeds() -> Vec<Vec<u8>> {
    let with_drives = |name: &str| {
        let files = ["urdf", "drives.toml"].map(|end| format!("examples/robots/{name}.{end}"));
        files.map(|file| read_sample(&file)).join(&FORM_FEED)
    };
    let files = [
        read_sample("crates/kinelet-model/tests/robots/everything.urdf"),
        read_sample("crates/kinelet-model/tests/scenes/finger.urdf"),
        DIFFERENTIAL.into(),
        with_drives("arm"),
        with_drives("five-bar"),
    ];
    let choose = |choice: u8| files.iter().map(move |file| [&[choice], &file[..]].concat());
    [0b00000, 0b00100, 0b01011, 0b10000].into_iter().flat_map(choose).collect()
}
