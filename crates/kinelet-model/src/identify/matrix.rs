//! Symmetric matrices of any size, and their Cholesky factors.

use std::ops::{Index, IndexMut};

/// Only the lower triangle is stored, row by row, so `[(i, j)]` and `[(j, i)]` are one entry.
#[derive(Clone, Debug)]
pub(super) struct Symmetric {
    order: usize,
    lower: Vec<f64>,
}

/// The lower triangular `L` of `A = L Lᵀ`.
pub(super) struct Cholesky(Symmetric);

pub(super) fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// `sum += scale · values`.
pub(super) fn add_scaled(sum: &mut [f64], scale: f64, values: &[f64]) {
    sum.iter_mut().zip(values).for_each(|(sum, value)| *sum += scale * value);
}

/// Where a row starts.
fn start(row: usize) -> usize {
    row * (row + 1) / 2
}

impl Symmetric {
    pub(super) fn zeros(order: usize) -> Self {
        Self { order, lower: vec![0.0; start(order)] }
    }

    /// `A += weight · row rowᵀ`.
    pub(super) fn add_outer(&mut self, weight: f64, row: &[f64]) {
        for (i, value) in row.iter().enumerate().filter(|(_, value)| **value != 0.0) {
            add_scaled(&mut self.lower[start(i)..start(i + 1)], weight * value, row);
        }
    }

    /// Adds `part`, whose rows and columns are those at `indices` here.
    pub(super) fn add_at(&mut self, indices: &[usize], part: &Self) {
        for (i, &row) in indices.iter().enumerate() {
            part.row(i).iter().zip(indices).for_each(|(x, &column)| self[(row, column)] += x);
        }
    }

    /// `A x`.
    pub(super) fn times(&self, x: &[f64]) -> Vec<f64> {
        let mut product = vec![0.0; self.order];
        for i in 0..self.order {
            product[i] = dot(self.row(i), x);
            add_scaled(&mut product[..i], x[i], self.row(i));
        }
        product
    }

    /// `None` unless it is positive definite.
    pub(super) fn cholesky(mut self) -> Option<Cholesky> {
        for i in 0..self.order {
            for j in 0..=i {
                let rest = self[(i, j)] - dot(&self.row(i)[..j], self.row(j));
                self[(i, j)] = match j < i {
                    true => rest / self[(j, j)],
                    false => (rest > 0.0).then(|| rest.sqrt())?,
                };
            }
        }
        Some(Cholesky(self))
    }

    /// Up to the diagonal.
    fn row(&self, i: usize) -> &[f64] {
        &self.lower[start(i)..start(i + 1)]
    }
}

impl Index<(usize, usize)> for Symmetric {
    type Output = f64;

    fn index(&self, (i, j): (usize, usize)) -> &f64 {
        &self.lower[start(i.max(j)) + i.min(j)]
    }
}

impl IndexMut<(usize, usize)> for Symmetric {
    fn index_mut(&mut self, (i, j): (usize, usize)) -> &mut f64 {
        &mut self.lower[start(i.max(j)) + i.min(j)]
    }
}

impl Cholesky {
    /// `A⁻¹ b`.
    pub(super) fn solve(&self, b: &[f64]) -> Vec<f64> {
        let mut x = self.forward(b);
        for i in (0..x.len()).rev() {
            x[i] /= self.0[(i, i)];
            let found = x[i];
            add_scaled(&mut x[..i], -found, self.0.row(i));
        }
        x
    }

    /// `bᵀ A⁻¹ b`.
    pub(super) fn inverse_form(&self, b: &[f64]) -> f64 {
        let half = self.forward(b);
        dot(&half, &half)
    }

    /// The diagonal of `A⁻¹`.
    pub(super) fn inverse_diagonal(&self) -> Vec<f64> {
        let unit = |i| Vec::from_iter((0..self.0.order).map(|k| f64::from(k == i)));
        (0..self.0.order).map(|i| self.inverse_form(&unit(i))).collect()
    }

    /// `ln det A`.
    pub(super) fn log_determinant(&self) -> f64 {
        (0..self.0.order).map(|i| 2.0 * self.0[(i, i)].ln()).sum()
    }

    /// `L⁻¹ b`.
    fn forward(&self, b: &[f64]) -> Vec<f64> {
        let mut x = b.to_vec();
        for i in 0..x.len() {
            x[i] = (x[i] - dot(&x[..i], self.0.row(i))) / self.0[(i, i)];
        }
        x
    }
}
