//! Credentials that their own shape gives away, with no name beside them.

use std::ops::Range;

use super::bytes::{
    byte_at, byte_before, contains, is_line_break, is_quote, is_word, is_word_or_hyphen, limited,
    run_end, run_start,
};
use super::{Examined, values};

#[rustfmt::skip]
pub const TOKEN_PREFIXES: &[&str] = &[
    "ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "glpat-", "xoxa-", "xoxb-", "xoxe-",
    "xoxp-", "xoxr-", "xoxs-", "xapp-", "sk-", "sk_live_", "sk_test_", "rk_live_", "rk_test_",
    "whsec_", "npm_", "pypi-", "hf_", "AIza", "ya29.", "dop_v1_", "shpat_", "SG.",
];
const KEY_HEADERS: &[&str] = &["Proc-Type:", "DEK-Info:", "Version:", "Comment:"];
/// Elsewhere `-p` names a port, a package or a folder.
const PASSWORD_COMMANDS: &[&str] = &["mysql", "mariadb", "mongo", "sshpass", "login", "sqlcmd"];
const MAX_COMMAND_BYTES: usize = 120;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SecretFormat {
    PrivateKey,
    AccessToken,
    AwsKey,
    WebToken,
    Webhook,
    UrlPassword,
    DsnPassword,
    Authorization,
    PasswordFlag,
    UserFlag,
}

impl SecretFormat {
    pub const COUNT: usize = SecretFormat::UserFlag as usize + 1;

    pub fn description(self) -> &'static str {
        match self {
            SecretFormat::PrivateKey => "a private key",
            SecretFormat::AccessToken => "an access token",
            SecretFormat::AwsKey => "an AWS access key",
            SecretFormat::WebToken => "a JSON web token",
            SecretFormat::Webhook => "a webhook address",
            SecretFormat::UrlPassword | SecretFormat::DsnPassword => "a password in a URL",
            SecretFormat::Authorization => "an authorization header",
            SecretFormat::PasswordFlag | SecretFormat::UserFlag => "a password in a command",
        }
    }

    /// `at` is where the format's trigger starts.
    pub fn read(self, text: &[u8], at: usize) -> Option<Examined> {
        match self {
            SecretFormat::PrivateKey => private_key(text, at),
            SecretFormat::Webhook => webhook(text, at),
            SecretFormat::UrlPassword => url_password(text, at),
            SecretFormat::DsnPassword => dsn_password(text, at),
            _ if !starts_word(text, at) => None,
            SecretFormat::AccessToken => access_token(text, at),
            SecretFormat::AwsKey => aws_key(text, at),
            SecretFormat::WebToken => web_token(text, at),
            SecretFormat::Authorization => authorization(text, at),
            SecretFormat::PasswordFlag => password_flag(text, at),
            SecretFormat::UserFlag => user_flag(text, at),
        }
    }
}

/// The letter of an escaped line break or tab is no part of the word after it.
fn starts_word(text: &[u8], at: usize) -> bool {
    !is_word(byte_before(text, at)) || text[..at].ends_with(b"\\n") || text[..at].ends_with(b"\\t")
}

fn judged(text: &[u8], span: Range<usize>, is_secret: impl Fn(&[u8]) -> bool) -> Option<Examined> {
    Some(Examined {
        is_secret: !span.is_empty() && is_secret(&text[span.clone()]),
        span,
    })
}

fn private_key(text: &[u8], at: usize) -> Option<Examined> {
    let start = at.checked_sub("-----".len())?;
    if !text[start..].starts_with(b"-----BEGIN ") {
        return None;
    }
    let label_end = run_end(text, at, |byte| {
        byte.is_ascii_uppercase() || byte.is_ascii_digit() || byte == b' '
    });
    if !contains(&text[at..label_end], "PRIVATE KEY") || !text[label_end..].starts_with(b"-----") {
        return None;
    }
    let mut end = label_end + "-----".len();
    let mut next = end;
    loop {
        let line = key_line_start(text, next);
        if KEY_HEADERS
            .iter()
            .any(|header| text[line..].starts_with(header.as_bytes()))
        {
            next = run_end(text, line, |byte| !is_line_break(byte) && byte != b'\\');
            end = next;
            continue;
        }
        next = run_end(text, line, |byte| {
            byte.is_ascii_alphanumeric() || b"+/=".contains(&byte)
        });
        // A plus sign may join two strings or start a line of base64.
        if next == line || next - run_start(text, line, 16, |byte| byte == b'+') < 16 {
            return Some(Examined {
                span: start..end,
                is_secret: true,
            });
        }
        end = next;
    }
}

/// Skips what lies between the lines of a key that is written as strings in code.
fn key_line_start(text: &[u8], mut at: usize) -> usize {
    loop {
        match &text[at..] {
            [b'\\', b'n' | b'r', ..] => at += 2,
            [
                b' ' | b'\t' | b'\r' | b'\n' | b'"' | b'\'' | b'+' | b',' | b'-' | b'\\' | b'.',
                ..,
            ] => at += 1,
            _ => return at,
        }
    }
}

fn access_token(text: &[u8], at: usize) -> Option<Examined> {
    let prefix = TOKEN_PREFIXES
        .iter()
        .find(|prefix| text[at..].starts_with(prefix.as_bytes()))?;
    let start = at + prefix.len();
    let mut end = run_end(text, start, is_word_or_hyphen);
    // The part after the second dot is the secret one.
    if *prefix == "SG."
        && end - start >= 16
        && byte_at(text, end) == b'.'
        && is_word_or_hyphen(byte_at(text, end + 1))
    {
        end = run_end(text, end + 1, is_word_or_hyphen);
    }
    judged(text, start..end, is_token_body)
}

/// Generated tokens have a long run with no separator, or many digits. Names are short words
/// joined.
fn is_token_body(body: &[u8]) -> bool {
    let has_long_run = body
        .split(|byte| b"_-".contains(byte))
        .any(|run| run.len() >= 16);
    body.len() >= 16
        && (has_long_run || body.iter().filter(|byte| byte.is_ascii_digit()).count() >= 5)
}

fn aws_key(text: &[u8], at: usize) -> Option<Examined> {
    judged(text, at..run_end(text, at, is_word), |key| {
        key.len() == 20
            && key
                .iter()
                .all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit())
    })
}

fn web_token(text: &[u8], at: usize) -> Option<Examined> {
    if !text[at..].starts_with(b"eyJ") {
        return None;
    }
    let header_end = run_end(text, at, is_word_or_hyphen);
    let end =
        web_token_part(text, header_end).and_then(|payload_end| web_token_part(text, payload_end));
    match end {
        Some(end) if header_end - at >= 11 => Some(Examined {
            span: at..end,
            is_secret: true,
        }),
        _ => Some(Examined {
            span: at..header_end,
            is_secret: false,
        }),
    }
}

/// The end of the part that follows the dot at `dot`.
fn web_token_part(text: &[u8], dot: usize) -> Option<usize> {
    if byte_at(text, dot) != b'.' {
        return None;
    }
    let end = run_end(text, dot + 1, is_word_or_hyphen);
    (end - dot > 8).then_some(end)
}

fn webhook(text: &[u8], at: usize) -> Option<Examined> {
    let prefixes = ["hooks.slack.com/services/", "/api/webhooks/"];
    let start = at
        + prefixes
            .iter()
            .find(|prefix| text[at..].starts_with(prefix.as_bytes()))?
            .len();
    let end = run_end(text, start, |byte| is_word_or_hyphen(byte) || byte == b'/');
    judged(text, start..end, |path| {
        path.len() >= 24 && values::mixes_letters_and_digits(path)
    })
}

fn url_password(text: &[u8], at: usize) -> Option<Examined> {
    let user = at + "://".len();
    let end = run_end(text, user, |byte| !b" \t\n/@\"".contains(&byte));
    if byte_at(text, end) != b'@' {
        return None;
    }
    match text[user..end].iter().position(|&byte| byte == b':') {
        Some(colon) => judged(text, user + colon + 1..end, |password| {
            !values::is_placeholder(password)
        }),
        // Git hosts take a token in place of the user.
        None => judged(text, user..end, |token| {
            token.len() >= 20 && values::is_generated(token)
        }),
    }
}

/// `user:password@tcp(host)`, which has no scheme.
fn dsn_password(text: &[u8], at: usize) -> Option<Examined> {
    let user = run_start(text, at, MAX_COMMAND_BYTES, |byte| {
        is_argument(byte) && byte != b'/'
    });
    let colon = text[user..at].iter().position(|&byte| byte == b':')?;
    judged(text, user + colon + 1..at, |password| {
        !values::is_placeholder(password)
    })
}

fn authorization(text: &[u8], at: usize) -> Option<Examined> {
    let start = run_end(text, run_end(text, at, is_word), |byte| byte == b' ');
    let end = run_end(text, start, |byte| {
        is_word(byte) || b".~+/=-".contains(&byte)
    });
    judged(text, start..end, |token| {
        token.len() >= 20 && (values::is_chosen(token) || values::is_generated(token))
    })
}

/// `mysql -pVALUE` and `docker login -p VALUE`.
fn password_flag(text: &[u8], at: usize) -> Option<Examined> {
    if byte_before(text, at) != b' ' || !follows_command(text, at, PASSWORD_COMMANDS) {
        return None;
    }
    let span = argument(text, at + "-p".len());
    judged(text, span, |password| {
        values::is_chosen(password) || values::is_generated(password)
    })
}

/// `curl -u user:VALUE`.
fn user_flag(text: &[u8], at: usize) -> Option<Examined> {
    if !follows_command(text, at, &["curl"]) {
        return None;
    }
    let pair = argument(text, run_end(text, at, is_word_or_hyphen));
    let colon = text[pair.clone()].iter().position(|&byte| byte == b':');
    let start = colon.map_or(pair.end, |colon| pair.start + colon + 1);
    judged(text, start..pair.end, |password| {
        values::is_chosen(password) || values::is_generated(password)
    })
}

fn follows_command(text: &[u8], at: usize, commands: &[&str]) -> bool {
    let mut start = run_start(text, at, MAX_COMMAND_BYTES, |byte| {
        !b"\n;|&".contains(&byte)
    });
    if text[..start].ends_with(b"\\\n") || text[..start].ends_with(b"\\\r\n") {
        start = at.saturating_sub(MAX_COMMAND_BYTES);
    }
    commands
        .iter()
        .any(|command| contains(&text[start..at], command))
}

fn argument(text: &[u8], after_flag: usize) -> Range<usize> {
    let start = run_end(limited(text, after_flag, 3), after_flag, |byte| {
        byte == b' ' || byte == b'\\' || is_quote(byte)
    });
    start..run_end(text, start, |byte| is_argument(byte) && byte != b'\\')
}

fn is_argument(byte: u8) -> bool {
    !byte.is_ascii_whitespace() && !is_quote(byte)
}
