"""Who calls what, according to a language's own type checker."""
