"""The command that wires a client."""

from typing import Literal

Scope = Literal["project", "global"]


def init_command(clients: str, experience: str, scope: Scope) -> str:
    flag = " --global" if scope == "global" else ""
    return f"coldstart init{flag} --client {clients} --experience {experience}"
