//! Ruby, PHP, Lua, Elixir, shell and components, and what frameworks link by convention.

use super::references;

#[test]
fn rails_links_a_model_to_its_associations_and_users() {
    let found = references(&[
        (
            "app/models/line_item.rb",
            "class LineItem < ApplicationRecord\n  def ship; end\nend\n",
        ),
        (
            "app/models/order.rb",
            "class Order\n  has_many :line_items\n  def close\n    \
             line_items.each { |it| it.ship }\n  end\nend\n",
        ),
    ]);
    assert_eq!(
        found,
        [
            "LineItem.ship <- app/models/order.rb:4",
            "imported by app/models/order.rb"
        ]
    );
}

#[test]
fn ruby_tells_a_class_s_method_from_its_instances_and_reads_erb() {
    let found = references(&[
        (
            "app/pay.rb",
            "class Pay\n  def self.call\n    new.call\n  end\n  def call; end\n  def total; end\n\
             end\n",
        ),
        ("app/till.rb", "Pay.call\nPay.find_by(id: 1).total\n"),
        (
            "app/views/a.html.erb",
            "<p>Pay.call</p>\n<%# Pay.call %>\n<%= Pay.new.total %>\n",
        ),
    ]);
    let expected = [
        "Pay <- app/views/a.html.erb:3",
        "Pay.call <- app/pay.rb:3",
        "Pay.call <- app/till.rb:1",
        "Pay.total <- app/till.rb:2",
        "Pay.total <- app/views/a.html.erb:3",
        "imported by app/till.rb",
        "imported by app/views/a.html.erb",
    ];
    assert_eq!(found, expected);
}

#[test]
fn rails_routes_call_actions() {
    let found = references(&[
        (
            "app/controllers/admin/shops_controller.rb",
            "class Admin::ShopsController\n  def index; end\n  def show; end\n  def close; end\n\
             end\n",
        ),
        (
            "config/routes.rb",
            "namespace :admin do\n  resources :shops, only: [:show] do\n    post :close\n  end\n\
             end\n",
        ),
    ]);
    let expected = [
        "Admin.ShopsController.close <- config/routes.rb:3",
        "Admin.ShopsController.show <- config/routes.rb:2",
        "imported by config/routes.rb",
    ];
    assert_eq!(found, expected);
}

#[test]
fn php_follows_psr_4_and_docblocks() {
    let till = "<?php namespace App;\nclass Till { function open() {} }\n";
    let shop = "<?php namespace App;\n/** @property Till $till */\nclass Shop {\n\
        /** @param Till[] $all\n@param Till $one */\n\
                function go($all, $one) {\n$this->till->open();\n$one->open();\nnew Till;\n} }\n";
    let found = references(&[
        ("src/Till.php", till),
        ("stubs/Till.php", till),
        (
            "composer.json",
            r#"{"autoload": {"psr-4": {"App\\": "src/"}}}"#,
        ),
        ("stubs/Shop.php", shop),
    ]);
    let expected = [
        "Till <- stubs/Shop.php:9",
        "Till.open <- stubs/Shop.php:7",
        "Till.open <- stubs/Shop.php:8",
        "imported by stubs/Shop.php",
    ];
    assert_eq!(found, expected);
}

#[test]
fn laravel_routes_and_templates_call_methods() {
    let found = references(&[
        (
            "app/ShopController.php",
            "<?php namespace App;\nclass ShopController {\nfunction show() {}\n\
             function buy() {} }\n",
        ),
        (
            "routes/api.php",
            "<?php\nRoute::apiResource('shops', \\App\\ShopController::class);\n",
        ),
        (
            "routes/web.php",
            "<?php\nRoute::post('buy', 'ShopController@buy');\n",
        ),
        (
            "views/a.blade.php",
            "buy()\n{{ App\\ShopController::buy() }}\n",
        ),
    ]);
    let expected = [
        "ShopController.buy <- routes/web.php:2",
        "ShopController.buy <- views/a.blade.php:2",
        "ShopController.show <- routes/api.php:2",
        "imported by routes/api.php",
        "imported by routes/web.php",
    ];
    assert_eq!(found, expected);
}

#[test]
fn lua_follows_metatables_and_keeps_local_functions_apart() {
    let till = "local Till = {}\nlocal function open() end\n\
        function Till.new() return setmetatable({}, Till) end\n\
                function Till:open() end\nreturn Till\n";
    let kiosk = "local Till = require 'till'\nlocal Kiosk = setmetatable({}, { __index = Till })\n\
                 function Kiosk:go()\nself:open()\nTill.new():open()\nTill.open(self)\nend\n";
    let expected = [
        "Till.new <- lua/kiosk.lua:5",
        "Till.open <- lua/kiosk.lua:4",
        "Till.open <- lua/kiosk.lua:5",
        "Till.open <- lua/kiosk.lua:6",
        "imported by lua/kiosk.lua",
    ];
    assert_eq!(
        references(&[("lua/till.lua", till), ("lua/kiosk.lua", kiosk)]),
        expected
    );
}

#[test]
fn elixir_follows_use_own_aliases_and_routes() {
    let found = references(&[
        (
            "lib/pay.ex",
            "defmodule Shop.Pay do\ndef charge(0), do: 0\ndef charge(n), do: n\nend\n",
        ),
        (
            "lib/shop.ex",
            "defmodule Shop do\nalias __MODULE__.Pay\ndef a, do: Pay.charge(1)\nend\n",
        ),
        (
            "lib/web.ex",
            "defmodule Web do\ndefmacro __using__(_) do\nquote do\nimport Shop.Pay\nend\nend\n\
             end\n",
        ),
        (
            "lib/page.ex",
            "defmodule Page do\nuse Web\ndef b, do: charge(1)\nend\n",
        ),
        (
            "lib/router.ex",
            "defmodule Router do\nscope \"/\", Shop do\npost \"/\", Pay, :charge\nend\nend\n",
        ),
    ]);
    let expected = [
        "Shop.Pay.charge <- lib/page.ex:3",
        "Shop.Pay.charge <- lib/router.ex:3",
        "Shop.Pay.charge <- lib/shop.ex:3",
        "imported by lib/router.ex",
        "imported by lib/shop.ex",
        "imported by lib/web.ex",
    ];
    assert_eq!(found, expected);
}

#[test]
fn shell_follows_sourced_files_traps_and_scripts() {
    let found = references(&[
        ("lib/log.sh", "log::info() { :; }\nclean() { :; }\n"),
        (
            "bin/a.sh",
            ". \"$ROOT/lib/log.sh\"\nlog::info hi\ntrap clean EXIT\n",
        ),
        ("bin/b.sh", "\"$ROOT/lib/log.sh\" now\n"),
    ]);
    assert_eq!(
        found,
        [
            "clean <- bin/a.sh:3",
            "imported by bin/a.sh",
            "imported by bin/b.sh",
            "log::info <- bin/a.sh:2"
        ]
    );
}

#[test]
fn vue_options_are_members_and_an_unimported_component_is_a_guess() {
    let till = "<template><a @click=\"open\"/></template>\n<script>\n\
                export default { methods: { open() {}, go() { this.open() } } }\n</script>\n";
    let found = references(&[
        ("src/ShopTill.vue", till),
        (
            "src/Global.vue",
            "<template><shop-till/><!-- <ShopTill/> -->\n</template>\n",
        ),
        (
            "src/Own.svelte",
            "<script>import Till from './ShopTill.vue'</script>\n<Till/>\n",
        ),
        (
            "src/Page.astro",
            "---\nimport Till from './ShopTill.vue'\n---\n<Till/>\n",
        ),
    ]);
    let expected = [
        "ShopTill <- src/Global.vue:1?",
        "ShopTill <- src/Own.svelte:2",
        "ShopTill <- src/Page.astro:4",
        "ShopTill.open <- src/ShopTill.vue:1",
        "ShopTill.open <- src/ShopTill.vue:3",
        "imported by src/Global.vue",
        "imported by src/Own.svelte",
        "imported by src/Page.astro",
    ];
    assert_eq!(found, expected);
}

#[test]
fn a_workspace_resolves_before_it_is_installed() {
    let found = references(&[
        ("packages/pay/src/index.ts", "export function charge() {}\n"),
        (
            "packages/pay/package.json",
            r#"{"name": "@shop/pay", "main": "dist/index.js"}"#,
        ),
        (
            "apps/web/a.ts",
            "import { charge } from '@shop/pay';\ncharge();\n",
        ),
    ]);
    assert_eq!(
        found,
        ["charge <- apps/web/a.ts:2", "imported by apps/web/a.ts"]
    );
}

#[test]
fn angular_links_a_service_to_those_who_are_given_it() {
    let found = references(&[
        (
            "pay.js",
            "angular.module('a').factory('till', function () { return { open: function () {} }; \
             });\n",
        ),
        (
            "a.js",
            "angular.module('a').run(['till', function (t) {}]);\n",
        ),
        (
            "b.js",
            "angular.module('a').controller('B', B);\nfunction B(till) {}\n",
        ),
    ]);
    assert_eq!(found, ["imported by a.js", "imported by b.js"]);
}

#[test]
fn django_links_models_and_routes() {
    let found = references(&[
        (
            "shop/till.py",
            "class Till:\n  def open(self): pass\ndef index(request): pass\n",
        ),
        (
            "shop/sale.py",
            "class Sale:\n  till = models.ForeignKey('Till')\n",
        ),
        (
            "shop/urls.py",
            "from . import till\npath('', till.index)\ntill.Till.objects.get(id=1).open()\n",
        ),
    ]);
    let expected = [
        "Till.open <- shop/urls.py:3",
        "imported by shop/sale.py",
        "imported by shop/urls.py",
        "index <- shop/urls.py:2",
    ];
    assert_eq!(found, expected);
}

#[test]
fn rust_follows_stated_paths_feature_macros_and_crates_under_other_names() {
    let found = references(&[
        (
            "core/src/sys/unix.rs",
            "pub fn open() {}\nmod tests {\nfn a() { super::open(); }\n}\n",
        ),
        ("core/Cargo.toml", "[package]\nname = \"shop-core\"\n"),
        (
            "core/src/lib.rs",
            "cfg_unix! {\n    #[path = \"sys/unix.rs\"]\n    pub mod imp;\n}\n",
        ),
        (
            "app/Cargo.toml",
            "[dependencies]\nbase = { package = \"shop-core\", path = \"../core\" }\n",
        ),
        (
            "app/src/main.rs",
            "extern crate base as shop;\nfn main() { shop::imp::open(); }\n",
        ),
    ]);
    assert_eq!(
        found,
        [
            "imported by core/src/lib.rs",
            "open <- app/src/main.rs:2",
            "open <- core/src/sys/unix.rs:3"
        ]
    );
}
