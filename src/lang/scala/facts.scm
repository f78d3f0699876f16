(package_clause name: (_) @package body: (_)? @within)
(package_object name: (_) @package body: (_) @within)
(class_definition name: (_) @name) @definition.class
(object_definition name: (_) @name) @definition.class
(trait_definition name: (_) @name) @definition.trait
(enum_definition name: (_) @name) @definition.enum
(type_definition name: (_) @name type: (_)? @base) @definition.type
(function_definition name: (_) @name return_type: (_)? @returns body: (_) @returned) @definition.function
(function_declaration name: (_) @name return_type: (_)? @returns) @definition.function
(extension_definition
  parameters: (parameters . (parameter type: (_) @owner))
  body: (function_definition name: (_) @name) @definition.function)
(class_definition
  (modifiers "implicit")
  class_parameters: (class_parameters . (class_parameter type: (_) @extends))
  body: (template_body (function_definition name: (_) @name) @definition.function))
(given_definition name: (_) @name) @definition.constant
; The methods of an anonymous class belong to the value that holds it, not to the class around.
(val_definition pattern: (identifier) @name value: (instance_expression (template_body))) @definition.constant
(object_definition body: (template_body (val_definition pattern: (identifier) @name) @definition.constant))
(compilation_unit (val_definition pattern: (identifier) @name) @definition.constant)
(extends_clause [(type_identifier) (generic_type) (stable_type_identifier)] @base)

(call_expression function: (identifier) @call)
(generic_function function: (identifier) @call)
(call_expression function: (field_expression field: (identifier) @call))
(generic_function function: (field_expression field: (identifier) @call))
(field_expression field: (identifier) @mention)
; A method without parameters is called without brackets.
((field_expression field: (identifier) @call) (#match? @call "^[a-z]"))
((arguments (identifier) @call) (#match? @call "^[a-z]"))
((block (identifier) @call) (#match? @call "^[a-z]"))
((indented_block (identifier) @call) (#match? @call "^[a-z]"))
((function_definition body: (identifier) @call) (#match? @call "^[a-z]"))
((val_definition value: (identifier) @call) (#match? @call "^[a-z]"))
((field_expression value: (identifier) @call) (#match? @call "^[a-z]"))
(infix_expression left: (_) @receiver operator: (identifier) @call)
(instance_expression [(type_identifier) @call (stable_type_identifier) @call (generic_type type: (_) @call)])
(extends_clause type: (type_identifier) @call . arguments: (_))
(type_identifier) @mention
(field_expression value: (identifier) @mention)

[(block) (indented_block) (lambda_expression) (case_clause) (for_expression) (extension_definition) (given_definition)] @block
(lambda_expression) @closure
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
((case_clause pattern: (identifier) @variable) (#match? @variable "^[a-z]"))
(infix_pattern left: (identifier) @variable)
(infix_pattern right: (identifier) @variable)
(capture_pattern name: (identifier) @variable)
(tuple_pattern (identifier) @variable)
(enumerator . (identifier) @variable "<-" . (_) @each) @binding
(enumerator . (identifier) @variable "=" . (_) @value) @binding

(import_declaration) @import

(type_parameters) @type_parameters
