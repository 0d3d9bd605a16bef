//! The linearly implicit step of one body under stiff forces.

use kinelet_math::{
    Cholesky, Matrix3, Matrix6, Real, Symmetric, Twist, Vector3, Wrench, abs, mul, norm,
};

use crate::symmetric::Symmetric6;

/// The sum of the forces on one body, with their stiffness `K = −∂f/∂x` and damping
/// `D = −∂f/∂v`, in the form that a step needs: `(M + h D + h² K) Δv = h (f − h K v_rel)`.
///
/// It is for forces whose other end has a prescribed motion: the ground, a kinematic body, a
/// hand. Between two dynamic bodies it is unstable. Everything is in world axes, linear part
/// first, and only the symmetric parts of `K` and `D` count. Nothing is checked on the way in.
///
/// [`RigidBody`](crate::RigidBody) holds one of these; use it directly to step a body that you
/// store yourself.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ImplicitLoad<T: Real> {
    pub(crate) wrench: Wrench<T>,
    /// How fast the other ends' motion makes `wrench` grow, per second.
    pub(crate) drive: Wrench<T>,
    pub(crate) stiffness: Symmetric6<T>,
    pub(crate) damping: Symmetric6<T>,
    /// The negative part of the lever arms' stiffness; the rest is in `stiffness`.
    pub(crate) softening: Option<Symmetric<T>>,
}

impl<T: Real> ImplicitLoad<T> {
    /// No force.
    pub const ZERO: Self = Self {
        wrench: Wrench::ZERO,
        drive: Wrench::ZERO,
        stiffness: Symmetric6::ZERO,
        damping: Symmetric6::ZERO,
        softening: None,
    };

    /// Adds a force that acts at `lever` (m, from the centre of mass), or at the centre of mass.
    ///
    /// `wrench` is its value now, damping force included, about that point. `stiffness` and
    /// `damping` are its derivatives by the motion *of that point* and a small rotation, so a
    /// spring tied there is `diag(k, k, k, 0, 0, 0)`. `other_end` is the other end's velocity,
    /// also taken at that point.
    pub fn add(
        &mut self,
        wrench: &Wrench<T>,
        stiffness: &Matrix6<T>,
        damping: &Matrix6<T>,
        other_end: &Twist<T>,
        lever: Option<&Vector3<T>>,
    ) {
        let (mut k, mut d) = (Symmetric6::part_of(stiffness), Symmetric6::part_of(damping));
        let (force, torque) = k.apply(&other_end.linear, &other_end.angular);
        let (mut wrench, mut drive) = (*wrench, Wrench { force, torque });
        if let Some(lever) = lever {
            (k, d) = (k.seen_from_center(lever), d.seen_from_center(lever));
            (wrench, drive) = (wrench.shifted(&-lever), drive.shifted(&-lever));
            self.add_lever_stiffness(lever, &wrench.force);
        }
        self.wrench += wrench;
        self.drive += drive;
        self.stiffness = self.stiffness.plus_scaled(&k, T::ONE);
        self.damping = self.damping.plus_scaled(&d, T::ONE);
    }

    /// [`add`](Self::add), at a fraction of the cost, for a force at the centre of mass whose `K`
    /// and `D` are diagonal.
    #[inline]
    pub fn add_diagonal(
        &mut self,
        wrench: &Wrench<T>,
        stiffness: &[T; 6],
        damping: &[T; 6],
        other_end: &Twist<T>,
    ) {
        let mut drive = other_end.to_array();
        for i in 0..6 {
            drive[i] *= stiffness[i];
        }
        self.wrench += *wrench;
        self.drive += Wrench::from_array(drive);
        self.stiffness.add_diagonal(stiffness);
        self.damping.add_diagonal(damping);
    }

    /// The sum of the forces as they were given, about the centre of mass.
    #[inline]
    pub fn wrench(&self) -> Wrench<T> {
        self.wrench
    }

    /// The factors of `M + h D + h² K`, whose inverse is the body's compliance, and the change
    /// in velocity over a step of `h` seconds.
    ///
    /// `mass` is in kg, and `inertia` in kg·m² about the centre of mass. `velocity` and
    /// `explicit` (gravity and any other plain force) are at the centre of mass.
    ///
    /// A force that pushes towards the centre of mass is a negative stiffness against turning.
    /// That term is left out when it would cancel half of the inertia or more, so it never makes
    /// the matrix indefinite. `None` means that the matrix is not finite, or that the caller's
    /// own `K` or `D` is too negative for this step.
    #[inline]
    pub fn solve(
        &self,
        mass: T,
        inertia: &Matrix3<T>,
        velocity: &Twist<T>,
        explicit: &Wrench<T>,
        h: T,
    ) -> Option<(Cholesky<T, 6>, Twist<T>)> {
        let (load, mut matrix) = self.terms(inertia, velocity, h);
        let impulse = (load + *explicit) * h;
        matrix.angular = matrix.angular + Symmetric::lower_of(inertia);
        matrix.linear.add_diagonal([mass; 3]);
        let factors = Cholesky::new(&matrix.matrix())?;
        let change = Twist::from_vector(&factors.solve(&impulse.to_vector()));
        Some((factors, change))
    }

    /// The two terms that [`solve`](Self::solve) adds to a body's equation: the load `f − h K v_rel`
    /// and the matrix `h D + h² K`. For a body whose mass matrix is factored elsewhere.
    pub fn linearized(
        &self,
        inertia: &Matrix3<T>,
        velocity: &Twist<T>,
        h: T,
    ) -> (Wrench<T>, Matrix6<T>) {
        let (load, matrix) = self.terms(inertia, velocity, h);
        (load, matrix.matrix())
    }

    fn terms(&self, inertia: &Matrix3<T>, velocity: &Twist<T>, h: T) -> (Wrench<T>, Symmetric6<T>) {
        let (force, mut torque) = self.stiffness.apply(&velocity.linear, &velocity.angular);
        let rate = self.damping.plus_scaled(&self.stiffness, h);
        let mut angular = rate.angular * h;
        if let Some(softening) = &self.softening
            && is_mild(softening, &Symmetric::lower_of(inertia), h)
        {
            angular = angular + *softening * (h * h);
            torque += mul(&softening.matrix(), &velocity.angular);
        }
        let load = self.wrench + (self.drive - Wrench { force, torque }) * h;
        (load, Symmetric6 { linear: rate.linear * h, coupling: rate.coupling * h, angular })
    }

    /// Turning the lever `r` under a force `F` changes the torque, with the symmetric stiffness
    /// `G = (F·r) 1 − sym(r Fᵀ)`. Its positive and negative parts are kept apart.
    fn add_lever_stiffness(&mut self, lever: &Vector3<T>, force: &Vector3<T>) {
        let (length, pull) = (norm(lever), norm(force));
        let size = length * pull;
        if size < T::MIN_POSITIVE {
            return;
        }
        let (r, f) = (lever / length, force / pull);
        let cos = r.dot(&f);
        let mut whole = Symmetric::outer(&r, &f) * -size;
        whole.add_diagonal([cos * size; 3]);
        // In units of |F||r| the eigenvalues are cos, about r × F, and (cos ∓ 1)/2, about the
        // bisectors r ± f. The longer bisector is the one whose sign differs from the other two.
        let outward = cos >= T::ZERO;
        let bisector = if outward { r + f } else { r - f };
        let scale = size * (T::ONE - abs(cos)) / (T::of(4.0) * (T::ONE + abs(cos)));
        let odd = Symmetric::outer(&bisector, &bisector) * if outward { -scale } else { scale };
        let (positive, negative) = if outward { (whole - odd, odd) } else { (odd, whole - odd) };
        self.stiffness.angular = self.stiffness.angular + positive;
        self.softening = Some(self.softening.unwrap_or(Symmetric::ZERO) + negative);
    }
}

impl<T: Real> Default for ImplicitLoad<T> {
    fn default() -> Self {
        Self::ZERO
    }
}

/// Whether `h² softening` leaves more than half of the inertia about every axis.
#[inline(never)]
fn is_mild<T: Real>(softening: &Symmetric<T>, inertia: &Symmetric<T>, h: T) -> bool {
    Cholesky::new(&(*inertia * T::HALF + *softening * (h * h)).matrix()).is_some()
}
