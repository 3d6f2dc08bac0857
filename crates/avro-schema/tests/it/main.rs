//! Tests of the public API.

mod json;
mod parse;
mod print;
