//! Splits a PowerShell command into words and the operators between statements. Brackets count as
//! the latter, since only the commands in them matter.

use std::iter::Peekable;
use std::str::Chars;

use crate::text::is_listed;

const KEYWORDS: &str = "if else elseif foreach for while do try catch finally in return";

pub enum Token {
    Word(Word),
    /// As a POSIX shell writes it.
    Operator(&'static str),
    /// `is_output` is false for the other streams.
    Redirect {
        is_output: bool,
    },
}

#[derive(Default)]
pub struct Word {
    /// Without its quotes, and with slashes for backslashes.
    pub text: String,
    /// The same, quoted for a POSIX shell.
    pub posix: String,
    pub is_quoted: bool,
}

impl Word {
    pub fn is_a_command(&self) -> bool {
        let starts_as_one = self.text.starts_with(char::is_alphabetic)
            || self.text.starts_with(['/', '%', '?'])
            || self.text.contains("./")
            || self.text.contains("]::");
        starts_as_one && !self.is_quoted && !is_listed(&self.text.to_lowercase(), KEYWORDS)
    }

    /// Of `$name` or `$env:NAME`.
    pub fn variable_name(&self) -> String {
        let name = self.text.rsplit(['$', ':']).next().unwrap_or_default();
        name.replace(|c: char| !c.is_ascii_alphanumeric(), "_")
    }

    fn push(&mut self, c: char) {
        let c = if c == '\\' { '/' } else { c };
        self.text.push(c);
        if c.is_alphanumeric() || "-_./*?".contains(c) {
            self.posix.push(c);
        } else if c == '\'' {
            self.posix += r#""'""#;
        } else {
            self.posix += &format!("'{c}'");
        }
    }

    fn push_variable(&mut self, rest: &mut Peekable<Chars>) {
        let mut name = String::new();
        while let Some(c) = rest.next_if(|&c| c.is_ascii_alphanumeric() || c == '_' || c == ':') {
            name.push(c);
        }
        self.text += &format!("${name}");
        if name.eq_ignore_ascii_case("pwd") {
            return self.posix.push('.');
        }
        self.posix += &format!("${{{}}}", name.rsplit(':').next().unwrap_or_default());
    }

    /// After the opening quote.
    fn push_string(&mut self, quote: char, rest: &mut Peekable<Chars>) {
        self.is_quoted |= self.text.is_empty();
        self.posix += "''";
        while let Some(c) = rest.next() {
            match c {
                _ if c == quote && rest.next_if_eq(&quote).is_none() => return,
                '`' if quote == '"' => rest.next().into_iter().for_each(|it| self.push(it)),
                '$' if quote == '"' => self.push_variable(rest),
                _ => self.push(c),
            }
        }
    }

    /// After the opening quote. Its text is a value, and names no file.
    fn skip_here_string(&mut self, quote: char, rest: &mut Peekable<Chars>) {
        self.is_quoted = true;
        self.posix += "''";
        while rest.any(|c| c == '\n') {
            if rest.next_if_eq(&quote).is_some() && rest.next_if_eq(&'@').is_some() {
                return;
            }
        }
    }
}

pub fn scan(script: &str) -> Vec<Token> {
    let mut tokens = Vec::new();
    let mut word = Word::default();
    let mut rest = script.chars().peekable();
    while let Some(c) = rest.next() {
        let mut ending = None;
        match c {
            '\'' | '"' => {
                word.push_string(c, &mut rest);
                continue;
            }
            '@' if word.text.is_empty() && matches!(rest.peek(), Some('\'' | '"')) => {
                word.skip_here_string(rest.next().unwrap_or('\''), &mut rest);
            }
            '$' if rest.peek() != Some(&'(') => {
                word.push_variable(&mut rest);
                continue;
            }
            // It joins two lines, or makes the next character plain.
            '`' => match rest.next() {
                Some('\r' | '\n') => drop(rest.next_if_eq(&'\n')),
                escaped => {
                    escaped.into_iter().for_each(|it| word.push(it));
                    continue;
                }
            },
            '#' if word.text.is_empty() => while rest.next_if(|&c| c != '\n').is_some() {},
            '=' if word.text.starts_with('$') => {
                tokens.push(Token::Word(std::mem::take(&mut word)));
                word.push(c);
            }
            '>' => {
                let is_stream = word.text.len() == 1 && "23456*".contains(&word.text);
                let is_output = !is_stream || word.text == "*";
                if is_stream {
                    word = Word::default();
                }
                rest.next_if_eq(&'>');
                let is_merge = rest.next_if_eq(&'&').is_some();
                ending = Some(Token::Redirect {
                    is_output: is_output && !is_merge,
                });
            }
            // A parameter may be joined to its value.
            ':' if word.text.starts_with('-') && !word.is_quoted => {}
            // The arguments of a method.
            '(' if word.text.contains("]::") => {}
            '|' if rest.next_if_eq(&'|').is_some() => ending = Some(Token::Operator("||")),
            '&' if rest.next_if_eq(&'&').is_some() => ending = Some(Token::Operator("&&")),
            '|' => {
                while rest.next_if(|c| c.is_whitespace()).is_some() {}
                ending = Some(Token::Operator("|"));
            }
            ';' | '\n' | '(' | ')' | '{' | '}' => ending = Some(Token::Operator(";")),
            _ if c.is_whitespace() || c == ',' => {}
            _ => {
                word.push(c);
                continue;
            }
        }
        if !word.posix.is_empty() {
            tokens.push(Token::Word(std::mem::take(&mut word)));
        }
        tokens.extend(ending);
    }
    if !word.posix.is_empty() {
        tokens.push(Token::Word(word));
    }
    tokens
}
