(package_clause (_) @package)
(function_declaration name: (_) @name) @definition.function
(method_declaration receiver: (parameter_list (parameter_declaration type: (_) @owner)) name: (_) @name) @definition.method
(method_elem name: (_) @name) @definition.method
(type_spec name: (_) @name type: (struct_type)) @definition.struct
(type_spec name: (_) @name type: (interface_type)) @definition.interface
(type_spec name: (_) @name) @definition.type
(type_alias name: (_) @name type: (_) @base) @definition.type
(const_spec name: (identifier) @name) @definition.constant
(var_spec name: (identifier) @name) @definition.variable

; Of several results, the first is the one that has methods.
(function_declaration name: (_) @name result: [(parameter_list . (parameter_declaration type: (_) @returns)) (_) @returns]) @definition.function
(method_declaration name: (_) @name result: [(parameter_list . (parameter_declaration type: (_) @returns)) (_) @returns]) @definition.method
(method_elem name: (_) @name result: [(parameter_list . (parameter_declaration type: (_) @returns)) (_) @returns]) @definition.method

(type_spec type: [(slice_type) (map_type) (type_identifier) (qualified_type) (generic_type)] @base)
(type_spec type: (interface_type (type_elem . (_) @base .)))
(type_spec type: (struct_type (field_declaration_list (field_declaration !name type: (_) @base))))
; An embedded type is also a field of its own name.
(field_declaration !name type: [(type_identifier) @variable (qualified_type name: (_) @variable) (generic_type type: (type_identifier) @variable)] @type)

(call_expression function: [(identifier) @call (selector_expression field: (_) @call)])
(call_expression function: (index_expression operand: [(identifier) @call (selector_expression field: (_) @call)]))
(type_conversion_expression type: (generic_type type: [(type_identifier) @call (qualified_type name: (_) @call)]))
(composite_literal type: [(type_identifier) @call (qualified_type name: (_) @call) (generic_type type: (type_identifier) @call)])
[(type_identifier) (identifier)] @mention
(selector_expression operand: (identifier) field: (_) @mention)
(keyed_element key: (literal_element (identifier) @ignore))

[(block) (func_literal) (function_type) (if_statement) (for_statement) (expression_switch_statement)
 (type_switch_statement) (expression_case) (type_case) (communication_case) (default_case)] @block
(func_literal) @closure
(field_declaration type: (struct_type) @block)
(field_declaration name: (_) @variable type: (_) @type)
(parameter_declaration name: (_) @variable type: (_) @type)
(variadic_parameter_declaration name: (_) @variable)
(var_spec name: (identifier) @variable type: (_)? @type value: (expression_list . (_) @value)?) @binding
(short_var_declaration left: (expression_list . (identifier) @variable) right: (expression_list . (_) @value)) @binding
(short_var_declaration left: (expression_list (identifier) @variable)) @binding
(receive_statement left: (expression_list (identifier) @variable)) @binding
(range_clause left: (expression_list (identifier) . (identifier) @variable) right: (_) @each) @binding
(range_clause left: (expression_list (identifier) @variable)) @binding
(type_switch_statement alias: (expression_list (identifier) @variable) (type_case type: (_) @type) @within)
(type_switch_statement alias: (expression_list (identifier) @variable) value: (_) @value @binding)

(import_spec) @import

(type_parameter_list) @type_parameters
