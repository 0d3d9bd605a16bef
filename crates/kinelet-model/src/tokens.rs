//! Sizing up TOML before it is parsed, in constant memory. The parser builds everything first, and
//! can make 600 bytes of each that it reads.

use crate::Error;
use crate::limits::{TOML_DEPTH, TOML_TABLES, TOML_TOKENS};
use crate::source::{Place, Source};
use toml_parser::lexer::TokenKind;

/// Refuses a file with too many tokens or tables, or with brackets nested too deep.
pub(crate) fn check(source: &Source) -> Result<(), Error> {
    let (mut tables, mut depth, mut dots) = (0, 0_usize, 0);
    let (mut in_value, mut in_header) = (false, false);
    for (count, token) in toml_parser::Source::new(&source.text).lex().enumerate() {
        match token.kind() {
            TokenKind::LeftSquareBracket => {
                let opens_header = depth == 0 && !in_value;
                (tables, depth) = (tables + usize::from(opens_header), depth + 1);
                in_header |= opens_header;
            }
            TokenKind::LeftCurlyBracket => (tables, depth) = (tables + 1, depth + 1),
            TokenKind::RightSquareBracket | TokenKind::RightCurlyBracket => {
                depth = depth.saturating_sub(1);
            }
            // A dot in a key makes a table, and only what follows tells it from one in a number.
            TokenKind::Dot if in_header => tables += 1,
            TokenKind::Dot => dots += 1,
            TokenKind::Equals => (tables, dots, in_value) = (tables + dots, 0, true),
            TokenKind::Comma => dots = 0,
            TokenKind::Newline if depth == 0 => (dots, in_value, in_header) = (0, false, false),
            _ => {}
        }
        let message = if count >= TOML_TOKENS {
            format!("the file has over {TOML_TOKENS} tokens (words, marks and gaps), the limit")
        } else if tables > TOML_TABLES {
            format!("the file has over {TOML_TABLES} tables, the limit")
        } else if depth > TOML_DEPTH {
            format!("brackets are nested over {TOML_DEPTH} deep, the limit; is one left open?")
        } else {
            continue;
        };
        return Err(source.error(&Place { offset: token.span().start(), key: "".into() }, message));
    }
    Ok(())
}
