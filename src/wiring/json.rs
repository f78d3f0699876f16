//! Adds to and removes from a JSON file through its syntax tree, so that comments, order, indentation,
//! line endings and the spelling of numbers stay as they are.

use anyhow::{Context, Result, anyhow};
use jsonc_parser::cst::{CstArray, CstInputValue, CstNode, CstObject, CstRootNode};
use serde_json::Value;

use super::Edit;
use crate::text::{JSONC, parse_json};

pub struct JsonEdit {
    pub parts: Vec<JsonPart>,
    /// Whether an object, wherever it stands, is one that we or an earlier tool put there.
    pub is_ours: fn(&Value) -> bool,
}

/// The keys lead from the top of the file.
pub enum JsonPart {
    /// An item of a list. `is_ours` holds for it, or for an item of a list within it.
    Item(Vec<String>, Value),
    /// An item that the user might have written too. It goes only when the file holds something that is surely ours.
    PlainItem(Vec<String>, Value),
}

impl Edit for JsonEdit {
    fn add(&self, current: Option<&str>) -> Result<Option<String>> {
        let (tree, top) = parse(current.unwrap_or_default())?;
        for part in &self.parts {
            let (JsonPart::Item(keys, item) | JsonPart::PlainItem(keys, item)) = part;
            let list = list_at(&top, keys)?;
            if list.elements().iter().all(|had| had.to_serde_value().as_ref() != Some(item)) {
                // Appended, never inserted: a client may tie its trust in a hook to the hook's position.
                list.append(input(item));
            }
        }
        // What an earlier release wrote goes last, so that its containers stay where they are.
        let is_wanted = |keys: &[String], value: &Value| {
            self.parts.iter().any(|part| matches!(part, JsonPart::Item(at, item) if at == keys && item == value))
        };
        Pruner { is_unwanted: &|_, value| (self.is_ours)(value), is_wanted: &is_wanted, original: &Value::Null }
            .prune(&top.into(), &mut Vec::new());
        Ok(Some(tree.to_string()))
    }

    fn remove(&self, current: &str, original: Option<&str>) -> Result<Option<String>> {
        let (tree, top) = parse(current)?;
        if !tree.to_serde_value().is_some_and(|value| self.holds_ours(&value)) {
            return Ok(Some(current.to_owned()));
        }
        let original =
            original.and_then(|text| parse_json(text).ok()).filter(|value| !self.holds_ours(value)).unwrap_or_default();
        let was_there = |keys: &[String], item: &Value| {
            value_at(&original, keys).and_then(Value::as_array).is_some_and(|list| list.contains(item))
        };
        let is_unwanted = |keys: &[String], value: &Value| {
            let is_plain_part =
                |part: &JsonPart| matches!(part, JsonPart::PlainItem(at, item) if at == keys && item == value);
            (self.is_ours)(value) || (self.parts.iter().any(is_plain_part) && !was_there(keys, value))
        };
        Pruner { is_unwanted: &is_unwanted, is_wanted: &|_, _| false, original: &original }
            .prune(&top.into(), &mut Vec::new());
        let text = tree.to_string();
        let is_bare = text.chars().all(|c| c.is_whitespace() || "{}".contains(c));
        Ok((!is_bare || !original.is_null()).then_some(text))
    }
}

impl JsonEdit {
    fn holds_ours(&self, value: &Value) -> bool {
        match value {
            Value::Array(items) => items.iter().any(|item| self.holds_ours(item)),
            Value::Object(fields) => (self.is_ours)(value) || fields.values().any(|field| self.holds_ours(field)),
            _ => false,
        }
    }
}

/// Takes a value and the keys that lead to it, or to the list that it is in.
type Test<'a> = &'a dyn Fn(&[String], &Value) -> bool;

struct Pruner<'a> {
    is_unwanted: Test<'a>,
    /// Stays, with everything in it.
    is_wanted: Test<'a>,
    /// Containers that it has stay even when they are left empty.
    original: &'a Value,
}

impl Pruner<'_> {
    /// Removes what is unwanted below `node`. Returns whether the node should go too.
    fn prune(&self, node: &CstNode, keys: &mut Vec<String>) -> bool {
        let value = node.to_serde_value().unwrap_or_default();
        if (self.is_wanted)(keys, &value) {
            return false;
        }
        if (self.is_unwanted)(keys, &value) {
            return true;
        }
        let mut removed = 0;
        if let Some(list) = node.as_array() {
            for item in list.elements() {
                // A group, such as a matcher with its handlers, means nothing once its list has gone.
                let lists = |item: &CstNode| {
                    item.as_object()
                        .map_or(0, |it| it.properties().iter().filter_map(|field| field.array_value()).count())
                };
                let lists_before = lists(&item);
                if self.prune(&item, keys) || (lists_before > 0 && lists(&item) == 0) {
                    item.remove();
                    removed += 1;
                }
            }
        }
        for field in node.as_object().map(|object| object.properties()).unwrap_or_default() {
            keys.push(field.decoded_name().unwrap_or_default());
            if field.value().is_some_and(|inner| self.prune(&inner, keys)) {
                field.remove();
                removed += 1;
            }
            keys.pop();
        }
        let is_empty =
            node.children_exclude_trivia_and_tokens().is_empty() && !node.children().iter().any(CstNode::is_comment);
        removed > 0 && is_empty && value_at(self.original, keys).is_none()
    }
}

fn parse(text: &str) -> Result<(CstRootNode, CstObject)> {
    let tree = CstRootNode::parse(text, &JSONC).map_err(|error| anyhow!("it is not valid JSON: {error}"))?;
    let top = tree.object_value_or_create().context("it must hold a JSON object")?;
    Ok((tree, top))
}

fn list_at(top: &CstObject, keys: &[String]) -> Result<CstArray> {
    let (last, outer) = keys.split_last().context("a list needs a key")?;
    let object = outer.iter().try_fold(top.clone(), |object, key| {
        object.object_value_or_create(key).with_context(|| format!("`{key}` must be an object"))
    })?;
    object.array_value_or_create(last).with_context(|| format!("`{last}` must be a list"))
}

fn value_at<'a>(value: &'a Value, keys: &[String]) -> Option<&'a Value> {
    keys.iter().try_fold(value, |value, key| value.get(key))
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => CstInputValue::Bool(*flag),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(fields) => {
            CstInputValue::Object(fields.iter().map(|(key, field)| (key.clone(), input(field))).collect())
        }
    }
}
