//! The statements that built a world, as Rust.

use super::staged::Staged;
use crate::generate::Identifiers;

/// Columns, less the indent of a method's body.
const WIDTH: usize = 88;

#[derive(Default)]
pub(crate) struct Listing {
    /// The body of the function that builds the world, up to the open paragraph.
    closed: Vec<String>,
    /// The open paragraph's statements.
    open: Vec<String>,
    /// `static` items: the data of shapes.
    pub(crate) statics: Vec<String>,
    variables: Identifiers,
    /// Printing a large mesh takes seconds, which only generated code is worth.
    prints_arrays: bool,
}

impl Listing {
    /// A listing that will be compiled. The default one leaves out the contents of arrays.
    pub(crate) fn complete() -> Self {
        Self { prints_arrays: true, ..Self::default() }
    }

    /// Starts a paragraph about one of the scene's tables.
    pub(crate) fn heading(&mut self, what: &str, name: &str) {
        self.closed.extend(block(&std::mem::take(&mut self.open)));
        // `Debug` escapes whatever could end the comment or reorder its text.
        self.closed.extend([String::new(), format!("// {what} {name:?}")]);
    }

    /// The body of the function that builds the world.
    pub(crate) fn statements(&self) -> Vec<String> {
        [self.closed.clone(), block(&self.open)].concat()
    }

    /// `value;`
    pub(crate) fn run<V>(&mut self, staged: Staged<V>) -> V {
        self.push(format!("{};", staged.code));
        staged.value
    }

    /// `let variable = value;` for a value that is used at once.
    pub(crate) fn bind<V>(&mut self, variable: &str, staged: Staged<V>) -> Staged<V> {
        self.push(format!("let {variable} = {};", staged.code));
        Staged::new(staged.value, variable)
    }

    /// The same with `let mut`.
    pub(crate) fn bind_mut<V>(&mut self, variable: &str, staged: Staged<V>) -> Staged<V> {
        Staged::new(self.bind(&format!("mut {variable}"), staged).value, variable)
    }

    /// The same, under a name that nothing else will take, and that outlasts its paragraph.
    pub(crate) fn keep<V>(&mut self, kind: &str, name: &str, staged: Staged<V>) -> Staged<V> {
        // `kind` alone is the name of a paragraph's own variable, which would hide this one.
        let name =
            if name.contains(|c: char| c.is_ascii_alphanumeric()) { name } else { "unnamed" };
        let variable = self.variables.unique(&format!("{kind}_{name}"));
        self.closed.push(format!("let {variable};"));
        self.push(format!("{variable} = {};", staged.code));
        Staged::new(staged.value, variable)
    }

    /// Writes `static NAME: of_type = code;` and gives `&NAME`.
    pub(crate) fn constant(&mut self, name: &str, of_type: &str, code: &str) -> String {
        let name = format!("{name}_{}", self.statics.len());
        self.statics.push(format!("static {name}: {of_type} = {code};"));
        format!("&{name}")
    }

    /// The same for an array of `items`, each `of_type`.
    pub(crate) fn array(
        &mut self,
        name: &str,
        of_type: &str,
        items: impl ExactSizeIterator<Item = String>,
    ) -> String {
        let of_type = format!("[{of_type}; {}]", items.len());
        let mut lines: Vec<String> = Vec::new();
        for item in items.take(if self.prints_arrays { usize::MAX } else { 0 }) {
            match lines.last_mut() {
                Some(line) if line.len() + item.len() < WIDTH => line.extend([" ", &item, ","]),
                _ => lines.push(format!("\n    {item},")),
            }
        }
        self.constant(name, &of_type, &format!("[{}\n]", lines.concat()))
    }

    fn push(&mut self, statement: String) {
        match statement.replace('\n', "") {
            line if line.len() <= WIDTH => self.open.push(line),
            _ => self.open.extend(statement.replace('\n', "\n    ").lines().map(Into::into)),
        }
    }
}

/// In braces, so that a paragraph's temporaries leave a chip's stack when it ends.
fn block(statements: &[String]) -> Vec<String> {
    if statements.is_empty() {
        return Vec::new();
    }
    let indented = statements.iter().map(|line| format!("    {line}"));
    ["{".to_owned()].into_iter().chain(indented).chain(["}".to_owned()]).collect()
}
