"""Publishers' replies and users' files become tidy series."""
