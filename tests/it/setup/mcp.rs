//! The MCP server, spoken to in raw JSON-RPC.

use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{Child, ChildStdout, Command};

use serde_json::json;

use super::*;
use crate::shop::{BILLING, BILLING_ID, flow, topic, trap};
use crate::world::{BINARY, column};

pub struct Server {
    child: Child,
    lines: Lines<BufReader<ChildStdout>>,
}

impl Server {
    pub fn spawn(command: &mut Command) -> Server {
        let mut child = command.spawn().unwrap();
        Server {
            lines: BufReader::new(child.stdout.take().unwrap()).lines(),
            child,
        }
    }

    pub fn of(world: &World) -> Server {
        Server::spawn(world.command(BINARY).arg("mcp")).initialized(json!({}))
    }

    fn initialized(mut self, capabilities: Value) -> Server {
        let client = json!({"name": "test", "version": "1"});
        let hello = json!({"protocolVersion": "2025-06-18", "capabilities": capabilities,
            "clientInfo": client});
        assert_eq!(
            self.ask("initialize", hello)["serverInfo"]["name"],
            "coldstart"
        );
        self.send(json!({"method": "notifications/initialized"}));
        self
    }

    fn send(&mut self, message: Value) {
        let line = format!("{}\n", merged(json!({"jsonrpc": "2.0"}), message));
        self.child
            .stdin
            .as_ref()
            .unwrap()
            .write_all(line.as_bytes())
            .unwrap();
    }

    /// Every line that the server prints must be a message.
    #[track_caller]
    fn receive(&mut self) -> Value {
        let message: Value =
            serde_json::from_str(&self.lines.next().expect("a reply").unwrap()).unwrap();
        assert_eq!(message["jsonrpc"], "2.0");
        message
    }

    #[track_caller]
    pub fn ask(&mut self, method: &str, params: Value) -> Value {
        self.send(json!({"id": 1, "method": method, "params": params}));
        let reply = self.receive();
        reply
            .get("result")
            .unwrap_or_else(|| panic!("{method}: {reply}"))
            .clone()
    }

    /// The one text of a tool's result.
    #[track_caller]
    fn call(&mut self, tool: &str, arguments: Value) -> Result<String, String> {
        let result = self.ask("tools/call", json!({"name": tool, "arguments": arguments}));
        let [text] = column(&result["content"], "text").try_into().unwrap();
        if result["isError"] == true {
            Err(text)
        } else {
            Ok(text)
        }
    }

    #[track_caller]
    fn write(&mut self, arguments: Value) -> Value {
        serde_json::from_str(&self.call("kb_write", arguments).unwrap()).unwrap()
    }

    /// Closes its input, upon which it must end without another word.
    #[track_caller]
    fn hang_up(mut self) {
        assert_silent(Output::wait_for(self.child));
        assert!(self.lines.next().is_none());
    }
}

#[test]
fn the_handshake_and_the_lists_open_nothing() {
    let world = shop();
    let before = (world.snapshot(), world.home().snapshot());
    let mut server = Server::of(&world);
    server.ask("tools/list", json!({}));
    assert_eq!(
        server.ask("resources/list", json!({}))["resources"],
        json!([])
    );
    assert_eq!(server.ask("prompts/list", json!({}))["prompts"], json!([]));
    server.hang_up();
    assert_eq!((world.snapshot(), world.home().snapshot()), before);
}

#[test]
fn discovery_may_replace_the_handshake_or_come_before_it() {
    let world = shop();
    let meta = json!({"_meta": {"io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientInfo": {"name": "test", "version": "1"},
        "io.modelcontextprotocol/clientCapabilities": {}}});
    let [mut newer, mut older] = [(); 2].map(|()| Server::spawn(world.command(BINARY).arg("mcp")));
    for server in [&mut newer, &mut older] {
        let versions = server.ask("server/discover", meta.clone())["supportedVersions"].take();
        assert!(versions.as_array().unwrap().contains(&json!("2026-07-28")));
    }
    assert!(!world.path(".coldstart").exists());
    let found = newer.ask(
        "tools/call",
        merged(
            meta,
            json!({"name": "find", "arguments": {"query": "charge_card"}}),
        ),
    );
    assert!(found.to_string().contains(BILLING), "{found}");
    newer.hang_up();
    older.initialized(json!({})).hang_up();
}

#[test]
fn the_tool_list_is_small_and_says_which_tools_write() {
    let world = shop();
    let mut server = Server::of(&world);
    let list = server.ask("tools/list", json!({}));
    assert!(list.to_string().len() < 5000);
    let names = "find gs trace why kb_search kb_lookup kb_show kb_diff kb_write kb_verify \
        kb_status kb_repair kb_repair_aliases";
    assert_eq!(column(&list["tools"], "name").join(" "), names);
    for tool in list["tools"].as_array().unwrap() {
        let expected = match tool["name"].as_str().unwrap() {
            "kb_write" | "kb_verify" => {
                json!({"readOnlyHint": false, "destructiveHint": false, "openWorldHint": false})
            }
            _ => json!({"readOnlyHint": true, "openWorldHint": false}),
        };
        assert_eq!(tool["annotations"], expected);
    }
    server.hang_up();
}

#[test]
fn tools_print_what_the_commands_print() {
    let world = wired_shop("init --client other");
    world.put(flow());
    world.replace(BILLING, "100", "1000");
    let id = json!({"id": BILLING_ID});
    let file = BILLING;
    let calls = [
        (
            "why",
            json!({"file_path": file, "symbol": "charge_card"}),
            format!("why {file} charge_card"),
        ),
        ("gs", json!({"file_path": "."}), "gs .".to_owned()),
        (
            "find",
            json!({"query": "charge card"}),
            "find charge card".to_owned(),
        ),
        (
            "find",
            json!({"query": "card", "path": "src/o*"}),
            "find card --path src/o*".to_owned(),
        ),
        (
            "gs",
            json!({"file_path": file, "view": null}),
            format!("gs {file}"),
        ),
        (
            "trace",
            json!({"symbols": ["place", "charge_card"]}),
            "trace place charge_card".to_owned(),
        ),
        (
            "trace",
            json!({"diff": "HEAD", "depth": 2}),
            "trace --diff --depth 2".to_owned(),
        ),
        (
            "gs",
            json!({"file_path": file, "symbol": "charge_card"}),
            format!("gs {file} --symbol charge_card"),
        ),
        (
            "gs",
            json!({"file_path": file, "view": "importers"}),
            format!("gs {file} --view importers"),
        ),
        (
            "kb_search",
            json!({"query": "card payments"}),
            "kb search card payments".to_owned(),
        ),
        (
            "kb_lookup",
            json!({"path": file, "symbol": "charge_card"}),
            format!("kb lookup {file} charge_card"),
        ),
        ("kb_show", id.clone(), format!("kb show {BILLING_ID}")),
        ("kb_diff", id.clone(), format!("kb diff {BILLING_ID}")),
        (
            "kb_status",
            json!({"paths": [file]}),
            format!("kb status --json --paths {file}"),
        ),
        ("kb_repair", json!({}), "kb repair".to_owned()),
        (
            "kb_repair_aliases",
            json!({"limit": 1}),
            "kb repair-aliases --limit 1".to_owned(),
        ),
        ("kb_write", json!({}), "kb write".to_owned()),
    ];
    let mut server = Server::of(&world);
    for (tool, arguments, line) in calls {
        assert_eq!(
            server.call(tool, arguments),
            Ok(world.run(&line).stdout),
            "{line}"
        );
    }
    server.call("kb_verify", id).unwrap();
    assert_eq!(world.states(BILLING_ID), ["fresh"]);
    server.hang_up();
}

#[test]
fn kb_verify_renews_only_the_claims_that_it_is_given() {
    let world = crate::shop::shop();
    world.put(crate::shop::hub());
    world.replace(BILLING, "amount", "total");
    let mut server = Server::of(&world);
    server
        .call(
            "kb_verify",
            json!({"id": BILLING_ID, "symbol": "refund_card"}),
        )
        .unwrap();
    assert_eq!(world.states(BILLING_ID), ["changed", "fresh"]);
    server.hang_up();
}

#[test]
fn kb_write_answers_in_the_npm_tools_shapes() {
    let world = shop();
    let mut server = Server::of(&world);
    let written = server.write(json!({"spec": topic("Card payments", "In cents.")}));
    assert_eq!(
        [&written["status"], &written["op"], &written["id"]],
        ["written", "put", "card-payments"]
    );
    assert!(written["warnings"].is_array());

    let alike = topic("Card payments today", "In cents.");
    let held = server.write(json!({"spec": alike}));
    assert_eq!(
        [&held["status"], &held["candidates"][0]["id"]],
        ["candidates", "card-payments"]
    );
    assert_eq!(
        server.write(json!({"spec": alike, "into": "card-payments"}))["id"],
        "card-payments"
    );
    assert_eq!(
        server.write(json!({"spec": alike.to_string(), "is_new": true}))["id"],
        "card-payments-today"
    );

    let batch = server.write(json!({"specs": [trap(), {"type": "poem"}]}));
    assert_eq!(
        json!([batch["status"], batch["written"], batch["errors"]]),
        json!(["batch", 1, 1])
    );
    assert_eq!(column(&batch["results"], "status"), ["written", "error"]);
    server.hang_up();
}

#[test]
fn a_bad_call_is_an_error_result_and_the_server_goes_on() {
    let world = shop();
    let mut server = Server::of(&world);
    let calls = [
        ("find", json!({}), "`query`"),
        ("gs", json!({"file_path": "nowhere.py"}), "nowhere.py"),
        ("kb_write", json!({"spec": {"type": "poem"}}), "poem"),
        ("kb_write", json!({"spec": trap(), "force": true}), "force"),
        ("kb_verify", json!({"id": "x", "paths": [BILLING]}), "paths"),
        ("kb_commit", json!({}), "no tool"),
        ("kb_view", json!({}), "no tool"),
    ];
    for (tool, arguments, cause) in calls {
        let error: Value =
            serde_json::from_str(&server.call(tool, arguments).unwrap_err()).unwrap();
        assert!(error["error"].as_str().unwrap().contains(cause), "{error}");
    }
    server.hang_up();
}

#[test]
fn each_tool_takes_every_parameter_that_it_lists() {
    let world = shop();
    let mut server = Server::of(&world);
    let list = server.ask("tools/list", json!({}));
    for tool in list["tools"].as_array().unwrap() {
        let name = tool["name"].as_str().unwrap();
        for (parameter, schema) in tool["inputSchema"]["properties"].as_object().unwrap() {
            let value = match schema["type"].as_str().unwrap() {
                "string" => json!("x"),
                "integer" => json!(1),
                "boolean" => json!(true),
                "array" => json!(["x"]),
                _ => json!({"type": "x"}),
            };
            let (Ok(reply) | Err(reply)) = server.call(name, json!({parameter: value}));
            assert!(!reply.contains("do not fit its schema"), "{reply}");
        }
    }
    server.hang_up();
}

#[test]
fn an_empty_optional_argument_counts_as_absent() {
    let world = shop();
    let mut server = Server::of(&world);
    let written = server.write(
        json!({"spec": single(NOTE), "specs": [{}], "into": "", "session": "", "agent": " "}),
    );
    assert_eq!(written["id"], BILLING_ID);
    let calls = [
        (
            "find",
            json!({"query": "charge_card"}),
            json!({"path": "", "page": 0, "tests": false, "unknown": null}),
        ),
        (
            "gs",
            json!({"file_path": BILLING}),
            json!({"symbol": "", "match": "", "view": ""}),
        ),
        (
            "trace",
            json!({"symbols": ["charge_card"]}),
            json!({"diff": "", "depth": 0, "budget": 0}),
        ),
        ("trace", json!({"diff": "HEAD"}), json!({"symbols": [""]})),
        (
            "kb_verify",
            json!({"id": BILLING_ID}),
            json!({"path": "", "symbol": ""}),
        ),
        (
            "kb_repair_aliases",
            json!({}),
            json!({"offset": 0, "limit": 0}),
        ),
        ("kb_write", json!({}), json!({"spec": {}})),
    ];
    for (tool, plain, empties) in calls {
        let expected = server.call(tool, plain.clone()).unwrap();
        assert_eq!(
            server.call(tool, merged(plain, empties)),
            Ok(expected),
            "{tool}"
        );
    }
    server.hang_up();
}

#[test]
fn a_running_server_heeds_a_new_deny_rule() {
    let world = shop();
    let mut server = Server::of(&world);
    let body = json!({"file_path": BILLING, "symbol": "charge_card"});
    assert!(
        server
            .call("gs", body.clone())
            .unwrap()
            .contains("amount * 100")
    );
    world.write(
        CLAUDE_PERSONAL,
        r#"{"permissions": {"deny": ["Read(billing.py)"]}}"#,
    );
    assert!(
        server
            .call("gs", body)
            .unwrap_err()
            .contains("denied to agents")
    );
    assert!(
        !server
            .call("find", json!({"query": "billing amount"}))
            .unwrap()
            .contains("100")
    );
    server.hang_up();
}

#[test]
fn the_root_may_come_from_a_flag_or_from_the_client() {
    let world = shop();
    let mut server = Server::spawn(world.home().command(BINARY).args(["--root", "../repo"]))
        .initialized(json!({}));
    assert!(
        server
            .call("find", json!({"query": "charge_card"}))
            .unwrap()
            .contains(BILLING)
    );
    server.hang_up();

    let mut server =
        Server::spawn(world.home().command(BINARY).arg("mcp")).initialized(json!({"roots": {}}));
    server.send(json!({"id": 1, "method": "tools/call",
        "params": {"name": "find", "arguments": {"query": "card"}}}));
    let request = server.receive();
    assert_eq!(request["method"], "roots/list");
    let roots = json!([{"uri": format!("file://{}", world.path("").display())}]);
    server.send(json!({"id": request["id"], "result": {"roots": roots}}));
    assert!(server.receive().to_string().contains(BILLING));
    server.hang_up();
}

#[test]
fn with_no_command_it_serves_until_its_client_leaves() {
    let world = shop();
    Server::spawn(&mut world.command(BINARY))
        .initialized(json!({}))
        .hang_up();
    Server::spawn(&mut world.command(BINARY)).hang_up();
}

#[cfg(unix)]
#[test]
fn it_serves_under_the_npm_tools_other_name() {
    let world = shop();
    let link = world.home().path("coldstart-mcp");
    std::os::unix::fs::symlink(BINARY, &link).unwrap();
    Server::spawn(&mut world.command(link))
        .initialized(json!({}))
        .hang_up();
}

#[test]
fn a_long_first_call_reports_progress_and_a_cancelled_one_keeps_its_work() {
    const FILES: u64 = 4000;
    let world = World::new();
    for number in 0..FILES {
        world.write(
            &format!("{number}.py"),
            "def f(a):\n    return g(a)\n".repeat(60),
        );
    }
    let mut command = world.command(BINARY);
    command.arg("mcp").env("RAYON_NUM_THREADS", "1");
    let mut server = Server::spawn(&mut command).initialized(json!({}));
    let call = json!({"name": "find", "arguments": {"query": "f"}, "_meta": {"progressToken": 7}});
    server.send(json!({"id": 9, "method": "tools/call", "params": call}));
    let report = server.receive()["params"].take();
    assert_eq!(report["progressToken"], 7);
    assert_eq!(report["total"].as_f64(), Some(FILES as f64));
    server.send(json!({"method": "notifications/cancelled", "params": {"requestId": 9}}));

    let left = world.run("index --json").json()["index"]["justIndexed"]
        .as_u64()
        .unwrap();
    assert!(0 < left && left < FILES, "{left}");
    world.run("gs 3999.py").has("function f");
}

#[test]
fn it_refuses_where_the_users_own_wiring_is_not_wanted() {
    let world = shop();
    world
        .run("init --global --client claude --experience mcp")
        .ok();
    let loose = world.at("../loose");
    loose.write("a.py", "");
    let note = json!({"notes": "rule: A\napplies to: .\nB."});
    let refusal = Server::of(&loose)
        .call("kb_write", note.clone())
        .unwrap_err();
    assert!(refusal.contains("no repository"), "{refusal}");
    world.run("unwire").ok();
    let refusal = Server::of(&world).call("kb_write", note).unwrap_err();
    assert!(refusal.contains("opted"), "{refusal}");
}
