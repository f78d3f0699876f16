(function_declaration name: (_) @name) @definition.function
(function_declaration "local" @private name: (_) @name) @definition.function
(assignment_statement (variable_list . name: [(identifier) (dot_index_expression)] @name) (expression_list . value: (function_definition))) @definition.function
(field name: (identifier) @name value: (function_definition)) @definition.method
(chunk (variable_declaration (assignment_statement (variable_list . name: (identifier) @name) (expression_list . value: (table_constructor)))) @definition.variable)
(chunk (assignment_statement (variable_list . name: [(identifier) (dot_index_expression)] @name) (expression_list . value: (table_constructor))) @definition.variable)
; Classes and modules are also made by calls.
((chunk (variable_declaration (assignment_statement (variable_list . name: (identifier) @name) (expression_list . value: (function_call name: (_) @_maker)))) @definition.variable)
  (#match? @_maker "(?i)(setmetatable|class|extend|inherit|derive|new_tab)$"))
(return_statement (expression_list . (_) @returned))

(function_call name: [(identifier) @call (dot_index_expression field: (_) @call) (method_index_expression method: (_) @call)])

[(block) (function_definition) (for_statement)] @block
(function_definition) @closure
(parameters name: (_) @variable)
; A table has the members of the one that it extends, or gives as `__index`.
((variable_declaration (assignment_statement (variable_list . name: (identifier) @variable) (expression_list . value: [
  (table_constructor (field name: (identifier) @_link value: (identifier) @value))
  (function_call name: (method_index_expression table: (_) @value method: (_) @_link))]))) @binding
  (#any-of? @_link "__index" "extend" "subclass" "derive"))
(variable_declaration (assignment_statement (variable_list . name: (identifier) @variable) (expression_list . value: (_) @value))) @binding
(variable_declaration (assignment_statement (variable_list name: (identifier) @variable))) @binding
(for_generic_clause (variable_list name: (_) @variable))
((assignment_statement
  (variable_list . name: (dot_index_expression table: (identifier) @_self field: (_) @field))
  (expression_list . value: (_) @value))
  (#eq? @_self "self"))
((function_call name: (identifier) @_maker arguments: (arguments . (table_constructor (field name: (identifier) @field value: (function_call) @value))))
  (#eq? @_maker "setmetatable"))

((function_call name: (identifier) @_require @ignore) @import
  (#eq? @_require "require"))
(chunk (return_statement (expression_list . (identifier) @import)))
