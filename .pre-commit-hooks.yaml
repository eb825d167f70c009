- id: testcritic
  name: testcritic
  description: Finds tests that cannot fail.
  # pre-commit names every staged source file; --force-exclude keeps the test files among them.
  entry: testcritic check --no-model --force-exclude
  language: python
  files: \.(py|go|[cm]?[jt]s|[jt]sx)$
  # testcritic has its own process pool, and shows an inherited finding once only within one run.
  require_serial: true
