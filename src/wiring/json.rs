//! Adds to and removes from a JSON file through its syntax tree, so that comments, order,
//! indentation, line endings and the spelling of numbers stay as they are.

use std::collections::HashSet;

use anyhow::{Context, Result, anyhow, bail};
use jsonc_parser::cst::{CstInputValue, CstNode, CstObject, CstRootNode};
use serde_json::Value;

use super::{Added, Edit};
use crate::text::{JSONC, parse_json};

pub struct JsonEdit {
    pub parts: Vec<JsonPart>,
    /// Whether an object, wherever it stands, is one that we put there.
    pub is_ours: fn(&Value) -> bool,
    /// The same for an earlier tool.
    pub is_old: fn(&Value) -> bool,
}

/// The keys lead from the top of the file.
pub enum JsonPart {
    /// An item of a list. `is_ours` holds for it, or for an item of a list within it.
    Item(Vec<String>, Value),
    /// An item that the user might have written too. It goes only when the file holds something
    /// that is surely ours.
    PlainItem(Vec<String>, Value),
    /// The value of a key. `is_ours` holds for it.
    Entry(Vec<String>, Value),
    /// A top-level key without which the client rejects the file. It goes only with the file.
    Preamble(String, Value),
}

impl Edit for JsonEdit {
    fn add(&self, current: Option<&str>) -> Result<Added> {
        let mut text = current.unwrap_or_default().to_owned();
        for part in &self.parts {
            if let JsonPart::PlainItem(keys, _) = part {
                start_list_in_line(&mut text, keys);
            }
        }
        let (tree, top) = parse(&text)?;
        let before = tree.to_serde_value().unwrap_or_default();
        for part in &self.parts {
            match part {
                JsonPart::Item(keys, item) | JsonPart::PlainItem(keys, item) => {
                    // An item that the user has tuned, by its timeout say, is still ours and stays
                    // as it is.
                    let is_there = |had: &Value| {
                        had == item
                            || (matches!(part, JsonPart::Item(..)) && holds(had, self.is_ours))
                    };
                    if !value_at(&before, keys)
                        .and_then(Value::as_array)
                        .is_some_and(|list| list.iter().any(is_there))
                    {
                        let (object, key) = holder_of(&top, keys)?;
                        // Appended, never inserted: a client may tie its trust in a hook to the
                        // hook's position.
                        object
                            .array_value_or_create(key)
                            .with_context(|| format!("`{key}` must be a list"))?
                            .append(input(item));
                    }
                }
                JsonPart::Entry(keys, value) => {
                    let (object, key) = holder_of(&top, keys)?;
                    match object.get(key).zip(value_at(&before, keys)) {
                        None => drop(object.append(key, input(value))),
                        Some((field, had)) if (self.is_old)(had) => field.set_value(input(value)),
                        Some((_, had)) if (self.is_ours)(had) => {}
                        Some(_) => return Ok(Added::Taken),
                    }
                }
                JsonPart::Preamble(key, value) if top.get(key).is_none() => {
                    drop(top.append(key, input(value)))
                }
                JsonPart::Preamble(..) => {}
            }
        }
        Pruner {
            is_unwanted: &|_, value| (self.is_old)(value),
            original: &Value::Null,
        }
        .prune(&top.into(), &mut Vec::new());
        Ok(Added::Done(Some(tree.to_string())))
    }

    fn remove(&self, current: &str, original: Option<&str>) -> Result<Option<String>> {
        let is_wired = |value: &Value| holds(value, self.is_ours) || holds(value, self.is_old);
        let (tree, top) = parse(current)?;
        let before = tree.to_serde_value().unwrap_or_default();
        if !is_wired(&before) {
            return Ok(Some(current.to_owned()));
        }
        let existed =
            original.is_some_and(|text| !parse_json(text).is_ok_and(|value| is_wired(&value)));
        let original = original
            .filter(|_| existed)
            .and_then(|text| parse_json(text).ok())
            .unwrap_or_default();
        let was_there = |keys: &[String], item: &Value| {
            value_at(&original, keys)
                .and_then(Value::as_array)
                .is_some_and(|list| list.contains(item))
        };
        let has_plain_parts = holds(&before, self.is_ours);
        let is_unwanted = |keys: &[String], value: &Value| {
            let is_plain_part = |part: &JsonPart| matches!(part, JsonPart::PlainItem(at, item) if at == keys && item == value);
            (self.is_ours)(value)
                || (self.is_old)(value)
                || (has_plain_parts
                    && self.parts.iter().any(is_plain_part)
                    && !was_there(keys, value))
        };
        Pruner {
            is_unwanted: &is_unwanted,
            original: &original,
        }
        .prune(&top.clone().into(), &mut Vec::new());
        let is_preamble = |name: Option<String>| {
            self.parts.iter().any(
                |part| matches!(part, JsonPart::Preamble(key, _) if Some(key) == name.as_ref()),
            )
        };
        // A slash in what is left can only be a comment of the user's, which keeps the file.
        let is_bare = top
            .properties()
            .iter()
            .all(|field| is_preamble(field.decoded_name()))
            && !tree.to_string().contains('/');
        Ok((existed || !is_bare).then(|| tree.to_string()))
    }

    fn has_old_wiring(&self, current: &str) -> bool {
        parse_json(current).is_ok_and(|value| holds(&value, self.is_old))
    }
}

/// The tree would spread a one-line object over several to add a key, and only a receipt could undo
/// that.
fn start_list_in_line(text: &mut String, keys: &[String]) -> Option<()> {
    let (last, outer) = keys.split_last()?;
    let parsed = jsonc_parser::parse_to_ast(text, &Default::default(), &JSONC)
        .ok()?
        .value?;
    let object = outer
        .iter()
        .try_fold(parsed.as_object()?, |object, key| object.get_object(key))?;
    let end = object.properties.last()?.range.end;
    if object.get(last).is_none() && !text[object.range.start..object.range.end].contains('\n') {
        text.insert_str(end, &format!(", {}: []", Value::from(last.as_str())));
    }
    Some(())
}

/// Whether `test` holds for any object in `value`.
fn holds(value: &Value, test: fn(&Value) -> bool) -> bool {
    match value {
        Value::Array(items) => items.iter().any(|item| holds(item, test)),
        Value::Object(fields) => test(value) || fields.values().any(|field| holds(field, test)),
        _ => false,
    }
}

/// Takes a value and the keys that lead to it, or to the list that it is in.
type Test<'a> = &'a dyn Fn(&[String], &Value) -> bool;

struct Pruner<'a> {
    is_unwanted: Test<'a>,
    /// Containers that it has stay even when they are left empty.
    original: &'a Value,
}

impl Pruner<'_> {
    /// Removes what is unwanted below `node`. Returns whether the node should go too.
    fn prune(&self, node: &CstNode, keys: &mut Vec<String>) -> bool {
        let value = node.to_serde_value().unwrap_or_default();
        if (self.is_unwanted)(keys, &value) {
            return true;
        }
        let mut removed = 0;
        if let Some(list) = node.as_array() {
            for item in list.elements() {
                // A group, such as a matcher with its handlers, means nothing once its list has
                // gone.
                let lists = |item: &CstNode| {
                    item.as_object().map_or(0, |it| {
                        it.properties()
                            .iter()
                            .filter_map(|field| field.array_value())
                            .count()
                    })
                };
                let lists_before = lists(&item);
                if self.prune(&item, keys) || (lists_before > 0 && lists(&item) == 0) {
                    item.remove();
                    removed += 1;
                }
            }
        }
        for field in node
            .as_object()
            .map(|object| object.properties())
            .unwrap_or_default()
        {
            keys.push(field.decoded_name().unwrap_or_default());
            if field.value().is_some_and(|inner| self.prune(&inner, keys)) {
                field.remove();
                removed += 1;
            }
            keys.pop();
        }
        let is_empty = node.children_exclude_trivia_and_tokens().is_empty()
            && !node.children().iter().any(CstNode::is_comment);
        removed > 0 && is_empty && value_at(self.original, keys).is_none()
    }
}

fn parse(text: &str) -> Result<(CstRootNode, CstObject)> {
    let tree = CstRootNode::parse(text, &JSONC)
        .map_err(|error| anyhow!("it is not valid JSON: {error}"))?;
    let top = tree
        .object_value_or_create()
        .context("it must hold a JSON object")?;
    // A client would read the last of two equal keys, and we would edit the first.
    let inner = top
        .properties()
        .into_iter()
        .filter_map(|field| field.object_value());
    for object in [top.clone()].into_iter().chain(inner) {
        let mut seen = HashSet::new();
        if let Some(key) = object
            .properties()
            .iter()
            .filter_map(|field| field.decoded_name())
            .find(|key| !seen.insert(key.clone()))
        {
            bail!("it has the key `{key}` twice; merge the two");
        }
    }
    Ok((tree, top))
}

/// The object that the last key belongs in, created if need be, and that key.
fn holder_of<'a>(top: &CstObject, keys: &'a [String]) -> Result<(CstObject, &'a str)> {
    let (last, outer) = keys.split_last().context("a part needs a key")?;
    let inner = |object: CstObject, key: &String| {
        object
            .object_value_or_create(key)
            .with_context(|| format!("`{key}` must be an object"))
    };
    Ok((outer.iter().try_fold(top.clone(), inner)?, last))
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
        Value::Object(fields) => CstInputValue::Object(
            fields
                .iter()
                .map(|(key, field)| (key.clone(), input(field)))
                .collect(),
        ),
    }
}
