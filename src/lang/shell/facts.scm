(function_definition name: (word) @name) @definition.function
((program [
  (variable_assignment name: (variable_name) @name) @definition.constant
  (declaration_command (variable_assignment name: (variable_name) @name)) @definition.constant])
  (#match? @name "^[A-Z][A-Z0-9_]*$"))

((command name: (command_name (word) @call))
  (#match? @call "^[A-Za-z_][A-Za-z0-9_:-]*$"))
((command name: (command_name (word) @_loader @ignore) . argument: (_) @import)
  (#any-of? @_loader "source" "." "load"))
