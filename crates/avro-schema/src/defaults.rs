//! Reads a field's default against its type.

use foldhash::HashMap;

use crate::json::{self, Json, Value};
use crate::schema::Graph;
use crate::{Field, Kind, NodeId, Record, Schema};

/// One piece of a default. A default is its pieces in order, each written as Avro writes that type.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Primitive<'a> {
    /// A boolean.
    Boolean(bool),
    /// An int or long, or else a symbol's position, a branch's position or a count of items.
    Long(i64),
    /// A float.
    Float(f32),
    /// A double.
    Double(f64),
    /// A string, or a map's key.
    String(&'a str),
    /// Bytes with no length before them, one for each character.
    Bytes(&'a str),
}

impl Schema {
    /// Spells out the default of one of this schema's fields, with union branches chosen and omitted fields filled in.
    pub fn default_pieces<'a>(&'a self, field: &'a Field) -> Option<Vec<Primitive<'a>>> {
        // The parser has already done this within its budget.
        let mut reader = DefaultReader::new(&self.graph, usize::MAX);
        reader.fits(field.node, field.default()?).then_some(reader.pieces)
    }
}

pub(crate) struct DefaultReader<'a> {
    graph: &'a Graph,
    pub(crate) pieces: Vec<Primitive<'a>>,
    /// Nested unions and defaults that take other defaults can both cost exponential time.
    budget: usize,
}

impl<'a> DefaultReader<'a> {
    pub(crate) fn new(graph: &'a Graph, budget: usize) -> Self {
        Self { graph, pieces: Vec::new(), budget }
    }

    pub(crate) fn is_exhausted(&self) -> bool {
        self.budget == 0
    }

    pub(crate) fn fits(&mut self, node: NodeId, json: &'a Json) -> bool {
        self.pieces.clear();
        self.read(node, json, json::MAX_DEPTH).is_some()
    }

    fn read(&mut self, node: NodeId, json: &'a Json, depth: usize) -> Option<()> {
        let size = json.as_str().map_or(0, str::len) / 8 + json.as_object().map_or(0, <[_]>::len);
        self.budget = self.budget.saturating_sub(1 + size);
        let depth = depth.checked_sub(1).filter(|_| self.budget > 0)?;
        let piece = match (&self.graph[node].kind, &json.value) {
            (Kind::Null, Value::Null) => return Some(()),
            (Kind::Boolean, Value::Bool(value)) => Primitive::Boolean(*value),
            (Kind::Int, Value::Number(text)) => Primitive::Long(text.parse::<i32>().ok()?.into()),
            (Kind::Long, Value::Number(text)) => Primitive::Long(text.parse().ok()?),
            (Kind::Float, Value::Number(text) | Value::String(text)) => Primitive::Float(real(text)? as f32),
            (Kind::Double, Value::Number(text) | Value::String(text)) => Primitive::Double(real(text)?),
            (Kind::String, Value::String(text)) => Primitive::String(text),
            (Kind::Bytes, Value::String(text)) => {
                self.pieces.push(Primitive::Long(byte_count(text)? as i64));
                Primitive::Bytes(text)
            }
            (Kind::Fixed(fixed), Value::String(text)) if byte_count(text) == Some(fixed.size) => Primitive::Bytes(text),
            (Kind::Enum(enumeration), Value::String(text)) => Primitive::Long(enumeration.position(text)? as i64),
            (Kind::Array(item), Value::Array(items)) => {
                self.pieces.extend((!items.is_empty()).then_some(Primitive::Long(items.len() as i64)));
                items.iter().try_for_each(|json| self.read(*item, json, depth))?;
                Primitive::Long(0)
            }
            (Kind::Map(value), Value::Object(members)) => {
                self.pieces.extend((!members.is_empty()).then_some(Primitive::Long(members.len() as i64)));
                for member in members {
                    self.budget = self.budget.saturating_sub(member.key.len() / 8);
                    self.pieces.push(Primitive::String(&member.key));
                    self.read(*value, &member.value, depth)?;
                }
                Primitive::Long(0)
            }
            (Kind::Record(record), Value::Object(members)) => return self.record(record, members, depth),
            (Kind::Union(branches), _) => return self.union(branches, json, depth),
            _ => return None,
        };
        self.pieces.push(piece);
        Some(())
    }

    fn record(&mut self, record: &'a Record, members: &'a [json::Member], depth: usize) -> Option<()> {
        let given: HashMap<&str, &Json> = members.iter().map(|member| (member.key.as_str(), &member.value)).collect();
        record.fields.iter().try_for_each(|field| {
            let json = given.get(field.name()).copied().or(field.default.as_ref())?;
            self.read(field.node, json, depth)
        })
    }

    fn union(&mut self, branches: &[NodeId], json: &'a Json, depth: usize) -> Option<()> {
        let start = self.pieces.len();
        branches.iter().enumerate().find_map(|(position, &branch)| {
            // In a union, `"1.5"` is text and never the number that it spells.
            if json.as_str().is_some() && matches!(self.graph[branch].kind, Kind::Float | Kind::Double) {
                return None;
            }
            self.pieces.truncate(start);
            self.pieces.push(Primitive::Long(position as i64));
            self.read(branch, json, depth)
        })
    }
}

/// Reads a number, or a string that spells one, which is how Java writes `"NaN"` and `"Infinity"`.
fn real(text: &str) -> Option<f64> {
    let spelled = matches!(text, "NaN" | "Infinity" | "-Infinity");
    text.parse().ok().filter(|value: &f64| spelled || value.is_finite())
}

fn byte_count(text: &str) -> Option<usize> {
    text.chars().all(|character| u8::try_from(character).is_ok()).then(|| text.chars().count())
}
