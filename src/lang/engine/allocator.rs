//! Gives tree-sitter mimalloc, since parsing is mostly allocating.

use std::ffi::c_void;
use std::sync::Once;

use libmimalloc_sys::{mi_calloc, mi_free, mi_malloc, mi_realloc};
use tree_sitter::{Allocator, Parser};

/// The only way to make a parser: what tree-sitter allocated before the switch could not be freed
/// after it.
pub fn new_parser() -> Parser {
    static INSTALLED: Once = Once::new();
    INSTALLED.call_once(|| {
        let allocator = Allocator {
            malloc,
            calloc,
            realloc,
            free: mi_free,
        };
        // SAFETY: The four are of one family and never return null. Whatever tree-sitter allocates
        // comes after a parser, and other threads that want one wait here.
        unsafe { tree_sitter::set_allocator(Some(allocator)) }
    });
    Parser::new()
}

extern "C" fn malloc(bytes: usize) -> *mut c_void {
    // SAFETY: Any size may be asked for.
    or_abort(unsafe { mi_malloc(bytes) })
}

extern "C" fn calloc(count: usize, size: usize) -> *mut c_void {
    // SAFETY: Any size may be asked for.
    or_abort(unsafe { mi_calloc(count, size) })
}

unsafe extern "C" fn realloc(old: *mut c_void, bytes: usize) -> *mut c_void {
    // SAFETY: tree-sitter passes null, or what these functions gave it.
    or_abort(unsafe { mi_realloc(old, bytes) })
}

/// tree-sitter never checks for null, which mimalloc returns only when memory has run out.
fn or_abort(pointer: *mut c_void) -> *mut c_void {
    if pointer.is_null() {
        std::process::abort();
    }
    pointer
}
