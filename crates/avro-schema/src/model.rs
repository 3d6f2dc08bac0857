//! The types that a schema is made of. They refer to each other by [`NodeId`], so recursion needs no special case.

use compact_str::CompactString;

use crate::json::{self, Json, Member, Span};
use crate::name::NameIndex;
use crate::{Logical, Name};

/// Stands for one type in a [`Schema`](crate::Schema): `schema[id]` is its [`Node`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct NodeId(pub(crate) u32);

/// Where something was written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Location {
    /// Which text: 0 for the schema's own and from 1 for its references, or the position given to `parse_all`.
    pub document: u32,
    /// The bytes in that text.
    pub span: Span,
}

/// One type, with its attributes.
#[derive(Debug)]
pub struct Node {
    pub(crate) kind: Kind,
    pub(crate) logical: Option<Logical>,
    pub(crate) attributes: Vec<Member>,
    pub(crate) location: Location,
}

/// Avro's types.
#[derive(Debug)]
pub enum Kind {
    /// No value.
    Null,
    /// True or false.
    Boolean,
    /// A signed integer of 32 bits.
    Int,
    /// A signed integer of 64 bits.
    Long,
    /// A floating-point number of 32 bits.
    Float,
    /// A floating-point number of 64 bits.
    Double,
    /// Any bytes.
    Bytes,
    /// UTF-8 text.
    String,
    /// A list of items of one type.
    Array(NodeId),
    /// String keys with values of one type.
    Map(NodeId),
    /// A value of any one of these branches.
    Union(Box<[NodeId]>),
    /// Named fields.
    Record(Box<Record>),
    /// One of a list of symbols.
    Enum(Box<Enum>),
    /// A set number of bytes.
    Fixed(Box<Fixed>),
}

/// What records, enums and fixed types have in common.
#[derive(Debug)]
pub struct Named {
    pub(crate) name: Name,
    pub(crate) aliases: Vec<Name>,
    pub(crate) doc: Option<CompactString>,
}

/// A record type.
#[derive(Debug)]
pub struct Record {
    pub(crate) named: Named,
    pub(crate) fields: Vec<Field>,
    pub(crate) index: NameIndex,
    /// Declared as `"type": "error"`, which protocols use and data treats as a record.
    pub(crate) is_error: bool,
}

/// One field of a record.
#[derive(Debug)]
pub struct Field {
    pub(crate) name: CompactString,
    pub(crate) node: NodeId,
    pub(crate) doc: Option<CompactString>,
    pub(crate) default: Option<Json>,
    pub(crate) default_fits: bool,
    pub(crate) order: Option<&'static str>,
    pub(crate) aliases: Vec<CompactString>,
    pub(crate) attributes: Vec<Member>,
    pub(crate) location: Location,
}

/// An enum type.
#[derive(Debug)]
pub struct Enum {
    pub(crate) named: Named,
    pub(crate) symbols: Vec<CompactString>,
    pub(crate) index: NameIndex,
    pub(crate) default: Option<usize>,
}

/// A fixed type.
#[derive(Debug)]
pub struct Fixed {
    pub(crate) named: Named,
    pub(crate) size: usize,
}

impl NodeId {
    /// A small number that no other type of the schema has, for tables beside it.
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl Node {
    /// Which of Avro's types this is.
    #[inline]
    pub fn kind(&self) -> &Kind {
        &self.kind
    }

    /// What the values mean: from a valid `logicalType`, or else from the `connect.name` of Debezium or Kafka Connect.
    #[inline]
    pub fn logical(&self) -> Option<Logical> {
        self.logical
    }

    /// An attribute that is not part of the type's structure, such as `logicalType`.
    pub fn attribute(&self, key: &str) -> Option<&Json> {
        json::find(&self.attributes, key)
    }

    /// All such attributes, in the order of the text.
    pub fn attributes(&self) -> &[Member] {
        &self.attributes
    }

    /// Where the type is defined.
    pub fn location(&self) -> Location {
        self.location
    }
}

impl Kind {
    /// The word for this kind in a schema: `int`, `array`, `record`.
    pub fn keyword(&self) -> &'static str {
        match self {
            Self::Null => "null",
            Self::Boolean => "boolean",
            Self::Int => "int",
            Self::Long => "long",
            Self::Float => "float",
            Self::Double => "double",
            Self::Bytes => "bytes",
            Self::String => "string",
            Self::Array(_) => "array",
            Self::Map(_) => "map",
            Self::Union(_) => "union",
            Self::Record(_) => "record",
            Self::Enum(_) => "enum",
            Self::Fixed(_) => "fixed",
        }
    }

    /// The name, aliases and doc of a record, enum or fixed type.
    #[inline]
    pub fn named(&self) -> Option<&Named> {
        match self {
            Self::Record(record) => Some(&record.named),
            Self::Enum(enumeration) => Some(&enumeration.named),
            Self::Fixed(fixed) => Some(&fixed.named),
            _ => None,
        }
    }

    /// What sets this type apart in a union: its full name if it has one, and else its keyword.
    pub fn branch_name(&self) -> &str {
        self.named().map_or(self.keyword(), |named| named.name.full())
    }

    /// The types directly inside this one.
    pub fn children(&self) -> impl DoubleEndedIterator<Item = NodeId> {
        let (nodes, fields): (&[NodeId], &[Field]) = match self {
            Self::Array(node) | Self::Map(node) => (std::slice::from_ref(node), &[]),
            Self::Union(branches) => (branches, &[]),
            Self::Record(record) => (&[], &record.fields),
            _ => (&[], &[]),
        };
        nodes.iter().copied().chain(fields.iter().map(Field::node))
    }

    pub(crate) fn primitive(keyword: &str) -> Option<Self> {
        Some(match keyword {
            "null" => Self::Null,
            "boolean" => Self::Boolean,
            "int" => Self::Int,
            "long" => Self::Long,
            "float" => Self::Float,
            "double" => Self::Double,
            "bytes" => Self::Bytes,
            "string" => Self::String,
            _ => return None,
        })
    }
}

impl Named {
    /// The full name.
    #[inline]
    pub fn name(&self) -> &Name {
        &self.name
    }

    /// Former names, under which a reader also accepts the type.
    pub fn aliases(&self) -> &[Name] {
        &self.aliases
    }

    /// The documentation.
    pub fn doc(&self) -> Option<&str> {
        self.doc.as_deref()
    }
}

impl Record {
    /// The full name.
    #[inline]
    pub fn name(&self) -> &Name {
        &self.named.name
    }

    /// The fields, in the order in which they are written.
    #[inline]
    pub fn fields(&self) -> &[Field] {
        &self.fields
    }

    /// The field with this name. Aliases do not count.
    pub fn field(&self, name: &str) -> Option<&Field> {
        self.position(name).map(|position| &self.fields[position])
    }

    /// The position of the field with this name.
    #[inline]
    pub fn position(&self, name: &str) -> Option<usize> {
        self.index.find(name, |position| &self.fields[position].name)
    }
}

impl Field {
    /// The name.
    #[inline]
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The type.
    #[inline]
    pub fn node(&self) -> NodeId {
        self.node
    }

    /// The documentation.
    pub fn doc(&self) -> Option<&str> {
        self.doc.as_deref()
    }

    /// The default. One that does not fit the type, which lenient parsing lets pass, is printed but is not a default.
    pub fn default(&self) -> Option<&Json> {
        self.default.as_ref().filter(|_| self.default_fits)
    }

    /// Former names, under which a reader also accepts the field.
    pub fn aliases(&self) -> impl Iterator<Item = &str> {
        self.aliases.iter().map(CompactString::as_str)
    }

    /// An attribute that Avro itself gives no meaning, such as `confluent:tags`.
    pub fn attribute(&self, key: &str) -> Option<&Json> {
        json::find(&self.attributes, key)
    }

    /// All such attributes, in the order of the text.
    pub fn attributes(&self) -> &[Member] {
        &self.attributes
    }

    /// Where the field is declared.
    pub fn location(&self) -> Location {
        self.location
    }
}

impl Enum {
    /// The full name.
    #[inline]
    pub fn name(&self) -> &Name {
        &self.named.name
    }

    /// The symbols, in order.
    #[inline]
    pub fn symbols(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        self.symbols.iter().map(CompactString::as_str)
    }

    /// The symbol at this position.
    #[inline]
    pub fn symbol(&self, position: usize) -> Option<&str> {
        self.symbols.get(position).map(CompactString::as_str)
    }

    /// The position of this symbol.
    #[inline]
    pub fn position(&self, symbol: &str) -> Option<usize> {
        self.index.find(symbol, |position| &self.symbols[position])
    }

    /// The position of the symbol that a reader takes for one that it lacks.
    pub fn default(&self) -> Option<usize> {
        self.default
    }
}

impl Fixed {
    /// The full name.
    #[inline]
    pub fn name(&self) -> &Name {
        &self.named.name
    }

    /// The number of bytes.
    #[inline]
    pub fn size(&self) -> usize {
        self.size
    }
}
