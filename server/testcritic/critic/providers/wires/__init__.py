"""One module for each wire format. Each names its client class `CLIENT`."""
