(function_definition name: (word) @name) @definition.function
((program [
  (variable_assignment name: (variable_name) @name) @definition.constant
  (declaration_command (variable_assignment name: (variable_name) @name)) @definition.constant])
  (#match? @name "^[A-Z][A-Z0-9_]*$"))

((command name: (command_name (word) @call))
  (#match? @call "^[A-Za-z_][A-Za-z0-9_:-]*$"))
((command name: (command_name (word) @_loader @ignore) . argument: (_) @import)
  (#any-of? @_loader "source" "." "load"))
; These run their first word that is no option.
((command name: (command_name (word) @_runner) . [(word) @call (string . (string_content) @call .)])
  (#any-of? @_runner "trap" "run" "time" "exec")
  (#match? @call "^[A-Za-z_][A-Za-z0-9_:-]*$"))
((command name: (command_name (word) @_runner) . argument: (_) @_option . argument: (word) @call)
  (#eq? @_runner "run")
  (#match? @_option "^[-!]")
  (#match? @call "^[A-Za-z_][A-Za-z0-9_:-]*$"))
((command name: (command_name) @import)
  (#match? @import "/[\\w.-]+\\.(ba)?sh\"?$"))
