(package_declaration [(identifier) (scoped_identifier)] @package)
(class_declaration name: (_) @name) @definition.class
(record_declaration name: (_) @name) @definition.class
(interface_declaration name: (_) @name) @definition.interface
(annotation_type_declaration name: (_) @name) @definition.interface
(enum_declaration name: (_) @name) @definition.enum
(enum_constant name: (_) @name body: (_)) @definition.constant
(constructor_declaration name: (_) @name) @definition.constructor
(compact_constructor_declaration name: (_) @name) @definition.constructor
(method_declaration type: (_) @returns name: (_) @name) @definition.method
(method_declaration (modifiers "private") @private name: (_) @name) @definition.method
(field_declaration (modifiers "static" "final") declarator: (variable_declarator name: (_) @name)) @definition.constant
(constant_declaration declarator: (variable_declarator name: (_) @name)) @definition.constant
; The methods of an anonymous class belong to the field that holds it, not to the class around.
(field_declaration
  declarator: (variable_declarator name: (_) @name value: (object_creation_expression (class_body)))) @definition.variable

(superclass (_) @base)
(object_creation_expression type: (_) @implemented (class_body))
(super_interfaces (type_list (_) @base))
(extends_interfaces (type_list (_) @base))

(method_invocation name: (_) @call)
(explicit_constructor_invocation constructor: (_) @call)
(method_reference "::" (identifier) @call)
(method_reference . (_) @call "new")
(object_creation_expression type: [(type_identifier) (scoped_type_identifier)] @call)
(object_creation_expression type: (generic_type . (_) @call))
(type_identifier) @mention
[(method_invocation object: (identifier) @mention) (field_access object: (identifier) @mention) (method_reference . (identifier) @mention)]
[(marker_annotation name: (identifier) @mention) (annotation name: (identifier) @mention)]

[(block) (lambda_expression) (for_statement) (enhanced_for_statement) (catch_clause) (try_with_resources_statement) (switch_rule)] @block
(lambda_expression) @closure
(object_creation_expression (class_body) @block)
(field_declaration type: (_) @type declarator: (variable_declarator name: (_) @variable))
(constant_declaration type: (_) @type declarator: (variable_declarator name: (_) @variable))
(local_variable_declaration type: (_) @type declarator: (variable_declarator name: (_) @variable value: (_)? @value))
(formal_parameter type: (_) @type name: (_) @variable)
(spread_parameter (variable_declarator name: (_) @variable))
(catch_formal_parameter (catch_type) @type name: (_) @variable)
(resource type: (_) @type name: (_) @variable value: (_) @value)
(enhanced_for_statement type: (_) @type name: (_) @variable value: (_) @each)
(instanceof_expression right: (_) @type name: (_) @variable)
(type_pattern . (_) @type (identifier) @variable)
(lambda_expression parameters: [(identifier) @variable (inferred_parameters (identifier) @variable)])
(enum_declaration name: (_) @type body: (enum_body (enum_constant name: (_) @variable)))

(import_declaration) @import

(type_parameters) @type_parameters
