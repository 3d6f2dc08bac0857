//! A parsed schema of any format.

use std::any::Any;
use std::borrow::Cow;
use std::fmt;
use std::sync::{Arc, OnceLock};

use foldhash::HashSet;
use md5::{Digest, Md5};

use crate::avro::Avro;
use crate::language::{Language, Parsed};
use crate::limits::{self, MAX_REFERENCE_DEPTH, MAX_REFERENCES, MAX_TEXT_BYTES, MAX_TOTAL_BYTES};
use crate::tags::{self, Edits};
use crate::{Error, Finding, Format, SchemaTags};

/// A valid schema together with the schemas that it refers to. Cloning is cheap.
///
/// ```
/// use tenon_schema::{Dependency, Format, Schema, Strictness};
///
/// let money = r#"{"type": "fixed", "name": "bank.Money", "size": 8}"#;
/// let money = Schema::parse(Format::Avro, money, &[], Strictness::Strict)?;
/// let references = [Dependency { name: "bank.Money".into(), schema: money }];
///
/// let price = Schema::parse(Format::Avro, r#"[ {"type": "null"}, "bank.Money" ]"#, &references, Strictness::Strict)?;
/// assert_eq!(price.text(), r#"["null","bank.Money"]"#);
/// assert_eq!(price.formatted("resolved")?, r#"["null",{"type":"fixed","name":"Money","namespace":"bank","size":8}]"#);
/// # Ok::<(), tenon_schema::Error>(())
/// ```
#[derive(Clone)]
pub struct Schema(Arc<Inner>);

/// A resolved reference.
#[derive(Clone, Debug)]
pub struct Dependency {
    /// What the referring schema calls it: an Avro full name, a Protobuf import path or a `$ref` URL.
    pub name: String,
    /// The schema, parsed with its own dependencies.
    pub schema: Schema,
}

/// How much to demand of a schema's text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Strictness {
    /// For a new schema: everything that clients need in order to use it.
    Strict,
    /// For a schema that a registry already holds: only that it parses.
    Lenient,
}

struct Inner {
    format: Format,
    language: Box<dyn Language>,
    text: String,
    /// What was parsed, where that differs from `text`.
    source: Option<String>,
    /// Whether the caller has the parsed text, so that positions in it mean something.
    has_positions: bool,
    /// The schema that this one was normalized from.
    origin: Option<Schema>,
    dependencies: Vec<Dependency>,
    /// The longest chain of references.
    depth: usize,
    equivalence_key: OnceLock<[u8; 16]>,
}

impl Schema {
    /// Parses `text`, given the schemas that it refers to directly. Protobuf may be `.proto` text or a base64
    /// `FileDescriptorProto`. Nothing is read from disk or the network.
    pub fn parse(
        format: Format,
        text: &str,
        dependencies: &[Dependency],
        strictness: Strictness,
    ) -> Result<Self, Error> {
        Inner::parse(format, text, dependencies, strictness).map(|inner| Self(Arc::new(inner)))
    }

    /// The schema's language.
    pub fn format(&self) -> Format {
        self.0.format
    }

    /// The schemas that this one refers to directly.
    pub fn dependencies(&self) -> &[Dependency] {
        &self.0.dependencies
    }

    /// The schemas that this one refers to, directly or not: each name once, and after those that it needs.
    pub fn all_dependencies(&self) -> Vec<Dependency> {
        closure(self.dependencies())
    }

    /// The form that a registry stores, returns and hashes.
    pub fn text(&self) -> &str {
        &self.0.text
    }

    /// This schema with [`text`](Self::text) in the form that `normalize=true` stores. Findings about it still point
    /// into the text that was parsed.
    pub fn normalized(&self) -> Result<Self, Error> {
        let text = self.0.language.normalized()?;
        if text == self.0.text {
            return Ok(self.clone());
        }
        let inner = self.reparse(&text)?;
        Ok(Self(Arc::new(Inner { text, source: None, origin: Some(self.as_written().clone()), ..inner })))
    }

    /// The text for a request's `format=` parameter: `resolved` for Avro, `serialized` or `ignore_extensions` for
    /// Protobuf. Any other word gives [`text`](Self::text).
    pub fn formatted(&self, format: &str) -> Result<String, Error> {
        Ok(self.0.language.formatted(format)?.unwrap_or_else(|| self.0.text.clone()))
    }

    /// Whether a subject that holds `other` should take this schema for the same one, although their texts may
    /// differ: an Avro schema with its references inlined, or a Protobuf file sent as a descriptor.
    pub fn is_equivalent(&self, other: &Self) -> bool {
        self.equivalence_key() == other.equivalence_key()
    }

    /// A digest that [equivalent](Self::is_equivalent) schemas share. It may change between releases. For Protobuf
    /// and JSON Schema it covers this text alone, so compare the references too.
    pub fn equivalence_key(&self) -> [u8; 16] {
        *self.0.equivalence_key.get_or_init(|| {
            let identity = self.0.language.identity().map_or(Cow::Borrowed(self.text()), Cow::Owned);
            Md5::new_with_prefix(self.format().as_str()).chain_update(&*identity).finalize().into()
        })
    }

    /// The full name of the Avro type or first Protobuf message, or the JSON Schema's `title`.
    pub fn name(&self) -> Option<String> {
        self.0.language.name()
    }

    /// The names of the top-level fields or properties.
    pub fn field_names(&self) -> Vec<String> {
        self.0.language.field_names()
    }

    /// Warnings about a schema that is valid but probably not what its author means.
    pub fn lints(&self) -> Vec<Finding> {
        let written = self.as_written();
        written.0.language.lints().into_iter().map(|lint| written.locate(lint)).collect()
    }

    /// The tags written inside the schema.
    pub fn tags(&self) -> Vec<SchemaTags> {
        tags::list(&*self.0.language, self.source())
    }

    /// This schema with tags added and then removed. Fails if a path names nothing in it.
    pub fn with_tags(&self, add: &[SchemaTags], remove: &[SchemaTags]) -> Result<Self, Error> {
        let mut edits = Edits::new(add, remove);
        let edited = self.edited(&mut edits)?;
        edits.all_applied().map(|()| edited)
    }

    /// This schema with the tags of `earlier` on those records and fields that it still has.
    pub fn with_tags_of(&self, earlier: &Self) -> Result<Self, Error> {
        self.edited(&mut Edits::new(&earlier.tags(), &[]))
    }

    /// The Avro schema, with its references resolved.
    pub fn as_avro(&self) -> Option<&tenon_avro_schema::Schema> {
        self.language::<Avro>().map(Avro::schema)
    }

    /// The Protobuf file, in a pool with everything that it imports. Declared messages keep their indexes.
    #[cfg(feature = "protobuf")]
    pub fn file_descriptor(&self) -> Result<prost_reflect::FileDescriptor, Error> {
        let message = || format!("this is a {} schema, and not PROTOBUF", self.format());
        let protobuf = self.language::<crate::protobuf::Protobuf>();
        protobuf.ok_or_else(|| Finding::error("invalid-schema", "", message(), ""))?.file_descriptor()
    }

    pub(crate) fn language<L: Language>(&self) -> Option<&L> {
        (&*self.0.language as &dyn Any).downcast_ref()
    }

    pub(crate) fn rules(&self) -> &dyn Language {
        &*self.0.language
    }

    /// The schema before it was normalized.
    pub(crate) fn as_written(&self) -> &Self {
        self.0.origin.as_ref().unwrap_or(self)
    }

    pub(crate) fn locate(&self, finding: Finding) -> Finding {
        finding.located(self.0.has_positions.then(|| self.source()))
    }

    fn source(&self) -> &str {
        self.0.source.as_deref().unwrap_or(&self.0.text)
    }

    fn edited(&self, edits: &mut Edits<'_>) -> Result<Self, Error> {
        let text = self.0.language.visit_tags(self.source(), &mut |names, tags| edits.apply(names, tags))?;
        Ok(Self(Arc::new(self.reparse(&text)?)))
    }

    fn reparse(&self, text: &str) -> Result<Inner, Error> {
        let parsed = Inner::parse(self.format(), text, self.dependencies(), Strictness::Lenient);
        Ok(Inner { has_positions: false, ..parsed.map_err(|error| Finding::from(error).located(None))? })
    }
}

impl fmt::Debug for Schema {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.format(), self.text())
    }
}

impl Inner {
    fn parse(format: Format, sent: &str, dependencies: &[Dependency], strictness: Strictness) -> Result<Self, Error> {
        if sent.len() > MAX_TEXT_BYTES {
            return Err(limits::too_long("the schema"));
        }
        if strictness == Strictness::Strict && sent.trim_start_matches('\u{feff}').trim().is_empty() {
            return Err(Finding::error("invalid-schema", "", "the schema is empty", "").into());
        }
        let depth = dependencies.iter().map(|dependency| dependency.schema.0.depth + 1).max().unwrap_or(0);
        let all = closure(dependencies);
        check_references(format, sent, &all, depth)?;

        let decoded: Option<String> = match format {
            #[cfg(feature = "protobuf")]
            Format::Protobuf => crate::protobuf::descriptor_text(sent)?,
            _ => None,
        };
        let (source, has_positions) = decoded.as_deref().map_or((sent, true), |text| (text, false));
        let (text, language) = parse_language(format, source, all, strictness)
            .map_err(|error| Finding::from(error).located(has_positions.then_some(source)))?;
        if text.len() > MAX_TEXT_BYTES {
            return Err(limits::too_long("once printed, the schema"));
        }
        Ok(Self {
            format,
            language,
            source: (source != text).then(|| source.to_owned()),
            text,
            has_positions,
            origin: None,
            dependencies: dependencies.to_vec(),
            depth,
            equivalence_key: OnceLock::new(),
        })
    }
}

fn parse_language(format: Format, text: &str, all: Vec<Dependency>, strictness: Strictness) -> Result<Parsed, Error> {
    match format {
        Format::Avro => Avro::parse(text, &all, strictness),
        #[cfg(feature = "json")]
        Format::Json => crate::json::JsonSchema::parse(text, all, strictness),
        #[cfg(feature = "protobuf")]
        Format::Protobuf => crate::protobuf::Protobuf::parse(text, all, strictness),
        #[cfg(not(all(feature = "json", feature = "protobuf")))]
        _ => {
            let help = format!("enable the feature `{}`", format.as_str().to_lowercase());
            Err(Finding::error("invalid-schema", "", format!("this build has no support for {format}"), help).into())
        }
    }
}

fn check_references(format: Format, text: &str, all: &[Dependency], depth: usize) -> Result<(), Error> {
    if let Some(Dependency { name, schema }) = all.iter().find(|dependency| dependency.schema.format() != format) {
        let message = format!("the reference `{name}` is a {} schema, and not {format}", schema.format());
        return Err(Finding::error("invalid-reference", "", message, "refer to schemas of the same type").into());
    }
    let bytes = text.len() + all.iter().map(|dependency| dependency.schema.text().len()).sum::<usize>();
    let message = if depth > MAX_REFERENCE_DEPTH {
        format!("references are nested more than {MAX_REFERENCE_DEPTH} deep")
    } else if all.len() > MAX_REFERENCES {
        format!("the schema refers to more than {MAX_REFERENCES} others")
    } else if bytes > MAX_TOTAL_BYTES {
        format!("the schema and its references have more than {MAX_TOTAL_BYTES} bytes")
    } else {
        return Ok(());
    };
    Err(limits::exceeded(message, "refer to fewer schemas").into())
}

/// Where one name leads to several schemas, a direct reference wins over an indirect one.
fn closure(direct: &[Dependency]) -> Vec<Dependency> {
    fn visit<'a>(siblings: &'a [Dependency], seen: &mut HashSet<&'a str>, all: &mut Vec<Dependency>) {
        let fresh: Vec<_> = siblings.iter().filter(|dependency| seen.insert(&dependency.name)).collect();
        for dependency in fresh {
            visit(dependency.schema.dependencies(), seen, all);
            all.push(dependency.clone());
        }
    }
    let mut all = Vec::new();
    visit(direct, &mut HashSet::default(), &mut all);
    all.sort_by_key(|dependency| dependency.schema.0.depth);
    all
}
