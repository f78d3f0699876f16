//! Most rules are put as plain remarks, such as "we don't mock the clock". A weighted sum of a
//! prompt's words and pairs of words tells those from tasks. `bench/run fit-rules` fits the weights.

use std::collections::HashSet;

use crate::text;

/// Each line is a weight in hundredths, a blank and a feature. The first is the bias.
const WEIGHTS: &str = include_str!("weights.txt");
/// A longer prompt counts as if it had so many features, or any long one would pass.
const USUAL_FEATURES: usize = 20;
/// The log odds at which about one task in fifty is taken for a rule.
const ENOUGH: f32 = 0.5;

pub fn is_that_of_a_rule(lines: &str) -> bool {
    let features = features_of(lines);
    let mut weights = WEIGHTS.lines().filter_map(|line| line.split_once(' '));
    let value = |weight: &str| weight.parse::<f32>().unwrap_or_default() / 100.0;
    let bias = weights.next().map_or(0.0, |(weight, _)| value(weight));
    let held = weights.filter(|(_, feature)| features.contains(*feature));
    let sum: f32 = held.map(|(weight, _)| value(weight)).sum();
    let scale = USUAL_FEATURES as f32 / features.len().max(USUAL_FEATURES) as f32;
    bias + scale * sum >= ENOUGH
}

/// `^` is the start, `|` the end of a clause and `?` that of a question.
fn features_of(lines: &str) -> HashSet<String> {
    let plain = lines.to_lowercase().replace(['\'', '’'], "");
    let mut tokens = vec!["^"];
    for line in plain.lines() {
        for chunk in line.split_whitespace() {
            tokens.extend(text::words(chunk));
            if chunk.ends_with('?') {
                tokens.push("?");
            } else if chunk.ends_with([',', ';', ':', '!', '.', '—']) {
                tokens.push("|");
            }
        }
        if tokens.last() != Some(&"|") {
            tokens.push("|");
        }
    }
    let pairs = tokens.windows(2).map(|pair| pair.join(" "));
    pairs
        .chain(tokens.iter().map(|&it| it.to_owned()))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `bench/test_moments.py` holds the fit to the same.
    #[test]
    fn the_features_are_words_and_pairs_with_the_ends_of_clauses() {
        let mut features = Vec::from_iter(features_of("No, don’t. a/b?"));
        features.sort();
        let expected = "?,? |,^,^ no,a,a b,b,b ?,dont,dont |,no,no |,|,| a,| dont";
        assert_eq!(features.join(","), expected);
    }
}
