//! Gives option values one spelling.

use std::collections::BTreeMap;

use super::ast::{Setting, Value};
use super::lex::integer;

/// The value that the settings of one option add up to: `(a).b = 1` and `(a) = {c: 2}` give `{b: 1, c: 2}`.
pub(super) fn merge<'a>(settings: impl IntoIterator<Item = &'a Setting>) -> Value {
    let mut root = Merged::default();
    for Setting { path, value, .. } in settings {
        match (value, path.is_empty()) {
            (Value::Map(entries), true) => entries.iter().for_each(|(key, value)| root.field(key).add(value)),
            (_, true) => root.values = Some(value.clone()),
            (_, false) => path.iter().fold(&mut root, |node, field| node.field(field)).add(value),
        }
    }
    root.into_value()
}

/// Sorts keys, unwraps lists of one, drops empty ones and writes numbers in decimal.
pub(super) fn normalize(value: &mut Value) {
    match value {
        Value::Word(word) => *word = decimal(word),
        Value::Text(_) => {}
        Value::List(items) => items.iter_mut().for_each(normalize),
        Value::Map(entries) => {
            entries.retain(|(_, value)| !value.items().is_empty());
            entries.sort_by(|(a, _), (b, _)| a.cmp(b));
            for (_, value) in entries {
                if let Value::List(items) = value
                    && let Some(only) = (items.len() == 1).then(|| items.remove(0))
                {
                    *value = only;
                }
                normalize(value);
            }
        }
    }
}

/// A number in plain decimal notation. Any other word stays as it is.
pub(super) fn decimal(word: &str) -> String {
    if let Some(whole) = integer(word) {
        return whole.to_string();
    }
    let is_fraction = word.trim_start_matches('-').starts_with(|first: char| first.is_ascii_digit())
        && word.contains(['.', 'e', 'E']);
    match word.parse::<f64>() {
        // Outside this range the digits would run to hundreds.
        Ok(number) if is_fraction && (number == 0.0 || (1e-30..1e30).contains(&number.abs())) => number.to_string(),
        _ => word.to_owned(),
    }
}

/// What has been assigned to a field, and to the fields inside it.
#[derive(Default)]
struct Merged {
    values: Option<Value>,
    fields: BTreeMap<String, Merged>,
}

impl Merged {
    fn field(&mut self, name: &str) -> &mut Self {
        // A path writes an extension as `(name)`, and a value as `[name]`.
        self.fields.entry(name.replace('(', "[").replace(')', "]")).or_default()
    }

    fn add(&mut self, value: &Value) {
        match &mut self.values {
            Some(earlier) => earlier.append(value.clone()),
            None => self.values = Some(value.clone()),
        }
    }

    fn into_value(mut self) -> Value {
        match self.values.take() {
            Some(value) if self.fields.is_empty() => return value,
            Some(Value::Map(entries)) => entries.iter().for_each(|(key, value)| self.field(key).add(value)),
            _ => {}
        }
        Value::Map(self.fields.into_iter().map(|(name, field)| (name, field.into_value())).collect())
    }
}
