"""What eases testcritic into a project: baselines, `--changed` and `--fix`."""
