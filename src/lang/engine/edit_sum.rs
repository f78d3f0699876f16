//! A hash of code to which separate edits add separate amounts. The sum of a merged file therefore
//! follows from the sums of the two branches and of their base. Stored notes hold these sums, as
//! they do fingerprints.

use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

/// A phrase ends after one of these, unless one of the closers follows.
const PHRASE_ENDS: [&str; 5] = [";", "{", "}", ",", ">"];
const CLOSERS: [&str; 4] = [";", "}", ")", "]"];

pub fn sum_of_lines<'a>(lines: impl Iterator<Item = &'a str>) -> u32 {
    sum_of_neighbours(lines.map(|line| xxh3_64(line.as_bytes())))
}

/// By phrases and not by tokens, whose pairs stay the same when two statements change places.
pub fn sum_of_tokens<'a>(tokens: impl Iterator<Item = &'a str>) -> u32 {
    let mut phrases: Vec<u64> = Vec::new();
    let mut has_ended = true;
    for token in tokens {
        let mut so_far = 0;
        if !has_ended || CLOSERS.contains(&token) {
            so_far = phrases.pop().unwrap_or_default();
        }
        phrases.push(xxh3_64_with_seed(token.as_bytes(), so_far));
        has_ended = PHRASE_ENDS.contains(&token);
    }
    sum_of_neighbours(phrases.into_iter())
}

fn sum_of_neighbours(hashes: impl Iterator<Item = u64>) -> u32 {
    let mut sum = 0u32;
    let mut previous = 0;
    for hash in hashes {
        sum = sum.wrapping_add(xxh3_64_with_seed(&hash.to_le_bytes(), previous) as u32);
        previous = hash;
    }
    sum
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sum(text: &str) -> u32 {
        sum_of_tokens(text.split(' '))
    }

    #[test]
    fn edits_with_a_statement_between_them_add_up() {
        let expected = sum("{ X ; Y ; b ; c ; }")
            .wrapping_add(sum("{ a ; b ; Z ; }"))
            .wrapping_sub(sum("{ a ; b ; c ; }"));
        assert_eq!(sum("{ X ; Y ; b ; Z ; }"), expected);
    }

    #[test]
    fn moving_a_statement_or_a_block_changes_the_sum() {
        for (before, after) in [
            ("a ( ) ; b ( ) ; c ( ) ;", "a ( ) ; c ( ) ; b ( ) ;"),
            ("if a { b ; } c ; d ;", "if a { b ; c ; } d ;"),
            (
                "if a { b ; } if c { d ; } if e { f ; }",
                "if a { b ; } if e { f ; } if c { d ; }",
            ),
        ] {
            assert_ne!(sum(before), sum(after), "{after}");
        }
    }

    #[test]
    fn sums_stay_the_same_between_releases() {
        let sums = [sum("f ( ) { a ; b ; }"), sum_of_lines("a\nb".lines())];
        assert_eq!(sums, [210_298_188, 128_786_155]);
    }
}
