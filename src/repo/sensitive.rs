//! Files whose content must never reach the index, a page or a note.

use super::{RepoPath, file_name};

// Names are compared in lower case, and without what a backup adds to them.

#[rustfmt::skip]
const CREDENTIAL_EXTENSIONS: &[&str] = &[
    "pem", "key", "p8", "p12", "pfx", "pkcs12", "ppk", "jks", "jceks", "bks", "keystore", "kdbx",
    "keytab", "ovpn", "tfstate", "kubeconfig", "publishsettings",
];
/// A name, or the last parts of a path.
#[rustfmt::skip]
const CREDENTIAL_FILES: &[&str] = &[
    ".netrc", "_netrc", ".authinfo", ".pgpass", "pgpass.conf", ".my.cnf", ".mylogin.cnf",
    ".htpasswd", ".htdigest", ".pypirc", ".git-credentials", ".vault-token", ".vault_pass",
    ".vault-password", ".terraformrc", "terraform.rc", "credentials.tfrc.json", ".dockercfg",
    ".dockerconfigjson", ".docker/config.json", "containers/auth.json", ".composer/auth.json",
    "kubeconfig", "kubeconfig.yaml", "kubeconfig.yml", ".aws/credentials", ".s3cfg", ".boto",
    ".passwd-s3fs", "rclone.conf", ".databrickscfg", "application_default_credentials.json",
    "gcloud/credentials.db", ".gem/credentials", ".cargo/credentials", ".cargo/credentials.toml",
    "gh/hosts.yml",
];
/// Each file below one of these may hold a login.
const CREDENTIAL_FOLDERS: &[&str] = &[
    ".gnupg/",
    ".aws/sso/",
    ".aws/cli/cache/",
    "gcloud/legacy_credentials/",
];
const SSH_KEYS: &[&str] = &["id_rsa", "id_dsa", "id_ecdsa", "id_ed25519"];
/// How cloud consoles start the names of the JSON keys that they hand out.
const CLOUD_KEYS: &[&str] = &[
    "client_secret",
    "service-account",
    "service_account",
    "serviceaccountkey",
];
const ENV_FILES: &[&str] = &[".envrc", ".flaskenv", ".renviron", ".secrets"];
/// What follows `.env` in `app.env.local`. In `app.env.js`, it is code.
const ENV_STAGES: &[&str] = &[
    "local",
    "dev",
    "development",
    "test",
    "staging",
    "prod",
    "production",
];
const BACKUP_EXTENSIONS: &[&str] = &[
    "bak", "backup", "bkp", "old", "orig", "save", "copy", "tmp", "swp",
];
#[rustfmt::skip]
const SETTINGS_EXTENSIONS: &[&str] = &[
    "yml", "yaml", "json", "jsonc", "json5", "toml", "ini", "properties", "conf", "config", "cfg",
    "cnf", "xml", "plist", "tfvars", "npmrc",
];
/// Here `"password": "Passwort"` is a label on a form.
const TRANSLATION_FOLDERS: &[&str] = &[
    "i18n",
    "intl",
    "l10n",
    "lang",
    "locale",
    "locales",
    "translations",
];
const MAX_VARIABLE_NAME_BYTES: usize = 80;

impl RepoPath {
    pub fn holds_secrets(&self) -> bool {
        let path = original_path(self);
        is_env_name(file_name(&path)) || is_credential_file(&path)
    }

    pub fn is_env_file(&self) -> bool {
        is_env_name(file_name(&original_path(self)))
    }
}

/// What may be indexed and shown of a file. An environment file keeps its variable names and its
/// line numbers; a key file keeps nothing; a settings file loses its secret values.
pub fn showable(path: &RepoPath, text: String) -> String {
    let path = original_path(path);
    if is_env_name(file_name(&path)) {
        text.lines()
            .map(|line| variable_name(line).map_or("\n".to_owned(), |name| format!("{name}=\n")))
            .collect()
    } else if is_credential_file(&path) {
        String::new()
    } else if !SETTINGS_EXTENSIONS.contains(&extension(&path)) {
        text
    } else if path
        .split('/')
        .any(|folder| TRANSLATION_FOLDERS.contains(&folder))
    {
        crate::text::redact(&text).into_owned()
    } else {
        crate::text::redact_settings(text)
    }
}

/// The path in lower case, or that of the file of which it is a backup: `Server.KEY.1.bak` is
/// `server.key`.
fn original_path(path: &RepoPath) -> String {
    let mut path = path.as_str().to_ascii_lowercase();
    loop {
        path.truncate(path.trim_end_matches('~').len());
        let last = extension(&path);
        let is_date_or_number = !last.is_empty()
            && last
                .bytes()
                .all(|byte| byte.is_ascii_digit() || byte == b'-');
        if !is_date_or_number && !BACKUP_EXTENSIONS.contains(&last) {
            return path;
        }
        path.truncate(path.len() - last.len() - 1);
    }
}

/// Unlike `RepoPath::extension`, this counts a leading dot: `.npmrc` and `ci.npmrc` are one kind of
/// file.
fn extension(path: &str) -> &str {
    file_name(path)
        .rsplit_once('.')
        .map_or("", |(_, extension)| extension)
}

fn is_env_name(name: &str) -> bool {
    is_variant_of(name, ".env")
        || is_variant_of(name, ".dev.vars")
        || ENV_FILES.contains(&name)
        || extension(name) == "env"
        || name.rsplit_once('.').is_some_and(|(stem, stage)| {
            (stem.ends_with(".env") || stem == ".envrc") && ENV_STAGES.contains(&stage)
        })
}

fn is_variant_of(name: &str, base: &str) -> bool {
    name.strip_prefix(base)
        .is_some_and(|rest| !rest.starts_with(char::is_alphabetic))
}

fn is_credential_file(path: &str) -> bool {
    let name = file_name(path);
    let extension = extension(name);
    let is_ssh_key = extension.is_empty()
        && SSH_KEYS
            .iter()
            .any(|key| name.starts_with(key) || name.ends_with(key));
    let is_cloud_key = extension == "json"
        && (CLOUD_KEYS.iter().any(|start| name.starts_with(start))
            || name.contains("-firebase-adminsdk-"));
    let folder = path[..path.len() - name.len()].trim_end_matches('/');
    let is_login = match file_name(folder) {
        ".kube" => name.starts_with("config"),
        ".ssh" => {
            !["config", "known_hosts", "authorized_keys"].contains(&name) && extension.is_empty()
        }
        // Pipelines are kept here too.
        ".azure" => name.contains("token") || name.starts_with("service_principal"),
        _ => false,
    };
    is_ssh_key
        || is_cloud_key
        || is_login
        || CREDENTIAL_EXTENSIONS.contains(&extension)
        || name.ends_with(".tfstate.json")
        || CREDENTIAL_FILES
            .iter()
            .any(|file| path.strip_suffix(file).is_some_and(is_whole_folder))
        || CREDENTIAL_FOLDERS.iter().any(|folder| {
            path.find(folder)
                .is_some_and(|at| is_whole_folder(&path[..at]))
        })
}

fn is_whole_folder(prefix: &str) -> bool {
    prefix.is_empty() || prefix.ends_with('/')
}

fn variable_name(line: &str) -> Option<&str> {
    let name = line
        .trim_start()
        .trim_start_matches("export ")
        .split_once('=')?
        .0
        .trim();
    // A line of a base64 value can end in `=` too, but it mixes the cases.
    let is_one_case = !name.contains(char::is_lowercase) || !name.contains(char::is_uppercase);
    let is_name = name
        .bytes()
        .all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    (is_name && is_one_case && (1..=MAX_VARIABLE_NAME_BYTES).contains(&name.len())).then_some(name)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::repo::testing::path;

    #[test]
    fn only_variable_names_survive() {
        let text = "# from vault\nexport API_KEY=abc\nCERT=\"one\nTWl4ZWQ=\"\ndb_url = x\n";
        for name in [
            ".env",
            "app/.env.local",
            "prod.ENV",
            ".envrc",
            ".dev.vars.staging",
            "a.env.local",
            "a.env.bak",
        ] {
            assert_eq!(
                showable(&path(name), text.to_owned()),
                "\nAPI_KEY=\nCERT=\n\ndb_url=\n"
            );
        }
        assert_eq!(showable(&path("tls/server.key"), text.to_owned()), "");
        assert_eq!(showable(&path("env.py"), text.to_owned()), text);
    }

    #[test]
    fn credential_files_count_in_any_case_and_as_backups() {
        for name in [
            ".kube/config",
            "home/.kube/config-prod",
            "ci/.docker/config.json",
            ".aws/credentials.old",
            ".aws/sso/cache/a.json",
            "infra/terraform.tfstate",
            "terraform.tfstate.1700000000.backup",
            "tls/Server.KEY~",
            "keys/id_ed25519_deploy",
            ".ssh/deploy",
            "client_secret_12.apps.json",
        ] {
            assert!(path(name).holds_secrets(), "{name}");
            assert_eq!(showable(&path(name), "text".to_owned()), "");
        }
    }

    #[test]
    fn files_with_similar_names_are_ordinary() {
        for name in [
            "config",
            "docker/config.json",
            "src/kubeconfig.go",
            "src/credentials.rs",
            "id_rsa.pub",
            "vite.env.d.ts",
            ".environment",
            ".azure/pipeline.yml",
            "high/hosts.yml",
            "service-account.yaml",
            "man/key.1",
            ".bak",
        ] {
            assert!(!path(name).holds_secrets(), "{name}");
        }
    }

    #[test]
    fn settings_count_in_any_case_and_as_backups() {
        for name in ["Web.Config", "app.YML.orig", ".npmrc"] {
            assert_eq!(
                showable(&path(name), "password=plain".to_owned()),
                "password=[redacted]"
            );
        }
    }

    #[test]
    fn translations_keep_their_labels() {
        assert_eq!(
            showable(
                &path("config/locales/de.yml"),
                "password: Passwort".to_owned()
            ),
            "password: Passwort"
        );
    }
}
