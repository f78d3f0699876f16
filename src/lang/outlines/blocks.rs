//! Files made of named blocks in braces: Terraform and protobuf.

use super::{Kind, OutlineBuilder, Symbol, lines};

/// The name and the kind of what a line's words start, at a depth of braces.
type Header = fn(&[&str], usize) -> Option<(String, Kind)>;

/// A block goes by the name that other blocks refer to it by.
pub fn terraform(text: &str) -> Vec<Symbol> {
    outline(text, &["#", "//"], |words, depth| match (words, depth) {
        (["resource", kind, name, "{", ..], 0) => Some((format!("{kind}.{name}"), Kind::Type)),
        (["variable", name, "{", ..], 0) => Some((format!("var.{name}"), Kind::Variable)),
        (_, 0) => {
            let labels = &words[..words.iter().position(|&it| it == "{")?];
            let is_value = labels.contains(&"=");
            (!is_value).then(|| (labels.join("."), Kind::Module))
        }
        _ => None,
    })
}

pub fn protobuf(text: &str) -> Vec<Symbol> {
    outline(text, &["//"], |words, _| {
        let kind = match *words.first()? {
            "message" => Kind::Struct,
            "enum" => Kind::Enum,
            "service" => Kind::Service,
            "rpc" => Kind::Method,
            _ => return None,
        };
        let is_field = kind != Kind::Method && words.get(2).is_some_and(|&it| it != "{");
        (!is_field).then_some((words.get(1)?.to_string(), kind))
    })
}

fn outline(text: &str, comments: &[&str], header: Header) -> Vec<Symbol> {
    let mut outline = OutlineBuilder::new(text);
    let mut scanner = Scanner::default();
    for (start, line) in lines(text) {
        let depth = scanner.depth;
        let words = scanner.words_of(line, comments);
        if let Some((name, kind)) = header(&words, depth) {
            outline.start(depth, &name, kind, start);
        }
        if words.iter().any(|&it| it == "}" || it == ";") {
            outline.end(scanner.depth, start + line.len());
        }
    }
    outline.finish()
}

#[derive(Default)]
struct Scanner {
    depth: usize,
    /// What ends the comment or the here-document that the scan is in.
    closer: Option<String>,
}

impl Scanner {
    /// Names, the text of strings, braces, `=` and `;`.
    fn words_of<'l>(&mut self, line: &'l str, comments: &[&str]) -> Vec<&'l str> {
        let is_word = |c: char| c.is_alphanumeric() || c == '_' || c == '-';
        let mut words = Vec::new();
        let mut rest = line.trim_start();
        while let Some(first) = rest.chars().next() {
            if let Some(closer) = &self.closer {
                let end = if closer == "*/" {
                    rest.find(closer.as_str())
                } else {
                    (rest == closer).then_some(0)
                };
                let Some(end) = end else { break };
                rest = &rest[end + closer.len()..];
                self.closer = None;
                continue;
            }
            let mut length = first.len_utf8();
            if comments.iter().any(|it| rest.starts_with(it)) {
                break;
            } else if let Some(marker) = rest.strip_prefix("<<") {
                self.closer = Some(marker.trim_start_matches('-').trim().to_owned());
                break;
            } else if rest.starts_with("/*") {
                self.closer = Some("*/".to_owned());
                length = 2;
            } else if first == '"' {
                length = string_length(rest);
                // A string that spells a brace is none.
                words.push(rest[..length].trim_matches(['"', '{', '}', ';']));
            } else if is_word(first) {
                length = rest.find(|c| !is_word(c)).unwrap_or(rest.len());
                words.push(&rest[..length]);
            } else if "{}=;".contains(first) {
                self.depth = (self.depth + usize::from(first == '{'))
                    .saturating_sub(usize::from(first == '}'));
                words.push(&rest[..1]);
            }
            rest = &rest[length..];
        }
        words
    }
}

/// With its quotes. One that the line does not close takes the rest of it.
fn string_length(text: &str) -> usize {
    let mut is_escaped = true;
    for (at, c) in text.char_indices() {
        if c == '"' && !is_escaped {
            return at + 1;
        }
        is_escaped = c == '\\' && !is_escaped;
    }
    text.len()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn described(symbols: Vec<Symbol>) -> Vec<String> {
        symbols
            .iter()
            .map(|it| format!("{} {}", it.qualified, it.lines()))
            .collect()
    }

    #[test]
    fn a_block_ends_at_its_own_brace() {
        let text = "resource \"aws_s3\" \"exports\" {\n  a = \"}\" # }\n  b = <<-EOT\n}\n  EOT\n  c {\n  }\n}\n\n\
                    /* module \"no\" { */\nvariable \"zone\" {}\ndata \"ami\" \"base\" {\n}\n";
        assert_eq!(
            described(terraform(text)),
            [
                "aws_s3.exports L1-8",
                "var.zone L11",
                "data.ami.base L12-13"
            ]
        );
    }

    #[test]
    fn messages_nest_and_a_service_has_its_calls() {
        let text = "message Cart {\n  enum State {\n    OPEN = 0;\n  }\n  message note = 1;\n}\n\
                    service Shop {\n  rpc Buy(Cart)\n    returns (Cart);\n  rpc Pay(A) returns (B) {}\n}\n";
        assert_eq!(
            described(protobuf(text)),
            [
                "Cart L1-6",
                "Cart.State L2-4",
                "Shop L7-11",
                "Shop.Buy L8-9",
                "Shop.Pay L10"
            ]
        );
    }
}
