//! The robots that the tests drive.

use kinelet_math::{Pose, Real, Vector3, rotation};
use kinelet_robot::{ChainDef, ClosedChain, Controller, Drive, DriveDef, Dynamics, EncoderSide};
use kinelet_robot::{
    FrameId, Inertia, JointFriction, LinkDef, LinkJointDef, Loop, Robot, RobotError,
};

use crate::random::{memory, name, of, robot};

pub(crate) type Chain<T> = ClosedChain<'static, T, Robot<'static, T>>;

pub(crate) fn controller<T: Real, D: Dynamics<T>>(dynamics: D) -> Controller<'static, T, D> {
    let words = Controller::<T, _>::words(dynamics.velocities());
    Controller::new(dynamics, memory(words)).unwrap()
}

/// A slender rod from the origin along x.
pub(crate) fn rod<T: Real>(mass: f64, length: f64) -> Inertia<T> {
    let across = mass * length * length / 12.0;
    Inertia::new(
        T::of(mass),
        of([length / 2.0, 0.0, 0.0]),
        of([across / 50.0, across, across, 0.0, 0.0, 0.0]),
    )
}

fn tip<T: Real>(link: &'static str, parent: &'static str, x: f64) -> LinkDef<'static, T> {
    LinkDef::new(link, LinkJointDef::fixed("").at(of([x, 0.0, 0.0]))).parent(parent)
}

/// The dry, viscous and load-dependent friction of each gearbox of the arm.
pub(crate) const GEARBOX: [f64; 3] = [0.6, 0.3, 0.04];
pub(crate) const HAND: FrameId = FrameId::new(3);

/// A fraction of the gearboxes' friction.
pub(crate) fn gearbox<T: Real>(fraction: f64) -> JointFriction<T> {
    let [dry, viscous, ratio] = of(GEARBOX.map(|value| value * fraction));
    JointFriction::new(dry, viscous).load_ratio(ratio, ratio)
}

/// 50:1 gearboxes, the second reversed, with 12-bit encoders on the motors.
pub(crate) fn arm_drives<T: Real>() -> [Drive<T>; 3] {
    [50.0, -50.0, 50.0].map(|ratio| {
        let definition = DriveDef::new()
            .gear_ratio(T::of(ratio))
            .torque_constant(T::of(0.08))
            .max_current(T::of(8.0))
            .rotor_inertia(T::of(1.2e-5))
            .encoder(EncoderSide::Motor(T::of(4096.0)))
            .zero(1_000_003, T::ZERO);
        Drive::new(definition).unwrap()
    })
}

/// A waist, a shoulder and an elbow, with 0.65 m of reach.
pub(crate) fn arm<T: Real>() -> Robot<'static, T> {
    let drives = arm_drives();
    let joint = |i, axis| LinkJointDef::hinge(name("joint", i), of(axis)).drive(&drives[i]);
    let pitch = [0.0, -1.0, 0.0];
    robot(&[
        LinkDef::new("waist", joint(0, [0.0, 0.0, 1.0])).inertia(rod(1.0, 0.1)),
        LinkDef::new("upper", joint(1, pitch).at(of([0.0, 0.0, 0.2])))
            .parent("waist")
            .inertia(rod(1.5, 0.35)),
        LinkDef::new("fore", joint(2, pitch).at(of([0.35, 0.0, 0.0])))
            .parent("upper")
            .inertia(rod(1.0, 0.3)),
        tip("hand", "fore", 0.3),
    ])
}

pub(crate) const WRIST: FrameId = FrameId::new(7);

/// Seven joints that roll and pitch in turn, each within ±2.5 rad and 40 N·m.
pub(crate) fn redundant_arm<T: Real>() -> Robot<'static, T> {
    let mut links: Vec<_> = (0..7)
        .map(|i| {
            let joint = LinkJointDef::hinge(name("joint", i), Vector3::ith(i % 2, T::ONE).into());
            let joint = joint.at(of([0.12, 0.0, 0.0])).limits(T::of(-2.5), T::of(2.5));
            let joint = joint.max_force(T::of(40.0)).rotor_inertia(T::of(0.02)).damping(T::of(0.1));
            let link = LinkDef::new(name("link", i), joint).inertia(rod(0.7, 0.12));
            if i == 0 { link } else { link.parent(name("link", i - 1)) }
        })
        .collect();
    links.push(tip("wrist", "link6", 0.12));
    robot(&links)
}

pub(crate) fn close<T: Real>(
    tree: Robot<'static, T>,
    loops: &[Loop],
    driven: &[usize],
    assembly: &[f64],
) -> Result<Chain<T>, RobotError> {
    let words = ClosedChain::<T, _>::words(tree.velocities(), driven.len(), loops.len());
    let assembly = assembly.iter().map(|&x| T::of(x)).collect::<Vec<_>>().leak();
    let definition = ChainDef::new(loops.to_vec().leak(), driven.to_vec().leak(), assembly);
    ClosedChain::new(tree, &definition, memory(words))
}

pub(crate) const PEN: FrameId = FrameId::new(2);
pub(crate) const FIVE_BAR_LOOP: [Loop; 1] = [Loop::Ball(PEN, FrameId::new(5))];
/// Half the distance between the motors, and the lengths of the inner and outer links.
pub(crate) const FIVE_BAR: [f64; 3] = [0.04, 0.1, 0.12];

/// In the x-z plane; angles go from x towards z.
pub(crate) fn five_bar_tree<T: Real>() -> Robot<'static, T> {
    let [half, inner, outer] = FIVE_BAR;
    let hinge = |x| LinkJointDef::continuous("", of([0.0, -1.0, 0.0])).at(of([x, 0.0, 0.0]));
    let motor = |x| hinge(x).rotor_inertia(T::of(2e-4)).max_force(T::of(1.5)).damping(T::of(0.002));
    let elbow = hinge(inner).damping(T::of(0.001));
    robot(&[
        LinkDef::new("left", motor(-half)).inertia(rod(0.08, inner)),
        LinkDef::new("left outer", elbow).parent("left").inertia(rod(0.06, outer)),
        tip("pen", "left outer", outer),
        LinkDef::new("right", motor(half)).inertia(rod(0.08, inner)),
        LinkDef::new("right outer", elbow).parent("right").inertia(rod(0.06, outer)),
        tip("pin", "right outer", outer),
    ])
}

/// With the pen above the elbows, or else below them.
pub(crate) fn five_bar<T: Real>(above: bool) -> Chain<T> {
    let elbow = if above { 1.2 } else { 2.6 };
    close(five_bar_tree(), &FIVE_BAR_LOOP, &[0, 2], &[1.9, -elbow, 1.24, elbow]).unwrap()
}

pub(crate) const PLATFORM: FrameId = FrameId::new(2);
/// The base's radius less the platform's, and the lengths of the arms and the rods.
pub(crate) const DELTA: [f64; 3] = [0.08, 0.15, 0.35];

/// A platform on three slides stands for the parallelograms; each rod hangs on two hinges.
pub(crate) fn delta<T: Real>() -> Chain<T> {
    let [radius, arm, length] = DELTA;
    let slide = |i| LinkJointDef::slider("", Vector3::ith(i, T::ONE).into());
    let mut links = vec![
        LinkDef::new("x", slide(0)),
        LinkDef::new("y", slide(1)).parent("x"),
        LinkDef::new("platform", slide(2))
            .parent("y")
            .inertia(Inertia::point(T::of(0.3), [T::ZERO; 3])),
    ];
    let (mut loops, mut assembly) = (vec![], vec![0.0, 0.0, -0.3]);
    for i in 0..3 {
        let heading = Pose::new(
            [T::ZERO; 3],
            rotation::from_rpy([T::ZERO, T::ZERO, T::TAU * T::of(i as f64 / 3.0)]),
        );
        let hinge = |axis| LinkJointDef::hinge("", Vector3::ith(axis, T::ONE).into());
        let [upper, knuckle, lower, end] =
            ["arm", "knuckle", "rod", "end"].map(|part| name(part, i));
        links.extend([
            LinkDef::new(upper, hinge(1).origin(heading * Pose::at(of([radius, 0.0, 0.0]))))
                .inertia(rod(0.2, arm)),
            LinkDef::new(knuckle, hinge(1).at(of([arm, 0.0, 0.0]))).parent(upper),
            LinkDef::new(lower, hinge(2)).parent(knuckle).inertia(rod(0.1, length)),
            tip(end, lower, length),
        ]);
        loops.push(Loop::Ball(PLATFORM, FrameId::new(links.len() - 1)));
        assembly.extend([0.3, 1.9, 0.0]);
    }
    close(robot(&links), &loops, &[3, 6, 9], &assembly).unwrap()
}
