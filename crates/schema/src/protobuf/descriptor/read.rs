//! Turns a descriptor into the file that Confluent's registry would print for it. Map entries stay messages, so that
//! message indexes count as they do in the descriptor.

use foldhash::{HashMap, HashSet};
use prost::{DecodeError, Message as _};

use super::options::{CONSTANT, ENUM, EXTENSION_RANGE, FIELD, FILE, MESSAGE, METHOD, Place, SERVICE};
use super::{EnumProto, FieldProto, FileProto, MessageProto, MethodProto, RangeProto, ServiceProto};
use crate::protobuf::ast::{
    Constant, Enum, Extend, Extensions, Field, File, Import, Kind, Label, Message, Method, Numbers, Oneof, Payload,
    Reserved, Scalar, Service, Setting, Span, Syntax, Types, Value,
};
use crate::protobuf::{editions_unsupported, lex};
use crate::{Error, Finding};

const NOWHERE: Span = 0..0;

pub(in crate::protobuf) fn read(bytes: &[u8]) -> Result<File, Error> {
    let proto = FileProto::decode(bytes).map_err(undecodable)?;
    let syntax = match proto.syntax.as_str() {
        "" => None,
        "proto2" => Some(Syntax::Proto2),
        "proto3" => Some(Syntax::Proto3),
        _ => return Err(editions_unsupported(NOWHERE)),
    };
    let public: HashSet<_> = proto.public_imports.into_iter().collect();
    let import = |(path, index)| Import { path, public: public.contains(&index), span: NOWHERE };
    let mut imports: Vec<_> = proto.imports.into_iter().zip(0..).map(import).collect();
    imports.sort_by_key(|import| import.public);
    let reader = Reader { proto3: syntax == Some(Syntax::Proto3) };
    Ok(File {
        syntax,
        package: if proto.package.is_empty() { proto.package } else { dotted(proto.package)? },
        package_span: NOWHERE,
        imports,
        options: options(&FILE, &proto.options)?,
        types: reader.types(proto.messages, proto.enums, proto.extensions)?,
        services: each(proto.services, service)?,
    })
}

struct Reader {
    proto3: bool,
}

impl Reader {
    fn types(
        &self,
        messages: Vec<MessageProto>,
        enums: Vec<EnumProto>,
        fields: Vec<FieldProto>,
    ) -> Result<Types, Error> {
        let mut extends: Vec<Extend> = Vec::new();
        let mut places = HashMap::default();
        for field in fields {
            let place = *places.entry(field.extendee.clone()).or_insert(extends.len());
            if place == extends.len() {
                extends.push(Extend { target: dotted(field.extendee.clone())?, span: NOWHERE, fields: Vec::new() });
            }
            extends[place].fields.push(self.field(field)?);
        }
        Ok(Types { messages: each(messages, |proto| self.message(proto))?, enums: each(enums, enumeration)?, extends })
    }

    fn message(&self, proto: MessageProto) -> Result<Message, Error> {
        let oneof = |proto: super::OneofProto| {
            Ok(Oneof { name: name(proto.name)?, span: NOWHERE, options: Vec::new(), fields: Vec::new() })
        };
        let (mut oneofs, mut fields) = (each(proto.oneofs, oneof)?, Vec::new());
        for field in proto.fields {
            // The oneof around a proto3 `optional` field exists only in descriptors.
            let index = field.oneof_index.filter(|_| !field.proto3_optional);
            let field = self.field(field)?;
            match index.map(|index| usize::try_from(index).ok().and_then(|index| oneofs.get_mut(index))) {
                None => fields.push(field),
                Some(Some(oneof)) => oneof.fields.push(Field { label: None, ..field }),
                Some(None) => return Err(invalid(format!("`{}` is in a oneof that does not exist", field.name))),
            }
        }
        oneofs.retain(|oneof| !oneof.fields.is_empty());
        let numbers = |range: &RangeProto| Numbers::new(range.start, range.end.saturating_sub(1));
        let extensions = |range| {
            Ok(Extensions { ranges: vec![numbers(&range)], options: options(&EXTENSION_RANGE, &range.options)? })
        };
        Ok(Message {
            name: name(proto.name)?,
            span: NOWHERE,
            reserved: reserved(proto.reserved_ranges.iter().map(numbers), proto.reserved_names),
            options: options(&MESSAGE, &proto.options)?,
            fields,
            oneofs,
            extensions: each(proto.extension_ranges, extensions)?,
            types: self.types(proto.messages, proto.enums, proto.extensions)?,
        })
    }

    fn field(&self, proto: FieldProto) -> Result<Field, Error> {
        let scalar = Scalar::all().find(|scalar| scalar.code == proto.type_code).filter(|_| proto.type_name.is_empty());
        let label = Label::ALL.into_iter().find(|&label| label as i32 == proto.label).unwrap_or(Label::Optional);
        let mut options = options(&FIELD, &proto.options)?;
        if let Some(default) = proto.default_value {
            options.push(Setting::plain("default", default_value(scalar, default)?));
        }
        options.extend(proto.json_name.map(|name| Setting::plain("json_name", Value::text(&name))));
        Ok(Field {
            label: (!self.proto3 || label != Label::Optional || proto.proto3_optional).then_some(label),
            kind: if let Some(scalar) = scalar { Kind::Scalar(scalar) } else { Kind::Named(dotted(proto.type_name)?) },
            name: name(proto.name)?,
            number: proto.number,
            options,
            span: NOWHERE,
        })
    }
}

fn default_value(scalar: Option<Scalar>, text: String) -> Result<Value, Error> {
    match scalar.map(|scalar| scalar.keyword) {
        Some("string") => Ok(Value::text(&text)),
        Some("bytes") => {
            let mut bytes = Vec::new();
            lex::unescape(text.as_bytes(), &mut bytes);
            Ok(Value::Text(bytes))
        }
        _ => checked(text, |text| text.bytes().all(|byte| lex::is_word_byte(byte) || byte == b'+')).map(Value::Word),
    }
}

fn enumeration(proto: EnumProto) -> Result<Enum, Error> {
    let constant = |proto: super::ConstantProto| {
        let options = options(&CONSTANT, &proto.options)?;
        Ok(Constant { name: name(proto.name)?, number: proto.number, options, span: NOWHERE })
    };
    let ranges = proto.reserved_ranges.iter().map(|range| Numbers::new(range.start, range.end));
    Ok(Enum {
        name: name(proto.name)?,
        span: NOWHERE,
        reserved: reserved(ranges, proto.reserved_names),
        options: options(&ENUM, &proto.options)?,
        constants: each(proto.constants, constant)?,
    })
}

fn service(proto: ServiceProto) -> Result<Service, Error> {
    let method = |proto: MethodProto| {
        Ok(Method {
            name: name(proto.name)?,
            span: NOWHERE,
            request: Payload { message: dotted(proto.request)?, stream: proto.request_streams },
            response: Payload { message: dotted(proto.response)?, stream: proto.response_streams },
            options: options(&METHOD, &proto.options)?,
        })
    };
    let options = options(&SERVICE, &proto.options)?;
    Ok(Service { name: name(proto.name)?, options, methods: each(proto.methods, method)? })
}

fn reserved(ranges: impl Iterator<Item = Numbers>, names: Vec<String>) -> Vec<Vec<Reserved>> {
    ranges.map(Reserved::Numbers).chain(names.into_iter().map(Reserved::Name)).map(|item| vec![item]).collect()
}

fn options(place: &Place, bytes: &[u8]) -> Result<Vec<Setting>, Error> {
    place.decode(bytes).map_err(undecodable)
}

fn each<T, U>(items: Vec<T>, convert: impl FnMut(T) -> Result<U, Error>) -> Result<Vec<U>, Error> {
    items.into_iter().map(convert).collect()
}

fn name(text: String) -> Result<String, Error> {
    checked(text, lex::is_name)
}

fn dotted(text: String) -> Result<String, Error> {
    checked(text, lex::is_dotted_name)
}

/// What is printed without quotes must not be able to pass for other syntax.
fn checked(text: String, is_valid: impl Fn(&str) -> bool) -> Result<String, Error> {
    if is_valid(&text) { Ok(text) } else { Err(invalid(format!("\"{:.60}\" is not a valid name or value", text))) }
}

fn undecodable(error: DecodeError) -> Error {
    invalid(error.to_string())
}

fn invalid(cause: String) -> Error {
    let message = format!("the text is base64, but not a valid descriptor: {cause}");
    Finding::error("invalid-descriptor", "", message, "send `.proto` text or one `FileDescriptorProto`").into()
}
