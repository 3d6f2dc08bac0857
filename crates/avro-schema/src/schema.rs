//! The handle that users hold.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::Index;
use std::str::FromStr;
use std::sync::Arc;

use compact_str::CompactString;
use foldhash::HashMap;

use crate::{Error, Kind, Lint, Name, Node, NodeId, Parser, RegistryForm};

/// A parsed Avro schema. It never changes, and a clone is one reference count.
///
/// `Display` prints a text that stands alone and keeps every attribute. Two schemas are equal if a registry takes
/// them for the same: docs and defaults count, while the order of attributes and the use of references do not.
/// Comparing and hashing print the schema, so keep them off hot paths.
#[derive(Clone)]
pub struct Schema {
    pub(crate) graph: Arc<Graph>,
    pub(crate) root: NodeId,
}

/// Every type of the texts that were parsed together.
#[derive(Debug, Default)]
pub(crate) struct Graph {
    pub(crate) nodes: Vec<Node>,
    pub(crate) names: HashMap<CompactString, NodeId>,
    pub(crate) lints: Vec<Lint>,
    /// Whether the texts after the first are references, whose types the registry's form only names.
    pub(crate) has_references: bool,
}

impl Schema {
    /// Parses a new schema, strictly. [`Parser`] reads stored schemas, and ones that refer to others.
    pub fn parse(text: &str) -> Result<Self, Error> {
        Parser::STRICT.parse(text)
    }

    /// The top-level type. Index the schema with it, or with any other ID that it leads to.
    #[inline]
    pub fn root(&self) -> NodeId {
        self.root
    }

    /// The kind of the top-level type.
    #[inline]
    pub fn kind(&self) -> &Kind {
        &self[self.root].kind
    }

    /// The name of the top-level type, if it is a record, enum or fixed.
    #[inline]
    pub fn name(&self) -> Option<&Name> {
        self.kind().named().map(|named| &named.name)
    }

    /// One of the types in this schema, as a schema of its own.
    pub fn at(&self, node: NodeId) -> Self {
        Self { graph: Arc::clone(&self.graph), root: node }
    }

    /// The type with this full name, among all that were parsed with this schema.
    pub fn find(&self, full_name: &str) -> Option<NodeId> {
        self.graph.names.get(full_name).copied()
    }

    /// Every type that the top-level one leads to, itself first, each once and in the order of the text.
    pub fn nodes(&self) -> impl Iterator<Item = NodeId> {
        let mut seen = foldhash::HashSet::default();
        let mut pending = vec![self.root];
        std::iter::from_fn(move || {
            let node = std::iter::from_fn(|| pending.pop()).find(|&node| seen.insert(node))?;
            pending.extend(self[node].kind.children().rev());
            Some(node)
        })
    }

    /// Probable mistakes in the text. References are not examined.
    pub fn lints(&self) -> &[Lint] {
        &self.graph.lints
    }

    /// Whether both are the very same parsed type, which takes no time to tell.
    #[inline]
    pub fn ptr_eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.graph, &other.graph) && self.root == other.root
    }

    /// Names a type for a message: `long`, `decimal(6,2)`, `array<shop.Line>`, `[null, string]`.
    pub fn describe(&self, node: NodeId) -> String {
        self.graph.describe(node)
    }

    fn identity(&self) -> String {
        self.registry_text(RegistryForm { normalized: true, inlined: true })
    }
}

impl Graph {
    pub(crate) fn describe(&self, node: NodeId) -> String {
        const SHOWN_BRANCHES: usize = 8;
        match (&self[node].kind, self[node].logical) {
            (_, Some(logical)) => logical.to_string(),
            (Kind::Array(items), _) => format!("array<{}>", self.describe(*items)),
            (Kind::Map(values), _) => format!("map<{}>", self.describe(*values)),
            (Kind::Union(branches), _) => {
                let shown: Vec<_> = branches.iter().take(SHOWN_BRANCHES).map(|&branch| self.describe(branch)).collect();
                format!("[{}{}]", shown.join(", "), if branches.len() > SHOWN_BRANCHES { ", ..." } else { "" })
            }
            (kind, _) => kind.branch_name().to_owned(),
        }
    }
}

impl Index<NodeId> for Graph {
    type Output = Node;

    #[inline]
    fn index(&self, node: NodeId) -> &Node {
        &self.nodes[node.index()]
    }
}

impl Index<NodeId> for Schema {
    type Output = Node;

    /// # Panics
    /// May panic if the ID comes from another schema.
    #[inline]
    fn index(&self, node: NodeId) -> &Node {
        &self.graph[node]
    }
}

impl FromStr for Schema {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        Self::parse(text)
    }
}

impl PartialEq for Schema {
    fn eq(&self, other: &Self) -> bool {
        self.ptr_eq(other) || self.identity() == other.identity()
    }
}

impl Eq for Schema {}

impl Hash for Schema {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.identity().hash(state);
    }
}

impl fmt::Debug for Schema {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
