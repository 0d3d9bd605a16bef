//! The energy of a whole world, and a limit on it.

use kinelet_math::Real;

use crate::error::require;
use crate::{Error, Fault, World};

/// The most energy that a world may have, J, and [`World::check_energy`]. Setting a limit links that.
pub(crate) type EnergyLimit<'m, T> = (T, fn(&World<'m, T>, T) -> Result<(), Fault>);

impl<T: Real> World<'_, T> {
    /// The kinetic energy, J, of everything that forces move.
    pub fn kinetic_energy(&self) -> T {
        let robots = self.mechanisms.robots.energy(&self.mechanisms.forest, &self.gravity).0;
        self.bodies().fold(robots, |sum, (_, body)| sum + body.kinetic_energy())
    }

    /// The potential energy, J, of gravity (zero at the origin) and of springs, those of robots'
    /// joints included.
    pub fn potential_energy(&self) -> T {
        let mut energy = self.mechanisms.robots.energy(&self.mechanisms.forest, &self.gravity).1;
        for (_, body) in self.bodies.iter() {
            if body.is_dynamic() && body.feels_gravity {
                energy -= body.inertia.given.mass() * self.gravity.dot(&body.now.position);
            }
        }
        self.springs().fold(energy, |sum, (_, spring)| sum + spring.energy())
    }

    /// The most kinetic plus potential energy, J, that a step may leave. It starts as infinity.
    pub fn energy_limit(&self) -> T {
        self.energy_limit.map_or(T::INFINITY, |(limit, _)| limit)
    }

    /// Sets [`energy_limit`](Self::energy_limit), until it is changed. A step that would pass it is a
    /// [`Fault::Energy`], whether the energy came from a motor, an input or the solver's own error.
    /// That holds even if the energy is falling, so raise the limit before you clear such a fault.
    /// What lent components store, such as a `DcMotor`'s rotor, is not counted, and linearisation
    /// ignores the limit.
    ///
    /// While it is finite, each step also sums the energy. Potential energy is zero at the origin, so
    /// start from the world's own figures:
    ///
    /// ```
    /// # use kinelet_state::Word;
    /// # use kinelet_world::{Capacity, World};
    /// # let mut memory = vec![Word::UNINIT; Capacity::new().words::<f32>()];
    /// # let mut world = World::<f32>::new(&mut memory, Capacity::new())?;
    /// let spare = 0.5;
    /// world.set_energy_limit(world.kinetic_energy() + world.potential_energy() + spare)?;
    /// # Ok::<(), kinelet_world::Error>(())
    /// ```
    pub fn set_energy_limit(&mut self, limit: T) -> Result<(), Error> {
        require(limit > -T::INFINITY, "energy_limit", "be a number, or infinity for none")?;
        self.energy_limit = (limit < T::INFINITY).then_some((limit, Self::check_energy));
        Ok(())
    }

    fn check_energy(&self, limit: T) -> Result<(), Fault> {
        let energy = self.kinetic_energy() + self.potential_energy();
        if energy <= limit {
            return Ok(());
        }
        let [energy, limit] = [energy, limit].map(|joules| joules.as_f64() as f32);
        Err(Fault::Energy { energy, limit })
    }
}
