//! A hash of a list of tokens to which separate edits add separate amounts. The sum of a merged
//! file therefore follows from the sums of the two branches and of their base.

use xxhash_rust::xxh3::xxh3_64;

/// Adds up a hash of each pair of neighbours. Stored notes hold it, as they do fingerprints.
pub fn edit_sum<'a>(tokens: impl Iterator<Item = &'a str>) -> u32 {
    let mut sum = 0u32;
    let mut previous = 0u64;
    for token in tokens {
        let own = xxh3_64(token.as_bytes());
        let pair = (u128::from(own) << 64) | u128::from(previous);
        sum = sum.wrapping_add(xxh3_64(&pair.to_le_bytes()) as u32);
        previous = own;
    }
    sum
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sum(text: &str) -> u32 {
        edit_sum(text.split(' '))
    }

    #[test]
    fn edits_with_a_token_between_them_add_up() {
        let expected = sum("a X Y c d e")
            .wrapping_add(sum("a b c e"))
            .wrapping_sub(sum("a b c d e"));
        assert_eq!(sum("a X Y c e"), expected);
        assert_ne!(sum("a Y X c e"), expected);
    }

    #[test]
    fn sums_stay_the_same_between_releases() {
        assert_eq!(sum("def f ( ) :"), 512_055_886);
    }
}
