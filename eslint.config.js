import js from '@eslint/js';
import globals from 'globals';

export default [
  // The workloads and examples are programs for other engines.
  { ignores: ['build*/', 'tests/workloads/', 'examples/'] },
  js.configs.recommended,
  { rules: { eqeqeq: 'error', 'prefer-const': 'error', 'no-var': 'error' } },
  {
    files: ['tools/view/page/*.js'],
    languageOptions: { globals: globals.browser },
    rules: {
      // A trace's text must never be read as markup.
      'no-restricted-properties': [
        'error',
        ...['innerHTML', 'outerHTML', 'insertAdjacentHTML'].map((property) => ({ property })),
      ],
    },
  },
  {
    files: ['tests/**/*.js'],
    languageOptions: { globals: { ...globals.node, ...globals.browser } },
  },
];
