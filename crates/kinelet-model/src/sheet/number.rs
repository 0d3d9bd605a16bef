//! Numbers with a decimal point or a decimal comma, and perhaps grouped digits.

/// Which marks the file has used where they could only be decimal.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Decimals {
    point: bool,
    comma: bool,
    /// Whether `1.234` needs other numbers to show that its point is decimal.
    points_may_group: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Mistake {
    NotANumber,
    /// Such as `1,234`, in a file that does not show which mark is decimal.
    Ambiguous,
}

/// What stands between groups of digits, besides a point or a comma.
const SPACES: [char; 5] = [' ', '\u{a0}', '\u{202f}', '\'', '’'];

impl Decimals {
    /// For cells with `delimiter` between them. Where that is a semicolon, points often group digits.
    pub(super) fn between(delimiter: u8) -> Self {
        Self { points_may_group: delimiter == b';', ..Self::default() }
    }

    /// A finite number. Each one read is evidence for those that follow.
    pub(super) fn read(&mut self, text: &str) -> Result<f64, Mistake> {
        let finite = |x: f64| if x.is_finite() { Ok(x) } else { Err(Mistake::NotANumber) };
        let is_ambiguous = self.comma || (self.points_may_group && !self.point);
        if let (false, Ok(number)) = (is_ambiguous, text.parse()) {
            self.point = self.point || (text.contains('.') && !is_grouped(text, &['.']));
            return finite(number);
        }
        let text = text.replace(['−', '–'], "-");
        let decimal = match text.rfind(['.', ',']).map(|at| char::from(text.as_bytes()[at])) {
            None => None,
            Some(last) if text.matches(last).count() > 1 => None,
            Some(last) if !is_grouped(&text, &[last]) => Some(last),
            Some(last) => match (self.point, self.comma) {
                (true, false) => Some('.').filter(|&mark| mark == last),
                (false, true) => Some(',').filter(|&mark| mark == last),
                (false, false) if last == '.' && !self.points_may_group => Some('.'),
                _ => return Err(Mistake::Ambiguous),
            },
        };
        let (whole, fraction) =
            decimal.and_then(|mark| text.split_once(mark)).unwrap_or((&text, ""));
        let grouped =
            [&SPACES[..], &['.'], &[',']].into_iter().find(|marks| is_grouped(whole, marks));
        let whole = whole.replace(grouped.unwrap_or_default(), "");
        let plain = if decimal.is_some() { format!("{whole}.{fraction}") } else { whole };
        let number = plain.parse().map_err(|_| Mistake::NotANumber)?;
        if let Some(mark) = decimal.filter(|&mark| !is_grouped(&text, &[mark])) {
            *if mark == '.' { &mut self.point } else { &mut self.comma } = true;
        }
        finite(number)
    }
}

/// A large number's `text` as an integer and a fraction, with no digit lost. One that is small, or
/// not written as plain digits, is left as its `value`.
pub(super) fn split(text: &str, value: f64) -> (i128, f64) {
    let (whole, fraction) = text.split_once(['.', ',']).unwrap_or((text, ""));
    match (whole.parse::<u64>(), format!("0.{fraction}0").parse()) {
        (Ok(whole @ 1000..), Ok(rest)) if fraction.bytes().all(|it| it.is_ascii_digit()) => {
            (whole.into(), rest)
        }
        _ => (0, value),
    }
}

pub(super) fn is_number(cell: &str) -> bool {
    Decimals::default().read(cell) != Err(Mistake::NotANumber)
}

/// Whether it could be a whole number with one of `marks` between its thousands.
fn is_grouped(text: &str, marks: &[char]) -> bool {
    let digits = |group: &str| group.bytes().all(|byte| byte.is_ascii_digit());
    text.trim_start_matches(['-', '+']).split_once(marks).is_some_and(|(first, rest)| {
        (1..=3).contains(&first.len())
            && digits(first)
            && !first.starts_with('0')
            && rest.split(marks).all(|group| group.len() == 3 && digits(group))
    })
}
