//! The few protobuf messages of iTerm2's API that Dotbar needs, with only the fields that it uses.
//!
//! The protocol tells a missing field from a zero, so each field that is sent is `required` or `optional`.

use prost::Message;

/// The kind of tool that is a web page.
pub const WEB_PAGE: i32 = 1;
/// The kind of event that tells of the focus.
pub const FOCUS_EVENTS: i32 = 9;
/// In place of a session's id, this names the one that has the keyboard.
pub const ACTIVE_SESSION: &str = "active";

#[derive(Message)]
pub struct Request {
    #[prost(int64, required, tag = "1")]
    pub id: i64,
    #[prost(message, optional, tag = "103")]
    pub subscribe: Option<Subscribe>,
    #[prost(message, optional, tag = "104")]
    pub register: Option<Register>,
    #[prost(message, optional, tag = "115")]
    pub read_variables: Option<ReadVariables>,
    #[prost(message, optional, tag = "117")]
    pub read_focus: Option<Nothing>,
    #[prost(message, optional, tag = "132")]
    pub call: Option<Call>,
}

#[derive(Message)]
pub struct Nothing {}

#[derive(Message)]
pub struct Subscribe {
    #[prost(bool, required, tag = "2")]
    pub is_wanted: bool,
    #[prost(int32, required, tag = "3")]
    pub kind: i32,
}

#[derive(Message)]
pub struct Register {
    #[prost(string, required, tag = "1")]
    pub name: String,
    #[prost(string, required, tag = "2")]
    pub identifier: String,
    #[prost(int32, required, tag = "3")]
    pub kind: i32,
    #[prost(string, required, tag = "4")]
    pub url: String,
    #[prost(bool, required, tag = "5")]
    pub reveal: bool,
}

#[derive(Message)]
pub struct ReadVariables {
    #[prost(string, required, tag = "1")]
    pub session: String,
    #[prost(string, repeated, tag = "3")]
    pub names: Vec<String>,
}

#[derive(Message)]
pub struct Call {
    #[prost(string, required, tag = "5")]
    pub expression: String,
    #[prost(double, required, tag = "6")]
    pub timeout_seconds: f64,
    #[prost(message, required, tag = "7")]
    pub receiver: Receiver,
}

#[derive(Message)]
pub struct Receiver {
    #[prost(string, required, tag = "1")]
    pub id: String,
}

/// It answers the request with the same id, or it is an event.
#[derive(Message)]
pub struct Reply {
    #[prost(int64, optional, tag = "1")]
    pub id: Option<i64>,
    #[prost(string, optional, tag = "2")]
    pub error: Option<String>,
    #[prost(message, optional, tag = "103")]
    pub subscribed: Option<Status>,
    #[prost(message, optional, tag = "104")]
    pub registered: Option<Status>,
    #[prost(message, optional, tag = "115")]
    pub variables: Option<Variables>,
    #[prost(message, optional, tag = "117")]
    pub focus: Option<FocusEvents>,
    #[prost(message, optional, tag = "132")]
    pub called: Option<Called>,
    #[prost(message, optional, tag = "1000")]
    pub event: Option<Event>,
}

#[derive(Message)]
pub struct Status {
    /// Zero is success.
    #[prost(int32, tag = "1")]
    pub code: i32,
}

#[derive(Message)]
pub struct Variables {
    /// Each is JSON. There are none if the session has gone.
    #[prost(string, repeated, tag = "2")]
    pub values: Vec<String>,
}

#[derive(Message)]
pub struct Called {
    #[prost(message, optional, tag = "2")]
    pub success: Option<Nothing>,
}

#[derive(Message)]
pub struct Event {
    #[prost(message, optional, tag = "9")]
    pub focus: Option<FocusEvent>,
}

#[derive(Message)]
pub struct FocusEvents {
    #[prost(message, repeated, tag = "1")]
    pub events: Vec<FocusEvent>,
}

/// One that does not speak of the app is about a window, a tab or a session.
#[derive(Message)]
pub struct FocusEvent {
    #[prost(bool, optional, tag = "1")]
    pub is_app_active: Option<bool>,
}
