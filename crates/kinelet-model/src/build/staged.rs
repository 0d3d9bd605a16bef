//! Values that carry the Rust that would compute them.
//!
//! [`call!`] and [`chain!`] make a call and write it down from the same tokens, so the host and
//! the generated code cannot drift apart.

use kinelet_math::Real;
use kinelet_state::Time;

/// A value, and an expression that gives the same bits.
#[derive(Clone)]
pub(crate) struct Staged<V> {
    pub(crate) value: V,
    /// A line break marks each place where a long chain of calls may be folded.
    pub(crate) code: String,
}

impl<V> Staged<V> {
    pub(crate) fn new(value: V, code: impl Into<String>) -> Self {
        Self { value, code: code.into() }
    }

    /// As an argument: gives the value, and adds the code to the call's list.
    pub(crate) fn pass(self, arguments: &mut Vec<String>) -> V {
        arguments.push(self.code.replace('\n', ""));
        self.value
    }

    /// `&self`.
    pub(crate) fn borrow(&self) -> Staged<&V> {
        Staged::new(&self.value, format!("&{}", self.code))
    }

    /// `[a, b, c]`.
    pub(crate) fn array<const N: usize>(items: [Self; N]) -> Staged<[V; N]> {
        let mut codes = Vec::new();
        let value = items.map(|item| item.pass(&mut codes));
        Staged::new(value, format!("[{}]", codes.join(", ")))
    }
}

impl<V, E> Staged<Result<V, E>> {
    /// `self?`.
    pub(crate) fn question(self) -> Result<Staged<V>, E> {
        Ok(Staged::new(self.value?, self.code + "?"))
    }
}

/// A number that is already in the scene's precision.
pub(crate) fn exact<T: Real>(value: T) -> Staged<T> {
    let infinity = |sign| format!("{sign}Scalar::INFINITY");
    let code = match value.as_f64() {
        f64::INFINITY => infinity(""),
        f64::NEG_INFINITY => infinity("-"),
        // The shortest digits that read back as the same bits.
        _ => format!("{value:?}"),
    };
    Staged::new(value, code)
}

/// A number from the file, rounded once to the scene's precision.
pub(crate) fn real<T: Real>(value: f64) -> Staged<T> {
    exact(T::of(value))
}

pub(crate) fn vector<T: Real>(value: [f64; 3]) -> Staged<[T; 3]> {
    Staged::array(value.map(real))
}

pub(crate) fn time(value: Time) -> Staged<Time> {
    Staged::new(value, format!("Time::from_nanos({})", value.as_nanos()))
}

/// An integer or a `bool`.
pub(crate) fn plain<V: ToString>(value: V) -> Staged<V> {
    let code = value.to_string();
    Staged::new(value, code)
}

/// `call!(Type::function(a, b))` or `call!(receiver.method(a, b))`, with [`Staged`] arguments.
/// Each path must mean the same in generated code, whose imports are in `generate/scene.rs`.
macro_rules! call {
    ($receiver:ident . $method:ident ($($argument:expr),*)) => {{
        let arguments = &mut Vec::<String>::new();
        let value = $receiver.value.$method($($argument.pass(arguments)),*);
        let code = format!("{}\n.{}({})", $receiver.code, stringify!($method), arguments.join(", "));
        $crate::build::staged::Staged { value, code }
    }};
    ($($path:ident)::+ ($($argument:expr),*)) => {{
        let arguments = &mut Vec::<String>::new();
        let value = $($path)::+($($argument.pass(arguments)),*);
        let code = format!("{}({})", [$(stringify!($path)),+].join("::"), arguments.join(", "));
        $crate::build::staged::Staged { value, code }
    }};
}

/// `chain!(definition, setter: option, ...)` calls each setter whose option holds a [`Staged`].
macro_rules! chain {
    ($start:expr $(, $setter:ident: $option:expr)* $(,)?) => {{
        let mut definition = $start;
        $(if let Some(argument) = $option {
            definition = $crate::build::staged::call!(definition.$setter(argument));
        })*
        definition
    }};
}

pub(crate) use {call, chain};
