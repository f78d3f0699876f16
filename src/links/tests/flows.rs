//! What a function may run, in each language's way of deciding that at run time.

use super::*;
use crate::links::flow::{Extent, FlowGraph, Node};

/// The links out of `name`. Each must also be among the links into its target.
pub(super) fn runs(name: &str, files: &[(&str, &str)]) -> String {
    let index = Indexed::new(files);
    let index = index.open();
    let flow = FlowGraph::new(&index);
    let from = Node::from(flow.end(name, None).definitions[0]);
    let mut lines = Vec::new();
    for link in flow.outgoing(from) {
        let facts = flow.links().facts(link.to.file);
        let extent = match link.to.extent {
            Extent::Whole => "",
            Extent::Closure(..) => " (closure)",
            Extent::Stored => " (stored)",
            Extent::Route(_) => " (route)",
        };
        let bound = link
            .bound_at
            .map(|site| format!(" @{}", site.line))
            .unwrap_or_default();
        let line = format!(
            "{:?} {}{extent}{bound}",
            link.kind,
            facts.scope(link.to.symbol)
        );
        let is_mutual = link
            .to
            .id()
            .is_none_or(|id| flow.incoming(id).links.iter().any(|it| it.from == from));
        lines.push(if is_mutual { line } else { line + " ONE WAY" });
    }
    lines.join("; ")
}

fn check(cases: &[(&str, &str, &str)]) {
    let mut wrong = Vec::new();
    for &(file, source, expected) in cases {
        let found = runs("fire", &[(file, source)]);
        if found != expected {
            wrong.push(format!("{source}\n=> {found}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n\n"));
}

#[test]
fn a_call_of_an_interface_or_a_base_reaches_what_overrides_it() {
    check(&[
        (
            "a.py",
            "class A:\n def go(self): pass\n def fire(self): self.go()\nclass B(A):\n \
             def go(self): pass\nclass C:\n def go(self): pass\n",
            "Call A.go; Dispatch B.go @4",
        ),
        (
            "a.py",
            "class A:\n def go(self): pass\nclass B(A):\n def go(self): pass\n\
             def fire(): A().go()\n",
            "Call A; Call A.go",
        ),
        (
            "a.ts",
            "interface A { go(): void }\nclass B implements A { go() {} }\n\
             class C extends B { go() {} }\nfunction fire(a: A) { a.go() }",
            "Call A.go; Dispatch B.go @2; Dispatch C.go @3",
        ),
        (
            "a.go",
            "package a\ntype A interface { Go() }\ntype B struct{}\nfunc (b B) Go() {}\n\
             func fire(a A) { a.Go() }",
            "Call A.Go; Dispatch B.Go @4",
        ),
        (
            "A.java",
            "interface A { void go(); }\n\
             class B implements A { public void go() {} void go(int n) {} }\n\
             class C { void fire(A a) { a.go(); } }",
            "Call A.go; Dispatch B.go @2",
        ),
        (
            "a.rs",
            "trait A { fn go(&self); }\nstruct B;\nimpl A for B { fn go(&self) {} }\n\
             fn fire(a: &dyn A) { a.go() }",
            "Call A.go; Dispatch B.go @3",
        ),
        (
            "a.swift",
            "protocol A { func go() }\nstruct B {}\nextension B: A { func go() {} }\n\
             func fire(a: A) { a.go() }",
            "Call A.go; Dispatch B.go @3",
        ),
    ]);
}

#[test]
fn a_type_stands_for_its_constructor_and_a_closure_is_marked() {
    check(&[
        (
            "a.py",
            "class A:\n def __init__(self): pass\ndef go(): pass\ndef fire():\n A()\n \
             later(lambda: go())\n",
            "Call A.__init__; Closure go @6",
        ),
        (
            "a.js",
            "class A { constructor() {} }\nfunction go() {}\n\
             const fire = () => { [1].forEach(() => go()); new A() }",
            "Call A.constructor; Call go",
        ),
        (
            "a.py",
            "def fire():\n def inner(): pass\n return inner\n",
            "Nested fire.inner",
        ),
    ]);
}

#[test]
fn nameless_implementations_and_bounds_dispatch_too() {
    let bus = "interface L { void heard(); }\n\
        class A { List<L> all; void add(L l) { all.add(l); }\n \
        void fire() { for (L l : all) l.heard(); }\n";
    check(&[
        (
            "A.java",
            &format!("{bus} void wire() {{ add(new L() {{ public void heard() {{}} }}); }} }}"),
            "Call L.heard; Dispatch A.wire.heard @4",
        ),
        (
            "A.java",
            &format!("{bus} void wire() {{ add(() -> go()); }} }}"),
            "Call L.heard; Collection A.wire (closure) @4",
        ),
        (
            "a.ts",
            "interface I { go(): void }\nconst one: I = { go() {} }\n\
             function fire(i: I) { i.go() }",
            "Call I.go; Dispatch one.go @2",
        ),
        (
            "a.rs",
            "trait A { fn go(&self); }\nstruct B;\nimpl A for B { fn go(&self) {} }\n\
             fn fire<T: A + Clone>(a: T) { a.go() }",
            "Call A.go; Dispatch B.go @3",
        ),
        (
            "a.rs",
            "trait A { fn go(&self); }\nfn fire<T>(a: &T) where T: A { a.go() }",
            "Call A.go",
        ),
        (
            "a.go",
            "package a\ntype A interface { Go(n int) }\ntype B struct{}\nfunc (b B) Go() {}\n\
             func fire(a A) { a.Go(1) }",
            "Call A.Go",
        ),
    ]);
}

/// A Java class whose method `fire` has this body, and a subclass with methods of like names.
fn java_firing(body: &str) -> String {
    let sub = "class B extends A { void go(int n) {} void hide() {} void put(String text) {} }";
    let base = "void go(int n) {} private void hide() {} void put(Item item) {}";
    format!("class A {{ {base}\n void fire(A any) {{ {body} }} }}\n{sub}")
}

#[test]
fn what_cannot_run_in_place_of_a_method_is_not_linked() {
    check(&[
        (
            "A.java",
            &java_firing("any.go(1);"),
            "Call A.go; Dispatch B.go @3",
        ),
        (
            "A.java",
            &java_firing("A own = new A(); own.go(1);"),
            "Call A; Call A.go",
        ),
        (
            "A.java",
            &java_firing("hide(); any.put(null);"),
            "Call A.hide; Call A.put",
        ),
        (
            "a.py",
            "class A:\n def go(self): pass\n def fire(self): self.go()\nclass B(A):\n \
             def go(self): pass\n def fire(self): pass\n",
            "Call A.go",
        ),
        (
            "a.py",
            "class Cart:\n def total(self): pass\nclass BigBox:\n def size(self): pass\n\
             def fire(my_cart, box): my_cart.total(); box.size()\n",
            "Guess Cart.total",
        ),
        (
            "a.py",
            "class Loader:\n def fire(self, loader): loader.fire()\n",
            "",
        ),
        (
            "a.js",
            "function wrap(app) { const { fire } = app\n app.fire = () => fire() }",
            "",
        ),
    ]);
}

#[test]
fn a_value_of_another_class_rules_an_overload_out() {
    let source = "class Own {}\nclass A { void go(Own a) {}\n void go(Reader a) {}\n \
        void fire() { go(new StringReader()); } }";
    check(&[("A.java", source, "Call A.go")]);
    for argument in ["all", "\"text\""] {
        let source = format!(
            "class Own {{}}\nclass A {{ void go(Own a) {{}}\n void go(Object a) {{}}\n \
             void fire(List<Own> all) {{ go({argument}); }} }}"
        );
        check(&[("A.java", &source, "Call A.go")]);
    }
}

#[test]
fn invoking_the_elements_of_a_collection_reaches_what_was_added() {
    check(&[
        (
            "a.py",
            "class A:\n def __init__(self): self.hooks = []\n \
             def add(self, f): self.hooks.append(f)\n def fire(self):\n  \
             for f in reversed(self.hooks): f()\ndef go(): pass\nA().add(go)\n",
            "Collection A.add (stored) @3; Collection go @7",
        ),
        (
            "a.py",
            "class A:\n def __init__(self): self.hooks = {}\n \
             def add(self, f): self.hooks.setdefault(1, []).append(f)\n def fire(self):\n  \
             for k, f in self.hooks.items(): self.wrap(f)()\na = A()\n@a.add\ndef go(): pass\n",
            "Collection A.add (stored) @3; Collection go @7",
        ),
        (
            "a.py",
            "class A:\n def __init__(self): self.h = {}; self.all = []\n \
             def add(self, f): self.all.append(f)\n def put(self, f): self.h[1] = f\n \
             def fire(self): return [h() for h in self.all]\n",
            "Collection A.add (stored) @3",
        ),
        (
            "a.cs",
            "class A { event Action Paid;\n void Go() {}\n void Wire() { Paid += Go; }\n \
             void fire() { Paid?.Invoke(); } }",
            "Collection A.Go @3",
        ),
        (
            "a.c",
            "struct h { void (*cb)(void); };\nvoid start(struct h *h, F cb) { h->cb = cb; }\n\
             void go(void) {}\nvoid wire(struct h *h) { start(h, go); }\n\
             void fire(struct h *h) { h->cb(); }",
            "Callback go @4",
        ),
        (
            "a.py",
            "def go(): pass\nTABLE = {'a': go}\ndef fire(k): TABLE[k]()\n",
            "Collection go @2",
        ),
        (
            "a.ts",
            "class A { hooks: Function[] = []\n add() { this.hooks.push(() => 1) }\n \
             fire() { [...this.hooks].forEach(f => f()) } }",
            "Collection A.add (closure) @2",
        ),
        (
            "a.js",
            "const hooks = new Map()\nfunction add(k, f) { hooks.set(k, f) }\n\
             function fire(k) { const f = hooks.get(k); f?.() }",
            "Collection add (stored) @2",
        ),
        (
            "a.go",
            "package a\ntype A struct { hooks []func() }\n\
             func (a *A) Add(f func()) { a.hooks = append(a.hooks, f) }\n\
             func (a *A) fire() { for _, f := range a.hooks { f() } }",
            "Collection A.Add (stored) @3",
        ),
        (
            "A.java",
            "class A { List<Runnable> hooks;\n void add(Runnable r) { hooks.add(r); }\n \
             void fire() { for (Runnable r : hooks) r.run(); } }",
            "Collection A.add (stored) @2",
        ),
        (
            "a.rs",
            "struct A { hooks: Vec<Box<dyn Fn()>> }\n\
             impl A { fn add(&mut self) { self.hooks.push(Box::new(|| ())); }\n \
             fn fire(&self) { for f in &self.hooks { f(); } } }",
            "Collection A.add (closure) @2",
        ),
        (
            "a.swift",
            "class A { let hooks = Locked<[() -> Void]>([])\n \
             func fire() { let hooks = hooks.read(\\.self)\n hooks.forEach { $0() } } }\n\
             class B: A { func add() { let f = { 1 }\n hooks.write { $0.append(f) } } }",
            "Collection B.add (closure) @5",
        ),
        (
            "a.kt",
            "class A { val hooks = mutableListOf<() -> Unit>()\n \
             fun add(f: () -> Unit) { hooks += f }\n fun fire() { hooks.forEach { it() } }\n}",
            "Collection A.add (stored) @2",
        ),
        (
            "a.rb",
            "class A\n def add(&f)\n  @hooks << f\n end\n def fire\n  @hooks.each { |f| f.call }\n \
             end\nend",
            "Collection A.add (stored) @3",
        ),
        (
            "a.php",
            "<?php class A { private $hooks = [];\n function add($f) { $this->hooks[] = $f; }\n \
             function fire() { foreach ($this->hooks as $f) { $f(); } } }",
            "Collection A.add (stored) @2",
        ),
        (
            "a.cs",
            "class A { List<Action> hooks;\n void Add(Action f) { hooks.Add(f); }\n \
             void fire() { foreach (var f in hooks) f(); } }",
            "Collection A.Add (stored) @2",
        ),
        (
            "a.cpp",
            "class A { std::vector<F> hooks;\n void add(F f) { hooks.push_back(std::move(f)); }\n \
             void fire() { for (auto& f : hooks) f(); } };",
            "Collection A.add (stored) @2",
        ),
    ]);
}

#[test]
fn a_collection_that_is_only_iterated_or_is_another_types_gives_no_link() {
    check(&[
        (
            "a.py",
            "class A:\n def __init__(self): self.hooks = []\n \
             def add(self, f): self.hooks.append(f)\n def fire(self):\n  \
             for f in self.hooks: print(f)\n",
            "",
        ),
        (
            "a.ts",
            "class A { hooks = []\n add(f) { this.hooks.push(f) }\n \
             fire() { this.hooks.forEach(f => console.log(f.name)) } }",
            "",
        ),
        (
            "a.swift",
            "class A { var hooks: [() -> Void] = []\n func add() { hooks.append({ 1 }) }\n \
             func fire() { hooks.forEach { print($0) } } }",
            "",
        ),
        (
            "a.ts",
            "class A { hooks = []\n add(f) { this.hooks.push(f) } }\nclass B { hooks = []\n \
             fire() { for (const f of this.hooks) f() } }",
            "",
        ),
    ]);
}

#[test]
fn a_callback_is_reached_from_where_it_is_passed_and_from_where_it_is_run() {
    check(&[
        (
            "a.py",
            "def go(): pass\ndef fire():\n Thread(target=go)\n",
            "Callback go @3",
        ),
        (
            "a.py",
            "seen = []\ndef note(f): seen.append(f)\ndef go(): pass\ndef fire(): note(go)\n",
            "Call note",
        ),
        ("a.py", "def fire():\n def unused(): pass\n return 1\n", ""),
        (
            "a.py",
            "def go(): pass\ndef fire(go):\n Thread(target=go)\n",
            "",
        ),
        ("a.py", "def go(): pass\ndef fire():\n callable(go)\n", ""),
        (
            "a.py",
            "class A:\n @property\n def size(self): pass\n def fire(self): print_all(self.size)\n",
            "",
        ),
        (
            "a.ts",
            "class A { get size() { return 1 }\n fire() { show(this.size) } }",
            "",
        ),
        (
            "a.ts",
            "class A { done?: F\n fire() { this.done() } }\n\
             function wire(b) { const a = (b.a = new A())\n a.done = () => 1 }",
            "Callback wire.done @4",
        ),
        (
            "a.js",
            "class A { go() {}\n fire() { setTimeout(this.go.bind(this)) } }",
            "Callback A.go @2",
        ),
        (
            "a.jsx",
            "function go() {}\nfunction fire() { return <a onClick={go} /> }",
            "Callback go @2",
        ),
        (
            "a.ts",
            "class A { constructor(n, done) { this.done = done }\n fire() { this.done() } }\n\
             function go() {}\nfunction no() {}\nnew A(no, go)",
            "Callback go @5",
        ),
        (
            "a.go",
            "package a\ntype Job struct { run func() }\nfunc work() {}\n\
             func mk() Job { return Job{run: work} }\nfunc (j Job) fire() { j.run() }",
            "Callback work @4",
        ),
    ]);
}

#[test]
fn an_event_reaches_the_handlers_of_its_own_name() {
    let bus = "class Bus { all = {}\n on(name, f) { this.all[name].push(f) }\n \
        emit(name) { this.all[name].forEach(f => f()) } }\n";
    let app = format!(
        "{bus}const bus = new Bus()\nfunction go() {{}}\nfunction no() {{}}\nbus.on('paid', go)\n\
         bus.on('lost', no)\nfunction fire() {{ bus.emit('paid') }}"
    );
    assert_eq!(
        runs("Bus.emit", &[("a.js", &app)]),
        "Collection Bus.on (stored) @2"
    );
    check(&[
        ("a.js", &app, "Call Bus.emit; Event go @7"),
        (
            "a.js",
            "function wire(s) { s.on(Events.PAID, () => 1) }\n\
             function fire(s) { s.emit(Events.PAID, 1) }",
            "Event wire (closure) @1",
        ),
        (
            "a.py",
            "paid = Signal()\n@receiver(paid)\ndef go(): pass\n\
             def fire(order): paid.send(sender=order)\n",
            "Event go @2",
        ),
        (
            "a.py",
            "def go(): pass\ndef wire(c): c.signals.connect(go, signal=signals.paid)\n\
             def fire(c): c.signals.send_catch_log(signals.paid)\n",
            "Event go @2",
        ),
    ]);
    let listener = ("b.js", "function go() {}\nsocket.on('error', go)");
    assert_eq!(
        runs(
            "fire",
            &[("a.js", "function fire(s) { s.emit('error') }"), listener]
        ),
        ""
    );
}
