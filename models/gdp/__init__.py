"""The GDP nowcast: its members, their combination and its scorecard."""
