"""`testcritic lsp`: the language server, on stdio."""

from argparse import Namespace

from testcritic.cli.parser import setting_overrides
from testcritic.lsp.stdio import serve


def run(arguments: Namespace) -> int:
    serve(setting_overrides(arguments))
