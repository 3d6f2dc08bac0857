//! Turns a file into a descriptor with every name resolved, as protoc would.
//!
//! The messages that maps and groups imply go after the declared ones. Indexes counted in the text therefore name the
//! same messages in the descriptor.

use std::fmt::Write;

use foldhash::HashSet;
use prost::Message as _;
use prost_reflect::{DescriptorPool, FileDescriptor};

use super::options::{CONSTANT, ENUM, EXTENSION_RANGE, FIELD, FILE, MESSAGE, METHOD, Place, SERVICE};
use super::{
    ConstantProto, ENUM_TYPE, EnumProto, FieldProto, FileProto, GROUP_TYPE, MESSAGE_TYPE, MessageProto, MethodProto,
    OneofProto, RangeProto, ServiceProto,
};
use crate::protobuf::ast::{
    Enum, Field, File, Kind, Label, Message, Numbers, Reserved, Service, Setting, Types, Value, camel_case, qualify,
    setting,
};
use crate::protobuf::options::decimal;
use crate::protobuf::symbols::Symbols;
use crate::{Error, Finding};

/// A schema has no path of its own.
const ROOT_NAME: &str = "default";

const META_PATH: &str = "confluent/meta.proto";

pub(in crate::protobuf) fn write(file: &File, symbols: &Symbols<'_>) -> Vec<u8> {
    convert(ROOT_NAME, file, symbols).encode_to_vec()
}

/// Loads the file, and everything that it imports, into a pool of their own.
pub(in crate::protobuf) fn pool(file: &File, symbols: &Symbols<'_>) -> Result<FileDescriptor, Error> {
    let mut set = Vec::new();
    let mut seen = HashSet::default();
    let mut pending = vec![convert(ROOT_NAME, file, symbols)];
    while let Some(proto) = pending.pop() {
        for path in proto.imports.iter().filter(|&path| seen.insert(path.clone())) {
            pending.extend(symbols.file(path).map(|imported| convert(path, imported, symbols)));
        }
        prost::encoding::message::encode(1, &proto, &mut set);
    }
    let unusable = |cause: String| {
        Finding::error("invalid-schema", "", format!("the schema cannot be loaded: {cause}"), "check it with protoc")
    };
    let pool = DescriptorPool::decode(&*set).map_err(|error| unusable(error.to_string()))?;
    Ok(pool.get_file_by_name(ROOT_NAME).ok_or_else(|| unusable("its file is missing".into()))?)
}

fn convert(name: &str, file: &File, symbols: &Symbols<'_>) -> FileProto {
    let mut writer = Writer { file, symbols, visible: symbols.visible_from(file), imports: Vec::new() };
    let mut public_imports = Vec::new();
    let mut listed = HashSet::default();
    // An import that is not at hand can only have served custom options, which are left out.
    for import in file.imports.iter().filter(|import| symbols.file(&import.path).is_some()) {
        if listed.insert(&import.path) {
            public_imports.extend(import.public.then_some(writer.imports.len() as i32));
            writer.imports.push(import.path.clone());
        }
    }
    let MessageProto { messages, enums, extensions, .. } = writer.types(&file.package, &file.types);
    FileProto {
        name: name.to_owned(),
        package: file.package.clone(),
        messages,
        enums,
        extensions,
        services: file.services.iter().map(|service| writer.service(service)).collect(),
        options: FILE.encode(&file.options),
        imports: writer.imports,
        public_imports,
        syntax: if file.is_proto3() { "proto3".to_owned() } else { String::new() },
    }
}

struct Writer<'a> {
    file: &'a File,
    symbols: &'a Symbols<'a>,
    visible: HashSet<&'a str>,
    imports: Vec<String>,
}

impl Writer<'_> {
    /// A message that has only these declarations.
    fn types(&mut self, scope: &str, types: &Types) -> MessageProto {
        let mut proto = MessageProto {
            messages: types.messages.iter().map(|message| self.message(scope, message)).collect(),
            enums: types.enums.iter().map(enumeration).collect(),
            ..MessageProto::default()
        };
        for extend in &types.extends {
            let (extendee, _) = self.type_name(scope, &extend.target);
            for field in &extend.fields {
                let field = self.field(scope, field, &mut proto.messages);
                proto.extensions.push(FieldProto { extendee: extendee.clone(), proto3_optional: false, ..field });
            }
        }
        proto
    }

    fn message(&mut self, outer: &str, message: &Message) -> MessageProto {
        let scope = &qualify(outer, &message.name);
        let mut proto = self.types(scope, &message.types);
        for field in &message.fields {
            proto.fields.push(self.field(scope, field, &mut proto.messages));
        }
        for oneof in message.oneofs.iter().filter(|oneof| !oneof.fields.is_empty()) {
            let oneof_index = Some(proto.oneofs.len() as i32);
            proto.oneofs.push(OneofProto { name: oneof.name.clone() });
            for field in &oneof.fields {
                proto.fields.push(FieldProto { oneof_index, ..self.field(scope, field, &mut proto.messages) });
            }
        }
        let oneof_names = message.oneofs.iter().map(|oneof| &oneof.name);
        let mut taken: HashSet<_> = message.all_fields().map(|field| &field.name).chain(oneof_names).cloned().collect();
        for field in proto.fields.iter_mut().filter(|field| field.proto3_optional) {
            let mut name = format!("_{}", field.name);
            if !taken.insert(name.clone()) {
                name = format!("X{}{name}", field.number);
            }
            field.oneof_index = Some(proto.oneofs.len() as i32);
            proto.oneofs.push(OneofProto { name });
        }
        for statement in &message.extensions {
            // Keeping the last setting alone bounds what each range repeats, and only one kind is carried.
            let options = EXTENSION_RANGE.encode(&statement.options).last_chunk::<2>().map_or(Vec::new(), Vec::from);
            let ranges =
                statement.ranges.iter().map(|&numbers| RangeProto { options: options.clone(), ..range(numbers, 1) });
            proto.extension_ranges.extend(ranges);
        }
        (proto.reserved_ranges, proto.reserved_names) = reserved(&message.reserved, 1);
        MessageProto { name: message.name.clone(), options: self.options(&MESSAGE, &message.options), ..proto }
    }

    /// Adds to `nested` the message that a map or group implies.
    fn field(&mut self, scope: &str, field: &Field, nested: &mut Vec<MessageProto>) -> FieldProto {
        let mut proto = FieldProto {
            name: field.name.clone(),
            number: field.number,
            label: field.label.unwrap_or(Label::Optional) as i32,
            default_value: setting(&field.options, "default").and_then(|value| default_text(&field.kind, value)),
            json_name: setting(&field.options, "json_name").and_then(Value::as_str).map(str::to_owned),
            options: self.options(&FIELD, &field.options),
            proto3_optional: self.file.is_proto3() && field.label == Some(Label::Optional),
            ..FieldProto::default()
        };
        let mut imply = |message: MessageProto, type_code| {
            let name = format!(".{}", qualify(scope, &message.name));
            nested.push(message);
            (name, type_code)
        };
        (proto.type_name, proto.type_code) = match &field.kind {
            Kind::Scalar(scalar) => (String::new(), scalar.code),
            Kind::Named(name) => self.type_name(scope, name),
            Kind::Map(key, value) => {
                proto.label = Label::Repeated as i32;
                imply(self.message(scope, &map_entry(&field.name, Kind::Scalar(*key), value)), MESSAGE_TYPE)
            }
            Kind::Group(body) => {
                proto.name.make_ascii_lowercase();
                imply(self.message(scope, body), GROUP_TYPE)
            }
        };
        proto
    }

    fn service(&mut self, service: &Service) -> ServiceProto {
        let package = &self.file.package;
        let methods = service.methods.iter().map(|method| MethodProto {
            name: method.name.clone(),
            request: self.type_name(package, &method.request.message).0,
            response: self.type_name(package, &method.response.message).0,
            options: METHOD.encode(&method.options),
            request_streams: method.request.stream,
            response_streams: method.response.stream,
        });
        ServiceProto {
            name: service.name.clone(),
            methods: methods.collect(),
            options: SERVICE.encode(&service.options),
        }
    }

    /// Tagging through the registry adds Confluent's option without its import, which a descriptor needs.
    fn options(&mut self, place: &Place, settings: &[Setting]) -> Vec<u8> {
        if settings.iter().any(|setting| setting.is_custom(place.meta)) && self.visible.insert(META_PATH) {
            self.imports.push(META_PATH.to_owned());
        }
        place.encode(settings)
    }

    /// A type's full name and code. Imports its file, if the text forgot to.
    fn type_name(&mut self, scope: &str, name: &str) -> (String, i32) {
        let Some(symbol) = self.symbols.find_type(scope, name) else { return (name.to_owned(), 0) };
        let path = symbol.source.path;
        if !std::ptr::eq(symbol.source.file, self.file) && !path.is_empty() && self.visible.insert(path) {
            self.imports.push(path.to_owned());
        }
        (format!(".{}", symbol.full_name), if symbol.message().is_some() { MESSAGE_TYPE } else { ENUM_TYPE })
    }
}

fn map_entry(field_name: &str, key: Kind, value: &Kind) -> Message {
    let field = |name: &str, number, kind| Field {
        label: None,
        kind,
        name: name.into(),
        number,
        options: Vec::new(),
        span: 0..0,
    };
    Message {
        name: camel_case(field_name, true) + "Entry",
        options: vec![Setting::plain("map_entry", Value::Word("true".into()))],
        fields: vec![field("key", 1, key), field("value", 2, value.clone())],
        ..Message::default()
    }
}

fn enumeration(enumeration: &Enum) -> EnumProto {
    let (reserved_ranges, reserved_names) = reserved(&enumeration.reserved, 0);
    let constants = enumeration.constants.iter().map(|constant| ConstantProto {
        name: constant.name.clone(),
        number: constant.number,
        options: CONSTANT.encode(&constant.options),
    });
    let options = ENUM.encode(&enumeration.options);
    EnumProto {
        name: enumeration.name.clone(),
        constants: constants.collect(),
        options,
        reserved_ranges,
        reserved_names,
    }
}

fn default_text(kind: &Kind, value: &Value) -> Option<String> {
    match (kind, value) {
        (Kind::Scalar(scalar), Value::Text(bytes)) if scalar.keyword == "bytes" => {
            Some(bytes.iter().fold(String::new(), |mut text, &byte| {
                let escaped = byte.escape_ascii();
                _ = if escaped.len() > 2 { write!(text, "\\{byte:03o}") } else { write!(text, "{escaped}") };
                text
            }))
        }
        (_, Value::Word(word)) => Some(decimal(word)),
        _ => value.as_str().map(str::to_owned),
    }
}

fn reserved(statements: &[Vec<Reserved>], past_end: i32) -> (Vec<RangeProto>, Vec<String>) {
    let (mut ranges, mut names) = (Vec::new(), Vec::new());
    for item in statements.iter().flatten() {
        match item {
            Reserved::Numbers(numbers) => ranges.push(range(*numbers, past_end)),
            Reserved::Name(name) => names.push(name.clone()),
        }
    }
    (ranges, names)
}

fn range(numbers: Numbers, past_end: i32) -> RangeProto {
    RangeProto { start: numbers.first, end: numbers.last().saturating_add(past_end), options: Vec::new() }
}
