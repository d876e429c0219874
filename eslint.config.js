import js from '@eslint/js';
import stylistic from '@stylistic/eslint-plugin';
import globals from 'globals';

export default [
  { ignores: ['build', 'web/generated', 'web/vendor'] },
  js.configs.recommended,
  stylistic.configs.customize({ semi: true, braceStyle: '1tbs', arrowParens: true, quoteProps: 'as-needed' }),
  {
    rules: {
      eqeqeq: ['error', 'always', { null: 'ignore' }],
      'no-shadow': 'error',
      'prefer-const': 'error',
      '@stylistic/indent': ['error', 2, { ignoredNodes: ['TemplateLiteral *'] }],
      '@stylistic/max-len': ['error', 120],
    },
  },
  { files: ['web/**'], languageOptions: { globals: { ...globals.browser, uPlot: 'readonly' } } },
  { files: ['examples/**'], languageOptions: { globals: globals.node } },
  { files: ['tests/**'], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
