//! The client's settings as typed values.

use std::fmt;
use std::path::PathBuf;
use std::time::Duration;

/// How to reach a registry. Start from [`new`](Self::new) or [`from_properties`](Self::from_properties).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ClientConfig {
    /// One or more base URLs of the same registry, separated by commas. Each may have a path and `user:password@`.
    pub url: Secret,
    /// The credentials to send.
    pub auth: Auth,
    /// Whom to trust, and the client's own certificate.
    pub tls: Tls,
    /// Extra headers for every request.
    pub headers: Vec<(String, Secret)>,
    /// The URL of an HTTP proxy. Without one, `HTTP_PROXY`, `HTTPS_PROXY` and `NO_PROXY` apply.
    pub proxy: Option<Secret>,
    /// The longest wait for a connection. 10 s by default.
    pub connect_timeout: Duration,
    /// The longest time for one attempt, from connecting to the last byte. 30 s by default.
    pub request_timeout: Duration,
    /// How many more times to go through the URLs after all have failed. 3 by default.
    pub max_retries: u32,
    /// The longest wait before the first retry, doubled for each later one. 1 s by default.
    pub retry_wait: Duration,
    /// The longest wait before any retry. 20 s by default.
    pub max_retry_wait: Duration,
    /// How many answers to keep in memory. 1000 by default.
    pub cache_capacity: usize,
    /// How long to trust an answer about a subject's latest version. 60 s by default; `None` is for ever.
    pub latest_ttl: Option<Duration>,
    /// How long to remember that something was not found. 1 s by default.
    pub missing_ttl: Duration,
    /// A folder that keeps answers across restarts, for use when the registry is down.
    pub cache_dir: Option<PathBuf>,
}

/// The credentials that a client sends.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub enum Auth {
    /// None, unless the URL has `user:password@`.
    #[default]
    None,
    /// HTTP basic authentication, which is also how a Confluent Cloud API key and secret are sent.
    Basic {
        /// The user's name.
        user: String,
        /// The password.
        password: Secret,
    },
    /// A fixed bearer token.
    Bearer(Secret),
    /// Bearer tokens from an OAuth 2 server, renewed as they expire.
    OAuth(OAuth),
}

/// The OAuth 2 client-credentials grant.
#[derive(Clone, Debug)]
pub struct OAuth {
    /// The token endpoint.
    pub token_url: Secret,
    /// The client's ID.
    pub client_id: String,
    /// The client's secret.
    pub client_secret: Secret,
    /// The scopes to ask for, separated by spaces.
    pub scope: Option<String>,
}

/// TLS settings. The server's certificate and host name are always verified.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Tls {
    /// The certificate authorities to trust instead of the platform's.
    pub authorities: Option<Pem>,
    /// For mutual TLS, the client's certificate chain and unencrypted private key, in one or more parts.
    pub identity: Vec<Pem>,
}

/// Certificates or keys in PEM form.
#[derive(Clone, Debug)]
pub enum Pem {
    /// A file, read when the client is made.
    File(PathBuf),
    /// The text itself.
    Text(Secret),
}

/// Text that `Debug` does not show.
#[derive(Clone, PartialEq, Eq)]
pub struct Secret(String);

impl ClientConfig {
    /// The defaults, for the registry at `url`.
    pub fn new(url: impl Into<Secret>) -> Self {
        Self {
            url: url.into(),
            auth: Auth::None,
            tls: Tls::default(),
            headers: Vec::new(),
            proxy: None,
            connect_timeout: Duration::from_secs(10),
            request_timeout: Duration::from_secs(30),
            max_retries: 3,
            retry_wait: Duration::from_secs(1),
            max_retry_wait: Duration::from_secs(20),
            cache_capacity: 1000,
            latest_ttl: Some(Duration::from_secs(60)),
            missing_ttl: Duration::from_secs(1),
            cache_dir: None,
        }
    }
}

impl Secret {
    /// The text.
    pub fn expose(&self) -> &str {
        &self.0
    }
}

impl<T: Into<String>> From<T> for Secret {
    fn from(text: T) -> Self {
        Self(text.into())
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("<hidden>")
    }
}
