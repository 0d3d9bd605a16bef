//! Jacobians in world axes, and their transposes applied to a wrench.

use kinelet_math::{Real, Twist, Vector3, Wrench};

use super::Tree;
use crate::Freedom;
use crate::configuration::add_at;
use crate::spatial::cross;

impl<T: Real> Tree<'_, T> {
    /// Calls `visit` with the index and the column of each joint freedom that moves the world
    /// `point` of `body`, which must be located. An index recurs if a joint mimics another.
    #[inline(always)]
    fn for_each_column(
        &self,
        body: usize,
        point: &Vector3<T>,
        mut visit: impl FnMut(usize, Twist<T>),
    ) {
        let mut i = body;
        while let (Some(body), Some(work)) = (self.model.bodies().get(i), self.work.get(i)) {
            let (axes, arm) = (&work.location.axes.data.0, point - work.location.origin);
            let slide = |axis: Vector3<T>| Twist::new(axis, Vector3::zeros());
            let turn = |axis: Vector3<T>| Twist::new(cross(&axis, &arm), axis);
            let z = Vector3::from(axes[2]) * body.multiplier;
            match body.freedom {
                Freedom::Hinge => visit(body.velocity, turn(z)),
                Freedom::Slider => visit(body.velocity, slide(z)),
                Freedom::Ball => {
                    (0..3).for_each(|k| visit(body.velocity + k, turn(axes[k].into())))
                }
                Freedom::Floating => {
                    for k in 0..3 {
                        visit(body.velocity + k, slide(axes[k].into()));
                        visit(body.velocity + k + 3, turn(axes[k].into()));
                    }
                }
            }
            i = body.parent;
        }
    }

    pub(crate) fn jacobian(&self, body: usize, point: &Vector3<T>, columns: &mut [Twist<T>]) {
        columns.fill(Twist::ZERO);
        self.for_each_column(body, point, |index, column| {
            if let Some(sum) = columns.get_mut(index) {
                *sum += column;
            }
        });
    }

    /// `tau += Jᵀ wrench`.
    pub(crate) fn add_wrench(
        &self,
        body: usize,
        point: &Vector3<T>,
        wrench: &Wrench<T>,
        tau: &mut [T],
    ) {
        self.for_each_column(body, point, |index, column| {
            add_at(tau, index, wrench.power(&column))
        });
    }
}
