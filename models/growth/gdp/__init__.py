"""The GDP nowcast: its members, their weights and its scorecard."""
