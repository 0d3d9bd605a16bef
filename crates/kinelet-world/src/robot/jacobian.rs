//! What each entry of a robot's `v` does to its bodies, and the energy that follows, outside the step.

use kinelet_math::{Real, Twist, Vector3, Wrench};

use super::{Robot, Robots};
use crate::body::{Body, zero};
use crate::forest::Forest;

impl<T: Real> Robot<'_, T> {
    /// Calls `visit` with each entry of `v` that moves a node, as its index among all robots', and the
    /// twist that a unit of it gives that node's origin.
    fn visit_columns(
        &self,
        forest: &Forest<'_, T>,
        mut index: u32,
        visit: &mut dyn FnMut(usize, Twist<T>),
    ) -> Option<()> {
        let origin = forest.node(index)?.frame;
        loop {
            let (node, _, axes) = forest.joint(index)?;
            let body = self.model?.bodies().get(index.checked_sub(self.nodes.start)? as usize)?;
            for ((k, axis), freedom) in axes.iter().enumerate().zip(body.velocities()) {
                let own = Vector3::from(node.axes.data.0[k % 3]);
                let along =
                    if node.turns_freely { own } else { axis.direction * body.multiplier() };
                let unit =
                    if axis.turns { Twist::new(zero(), along) } else { Twist::new(along, zero()) };
                visit(
                    self.freedoms.start as usize + freedom,
                    unit.shifted(&node.frame.offset_to(&origin)),
                );
            }
            index = forest.segment(index)?.parent;
        }
    }
}

impl<T: Real> Robots<'_, T> {
    /// `Jᵀ f`: calls `visit` with the index among all robots' freedoms, and the generalised force, of a
    /// load on a link.
    pub(crate) fn spread(
        &self,
        forest: &Forest<'_, T>,
        body: &Body<T>,
        load: &Wrench<T>,
        mut visit: impl FnMut(usize, T),
    ) {
        if let Some((robot, node)) =
            self.robots.get(body.link.robot as usize).zip(forest.node(body.node))
        {
            let load = load.shifted(&-node.lever(body));
            robot.visit_columns(forest, body.node, &mut |freedom, twist| {
                visit(freedom, load.power(&twist))
            });
        }
    }

    /// `vᵀ M v`, where `v` has an entry for every robot's freedoms.
    pub(crate) fn mass_form(&self, forest: &Forest<'_, T>, v: &[T]) -> T {
        let mut sum = T::ZERO;
        for robot in self.robots.iter() {
            for (coordinate, v) in robot.coordinates().iter().zip(robot.freedoms.of(v)) {
                sum += coordinate.rotor_inertia() * *v * *v;
            }
            for (index, node) in (robot.nodes.start..).zip(robot.nodes.of(forest.nodes())) {
                let mut twist = Twist::ZERO;
                robot.visit_columns(forest, index, &mut |at, unit| {
                    twist += unit * v.get(at).copied().unwrap_or(T::ZERO)
                });
                sum += node.inertia.rotated(&node.axes).times(&twist).power(&twist);
            }
        }
        sum
    }

    /// The kinetic energy of all robots, and the potential energy of their weight and their springs.
    pub(crate) fn energy(&self, forest: &Forest<'_, T>, gravity: &Vector3<T>) -> (T, T) {
        let (mut twice, mut potential) = (T::ZERO, T::ZERO);
        for robot in self.robots.iter() {
            for (freedom, coordinate) in
                robot.freedoms.of(&self.freedoms).iter().zip(robot.coordinates())
            {
                twice += coordinate.rotor_inertia() * freedom.velocity * freedom.velocity;
                if let Some(own) =
                    forest.coordinate(freedom.axis).filter(|_| coordinate.stiffness() > T::ZERO)
                {
                    let stretch = own.position - coordinate.rest_position();
                    potential += T::HALF * coordinate.stiffness() * stretch * stretch;
                }
            }
            for node in robot.nodes.of(forest.nodes()) {
                let inertia = node.inertia.rotated(&node.axes);
                let [mass, x, y, z, ..] = inertia.parameters();
                twice += inertia.times(&node.frame.velocity).power(&node.frame.velocity);
                potential -= gravity.dot(&(Vector3::new(x, y, z) + node.frame.position * mass));
            }
        }
        (twice * T::HALF, potential)
    }
}
