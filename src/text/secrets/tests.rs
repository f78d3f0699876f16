//! Each form that a secret takes, beside the code and prose that resemble it.

use proptest::prelude::*;

use super::*;

/// Built at run time, so that scanners do not report this file.
fn made_up(length: usize) -> String {
    "aB3dE6gH9".chars().cycle().take(length).collect()
}

fn hexadecimal(length: usize) -> String {
    "9f86d081c".chars().cycle().take(length).collect()
}

/// `§` stands for the value.
const FORMS: &[&str] = &[
    "API_KEY: str = \"§\"",
    "api_key:Optional[str]='§'",
    "const apiKey: string = `§`;",
    "const API_KEY: &'static str = r#\"§\"#;",
    "static SIGNING_KEY: [u8; 21] = *b\"§\";",
    "var password string = \"§\"",
    "password := []byte(\"§\")",
    "Dim dbPassword As String = \"§\"",
    "char db_pass[32] = \"§\";",
    "NSString *const kClientSecret = @\"§\";",
    "public string Password { get; set; } = \"§\";",
    "token <- \"§\"",
    "API_TOKEN ?= §",
    "define('DB_PASSWORD', '§');",
    "define(\n  'DB_PASSWORD',\n  '§'\n);",
    "['password' => '§']",
    "Map(\"secret\" -> \"§\")",
    "mapOf(\"apiKey\" to \"§\")",
    "{:password \"§\"}",
    "os.environ[\"OPENAI_API_KEY\"] = \"§\"",
    "key = os.environ.get(\"SECRET_KEY\", \"§\")",
    "secret = os.getenv(\"APP\", \"§\")",
    "ENV.fetch('API_TOKEN') { '§' }",
    "const p = process.env.DB_PASS || '§';",
    "const password = process.env.P\n  ?? '§';",
    "env::var(\"API_TOKEN\").unwrap_or_else(|_| \"§\".into())",
    "parser.add_argument('--password', help='the login', default='§')",
    "password: SecretStr = Field(default=\"§\")",
    "user.setPassword(\"§\");",
    "if (password == \"§\") {",
    "fn api_key() -> &'static str { return \"§\"; }",
    "variable \"db_password\" {\n  type = string\n  default = \"§\"\n}",
    "export DB_PASS=§",
    "PGPASSWORD=§ psql",
    "echo ${DB_PASSWORD:-§",
    "ENV DB_PASSWORD §",
    "ARG NPM_TOKEN=§",
    "#define WIFI_PASS \"§\"",
    "deploy --api-key § --force",
    "deploy --password \\\n  §",
    "mysql -u root -p§ shop",
    "curl -u admin:§ localhost",
    "CREATE USER app IDENTIFIED BY '§';",
    "ALTER ROLE app WITH PASSWORD '§';",
    "Server=db;Uid=app;Pwd=§;Encrypt=true",
    "app:§@tcp(db:3306)/shop",
    "<property name=\"db.password\" value=\"§\" />",
    "<add value=\"§\" key=\"Mail:ApiKey\"/>",
    "<add key=\"ApiKey\"\n     type=\"text\"\n     value=\"§\"/>",
    "<password>§</password>",
    "<password>\n  <![CDATA[§]]>\n</password>",
    "<string name=\"api_key\">§</string>",
    "<key>APIKey</key>\n\t<string>§</string>",
    "<wsse:Password Type=\"text\">§</wsse:Password>",
    "password = is_live ? '§' : '§'",
    "user, password = 'admin', '§'",
    "$Password = ConvertTo-SecureString \"§\"",
    "def api_key\n  '§'\nend",
    "<name>db.password</name>\n<value>§</value>",
    "{\"source\": [\"x = 1\\napi_key = \\\"§\\\"\\n\"]}",
    "{\"key\": \"token\", \"value\": \"§\"}",
    "secret_key_base: §",
    "password: >-\n  §\nuser: app",
    "- name: DB_PASSWORD\n  value: §\n- name: HOST",
    "- value: \"§\"\n  name: DB_PASSWORD",
    "String clientSecret =\n    \"§\";",
    "password = \"\"\"\n§\n\"\"\"",
    "STRIPE_KEY = '§'",
    "API_KEYS = ['§', '§']",
    "secret = '§' +\n  '§'",
    "headers['Authorization'] = 'Token §'",
    "the admin password is §",
    "**Password:** `§`",
];

/// Here a hexadecimal value would be taken for a commit or an id.
const LOOSE_FORMS: &[&str] = &[
    "The API key for staging is §.",
    "We set the token to § last week",
    "Log in with § as the admin password",
    "gh secret set DEPLOY_TOKEN --body §",
    "| DB_PASSWORD | § |",
    "machine db login app password §",
    "if (\"§\".equals(password))",
    "INSERT INTO users (name, password, role)\nVALUES ('ann', '§', 1);",
    "git clone https://§@example.invalid/x",
];

#[track_caller]
fn check_masked(form: &str, value: &str) {
    for form in [form.to_owned(), form.replace('\n', "\r\n")] {
        let text = form.replace('§', value);
        assert_eq!(redact(&text), form.replace('§', MASK));
        assert!(find_secret(&text).is_some(), "{text}");
        assert!(!redact_settings(text.clone()).contains(value), "{text}");
    }
}

#[track_caller]
fn check_settings(text: &str, expected: &str) {
    assert_eq!(redact_settings(text.to_owned()), expected);
}

#[test]
fn every_format_matches_its_sample() {
    for (sample, what) in [
        (
            format!("-----BEGIN RSA {} KEY-----\n{}", "PRIVATE", made_up(40)),
            "a private key",
        ),
        (format!("TOKEN=ghp_{}.", made_up(36)), "an access token"),
        (
            format!("AKIA{}", made_up(16).to_uppercase()),
            "an AWS access key",
        ),
        (
            format!("eyJ{0}.eyJ{0}.{0}", made_up(12)),
            "a JSON web token",
        ),
        (
            format!("https://hooks.slack.com/services/T0/B0/{}", made_up(24)),
            "a webhook address",
        ),
        (
            "postgres://app:opensesame@db/shop".to_owned(),
            "a password in a URL",
        ),
        (
            format!("Authorization: Bearer {}", made_up(24)),
            "an authorization header",
        ),
        (
            format!("docker login -p {}", made_up(10)),
            "a password in a command",
        ),
        (format!("DB_PASSWORD=\"{}\"", made_up(10)), "a secret value"),
    ] {
        assert_eq!(find_secret(&sample), Some(what), "{sample}");
    }
}

#[test]
fn every_token_prefix_has_a_trigger() {
    for prefix in formats::TOKEN_PREFIXES {
        check_masked(&format!("uses {prefix}§ here"), &made_up(30));
    }
}

#[test]
fn a_key_is_masked_past_its_headers() {
    let key = format!(
        "-----BEGIN PGP {} KEY BLOCK-----\nVersion: 2\n\n{1}\n{1}\n-----END",
        "PRIVATE",
        made_up(64)
    );
    assert_eq!(redact(&key), "[redacted]\n\n\n\n\n-----END");
}

#[test]
fn a_random_value_is_masked_whatever_joins_it_to_its_name() {
    for form in FORMS {
        check_masked(form, &made_up(21));
        check_masked(form, &hexadecimal(32));
    }
    for form in LOOSE_FORMS {
        check_masked(form, &made_up(21));
    }
}

#[test]
fn names_count_in_any_case_style() {
    for name in [
        "dbPass",
        "DBPASS",
        "smtp.pass",
        "X-Api-Key",
        "AWSSecretKey",
        "apikey",
        "PASSWORD_2",
        "user_pw",
        "pwd",
    ] {
        check_masked(&format!("{name} = '§'"), &made_up(9));
    }
}

#[test]
fn passwords_that_people_choose_are_masked_beside_a_sure_name() {
    for value in [
        format!("Summer{}", 2024),
        format!("p{}ssw{}rd!", '@', 0),
        format!("hunter{}", 22),
    ] {
        for form in [
            "password = \"§\"",
            "DB_PASS=§",
            "password: §",
            "define('DB_PASSWORD', '§')",
            "setPassword('§')",
        ] {
            check_masked(form, &value);
        }
    }
}

#[test]
fn a_quoted_value_may_have_symbols_or_no_digits() {
    check_masked("password = '§'", &made_up(16).replace(char::is_numeric, ""));
    check_masked("SECRET_KEY = '§'", &format!("${0}(,{0};[{0}", made_up(7)));
    check_masked("token = '§'", &format!("/{0}+{0}==", made_up(11)));
}

#[test]
fn code_and_prose_pass() {
    for innocent in [
        "fixed in §, sha256:5c6aa0151b0b",
        "token = process.env.API_KEY, or secret_key = settings.OAUTH2_SECRET",
        "password = hash_v2(raw); the token is refreshed; token: oauth2_access_token",
        "postgres://user:${DB_PASSWORD}@host and https://user:password@host:8080/x",
        "see the task-runner-configuration-file, sk-learn-compatible-estimators, \
         npm_config_registry_url",
        "The token is base64-encoded, the password is argon2id hashed and the secret is \
         HMAC-SHA256 signed",
        "the token is username/HMAC-SHA1 derived, and the key is PBKDF2-HMAC-SHA256/AES-256-GCM \
         wrapped",
        "The secret is Base64URL, the key is X25519Kyber and the token is RFC7519Compliant",
        "The secret is SCRAM-SHA-256-PLUS, the password is NTLMv2/MD4 hashed and the key is \
         ML-KEM-768",
        "Basic authentication_middleware_class runs first",
        "Token refresh was fixed in § and the password reset in `5c6aa0151b0b`.",
        "The token bug is §; see the password change (5c6aa015).",
        "password: Pbkdf2Sha256Hasher, token: Utf8Token2, secret = Ed25519PrivateKey",
        "PASSWORD_HASHER = \"Argon2PasswordHasher\"; password = \"Pbkdf2Sha256Hasher\"",
        "token: ERC20Token, secret: Bls12381Key, apiKey: config.stripe2024Key, token = \
         &self.dot2_token",
        "token: auth.py:1234, token: 2024-01-15T10:30:00Z, ('password', 'proxy.example.com:3128')",
        "jsonwebtoken: \"npm:^9.0.3\"; #<TokensController:0x007fe04b7aa778>",
        "example.com/auth v0.22.0 h1:§",
        "login(password=password1, token=token2)",
        "fields = ['password', 'password2', 'address_line1']",
        "passed = '§'; bypass = '§'; passenger = '§'; compass = '§'; monkey = '§'",
        "max_tokens = 40960000; token = 'T_NUMBER1'; next_token == \"keyword2\"; pass = \
         \"mem2reg\"",
        "{token: token, commit: '§'}",
        "password = read()\ncommit = '§'",
        "password = ''\ncheckout('§')",
        "token_id = '§'; password_hash = '§'; token.id = '§'",
        "cache_key = '§'; key = '§'; public_key = '§'; {\"key\": \"user2024profile\"}",
        "<input name=\"password\" id=\"§\"/><input value=\"§\"/>",
        "- name: PASSWORD\n  valueFrom: x\n- value: §\n  name: COMMIT",
        "- name: COMMIT\n  value: §\n- name: PASSWORD",
        "password: /run/secrets/db1, private_key = 'certs/server2048.pem', token: v1.22.3-rc1",
        "api_key = 'YOUR_API_KEY_123'; token = '<token-1234>'; secret = 'xxxxxxxx1234'; pwd = \
         '${PASS_12}'",
        "token = r'[a-zA-Z_][a-zA-Z0-9_]*'",
        "password:\n  sha256sum: §",
        "docker run -p 8080:80 mysql; mkdir -p build2024x",
    ] {
        let innocent = innocent.replace('§', &hexadecimal(40));
        assert_eq!(redact(&innocent), innocent);
        assert_eq!(find_secret(&innocent), None);
    }
}

#[test]
fn a_name_between_another_and_its_value_keeps_its_own() {
    check_masked(
        "token {\n  clientSecret:\n    §\n  default = '§'\n}",
        &made_up(21),
    );
}

#[test]
fn settings_lose_their_secret_values_and_keep_their_lines() {
    check_settings(
        &format!(
            "db:\n  password: plain words\n  url: x://u:{}@h\n  token: ${{TOKEN}}\n\
             <secret>abc</secret>",
            made_up(9)
        ),
        "db:\n  password: [redacted]\n  url: x://u:[redacted]@h\n  token: ${TOKEN}\n\
         <secret>[redacted]</secret>",
    );
    check_settings(
        "signingKey: abc\nDB_PASS = 'abc'",
        "signingKey: [redacted]\nDB_PASS = '[redacted]'",
    );
    check_settings(
        "- password: |\n    one\n\n    two\n  user: a",
        "- password: |\n    [redacted]\n\n\n  user: a",
    );
    check_settings(
        "- name: DB_PASSWORD\n  value: plain\n",
        "- name: DB_PASSWORD\n  value: [redacted]\n",
    );
    check_settings(
        "<a value=\"plain\" name=\"password\"/>",
        "<a value=\"[redacted]\" name=\"password\"/>",
    );
    check_settings(
        "<key>Token</key><string>a b</string>",
        "<key>Token</key><string>[redacted]</string>",
    );
}

#[test]
fn settings_keep_versions_switches_and_references() {
    for text in [
        "{\"jsonwebtoken\": \"^9.0.2\",\n\"secret\": true,\n\"credentials\": \"include\"}",
        "id-token: write\nmax_tokens: 4096\nfirst_pass: quick\npassword_file: /run/x",
        "- name: DB_PASSWORD\n  valueFrom:\n    secretKeyRef:\n      name: db\n      key: \
         password\n- name: A\n  value: b",
    ] {
        check_settings(text, text);
    }
}

#[test]
fn no_part_of_a_labelled_placeholder_is_masked() {
    for value in ["…x", "${DB_PASSWORD}", "{{ .Values.db }}", ""] {
        let text = format!("<a name=\"password\" value=\"{value}\" b=\"c\"/>");
        check_settings(&text, &text);
    }
}

#[test]
fn a_part_is_masked_by_what_the_whole_text_shows() {
    let text = format!("password =\n  '{}';\nnext", made_up(21));
    let spans = secret_spans(&text);
    assert_eq!(
        redact_part(&text, &spans, 11..text.len()),
        "  '[redacted]';\nnext"
    );
    assert_eq!(redact_part(&text, &spans, 16..20), MASK);
    assert_eq!(redact_part(&text, &spans, 16..16), "");
    assert_eq!(redact_part(&text, &spans, 0..14), "password =\n  '");
}

fn jumbled_forms() -> impl Strategy<Value = String> {
    let piece = (
        prop::sample::select(FORMS),
        0..40_usize,
        0..40_usize,
        "[é：…\n\\\\\"' ]?",
    );
    let piece = piece.prop_map(|(form, skipped, taken, joint)| {
        form.replace('§', &made_up(12))
            .chars()
            .skip(skipped)
            .take(taken)
            .collect::<String>()
            + &joint
    });
    prop::collection::vec(piece, 0..8).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: prop::test_runner::RngSeed::Fixed(1),
        ..ProptestConfig::default()
    })]

    #[test]
    fn spans_are_valid_and_lines_are_kept(text in jumbled_forms()) {
        let mut done = 0;
        for span in secret_spans(&text) {
            prop_assert!(done <= span.start && !span.is_empty());
            prop_assert!(text.get(span.clone()).is_some());
            done = span.end;
        }
        let lines = text.matches('\n').count();
        prop_assert_eq!(redact(&text).matches('\n').count(), lines);
        prop_assert_eq!(redact_settings(text).matches('\n').count(), lines);
    }
}
