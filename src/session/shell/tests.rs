//! Commands as agents write them, and the files that each one reads or edits.

use super::*;
use crate::repo::testing::repo_with;

const FILES: [&str; 6] = [
    "a.py",
    "b.py",
    "my file.py",
    "src/a.py",
    "src/c.py",
    "src/示例.py",
];

/// Touches of existing files, as `read path` or `edit path`.
fn describe(run: impl FnOnce(&Path) -> Effects) -> String {
    let (_folder, repo) = repo_with(&FILES.map(|file| (file, "")));
    let mut described = Vec::new();
    for touch in run(repo.root()).touches {
        if touch.path.is_file()
            && let Some(path) = repo.relative(&touch.path)
        {
            described.push(match touch.access {
                Access::Edit => format!("edit {path}"),
                Access::Read(_) => format!("read {path}"),
            });
        }
    }
    described.join(", ")
}

#[track_caller]
fn check(command: &str, expected: &str) {
    assert_eq!(
        describe(|root| effects(command, root)),
        expected,
        "{command}"
    );
}

#[test]
fn viewers_read() {
    check("cat a.py b.py 2>/dev/null", "read a.py, read b.py");
    check("head -n 5 a.py; tail -20 b.py", "read a.py, read b.py");
    check(
        "sed -n '10,40p' a.py && sed -n -e 1p b.py",
        "read a.py, read b.py",
    );
    check("nl -ba a.py | sed -n 1,5p", "read a.py");
    check("awk -F , 'NR<5' a.py", "read a.py");
    check("head < a.py", "read a.py");
    check("LC_ALL=C timeout 5 /bin/cat a.py", "read a.py");
    check(
        "bash -lc 'cd src && cat c.py'; cat a.py",
        "read src/c.py, read a.py",
    );
}

#[test]
fn searches_mentions_and_hidden_output_do_not() {
    for command in [
        "echo a.py",
        "echo 'cat a.py'",
        "grep -n x a.py",
        "cat a.py | grep x | head",
        "cat a.py | wc -l",
        "wc -l < a.py",
        "cat a.py > /dev/null",
        "x=$(cat a.py)",
        "python a.py",
        "perl -Ilib a.py",
        "sed -n /word/p a.py; awk /word/ a.py",
        "git diff a.py # cat a.py",
        "cat $UNKNOWN/a.py",
        "cd $SOMEWHERE && cat a.py",
        "cat <<EOF\ncat a.py\nEOF",
    ] {
        check(command, "");
    }
}

#[test]
fn directories_are_followed() {
    check("cd src && cat a.py c.py", "read src/a.py, read src/c.py");
    check("cd src && head ../b.py", "read b.py");
    check("(cd src; cat a.py); cat a.py", "read src/a.py, read a.py");
    check(
        "cd src || exit 1\ncat a.py | head; cat c.py",
        "read src/a.py, read src/c.py",
    );
    check(
        "cd src && cat a.py 2>&1 | head; cat c.py",
        "read src/a.py, read src/c.py",
    );
    check("cat a.py && echo done > /dev/null", "read a.py");
}

#[test]
fn words_are_expanded() {
    check(
        r#"cat "my file.py" my\ file.py 'src/示例.py'"#,
        "read my file.py, read my file.py, read src/示例.py",
    );
    check(
        "cat src/*.py",
        "read src/a.py, read src/c.py, read src/示例.py",
    );
    check("cat 'src/*.py'", "");
    check("cat src/{a,c}.py", "read src/a.py, read src/c.py");
    check(
        r#"d=src; for f in a c; do echo "== $f"; cat "${d}/$f.py"; done"#,
        "read src/a.py, read src/c.py",
    );
}

#[test]
fn editors_and_redirects_edit() {
    check(
        "sed -i 's/x/y/' a.py; sed -i '' -e s/x/y/ b.py",
        "edit a.py, edit b.py",
    );
    check("perl -pi -e 's/x/y/' a.py", "edit a.py");
    check("cd src && echo x >> a.py", "edit src/a.py");
    check("cat a.py > b.py", "edit b.py");
    check("echo x | tee -a a.py", "edit a.py");
    check("cat > a.py <<'EOF'\ncat b.py\nEOF", "edit a.py");
    check(
        "cat <<EOF > a.py && cat b.py\nx\nEOF",
        "edit a.py, read b.py",
    );
    check(
        "apply_patch <<'EOF'\n*** Begin Patch\n*** Update File: src/c.py\n\
        *** Delete File: a.py\n*** End Patch\nEOF",
        "edit src/c.py, edit a.py",
    );
    check(
        "git mv a.py b.py; rm -f src/c.py",
        "edit a.py, edit b.py, edit src/c.py",
    );
    check("git rm --cached a.py", "");
}

#[test]
fn inline_scripts() {
    check(r#"python3 -c "print(open('a.py').read())""#, "read a.py");
    check(
        "python - <<'E'\np='src/c.py'\ns=open(p).read()\nopen(p, 'w').write(s)\nE",
        "read src/c.py, edit src/c.py",
    );
    check(
        "python3.12 <<E\nPath('b.py').write_text('x')\nE",
        "edit b.py",
    );
    check(
        r#"node -e "fs.writeFileSync('a.py', fs.readFileSync('b.py', 'utf8'))""#,
        "edit a.py, read b.py",
    );
}

#[test]
fn the_start_is_inferred_from_where_the_shell_ended() {
    fn ending_in(command: &str, end: &str, start: Option<&str>) -> String {
        describe(|root| {
            let start = start.map(|start| root.join(start));
            effects_ending_in(command, &without_dots(&root.join(end)), start.as_deref())
        })
    }
    assert_eq!(
        ending_in("cd src && cat a.py", "src", None),
        "read src/a.py"
    );
    assert_eq!(
        ending_in("cat a.py; cd ..", "", Some("src")),
        "read src/a.py"
    );
    assert_eq!(ending_in("cat a.py", "", Some("src")), "read a.py");
}

#[test]
fn deep_or_broken_commands_are_harmless() {
    check(
        &format!(
            "cat a.py; {}cat b.py{}",
            "( ".repeat(5000),
            " )".repeat(5000)
        ),
        "read a.py",
    );
    check(
        &format!("x=a; {} cat a.py", "x=$x$x; ".repeat(80)),
        "read a.py",
    );
    check("cat \"a.py", "");
}

#[test]
fn ranges_are_known_where_the_command_states_them() {
    fn lines(command: &str) -> Access {
        effects(command, Path::new("/r")).touches[0].access
    }
    assert_eq!(lines("sed -n '10,40p' a.py"), Access::Read(Some((10, 40))));
    assert_eq!(
        lines("nl -ba a.py | sed -n '7,$p'"),
        Access::Read(Some((7, u32::MAX)))
    );
    assert_eq!(lines("head -n 25 a.py"), Access::Read(Some((1, 25))));
    assert_eq!(lines("tail -5 a.py"), Access::Read(None));
}

#[test]
fn a_failure_is_blamed_on_the_first_unknown_program_or_else_on_the_read() {
    fn survivors(command: &str) -> Option<usize> {
        effects(command, Path::new("/r")).touches_before_failure
    }
    assert_eq!(
        survivors("cd src && sed -i s/a/b/ a.py && pytest && cat b.py"),
        Some(1)
    );
    assert_eq!(survivors("echo x > a.py\npython3 a.py"), Some(1));
    assert_eq!(survivors("cat a.py"), None);
}

#[test]
fn test_runs_are_recognised() {
    fn runs_tests(command: &str) -> bool {
        effects(command, Path::new("/r")).runs_tests
    }
    assert!(
        [
            "cargo test -q",
            "python3 -m pytest x",
            "npm run test:unit",
            "cd a && ./gradlew test",
            "uv run pytest",
            "./manage.py test app",
            "node --test"
        ]
        .into_iter()
        .all(runs_tests)
    );
    assert!(
        ![
            "cat test",
            "test -f a",
            "npm install jest",
            "git commit -m test",
            "cargo build"
        ]
        .into_iter()
        .any(runs_tests)
    );
}

#[test]
fn powershell_reads_and_edits_as_a_posix_shell_does() {
    for (command, expected) in [
        (r"Get-Content src\a.py", "read src/a.py"),
        (
            r"gc -Raw -Encoding utf8 -LiteralPath '.\my file.py'",
            "read my file.py",
        ),
        (r#"Get-Content "$PWD\src\a.py""#, "read src/a.py"),
        (r"get-content -path:src\a.py", "read src/a.py"),
        ("type a.py, b.py 2>$null", "read a.py, read b.py"),
        ("$p = 'b.py'; (Get-Content $p)[0..9]", "read b.py"),
        (
            "Set-Location src\r\nget-content `\r\n  c.py |\r\n Out-String",
            "read src/c.py",
        ),
        ("if (Test-Path a.py) { cat a.py } # cat b.py", "read a.py"),
        ("Get-Content a.py | Select-String def", ""),
        ("Select-String -Path a.py -Pattern 'Get-Content b.py'", ""),
        (
            "(Get-Content a.py) -replace 'x','b.py' | Set-Content a.py",
            "read a.py, edit a.py",
        ),
        (
            "@'\nit's; cat a.py\n'@ | Out-File -Encoding utf8 b.py",
            "edit b.py",
        ),
        ("Add-Content -Value a.py -Path b.py", "edit b.py"),
        ("\"it's `\"so`\"\" >> a.py", "edit a.py"),
        ("[IO.File]::WriteAllText(\"b.py\", $text)", "edit b.py"),
        ("Copy-Item -Destination b.py -Path a.py -Force", "edit b.py"),
    ] {
        check(&Dialect::PowerShell.as_posix(command), expected);
    }
    check(
        "pwsh.exe -NoProfile -Command 'Get-Content a.py'",
        "read a.py",
    );
}

#[test]
fn powershell_gives_line_ranges_and_runs_tests() {
    let run = |command| effects(&Dialect::PowerShell.as_posix(command), Path::new("/p"));
    let paged = run("Get-Content a.py | Select-Object -Skip 9 -First 5");
    assert_eq!(paged.touches[0].access, Access::Read(Some((10, 14))));
    assert!(run(r"$env:CI = '1'; & '.\venv\Scripts\pytest.exe' -q 2>&1").runs_tests);
}

#[test]
fn powershell_is_known_by_its_cmdlets() {
    assert_eq!(Dialect::of("cd a; Get-Content b"), Dialect::PowerShell);
    assert_eq!(
        Dialect::of("cat >a.ps1 <<E\nGet-Content b\nE"),
        Dialect::Posix
    );
    assert_eq!(Dialect::of("rg 'a|Get-Content' b"), Dialect::default());
}
