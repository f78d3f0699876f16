(class_definition name: (identifier) @name) @definition.class
(function_definition name: (identifier) @name) @definition.function
(type_alias_statement left: (type (identifier) @name)) @definition.type
((assignment left: (identifier) @name) @definition.constant
  (#match? @name "^[A-Z0-9_]+$"))
(module (expression_statement (assignment left: (identifier) @name) @definition.variable))
(decorator) @prefix

(class_definition
  name: (identifier) @name
  superclasses: (argument_list [(identifier) (attribute) (subscript)] @base))

(call function: (identifier) @call)
(call function: (attribute object: (_) @receiver attribute: (identifier) @call))
(decorator (identifier) @call)
(decorator (attribute object: (_) @receiver attribute: (identifier) @call))

(parameters (identifier) @variable)
(default_parameter name: (identifier) @variable)
(typed_parameter (identifier) @variable type: (_) @type)
(typed_default_parameter name: (identifier) @variable type: (_) @type)
(for_statement left: (identifier) @variable)
(assignment left: (identifier) @variable type: (_)? @type) @binding
(assignment left: (identifier) @variable right: (call function: (_) @type)) @binding
(as_pattern (call function: (_) @type) alias: (as_pattern_target (identifier) @variable))

((assignment left: (attribute object: (identifier) @_self attribute: (identifier) @field) type: (_) @type)
  (#eq? @_self "self"))
((assignment left: (attribute object: (identifier) @_self attribute: (identifier) @field) right: (call function: (_) @type))
  (#eq? @_self "self"))

[(import_statement) (import_from_statement)] @import
