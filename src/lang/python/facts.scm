(class_definition name: (identifier) @name) @definition.class
(function_definition name: (identifier) @name return_type: (_)? @returns) @definition.function
((decorated_definition (decorator) @getter definition: (function_definition name: (identifier) @name) @definition.function)
  (#match? @getter "(property|\\.setter|\\.deleter)$"))
(type_alias_statement left: (type (identifier) @name) right: (_) @base) @definition.type
((assignment left: (identifier) @name) @definition.constant
  (#match? @name "^[A-Z0-9_]+$"))
(module (expression_statement (assignment left: (identifier) @name) @definition.variable))
(decorator) @prefix
(class_definition superclasses: (argument_list [(identifier) (attribute) (subscript)] @base))
(return_statement (_) @returned)
(yield . (call) @returned)

(call function: [(identifier) @call (attribute attribute: (identifier) @call)])
(call function: (subscript value: (identifier) @_generic @call) (#match? @_generic "^[A-Z][a-z]"))
(decorator [(identifier) @call (attribute attribute: (identifier) @call)])

(lambda) @block
(lambda) @closure
(parameters (identifier) @variable)
(lambda_parameters (identifier) @variable)
(default_parameter name: (identifier) @variable)
(typed_parameter (identifier) @variable type: (_) @type)
(typed_default_parameter name: (identifier) @variable type: (_) @type)
(list_splat_pattern (identifier) @variable)
(dictionary_splat_pattern (identifier) @variable)
(pattern_list (identifier) @variable)
(tuple_pattern (identifier) @variable)
(for_statement left: (identifier) @variable right: (_) @each @binding)
(list_comprehension (for_in_clause left: (identifier) @variable right: (_) @each)) @within
(generator_expression (for_in_clause left: (identifier) @variable right: (_) @each)) @within
(set_comprehension (for_in_clause left: (identifier) @variable right: (_) @each)) @within
(dictionary_comprehension (for_in_clause left: (identifier) @variable right: (_) @each)) @within
(assignment left: (identifier) @variable type: (_)? @type right: (_)? @value) @binding
(named_expression name: (identifier) @variable value: (_) @value) @binding
(as_pattern . (_) @value alias: (as_pattern_target (identifier) @variable))
((assignment left: (attribute object: (identifier) @_self attribute: (identifier) @field) type: (_)? @type right: (_)? @value)
  (#any-of? @_self "self" "cls"))

[(import_statement) (import_from_statement)] @import
; Django names modules, models and templates in strings.
((string_content) @import
  (#match? @import "^[A-Za-z_][A-Za-z0-9_/-]*(\\.[A-Za-z_][A-Za-z0-9_]*)+$"))
((call function: (_) @_relation arguments: (argument_list . (string (string_content) @import @_model)))
  (#match? @_relation "(ForeignKey|OneToOneField|ManyToManyField)$")
  (#match? @_model "^[A-Z]\\w*$"))
; A route calls its view.
((call function: (identifier) @_route arguments: (argument_list . (_) . [(identifier) @call (attribute attribute: (identifier) @call)]))
  (#any-of? @_route "path" "re_path" "url"))
((attribute object: [(identifier) @call (attribute attribute: (identifier) @call)] attribute: (identifier) @_view)
  (#eq? @_view "as_view"))
