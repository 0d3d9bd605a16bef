//! Each stateful type states the size that it saves.

use kinelet::hal::*;
use kinelet::math::Real;
use kinelet::math::nalgebra::Vector3;
use kinelet::measure::*;
use kinelet::model::{Urdf, UrdfOptions};
use kinelet::robot::{ClosedChain, MomentumObserver, PayloadEstimator};
use kinelet::shape::MassProperties;
use kinelet::state::{Integrator, Scheme, SizedState, StateSize, Word};
use kinelet::world::{
    BodyDef, Capacity, Coupler, CouplerDef, Effects, HapticAxis, HapticDevice, SnapshotSize, World,
};

for_each_real!(
    a_world_and_its_components_save_no_more_than_they_state,
    fixed_sizes_are_what_is_saved,
    sizes_for_a_robot_are_what_is_saved
);

#[track_caller]
fn check<T: Real, C: NumericState<T> + SizedState>(component: C) {
    assert_eq!(C::STATE_SIZE, StateSize::of(&component));
}

fn fixed_sizes_are_what_is_saved<T: Real>() {
    let (input, counts, ms) = (Input::<T>::new, || Counts::new(T::ONE), Time::from_millis(1));
    let vector = Input::<T, Vector3<T>>::new;
    let sine = Sinusoid::<T>::new(T::ONE, Frequency::from_hertz(3.0).unwrap());
    check(Plus::new(Scale::new(input(), T::TWO), Minus::new(sine, Seconds::new())));
    check(Integrate::new(Differentiate::new(LowPass::new(vector(), ms)), Vector3::zeros()));
    check(Delay::new(vector(), ms, [Slot::EMPTY; 20]));
    check(WindowFit::new(counts(), Fit::Parabola, [Slot::EMPTY; 7]));
    check(Extreme::new(SampleAndHold::new(Variable::new(T::ONE), ms), ExtremeKind::MinAbs));
    check(TrackingLoop::new(FilteredDifference::new(counts(), ms), ms));
    check(EdgeTiming::new(Quantize::new(input(), T::ONE), ms));
    check(Unwrap::with_period(Constant::new(T::ONE), T::ONE));
    check(Integrator::new(Scheme::RungeKutta4, [T::ONE; 4], [T::ZERO; 3]));

    let counter = WrappingCounter::with_bits(12).unwrap();
    check::<T, _>((Some(Timer::new(1000, 16).unwrap()), [counter.clone(), counter]));
    check::<T, _>((
        QuadratureDecoder::new(),
        LoopTimer::new(ms).unwrap(),
        As5600::new(()),
        Guard::new(3),
    ));
}

fn sizes_for_a_robot_are_what_is_saved<T: Real>() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../examples/robots");
    let options = UrdfOptions::new().drives(format!("{folder}/five-bar.drives.toml"));
    let urdf = Urdf::load(format!("{folder}/five-bar.urdf"), &options).unwrap();
    let (mut scratch, mut memory) = (Vec::new(), vec![Word::UNINIT; 4096]);
    let tree = urdf.robot::<T>(&mut scratch);
    let (tip, n) = (tree.model().find_frame("tip").unwrap(), tree.model().velocities());

    let observer = MomentumObserver::new(n, T::ONE, &mut memory).unwrap();
    assert_eq!(StateSize::of(&observer), MomentumObserver::<T>::state_size(n));
    let estimator = PayloadEstimator::<T>::new(n, tip, &mut memory).unwrap();
    assert_eq!(StateSize::of(&estimator), PayloadEstimator::<T>::state_size(n));
    let chain = urdf.chain().unwrap().close(tree, &mut memory).unwrap();
    assert_eq!(StateSize::of(&chain), ClosedChain::<T, ()>::state_size(n));
}

fn a_world_and_its_components_save_no_more_than_they_state<T: Real>() {
    let capacity = Capacity::new().bodies(2);
    let mut memory = vec![Word::UNINIT; capacity.words::<T>()];
    let mut world = World::<T>::new(&mut memory, capacity).unwrap();
    let tool = world.add_body(&BodyDef::dynamic(MassProperties::UNIT)).unwrap();
    let (saved, most) = (StateSize::of(&world), SnapshotSize::new(&capacity).world_state());
    assert!(saved.integers() <= most.integers() && saved.reals() <= most.reals());

    let device = HapticDevice::new(T::of(0.15), T::of(3.0), T::of(2000.0));
    let def = CouplerDef::new(tool).device(device).position_only().max_force(T::ONE);
    check(Coupler::new(&world, &def).unwrap());
    check(HapticAxis::<T>::new(&Effects::new()).unwrap());
}
