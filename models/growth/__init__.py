"""Models of a target's growth, and the equations and factor model that they share."""
