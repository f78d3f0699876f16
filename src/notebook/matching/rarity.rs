//! How much it says that a note has a term: the fewer notes have it, the more.

/// Inverse document frequency, scaled to 1 for what at most one note has and to 0 for what all
/// have. The counts may be fractions, so that a caller can smooth them.
pub fn rarity(holders: f32, notes: f32) -> f32 {
    if holders <= 1.0 {
        return 1.0;
    }
    1.0 - holders.ln() / notes.ln()
}

/// BM25's count of a term: repeats add less and less, and a long text needs more of them.
pub fn saturated(count: f32, relative_length: f32) -> f32 {
    const K1: f32 = 1.2;
    const B: f32 = 0.75;
    count * (K1 + 1.0) / (count + K1 * (1.0 - B + B * relative_length))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_falls_from_one_to_zero() {
        assert_eq!(rarity(1.0, 100.0), 1.0);
        assert!((rarity(10.0, 100.0) - 0.5).abs() < 1e-6);
        assert_eq!(rarity(100.0, 100.0), 0.0);
    }

    #[test]
    fn an_unseen_term_and_a_lone_note_are_as_rare_as_can_be() {
        assert_eq!(rarity(0.0, 100.0), 1.0);
        assert_eq!(rarity(1.0, 1.0), 1.0);
    }
}
