//! A borrowed matrix of any size and layout.

use kinelet_math::nalgebra::SMatrix;
use kinelet_math::{Real, all_finite};

use super::QpError;

/// A borrowed matrix: an array of rows, one of nalgebra's, a slice, or a diagonal.
///
/// Calls that take one take a reference to either of the first two as it is.
#[derive(Clone, Copy, Debug)]
pub struct MatrixView<'a, T> {
    data: &'a [T],
    shape: [usize; 2],
    layout: Layout,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Layout {
    Rows,
    Columns,
    Diagonal,
}

impl<'a, T: Real> MatrixView<'a, T> {
    /// No rows.
    pub const EMPTY: Self = Self::from_rows(&[], 0, 0);

    /// From its entries, row by row.
    pub const fn from_rows(data: &'a [T], rows: usize, columns: usize) -> Self {
        Self { data, shape: [rows, columns], layout: Layout::Rows }
    }

    /// The square matrix with these entries on its diagonal.
    pub const fn diagonal(entries: &'a [T]) -> Self {
        Self { data: entries, shape: [entries.len(); 2], layout: Layout::Diagonal }
    }

    /// The same entries, with rows and columns exchanged.
    #[must_use]
    pub const fn transposed(self) -> Self {
        let layout = match self.layout {
            Layout::Rows => Layout::Columns,
            Layout::Columns => Layout::Rows,
            Layout::Diagonal => Layout::Diagonal,
        };
        Self { data: self.data, shape: [self.shape[1], self.shape[0]], layout }
    }

    /// The number of rows.
    pub const fn rows(&self) -> usize {
        self.shape[0]
    }

    /// The number of columns.
    pub const fn columns(&self) -> usize {
        self.shape[1]
    }

    /// An entry; 0 outside the matrix.
    #[inline]
    pub fn get(&self, row: usize, column: usize) -> T {
        let index = match self.layout {
            _ if row >= self.rows() || column >= self.columns() => return T::ZERO,
            Layout::Rows => row.wrapping_mul(self.columns()).wrapping_add(column),
            Layout::Columns => column.wrapping_mul(self.rows()).wrapping_add(row),
            Layout::Diagonal if row == column => row,
            Layout::Diagonal => return T::ZERO,
        };
        self.data.get(index).copied().unwrap_or(T::ZERO)
    }

    /// An entry of `(M + Mᵀ) / 2`, which is all of `M` that counts in a quadratic form.
    pub fn symmetric(&self, row: usize, column: usize) -> T {
        (self.get(row, column) + self.get(column, row)) * T::HALF
    }

    /// Writes the entries to `out`, row by row.
    pub fn copy_to(&self, out: &mut [T]) {
        for (i, row) in super::dense::rows_mut(out, self.columns()).enumerate() {
            row.iter_mut().enumerate().for_each(|(j, value)| *value = self.get(i, j));
        }
    }

    /// A copy as one of nalgebra's, if it has that size.
    pub fn to_matrix<const R: usize, const C: usize>(&self) -> Option<SMatrix<T, R, C>> {
        let column = |j| core::array::from_fn(|i| self.get(i, j));
        (self.shape == [R, C]).then(|| core::array::from_fn::<[T; R], C, _>(column).into())
    }

    /// Refuses, under this `name`, a matrix of another size or with an entry that is not finite.
    pub fn check(&self, name: &'static str, rows: usize, columns: usize) -> Result<(), QpError> {
        if self.shape != [rows, columns] && (rows != 0 || self.rows() != 0) {
            return Err(QpError::Shape { of: name, needed: [rows, columns], given: self.shape });
        }
        if self.layout != Layout::Diagonal {
            QpError::check_length(name, self.data, rows.saturating_mul(columns))?;
        }
        QpError::require(all_finite(self.data), name, "finite")
    }
}

impl<'a, T: Real, const R: usize, const C: usize> From<&'a [[T; C]; R]> for MatrixView<'a, T> {
    fn from(rows: &'a [[T; C]; R]) -> Self {
        Self::from_rows(rows.as_flattened(), R, C)
    }
}

impl<'a, T: Real, const R: usize, const C: usize> From<&'a SMatrix<T, R, C>> for MatrixView<'a, T> {
    fn from(matrix: &'a SMatrix<T, R, C>) -> Self {
        Self::from(&matrix.data.0).transposed()
    }
}
