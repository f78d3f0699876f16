(package_declaration name: (_) @package)
(class_declaration name: (_) @name) @definition.class
(interface_declaration name: (_) @name) @definition.interface
(trait_declaration name: (_) @name) @definition.trait
(enum_declaration name: (_) @name) @definition.enum
; A method without a type reads as a constructor too, and `_` is the wrapper of a nested type.
((constructor_declaration name: (_) @name) @definition.function (#not-eq? @name "_"))
(method_declaration return_type: (_)? @returns name: (_) @name body: (_)) @definition.function
(class_body (method_declaration return_type: (_)? @returns name: (_) @name) @definition.function)
; A script's methods are its own.
(source_file (method_declaration name: (_) @name body: (_) @private) @definition.function)
(record_declaration name: (_) @name) @definition.class
(annotation_type_declaration name: (_) @name) @definition.interface
(field_declaration "static" "final" (variable_declarator name: (_) @name)) @definition.constant
(superclass (_) @base)
(super_interfaces (_) @base)
(extends_interfaces (_) @base)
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

((method_invocation function: (identifier) @call) (#not-eq? @call "_"))
(method_invocation function: [
  (field_access field: (identifier) @call)
  (safe_navigation_expression property: (identifier) @call)
  (spread_dot_expression property: (identifier) @call)])
(binary_expression left: [(identifier) @call (field_access field: (identifier) @call)] right: (closure))
(method_pointer_expression method: (identifier) @call)
; `println total(cart)` reads as a method without a body.
(block (method_declaration return_type: (type_identifier) @call name: (identifier) @call !body))
(closure (method_declaration return_type: (type_identifier) @call name: (identifier) @call !body))
(source_file (method_declaration return_type: (type_identifier) @call name: (identifier) @call !body))
(command_chain receiver: (identifier) @call)
(expression_statement [(identifier) @call (field_access field: (identifier) @call)])
(object_creation_expression type: [(type_identifier) @call (generic_type base: (_) @call) (qualified_type) @call])
(type_identifier) @mention
(field_access object: (identifier) @mention)

[(block) (closure) (for_in_statement)] @block
(closure) @closure
(field_declaration type: (_)? @type (variable_declarator name: (_) @variable value: (_)? @value))
(local_variable_declaration (variable_declarator name: (_) @variable value: (_)? @value)) @binding
(local_variable_declaration type: (_) @type name: (_) @variable)
(for_in_statement variable: (_) @variable value: (_) @each)
(catch_formal_parameter type: (_) @type name: (_) @variable)
(formal_parameter type: (_)? @type name: (_) @variable)
(closure_parameter type: (_)? @type name: (_) @variable)

(import_declaration) @import

(type_parameters) @type_parameters
