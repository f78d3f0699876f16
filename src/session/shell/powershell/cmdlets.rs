//! The POSIX program for each cmdlet that reads, writes or finds files.

use super::tokens::Word;
use crate::text::is_listed;

/// Each cmdlet with its aliases, in lower case.
const CMDLETS: &[(&str, Role)] = &[
    (
        "get-content gc cat type readalltext readalllines",
        Role::Reads,
    ),
    (
        "set-content add-content ac out-file tee-object tee new-item ni clear-content writealltext \
         writealllines appendalltext",
        Role::Writes,
    ),
    ("select-object select", Role::Selects),
    ("select-string sls", Role::Searches),
    ("remove-item rm del ri erase", Role::Like("rm")),
    ("move-item mv move mi rename-item ren", Role::Like("mv")),
    ("copy-item cp copy cpi", Role::Like("cp")),
    (
        "set-location cd sl chdir push-location pushd",
        Role::Like("cd"),
    ),
    ("pop-location popd", Role::Like("popd")),
    (
        "write-output write-host echo get-location",
        Role::Like("echo"),
    ),
    (
        "get-childitem gci dir ls get-item test-path join-path resolve-path",
        Role::Like("ls"),
    ),
    ("foreach-object % out-string out-host", Role::Like("cat")),
    (
        "where-object where ? measure-object sort-object out-null",
        Role::Like("wc"),
    ),
];
const PATHS: &str = "-path -literalpath -filepath -lp";
const FIRST_LINES: &str = "-totalcount -head -first";
/// The other parameters that take a value.
const VALUED: &str = "-value -encoding -tail -last -skip -pattern -destination -newname -itemtype \
    -erroraction -ea -context -filter -include -exclude -inputobject -index -name -width -readcount";

#[derive(Clone, Copy)]
enum Role {
    Reads,
    Writes,
    Selects,
    Searches,
    /// It takes its files as this program does.
    Like(&'static str),
}

#[derive(Default)]
struct Arguments<'a> {
    /// Those that are named as paths, and those that are not named.
    operands: Vec<&'a str>,
    named: Vec<(String, &'a Word)>,
}

pub fn is_cmdlet(name: &str) -> bool {
    (name.contains('-') || name.contains("]::")) && role_of(name).is_some()
}

fn role_of(name: &str) -> Option<Role> {
    let name = name.rsplit("::").next()?.to_lowercase();
    let (_, role) = CMDLETS.iter().find(|(names, _)| is_listed(&name, names))?;
    Some(*role)
}

pub fn restate(program: &Word, words: &[Word]) -> String {
    let Some(role) = role_of(&program.text) else {
        let all = [program].into_iter().chain(words);
        return all
            .map(|it| it.posix.as_str())
            .collect::<Vec<_>>()
            .join(" ");
    };
    let arguments = Arguments::of(words);
    let files = arguments.operands.join(" ");
    match (role, arguments.number(FIRST_LINES)) {
        (Role::Reads | Role::Selects, Some(count)) => {
            let skipped = arguments.number("-skip").unwrap_or_default();
            format!("sed -n {},{}p {files}", skipped + 1, skipped + count)
        }
        (Role::Reads, None) => format!("cat {files}"),
        (Role::Selects, None) => "cat".to_owned(),
        (Role::Writes, _) => format!("tee {}", arguments.operands.first().unwrap_or(&"")),
        (Role::Searches, _) => format!("grep {} {files}", arguments.value("-pattern")),
        (Role::Like(name), _) => format!("{name} {files} {}", arguments.value("-destination")),
    }
}

impl<'a> Arguments<'a> {
    fn of(words: &'a [Word]) -> Arguments<'a> {
        let mut arguments = Arguments::default();
        let mut words = words.iter();
        while let Some(word) = words.next() {
            let name = word.text.to_lowercase();
            if word.is_quoted || !name.starts_with('-') {
                arguments.operands.push(&word.posix);
            } else if is_listed(&name, PATHS) {
                arguments
                    .operands
                    .splice(..0, words.next().map(|it| &*it.posix));
            } else if is_listed(&name, FIRST_LINES) || is_listed(&name, VALUED) {
                arguments
                    .named
                    .extend(words.next().map(|value| (name, value)));
            }
        }
        arguments
    }

    /// Empty if none of the names is given.
    fn value(&self, names: &str) -> &str {
        let found = self.named.iter().find(|(name, _)| is_listed(name, names));
        found.map_or("", |(_, value)| &value.posix)
    }

    fn number(&self, names: &str) -> Option<u64> {
        self.value(names).parse::<u32>().ok().map(u64::from)
    }
}
