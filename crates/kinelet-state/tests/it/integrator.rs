use kinelet_math::{Real, sqrt};
use kinelet_state::{
    Integrator, NumericState, Scheme, StateBuffer, StateError, StateReader, StateSize, System,
    Time, Word, scratch_words,
};

in_both_precisions!(
    runge_kutta_is_fourth_order_when_an_auxiliary_variable_and_the_motion_drive_each_other,
    euler_schemes_are_first_order,
    only_explicit_euler_gains_energy,
    stages_see_advanced_state_and_the_step_advances_it_once,
    a_slow_creep_far_from_the_origin_is_not_lost,
    a_failed_or_empty_step_changes_nothing,
    restoring_and_stepping_again_gives_the_same_bits,
    positions_may_outnumber_velocities,
);

const SCHEMES: [Scheme; 3] =
    [Scheme::ExplicitEuler, Scheme::SemiImplicitEuler, Scheme::RungeKutta4];
const MILLISECOND: Time = Time::from_millis(1);

/// A unit mass on a spring in series with a damper, whose tension is auxiliary:
/// `dv/dt = −w`, `dw/dt = 10 v − 2 w`.
#[derive(Default)]
struct Maxwell<T> {
    tension: T,
    velocity: T,
}

impl<T: Real> NumericState<T> for Maxwell<T> {
    fn auxiliary_count(&self) -> usize {
        1
    }
    fn auxiliary_values(&self, values: &mut [T]) {
        values[0] = self.tension;
    }
    fn set_auxiliary_values(&mut self, values: &[T]) {
        self.tension = values[0];
    }
    fn auxiliary_rates(&self, rates: &mut [T]) {
        rates[0] = T::of(10.0) * self.velocity - T::TWO * self.tension;
    }
}

impl<T: Real> System<T, 1> for Maxwell<T> {
    fn accelerations(&mut self, _: Time, _: &[T; 1], [v]: &[T; 1]) -> [T; 1] {
        self.velocity = *v;
        [-self.tension]
    }
}

/// Accelerates by `gain` times the age that it is advanced to, less `spring` times its position.
struct Aging<T> {
    age: Time,
    gain: T,
    spring: T,
}

impl<T: Real> NumericState<T> for Aging<T> {
    fn save_state(&self, buffer: &mut StateBuffer<'_, T>) -> Result<(), StateError> {
        buffer.push_time(self.age)
    }
    fn restore_state(&mut self, reader: &mut StateReader<'_, T>) -> Result<(), StateError> {
        reader.read_time().map(|age| self.age = age)
    }
    fn requires_advance(&self) -> bool {
        true
    }
    fn advance_state(&mut self, start: Time, end: Time) {
        self.age += end - start;
    }
}

impl<T: Real> System<T, 1> for Aging<T> {
    fn accelerations(&mut self, time: Time, [x]: &[T; 1], _: &[T; 1]) -> [T; 1] {
        assert_eq!(time, self.age);
        [self.gain * self.age.seconds::<T>() - self.spring * *x]
    }
}

fn aging<T: Real>(gain: f64, spring: f64) -> Aging<T> {
    Aging { age: Time::ZERO, gain: T::of(gain), spring: T::of(spring) }
}

fn run<T: Real>(motion: &mut Integrator<T, 1>, system: &mut dyn System<T, 1>, step: Time, n: u64) {
    let words = scratch_words::<T>(system.auxiliary_count(), StateSize::of(system));
    let mut scratch = vec![Word::UNINIT; words];
    (0..n).for_each(|_| motion.step(system, step, &mut scratch).unwrap());
}

/// The errors in position, velocity and tension after 1 s from unit velocity.
fn maxwell_errors<T: Real>(scheme: Scheme, steps: u64) -> [f64; 3] {
    let (mut motion, mut system) =
        (Integrator::new(scheme, [T::ZERO], [T::ONE]), Maxwell::default());
    run(&mut motion, &mut system, Time::from_nanos(1_000_000_000 / steps), steps);
    // v'' + 2 v' + 10 v = 0, and w' = 10 v − 2 w integrates to w = 10 x + 2 (v − 1).
    let (decay, (sin, cos)) = ((-1f64).exp(), 3f64.sin_cos());
    let (v, w) = (decay * (cos + sin / 3.0), decay * sin * 10.0 / 3.0);
    let x = (w - 2.0 * (v - 1.0)) / 10.0;
    [(motion.positions()[0], x), (motion.velocities()[0], v), (system.tension, w)]
        .map(|(got, exact)| (got.as_f64() - exact).abs())
}

/// The order that halving the step shows. It uses the length of the error, since any one
/// component passes through zero as the system swings.
fn order<T: Real>(scheme: Scheme, steps: u64) -> f64 {
    let error = |steps| maxwell_errors::<T>(scheme, steps).into_iter().fold(0.0, f64::hypot);
    (error(steps) / error(2 * steps)).log2()
}

fn runge_kutta_is_fourth_order_when_an_auxiliary_variable_and_the_motion_drive_each_other<
    T: Real,
>() {
    // Single precision needs long steps for truncation to show above rounding.
    let order = order::<T>(Scheme::RungeKutta4, if T::BITS == 32 { 20 } else { 200 });
    println!("order {order} in f{}", T::BITS);
    assert!((order - 4.0).abs() < 0.2, "order {order}");
}

fn euler_schemes_are_first_order<T: Real>() {
    for scheme in [Scheme::ExplicitEuler, Scheme::SemiImplicitEuler] {
        assert!((order::<T>(scheme, 500) - 1.0).abs() < 0.05, "{scheme:?}");
    }
}

fn only_explicit_euler_gains_energy<T: Real>() {
    // Explicit Euler multiplies the energy by 1 + (ω h)² a step; the semi-implicit scheme keeps
    // it within ω h / 2.
    let expected = [(1.0001f64.powi(10_000), 1e-3), (1.0, 5.1e-3), (1.0, 1e-5)];
    for (scheme, (expected, tolerance)) in SCHEMES.into_iter().zip(expected) {
        let mut motion = Integrator::new(scheme, [T::ONE], [T::ZERO]);
        run(&mut motion, &mut aging(0.0, 100.0), MILLISECOND, 10_000);
        let (x, v) = (motion.positions()[0].as_f64(), motion.velocities()[0].as_f64());
        assert!((x * x + v * v / 100.0 - expected).abs() < tolerance, "{scheme:?}");
    }
}

fn stages_see_advanced_state_and_the_step_advances_it_once<T: Real>() {
    let mut motion = Integrator::new(Scheme::RungeKutta4, [T::ZERO], [T::ZERO]);
    let mut system = aging(6.0, 0.0);
    run(&mut motion, &mut system, Time::from_millis(500), 4);
    // x = t³, which the scheme integrates exactly.
    assert!((motion.positions()[0].as_f64() - 8.0).abs() < 1e-6);
    assert_eq!((system.age, motion.time()), (Time::from_secs(2), Time::from_secs(2)));
}

fn a_slow_creep_far_from_the_origin_is_not_lost<T: Real>() {
    for scheme in SCHEMES {
        let mut motion = Integrator::new(scheme, [T::ONE], [T::of(5e-5)]);
        run(&mut motion, &mut aging(0.0, 0.0), MILLISECOND, 10_000);
        assert!((motion.positions()[0].as_f64() - 1.0005).abs() < 2e-7, "{scheme:?}");
    }
}

fn a_failed_or_empty_step_changes_nothing<T: Real>() {
    for scheme in SCHEMES {
        let start = Integrator::new(scheme, [T::ONE], [T::ONE]);
        let (mut motion, mut system) = (start.clone(), aging::<T>(f64::NAN, 0.0));
        let scratch = &mut [Word::UNINIT];
        assert_eq!(motion.step(&mut system, Time::ZERO, scratch), Ok(()));
        assert_eq!(motion.step(&mut system, MILLISECOND, scratch), Err(StateError::NotFinite));
        assert!(matches!(
            motion.step(&mut system, MILLISECOND, &mut []),
            Err(StateError::Scratch { needed: 1, given: 0, .. })
        ));
        assert_eq!(motion.set_positions([T::INFINITY]), Err(StateError::NotFinite));
        assert_eq!(motion.set_velocities([T::INFINITY]), Err(StateError::NotFinite));
        assert_eq!((motion, system.age), (start, Time::ZERO));
    }
}

fn restoring_and_stepping_again_gives_the_same_bits<T: Real>() {
    for scheme in SCHEMES {
        let mut both = (Integrator::new(scheme, [T::ONE], [T::ONE]), Maxwell::default());
        run(&mut both.0, &mut both.1, MILLISECOND, 100);
        let (mut integers, mut reals) = ([0; 8], [T::ZERO; 8]);
        let mut saved = StateBuffer::new(&mut integers, &mut reals);
        saved.save(&both).unwrap();
        let [first, second] = [(); 2].map(|()| {
            run(&mut both.0, &mut both.1, MILLISECOND, 100);
            let end = (both.0.clone(), both.1.tension);
            saved.reader().restore(&mut both).unwrap();
            end
        });
        assert_eq!(first, second);
    }
}

fn positions_may_outnumber_velocities<T: Real>() {
    /// An angle kept as a point on the unit circle.
    struct Rotor;
    impl<T: Real> NumericState<T> for Rotor {}
    impl<T: Real> System<T, 2, 1> for Rotor {
        fn accelerations(&mut self, _: Time, _: &[T; 2], _: &[T; 1]) -> [T; 1] {
            [T::ZERO]
        }
        fn position_rates(&self, _: Time, &[x, y]: &[T; 2], &[rate]: &[T; 1]) -> [T; 2] {
            [-rate * y, rate * x]
        }
        fn project(&self, [x, y]: &mut [T; 2]) {
            let length = sqrt(*x * *x + *y * *y);
            (*x, *y) = (*x / length, *y / length);
        }
    }
    let mut motion = Integrator::new(Scheme::ExplicitEuler, [T::ONE, T::ZERO], [T::ONE]);
    (0..1_000).for_each(|_| motion.step(&mut Rotor, MILLISECOND, &mut []).unwrap());
    let [x, y] = motion.positions().map(T::as_f64);
    assert!((x - 1f64.cos()).hypot(y - 1f64.sin()) < 1e-5);
}
