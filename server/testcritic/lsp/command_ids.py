"""The ids of the server's commands. VS Code registers them, so its own palette commands must use others."""

CRITIQUE_FILE = "testcritic.server.critiqueFile"
CRITIQUE_TEST = "testcritic.server.critiqueTest"
PROVE_TEST = "testcritic.server.proveTest"
EXPLAIN_TEST = "testcritic.server.explainTest"
APPLY_FIX = "testcritic.server.applyFix"
SHOW_HINT = "testcritic.server.showHint"
CANCEL = "testcritic.server.cancel"
