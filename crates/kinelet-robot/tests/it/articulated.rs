//! The factors of a forest's mass matrix, against that matrix summed from each segment's Jacobian.

use fastrand::Rng;
use kinelet_math::{Twist, Vector3, Wrench, direction};
use kinelet_robot::Inertia;
use kinelet_robot::articulated::{self, ArticulatedInertia, Axis, Segment};

use crate::random::{assert_close, inertia, numbers, vector};

const GROUND: u32 = u32::MAX;

#[derive(Default)]
struct Forest {
    segments: Vec<Segment<f64>>,
    axes: Vec<Axis<f64>>,
    inertias: Vec<Inertia<f64>>,
}

fn axis(direction: Vector3<f64>, turns: bool) -> Axis<f64> {
    let mut axis = Axis::EMPTY;
    (axis.direction, axis.turns) = (direction, turns);
    axis
}

fn ball() -> [Axis<f64>; 3] {
    [0, 1, 2].map(|k| axis(Vector3::ith(k, 1.0), true))
}

fn load(rng: &mut Rng) -> Wrench<f64> {
    Wrench::new(vector(rng), vector(rng))
}

/// Moments of 1, 2 and 2.5 kg·m² about the origin, and 4 kg.
fn block() -> Inertia<f64> {
    Inertia::new(4.0, [0.0; 3], [1.0, 2.0, 2.5, 0.0, 0.0, 0.0])
}

impl Forest {
    /// The segment's joint is a ball if `axes` end with three that turn.
    fn add(&mut self, parent: u32, offset: Vector3<f64>, axes: &[Axis<f64>], own: Inertia<f64>) {
        let (mut segment, first) = (Segment::EMPTY, self.axes.len() as u32);
        (segment.parent, segment.offset) = (parent, offset);
        segment.axes = [first, first + axes.len() as u32];
        segment.is_ball = axes.iter().filter(|axis| axis.turns).count() == 3;
        segment.inertia = ArticulatedInertia::rigid(&own);
        self.segments.push(segment);
        self.axes.extend(axes);
        self.inertias.push(own);
    }

    fn factor(&mut self) {
        articulated::factor(&mut self.segments, &mut self.axes);
    }

    /// Factored trees in which up to two slides come before up to two hinges or a ball joint.
    fn random(rng: &mut Rng) -> Self {
        let mut forest = Self::default();
        for index in 0..rng.u32(2..8) {
            let (slides, turns) = (rng.usize(..3), rng.usize(..4));
            let count = slides + turns % 3;
            let unit = |k| axis(direction(&vector(rng)).unwrap(), k >= slides);
            let mut axes = Vec::from_iter((0..count).map(unit));
            axes.extend(ball().into_iter().filter(|_| turns == 3));
            for axis in &mut axes {
                [axis.armature, axis.damping, axis.stiffness] = [(); 3].map(|()| 0.1 * rng.f64());
            }
            let parent = rng.u32(..=index).checked_sub(1).unwrap_or(GROUND);
            forest.add(parent, vector(rng) * 0.3, &axes, inertia(rng));
        }
        forest.factor();
        forest
    }

    /// The velocity that the axes' `rates` give a segment.
    fn velocity(&self, index: u32, rates: &[f64]) -> Twist<f64> {
        let Some(segment) = self.segments.get(index as usize) else { return Twist::ZERO };
        let Twist { mut linear, mut angular } = self.velocity(segment.parent, rates);
        linear += angular.cross(&segment.offset);
        if segment.is_ball {
            angular = Vector3::zeros();
        }
        for k in segment.axes[0] as usize..segment.axes[1] as usize {
            let part = if self.axes[k].turns { &mut angular } else { &mut linear };
            *part += self.axes[k].direction * rates[k];
        }
        Twist::new(linear, angular)
    }

    /// `Jᵀ f`, for loads on segments.
    fn forces(&self, loads: &[(u32, Wrench<f64>)]) -> Vec<f64> {
        let force = |k| {
            let unit = Vec::from_iter((0..self.axes.len()).map(|at| f64::from(at == k)));
            loads.iter().map(|(index, load)| load.power(&self.velocity(*index, &unit))).sum()
        };
        (0..self.axes.len()).map(force).collect()
    }

    /// `M a`, where `a` is what the outward pass makes of the scaled values in the axes.
    fn forces_after_pass(&mut self) -> Vec<f64> {
        articulated::pass_outward(&mut self.segments, &mut self.axes);
        let a = Vec::from_iter(self.axes.iter().map(|axis| axis.value));
        let loads = (0..).zip(&self.segments).zip(&self.inertias).map(|((k, segment), inertia)| {
            let motion = self.velocity(k, &a);
            assert_close(&segment.motion.to_array(), &motion.to_array(), 1e-12);
            (k, inertia.times(&motion))
        });
        let forces = self.forces(&Vec::from_iter(loads)).into_iter().zip(&self.axes);
        forces.map(|(force, it)| force + (it.armature + it.added_inertia()) * it.value).collect()
    }

    /// The same for one `lane` of sparse rows.
    fn forces_of_row(&mut self, pattern: &[u32], values: &[[f64; 3]], lane: usize) -> Vec<f64> {
        assert!(pattern.is_sorted_by(|higher, lower| higher > lower), "{pattern:?}");
        self.axes.iter_mut().for_each(|axis| axis.value = 0.0);
        for (index, values) in pattern.iter().zip(values) {
            self.axes[*index as usize].value = values[lane];
        }
        self.forces_after_pass()
    }
}

#[test]
fn the_two_passes_undo_the_mass_matrix() {
    for seed in 0..50 {
        let rng = &mut Rng::with_seed(seed);
        let mut forest = Forest::random(rng);
        let loads = Vec::from_iter((0..forest.segments.len() as u32).map(|k| (k, load(rng))));
        forest
            .segments
            .iter_mut()
            .zip(&loads)
            .for_each(|(segment, (_, load))| segment.load = *load);
        let mut expected = forest.forces(&loads);
        for (k, force) in numbers(rng, expected.len()).into_iter().enumerate() {
            (forest.axes[k].value, expected[k]) = (force, expected[k] + force);
        }
        articulated::pass_inward(&mut forest.segments, &mut forest.axes);
        assert_close(&forest.forces_after_pass(), &expected, 1e-11);
    }
}

#[test]
fn a_scaled_row_accelerates_the_forest_as_its_loads_do() {
    for seed in 0..100 {
        let rng = &mut Rng::with_seed(seed);
        let mut forest = Forest::random(rng);
        let count = forest.segments.len() as u32;
        let own = (rng.u32(..count), [(); 3].map(|()| load(rng)));
        // On the ground, on the same segment, or on any other.
        let other =
            (rng.u32(..=count).checked_sub(1).unwrap_or(GROUND), [(); 3].map(|()| load(rng)));
        for mut other in [None, Some(other)] {
            let ends = Vec::from_iter(other.into_iter().chain([own]));
            let (mut pattern, mut values) = ([0; 40], [[0.0; 3]; 40]);
            let (factors, rows) =
                ((&*forest.segments, &*forest.axes), (&mut pattern[..], &mut values[..]));
            let end =
                articulated::scale_loads(factors, &mut { own }, other.as_mut(), rows, 2).unwrap();
            for lane in 0..3 {
                let expected =
                    forest.forces(&Vec::from_iter(ends.iter().map(|it| (it.0, it.1[lane]))));
                assert_close(
                    &forest.forces_of_row(&pattern[2..end], &values[2..], lane),
                    &expected,
                    1e-11,
                );
            }
        }
    }
}

#[test]
fn a_scaled_force_acts_along_its_own_axis_alone() {
    for seed in 0..20 {
        let mut forest = Forest::random(&mut Rng::with_seed(seed));
        for (segment, own) in (0..).zip(forest.segments.clone()) {
            for index in own.axis_range() {
                let (mut pattern, mut values) = ([0; 40], [[0.0; 3]; 40]);
                let (factors, rows) =
                    ((&*forest.segments, &*forest.axes), (&mut pattern[..], &mut values[..]));
                let end =
                    articulated::scale_axis_force(factors, (segment, index as u32), 3.0, rows, 2)
                        .unwrap();
                let expected =
                    Vec::from_iter((0..forest.axes.len()).map(|k| 3.0 * f64::from(k == index)));
                assert_close(
                    &forest.forces_of_row(&pattern[2..end], &values[2..], 0),
                    &expected,
                    1e-11,
                );
            }
        }
    }
}

#[test]
fn a_damper_acts_at_the_midpoint_if_it_is_weak_and_at_the_end_if_it_is_strong() {
    // The block and the armature have 5 kg.
    for (z, theta) in [(1e-9, 0.5), (2.0, 0.75), (1e9, 1.0)] {
        let (mut forest, mut slide) = (Forest::default(), axis(Vector3::x(), false));
        (slide.armature, slide.damping, slide.stiffness) = (1.0, 5.0 * z, 3.0);
        forest.add(GROUND, Vector3::zeros(), &[slide], block());
        forest.factor();
        let share = forest.axes[0].inverse_inertia() * (5.0 + 5.0 * z * theta + 3.0);
        assert_close(&[forest.axes[0].implicitness(), share], &[theta, 1.0], 1e-8);
    }
}

#[test]
fn a_pivot_is_at_least_the_rounding_in_what_its_children_brought() {
    // A massless link turns about z. It carries a block that is free to turn about the same line, 3 m up.
    let lever = 3.0 * 4.0 * 3.0 * 3.0;
    for (joint, brought) in [(&ball()[2..], lever + 5.5), (&ball()[..], lever)] {
        let mut forest = Forest::default();
        forest.add(GROUND, Vector3::zeros(), &ball()[2..], Inertia::ZERO);
        forest.add(0, Vector3::z() * 3.0, joint, block());
        forest.factor();
        assert_close(
            &[forest.axes[0].inverse_inertia() * 8.0 * f64::EPSILON * brought],
            &[1.0],
            1e-12,
        );
    }
}

#[test]
fn a_pivot_under_half_of_its_lower_bound_is_taken_to_be_lost() {
    // It is then that bound, or the rounding in the other moments if that is more.
    for (moment, least, pivot) in
        [(0.16, 0.3, 0.16), (0.14, 0.3, 0.3), (0.0, 1e-30, 6.0 * f64::EPSILON)]
    {
        let (mut forest, mut hinge) = (Forest::default(), axis(Vector3::z(), true));
        hinge.least_inertia = least;
        let needle = Inertia::new(1.0, [0.0; 3], [3.0, 3.0, moment, 0.0, 0.0, 0.0]);
        forest.add(GROUND, Vector3::zeros(), &[hinge], needle);
        forest.factor();
        assert_close(&[forest.axes[0].inverse_inertia() * pivot], &[1.0], 1e-12);
    }
}
