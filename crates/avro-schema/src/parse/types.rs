//! Builds the graph of types from JSON, one text after another.

use foldhash::{HashMap, HashSet};

use super::Fault;
use super::object::Object;
use crate::json::{Json, Member, Span, Value};
use crate::name::{MAX_NAME_LENGTH, NameIndex};
use crate::schema::Graph;
use crate::{Enum, Field, Fixed, Kind, Lint, Location, Logical, Name, Named, Node, NodeId, Record};

pub(super) struct Builder {
    pub(super) graph: Graph,
    /// Names that were used but are not yet defined. Each has a node that its definition will fill.
    pub(super) awaited: HashMap<Name, NodeId>,
    /// A type's first definition, and another from a later text that must turn out the same.
    pub(super) repeated: Vec<(NodeId, NodeId)>,
    pub(super) strict_documents: HashSet<u32>,
    pub(super) total_length: usize,
    early_mentions: usize,
    defined_here: HashSet<NodeId>,
    document: u32,
    strict: bool,
}

impl Builder {
    pub(super) fn new(has_references: bool) -> Self {
        Self {
            graph: Graph { has_references, ..Graph::default() },
            awaited: HashMap::default(),
            repeated: Vec::new(),
            strict_documents: HashSet::default(),
            total_length: 0,
            early_mentions: 0,
            defined_here: HashSet::default(),
            document: 0,
            strict: false,
        }
    }

    /// How many names have been used before their definitions.
    pub(super) fn early_mentions(&self) -> usize {
        self.early_mentions
    }

    pub(super) fn document(&mut self, document: usize, text: &str, strict: bool) -> Result<NodeId, Fault> {
        (self.document, self.strict) = (document as u32, strict);
        self.strict_documents.extend(strict.then_some(self.document));
        self.total_length += text.len();
        self.defined_here.clear();
        let json = Json::parse_with_comments(text).map_err(|error| Fault::from_json(self.document, &error))?;
        if json.get("type").is_none()
            && let Some(message) = other_kind_of_file(&json)
        {
            return Err(Fault::new(self.at(json.span), message));
        }
        self.node(json, "")
    }

    fn node(&mut self, json: Json, namespace: &str) -> Result<NodeId, Fault> {
        let location = self.at(json.span);
        match json.value {
            Value::String(word) => match Kind::primitive(&word) {
                Some(kind) => Ok(self.add(kind, location)),
                None => self.mention(&word, namespace, location),
            },
            Value::Array(branches) => self.union(branches, namespace, location),
            Value::Object(members) => self.object(Object { members, location }, namespace),
            Value::Null => Err(Fault::new(location, "expected a type, found null; the type is \"null\", in quotes")),
            other => Err(Fault::new(location, format!("expected a type, found {}", other.description()))),
        }
    }

    fn object(&mut self, mut object: Object, namespace: &str) -> Result<NodeId, Fault> {
        let word = object.require("type", "a schema")?;
        if word.as_str().is_none() {
            return self.doubly_wrapped(word, object, namespace);
        }
        let (word, word_location) = object.text(word, "type")?;
        let kind = match word.as_str() {
            "record" | "error" | "enum" | "fixed" => return self.definition(&word, object, namespace),
            "array" => Kind::Array(self.node(object.require("items", "an array")?, namespace)?),
            "map" => Kind::Map(self.node(object.require("values", "a map")?, namespace)?),
            _ => match Kind::primitive(&word) {
                Some(kind) => kind,
                None => {
                    if let Some(member) = object.members.first() {
                        let message = format!("\"{}\" is dropped, because `{word}` is only named here", member.key);
                        self.lint(
                            "attributes-on-reference",
                            object.location,
                            message,
                            "move it to the field or the definition",
                        );
                    }
                    return self.mention(&word, namespace, word_location);
                }
            },
        };
        let id = self.add(Kind::Null, object.location);
        self.fill(id, kind, object);
        Ok(id)
    }

    /// `{"type": {...}}` is not Avro, but some libraries have written it into files.
    fn doubly_wrapped(&mut self, mut inner: Json, outer: Object, namespace: &str) -> Result<NodeId, Fault> {
        if self.strict {
            let message = format!(
                "\"type\" must be a type's name here, not {}; write the inner type in place of the object around it",
                inner.value.description()
            );
            return Err(Fault::new(self.at(inner.span), message));
        }
        if let Value::Object(members) = &mut inner.value {
            let own: HashSet<_> = members.iter().map(|member| member.key.clone()).collect();
            members.extend(outer.members.into_iter().filter(|member| !own.contains(&member.key)));
        }
        self.node(inner, namespace)
    }

    fn union(&mut self, items: Vec<Json>, namespace: &str, location: Location) -> Result<NodeId, Fault> {
        let mut branches = Vec::with_capacity(items.len());
        let mut seen = HashSet::default();
        for item in items {
            let (location, nodes) = (self.at(item.span), self.graph.nodes.len());
            let is_name = item.as_str().or(item.get("type").and_then(Json::as_str)).is_some_and(names_a_type);
            let branch = self.node(item, namespace)?;
            // A type that is still being defined, or is awaited, has no kind yet. Its ID tells it apart.
            let kind = &self.graph[branch].kind;
            let repeats = if is_name || branch.index() < nodes || kind.named().is_some() {
                !seen.insert(branch)
            } else if matches!(kind, Kind::Union(_)) {
                return Err(Fault::new(location, "a union may not directly hold another; merge their branches"));
            } else {
                let same_kind = |other: &NodeId| self.graph[*other].kind.keyword() == kind.keyword();
                branches.iter().any(|other| same_kind(other) && !seen.contains(other))
            };
            if repeats {
                let message = format!(
                    "this union already has a branch of the type `{}`; logical types do not make branches differ",
                    kind.branch_name()
                );
                return Err(Fault::new(location, message));
            }
            branches.push(branch);
        }
        Ok(self.add(Kind::Union(branches.into()), location))
    }

    fn mention(&mut self, word: &str, namespace: &str, location: Location) -> Result<NodeId, Fault> {
        let name = qualify(word, namespace, location)?;
        if let Some(&id) = self.graph.names.get(name.full()).or_else(|| self.graph.names.get(word)) {
            return Ok(id);
        }
        if let Some(&id) = self.awaited.get(&name) {
            return Ok(id);
        }
        let id = self.add(Kind::Null, location);
        self.awaited.insert(name, id);
        self.early_mentions += 1;
        Ok(id)
    }

    fn definition(&mut self, word: &str, mut object: Object, namespace: &str) -> Result<NodeId, Fault> {
        let (named, name_location) = self.named(&mut object, namespace)?;
        let id = self.awaited.remove(&named.name).unwrap_or_else(|| self.add(Kind::Null, object.location));
        let first = *self.graph.names.entry(named.name.full().into()).or_insert(id);
        if !self.defined_here.insert(first) {
            let message = format!("`{}` is already defined; refer to it by name, or rename one of the two", named.name);
            return Err(Fault::new(name_location, message));
        }
        self.repeated.extend((first != id).then_some((first, id)));
        let kind = match word {
            "enum" => self.enumeration(named, &mut object)?,
            "fixed" => fixed(named, &mut object)?,
            _ => self.record(named, word == "error", &mut object)?,
        };
        self.fill(id, kind, object);
        Ok(first)
    }

    fn named(&self, object: &mut Object, enclosing: &str) -> Result<(Named, Location), Fault> {
        let (word, location) = object.require_text("name", "a record, enum or fixed type")?;
        let namespace = object.take_text("namespace");
        let name = qualify(&word, namespace.as_ref().map_or(enclosing, |(namespace, _)| namespace), location)?;
        self.check_name(name.short(), "name", location)?;
        if Kind::primitive(name.full()).is_some() {
            return Err(Fault::new(location, format!("`{name}` is a primitive type; choose another name")));
        }
        if self.strict && !name.namespace().is_empty() {
            let location = namespace.filter(|_| !word.contains('.')).map_or(location, |(_, location)| location);
            name.namespace().split('.').try_for_each(|part| self.check_name(part, "part of a namespace", location))?;
        }
        let aliases = object.take_aliases()?;
        let aliases =
            aliases.iter().map(|alias| qualify(alias, name.namespace(), location)).collect::<Result<_, _>>()?;
        Ok((Named { name, aliases, doc: object.take_text("doc").map(|(doc, _)| doc) }, location))
    }

    fn record(&mut self, named: Named, is_error: bool, object: &mut Object) -> Result<Kind, Fault> {
        let items = object.require_list("fields", "a record")?;
        let mut fields = Vec::with_capacity(items.len());
        for item in items {
            fields.push(self.field(item, named.name.namespace())?);
        }
        let index = NameIndex::new(fields.len(), |position| fields[position].name()).map_err(|position| {
            let Field { name, location, .. } = &fields[position];
            Fault::new(*location, format!("`{}` already has a field `{name}`; rename or remove one", named.name))
        })?;
        Ok(Kind::Record(Box::new(Record { named, fields, index, is_error })))
    }

    fn field(&mut self, json: Json, namespace: &str) -> Result<Field, Fault> {
        let location = self.at(json.span);
        let Value::Object(members) = json.value else {
            let found = json.value.description();
            return Err(Fault::new(location, format!("a field is an object with \"name\" and \"type\", not {found}")));
        };
        let mut object = Object { members, location };
        let (name, name_location) = object.require_text("name", "a field")?;
        self.check_name(&name, "field name", name_location)?;
        let node = self.node(object.require("type", "a field")?, namespace)?;
        if let Some(misplaced) = object.get("logicalType") {
            let message = format!("\"logicalType\" has no effect on the field `{name}`");
            self.lint("misplaced-logical-type", self.at(misplaced.span), message, "move it into the field's type");
        }
        Ok(Field {
            name,
            node,
            default: object.take("default"),
            default_fits: true,
            doc: object.take_text("doc").map(|(doc, _)| doc),
            order: self.order(&mut object)?,
            aliases: object.take_aliases()?,
            attributes: object.into_attributes(),
            location,
        })
    }

    fn order(&self, object: &mut Object) -> Result<Option<&'static str>, Fault> {
        let Some(given) = object.get("order") else { return Ok(None) };
        let is_given = |order: &&str| given.as_str().is_some_and(|given| given.eq_ignore_ascii_case(order));
        let order = ["ascending", "descending", "ignore"].into_iter().find(is_given);
        if order.is_some() {
            object.take("order");
        } else if self.strict {
            return Err(Fault::new(
                self.at(given.span),
                "\"order\" must be \"ascending\", \"descending\" or \"ignore\"",
            ));
        }
        Ok(order)
    }

    fn enumeration(&self, named: Named, object: &mut Object) -> Result<Kind, Fault> {
        let (mut symbols, mut locations) = (Vec::new(), Vec::new());
        for item in object.require_list("symbols", "an enum")? {
            let (symbol, location) = object.text(item, "symbols")?;
            self.check_name(&symbol, "symbol", location)?;
            symbols.push(symbol);
            locations.push(location);
        }
        let index = NameIndex::new(symbols.len(), |position| &symbols[position]).map_err(|position| {
            Fault::new(locations[position], format!("the symbol `{}` is listed twice; remove one", symbols[position]))
        })?;
        let mut enumeration = Enum { named, symbols, index, default: None };
        if let Some(default) = object.get("default").filter(|default| default.value != Value::Null) {
            enumeration.default = default.as_str().and_then(|symbol| enumeration.position(symbol));
            if enumeration.default.is_some() {
                object.take("default");
            } else if self.strict {
                let message = format!("the default of `{}` must be one of its symbols", enumeration.name());
                return Err(Fault::new(self.at(default.span), message));
            }
        }
        Ok(Kind::Enum(Box::new(enumeration)))
    }

    fn check_name(&self, name: &str, what: &str, location: Location) -> Result<(), Fault> {
        if Name::is_valid(name) || (!self.strict && !name.is_empty()) {
            return Ok(());
        }
        let rule = "use ASCII letters, digits and `_`, and do not start with a digit";
        Err(Fault::new(location, format!("`{name}` is not a valid {what}: {rule}")))
    }

    fn add(&mut self, kind: Kind, location: Location) -> NodeId {
        self.graph.nodes.push(Node { kind, logical: None, attributes: Vec::new(), location });
        NodeId(self.graph.nodes.len() as u32 - 1)
    }

    fn fill(&mut self, id: NodeId, kind: Kind, object: Object) {
        let declared = Logical::declared(&kind, &object.members).unwrap_or_else(|reason| {
            if let Some(name) = object.get("logicalType") {
                let message = format!("the logical type {name} is ignored, because {reason}");
                self.lint("ignored-logical-type", self.at(name.span), message, "values are read as the base type");
            }
            None
        });
        let logical = declared.or_else(|| Logical::from_connect(&kind, &object.members));
        self.graph.nodes[id.index()] =
            Node { kind, logical, location: object.location, attributes: object.into_attributes() };
    }

    pub(super) fn lint(&mut self, rule: &'static str, location: Location, message: String, help: &'static str) {
        if location.document == 0 || !self.graph.has_references {
            self.graph.lints.push(Lint { rule, message, help, location });
        }
    }

    fn at(&self, span: Span) -> Location {
        Location { document: self.document, span }
    }
}

fn fixed(named: Named, object: &mut Object) -> Result<Kind, Fault> {
    let json = object.require("size", "a fixed type")?;
    let size = json.as_i64().and_then(|size| i32::try_from(size).ok()).and_then(|size| usize::try_from(size).ok());
    let size = size.ok_or_else(|| Fault::new(object.at(json.span), "\"size\" must be a whole number of bytes"))?;
    Ok(Kind::Fixed(Box::new(Fixed { named, size })))
}

fn qualify(word: &str, namespace: &str, location: Location) -> Result<Name, Fault> {
    let name = Name::new(word, namespace);
    if name.full().len() > MAX_NAME_LENGTH {
        return Err(Fault::new(
            location,
            format!("this full name is longer than the limit of {MAX_NAME_LENGTH} bytes"),
        ));
    }
    Ok(name)
}

fn names_a_type(word: &str) -> bool {
    Kind::primitive(word).is_none() && !matches!(word, "array" | "map")
}

fn other_kind_of_file(json: &Json) -> Option<&'static str> {
    json.as_object()?.iter().find_map(|Member { key, .. }| match key.as_str() {
        "schema" => {
            Some("this is a registry's request or response; the schema itself is the text in its \"schema\" key")
        }
        "protocol" => Some("this is an Avro protocol; use one of the schemas in its \"types\""),
        "$schema" | "properties" => Some("this is a JSON Schema, not an Avro schema"),
        _ => None,
    })
}
