//! Turns `.proto` text into a [`File`]. Names are left unresolved.

use foldhash::{HashMap, HashMapExt};

use super::ast::{
    Constant, Enum, Extend, Extensions, Field, File, Import, Kind, Label, MAX_FIELD_NUMBER, Message, Method, Numbers,
    Oneof, Payload, Reserved, Scalar, Service, Setting, Syntax, Types, Value, pseudo_options_last,
};
use super::lex::{Lexer, syntax_error};
use crate::Error;
use crate::limits::{MAX_PROTOBUF_DEPTH, exceeded};

pub(super) fn parse(text: &str) -> Result<File, Error> {
    Parser { input: Lexer::new(text), proto3: false, depth: 0 }.file()
}

struct Parser<'a> {
    input: Lexer<'a>,
    proto3: bool,
    depth: usize,
}

impl Parser<'_> {
    fn file(mut self) -> Result<File, Error> {
        let mut file = File { syntax: self.syntax()?, ..File::default() };
        self.proto3 = file.is_proto3();
        while !self.input.at_end() {
            let start = self.input.offset();
            if self.input.eat(';') || self.type_declaration(&mut file.types)? {
                continue;
            }
            if file.package.is_empty() && self.input.eat_word("package") {
                file.package = self.input.dotted_name("a package name")?.trim_start_matches('.').to_owned();
                file.package_span = self.input.span_from(start);
                self.input.expect(';')?;
            } else if self.input.eat_word("import") {
                let (public, weak) = (self.input.eat_word("public"), self.input.eat_word("weak"));
                let import = Import { path: self.input.text()?, public, span: self.input.span_from(start) };
                file.imports.extend((!weak).then_some(import));
                self.input.expect(';')?;
            } else if self.input.eat_word("service") {
                file.services.push(self.service()?);
            } else if !self.option_statement(&mut file.options)? {
                return Err(self.input.expected("`message`, `enum`, `import`, `option`, `extend` or `service`"));
            }
        }
        file.imports.sort_by_key(|import| import.public);
        Ok(file)
    }

    fn syntax(&mut self) -> Result<Option<Syntax>, Error> {
        let start = self.input.offset();
        if self.input.eat_word("edition") {
            return Err(super::editions_unsupported(self.input.span_from(start)));
        }
        if !self.input.eat_word("syntax") {
            return Ok(None);
        }
        self.input.expect('=')?;
        let syntax = match &self.input.string()?[..] {
            b"proto2" => Syntax::Proto2,
            b"proto3" => Syntax::Proto3,
            _ => {
                let help = r#"write `syntax = "proto3";` or `syntax = "proto2";`"#;
                return Err(syntax_error(self.input.span_from(start), "this syntax is unknown".into(), help));
            }
        };
        self.input.expect(';')?;
        Ok(Some(syntax))
    }

    /// Reads a message, enum or `extend` block, if one comes next.
    fn type_declaration(&mut self, types: &mut Types) -> Result<bool, Error> {
        let start = self.input.offset();
        if self.input.eat_word("message") {
            let (name, span) = self.input.name()?;
            types.messages.push(self.message_body(Message { name, span, ..Message::default() })?);
        } else if self.input.eat_word("enum") {
            types.enums.push(self.enumeration()?);
        } else if self.input.eat_word("extend") {
            let target = self.input.dotted_name("a message name")?;
            let mut extend = Extend { target, span: self.input.span_from(start), fields: Vec::new() };
            self.block(|parser| parser.field(false).map(|field| extend.fields.push(field)))?;
            types.extends.push(extend);
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    fn message_body(&mut self, mut message: Message) -> Result<Message, Error> {
        self.block(|parser| {
            if parser.type_declaration(&mut message.types)? || parser.option_statement(&mut message.options)? {
                return Ok(());
            }
            if parser.input.eat_word("reserved") {
                message.reserved.push(parser.reserved(MAX_FIELD_NUMBER)?);
            } else if parser.input.eat_word("extensions") {
                let ranges = parser.separated(|parser| parser.numbers(MAX_FIELD_NUMBER))?;
                message.extensions.push(Extensions { ranges, options: parser.bracketed_options()? });
                parser.input.expect(';')?;
            } else if parser.input.eat_word("oneof") {
                message.oneofs.push(parser.oneof()?);
            } else {
                message.fields.push(parser.field(false)?);
            }
            Ok(())
        })?;
        message.fields.sort_by_key(|field| field.group().is_some());
        Ok(message)
    }

    fn oneof(&mut self) -> Result<Oneof, Error> {
        let (name, span) = self.input.name()?;
        let mut oneof = Oneof { name, span, options: Vec::new(), fields: Vec::new() };
        self.block(|parser| {
            if !parser.option_statement(&mut oneof.options)? {
                oneof.fields.push(parser.field(true)?);
            }
            Ok(())
        })?;
        oneof.fields.sort_by_key(|field| field.group().is_some());
        Ok(oneof)
    }

    fn field(&mut self, in_oneof: bool) -> Result<Field, Error> {
        let start = self.input.offset();
        let label = Label::ALL.into_iter().find(|label| self.input.eat_word(label.keyword()));
        let mut kind = self.kind()?;
        let (name, name_span) = self.input.name()?;
        self.input.expect('=')?;
        let number = self.input.number()?;
        let span = self.input.span_from(start);
        let fault = match (label, in_oneof || matches!(kind, Kind::Map(..))) {
            (Some(_), true) => Some(("a map or a member of a oneof takes no label", "remove the label")),
            (Some(Label::Required), _) if self.proto3 => Some(("proto3 has no required fields", "remove the label")),
            (None, false) if !self.proto3 => Some((
                "a proto2 field needs a label",
                r#"add `optional`, `required` or `repeated`, or start the file with `syntax = "proto3";`"#,
            )),
            _ => None,
        };
        if let Some((message, help)) = fault {
            return Err(syntax_error(span, message.into(), help));
        }
        let mut options = self.bracketed_options()?;
        pseudo_options_last(&mut options);
        if matches!(&kind, Kind::Named(word) if word == "group") && self.input.at('{') {
            let body = Message { name: name.clone(), span: name_span, ..Message::default() };
            kind = Kind::Group(Box::new(self.message_body(body)?));
        } else {
            self.input.expect(';')?;
        }
        Ok(Field { label, kind, name, number, options, span })
    }

    fn kind(&mut self) -> Result<Kind, Error> {
        let kind = self.simple_kind()?;
        if !(matches!(&kind, Kind::Named(word) if word == "map") && self.input.eat('<')) {
            return Ok(kind);
        }
        let start = self.input.offset();
        let key = match self.simple_kind()? {
            Kind::Scalar(key) if !matches!(key.keyword, "float" | "double" | "bytes") => key,
            other => {
                let message = format!("`{other}` cannot be a map's key");
                return Err(syntax_error(self.input.span_from(start), message, "use an integer, `bool` or `string`"));
            }
        };
        self.input.expect(',')?;
        let value = self.simple_kind()?;
        self.input.expect('>')?;
        Ok(Kind::Map(key, Box::new(value)))
    }

    fn simple_kind(&mut self) -> Result<Kind, Error> {
        let name = self.input.dotted_name("a field's type")?;
        Ok(Scalar::all().find(|scalar| scalar.keyword == name).map_or(Kind::Named(name), Kind::Scalar))
    }

    fn enumeration(&mut self) -> Result<Enum, Error> {
        let (name, span) = self.input.name()?;
        let mut parsed = Enum { name, span, ..Enum::default() };
        self.block(|parser| {
            if parser.input.eat_word("reserved") {
                parsed.reserved.push(parser.reserved(i32::MAX)?);
            } else if !parser.option_statement(&mut parsed.options)? {
                let (name, span) = parser.input.name()?;
                parser.input.expect('=')?;
                let number = parser.input.number()?;
                let span = parser.input.span_from(span.start);
                parsed.constants.push(Constant { name, number, span, options: parser.bracketed_options()? });
                parser.input.expect(';')?;
            }
            Ok(())
        })?;
        Ok(parsed)
    }

    fn reserved(&mut self, max: i32) -> Result<Vec<Reserved>, Error> {
        let items = self.separated(|parser| {
            if parser.input.at_string() {
                parser.input.text().map(Reserved::Name)
            } else {
                parser.numbers(max).map(Reserved::Numbers)
            }
        })?;
        self.input.expect(';')?;
        Ok(items)
    }

    fn numbers(&mut self, max: i32) -> Result<Numbers, Error> {
        let first = self.input.number()?;
        if !self.input.eat_word("to") {
            return Ok(Numbers { first, to: None });
        }
        Ok(Numbers { first, to: Some(if self.input.eat_word("max") { max } else { self.input.number()? }) })
    }

    fn service(&mut self) -> Result<Service, Error> {
        let mut service = Service { name: self.input.name()?.0, options: Vec::new(), methods: Vec::new() };
        self.block(|parser| {
            if parser.input.eat_word("rpc") {
                service.methods.push(parser.method()?);
            } else if !parser.option_statement(&mut service.options)? {
                return Err(parser.input.expected("`rpc` or `option`"));
            }
            Ok(())
        })?;
        Ok(service)
    }

    fn method(&mut self) -> Result<Method, Error> {
        let (name, span) = self.input.name()?;
        let request = self.payload()?;
        if !self.input.eat_word("returns") {
            return Err(self.input.expected("`returns`"));
        }
        let mut method = Method { name, span, request, response: self.payload()?, options: Vec::new() };
        if !self.input.eat(';') {
            self.block(|parser| {
                parser
                    .option_statement(&mut method.options)?
                    .then_some(())
                    .ok_or_else(|| parser.input.expected("`option`"))
            })?;
        }
        Ok(method)
    }

    fn payload(&mut self) -> Result<Payload, Error> {
        self.input.expect('(')?;
        let payload = Payload { stream: self.input.eat_word("stream"), message: self.input.dotted_name("a message")? };
        self.input.expect(')')?;
        Ok(payload)
    }

    /// Reads an `option` statement, if one comes next.
    fn option_statement(&mut self, options: &mut Vec<Setting>) -> Result<bool, Error> {
        let found = self.input.eat_word("option");
        if found {
            options.push(self.setting()?);
            self.input.expect(';')?;
        }
        Ok(found)
    }

    fn bracketed_options(&mut self) -> Result<Vec<Setting>, Error> {
        if !self.input.eat('[') {
            return Ok(Vec::new());
        }
        let options = self.separated(Self::setting)?;
        self.input.expect(']')?;
        Ok(options)
    }

    fn setting(&mut self) -> Result<Setting, Error> {
        let custom = self.input.eat('(');
        let name = self.input.dotted_name("an option's name")?;
        if custom {
            self.input.expect(')')?;
        }
        let mut path = Vec::new();
        while self.input.at('.') {
            let word = self.input.word("a field's name")?;
            path.extend(word.split('.').filter(|field| !field.is_empty()).map(str::to_owned));
            if word.ends_with('.') && self.input.eat('(') {
                path.push(format!("({})", self.input.dotted_name("an extension's name")?));
                self.input.expect(')')?;
            }
        }
        self.input.expect('=')?;
        // Normalizing turns each step of the path into a level of the value.
        let value = self.nested(path.len(), Self::value)?;
        Ok(Setting { name, custom, path, value })
    }

    fn value(&mut self) -> Result<Value, Error> {
        if !self.input.eat('[') {
            return self.single_value();
        }
        let mut items = Vec::new();
        while !self.input.eat(']') {
            items.push(self.single_value()?);
            self.input.eat(',');
        }
        Ok(Value::List(items))
    }

    fn single_value(&mut self) -> Result<Value, Error> {
        if self.input.at_string() {
            self.input.string().map(Value::Text)
        } else if self.input.eat('{') {
            self.nested(1, |parser| parser.entries('}'))
        } else if self.input.eat('<') {
            self.nested(1, |parser| parser.entries('>'))
        } else {
            Ok(Value::Word(self.input.word("a value")?.to_owned()))
        }
    }

    /// Reads a message in text format. A key that repeats becomes one list.
    fn entries(&mut self, close: char) -> Result<Value, Error> {
        let mut entries: Vec<(String, Value)> = Vec::new();
        let mut places = HashMap::new();
        while !self.input.eat(close) {
            let key = self.entry_key()?;
            self.input.eat(':');
            let value = self.value()?;
            let place = *places.entry(key.clone()).or_insert(entries.len());
            match entries.get_mut(place) {
                Some((_, earlier)) => earlier.append(value),
                None => entries.push((key, value)),
            }
            _ = self.input.eat(',') || self.input.eat(';');
        }
        Ok(Value::Map(entries))
    }

    fn entry_key(&mut self) -> Result<String, Error> {
        for (open, close) in [('[', ']'), ('(', ')')] {
            if self.input.eat(open) {
                let mut name = self.input.word("an extension's name")?.to_owned();
                if self.input.eat('/') {
                    name = format!("{name}/{}", self.input.word("a type's name")?);
                }
                self.input.expect(close)?;
                return Ok(format!("{open}{name}{close}"));
            }
        }
        Ok(self.input.word("a field's name")?.to_owned())
    }

    /// Reads `{`, statements and `}`.
    fn block(&mut self, mut statement: impl FnMut(&mut Self) -> Result<(), Error>) -> Result<(), Error> {
        self.input.expect('{')?;
        self.nested(1, |parser| {
            while !parser.input.eat('}') {
                if parser.input.at_end() {
                    return Err(parser.input.expected("`}`"));
                }
                if !parser.input.eat(';') {
                    statement(parser)?;
                }
            }
            Ok(())
        })
    }

    fn separated<T>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T, Error>) -> Result<Vec<T>, Error> {
        let mut items = vec![item(self)?];
        while self.input.eat(',') {
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn nested<T>(&mut self, levels: usize, read: impl FnOnce(&mut Self) -> Result<T, Error>) -> Result<T, Error> {
        self.depth += levels;
        if self.depth > MAX_PROTOBUF_DEPTH {
            let message = format!("blocks are nested more than {MAX_PROTOBUF_DEPTH} deep");
            let here = self.input.offset();
            return Err(exceeded(message, "declare inner messages at the top level").at(here..here).into());
        }
        let result = read(self);
        self.depth -= levels;
        result
    }
}
