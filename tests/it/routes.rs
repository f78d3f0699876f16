//! HTTP routes in each framework, the tests and clients that request them, and how the commands
//! show them.

use crate::world::World;

/// Each case is a request, and how the page of its handler starts.
#[track_caller]
fn check(files: &[(&str, &str)], cases: &[(&str, &str)]) -> World {
    let world = World::with(files);
    for (request, start) in cases {
        world.run(&format!("trace {request}")).ok().has(start);
    }
    world
}

fn fastapi() -> World {
    World::with(&[
        ("app/settings.py", "API = '/v1'\n"),
        (
            "app/main.py",
            "from app import roles, settings\napp = FastAPI()\n\
             app.include_router(roles.router, prefix=settings.API)\n",
        ),
        (
            "app/roles.py",
            r#"router = APIRouter(prefix="/roles")

@router.get("/mine")
def mine(): pass

@router.get("/{role_id}")
def show(role_id): pass

@guarded(router.delete, "/{role_id}")
def drop(role_id):
    erase(role_id)
    log()

def erase(role_id): pass

@mock.patch("app.roles.erase")
def log(): pass
"#,
        ),
        (
            "tests/test_roles.py",
            r#"from app import settings

def test_removal(client, role):
    client.delete(f"{settings.API}/roles/{role.id}?force=1")

def test_own(client):
    url = "/v1/roles/" + "mine"
    client.get(url)
    client.get("https://api.github.com/v1/roles/7")
"#,
        ),
        (
            "web/roles.ts",
            "export function remove(id) {\n  return fetch(`/v1/roles/${id}`, { method: 'DELETE' });\n}\n",
        ),
    ])
}

#[test]
fn a_handler_shows_its_route_its_clients_and_its_tests() {
    let world = fastapi();
    world
        .run("trace DELETE /v1/roles/7 --depth 1")
        .has("drop app/roles.py:9\nRoute: DELETE /v1/roles/{role_id} at L9\nCallers:\n")
        .has("  remove web/roles.ts:2 [inferred: requests DELETE /v1/roles/{role_id}]\n")
        .has("Tests:\n  tests/test_roles.py: test_removal [inferred: by URL]\n");
    world
        .run("trace erase")
        .has("tests/test_roles.py, 2 calls away: test_removal [inferred: by URL]");
    world.run("trace show").has("Tests: none").lacks("Callers");
    world.run("trace mine").has("test_own");
    world.run("trace log").lacks("Route");
    world
        .run("trace remove erase")
        .has("remove → erase, 2 calls");
    world
        .run("gs app/roles.py")
        .has("mine [L3-4] handles GET /v1/roles/mine ← ?tests/test_roles.py:8 via its URL\n");
}

#[test]
fn find_leads_from_a_url_to_its_handler() {
    let world = fastapi();
    for query in [
        "DELETE /v1/roles/7",
        "500 on DELETE http://localhost:8000/v1/roles/7 today",
    ] {
        world
            .run(&format!("find {query}"))
            .has("Route: DELETE /v1/roles/{role_id} → drop app/roles.py:10\n\n▸ app/roles.py");
    }
}

#[test]
fn a_url_without_a_route_names_the_nearest() {
    fastapi().run("trace PUT /v1/roles/7").exits(2).complains(
        "no route was found for `PUT /v1/roles/7`; there is GET|DELETE /v1/roles/{role_id}",
    );
}

#[test]
fn a_diff_names_the_tests_to_run_and_neither_unchanged_callees_nor_our_files() {
    let world = fastapi();
    world.commit();
    world.run("init --client claude,codex").ok();
    world.replace("app/roles.py", "    log()", "    log(1)");
    world.replace("app/roles.py", "erase(role_id): pass", "erase(role_id): 1");
    world
        .run("trace --diff")
        .has("2 symbols in 1 file\nTests to run: tests/test_roles.py\n")
        .has("Changed callees: erase\n")
        .lacks("log");
    world.write("AGENTS.md", "Mine.\n");
    world.run("trace --diff").has("changed files: AGENTS.md\n");
}

#[test]
fn flask_and_django() {
    let world = check(
        &[
            (
                "shop/pages.py",
                "bp = Blueprint('p', __name__, url_prefix='/old')\n\
                 @bp.route('/<int:id>', methods=['GET', 'POST'])\ndef page(id): pass\n\
                 app = Flask(__name__)\napp.register_blueprint(bp, url_prefix='/pages')\n",
            ),
            (
                "site/urls.py",
                "urlpatterns = [path('api/', include('cart.urls'))]\n",
            ),
            (
                "cart/urls.py",
                r#"from cart import views
router = DefaultRouter()
router.register("items", views.Items)
urlpatterns = [
    path("carts/<int:pk>/", include([
        path("", views.Cart.as_view(), name="cart"),
        re_path(r"^pay/(?P<how>\w+)/?$", login_required(views.pay)),
    ])),
    path("v2/", include(router.urls)),
]
"#,
            ),
            (
                "cart/views.py",
                "class Cart(View):\n  def get(self): pass\n  def post(self): pass\ndef pay(): pass\n\
                 class Items(ModelViewSet):\n  def list(self): pass\n  \
                 @action(detail=True, methods=['post'])\n  def star(self): pass\n",
            ),
            (
                "cart/tests.py",
                "def test_add(client):\n  client.post(reverse('cart:cart', args=[1]))\n",
            ),
        ],
        &[
            ("POST /pages/3", "Route: GET|POST /pages/<int:id>"),
            ("POST /api/carts/1/", "Cart.post cart/views.py:3"),
            (
                "/api/carts/1/pay/card",
                "Route: ANY /api/carts/<int:pk>/pay/<how>/",
            ),
            ("GET /api/v2/items", "Items.list"),
            ("DELETE /api/v2/items/2", "Items cart/views.py:5"),
            ("POST /api/v2/items/2/star", "Items.star"),
        ],
    );
    world.run("trace Cart.post").has("test_add");
    world.run("trace Cart.get").lacks("test_add");
}

#[test]
fn express_nest_and_next() {
    let world = check(
        &[
            (
                "app.js",
                "const app = express();\nconst users = require('./users');\n\
                 const all = [{ path: '/users', route: users }];\n\
                 all.forEach((it) => { app.use(it.path, auth, it.route); });\n",
            ),
            (
                "users.js",
                "const router = express.Router();\nfunction save() {}\nconst show = wrap(async () => {});\n\
                 router.route('/:id').get(auth, show).put(async (req, res) => {\n  save();\n});\n\
                 module.exports = router;\n",
            ),
            (
                "users.test.js",
                "it('saves', () =>\n  request(app).put('/users/1'));\n",
            ),
            (
                "client.js",
                "const BODY = {};\naxios.post('/nowhere', BODY);\n",
            ),
            (
                "main.ts",
                "function boot(app) { app.setGlobalPrefix('api'); }\n",
            ),
            (
                "cats.ts",
                "@Controller({ path: 'cats' })\nexport class Cats {\n  @Patch(':id')\n  feed() {}\n}\n",
            ),
            ("web/next.config.js", ""),
            (
                "web/app/(shop)/carts/[id]/route.ts",
                "export async function POST() {}\n",
            ),
            (
                "web/app/docs/[...slug]/page.tsx",
                "export default function Docs() {}\n",
            ),
            (
                "web/pages/api/ping.ts",
                "export default function ping() {}\n",
            ),
            (
                "spa/pages/about.tsx",
                "export default function About() {}\n",
            ),
        ],
        &[
            ("GET /users/1", "show users.js:3"),
            ("PUT /users/1", "PUT /users/:id users.js:4\n"),
            ("PATCH /api/cats/1", "Cats.feed"),
            ("POST /carts/1", "Route: POST /carts/[id]"),
            ("/docs/a/b", "Docs web/"),
            ("PUT /api/ping", "ping web/"),
        ],
    );
    world
        .run("trace save")
        .has("Callers:\n  PUT /users/:id L5\n")
        .has("users.test.js, 2 calls away: L2 [inferred: by URL]");
    world.run("gs users.js").has("PUT /users/:id L4");
    world.run("trace /about").exits(2);
    world.run("trace POST /nowhere").exits(2);
    world.commit();
    world.replace("users.js", "  save();", "  save(1);");
    world.run("trace --diff").has("Tests to run: users.test.js");
}

#[test]
fn rails() {
    let world = check(
        &[
            (
                "config/routes.rb",
                r#"Rails.application.routes.draw do
  concern(:flaggable) { resource :flag, only: :create }
  namespace :admin do
    resources :shops, except: %i[destroy], concerns: :flaggable do
      member { post :close }
      get :search, on: :collection
      resources :items, only: [:index, :show], shallow: true
    end
  end
  scope "/v1", module: "admin" do
    match "top(/:page)" => "shops#index", via: [:get, :post], as: :top
  end
  get "old", to: redirect("/")
end
"#,
            ),
            (
                "app/controllers/admin/shops_controller.rb",
                "class Admin::ShopsController\n  def index; end\n  def close; end\n  def search; end\nend\n",
            ),
            (
                "test/shops_test.rb",
                "test 'closes' do\n  post close_admin_shop_url(@shop), params: {}\n  \
                 get \"/admin/shops/search?q=#{word}\"\nend\n",
            ),
        ],
        &[
            ("POST /admin/shops/1/close", "test/shops_test.rb: L2"),
            ("GET /admin/shops/search", "test/shops_test.rb: L3"),
            ("POST /v1/top", "Admin.ShopsController.index"),
            (
                "POST /admin/shops/1/flag",
                "POST /admin/shops/:shop_id/flag config/routes.rb:2",
            ),
            ("/admin/items/1", "GET /admin/items/:id config"),
        ],
    );
    world.run("trace DELETE /admin/shops/1").exits(2);
    world.run("trace /old").exits(2);
}

#[test]
fn laravel() {
    let world = check(
        &[
            (
                "bootstrap/app.php",
                "<?php\nApplication::configure()->withRouting(api: __DIR__.'/../routes/api.php');\n",
            ),
            (
                "routes/api.php",
                r#"<?php
Route::prefix('v1')->name('v1.')->group(function () {
    Route::apiResource('albums.songs', Songs::class)->only('index', 'update');
    Route::group(['prefix' => 'me', 'controller' => Songs::class], function () {
        Route::post('like/{song?}', 'like')->name('like');
    });
});
Route::prefix('old')->group(function () { require base_path('routes/old.php'); });
foreach (['ping' => Ping::class] as $path => $class) {
    Route::match(['get', 'post'], "rest/$path", $class);
}
"#,
            ),
            (
                "routes/old.php",
                "<?php\nRoute::get('songs', [Songs::class, 'like']);\n",
            ),
            (
                "app/Songs.php",
                "<?php\nclass Songs {\nfunction update() {}\nfunction like() {} }\n\
                 class Ping { function __invoke() {} }\n",
            ),
            (
                "tests/SongsTest.php",
                "<?php\nclass SongsTest {\nfunction testEdit($a) { $this->putJson(\"api/v1/albums/{$a->id}/songs/\" . $a->song); }\n\
                 function testLike() { $this->json('POST', route('v1.like')); } }\n",
            ),
        ],
        &[
            ("PUT /api/v1/albums/1/songs/2", "SongsTest.testEdit"),
            ("POST /api/v1/me/like", "SongsTest.testLike"),
            ("GET /api/old/songs", "Route: GET /api/old/songs"),
            ("POST /api/rest/ping", "Ping.__invoke"),
        ],
    );
    world.run("trace DELETE /api/v1/albums/1/songs/2").exits(2);
}

#[test]
fn spring_and_asp_net() {
    let world = check(
        &[
            (
                "Owners.java",
                r#"@RequestMapping(Owners.BASE)
interface Owners {
  String BASE = "/owners";
  @RequestMapping(value = {"/{id}", "/by/{id}"}, method = RequestMethod.PUT)
  void save();
}
class OwnersImpl implements Owners { public void save() {} }
"#,
            ),
            (
                "OwnersTest.java",
                "class OwnersTest {\n  void testSave() { mvc.perform(put(Owners.BASE + \"/{id}\", 1)); }\n}\n",
            ),
            (
                "Remote.java",
                "@FeignClient(name = \"pets\", path = \"/pets\")\ninterface Remote {\n  @GetMapping(\"/{id}\") void pet();\n}\n",
            ),
            (
                "Pets.kt",
                "@RestController\n@RequestMapping(\"pets\")\nclass Pets {\n  @GetMapping(\"{id}\")\n  fun one() {}\n}\n",
            ),
            (
                "Carts.cs",
                r#"[Route("api/[controller]")]
class Api {}
class CartsController : Api {
  [HttpGet, Route("{id:int}/[action]")]
  public void Total() {}
  [HttpPost("~/checkout")]
  public void Pay() {}
}
static class Endpoints {
  static void Main() { app.MapGroup("/v2").MapTodos(); }
  static void MapTodos(this RouteGroupBuilder group) { group.MapDelete("/todos/{id}", Drop); }
  static void Drop() {}
}
"#,
            ),
        ],
        &[
            ("PUT /owners/by/1", "Owners.save"),
            (
                "GET /pets/1",
                "Remote.pet Remote.java:3 [inferred: requests GET /pets/{id}]",
            ),
            ("GET /api/carts/1/total", "CartsController.Total"),
            ("POST /checkout", "CartsController.Pay"),
            ("DELETE /v2/todos/1", "Endpoints.Drop"),
        ],
    );
    world
        .run("trace OwnersImpl.save")
        .has("Route: PUT /owners/{id}")
        .has("OwnersTest.testSave");
}

#[test]
fn go_and_axum() {
    check(
        &[
            ("go.mod", "module shop\n"),
            (
                "main.go",
                r#"package main
func main() {
	mux := http.NewServeMux()
	mux.HandleFunc("DELETE /carts/{id}", drop)
	r := chi.NewRouter()
	r.Route("/api", func(r chi.Router) {
		r.With(auth).Mount("/items", items())
	})
	g := gin.New()
	orders(g.Group("/v1"))
}
func items() http.Handler {
	r := chi.NewRouter()
	r.Get("/{id}", http.HandlerFunc(show))
	return r
}
func orders(g *gin.RouterGroup) { g.POST("/orders", auth, place) }
func drop() {}
func show() {}
func place() {}
"#,
            ),
            (
                "main_test.go",
                "package main\nfunc TestDrop() {\n\thttptest.NewRequest(http.MethodDelete, fmt.Sprintf(\"/carts/%d\", 1), nil)\n}\n",
            ),
            ("Cargo.toml", "[package]\nname = \"a\"\n"),
            (
                "src/main.rs",
                "mod tasks;\nfn app() -> Router {\n    let inner = Router::<S>::new().merge(tasks::router());\n    \
                 Router::new().nest(\"/rs\", inner)\n}\n",
            ),
            (
                "src/tasks.rs",
                "pub fn router() -> Router {\n    Router::new().route(\"/tasks/{id}\", get(read).put(write))\n}\n\
                 fn read() {}\nfn write() {}\n",
            ),
            (
                "tests/api.rs",
                "fn test_write() {\n    Request::builder().method(Method::PUT).uri(format!(\"/rs/tasks/{}\", 1));\n}\n",
            ),
        ],
        &[
            ("DELETE /carts/1", "main_test.go: TestDrop"),
            ("GET /api/items/1", "show main.go"),
            ("POST /v1/orders", "place main.go"),
            ("GET /rs/tasks/1", "read src/tasks.rs"),
            ("PUT /rs/tasks/1", "tests/api.rs: test_write"),
        ],
    );
}

#[test]
fn a_diff_names_the_requests_that_it_leaves_without_a_route() {
    let world = fastapi();
    world.commit();
    world.replace("app/roles.py", "prefix=\"/roles\"", "prefix=\"/groups\"");
    world
        .run("trace --diff")
        .has("Requests that reach no route now: tests/test_roles.py:4")
        .has("Tests to run: tests/test_roles.py");
}

#[test]
fn the_options_of_a_route_decide_what_it_takes() {
    let world = check(
        &[
            (
                "main.go",
                "package a\nfunc files() {}\nfunc main() { mux.HandleFunc(\"/static/\", files) }\n",
            ),
            (
                "urls.py",
                "from rest_framework import viewsets\nclass Tags(viewsets.ReadOnlyModelViewSet): pass\n\
                def year(): pass\nrouter.register('tags', Tags)\nurls = [re_path(r'^y/(?:page-(\\d+)/)?$', year)]\n",
            ),
            (
                "app.js",
                "function save() {}\nfunction errorHandler() {}\napp.post('/u', save, errorHandler);\n",
            ),
            (
                "routes/web.php",
                "<?php\nclass Posts { function show() {} }\n\
                Route::resource('blogs.posts', Posts::class)->shallow();\n",
            ),
            (
                "Program.cs",
                "app.MapGroup(\"/notes\").MapNotes();\nstatic class N {\n\
                static void MapNotes(this RouteGroupBuilder g) { g.MapGet(\"/{id}\", Read); }\nstatic void Read() {} }\n",
            ),
        ],
        &[
            ("GET /static/a/b.css", "files main.go"),
            ("GET /tags/1", "Tags urls.py"),
            ("GET /y/", "year urls.py"),
            ("POST /u", "save app.js"),
            ("GET /posts/1", "Posts.show"),
            ("GET /notes/1", "Route: GET /notes/{id}"),
        ],
    );
    world.run("gs urls.py").has("GET /tags").lacks("DELETE");
}
