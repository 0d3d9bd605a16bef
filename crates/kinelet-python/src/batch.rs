//! One call for each sample along the leading axes of some arrays.

use crate::array::{Array, show};
use crate::error::refused;
use kinelet_math::Real;
use pyo3::exceptions::PyMemoryError;
use pyo3::prelude::*;
use std::array::from_fn;
use std::fmt::Display;
use std::iter::repeat_n;

/// From this many samples on, other threads run meanwhile, and Ctrl-C is heard between such runs.
const RUN: [usize; 2] = [16, 1 << 14];

/// An argument's name, its array, and the shape of one sample.
pub(crate) type Input<'a> = (&'a str, &'a Array, &'a [usize]);

/// Calls `call` with a sample of each input, to fill a sample of each of these `shapes`. An input
/// with no leading axes serves every sample.
pub(crate) fn map<T: Real, E: Display, const N: usize, const M: usize>(
    py: Python<'_>,
    inputs: [Input<'_>; N],
    shapes: [&[usize]; M],
    mut call: impl FnMut([&[T]; N], [&mut [T]; M]) -> Result<(), E> + Send,
) -> PyResult<[Array; M]> {
    let leading = leading_axes(&inputs)?;
    let count = leading.iter().product::<usize>();
    let size = |shape: &[usize]| shape.iter().product::<usize>();
    let (given, made) = (inputs.map(|(.., shape)| size(shape)), shapes.map(size));
    // One allocation, and not `vec!`'s zeroed one, which is slower. A short call would spend a
    // sixth of its time on a block for each sample.
    let mut scratch = Vec::from_iter(repeat_n(T::ZERO, given.iter().chain(&made).sum()));
    let mut rest = &mut scratch[..];
    let mut take = |size| rest.split_off_mut(..size).expect("the sizes were summed");
    let (mut given, mut made) = (given.map(&mut take), made.map(&mut take));
    let mut outputs =
        from_fn(|k| Array { shape: [leading, shapes[k]].concat(), values: Vec::new() });
    for (output, sample) in outputs.iter_mut().zip(&made) {
        let room = output.values.try_reserve_exact(count.saturating_mul(sample.len()));
        room.map_err(|error| PyMemoryError::new_err(error.to_string()))?;
    }
    let mut sample = |index: usize| {
        for (sample, (_, array, _)) in given.iter_mut().zip(inputs) {
            let start = if array.values.len() > sample.len() { index * sample.len() } else { 0 };
            sample.iter_mut().zip(&array.values[start..]).for_each(|(to, &x)| *to = T::of(x));
        }
        call(given.each_ref().map(|it| &it[..]), made.each_mut().map(|it| &mut it[..])).map_err(
            |error| match leading {
                [] => refused(error),
                _ => refused(format!("sample {index}: {error}")),
            },
        )?;
        for (output, sample) in outputs.iter_mut().zip(&made) {
            output.values.extend(sample.iter().map(|value| value.as_f64()));
        }
        PyResult::Ok(())
    };
    let [shortest, longest] = RUN;
    if count < shortest {
        (0..count).try_for_each(sample)?;
    } else {
        for first in (0..count).step_by(longest) {
            py.detach(|| (first..count.min(first + longest)).try_for_each(&mut sample))?;
            py.check_signals()?;
        }
    }
    Ok(outputs)
}

fn leading_axes<'a>(inputs: &[Input<'a>]) -> PyResult<&'a [usize]> {
    let mut leading: &[usize] = &[];
    for &(name, array, sample) in inputs {
        let lone_number = array.shape.is_empty() && sample == [1];
        match array.shape.strip_suffix(sample) {
            _ if lone_number => {}
            Some([]) => {}
            Some(own) if leading.is_empty() || own == leading => leading = own,
            _ if leading.is_empty() => {
                let wanted = format!("{}, after any axes of a batch", show(sample));
                return Err(array.misshapen(name, &wanted));
            }
            _ => {
                let wanted = format!("{} or {}", show(sample), show(&[leading, sample].concat()));
                return Err(array.misshapen(name, &wanted));
            }
        }
    }
    Ok(leading)
}
