//! Writing a world's sections in order, and counting them.

use kinelet_math::Real;
use kinelet_state::StateBuffer;

use super::section::{Contents, Section, Sink, Written};
use crate::World;

impl<T: Real> World<'_, T> {
    /// Writes one of the world's own sections. It has no components.
    pub(super) fn write_section(&self, section: Section, sink: &mut impl Sink<T>) -> Written {
        match section {
            Section::Clock => self.write_clock(sink),
            Section::Bodies => self.write_bodies(sink),
            Section::Joints => self.write_joints(sink),
            Section::Robots => self.write_robots(sink),
            Section::Components => Ok(()),
            Section::WarmStarts => self.write_warm_starts(sink),
            Section::Contacts => self.write_contacts(sink),
        }
    }

    /// What the world would write now.
    #[inline(never)]
    pub(super) fn contents(&self) -> Contents {
        let mut contents = Contents { topology: self.topology(), ..Contents::EMPTY };
        for (section, size) in Section::ALL.into_iter().zip(&mut contents.sizes) {
            // Counting cannot fail.
            let _ = self.write_section(section, size);
        }
        contents
    }

    /// Appends every section, with `components` as the state of those that are lent.
    #[inline(never)]
    pub(super) fn write_sections(
        &self,
        components: &StateBuffer<'_, T>,
        buffer: &mut StateBuffer<'_, T>,
    ) -> Written {
        for section in Section::ALL {
            if section == Section::Components {
                buffer.push_integers(components.integers())?;
                buffer.push_reals(components.reals())?;
            }
            self.write_section(section, buffer)?;
        }
        Ok(())
    }
}
