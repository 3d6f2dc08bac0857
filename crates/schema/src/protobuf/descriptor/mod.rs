//! The binary form of a file: `FileDescriptorProto`.
//!
//! The messages are declared here, with options left as bytes, because `prost-types` drops the extension in which
//! Confluent keeps tags and docs.

mod options;
mod read;
mod write;

use prost::Message;

pub(super) use self::options::{FIELD, MESSAGE, Place};
pub(super) use self::read::read;
pub(super) use self::write::{pool, write};

/// The values of `FieldDescriptorProto.Type` that are not scalars.
const GROUP_TYPE: i32 = 10;
const MESSAGE_TYPE: i32 = 11;
const ENUM_TYPE: i32 = 14;

#[derive(Message)]
struct FileProto {
    #[prost(string, tag = "1")]
    name: String,
    #[prost(string, tag = "2")]
    package: String,
    #[prost(string, repeated, tag = "3")]
    imports: Vec<String>,
    #[prost(message, repeated, tag = "4")]
    messages: Vec<MessageProto>,
    #[prost(message, repeated, tag = "5")]
    enums: Vec<EnumProto>,
    #[prost(message, repeated, tag = "6")]
    services: Vec<ServiceProto>,
    #[prost(message, repeated, tag = "7")]
    extensions: Vec<FieldProto>,
    #[prost(bytes = "vec", tag = "8")]
    options: Vec<u8>,
    #[prost(int32, repeated, packed = "false", tag = "10")]
    public_imports: Vec<i32>,
    #[prost(string, tag = "12")]
    syntax: String,
}

#[derive(Message)]
struct MessageProto {
    #[prost(string, tag = "1")]
    name: String,
    #[prost(message, repeated, tag = "2")]
    fields: Vec<FieldProto>,
    #[prost(message, repeated, tag = "3")]
    messages: Vec<MessageProto>,
    #[prost(message, repeated, tag = "4")]
    enums: Vec<EnumProto>,
    #[prost(message, repeated, tag = "5")]
    extension_ranges: Vec<RangeProto>,
    #[prost(message, repeated, tag = "6")]
    extensions: Vec<FieldProto>,
    #[prost(bytes = "vec", tag = "7")]
    options: Vec<u8>,
    #[prost(message, repeated, tag = "8")]
    oneofs: Vec<OneofProto>,
    #[prost(message, repeated, tag = "9")]
    reserved_ranges: Vec<RangeProto>,
    #[prost(string, repeated, tag = "10")]
    reserved_names: Vec<String>,
}

#[derive(Message)]
struct FieldProto {
    #[prost(string, tag = "1")]
    name: String,
    #[prost(string, tag = "2")]
    extendee: String,
    #[prost(int32, tag = "3")]
    number: i32,
    #[prost(int32, tag = "4")]
    label: i32,
    #[prost(int32, tag = "5")]
    type_code: i32,
    #[prost(string, tag = "6")]
    type_name: String,
    #[prost(string, optional, tag = "7")]
    default_value: Option<String>,
    #[prost(bytes = "vec", tag = "8")]
    options: Vec<u8>,
    #[prost(int32, optional, tag = "9")]
    oneof_index: Option<i32>,
    #[prost(string, optional, tag = "10")]
    json_name: Option<String>,
    #[prost(bool, tag = "17")]
    proto3_optional: bool,
}

#[derive(Message)]
struct OneofProto {
    #[prost(string, tag = "1")]
    name: String,
}

/// In a message `end` is the first number after the range, and in an enum the last one in it.
#[derive(Message)]
struct RangeProto {
    #[prost(int32, required, tag = "1")]
    start: i32,
    #[prost(int32, required, tag = "2")]
    end: i32,
    #[prost(bytes = "vec", tag = "3")]
    options: Vec<u8>,
}

#[derive(Message)]
struct EnumProto {
    #[prost(string, tag = "1")]
    name: String,
    #[prost(message, repeated, tag = "2")]
    constants: Vec<ConstantProto>,
    #[prost(bytes = "vec", tag = "3")]
    options: Vec<u8>,
    #[prost(message, repeated, tag = "4")]
    reserved_ranges: Vec<RangeProto>,
    #[prost(string, repeated, tag = "5")]
    reserved_names: Vec<String>,
}

#[derive(Message)]
struct ConstantProto {
    #[prost(string, tag = "1")]
    name: String,
    #[prost(int32, required, tag = "2")]
    number: i32,
    #[prost(bytes = "vec", tag = "3")]
    options: Vec<u8>,
}

#[derive(Message)]
struct ServiceProto {
    #[prost(string, tag = "1")]
    name: String,
    #[prost(message, repeated, tag = "2")]
    methods: Vec<MethodProto>,
    #[prost(bytes = "vec", tag = "3")]
    options: Vec<u8>,
}

#[derive(Message)]
struct MethodProto {
    #[prost(string, tag = "1")]
    name: String,
    #[prost(string, tag = "2")]
    request: String,
    #[prost(string, tag = "3")]
    response: String,
    #[prost(bytes = "vec", tag = "4")]
    options: Vec<u8>,
    #[prost(bool, tag = "5")]
    request_streams: bool,
    #[prost(bool, tag = "6")]
    response_streams: bool,
}
