//! Files whose content must never reach the index, a page or a note.

use super::RepoPath;

const KEY_EXTENSIONS: [&str; 9] = ["pem", "key", "p8", "p12", "pfx", "ppk", "jks", "keystore", "kdbx"];
const CREDENTIAL_FILES: [&str; 10] = [
    "id_rsa",
    "id_dsa",
    "id_ecdsa",
    "id_ed25519",
    ".netrc",
    "_netrc",
    ".pgpass",
    ".htpasswd",
    ".pypirc",
    ".git-credentials",
];
const SETTINGS_EXTENSIONS: [&str; 10] =
    ["yml", "yaml", "json", "toml", "ini", "properties", "conf", "cfg", "xml", "tfvars"];
const MAX_VARIABLE_NAME_BYTES: usize = 80;

impl RepoPath {
    pub fn holds_secrets(&self) -> bool {
        self.is_env_file() || KEY_EXTENSIONS.contains(&self.extension()) || CREDENTIAL_FILES.contains(&self.name())
    }

    pub fn is_env_file(&self) -> bool {
        let after_prefix = self.name().strip_prefix(".env");
        after_prefix.is_some_and(|rest| rest == "rc" || !rest.starts_with(char::is_alphabetic))
            || self.extension() == "env"
    }
}

/// What may be indexed and shown of a file. An environment file keeps its variable names and its
/// line numbers; a key file keeps nothing; a settings file loses its secret values.
pub fn showable(path: &RepoPath, text: String) -> String {
    if path.is_env_file() {
        text.lines().map(|line| variable_name(line).map_or("\n".to_owned(), |name| format!("{name}=\n"))).collect()
    } else if path.holds_secrets() {
        String::new()
    } else if SETTINGS_EXTENSIONS.contains(&path.extension()) || path.name() == ".npmrc" {
        crate::text::redact_settings(text)
    } else {
        text
    }
}

fn variable_name(line: &str) -> Option<&str> {
    let name = line.trim_start().trim_start_matches("export ").split_once('=')?.0.trim();
    // A line of a base64 value can end in `=` too, but it mixes the cases.
    let is_one_case = !name.contains(char::is_lowercase) || !name.contains(char::is_uppercase);
    let is_name = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    (is_name && is_one_case && (1..=MAX_VARIABLE_NAME_BYTES).contains(&name.len())).then_some(name)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::repo::testing::path;

    #[test]
    fn only_variable_names_survive() {
        let text = "# from vault\nexport API_KEY=abc\nCERT=\"one\nTWl4ZWQ=\"\ndb_url = x\n";
        for name in [".env", "app/.env.local", "prod.env", ".envrc"] {
            assert_eq!(showable(&path(name), text.to_owned()), "\nAPI_KEY=\nCERT=\n\ndb_url=\n");
        }
        assert_eq!(showable(&path("tls/server.key"), text.to_owned()), "");
        assert_eq!(showable(&path("env.py"), text.to_owned()), text);
    }
}
