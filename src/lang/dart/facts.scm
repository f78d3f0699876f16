(class_declaration name: (_) @name) @definition.class
(mixin_declaration name: (_) @name) @definition.trait
(enum_declaration name: (_) @name) @definition.enum
(extension_declaration class: (type . (type_identifier) @name)) @scope
(extension_type_declaration name: (extension_type_name . (identifier) @name)) @definition.class
(type_alias . (type_identifier) @name (type)? @base) @definition.type
(function_declaration signature: (function_signature return_type: (_)? @returns name: (_) @name)) @definition.function
(external_function_declaration signature: (function_signature return_type: (_)? @returns name: (_) @name)) @definition.function
(getter_declaration signature: (getter_signature return_type: (_)? @returns name: (_) @name)) @definition.property
(method_declaration signature: (method_signature (operator_signature "operator" @name))) @definition.method
(local_function_declaration (function_signature return_type: (_)? @returns name: (_) @name)) @definition.function
(method_declaration signature: (method_signature (function_signature return_type: (_)? @returns name: (_) @name))) @definition.method
(declaration (function_signature return_type: (_)? @returns name: (_) @name)) @definition.method
(method_declaration signature: (method_signature [(getter_signature return_type: (_)? @returns name: (_) @name) (setter_signature name: (_) @name)])) @definition.property
(declaration (getter_signature return_type: (_)? @returns name: (_) @name)) @definition.property
; A named constructor goes by its last name, and gives a value of its class.
(method_declaration signature: (method_signature [
  (constructor_signature name: (identifier) @name . parameters: (_))
  (factory_constructor_signature name: (identifier) @name . parameters: (_))])) @definition.constructor
(declaration [
  (constructor_signature name: (identifier) @name . parameters: (_))
  (constant_constructor_signature name: (identifier) @name . parameters: (_))
  (redirecting_factory_constructor_signature name: (identifier) @name . parameters: (_))]) @definition.constructor
(top_level_variable_declaration (static_final_declaration_list (static_final_declaration name: (_) @name))) @definition.constant
[(superclass type: (_) @base) (mixins (type) @base) (interfaces (type) @base) (mixin_declaration (type) @base)]

(call_expression function: [(identifier) @call (member_expression property: (_) @call) (null_aware_member_expression property: (_) @call)])
(cascade . (_) @receiver (cascade_section (cascade_call_expression property: (_) @call)))
(call_expression function: (instantiation_expression function: [
  (identifier) @call
  (member_expression property: (_) @call)
  (null_aware_member_expression property: (_) @call)]))
[(new_expression type: (type (type_identifier) @call)) (const_object_expression type: (type (type_identifier) @call))]
(constructor_invocation type: (_) @receiver constructor: (_) @call)
(initializer_list_entry (identifier) @call (arguments))

[(block) (function_expression) (for_statement) (function_type)] @block
(function_expression) @closure
(formal_parameter (type)? @type (identifier) @variable)
(declaration (type)? @type (initialized_identifier_list (initialized_identifier name: (_) @variable value: (_)? @value)))
(top_level_variable_declaration (type)? @type (initialized_identifier_list (initialized_identifier name: (_) @variable value: (_)? @value)))
(static_final_declaration name: (_) @variable value: (_) @value)
(declaration (type) @type (static_final_declaration_list (static_final_declaration name: (_) @variable)))
(variable_pattern (type)? @type name: (_) @variable)
(try_statement type: (_) @type . (catch_clause exception: (_) @variable))
(enum_declaration name: (_) @type body: (enum_body (enum_entry name: (_) @variable)))
(initialized_variable_declaration (type)? @type name: (_) @variable value: (_)? @value) @binding
(for_statement (type)? @type name: (_) @variable value: (_) @each)

[(import_specification) (library_export) (part_directive) (part_of_directive)] @import

(type_parameters) @type_parameters
