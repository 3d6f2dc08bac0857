//! Prints JSON trees and strings.

use std::cmp::Ordering;
use std::fmt::Write;

use super::{Json, Member, Value, plain_prefix};

/// How [`Json::write`] prints. The default is compact, and changes nothing.
#[derive(Clone, Copy, Debug, Default)]
pub struct Style {
    /// Puts each item and member on its own line.
    pub indented: bool,
    /// Sorts the members of every object by key, in Java's order of strings.
    pub sorted: bool,
    /// Spells numbers as Java does after reading fractions into doubles: `1.50` as `1.5`, `1e10` as `1.0E10`.
    pub java_numbers: bool,
}

/// Appends `text` as a JSON string, escaping only what must be.
pub fn write_string(mut text: &str, out: &mut String) {
    out.push('"');
    loop {
        let (plain, rest) = text.split_at(plain_prefix(text.as_bytes()));
        out.push_str(plain);
        let Some(&special) = rest.as_bytes().first() else { break };
        let (escaped, length) = escape(special);
        out.extend(escaped[..length].iter().copied().map(char::from));
        text = &rest[1..];
    }
    out.push('"');
}

/// The escape for a byte at which [`plain_prefix`] stops: a buffer, and how much of it counts.
#[inline]
pub fn escape(byte: u8) -> ([u8; 6], usize) {
    let letter = match byte {
        b'"' | b'\\' => byte,
        b'\n' => b'n',
        b'\r' => b'r',
        b'\t' => b't',
        0x08 => b'b',
        0x0c => b'f',
        _ => b'u',
    };
    let [high, low] = [byte >> 4, byte & 15].map(|digit| b"0123456789ABCDEF"[usize::from(digit)]);
    ([b'\\', letter, b'0', b'0', high, low], if letter == b'u' { 6 } else { 2 })
}

impl Json {
    /// Appends this value's text to `out`.
    pub fn write(&self, style: Style, out: &mut String) {
        self.write_nested(style, 0, out);
    }

    fn write_nested(&self, style: Style, level: usize, out: &mut String) {
        let elements: Vec<(Option<&str>, &Json)> = match &self.value {
            Value::Null => return out.push_str("null"),
            Value::Bool(value) => return out.push_str(if *value { "true" } else { "false" }),
            Value::Number(text) if style.java_numbers => return write_java_number(text, out),
            Value::Number(text) => return out.push_str(text),
            Value::String(text) => return write_string(text, out),
            Value::Array(items) => items.iter().map(|item| (None, item)).collect(),
            Value::Object(members) => {
                let mut members: Vec<&Member> = members.iter().collect();
                if style.sorted {
                    members.sort_by(|a, b| Style::java_order(&a.key, &b.key));
                }
                members.iter().map(|member| (Some(member.key.as_str()), &member.value)).collect()
            }
        };
        let new_line = |level, out: &mut String| {
            if style.indented && !elements.is_empty() {
                out.push('\n');
                out.extend(std::iter::repeat_n("  ", level));
            }
        };
        let (open, close) = if matches!(self.value, Value::Array(_)) { ('[', ']') } else { ('{', '}') };
        out.push(open);
        for (i, (key, value)) in elements.iter().enumerate() {
            out.push_str(if i > 0 { "," } else { "" });
            new_line(level + 1, out);
            if let Some(key) = key {
                write_string(key, out);
                out.push_str(if style.indented { ": " } else { ":" });
            }
            value.write_nested(style, level + 1, out);
        }
        new_line(level, out);
        out.push(close);
    }
}

impl Style {
    pub(crate) fn java_order(a: &str, b: &str) -> Ordering {
        a.encode_utf16().cmp(b.encode_utf16())
    }
}

fn write_java_number(text: &str, out: &mut String) {
    let fraction = text.parse::<f64>().ok().filter(|value| text.contains(['.', 'e', 'E']) && value.is_finite());
    let Some(value) = fraction else { return out.push_str(if text == "-0" { "0" } else { text }) };
    if value == 0.0 || (1e-3..1e7).contains(&value.abs()) {
        _ = write!(out, "{value:?}");
    } else {
        let scientific = format!("{value:E}");
        out.push_str(&if scientific.contains('.') { scientific } else { scientific.replace('E', ".0E") });
    }
}
