//! What small projects resolve to: the importers of one file and the callers of its symbols.

mod compiled;
mod flows;
mod scripted;
mod words;

use super::*;
use crate::index::testing::Indexed;
use crate::repo::testing::path;

/// The importers of the first file, then the callers of each of its symbols.
fn references(files: &[(&str, &str)]) -> Vec<String> {
    let index = Indexed::new(files);
    let index = index.open();
    let links = Links::new(&index);
    let file = index.find(&path(files[0].0)).unwrap();
    let importers = links.importers(file);
    let mut lines: Vec<String> = importers
        .files
        .iter()
        .map(|&importer| format!("imported by {}", index.path(importer)))
        .collect();
    let facts = links.facts(file);
    let all: Vec<u32> = facts.numbered().map(|(number, _)| number).collect();
    for (number, callers) in links.callers(file, &all, &importers).of {
        let symbol = &facts.symbol(number).qualified;
        for caller in callers {
            let path = index.path(caller.file);
            let mark = match caller.basis {
                Basis::Resolved => "",
                _ => "?",
            };
            lines.push(format!("{symbol} <- {path}:{}{mark}", caller.line));
        }
    }
    lines.sort();
    lines
}

#[test]
fn python_calls_resolve_through_packages_aliases_and_bases() {
    let found = references(&[
        (
            "src/shop/pay.py",
            "def charge(): pass\nclass Till:\n  def open(self): pass\n  \
             def count_cash(self): pass\n",
        ),
        ("src/shop/__init__.py", "from .pay import charge, Till\n"),
        (
            "src/shop/kiosk.py",
            "from . import pay\nclass Kiosk(pay.Till):\n  def go(self):\n    self.open()\n",
        ),
        (
            "tests/a.py",
            "from shop import charge as bill\nbill()\nimport shop.pay\nshop.pay.charge()\n",
        ),
        (
            "tools/guess.py",
            "def f(till, file):\n  till.count_cash()\n  file.open()\n",
        ),
        ("tools/other.py", "from stripe import charge\ncharge()\n"),
        ("web/same_name.js", "charge(); x[0].count_cash();"),
    ]);
    let expected = [
        "Till.count_cash <- tools/guess.py:2?",
        "Till.open <- src/shop/kiosk.py:4",
        "charge <- tests/a.py:2",
        "charge <- tests/a.py:4",
        "imported by src/shop/__init__.py",
        "imported by src/shop/kiosk.py",
        "imported by tests/a.py",
    ];
    assert_eq!(found, expected);
}

#[test]
fn javascript_calls_resolve_through_barrels_defaults_aliases_and_require() {
    let found = references(&[
        (
            "src/lib/pay.ts",
            "export function charge() {}\nexport default class Till { open() {} }\n",
        ),
        (
            "tsconfig.json",
            "{ // aliases\n \
             \"compilerOptions\": {\"paths\": {\"@lib\": [\"./src/lib/index.ts\"]}}}",
        ),
        ("src/lib/index.ts", "export * from './pay.js';\n"),
        (
            "src/a.tsx",
            "import { charge } from '@lib';\nimport Box from './lib/pay';\ncharge();\n\
             const b = new Box();\nb.open();\n",
        ),
        (
            "src/b.js",
            "const pay = require('./lib/pay');\npay.charge();\n",
        ),
        ("src/c.js", "function charge() {}\ncharge();\n"),
    ]);
    let expected = [
        "Till <- src/a.tsx:4",
        "Till.open <- src/a.tsx:5",
        "charge <- src/a.tsx:3",
        "charge <- src/b.js:2",
        "imported by src/a.tsx",
        "imported by src/b.js",
        "imported by src/lib/index.ts",
    ];
    assert_eq!(found, expected);
}

#[test]
fn rust_calls_resolve_through_modules_crates_and_distant_impls() {
    let found = references(&[
        (
            "core/src/pay/charge.rs",
            "use super::Till;\npub fn charge() {}\nimpl Till { pub fn open(&self) {} }\n",
        ),
        ("core/Cargo.toml", "[package]\nname = \"shop-core\"\n"),
        (
            "core/src/lib.rs",
            "pub mod pay;\nfn a() { crate::pay::charge(); }\n",
        ),
        (
            "core/src/pay/mod.rs",
            "mod charge;\npub use charge::charge;\npub struct Till;\n",
        ),
        (
            "app/src/main.rs",
            "use shop_core::pay::{Till, charge};\nfn main(till: &Till) {\ncharge();\ntill.open();\n\
             }\n",
        ),
    ]);
    let expected = [
        "Till.open <- app/src/main.rs:4",
        "charge <- app/src/main.rs:3",
        "charge <- core/src/lib.rs:2",
        "imported by app/src/main.rs",
        "imported by core/src/pay/mod.rs",
    ];
    assert_eq!(found, expected);
}

#[test]
fn import_cycles_end() {
    let found = references(&[
        ("a.py", "from b import *\nclass A(B): pass\n"),
        ("b.py", "from a import *\nclass B(A): pass\nB.gone()\nA()\n"),
    ]);
    assert_eq!(found, ["A <- b.py:4", "imported by b.py"]);
}

#[test]
fn go_calls_resolve_through_modules_results_embedding_and_interfaces() {
    let found = references(&[
        (
            "svc/pay/open.go",
            "package pay\nfunc (t *Till) Open() {}\n\
             func New() (*Till, error) { return nil, nil }\n",
        ),
        ("svc/go.mod", "module example.com/svc\n"),
        (
            "svc/pay/till.go",
            "package pay\ntype Till struct{}\ntype Opener interface { Open() }\n\
             func f(o Opener) { o.Open() }\n",
        ),
        (
            "app/main.go",
            "package main\nimport \"example.com/svc/pay\"\ntype Kiosk struct{ *pay.Till }\n\
             func f(all []Kiosk) {\nt, _ := pay.New()\nt.Open()\nall[0].Open()\n}\n",
        ),
        (
            "app/other.go",
            "package main\nimport \"os\"\nfunc g() { os.Open(\"a\") }\n",
        ),
    ]);
    let expected = [
        "New <- app/main.go:5",
        "Till.Open <- app/main.go:6",
        "Till.Open <- app/main.go:7",
        "Till.Open <- svc/pay/till.go:4?",
        "imported by app/main.go",
    ];
    assert_eq!(found, expected);
}

#[test]
fn functions_are_followed_out_of_returned_objects_and_other_names() {
    let found = references(&[
        (
            "cart.ts",
            "export function useCart() {\nconst buy = () => {}\nconst hidden = () => {}\n\
             return { buy }\n}\nfunction pay() {}\nexport const charge = pay\n",
        ),
        (
            "a.ts",
            "import { useCart, charge } from './cart'\nconst { buy } = useCart()\nbuy()\n\
             charge()\n",
        ),
        (
            "b.ts",
            "import { useCart } from './cart'\nfunction f() {\nconst { buy, hidden } = useCart()\n\
             buy(); hidden()\n}\n",
        ),
    ]);
    let inner: Vec<&String> = found
        .iter()
        .filter(|line| line.starts_with("useCart.") || line.starts_with("pay"))
        .collect();
    assert_eq!(
        inner,
        [
            "pay <- a.ts:4?",
            "useCart.buy <- a.ts:3",
            "useCart.buy <- b.ts:4"
        ]
    );
}

#[test]
fn thirty_methods_of_one_name_give_no_unmarked_caller() {
    let models: Vec<_> = (0..30)
        .map(|n| {
            (
                format!("m{n}.py"),
                format!("class M{n}:\n  def save(self): pass\n"),
            )
        })
        .collect();
    let mut files: Vec<(&str, &str)> = models
        .iter()
        .map(|(file, text)| (file.as_str(), text.as_str()))
        .collect();
    files.extend([
        (
            "use.py",
            "import m0, m1\ndef f(it):\n  it.save()\n  m1.M1().save()\n",
        ),
        ("use.rb", "M0.new.save\nsave\n"),
        ("use.js", "new M0().save(); save()"),
    ]);
    assert_eq!(references(&files), ["imported by use.py"]);
    files.swap(0, 1);
    assert_eq!(
        references(&files),
        [
            "M1 <- use.py:4",
            "M1.save <- use.py:4",
            "imported by use.py"
        ]
    );
}

#[test]
fn values_that_are_made_from_themselves_end() {
    let source = "class A:\n  def go(self): pass\n  def f(self):\n    self.a = self.b()\n    \
        self.b = self.a()\n    \
                  self.a().go()\nx = x()\ndef g(): return g()()\ng().go(); x().go()\n";
    let found = references(&[("a.py", source)]);
    assert_eq!(
        found,
        [
            "A.go <- a.py:6?",
            "A.go <- a.py:9?",
            "g <- a.py:8",
            "g <- a.py:9",
            "x <- a.py:7",
            "x <- a.py:9"
        ]
    );
}
