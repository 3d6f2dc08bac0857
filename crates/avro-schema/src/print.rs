//! Prints schemas, in their own form, the registry's and the canonical one.

use std::fmt::{self, Write};

use foldhash::HashSet;

use crate::json::{Json, Member, Style, Value, write_string};
use crate::schema::Graph;
use crate::{Field, Kind, Logical, Name, Named, Node, NodeId, Schema};

/// Which of the registry's texts [`Schema::registry_text`] prints. The default is the one that it stores.
#[derive(Clone, Copy, Debug, Default)]
pub struct RegistryForm {
    /// Sorts attributes, aliases and the keys of nested objects.
    pub normalized: bool,
    /// Defines referenced types at their first use, where otherwise they stay names.
    pub inlined: bool,
}

impl Schema {
    /// The text that Confluent's registry makes of this schema, from which IDs and GUIDs follow.
    ///
    /// Like Apache Avro for Java, it drops a structural key where it has no meaning, such as `doc` on an array.
    pub fn registry_text(&self, form: RegistryForm) -> String {
        let scope = if form.inlined || !self.graph.has_references { Scope::Everything } else { Scope::FirstDocument };
        print(&self.graph, self.root, if form.normalized { Form::Normalized } else { Form::Registry }, scope)
    }

    /// The Parsing Canonical Form: only what decides the bytes, so no logical types, defaults or docs.
    pub fn canonical_form(&self) -> String {
        print(&self.graph, self.root, Form::Canonical, Scope::Everything)
    }
}

impl fmt::Display for Schema {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&print(&self.graph, self.root, Form::Whole, Scope::Everything))
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Form {
    Whole,
    Registry,
    Normalized,
    /// Normalized, without docs and aliases: what Java compares when a type is defined twice.
    Undocumented,
    Canonical,
}

/// Which named types are defined in the text. The others are only named.
#[derive(Clone, Copy)]
pub(crate) enum Scope {
    Everything,
    FirstDocument,
    RootOnly,
}

pub(crate) fn print(graph: &Graph, root: NodeId, form: Form, scope: Scope) -> String {
    let sorted = matches!(form, Form::Normalized | Form::Undocumented);
    let style = Style { indented: false, sorted, java_numbers: form != Form::Whole };
    let pending = vec![Part::Type(root, "")];
    let mut printer = Printer { graph, form, scope, style, pending, defined: HashSet::default(), out: String::new() };
    // A loop and not recursion, as a chain of named types can be far longer than the text is deep.
    while let Some(part) = printer.pending.pop() {
        match part {
            Part::Text(text) => printer.out.push_str(text),
            Part::Type(node, namespace) => printer.open_type(node, namespace),
            Part::TypeEnd(node) => printer.close_type(node),
            Part::Fields(fields, namespace) => printer.open_field(fields, namespace),
            Part::FieldEnd(field) => printer.close_field(field),
        }
    }
    printer.out
}

/// Something still to print, with the enclosing namespace where that matters.
enum Part<'a> {
    Text(&'static str),
    Type(NodeId, &'a str),
    TypeEnd(&'a Node),
    Fields(&'a [Field], &'a str),
    FieldEnd(&'a Field),
}

struct Printer<'a> {
    graph: &'a Graph,
    form: Form,
    scope: Scope,
    style: Style,
    pending: Vec<Part<'a>>,
    defined: HashSet<NodeId>,
    out: String,
}

const TYPE_KEYS: &[&str] =
    &["type", "name", "namespace", "doc", "aliases", "fields", "symbols", "size", "items", "values"];
const FIELD_KEYS: &[&str] = &["name", "type", "doc", "default", "order", "aliases"];

impl<'a> Printer<'a> {
    fn open_type(&mut self, id: NodeId, namespace: &'a str) {
        let node = &self.graph[id];
        if let Some(named) = node.kind.named() {
            let in_scope = match self.scope {
                Scope::Everything => true,
                Scope::FirstDocument => node.location.document == 0,
                Scope::RootOnly => self.out.is_empty(),
            };
            if !(in_scope && self.defined.insert(id)) {
                return self.mention(&named.name, namespace);
            }
            return self.open_definition(node, named, namespace);
        }
        match &node.kind {
            Kind::Union(branches) => {
                self.out.push('[');
                self.pending.push(Part::Text("]"));
                for (position, &branch) in branches.iter().enumerate().rev() {
                    self.pending
                        .extend([Part::Type(branch, namespace), Part::Text(if position > 0 { "," } else { "" })]);
                }
            }
            Kind::Array(inner) | Kind::Map(inner) => {
                let is_array = matches!(node.kind, Kind::Array(_));
                self.out.push_str(if is_array { r#"{"type":"array","items":"# } else { r#"{"type":"map","values":"# });
                self.pending.extend([Part::TypeEnd(node), Part::Type(*inner, namespace)]);
            }
            kind if self.type_attributes(node).is_empty() => write_string(kind.keyword(), &mut self.out),
            kind => {
                self.out.push_str(r#"{"type":"#);
                write_string(kind.keyword(), &mut self.out);
                self.close_type(node);
            }
        }
    }

    fn open_definition(&mut self, node: &'a Node, named: &'a Named, namespace: &str) {
        let name = &named.name;
        if self.form == Form::Canonical {
            self.out.push_str(r#"{"name":"#);
            write_string(name.full(), &mut self.out);
            self.string_member("type", node.kind.keyword());
        } else {
            let is_error = matches!(&node.kind, Kind::Record(record) if record.is_error);
            self.out.push_str(r#"{"type":"#);
            write_string(if is_error { "error" } else { node.kind.keyword() }, &mut self.out);
            self.string_member("name", name.short());
            if name.namespace() != namespace {
                self.string_member("namespace", name.namespace());
            }
            self.doc(named.doc().filter(|doc| !(doc.is_empty() && self.style.sorted)));
        }
        self.pending.push(Part::TypeEnd(node));
        match &node.kind {
            Kind::Record(record) => {
                self.out.push_str(r#","fields":["#);
                self.pending.extend([Part::Text("]"), Part::Fields(&record.fields, name.namespace())]);
            }
            Kind::Enum(enumeration) => {
                self.list_member("symbols", enumeration.symbols());
                if let Some(default) = enumeration.default.filter(|_| self.form != Form::Canonical) {
                    self.string_member("default", &enumeration.symbols[default]);
                }
            }
            Kind::Fixed(fixed) => _ = write!(self.out, r#","size":{}"#, fixed.size),
            _ => {}
        }
    }

    fn close_type(&mut self, node: &'a Node) {
        self.attributes(self.type_attributes(node));
        if let Some(named) = node.kind.named() {
            let namespace = named.name.namespace();
            let relative = |alias: &Name| match alias.namespace() {
                own if own == namespace => alias.short().to_owned(),
                "" => format!(".{alias}"),
                _ => alias.to_string(),
            };
            self.aliases(named.aliases.iter().map(relative).collect());
        }
        self.out.push('}');
    }

    fn open_field(&mut self, fields: &'a [Field], namespace: &'a str) {
        let Some((field, rest)) = fields.split_first() else { return };
        self.out.push_str(r#"{"name":"#);
        write_string(&field.name, &mut self.out);
        self.out.push_str(r#","type":"#);
        if !rest.is_empty() {
            self.pending.extend([Part::Fields(rest, namespace), Part::Text(",")]);
        }
        self.pending.extend([Part::FieldEnd(field), Part::Type(field.node, namespace)]);
    }

    fn close_field(&mut self, field: &'a Field) {
        if self.form != Form::Canonical {
            self.doc(field.doc());
            if let Some(default) = &field.default {
                self.key("default");
                self.respelled(field, default).as_ref().unwrap_or(default).write(self.style, &mut self.out);
            }
            if let Some(order) = field.order.filter(|&order| order != "ascending" || self.form == Form::Whole) {
                self.string_member("order", order);
            }
            self.aliases(field.aliases().map(str::to_owned).collect());
            self.attributes(self.kept(&field.attributes, FIELD_KEYS));
        }
        self.out.push('}');
    }

    /// Java turns a float field's default of `"1.5"` into the number.
    fn respelled(&self, field: &Field, default: &Json) -> Option<Json> {
        let is_real = matches!(self.graph[field.node].kind, Kind::Float | Kind::Double) && self.style.java_numbers;
        let value = default.as_str().filter(|_| is_real)?.parse::<f64>().ok().filter(|value| value.is_finite())?;
        Some(Value::Number(format!("{value:?}").into()).into())
    }

    /// Names a type as briefly as reads back the same.
    fn mention(&mut self, name: &Name, namespace: &str) {
        let short = name.short();
        let is_keyword = Kind::primitive(short).is_some()
            || matches!(short, "record" | "enum" | "fixed" | "array" | "map" | "union");
        if self.form == Form::Canonical || is_keyword {
            write_string(name.full(), &mut self.out);
        } else if name.namespace() == namespace {
            write_string(short, &mut self.out);
        } else if name.namespace().is_empty() && self.graph.names.contains_key(Name::new(short, namespace).full()) {
            write_string(&format!(".{short}"), &mut self.out);
        } else {
            write_string(name.full(), &mut self.out);
        }
    }

    fn type_attributes(&self, node: &'a Node) -> Vec<&'a Member> {
        let mut kept = self.kept(&node.attributes, TYPE_KEYS);
        if self.style.sorted
            && let Ok(Some(logical)) = Logical::declared(&node.kind, &node.attributes)
        {
            let leading: &[&str] = match logical {
                Logical::Decimal { .. } => &["logicalType", "precision", "scale"],
                _ => &["logicalType"],
            };
            kept.retain(|member| !(member.key == "scale" && matches!(logical, Logical::Decimal { scale: 0, .. })));
            kept.sort_by_key(|member| leading.iter().position(|&key| key == member.key).unwrap_or(leading.len()));
        }
        kept
    }

    fn kept(&self, attributes: &'a [Member], structural: &[&str]) -> Vec<&'a Member> {
        let keeps = |member: &&Member| match self.form {
            Form::Whole => true,
            Form::Canonical => false,
            _ => !structural.contains(&member.key.as_str()),
        };
        let mut kept: Vec<_> = attributes.iter().filter(keeps).collect();
        if self.style.sorted {
            kept.sort_by(|a, b| Style::java_order(&a.key, &b.key));
        }
        kept
    }

    fn attributes(&mut self, attributes: Vec<&Member>) {
        for member in attributes {
            self.key(&member.key);
            member.value.write(self.style, &mut self.out);
        }
    }

    fn aliases(&mut self, mut aliases: Vec<String>) {
        if aliases.is_empty() || matches!(self.form, Form::Undocumented | Form::Canonical) {
            return;
        }
        if self.style.sorted {
            aliases.sort_by(|a, b| Style::java_order(a, b));
        }
        let mut seen = HashSet::default();
        self.list_member("aliases", aliases.iter().map(String::as_str).filter(|&alias| seen.insert(alias)));
    }

    fn doc(&mut self, doc: Option<&str>) {
        if let Some(doc) = doc.filter(|_| self.form != Form::Undocumented) {
            self.string_member("doc", doc);
        }
    }

    fn list_member<'s>(&mut self, key: &str, items: impl Iterator<Item = &'s str>) {
        self.key(key);
        self.out.push('[');
        for (position, item) in items.enumerate() {
            self.out.push_str(if position > 0 { "," } else { "" });
            write_string(item, &mut self.out);
        }
        self.out.push(']');
    }

    fn string_member(&mut self, key: &str, value: &str) {
        self.key(key);
        write_string(value, &mut self.out);
    }

    fn key(&mut self, key: &str) {
        self.out.push(',');
        write_string(key, &mut self.out);
        self.out.push(':');
    }
}
