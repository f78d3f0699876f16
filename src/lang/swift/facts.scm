(class_declaration declaration_kind: "extension" name: (user_type) @name) @scope
; `[Item]` has no name to go by.
(class_declaration declaration_kind: "extension" @name name: [(array_type) (dictionary_type)]) @scope
(class_declaration declaration_kind: "struct" name: (_) @name) @definition.struct
(class_declaration declaration_kind: "enum" name: (_) @name) @definition.enum
(class_declaration name: (_) @name) @definition.class
(protocol_declaration name: (_) @name) @definition.interface
(typealias_declaration (type_identifier) @name . (_) @base) @definition.type
(init_declaration "init" @name) @definition.constructor
(deinit_declaration "deinit" @name) @definition.method
(subscript_declaration "subscript" @name) @definition.method
(function_declaration (simple_identifier) @name) @definition.function
(function_declaration (simple_identifier) @name "->" . (_) @returns) @definition.function
(protocol_function_declaration (simple_identifier) @name) @definition.function
(protocol_function_declaration (simple_identifier) @name "->" . (_) @returns) @definition.function
(property_declaration (pattern (simple_identifier) @name) (type_annotation) @returns (computed_property)) @definition.property
(source_file (property_declaration (pattern (simple_identifier) @name)) @definition.constant)
(source_file
  (function_declaration (modifiers (visibility_modifier ["private" "fileprivate"])) @private (simple_identifier) @name) @definition.function)
(source_file
  (class_declaration (modifiers (visibility_modifier ["private" "fileprivate"])) @private declaration_kind: "class" name: (_) @name) @definition.class)
(inheritance_specifier (_) @base)

(call_expression . [
  (simple_identifier) @call
  (navigation_expression suffix: (navigation_suffix (simple_identifier) @call))
  (prefix_expression target: [(simple_identifier) @call (navigation_expression suffix: (navigation_suffix (simple_identifier) @call))])
  ; The grammar binds an operator more tightly than the call to its right.
  (additive_expression rhs: [(simple_identifier) @call (navigation_expression suffix: (navigation_suffix (simple_identifier) @call))])
  (multiplicative_expression rhs: [(simple_identifier) @call (navigation_expression suffix: (navigation_suffix (simple_identifier) @call))])
  ] (call_suffix [(value_arguments "(") (lambda_literal)]))
(constructor_expression (user_type (type_identifier) @call))
(user_type (type_identifier) @mention)
(navigation_expression target: (simple_identifier) @mention)

[(lambda_literal) (if_statement) (for_statement) (while_statement) (switch_entry) (catch_block) (function_type) (willset_didset_block)] @block
(lambda_literal) @closure
(parameter (simple_identifier) @variable . ":" [(user_type) (optional_type) (array_type) (dictionary_type) (existential_type) (opaque_type) (function_type)]? @type)
(lambda_parameter . (simple_identifier) @variable (user_type)? @type)
(property_declaration (pattern (simple_identifier) @variable) (type_annotation)? @type value: (_)? @value) @binding
(protocol_property_declaration (pattern (simple_identifier) @variable) (type_annotation) @type)
(for_statement item: (pattern (simple_identifier) @variable) collection: (_) @each @binding)
(if_statement (value_binding_pattern) . (simple_identifier) @variable . (type_annotation)? @type . "=" . (_) @value @binding)
(guard_statement (value_binding_pattern) . (simple_identifier) @variable . (type_annotation)? @type . "=" . (_) @value @binding)
(while_statement (value_binding_pattern) . (simple_identifier) @variable . "=" . (_) @value @binding)
(switch_pattern (pattern (pattern (simple_identifier) @variable)))

(import_declaration) @import

(type_parameters) @type_parameters
