//! Tags in the `confluent.message_meta` and `confluent.field_meta` options.

use super::ast::{File, Message, Setting, Value, pseudo_options_last, qualify};
use super::descriptor::{FIELD, MESSAGE, Place};
use crate::EntityType;
use crate::tags::Visitor;

/// Shows `visitor` every message and field, by its path without the package, and applies the changes that it returns.
pub(super) fn visit(file: &mut File, visitor: &mut Visitor<'_>) {
    file.types.messages.iter_mut().for_each(|message| visit_message("", message, visitor));
}

fn visit_message(outer: &str, message: &mut Message, visitor: &mut Visitor<'_>) {
    let path = qualify(outer, &message.name);
    offer(&MESSAGE, &mut message.options, |tags| visitor(&[(&path, EntityType::Record)], tags));
    let oneofs = message.oneofs.iter_mut().map(|oneof| (qualify(&path, &oneof.name), &mut oneof.fields));
    for (holder, fields) in std::iter::once((path.clone(), &mut message.fields)).chain(oneofs) {
        for field in fields {
            let (direct, through_oneof) = (qualify(&path, &field.name), qualify(&holder, &field.name));
            let names = [(&*direct, EntityType::Field), (&*through_oneof, EntityType::Field)];
            offer(&FIELD, &mut field.options, |tags| visitor(&names, tags));
        }
    }
    message.types.messages.iter_mut().for_each(|nested| visit_message(&path, nested, visitor));
}

fn offer(place: &Place, options: &mut Vec<Setting>, edit: impl FnOnce(&[&str]) -> Option<Vec<String>>) {
    let meta = place.meta_of(options);
    let current: Vec<_> = meta.get("tags").iter().filter_map(Value::as_str).collect();
    let Some(tags) = edit(&current) else { return };
    let mut entries = if let Value::Map(entries) = meta { entries } else { Vec::new() };
    entries.retain(|(key, _)| key != "tags");
    if !tags.is_empty() {
        entries.insert(0, ("tags".to_owned(), Value::List(tags.iter().map(|tag| Value::text(tag)).collect())));
    }
    // Confluent puts a changed option first, and a new one last.
    let before = options.len();
    options.retain(|option| !option.is_custom(place.meta));
    if !entries.is_empty() {
        let position = if options.len() < before { 0 } else { before };
        options.insert(position, Setting::custom(place.meta, Value::Map(entries)));
        pseudo_options_last(options);
    }
}
