//! The arguments of each tool, as `tools.json` describes them. Any other is refused, so that no
//! call does something else than it was meant to.

use std::num::NonZeroUsize;

use rmcp::model::JsonObject;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

pub fn parse<T: DeserializeOwned>(mut given: JsonObject) -> serde_json::Result<T> {
    for value in given.values_mut() {
        if let Value::Array(items) = value {
            items.retain(|item| item != "");
        }
    }
    given.retain(|_, value| !is_empty(value));
    serde_json::from_value(given.into())
}

/// Some models fill in every optional argument, with the emptiest value of its type.
fn is_empty(value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::Bool(is_set) => !is_set,
        Value::Number(number) => number.as_f64() == Some(0.0),
        Value::String(text) => text.trim().is_empty(),
        Value::Array(items) => items.iter().all(is_empty),
        Value::Object(fields) => fields.is_empty(),
    }
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct FindArguments {
    pub query: Option<String>,
    pub path: Option<String>,
    pub tests: bool,
    pub page: Option<NonZeroUsize>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct GsArguments {
    pub file_path: Option<String>,
    pub symbol: Option<String>,
    pub r#match: Option<String>,
    pub view: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct WhyArguments {
    pub file_path: Option<String>,
    pub symbol: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct TraceArguments {
    pub symbols: Vec<String>,
    pub diff: Option<String>,
    pub depth: Option<usize>,
    pub budget: Option<usize>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SearchArguments {
    pub query: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct LookupArguments {
    pub path: Option<String>,
    pub symbol: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct OneNoteArguments {
    pub id: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct WriteArguments {
    pub notes: Option<String>,
    pub spec: Option<Value>,
    pub specs: Option<Value>,
    pub into: Option<String>,
    pub is_new: bool,
    pub private: bool,
    pub session: Option<String>,
    pub agent: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct VerifyArguments {
    pub id: Option<String>,
    pub path: Option<String>,
    pub symbol: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct StatusArguments {
    pub paths: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct RepairArguments {
    pub id: Option<String>,
    pub path: Option<String>,
    pub offset: usize,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct RepairAliasesArguments {
    pub offset: usize,
    pub limit: Option<NonZeroUsize>,
}
