//! The centroidal momentum matrix.

use kinelet_math::{Real, Vector3, Wrench, mul};

use crate::derivatives::Direction;
use crate::{Loads, Robot, RobotError};

impl<T: Real> Robot<'_, T> {
    /// The centroidal momentum matrix, and the centre of mass (m). Column `i` is the
    /// [`centroidal_momentum`](crate::Kinematics::centroidal_momentum) for a unit of `v[i]`.
    #[doc(alias = "ccrba")]
    pub fn centroidal_momentum_matrix(
        &mut self,
        loads: &Loads<'_, T>,
        q: &[T],
        columns: &mut [Wrench<T>],
    ) -> Result<Vector3<T>, RobotError> {
        RobotError::check_length("columns", columns, self.model().velocities())?;
        let mut tree = self.tree();
        tree.place(q)?;
        tree.locate();
        tree.start_composites(loads)?;
        let (mut mass, mut moment) = (T::ZERO, Vector3::zeros());
        for own in tree.work.iter() {
            mass += own.composite.mass;
            moment += mul(&own.location.axes, &own.composite.moment)
                + own.location.origin * own.composite.mass;
        }
        let center = if mass > T::ZERO { moment / mass } else { moment };

        // Each axis moves all that it carries as one rigid body.
        columns.fill(Wrench::ZERO);
        for (index, body) in tree.model.bodies().iter().enumerate().rev() {
            let Some(own) = tree.work.get(index) else { break };
            let (axes, arm) = (&own.location.axes, center - own.location.origin);
            for (k, column) in
                columns.iter_mut().skip(body.velocity).take(body.freedom.velocities()).enumerate()
            {
                let Wrench { force, torque } = Direction::of(body, k).momentum(&own.composite);
                *column += Wrench::new(mul(axes, &force), mul(axes, &torque)).shifted(&arm);
            }
            if let Ok([own, parent]) = tree.work.get_disjoint_mut([index, body.parent]) {
                parent.composite = parent.composite + own.placement.inertia_up(&own.composite);
            }
        }
        if columns.iter().all(Wrench::is_finite) { Ok(center) } else { Err(RobotError::NotFinite) }
    }
}
