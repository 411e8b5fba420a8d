"""A configured model, run on what the store knew at some moment."""
