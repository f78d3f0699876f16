//! Languages whose files declare packages or are built together: the JVM's, C#, C, C++, Swift and Dart.

use super::references;

#[test]
fn java_calls_resolve_through_packages_fields_and_overloads() {
    let found = references(&[
        ("core/pay/Till.java", "package pay;\npublic class Till {\nvoid open() {}\nvoid open(int cash) {}\n}"),
        ("core/pay/Base.java", "package pay;\nclass Base { protected Till till; }"),
        (
            "app/shop/Shop.java",
            "package shop;\nimport pay.*;\nclass Shop extends Base {\nvoid f() { till.open(1); }\n}",
        ),
        ("app/other/Door.java", "package other;\nimport lib.Till;\nclass Door { void f(Till till) { till.open(); } }"),
    ]);
    assert_eq!(found, ["Till.open <- app/shop/Shop.java:4", "imported by core/pay/Base.java"]);
}
