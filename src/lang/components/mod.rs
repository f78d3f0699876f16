//! Vue, Svelte and Astro. Their scripts are read as TypeScript, and their markup for the components
//! and functions that it uses. The file itself is a symbol, which importers know as its default.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::grammar::blanked;
use super::{Binds, Call, Facts, Grammar, Import, Kind, Symbol, Usage, javascript, module_name};
use crate::repo::RepoPath;
use crate::text::pascal_case;

pub const COMPONENT: Grammar =
    Grammar { mask: |text| blanked(text, markup(text)), finish: read_markup, ..javascript::TYPESCRIPT };

/// Everything but the scripts and Astro's front matter.
fn markup(text: &str) -> Vec<Range<usize>> {
    static SCRIPT: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?s)\A\s*---(.*?)\n---|<!--.*?-->|<script\b((?:"[^"]*"|'[^']*'|[^>])*?)(?:/>|>(.*?)</script)"#)
            .expect("a valid pattern")
    });
    let is_data = |found: &regex::Captures| found.get(2).is_some_and(|attributes| attributes.as_str().contains("json"));
    let scripts = SCRIPT.captures_iter(text).filter(|found| !is_data(found)).filter_map(|it| it.get(1).or(it.get(3)));
    let mut start = 0;
    let edges = scripts.map(|script| script.range()).chain(std::iter::once(text.len()..text.len()));
    edges.map(|script| std::mem::replace(&mut start, script.end)..script.start).collect()
}

fn read_markup(path: &RepoPath, text: &str, facts: &mut Facts) {
    static USED: LazyLock<Regex> = LazyLock::new(|| {
        let handler = r#"(?:@|v-on:|\bon:?)[\w.:|-]+=["{]\s*([\w$]+)\s*["}]"#;
        Regex::new(&format!(r"<([A-Z]\w*|[a-z]\w*(?:-\w+)+)[\s/>]|[^\w.$]([A-Za-z_$][\w$]*)\(|{handler}"))
            .expect("a valid pattern")
    });
    let line_ends: Vec<usize> = memchr::memchr_iter(b'\n', text.as_bytes()).collect();
    let line_of = |byte: usize| line_ends.partition_point(|&end| end < byte) as u32 + 1;
    let imported = facts.imports.iter().filter_map(|import| import.binds.name());
    let known: HashSet<&str> = imported.chain(facts.symbols.iter().map(|symbol| symbol.qualified.as_str())).collect();
    // It goes last, so that the numbers of the others stay as they are.
    let component = facts.symbols.len() as u32;
    for part in markup(text) {
        for found in USED.captures_iter(&text[part.clone()]) {
            let Some(word) = found.iter().skip(1).flatten().next() else { continue };
            let is_tag = found.get(1).is_some();
            let name = if is_tag { pascal_case(word.as_str()) } else { word.as_str().to_owned() };
            if is_tag || known.contains(name.as_str()) {
                let call = Call::plain(&name, Usage::Call, line_of(part.start + word.start()));
                facts.calls.push(Call { within: Some(component), ..call });
            }
        }
    }
    let own_name = pascal_case(module_name(path));
    // A component may wrap an imported one of its own name.
    let is_taken = known.contains(own_name.as_str()) || own_name.is_empty();
    let name = if is_taken { own_name + "Component" } else { own_name };
    facts.imports.retain(|import| import.binds.name() != Some("default"));
    facts.imports.push(Import::new("", &[&name], Binds::Name("default".to_owned())));
    let last_line = line_of(text.trim_end().len());
    facts.symbols.push(Symbol {
        first_line: 1,
        last_line,
        bytes: 0..text.len() as u32,
        ..Symbol::new(name, Kind::Component)
    });
}
