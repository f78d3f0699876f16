//! Adds to and removes from a JSON file through its syntax tree, so that comments, order,
//! indentation, line endings and the spelling of numbers stay as they are.

use std::collections::HashSet;

use anyhow::{Context, Result, anyhow, bail};
use jsonc_parser::cst::{CstInputValue, CstNode, CstObject, CstRootNode};
use serde_json::Value;

use super::{Added, Edit, Predicate};
use crate::text::{JSONC, parse_json};

pub struct JsonEdit {
    pub parts: Vec<JsonPart>,
    /// Whether an object, wherever it stands, is one that we put there.
    pub is_ours: Predicate<Value>,
    /// The same for an earlier tool.
    pub is_old: fn(&Value) -> bool,
    /// Strings that an earlier release of ours wrote, each with the one that takes its place.
    pub upgrades: Vec<(String, String)>,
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
        let mut text = self.upgraded(current.unwrap_or_default());
        for part in &self.parts {
            if let JsonPart::PlainItem(keys, _) = part {
                start_list_in_line(&mut text, keys);
            }
        }
        let (tree, top) = parse(&text)?;
        let before = tree.to_serde_value().unwrap_or_default();
        for part in &self.parts {
            match part {
                JsonPart::Item(keys, item) => {
                    // An item that the user has tuned, by its timeout say, is still ours and stays
                    // as it is.
                    let list = list_at(&before, keys);
                    if !list
                        .iter()
                        .any(|had| had == item || holds(had, &self.is_ours))
                    {
                        append_item(&top, keys, item)?;
                    }
                }
                JsonPart::PlainItem(keys, item) => {
                    if !list_at(&before, keys).contains(item) {
                        append_item(&top, keys, item)?;
                    }
                }
                JsonPart::Entry(keys, value) => {
                    let (object, key) = holder_of(&top, keys)?;
                    match object.get(key).zip(value_at(&before, keys)) {
                        None => {
                            object.append(key, input(value));
                        }
                        Some((field, had)) if (self.is_old)(had) => field.set_value(input(value)),
                        Some((_, had)) if (self.is_ours)(had) => {}
                        Some(_) => return Ok(Added::Taken),
                    }
                }
                JsonPart::Preamble(key, value) => {
                    if top.get(key).is_none() {
                        top.append(key, input(value));
                    }
                }
            }
        }
        let pruner = Pruner {
            is_unwanted: &|_, value| (self.is_old)(value),
            original: &Value::Null,
        };
        pruner.prune(&top.into(), &mut Vec::new());
        Ok(Added::Done(Some(tree.to_string())))
    }

    fn remove(&self, current: &str, original: Option<&str>) -> Result<Option<String>> {
        let (tree, top) = parse(&self.upgraded(current))?;
        let before = tree.to_serde_value().unwrap_or_default();
        if !self.is_wired(&before) {
            return Ok(Some(current.to_owned()));
        }
        // An original that was wired already does not show what is the user's.
        let users_original = original
            .map(|text| parse_json(&self.upgraded(text)).unwrap_or_default())
            .filter(|value| !self.is_wired(value));
        let existed = users_original.is_some();
        let original = users_original.unwrap_or_default();
        let is_surely_ours = holds(&before, &self.is_ours);
        let pruner = Pruner {
            is_unwanted: &|keys, value| {
                let is_our_plain_item = is_surely_ours
                    && self.has_plain_item(keys, value)
                    && !list_at(&original, keys).contains(value);
                (self.is_ours)(value) || (self.is_old)(value) || is_our_plain_item
            },
            original: &original,
        };
        pruner.prune(&top.clone().into(), &mut Vec::new());

        let rest = tree.to_string();
        // A slash in what is left can only be a comment of the user's, which keeps the file.
        let is_bare = self.has_only_preamble(&top) && !rest.contains('/');
        if is_bare && !existed {
            return Ok(None);
        }
        Ok(Some(rest))
    }

    fn has_old_wiring(&self, current: &str) -> bool {
        parse_json(current).is_ok_and(|value| holds(&value, &self.is_old))
    }
}

impl JsonEdit {
    /// In place, so that an entry keeps its position and what the user has tuned.
    fn upgraded(&self, text: &str) -> String {
        let quoted = |string: &str| Value::from(string).to_string();
        let mut text = text.to_owned();
        for (earlier, present) in &self.upgrades {
            text = text.replace(&quoted(earlier), &quoted(present));
        }
        text
    }

    fn is_wired(&self, file: &Value) -> bool {
        holds(file, &self.is_ours) || holds(file, &self.is_old)
    }

    fn has_plain_item(&self, keys: &[String], value: &Value) -> bool {
        self.parts.iter().any(|part| match part {
            JsonPart::PlainItem(at, item) => at == keys && item == value,
            _ => false,
        })
    }

    fn has_only_preamble(&self, top: &CstObject) -> bool {
        top.properties().iter().all(|field| {
            field
                .decoded_name()
                .is_some_and(|name| self.is_preamble(&name))
        })
    }

    fn is_preamble(&self, name: &str) -> bool {
        self.parts
            .iter()
            .any(|part| matches!(part, JsonPart::Preamble(key, _) if key == name))
    }
}

/// Appended, never inserted: a client may tie its trust in a hook to the hook's position.
fn append_item(top: &CstObject, keys: &[String], item: &Value) -> Result<()> {
    let (object, key) = holder_of(top, keys)?;
    let list = object
        .array_value_or_create(key)
        .with_context(|| format!("`{key}` must be a list"))?;
    list.append(input(item));
    Ok(())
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
fn holds(value: &Value, test: &dyn Fn(&Value) -> bool) -> bool {
    match value {
        Value::Array(items) => items.iter().any(|item| holds(item, test)),
        Value::Object(fields) => test(value) || fields.values().any(|field| holds(field, test)),
        _ => false,
    }
}

/// Takes a value and the keys that lead to it, or to the list that it is in.
type PlacedPredicate<'a> = &'a dyn Fn(&[String], &Value) -> bool;

struct Pruner<'a> {
    is_unwanted: PlacedPredicate<'a>,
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
        let mut has_shrunk = false;
        if let Some(list) = node.as_array() {
            for item in list.elements() {
                // A group, such as a matcher with its handlers, means nothing once its list has
                // gone.
                let was_group = has_list(&item);
                if self.prune(&item, keys) || (was_group && !has_list(&item)) {
                    item.remove();
                    has_shrunk = true;
                }
            }
        }
        if let Some(object) = node.as_object() {
            for field in object.properties() {
                keys.push(field.decoded_name().unwrap_or_default());
                if let Some(inner) = field.value()
                    && self.prune(&inner, keys)
                {
                    field.remove();
                    has_shrunk = true;
                }
                keys.pop();
            }
        }
        let is_empty = node.children_exclude_trivia_and_tokens().is_empty()
            && !node.children().iter().any(CstNode::is_comment);
        has_shrunk && is_empty && value_at(self.original, keys).is_none()
    }
}

/// Whether the node is an object with a list among its values.
fn has_list(node: &CstNode) -> bool {
    let fields = node
        .as_object()
        .map(|object| object.properties())
        .unwrap_or_default();
    fields.iter().any(|field| field.array_value().is_some())
}

fn parse(text: &str) -> Result<(CstRootNode, CstObject)> {
    let tree = CstRootNode::parse(text, &JSONC)
        .map_err(|error| anyhow!("it is not valid JSON: {error}"))?;
    let top = tree
        .object_value_or_create()
        .context("it must hold a JSON object")?;
    refuse_repeated_keys(&top)?;
    for field in top.properties() {
        if let Some(inner) = field.object_value() {
            refuse_repeated_keys(&inner)?;
        }
    }
    Ok((tree, top))
}

/// A client would read the last of two equal keys, and we would edit the first.
fn refuse_repeated_keys(object: &CstObject) -> Result<()> {
    let mut seen = HashSet::new();
    for key in object
        .properties()
        .iter()
        .filter_map(|field| field.decoded_name())
    {
        if seen.contains(&key) {
            bail!("it has the key `{key}` twice; merge the two");
        }
        seen.insert(key);
    }
    Ok(())
}

/// The object that the last key belongs in, created if need be, and that key.
fn holder_of<'a>(top: &CstObject, keys: &'a [String]) -> Result<(CstObject, &'a str)> {
    let (last, outer) = keys.split_last().context("a part needs a key")?;
    let mut object = top.clone();
    for key in outer {
        object = object
            .object_value_or_create(key)
            .with_context(|| format!("`{key}` must be an object"))?;
    }
    Ok((object, last))
}

/// Empty if there is no list there.
fn list_at<'a>(value: &'a Value, keys: &[String]) -> &'a [Value] {
    value_at(value, keys)
        .and_then(Value::as_array)
        .map_or(&[], Vec::as_slice)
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
