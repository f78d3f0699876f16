(namespace_definition name: (_) @package body: (_)? @within)
(class_declaration name: (_) @name) @definition.class
(interface_declaration name: (_) @name) @definition.interface
(trait_declaration name: (_) @name) @definition.trait
(enum_declaration name: (_) @name) @definition.enum
(function_definition name: (_) @name return_type: (_)? @returns) @definition.function
(method_declaration name: (_) @name return_type: (_)? @returns) @definition.method
(const_declaration (const_element . (name) @name)) @definition.constant
(enum_case name: (_) @name) @definition.constant
(class_declaration [(base_clause (_) @base) (class_interface_clause (_) @base)])
(interface_declaration (base_clause (_) @base))
(enum_declaration (class_interface_clause (_) @base))
(use_declaration [(name) (qualified_name)] @base)
(return_statement (_) @returned)

(function_call_expression function: [(name) (qualified_name)] @call)
[(member_call_expression name: (name) @call) (nullsafe_member_call_expression name: (name) @call) (scoped_call_expression name: (name) @call)]
(object_creation_expression [(name) (qualified_name)] @call)
; `[ShopController::class, 'buy']`, as routes and listeners name a method.
(array_creation_expression .
  (array_element_initializer . (class_constant_access_expression . (_) @receiver) .) .
  (array_element_initializer . (string (string_content) @call) .) .)
[(named_type (_) @mention) (base_clause (_) @mention) (class_interface_clause (_) @mention) (use_declaration [(name) (qualified_name)] @mention)]
[(class_constant_access_expression . [(name) (qualified_name)] @mention) (scoped_call_expression scope: [(name) (qualified_name)] @mention)]
[(attribute . [(name) (qualified_name)] @mention) (scoped_property_access_expression scope: [(name) (qualified_name)] @mention)]
(binary_expression operator: "instanceof" right: [(name) (qualified_name)] @mention)

[(anonymous_function) (arrow_function) (anonymous_class)] @block
[(anonymous_function) (arrow_function)] @closure
(simple_parameter type: (_)? @type name: (_) @variable)
(property_promotion_parameter type: (_)? @type name: (_) @field)
(property_declaration type: (_)? @type (property_element name: (_) @variable))
(assignment_expression left: (variable_name) @variable right: (_) @value) @binding
((assignment_expression left: (member_access_expression object: (variable_name) @_this name: (name) @field) right: (_) @value)
  (#eq? @_this "$this"))
(foreach_statement . (_) @each . [(variable_name) @variable (pair (_) . (variable_name) @variable)])
(catch_clause type: (_) @type name: (_) @variable)

[(namespace_use_declaration) (require_expression) (require_once_expression) (include_expression) (include_once_expression)] @import
