//! `trace`: the path between symbols, what surrounds one, and what a change touches.

use crate::shop::*;
use crate::world::{World, column};

fn project(files: &[(&str, &str)]) -> World {
    let world = World::new();
    for (path, text) in files.iter() {
        world.write(path, text);
    }
    world
}

fn hops(world: &World, names: &str) -> Vec<String> {
    column(
        &world.run(&format!("trace {names} --json")).ok().json()["paths"][0]["hops"],
        "name",
    )
}

#[test]
fn a_path_has_its_call_sites_its_bodies_and_its_notes() {
    let world = shop();
    world.put(flow());
    world.put(hub());
    world.run("trace place charge_card").ok().prints(&[
        "place → charge_card, 1 call:",
        "1. Order.place src/orders.py:5",
        "   L6: return charge_card(sum(cart))",
        "2. charge_card src/billing.py:1",
        "Flow: [fresh] How an order is paid (kb show how-an-order-is-paid)",
        "Note on charge_card: [fresh] Multiplies by 100.",
        "",
        "src/orders.py",
        "5\tdef place(self, cart):",
        "6\t    return charge_card(sum(cart))",
        "",
        "src/billing.py",
        "1\tdef charge_card(amount):",
        "2\t    return amount * 100",
    ]);
    world
        .run("trace charge_card place")
        .ok()
        .has("No path from `charge_card` to `place`, but one the other way.");
}

#[test]
fn without_a_path_it_shows_both_ends_and_where_it_stopped() {
    let world = shop();
    world
        .run("trace place refund_card")
        .ok()
        .has("No path from `place` to `refund_card` in either direction")
        .has(
            "Order.place src/orders.py:5 leads to 1 symbol; the search stopped at charge_card \
            src/billing.py:1",
        )
        .has("refund_card src/billing.py:5 is reached from nothing")
        .has("6\t    return -amount");
    world.write(
        "src/queue.py",
        "def drain(jobs):\n    jobs.next().run()\n\
         class Job:\n    def run(self):\n        print(1)\nJob().run()\n",
    );
    let page = world
        .run("trace drain run")
        .has("Its name is called on an unknown type at src/queue.py:2 `jobs.next().run()`");
    page.has("Job.run src/queue.py:4 is reached from 1 place, all tests or scripts");
    assert_eq!(
        world.run("trace place refund_card --json").ok().json()["paths"][0]["found"],
        false
    );
}

#[test]
fn only_the_closure_of_a_function_runs_when_the_closure_does() {
    let source = "const hooks = []\nfunction inside() {}\nfunction outside() {}\n\
        function wire() {\n  outside()\n  hooks.push(() => inside())\n}\n\
        function fire() { hooks.forEach(hook => hook()) }\n";
    let world = project(&[("a.js", source)]);
    assert_eq!(hops(&world, "fire inside"), ["fire", "wire", "inside"]);
    world
        .run("trace fire inside")
        .has("[inferred: `hooks` holds its closure, wired at L6 `hooks.push(() => inside())`]");
    world.run("trace fire outside").ok().has("No path");
}

#[test]
fn of_namesakes_it_picks_real_source_that_connects_and_says_so() {
    let world = project(&[
        (
            "a_stub.py",
            "class Monitor:\n    def send(self):\n        pass\n",
        ),
        (
            "b_idle.py",
            "def send():\n    print(1)\n    print(2)\n    print(3)\n",
        ),
        (
            "c_real.py",
            "def wire():\n    print(1)\ndef pack():\n    wire()\n\
             class Client:\n    def send(self):\n        pack()\n",
        ),
        (
            "tests/d.py",
            "from c_real import wire\ndef send():\n    wire()\n",
        ),
    ]);
    assert_eq!(hops(&world, "send wire"), ["Client.send", "pack", "wire"]);
    world
        .run("trace send wire")
        .has("`send`: picked Client.send c_real.py:6, of 4.")
        .has("Name another as Type.method");
    assert_eq!(hops(&world, "tests/d.py:send wire"), ["send", "wire"]);
    assert_eq!(
        hops(&world, "c_real.py:7 c_real.wire"),
        ["Client.send", "pack", "wire"]
    );
    assert_eq!(hops(&world, "Client wire"), ["Client.send", "pack", "wire"]);
    world
        .run("trace send")
        .has("`send`: picked send b_idle.py:1");
}

#[test]
fn the_usual_route_beats_a_slightly_shorter_special_case() {
    let calls = [
        ("start", "a()"),
        ("a", "b()"),
        ("b", "x(); y(); z(); odd()"),
        ("odd", "goal()"),
        ("set_up", "goal()"),
    ];
    let usual = ["x", "y", "z"].map(|name| (name, "set_up()"));
    let source: String = calls
        .iter()
        .chain(&usual)
        .map(|(name, body)| format!("def {name}(): {body}\n"))
        .collect();
    let world = project(&[("a.py", &(source + "def goal(): print(1)\n"))]);
    assert_eq!(
        hops(&world, "start goal"),
        ["start", "a", "b", "x", "set_up", "goal"]
    );
    world
        .run("trace start goal")
        .has("Other routes pass odd, y, z");
    let legs = world.run("trace start odd goal --json").ok().json()["paths"].take();
    assert_eq!(column(&legs[1]["hops"], "name"), ["odd", "goal"]);
}

#[test]
fn one_symbol_has_its_callers_callees_and_tests() {
    let world = shop();
    world.write(
        "src/web.py",
        "from orders import Order\ndef checkout():\n    Order().place([])\n",
    );
    world.write(
        "tests/test_web.py",
        "from web import checkout\ndef buy():\n    checkout()\ndef test_it():\n    buy()\n",
    );
    world.run("trace charge_card").ok().prints(&[
        "charge_card src/billing.py:1",
        "Callers:",
        "  Order.place src/orders.py:6",
        "    checkout src/web.py:3",
        "Callees: none in this repository",
        "Tests:",
        "  tests/test_web.py, 4 calls away: test_it",
        "",
        "src/billing.py",
        "1\tdef charge_card(amount):",
        "2\t    return amount * 100",
    ]);
    world
        .run("trace charge_card --depth 1")
        .ok()
        .lacks("checkout");
}

#[test]
fn a_diff_has_the_changed_symbols_stale_notes_and_usual_companions() {
    let world = shop();
    for round in 0..2 {
        world.append(BILLING, &format!("# {round}\n"));
        world.write("docs/billing.md", format!("{round}"));
        world.commit();
    }
    world.put(flow());
    world.put(trap());
    world
        .run("trace --diff")
        .ok()
        .prints(&["Nothing has changed since HEAD."]);
    world.replace(BILLING, "* 100", "* 1000");
    world.replace(BILLING, "return -amount", "return -amount  # a comment");
    let page = world
        .run("trace --diff")
        .ok()
        .has("Changed since HEAD: 1 symbol in 1 file")
        .lacks("refund");
    page.has("docs/billing.md (2 of 3 commits of billing.py)")
        .has(FLOW_ID)
        .has("  Order.place src/orders.py:6");

    world.commit();
    world.replace(BILLING, "def charge_card", "def bill_card");
    world.run("trace --diff").has(
        "Removed charge_card from src/billing.py; its name is still called at: src/orders.py:6",
    );
    assert_eq!(
        column(
            &world.run("trace --diff HEAD~1 --json").ok().json()["symbols"],
            "name"
        ),
        ["bill_card"]
    );

    world.write("src/limits.py", "LIMIT = 1\n");
    world.write("src/cart.py", "from limits import LIMIT\n");
    world.commit();
    world.git(&["mv", ORDERS, "src/sales.py"]);
    world.write("src/limits.py", "LIMIT = 2\n");
    let page = world
        .run("trace --diff")
        .has("Renamed: src/orders.py → src/sales.py")
        .lacks("(new)");
    page.has("src/cart.py:1 [imported]");
}

#[test]
fn a_tight_budget_keeps_the_named_symbols_and_says_how_to_get_the_rest() {
    let filler = "    value = 'a line that takes up some room on the page'\n".repeat(300);
    let world = World::new();
    for step in 0..4 {
        let next = step + 1;
        world.write(
            &format!("m{step}.py"),
            format!("from m{next} import f{next}\ndef f{step}():\n{filler}    f{next}()\n{filler}"),
        );
    }
    world.write(
        "m4.py",
        format!("def before(a, b):\n{filler}def f4():\n    return 4\ndef after():\n{filler}"),
    );
    for (flags, budget) in [("", 12_000), ("--budget 2000", 2_000)] {
        let page = world
            .run(&format!("trace f0 f4 {flags}"))
            .ok()
            .has("2\tdef f0():")
            .has("303\t    f1()");
        let page = page
            .has("303\t    return 4")
            .has("The rest: gs m0.py --symbol f0")
            .lacks("over the budget");
        assert!(page.stdout.len() <= budget, "{}", page.stdout.len());
    }
    world
        .run("trace f3 f4 --budget 100000")
        .has("1\tdef before(a, b) …")
        .has("304\tdef after() …")
        .lacks("The rest");
}

#[test]
fn cycles_and_hubs_stay_within_the_budget() {
    let world = project(&[(
        "hub.py",
        "def hub():\n    spin()\ndef spin():\n    hub()\ndef apart():\n    print(1)\n",
    )]);
    let callers: String = (0..20)
        .map(|number| format!("def user{number}():\n    hub()\n"))
        .collect();
    for number in 0..150 {
        world.write(
            &format!("m{number}.py"),
            format!("from hub import hub\n{callers}"),
        )
    }
    let page = world
        .run("trace hub --depth 6")
        .ok()
        .has("31 more files with the name not read")
        .has(" more\n");
    assert!(page.stdout.len() <= 12_000);
    assert_eq!(hops(&world, "m99.py:user7 spin"), ["user7", "hub", "spin"]);
    assert_eq!(hops(&world, "hub hub"), ["hub", "spin", "hub"]);
    world.run("trace apart hub").ok().has("No path");
}

#[test]
fn bad_questions_get_the_next_step() {
    let world = shop();
    world
        .run("trace charge_crad")
        .exits(2)
        .complains("did you mean charge_card?");
    world
        .run("trace Cart.place")
        .exits(2)
        .complains("there is Order.place src/orders.py:5");
    world
        .run("trace src/billing.py:3")
        .exits(2)
        .complains("no symbol lies on line 3");
    world
        .run("trace nowhere.py:place")
        .exits(2)
        .complains("no file is called nowhere.py");
    world
        .run("trace place --depth 7")
        .exits(1)
        .complains("from 1 to 6");
    world
        .run("trace place charge_card --depth 2")
        .exits(1)
        .complains("a path has no depth");
    world
        .run("trace --diff nowhere")
        .exits(1)
        .complains("git knows no commit `nowhere`");
    assert!(world.run("trace nothing --json").exits(2).json()["error"].is_string());
}

#[test]
fn many_implementations_are_counted_on_a_call_and_listed_on_their_method() {
    let shapes = |count: usize| {
        let shape = |number| {
            format!("class Shape{number}(Shape):\n    def area(self):\n        return {number}\n")
        };
        "class Shape:\n    def area(self):\n        pass\n\
         def total(shape: Shape):\n    return shape.area()\n"
            .to_owned()
            + &(0..count).map(shape).collect::<String>()
    };
    let world = project(&[("shapes.py", &shapes(6))]);
    world
        .run("trace total")
        .ok()
        .has("Shape5.area L22 [inferred: runs for Shape.area");
    world.write("shapes.py", shapes(7));
    world
        .run("trace total")
        .ok()
        .has("Shape.area L2 [7 implementations; trace it to list them]")
        .lacks("Shape5");
    world
        .run("trace Shape.area")
        .ok()
        .has("Implementations: Shape0.area L7, Shape1.area L10,")
        .has("Shape6.area L25");
    assert_eq!(hops(&world, "total Shape5.area"), ["total", "Shape5.area"]);
}
