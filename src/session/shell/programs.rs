//! What common programs do with their arguments. A search shows nothing: a hit is not a read.

use super::effect::ShellEffect;
use super::words::ShellWord;
use super::{powershell, scripts};
use crate::session::event::Lines;
use crate::session::patch::patched_files;
use crate::text::is_listed;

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
const TEST_RUNNERS: &str = "pytest py.test unittest tox nox jest vitest mocha ava rspec phpunit \
    pest ctest nextest bats prove";
const TASK_RUNNERS: &str = "cargo go npm npx pnpm yarn bun bunx deno node python uv poetry hatch \
    make just mvn mvnw gradle gradlew dotnet swift mix rake rails bundle composer flutter dart \
    sbt bazel zig";
/// The verbs by which git brings other text into the tree.
const GIT_CHECKOUTS: &str = "checkout switch pull merge rebase stash reset restore revert \
    cherry-pick am bisect";
/// With these, a test runner runs none.
const NO_RUN: &str = "--collect-only --co --list --listTests --no-run --dry-run --help --version";
const SHELLS: [&str; 4] = ["sh", "bash", "zsh", "dash"];
const INTERPRETERS: [&str; 6] = ["python", "node", "ruby", "perl", "bun", "deno"];

/// Whether what is piped into this program still reaches the agent as text.
pub fn passes_text_on(program: &str) -> bool {
    VIEWERS.contains(&program)
        || STREAM_EDITORS.contains(&program)
        || matches!(program, "cut" | "tee" | "expand" | "fold" | "tr")
}

pub fn effects_of(words: &[ShellWord], here_document: Option<&str>) -> Vec<ShellEffect> {
    // It only says where the programs are.
    if matches!(words, [first, flag, ..] if first.text == "command" && flag.text == "-v") {
        return vec![ShellEffect::MayFail];
    }
    let Some((program, arguments)) = without_wrappers(words).split_first() else {
        return Vec::new();
    };
    let is_own_script = program.text.starts_with("./");
    let program = base_name(&program.text);
    let first_argument = arguments.first().map(|word| word.text.as_str());
    match program {
        "cd" | "pushd" => vec![ShellEffect::Enters(operands(arguments, &[]).pop())],
        "echo" | "printf" | "pwd" | "true" | "set" => Vec::new(),
        "coldstart" => own_command(arguments),
        _ if runs_tests(program, arguments)
            || (is_own_script && first_argument == Some("test")) =>
        {
            vec![ShellEffect::MayFail, ShellEffect::RunsTests]
        }
        _ if SEARCHERS.contains(&program)
            || (program == "git" && first_argument == Some("grep")) =>
        {
            let mut effects = vec![
                ShellEffect::MayFail,
                ShellEffect::Searches(operands(arguments, &[])),
            ];
            let options_with_values = ["-A", "-B", "-C", "-m", "-g", "-t", "--include", "--glob"];
            let mut words = operands(arguments, &options_with_values).into_iter();
            if let Some(pattern) = words
                .nth(usize::from(program == "git"))
                .filter(|_| program != "find")
            {
                effects.push(ShellEffect::Seeks(pattern.text));
            }
            if arguments.iter().any(|word| word.text.starts_with("-exec")) {
                effects.push(ShellEffect::Unknown(Vec::new()));
            }
            effects
        }
        "popd" => vec![ShellEffect::Enters(None)],
        "tee" => vec![ShellEffect::Changes(operands(arguments, &[]))],
        "cp" => {
            let target = operands(arguments, &[]).pop();
            vec![ShellEffect::Changes(target.into_iter().collect())]
        }
        "mv" | "rm" => vec![ShellEffect::Changes(operands(arguments, &[]))],
        "git" => git_command(arguments),
        "apply_patch" | "applypatch" => {
            let patch = here_document.or(first_argument).unwrap_or_default();
            let files = patched_files(patch).map(ShellWord::literal).collect();
            vec![ShellEffect::Changes(files)]
        }
        "perl" if has_flag(arguments, 'i', "") => {
            vec![ShellEffect::Changes(operands(arguments, &[]))]
        }
        _ if VIEWERS.contains(&program) => {
            let files = operands(arguments, &[]);
            vec![ShellEffect::Shows(files, lines_shown(words))]
        }
        _ if STREAM_EDITORS.contains(&program) => {
            vec![stream_editor(program, arguments, lines_shown(words))]
        }
        _ if SHELLS.contains(&program) => match value_of(arguments, 'c').or(here_document) {
            Some(script) => vec![ShellEffect::Runs(script.to_owned())],
            None => unknown(arguments),
        },
        "pwsh" | "powershell" => {
            let mut rest = arguments.iter().map(|it| it.text.as_str());
            if rest.any(|it| it == "-c" || it.eq_ignore_ascii_case("-command")) {
                let script = rest.collect::<Vec<_>>().join(" ");
                vec![ShellEffect::Runs(powershell::to_posix(&script))]
            } else {
                unknown(arguments)
            }
        }
        _ if INTERPRETERS.contains(&without_version(program)) => {
            let inline = value_of(arguments, 'c').or(value_of(arguments, 'e'));
            let script = inline.or(here_document).unwrap_or_default();
            let mut effects = unknown(arguments);
            effects.extend(scripts::effects_of(script));
            effects
        }
        _ => unknown(arguments),
    }
}

fn unknown(arguments: &[ShellWord]) -> Vec<ShellEffect> {
    vec![
        ShellEffect::MayFail,
        ShellEffect::Unknown(operands(arguments, &[])),
    ]
}

fn git_command(arguments: &[ShellWord]) -> Vec<ShellEffect> {
    let operands = operands(arguments, &["-c", "-C"]);
    let Some((verb, files)) = operands.split_first() else {
        return vec![ShellEffect::MayFail];
    };
    let keeps_files = arguments.iter().any(|word| word.text == "--cached");
    match verb.text.as_str() {
        "mv" | "rm" if !keeps_files => vec![ShellEffect::Changes(files.to_vec())],
        "diff" | "status" => vec![ShellEffect::Reviews],
        "apply" => unknown(files),
        "submodule" | "sparse-checkout" | "lfs" => vec![
            ShellEffect::MayFail,
            ShellEffect::RunsGit,
            ShellEffect::CompletesCheckout,
        ],
        verb if is_listed(verb, GIT_CHECKOUTS) => vec![ShellEffect::MayFail, ShellEffect::RunsGit],
        _ => vec![ShellEffect::MayFail],
    }
}

fn stream_editor(program: &str, arguments: &[ShellWord], lines: Option<Lines>) -> ShellEffect {
    let is_in_place = has_flag(arguments, 'i', "--in-place");
    if !is_in_place && arguments.iter().any(is_line_filter) {
        return ShellEffect::Searches(operands(arguments, &[]));
    }
    // To jq and yq, `-e` and `-f` mean other things.
    let is_like_sed = !program.ends_with('q');
    let options_with_values: &[&str] = if is_like_sed {
        &["-e", "-f", "-F", "-v"]
    } else {
        &[]
    };
    let has_script_option = is_like_sed
        && (has_flag(arguments, 'e', "--expression") || has_flag(arguments, 'f', "--file"));
    let mut files = operands(arguments, options_with_values);
    if !has_script_option && !files.is_empty() {
        files.remove(0);
    }
    if is_in_place {
        ShellEffect::Changes(files)
    } else {
        ShellEffect::Shows(files, lines)
    }
}

/// `gs --symbol` prints code, but which lines only it knows; it counts as a look at the file's
/// head.
fn own_command(arguments: &[ShellWord]) -> Vec<ShellEffect> {
    let Some((verb, rest)) = arguments.split_first() else {
        return Vec::new();
    };
    match verb.text.as_str() {
        "find" => {
            let query = rest.iter().map(|word| format!("{} ", word.text)).collect();
            vec![ShellEffect::Finds(query)]
        }
        "gs" if rest.iter().any(|word| word.text.starts_with("--symbol")) => {
            let files = operands(rest, &["--symbol"]);
            vec![ShellEffect::Shows(files, Some((1, 1)))]
        }
        "kb" => vec![ShellEffect::ShowsNotes],
        _ => Vec::new(),
    }
}

/// A test runner, or a build tool whose first operands name one or a `test` task.
fn runs_tests(program: &str, arguments: &[ShellWord]) -> bool {
    if arguments.iter().any(|it| is_listed(&it.text, NO_RUN)) {
        return false;
    }
    if is_test_runner(program) {
        return true;
    }
    let is_tool = TASK_RUNNERS
        .split(' ')
        .any(|tool| tool == without_version(program));
    let is_install = arguments
        .iter()
        .any(|word| matches!(word.text.as_str(), "install" | "add" | "i"));
    is_tool && !is_install && arguments.iter().take(3).any(is_test_task)
}

fn is_test_runner(name: &str) -> bool {
    TEST_RUNNERS
        .split(' ')
        .any(|runner| runner == base_name(name))
}

fn is_test_task(word: &ShellWord) -> bool {
    if word.text.len() >= 40 {
        return false;
    }
    let mut parts = word.text.split([':', '-']);
    is_test_runner(&word.text) || parts.any(|part| part == "test" || part == "tests")
}

/// The range of `sed -n 10,40p` or `head -n 40`.
pub fn lines_shown(words: &[ShellWord]) -> Option<Lines> {
    let (program, arguments) = without_wrappers(words).split_first()?;
    let mut texts = arguments.iter().map(|word| word.text.as_str());
    match base_name(&program.text) {
        "head" if texts.clone().all(|text| !text.starts_with("-c")) => {
            let count = texts.find_map(|text| text.trim_start_matches(['-', 'n']).parse().ok());
            Some((1, count.unwrap_or(10)))
        }
        "sed" | "gsed" => texts.find_map(range_printed_by),
        _ => None,
    }
}

fn range_printed_by(sed_script: &str) -> Option<Lines> {
    let range = sed_script.strip_suffix('p')?;
    let (first, last) = range.split_once(',').unwrap_or((range, range));
    let last = if last == "$" {
        u32::MAX
    } else {
        last.parse().ok()?
    };
    Some((first.parse().ok()?, last))
}

/// `/word/` or `/word/p`, which prints what grep would. A range, `/a/,/b/p`, prints a passage.
fn is_line_filter(script: &ShellWord) -> bool {
    script
        .text
        .strip_prefix('/')
        .and_then(|rest| rest.split_once('/'))
        .is_some_and(|(_, action)| matches!(action.trim(), "" | "p" | "{print}"))
}

pub fn without_wrappers(mut words: &[ShellWord]) -> &[ShellWord] {
    while let Some((first, rest)) = words.split_first()
        && WRAPPERS.contains(&base_name(&first.text))
    {
        let own = rest.iter().take_while(|word| is_for_wrapper(word)).count();
        words = &rest[own..];
    }
    words
}

/// An option, a number or an assignment.
fn is_for_wrapper(word: &ShellWord) -> bool {
    word.text
        .starts_with(|c: char| c == '-' || c.is_ascii_digit())
        || word.text.contains('=')
}

fn without_version(program: &str) -> &str {
    program.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.')
}

fn base_name(program: &str) -> &str {
    let name = program.rsplit('/').next().unwrap_or_default();
    match name.rsplit_once('.') {
        Some((bare, "exe" | "cmd" | "bat")) => bare,
        _ => name,
    }
}

fn has_flag(arguments: &[ShellWord], letter: char, long: &str) -> bool {
    arguments
        .iter()
        .any(|word| is_flag(&word.text, letter, long))
}

/// The word after `-c`, or after `-lc`.
fn value_of(arguments: &[ShellWord], letter: char) -> Option<&str> {
    let pair = arguments
        .windows(2)
        .find(|pair| pair[0].text.ends_with(letter) && is_flag(&pair[0].text, letter, ""))?;
    Some(&pair[1].text)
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
fn operands(arguments: &[ShellWord], options_with_values: &[&str]) -> Vec<ShellWord> {
    let mut operands = Vec::new();
    let mut is_value = false;
    for word in arguments {
        if !is_value && !word.text.starts_with('-') && word.known() != Some("") {
            operands.push(word.clone());
        }
        is_value = options_with_values.contains(&word.text.as_str());
    }
    operands
}
