//! Full names, and lookup by name.

use std::fmt;
use std::hash::BuildHasher;

use compact_str::CompactString;
use foldhash::fast::RandomState;
use hashbrown::HashTable;

/// Every named type copies its namespace, so without a limit a small text could fill memory.
pub(crate) const MAX_NAME_LENGTH: usize = 1024;

/// The full name of a record, enum or fixed type.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Name {
    full: CompactString,
    short_start: usize,
}

impl Name {
    /// Qualifies `name` with `namespace`, unless it has a dot. A leading dot stands for no namespace.
    pub fn new(name: &str, namespace: &str) -> Self {
        let (namespace, short) = name.rsplit_once('.').unwrap_or((namespace, name));
        let mut full = CompactString::with_capacity(namespace.len() + 1 + short.len());
        if !namespace.is_empty() {
            full.push_str(namespace);
            full.push('.');
        }
        let short_start = full.len();
        full.push_str(short);
        Self { full, short_start }
    }

    /// The name with its namespace: `shop.Order`.
    pub fn full(&self) -> &str {
        &self.full
    }

    /// The part after the last dot: `Order`.
    pub fn short(&self) -> &str {
        &self.full[self.short_start..]
    }

    /// The part before the last dot, which is empty if there is none.
    pub fn namespace(&self) -> &str {
        &self.full[..self.short_start.saturating_sub(1)]
    }

    /// Whether `text` may name a field, a symbol, a type or one part of a namespace in a new schema.
    pub fn is_valid(text: &str) -> bool {
        text.bytes().next().is_some_and(|first| !first.is_ascii_digit())
            && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.full)
    }
}

/// Finds fields or symbols by name, without a second copy of the names.
#[derive(Debug, Default)]
pub(crate) struct NameIndex {
    positions: HashTable<u32>,
    hasher: RandomState,
}

impl NameIndex {
    /// Indexes `count` names, or returns the position of the first that repeats an earlier one.
    pub(crate) fn new<'a>(count: usize, name_at: impl Fn(usize) -> &'a str) -> Result<Self, usize> {
        let mut index = Self { positions: HashTable::with_capacity(count), hasher: RandomState::default() };
        for position in 0..count {
            if index.find(name_at(position), &name_at).is_some() {
                return Err(position);
            }
            let hash = |&position: &u32| index.hasher.hash_one(name_at(position as usize));
            index.positions.insert_unique(hash(&(position as u32)), position as u32, hash);
        }
        Ok(index)
    }

    #[inline]
    pub(crate) fn find<'a>(&self, name: &str, name_at: impl Fn(usize) -> &'a str) -> Option<usize> {
        let found = self.positions.find(self.hasher.hash_one(name), |&position| name_at(position as usize) == name);
        found.map(|&position| position as usize)
    }
}
