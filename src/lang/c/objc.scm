; What Objective-C adds to C. A method goes by the first part of its selector.

(class_interface . (identifier) @name category: (_)) @scope
(class_implementation . (identifier) @name category: (_)) @scope
(class_interface "@interface" . (identifier) @name) @definition.class
(class_implementation "@implementation" . (identifier) @name) @definition.class
(protocol_declaration "@protocol" . (identifier) @name) @definition.interface
(method_declaration (method_type (type_name) @returns) . (identifier) @name) @definition.method
(method_definition (method_type (type_name) @returns) . (identifier) @name) @definition.method
(property_declaration
  (struct_declaration
    [(type_identifier) (primitive_type) (typedefed_specifier) (generic_specifier) (sized_type_specifier)] @returns
    (struct_declarator [(identifier) @name (pointer_declarator declarator: (identifier) @name)]))) @definition.property
(class_interface superclass: (_) @base)
(class_interface (parameterized_arguments (type_name) @base))
(protocol_reference_list (identifier) @base)

(message_expression receiver: (_) @receiver . method: (identifier) @call)

(block_literal) @block
(block_literal) @closure
(method_parameter (method_type (type_name) @type) (identifier) @variable)
(instance_variable
  (struct_declaration
    (type_identifier) @type
    (struct_declarator [(identifier) @variable (pointer_declarator declarator: (identifier) @variable)])))

(module_import) @import
