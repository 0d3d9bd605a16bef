//! Rows as bytes, in a layout that every later release will load.

use core::fmt;

use kinelet_math::Real;

use crate::{Block, Kind, Row, TwoBlocks};

const ROW: [u8; 4] = *b"KROW";
const TWO_BLOCKS: [u8; 4] = *b"KTWO";
const VERSION: u16 = 1;

/// Why a row was not saved or loaded. Nothing has been changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum ArchiveError {
    /// The buffer or the record is too short.
    #[non_exhaustive]
    TooShort {
        /// The least number of bytes that it must have.
        needed: usize,
    },
    /// The bytes do not begin a record of this type.
    WrongType,
    /// The record has this version, which is not one that this release knows.
    Version(u16),
    /// The record is in `f64` and would lose digits in `f32`.
    Precision,
    /// The named field holds a value that no release writes.
    Corrupt(&'static str),
    /// A saved Jacobian does not fit the row that is to receive it.
    #[non_exhaustive]
    Width {
        /// The entries in the record.
        saved: usize,
        /// The entries in the row.
        given: usize,
    },
}

impl fmt::Display for ArchiveError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::TooShort { needed } => {
                write!(f, "too few bytes: the row needs at least {needed}")
            }
            Self::WrongType => f.write_str("these bytes were not saved from this type of row"),
            Self::Version(found) => {
                write!(f, "the row has format {found}, but this release reads {VERSION}; upgrade")
            }
            Self::Precision => f.write_str("the row was saved in f64; load it in f64"),
            Self::Corrupt(field) => write!(f, "the saved row is damaged in its {field}"),
            Self::Width { saved, given } => {
                write!(f, "a saved Jacobian has {saved} entries, not {given}; load into that size")
            }
        }
    }
}

impl core::error::Error for ArchiveError {}

impl<T: Real> Row<T> {
    /// The bytes that [`save`](Self::save) writes.
    pub const SAVED_LEN: usize = 9 + 7 * size_of::<T>();

    /// Writes every flag and number to the front of `bytes`, and gives the count written.
    #[doc(alias = "StreamOUT")]
    pub fn save(&self, bytes: &mut [u8]) -> Result<usize, ArchiveError> {
        Writer::new(bytes, Self::SAVED_LEN)?.row(ROW, self);
        Ok(Self::SAVED_LEN)
    }

    /// Replaces the row by the one at the front of `bytes`, and gives the count read. A row saved
    /// in `f32` also loads in `f64`.
    #[doc(alias = "StreamIN")]
    pub fn load(&mut self, bytes: &[u8]) -> Result<usize, ArchiveError> {
        let mut reader = Reader { bytes, read: 0, wide: false };
        *self = reader.row(ROW)?;
        Ok(reader.read)
    }
}

impl<T: Real, A, B> TwoBlocks<T, A, B> {
    /// The bytes that [`save`](Self::save) writes for a row with `entries` in its two Jacobians
    /// together: 12 for a packed row.
    pub const fn saved_len(entries: usize) -> usize {
        entries.saturating_mul(size_of::<T>()).saturating_add(Row::<T>::SAVED_LEN + 24)
    }

    /// Writes the row with its blocks and Jacobians to the front of `bytes`, and gives the count
    /// written.
    #[doc(alias = "StreamOUT")]
    pub fn save(&self, bytes: &mut [u8]) -> Result<usize, ArchiveError>
    where
        A: AsRef<[T]>,
        B: AsRef<[T]>,
    {
        let jacobians = [self.first.as_ref(), self.second.as_ref()];
        let len = Self::saved_len(jacobians[0].len() + jacobians[1].len());
        let mut writer = Writer::new(bytes, len)?;
        writer.row(TWO_BLOCKS, &self.row);
        for (block, jacobian) in self.blocks.into_iter().zip(jacobians) {
            for number in [block.index, block.generation, jacobian.len() as u32] {
                writer.bytes(&number.to_le_bytes());
            }
            jacobian.iter().for_each(|&entry| writer.real(entry));
        }
        Ok(len)
    }

    /// Replaces the row by the one at the front of `bytes`, whose Jacobians must have the same
    /// lengths, and gives the count read. A row saved in `f32` also loads in `f64`.
    #[doc(alias = "StreamIN")]
    pub fn load(&mut self, bytes: &[u8]) -> Result<usize, ArchiveError>
    where
        A: AsMut<[T]>,
        B: AsMut<[T]>,
    {
        let mut read = 0;
        // The first pass only checks, so that a bad record changes nothing.
        for keep in [false, true] {
            let mut reader = Reader { bytes, read: 0, wide: false };
            let row = reader.row(TWO_BLOCKS)?;
            let blocks =
                [reader.end(self.first.as_mut(), keep)?, reader.end(self.second.as_mut(), keep)?];
            if keep {
                (self.row, self.blocks, read) = (row, blocks, reader.read);
            }
        }
        Ok(read)
    }
}

struct Writer<'a>(core::slice::IterMut<'a, u8>);

impl<'a> Writer<'a> {
    fn new(bytes: &'a mut [u8], len: usize) -> Result<Self, ArchiveError> {
        bytes
            .get_mut(..len)
            .map(|bytes| Self(bytes.iter_mut()))
            .ok_or(ArchiveError::TooShort { needed: len })
    }

    fn bytes(&mut self, bytes: &[u8]) {
        bytes.iter().zip(&mut self.0).for_each(|(from, to)| *to = *from);
    }

    fn real<T: Real>(&mut self, value: T) {
        self.bytes(value.to_raw().to_le_bytes().get(..size_of::<T>()).unwrap_or_default());
    }

    fn row<T: Real>(&mut self, tag: [u8; 4], row: &Row<T>) {
        let flags = [row.free, row.broken, row.redundant, row.disabled, row.valid];
        let flags = flags.into_iter().fold(0, |bits, flag| bits << 1 | u8::from(flag));
        let (code, first, second) = match row.kind {
            Kind::Bilateral => (0, T::ZERO, T::ZERO),
            Kind::Unilateral => (1, T::ZERO, T::ZERO),
            Kind::Boxed { low, high } => (2, low, high),
            Kind::ContactNormal => (3, T::ZERO, T::ZERO),
            Kind::Cone(coefficient) => (4, coefficient, T::ZERO),
            Kind::Pyramid(coefficient) => (5, coefficient, T::ZERO),
            Kind::Rolling(coefficient) => (6, coefficient, T::ZERO),
            Kind::Spinning(coefficient) => (7, coefficient, T::ZERO),
        };
        self.bytes(&tag);
        self.bytes(&VERSION.to_le_bytes());
        self.bytes(&[size_of::<T>() as u8, flags, code]);
        let Row { bias, softness, impulse, residual, inverse_effective_mass, .. } = *row;
        for value in [first, second, bias, softness, impulse, residual, inverse_effective_mass] {
            self.real(value);
        }
    }
}

struct Reader<'a> {
    bytes: &'a [u8],
    read: usize,
    /// Whether the record's reals have eight bytes.
    wide: bool,
}

impl Reader<'_> {
    fn array<const N: usize>(&mut self) -> Result<[u8; N], ArchiveError> {
        self.read += N;
        let (front, rest) =
            self.bytes.split_first_chunk().ok_or(ArchiveError::TooShort { needed: self.read })?;
        self.bytes = rest;
        Ok(*front)
    }

    fn count(&mut self) -> Result<u32, ArchiveError> {
        self.array().map(u32::from_le_bytes)
    }

    fn real<T: Real>(&mut self) -> Result<T, ArchiveError> {
        Ok(if T::BITS == 32 {
            T::from_raw(self.count()?.into())
        } else if self.wide {
            T::from_raw(u64::from_le_bytes(self.array()?))
        } else {
            T::of(f32::from_bits(self.count()?).into())
        })
    }

    fn row<T: Real>(&mut self, tag: [u8; 4]) -> Result<Row<T>, ArchiveError> {
        if self.array()? != tag {
            return Err(ArchiveError::WrongType);
        }
        match u16::from_le_bytes(self.array()?) {
            VERSION => {}
            other => return Err(ArchiveError::Version(other)),
        }
        let [width, flags, code] = self.array()?;
        self.wide = match width {
            4 => false,
            8 if T::BITS == 64 => true,
            8 => return Err(ArchiveError::Precision),
            _ => return Err(ArchiveError::Corrupt("precision")),
        };
        if flags >> 5 != 0 {
            return Err(ArchiveError::Corrupt("flags"));
        }
        let (first, second) = (self.real()?, self.real()?);
        Ok(Row {
            kind: match code {
                0 => Kind::Bilateral,
                1 => Kind::Unilateral,
                2 => Kind::Boxed { low: first, high: second },
                3 => Kind::ContactNormal,
                4 => Kind::Cone(first),
                5 => Kind::Pyramid(first),
                6 => Kind::Rolling(first),
                7 => Kind::Spinning(first),
                _ => return Err(ArchiveError::Corrupt("kind")),
            },
            bias: self.real()?,
            softness: self.real()?,
            impulse: self.real()?,
            residual: self.real()?,
            inverse_effective_mass: self.real()?,
            valid: flags & 1 != 0,
            disabled: flags & 2 != 0,
            redundant: flags & 4 != 0,
            broken: flags & 8 != 0,
            free: flags & 16 != 0,
        })
    }

    fn end<T: Real>(&mut self, jacobian: &mut [T], keep: bool) -> Result<Block, ArchiveError> {
        let block = Block { index: self.count()?, generation: self.count()? };
        let (saved, given) = (self.count()? as usize, jacobian.len());
        if saved != given {
            return Err(ArchiveError::Width { saved, given });
        }
        for entry in jacobian {
            let value = self.real()?;
            if keep {
                *entry = value;
            }
        }
        Ok(block)
    }
}
