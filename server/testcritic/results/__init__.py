"""What the judges produce and the interfaces render."""
