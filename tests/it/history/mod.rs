//! Commits and the team's documents as memory.

mod docs;
mod find;
mod map;
mod seed;
mod why;

use crate::world::World;

const BILLING: &str = "src/billing.py";
const ORDERS: &str = "src/orders.py";

/// Three files in one commit.
fn store() -> World {
    let world = World::new();
    world.write(
        BILLING,
        "def charge_card(amount):\n    cents = amount * 100\n    return gateway(cents)\n\n\n\
         def refund_card(amount):\n    return -amount\n",
    );
    world.write(
        ORDERS,
        "from billing import charge_card\n\n\ndef place_order(cart):\n    return charge_card(sum(cart))\n",
    );
    world.write("src/panel.py", "WIDTH = 1\n");
    world.commit_as("Start the store");
    world
}

impl World {
    fn change(&self, path: &str, old: &str, new: &str, message: &str) {
        self.replace(path, old, new);
        self.commit_as(message);
    }

    /// A clone made with one option, such as `--depth=1`.
    fn clone_with(&self, option: &str) -> World {
        self.git(&["config", "uploadpack.allowFilter", "true"]);
        let url = format!("file://{}", self.path("").display());
        let dir = format!("../clone{}", option.replace([':', '='], "-"));
        self.git(&["clone", "-q", option, &url, &dir]);
        self.at(&dir)
    }

    fn write_notes(&self, notes: &str) {
        self.pipe("kb write -", notes).ok();
    }
}
