//! What every encoder gives, and how a sample can be bad.

use core::fmt;

use kinelet_state::RangeError;

/// A position sensor.
pub trait Encoder {
    /// What its pins or bus report.
    type Error: fmt::Debug;

    /// The position in counts, whole turns included. A bad sample leaves the count as it was.
    fn read(&mut self) -> Result<i64, EncoderError<Self::Error>>;
}

impl<E: Encoder + ?Sized> Encoder for &mut E {
    type Error = E::Error;

    fn read(&mut self) -> Result<i64, EncoderError<E::Error>> {
        (**self).read()
    }
}

/// Why an encoder's data was not believed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum BadSample {
    /// Both quadrature channels changed at once, so two counts are lost.
    MissedEdge,
    /// The reading does not fit the counter.
    OutOfRange(RangeError),
    /// A frame has the wrong parity, or flags that contradict each other.
    Corrupt,
    /// The sensor flagged an error in a command that it received.
    CommandRefused,
    /// The sensor has not finished starting, or its data line is stuck low.
    NotReady,
    /// The sensor's angle calculation overflowed.
    Overflow,
    /// The sensor finds no magnet.
    NoMagnet,
    /// The magnetic field is too weak.
    WeakField,
    /// The magnetic field is too strong.
    StrongField,
    /// So many quadrature edges have been missed that the count is no longer the position.
    CountLost,
}

impl fmt::Display for BadSample {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::OutOfRange(error) => return error.fmt(f),
            Self::MissedEdge => "both channels changed at once; read more often, and home again",
            Self::CountLost => "too many edges were missed; read more often, and home again",
            Self::Corrupt => "the frame is corrupt; check the wiring, the bus mode and its speed",
            Self::CommandRefused => {
                "the sensor refused a command, or its data line is stuck high; check the wiring"
            }
            Self::NotReady => {
                "the sensor is still starting, or its data line is stuck low; wait, or check it"
            }
            Self::Overflow => "the sensor's angle calculation overflowed; check the magnet",
            Self::NoMagnet => "the sensor finds no magnet; check that it is there, and near",
            Self::WeakField => "the magnetic field is too weak; move the magnet closer",
            Self::StrongField => "the magnetic field is too strong; move the magnet away",
        })
    }
}

impl core::error::Error for BadSample {}

/// Why an [`Encoder`] gave no count.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum EncoderError<E> {
    /// A pin or the bus failed.
    Io(E),
    /// The data came, but is not to be believed.
    Sample(BadSample),
}

impl<E> From<BadSample> for EncoderError<E> {
    fn from(sample: BadSample) -> Self {
        Self::Sample(sample)
    }
}

impl<E> From<RangeError> for EncoderError<E> {
    fn from(error: RangeError) -> Self {
        Self::Sample(BadSample::OutOfRange(error))
    }
}

impl<E: fmt::Debug> fmt::Display for EncoderError<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Io(error) => {
                write!(f, "the encoder cannot be read ({error:?}); check its wiring")
            }
            Self::Sample(sample) => sample.fmt(f),
        }
    }
}

impl<E: fmt::Debug> core::error::Error for EncoderError<E> {}

/// The strength of the field at a magnetic sensor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Field {
    /// Within the range that the sensor's gain control covers.
    Good,
    /// Below it.
    Weak,
    /// Above it.
    Strong,
}

/// One sample of a magnetic sensor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct MagneticAngle {
    angle: u16,
    field: Field,
}

impl MagneticAngle {
    pub(crate) const fn new(angle: u16, weak: bool, strong: bool) -> Result<Self, BadSample> {
        let field = match (weak, strong) {
            (false, false) => Field::Good,
            (true, false) => Field::Weak,
            (false, true) => Field::Strong,
            (true, true) => return Err(BadSample::Corrupt),
        };
        Ok(Self { angle, field })
    }

    /// The angle within a turn, in counts, if the field is good.
    pub const fn angle(self) -> Result<u16, BadSample> {
        match self.field {
            Field::Good => Ok(self.angle),
            Field::Weak => Err(BadSample::WeakField),
            Field::Strong => Err(BadSample::StrongField),
        }
    }

    /// The angle within a turn, in counts, whatever the field. Outside the good range it is
    /// noisier.
    pub const fn angle_in_any_field(self) -> u16 {
        self.angle
    }

    /// The strength of the field.
    pub const fn field(self) -> Field {
        self.field
    }
}

/// Implements `NumericState` for a driver whose state is all in one field, its core.
macro_rules! state_is_in {
    ($name:ident<$($parameter:ident),+>.$core:ident: $type:ty) => {
        impl<$($parameter),+> kinelet_state::SizedState for $name<$($parameter),+> {
            const STATE_SIZE: kinelet_state::StateSize = <$type>::STATE_SIZE;
        }

        impl<T: kinelet_math::Real, $($parameter),+> kinelet_state::NumericState<T>
            for $name<$($parameter),+>
        {
            fn save_state(
                &self,
                buffer: &mut kinelet_state::StateBuffer<'_, T>,
            ) -> Result<(), kinelet_state::StateError> {
                self.$core.save_state(buffer)
            }

            fn restore_state(
                &mut self,
                reader: &mut kinelet_state::StateReader<'_, T>,
            ) -> Result<(), kinelet_state::StateError> {
                self.$core.restore_state(reader)
            }

            fn state_version(&self) -> u32 {
                kinelet_state::NumericState::<T>::state_version(&self.$core)
            }
        }
    };
}
pub(crate) use state_is_in;

/// What the drivers of magnetic sensors share, given fields `bus`, `counter` and `any_field`, and
/// the defaults of any others.
macro_rules! magnetic_driver {
    ($name:ident $(, $field:ident: $default:expr)*) => {
        impl<B> $name<B> {
            /// The first count is the angle within the turn: `Drive::find_turn`, in `kinelet-robot`,
            /// says which turn that is.
            pub const fn new(bus: B) -> Self {
                let counter = const { WrappingCounter::with_modulus(COUNTS_PER_TURN as u64).unwrap() };
                Self { bus, counter, any_field: false $(, $field: $default)* }
            }

            /// Believes the angle even when the field is too weak or too strong.
            #[must_use]
            pub const fn in_any_field(mut self) -> Self {
                self.any_field = true;
                self
            }

            /// Says what the count is at the last sample, or at the first if none has come.
            pub const fn set_count(&mut self, count: i64) {
                self.counter.set_count(count);
            }

            /// Gives back the bus.
            pub fn release(self) -> B {
                self.bus
            }

            fn count<E>(&mut self, sample: MagneticAngle) -> Result<i64, EncoderError<E>> {
                let angle = if self.any_field { sample.angle_in_any_field() } else { sample.angle()? };
                Ok(self.counter.update(angle.into())?)
            }
        }

        $crate::encoder::state_is_in!($name<B>.counter: WrappingCounter);
    };
}
pub(crate) use magnetic_driver;
