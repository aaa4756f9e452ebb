"""The dashboard of cards and dice."""
