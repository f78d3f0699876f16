//! Capture and recall, driven through `coldstart hook` as each client would drive it.

mod agent;
mod config;
mod evidence;
mod nudges;
mod prompt_recall;
mod replay;
mod request;
mod tail;
mod touch_recall;
mod trigger;
mod usage;
