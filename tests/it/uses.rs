//! Uses that are no calls, unresolved mentions, and definitions in less usual places.

use std::collections::BTreeMap;

use serde_json::json;

use crate::world::World;

#[test]
fn gs_and_trace_agree_on_what_is_passed_read_or_put_in_a_table() {
    let world = World::with(&[
        (
            "ledger.py",
            "LIMIT = 3\n\nclass Ledger:\n    @property\n    def due(self):\n        return 1\n\n\
             def audit():\n    pass\n\ndef export():\n    pass\n",
        ),
        (
            "jobs.py",
            "from ledger import (\n    LIMIT,\n    Ledger, audit, export,\n)\nJOBS = [export]\n\n\
             def run(pool, book: Ledger):\n    pool.submit(audit)\n    return book.due < LIMIT\n",
        ),
    ]);
    world
        .run("gs ledger.py")
        .has("LIMIT [L1]; read at jobs.py:9\n")
        .has("due [L4-6]; read at jobs.py:9\n")
        .has("audit [L8-9]; passed at jobs.py:8\n")
        .has(" at jobs.py:5\n")
        .lacks("mentioned");
    world
        .run("trace due")
        .has("Uses:\n  run jobs.py:9 [read]\n")
        .lacks("Callers: none");
    world.run("trace export").has("JOBS jobs.py:5 [stored]");
}

#[test]
fn none_is_said_only_where_no_line_is_left_that_could_be_a_use() {
    let world = World::with(&[
        (
            "shop.py",
            "class Shop:\n    def refill(self):\n        pass\n\n    def close(self):\n        pass\n",
        ),
        (
            "other.py",
            "class Door:\n    def close(self):\n        pass\n\n# close it\n\
             def leave(door: Door):\n    door.close()\n\ndef near(close):\n    return close\n",
        ),
        ("page.tmpl", "<b>{{ shop.refill }}</b>\n"),
        ("names.py", "ACTIONS = ['refill']\n"),
        (
            "log.py",
            "print('about to close the door')\nclosed = CLOSE\n",
        ),
        ("README.md", "Call close and refill.\n"),
    ]);
    world
        .run("trace Shop.close")
        .has("No callers, callees or tests\n");
    world
        .run("trace Shop.refill")
        .has("Unresolved mentions:\n  names.py:1: ACTIONS = ['refill']\n  page.tmpl:1: <b>{{ shop.refill }}</b>\n")
        .lacks("Callers: none");
    world
        .run("gs shop.py")
        .has("refill [L2-3]; mentioned at names.py:1, page.tmpl:1\n")
        .has("close [L5-6]\n");
}

#[test]
fn what_is_imported_handed_out_or_overridden_does_not_look_unused() {
    let world = World::with(&[
        (
            "shop.ts",
            "export const RATE = 2;\nexport function open() {}\nexport class Base {\n  get hidden() { return 1; }\n}\n\
             export class Sub extends Base {\n  constructor() {}\n  get hidden() { return 2; }\n  close() {}\n}\n\
             function use() {\n  return { RATE };\n}\nexport default function Page() {}\n",
        ),
        ("index.ts", "export { open as start } from './shop';\n"),
        (
            "main.ts",
            "import { Base, Sub } from './shop';\nfunction f(b: Base) {\n  const { close } = new Sub();\n  return b.hidden;\n}\n",
        ),
        (
            "routes.ts",
            "export const all = [{\n  lazy: () => import('./shop') }];\n",
        ),
    ]);
    world
        .run("gs shop.ts --view callers")
        .has("RATE [L1]; read at L12\n")
        .has("open [L2]; imported at index.ts:1\n")
        .has("constructor [L7]; called at main.ts:3")
        .has("hidden [L8]; mentioned at main.ts:4\n")
        .has("close [L9]; referenced at main.ts:3\n")
        .has("routes.ts:2");
}

#[test]
fn what_may_run_without_being_named_says_so() {
    let world = World::with(&[(
        "jobs.py",
        "class Job:\n    def run(self): pass\nclass Mail(Job):\n    def run(self): pass\n\
         class Sms(Job):\n    def run(self): pass\n    def __len__(self): pass\n\
         for job in [Mail(), Sms()]:\n    job.run()\n\
         class Form(django.Form):\n    def clean_age(self): pass\n@atexit.register(1)\ndef leave(): pass\n",
    )]);
    world.run("trace Sms.run").has("L9: job.run()");
    world.run("trace __len__").has("The language may call it");
    world.run("trace clean_age").has("a base in a library");
    world.run("trace leave").has("It is annotated");
}

#[test]
fn templates_mention_a_name_in_any_way_that_they_may_spell_it() {
    let world = World::with(&[
        ("order.py", "class Order:\n    def net(self): pass\n"),
        ("templates/mail.txt", "Total\n* {{ order.net }}\n"),
        ("docs/net.md", "The net is cast.\n"),
        (
            "ui.js",
            "export function BigButton() {}\nexport function Chart() {}\n",
        ),
        ("page.html", "<p><big-button></big-button></p>\n"),
        ("docs/page.mdx", "<Chart />\n"),
        ("user.rb", "class User\n  def nick=(it)\n  end\nend\n"),
        ("show.haml", "- @user.nick = 1\n"),
    ]);
    world.run("trace net").has("mail.txt:2").lacks("net.md");
    world.run("trace BigButton").has("page.html:1");
    world.run("trace Chart").has("page.mdx:1");
    world.run("trace nick=").has("show.haml:1");
}

#[test]
fn a_cell_in_another_language_hides_no_code() {
    let cell = |text| json!({"cell_type": "code", "source": text});
    let cells = [
        "%%bash\nif [ x ]; then echo \"(; fi",
        "%%time\ndef train(): pass",
    ];
    let notebook = json!({"cells": cells.map(cell)}).to_string();
    let world = World::with(&[("a.ipynb", &notebook)]);
    world.run("gs a.ipynb").has("function train");
}

#[test]
fn objective_c_has_symbols_importers_and_callers() {
    let world = World::with(&[
        (
            "Kettle.h",
            "#import <Foundation/Foundation.h>\nNS_ASSUME_NONNULL_BEGIN\n@interface Kettle : NSObject\n\
             - (void)boil:(int)n into:(id)cup;\n@end\nNS_ASSUME_NONNULL_END\n",
        ),
        (
            "Kettle.m",
            "#import \"Kettle.h\"\n@implementation Kettle\n- (void)boil:(int)n into:(id)cup {}\n@end\n",
        ),
        (
            "main.m",
            "#import \"Kettle.h\"\nvoid brew(void) {\n  [[[Kettle alloc] init] boil:1 into:nil];\n}\n",
        ),
        ("plot.m", "function y = twice(x)\n  y = 2 * x;\nend\n"),
    ]);
    world.run("gs Kettle.h").has("Importers: Kettle.m, main.m");
    world.run("gs Kettle.m").has("← main.m:3\n");
    world.replace(
        "Kettle.m",
        "@end",
        "- (void)hum { [self boil:2 into:nil]; }\n@end",
    );
    world
        .run("trace Kettle.h:boil")
        .has("main.m:3")
        .has("Kettle.m:4");
    world.write(
        "Pot.m",
        "typedef NS_ENUM(NSInteger, Heat) { Low, High };\n@implementation Pot\n#pragma mark - A\n\
         #if A\n- (void)fill {\n#if !B\n  self.a = 1;\n#endif\n  self.b = 2;\n}\n#endif\n@end\n",
    );
    world
        .run("gs Pot.m")
        .has("enum Heat [L1]")
        .has("method fill [L5-10]");
    world.run("gs plot.m").has("No grammar");
}

#[test]
fn a_common_name_is_said_to_be_one() {
    let world = World::with(&[("a.py", "def item():\n    pass\n")]);
    for number in 0..160 {
        world.write(&format!("t/{number}.tmpl"), "item\n");
    }
    world
        .run("trace item")
        .has("The name is a common word: 11 more files");
    world.run("gs a.py").has("; name in 153 more files\n");
}

#[test]
fn a_field_is_traced_to_its_readers_its_writers_and_its_generated_accessors() {
    let world = World::with(&[
        ("go.mod", "module shop\n"),
        (
            "feed.go",
            "package shop\n\ntype Feed struct {\n\tHidden bool\n}\n\n\
             func Flip(f *Feed) bool {\n\tf.Hidden = true\n\treturn f.Hidden\n}\n",
        ),
        (
            "Client.java",
            "class Client {\n  private Wallet purse;\n}\n",
        ),
        (
            "Till.java",
            "class Till {\n  void ring(Client c) {\n    c.getPurse();\n  }\n}\n",
        ),
        (
            "Song.php",
            "<?php\nclass Song {\n  function scopeInAlbum($q) {}\n}\nSong::query()->inAlbum();\n",
        ),
    ]);
    world.run("trace Feed.Hidden").prints(&[
        "Feed.Hidden feed.go:4",
        "Uses:",
        "  Flip L8 [written]",
        "  Flip L9 [read]",
    ]);
    world.run("trace purse").has("Till.java:3: c.getPurse();");
    world
        .run("trace scopeInAlbum")
        .has("L5: Song::query()->inAlbum();");
}

#[test]
fn definitions_in_stores_and_macros_are_symbols() {
    let world = World::with(&[
        (
            "store.ts",
            "export const useCart = create((set) => ({\n  add: (n) => set(n),\n}));\n",
        ),
        (
            "lib.rs",
            "cfg_if::cfg_if! {\n    if #[cfg(any(\n        unix,\n    ))] {\n        fn sep() {}\n    } else {\n        \
             fn other() {}\n    }\n}\nlazy_static! {\n    static ref NAMES: u8 = 1;\n}\n",
        ),
        (
            "a_test.cc",
            "TEST(Scale, Doubles) {\n  twice<<<1, 2>>>(3);\n}\nvoid twice(int n) {}\n",
        ),
        ("ext.c", "PHP_FUNCTION(shop_open) {\n}\n"),
    ]);
    world.run("gs store.ts").has("method add [L2]");
    world
        .run("gs lib.rs")
        .has("sep [L5]")
        .has("other [L7]")
        .has("NAMES [L11]");
    world
        .run("gs a_test.cc")
        .has("Scale.Doubles [L1-3]")
        .has("← L2");
    world.run("gs ext.c").has("shop_open [L1-2]");
}

#[test]
fn an_alias_of_a_bundler_leads_to_its_file() {
    let world = World::with(&[
        ("package.json", "{}"),
        (
            "vite.config.ts",
            "export default { resolve: { alias: { '@parts': resolve('src/parts') } } }",
        ),
        ("src/parts/dial.js", "export function spin() {}\n"),
        (
            "src/main.js",
            "import { spin } from '@parts/dial';\nspin();\n",
        ),
    ]);
    world.run("gs dial.js").has("← src/main.js:2");
}

#[test]
fn a_jupyter_notebook_is_its_code_at_its_own_lines_and_none_of_its_outputs() {
    let notebook = |output: &str, other: &str| {
        let source = [
            "%time 1\n",
            "from bill import pay\n",
            "def study():\n",
            "    pay()\n",
            other,
        ];
        let cell = json!({"cell_type": "code", "outputs": [{"text": output}], "source": source});
        serde_json::to_string_pretty(&json!({"cells": [cell]})).unwrap()
    };
    let saved = notebook("zebra", "x = 1");
    let line = 1 + saved
        .lines()
        .position(|it| it.contains("    pay()"))
        .unwrap();
    let world = World::with(&[("bill.py", "def pay():\n    pass\n"), ("a.ipynb", &saved)]);
    world.run("gs bill.py").has(&format!("← a.ipynb:{line}\n"));
    world.run("find zebra").has("no file matches");
    world
        .pipe(
            "kb write -",
            "trap: Slow\nanchor: a.ipynb study\nIt takes long.",
        )
        .ok();
    world.write("a.ipynb", notebook("other", "x = 2"));
    world.run("kb check").ok();
    world.replace("a.ipynb", "    pay()", "    pay(1)");
    world.run("kb check").exits(1);
}

#[test]
fn a_terraform_block_or_a_message_is_traced_to_the_lines_that_name_it() {
    let world = World::with(&[
        ("main.tf", "resource \"aws_s3_bucket\" \"exports\" {\n}\n"),
        (
            "out.tf",
            "output \"arn\" {\n  value = aws_s3_bucket.exports.arn\n}\n",
        ),
        (
            "shop.proto",
            "service Shop {\n  rpc Buy(Cart) returns (Cart);\n}\n",
        ),
        ("client.py", "stub.Buy(cart)\n"),
    ]);
    world
        .run("trace aws_s3_bucket.exports")
        .has("out.tf:2: value =");
    world
        .run("trace Shop.Buy")
        .has("client.py:1: stub.Buy(cart)");
}

#[test]
fn the_releases_stamps_hold_on_code_that_it_read_differently() {
    let fixture = include_str!("../fixtures/stamps-3.0.0.json");
    let world = World::new();
    for (path, text) in serde_json::from_str::<BTreeMap<String, String>>(fixture).unwrap() {
        world.write(&path, text);
    }
    for path in ["s.ts", "t.cc", "l.rs", "K.h"] {
        world.append(path, "// A comment.\n");
    }
    // A kernel launch is a syntax error to the tokens, so the note on that whole file goes by text.
    world
        .run("kb check")
        .has("1 of 14 notes stale")
        .has("id about-t-cc)");
    world.replace("t.cc", "  g();", "  h();");
    world.replace("s.ts", "inner() {}", "inner(a) {}");
    world
        .run("kb check")
        .has("about-t-cc-test")
        .has("about-s-ts-inner")
        .lacks("is gone");
}
