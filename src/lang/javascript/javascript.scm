(field_definition property: (_) @name value: [(arrow_function) (function_expression)]) @definition.method
(field_definition property: (_) @field value: (new_expression constructor: (_) @type))
(class_declaration name: (_) @name (class_heritage (_) @base))
(formal_parameters (identifier) @variable)
