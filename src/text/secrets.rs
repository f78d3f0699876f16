//! Recognises text that is shaped like a credential. Hashes, variable names and placeholders are not.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::OnceLock;

use regex::Regex;

const MASK: &str = "[redacted]";

struct Rule {
    what: &'static str,
    /// Lower-case fragments, one of which must be present. They spare most calls the cost of compiling.
    hints: &'static str,
    /// The first group that takes part is the secret.
    pattern: &'static str,
    is_real: fn(&str) -> bool,
    compiled: OnceLock<Regex>,
}

const fn rule(what: &'static str, hints: &'static str, pattern: &'static str, is_real: fn(&str) -> bool) -> Rule {
    Rule { what, hints, pattern, is_real, compiled: OnceLock::new() }
}

const SECRET_NAME_HINTS: &str =
    "passw passphrase pwd secret token apikey _key -key accesskey accountkey privatekey signingkey credential";

static RULES: [Rule; 9] = [
    rule(
        "a private key",
        "private key",
        r#"(-----BEGIN [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-----(?:(?:\\n|[ \t\r\n"'+,-])*[A-Za-z0-9+/=]{16,})*)"#,
        |_| true,
    ),
    rule(
        "an access token",
        "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- xox xapp- sk- sk_ rk_ whsec_ npm_ pypi- hf_ aiza ya29. dop_v1_ shpat_ sg.",
        r"(?-u)\b(?:gh[pousr]_|github_pat_|glpat-|xox[abeprs]-|xapp-|sk-|[sr]k_(?:live|test)_|whsec_|npm_|pypi-|hf_|AIza|ya29\.|dop_v1_|shpat_|SG\.)([\w-]{16,})",
        is_unwordlike,
    ),
    rule("an AWS access key", "akia asia", r"(?-u)\b((?:AKIA|ASIA)[A-Z0-9]{16})\b", |_| true),
    rule("a JSON web token", "eyj", r"(?-u)\b(eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,})", |_| true),
    rule(
        "a webhook address",
        "hooks.slack.com /api/webhooks/",
        r"(?:hooks\.slack\.com/services|/api/webhooks)/([A-Za-z0-9_/-]{24,})",
        is_random,
    ),
    rule("a password in a URL", "://", r"://[^ \t\n/:@]*:([^ \t\n/@]+)@", |value| !is_placeholder(value)),
    rule("an authorization header", "bearer basic", r"(?i-u)\b(?:bearer|basic) +([\w.~+/=-]{20,})", is_random),
    rule(
        "a secret value",
        SECRET_NAME_HINTS,
        r#"(?i-u:passw(?:or)?d|passphrase|pwd|secret|token|(?:api|access|account|private|secret|signing)[_-]?key|credentials?)["'`]? *[:=] *["'`]?([^ \t\r\n"'`,;]{8,})"#,
        |value| is_random(value) && !is_placeholder(value),
    ),
    rule(
        "a secret in a sentence",
        SECRET_NAME_HINTS,
        r#"(?i-u:passw(?:or)?d|passphrase|secret|token|key) is ["'`]?([^ \t\r\n"'`,;]{8,})"#,
        // Prose names algorithms here, such as `base64url` and `argon2id`.
        |value| {
            is_random(value)
                && (value.len() >= 20 || (value.contains(char::is_uppercase) && value.contains(char::is_lowercase)))
        },
    ),
];

/// In a settings file, any value under such a name is a secret, however plain it looks.
static SETTING: Rule = rule(
    "a secret setting",
    SECRET_NAME_HINTS,
    r#"(?i-u:passw(?:or)?d|passphrase|secret|token|(?:api|access|private|secret|signing)[_-]?key)(?:["']?[ \t]*[:=][ \t]*["']?([^ \t\r\n"'{\[][^\r\n"']*)|>([^<\r\n]+)</)"#,
    |value| !is_placeholder(value),
);

/// What the first secret in `text` looks like.
pub fn find_secret(text: &str) -> Option<&'static str> {
    let lower = text.to_ascii_lowercase();
    RULES.iter().find(|rule| !rule.spans(text, &lower).is_empty()).map(|rule| rule.what)
}

pub fn redact(text: &str) -> Cow<'_, str> {
    mask(text, RULES.iter())
}

pub fn redact_settings(text: String) -> String {
    match mask(&text, RULES.iter().chain([&SETTING])) {
        Cow::Owned(masked) => masked,
        Cow::Borrowed(_) => text,
    }
}

/// Line numbers stay as they were.
fn mask<'a>(text: &'a str, rules: impl Iterator<Item = &'static Rule>) -> Cow<'a, str> {
    let lower = text.to_ascii_lowercase();
    let mut spans: Vec<Range<usize>> = rules.flat_map(|rule| rule.spans(text, &lower)).collect();
    if spans.is_empty() {
        return Cow::Borrowed(text);
    }
    spans.sort_by_key(|span| span.start);
    let (mut masked, mut done) = (String::new(), 0);
    for span in spans {
        if span.start >= done {
            masked.extend([&text[done..span.start], MASK]);
        }
        let hidden = done.max(span.start)..done.max(span.end);
        masked.extend(text[hidden.clone()].matches('\n'));
        done = hidden.end;
    }
    Cow::Owned(masked + &text[done..])
}

impl Rule {
    fn spans(&self, text: &str, lower: &str) -> Vec<Range<usize>> {
        if !self.hints.split(' ').any(|hint| lower.contains(hint)) {
            return Vec::new();
        }
        let regex = self.compiled.get_or_init(|| Regex::new(self.pattern).expect("a test runs every rule"));
        let values = regex.captures_iter(text).filter_map(|groups| groups.iter().skip(1).flatten().next());
        values.filter(|value| (self.is_real)(value.as_str())).map(|value| value.range()).collect()
    }
}

/// Generated tokens have a long run with no separator, or many digits. Names are short words joined.
fn is_unwordlike(value: &str) -> bool {
    value.split(['_', '-']).any(|run| run.len() >= 16) || value.bytes().filter(u8::is_ascii_digit).count() >= 5
}

/// Mixes letters with digits as a password does, and is neither code nor a name with a number on the end.
fn is_random(value: &str) -> bool {
    let value = value.trim_end_matches(['.', ')']);
    let is_code = value.contains(['(', '[']) || value.contains("://") || value.starts_with(['/', '.', '~']);
    let is_word = |part: &str| {
        part.trim_end_matches(|c: char| c.is_ascii_digit()).chars().all(char::is_alphabetic) && part.len() < 16
    };
    let is_joined_name = value.contains(['_', '.', '-']) && value.split(['_', '.', '-']).all(is_word);
    value.contains(|c: char| c.is_ascii_digit()) && value.contains(char::is_alphabetic) && !is_code && !is_joined_name
}

fn is_placeholder(value: &str) -> bool {
    let is_variable_name = value.bytes().all(|byte| byte.is_ascii_uppercase() || byte == b'_');
    let is_stand_in =
        ["password", "pass", "passwd", "pw", "pwd", "secret", "token", "true", "false", "null"].contains(&value.trim());
    value.starts_with(['$', '{', '<', '%', '*', '[', '…'])
        || value.chars().all(|c| "xX.".contains(c))
        || is_variable_name
        || is_stand_in
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Built at run time, so that scanners do not report this file.
    fn made_up(length: usize) -> String {
        "aB3dE6gH9".chars().cycle().take(length).collect()
    }

    #[test]
    fn every_rule_matches_its_sample() {
        let samples = [
            format!("-----BEGIN RSA {} KEY-----\n{}", "PRIVATE", made_up(40)),
            format!("uses ghp_{}.", made_up(36)),
            format!("AKIA{}", made_up(16).to_uppercase()),
            format!("eyJ{0}.eyJ{0}.{0}", made_up(12)),
            format!("https://hooks.slack.com/services/T0/B0/{}", made_up(24)),
            "postgres://app:opensesame@db/shop".to_owned(),
            format!("Authorization: Bearer {}", made_up(24)),
            format!("DB_PASSWORD=\"{}\"", made_up(10)),
            format!("the admin password is {}", made_up(10)),
        ];
        let expected: Vec<_> = RULES.iter().map(|rule| Some(rule.what)).collect();
        assert_eq!(samples.map(|sample| find_secret(&sample)).to_vec(), expected);
    }

    #[test]
    fn hashes_names_and_placeholders_pass() {
        for innocent in [
            "fixed in 3f786850e387550fdab836ed7e6dc881de23001b, sha256:5c6aa0151b0b",
            "token = process.env.API_KEY, or secret_key = settings.OAUTH2_SECRET",
            "password = hash_v2(raw); the token is refreshed; token: oauth2_access_token",
            "postgres://user:${DB_PASSWORD}@host and https://user:password@host:8080/x",
            "see the task-runner-configuration-file, sk-learn-compatible-estimators, npm_config_registry_url",
            "The token is base64-encoded, the password is argon2id hashed and the secret is HMAC-SHA256 signed",
            "Basic authentication_middleware_class runs first",
        ] {
            assert_eq!(find_secret(innocent), None, "{innocent}");
        }
    }

    #[test]
    fn settings_lose_their_secret_values_and_keep_their_lines() {
        let settings = format!(
            "db:\n  password: plain words\n  url: x://u:{}@h\n  token: ${{TOKEN}}\n<secret>abc</secret>",
            made_up(9)
        );
        let expected =
            "db:\n  password: [redacted]\n  url: x://u:[redacted]@h\n  token: ${TOKEN}\n<secret>[redacted]</secret>";
        assert_eq!(redact_settings(settings), expected);
        assert_eq!(redact_settings("signingKey: abc".to_owned()), "signingKey: [redacted]");
    }
}
