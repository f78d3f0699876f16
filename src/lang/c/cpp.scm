(namespace_definition name: (_) @package) @within
(class_specifier name: (_) @name body: (_)) @definition.class
(alias_declaration name: (_) @name type: (_) @base) @definition.type
(function_definition
  type: (_) @returns
  declarator: (reference_declarator (function_declarator declarator: (_) @name))) @definition.function
(declaration type: (_) @returns declarator: (reference_declarator (function_declarator declarator: (_) @name))) @definition.function
(declaration declarator: (function_declarator declarator: [(destructor_name) (operator_name)] @name)) @definition.function
(field_declaration
  type: (_) @returns
  declarator: [
    (function_declarator declarator: [(field_identifier) (operator_name)] @name)
    (pointer_declarator declarator: (function_declarator declarator: (field_identifier) @name))
    (reference_declarator (function_declarator declarator: [(field_identifier) (operator_name)] @name))
  ]) @definition.function
; A test is a method of its fixture.
((function_definition
  declarator: (function_declarator
    declarator: (identifier) @name
    parameters: (parameter_list . (parameter_declaration type: (_) @owner)))) @definition.function
  (#any-of? @name "TEST_F" "TEST_P" "TYPED_TEST" "TEST_CASE_METHOD"))
(base_class_clause [(type_identifier) (qualified_identifier) (template_type)] @base)
; In a function, `Receipt receipt(item);` makes a value, although it reads as a prototype.
(compound_statement (declaration type: (_) @type declarator: (function_declarator declarator: (identifier) @variable @ignore)))

(call_expression function: [
  (qualified_identifier name: [(identifier) (qualified_identifier)] @call)
  (qualified_identifier name: (template_function name: (_) @call))
  (template_function name: (_) @call)
  (field_expression field: (template_method name: (_) @call))])
(new_expression type: [(type_identifier) @call (qualified_identifier name: (type_identifier) @call) (template_type name: (_) @call)])
(compound_literal_expression type: [(type_identifier) @call (qualified_identifier name: (type_identifier) @call)])
(compound_statement
  (declaration
    type: [(type_identifier) @call (qualified_identifier name: (type_identifier) @call) (template_type name: (_) @call)]
    declarator: [(identifier) (function_declarator) (init_declarator declarator: (identifier) value: [(argument_list) (initializer_list)])]))
((template_function
  name: (_) @_maker
  arguments: (template_argument_list . (type_descriptor type: [(type_identifier) @call (qualified_identifier name: (type_identifier) @call)])))
  (#any-of? @_maker "make_unique" "make_shared"))
; Among the initializers, a base class is known by its capital.
((field_initializer (field_identifier) @call) (#match? @call "^[A-Z]"))

[(lambda_expression) (for_range_loop) (catch_clause) (template_parameter_list) (if_statement)] @block
(lambda_expression) @closure
(parameter_declaration type: (_) @type declarator: (reference_declarator (identifier) @variable))
(optional_parameter_declaration type: (_) @type declarator: [(identifier) @variable (pointer_declarator declarator: (identifier) @variable) (reference_declarator (identifier) @variable)])
(declaration type: (_) @type declarator: (init_declarator declarator: (reference_declarator (identifier) @variable) value: (_) @value))
(field_declaration type: (_) @type declarator: (reference_declarator (field_identifier) @variable))
(for_range_loop type: (_) @type declarator: [(identifier) @variable (pointer_declarator declarator: (identifier) @variable) (reference_declarator (identifier) @variable)] right: (_) @each)

[(using_declaration) (namespace_alias_definition)] @import

(template_parameter_list) @type_parameters
