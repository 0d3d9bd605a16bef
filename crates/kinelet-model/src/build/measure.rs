use super::Builder;
use super::staged::{Staged, call, chain, plain, real, time};
use crate::runtime::tap::Tap;
use crate::scene::measure::Kind;
use kinelet_math::Real;
use kinelet_measure::{
    Constant, Delay, Differentiate, EdgeTiming, Extreme, FilteredDifference, Frequency, Integrate,
    LowPass, Measure, MeasureError, Minus, Noise, NumericState, Plus, Quantize, SampleAndHold,
    Scale, Seconds, Sinusoid, Slot, Time, TrackingLoop, Variable, WindowFit,
};

/// One of a scene's measures, of whichever type.
pub(crate) trait Running<T: Real>: Send {
    /// Takes as many of the operands as it has.
    fn sample(&mut self, time: Time, operands: [Tap<T>; 2]) -> Result<(), MeasureError>;

    fn tap(&self) -> Tap<T>;

    /// When an extreme was met.
    fn time(&self) -> Option<Time>;

    fn state(&self) -> &dyn NumericState<T>;

    fn state_mut(&mut self) -> &mut dyn NumericState<T>;
}

/// A measure, and its type and variable in generated code.
pub(crate) struct Made<T: Real> {
    pub(crate) running: Staged<Box<dyn Running<T>>>,
    pub(crate) of_type: String,
}

struct Typed<T, M> {
    measure: M,
    feed: fn(&mut M, [Tap<T>; 2]),
    time: fn(&M) -> Option<Time>,
}

impl<T: Real, M: Measure<T, Value = T> + Send> Running<T> for Typed<T, M> {
    fn sample(&mut self, time: Time, operands: [Tap<T>; 2]) -> Result<(), MeasureError> {
        (self.feed)(&mut self.measure, operands);
        self.measure.update(time)
    }

    fn tap(&self) -> Tap<T> {
        Tap::of(&self.measure)
    }

    fn time(&self) -> Option<Time> {
        (self.time)(&self.measure)
    }

    fn state(&self) -> &dyn NumericState<T> {
        &self.measure
    }

    fn state_mut(&mut self) -> &mut dyn NumericState<T> {
        &mut self.measure
    }
}

impl<T: Real> Builder<'_, T> {
    pub(super) fn add_measures(&mut self) {
        for measure in &self.scene.measures {
            self.listing.heading("Measure", &measure.name);
            let Made { running, of_type } = self.make_measure(measure.kind);
            let running = self.listing.keep("measure", &measure.name, running);
            self.measures.push(Made { running, of_type });
        }
    }

    fn make_measure(&mut self, kind: Kind) -> Made<T> {
        let tap = || call!(Tap::real(real::<T>(0.0)));
        let history = |slots| {
            let staged = Staged::new(vec![Slot::EMPTY; slots], format!("[Slot::EMPTY; {slots}]"));
            (staged, format!(", Tap<Scalar>, [Slot<Scalar, Scalar>; {slots}]"))
        };
        macro_rules! made {
            ($name:ident, $staged:expr, $parameters:expr, $feed:expr, $time:expr) => {{
                let Staged { value, code } = $staged;
                let typed = Typed { measure: value, feed: $feed, time: $time };
                let of_type = format!("{}<Scalar{}>", stringify!($name), $parameters);
                Made { running: Staged::new(Box::new(typed) as Box<dyn Running<T>>, code), of_type }
            }};
        }
        macro_rules! source {
            ($name:ident, $staged:expr) => {
                made!($name, $staged, "", |_, _| {}, |_| None)
            };
        }
        macro_rules! unary {
            ($name:ident($($argument:expr),*)) => {
                unary!($name, call!($name::new(tap() $(, $argument)*)), ", Tap<Scalar>", |_| None)
            };
            ($name:ident, $staged:expr, $parameters:expr, $time:expr) => {
                made!($name, $staged, $parameters, |it, [a, _]| *it.operand_mut() = a, $time)
            };
        }
        macro_rules! binary {
            ($name:ident) => {
                made!(
                    $name,
                    call!($name::new(tap(), tap())),
                    ", Tap<Scalar>, Tap<Scalar>",
                    |it, [a, b]| {
                        let (left, right) = it.operands_mut();
                        (*left, *right) = (a, b);
                    },
                    |_| None
                )
            };
        }
        match kind {
            Kind::Constant(value) => source!(Constant, call!(Constant::new(real::<T>(value)))),
            Kind::Variable(value) => source!(Variable, call!(Variable::new(real::<T>(value)))),
            Kind::Time => source!(Seconds, call!(Seconds::new())),
            Kind::Sinusoid { amplitude, hertz, phase } => {
                let frequency = Frequency::from_hertz(hertz).expect("its range was checked");
                let code = format!("const {{ Frequency::from_hertz({hertz:?}).unwrap() }}");
                let sine = call!(Sinusoid::new(real::<T>(amplitude), Staged::new(frequency, code)));
                source!(Sinusoid, chain!(sine, with_phase: phase.map(real::<T>)))
            }
            Kind::Plus => binary!(Plus),
            Kind::Minus => binary!(Minus),
            Kind::Scale(factor) => unary!(Scale(real(factor))),
            Kind::Quantize(unit) => unary!(Quantize(real(unit))),
            Kind::Noise { deviation, bias, seed } => {
                let noise = call!(Noise::new(tap(), real::<T>(deviation), plain(seed)));
                unary!(Noise, call!(noise.with_bias(real::<T>(bias))), ", Tap<Scalar>", |_| None)
            }
            Kind::Differentiate { approximate: false } => unary!(Differentiate()),
            Kind::Differentiate { approximate: true } => {
                let mut forced = self.listing.bind_mut("measure", call!(Differentiate::new(tap())));
                self.listing.run(call!(forced.set_force_approximation(plain(true))));
                unary!(Differentiate, forced, ", Tap<Scalar>", |_| None)
            }
            Kind::Integrate(initial) => unary!(Integrate(real::<T>(initial))),
            Kind::Delay { delay, slots } => {
                let (slots, parameters) = history(slots);
                unary!(Delay, call!(Delay::new(tap(), time(delay), slots)), parameters, |_| None)
            }
            Kind::Extreme(kind) => {
                let kind = Staged::new(kind, format!("ExtremeKind::{kind:?}"));
                unary!(Extreme, call!(Extreme::new(tap(), kind)), ", Tap<Scalar>", Extreme::time)
            }
            Kind::SampleAndHold(period) => unary!(SampleAndHold(time(period))),
            Kind::LowPass(tau) => unary!(LowPass(time(tau))),
            Kind::TrackingLoop(tau) => unary!(TrackingLoop(time(tau))),
            Kind::FilteredDifference(tau) => unary!(FilteredDifference(time(tau))),
            Kind::WindowFit { fit, slots } => {
                let (fit, (slots, parameters)) =
                    (Staged::new(fit, format!("Fit::{fit:?}")), history(slots));
                unary!(WindowFit, call!(WindowFit::new(tap(), fit, slots)), parameters, |_| None)
            }
            Kind::EdgeTiming(timeout) => unary!(EdgeTiming(time(timeout))),
        }
    }
}
