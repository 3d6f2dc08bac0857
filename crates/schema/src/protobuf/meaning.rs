//! Changes that pass the compatibility rules, but make old bytes mean something else.

use foldhash::{HashMap, HashSet};

use super::ast::{Enum, Field, File, Kind, Label, Message, qualify};
use super::compare::family;
use super::symbols::{Item, declarations};
use super::validate::Reservations;
use crate::limits::{Budget, MAX_FINDINGS};
use crate::{Error, Finding};

/// Warnings about `new`, given earlier files from the latest back. Each number is judged by its last use.
pub(super) fn warnings<'a>(new: &File, earlier: impl Iterator<Item = (i32, &'a File)>) -> Result<Vec<Finding>, Error> {
    let budget = Budget::new();
    let declared = declarations(new, &budget)?;
    let by_name: HashMap<_, _> = declared.iter().map(|(name, item)| (local(new, name), *item)).collect();
    let mut history = History { judged: HashSet::default(), findings: Vec::new(), version: 0 };
    for (version, old) in earlier {
        history.version = version;
        // A history too long to search costs warnings, and never the verdict.
        let Ok(declared) = declarations(old, &budget) else { break };
        for (name, item) in &declared {
            let Some((path, counterpart)) = by_name.get_key_value(local(old, name)) else { continue };
            if budget.spend(size(*counterpart) + size(*item)).is_err() {
                break;
            }
            match (counterpart, item) {
                (Item::Message(new), Item::Message(old)) => history.message(path, new, old),
                (Item::Enum(new), Item::Enum(old)) => history.enumeration(path, new, old),
                _ => {}
            }
        }
    }
    Ok(history.findings)
}

fn size(item: Item<'_>) -> usize {
    match item {
        Item::Message(message) => message.all_fields().count(),
        Item::Enum(enumeration) => enumeration.constants.len(),
        Item::Extension(_) => 0,
    }
}

fn local<'a>(file: &File, full_name: &'a str) -> &'a str {
    full_name[file.package.len()..].trim_start_matches('.')
}

struct History {
    /// The fields and constants of the new file, by where they start, that a later version has already explained.
    judged: HashSet<usize>,
    findings: Vec<Finding>,
    version: i32,
}

impl History {
    fn message(&mut self, path: &str, new: &Message, old: &Message) {
        let by_number: HashMap<_, _> = old.all_fields().map(|field| (field.number, field)).collect();
        let by_name: HashMap<_, _> = old.all_fields().map(|field| (&field.name, field.number)).collect();
        let reserved = Reservations::new(&old.reserved);
        for field in new.all_fields().filter(|field| !self.judged.contains(&field.span.start)).collect::<Vec<_>>() {
            let Field { name, number, .. } = field;
            let warning = match (by_number.get(number), by_name.get(name)) {
                (Some(former), _) => changed_field(field, former),
                (None, _) if reserved.has_number(*number) => Some((
                    "field-number-reused",
                    format!("`{name}` takes the number {number}, which was reserved, so old data may fill it"),
                    "give it a number that was never used",
                )),
                (None, Some(former)) => Some((
                    "field-renumbered",
                    format!("`{name}` moved from number {former} to {number}, so it reads as unset across versions"),
                    "keep its number",
                )),
                (None, None) => continue,
            };
            self.judge(path, name, field.span.clone(), warning);
        }
    }

    fn enumeration(&mut self, path: &str, new: &Enum, old: &Enum) {
        let by_number: HashMap<_, _> = old.constants.iter().map(|constant| (constant.number, &constant.name)).collect();
        let pairs = |of: &'_ Enum| -> HashSet<(i32, String)> {
            of.constants.iter().map(|constant| (constant.number, constant.name.clone())).collect()
        };
        let (now, before) = (pairs(new), pairs(old));
        let kept: HashSet<_> = now.intersection(&before).map(|&(number, _)| number).collect();
        for constant in &new.constants {
            if let Some(former) =
                by_number.get(&constant.number).filter(|_| !self.judged.contains(&constant.span.start))
            {
                let warning = (!kept.contains(&constant.number)).then(|| {
                    let message =
                        format!("the value {} was `{former}` and is now `{}`", constant.number, constant.name);
                    ("enum-number-reused", message, "unless this only renames it, give it a number that was never used")
                });
                self.judge(path, &constant.name, constant.span.clone(), warning);
            }
        }
    }

    fn judge(&mut self, path: &str, name: &str, span: std::ops::Range<usize>, warning: Option<Warning>) {
        self.judged.insert(span.start);
        if let Some((rule, message, help)) = warning.filter(|_| self.findings.len() < MAX_FINDINGS) {
            let finding = Finding::warning(rule, qualify(path, name), message, help).at(span);
            self.findings.push(Finding { version: Some(self.version), ..finding });
        }
    }
}

/// A rule, a message and a help.
type Warning = (&'static str, String, &'static str);

fn changed_field(new: &Field, old: &Field) -> Option<Warning> {
    let Field { name, number, .. } = new;
    if *name != old.name {
        let message =
            format!("number {number} was `{}` and is now `{name}`, so old values will be read as it", old.name);
        let help = "unless this only renames the field, reserve the number and use a new one";
        return Some(("field-number-reused", message, help));
    }
    let help = "keep the field as it was, and add one with a new number";
    if let (Kind::Scalar(to), Kind::Scalar(from)) = (&new.kind, &old.kind)
        && let (to, from) = (to.keyword, from.keyword)
        && to != from
        && family(to) == family(from)
        && !matches!(
            (from, to),
            ("int32" | "uint32", "int64") | ("uint32", "uint64") | ("sint32", "sint64") | (_, "bytes")
        )
    {
        let message = format!("`{name}` changed from `{from}` to `{to}`, which cannot hold every old value");
        return Some(("field-type-narrowed", message, help));
    }
    let was_list = old.label == Some(Label::Repeated);
    let is_single = new.label != Some(Label::Repeated) && !matches!(new.kind, Kind::Map(..));
    (was_list && is_single).then(|| {
        ("field-no-longer-repeated", format!("`{name}` is no longer repeated, so old lists will lose values"), help)
    })
}
