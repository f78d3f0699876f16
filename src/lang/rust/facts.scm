(struct_item name: (_) @name) @definition.struct
(union_item name: (_) @name) @definition.struct
(enum_item name: (_) @name) @definition.enum
(trait_item name: (_) @name) @definition.trait
(type_item name: (_) @name type: (_) @base) @definition.type
(mod_item name: (_) @name body: (_)) @definition.module
(function_item name: (_) @name return_type: (_)? @returns) @definition.function
(function_signature_item name: (_) @name return_type: (_)? @returns) @definition.function
(macro_definition name: (_) @name) @definition.macro
(const_item name: (_) @name @variable type: (_) @type) @definition.constant
(static_item name: (_) @name @variable type: (_) @type) @definition.constant
(impl_item
  type: [
    (type_identifier) @name
    (scoped_type_identifier) @name
    (generic_type type: (_) @name)
    (reference_type type: (type_identifier) @name)
    (reference_type type: (generic_type type: (_) @name))
  ]) @scope
(attribute_item) @prefix
(impl_item trait: (_) @base)
(trait_item bounds: (trait_bounds (_) @base))

(call_expression function: [(identifier) @call (scoped_identifier name: (_) @call) (field_expression field: (field_identifier) @call)])
(generic_function function: [(identifier) @call (scoped_identifier name: (_) @call) (field_expression field: (field_identifier) @call)])
(struct_expression name: [(type_identifier) @call (scoped_type_identifier name: (_) @call)])
(macro_invocation macro: [(identifier) @call (scoped_identifier name: (_) @call)])
; The arguments of a macro are only tokens, among which a name before round brackets is a call.
((token_tree (identifier) @call . (token_tree) @_arguments)
  (#match? @_arguments "^\\("))

[(block) (closure_expression) (match_arm) (for_expression) (if_expression) (while_expression)] @block
(closure_expression) @closure
(parameter pattern: (identifier) @variable type: (_) @type)
(closure_parameters (identifier) @variable)
(let_declaration pattern: (identifier) @variable type: (_)? @type value: (_)? @value) @binding
(let_declaration pattern: (tuple_struct_pattern type: (_) . (identifier) @variable .) value: (_) @value) @binding
((let_condition pattern: (tuple_struct_pattern type: (_) @_variant . (identifier) @variable .) value: (_) @value) @binding
  (#any-of? @_variant "Some" "Ok"))
(tuple_struct_pattern type: (_) (identifier) @variable)
(tuple_pattern (identifier) @variable)
(shorthand_field_identifier) @variable
(for_expression pattern: (identifier) @variable value: (_) @each @binding)
(field_declaration name: (_) @variable type: (_) @type)

(use_declaration) @import
(mod_item !body) @import
(extern_crate_declaration) @import

(type_parameters) @type_parameters
