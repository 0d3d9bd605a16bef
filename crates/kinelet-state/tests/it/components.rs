use kinelet_math::Real;
use kinelet_state::{
    NumericState, StateBuffer, StateError, StateReader, StateSize, Time, step_state,
};

in_both_precisions!(
    a_component_with_only_defaults_has_no_state,
    a_step_advances_and_then_integrates,
    a_refused_or_empty_step_changes_nothing,
    nested_groups_are_stepped_saved_and_restored_in_order,
    a_member_without_state_is_passed_over,
    state_that_does_not_fit_leaves_the_component_untouched,
    a_save_that_overflows_appends_nothing,
);

const SECOND: Time = Time::from_secs(1);

struct Stateless;
impl<T: Real> NumericState<T> for Stateless {}

/// Only an auxiliary variable and its rate: the defaults save it.
#[derive(Debug, PartialEq)]
struct Ramp<T>(T, T);

impl<T: Real> NumericState<T> for Ramp<T> {
    fn auxiliary_count(&self) -> usize {
        1
    }
    fn auxiliary_values(&self, values: &mut [T]) {
        values.copy_from_slice(&[self.0]);
    }
    fn set_auxiliary_values(&mut self, values: &[T]) {
        [self.0] = values.try_into().unwrap();
    }
    fn auxiliary_rates(&self, rates: &mut [T]) {
        rates.copy_from_slice(&[self.1]);
    }
}

/// Sums the time it is advanced over, and integrates that sum.
#[derive(Debug, Default, PartialEq)]
struct Meter<T> {
    off: bool,
    version: u32,
    age: Time,
    area: T,
}

impl<T: Real> NumericState<T> for Meter<T> {
    fn has_state(&self) -> bool {
        !self.off
    }
    fn save_state(&self, buffer: &mut StateBuffer<'_, T>) -> Result<(), StateError> {
        buffer.push_time(self.age)?;
        buffer.push_real(self.area)
    }
    fn restore_state(&mut self, reader: &mut StateReader<'_, T>) -> Result<(), StateError> {
        (self.age, self.area) = (reader.read_time()?, reader.read_real()?);
        Ok(())
    }
    fn state_version(&self) -> u32 {
        self.version
    }
    fn requires_advance(&self) -> bool {
        true
    }
    fn advance_state(&mut self, start: Time, end: Time) {
        self.age += end - start;
    }
    fn auxiliary_count(&self) -> usize {
        1
    }
    fn auxiliary_values(&self, values: &mut [T]) {
        values[0] = self.area;
    }
    fn set_auxiliary_values(&mut self, values: &[T]) {
        self.area = values[0];
    }
    fn auxiliary_rates(&self, rates: &mut [T]) {
        rates[0] = self.age.seconds();
    }
}

fn a_component_with_only_defaults_has_no_state<T: Real>() {
    let component: &mut dyn NumericState<T> = &mut ((), Stateless, [Stateless, Stateless]);
    assert!(!component.has_state() && !component.requires_advance());
    assert_eq!((component.state_version(), component.auxiliary_count()), (0, 0));
    assert_eq!(step_state(component, Time::ZERO, SECOND, &mut []), Ok(()));
}

fn a_step_advances_and_then_integrates<T: Real>() {
    let mut meter = Meter::default();
    step_state(&mut meter, SECOND, SECOND * 4, &mut [T::ZERO; 2]).unwrap();
    assert_eq!((meter.age, meter.area), (SECOND * 3, T::of(9.0)));
}

fn a_refused_or_empty_step_changes_nothing<T: Real>() {
    let (mut meter, scratch) = (Meter::default(), &mut [T::ZERO; 2]);
    assert_eq!(step_state(&mut meter, SECOND, SECOND, scratch), Ok(()));
    assert_eq!(step_state(&mut meter, SECOND, Time::ZERO, scratch), Err(StateError::TimeReversed));
    assert!(matches!(
        step_state(&mut meter, Time::ZERO, SECOND, &mut scratch[..1]),
        Err(StateError::Scratch { needed: 2, given: 1, .. })
    ));
    assert_eq!(meter, Meter::default());
    let mut ramp = Ramp(T::ONE, T::INFINITY);
    assert_eq!(step_state(&mut ramp, Time::ZERO, SECOND, scratch), Err(StateError::NotFinite));
    assert_eq!(ramp.0, T::ONE);
}

fn nested_groups_are_stepped_saved_and_restored_in_order<T: Real>() {
    let ramp = |rate| Ramp(T::ZERO, T::of(rate));
    let mut lent = [ramp(4.0), ramp(5.0)];
    let mut group = (
        ramp(1.0),
        Stateless,
        [ramp(2.0), ramp(3.0)],
        &mut lent[..],
        Some(ramp(6.0)),
        None::<Ramp<T>>,
        (),
        (Meter::default(),),
    );
    let group: &mut dyn NumericState<T> = &mut group;
    let scratch = &mut [T::ZERO; 14];
    step_state(group, Time::ZERO, SECOND, scratch).unwrap();

    let (mut integers, mut reals) = ([0; 5], [T::ZERO; 7]);
    let mut buffer = StateBuffer::new(&mut integers, &mut reals);
    buffer.save(group).unwrap();
    assert_eq!(buffer.size(), StateSize::HEADER + StateSize::of(group));
    let expected = [1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 1.0].map(T::of);
    assert_eq!(buffer.reals(), expected);

    step_state(group, SECOND, SECOND * 2, scratch).unwrap();
    buffer.reader().restore(group).unwrap();
    let mut values = [T::ZERO; 7];
    group.auxiliary_values(&mut values);
    assert_eq!(values, expected);
}

fn a_member_without_state_is_passed_over<T: Real>() {
    let mut group = [true, false].map(|off| Meter { off, ..Meter::default() });
    step_state(&mut group, Time::ZERO, SECOND, &mut [T::ZERO; 2]).unwrap();
    assert_eq!(group.each_ref().map(|meter| meter.area), [T::ZERO, T::ONE]);
    assert_eq!(StateSize::of(&group), StateSize::new(2, 1));
    let version = group.state_version();
    group.swap(0, 1);
    assert_ne!(group.state_version(), version);
}

fn state_that_does_not_fit_leaves_the_component_untouched<T: Real>() {
    let (mut integers, mut reals) = ([0; 8], [T::ZERO; 8]);
    let mut buffer = StateBuffer::new(&mut integers, &mut reals);
    buffer.save(&(Ramp(T::ONE, T::ONE), Meter::default())).unwrap();

    let mut group = (Ramp(T::TWO, T::ONE), Meter { version: 1, ..Meter::default() });
    assert_eq!(buffer.reader().restore(&mut group), Err(StateError::Incompatible));
    assert_eq!(buffer.reader().restore(&mut group.0), Err(StateError::Incompatible));
    group.1.version = 0;
    let mut short = StateReader::new(buffer.integers(), &buffer.reals()[..1]);
    assert!(matches!(short.restore(&mut group), Err(StateError::Underflow { .. })));
    assert_eq!((group.0.0, short.offset()), (T::TWO, StateSize::ZERO));
    assert_eq!(buffer.reader().restore(&mut group), Ok(()));
    assert_eq!(group.0.0, T::ONE);
}

fn a_save_that_overflows_appends_nothing<T: Real>() {
    let (mut integers, mut reals) = ([0; 8], [T::ZERO; 1]);
    let mut buffer = StateBuffer::new(&mut integers, &mut reals);
    buffer.push_u32(7).unwrap();
    assert!(buffer.save(&[Meter::default(), Meter::default()]).is_err());
    assert_eq!((buffer.integers(), buffer.reals()), (&[7][..], &[][..]));
}
