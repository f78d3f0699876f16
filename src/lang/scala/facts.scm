(package_clause name: (_) @package body: (_)? @within)
(package_object name: (_) @package body: (_) @within)
(class_definition name: (_) @name) @definition.class
(object_definition name: (_) @name) @definition.class
(trait_definition name: (_) @name) @definition.trait
(enum_definition name: (_) @name) @definition.enum
(type_definition name: (_) @name type: (_)? @base) @definition.type
(function_definition name: (_) @name return_type: (_)? @returns body: (_) @returned) @definition.function
(function_declaration name: (_) @name return_type: (_)? @returns) @definition.function
(object_definition body: (template_body (val_definition pattern: (identifier) @name) @definition.constant))
(compilation_unit (val_definition pattern: (identifier) @name) @definition.constant)
(extends_clause [(type_identifier) (generic_type) (stable_type_identifier)] @base)

(call_expression function: (identifier) @call)
(generic_function function: (identifier) @call)
; A method without parameters is called without brackets.
(field_expression field: (identifier) @call)
(infix_expression left: (_) @receiver operator: (identifier) @call)
(instance_expression [(type_identifier) @call (stable_type_identifier) @call (generic_type type: (_) @call)])
(type_identifier) @mention
(field_expression value: (identifier) @mention)

[(block) (indented_block) (lambda_expression) (case_clause) (for_expression)] @block
(instance_expression (template_body) @block)
(parameter name: (_) @variable type: (_) @type)
(class_parameter name: (_) @variable type: (_) @type)
(binding name: (identifier) @variable type: (_)? @type)
(lambda_expression parameters: (identifier) @variable)
(val_definition pattern: (identifier) @variable type: (_)? @type value: (_) @value) @binding
(var_definition pattern: (identifier) @variable type: (_)? @type value: (_) @value) @binding
(val_declaration name: (identifier) @variable type: (_) @type)
(typed_pattern pattern: (identifier) @variable type: (_) @type)
(case_class_pattern pattern: (identifier) @variable)
(tuple_pattern (identifier) @variable)
(enumerator . (identifier) @variable "<-" . (_) @each) @binding

(import_declaration) @import
