[(object_type_definition (name) @name) (input_object_type_definition (name) @name) (union_type_definition (name) @name) (scalar_type_definition (name) @name)] @definition.type
[(object_type_extension (name) @name) (input_object_type_extension (name) @name) (interface_type_extension (name) @name)] @scope
(interface_type_definition (name) @name) @definition.interface
(enum_type_definition (name) @name) @definition.enum
(directive_definition (name) @name) @definition.macro
(operation_definition (name) @name) @definition.operation
(fragment_definition (fragment_name (name) @name)) @definition.fragment
(field_definition (name) @name) @definition.field
(input_fields_definition (input_value_definition (name) @name) @definition.field)
(implements_interfaces (named_type) @base)

(fragment_spread (fragment_name (name) @call))
(named_type (name) @mention)
