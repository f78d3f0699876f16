(abstract_class_declaration name: (_) @name) @definition.class
(interface_declaration name: (_) @name) @definition.interface
(type_alias_declaration name: (_) @name) @definition.type
(enum_declaration name: (_) @name) @definition.enum
(internal_module name: (identifier) @name) @definition.module
(function_signature name: (_) @name) @definition.function
(abstract_method_signature name: (_) @name) @definition.method
(interface_body (method_signature name: (_) @name) @definition.method)
(public_field_definition name: (_) @name value: [(arrow_function) (function_expression)]) @definition.method

(class_declaration name: (_) @name (class_heritage (extends_clause value: (_) @base)))
(abstract_class_declaration name: (_) @name (class_heritage (extends_clause value: (_) @base)))
(interface_declaration name: (_) @name (extends_type_clause type: (_) @base))

(required_parameter pattern: (identifier) @variable type: (type_annotation (_) @type)?)
(optional_parameter pattern: (identifier) @variable type: (type_annotation (_) @type)?)
(variable_declarator name: (identifier) @variable type: (type_annotation (_) @type)) @binding
(public_field_definition name: (_) @field type: (type_annotation (_) @type))
(public_field_definition name: (_) @field value: (new_expression constructor: (_) @type))
(required_parameter (accessibility_modifier) pattern: (identifier) @field type: (type_annotation (_) @type))
