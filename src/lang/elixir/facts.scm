((call target: (identifier) @_word (arguments . (alias) @name)) @definition.module
  (#eq? @_word "defmodule"))
((call target: (identifier) @_word (arguments . (alias) @name)) @definition.interface
  (#eq? @_word "defprotocol"))
((call target: (identifier) @_word (arguments . (alias) @owner @base (keywords (pair value: (alias) @name)))) @definition.module
  (#eq? @_word "defimpl"))
((call
  target: (identifier) @_word
  (arguments . [(identifier) @name (call target: (identifier) @name) (binary_operator left: (call target: (identifier) @name) operator: "when")])) @definition.function
  (#any-of? @_word "def" "defp" "defdelegate"))
((call
  target: (identifier) @_word
  (arguments . [(identifier) @name (call target: (identifier) @name) (binary_operator left: (call target: (identifier) @name) operator: "when")])) @definition.macro
  (#any-of? @_word "defmacro" "defmacrop" "defguard" "defguardp"))
((unary_operator operator: "@" operand: (call target: (identifier) @_word (arguments (alias) @base)))
  (#eq? @_word "behaviour"))
((unary_operator operator: "@" operand: (call target: (identifier) @_word (arguments (binary_operator left: (call target: (identifier) @name)))))  @definition.function
  (#eq? @_word "callback"))

((call target: (identifier) @call)
  (#not-any-of? @call
    "def" "defp" "defmacro" "defmacrop" "defguard" "defguardp" "defdelegate" "defmodule" "defprotocol" "defimpl"
    "defstruct" "defexception" "defoverridable" "alias" "import" "require" "use"
    "if" "unless" "case" "cond" "with" "for" "quote" "unquote"))
(call target: (dot left: [(alias) (dot)] right: (identifier) @call))
((call target: (dot left: (identifier) @_own right: (identifier) @call)) (#eq? @_own "__MODULE__"))
(binary_operator operator: "|>" right: (identifier) @call)
(unary_operator operator: "&" operand: (binary_operator left: (identifier) @call operator: "/"))
(unary_operator operator: "@" operand: (call target: (identifier) @ignore))
((unary_operator operator: "@" operand: (call target: (identifier) @_word (arguments [
  (binary_operator left: (call target: (identifier) @ignore))
  (binary_operator left: (binary_operator left: (call target: (identifier) @ignore)))])))
  (#eq? @_word "spec"))
; Plugs and routes name functions by atoms.
((call target: (identifier) @_word (arguments . (atom) @call))
  (#eq? @_word "plug"))
((call target: (identifier) @_word (arguments . (string) . (alias) @receiver . (atom) @call))
  (#any-of? @_word "get" "post" "put" "patch" "delete"))
(alias) @mention

((call target: (identifier) @_word (arguments . [(alias) (dot)])) @import
  (#any-of? @_word "alias" "import" "require" "use"))
((call target: (identifier) @_word (arguments . (identifier) @_own)) @import
  (#eq? @_word "alias")
  (#eq? @_own "__MODULE__"))
((call target: (identifier) @_word (arguments . (string) . (alias) @import))
  (#eq? @_word "scope"))
