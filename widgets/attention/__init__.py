"""AttentionView."""
