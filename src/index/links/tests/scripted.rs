//! Ruby, PHP, Lua, Elixir, shell and components, and what frameworks link by convention.

use super::references;

#[test]
fn rails_links_a_model_to_its_associations_and_users() {
    let found = references(&[
        ("app/models/line_item.rb", "class LineItem < ApplicationRecord\n  def ship; end\nend\n"),
        (
            "app/models/order.rb",
            "class Order\n  has_many :line_items\n  def close\n    line_items.each { |it| it.ship }\n  end\nend\n",
        ),
    ]);
    assert_eq!(found, ["LineItem.ship <- app/models/order.rb:4", "imported by app/models/order.rb"]);
}
