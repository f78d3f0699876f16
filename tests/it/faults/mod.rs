//! Whatever happens to the tree, the cache or the machine, an answer is right or a clear error.

/// Makes two tests of each function, which is given an empty repository: with keepers and without.
macro_rules! scenarios {
    ($($name:ident),+ $(,)?) => {
        mod alone {
            $(#[test]
            fn $name() {
                super::$name(&crate::world::World::new());
            })+
        }

        #[cfg(target_os = "linux")]
        mod kept {
            $(#[test]
            fn $name() {
                super::$name(&crate::world::World::with_keepers());
            })+
        }
    };
}

mod cache;
mod concurrency;
#[cfg(target_os = "linux")]
mod disk;
mod fences;
#[cfg(unix)]
mod git;
#[cfg(target_os = "linux")]
mod hook_cost;
#[cfg(target_os = "linux")]
mod keeper;
mod layouts;
mod limits;
#[cfg(unix)]
mod links;
mod project;
mod series;

#[cfg(target_os = "linux")]
pub use project::eventually;
