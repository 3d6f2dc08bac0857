//! Confluent's `schema-registry.properties`, as far as a single node can honour it.

use std::collections::BTreeMap;
use std::net::{SocketAddr, ToSocketAddrs};

use crate::{Error, Options, Storage};

const KEY_REGISTRY: &str = "io.confluent.dekregistry.DekRegistryResourceExtension";

/// Keys under these prefixes are there to protect the registry, so ignoring one would leave it open.
const SECURITY_PREFIXES: [&str; 8] = [
    "authentication.",
    "confluent.metadata.",
    "confluent.schema.registry.",
    "listener.",
    "metadata.encoder.",
    "oauthbearer.",
    "rest.servlet.",
    "ssl.",
];

impl Options {
    /// Applies the keys of Confluent's `schema-registry.properties`, and returns those that have no effect here.
    ///
    /// # Errors
    ///
    /// Lists every key that has an invalid value, or that asks for Kafka storage or for security that this server
    /// lacks. The values of those last two kinds are never quoted.
    pub fn apply_properties<K, V>(&mut self, pairs: impl IntoIterator<Item = (K, V)>) -> Result<Vec<String>, Error>
    where
        K: Into<String>,
        V: Into<String>,
    {
        let mut pairs: BTreeMap<String, String> = pairs.into_iter().map(|(k, v)| (k.into(), v.into())).collect();
        pairs.retain(|_, value| !value.trim().is_empty());
        if let Some(level) = pairs.remove("avro.compatibility.level") {
            pairs.insert("schema.compatibility.level".to_owned(), level);
        }
        let (mut ignored, mut faults) = (Vec::new(), Vec::new());
        for (key, value) in pairs {
            match self.apply_property(&key, value.trim()) {
                Ok(true) => {}
                Ok(false) => ignored.push(key),
                Err(fault) => faults.push(format!("{key}: {fault}")),
            }
        }
        if faults.is_empty() { Ok(ignored) } else { Err(Error::Properties(faults)) }
    }

    /// Returns whether the key has an effect.
    fn apply_property(&mut self, key: &str, value: &str) -> Result<bool, String> {
        let settings = &mut self.settings;
        match key {
            "listeners" => self.listen = listener(value)?,
            "tenon.data.dir" => self.storage = Storage::Folder(value.into()),
            "schema.compatibility.level" => settings.level = value.parse().map_err(|error| format!("{error}"))?,
            "schema.validate.fields" => settings.validate_fields = boolean(value)?,
            "schema.validate.new.schemas" => settings.validate_new_schemas = boolean(value)?,
            "mode.mutability" => settings.modes_are_mutable = boolean(value)?,
            "schema.registry.group.id" => settings.group_id = value.to_owned(),
            "size.limit.filter.enabled" => return boolean(value),
            "size.limit.filter.max.request.body.size" => settings.max_body_bytes = count(value)?,
            "schema.search.default.limit" => settings.schema_pages.default = count(value)?,
            "schema.search.max.limit" => settings.schema_pages.max = count(value)?,
            "subject.search.default.limit" => settings.subject_pages.default = count(value)?,
            "subject.search.max.limit" => settings.subject_pages.max = count(value)?,
            "subject.version.search.default.limit" => settings.version_pages.default = count(value)?,
            "subject.version.search.max.limit" => settings.version_pages.max = count(value)?,
            "context.search.default.limit" => settings.context_pages.default = count(value)?,
            "context.search.max.limit" => settings.context_pages.max = count(value)?,
            "kafkastore.bootstrap.servers" | "kafkastore.connection.url" => {
                return Err("this server keeps its log in a folder, and would not see the schemas in Kafka; \
                    remove the key to start with a registry of its own"
                    .to_owned());
            }
            _ if asks_for_security(key, value) => {
                return Err("this server has no TLS, authentication, authorization or encryption at rest; \
                    provide them in front of it, then remove the key"
                    .to_owned());
            }
            _ => return Ok(false),
        }
        Ok(true)
    }
}

fn asks_for_security(key: &str, value: &str) -> bool {
    // Confluent also reads each key with this prefix.
    let key = key.strip_prefix("schema.registry.").unwrap_or(key);
    if key == "resource.extension.class" {
        return value.split(',').any(|class| class.trim() != KEY_REGISTRY);
    }
    let switched_off = ["none", "false"].iter().any(|off| value.eq_ignore_ascii_case(off));
    !switched_off && SECURITY_PREFIXES.iter().any(|prefix| key.starts_with(prefix))
}

fn listener(value: &str) -> Result<SocketAddr, String> {
    let address = value
        .strip_prefix("http://")
        .filter(|address| !address.contains(','))
        .ok_or("this server has one listener and no TLS; give a single http://HOST:PORT")?;
    let mut found = address.trim_end_matches('/').to_socket_addrs().map_err(|error| format!("`{value}`: {error}"))?;
    found.next().ok_or_else(|| format!("`{value}` has no address"))
}

fn boolean(value: &str) -> Result<bool, String> {
    value.to_ascii_lowercase().parse().map_err(|_| format!("`{value}` is neither true nor false"))
}

fn count(value: &str) -> Result<usize, String> {
    value.parse().ok().filter(|count| *count > 0).ok_or_else(|| format!("`{value}` is not a positive whole number"))
}
