//! Protocol Buffers, with no protoc: a file is parsed as written, and its names are looked up when they are needed.

mod ast;
mod builtin;
mod compare;
mod descriptor;
mod lex;
mod meaning;
mod normalize;
mod options;
mod parse;
mod print;
mod symbols;
mod tags;
mod validate;

use std::fmt::Write;

use base64::prelude::{BASE64_STANDARD, Engine};

pub(crate) use self::ast::File;
use self::ast::{Message, Span, qualify};
use self::normalize::Goal;
use self::symbols::{Source, Symbols};
use crate::language::{Language, Parsed};
use crate::limits::{self, MAX_NAME_BYTES};
use crate::report::Report;
use crate::tags::Visitor;
use crate::{Dependency, Error, Finding, Schema, Strictness};

/// A file and the schemas that it imports, directly or not.
pub(crate) struct Protobuf {
    file: File,
    imports: Vec<Dependency>,
    lints: Vec<Finding>,
}

/// The text that a base64 descriptor stands for, or `None` if `text` is not base64.
pub(crate) fn descriptor_text(text: &str) -> Result<Option<String>, Error> {
    let bytes = BASE64_STANDARD.decode(text.trim_start_matches('\u{feff}').trim()).unwrap_or_default();
    (!bytes.is_empty()).then(|| print::print(&descriptor::read(&bytes)?)).transpose()
}

/// The paths that a text imports, if it parses.
pub(crate) fn imports(text: &str) -> Vec<String> {
    parse::parse(text).map_or(Vec::new(), |file| file.imports.into_iter().map(|import| import.path).collect())
}

impl Protobuf {
    pub(crate) fn parse(text: &str, imports: Vec<Dependency>, strictness: Strictness) -> Result<Parsed, Error> {
        let mut schema = Self { file: parse::parse(text)?, imports, lints: Vec::new() };
        let (errors, lints): (Vec<_>, _) =
            validate::validate(&schema.file, &schema.symbols()?)?.into_iter().partition(Finding::is_error);
        if let Some(error) = errors.into_iter().next().filter(|_| strictness == Strictness::Strict) {
            return Err(error.into());
        }
        schema.lints = lints;
        Ok((print::print(&schema.file)?, Box::new(schema)))
    }

    pub(crate) fn file_descriptor(&self) -> Result<prost_reflect::FileDescriptor, Error> {
        descriptor::pool(&self.file, &self.symbols()?)
    }

    fn symbols(&self) -> Result<Symbols<'_>, Error> {
        let imported =
            self.imports.iter().filter(|import| !import.name.is_empty()).filter_map(|import| {
                Some(Source { path: &import.name, file: &import.schema.language::<Self>()?.file })
            });
        Symbols::new(std::iter::once(Source { path: "", file: &self.file }).chain(imported))
    }
}

impl Language for Protobuf {
    fn normalized(&self) -> Result<String, Error> {
        print::print(&normalize::normalize(&self.file, &self.symbols()?, Goal::Normalized))
    }

    fn formatted(&self, format: &str) -> Result<Option<String>, Error> {
        Ok(match format {
            "serialized" => Some(BASE64_STANDARD.encode(descriptor::write(&self.file, &self.symbols()?))),
            "ignore_extensions" => Some(print::print(&normalize::without_extensions(&self.file))?),
            _ => None,
        })
    }

    /// A descriptor counts map entries among the nested messages, and text does not. Where that shifts an index, one
    /// ID cannot serve both forms, so the indexes are part of the identity.
    fn identity(&self) -> Option<String> {
        let mut identity =
            print::print(&normalize::normalize(&self.file, &self.symbols().ok()?, Goal::Identity)).ok()?;
        let mut pending = vec![&self.file.types.messages];
        while let Some(messages) = pending.pop() {
            for (index, message) in messages.iter().enumerate().filter(|(_, message)| message.map_entry().is_none()) {
                _ = write!(identity, " {index}");
                pending.push(&message.types.messages);
            }
        }
        Some(identity)
    }

    fn name(&self) -> Option<String> {
        let File { package, types, .. } = &self.file;
        let first = types.messages.first().map(|message| &message.name);
        first.or(types.enums.first().map(|enumeration| &enumeration.name)).map(|name| qualify(package, name))
    }

    fn field_names(&self) -> Vec<String> {
        self.file.types.messages.iter().flat_map(Message::all_fields).map(|field| field.name.clone()).collect()
    }

    fn lints(&self) -> Vec<Finding> {
        self.lints.clone()
    }

    fn visit_tags(&self, _source: &str, visitor: &mut Visitor<'_>) -> Result<String, Error> {
        let mut file = self.file.clone();
        tags::visit(&mut file, visitor);
        print::print(&file)
    }

    fn compare(&self, writer: &Schema, report: &mut Report<'_>) -> Result<(), Error> {
        let Some(writer) = writer.language::<Self>() else { return Ok(()) };
        compare::compare((&self.file, &self.symbols()?), (&writer.file, &writer.symbols()?), report)
    }

    fn history_warnings(&self, earlier: &[(i32, Schema)]) -> Vec<Finding> {
        let files = earlier.iter().rev().filter_map(|(version, old)| Some((*version, &old.language::<Self>()?.file)));
        meaning::warnings(&self.file, files).unwrap_or_default()
    }
}

fn name_too_long(span: Span) -> Error {
    limits::exceeded(format!("a name is longer than {MAX_NAME_BYTES} bytes"), "shorten it").at(span).into()
}

fn editions_unsupported(span: Span) -> Error {
    let help = r#"use `syntax = "proto3";` or `syntax = "proto2";`"#;
    Finding::error("unsupported-syntax", "", "Protobuf editions are not supported", help).at(span).into()
}
