(namespace_declaration name: (_) @package) @within
(file_scoped_namespace_declaration name: (_) @package)
(class_declaration name: (_) @name) @definition.class
(record_declaration name: (_) @name) @definition.class
(struct_declaration name: (_) @name) @definition.struct
(interface_declaration name: (_) @name) @definition.interface
(enum_declaration name: (_) @name) @definition.enum
(delegate_declaration name: (_) @name) @definition.type
(constructor_declaration name: (_) @name) @definition.constructor
(method_declaration returns: (_) @returns name: (_) @name) @definition.method
((method_declaration name: (_) @name parameters: (parameter_list . (parameter (modifier) @_this type: (_) @extends))) @definition.method
  (#eq? @_this "this"))
(indexer_declaration type: (_) @returns "this" @name) @definition.property
(operator_declaration "operator" @name) @definition.method
(conversion_operator_declaration "operator" @name) @definition.method
(event_declaration name: (_) @name) @definition.property
(local_function_statement type: (_) @returns name: (_) @name) @definition.function
(property_declaration type: (_) @returns name: (_) @name) @definition.property
((field_declaration (modifier) @_const (variable_declaration (variable_declarator name: (_) @name))) @definition.constant
  (#eq? @_const "const"))
(base_list [(identifier) @base (generic_name) @base (qualified_name) @base (primary_constructor_base_type type: (_) @base)])

(invocation_expression function: [
  (identifier) @call
  (generic_name (identifier) @call)
  (member_access_expression name: [(identifier) @call (generic_name (identifier) @call)])
  (member_binding_expression name: [(identifier) @call (generic_name (identifier) @call)])])
(object_creation_expression type: [
  (identifier) @call
  (generic_name (identifier) @call)
  (qualified_name name: [(identifier) @call (generic_name (identifier) @call)])])
(constructor_initializer ["this" "base"] @call)
; `new()` makes the type that is declared.
(variable_declaration
  type: [(identifier) @call (generic_name (identifier) @call) (nullable_type type: (identifier) @call)]
  (variable_declarator (implicit_object_creation_expression)))
(property_declaration type: [(identifier) @call (generic_name (identifier) @call)] value: (implicit_object_creation_expression))
; Types have no node of their own, but by custom a capital.
((identifier) @mention (#match? @mention "^[A-Z]"))

[(block) (lambda_expression) (anonymous_method_expression) (for_statement) (foreach_statement) (catch_clause) (using_statement) (switch_expression_arm)] @block
[(lambda_expression) (anonymous_method_expression)] @closure
(variable_declaration type: (_) @type (variable_declarator name: (identifier) @variable (_)? @value))
(parameter type: (_)? @type name: (_) @variable)
(implicit_parameter) @variable
(foreach_statement type: (_) @type left: (identifier) @variable right: (_) @each)
(declaration_pattern type: (_) @type name: (_) @variable)
(declaration_expression type: (_) @type name: (_) @variable)
(catch_declaration type: (_) @type name: (_) @variable)

(using_directive) @import

(type_parameter_list) @type_parameters
