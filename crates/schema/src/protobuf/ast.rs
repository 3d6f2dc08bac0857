//! A `.proto` file as it was written, less comments and layout.
//!
//! Descriptors cannot stand in for this: the registry's text keeps the spelling of type names and option values, and
//! how `reserved` statements were grouped.

use std::fmt;
use std::ops::Range;

/// Bytes in the text. Empty for what came from a descriptor.
pub(super) type Span = Range<usize>;

pub(super) const MAX_FIELD_NUMBER: i32 = (1 << 29) - 1;

#[derive(Clone, Debug, Default)]
pub(crate) struct File {
    pub(super) syntax: Option<Syntax>,
    pub(super) package: String,
    pub(super) package_span: Span,
    pub(super) imports: Vec<Import>,
    pub(super) options: Vec<Setting>,
    pub(super) types: Types,
    pub(super) services: Vec<Service>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Syntax {
    Proto2,
    Proto3,
}

#[derive(Clone, Debug)]
pub(super) struct Import {
    pub(super) path: String,
    pub(super) public: bool,
    pub(super) span: Span,
}

/// What both a file and a message can declare.
#[derive(Clone, Debug, Default)]
pub(super) struct Types {
    pub(super) messages: Vec<Message>,
    pub(super) enums: Vec<Enum>,
    pub(super) extends: Vec<Extend>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Message {
    pub(super) name: String,
    pub(super) span: Span,
    pub(super) reserved: Vec<Vec<Reserved>>,
    pub(super) options: Vec<Setting>,
    /// Those outside any oneof, groups last.
    pub(super) fields: Vec<Field>,
    pub(super) oneofs: Vec<Oneof>,
    pub(super) extensions: Vec<Extensions>,
    pub(super) types: Types,
}

#[derive(Clone, Debug)]
pub(super) struct Field {
    pub(super) label: Option<Label>,
    pub(super) kind: Kind,
    pub(super) name: String,
    pub(super) number: i32,
    pub(super) options: Vec<Setting>,
    pub(super) span: Span,
}

/// The values are those of `FieldDescriptorProto.Label`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Label {
    Optional = 1,
    Required = 2,
    Repeated = 3,
}

/// A field's type.
#[derive(Clone, Debug)]
pub(super) enum Kind {
    Scalar(Scalar),
    Named(String),
    Map(Scalar, Box<Kind>),
    Group(Box<Message>),
}

/// A scalar type: its keyword and its value in `FieldDescriptorProto.Type`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Scalar {
    pub(super) keyword: &'static str,
    pub(super) code: i32,
}

#[derive(Clone, Debug)]
pub(super) struct Oneof {
    pub(super) name: String,
    pub(super) span: Span,
    pub(super) options: Vec<Setting>,
    pub(super) fields: Vec<Field>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Reserved {
    Numbers(Numbers),
    Name(String),
}

/// `4` or `9 to 11`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Numbers {
    pub(super) first: i32,
    pub(super) to: Option<i32>,
}

#[derive(Clone, Debug)]
pub(super) struct Extensions {
    pub(super) ranges: Vec<Numbers>,
    pub(super) options: Vec<Setting>,
}

#[derive(Clone, Debug)]
pub(super) struct Extend {
    pub(super) target: String,
    pub(super) span: Span,
    pub(super) fields: Vec<Field>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Enum {
    pub(super) name: String,
    pub(super) span: Span,
    pub(super) reserved: Vec<Vec<Reserved>>,
    pub(super) options: Vec<Setting>,
    pub(super) constants: Vec<Constant>,
}

#[derive(Clone, Debug)]
pub(super) struct Constant {
    pub(super) name: String,
    pub(super) number: i32,
    pub(super) options: Vec<Setting>,
    pub(super) span: Span,
}

#[derive(Clone, Debug)]
pub(super) struct Service {
    pub(super) name: String,
    pub(super) options: Vec<Setting>,
    pub(super) methods: Vec<Method>,
}

#[derive(Clone, Debug)]
pub(super) struct Method {
    pub(super) name: String,
    pub(super) span: Span,
    pub(super) request: Payload,
    pub(super) response: Payload,
    pub(super) options: Vec<Setting>,
}

#[derive(Clone, Debug)]
pub(super) struct Payload {
    pub(super) message: String,
    pub(super) stream: bool,
}

/// An option, such as `deprecated = true` or `(acme.rule).min = 1`.
#[derive(Clone, Debug)]
pub(super) struct Setting {
    pub(super) name: String,
    /// Whether the name stands in parentheses.
    pub(super) custom: bool,
    /// The fields after the name.
    pub(super) path: Vec<String>,
    pub(super) value: Value,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Value {
    /// A number, boolean or enum constant, as it was spelled.
    Word(String),
    Text(Vec<u8>),
    List(Vec<Value>),
    Map(Vec<(String, Value)>),
}

impl File {
    pub(super) fn is_proto3(&self) -> bool {
        self.syntax == Some(Syntax::Proto3)
    }
}

impl Message {
    /// Every field, with the oneof that holds it.
    pub(super) fn members(&self) -> impl Iterator<Item = (&Field, Option<&Oneof>)> {
        let grouped = self.oneofs.iter().flat_map(|oneof| oneof.fields.iter().map(move |field| (field, Some(oneof))));
        self.fields.iter().map(|field| (field, None)).chain(grouped)
    }

    pub(super) fn all_fields(&self) -> impl Iterator<Item = &Field> {
        self.members().map(|(field, _)| field)
    }

    pub(super) fn all_fields_mut(&mut self) -> impl Iterator<Item = &mut Field> {
        self.fields.iter_mut().chain(self.oneofs.iter_mut().flat_map(|oneof| &mut oneof.fields))
    }

    /// The key and value types, if this is a map's entry spelled out as a message.
    pub(super) fn map_entry(&self) -> Option<(Scalar, &Kind)> {
        // An entry has this one option. Looking at no more keeps the question cheap however often it is asked.
        if !is_set(self.options.first_chunk::<1>()?, "map_entry") {
            return None;
        }
        match &self.fields[..] {
            [key, value] | [value, key] if (key.number, value.number) == (1, 2) => match (&key.kind, &value.kind) {
                (Kind::Scalar(key), Kind::Scalar(_) | Kind::Named(_)) => Some((*key, &value.kind)),
                _ => None,
            },
            _ => None,
        }
    }
}

impl Field {
    pub(super) fn group(&self) -> Option<&Message> {
        if let Kind::Group(body) = &self.kind { Some(body) } else { None }
    }
}

impl Label {
    pub(super) const ALL: [Self; 3] = [Self::Optional, Self::Required, Self::Repeated];

    pub(super) fn keyword(self) -> &'static str {
        match self {
            Self::Optional => "optional",
            Self::Required => "required",
            Self::Repeated => "repeated",
        }
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Scalar(scalar) => f.write_str(scalar.keyword),
            Self::Named(name) => f.write_str(name),
            Self::Map(key, value) => write!(f, "map<{}, {value}>", key.keyword),
            Self::Group(_) => f.write_str("group"),
        }
    }
}

impl Scalar {
    pub(super) fn all() -> impl Iterator<Item = Self> {
        let keywords = ["double", "float", "int64", "uint64", "int32", "fixed64", "fixed32", "bool", "string"];
        let later = [("bytes", 12), ("uint32", 13), ("sfixed32", 15), ("sfixed64", 16), ("sint32", 17), ("sint64", 18)];
        keywords.into_iter().zip(1..).chain(later).map(|(keyword, code)| Self { keyword, code })
    }
}

impl Numbers {
    /// A range with both ends included, spelled as one number if it holds only one.
    pub(super) fn new(first: i32, last: i32) -> Self {
        Self { first, to: (last != first).then_some(last) }
    }

    pub(super) fn last(self) -> i32 {
        self.to.unwrap_or(self.first)
    }
}

impl fmt::Display for Numbers {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.to {
            None => write!(f, "{}", self.first),
            Some(MAX_FIELD_NUMBER..) => write!(f, "{} to max", self.first),
            Some(last) => write!(f, "{} to {last}", self.first),
        }
    }
}

impl Setting {
    pub(super) fn plain(name: &str, value: Value) -> Self {
        Self { name: name.to_owned(), custom: false, path: Vec::new(), value }
    }

    pub(super) fn custom(name: &str, value: Value) -> Self {
        Self { custom: true, ..Self::plain(name, value) }
    }

    pub(super) fn is_plain(&self, name: &str) -> bool {
        !self.custom && self.name == name
    }

    pub(super) fn is_custom(&self, name: &str) -> bool {
        self.custom && self.name.trim_start_matches('.') == name
    }
}

impl Value {
    pub(super) fn text(text: &str) -> Self {
        Self::Text(text.into())
    }

    pub(super) fn as_str(&self) -> Option<&str> {
        match self {
            Self::Word(word) => Some(word),
            Self::Text(bytes) => str::from_utf8(bytes).ok(),
            Self::List(_) | Self::Map(_) => None,
        }
    }

    /// The items of a list, or else this one value.
    pub(super) fn items(&self) -> &[Self] {
        if let Self::List(items) = self { items } else { std::slice::from_ref(self) }
    }

    /// What a map holds under `key`.
    pub(super) fn get(&self, key: &str) -> &[Self] {
        let Self::Map(entries) = self else { return &[] };
        entries.iter().find(|(own, _)| own == key).map_or(&[], |(_, value)| value.items())
    }

    /// Adds another occurrence of a repeated field.
    pub(super) fn append(&mut self, more: Self) {
        let into_items = |value| if let Self::List(items) = value { items } else { vec![value] };
        let mut items = into_items(std::mem::replace(self, Self::List(Vec::new())));
        items.extend(into_items(more));
        *self = Self::List(items);
    }
}

/// The value of a standard option.
pub(super) fn setting<'a>(options: &'a [Setting], name: &str) -> Option<&'a Value> {
    options.iter().find(|option| option.is_plain(name)).map(|option| &option.value)
}

pub(super) fn is_set(options: &[Setting], name: &str) -> bool {
    setting(options, name).and_then(Value::as_str) == Some("true")
}

/// Puts `default` and then `json_name` after a field's real options.
pub(super) fn pseudo_options_last(options: &mut [Setting]) {
    options.sort_by_key(|option| (option.is_plain("json_name"), option.is_plain("default")));
}

/// `scope.name`, or `name` alone at the root.
pub(super) fn qualify(scope: &str, name: &str) -> String {
    if scope.is_empty() { name.to_owned() } else { [scope, ".", name].concat() }
}

/// Drops underscores and capitalizes what follows them, as protoc does for JSON names and map entries.
pub(super) fn camel_case(name: &str, capitalize_first: bool) -> String {
    let mut camel = String::with_capacity(name.len());
    let mut capitalize = capitalize_first;
    for letter in name.chars() {
        if letter != '_' {
            camel.push(if capitalize { letter.to_ascii_uppercase() } else { letter });
        }
        capitalize = letter == '_';
    }
    camel
}
