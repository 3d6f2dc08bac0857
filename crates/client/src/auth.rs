//! The `Authorization` header.

use std::time::Duration;

use base64::Engine;
use percent_encoding::utf8_percent_encode;
use reqwest::Url;
use reqwest::header::{AUTHORIZATION, CONTENT_TYPE, HeaderValue};
use serde::Deserialize;
use tokio::sync::Mutex;
use tokio::time::Instant;

use crate::request::RESERVED;
use crate::transport::{parse_url, read_body};
use crate::{Auth, Error, OAuth, Result};

/// For a token whose issuer does not say how long it lasts. A 401 renews it sooner.
const ASSUMED_TOKEN_LIFE: Duration = Duration::from_secs(300);

pub(crate) enum Credentials {
    Fixed(Option<HeaderValue>),
    Issued(Box<Issuer>),
}

pub(crate) struct Issuer {
    http: reqwest::Client,
    url: Url,
    client: HeaderValue,
    form: String,
    /// Held while a token is fetched, so that concurrent requests share one fetch.
    token: Mutex<Option<Token>>,
}

struct Token {
    header: HeaderValue,
    issued: Instant,
    life: Duration,
}

impl Credentials {
    pub(crate) fn new(auth: &Auth, issuer_http: impl FnOnce() -> Result<reqwest::Client>) -> Result<Self> {
        Ok(match auth {
            Auth::None => Self::Fixed(None),
            Auth::Basic { user, password } => Self::Fixed(Some(basic(user.as_bytes(), password.expose().as_bytes())?)),
            Auth::Bearer(token) => Self::Fixed(Some(bearer(token.expose())?)),
            Auth::OAuth(oauth) => Self::Issued(Box::new(Issuer::new(oauth, issuer_http()?)?)),
        })
    }

    pub(crate) async fn header(&self) -> Result<Option<HeaderValue>> {
        match self {
            Self::Fixed(header) => Ok(header.clone()),
            Self::Issued(issuer) => issuer.header().await.map(Some),
        }
    }

    /// Forgets a token that the registry refused, and says whether another can be had.
    pub(crate) async fn discard(&self, refused: Option<&HeaderValue>) -> bool {
        let Self::Issued(issuer) = self else { return false };
        issuer.token.lock().await.take_if(|token| Some(&token.header) == refused);
        true
    }
}

impl Issuer {
    fn new(oauth: &OAuth, http: reqwest::Client) -> Result<Self> {
        let encode = |text| utf8_percent_encode(text, RESERVED).to_string();
        let scope = oauth.scope.as_deref().map(|scope| format!("&scope={}", encode(scope))).unwrap_or_default();
        Ok(Self {
            http,
            url: parse_url(oauth.token_url.expose()).map_err(|error| error.during("the OAuth token URL"))?,
            // RFC 6749, section 2.3.1: both parts are form-encoded first.
            client: basic(encode(&oauth.client_id).as_bytes(), encode(oauth.client_secret.expose()).as_bytes())?,
            form: format!("grant_type=client_credentials{scope}"),
            token: Mutex::new(None),
        })
    }

    async fn header(&self) -> Result<HeaderValue> {
        let mut current = self.token.lock().await;
        let within = |token: &Token, share| token.issued.elapsed() < token.life.mul_f64(share);
        if let Some(token) = current.as_ref().filter(|token| within(token, 0.8)) {
            return Ok(token.header.clone());
        }
        match self.fetch().await {
            Ok(token) => Ok(current.insert(token).header.clone()),
            Err(error) => match current.as_ref().filter(|token| within(token, 1.0)) {
                Some(token) => Ok(token.header.clone()),
                None => {
                    let origin = self.url.origin().ascii_serialization();
                    Err(error.during(format_args!("cannot get an OAuth token from {origin}")))
                }
            },
        }
    }

    async fn fetch(&self) -> Result<Token> {
        #[derive(Deserialize)]
        struct Grant {
            access_token: String,
            /// A number, which some issuers put in quotes.
            #[serde(default)]
            expires_in: serde_json::Value,
        }

        let issued = Instant::now();
        let request = self.http.post(self.url.clone()).header(AUTHORIZATION, &self.client);
        let request = request.header(CONTENT_TYPE, "application/x-www-form-urlencoded").body(self.form.clone());
        let response = request.send().await.map_err(Error::unreachable)?;
        if !response.status().is_success() {
            return Err(Error::refused(response.status(), &[]));
        }
        let grant: Grant = serde_json::from_slice(&read_body(response).await?)
            .map_err(|_| Error::invalid("the answer has no `access_token`"))?;
        let seconds = grant.expires_in.to_string().trim_matches('"').parse::<u32>();
        let life = seconds.map_or(ASSUMED_TOKEN_LIFE, |seconds| Duration::from_secs(seconds.into()));
        Ok(Token { header: bearer(&grant.access_token)?, issued, life })
    }
}

pub(crate) fn basic(user: &[u8], password: &[u8]) -> Result<HeaderValue> {
    let encoded = base64::engine::general_purpose::STANDARD.encode([user, b":", password].concat());
    sensitive(&format!("Basic {encoded}"))
}

fn bearer(token: &str) -> Result<HeaderValue> {
    sensitive(&format!("Bearer {}", token.trim())).map_err(|error| error.during("the bearer token"))
}

pub(crate) fn sensitive(text: &str) -> Result<HeaderValue> {
    let mut value = HeaderValue::from_str(text).map_err(|_| Error::invalid("a header cannot hold a line break"))?;
    value.set_sensitive(true);
    Ok(value)
}
