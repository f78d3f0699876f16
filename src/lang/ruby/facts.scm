(class name: (_) @name) @definition.class
(module name: (_) @name) @definition.module
(method name: (_) @name) @definition.function
(singleton_method name: (_) @name) @definition.function
(assignment left: (constant) @name) @definition.constant
((call !receiver method: (identifier) @_macro arguments: (argument_list (simple_symbol) @name)) @definition.property
  (#any-of? @_macro "attr_reader" "attr_accessor" "delegate" "mattr_accessor" "cattr_accessor" "class_attribute"))
((call !receiver method: (identifier) @_macro arguments: (argument_list . (simple_symbol) @name)) @definition.property @import
  (#any-of? @_macro "belongs_to" "has_one" "has_many" "has_and_belongs_to_many"))
((call !receiver method: (identifier) @_macro arguments: (argument_list . (simple_symbol) @name . (lambda))) @definition.method
  (#eq? @_macro "scope"))
((call !receiver method: (identifier) @_macro arguments: (argument_list . [(simple_symbol) (string)] @name) block: (_)) @definition.task
  (#eq? @_macro "task"))
(alias name: (_) @name) @definition.method
((call !receiver method: (identifier) @_macro arguments: (argument_list . (simple_symbol) @name)) @definition.method
  (#any-of? @_macro "alias_method" "define_method"))
(superclass (_) @base)
((call !receiver method: (identifier) @_mixin arguments: (argument_list [(constant) (scope_resolution)] @base))
  (#any-of? @_mixin "include" "extend" "prepend"))
(method body: (body_statement [(call) (instance_variable) (self)] @returned .))
(method body: (body_statement (operator_assignment right: (_) @returned) .))

; A name that is no local variable is a call, with or without brackets.
(identifier) @call
((call receiver: [(constant) @call (scope_resolution name: (constant) @call)] method: (identifier) @_new @ignore)
  (#eq? @_new "new"))
((call !receiver method: (identifier) @_callback arguments: (argument_list (simple_symbol) @call))
  (#match? @_callback "^((before|after|around)_[a-z_]+|validate|helper_method)$"))
((pair key: (hash_key_symbol) @_condition value: (simple_symbol) @call)
  (#any-of? @_condition "if" "unless"))
(block_argument (simple_symbol) @call) @receiver
(constant) @mention

[(block) (do_block) (lambda)] @block
[(block) (do_block) (lambda)] @closure
[(method_parameters (identifier) @variable) (block_parameters (identifier) @variable) (lambda_parameters (identifier) @variable)]
[(optional_parameter name: (_) @variable) (keyword_parameter name: (_) @variable) (block_parameter name: (_) @variable)]
[(splat_parameter name: (_) @variable) (hash_splat_parameter name: (_) @variable) (destructured_parameter (identifier) @variable)]
[(left_assignment_list (identifier) @variable) (exception_variable (identifier) @variable) (for pattern: (identifier) @variable)]
(assignment left: [(identifier) (constant)] @variable right: (_) @value) @binding
(operator_assignment left: (identifier) @variable right: (_) @value) @binding
[(assignment left: (instance_variable) @field right: (_) @value) (operator_assignment left: (instance_variable) @field right: (_) @value)]

((call !receiver method: (identifier) @_loader arguments: (argument_list)) @import
  (#any-of? @_loader "require" "require_relative" "load" "autoload"))
