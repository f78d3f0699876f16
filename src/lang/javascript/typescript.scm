(abstract_class_declaration name: (_) @name) @definition.class
(interface_declaration name: (_) @name) @definition.interface
(type_alias_declaration name: (_) @name value: (_) @base) @definition.type
(enum_declaration name: (_) @name) @definition.enum
(internal_module name: (identifier) @name) @definition.module
(function_signature name: (_) @name return_type: (_)? @returns) @definition.function
(abstract_method_signature name: (_) @name return_type: (_)? @returns) @definition.method
(interface_body (method_signature name: (_) @name return_type: (_)? @returns) @definition.method)
(type_alias_declaration
  value: (object_type (method_signature name: (_) @name return_type: (_)? @returns) @definition.method))
(public_field_definition name: (_) @name value: [(arrow_function) (function_expression)]) @definition.method
(function_declaration name: (_) @name return_type: (_) @returns) @definition.function
(method_definition name: (property_identifier) @name return_type: (_) @returns) @definition.method
(variable_declarator name: (identifier) @name value: (arrow_function return_type: (_) @returns)) @definition.function

; With type arguments, the grammar takes `await` and `!` for part of what is called.
(call_expression function: [
  (await_expression [(identifier) @call (member_expression property: (_) @call)])
  (unary_expression argument: [(identifier) @call (member_expression property: (_) @call)])
  (non_null_expression (member_expression property: (_) @call))])

(extends_clause value: (_) @base)
(implements_clause (_) @base)
(extends_type_clause type: (_) @base)

[(function_type) (constructor_type) (method_signature) (call_signature) (construct_signature)] @block
(type_annotation (object_type) @block)
(required_parameter pattern: (identifier) @variable type: (_)? @type value: (_)? @value)
(optional_parameter pattern: (identifier) @variable type: (_)? @type)
(variable_declarator name: (identifier) @variable type: (_) @type) @binding
(property_signature name: (property_identifier) @variable type: (_) @type)
(public_field_definition name: (_) @field type: (_)? @type value: (_)? @value)
(required_parameter [(accessibility_modifier) "readonly"] pattern: (identifier) @field type: (_)? @type value: (_)? @value)
(optional_parameter [(accessibility_modifier) "readonly"] pattern: (identifier) @field type: (_) @type)
(variable_declarator type: (type_annotation (_) @implemented) value: (object))

(type_parameters) @type_parameters
