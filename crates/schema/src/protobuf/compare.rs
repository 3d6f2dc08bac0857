//! Whether a reader's file can read what a writer's file wrote. Messages pair by name, and fields by number.

use std::collections::BTreeMap;
use std::ptr;

use foldhash::{HashMap, HashSet};

use super::ast::{Field, File, Kind, Label, Message, Oneof, Span, qualify};
use super::symbols::{Symbol, Symbols, lookup_cost};
use crate::limits::Budget;
use crate::report::Report;
use crate::{Error, Finding};

/// A file with the symbols that it can use.
pub(super) type Side<'a> = (&'a File, &'a Symbols<'a>);

pub(super) fn compare(reader: Side<'_>, writer: Side<'_>, report: &mut Report<'_>) -> Result<(), Error> {
    let scopes = Scopes { reader: reader.0.package.clone(), writer: writer.0.package.clone(), path: String::new() };
    let mut comparer = Comparer {
        reader: reader.1,
        writer: writer.1,
        report,
        imported: HashMap::default(),
        pending: Vec::new(),
        via: None,
    };
    if reader.0.package != writer.0.package {
        let (new, old) = comparer.report.direction.orient(reader.0, writer.0);
        let message = format!("the package changed from `{}` to `{}`", old.package, new.package);
        let help = "keep the package, or register this file under a new subject";
        comparer.error("package-changed", "", "", &new.package_span, message, help);
    }
    comparer.messages(&scopes, &reader.0.types.messages, &writer.0.types.messages, &(0..0))
}

/// The full names of the two messages at hand, and their name without the package.
struct Scopes {
    reader: String,
    writer: String,
    path: String,
}

type Members<'a> = BTreeMap<i32, (&'a Field, Option<&'a Oneof>)>;

/// A field's type as the wire sees it.
enum Shape<'a> {
    /// Scalars of one family can read each other.
    Scalar(&'static str),
    Message(&'a str, Option<Symbol<'a>>),
    Map(Box<[Self; 2]>),
}

struct Comparer<'a, 'r, 'b> {
    reader: &'a Symbols<'a>,
    writer: &'a Symbols<'a>,
    report: &'r mut Report<'b>,
    /// The pairs of imported messages that fields have led to, and whether they are known to conflict.
    imported: HashMap<(*const Message, *const Message), bool>,
    /// Those still to compare. A list and not recursion, as a chain of messages can be any length.
    pending: Vec<(Symbol<'a>, Symbol<'a>)>,
    /// While inside imported messages, the field of the new file that led there.
    via: Option<Span>,
}

impl<'a> Comparer<'a, '_, '_> {
    fn messages(
        &mut self,
        at: &Scopes,
        reader: &'a [Message],
        writer: &'a [Message],
        outer: &Span,
    ) -> Result<(), Error> {
        self.report.budget.spend(reader.len() + writer.len())?;
        let by_name: HashMap<_, _> = reader.iter().map(|message| (&message.name, message)).collect();
        for written in writer.iter().filter(|message| message.map_entry().is_none()) {
            let path = qualify(&at.path, &written.name);
            self.report.budget.spend(Budget::steps_for(at.reader.len() + at.writer.len()))?;
            if let Some(read) = by_name.get(&written.name) {
                let (reader, writer) = (qualify(&at.reader, &read.name), qualify(&at.writer, &written.name));
                self.message(&Scopes { reader, writer, path }, read, written)?;
                continue;
            }
            let (what, help) = self.report.either(
                ("was removed or renamed", "keep the message, and mark it `option deprecated = true;`"),
                ("is new, so the old schema cannot read it", "declare it in a file of its own, and import that"),
            );
            let span = self.report.either(outer, &written.span);
            self.error("message-removed", &path, &path, span, format!("the message `{path}` {what}"), help);
        }
        Ok(())
    }

    fn message(&mut self, at: &Scopes, reader: &'a Message, writer: &'a Message) -> Result<(), Error> {
        let (read, written) = (members(reader), members(writer));
        let size = |message: &Message| message.all_fields().count() + message.oneofs.len();
        self.report.budget.spend((size(reader) + size(writer)) * Budget::steps_for(at.path.len()))?;
        let span = self.report.either(&reader.span, &writer.span);
        self.oneofs(at, reader, writer, &read, &written);
        for (number, (field, _)) in &written {
            match read.get(number) {
                Some((counterpart, _)) => self.field(at, counterpart, field)?,
                None => self.lone_field(at, "required-field-removed", field, self.report.either(Some(span), None)),
            }
        }
        for (field, _) in read.values().filter(|(field, _)| !written.contains_key(&field.number)) {
            self.lone_field(at, "required-field-added", field, self.report.either(None, Some(span)));
        }
        self.messages(at, &reader.types.messages, &writer.types.messages, span)
    }

    /// A field that only one side has. `left` is its message in the new file, if the field is no longer there.
    fn lone_field(&mut self, at: &Scopes, rule: &str, field: &Field, left: Option<&Span>) {
        if field.label == Some(Label::Required) {
            let (what, help) =
                if left.is_some() { ("was removed", "keep it") } else { ("is new", "make it `optional`") };
            let message = format!("the required field `{}` {what}", field.name);
            self.field_error(rule, at, field, left.unwrap_or(&field.span), message, help);
        }
    }

    fn oneofs(&mut self, at: &Scopes, reader: &Message, writer: &Message, read: &Members<'_>, written: &Members<'_>) {
        let (reading, writing) = self.report.sides();
        let span = self.report.either(&reader.span, &writer.span);
        for oneof in &reader.oneofs {
            let origins: Vec<_> = oneof.fields.iter().filter_map(|field| written.get(&field.number)).collect();
            let plain = origins.iter().filter(|(_, oneof)| oneof.is_none()).count();
            let rule = match &origins[..] {
                _ if plain > 1 => "multiple-fields-moved-to-oneof",
                [(_, first), rest @ ..] if rest.iter().any(|(_, other)| !same_oneof(*first, *other)) => {
                    "field-moved-to-existing-oneof"
                }
                _ => continue,
            };
            let message = format!(
                "{writing} can set several members of `{}` at once, and {reading} would keep only the last",
                oneof.name
            );
            let help = "leave existing fields in or out of their oneof, and give it new ones";
            let path = qualify(&at.path, &oneof.name);
            self.error(rule, &path, &path, self.report.either(&oneof.span, span), message, help);
        }
        let names: HashSet<_> = reader.oneofs.iter().map(|oneof| &oneof.name).collect();
        for oneof in &writer.oneofs {
            if !names.contains(&oneof.name) && !oneof.fields.iter().any(|field| read.contains_key(&field.number)) {
                continue;
            }
            for field in
                oneof.fields.iter().filter(|field| field.group().is_none() && !read.contains_key(&field.number))
            {
                let message = format!(
                    "{reading} lacks the member `{}` of the oneof `{}`, and would take it for nothing being set",
                    field.name, oneof.name
                );
                let help = self.report.either("keep it, and mark it `[deprecated = true]`", "add it outside the oneof");
                let place = format!("{}.{}.{}", at.path, oneof.name, field.number);
                let span = self.report.either(span, &field.span);
                self.error("oneof-field-removed", &qualify(&at.path, &field.name), &place, span, message, help);
            }
        }
    }

    fn field(&mut self, at: &Scopes, reader: &'a Field, writer: &'a Field) -> Result<(), Error> {
        let read = shape(self.reader, &at.reader, &reader.kind, self.report.budget)?;
        let written = shape(self.writer, &at.writer, &writer.kind, self.report.budget)?;
        let (new, old) = self.report.direction.orient(reader, writer);
        let help = "keep the field as it was, and add one with a new number";
        if let (Shape::Scalar(family), Shape::Scalar(_), Some(to), Some(from)) = (&read, &written, new.label, old.label)
            && to != from
            && *family != "string"
        {
            let message = format!("`{}` changed from {} to {}", new.name, from.keyword(), to.keyword());
            self.field_error("field-numeric-label-changed", at, new, &new.span, message, help);
        }
        if let Some(rule) = self.conflict(&read, &written, &new.span)? {
            let (from, to) = (old.kind.to_string(), new.kind.to_string());
            let (message, help) = if from == to {
                (format!("`{}` has the type `{to}`, which changed", new.name), "keep that type compatible")
            } else {
                (format!("field {} changed its type from `{from}` to `{to}`", new.number), help)
            };
            self.field_error(rule, at, new, &new.span, message, help);
        }
        Ok(())
    }

    fn conflict(&mut self, read: &Shape<'a>, written: &Shape<'a>, span: &Span) -> Result<Option<&'static str>, Error> {
        Ok(match (read, written) {
            (Shape::Scalar(read), Shape::Scalar(written)) => (read != written).then_some("field-scalar-kind-changed"),
            (Shape::Map(read), Shape::Map(written)) => {
                self.conflict(&read[0], &written[0], span)?.or(self.conflict(&read[1], &written[1], span)?)
            }
            (Shape::Message(read_name, read), Shape::Message(written_name, written)) => {
                let conflicts = match read.zip(*written) {
                    _ if read_name != written_name => true,
                    Some(pair) => self.imports_conflict(pair, span)?,
                    None => false,
                };
                conflicts.then_some("field-named-type-changed")
            }
            _ => Some("field-kind-changed"),
        })
    }

    /// Compares two messages of one name, and those that they lead to, unless the files' own walk covers them.
    fn imports_conflict(&mut self, (read, written): (Symbol<'a>, Symbol<'a>), span: &Span) -> Result<bool, Error> {
        let Some((reader, writer)) = read.message().zip(written.message()) else { return Ok(false) };
        if read.source.path.is_empty() && written.source.path.is_empty() {
            return Ok(false);
        }
        let key = (ptr::from_ref(reader), ptr::from_ref(writer));
        if let Some(&known) = self.imported.get(&key) {
            return Ok(known);
        }
        self.imported.insert(key, false);
        self.pending.push((read, written));
        if self.via.is_some() {
            return Ok(false);
        }
        let errors = self.report.errors();
        self.via = Some(span.clone());
        while let Some((read, written)) = self.pending.pop() {
            let (reader, writer, path) = (read.full_name.into(), written.full_name.into(), read.local_name().into());
            if let Some((read, written)) = read.message().zip(written.message()) {
                self.message(&Scopes { reader, writer, path }, read, written)?;
            }
        }
        self.via = None;
        let conflicts = self.report.errors() > errors;
        self.imported.insert(key, conflicts);
        Ok(conflicts)
    }

    fn field_error(&mut self, rule: &str, at: &Scopes, field: &Field, span: &Span, message: String, help: &str) {
        let place = format!("{}.{}", at.path, field.number);
        self.error(rule, &qualify(&at.path, &field.name), &place, span, message, help);
    }

    /// `place` is the path with fields by number, as Confluent gives it.
    fn error(&mut self, rule: &str, path: &str, place: &str, span: &Span, message: String, help: &str) {
        let finding = Finding::error(rule, path, message, help).at(self.via.as_ref().unwrap_or(span).clone());
        let description = format!("{} at path '#/{}'", finding.message, place.replace('.', "/"));
        let confluent = format!(r#"{{errorType:"{}", description:"{description}"}}"#, finding.error_type());
        self.report.error(finding, confluent);
    }
}

/// A message's fields by number. Groups are not compared.
fn members(message: &Message) -> Members<'_> {
    message.members().filter(|(field, _)| field.group().is_none()).map(|member| (member.0.number, member)).collect()
}

fn same_oneof(a: Option<&Oneof>, b: Option<&Oneof>) -> bool {
    a.map(ptr::from_ref) == b.map(ptr::from_ref)
}

fn shape<'a>(symbols: &'a Symbols<'a>, scope: &str, kind: &'a Kind, budget: &Budget) -> Result<Shape<'a>, Error> {
    let map = |key: &str, value| Shape::Map(Box::new([Shape::Scalar(family(key)), value]));
    let name = match kind {
        Kind::Scalar(scalar) => return Ok(Shape::Scalar(family(scalar.keyword))),
        Kind::Map(key, value) => return Ok(map(key.keyword, plain_shape(symbols, scope, value, budget)?)),
        Kind::Named(_) | Kind::Group(_) => plain_shape(symbols, scope, kind, budget)?,
    };
    if let Shape::Message(_, Some(entry)) = name
        && let Some((key, value)) = entry.message().and_then(Message::map_entry)
    {
        return Ok(map(key.keyword, plain_shape(symbols, entry.full_name, value, budget)?));
    }
    Ok(name)
}

/// Like `shape`, but takes no message for a map, so that an entry holding itself ends the descent.
fn plain_shape<'a>(symbols: &'a Symbols<'a>, scope: &str, kind: &'a Kind, budget: &Budget) -> Result<Shape<'a>, Error> {
    let name = match kind {
        Kind::Scalar(scalar) => return Ok(Shape::Scalar(family(scalar.keyword))),
        Kind::Named(name) => name,
        Kind::Map(..) | Kind::Group(_) => "",
    };
    budget.spend(lookup_cost(scope, name))?;
    Ok(match symbols.find_type(scope, name) {
        Some(symbol) if symbol.message().is_none() => Shape::Scalar(family("enum")),
        Some(symbol) => Shape::Message(symbol.local_name(), Some(symbol)),
        None => Shape::Message(name, None),
    })
}

/// Names the scalars that share an encoding.
pub(super) fn family(keyword: &str) -> &'static str {
    match keyword {
        "sint32" | "sint64" => "zigzag",
        "string" | "bytes" => "string",
        "fixed32" | "sfixed32" => "fixed32",
        "fixed64" | "sfixed64" => "fixed64",
        "float" => "float",
        "double" => "double",
        _ => "varint",
    }
}
