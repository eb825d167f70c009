"""The neutral form, and what a front end must provide."""
