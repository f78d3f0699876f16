(package_header (identifier) @package)
(class_declaration "interface" (type_identifier) @name) @definition.interface
(class_declaration (type_identifier) @name (enum_class_body)) @definition.enum
(class_declaration (type_identifier) @name) @definition.class
(object_declaration (type_identifier) @name) @definition.class
(type_alias (type_identifier) @name (user_type)? @base) @definition.type
(secondary_constructor "constructor" @name) @definition.constructor
(function_declaration
  receiver: (receiver_type [(user_type) @owner (nullable_type (user_type) @owner)])?
  (simple_identifier) @name
  (function_value_parameters)
  [(user_type) (nullable_type)]? @returns) @definition.function
(source_file (function_declaration (modifiers (visibility_modifier "private")) @private (simple_identifier) @name) @definition.function)
(property_declaration
  receiver: (receiver_type [(user_type) @owner (nullable_type (user_type) @owner)])?
  (variable_declaration (simple_identifier) @name [(user_type) (nullable_type)]? @returns)
  [(getter) (setter)]) @definition.property
; The grammar sets an accessor on a line of its own apart from its property.
(class_body
  (property_declaration
    receiver: (receiver_type [(user_type) @owner (nullable_type (user_type) @owner)])?
    (variable_declaration (simple_identifier) @name [(user_type) (nullable_type)]? @returns)) @definition.property
  . [(getter (function_body)) (setter (function_body))] @through)
(source_file
  (property_declaration
    receiver: (receiver_type [(user_type) @owner (nullable_type (user_type) @owner)])?
    (variable_declaration (simple_identifier) @name [(user_type) (nullable_type)]? @returns)) @definition.property
  . [(getter (function_body)) (setter (function_body))] @through)
(enum_entry (simple_identifier) @name (class_body)) @definition.constant
(source_file (property_declaration (variable_declaration (simple_identifier) @name)) @definition.constant)
(property_declaration (modifiers (property_modifier)) (variable_declaration (simple_identifier) @name)) @definition.constant
; The methods of an anonymous object belong to the property that holds it, not to the class around.
(class_body
  (property_declaration
    (variable_declaration (simple_identifier) @name)
    [(object_literal) (call_expression . (object_literal))]) @definition.variable)
(function_body "=" (_) @returned)

(class_declaration (delegation_specifier [(user_type) @base (constructor_invocation (user_type) @base) (explicit_delegation (user_type) @base)]))
(object_declaration (delegation_specifier [(user_type) @base (constructor_invocation (user_type) @base)]))

(call_expression . [(simple_identifier) @call (navigation_expression (navigation_suffix (simple_identifier) @call))])
(constructor_delegation_call ["this" "super"] @call)
(callable_reference (simple_identifier) @call)
(delegation_specifier (constructor_invocation (user_type (type_identifier) @call .)))
(infix_expression . (_) @receiver . (simple_identifier) @call)
(user_type (type_identifier) @mention)
(navigation_expression . (simple_identifier) @mention)

[(lambda_literal) (control_structure_body) (for_statement) (catch_block) (anonymous_initializer) (object_literal) (function_type) (getter) (setter) (anonymous_function) (when_expression)] @block
[(lambda_literal) (anonymous_function)] @closure
(parameter (simple_identifier) @variable . (_) @type)
(class_parameter (simple_identifier) @variable . (_) @type)
(variable_declaration (simple_identifier) @variable (_)? @type)
(property_declaration (variable_declaration (simple_identifier) @variable) "=" . (_) @value) @binding
(for_statement (variable_declaration (simple_identifier) @variable) . (_) @each @binding)
(property_declaration
  (variable_declaration (simple_identifier) @variable)
  (property_delegate (call_expression (call_suffix (annotated_lambda (lambda_literal (statements (_) @value .)))))))
(class_declaration (type_identifier) @type (enum_class_body (enum_entry (simple_identifier) @variable)))
(catch_block (simple_identifier) @variable (user_type) @type)

(import_header) @import
(object_literal (delegation_specifier (user_type) @implemented))

(type_parameters) @type_parameters
