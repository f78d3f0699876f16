//! The real binary in a sealed temporary world. The topics are one program, so that it links once.

mod addresses;
mod broken;
mod commands;
mod context;
mod dice;
mod durability;
mod encodings;
mod faults;
mod find;
mod freshness;
mod gs;
mod history;
#[cfg(target_os = "linux")]
mod inert;
mod manual;
mod pages;
mod queries;
mod read;
mod released;
mod renewal;
mod repair;
mod routes;
mod secrets;
mod session;
mod setup;
mod shop;
mod stores;
mod tidy;
mod trace;
mod unchecked;
mod upkeep;
mod uses;
mod verify;
mod withdraw;
mod world;
mod write;
