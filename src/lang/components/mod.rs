//! Vue, Svelte and Astro. Their scripts are read as TypeScript, and their markup for the components
//! and functions that it uses. The file itself is a symbol, which importers know as its default.

use std::collections::{BTreeSet, HashSet};
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::grammar::blanked;
use super::{
    Binds, By, Call, Facts, Grammar, Import, Kind, Reach, Symbol, Usage, Value, bare_name,
    javascript, line_finder, module_name,
};
use crate::repo::RepoPath;
use crate::text::pascal_case;

pub const COMPONENT: Grammar = Grammar {
    mask: |text| blanked(text, markup(text)),
    finish,
    // Components may be registered for all, and functions imported by the build.
    reach: Reach::Loaded,
    ..javascript::TYPESCRIPT
};

/// Everything but the scripts and Astro's front matter.
fn markup(text: &str) -> Vec<Range<usize>> {
    static SCRIPT: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(concat!(
            r"(?s)\A\s*---(.*?)\n---|<!--.*?-->",
            r#"|<script\b((?:"[^"]*"|'[^']*'|[^>])*?)(?:/>|>(.*?)</script)"#,
        ))
        .expect("a valid pattern")
    });
    let mut parts = Vec::new();
    let mut start = 0;
    for found in SCRIPT.captures_iter(text) {
        let is_data = found
            .get(2)
            .is_some_and(|attributes| attributes.as_str().contains("json"));
        if !is_data && let Some(script) = found.get(1).or(found.get(3)) {
            parts.push(start..script.start());
            start = script.end();
        }
    }
    parts.push(start..text.len());
    parts
}

fn finish(path: &RepoPath, text: &str, facts: &mut Facts) {
    let own_name = pascal_case(module_name(path));
    // A component may wrap an imported one of its own name.
    let is_taken = known_names(facts).contains(own_name.as_str()) || own_name.is_empty();
    let name = if is_taken {
        own_name + "Component"
    } else {
        own_name
    };
    adopt_options(&name, text, facts);
    read_markup(path, &name, text, facts);
    facts
        .imports
        .retain(|import| import.binds.name() != Some("default"));
    facts
        .imports
        .push(Import::new("", &[&name], Binds::Name("default".to_owned())));
    // It goes last, so that the numbers of the others stay as they are.
    facts.symbols.push(Symbol {
        first_line: 1,
        last_line: line_finder(text)(text.trim_end().len()),
        bytes: 0..text.len() as u32,
        ..Symbol::new(name, Kind::Component)
    });
}

fn known_names(facts: &Facts) -> HashSet<&str> {
    let imported = facts
        .imports
        .iter()
        .filter_map(|import| import.binds.name());
    let defined = facts
        .symbols
        .iter()
        .map(|it| &it.qualified)
        .chain(facts.variables.iter().map(|it| &it.qualified));
    imported.chain(defined.map(String::as_str)).collect()
}

/// The methods in Vue's `export default { .. }` are the component's, and `this` in them is the
/// component.
fn adopt_options(component: &str, text: &str, facts: &mut Facts) {
    let Some(options) = text.find("export default") else {
        return;
    };
    let mut method = 0..0;
    for symbol in &mut facts.symbols {
        if symbol.kind == Kind::Method
            && symbol.owner().is_none()
            && symbol.bytes.start as usize > options
        {
            method = symbol.bytes.clone();
        }
        if method.contains(&symbol.bytes.start) {
            symbol.qualified = Symbol::join(component, &symbol.qualified);
        }
    }
    let lines: Vec<&str> = text.lines().collect();
    for call in &mut facts.calls {
        if call.on == Some(Value::unknown(""))
            && let Some(line) = lines.get(call.line as usize - 1)
            && line.contains(&format!("this.{}(", call.name))
        {
            call.on = Some(Value::own(component));
        }
    }
}

fn read_markup(path: &RepoPath, component: &str, text: &str, facts: &mut Facts) {
    static USED: LazyLock<Regex> = LazyLock::new(|| {
        let patterns = [
            r"(?s:<!--.*?-->|<style\b.*?</style>)",
            r"<(?<tag>[A-Z][\w.]*|[a-z]\w*(?:-\w+)+)[\s/>]",
            r"([A-Za-z_$][\w$.]*)\(",
            r#"(?:@|v-on:|\bon:?)[\w.:|-]+=["{]\s*([\w$.]+)\s*["}]"#,
        ];
        Regex::new(&patterns.join("|")).expect("a valid pattern")
    });
    let line_of = line_finder(text);
    let known = known_names(facts);
    let mut calls = Vec::new();
    let mut unimported = BTreeSet::new();
    for part in markup(text) {
        for found in USED.captures_iter(&text[part.clone()]) {
            let Some(word) = found.iter().skip(1).flatten().next() else {
                continue;
            };
            let written = word.as_str();
            let is_tag = found.name("tag").is_some();
            let (on, name) = match written.rsplit_once('.') {
                _ if text[..part.start + word.start()].ends_with('.') => continue,
                Some((owner, name)) if known.contains(bare_name(owner)) => {
                    (Some(Value::path(owner)), name.to_owned())
                }
                Some(_) => continue,
                None if is_tag => (None, pascal_case(written)),
                None if known.contains(Symbol::join(component, written).as_str()) => {
                    (Some(Value::own(component)), written.to_owned())
                }
                None if known.contains(written) => (None, written.to_owned()),
                None => continue,
            };
            if on.is_none() && !known.contains(name.as_str()) && path.extension() == "vue" {
                unimported.extend([format!("{name}.vue"), format!("{written}.vue")]);
            }
            let call = Call::plain(&name, Usage::Call, line_of(part.start + word.start()));
            calls.push(Call {
                on,
                within: Some(facts.symbols.len() as u32),
                ..call
            });
        }
    }
    facts.calls.extend(calls);
    for file in &unimported {
        facts.imports.push(Import::link(By::PathEnding, file, &[]));
    }
}
