//! Finds what a name means in a file, its references and the built-in imports.

use foldhash::{HashMap, HashSet};

use super::ast::{Enum, Field, File, Message, Span, Types, qualify};
use super::builtin;
use crate::Error;
use crate::limits::{Budget, MAX_NAME_BYTES};

/// The types and extensions of some files, by full name.
pub(super) struct Symbols<'a> {
    files: HashMap<&'a str, &'a File>,
    table: HashMap<String, (Source<'a>, Item<'a>)>,
}

/// A file and the path that imports it. The schema's own file has an empty path.
#[derive(Clone, Copy)]
pub(super) struct Source<'a> {
    pub(super) path: &'a str,
    pub(super) file: &'a File,
}

#[derive(Clone, Copy)]
pub(super) enum Item<'a> {
    Message(&'a Message),
    Enum(&'a Enum),
    Extension(&'a Field),
}

/// What a name resolves to.
#[derive(Clone, Copy)]
pub(super) struct Symbol<'a> {
    pub(super) full_name: &'a str,
    pub(super) source: Source<'a>,
    pub(super) item: Item<'a>,
}

impl<'a> Symbols<'a> {
    /// Where two files declare one name, the first wins.
    pub(super) fn new(sources: impl IntoIterator<Item = Source<'a>>) -> Result<Self, Error> {
        let mut symbols = Self { files: HashMap::default(), table: HashMap::default() };
        let budget = Budget::new();
        for source in sources {
            symbols.files.insert(source.path, source.file);
            for (name, item) in declarations(source.file, &budget)? {
                symbols.table.entry(name).or_insert((source, item));
            }
        }
        Ok(symbols)
    }

    /// The file that an import names.
    pub(super) fn file(&self, path: &str) -> Option<&'a File> {
        self.files.get(path).copied().filter(|_| !path.is_empty()).or_else(|| builtin::file(path))
    }

    /// The paths whose types `file` may use: its imports, and what those import publicly.
    pub(super) fn visible_from(&self, file: &'a File) -> HashSet<&'a str> {
        let mut visible = HashSet::default();
        let mut pending: Vec<_> = file.imports.iter().collect();
        while let Some(import) = pending.pop() {
            if let Some(imported) = self.file(&import.path).filter(|_| visible.insert(import.path.as_str())) {
                pending.extend(imported.imports.iter().filter(|import| import.public));
            }
        }
        visible
    }

    /// The message or enum that `name` means inside `scope`.
    pub(super) fn find_type(&self, scope: &str, name: &str) -> Option<Symbol<'_>> {
        self.find(scope, name, |item| !matches!(item, Item::Extension(_)))
    }

    /// The extension that a custom option's `name` means inside `scope`.
    pub(super) fn find_extension(&self, scope: &str, name: &str) -> Option<Symbol<'_>> {
        self.find(scope, name, |item| matches!(item, Item::Extension(_)))
    }

    fn find(&self, scope: &str, name: &str, wanted: impl Fn(Item<'_>) -> bool) -> Option<Symbol<'_>> {
        let (scope, name) = name.strip_prefix('.').map_or((scope, name), |absolute| ("", absolute));
        let mut outward = std::iter::successors(Some(scope), |scope| (!scope.is_empty()).then(|| parent(scope)));
        outward.find_map(|scope| {
            let full_name = qualify(scope, name);
            let symbol = self.get(&full_name).or_else(|| builtin::symbols_for(&full_name)?.get(&full_name))?;
            wanted(symbol.item).then_some(symbol)
        })
    }

    fn get(&self, full_name: &str) -> Option<Symbol<'_>> {
        self.table.get_key_value(full_name).map(|(full_name, &(source, item))| Symbol { full_name, source, item })
    }
}

impl<'a> Symbol<'a> {
    /// The name without its file's package.
    pub(super) fn local_name(&self) -> &'a str {
        self.full_name[self.source.file.package.len()..].trim_start_matches('.')
    }

    pub(super) fn message(&self) -> Option<&'a Message> {
        if let Item::Message(message) = self.item { Some(message) } else { None }
    }
}

impl Item<'_> {
    pub(super) fn span(self) -> Span {
        match self {
            Self::Message(message) => message.span.clone(),
            Self::Enum(enumeration) => enumeration.span.clone(),
            Self::Extension(field) => field.span.clone(),
        }
    }
}

/// The scope around a full name.
pub(super) fn parent(full_name: &str) -> &str {
    full_name.rsplit_once('.').map_or("", |(outer, _)| outer)
}

/// About how many steps it takes to look up a name inside `scope`: one try for each scope around it.
pub(super) fn lookup_cost(scope: &str, name: &str) -> usize {
    (1 + scope.matches('.').count()) * Budget::steps_for(scope.len() + name.len())
}

/// Every message, group, enum and extension of a file with its full name, outer ones first.
pub(super) fn declarations<'a>(file: &'a File, budget: &Budget) -> Result<Vec<(String, Item<'a>)>, Error> {
    let mut found = Vec::new();
    let declare = |found: &mut Vec<_>, scope: &str, name: &str, item: Item<'a>| {
        let full_name = qualify(scope, name);
        if full_name.len() > MAX_NAME_BYTES {
            return Err(super::name_too_long(item.span()));
        }
        budget.spend(Budget::steps_for(full_name.len()))?;
        found.push((full_name, item));
        Ok(())
    };
    members(&file.types, None).try_for_each(|(name, item)| declare(&mut found, &file.package, name, item))?;
    let mut next = 0;
    while let Some((scope, item)) = found.get(next).cloned() {
        if let Item::Message(message) = item {
            members(&message.types, Some(message))
                .try_for_each(|(name, item)| declare(&mut found, &scope, name, item))?;
        }
        next += 1;
    }
    Ok(found)
}

fn members<'a>(types: &'a Types, owner: Option<&'a Message>) -> impl Iterator<Item = (&'a str, Item<'a>)> {
    let extensions = types.extends.iter().flat_map(|extend| &extend.fields);
    let groups = owner.into_iter().flat_map(Message::all_fields).chain(extensions.clone()).filter_map(Field::group);
    let messages = types.messages.iter().chain(groups).map(|message| (&*message.name, Item::Message(message)));
    let enums = types.enums.iter().map(|enumeration| (&*enumeration.name, Item::Enum(enumeration)));
    let plain_extensions = extensions.filter(|field| field.group().is_none());
    messages.chain(enums).chain(plain_extensions.map(|field| (&*field.name, Item::Extension(field))))
}
