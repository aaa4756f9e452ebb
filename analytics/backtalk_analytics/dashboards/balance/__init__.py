"""The dashboard of wins and game length."""
