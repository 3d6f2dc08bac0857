//! What a handler gives back.

use bytes::Bytes;
use hyper::StatusCode;
use serde::Serialize;

use crate::decide::Decision;
use crate::record::json;
use crate::refusal::{Refusal, Result};
use crate::state::State;
use crate::store::Decide;

pub(crate) enum Outcome {
    Reply(Reply),
    /// A reply that the same request will get again for as long as its subject's stamp stays the same.
    Repeatable(Reply),
    /// A change for the writer to decide against the newest state.
    Write(Decide<Reply>),
}

#[derive(Clone)]
pub(crate) struct Reply {
    pub(crate) status: StatusCode,
    /// `None` for the JSON type that the client accepts.
    pub(crate) media_type: Option<&'static str>,
    pub(crate) body: Bytes,
}

impl Outcome {
    pub(crate) fn json(value: &impl Serialize) -> Result<Self> {
        Ok(Self::Reply(Reply::json(value)))
    }

    pub(crate) fn write(decide: impl FnOnce(&State) -> Result<Decision<Reply>> + Send + 'static) -> Result<Self> {
        Ok(Self::Write(Box::new(decide)))
    }

    pub(super) fn into_reply(self) -> Result<Reply> {
        match self {
            Self::Reply(reply) | Self::Repeatable(reply) => Ok(reply),
            Self::Write(_) => unreachable!("no route that writes is marked quick"),
        }
    }
}

impl Reply {
    pub(crate) fn json(value: &impl Serialize) -> Self {
        json(value).into()
    }

    pub(crate) fn no_content() -> Self {
        Self::from(String::new()).with_status(StatusCode::NO_CONTENT)
    }

    pub(crate) fn with_status(self, status: StatusCode) -> Self {
        Self { status, ..self }
    }
}

impl From<String> for Reply {
    fn from(body: String) -> Self {
        Self { status: StatusCode::OK, media_type: None, body: body.into() }
    }
}

impl From<Refusal> for Reply {
    fn from(Refusal(body): Refusal) -> Self {
        let status = StatusCode::from_u16(body.error_code.status());
        Self::json(&body).with_status(status.unwrap_or(StatusCode::INTERNAL_SERVER_ERROR))
    }
}
