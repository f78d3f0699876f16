; Shared by C and C++.

(function_definition
  type: (_)? @returns
  declarator: [
    (function_declarator declarator: (_) @name)
    (pointer_declarator declarator: (function_declarator declarator: (_) @name))
    (pointer_declarator declarator: (pointer_declarator declarator: (function_declarator declarator: (_) @name)))
  ]) @definition.function
(declaration
  type: (_)? @returns
  declarator: [
    (function_declarator declarator: (identifier) @name)
    (pointer_declarator declarator: (function_declarator declarator: (identifier) @name))
    (pointer_declarator declarator: (pointer_declarator declarator: (function_declarator declarator: (identifier) @name)))
  ]) @definition.function
; `PHP_FUNCTION(open) {` reads as a type and a name in brackets.
(function_definition type: (type_identifier) declarator: (parenthesized_declarator (identifier) @name)) @definition.function
(struct_specifier name: (_) @name body: (_)) @definition.struct
(union_specifier name: (_) @name body: (_)) @definition.struct
(enum_specifier name: (_) @name body: (_)) @definition.enum
(type_definition
  type: [(struct_specifier body: (_)) (union_specifier body: (_))] @definition.struct
  declarator: (type_identifier) @name) @through
(type_definition type: (enum_specifier body: (_)) @definition.enum declarator: (type_identifier) @name) @through
(type_definition type: (_) @base declarator: (type_identifier) @name) @definition.type
(type_definition
  declarator: [
    (pointer_declarator declarator: (type_identifier) @name)
    (function_declarator declarator: (parenthesized_declarator (pointer_declarator declarator: (type_identifier) @name)))
  ]) @definition.type
(preproc_function_def name: (_) @name) @definition.macro
(preproc_def name: (_) @name value: (_)) @definition.constant
(declaration
  declarator: (init_declarator declarator: [(identifier) @name (pointer_declarator declarator: (identifier) @name) (array_declarator declarator: (identifier) @name)])) @definition.variable
; In a function, `for_each(item, items) {` is a macro that loops.
(compound_statement (function_definition declarator: (function_declarator declarator: (identifier) @ignore)))

(call_expression function: [(identifier) @call (field_expression field: (field_identifier) @call)])

[(compound_statement) (for_statement) (parameter_declaration declarator: (function_declarator))] @block
(field_declaration declarator: (function_declarator declarator: (parenthesized_declarator) parameters: (_) @block))
(type_definition declarator: (function_declarator parameters: (_) @block))
(parameter_declaration type: (_) @type declarator: [(identifier) @variable (pointer_declarator declarator: (identifier) @variable)])
(declaration
  type: (_) @type
  declarator: [
    (identifier) @variable
    (pointer_declarator declarator: (identifier) @variable)
    (init_declarator declarator: [(identifier) @variable (pointer_declarator declarator: (identifier) @variable)] value: (_) @value)
  ])
(field_declaration type: (_) @type declarator: [(field_identifier) @variable (pointer_declarator declarator: (field_identifier) @variable)])
(function_declarator declarator: (parenthesized_declarator (pointer_declarator declarator: [(identifier) (field_identifier)] @variable)))

(preproc_include) @import
