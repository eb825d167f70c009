"""Takes files through the judges, for every interface."""
