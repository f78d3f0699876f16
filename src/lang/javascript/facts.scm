; Shared by JavaScript and TypeScript.

(class_declaration name: (_) @name) @definition.class
(function_declaration name: (_) @name) @definition.function
(generator_function_declaration name: (_) @name) @definition.function
(method_definition name: [(property_identifier) (private_property_identifier)] @name) @definition.method
(method_definition ["get" "set"] @getter name: [(property_identifier) (private_property_identifier)] @name) @definition.method
(variable_declarator name: (identifier) @name value: (class)) @definition.class
(variable_declarator
  name: (identifier) @name
  value: [(arrow_function) (function_expression) (generator_function)]) @definition.function
((assignment_expression
  left: (member_expression
    object: (member_expression object: (identifier) @owner property: (_) @_prototype)
    property: (property_identifier) @name)
  right: [(arrow_function) (function_expression)]) @definition.function
  (#eq? @_prototype "prototype"))
(assignment_expression
  left: (member_expression property: (property_identifier) @name)
  right: [(arrow_function) (function_expression)]) @definition.function
(pair key: (property_identifier) @name value: (function_expression)) @definition.method
(variable_declarator
  value: (object (pair key: (property_identifier) @name value: (arrow_function)) @definition.method))
(return_statement (object (pair key: (property_identifier) @name value: (arrow_function)) @definition.method))
(arrow_function
  body: (parenthesized_expression (object (pair key: (property_identifier) @name value: (arrow_function)) @definition.method)))
(export_statement value: (object (pair key: (property_identifier) @name value: (arrow_function)) @definition.method))
(export_statement (lexical_declaration (variable_declarator name: (identifier) @name) @definition.constant))
(program (lexical_declaration kind: "const" (variable_declarator name: (identifier) @name) @definition.constant))
(program (lexical_declaration kind: "let" (variable_declarator name: (identifier) @name) @definition.variable))
(program (variable_declaration (variable_declarator name: (identifier) @name) @definition.variable))
(decorator) @prefix
(return_statement (_) @returned)
(arrow_function body: [(new_expression) (call_expression)] @returned)

(call_expression function: [(identifier) @call (member_expression property: (_) @call)])
(new_expression constructor: [(identifier) @call (member_expression property: (_) @call)])
(decorator (identifier) @call)

[(arrow_function) (function_expression) (statement_block) (for_statement) (for_in_statement) (catch_clause)] @block
[(arrow_function) (function_expression)] @closure
(variable_declarator name: (identifier) @variable value: (_)? @value) @binding
(variable_declarator name: (object_pattern (shorthand_property_identifier_pattern) @variable) value: (_) @from) @binding
(variable_declarator name: (object_pattern (pair_pattern value: (identifier) @variable))) @binding
(shorthand_property_identifier_pattern) @variable
(pair_pattern value: (identifier) @variable)
(array_pattern (identifier) @variable)
(rest_pattern (identifier) @variable)
(assignment_pattern left: (identifier) @variable)
(arrow_function parameter: (identifier) @variable)
(catch_clause parameter: (identifier) @variable)
(for_in_statement left: (identifier) @variable right: (_) @each @binding)
(variable_declarator value: (object [(shorthand_property_identifier) @member @value (pair key: (property_identifier) @member value: (identifier) @value)]))
(return_statement (object [(shorthand_property_identifier) @member @value (pair key: (property_identifier) @member value: (identifier) @value)]))
(assignment_expression left: (identifier) @assigned right: (_) @value)
(assignment_expression left: (member_expression object: (this) property: (_) @field) right: (_) @value)

[(import_statement) (export_statement)] @import
(call_expression function: (import)) @import
((call_expression function: (identifier) @_require @ignore) @import
  (#eq? @_require "require"))
((assignment_expression left: (member_expression) @_exports right: [(identifier) (object) (call_expression)]) @import
  (#match? @_exports "^(module\\.exports|(module\\.)?exports\\.\\w+)$"))

; AngularJS registers its parts under names, by which they are injected and routed to.
((call_expression
  function: (member_expression property: (_) @_register)
  arguments: (arguments . (string) @name . [(function_expression) (arrow_function) (array) (object) (identifier)] @import .) @definition.service)
  (#any-of? @_register "controller" "service" "factory" "provider" "directive" "component" "filter"))
((call_expression function: (_) @_injector arguments: (arguments . [(function_expression) (array)] @import .))
  (#match? @_injector "(^|\\.)inject$|(?s)^angular\\b.*\\.(run|config)$"))
(pair value: (array . (string) (function_expression) .) @import)
((assignment_expression left: (member_expression property: (_) @_inject) right: (array) @import)
  (#eq? @_inject "$inject"))
((pair key: (property_identifier) @_key value: (string)) @import
  (#any-of? @_key "controller" "templateUrl"))
