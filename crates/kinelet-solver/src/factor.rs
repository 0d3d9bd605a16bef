//! A Cholesky factor whose rows can come and go.

use kinelet_math::{Real, sqrt};

use crate::slice::{add_scaled, at, copy, dot, part, part_mut, put};

/// The entries in a triangle with this many rows, which is also where the next row starts.
pub(crate) const fn triangle(rows: usize) -> usize {
    match rows.checked_mul(rows.saturating_add(1)) {
        Some(twice) => twice / 2,
        None => usize::MAX,
    }
}

/// `L` in `A = L Lᵀ`, packed by rows.
pub(crate) struct Factor<'a, T> {
    entries: &'a mut [T],
    len: usize,
}

impl<'a, T: Real> Factor<'a, T> {
    pub(crate) fn new(entries: &'a mut [T]) -> Self {
        Self { entries, len: 0 }
    }

    pub(crate) fn len(&self) -> usize {
        self.len
    }

    /// A row's entries left of the diagonal, and the diagonal.
    fn row(&self, row: usize) -> (&[T], T) {
        let start = row.wrapping_mul(row + 1) / 2;
        (part(self.entries, start, row), at(self.entries, start + row))
    }

    /// `v ← L⁻¹ v`, giving `|v|²`. For a new column of `A`, the diagonal less that is its pivot.
    pub(crate) fn forward(&self, v: &mut [T]) -> T {
        let mut square = T::ZERO;
        for row in 0..self.len {
            let (left, diagonal) = self.row(row);
            let value = (at(v, row) - dot(left, v)) / diagonal;
            put(v, row, value);
            square += value * value;
        }
        square
    }

    /// `v ← L⁻ᵀ v`.
    pub(crate) fn backward(&self, v: &mut [T]) {
        for row in (0..self.len).rev() {
            let (left, diagonal) = self.row(row);
            let value = at(v, row) / diagonal;
            put(v, row, value);
            add_scaled(v, left, -value);
        }
    }

    /// Adds a row, from the result of [`forward`](Self::forward) and its positive pivot.
    pub(crate) fn push(&mut self, reduced: &[T], pivot: T) {
        let start = triangle(self.len);
        copy(part_mut(self.entries, start, self.len), reduced);
        put(self.entries, start + self.len, sqrt(pivot));
        self.len += 1;
    }

    /// Drops a row and column of `A`. Each later row of `L` is then one entry too long, and a
    /// rotation of two columns clears that entry.
    pub(crate) fn remove(&mut self, gone: usize) {
        for row in gone + 1..self.len {
            let (left, b) = self.row(row);
            let a = at(left, row - 1);
            let size = sqrt(a * a + b * b);
            let (cos, sin) = (a / size, b / size);
            for below in row..self.len {
                if let [p, q] = part_mut(self.entries, triangle(below) + row - 1, 2) {
                    (*p, *q) = (cos * *p + sin * *q, cos * *q - sin * *p);
                }
            }
            for column in 0..row {
                let value = at(self.entries, triangle(row) + column);
                put(self.entries, triangle(row - 1) + column, value);
            }
        }
        self.len = self.len.saturating_sub(1);
    }
}
