//! Prints a [`File`] in the layout of Confluent's registry. IDs and GUIDs follow from every byte of it.

use std::fmt::{self, Display, Write};

use super::ast::{Enum, Extend, Field, File, Message, Method, Oneof, Payload, Reserved, Setting, Syntax, Types, Value};
use super::lex::ESCAPES;
use crate::Error;
use crate::limits::{self, MAX_TEXT_BYTES};

pub(super) fn print(file: &File) -> Result<String, Error> {
    let mut printer = Printer { out: String::new(), level: 0, fresh: false };
    printer.file(file).map_err(|fmt::Error| limits::too_long("once printed, the schema"))?;
    Ok(printer.out)
}

struct Printer {
    out: String,
    level: usize,
    /// Whether the innermost block is still empty.
    fresh: bool,
}

impl Write for Printer {
    /// Fails at the size limit, as indentation can make a text many times longer than its source.
    fn write_str(&mut self, text: &str) -> fmt::Result {
        if self.out.len() + text.len() > MAX_TEXT_BYTES {
            return Err(fmt::Error);
        }
        self.out.write_str(text)
    }
}

impl Printer {
    fn file(&mut self, file: &File) -> fmt::Result {
        match file.syntax {
            Some(Syntax::Proto2) => writeln!(self, r#"syntax = "proto2";"#)?,
            Some(Syntax::Proto3) => writeln!(self, r#"syntax = "proto3";"#)?,
            None => {}
        }
        if !file.package.is_empty() {
            writeln!(self, "package {};", file.package)?;
        }
        self.section(&file.imports, |printer, import| {
            let public = if import.public { "public " } else { "" };
            writeln!(printer, "import {public}{};", Quoted(import.path.as_bytes()))
        })?;
        self.section(&file.options, Self::option_statement)?;
        self.types(&file.types)?;
        self.section(&file.types.extends, Self::extend)?;
        self.section(&file.services, |printer, service| {
            write!(printer, "service {}", service.name)?;
            printer.block(|printer| {
                printer.section(&service.options, Self::option_statement)?;
                printer.section(&service.methods, Self::method)
            })
        })
    }

    fn types(&mut self, types: &Types) -> fmt::Result {
        self.section(&types.messages, |printer, message| {
            write!(printer, "message {}", message.name)?;
            printer.message_body(message)
        })?;
        if types.messages.is_empty() {
            self.section(&types.enums, Self::enumeration)
        } else {
            self.lines(&types.enums, Self::enumeration)
        }
    }

    fn message_body(&mut self, message: &Message) -> fmt::Result {
        let (fields, groups) = split_groups(&message.fields);
        self.block(|printer| {
            printer.section(&message.reserved, |printer, items| printer.reserved(items))?;
            printer.section(&message.options, Self::option_statement)?;
            printer.section(fields, Self::field)?;
            printer.section(&message.oneofs, Self::oneof)?;
            printer.section(groups, Self::field)?;
            printer.section(&message.extensions, |printer, extensions| {
                write!(printer, "extensions ")?;
                printer.joined(&extensions.ranges, |printer, range| write!(printer, "{range}"))?;
                printer.bracketed_options(&extensions.options)?;
                writeln!(printer, ";")
            })?;
            printer.section(&message.types.extends, Self::extend)?;
            printer.types(&message.types)
        })
    }

    fn oneof(&mut self, oneof: &Oneof) -> fmt::Result {
        let (fields, groups) = split_groups(&oneof.fields);
        write!(self, "oneof {}", oneof.name)?;
        self.block(|printer| {
            printer.section(&oneof.options, Self::option_statement)?;
            printer.section(fields, Self::field)?;
            printer.section(groups, Self::field)
        })
    }

    fn field(&mut self, field: &Field) -> fmt::Result {
        if let Some(label) = field.label {
            write!(self, "{} ", label.keyword())?;
        }
        write!(self, "{} {} = {}", field.kind, field.name, field.number)?;
        self.bracketed_options(&field.options)?;
        match field.group() {
            Some(body) => self.message_body(body),
            None => writeln!(self, ";"),
        }
    }

    fn enumeration(&mut self, enumeration: &Enum) -> fmt::Result {
        write!(self, "enum {}", enumeration.name)?;
        self.block(|printer| {
            printer.lines(&enumeration.reserved, |printer, items| printer.reserved(items))?;
            printer.lines(&enumeration.options, Self::option_statement)?;
            printer.lines(&enumeration.constants, |printer, constant| {
                write!(printer, "{} = {}", constant.name, constant.number)?;
                printer.bracketed_options(&constant.options)?;
                writeln!(printer, ";")
            })
        })
    }

    fn extend(&mut self, extend: &Extend) -> fmt::Result {
        write!(self, "extend {}", extend.target)?;
        self.block(|printer| printer.lines(&extend.fields, Self::field))
    }

    fn method(&mut self, method: &Method) -> fmt::Result {
        let show = |Payload { message, stream }: &Payload| format!("{}{message}", if *stream { "stream " } else { "" });
        write!(self, "rpc {} ({}) returns ({})", method.name, show(&method.request), show(&method.response))?;
        if !method.options.is_empty() {
            self.block(|printer| printer.lines(&method.options, Self::option_statement))?;
            self.out.pop();
        }
        writeln!(self, ";")
    }

    fn reserved(&mut self, items: &[Reserved]) -> fmt::Result {
        write!(self, "reserved ")?;
        self.joined(items, |printer, item| match item {
            Reserved::Numbers(numbers) => write!(printer, "{numbers}"),
            Reserved::Name(name) => write!(printer, "{}", Quoted(name.as_bytes())),
        })?;
        writeln!(self, ";")
    }

    fn option_statement(&mut self, option: &Setting) -> fmt::Result {
        write!(self, "option ")?;
        self.setting(option)?;
        writeln!(self, ";")
    }

    fn bracketed_options(&mut self, options: &[Setting]) -> fmt::Result {
        if options.is_empty() {
            return Ok(());
        }
        write!(self, " ")?;
        self.list(options, Self::setting)
    }

    fn setting(&mut self, option: &Setting) -> fmt::Result {
        if option.custom { write!(self, "({})", option.name) } else { write!(self, "{}", option.name) }?;
        option.path.iter().try_for_each(|field| write!(self, ".{field}"))?;
        write!(self, " = ")?;
        match &option.value {
            Value::List(items) => self.list(items, Self::value),
            value => self.value(value),
        }
    }

    fn value(&mut self, value: &Value) -> fmt::Result {
        match value {
            Value::Word(word) => self.write_str(word),
            Value::Text(bytes) => write!(self, "{}", Quoted(bytes)),
            Value::List(items) => self.column(['[', ']'], items, Self::value),
            Value::Map(entries) => self.column(['{', '}'], entries, |printer, (key, value)| {
                write!(printer, "{key}: ")?;
                printer.value(value)
            }),
        }
    }

    /// A single item stays on the line, and more go one to a line.
    fn list<T>(&mut self, items: &[T], print: impl Fn(&mut Self, &T) -> fmt::Result) -> fmt::Result {
        let [item] = items else { return self.column(['[', ']'], items, print) };
        write!(self, "[")?;
        print(self, item)?;
        write!(self, "]")
    }

    fn column<T>(&mut self, ends: [char; 2], items: &[T], print: impl Fn(&mut Self, &T) -> fmt::Result) -> fmt::Result {
        self.write_char(ends[0])?;
        self.level += 1;
        for (position, item) in items.iter().enumerate() {
            self.write_str(if position == 0 { "\n" } else { ",\n" })?;
            self.indent(self.level)?;
            print(self, item)?;
        }
        self.level -= 1;
        writeln!(self)?;
        self.indent(self.level)?;
        self.write_char(ends[1])
    }

    fn joined<T>(&mut self, items: &[T], print: impl Fn(&mut Self, &T) -> fmt::Result) -> fmt::Result {
        items.iter().enumerate().try_for_each(|(position, item)| {
            self.write_str(if position == 0 { "" } else { ", " })?;
            print(self, item)
        })
    }

    fn block(&mut self, body: impl FnOnce(&mut Self) -> fmt::Result) -> fmt::Result {
        write!(self, " {{")?;
        self.level += 1;
        self.fresh = true;
        body(self)?;
        self.level -= 1;
        if !std::mem::take(&mut self.fresh) {
            self.indent(self.level)?;
        }
        writeln!(self, "}}")
    }

    /// Like `lines`, after a blank line that keeps the indentation of the block's own braces.
    fn section<T>(&mut self, items: &[T], print: impl Fn(&mut Self, &T) -> fmt::Result) -> fmt::Result {
        if !items.is_empty() && !self.fresh {
            self.indent(self.level.saturating_sub(1))?;
            writeln!(self)?;
        }
        self.lines(items, print)
    }

    fn lines<T>(&mut self, items: &[T], print: impl Fn(&mut Self, &T) -> fmt::Result) -> fmt::Result {
        for item in items {
            if std::mem::take(&mut self.fresh) {
                writeln!(self)?;
            }
            self.indent(self.level)?;
            print(self, item)?;
        }
        Ok(())
    }

    fn indent(&mut self, level: usize) -> fmt::Result {
        (0..level).try_for_each(|_| self.write_str("  "))
    }
}

fn split_groups(fields: &[Field]) -> (&[Field], &[Field]) {
    fields.split_at(fields.partition_point(|field| field.group().is_none()))
}

/// A string literal.
struct Quoted<'a>(&'a [u8]);

impl Display for Quoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_char('"')?;
        for chunk in self.0.utf8_chunks() {
            for character in chunk.valid().chars() {
                match ESCAPES.iter().find(|&&(_, byte)| char::from(byte) == character) {
                    Some(&(letter, _)) => write!(f, "\\{}", char::from(letter))?,
                    None if character == '\0' => f.write_str("\\000")?,
                    None => f.write_char(character)?,
                }
            }
            chunk.invalid().iter().try_for_each(|byte| write!(f, "\\{byte:03o}"))?;
        }
        f.write_char('"')
    }
}
