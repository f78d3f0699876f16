//! Other processes, as Linux shows them, so that a keeper can end with the client that it works
//! for.

/// These only pass a command on.
const GO_BETWEENS: [&str; 11] = [
    "sh",
    "bash",
    "dash",
    "zsh",
    "ksh",
    "ash",
    "fish",
    "busybox",
    "env",
    "timeout",
    "coldstart",
];

pub struct Process {
    pub id: u32,
    name: String,
    parent: u32,
    /// Tells it from a later process with the same id.
    started: u64,
}

impl Process {
    /// `None` if it has ended.
    pub fn with_id(id: u32) -> Option<Process> {
        let stat = std::fs::read(format!("/proc/{id}/stat")).ok()?;
        let stat = String::from_utf8_lossy(&stat);
        let (_, after_id) = stat.split_once('(')?;
        let (name, rest) = after_id.rsplit_once(") ")?;
        let fields: Vec<&str> = rest.split(' ').collect();
        let has_ended = matches!(fields[0], "Z" | "X");
        if has_ended {
            return None;
        }
        Some(Process {
            id,
            name: name.to_owned(),
            parent: fields.get(1)?.parse().ok()?,
            started: fields.get(19)?.parse().ok()?,
        })
    }

    /// The client that ran this hook. `None` if it has ended, and the system has adopted us.
    pub fn client() -> Option<Process> {
        let own = Process::with_id(std::process::id())?;
        let mut ancestor = Process::with_id(own.parent)?;
        while GO_BETWEENS.contains(&ancestor.name.as_str()) {
            ancestor = Process::with_id(ancestor.parent)?;
        }
        let is_system = ancestor.id == 1 || ancestor.name == "systemd";
        (!is_system).then_some(ancestor)
    }

    #[cfg_attr(
        not(target_os = "linux"),
        expect(dead_code, reason = "only the keeper asks")
    )]
    pub fn is_running(&self) -> bool {
        Process::with_id(self.id).is_some_and(|now| now.started == self.started)
    }
}
