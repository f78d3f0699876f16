//! Restates a PowerShell command as one for a POSIX shell that does the same to files, so that one
//! reader serves both.

mod cmdlets;
mod tokens;

use super::MAX_COMMAND_BYTES;
use tokens::{Token, Word};

/// Whether the line has something that no POSIX shell would be given.
pub fn is_recognised(line: &str) -> bool {
    let starts = line.split(['|', ';', '(', '{', '=']);
    let mut programs = starts.filter_map(|it| it.split_whitespace().next());
    // A quoted name may be the argument of a search.
    let is_unquoted = |name: &str| {
        let before = &line[..line.find(name).unwrap_or_default()];
        ['"', '\'']
            .iter()
            .all(|&quote| before.matches(quote).count().is_multiple_of(2))
    };
    line.starts_with("$env:")
        || line.ends_with("@'")
        || programs.any(|it| cmdlets::is_cmdlet(it) && is_unquoted(it))
}

pub fn to_posix(script: &str) -> String {
    let mut posix = String::new();
    if script.len() > MAX_COMMAND_BYTES {
        return posix;
    }
    let mut words: Vec<Word> = Vec::new();
    let mut redirect = None;
    let mut tokens = tokens::scan(script)
        .into_iter()
        .chain([Token::Operator(";")]);
    while let Some(token) = tokens.next() {
        match token {
            Token::Word(word) => words.push(word),
            Token::Redirect { is_output } => {
                if let Some(Token::Word(target)) = tokens.next()
                    && is_output
                {
                    redirect = Some(target);
                }
            }
            Token::Operator(";") if words.is_empty() && posix.ends_with("; ") => {}
            Token::Operator(operator) => {
                posix += &statement(&words);
                if let Some(target) = redirect.take() {
                    posix += &format!(" > {}", target.posix);
                }
                posix += &format!(" {operator} ");
                words.clear();
            }
        }
    }
    posix
}

fn statement(words: &[Word]) -> String {
    match words {
        [variable, equals, value] if equals.text == "=" && value.is_quoted => {
            format!("{}={}", variable.variable_name(), value.posix)
        }
        [_, equals, command @ ..] if equals.text == "=" => statement(command),
        [call, program, arguments @ ..] if call.text == "&" => cmdlets::restate(program, arguments),
        [program, arguments @ ..] if program.is_a_command() => cmdlets::restate(program, arguments),
        // A value, or a keyword.
        _ => "true".to_owned(),
    }
}
