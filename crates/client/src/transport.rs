//! Sends a request until some server answers it: TLS, failover and retries.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use percent_encoding::percent_decode_str;
use reqwest::header::{ACCEPT, AUTHORIZATION, CONTENT_TYPE, HeaderMap, HeaderName, HeaderValue, RETRY_AFTER};
use reqwest::{Certificate, Identity, Proxy, Response, StatusCode, Url};
use tenon_schema::registry::MEDIA_TYPE;

use crate::auth::{self, Credentials};
use crate::error::causes;
use crate::request::Request;
use crate::{Auth, ClientConfig, Error, Pem, Result};

/// Room for the largest schema that a registry takes, even if every byte of it needs escaping.
const MAX_RESPONSE_BYTES: usize = 64 << 20;

pub(crate) struct Transport {
    http: reqwest::Client,
    headers: HeaderMap,
    credentials: Credentials,
    servers: Vec<Server>,
    /// The server that answered last, which is asked first.
    preferred: AtomicUsize,
    max_retries: u32,
    retry_wait: Duration,
    max_retry_wait: Duration,
}

struct Server {
    /// The URL without credentials or a final slash.
    base: String,
    credentials: Option<HeaderValue>,
}

impl Transport {
    pub(crate) fn new(config: &ClientConfig) -> Result<Self> {
        let urls = config.url.expose().split(',').map(str::trim).filter(|url| !url.is_empty());
        let servers: Vec<_> =
            urls.map(Server::parse).collect::<Result<_>>().map_err(|error| error.during("the registry's URL"))?;
        if servers.is_empty() {
            return Err(Error::invalid("the registry's URL is empty"));
        }
        if !matches!(config.auth, Auth::None) && servers.iter().any(|server| server.credentials.is_some()) {
            return Err(Error::invalid("credentials are given both in the registry's URL and as settings; keep one"));
        }
        let mut headers = HeaderMap::new();
        headers.insert(ACCEPT, HeaderValue::from_static("application/vnd.schemaregistry.v1+json, application/json"));
        headers.insert("confluent-accept-unknown-properties", HeaderValue::from_static("true"));
        for (name, value) in &config.headers {
            let invalid = |error: Error| error.during(format_args!("the header `{name}`"));
            let name = HeaderName::try_from(name).map_err(Error::invalid).map_err(invalid)?;
            headers.insert(name, auth::sensitive(value.expose()).map_err(invalid)?);
        }
        let uses_tls = servers.iter().any(|server| server.base.starts_with("https:"));
        Ok(Self {
            http: http_client(config, if uses_tls { Trust::Configured } else { Trust::Nobody })?,
            headers,
            credentials: Credentials::new(&config.auth, || http_client(config, Trust::AlsoPlatform))?,
            servers,
            preferred: AtomicUsize::new(0),
            max_retries: config.max_retries,
            retry_wait: config.retry_wait,
            max_retry_wait: config.max_retry_wait,
        })
    }

    pub(crate) fn urls(&self) -> Vec<&str> {
        self.servers.iter().map(|server| server.base.as_str()).collect()
    }

    /// Tries every server before waiting, so that one dead server costs no back-off.
    pub(crate) async fn send(&self, request: &Request, check: fn(&str) -> Result<(), String>) -> Result<String> {
        let mut retries = 0;
        loop {
            let first = self.preferred.load(Ordering::Relaxed);
            let mut asked_wait = Duration::ZERO;
            for turn in 0..self.servers.len() {
                let index = (first + turn) % self.servers.len();
                let server = &self.servers[index];
                let outcome = self
                    .attempt(server, request, &mut asked_wait)
                    .await
                    .and_then(|body| check(&body).map(|()| body).map_err(not_a_registry))
                    .map_err(|error| {
                        error.during(format_args!("{} {}{}", request.method, server.base, request.target))
                    });
                match outcome {
                    Err(error) if error.is_retriable() => {
                        if retries == self.max_retries && turn + 1 == self.servers.len() {
                            return Err(error);
                        }
                        tracing::debug!(%error, "retrying a schema registry request");
                    }
                    outcome => {
                        self.preferred.store(index, Ordering::Relaxed);
                        return outcome;
                    }
                }
            }
            let ceiling = self.retry_wait.saturating_mul(2u32.saturating_pow(retries)).min(self.max_retry_wait);
            tokio::time::sleep(ceiling.mul_f64(fastrand::f64()).max(asked_wait.min(self.max_retry_wait))).await;
            retries += 1;
        }
    }

    async fn attempt(&self, server: &Server, request: &Request, asked_wait: &mut Duration) -> Result<String> {
        let token = self.credentials.header().await?;
        let mut response = self.exchange(server, request, token.clone()).await?;
        if response.status() == StatusCode::UNAUTHORIZED && self.credentials.discard(token.as_ref()).await {
            response = self.exchange(server, request, self.credentials.header().await?).await?;
        }
        let status = response.status();
        if let Some(seconds) = response.headers().get(RETRY_AFTER).and_then(|value| value.to_str().ok()?.parse().ok()) {
            *asked_wait = Duration::from_secs(seconds);
        }
        let body = read_body(response).await?;
        match request.if_missing {
            _ if status.is_success() => String::from_utf8(body).map_err(|_| not_a_registry("it is not UTF-8".into())),
            Some(substitute) if status == StatusCode::NOT_FOUND => Ok(substitute.to_owned()),
            _ => Err(Error::refused(status, &body)),
        }
    }

    async fn exchange(&self, server: &Server, request: &Request, token: Option<HeaderValue>) -> Result<Response> {
        let url = format!("{}{}", server.base, request.target);
        let mut http = self.http.request(request.method.clone(), url).headers(self.headers.clone());
        // Credentials in one URL serve the others too, as they do in Confluent's clients.
        let in_url = || [server].into_iter().chain(&self.servers).find_map(|server| server.credentials.clone());
        if let Some(credentials) = token.or_else(in_url) {
            http = http.header(AUTHORIZATION, credentials);
        }
        if let Some(body) = &request.body {
            http = http.header(CONTENT_TYPE, MEDIA_TYPE).body(body.clone());
        }
        http.send().await.map_err(Error::unreachable)
    }
}

impl Server {
    fn parse(text: &str) -> Result<Self> {
        let url = parse_url(text)?;
        // These are also what an unescaped password leaves behind, and errors would then print it.
        if url.query().is_some() || url.fragment().is_some() || url.path().contains('@') {
            return Err(Error::invalid("it cannot have `?`, `#` or a second `@`; percent-encode them in a password"));
        }
        let decode = |part| percent_decode_str(part).collect::<Vec<_>>();
        let credentials = (!url.username().is_empty() || url.password().is_some())
            .then(|| auth::basic(&decode(url.username()), &decode(url.password().unwrap_or_default())));
        let base = format!("{}{}", url.origin().ascii_serialization(), url.path().trim_end_matches('/'));
        Ok(Self { base, credentials: credentials.transpose()? })
    }
}

/// The error does not repeat the URL, which may hold a password.
pub(crate) fn parse_url(text: &str) -> Result<Url> {
    const EXPECTED: &str = "expected `http://host:port` or `https://host:port`";
    match Url::parse(text) {
        Ok(url) if matches!(url.scheme(), "http" | "https") => Ok(url),
        Ok(_) => Err(Error::invalid(EXPECTED)),
        Err(error) => Err(Error::invalid(format_args!("{error}; {EXPECTED}"))),
    }
}

pub(crate) async fn read_body(mut response: Response) -> Result<Vec<u8>> {
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await.map_err(Error::unreachable)? {
        if body.len() + chunk.len() > MAX_RESPONSE_BYTES {
            return Err(Error::invalid(format_args!("the answer is over {} MiB", MAX_RESPONSE_BYTES >> 20)));
        }
        body.extend_from_slice(&chunk);
    }
    Ok(body)
}

fn not_a_registry(why: String) -> Error {
    Error::invalid(format_args!("the answer is not a schema registry's ({why}); check the URL and its base path"))
}

enum Trust {
    /// For plain HTTP, which must also work on a machine that has no root certificates.
    Nobody,
    /// The configured authorities, or else the platform's.
    Configured,
    /// Both, since a registry with a private authority often has a public token issuer.
    AlsoPlatform,
}

fn http_client(config: &ClientConfig, trust: Trust) -> Result<reqwest::Client> {
    let unusable = |what, error: reqwest::Error| Error::invalid(format_args!("{what}: {}", causes(&error)));
    let mut builder = reqwest::Client::builder()
        .tls_backend_rustls()
        .user_agent(concat!("tenon/", env!("CARGO_PKG_VERSION")))
        .connect_timeout(config.connect_timeout)
        .timeout(config.request_timeout)
        // Following one could turn a POST into a GET, and would take secret headers to another host.
        .redirect(reqwest::redirect::Policy::none());
    let authorities = config.tls.authorities.as_ref().map(|pem| match Certificate::from_pem_bundle(&read_pem(pem)?) {
        Ok(certificates) if !certificates.is_empty() => Ok(certificates),
        _ => Err(Error::invalid("the registry's certificate authorities hold no PEM certificate")),
    });
    builder = match (trust, authorities.transpose()?) {
        (Trust::Nobody, _) => builder.tls_certs_only([]),
        (Trust::Configured, Some(authorities)) => builder.tls_certs_only(authorities),
        (_, authorities) => builder.tls_certs_merge(authorities.unwrap_or_default()),
    };
    if !config.tls.identity.is_empty() {
        let pem = config.tls.identity.iter().map(read_pem).collect::<Result<Vec<_>>>()?.join(&b'\n');
        builder = builder.identity(Identity::from_pem(&pem).map_err(|_| {
            Error::invalid("the client's TLS identity needs a certificate and an unencrypted private key, both in PEM")
        })?);
    }
    if let Some(proxy) = &config.proxy {
        let url = parse_url(proxy.expose()).map_err(|error| error.during("the proxy's URL"))?;
        builder = builder.proxy(Proxy::all(url).map_err(|error| unusable("the proxy's URL", error.without_url()))?);
    }
    builder.build().map_err(|error| unusable("cannot set up TLS", error))
}

fn read_pem(pem: &Pem) -> Result<Vec<u8>> {
    let bytes = match pem {
        Pem::Text(text) => text.expose().into(),
        Pem::File(path) => std::fs::read(path)
            .map_err(|error| Error::invalid(format_args!("cannot read {}: {error}", path.display())))?,
    };
    Ok(encoding_rs::UTF_8.decode(&bytes).0.as_bytes().to_vec())
}
