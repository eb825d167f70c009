"""`testcritic lsp`: the language server, on stdio."""

from argparse import Namespace

from testcritic.cli.parser import setting_overrides
from testcritic.lsp.stdio import serve
from testcritic.project.settings.naming import name_for_editor


def run(arguments: Namespace) -> int:
    name_for_editor()
    serve(setting_overrides(arguments))
