//! What a file is for, judged by the conventions that projects share. Ranking puts plain source
//! first.

use serde::{Deserialize, Serialize};

use crate::repo::{RepoPath, SEAL};
use crate::text::is_listed;

const TEST_FOLDERS: &str = "test tests __tests__ spec specs testdata test_data fixtures \
    __fixtures__ __mocks__ __snapshots__ e2e";
const DOC_FOLDERS: &str = "doc docs documentation example examples sample samples";
const DOC_EXTENSIONS: &str = "md mdx markdown rst adoc asciidoc txt org rdoc pod";
const VENDOR_FOLDERS: &str = "vendor vendored _vendor third_party thirdparty third-party \
    node_modules bower_components site-packages";
const GENERATED_FOLDERS: &str = "dist generated __generated__";
const GENERATED_ENDINGS: &str = ".min.js .min.css .bundle.js .map .lock -lock.json -lock.yaml \
    go.sum .snap .pb.go _pb2.py .g.dart";
const CODE_EXTENSIONS: &str = "py pyi pyw pyx js jsx mjs cjs ts tsx mts cts vue svelte astro rs \
    go java kt kts scala groovy gradle cs fs vb c h cc cpp cxx hpp hh m mm swift dart rb rake php \
    lua ex exs erl hs ml clj cljs zig nim jl r pl pm sh bash zsh ksh bats ps1 sql sol cu cuh c++ \
    h++ hxx ipp inl sc sbt gvy gemspec ru jbuilder phtml ipynb tf proto";
/// Only the head of a file is searched for a generator's notice.
const NOTICE_BYTES: usize = 600;
const MINIFIED_MEAN_LINE_BYTES: usize = 1000;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Role {
    pub is_test: bool,
    pub is_doc: bool,
    /// Vendored or generated: nobody edits it here.
    pub is_derived: bool,
    pub is_code: bool,
}

impl Role {
    /// Anything but the project's own source and settings.
    pub fn is_secondary(self) -> bool {
        self.is_test || self.is_doc || self.is_derived
    }

    pub fn of(path: &RepoPath, text: &str) -> Role {
        let folder = path.folder().to_lowercase();
        let extension = path.extension().to_lowercase();
        if is_wiring(&extension, text) {
            return Role {
                is_derived: true,
                ..Role::default()
            };
        }
        let is_generated = is_under(&folder, GENERATED_FOLDERS)
            || GENERATED_ENDINGS
                .split(' ')
                .any(|ending| path.name().ends_with(ending))
            || looks_generated(text);
        Role {
            is_test: is_under(&folder, TEST_FOLDERS)
                || path.folder().split('/').any(is_test_set)
                || has_test_name(path),
            is_doc: is_under(&folder, DOC_FOLDERS) || is_listed(&extension, DOC_EXTENSIONS),
            is_derived: is_under(&folder, VENDOR_FOLDERS) || is_generated,
            is_code: is_listed(&extension, CODE_EXTENSIONS) || text.starts_with("#!"),
        }
    }
}

/// Our own files in a project say nothing about it.
fn is_wiring(extension: &str, text: &str) -> bool {
    let last_line = text.lines().next_back().unwrap_or_default();
    last_line.contains(SEAL) || (extension == "json" && text.contains("coldstart hook "))
}

fn is_under(folder: &str, list: &str) -> bool {
    folder.split('/').any(|name| is_listed(name, list))
}

/// A source set or a project of tests, such as `jvmTest`, `Shop.Tests` or `e2e-tests`.
fn is_test_set(folder: &str) -> bool {
    ["Test", "Tests", "-test", "-tests", "_tests"]
        .iter()
        .any(|ending| folder.ends_with(ending))
}

fn has_test_name(path: &RepoPath) -> bool {
    let stem = path.stem();
    matches!(stem, "tests" | "conftest")
        || stem.starts_with("test_")
        || [
            "_test", "_tests", "_spec", ".test", ".spec", ".test-d", "Test", "Tests",
        ]
        .iter()
        .any(|ending| stem.ends_with(ending))
}

fn looks_generated(text: &str) -> bool {
    let head = text[..text.floor_char_boundary(NOTICE_BYTES)].to_lowercase();
    let has_notice =
        head.contains("@generated") || (head.contains("generated") && head.contains("do not edit"));
    has_notice || is_minified(text)
}

fn is_minified(text: &str) -> bool {
    let lines = memchr::memchr_iter(b'\n', text.as_bytes()).count() + 1;
    text.len() / lines > MINIFIED_MEAN_LINE_BYTES
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::repo::testing::path;

    #[test]
    fn roles_follow_common_conventions() {
        let code = Role {
            is_code: true,
            ..Role::default()
        };
        let test = Role {
            is_test: true,
            ..code
        };
        let derived = Role {
            is_derived: true,
            ..code
        };
        let doc = Role {
            is_doc: true,
            ..Role::default()
        };
        for (file, text, expected) in [
            ("src/latest.py", "", code),
            ("bin/deploy", "#!/bin/sh", code),
            ("Tests/Foo.swift", "", test),
            ("src/a.spec.ts", "", test),
            ("pkg/a_test.go", "", test),
            ("vendor/a.go", "", derived),
            (
                "a.go",
                "// Code generated by stringer; DO NOT EDIT.",
                derived,
            ),
            ("README.md", "", doc),
            ("config.yml", "", Role::default()),
        ] {
            assert_eq!(Role::of(&path(file), text), expected, "{file}");
        }
    }
}
