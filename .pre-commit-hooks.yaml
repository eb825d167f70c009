- id: testcritic
  name: testcritic
  description: Finds tests that cannot fail.
  # pre-commit names every staged source file; --force-exclude keeps the test files among them.
  entry: testcritic check --no-model --force-exclude
  language: python
  files: \.(py|go|[cm]?[jt]s|[jt]sx)$
  # testcritic has its own process pool, and shows an inherited finding once only within one run.
  require_serial: true
- id: testcritic-changed
  name: testcritic (what the commit changes)
  description: Finds the tests that a commit leaves unable to fail, also through a helper, a fixture or a setting.
  entry: testcritic check --no-model --force-exclude --changed
  language: python
  pass_filenames: false
  # pre-commit names no deleted file, and deleting a helper can empty a test.
  always_run: true
