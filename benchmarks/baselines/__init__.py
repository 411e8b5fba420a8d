"""The same jobs, as a competent user of the same libraries would write them."""
