//! Capture and recall, driven through `coldstart hook` as each client would drive it.

mod agent;
mod config;
mod evidence;
mod failures;
mod nudges;
mod prompt_recall;
mod replay;
mod request;
mod reverts;
mod rules;
mod settle;
mod tail;
mod task_recall;
mod touch_recall;
mod trigger;
mod usage;
