// Run from the repository's root, which the paths below then start from.
import js from "@eslint/js";
import globals from "globals";

export default [
  js.configs.recommended,
  { files: ["templates/viewer/*.js"], languageOptions: { globals: globals.browser } },
  { files: ["integrations/opencode/*.js"], languageOptions: { globals: globals.nodeBuiltin } },
];
