//! The imports that need no reference.

use std::sync::LazyLock;

use prost_reflect::DescriptorPool;

use super::ast::File;
use super::symbols::{Source, Symbols};
use super::{descriptor, parse};

/// The built-in file at an import path.
pub(super) fn file(path: &str) -> Option<&'static File> {
    // Asking about the prefix first spares most schemas from loading these at all.
    let plausible = path.starts_with("google/") || path.starts_with("confluent/");
    plausible.then(|| FILES.iter().find(|(own, _)| own == path))?.map(|(_, file)| file)
}

/// The built-in symbols, unless they cannot hold this name.
pub(super) fn symbols_for(full_name: &str) -> Option<&'static Symbols<'static>> {
    (full_name.starts_with("google.") || full_name.starts_with("confluent.")).then(|| &*SYMBOLS)
}

static SYMBOLS: LazyLock<Symbols<'static>> = LazyLock::new(|| {
    Symbols::new(FILES.iter().map(|(path, file)| Source { path, file })).expect("the built-in files are small")
});

static FILES: LazyLock<Vec<(String, File)>> = LazyLock::new(|| {
    let pool = DescriptorPool::global();
    let standard = STANDARD.iter().map(|name| {
        let path = format!("google/protobuf/{name}.proto");
        let bytes = pool.get_file_by_name(&path).expect("prost-reflect has the well-known types").encode_to_vec();
        (path, descriptor::read(&bytes).expect("a well-known descriptor is valid"))
    });
    let declared = include_str!("builtin.proto").split("\n// File: ").skip(1).map(|section| {
        let (path, text) = section.split_once('\n').expect("a file follows its heading");
        (path.trim_end().to_owned(), parse::parse(text).expect("a built-in file is valid"))
    });
    standard.chain(declared).collect()
});

const STANDARD: [&str; 11] = [
    "any",
    "api",
    "descriptor",
    "duration",
    "empty",
    "field_mask",
    "source_context",
    "struct",
    "timestamp",
    "type",
    "wrappers",
];
