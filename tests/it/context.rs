//! A claim whose code is the same says so only with all that has changed around it.

use serde_json::json;

use crate::shop::*;
use crate::world::{World, column};

const UNTOUCHED: &str = "[intact: file edited, this code was not]";

/// The label of a facet on `symbol` once `old` has become `new`.
fn label_after(path: &str, symbol: &str, code: &str, (old, new): (&str, &str)) -> String {
    let world = World::new();
    world.write(path, code);
    world.put(facet_on(path, symbol, "A claim."));
    world.replace(path, old, new);
    world.run("kb check").ok();
    world.label_on(path)
}

#[test]
fn the_label_names_a_header_an_import_an_assignment_or_a_directive() {
    for (path, symbol, code, edit, named) in [
        (
            "a.py",
            "Page.get",
            "class Page(Guard, Base):\n    def get(self):\n        return 1\n",
            ("Guard, ", ""),
            "header around Page.get L1",
        ),
        (
            "a.py",
            "Page.get",
            "@login\nclass Page:\n    def get(self):\n        return 1\n",
            ("@login", "@public"),
            "header around Page.get L1 L2",
        ),
        (
            "A.java",
            "A.wipe",
            "@Admin\nclass A {\n  void wipe() { x(); }\n}\n",
            ("@Admin\n", ""),
            "header around A.wipe L1",
        ),
        (
            "a.rb",
            "Page.show",
            "class Page < Private\n  def show\n    1\n  end\nend\n",
            ("Private", "Public"),
            "header around Page.show L1",
        ),
        (
            "a.rb",
            "Page.show",
            "class Page\n  before_action :login\n  def show\n    1\n  end\nend\n",
            ("login", "log"),
            "header around Page.show L1 L2",
        ),
        (
            "A.java",
            "A.get",
            "class A {\n  private int n = 3;\n  int get() { return n; }\n}\n",
            ("3", "4"),
            "value of A.n L2",
        ),
        (
            "a.php",
            "A.get",
            "<?php\nclass A {\n  private int $n = 3;\n  function get() { return $this->n; }\n}\n",
            ("3", "4"),
            "value of A.n L3",
        ),
        (
            "a.cs",
            "A.Run",
            "class A : Slow {\n  void Run() { X(); }\n}\n",
            ("Slow", "Fast"),
            "header around A.Run L1",
        ),
        (
            "a.c",
            "check",
            "#ifdef A\nint check(void) { return 1; }\n#endif\n",
            ("ifdef", "ifndef"),
            "header around check L1",
        ),
        (
            "a.py",
            "digest",
            "from a import one as hash\n\ndef digest(b):\n    return hash(b)\n",
            ("one", "two"),
            "import hash",
        ),
        (
            "a.ts",
            "run",
            "import { go } from './a';\nexport function run() { go(); }\n",
            ("./a", "./b"),
            "import go",
        ),
        (
            "a.go",
            "Run",
            "package p\n\nimport \"math/rand\"\n\nfunc Run() int { return rand.Int() }\n",
            ("math/", "crypto/"),
            "import rand",
        ),
        (
            "a.rs",
            "run",
            "use one::Lock;\nfn run() { Lock::new(); }\n",
            ("one", "two"),
            "import Lock",
        ),
        (
            "a.py",
            "HOSTS",
            "HOSTS = [1]\n#\n",
            ("#\n", "HOSTS += [2]\n"),
            "value of HOSTS L2",
        ),
        (
            "a.go",
            "Run",
            "//go:build linux\n\npackage p\n\nfunc Run() {}\n",
            ("linux", "plan9"),
            "directive L1",
        ),
    ] {
        let expected = format!("[intact: same code, but it rests on edited {named}]");
        assert_eq!(label_after(path, symbol, code, edit), expected, "{code}");
    }
}

#[test]
fn an_unrelated_import_function_or_comment_raises_nothing() {
    let code = "import os\nimport re\n\n# Old.\ndef a():\n    return os.sep\n\ndef b():\n    return re.I\n";
    for edit in [
        ("import re", "import regex as re"),
        ("import os\n", "import json\nimport os\n"),
        ("re.I", "re.M"),
        ("# Old.", "# New."),
    ] {
        assert_eq!(label_after("a.py", "a", code, edit), UNTOUCHED, "{edit:?}");
    }
}

#[test]
fn a_definition_in_another_file_is_checked_without_the_index_and_fails_no_check() {
    let world = shop();
    world.put(facet_on(ORDERS, "Order.place", "In cents."));
    world.replace(BILLING, "-amount", "0");
    assert_eq!(world.label_on(ORDERS), "[fresh]");
    world.commit();
    world.replace(BILLING, "100", "7");
    let label = "[intact: same code, but it uses edited charge_card in src/billing.py L1-2]";
    world.run("kb search cents --no-index").ok().has(label);
    for flags in ["", "--since HEAD"] {
        let checked = world.run(&format!("kb check --json {flags}")).ok().json();
        assert_eq!(checked["stale"], json!([]));
        assert_eq!(column(&checked["affected"], "title"), [ORDERS]);
    }
    world.commit();
    world.run("kb check --since HEAD").ok().lacks(ORDERS);
}

#[test]
fn a_base_class_counts_by_its_methods_so_that_a_new_one_raises_nothing() {
    let code = "class Base:\n    def run(self):\n        return 1\n\n\
        class Page(Base):\n    def get(self):\n        pass\n";
    let added = (
        "return 1\n",
        "return 1\n    def other(self):\n        pass\n",
    );
    assert_eq!(label_after("a.py", "Page.get", code, added), UNTOUCHED);
    assert_eq!(
        label_after("a.py", "Page.get", code, ("1", "2")),
        "[intact: same code, but it uses edited Base.run L2-3]"
    );
}

#[test]
fn a_constant_in_another_file_counts_with_its_place_in_a_numbered_group() {
    let world = World::new();
    world.write("a.go", "package p\n\nconst (\n\tIdle = iota\n\tBusy\n)\n");
    world.write("b.go", "package p\n\nfunc Now() int { return Busy }\n");
    world.put(facet_on("b.go", "Now", "A claim."));
    world.replace("a.go", "\tBusy", "\tWait\n\tBusy");
    assert!(
        world
            .label_on("b.go")
            .contains("header around Busy in a.go")
    );
}
