use super::listing::Listing;
use super::staged::{Staged, call, chain, real, vector};
use super::{Builder, Stop, mistake, refused};
use crate::scene::body::{Amount, Body, Kind, Mass};
use crate::scene::shape;
use kinelet_math::{Matrix3, Real, rotation};
use kinelet_shape::{MassProperties, Shape, ShapeError};
use kinelet_world::{BodyDef, BodyHandle};

impl<T: Real> Builder<'_, T> {
    pub(super) fn add_bodies(&mut self) -> Result<(), Stop> {
        let scene = self.scene;
        for (index, body) in scene.bodies.iter().enumerate() {
            self.listing.heading("Body", &body.name);
            if let (Some(shape), None) = (&body.shape, &body.mass) {
                // Nothing weighs it, but a mistake in it is still reported.
                self.shapes_in_f64.make(shape, &mut Listing::default())?;
            }
            let added = match body.kind {
                Kind::Link { robot, frame, .. } => self.add_link(body, robot, frame)?,
                _ => self.add_body(body)?,
            };
            self.bodies.push(self.listing.keep("body", &body.name, added));
            self.add_collider(index, body)?;
        }
        Ok(())
    }

    fn add_body(&mut self, body: &Body) -> Result<Staged<BodyHandle>, Stop> {
        let start = match &body.mass {
            Some(mass) => {
                let mass = self.mass(body, mass)?;
                call!(BodyDef::dynamic(mass))
            }
            None if body.kind == Kind::Kinematic => call!(BodyDef::kinematic()),
            None => call!(BodyDef::fixed()),
        };
        let definition = chain!(
            start,
            position: body.frame.position.map(vector),
            rotation: body.frame.rpy.map(|rpy| call!(rotation::from_rpy(vector(rpy)))),
            velocity: body.velocity.map(vector),
            angular_velocity: body.angular_velocity.map(vector),
            linear_damping: body.linear_damping.map(real),
            angular_damping: body.angular_damping.map(real),
        );
        let (definition, world) = (self.listing.bind("body", definition), &mut self.world);
        let added = call!(world.add_body(definition.borrow())).question();
        added.map_err(refused(self.scene, &body.place))
    }

    fn mass(&mut self, body: &Body, mass: &Mass) -> Result<Staged<MassProperties<T>>, Stop> {
        let properties = match &body.shape {
            Some(shape)
                if mass.inertia.is_none()
                    && !matches!(shape.kind, shape::Kind::Mesh(_))
                    && !shape.is_simplified() =>
            {
                let shape = self.shapes.make(shape, &mut self.listing)?;
                let shape = self.listing.bind("shape", shape);
                filled(&shape, mass)
            }
            // Found here in `f64`, so that a chip need not hold a mesh only to weigh it.
            shape => {
                let make = |shape| self.shapes_in_f64.make(shape, &mut Listing::default());
                let shape = shape.as_ref().map(make).transpose()?;
                numbers(shape, mass).and_then(outright)
            }
        };
        Ok(self.listing.bind("mass", properties.map_err(mistake(self.scene, &mass.place))?))
    }
}

fn filled<T: Real>(
    shape: &Staged<Shape<'_, T>>,
    mass: &Mass,
) -> Result<Staged<MassProperties<T>>, ShapeError> {
    let even = match mass.amount {
        Amount::Mass(kg) => call!(MassProperties::from_mass(shape.borrow(), real(kg))),
        Amount::Density(rho) => call!(MassProperties::from_density(shape.borrow(), real(rho))),
    };
    let even = even.question()?;
    match mass.center {
        Some(center) => call!(even.with_center_of_mass(vector(center))).question(),
        None => Ok(even),
    }
}

fn numbers(
    shape: Option<Staged<Shape<'_, f64>>>,
    mass: &Mass,
) -> Result<MassProperties<f64>, ShapeError> {
    let even = shape.ok_or(ShapeError::NoVolume).and_then(|shape| filled(&shape, mass));
    let Some([xx, yy, zz, xy, xz, yz]) = mass.inertia else { return Ok(even?.value) };
    let inertia = Matrix3::new(xx, xy, xz, xy, yy, yz, xz, yz, zz);
    match (even, mass.amount) {
        (Ok(even), _) => {
            MassProperties::new(even.value.mass(), even.value.center_of_mass(), inertia)
        }
        (Err(_), Amount::Mass(kg)) => {
            MassProperties::new(kg, mass.center.unwrap_or_default(), inertia)
        }
        (Err(error), Amount::Density(_)) => Err(error),
    }
}

fn outright<T: Real>(given: MassProperties<f64>) -> Result<Staged<MassProperties<T>>, ShapeError> {
    let (mass, center) = (real(given.mass()), vector(given.center_of_mass().into()));
    let columns = Staged::array(<[[f64; 3]; 3]>::from(given.inertia()).map(vector::<T>));
    call!(MassProperties::new(mass, center, call!(Matrix3::from(columns)))).question()
}
