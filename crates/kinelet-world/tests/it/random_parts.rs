//! Seeded random bodies, joints, springs and robots. A seed gives the same world in both precisions.

use std::env;
use std::ops::Range;

use kinelet_math::perpendiculars;

use super::props::*;
use super::rig::*;
use super::rigging::*;

/// The seeds to try: `usual` of them, or the count or the `FIRST..END` in `KINELET_SEEDS`.
pub(super) fn seeds(usual: u64) -> Range<u64> {
    let Ok(text) = env::var("KINELET_SEEDS") else { return 0..usual };
    let (first, end) = text.split_once("..").unwrap_or(("0", &text));
    let number = |text: &str| text.parse().expect("KINELET_SEEDS is a count, or FIRST..END");
    number(first)..number(end)
}

const MASSES: [T; 2] = [1e-3, 1e3];
const SIZES: [T; 2] = [1e-3, 10.0];

pub(super) struct Dice {
    rng: fastrand::Rng,
    masses: [T; 2],
    sizes: [T; 2],
    /// The chance that a [`spoil`](Self::spoil)ed number is a bad one.
    pub(super) spoilage: T,
    /// Whether one of those was NaN.
    pub(super) gave_nan: bool,
}

/// A body, and what is needed to attach things to it.
#[derive(Clone, Copy)]
pub(super) struct Piece {
    pub(super) body: BodyHandle,
    pub(super) shape: Solid,
    pub(super) mass: T,
    pub(super) size: T,
}

impl Dice {
    /// Every body draws from 1 g to 1 t, and from 1 mm to 10 m.
    pub(super) fn new(seed: u64) -> Self {
        let rng = fastrand::Rng::with_seed(seed);
        Self { rng, masses: MASSES, sizes: SIZES, spoilage: 0.0, gave_nan: false }
    }

    /// Narrows those ranges to a random factor of 30 in mass and of 5 in size.
    pub(super) fn narrow(&mut self) {
        let mass = self.scale(MASSES[0], MASSES[1] / 30.0);
        let size = self.scale(SIZES[0], SIZES[1] / 5.0);
        (self.masses, self.sizes) = ([mass, mass * 30.0], [size, size * 5.0]);
    }

    /// Starts afresh, with the same ranges.
    pub(super) fn reseed(&mut self, seed: u64) {
        self.rng.seed(seed);
    }

    pub(super) fn seed(&mut self) -> u64 {
        self.rng.u64(..)
    }

    pub(super) fn below(&mut self, count: usize) -> usize {
        self.rng.u32(..count as u32) as usize
    }

    pub(super) fn pick<U: Copy>(&mut self, items: &[U]) -> U {
        items[self.below(items.len())]
    }

    pub(super) fn between(&mut self, low: T, high: T) -> T {
        low + (high - low) * self.rng.f32() as T
    }

    pub(super) fn chance(&mut self, probability: T) -> bool {
        self.between(0.0, 1.0) < probability
    }

    /// Evenly spread over the orders of magnitude.
    pub(super) fn scale(&mut self, low: T, high: T) -> T {
        kinelet_math::exp(self.between(kinelet_math::ln(low), kinelet_math::ln(high)))
    }

    pub(super) fn spoil(&mut self, good: T) -> T {
        if !self.chance(self.spoilage) {
            return good;
        }
        let size = self.pick(&[T::NAN, T::INFINITY, T::MAX, 1e18, 1e6, 1.0, T::MIN_POSITIVE, 0.0]);
        self.gave_nan |= size.is_nan();
        size * self.pick(&[1.0, 1.0, -1.0])
    }

    pub(super) fn spoil_vector(&mut self, mut good: V) -> V {
        let index = self.below(3);
        good[index] = self.spoil(good[index]);
        good
    }

    pub(super) fn vector(&mut self, most: T) -> V {
        let vector = V::from_fn(|_, _| self.between(-most, most));
        self.spoil_vector(vector)
    }

    /// `typical`, times a factor in this range.
    pub(super) fn amount(&mut self, typical: T, low: T, high: T) -> T {
        let good = typical * self.scale(low, high);
        self.spoil(good)
    }

    /// Often one of the world's own, so that axes are parallel and rows repeat.
    pub(super) fn axis(&mut self) -> V {
        let askew = V::from_fn(|_, _| self.between(-1.0, 1.0)).normalize();
        self.pick(&[V::x(), V::y(), V::y(), V::z(), askew, askew, askew])
    }

    pub(super) fn rotation(&mut self) -> Rotation {
        let turn = V::from_fn(|_, _| self.between(-2.0, 2.0));
        kinelet_math::rotation::from_vector(&self.pick(&[O, turn, turn]))
    }

    pub(super) fn piece(&mut self) -> Piece {
        let mass = self.scale(self.masses[0], self.masses[1]);
        let size = self.scale(self.sizes[0], self.sizes[1]);
        let [width, depth] = [0; 2].map(|_| size * self.scale(0.1, 1.0));
        let shape = self.pick(&[
            Shape::sphere(size / 2.0),
            Shape::cuboid([size, width, depth]),
            Shape::cuboid([size, width, depth]),
            Shape::capsule(width / 4.0, size - width / 2.0),
            Shape::cylinder(width / 2.0, size),
        ]);
        Piece { body: GROUND, shape, mass, size }
    }

    /// A piece's body, at up to about the speed that it would gain in falling by its own size.
    pub(super) fn body(&mut self, piece: &Piece, position: V) -> BodyDef<T> {
        let mass = MassProperties::from_mass(&piece.shape, piece.mass).unwrap();
        let speed = (G * piece.size).sqrt() * self.pick(&[0.0, 1.0]);
        let mut body = BodyDef::dynamic(mass)
            .pose(Pose::new(position, self.rotation()))
            .velocity(self.vector(speed))
            .angular_velocity(self.vector(speed / piece.size));
        if self.chance(0.2) {
            let damping = piece.mass * piece.rate();
            body = body.linear_damping(self.amount(damping, 1e-2, 1e2));
            body = body.angular_damping(self.amount(damping * piece.size * piece.size, 1e-3, 10.0));
        }
        body
    }

    /// A joint of any kind but a gear, from `a` to a piece that is at `center`.
    pub(super) fn joint(&mut self, a: BodyHandle, b: &Piece, center: V) -> JointDef<T> {
        let (anchor, axis) = (center + self.vector(b.size / 2.0), self.axis());
        let across = perpendiculars(&axis).0;
        let (mut joint, travel, load) = match self.below(12) {
            0 => return JointDef::fixed(a, b.body, anchor),
            1 | 2 => return JointDef::ball(a, b.body, anchor),
            3 => return JointDef::universal(a, b.body, anchor, axis, across),
            4 => return JointDef::cylindrical(a, b.body, anchor, axis),
            5 => return JointDef::planar(a, b.body, anchor, axis),
            6 => return JointDef::distance(a, b.body, anchor + axis * b.size, anchor),
            7 => (JointDef::slider(a, b.body, anchor, axis), b.size, b.mass * G),
            _ => (JointDef::hinge(a, b.body, anchor, axis), 1.0, b.mass * G * b.size),
        };
        if self.chance(0.3) {
            joint = joint.limits(-self.amount(travel, 0.01, 2.0), self.amount(travel, 0.01, 2.0));
        }
        if self.chance(0.2) {
            joint = joint.friction(self.amount(load, 1e-2, 10.0));
        }
        if self.chance(0.2) {
            joint = joint.damping(self.amount(load / (travel * b.rate()), 1e-2, 1e2));
        }
        joint
    }

    pub(super) fn spring(&mut self, a: &Piece, b: &Piece) -> SpringDef<T> {
        let (on_a, on_b) = (self.vector(a.size / 2.0), self.vector(b.size / 2.0));
        let stiffness = self.amount(b.mass * G / b.size, 0.1, 1e4);
        let spring = SpringDef::new(a.body, on_a, b.body, on_b, stiffness);
        if self.chance(0.5) {
            spring
        } else {
            spring.damping(self.amount(b.mass * b.rate(), 0.01, 10.0))
        }
    }

    pub(super) fn material(&mut self) -> Material<T> {
        let friction = self.pick(&[0.0, 0.3, 0.5, 1.0]);
        let restitution = Restitution::new(self.pick(&[0.0, 0.0, 0.3, 0.8])).unwrap();
        rough(friction).restitution(restitution)
    }

    /// A tree of two to five links, on a fixed or a floating base, with each link's name and piece.
    pub(super) fn robot(&mut self) -> (Model<'static, T>, Vec<(&'static str, Piece)>) {
        const NAMES: [&str; 5] = ["0", "1", "2", "3", "4"];
        let (mut links, mut pieces) = (Vec::new(), Vec::<(&str, Piece)>::new());
        for name in NAMES.into_iter().take(2 + self.below(4)) {
            let (piece, axis) = (self.piece(), self.axis().into());
            let parent = (!pieces.is_empty()).then(|| self.pick(&pieces));
            let (reach, load) = (self.scale(0.1, 2.0), piece.mass * G * piece.size);
            let joint = match self.below(6) {
                0 | 1 if parent.is_none() => LinkJointDef::floating(name),
                0 => LinkJointDef::slider(name, axis).limits(-piece.size, piece.size),
                1 | 2 => LinkJointDef::hinge(name, axis).limits(-reach, reach),
                3 => LinkJointDef::continuous(name, axis).friction(load * reach / 10.0),
                _ => LinkJointDef::continuous(name, axis),
            };
            let offset = parent.map_or(O, |(_, parent)| self.axis() * parent.size);
            let moments = MassProperties::from_mass(&piece.shape, piece.mass).unwrap().inertia();
            let moments = [moments.m11, moments.m22, moments.m33, 0.0, 0.0, 0.0];
            let inertia = Inertia::new(piece.mass, self.axis() * piece.size / 2.0, moments);
            let link = Link::new(name, joint.at(offset.into())).inertia(inertia);
            links.push(parent.map_or(link, |(parent, _)| link.parent(parent)));
            pieces.push((name, piece));
        }
        (model(&links), pieces)
    }
}

impl Piece {
    /// About how fast it swings under gravity, rad/s.
    pub(super) fn rate(&self) -> T {
        (G / self.size).sqrt()
    }
}
