//! Key-value settings, shared by the client and the layers above it.
//!
//! Each layer asks for the keys that it knows. Whatever nobody asked for is a mistake, and the keys that were asked
//! for supply the suggestion.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::Path;
use std::str::FromStr;
use std::time::Duration;

use crate::{Error, Result};

/// Settings as text, from pairs, a `.properties` file or the environment. `Debug` shows only the keys.
#[derive(Clone, Default)]
pub struct Properties {
    values: BTreeMap<String, String>,
    known: BTreeSet<String>,
}

/// One setting that was given, with ways to read its value that name the key when they fail.
#[derive(Clone)]
pub struct Property {
    key: String,
    value: String,
}

impl Properties {
    /// Reads a Java `.properties` file in UTF-8.
    pub fn from_file(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let unreadable = |why: &dyn fmt::Display| Error::invalid(format_args!("cannot read {}: {why}", path.display()));
        let file = std::fs::read(path).map_err(|error| unreadable(&error))?;
        let (text, ..) = encoding_rs::UTF_8.decode(&file);
        let mut properties = Self::default();
        java_properties::PropertiesIter::new_with_encoding(text.as_bytes(), encoding_rs::UTF_8)
            .read_into(|key, value| properties.set(key, value))
            .map_err(|error| unreadable(&format_args!("bad escape on line {}", error.line_number().unwrap_or(1))))?;
        Ok(properties)
    }

    /// Reads the environment variables that start with `prefix`: with `APP_`, `APP_GROUP_ID` is `group.id`. As in
    /// Confluent's container images, `__` stands for `_` and `___` for `-`.
    pub fn from_env(prefix: &str) -> Result<Self> {
        let mut properties = Self::default();
        for (name, value) in std::env::vars_os() {
            let Some(key) = name.to_str().and_then(|name| name.strip_prefix(prefix)) else { continue };
            let value = value.to_str().ok_or_else(|| Error::invalid(format_args!("{prefix}{key} is not UTF-8")))?;
            let key = key.trim_start_matches('_').to_lowercase();
            properties.set(key.replace("___", "-").replace('_', ".").replace("..", "_"), value);
        }
        Ok(properties)
    }

    /// Sets a key, replacing any earlier value.
    pub fn set(&mut self, key: impl Into<String>, value: impl Into<String>) {
        self.values.insert(key.into().trim().to_owned(), value.into());
    }

    /// The value of `key`, without claiming it.
    pub fn peek(&self, key: &str) -> Option<&str> {
        self.values.get(key).map(String::as_str)
    }

    /// Claims every spelling of one setting, and returns it unless it is absent or blank. Fails if two spellings
    /// disagree.
    pub fn claim<S: AsRef<str>>(&mut self, spellings: impl IntoIterator<Item = S>) -> Result<Option<Property>> {
        let mut found: Option<Property> = None;
        for key in spellings {
            let key = key.as_ref();
            self.known.insert(key.to_owned());
            let Some(value) = self.peek(key).filter(|value| !value.trim().is_empty()) else { continue };
            match &found {
                Some(first) if first.text() != value.trim() => {
                    return Err(first.invalid(format_args!("`{key}` is the same setting with another value; keep one")));
                }
                Some(_) => {}
                None => found = Some(Property { key: key.to_owned(), value: value.to_owned() }),
            }
        }
        Ok(found)
    }

    /// Claims every key that starts with `prefix`.
    pub fn claim_prefix(&mut self, prefix: &str) -> Vec<Property> {
        let found: Vec<_> = self.all().filter(|property| property.key.starts_with(prefix)).collect();
        self.known.extend(found.iter().map(|property| property.key.clone()));
        found
    }

    /// The settings that nobody has claimed.
    pub fn unclaimed(&self) -> impl Iterator<Item = Property> {
        self.all().filter(|property| !self.known.contains(&property.key))
    }

    /// Fails on the first unclaimed key, and suggests the nearest claimed one.
    pub fn refuse_unclaimed(&self) -> Result<()> {
        let Some(Property { key, .. }) = self.unclaimed().next() else { return Ok(()) };
        let typed = key.to_lowercase();
        let nearest = self.known.iter().map(|known| (strsim::damerau_levenshtein(&typed, known), known)).min();
        Err(match nearest.filter(|(distance, _)| *distance <= key.len().div_ceil(3)) {
            Some((_, known)) => Error::invalid(format_args!("unknown setting `{key}`; did you mean `{known}`?")),
            None => Error::invalid(format_args!("unknown setting `{key}`")),
        })
    }

    fn all(&self) -> impl Iterator<Item = Property> {
        self.values.iter().map(|(key, value)| Property { key: key.clone(), value: value.clone() })
    }
}

impl Property {
    /// The key, as it was spelled.
    pub fn key(&self) -> &str {
        &self.key
    }

    /// The value, without surrounding white space.
    pub fn text(&self) -> &str {
        self.value.trim()
    }

    /// The value exactly as it was given.
    pub fn verbatim(&self) -> &str {
        &self.value
    }

    /// The value as `true` or `false`, in any letter case.
    pub fn flag(&self) -> Result<bool> {
        self.one_of(&[("true", true), ("false", false)])
    }

    /// The value as a number that fits `T`.
    pub fn number<T: FromStr>(&self) -> Result<T> {
        self.text().parse().map_err(|_| self.invalid(format_args!("`{}` is not a whole number in range", self.text())))
    }

    /// The value as a number of milliseconds.
    pub fn millis(&self) -> Result<Duration> {
        self.number().map(Duration::from_millis)
    }

    /// The choice that the value names. Letter case, underscores and a Java package in front do not matter.
    pub fn one_of<T: Clone>(&self, choices: &[(&str, T)]) -> Result<T> {
        let plain = |name: &str| name.replace('_', "").to_lowercase();
        let wanted = plain(self.text().rsplit('.').next().unwrap_or_default());
        choices.iter().find(|(name, _)| plain(name) == wanted).map(|(_, choice)| choice.clone()).ok_or_else(|| {
            let names: Vec<_> = choices.iter().map(|(name, _)| *name).collect();
            self.invalid(format_args!("`{}` is not one of {}", self.text(), names.join(", ")))
        })
    }

    /// An error about this setting, which names its key but not its value.
    pub fn invalid(&self, why: impl fmt::Display) -> Error {
        Error::invalid(format_args!("setting `{}`: {why}", self.key))
    }
}

impl<K: Into<String>, V: Into<String>> Extend<(K, V)> for Properties {
    fn extend<I: IntoIterator<Item = (K, V)>>(&mut self, pairs: I) {
        pairs.into_iter().for_each(|(key, value)| self.set(key, value));
    }
}

impl<K: Into<String>, V: Into<String>> FromIterator<(K, V)> for Properties {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(pairs: I) -> Self {
        let mut properties = Self::default();
        properties.extend(pairs);
        properties
    }
}

impl IntoIterator for Properties {
    type Item = (String, String);
    type IntoIter = std::collections::btree_map::IntoIter<String, String>;

    fn into_iter(self) -> Self::IntoIter {
        self.values.into_iter()
    }
}

impl fmt::Debug for Properties {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.values.keys()).finish()
    }
}

impl fmt::Debug for Property {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Property").field("key", &self.key).finish_non_exhaustive()
    }
}
