//! Tests, documents, derived files and what is not code rank below plain source, unless the query
//! asks for their kind.

use crate::index::Role;

/// What is left of a first-pass score after each demotion.
const FACTOR: f32 = 0.5;

#[derive(Clone, Copy)]
pub struct Demotion {
    pub spares_tests: bool,
    pub spares_docs: bool,
}

impl Demotion {
    /// A file's role, less what the query asks for.
    #[inline]
    pub fn role(self, role: Role) -> Role {
        let is_spared_doc = self.spares_docs && role.is_doc;
        Role {
            is_test: role.is_test && !self.spares_tests,
            is_doc: role.is_doc && !self.spares_docs,
            is_code: role.is_code || is_spared_doc,
            ..role
        }
    }

    #[inline]
    pub fn is_source(self, role: Role) -> bool {
        self.count(role) == 0
    }

    #[inline]
    pub fn factor(self, role: Role) -> f32 {
        (0..self.count(role)).map(|_| FACTOR).product()
    }

    #[inline]
    fn count(self, role: Role) -> u8 {
        let role = self.role(role);
        u8::from(role.is_test) + u8::from(role.is_doc | role.is_derived) + u8::from(!role.is_code)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::repo::testing::path;

    #[test]
    fn each_reason_halves_a_score_unless_the_query_asks_for_that_kind() {
        for (file, spares_tests, spares_docs, factor) in [
            ("src/a.py", false, false, 1.0),
            ("tests/a.py", false, false, 0.5),
            ("tests/a.py", true, false, 1.0),
            ("guide.md", false, false, 0.25),
            ("guide.md", false, true, 1.0),
            ("tests/guide.md", false, false, 0.125),
            ("vendor/a.py", true, true, 0.5),
        ] {
            let demotion = Demotion {
                spares_tests,
                spares_docs,
            };
            assert_eq!(demotion.factor(Role::of(&path(file), "")), factor, "{file}");
        }
    }
}
