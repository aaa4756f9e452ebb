"""The dashboard of how knowledge spreads."""
