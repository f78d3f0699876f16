(package_declaration name: (_) @package)
(class_declaration name: (_) @name) @definition.class
(interface_declaration name: (_) @name) @definition.interface
(trait_declaration name: (_) @name) @definition.trait
(enum_declaration name: (_) @name) @definition.enum
(constructor_declaration name: (_) @name) @definition.constructor
(method_declaration return_type: (_)? @returns name: (_) @name) @definition.function
(field_declaration "static" "final" (variable_declarator name: (_) @name)) @definition.constant
(superclass (_) @base)
(super_interfaces (_) @base)
(return_statement (_) @returned)

; The grammar sets a command's words and its closure apart, as statements that follow each other.
((source_file
  (expression_statement (identifier) @_task) @definition.task .
  [(expression_statement [(identifier) @name (method_invocation function: (identifier) @name)])
   (command_chain receiver: (identifier) @name)] @through)
  (#eq? @_task "task"))
((source_file
  (expression_statement (identifier) @_task) @definition.task .
  (expression_statement (method_invocation function: (identifier) @name)) .
  (expression_statement (closure)) @through)
  (#eq? @_task "task"))
((source_file
  (expression_statement
    (method_invocation function: (field_access) @_register arguments: (argument_list . (string_literal) @name))) @definition.task .
  (expression_statement (closure))? @through)
  (#any-of? @_register "tasks.register" "tasks.create"))
(source_file (command_chain receiver: (identifier) @name argument: (closure)) @definition.section)

(method_invocation function: [(identifier) @call (field_access field: (identifier) @call)])
(command_chain receiver: (identifier) @call)
(expression_statement [(identifier) @call (field_access field: (identifier) @call)])
(object_creation_expression type: (type_identifier) @call)
(type_identifier) @mention
(field_access object: (identifier) @mention)

[(block) (closure)] @block
(field_declaration type: (_)? @type (variable_declarator name: (_) @variable value: (_)? @value))
(local_variable_declaration (variable_declarator name: (_) @variable value: (_)? @value)) @binding
(local_variable_declaration type: (_) @type name: (_) @variable)
(formal_parameter type: (_)? @type name: (_) @variable)
(closure_parameter type: (_)? @type name: (_) @variable)

(import_declaration) @import
