use super::staged::{call, chain, real, vector};
use super::{Builder, Stop, refused};
use kinelet_math::{Real, Wrench};
use kinelet_world::{ConstantForce, SpringDef};

impl<T: Real> Builder<'_, T> {
    pub(super) fn add_springs(&mut self) -> Result<(), Stop> {
        let scene = self.scene;
        for spring in &scene.springs {
            self.listing.heading("Spring", &spring.name);
            let [a, b] = spring.ends.map(|end| self.end(end));
            let [at_a, at_b] = spring.points.map(vector);
            let definition = chain!(
                call!(SpringDef::new(a, at_a, b, at_b, real(spring.stiffness))),
                damping: spring.damping.map(real),
                rest_length: spring.rest_length.map(real),
            );
            let (definition, world) = (self.listing.bind("spring", definition), &mut self.world);
            let added = call!(world.add_spring(definition.borrow())).question();
            let added = added.map_err(refused(scene, &spring.place))?;
            self.springs.push(self.listing.keep("spring", &spring.name, added));
        }
        Ok(())
    }

    pub(super) fn add_forces(&mut self) {
        for force in &self.scene.forces {
            let name = &self.scene.bodies[force.body].name;
            self.listing.heading("Force on", name);
            let wrench = call!(Wrench::new(vector(force.force), vector(force.torque)));
            let wrench = self.listing.bind("wrench", wrench);
            let element = chain!(
                call!(ConstantForce::new(self.end(Some(force.body)), wrench)),
                at: force.at.map(vector),
            );
            self.forces.push(self.listing.keep("force", name, element));
        }
    }
}
