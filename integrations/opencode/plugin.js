// Relays OpenCode's events to `coldstart hook opencode`, and its replies to the model. Without that
// program it does nothing. No callback may throw, since that would fail the agent's tool call.
import { spawn } from "node:child_process";
import { homedir } from "node:os";

const HAS_SERVER = false;
const COMMAND = "coldstart hook opencode";
const INSTALL_FOLDERS = "{{FOLDERS}}";
const TIMEOUT_MS = 10_000;

/**
 * @typedef {{ id: string, type: string, text?: string, synthetic?: boolean, sessionID?: string, messageID?: string }} Part
 * @typedef {{ output?: string, content?: { type: string, text: string }[], metadata?: { exit?: number } }} Result
 * @typedef {{ type: string, properties: { sessionID: string, info?: { id: string, parentID?: string } } }} BusEvent
 * @typedef {{ session: { promptAsync(request: object): Promise<unknown> } }} Client
 */

/** @returns {import("node:child_process").ChildProcess} */
function startHook() {
  const [program, ...args] = COMMAND.split(" ");
  if (process.platform === "win32") {
    // Through cmd for npm's shim, but never from the repository's own folder.
    const env = { ...process.env, NoDefaultCurrentDirectoryInExePath: "1" };
    return spawn("cmd.exe", ["/d", "/c", COMMAND], { env, cwd: homedir(), windowsHide: true, timeout: TIMEOUT_MS });
  }
  const folders = [process.env.PATH, INSTALL_FOLDERS.replaceAll("~", homedir())];
  return spawn(program, args, {
    env: { ...process.env, PATH: folders.filter(Boolean).join(":") },
    timeout: TIMEOUT_MS,
  });
}

/**
 * @param {object} payload
 * @returns {Promise<string>} The reply's text, or nothing.
 */
async function runHook(payload) {
  try {
    const child = startHook();
    let printed = "";
    child.stdout?.setEncoding("utf8").on("data", (text) => (printed += text));
    child.stdin?.on("error", () => {}).end(JSON.stringify(payload));
    await new Promise((resolve) => child.on("close", resolve).on("error", resolve));
    return JSON.parse(printed).text ?? "";
  } catch {
    return "";
  }
}

/** @param {{ client: Client, directory: string }} project */
async function server({ client, directory }) {
  // The user's copy of this file and the project's are both loaded. The later one answers.
  const shared = /** @type {{ coldstartPlugins?: Map<string, symbol> }} */ (globalThis);
  const answering = (shared.coldstartPlugins ??= new Map());
  const self = Symbol();
  answering.set(directory, self);

  /** @type {Map<string, string>} The session at the top of each subagent's. */
  const parents = new Map();
  /** @type {Set<string>} */
  const created = new Set();
  /** @type {Set<string>} */
  const started = new Set();
  /** @type {Set<string>} */
  const prolonged = new Set();
  let latest = Promise.resolve("");

  /** @type {(event: string, session: string, fields?: object) => Promise<string>} */
  const send = (event, session, fields) => {
    if (answering.get(directory) !== self) return latest;
    const parent = parents.get(session);
    const who = parent ? { session_id: parent, agent_id: session } : { session_id: session };
    // In order, since OpenCode does not wait for the handlers of its events.
    latest = latest.then(() => runHook({ hook_event_name: event, ...who, cwd: directory, ...fields }));
    return latest;
  };

  /** @param {string} session */
  const start = (session) => {
    if (started.has(session)) return "";
    started.add(session);
    if (parents.has(session)) return send("SubagentStart", session);
    return send("SessionStart", session, { source: created.has(session) ? "new" : "resume" });
  };

  /** @param {string} session */
  const endTurn = async (session) => {
    if (parents.has(session)) return void (await send("SubagentStop", session));
    const text = await send("Stop", session, { stop_hook_active: prolonged.delete(session) });
    if (!text) return;
    prolonged.add(session);
    await client.session.promptAsync({ path: { id: session }, body: { parts: [{ type: "text", text }] } });
  };

  return {
    /** @param {{ mcp?: Record<string, object> }} config */
    config: async (config) => {
      if (HAS_SERVER) (config.mcp ??= {}).coldstart ??= { type: "local", command: ["coldstart", "mcp"] };
    },

    /** @type {(input: { sessionID: string }, output: { message: { id: string }, parts: Part[] }) => Promise<void>} */
    "chat.message": async ({ sessionID }, { message, parts }) => {
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic);
      const prompt = typed.map((part) => part.text).join("\n");
      const replies = [await start(sessionID), await send("UserPromptSubmit", sessionID, { prompt })];
      const text = replies.filter(Boolean).join("\n");
      // Parts are sorted by their ids.
      const id = `${parts.at(-1)?.id ?? "prt_"}z`;
      if (text) parts.push({ id, sessionID, messageID: message.id, type: "text", text, synthetic: true });
    },

    /** @type {(input: { tool: string, sessionID: string, args: object }, result?: Result) => Promise<void>} */
    "tool.execute.after": async ({ tool, sessionID, args }, result) => {
      if (!result) return;
      const response = { output: result.output, exit: result.metadata?.exit };
      const text = await send("PostToolUse", sessionID, { tool_name: tool, tool_input: args, tool_response: response });
      if (text && Array.isArray(result.content)) result.content.push({ type: "text", text });
      else if (text) result.output += `\n\n${text}`;
    },

    /** @type {(input: { sessionID?: string }, output: { env: Record<string, string> }) => Promise<void>} */
    "shell.env": async ({ sessionID }, { env }) => {
      if (!sessionID || answering.get(directory) !== self) return;
      const parent = parents.get(sessionID);
      env.COLDSTART_OPENCODE_SESSION = parent ? `${parent}/${sessionID}` : sessionID;
    },

    /** @param {{ event: BusEvent }} input */
    event: async ({ event: { type, properties } }) => {
      if (type === "session.created" && properties.info) {
        const { id, parentID } = properties.info;
        created.add(id);
        if (parentID) parents.set(id, parents.get(parentID) ?? parentID);
      }
      if (type === "session.compacted") await send("PreCompact", properties.sessionID);
      if (type === "session.idle") await endTurn(properties.sessionID).catch(() => {});
    },
  };
}

export default { id: "coldstart", server };
