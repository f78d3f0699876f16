//! A word has a meaning only in its own language, and a name none for how it begins.

use super::flows::runs;
use super::references;
use crate::lang::module_name;
use crate::repo::testing::path;

/// The callers of `count_cash` in a project of one file: `true` for each resolved one, `false` for
/// each guess.
fn callers(file: &str, source: &str) -> Vec<bool> {
    let found = references(&[(file, source)]);
    found
        .iter()
        .filter(|line| line.contains("count_cash <-"))
        .map(|line| !line.ends_with('?'))
        .collect()
}

const RESOLVED: &[bool] = &[true];
const GUESSED: &[bool] = &[false];
const NONE: &[bool] = &[];

/// Puts each of the names in the place of `NAME`.
#[track_caller]
fn check(file: &str, source: &str, names: &str, expected: &[bool]) {
    for name in names.split(' ') {
        assert_eq!(
            callers(file, &source.replace("NAME", name)),
            expected,
            "{name} in {file}"
        );
    }
}

#[test]
fn a_global_object_is_a_library_only_in_its_own_language() {
    let ruby = "class Till\n def count_cash; end\nend\nNAME.count_cash\n";
    check(
        "a.rb",
        ruby,
        "table document console process std java vim string math",
        GUESSED,
    );
    let python = "class Till:\n def count_cash(self): pass\nNAME.count_cash()\n";
    check(
        "a.py",
        python,
        "table document window std vim require",
        GUESSED,
    );
    let javascript = "class Till { count_cash() {} }\nNAME.count_cash()\n";
    check(
        "a.js",
        javascript,
        "table string math vim java std",
        GUESSED,
    );
    check("a.js", javascript, "console window document process", NONE);
    let lua = "local Till = {}\nfunction Till:count_cash() end\nNAME.count_cash()\n";
    check("a.lua", lua, "console document std", GUESSED);
    check("a.lua", lua, "table string vim", NONE);
}

#[test]
fn a_variable_may_be_named_like_a_keyword_of_another_language() {
    let python = "class Till:\n def count_cash(self): pass\ndef f(NAME: Till): NAME.count_cash()\n";
    check(
        "a.py",
        python,
        "new const mut unsafe null nil undefined NULL require map",
        RESOLVED,
    );
    let java =
        "class Till { void count_cash() {} }\nclass A { void f(Till NAME) { NAME.count_cash(); } }";
    check(
        "A.java",
        java,
        "await mut unsafe nil None undefined require in $till",
        RESOLVED,
    );
    let go = "package a\ntype Till struct{}\nfunc (t Till) count_cash() {}\n\
        func f(NAME Till) { NAME.count_cash() }";
    check("a.go", go, "try await mut null None require", RESOLVED);
    let rust = "struct Till;\nimpl Till { fn count_cash(&self) {} }\n\
        fn f(NAME: Till) { NAME.count_cash() }";
    check("a.rs", rust, "new null nil undefined require", RESOLVED);
}

#[test]
fn a_cast_is_read_whatever_its_operand_begins_with() {
    let source = "class Till { void count_cash() {} }\n\
        class A { void f(Object NAME) { ((Till) NAME).count_cash(); } }";
    check("A.java", source, "thing asset as satisfies", RESOLVED);
    check("a.cs", source, "thing assembly", RESOLVED);
}

#[test]
fn a_dollar_belongs_to_the_name_where_it_is_no_sigil() {
    let source =
        "class Till { count_cash() {} }\nclass A { NAME: Till\n f() { this.NAME.count_cash() } }";
    check("a.ts", source, "till $till", RESOLVED);
    let source = "class Till { void count_cash() {} }\n\
        class A { Till NAME; void f() { NAME.count_cash(); } }";
    check("A.java", source, "till $till", RESOLVED);
}

#[test]
fn a_helper_function_is_known_only_in_its_own_language() {
    let javascript = "class Till { count_cash() {} }\nfunction NAME(a, b) { return new Till() }\n\
        NAME(x, y).count_cash()";
    check(
        "a.js",
        javascript,
        "cast make sorted list append pairs setmetatable",
        RESOLVED,
    );
    let python = "class Till:\n def count_cash(self): pass\ndef NAME(a, b): return Till()\n\
        NAME(x, y).count_cash()\n";
    check(
        "a.py",
        python,
        "make new append ipairs setmetatable require",
        RESOLVED,
    );
    let python = "class Till:\n def count_cash(self): pass\nNAME(Till, x).count_cash()\n";
    check("a.py", python, "cast", RESOLVED);
    let go = "package a\ntype Till struct{}\nfunc (t *Till) count_cash() {}\n\
        func f() { NAME(Till).count_cash() }";
    check("a.go", go, "new", RESOLVED);
    check("a.go", go, "cast", GUESSED);
    let php = "<?php class Till { function count_cash() {} }\nNAME(Till::class)->count_cash();";
    check("a.php", php, "app resolve", RESOLVED);
    let java = "class Till { void count_cash() {} }\n\
                class A { Till NAME(Object a) {} void f() { NAME(Door.class).count_cash(); } }";
    check("A.java", java, "app resolve cast", RESOLVED);
}

#[test]
fn a_type_may_be_named_like_one_of_another_language() {
    let go = "package a\ntype NAME struct{}\nfunc (t NAME) count_cash() {}\n\
        func f(it NAME) { it.count_cash() }";
    check(
        "a.go",
        go,
        "list set array number object Any Union fn out some class Self",
        RESOLVED,
    );
    let java =
        "class NAME { void count_cash() {} }\nclass A { void f(NAME it) { it.count_cash(); } }";
    check("A.java", java, "Any Union Self None", RESOLVED);
}

#[test]
fn only_a_languages_own_collections_and_wrappers_are_looked_through() {
    let java = "class Till { void count_cash() {} }\n\
        class A { void f(NAME<Till> it) { it.count_cash(); } }";
    check("A.java", java, "Optional", RESOLVED);
    check("A.java", java, "Box Task Promise Result", NONE);
    let rust = "struct Till;\nimpl Till { fn count_cash(&self) {} }\n\
        fn f(it: Vec<Till>) { it.NAME().count_cash() }";
    check("a.rs", rust, "pop", RESOLVED);
    check("a.rs", rust, "shift popleft First", GUESSED);
    let cpp = "struct Till { void count_cash() {} };\n\
        void f(NAME<int, Till> all) { all[0].count_cash(); }";
    check("a.cpp", cpp, "map std::map", RESOLVED);
}

#[test]
fn a_method_is_too_common_for_a_guess_only_in_its_own_language() {
    let is_guessed =
        |file, source: &str, name| !references(&[(file, &source.replace("NAME", name))]).is_empty();
    let python = "class Till:\n def NAME(self): pass\ndef f(it): it.NAME()\n";
    let javascript = "class Till { NAME() {} }\nfunction f(it) { it.NAME() }";
    for name in ["push", "forEach", "toString"] {
        assert!(is_guessed("a.py", python, name), "{name}");
        assert!(!is_guessed("a.js", javascript, name), "{name}");
    }
    for name in ["setdefault", "items", "__call__"] {
        assert!(!is_guessed("a.py", python, name), "{name}");
        assert!(is_guessed("a.js", javascript, name), "{name}");
    }
}

#[test]
fn a_parameter_is_variadic_only_by_its_own_languages_word() {
    let java = "class Till { void count_cash(int NAME) {}\n void count_cash() {}\n \
        void f() { count_cash(); } }";
    check("A.java", java, "all params vararg", RESOLVED);
}

#[test]
fn a_type_parameter_is_known_by_its_declaration() {
    let till = "class Till { void count_cash() {} }\n";
    let bounded =
        format!("{till}class A<NAME extends Till> {{ void f(NAME it) {{ it.count_cash(); }} }}");
    check("A.java", &bounded, "T TItem Item", RESOLVED);
    let open = format!("{till}class A<NAME> {{ void f(NAME it) {{ it.count_cash(); }} }}");
    check("A.java", &open, "T TItem Item Till", GUESSED);
    let undeclared = format!("{till}class A {{ void f(NAME it) {{ it.count_cash(); }} }}");
    check("A.java", &undeclared, "Socket TLSSocket IO", NONE);
    let overriding = "class Base<NAME> { void go(NAME a) {}\n void fire() { go(null); } }\n\
                      class Sub extends Base<Cash> { void go(Cash a) {} }";
    assert_eq!(
        runs("fire", &[("A.java", &overriding.replace("NAME", "Item"))]),
        "Call Base.go; Dispatch Sub.go @3"
    );
}

#[test]
fn only_a_languages_own_name_makes_a_constructor() {
    let python = "class A:\n def NAME(self): pass\nclass B(A):\n def NAME(self): pass\n\
        def fire(a: A):\n A()\n a.NAME()\n";
    for name in ["initialize", "constructor"] {
        let found = runs("fire", &[("a.py", &python.replace("NAME", name))]);
        assert_eq!(
            found,
            format!("Call A; Call A.{name}; Dispatch B.{name} @3")
        );
    }
    let ruby = "class A\n def initialize; end\nend\ndef fire\n A.new\nend\n";
    assert_eq!(runs("fire", &[("a.rb", ruby)]), "Call A.initialize");
}

#[test]
fn a_callback_is_followed_whatever_its_taker_begins_with() {
    for name in [
        "later",
        "remove_later",
        "assert_soon",
        "is_done",
        "isFinal",
        "off",
    ] {
        let source = format!("def go(): pass\ndef fire(): {name}(go)\n");
        assert_eq!(
            runs("fire", &[("a.py", &source)]),
            "Callback go @2",
            "{name}"
        );
    }
}

#[test]
fn only_a_languages_own_words_raise_an_event() {
    let source = "function go() {}\nbus.on('paid', go)\nfunction fire() { bus.NAME('paid') }";
    assert_eq!(
        runs("fire", &[("a.js", &source.replace("NAME", "emit"))]),
        "Event go @2"
    );
    for name in ["emitted", "send_mail", "do_action"] {
        assert_eq!(
            runs("fire", &[("a.js", &source.replace("NAME", name))]),
            "",
            "{name}"
        );
    }
}

#[test]
fn an_elixir_function_may_begin_like_a_definition() {
    let source = "defmodule A do\ndef default(a), do: a\ndef f, do: default(1)\nend\n";
    assert_eq!(references(&[("a.ex", source)]), ["A.default <- a.ex:3"]);
}

#[test]
fn a_module_stands_for_its_default_only_where_the_language_has_one() {
    let found = references(&[
        ("till.py", "def default(): pass\n"),
        ("a.py", "import till\ntill()\n"),
    ]);
    assert_eq!(found, ["imported by a.py"]);
}

#[test]
fn a_file_stands_for_its_folder_only_by_its_own_languages_name() {
    for file in [
        "shop/index.ts",
        "shop/mod.rs",
        "shop/__init__.py",
        "shop/init.lua",
        "shop/index.html",
    ] {
        assert_eq!(module_name(&path(file)), "shop");
    }
    assert_eq!(module_name(&path("shop/index.rs")), "index");
    assert_eq!(module_name(&path("shop/mod.py")), "mod");
}

#[test]
fn a_package_may_have_the_word_operator_in_its_name() {
    let found = references(&[
        (
            "Till.php",
            "<?php namespace App\\operators;\nclass Till {}\n",
        ),
        ("a.php", "<?php use App\\operators\\Till;\nnew Till;\n"),
    ]);
    assert_eq!(found, ["Till <- a.php:2", "imported by a.php"]);
}

#[test]
fn a_route_may_have_the_word_redirect_in_its_name() {
    let routes = "get \"a\", to: \"redirects#show\"\nget \"b\", to: redirect(\"redirects#show\")\n";
    let found = references(&[
        (
            "app/controllers/redirects_controller.rb",
            "class RedirectsController\n  def show; end\nend\n",
        ),
        ("config/routes.rb", routes),
    ]);
    assert_eq!(
        found,
        [
            "RedirectsController.show <- config/routes.rb:1",
            "imported by config/routes.rb"
        ]
    );
}

#[test]
fn a_module_called_default_has_importers() {
    let found = references(&[
        ("default.py", "LIMIT = 1\n"),
        ("app.py", "import default\n"),
    ]);
    assert_eq!(found, ["imported by app.py"]);
}

#[test]
fn a_name_that_merely_holds_the_word_operator_is_a_plain_name() {
    let module = "local M = {}\nfunction M:operator_add() end\n\
        function M:run() self:operator_add() end\nreturn M\n";
    assert_eq!(
        references(&[("calc.lua", module)]),
        ["M.operator_add <- calc.lua:3"]
    );
}
