//! Puts a page together as one file that needs nothing else, and that may fetch and run nothing
//! else.

use base64::prelude::{BASE64_STANDARD, Engine};
use bstr::ByteSlice;
use serde::Serialize;
use sha2::{Digest, Sha256};

const DATA_START: &str = r#"<script type="application/json" id="data">"#;

/// The scripts are listed so that each comes after those that it imports.
pub struct Template {
    body: &'static str,
    styles: &'static [&'static str],
    scripts: &'static [&'static str],
}

macro_rules! files {
    ($($name:literal),*) => {
        &[$(include_str!(concat!("../../../templates/viewer/", $name))),*]
    };
}

pub const NOTEBOOK: Template = Template {
    body: include_str!("../../../templates/viewer/notebook.html"),
    styles: files!("page.css", "notebook.css"),
    scripts: files!(
        "page.js",
        "folders.js",
        "navigation.js",
        "cards.js",
        "stem.js",
        "notebook-data.js",
        "search.js",
        "notebook-list.js",
        "notebook-choices.js",
        "notebook-note.js",
        "notebook-map.js",
        "notebook-home.js",
        "notebook.js"
    ),
};

pub const GRAPH: Template = Template {
    body: include_str!("../../../templates/viewer/graph.html"),
    styles: files!("page.css", "graph.css"),
    scripts: files!(
        "page.js",
        "folders.js",
        "navigation.js",
        "cards.js",
        "graph-data.js",
        "graph-picture.js",
        "graph-side.js",
        "graph-finder.js",
        "graph.js"
    ),
};

impl Template {
    pub fn filled(&self, data: &impl Serialize) -> serde_json::Result<String> {
        // With no `<` in it, no text can end the element or open a comment.
        let data = crate::text::inert(&serde_json::to_string(data)?.replace('<', "\\u003c"));
        let style = lines_of(self.styles).collect::<Vec<_>>().join("\n");
        // A browser loads no modules from a local file, so they are joined into one script.
        let code = lines_of(self.scripts).filter(|line| !line.starts_with("import "));
        let code = code
            .map(|line| line.strip_prefix("export ").unwrap_or(line))
            .collect::<Vec<_>>()
            .join("\n");
        let script = format!("(() => {{\n\"use strict\";\n{code}\n}})();");
        let policy = format!(
            "default-src 'none'; base-uri 'none'; style-src 'sha256-{}'; script-src 'sha256-{}'",
            hash_of(&style),
            hash_of(&script)
        );
        Ok(format!(
            r#"<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<title>coldstart</title>
<style>{style}</style>
</head>
<body>
<noscript>This page needs JavaScript.</noscript>
{}{DATA_START}{data}</script>
<script>{script}</script>
</body>
</html>
"#,
            self.body
        ))
    }
}

/// The JSON that a page was filled with. Empty if it is no page of ours.
pub fn data_in(page: &[u8]) -> &[u8] {
    let rest = page.split_once_str(DATA_START).unwrap_or_default().1;
    rest.split_once_str("<").unwrap_or_default().0
}

fn hash_of(text: &str) -> String {
    BASE64_STANDARD.encode(Sha256::digest(text))
}

/// Without the carriage returns of a Windows checkout, which a browser drops before it checks the
/// hashes.
fn lines_of(files: &'static [&'static str]) -> impl Iterator<Item = &'static str> {
    files.iter().flat_map(|file| file.lines())
}
