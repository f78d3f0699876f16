//! What common programs do with their arguments. One that is not listed here shows and changes
//! nothing, which is right for searches: a hit is not a read.

use super::scripts;
use super::words::Word;
use crate::session::Lines;

const VIEWERS: [&str; 12] = [
    "cat", "head", "tail", "bat", "batcat", "less", "more", "nl", "tac", "xxd", "od", "strings",
];
/// Their first operand is a program, unless an option supplies it.
const STREAM_EDITORS: [&str; 6] = ["sed", "gsed", "awk", "gawk", "jq", "yq"];
/// They run the command that follows their own options.
const WRAPPERS: [&str; 9] = [
    "sudo", "env", "time", "command", "builtin", "exec", "nohup", "nice", "timeout",
];
const SEARCHERS: [&str; 8] = ["grep", "egrep", "fgrep", "rg", "ag", "ack", "find", "fd"];
const TEST_RUNNERS: &str = "pytest py.test unittest tox nox jest vitest mocha ava rspec phpunit pest ctest nextest bats prove";
const TASK_RUNNERS: &str = "cargo go npm npx pnpm yarn bun bunx deno node python uv poetry hatch make just mvn mvnw gradle gradlew \
    dotnet swift mix rake rails bundle composer flutter dart sbt bazel zig";
const SHELLS: [&str; 4] = ["sh", "bash", "zsh", "dash"];
const INTERPRETERS: [&str; 6] = ["python", "node", "ruby", "perl", "bun", "deno"];

pub enum ShellEffect {
    Shows(Vec<Word>, Option<Lines>),
    Changes(Vec<Word>),
    /// `None` for a folder that cannot be known.
    Enters(Option<Word>),
    Runs(String),
    Finds(String),
    Searches,
    RunsTests,
    /// A program that we know nothing of, and that is likelier to fail than a `cat`.
    MayFail,
}

/// Whether what is piped into this program still reaches the agent as text.
pub fn passes_text_on(program: &str) -> bool {
    VIEWERS.contains(&program)
        || STREAM_EDITORS.contains(&program)
        || matches!(program, "cut" | "tee" | "expand" | "fold" | "tr")
}

pub fn deeds(words: &[Word], here_document: Option<&str>) -> Vec<ShellEffect> {
    let Some((program, arguments)) = without_wrappers(words).split_first() else {
        return Vec::new();
    };
    let program = base_name(&program.text);
    let has_flag =
        |letter: char, long: &str| arguments.iter().any(|it| is_flag(&it.text, letter, long));
    let value_of = |letter: char| {
        arguments
            .windows(2)
            .find(|pair| pair[0].text.ends_with(letter) && is_flag(&pair[0].text, letter, ""))
            .map(|pair| &pair[1].text)
    };
    match program {
        "cd" | "pushd" => vec![ShellEffect::Enters(operands(arguments, &[]).pop())],
        "echo" | "printf" | "pwd" | "true" | "set" => Vec::new(),
        "coldstart" => own_command(arguments),
        _ if runs_tests(program, arguments) => vec![ShellEffect::MayFail, ShellEffect::RunsTests],
        _ if SEARCHERS.contains(&program)
            || (program == "git" && arguments.first().is_some_and(|it| it.text == "grep")) =>
        {
            vec![ShellEffect::MayFail, ShellEffect::Searches]
        }
        "popd" => vec![ShellEffect::Enters(None)],
        "tee" => vec![ShellEffect::Changes(operands(arguments, &[]))],
        "cp" | "mv" => vec![ShellEffect::Changes(
            operands(arguments, &[]).pop().into_iter().collect(),
        )],
        "apply_patch" | "applypatch" => {
            let patch = here_document.or(arguments.first().map(|patch| patch.text.as_str()));
            vec![ShellEffect::Changes(
                scripts::patched_files(patch.unwrap_or_default())
                    .map(Word::literal)
                    .collect(),
            )]
        }
        "perl" if has_flag('i', "") => vec![ShellEffect::Changes(operands(arguments, &[]))],
        _ if VIEWERS.contains(&program) => vec![ShellEffect::Shows(
            operands(arguments, &[]),
            lines_shown(words),
        )],
        _ if STREAM_EDITORS.contains(&program)
            && !has_flag('i', "--in-place")
            && arguments.iter().any(is_line_filter) =>
        {
            vec![ShellEffect::Searches]
        }
        _ if STREAM_EDITORS.contains(&program) => {
            let skipped = usize::from(
                !program.ends_with('q')
                    && (has_flag('e', "--expression") || has_flag('f', "--file")),
            );
            let files = operands(
                arguments,
                if program.ends_with('q') {
                    &[]
                } else {
                    &["-e", "-f", "-F", "-v"]
                },
            )
            .into_iter()
            .skip(1 - skipped)
            .collect();
            vec![if has_flag('i', "--in-place") {
                ShellEffect::Changes(files)
            } else {
                ShellEffect::Shows(files, lines_shown(words))
            }]
        }
        _ if SHELLS.contains(&program) => {
            vec![
                value_of('c')
                    .map(String::as_str)
                    .or(here_document)
                    .map_or(ShellEffect::MayFail, |it| ShellEffect::Runs(it.to_owned())),
            ]
        }
        _ if INTERPRETERS.contains(&without_version(program)) => {
            let script = value_of('c')
                .or(value_of('e'))
                .map(String::as_str)
                .or(here_document);
            [ShellEffect::MayFail]
                .into_iter()
                .chain(scripts::deeds(script.unwrap_or_default()))
                .collect()
        }
        _ => vec![ShellEffect::MayFail],
    }
}

/// `gs --symbol` prints code, but which lines only it knows; it counts as a look at the file's
/// head.
fn own_command(arguments: &[Word]) -> Vec<ShellEffect> {
    match arguments
        .split_first()
        .map(|(verb, rest)| (verb.text.as_str(), rest))
    {
        Some(("find", rest)) => vec![ShellEffect::Finds(
            rest.iter().map(|word| format!("{} ", word.text)).collect(),
        )],
        Some(("gs", rest)) if rest.iter().any(|word| word.text.starts_with("--symbol")) => {
            vec![ShellEffect::Shows(
                operands(rest, &["--symbol"]),
                Some((1, 1)),
            )]
        }
        _ => Vec::new(),
    }
}

/// A test runner, or a build tool whose first operands name one or a `test` task.
fn runs_tests(program: &str, arguments: &[Word]) -> bool {
    let is_runner = |name: &str| {
        TEST_RUNNERS
            .split(' ')
            .any(|runner| runner == base_name(name))
    };
    let is_task = |word: &Word| {
        is_runner(&word.text)
            || word
                .text
                .split([':', '-'])
                .any(|part| part == "test" || part == "tests")
    };
    let is_tool = TASK_RUNNERS
        .split(' ')
        .any(|tool| tool == without_version(program));
    let is_install = arguments
        .iter()
        .any(|word| matches!(word.text.as_str(), "install" | "add" | "i"));
    is_runner(program)
        || (is_tool
            && !is_install
            && arguments
                .iter()
                .take(3)
                .any(|word| word.text.len() < 40 && is_task(word)))
}

/// The range of `sed -n 10,40p` or `head -n 40`.
pub fn lines_shown(words: &[Word]) -> Option<Lines> {
    let (program, arguments) = without_wrappers(words).split_first()?;
    let mut texts = arguments.iter().map(|word| word.text.as_str());
    match base_name(&program.text) {
        "head" if texts.clone().all(|text| !text.starts_with("-c")) => Some((
            1,
            texts
                .find_map(|text| text.trim_start_matches(['-', 'n']).parse().ok())
                .unwrap_or(10),
        )),
        "sed" | "gsed" => texts.find_map(|script| {
            let range = script.strip_suffix('p')?;
            let (first, last) = range.split_once(',').unwrap_or((range, range));
            Some((
                first.parse().ok()?,
                if last == "$" {
                    u32::MAX
                } else {
                    last.parse().ok()?
                },
            ))
        }),
        _ => None,
    }
}

/// `/word/` or `/word/p`, which prints what grep would. A range, `/a/,/b/p`, prints a passage.
fn is_line_filter(script: &Word) -> bool {
    script
        .text
        .strip_prefix('/')
        .and_then(|rest| rest.split_once('/'))
        .is_some_and(|(_, action)| matches!(action.trim(), "" | "p" | "{print}"))
}

fn without_wrappers(mut words: &[Word]) -> &[Word] {
    while let Some((_, rest)) = words
        .split_first()
        .filter(|(first, _)| WRAPPERS.contains(&base_name(&first.text)))
    {
        let is_own = |word: &&Word| {
            word.text
                .starts_with(|c: char| c == '-' || c.is_ascii_digit())
                || word.text.contains('=')
        };
        words = &rest[rest.iter().take_while(is_own).count()..];
    }
    words
}

fn without_version(program: &str) -> &str {
    program.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.')
}

fn base_name(program: &str) -> &str {
    program.rsplit('/').next().unwrap_or_default()
}

/// `-i`, `-ni`, `-i.bak`, or the long form. What follows `-I` or `-M` is a value.
fn is_flag(argument: &str, letter: char, long: &str) -> bool {
    match argument.strip_prefix('-') {
        Some(rest) if !rest.starts_with('-') => rest
            .chars()
            .take_while(|c| c.is_ascii_alphanumeric() && !"IM".contains(*c))
            .take(4)
            .any(|c| c == letter),
        _ => !long.is_empty() && argument.starts_with(long),
    }
}

/// The arguments that are not options. An option's value may be among them, but it names no
/// existing file.
fn operands(arguments: &[Word], options_with_values: &[&str]) -> Vec<Word> {
    let is_value =
        |at: usize| at > 0 && options_with_values.contains(&arguments[at - 1].text.as_str());
    let is_operand = |&(at, word): &(usize, &Word)| {
        !word.text.starts_with('-') && !is_value(at) && word.known() != Some("")
    };
    arguments
        .iter()
        .enumerate()
        .filter(is_operand)
        .map(|(_, word)| word.clone())
        .collect()
}
