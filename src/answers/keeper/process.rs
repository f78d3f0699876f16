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
        let (name, rest) = stat.split_once('(')?.1.rsplit_once(") ")?;
        let fields: Vec<&str> = rest.split(' ').collect();
        let (parent, started) = (fields.get(1)?.parse().ok()?, fields.get(19)?.parse().ok()?);
        (!matches!(fields[0], "Z" | "X")).then(|| Process {
            id,
            name: name.to_owned(),
            parent,
            started,
        })
    }

    /// The client that ran this hook. `None` if it has ended, and the system has adopted us.
    pub fn client() -> Option<Process> {
        let mut ancestors = std::iter::successors(Process::with_id(std::process::id()), |it| {
            Process::with_id(it.parent)
        });
        ancestors.next();
        ancestors
            .find(|it| !GO_BETWEENS.contains(&it.name.as_str()))
            .filter(|it| it.id != 1 && it.name != "systemd")
    }

    #[cfg_attr(
        not(target_os = "linux"),
        expect(dead_code, reason = "only the keeper asks")
    )]
    pub fn is_running(&self) -> bool {
        Process::with_id(self.id).is_some_and(|now| now.started == self.started)
    }
}
