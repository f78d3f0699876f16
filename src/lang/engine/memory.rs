//! Where tree-sitter's memory comes from. Parsing is mostly allocating, and freeing a tree takes a
//! walk through it, so a tree that is only read once is laid out in one block, which the next tree
//! reuses.

use std::cell::{Cell, RefCell};
use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::ptr;
use std::sync::Once;

use libmimalloc_sys::{mi_calloc, mi_free, mi_malloc, mi_realloc};
use tree_sitter::{Allocator, Tree};

/// Enough for all but the largest files, whose rest comes from the heap.
const BLOCK_BYTES: usize = 16 << 20;
const ALIGNMENT: usize = align_of::<u128>();

/// This thread's block. All pointers are null while no tree is in it.
#[derive(Clone, Copy)]
struct Arena {
    start: *mut u8,
    end: *mut u8,
    /// The latest allocation, which can grow or be taken back, and where it ends.
    latest: *mut u8,
    free: *mut u8,
    /// Only the parser allocates here.
    is_open: bool,
    has_spilled: bool,
}

const NONE: *mut u8 = ptr::null_mut();
const IDLE: Arena = Arena {
    start: NONE,
    end: NONE,
    latest: NONE,
    free: NONE,
    is_open: false,
    has_spilled: false,
};

thread_local! {
    static ARENA: Cell<Arena> = const { Cell::new(IDLE) };
    static BLOCK: RefCell<Box<[MaybeUninit<u128>]>> = RefCell::new(Box::new_uninit_slice(BLOCK_BYTES / size_of::<u128>()));
}

/// Whatever makes a tree-sitter object calls this first.
pub(super) fn install() {
    static INSTALLED: Once = Once::new();
    // SAFETY: The four belong together, and no tree-sitter object is made before this returns.
    INSTALLED.call_once(|| unsafe {
        tree_sitter::set_allocator(Some(Allocator {
            malloc,
            calloc,
            realloc,
            free,
        }))
    });
}

/// Lends out the tree that `parse` makes.
///
/// # Safety No other tree-sitter object that `parse` makes or changes may outlive it, and `read`
/// must keep no clone of the tree.
pub(super) unsafe fn with_tree<T>(
    parse: impl FnOnce() -> Option<Tree>,
    read: impl FnOnce(&Tree) -> T,
) -> Option<T> {
    struct Vacate;
    impl Drop for Vacate {
        fn drop(&mut self) {
            ARENA.set(IDLE);
        }
    }
    install();
    BLOCK.with(|block| {
        let Ok(mut block) = block.try_borrow_mut() else {
            return parse().map(|tree| read(&tree));
        };
        let (range, _vacate) = (block.as_mut_ptr_range(), Vacate);
        let (start, end) = (range.start.cast(), range.end.cast());
        ARENA.set(Arena {
            start,
            end,
            free: start,
            is_open: true,
            ..IDLE
        });
        let tree = parse();
        ARENA.set(Arena {
            is_open: false,
            ..ARENA.get()
        });
        let tree = tree?;
        let result = read(&tree);
        if !ARENA.get().has_spilled {
            std::mem::forget(tree);
        }
        Some(result)
    })
}

impl Arena {
    fn holds(self, pointer: *mut c_void) -> bool {
        (self.start..self.end).contains(&pointer.cast())
    }

    /// Makes `bytes` from `at` on the latest allocation, if they fit.
    fn take(self, at: *mut u8, bytes: usize) -> Option<*mut c_void> {
        if !self.is_open {
            return None;
        }
        // The block's end is aligned, so whatever fits also fits when rounded up.
        if bytes >= self.end.addr() - at.addr() {
            ARENA.set(Arena {
                has_spilled: true,
                ..self
            });
            return None;
        }
        ARENA.set(Arena {
            latest: at,
            free: at.wrapping_add(bytes.max(1).next_multiple_of(ALIGNMENT)),
            ..self
        });
        Some(at.cast())
    }
}

unsafe extern "C" fn malloc(bytes: usize) -> *mut c_void {
    let arena = ARENA.get();
    // SAFETY: Any size may be asked for.
    arena
        .take(arena.free, bytes)
        .unwrap_or_else(|| unsafe { mi_malloc(bytes) })
}

unsafe extern "C" fn calloc(count: usize, size: usize) -> *mut c_void {
    let (arena, bytes) = (ARENA.get(), count.saturating_mul(size));
    // SAFETY: What is taken is `bytes` long.
    unsafe {
        arena
            .take(arena.free, bytes)
            .inspect(|it| it.write_bytes(0, bytes))
            .unwrap_or_else(|| mi_calloc(count, size))
    }
}

unsafe extern "C" fn realloc(old: *mut c_void, bytes: usize) -> *mut c_void {
    let arena = ARENA.get();
    // SAFETY: `old` is null or came from these functions. Its length is not kept, but it ends
    // before `free`, and the new allocation lies beyond that or on the heap.
    unsafe {
        if !arena.holds(old) {
            return if old.is_null() {
                malloc(bytes)
            } else {
                mi_realloc(old, bytes)
            };
        }
        (old.cast() == arena.latest)
            .then(|| arena.take(arena.latest, bytes))
            .flatten()
            .unwrap_or_else(|| {
                let new = malloc(bytes);
                ptr::copy_nonoverlapping(old, new, bytes.min(arena.free.addr() - old.addr()));
                new
            })
    }
}

unsafe extern "C" fn free(pointer: *mut c_void) {
    let arena = ARENA.get();
    if !arena.holds(pointer) {
        // SAFETY: It is null or came from the heap.
        unsafe { mi_free(pointer) }
    } else if pointer.cast() == arena.latest {
        ARENA.set(Arena {
            latest: NONE,
            free: arena.latest,
            ..arena
        });
    }
}

#[cfg(test)]
mod tests {
    use super::super::{parse, with_tree};
    use super::*;

    #[test]
    fn a_lent_tree_equals_one_on_the_heap_whether_it_fits_the_block_or_not() {
        let python = tree_sitter_python::LANGUAGE.into();
        for (lines, spills) in [(3, false), (20_000, true), (30, false)] {
            let text = "x = f(a, [b, 1])\n".repeat(lines) + "def broken(:\n";
            let read = |tree: &Tree| {
                let inner = with_tree(&python, "y", |inner| inner.root_node().to_sexp());
                (tree.root_node().to_sexp(), ARENA.get().has_spilled, inner)
            };
            let on_heap = parse(&python, &text).unwrap().root_node().to_sexp();
            let inner = Some("(module (expression_statement (identifier)))".to_owned());
            assert!(
                with_tree(&python, &text, read) == Some((on_heap, spills, inner)),
                "{lines} lines"
            );
        }
    }
}
