//! A scripted agent, which sends each client's payloads and writes its transcript.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::shop::shop;
use crate::world::World;

pub const REQUEST: &str = "<coldstart-capture>";
pub const SESSIONS: &str = ".coldstart/local/sessions";
pub const CONFIG: &str = ".coldstart/config.toml";
pub const CLIENTS: [Client; 3] = [Client::Claude, Client::Codex, Client::Cursor];
pub const PARTS: [&str; 4] = ["src/a.py", "src/b.py", "src/c.py", "src/d.py"];

/// How often each file was read and edited.
pub type Counts = BTreeMap<String, (u64, u64)>;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Client {
    Claude,
    Codex,
    Cursor,
}

impl Client {
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

#[derive(Clone, Copy)]
pub enum Tool<'a> {
    Read(&'a str),
    /// With the first line and the number of lines.
    ReadLines(&'a str, u32, u32),
    Edit(&'a str),
    /// With its exit code and its output.
    Shell(&'a str, i32, &'a str),
}

pub struct Agent {
    pub world: World,
    pub client: Client,
    pub transcript: Option<PathBuf>,
    session: String,
    subagent: Option<String>,
    calls: Cell<u32>,
}

impl Agent {
    /// The main agent of the session `one`, in a wired shop that also holds `PARTS`.
    pub fn new(client: Client) -> Agent {
        let world = shop();
        for path in PARTS {
            world.write(path, "def step():\n    return 1\n");
        }
        world
            .run(&format!("init --client {} --experience cli", client.name()))
            .ok();
        world.commit();
        Agent::join(world, client, "one", None)
    }

    pub fn in_session(&self, session: &str) -> Agent {
        Agent::join(self.world.at(""), self.client, session, None)
    }

    pub fn subagent(&self, id: &str) -> Agent {
        Agent::join(
            self.world.at(""),
            self.client,
            &self.session,
            Some(id.to_owned()),
        )
    }

    fn join(world: World, client: Client, session: &str, subagent: Option<String>) -> Agent {
        let transcript = Some(world.home().path(&format!(
            "{session}-{}.jsonl",
            subagent.as_deref().unwrap_or("main")
        )));
        Agent {
            world,
            client,
            transcript,
            session: session.to_owned(),
            subagent,
            calls: Cell::new(0),
        }
    }

    /// Sends an event, named as Claude Code names it. Returns the whole reply, or null.
    #[track_caller]
    pub fn send(&self, event: &str, fields: Value) -> Value {
        let root = self.world.path("").components().collect::<PathBuf>();
        let mut payload = if self.client == Client::Cursor {
            let event = if event == "UserPromptSubmit" {
                "BeforeSubmitPrompt"
            } else {
                event
            };
            json!({"hook_event_name": event[..1].to_lowercase() + &event[1..],
                "conversation_id": self.session,
                "subagent_id": self.subagent, "cursor_version": "3.20.17",
                "workspace_roots": [root]})
        } else {
            json!({"hook_event_name": event, "session_id": self.session,
                "agent_id": self.subagent, "cwd": root})
        };
        payload[if event == "SubagentStop" {
            "agent_transcript_path"
        } else {
            "transcript_path"
        }] = json!(self.transcript);
        payload
            .as_object_mut()
            .unwrap()
            .extend(fields.as_object().cloned().unwrap_or_default());
        hook(&self.world, self.client, &payload.to_string())
    }

    /// The text that an event puts before the model, which must come in the client's exact form.
    #[track_caller]
    pub fn told(&self, event: &str, fields: Value) -> String {
        let reply = self.send(event, fields);
        let Some(text) = reply["additional_context"]
            .as_str()
            .or(reply["hookSpecificOutput"]["additionalContext"].as_str())
        else {
            assert_eq!(reply, Value::Null);
            return String::new();
        };
        let form = match (self.client, event) {
            (Client::Cursor, "UserPromptSubmit") => {
                json!({"continue": true, "additional_context": text})
            }
            (Client::Cursor, _) => json!({"additional_context": text}),
            _ => json!({"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}}),
        };
        assert_eq!(reply, form);
        text.to_owned()
    }

    pub fn start(&self, source: &str) -> String {
        self.told("SessionStart", json!({"source": source}))
    }

    pub fn compact(&self) {
        if self.client == Client::Cursor {
            self.told("PreCompact", Value::Null)
        } else {
            self.start("compact")
        };
    }

    pub fn prompt(&self, text: &str) -> String {
        self.told("UserPromptSubmit", json!({"prompt": text}))
    }

    /// Ends the turn, which must get no reply.
    #[track_caller]
    pub fn stop(&self) {
        assert_eq!(
            self.send("Stop", json!({"stop_hook_active": false})),
            Value::Null
        );
    }

    /// Ends the turn and begins another.
    pub fn next_turn(&self) -> String {
        self.stop();
        self.prompt("carry on")
    }

    /// How many of the next ten prompts carry a request for notes.
    pub fn requests_in_ten_turns(&self) -> usize {
        let mut requests = 0;
        for _ in 0..10 {
            if self.next_turn().contains(REQUEST) {
                requests += 1;
            }
        }
        requests
    }

    pub fn read(&self, path: &str) -> String {
        self.call(Tool::Read(path))
    }

    pub fn read_all(&self, paths: &[&str]) {
        for path in paths {
            self.read(path);
        }
    }

    pub fn edit(&self, path: &str) -> String {
        self.world.append(path, "value = 2\n");
        self.call(Tool::Edit(path))
    }

    pub fn shell(&self, command: &str) -> String {
        self.call(Tool::Shell(command, 0, "output"))
    }

    pub fn commit(&self) -> String {
        self.world.commit();
        self.shell("git commit -am Work")
    }

    /// Logs a call and reports it to the hook.
    pub fn call(&self, tool: Tool) -> String {
        let (lines, event) = self.render(tool);
        self.append(&lines);
        let has_failed = event.get("error").is_some();
        self.told(
            if has_failed {
                "PostToolUseFailure"
            } else {
                "PostToolUse"
            },
            event,
        )
    }

    /// The transcript's lines for a new read, of which no hook is told.
    pub fn logged_read(&self, path: &str) -> String {
        self.render(Tool::Read(path)).0
    }

    pub fn append(&self, text: &str) {
        if let Some(path) = &self.transcript {
            fs::File::options()
                .create(true)
                .append(true)
                .open(path)
                .unwrap()
                .write_all(text.as_bytes())
                .unwrap();
        }
    }

    pub fn files(&self) -> Counts {
        work_by_agent(&self.world)
            .remove(&json!([self.session, self.subagent]).to_string())
            .unwrap_or_default()
    }

    /// A call's lines in the transcript, and the fields of its event.
    fn render(&self, tool: Tool) -> (String, Value) {
        let id = format!(
            "{}-{:?}-{}",
            self.session,
            self.subagent,
            self.calls.replace(self.calls.get() + 1)
        );
        let root = self.world.path("");
        let (code, output) = if let Tool::Shell(_, code, output) = tool {
            (code, output)
        } else {
            (0, "text")
        };
        let shell = if self.client == Client::Cursor {
            "Shell"
        } else {
            "Bash"
        };
        let (name, input) = match (self.client, tool) {
            (_, Tool::Shell(command, ..)) => (shell, json!({"command": command})),
            (Client::Codex, Tool::Read(path)) => {
                (shell, json!({"command": format!("cat '{path}'")}))
            }
            (Client::Codex, Tool::ReadLines(path, first, count)) => (
                shell,
                json!({"command": format!("sed -n {first},{}p {path}", first + count - 1)}),
            ),
            (Client::Codex, Tool::Edit(path)) => {
                let patch = format!("*** Begin Patch\n*** Update File: {path}\n*** End Patch");
                ("apply_patch", json!({"command": patch}))
            }
            (_, Tool::Read(path)) => ("Read", json!({"file_path": self.world.path(path)})),
            (_, Tool::ReadLines(path, first, count)) => (
                "Read",
                json!({"file_path": self.world.path(path), "offset": first, "limit": count}),
            ),
            (_, Tool::Edit(path)) => (
                "Write",
                json!({"file_path": self.world.path(path), "content": id}),
            ),
        };
        let mut event = json!({"tool_name": name, "tool_input": input, "tool_use_id": id});
        let lines = match self.client {
            Client::Claude => {
                event["tool_response"] = json!({"stdout": output});
                let content = if code == 0 {
                    output.to_owned()
                } else {
                    format!("Exit code {code}\n{output}")
                };
                if code != 0 {
                    event["error"] = json!(content);
                }
                let begun = json!({"type": "tool_use", "id": id, "name": name, "input": input});
                let ended = json!({"type": "tool_result", "tool_use_id": id,
                    "is_error": code != 0, "content": content});
                [("assistant", begun), ("user", ended)]
                    .map(|(role, block)| {
                        format!(
                            "{}\n",
                            json!({"type": role, "cwd": root, "message": {"content": [block]}})
                        )
                    })
                    .concat()
            }
            Client::Codex => {
                event["tool_response"] = json!(output);
                let item = if let Tool::Edit(path) = tool {
                    json!({"type": "FileChange", "id": id, "status": "completed",
                        "changes": {self.world.path(path).to_str().unwrap(): {"type": "update"}}})
                } else {
                    json!({"type": "CommandExecution", "id": id,
                        "command": ["bash", "-lc", input["command"]],
                        "cwd": format!("file://{}", root.display()), "exit_code": code})
                };
                format!(
                    "{}\n",
                    json!({"type": "event_msg", "ordinal": 1,
                        "payload": {"type": "item_completed", "item": item}})
                )
            }
            Client::Cursor => {
                event["tool_output"] =
                    json!(json!({"output": output, "exitCode": code}).to_string());
                let input = json!({"path": input["file_path"], "command": input["command"],
                    "contents": input["content"]});
                let block = json!({"type": "tool_use", "name": name, "input": input});
                format!(
                    "{}\n",
                    json!({"role": "assistant", "message": {"content": [block]}})
                )
            }
        };
        (lines, event)
    }
}

/// Runs a hook and checks what holds for every reply. Returns it, or null.
#[track_caller]
pub fn hook(world: &World, client: Client, payload: &str) -> Value {
    hook_named(world, &client.name(), payload)
}

/// The same for a client that [`Agent`] does not play.
#[track_caller]
pub fn hook_named(world: &World, client: &str, payload: &str) -> Value {
    let output = world.pipe(&format!("hook {client}"), payload).ok();
    assert!(
        output.stderr.is_empty() && output.stdout.len() <= 9500,
        "{output}"
    );
    let output = output
        .lacks("\"permission")
        .lacks("updatedInput")
        .lacks("updated_input");
    if output.stdout.is_empty() {
        Value::Null
    } else {
        output.json()
    }
}

/// The files of each agent that touched any itself, by `[session, subagent]` as JSON.
pub fn work_by_agent(world: &World) -> BTreeMap<String, Counts> {
    let mut by_agent = BTreeMap::new();
    for entry in fs::read_dir(world.path(SESSIONS)).into_iter().flatten() {
        let file = entry.unwrap().path();
        if file.extension().is_none_or(|ending| ending != "json") {
            continue;
        }
        let state: Value = serde_json::from_slice(&fs::read(file).unwrap()).unwrap();
        let mut counts = Counts::new();
        for (path, work) in state["evidence"]["files"].as_object().unwrap() {
            if work["is_delegated"] == true {
                continue;
            }
            let reads = work["reads"].as_u64().unwrap();
            let edits = work["edits"].as_u64().unwrap();
            counts.insert(path.clone(), (reads, edits));
        }
        if !counts.is_empty() {
            let who = json!([state["who"]["session"], state["who"]["subagent"]]);
            by_agent.insert(who.to_string(), counts);
        }
    }
    by_agent
}

pub fn read_once(paths: &[&str]) -> Counts {
    paths
        .iter()
        .map(|&path| (path.to_owned(), (1, 0)))
        .collect()
}

pub fn note_on(path: &str, summary: &str) -> Value {
    json!({"type": "file-single", "path": path, "summary": summary, "identityAliases": [summary]})
}

/// The lines of a request's worklist.
pub fn worklist(request: &str) -> Vec<&str> {
    request
        .lines()
        .filter_map(|line| line.strip_prefix("- "))
        .collect()
}

#[track_caller]
pub fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "expected {part:?} in {text:?}");
}

#[track_caller]
pub fn assert_lacks(text: &str, part: &str) {
    assert!(!text.contains(part), "unexpected {part:?} in {text:?}");
}
