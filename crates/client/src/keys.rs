//! The client's settings under the keys that Confluent's Java and .NET clients use.

use std::time::Duration;

use crate::{Auth, ClientConfig, OAuth, Pem, Properties, Property, Result, Tls};

const PREFIX: &str = "schema.registry.";

impl ClientConfig {
    /// Claims the client's keys from `properties`. Gives `None` if there is no `schema.registry.url`.
    pub fn from_properties(properties: &mut Properties) -> Result<Option<Self>> {
        let mut keys = Keys(properties);
        let url = keys.prefixed(&["url"])?;
        let mut config = Self::new(url.as_ref().map_or("", Property::text));
        config.auth = keys.auth()?;
        config.tls = keys.tls()?;
        config.headers = keys.headers()?;
        keys.connection(&mut config)?;
        keys.caching(&mut config)?;
        Ok(url.map(|_| config))
    }
}

struct Keys<'a>(&'a mut Properties);

impl Keys<'_> {
    /// A key that needs the prefix, because without it the key is Kafka's own.
    fn prefixed(&mut self, names: &[&str]) -> Result<Option<Property>> {
        self.0.claim(names.iter().map(|name| format!("{PREFIX}{name}")))
    }

    /// A key that may have the prefix.
    fn any(&mut self, names: &[&str]) -> Result<Option<Property>> {
        self.0.claim(names.iter().flat_map(|name| [format!("{PREFIX}{name}"), (*name).to_owned()]))
    }

    fn connection(&mut self, config: &mut ClientConfig) -> Result<()> {
        let timeout = |property: Property| match property.millis()? {
            Duration::ZERO => Err(property.invalid("a timeout must be at least 1 ms")),
            timeout => Ok(timeout),
        };
        if let Some(property) = self.any(&["http.connect.timeout.ms"])? {
            config.connect_timeout = timeout(property)?;
        }
        let read_timeouts =
            ["schema.registry.request.timeout.ms", "schema.registry.http.read.timeout.ms", "http.read.timeout.ms"];
        if let Some(property) = self.0.claim(read_timeouts)? {
            config.request_timeout = timeout(property)?;
        }
        if let Some(property) = self.any(&["max.retries"])? {
            config.max_retries = property.number()?;
        }
        if let Some(property) = self.any(&["retries.wait.ms"])? {
            config.retry_wait = property.millis()?;
        }
        if let Some(property) = self.any(&["retries.max.wait.ms"])? {
            config.max_retry_wait = property.millis()?;
        }
        match (self.any(&["proxy.host"])?, self.any(&["proxy.port"])?) {
            (Some(host), Some(port)) => {
                config.proxy = Some(format!("http://{}:{}", host.text(), port.number::<u16>()?).into());
            }
            (Some(host), None) => return Err(host.invalid("`proxy.port` is needed too")),
            (None, _) => {}
        }
        Ok(())
    }

    fn caching(&mut self, config: &mut ClientConfig) -> Result<()> {
        if let Some(property) = self.any(&["max.cached.schemas", "max.schemas.per.subject"])? {
            config.cache_capacity = property.number()?;
        }
        if let Some(property) = self.any(&["latest.cache.ttl.sec", "latest.cache.ttl.secs"])? {
            config.latest_ttl = u64::try_from(property.number::<i64>()?).ok().map(Duration::from_secs);
        }
        // Java has a time for each kind of miss, where this client has one: the shortest keeps every promise.
        let mut missing = Vec::new();
        for kind in ["id", "version", "schema"] {
            if let Some(property) = self.any(&[&format!("missing.{kind}.cache.ttl.sec")])? {
                missing.push(Duration::from_secs(property.number()?));
            }
        }
        config.missing_ttl = missing.into_iter().min().unwrap_or(config.missing_ttl);
        config.cache_dir = self.prefixed(&["cache.dir"])?.map(|property| property.text().into());
        Ok(())
    }

    fn auth(&mut self) -> Result<Auth> {
        match (self.basic()?, self.bearer()?) {
            (Some((basic, _)), Some((bearer, _))) => {
                Err(basic.invalid(format_args!("`{}` is set too; use basic or bearer credentials", bearer.key())))
            }
            (basic, bearer) => Ok(basic.or(bearer).map(|(_, auth)| auth).unwrap_or_default()),
        }
    }

    fn basic(&mut self) -> Result<Option<(Property, Auth)>> {
        let user_info = self.any(&["basic.auth.user.info"])?;
        if let Some(source) = self.any(&["basic.auth.credentials.source"])? {
            match source.one_of(&["USER_INFO", "URL", "SASL_INHERIT"].map(|name| (name, name)))? {
                "USER_INFO" if user_info.is_none() => return Err(source.invalid("`basic.auth.user.info` is not set")),
                "USER_INFO" => {}
                "URL" => return Ok(None),
                _ => {
                    let Some((user, password)) = self.0.peek("sasl.username").zip(self.0.peek("sasl.password")) else {
                        return Err(source.invalid("`sasl.username` and `sasl.password` are not set"));
                    };
                    return Ok(Some((source, Auth::Basic { user: user.into(), password: password.into() })));
                }
            }
        }
        let Some(user_info) = user_info else { return Ok(None) };
        let (user, password) =
            user_info.text().split_once(':').ok_or_else(|| user_info.invalid("expected `user:password`"))?;
        let auth = Auth::Basic { user: user.into(), password: password.into() };
        Ok(Some((user_info, auth)))
    }

    fn bearer(&mut self) -> Result<Option<(Property, Auth)>> {
        let source = self.any(&["bearer.auth.credentials.source"])?;
        let token = self.any(&["bearer.auth.token"])?;
        let endpoint = self.any(&["bearer.auth.issuer.endpoint.url", "bearer.auth.token.endpoint.url"])?;
        let id = self.any(&["bearer.auth.client.id"])?;
        let secret = self.any(&["bearer.auth.client.secret"])?;
        let scope = self.any(&["bearer.auth.scope"])?;
        let Some(cause) = [&source, &endpoint, &id, &secret, &token].into_iter().flatten().next().cloned() else {
            return Ok(None);
        };
        let uses_oauth = match source {
            Some(source) => source.one_of(&[("STATIC_TOKEN", false), ("OAUTHBEARER", true)])?,
            None => endpoint.is_some() || token.is_none(),
        };
        let needed = |property: Option<Property>, name| {
            let property = property.ok_or_else(|| cause.invalid(format_args!("`bearer.auth.{name}` is needed too")))?;
            Ok(property.text().to_owned())
        };
        let auth = if uses_oauth {
            Auth::OAuth(OAuth {
                token_url: needed(endpoint, "issuer.endpoint.url")?.into(),
                client_id: needed(id, "client.id")?,
                client_secret: needed(secret, "client.secret")?.into(),
                scope: scope.map(|scope| scope.text().to_owned()),
            })
        } else {
            Auth::Bearer(needed(token, "token")?.into())
        };
        Ok(Some((cause, auth)))
    }

    fn headers(&mut self) -> Result<Vec<(String, crate::Secret)>> {
        let mut headers = Vec::new();
        for prefix in ["request.header.", "schema.registry.request.header."] {
            for property in self.0.claim_prefix(prefix) {
                headers.push((property.key()[prefix.len()..].to_owned(), property.text().into()));
            }
        }
        for (key, header) in [
            ("bearer.auth.logical.cluster", "target-sr-cluster"),
            ("bearer.auth.identity.pool.id", "Confluent-Identity-Pool-Id"),
        ] {
            headers.extend(self.any(&[key])?.map(|property| (header.to_owned(), property.text().into())));
        }
        Ok(headers)
    }

    fn tls(&mut self) -> Result<Tls> {
        const CONVERT: &str = "only unencrypted PEM is read; convert the store with `openssl pkcs12 -noenc`";
        for name in ["ssl.truststore.type", "ssl.keystore.type"] {
            if let Some(kind) = self.prefixed(&[name])?.filter(|kind| !kind.text().eq_ignore_ascii_case("PEM")) {
                return Err(kind.invalid(CONVERT));
            }
        }
        for name in ["ssl.truststore.password", "ssl.keystore.password", "ssl.key.password"] {
            if let Some(password) = self.prefixed(&[name])? {
                return Err(password.invalid(CONVERT));
            }
        }
        if let Some(verify) = self.prefixed(&["enable.ssl.certificate.verification"])?
            && !verify.flag()?
        {
            return Err(verify.invalid("certificates are always verified; set `schema.registry.ssl.ca.location`"));
        }
        if let Some(algorithm) = self.prefixed(&["ssl.endpoint.identification.algorithm"])? {
            algorithm.one_of(&[("https", ())])?;
        }

        let file = |property: Property| Pem::File(property.text().into());
        let text = |property: Property| Pem::Text(property.text().into());
        let authority_file = self.prefixed(&["ssl.ca.location", "ssl.truststore.location"])?.map(file);
        let authority_text = self.prefixed(&["ssl.truststore.certificates"])?.map(text);
        let mut identity = Vec::new();
        for name in ["ssl.keystore.location", "ssl.certificate.location", "ssl.key.location"] {
            identity.extend(self.prefixed(&[name])?.map(file));
        }
        for name in ["ssl.keystore.certificate.chain", "ssl.keystore.key"] {
            identity.extend(self.prefixed(&[name])?.map(text));
        }
        Ok(Tls { authorities: authority_text.or(authority_file), identity })
    }
}
