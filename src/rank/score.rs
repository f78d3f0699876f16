//! The last step: from features and weights to scores and an order. It reads neither the index nor
//! any file, so that a fit made outside the program means the same here.

use super::Features;
use super::candidates::ScoredFile;
use crate::index::FileId;
use crate::repo::RepoPath;

const BEST_SCORE: f32 = 100.0;
/// The best file that was not read scores this share of the least one that was.
const UNREAD_SHARE: f32 = 0.99;

/// All that decides the place of a file that was read.
pub struct MeasuredFile<'a> {
    pub file: FileId,
    pub path: &'a RepoPath,
    /// How surely the whole query names this file. A higher tier goes first whatever its features.
    pub tier: u8,
    pub features: Features,
}

#[derive(Debug, Clone)]
pub struct Match {
    pub file: FileId,
    pub score: f32,
    /// For the files that were read.
    pub features: Option<Box<Features>>,
}

/// Best first, with ties by path. A score never rises down the list, even where a tier overrules
/// the features.
pub fn order(files: Vec<MeasuredFile>, weights: &Features) -> Vec<Match> {
    let mut totals: Vec<(f32, MeasuredFile)> = files
        .into_iter()
        .map(|it| (weighted_sum(&it.features, weights), it))
        .collect();
    totals.sort_by(|(a_total, a), (b_total, b)| {
        b.tier
            .cmp(&a.tier)
            .then(b_total.total_cmp(a_total))
            .then_with(|| a.path.cmp(b.path))
    });
    let mut matches = Vec::with_capacity(totals.len());
    let mut score = BEST_SCORE;
    let mut previous = totals.first().map_or(0.0, |&(total, _)| total);
    for (total, measured) in totals {
        score *= ((total - previous).min(0.0) / 2.0).exp();
        previous = total;
        matches.push(Match {
            file: measured.file,
            score,
            features: Some(Box::new(measured.features)),
        });
    }
    matches
}

/// They keep their order and proportions, below the least of those that were read.
pub fn append_unread(matches: &mut Vec<Match>, unread: &[ScoredFile]) {
    let scale = match (matches.last(), unread.first()) {
        (Some(least), Some(next)) => least.score / next.score.max(1e-6),
        _ => 0.0,
    };
    matches.extend(unread.iter().map(|it| Match {
        file: it.file,
        score: it.score * scale * UNREAD_SHARE,
        features: None,
    }));
}

fn weighted_sum(features: &Features, weights: &Features) -> f32 {
    let pairs = features.values().into_iter().zip(weights.values());
    pairs.map(|(feature, weight)| feature * weight).sum()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::index::testing::file_id;
    use crate::repo::testing::path;

    fn features(title: f32, test: f32) -> Features {
        Features {
            title,
            test,
            ..Features::default()
        }
    }

    /// Each file is a path, a tier and its features. Its id is its place in the list.
    fn matches(files: &[(&str, u8, Features)], weights: &Features) -> Vec<Match> {
        let paths: Vec<RepoPath> = files.iter().map(|(name, ..)| path(name)).collect();
        let mut measured = Vec::new();
        for (number, (_, tier, features)) in files.iter().enumerate() {
            measured.push(MeasuredFile {
                file: file_id(number),
                path: &paths[number],
                tier: *tier,
                features: features.clone(),
            });
        }
        order(measured, weights)
    }

    #[track_caller]
    fn check(matches: &[Match], expected: &[(usize, f32)]) {
        let found: Vec<_> = matches
            .iter()
            .map(|it| (it.file, it.score.round()))
            .collect();
        let expected: Vec<_> = expected
            .iter()
            .map(|&(number, score)| (file_id(number), score))
            .collect();
        assert_eq!(found, expected);
    }

    #[test]
    fn the_weights_decide_and_two_points_cost_a_factor_of_e() {
        let files = [("a", 0, features(1.0, 0.0)), ("b", 0, features(2.0, 1.0))];
        check(
            &matches(&files, &features(2.0, 0.0)),
            &[(1, 100.0), (0, 37.0)],
        );
        check(
            &matches(&files, &features(2.0, -4.0)),
            &[(0, 100.0), (1, 37.0)],
        );
    }

    #[test]
    fn a_tier_overrules_features_and_no_score_rises() {
        let files = [("a", 0, features(9.0, 0.0)), ("b", 1, features(0.0, 0.0))];
        check(
            &matches(&files, &features(1.0, 0.0)),
            &[(1, 100.0), (0, 100.0)],
        );
    }

    #[test]
    fn ties_go_by_path() {
        let files = [("b", 0, features(1.0, 0.0)), ("a", 0, features(1.0, 0.0))];
        check(
            &matches(&files, &features(1.0, 0.0)),
            &[(1, 100.0), (0, 100.0)],
        );
    }

    #[test]
    fn unread_files_follow_in_proportion() {
        let mut all = matches(&[("a", 0, features(1.0, 0.0))], &features(1.0, 0.0));
        let unread = [(1, 900.0), (2, 300.0)].map(|(number, score)| ScoredFile {
            score,
            file: file_id(number),
        });
        append_unread(&mut all, &unread);
        check(&all, &[(0, 100.0), (1, 99.0), (2, 33.0)]);
    }
}
