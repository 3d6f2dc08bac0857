//! The options that pass between text and descriptors: those that Confluent's registry carries, in its order.

use prost::encoding::{self, DecodeContext, WireType};
use prost::{DecodeError, Message};

use self::Type::{Choice, Flag, Text};
use crate::protobuf::ast::{Setting, Value};
use crate::protobuf::options::merge;

/// The options of one kind of declaration.
pub(in crate::protobuf) struct Place {
    standard: &'static [(&'static str, u32, Type)],
    /// The name of Confluent's extension there, or `""`.
    pub(in crate::protobuf) meta: &'static str,
}

enum Type {
    Flag,
    Text,
    /// An enum's constants, indexed by their numbers.
    Choice(&'static [&'static str]),
}

pub(super) const FILE: Place = Place {
    standard: &[
        ("java_package", 1, Text),
        ("java_outer_classname", 8, Text),
        ("java_multiple_files", 10, Flag),
        ("java_generate_equals_and_hash", 20, Flag),
        ("java_string_check_utf8", 27, Flag),
        ("optimize_for", 9, Choice(&["", "SPEED", "CODE_SIZE", "LITE_RUNTIME"])),
        ("go_package", 11, Text),
        ("cc_generic_services", 16, Flag),
        ("java_generic_services", 17, Flag),
        ("py_generic_services", 18, Flag),
        ("deprecated", 23, Flag),
        ("cc_enable_arenas", 31, Flag),
        ("objc_class_prefix", 36, Text),
        ("csharp_namespace", 37, Text),
        ("swift_prefix", 39, Text),
        ("php_class_prefix", 40, Text),
        ("php_namespace", 41, Text),
        ("php_metadata_namespace", 44, Text),
        ("ruby_package", 45, Text),
    ],
    meta: "confluent.file_meta",
};

pub(in crate::protobuf) const MESSAGE: Place = Place {
    standard: &[("no_standard_descriptor_accessor", 2, Flag), ("deprecated", 3, Flag), ("map_entry", 7, Flag)],
    meta: "confluent.message_meta",
};

pub(in crate::protobuf) const FIELD: Place = Place {
    standard: &[
        ("ctype", 1, Choice(&["STRING", "CORD", "STRING_PIECE"])),
        ("packed", 2, Flag),
        ("jstype", 6, Choice(&["JS_NORMAL", "JS_STRING", "JS_NUMBER"])),
        ("deprecated", 3, Flag),
        ("debug_redact", 16, Flag),
        ("retention", 17, Choice(&["RETENTION_UNKNOWN", "RETENTION_RUNTIME", "RETENTION_SOURCE"])),
        ("targets", 19, Choice(TARGETS)),
    ],
    meta: "confluent.field_meta",
};

pub(super) const ENUM: Place =
    Place { standard: &[("allow_alias", 2, Flag), ("deprecated", 3, Flag)], meta: "confluent.enum_meta" };

pub(super) const CONSTANT: Place =
    Place { standard: &[("deprecated", 1, Flag), ("debug_redact", 3, Flag)], meta: "confluent.enum_value_meta" };

pub(super) const EXTENSION_RANGE: Place =
    Place { standard: &[("verification", 3, Choice(&["DECLARATION", "UNVERIFIED"]))], meta: "" };

pub(super) const SERVICE: Place = Place { standard: &[("deprecated", 33, Flag)], meta: "" };

pub(super) const METHOD: Place = Place {
    standard: &[
        ("deprecated", 33, Flag),
        ("idempotency_level", 34, Choice(&["IDEMPOTENCY_UNKNOWN", "NO_SIDE_EFFECTS", "IDEMPOTENT"])),
    ],
    meta: "",
};

const TARGETS: &[&str] = &[
    "TARGET_TYPE_UNKNOWN",
    "TARGET_TYPE_FILE",
    "TARGET_TYPE_EXTENSION_RANGE",
    "TARGET_TYPE_MESSAGE",
    "TARGET_TYPE_FIELD",
    "TARGET_TYPE_ONEOF",
    "TARGET_TYPE_ENUM",
    "TARGET_TYPE_ENUM_ENTRY",
    "TARGET_TYPE_SERVICE",
    "TARGET_TYPE_METHOD",
];

const META_NUMBER: u32 = 1088;

impl Place {
    pub(super) fn decode(&self, mut bytes: &[u8]) -> Result<Vec<Setting>, DecodeError> {
        let (input, context) = (&mut bytes, DecodeContext::default);
        let (mut found, mut meta) = (Vec::new(), Meta::default());
        while !input.is_empty() {
            let (number, wire_type) = encoding::decode_key(input)?;
            let rank = self.standard.iter().position(|&(_, own, _)| own == number);
            let value = match (rank.map(|rank| &self.standard[rank].2), wire_type) {
                (Some(Text), _) => {
                    let mut text = Vec::new();
                    encoding::bytes::merge(wire_type, &mut text, input, context())?;
                    Some(Value::Text(text))
                }
                (Some(Flag), WireType::Varint) => Some(Value::Word((encoding::decode_varint(input)? != 0).to_string())),
                (Some(Choice(names)), WireType::Varint) => {
                    let name = usize::try_from(encoding::decode_varint(input)?).ok().and_then(|index| names.get(index));
                    name.filter(|name| !name.is_empty()).map(|&name| Value::Word(name.to_owned()))
                }
                _ if number == META_NUMBER && !self.meta.is_empty() => {
                    encoding::message::merge(wire_type, &mut meta, input, context()).map(|()| None)?
                }
                _ => encoding::skip_field(wire_type, number, input, context()).map(|()| None)?,
            };
            found.extend(rank.zip(value));
        }
        found.sort_by_key(|&(rank, _)| rank);
        let standard = found.into_iter().map(|(rank, value)| Setting::plain(self.standard[rank].0, value));
        Ok(standard.chain(meta.to_value().map(|value| Setting::custom(self.meta, value))).collect())
    }

    pub(super) fn encode(&self, settings: &[Setting]) -> Vec<u8> {
        let mut out = Vec::new();
        for setting in settings {
            let Some((_, number, kind)) = self.standard.iter().find(|(name, ..)| setting.is_plain(name)) else {
                continue;
            };
            for word in setting.value.items().iter().filter_map(Value::as_str) {
                match kind {
                    Flag => encoding::bool::encode(*number, &(word == "true"), &mut out),
                    Text => encoding::string::encode(*number, &word.to_owned(), &mut out),
                    Choice(names) => {
                        if let Some(index) = names.iter().position(|&name| name == word) {
                            encoding::uint64::encode(*number, &(index as u64), &mut out);
                        }
                    }
                }
            }
        }
        if settings.iter().any(|setting| setting.is_custom(self.meta)) {
            encoding::message::encode(META_NUMBER, &Meta::from_value(&self.meta_of(settings)), &mut out);
        }
        out
    }

    /// What the settings say in Confluent's extension, as one map.
    pub(in crate::protobuf) fn meta_of(&self, settings: &[Setting]) -> Value {
        merge(settings.iter().filter(|setting| setting.is_custom(self.meta)))
    }
}

#[derive(Message)]
struct Meta {
    #[prost(string, tag = "1")]
    doc: String,
    /// A map, kept as a list because its order shows in the text.
    #[prost(message, repeated, tag = "2")]
    params: Vec<Param>,
    #[prost(string, repeated, tag = "3")]
    tags: Vec<String>,
    #[prost(message, repeated, tag = "4")]
    rules: Vec<Rule>,
}

#[derive(Message)]
struct Param {
    #[prost(string, tag = "1")]
    key: String,
    #[prost(string, tag = "2")]
    value: String,
}

#[derive(Message)]
struct Rule {
    #[prost(string, tag = "1")]
    name: String,
    #[prost(string, tag = "2")]
    doc: String,
    #[prost(string, tag = "3")]
    expr: String,
    #[prost(string, tag = "4")]
    sql: String,
}

impl Meta {
    fn from_value(meta: &Value) -> Self {
        let text = |map: &Value, key| map.get(key).last().and_then(Value::as_str).unwrap_or_default().to_owned();
        let param = |param| Param { key: text(param, "key"), value: text(param, "value") };
        let rule = |rule| Rule {
            name: text(rule, "name"),
            doc: text(rule, "doc"),
            expr: text(rule, "expr"),
            sql: text(rule, "sql"),
        };
        Self {
            doc: text(meta, "doc"),
            params: meta.get("params").iter().map(param).collect(),
            tags: meta.get("tags").iter().filter_map(Value::as_str).map(str::to_owned).collect(),
            rules: meta.get("rules").iter().map(rule).collect(),
        }
    }

    fn to_value(&self) -> Option<Value> {
        let param = |Param { key, value }: &Param| {
            let mut entries = vec![("key".to_owned(), Value::text(key)), ("value".to_owned(), Value::text(value))];
            // Confluent writes a decimal's two parameters the other way round.
            if key == "precision" || key == "scale" {
                entries.reverse();
            }
            Value::Map(entries)
        };
        let rule = |Rule { name, doc, expr, sql }: &Rule| {
            let entries = [("name", name), ("doc", doc), ("expr", expr), ("sql", sql)];
            Value::Map(without_empty(entries.map(|(key, text)| (key, Value::text(text)))))
        };
        let entries = without_empty([
            ("doc", Value::text(&self.doc)),
            ("params", Value::List(self.params.iter().map(param).collect())),
            ("tags", Value::List(self.tags.iter().map(|tag| Value::text(tag)).collect())),
            ("rules", Value::List(self.rules.iter().map(rule).collect())),
        ]);
        (!entries.is_empty()).then_some(Value::Map(entries))
    }
}

fn without_empty(entries: [(&str, Value); 4]) -> Vec<(String, Value)> {
    let has_content = |value: &Value| !value.items().is_empty() && value.as_str() != Some("");
    entries.into_iter().filter(|(_, value)| has_content(value)).map(|(key, value)| (key.to_owned(), value)).collect()
}
