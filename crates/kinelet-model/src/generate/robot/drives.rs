//! A robot's drives, friction laws and loops as constants.

use crate::generate::model::{Data, frame_constants, joint_constants, lines, text};
use crate::urdf::FrictionLaw;
use crate::{Urdf, UrdfChain, UrdfDrive};
use kinelet_robot::{Coupling, EncoderSide, Loop};
use std::collections::HashMap;

pub(super) fn write(urdf: &Urdf, data: &Data<'_>) -> String {
    let joints = data.model.joints().iter().map(|joint| joint.name());
    let names: HashMap<_, _> = joints.zip(joint_constants(data.model)).collect();
    let drives = lines(urdf.drives().iter().map(|drive| {
        let (name, settings) = (&names[drive.joint()], lines(settings(drive, data).into_iter()));
        format!(
            "\n// {}\npub const {name}: DriveDef<Scalar> = DriveDef::new()\n{settings};",
            text(drive.joint())
        )
    }));
    let by_index = |item: &dyn Fn(&UrdfDrive) -> Option<String>| {
        lines((0..data.model.velocities()).map(|index| {
            let found = urdf.drives().iter().find(|drive| drive.coordinate() == index);
            found.and_then(item).map_or_else(|| "None,".into(), |item| format!("Some({item}),"))
        }))
    };
    let definitions = by_index(&|drive| Some(format!("drives::{}", names[drive.joint()])));
    let encoders = by_index(&|drive| drive.encoder.map(|(side, ..)| encoder(side, data)));
    let frictions = lines(urdf.frictions.iter().map(|law| friction(law, data) + ","));
    let couplings = lines(urdf.couplings().iter().map(|&Coupling { motor, joint, ratio }| {
        let ratio = data.numbers([ratio]);
        format!("::kinelet::robot::Coupling {{ motor: {motor}, joint: {joint}, ratio: {ratio} }},")
    }));
    let offsets = lines(urdf.torque_offsets().into_iter().map(|it| data.numbers([it]) + ","));
    let chain = urdf.chain().map(|closed| chain(closed, data)).unwrap_or_default();
    format!(
        "\
/// The drive of each joint that has one, for `Drive::new`. Rotor inertias and current limits are in
/// the model already. With no torque constant, a drive's \"current\" is its motor's torque.
pub mod drives {{
    use super::{{DriveDef, EncoderSide, JointFriction, Scalar}};
{drives}
}}

/// The drive of each entry of `v`.
pub const DRIVES: [Option<DriveDef<Scalar>>; VELOCITIES] = [
{definitions}
];

/// The encoder of each of those drives.
pub const ENCODERS: [Option<EncoderSide<Scalar>>; VELOCITIES] = [
{encoders}
];

/// The motors that turn with another joint than their own.
pub const COUPLINGS: &[::kinelet::robot::Coupling<Scalar>] = &[
{couplings}
];

/// The whole friction law of each entry of `v`, for `Losses::Given` and friction compensation.
pub const FRICTIONS: [JointFriction<Scalar>; VELOCITIES] = [
{frictions}
];

/// The same laws with the drives' couplings and torque offsets.
pub const TRANSMISSION: ::kinelet::robot::Transmission<'static, Scalar> =
    ::kinelet::robot::Transmission::new(&FRICTIONS, COUPLINGS, &[
{offsets}
]);
{chain}"
    )
}

fn settings(drive: &UrdfDrive, data: &Data<'_>) -> Vec<String> {
    let number = |name: &str, value| format!(".{name}({})", data.numbers([value]));
    let mut settings = vec![number("gear_ratio", drive.gear_ratio)];
    settings.extend(drive.torque_constant.map(|constant| number("torque_constant", constant)));
    settings
        .extend(drive.max_current.is_finite().then(|| number("max_current", drive.max_current)));
    settings.push(number("rotor_inertia", drive.rotor_inertia));
    settings.extend(drive.friction.map(|law| format!(".friction({})", friction(&law, data))));
    if let Some((side, count, position)) = drive.encoder {
        settings.push(format!(".encoder({})", encoder(side, data)));
        settings.push(format!(".zero({count}, {})", data.numbers([position])));
    }
    settings
}

fn encoder(side: EncoderSide<f64>, data: &Data<'_>) -> String {
    let (side, counts) = match side {
        EncoderSide::Motor(counts) => ("Motor", counts),
        EncoderSide::Joint(counts) => ("Joint", counts),
        EncoderSide::Linear(counts) => ("Linear", counts),
        _ => unreachable!("files have no other encoder"),
    };
    format!("EncoderSide::{side}({})", data.numbers([counts]))
}

fn friction(law: &FrictionLaw, data: &Data<'_>) -> String {
    let pairs = [
        ("coulomb", law.coulomb, [0.0; 2]),
        ("viscous", law.viscous, [0.0; 2]),
        ("load_ratio", law.load_ratio, [0.0; 2]),
        ("stribeck", law.stribeck, [0.0, 1.0]),
    ];
    let mut code = "JointFriction::NONE".to_owned();
    for (name, pair, _) in pairs.into_iter().filter(|(_, pair, default)| pair != default) {
        code += &format!(".{name}({})", data.numbers(pair));
    }
    if law.smoothing > 0.0 {
        code += &format!(".smoothing({})", data.numbers([law.smoothing]));
    }
    code
}

fn chain(chain: &UrdfChain, data: &Data<'_>) -> String {
    let frames = frame_constants(data.model);
    let loops = chain.loops().iter().map(|tie| {
        let [a, b] = tie.frames().map(|frame| &frames[frame.index()]);
        let kind = match tie {
            Loop::Ball(..) => "Ball",
            Loop::Hinge(..) => "Hinge",
            Loop::Fixed(..) => "Fixed",
            _ => unreachable!("files have no other loop"),
        };
        format!("Loop::{kind}(frames::{a}, frames::{b})")
    });
    let assembly = Vec::from_iter(chain.assembly().iter().map(|&at| data.numbers([at]))).join(", ");
    let iterations = chain.iterations.map(|count| format!(".iterations({count})"));
    let margin = chain.singular_margin.map(|m| format!(".singular_margin({})", data.numbers([m])));
    let settings = String::from_iter(iterations.into_iter().chain(margin));
    let (loops, driven) = (Vec::from_iter(loops), chain.driven());
    format!(
        "
/// The loops, driven joints and assembly, for `ClosedChain::new`.
pub const CHAIN: ChainDef<'static, Scalar> = ChainDef::new(
    &[{}],
    &CHAIN_DRIVEN,
    &[{assembly}],
){settings};

/// The index in the tree's `v` of each of the chain's coordinates.
pub const CHAIN_DRIVEN: [usize; {count}] = {driven:?};

/// The words of memory that `ClosedChain::new` needs.
pub const CHAIN_WORDS: usize = ClosedChain::<Scalar, ()>::words(VELOCITIES, {count}, {});
",
        loops.join(", "),
        loops.len(),
        count = driven.len(),
    )
}
