//! Languages whose files declare packages or are built together: the JVM's, C#, C, C++, Swift and
//! Dart.

use super::references;

#[test]
fn java_calls_resolve_through_packages_fields_and_overloads() {
    let found = references(&[
        (
            "core/pay/Till.java",
            "package pay;\npublic class Till {\nvoid open() {}\nvoid open(int cash) {}\n}",
        ),
        (
            "core/pay/Base.java",
            "package pay;\nclass Base { protected Till till; }",
        ),
        (
            "app/shop/Shop.java",
            "package shop;\nimport pay.*;\nclass Shop extends Base {\nvoid f() { till.open(1); }\n\
             }",
        ),
        (
            "app/other/Door.java",
            "package other;\nimport lib.Till;\nclass Door { void f(Till till) { till.open(); } }",
        ),
    ]);
    assert_eq!(
        found,
        [
            "Till.open <- app/shop/Shop.java:4",
            "imported by core/pay/Base.java"
        ]
    );
}

#[test]
fn java_overloads_differ_by_exact_types_and_super_calls_the_base() {
    let found = references(&[
        (
            "Till.java",
            "class Till {\nvoid pay(int a) {}\nvoid pay(String a) {}\n}",
        ),
        (
            "Shop.java",
            "class Shop extends Till {\nShop() { super(); }\nvoid f() { pay(\"a\"); }\n}",
        ),
    ]);
    assert_eq!(
        found,
        [
            "Till <- Shop.java:2",
            "Till.pay <- Shop.java:3",
            "imported by Shop.java"
        ]
    );
}

#[test]
fn kotlin_extensions_are_imported_and_getters_give_their_type() {
    let found = references(&[
        ("pay/Ext.kt", "package pay\nfun Till.drain() {}\n"),
        ("pay/Till.kt", "package pay\nclass Till\n"),
        (
            "shop/Shop.kt",
            "package shop\nimport pay.Till\nimport pay.drain\nclass Shop {\nval till: Till\n  \
             get() = Till()\nfun f() { till.let { it.drain() } }\n}\n",
        ),
    ]);
    assert_eq!(
        found,
        ["Till.drain <- shop/Shop.kt:7", "imported by shop/Shop.kt"]
    );
}

#[test]
fn scala_calls_need_no_brackets() {
    let found = references(&[
        ("Till.scala", "class Till {\ndef total = 1\n}"),
        (
            "Shop.scala",
            "class Shop extends Till {\ndef f = println(total)\n}",
        ),
    ]);
    assert_eq!(
        found,
        ["Till.total <- Shop.scala:2", "imported by Shop.scala"]
    );
}

#[test]
fn groovy_reads_nested_types_annotated_parameters_and_typed_loops() {
    let found = references(&[
        (
            "Till.groovy",
            "class Till {\n    static class Tray {\n        \
             void open(@Named(A) String key) {}\n    }\n}\n",
        ),
        (
            "Shop.groovy",
            "class Shop extends Till {\n    void f(List<Tray> trays) {\n        \
             for (Tray tray in trays) { tray.open('a') }\n    }\n}\n",
        ),
    ]);
    assert_eq!(
        found,
        ["Till.Tray.open <- Shop.groovy:3", "imported by Shop.groovy"]
    );
}

#[test]
fn csharp_finds_a_property_named_after_its_type_and_guesses_at_library_extensions() {
    let found = references(&[
        (
            "Till.cs",
            "class Till { public void Open() {} }\n\
             static class Text { public static void ToCents(this string a) {} }",
        ),
        (
            "Shop.cs",
            "class Shop {\nTill Till { get; } = null;\nvoid F() { Till.Open(); \"1\".ToCents(); }\n\
             }",
        ),
    ]);
    assert_eq!(
        found,
        ["Text.ToCents <- Shop.cs:3?", "Till.Open <- Shop.cs:3"]
    );
}

#[test]
fn c_calls_are_found_in_macros_and_after_a_split_statement() {
    let found = references(&[
        ("till.c", "void open_till(void) {}\n"),
        (
            "shop.c",
            "#define OPEN(x) open_till()\nvoid f(int a) {\n#if A\nif (a) {\n#else\nif (!a) {\n\
             #endif\n}\n}\nvoid g(void) { open_till(); }\n",
        ),
    ]);
    assert_eq!(found, ["open_till <- shop.c:1", "open_till <- shop.c:10"]);
}

#[test]
fn cpp_values_are_made_by_declarations_and_factories() {
    let found = references(&[
        ("till.hpp", "class Till { public: void open() {} };\n"),
        (
            "shop.cpp",
            "void f() {\nTill one(1);\nauto two = std::make_unique<Till>();\ntwo->open();\n}\n",
        ),
    ]);
    assert_eq!(
        found,
        [
            "Till <- shop.cpp:2",
            "Till <- shop.cpp:3",
            "Till.open <- shop.cpp:4"
        ]
    );
}

#[test]
fn swift_chains_pass_a_method_that_shares_its_name_with_a_property() {
    let found = references(&[
        ("Till.swift", "class Till {\nfunc open() {}\n}\n"),
        (
            "Shop.swift",
            "class Shop {\nvar till: Int { 1 }\nfunc till(_ a: Int) -> Till { x }\n\
             func f() { till(1).open() }\n}\n",
        ),
    ]);
    assert_eq!(
        found,
        ["Till.open <- Shop.swift:4", "imported by Shop.swift"]
    );
}

#[test]
fn dart_follows_generic_calls_and_cascades() {
    let found = references(&[
        ("lib/till.dart", "class Till { void open<T>() {} }\n"),
        (
            "lib/shop.dart",
            "import 'till.dart';\nvoid f() {\nfinal till = Till()..cash = 1;\ntill.open<int>();\n\
             }\n",
        ),
    ]);
    assert_eq!(
        found,
        [
            "Till <- lib/shop.dart:3",
            "Till.open <- lib/shop.dart:4",
            "imported by lib/shop.dart"
        ]
    );
}
