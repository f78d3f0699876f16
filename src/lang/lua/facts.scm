(function_declaration name: (_) @name) @definition.function
(assignment_statement (variable_list . name: [(identifier) (dot_index_expression)] @name) (expression_list . value: (function_definition))) @definition.function
(field name: (identifier) @name value: (function_definition)) @definition.method
(chunk (variable_declaration (assignment_statement (variable_list . name: (identifier) @name) (expression_list . value: (table_constructor)))) @definition.variable)
(return_statement (expression_list . (_) @returned))

(function_call name: [(identifier) @call (dot_index_expression field: (_) @call) (method_index_expression method: (_) @call)])

[(block) (function_definition) (for_statement)] @block
(parameters name: (_) @variable)
(variable_declaration (assignment_statement (variable_list . name: (identifier) @variable) (expression_list . value: (_) @value))) @binding
(variable_declaration (assignment_statement (variable_list name: (identifier) @variable))) @binding
(for_generic_clause (variable_list name: (_) @variable))
((assignment_statement
  (variable_list . name: (dot_index_expression table: (identifier) @_self field: (_) @field))
  (expression_list . value: (_) @value))
  (#eq? @_self "self"))

((function_call name: (identifier) @_require @ignore) @import
  (#eq? @_require "require"))
(chunk (return_statement (expression_list . (identifier) @import)))
