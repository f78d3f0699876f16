//! The stemmer parts some forms of one word, as `format` and `formatt` for "formatting" and
//! "formatter". These are the stems that may belong to a given one; a repository shows which do.

type Endings = [(&'static str, &'static str)];

/// Pairs of endings that give the same word.
const INFLECTIONS: &Endings = &[
    // alias, aliases
    ("ia", "ias"),
    ("va", "vas"),
    // verification, verify
    ("if", "ifi"),
    // index, indices
    ("dex", "dic"),
    ("tex", "tic"),
    // analysis, analyse
    ("ysi", "ys"),
    ("child", "children"),
];
/// Pairs that may give a related word, or by chance another one.
const DERIVATIONS: &Endings = &[
    // load, loader; write, writer; select, selector
    ("", "er"),
    ("e", "er"),
    ("", "or"),
    // create, creation; resolve, resolution
    ("t", "tion"),
    ("olv", "olut"),
    // normalize, normalise; color, colour
    ("", "is"),
    ("or", "our"),
];
const MIN_STEM_BYTES: usize = 3;

pub fn inflections(stem: &str) -> Vec<String> {
    with_other_endings(stem, INFLECTIONS)
}

pub fn derivations(stem: &str) -> Vec<String> {
    let mut forms = with_other_endings(stem, DERIVATIONS);
    if forms.is_empty() {
        return forms;
    }
    // A last consonant is doubled before an ending: log, logger.
    let last = &stem[stem.len() - 1..];
    forms.extend([format!("{stem}{last}"), format!("{stem}{last}er")]);
    if let [root @ .., a, b] = stem.strip_suffix("er").unwrap_or(stem).as_bytes()
        && a == b
        && root.len() + 1 >= MIN_STEM_BYTES
    {
        forms.push(stem[..=root.len()].to_owned());
    }
    forms
}

fn with_other_endings(stem: &str, endings: &Endings) -> Vec<String> {
    let mut forms = Vec::new();
    if stem.len() < MIN_STEM_BYTES || !stem.bytes().all(|it| it.is_ascii_lowercase()) {
        return forms;
    }
    for &(one, other) in endings {
        for (own, new) in [(one, other), (other, one)] {
            forms.extend(stem.strip_suffix(own).map(|root| format!("{root}{new}")));
        }
    }
    forms.retain(|it| it.len() >= MIN_STEM_BYTES);
    forms
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::Tokeniser;

    fn other_forms(stem: &str) -> Vec<String> {
        [inflections(stem), derivations(stem)].concat()
    }

    #[test]
    fn each_of_two_forms_leads_to_the_other() {
        for pair in [
            ["alias", "aliases"],
            ["formatting", "formatter"],
            ["logging", "loggers"],
            ["parse", "parser"],
            ["write", "writer"],
            ["create", "creation"],
            ["verify", "verification"],
            ["resolve", "resolution"],
            ["index", "indices"],
            ["normalize", "normalise"],
        ] {
            let [one, other] = pair.map(|it| Tokeniser::default().whole_term(it));
            assert!(other_forms(&one).contains(&other), "{one} {other}");
            assert!(other_forms(&other).contains(&one), "{other} {one}");
        }
    }
}
