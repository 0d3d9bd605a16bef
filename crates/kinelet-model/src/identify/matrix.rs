//! Symmetric matrices of any size, and their Cholesky factors.

use kinelet_math::envelope::{self, packed};
use std::ops::{Index, IndexMut};

/// Only the lower triangle is stored, row by row, so `[(i, j)]` and `[(j, i)]` are one entry.
#[derive(Clone, Debug)]
pub(super) struct Symmetric {
    order: usize,
    lower: Vec<f64>,
}

/// The lower triangular `L` of `A = L Lᵀ`, with its diagonal inverted.
pub(super) struct Cholesky(Symmetric);

pub(super) fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// `sum += scale · values`.
pub(super) fn add_scaled(sum: &mut [f64], scale: f64, values: &[f64]) {
    sum.iter_mut().zip(values).for_each(|(sum, value)| *sum += scale * value);
}

impl Symmetric {
    pub(super) fn zeros(order: usize) -> Self {
        Self { order, lower: vec![0.0; packed(order).start] }
    }

    /// `A += weight · row rowᵀ`.
    pub(super) fn add_outer(&mut self, weight: f64, row: &[f64]) {
        for (i, value) in row.iter().enumerate().filter(|(_, value)| **value != 0.0) {
            add_scaled(&mut self.lower[packed(i)], weight * value, row);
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
        let accept = |pivot: f64, _| (pivot > 0.0).then_some(pivot);
        envelope::factor(&mut self.lower, self.order, packed, accept).ok()?;
        Some(Cholesky(self))
    }

    /// Up to the diagonal.
    fn row(&self, i: usize) -> &[f64] {
        &self.lower[packed(i)]
    }
}

impl Index<(usize, usize)> for Symmetric {
    type Output = f64;

    fn index(&self, (i, j): (usize, usize)) -> &f64 {
        &self.lower[packed(i.max(j)).start + i.min(j)]
    }
}

impl IndexMut<(usize, usize)> for Symmetric {
    fn index_mut(&mut self, (i, j): (usize, usize)) -> &mut f64 {
        &mut self.lower[packed(i.max(j)).start + i.min(j)]
    }
}

impl Cholesky {
    /// `A⁻¹ b`.
    pub(super) fn solve(&self, b: &[f64]) -> Vec<f64> {
        let mut x = b.to_vec();
        envelope::solve(&self.0.lower, packed, &mut x);
        x
    }

    /// `bᵀ A⁻¹ b`.
    pub(super) fn inverse_form(&self, b: &[f64]) -> f64 {
        let mut half = b.to_vec();
        envelope::solve_lower(&self.0.lower, packed, &mut half);
        dot(&half, &half)
    }

    /// The diagonal of `A⁻¹`.
    pub(super) fn inverse_diagonal(&self) -> Vec<f64> {
        let unit = |i| Vec::from_iter((0..self.0.order).map(|k| f64::from(k == i)));
        (0..self.0.order).map(|i| self.inverse_form(&unit(i))).collect()
    }

    /// `ln det A`.
    pub(super) fn log_determinant(&self) -> f64 {
        (0..self.0.order).map(|i| -2.0 * self.0[(i, i)].ln()).sum()
    }
}
