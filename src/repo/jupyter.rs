//! A Jupyter notebook as the code of its cells. Outputs are left out, since they are neither code
//! nor meant to be shown.

use jsonc_parser::ast::{Object, StringLit, Value};
use jsonc_parser::{CollectOptions, ParseOptions, parse_to_ast};

use super::RepoPath;

const WATCHING_MAGICS: &str = "time timeit capture prun debug memit python python3";

impl RepoPath {
    pub fn is_jupyter_notebook(&self) -> bool {
        self.extension().eq_ignore_ascii_case("ipynb")
    }
}

/// Prose and magics become comments. As Jupyter saves a notebook, each line keeps its number. One
/// that does not parse has no text, since its outputs cannot be told from its code.
pub fn code_of(notebook: &str) -> String {
    let parsed = parse_to_ast(
        notebook,
        &CollectOptions::default(),
        &ParseOptions::default(),
    );
    let Some(Value::Object(root)) = parsed.ok().and_then(|it| it.value) else {
        return String::new();
    };
    let cells = root
        .get_array("cells")
        .into_iter()
        .flat_map(|it| &it.elements);
    let mut code = String::new();
    let mut lines_written = 0;
    let mut lines_read = 0;
    let mut bytes_read = 0;
    for cell in cells.filter_map(Value::as_object) {
        let source = source_of(cell);
        let is_code = cell
            .get_string("cell_type")
            .is_some_and(|it| it.value == "code")
            && !source.first().is_some_and(|it| is_foreign(&it.value));
        for piece in source {
            lines_read += notebook[bytes_read..piece.range.start]
                .matches('\n')
                .count();
            bytes_read = piece.range.start;
            code += &"\n".repeat(lines_read.saturating_sub(lines_written));
            lines_written = lines_written.max(lines_read);
            for line in piece.value.lines() {
                if !is_code || line.trim_start().starts_with(['%', '!']) {
                    code += "# ";
                }
                code += line;
                code.push('\n');
                lines_written += 1;
            }
        }
    }
    code
}

/// A cell magic hands the cell to another program, unless it only watches the code run.
fn is_foreign(cell: &str) -> bool {
    let magic = cell.trim_start().strip_prefix("%%");
    let name = magic.and_then(|it| it.split_whitespace().next());
    name.is_some_and(|it| !crate::text::is_listed(it, WATCHING_MAGICS))
}

fn source_of<'c>(cell: &'c Object<'c>) -> Vec<&'c StringLit<'c>> {
    match cell.get("source").map(|it| &it.value) {
        Some(Value::StringLit(whole)) => vec![whole],
        Some(Value::Array(lines)) => lines
            .elements
            .iter()
            .filter_map(Value::as_string_lit)
            .collect(),
        _ => Vec::new(),
    }
}
