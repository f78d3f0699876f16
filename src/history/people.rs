//! Takes people out of a commit's message: trailers, addresses, handles, and names where the words
//! around them show that they are names.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::text::is_listed;

const LEFT_OUT: &str = "…";
/// One word of a name. In a script without capitals, a short run.
const NAME: &str = r"(?:\p{Lu}[\pL'’-]*|\p{Lo}{2,4}\b|@[\w-]+)";
const CREDITS: &str = "reported|suggested|contributed|reviewed|submitted|authored|spotted|found|\
    tested|requested|noticed|written|fixed|patch|work";

/// `Signed-off-by: …` and its like, which are about people and tools.
pub fn is_trailer(line: &str) -> bool {
    let Some((key, _)) = line.trim_start_matches([' ', '*', '-']).split_once(':') else {
        return false;
    };
    let key = key.to_ascii_lowercase();
    let is_one_word = !key.contains(' ');
    let has_ending = ["-by", "-to", "-id", "-on", "-with"]
        .iter()
        .any(|it| key.ends_with(it));
    (is_one_word && has_ending)
        || (key.ends_with(" by") && key.split(' ').count() <= 3)
        || is_listed(
            &key,
            "cc author authors committer from reviewer reviewers thanks credit credits",
        )
}

pub fn without_people(written: &str, author: &str) -> String {
    let mut plain = written.to_owned();
    // A name of one word may be a word of the project's too.
    if author.contains(' ') {
        plain = plain.replace(author, LEFT_OUT);
    }
    let paragraphs = plain.split_inclusive("\n\n").map(masked);
    paragraphs.collect()
}

/// The patterns are slow to compile and to run, and most paragraphs need none.
fn masked(paragraph: &str) -> String {
    let mut plain = paragraph.to_owned();
    let is_address = |word: &str| {
        word.split_once('@')
            .is_some_and(|(name, host)| !name.is_empty() && host.contains('.'))
    };
    if plain.contains('@') && plain.split_whitespace().any(is_address) {
        plain = without_addresses(&plain);
    }
    if may_credit(&plain) {
        plain = without_credited(&plain);
    }
    if plain.contains('@') {
        plain = without_handles(&plain);
    }
    plain
}

fn may_credit(text: &str) -> bool {
    let lower = text.to_ascii_lowercase();
    let mut before_by = lower.match_indices(" by").map(|(at, _)| &lower[..at]);
    let mut in_brackets = text
        .split('[')
        .skip(1)
        .map(|it| it.split(']').next().unwrap_or_default());
    ["thank", "thx", "kudos", "credit", "patch from"]
        .iter()
        .any(|it| lower.contains(it))
        || before_by.any(|it| CREDITS.split('|').any(|verb| it.ends_with(verb)))
        || in_brackets.any(|it| it.contains(": "))
}

fn without_addresses(text: &str) -> String {
    static ADDRESS: LazyLock<Regex> = LazyLock::new(|| {
        let letter = r"\p{Latin}\p{Cyrillic}\p{Greek}";
        let label = format!("[{letter}0-9-]+");
        let address = format!(r"[{letter}0-9_.+%\[\]-]+@{label}(?:\.{label})*\.[{letter}]{{2,}}");
        compiled(&format!(
            r"(?:\b{NAME} ){{0,3}}<{address}>|(?:{NAME} ){{2,3}}\({address}\)|{address}"
        ))
    });
    let masked = ADDRESS.replace_all(text, |found: &Captures| {
        let is_image = found[0].contains("@2x.") || found[0].contains("@3x.");
        if is_image { &found[0] } else { LEFT_OUT }.to_owned()
    });
    masked.into_owned()
}

/// After "by" or "to", one capitalised word is more often a product.
fn without_credited(text: &str) -> String {
    static CREDITED: LazyLock<Regex> = LazyLock::new(|| {
        let more = format!(r"(?:(?:,| and|, and)?\s{NAME})");
        let sure = r"(?i:thanks|thank you|thx|kudos),?\s";
        let likely = format!(
            r"(?i:(?:thanks|kudos|credits?)(?: go| goes)? to|(?:{CREDITS}) by|patch from)\s"
        );
        let person = format!(r"{NAME}{more}+|\p{{Lo}}{{2,4}}\b|@[\w-]+");
        compiled(&format!(
            r"({sure}){NAME}{more}*|({likely})(?:{person})|(\[ ?){NAME}{more}+(:)"
        ))
    });
    CREDITED
        .replace_all(text, format!("${{1}}${{2}}${{3}}{LEFT_OUT}${{4}}"))
        .into_owned()
}

/// Elsewhere, a word after `@` is more often an annotation.
fn without_handles(text: &str) -> String {
    static HANDLE: LazyLock<Regex> = LazyLock::new(|| {
        let handle = "@[[:alnum:]][[:alnum:]_-]*";
        let before = r"(?i-u:\b(?:by|cc:?|per|ping|via|from) )";
        let after = "(?:'s| (?:said|says|suggested|pointed|noticed|reported|found|asked))";
        compiled(&format!(
            r"({before}){handle}(?:,? {handle})*(/?)|(\(){handle}(\))|{handle}({after})"
        ))
    });
    let masked = HANDLE.replace_all(text, |found: &Captures| {
        let mut masked = String::new();
        // As in `from @scope/package`.
        let is_package = found.get(2).is_some_and(|it| !it.is_empty());
        let template = if is_package {
            "$0".to_owned()
        } else {
            format!("${{1}}${{3}}{LEFT_OUT}${{4}}${{5}}")
        };
        found.expand(&template, &mut masked);
        masked
    });
    masked.into_owned()
}

fn compiled(pattern: &str) -> Regex {
    Regex::new(pattern).expect("a test uses each pattern")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn people_are_left_out() {
        for (written, kept) in [
            ("Mail bo@example.invalid now", "Mail … now"),
            ("mail josé.müller@exämple.invalid", "mail …"),
            ("联系zhang@example.invalid处理", "联系…处理"),
            ("ask Bo Éxample <bo@example.invalid> first", "ask … first"),
            (
                "Исправить ошибку (ivan@example.invalid)",
                "Исправить ошибку (…)",
            ),
            (
                "修复支付重试导致重复扣款 <z@example.invalid>",
                "修复支付重试导致重复扣款 …",
            ),
            ("Retry, as Ada Example said", "Retry, as … said"),
            (
                "Retry (@bo-x), cc @cy @di, as @ed said",
                "Retry (…), cc …, as … said",
            ),
            ("Thanks to Bo Example and 李雷 for it", "Thanks to … for it"),
            ("Thanks Bo. Found by Cy O'Example.", "Thanks …. Found by …."),
            ("[ Bo Example: rebased ]", "[ …: rebased ]"),
        ] {
            assert_eq!(without_people(written, "Ada Example"), kept);
        }
    }

    #[test]
    fn code_and_products_stay() {
        for written in [
            "Faster thanks to Redis, and an error reported by PostgreSQL",
            "Fix Credit Card Validation",
            "Rename @Adapt to @JsonAdapter, and drop @property",
            "Import from @vue/core, bump vue@3.5.1, add logo@2x.png",
        ] {
            assert_eq!(without_people(written, "Ada Example"), written);
        }
    }
}
