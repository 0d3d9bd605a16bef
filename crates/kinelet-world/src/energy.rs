//! The energy of a whole world.

use kinelet_math::Real;

use crate::World;

impl<T: Real> World<'_, T> {
    /// The kinetic energy, J, of everything that forces move.
    pub fn kinetic_energy(&self) -> T {
        let robots = self.robots.energy(&self.gravity).0;
        self.bodies().fold(robots, |sum, (_, body)| sum + body.kinetic_energy())
    }

    /// The potential energy, J, of gravity (zero at the origin) and of the world's springs.
    pub fn potential_energy(&self) -> T {
        let mut energy = self.robots.energy(&self.gravity).1;
        for (_, body) in self.bodies.iter() {
            if body.is_dynamic() && body.feels_gravity {
                energy -= body.inertia.given.mass() * self.gravity.dot(&body.now.position);
            }
        }
        self.springs().fold(energy, |sum, (_, spring)| sum + spring.energy())
    }
}
