(struct_item name: (_) @name) @definition.struct
(union_item name: (_) @name) @definition.struct
(enum_item name: (_) @name) @definition.enum
(trait_item name: (_) @name) @definition.trait
(type_item name: (_) @name) @definition.type
(mod_item name: (_) @name body: (_)) @definition.module
(function_item name: (_) @name) @definition.function
(function_signature_item name: (_) @name) @definition.function
(macro_definition name: (_) @name) @definition.macro
(const_item name: (_) @name) @definition.constant
(static_item name: (_) @name) @definition.constant
(impl_item
  type: [
    (type_identifier) @name
    (scoped_type_identifier) @name
    (generic_type type: (_) @name)
    (reference_type type: (type_identifier) @name)
    (reference_type type: (generic_type type: (_) @name))
  ]) @scope
(attribute_item) @prefix

(call_expression function: (identifier) @call)
(call_expression function: (scoped_identifier path: (_) @receiver name: (_) @call))
(call_expression function: (field_expression value: (_) @receiver field: (field_identifier) @call))
(generic_function function: (identifier) @call)
(generic_function function: (scoped_identifier path: (_) @receiver name: (_) @call))
(generic_function function: (field_expression value: (_) @receiver field: (field_identifier) @call))
(struct_expression name: (type_identifier) @call)
(macro_invocation macro: (identifier) @call)

(parameter pattern: (identifier) @variable type: (_) @type)
(closure_parameters (identifier) @variable)
(let_declaration pattern: (identifier) @variable type: (_)? @type) @binding
(let_declaration pattern: (identifier) @variable value: (struct_expression name: (_) @type)) @binding
((let_declaration
  pattern: (identifier) @variable
  value: (call_expression function: (scoped_identifier path: (_) @type name: (_) @_constructor))) @binding
  (#match? @_constructor "^(new|default|from|with)(_|$)"))
(field_declaration name: (_) @field type: (_) @type)

(use_declaration) @import
(mod_item !body) @import
