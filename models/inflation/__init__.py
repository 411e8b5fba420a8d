"""The nowcast of a price index, from its parts and from the releases that come before it."""
