; Shared by JavaScript and TypeScript.

(class_declaration name: (_) @name) @definition.class
(function_declaration name: (_) @name) @definition.function
(generator_function_declaration name: (_) @name) @definition.function
(method_definition name: [(property_identifier) (private_property_identifier)] @name) @definition.method
(variable_declarator name: (identifier) @name value: (class)) @definition.class
(variable_declarator
  name: (identifier) @name
  value: [(arrow_function) (function_expression) (generator_function)]) @definition.function
(assignment_expression
  left: (member_expression property: (property_identifier) @name)
  right: [(arrow_function) (function_expression)]) @definition.function
(pair key: (property_identifier) @name value: (function_expression)) @definition.method
(export_statement (lexical_declaration (variable_declarator name: (identifier) @name) @definition.constant))
(program (lexical_declaration kind: "const" (variable_declarator name: (identifier) @name) @definition.constant))
(program (lexical_declaration kind: "let" (variable_declarator name: (identifier) @name) @definition.variable))
(program (variable_declaration (variable_declarator name: (identifier) @name) @definition.variable))
(decorator) @prefix

(call_expression function: (identifier) @call)
(call_expression function: (member_expression object: (_) @receiver property: (_) @call))
(new_expression constructor: (identifier) @call)
(new_expression constructor: (member_expression object: (_) @receiver property: (_) @call))

(variable_declarator name: (identifier) @variable) @binding
(variable_declarator name: (identifier) @variable value: (new_expression constructor: (_) @type)) @binding
(arrow_function parameter: (identifier) @variable)
(assignment_expression
  left: (member_expression object: (this) property: (_) @field)
  right: (new_expression constructor: (_) @type))

[(import_statement) (export_statement)] @import
(call_expression function: (import)) @import
((call_expression function: (identifier) @_require) @import
  (#eq? @_require "require"))
((assignment_expression left: (member_expression) @_exports right: (identifier)) @import
  (#eq? @_exports "module.exports"))
