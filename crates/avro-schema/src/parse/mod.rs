//! Turns texts into schemas: JSON first, then each type in turn, then the checks that need every name.

mod link;
mod object;
mod types;

use std::sync::Arc;

use self::types::Builder;
use crate::json::{self, Json, Span, Value};
use crate::{Error, Location, RegistryForm, Schema};

/// Parses schemas, at one of two levels of strictness.
///
/// Both levels accept what Apache Avro for Java does beyond the specification: comments, and a name that is used
/// before its definition. A text may be 16 MiB long and nest JSON 256 deep, and a full name may have 1,024 bytes.
///
/// ```
/// use tenon_avro_schema::Parser;
///
/// let stored = r#"{"type": "fixed", "name": "pg-main.Hash", "size": 4}"#;
/// assert!(Parser::STRICT.parse(stored).is_err());
///
/// let list = Parser::STRICT.parse_with_references(r#"{"type": "array", "items": "pg-main.Hash"}"#, [stored])?;
/// assert_eq!(list.describe(list.root()), "array<pg-main.Hash>");
/// # Ok::<(), tenon_avro_schema::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Parser {
    strict: bool,
}

impl Parser {
    /// For new schemas: names keep to the specification, and defaults fit their types.
    pub const STRICT: Self = Self { strict: true };

    /// For schemas that are already in a registry or a file. Any name passes, and a default that does not fit is
    /// kept in the text but never used.
    pub const LENIENT: Self = Self { strict: false };

    /// Parses a text that stands alone.
    pub fn parse(self, text: &str) -> Result<Schema, Error> {
        self.parse_with_references(text, [])
    }

    /// Parses a text that uses types from others. Those are read leniently, and may come in any order.
    ///
    /// Pass the references of references too. Several texts may define one type, if they agree on it.
    pub fn parse_with_references<'a>(
        self,
        text: &'a str,
        references: impl IntoIterator<Item = &'a str>,
    ) -> Result<Schema, Error> {
        let texts: Vec<&str> = std::iter::once(text).chain(references).collect();
        let parse = || {
            let mut builder = Builder::new(texts.len() > 1);
            for (document, reference) in texts.iter().enumerate().skip(1) {
                builder.document(document, reference, false)?;
            }
            let mentions = builder.early_mentions();
            let mut root = [builder.document(0, text, self.strict)?];
            let moves_definitions = builder.early_mentions() > mentions;
            let schema = Schema { graph: Arc::new(builder.link(&mut root)?), root: root[0] };
            // Printing puts a definition at its first use, and what a registry stores must parse again.
            if moves_definitions && let Err(error) = Json::parse(&schema.registry_text(RegistryForm::default())) {
                let message = format!("with each type defined at its first use, {}", error.message());
                return Err(Fault::new(Location::default(), message));
            }
            Ok(schema)
        };
        parse().map_err(|fault| fault.explain(&texts))
    }

    /// Parses texts that use each other's types, in any order, and returns a schema for each.
    pub fn parse_all<'a>(self, texts: impl IntoIterator<Item = &'a str>) -> Result<Vec<Schema>, Error> {
        let texts: Vec<&str> = texts.into_iter().collect();
        let parse = || {
            let mut builder = Builder::new(false);
            let roots = texts.iter().enumerate().map(|(document, text)| builder.document(document, text, self.strict));
            let mut roots = roots.collect::<Result<Vec<_>, Fault>>()?;
            let graph = Arc::new(builder.link(&mut roots)?);
            Ok(roots.into_iter().map(|root| Schema { graph: Arc::clone(&graph), root }).collect())
        };
        parse().map_err(|fault: Fault| fault.explain(&texts))
    }
}

/// An error before its line, column and path are worked out.
struct Fault(Box<(Location, String, Option<String>)>);

impl Fault {
    #[cold]
    fn new(location: Location, message: impl Into<String>) -> Self {
        Self(Box::new((location, message.into(), None)))
    }

    fn from_json(document: u32, error: &json::Error) -> Self {
        Self::new(Location { document, span: Span::new(error.offset()..error.offset()) }, error.message())
    }

    fn undefined(location: Location, message: String, name: &str) -> Self {
        Self(Box::new((location, message, Some(name.to_owned()))))
    }

    fn explain(self, texts: &[&str]) -> Error {
        let (location, message, undefined) = *self.0;
        let text = texts[location.document as usize];
        let path = Json::parse_with_comments(text).map(|json| pointer(&json, location.span)).unwrap_or_default();
        Error::new(message, location, text, path).for_undefined_name(undefined)
    }
}

/// The JSON pointer of the innermost value that holds `span`.
fn pointer(mut json: &Json, span: Span) -> String {
    let holds = |json: &Json| json.span.range().contains(&span.range().start);
    let mut path = String::new();
    loop {
        let step = match &json.value {
            Value::Array(items) => {
                items.iter().enumerate().find(|(_, item)| holds(item)).map(|(i, item)| (i.to_string(), item))
            }
            Value::Object(members) => members.iter().find(|m| holds(&m.value)).map(|m| (m.key.to_string(), &m.value)),
            _ => None,
        };
        let Some((segment, inner)) = step else { return path };
        path = format!("{path}/{segment}");
        json = inner;
    }
}
