//! `JointState` messages as PlotJuggler and `rostopic echo -p` write them.

use super::number::is_number;
use super::records::Records;

/// A message's arrays, in its order, each with the ending that our own columns have.
const FIELDS: [(&str, &str); 3] = [("position", "q"), ("velocity", "v"), ("effort", "tau")];
/// The most joints that one log may name.
const JOINTS: usize = 10_000;

/// What a heading such as `/arm/joint_states/elbow/position` may stand for, the longest name first,
/// since a joint's name may hold slashes too.
pub(super) fn topic_readings(heading: &str) -> Vec<String> {
    let Some((path, field)) = heading.rsplit_once('/') else { return Vec::new() };
    let Some((_, ending)) = FIELDS.iter().find(|known| known.0 == field) else { return Vec::new() };
    let starts = path.rmatch_indices('/').take(8).map(|(at, _)| at + 1).chain([0]);
    let mut names = Vec::from_iter(starts.map(|start| format!("{}.{ending}", &path[start..])));
    names.reverse();
    names
}

/// Whether a heading is of the topic that has the measured state, and not of commands.
pub(super) fn is_measured(heading: &str) -> bool {
    heading.split('/').any(|part| part == "joint_states")
}

/// The rows of `rostopic`, each of which names its own joints. Several nodes may publish on one
/// topic, so the names, their order and their count can change from row to row, whatever the header
/// says. They are laid out again with a column for each joint and array.
pub(super) struct Messages {
    /// The columns of the time and of the first name.
    time: usize,
    first_name: usize,
    /// Those of [`FIELDS`] that the header has.
    fields: Vec<usize>,
    joints: Vec<String>,
    /// The present row, under [`headings`](Self::headings).
    pub(super) cells: Vec<String>,
}

impl Messages {
    /// If `headings` are `rostopic`'s. The joints are those of the `rows` at the file's start.
    pub(super) fn find(headings: &[String], mut rows: Records<&[u8]>) -> Option<Self> {
        let column = |name: &str| headings.iter().position(|heading| heading == name);
        let has = |&field: &usize| column(&format!("field.{}0", FIELDS[field].0)).is_some();
        let (received, stamp) = (column("%time")?, column("field.header.stamp"));
        let (first_name, fields) = (column("field.name0")?, (0..3).filter(has).collect());
        let mut found = Self { time: received, first_name, fields, joints: vec![], cells: vec![] };
        let (mut seen, mut is_stamped) = (std::collections::HashSet::new(), true);
        while rows.advance().ok()? {
            if rows.is_comment() {
                continue;
            }
            is_stamped &= stamp.and_then(|stamp| rows.cell(stamp)).is_some_and(|it| it != "0");
            for name in names(&rows, first_name) {
                if seen.len() < JOINTS && seen.insert(name.to_owned()) {
                    found.joints.push(name.to_owned());
                }
            }
        }
        found.joints.sort();
        // The driver's stamp is free of the network's jitter, but some drivers leave it at 0.
        found.time = stamp.filter(|_| is_stamped).unwrap_or(received);
        Some(found)
    }

    pub(super) fn headings(&self) -> Vec<String> {
        let of_joint = |joint| self.fields.iter().map(move |&k| format!("{joint}.{}", FIELDS[k].1));
        ["t (ns)".to_owned()].into_iter().chain(self.joints.iter().flat_map(of_joint)).collect()
    }

    /// Fills `cells` from a row.
    pub(super) fn lay_out(
        &mut self,
        row: &Records<impl std::io::Read>,
    ) -> Result<(), &'static str> {
        let names = names(row, self.first_name);
        let values = Vec::from_iter(row.cells().skip(self.first_name + names.len()));
        let values = &values[..values.iter().rposition(|it| !it.is_empty()).map_or(0, |at| at + 1)];
        if !values.len().is_multiple_of(names.len()) {
            return Err("this row's numbers do not divide among its names; is it cut short?");
        }
        self.cells.resize(1 + self.joints.len() * self.fields.len(), String::new());
        self.cells.iter_mut().for_each(String::clear);
        self.cells[0].push_str(row.cell(self.time).unwrap_or_default());
        let has_all = values.len() == FIELDS.len() * names.len();
        for (own, name) in names.iter().enumerate() {
            let Ok(joint) = self.joints.binary_search_by(|it| it.as_str().cmp(name)) else {
                continue;
            };
            for (k, &field) in self.fields.iter().enumerate() {
                let value = values.get(if has_all { field } else { k } * names.len() + own);
                self.cells[1 + joint * self.fields.len() + k].push_str(value.unwrap_or(&""));
            }
        }
        Ok(())
    }
}

fn names(row: &Records<impl std::io::Read>, first: usize) -> Vec<&str> {
    let is_name =
        |cell: &&str| !cell.is_empty() && !is_number(cell) && cell.parse::<f64>().is_err();
    row.cells().skip(first).take_while(is_name).collect()
}
